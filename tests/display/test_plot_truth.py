"""A plot draws the data that it was given, or says why it cannot."""

import numpy as np
import pytest

from rlbook import InputError, plot
from rlbook.envs import finite

LINE, MAP = [1, 2, 3], [[1, 2, 3], [4, 5, 6]]
SCALES = "linear", "log"


def test_a_curve_may_run_from_right_to_left():
    picture = plot.curves((np.array([4, 3, 2, 1]), [[10, 20, np.nan, 40]]))
    drawn = picture.figure.axes[0].lines[0].get_xydata()
    assert drawn.tolist() == [[4, 10], [3, 20], [2, 30], [1, 40]]


def test_thinning_keeps_a_narrow_peak():
    y = np.zeros((3, 2000))
    y[:, 1002] = 100
    assert "at most 100" in plot.curves(y).alt


def test_a_heatmap_takes_ranges_or_coordinates_and_keeps_white_at_zero():
    picture = plot.heatmap(MAP, np.array([1, 3, 5]), (0, 1), signed=True, limits=(-1, 5))
    image = picture.figure.axes[0].images[0]
    assert (list(image.get_extent()), image.get_clim()) == ([0, 6, 0, 1], (-5, 5))


@pytest.mark.parametrize("text", ["S . . #\n. H . G", "S..#/.H.G"])
def test_a_grid_is_read_as_a_gridworld_is(text):
    assert "2 rows and 4 columns" in plot.grid(text).alt


def test_a_log_scale_says_when_it_leaves_something_out():
    assert "0 or less" in plot.histogram([0, 1, 10], xscale="log").note
    assert "0 or less" in plot.lines(LINE, [1, -1, 1], yscale="log").note
    assert not plot.lines(LINE, LINE, yscale="log", vlines={"here": 2}).note
    both = plot.panels(*(plot.curves([[0, 1]] * 5, statistic="median", yscale=s) for s in SCALES))
    assert (both.note.count("Thick line"), both.note.count("0 or less")) == (1, 1)


def test_three_runs_get_no_band_round_their_median():
    assert "no interval" in plot.curves([LINE] * 3, statistic="median").note
    assert "no interval" in plot.scores(LINE, statistic="iqm").note


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot.sensitivity({0: LINE, 1: LINE}, xscale="log"), "symlog"),
        (lambda: plot.heatmap(MAP, [1, 2, 9]), "evenly spaced"),
        (lambda: plot.grid("S.G", policy=finite.gridworld("S.G").solve(1).Q), "argmax"),
        (lambda: plot.grid("S.G", policy=[-1, 0, 0]), "from 0 to 3"),
        (lambda: plot.grid("S.G", path=[0, 77]), "from 0 to 2"),
        (lambda: plot.scores(LINE, hlines=[1]), "label"),
        (lambda: plot.bars(LINE), "name"),
        (lambda: plot.scatter(LINE), "pair"),
        (lambda: plot.diagram(["a", "b"]), "place"),
        (lambda: plot.curves([[1, 2], [1]]), "Pad short runs"),
        (
            lambda: plot.panels(plot.heatmap(MAP), plot.heatmap(MAP, signed=True), share="c"),
            "cannot share",
        ),
        (
            lambda: plot.panels(plot.curves(LINE), plot.curves(LINE, yscale="log"), share="y"),
            "cannot share",
        ),
    ],
)
def test_what_cannot_be_drawn_truly_is_refused(draw, message):
    with pytest.raises(InputError, match=message):
        draw()
