"""Boxes and arrows, for a small MDP or the flow of data through an agent."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import OffsetFrom, Text
from matplotlib.transforms import Affine2D

from rlbook.display import style
from rlbook.display.picture import Picture
from rlbook.display.plot.layout import WIDTH, Look, compose
from rlbook.errors import InputError, did_you_mean

BEND = 0.17
ARROW: dict[str, Any] = {"arrowstyle": "-|>", "color": style.GREY, "lw": 1.3, "mutation_scale": 14}
LABEL: dict[str, Any] = {
    "ha": "center",
    "fontsize": 9.5,
    "zorder": 5,
    "bbox": {"facecolor": "white", "edgecolor": "none", "pad": 1.5},
}


def diagram(
    boxes: Mapping[str, tuple[float, float]],
    arrows: Sequence[tuple[str, ...]] = (),
    *,
    highlight: Sequence[str] = (),
    **look: Unpack[Look],
) -> Picture:
    """Boxes at `{text: (x, y)}`, joined by arrows `(from, to)` or `(from, to, label)`.

    A box is named by its first line. Two opposite arrows bend apart, and an arrow from a box to
    itself is a loop.
    """
    if not isinstance(boxes, Mapping):
        raise InputError("Give each box a place, as in {'agent': (0, 0), 'world': (1, 0)}.")
    places = {text.split("\n")[0]: np.array(xy, dtype=float) for text, xy in boxes.items()}
    links = [(a.split("\n")[0], b.split("\n")[0], " ".join(rest)) for a, b, *rest in arrows]
    for name in {name for link in links for name in link[:2]} - places.keys():
        raise InputError(f"No box is called {name!r}.{did_you_mean(name, places)}")
    pairs = {link[:2] for link in links}
    corners = np.array(list(places.values()))

    def paint(ax: Axes) -> None:
        ax.set_axis_off()
        drawn = {}
        for text, name in zip(boxes, places, strict=True):
            colour = style.ORANGE if name in highlight or text in highlight else style.BLUE
            box = {"boxstyle": "round,pad=0.55", "fc": style.tint(colour, 0.15), "ec": colour}
            x, y = places[name]
            drawn[name] = ax.text(x, y, text, ha="center", va="center", bbox=box)
        for a, b, label in links:
            if a == b:
                _loop(ax, drawn[a], label)
            else:
                _arrow(ax, drawn[a], drawn[b], label, BEND if (b, a) in pairs else 0)
        span = np.ptp(corners, axis=0)
        margin = np.where(span > 0, span * (0.2, 0.35), 1)
        low, high = corners.min(axis=0) - margin, corners.max(axis=0) + margin
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))

    about = "; ".join(f"{a} to {b}{label and f' ({label})'}" for a, b, label in links)
    size = WIDTH, min(1.2 + 0.9 * len(set(corners[:, 1])), 5)
    return compose(paint, look, f"a diagram of {', '.join(places)}. Arrows: {about}", size=size)


def _arrow(ax: Axes, start: Text, end: Text, label: str, bend: float) -> None:
    a, b = start.get_position(), end.get_position()
    ends = {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
    ax.annotate(
        "", b, a, arrowprops=ARROW | ends | {"connectionstyle": f"arc3,rad={-bend}"}, zorder=4
    )

    def middle(_renderer: object) -> Affine2D:
        # The arc bends on the screen, so its middle is known only when the figure is drawn.
        (x0, y0), (x1, y1) = ax.transData.transform([a, b])
        x, y = (x0 + x1 - bend * (y1 - y0)) / 2, (y0 + y1 + bend * (x1 - x0)) / 2
        return Affine2D().translate(x, y)

    if label:
        ax.annotate(label, (0, 0), xycoords=middle, va="center", **LABEL)


def _loop(ax: Axes, box: Text, label: str) -> None:
    arc = ARROW | {"connectionstyle": "arc3,rad=-1.6"}
    top = OffsetFrom(box, (0.5, 1))
    ax.annotate("", (11, 5), (-11, 5), xycoords=top, textcoords=top, arrowprops=arc, zorder=4)
    ax.annotate(label, (0, 27), xycoords=top, va="bottom", **LABEL)
