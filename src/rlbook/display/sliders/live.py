"""The slider for a running kernel, on ipywidgets."""

import html
import traceback
from collections.abc import Callable

import ipywidgets

from rlbook.display.sliders.scales import Scale, written
from rlbook.errors import InputError
from rlbook.progress import drawn_by


def live_slider(scales: list[Scale], frame_at: Callable[[tuple], str]) -> ipywidgets.VBox:
    """Sliders, a status line and a picture. `frame_at` is called when a handle is released."""
    sliders = [
        ipywidgets.SelectionSlider(
            # To ipywidgets, the value None means that nothing is selected.
            options=[(written(x), "None" if x is None else x) for x in scale.live],
            index=scale.live.index(scale.start),
            description=scale.label,
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "95%", "max_width": "46em"},
        )
        for scale in scales
    ]
    status = ipywidgets.HTML(layout={"min_height": "2.2em"}).add_class("rlbook-status")
    picture = ipywidgets.HTML(frame_at(tuple(scale.start for scale in scales)))

    def say(markup: str) -> None:
        status.value = markup

    def redraw(_change: object) -> None:
        say("Working…")
        picture.layout.visibility = "visible"
        try:
            with drawn_by(say):
                pairs = zip(scales, sliders, strict=True)
                picture.value = frame_at(tuple(scale.live[each.index] for scale, each in pairs))
        except (Exception, KeyboardInterrupt) as error:
            # ipywidgets would send this to a log that nobody reads, and the old picture would
            # pass for the new value's.
            picture.layout.visibility = "hidden"
            say(f'<pre role="alert" style="white-space:pre-wrap">{html.escape(_told(error))}</pre>')
        else:
            say("")

    for slider in sliders:
        slider.observe(redraw, names="index")
    return ipywidgets.VBox([*sliders, status, picture]).add_class("rlbook-live")


def _told(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted. Move the slider to try again."
    if isinstance(error, InputError):
        return str(error)
    return "".join(traceback.format_exception(error, limit=-1, chain=False))
