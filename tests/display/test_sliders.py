import base64
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlbook import InputError, slider
from rlbook.display.picture import Picture, new_figure
from rlbook.display.sliders.scales import round_values, written
from rlbook.progress import progress_bar


class Lines:
    """Draws a line from the origin, and keeps what it drew."""

    def __init__(self):
        self.asked, self.axes = [], []

    def __call__(self, slope, name="line"):
        self.asked.append(slope)
        if slope == 7:
            raise ZeroDivisionError("seven <is> unlucky")
        with progress_bar(2, "Thinking"):
            figure = new_figure((1, 1))
        self.axes.append(figure.add_subplot(xticks=[], yticks=[]))
        self.axes[-1].plot([0, 1], [0, slope])
        self.axes[-1].set_ylim(0, slope)
        return Picture(figure, alt=f"{name} of slope {slope}")


def page_data(view):
    markup = view._repr_mimebundle_()[0]["text/html"]
    return json.loads(re.search(r'application/json">(.*?)</script>', markup)[1])


def test_one_output_has_a_form_for_each_viewer(monkeypatch):
    monkeypatch.setattr("rlbook.display.sliders.view.in_notebook", lambda: True)
    view = slider(Lines(), {"slope": [1, 2]}, start={"slope": 2}, labels={"slope": "Slope m"})
    bundle, metadata = view._repr_mimebundle_()
    assert "model_id" in bundle["application/vnd.jupyter.widget-view+json"]
    assert base64.b64decode(bundle["image/png"]).startswith(b"\x89PNG")
    assert bundle["image/png"] in bundle["text/html"]
    assert metadata["image/png"]["alt"] == "line of slope 2"
    assert bundle["text/plain"].startswith("Slope m: 2.")


def test_frames_are_stored_in_order_with_the_last_setting_changing_fastest():
    data = page_data(slider(Lines(), {"slope": np.array([1, 2]), "name": ["a", "</script>"]}))
    assert data["values"] == [["1", "2"], ["a", "</script>"]]
    alts = [frame and re.search('alt="(.*?)"', frame)[1] for frame in data["frames"]]
    odd = "&lt;/script&gt;"
    assert alts == [None, f"{odd} of slope 1", "a of slope 2", f"{odd} of slope 2"]


def test_axes_stay_put_and_one_wild_value_does_not_widen_the_next():
    view = slider(lines := Lines(), {"slope": [1, 4]})
    view.frame_at((100,))
    view.frame_at((2,))
    assert [ax.get_ylim()[1] for ax in lines.axes] == [4, 4, 100, 4]


def test_a_value_already_seen_is_not_drawn_again():
    view = slider(lines := Lines(), {"slope": [1, 4]}, ranges={"slope": (1, 10)})
    handle, _, picture = view.widget().children
    assert [value for _, value in handle.options] == list(range(1, 11))
    assert not handle.continuous_update
    for slope in (4, 5, 1, 5):
        handle.value = slope
        assert f'alt="line of slope {slope}"' in picture.value
    assert lines.asked == [1, 4, 5]


def test_progress_shows_under_the_slider_and_then_goes():
    handle, status, _ = (
        slider(Lines(), {"slope": [1, 4]}, ranges={"slope": (1, 9)}).widget().children
    )
    said = []
    status.observe(lambda change: said.append(change.new), names="value")
    handle.value = 2
    assert any("Thinking <progress" in line for line in said)
    assert status.value == ""


def test_a_live_error_is_shown_in_place_of_the_old_picture():
    view = slider(Lines(), {"slope": [1, 4]}, ranges={"slope": (1, 10)})
    handle, status, picture = view.widget().children
    handle.value = 7
    assert "ZeroDivisionError: seven &lt;is&gt; unlucky" in status.value
    assert picture.layout.visibility == "hidden"
    handle.value = 4
    assert (status.value, picture.layout.visibility) == ("", "visible")


def test_an_error_in_a_stored_frame_fails_the_cell():
    with pytest.raises(ZeroDivisionError):
        slider(Lines(), {"slope": [1, 7]})


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ({}, {}, "names and their values"),
        ({"slope": 3}, {}, "a list of values"),
        ({"slope": [1, 1]}, {}, "two different"),
        ({"slope": [1, float("nan")]}, {}, "finite"),
        ({"slope": range(65)}, {}, "at most 64"),
        ({"slope": [1, 2]}, {"start": {"slope": 3}}, "cannot start at 3"),
        ({"slope": [1, 2]}, {"labels": {"slop": "m"}}, "Did you mean 'slope'"),
        ({"slope": [1, 2]}, {"ranges": {"slope": (3, 1)}}, "low, high"),
        ({"slope": ["a", "b"]}, {"ranges": {"slope": (1, 3)}}, "not numbers"),
    ],
)
def test_bad_input_is_refused_before_any_drawing(values, options, message):
    with pytest.raises(InputError, match=message):
        slider(lines := Lines(), values, **options)
    assert lines.asked == []


def test_a_function_that_forgets_to_return_is_told_so():
    with pytest.raises(InputError, match="must return a picture"):
        slider(lambda slope: None, {"slope": [1, 2]})


def test_round_values_by_hand():
    decade = [1e-3, 1.5e-3, 2e-3, 3e-3, 5e-3, 7e-3, 1e-2]
    assert round_values(1e-3, 1e-2, log=True, integer=False) == decade
    assert round_values(1, 20, log=True, integer=True) == [1, 2, 3, 5, 7, 10, 15, 20]
    assert round_values(0, 1, log=False, integer=False) == [n / 100 for n in range(101)]


@given(st.integers(1, 10**6), st.integers(1, 10**6), st.booleans())
def test_round_values_reach_both_ends_in_few_stops(low, width, log):
    low, high = low / 1000, (low + width) / 1000
    values = round_values(low, high, log=log, integer=False)
    assert (values[0], values[-1]) == (low, high)
    assert len(values) <= 103


def test_values_are_written_as_a_person_would():
    assert [written(v) for v in (20000, 0.1 + 0.2, 3e-4, True)] == ["20,000", "0.3", "0.0003", "on"]


def test_a_slider_can_stop_at_none_and_start_at_a_rounded_number():
    asked = []

    def draw(clip, slope):
        asked.append((clip, slope))
        return Lines()(slope)

    values = {"clip": [None, "tight"], "slope": np.linspace(0, 0.5, 6)}
    made = slider(draw, values, start={"slope": 0.3}, ranges={"slope": (0, 1)})
    clip, slope, *_ = made.widget().children
    assert (clip.label, slope.label) == ("None", "0.3")
    slope.value = 1
    assert asked[-1] == (None, 1)
