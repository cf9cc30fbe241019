"""What all plots share: labels, scales, reference lines, the legend, and panels."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter, ScalarFormatter

from rlbook.display import style
from rlbook.display.picture import Painter, Picture, new_figure, share_colours, share_limits
from rlbook.errors import InputError, did_you_mean

WIDTH = 7.0
WIDTH_OF_PANELS = 7.6
OFF_THE_SCALE = "Values of 0 or less have no place on the logarithmic scale."


class Look(TypedDict, total=False):
    """The keywords that every plot takes."""

    caption: str  #: What to see in it.
    alt: str  #: For a reader who cannot see it. If left out, it is written from the data.
    title: str  #: The text above the axes.
    xlabel: str  #: What the x axis shows. Likewise `ylabel`.
    ylabel: str
    xlim: tuple[float | None, float | None]  #: Its two ends, or None for either. Likewise `ylim`.
    ylim: tuple[float | None, float | None]
    xscale: str  #: `"linear"`, `"log"` or `"symlog"`. Likewise `yscale`.
    yscale: str
    hlines: Mapping[str, float]  #: Reference lines, as `{label: y}`. Likewise `vlines`.
    vlines: Mapping[str, float]
    size: tuple[float, float]  #: The width and height, in inches.


def check_look(look: Mapping[str, Any]) -> None:
    """Refuse a keyword that plots do not have, and reference lines with no labels."""
    for key in look.keys() - Look.__annotations__.keys():
        raise InputError(f"Plots have no option {key!r}.{did_you_mean(key, Look.__annotations__)}")
    for key in ("hlines", "vlines"):
        if not isinstance(look.get(key, {}), Mapping):
            raise InputError(f"Give each of the {key} a label, as in {key}={{'optimum': 1}}.")


def compose(paint: Painter, look: Look, about: str, note: str = "", **defaults: Any) -> Picture:
    """The picture that `paint` draws. `about` describes its data, and `note` its marks."""
    check_look(look)
    chosen: dict[str, Any] = {"size": (WIDTH, 3.7), **defaults, **look}

    def paint_and_label(ax: Axes) -> None:
        ax.set(**{key: chosen[key] for key in ("xscale", "yscale") if key in chosen})
        _tidy_ticks(ax)
        paint(ax)
        _reference_lines(ax, chosen.get("hlines", {}), chosen.get("vlines", {}))
        keys = ("title", "xlabel", "ylabel", "xlim", "ylim")
        ax.set(**{key: chosen[key] for key in keys if key in chosen})

    with style.styled():
        figure = new_figure(chosen["size"])
        paint_and_label(figure.add_subplot())
        _legend(figure)
    if _hides_points(figure.axes[0]):
        note = f"{note} {OFF_THE_SCALE}".strip()
    axes = " against ".join(filter(None, (chosen.get("ylabel"), chosen.get("xlabel"))))
    parts = filter(None, (chosen.get("title"), axes, about))
    alt = chosen.get("alt") or " ".join(f"{part[0].upper()}{part[1:]}." for part in parts)
    return Picture(figure, alt, chosen.get("caption", ""), note, [paint_and_label])


def blank(paint: Painter | None = None, *, frame: bool = True, **look: Unpack[Look]) -> Picture:
    """Styled axes for a drawing of your own: pass `paint(ax)`, or draw on the result's `.ax`.

    `frame=False` hides the axes and makes a unit the same length in both directions.
    """

    def paint_all(ax: Axes) -> None:
        if not frame:
            ax.set_axis_off()
            ax.set_aspect("equal")
        if paint:
            paint(ax)

    return compose(paint_all, look, look.get("caption", "a drawing").rstrip("."))


def panels(
    *pictures: Picture,
    columns: int | None = None,
    share: str = "",
    caption: str = "",
    alt: str = "",
    size: tuple[float, float] | None = None,
) -> Picture:
    """Several plots in one figure. `share` may hold "x", "y" and "c", for the range of colours."""
    if not pictures or not all(isinstance(p, Picture) and p.painters for p in pictures):
        raise InputError(
            "panels takes single plots, as in panels(plot.curves(a), plot.scores(a)). To draw more "
            "on one of them, use picture.add(lambda ax: ...) in place of picture.ax."
        )
    rows, columns, natural_size = _arrange(pictures, columns)
    with style.styled():
        figure = new_figure(size or natural_size)
        for place, picture in enumerate(pictures):
            ax = figure.add_subplot(rows, columns, place + 1)
            for paint in picture.painters:
                paint(ax)
            if "y" in share and place % columns:
                ax.set_ylabel("")
                ax.tick_params(labelleft=False)
            if "c" in share and (place + 1) % columns and place + 1 < len(pictures):
                for colour_bar in ax.child_axes:
                    colour_bar.set_visible(False)
        _check_shared(figure.axes, share)
        share_limits(figure.axes, "".join(name for name in "xy" if name in share))
        if "c" in share:
            share_colours(figure.axes)
        _legend(figure)
    alt = alt or " ".join(f"Panel {i}: {picture.alt}" for i, picture in enumerate(pictures, 1))
    notes = dict.fromkeys(picture.note.removesuffix(OFF_THE_SCALE).strip() for picture in pictures)
    if any(OFF_THE_SCALE in picture.note for picture in pictures):
        notes[OFF_THE_SCALE] = None
    return Picture(figure, alt, caption, " ".join(filter(None, notes)))


def labelled(series: Any) -> dict[Any, Any]:
    """Series by label. One that comes alone has an empty label."""
    if not isinstance(series, Mapping):
        return {"": series}
    if not series:
        raise InputError("There is nothing to plot: the dictionary is empty.")
    return dict(series)


def _arrange(
    pictures: Sequence[Picture], columns: int | None
) -> tuple[int, int, tuple[float, float]]:
    """Rows, columns and the figure's size. Grids keep their shape, and shrink only a little."""
    rigid = all(picture.figure.axes[0].get_aspect() == 1 for picture in pictures)
    width, height = pictures[0].figure.get_size_inches()
    fit = max(1, int(WIDTH_OF_PANELS / (0.7 * width))) if rigid else 3
    columns = columns or math.ceil(len(pictures) / math.ceil(len(pictures) / fit))
    rows = math.ceil(len(pictures) / columns)
    if rigid:
        scale = min(1, WIDTH_OF_PANELS / (columns * width))
        return rows, columns, (columns * width * scale, rows * (height * scale + 0.1))
    return rows, columns, (WIDTH_OF_PANELS, 0.9 + rows * (2.2 if rows > 1 else 2.6))


def _hides_points(ax: Axes) -> bool:
    logarithmic = [ax.get_xscale() == "log", ax.get_yscale() == "log"]
    points = (np.asarray(x.get_xydata()) for x in ax.lines if x.get_transform() == ax.transData)
    hidden = ((xy <= 0) & np.isfinite(xy) & logarithmic for xy in points)
    return any(logarithmic) and any(map(np.any, hidden))


def _check_shared(axes: Sequence[Axes], share: str) -> None:
    kinds = {
        "x": {ax.get_xscale() for ax in axes},
        "y": {ax.get_yscale() for ax in axes},
        "c": {image.get_cmap().name for ax in axes for image in ax.images},
    }
    for name, used in kinds.items():
        if name in share and len(used) > 1:
            raise InputError(f"Panels cannot share {name!r}: its scales are {sorted(used)}.")


def _tidy_ticks(ax: Axes) -> None:
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "linear":
            axis.set_major_formatter(_Thousands(useOffset=False))
            axis.get_major_locator().set_params(nbins="auto", steps=[1, 2, 5, 10])  # type: ignore[call-arg]
        else:
            axis.set_major_formatter(FuncFormatter(_power_of_ten))
            if axis.get_scale() == "symlog":
                axis.set_minor_formatter(NullFormatter())


class _Thousands(ScalarFormatter):
    """Writes 20,000 as 20k, so that step counts fit side by side in a panel."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        largest = max(map(abs, self.axis.get_view_interval())) if self.axis else 0
        if 5_000 <= largest < 1e6 and x:
            return self.fix_minus(f"{x / 1000:g}k")
        return super().__call__(x, pos)


def _power_of_ten(x: float, _position: int) -> str:
    if x == 0 or 1e-3 <= abs(x) <= 1e4:
        return f"{x:,g}".replace("-", "−")
    return f"${'-' if x < 0 else ''}10^{{{math.log10(abs(x)):g}}}$"


def _reference_lines(ax: Axes, hlines: Mapping[str, float], vlines: Mapping[str, float]) -> None:
    line: dict[str, Any] = {"color": style.GREY, "linewidth": 1, "linestyle": (0, (5, 3))}
    text: dict[str, Any] = {
        "textcoords": "offset points",
        "fontsize": 9,
        "annotation_clip": True,  # A line beyond the limits takes its label with it.
        "bbox": {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1},
    }
    for label, y in hlines.items():
        ax.axhline(y, **line)
        ax.update_datalim([(1, y)], updatex=False)
        ax.annotate(label, (0, y), (5, 3), xycoords=("axes fraction", "data"), va="bottom", **text)
    for label, x in vlines.items():
        ax.axvline(x, **line)
        ax.update_datalim([(x, 1)], updatey=False)
        ax.autoscale_view()
        # The label goes on the side with more room.
        across = (ax.transScale + ax.transLimits).transform((x, 1))[0]
        side, gap = ("left", 4) if across < 0.5 else ("right", -4)
        where = ("data", "axes fraction")
        ax.annotate(label, (x, 1), (gap, -2), xycoords=where, ha=side, va="top", **text)
    if hlines:
        ax.set_ymargin(0.09)
        ax.autoscale_view()


def _legend(figure: Figure) -> None:
    """One legend below the figure, or one in each panel if they use a colour differently."""
    entries = [
        pair for ax in figure.axes for pair in zip(*ax.get_legend_handles_labels(), strict=True)
    ]
    handles = {label: handle for handle, label in reversed(entries)}
    looks = {(label, _colour(handle)) for handle, label in entries}
    agreed = len(looks) == len(handles) == len({colour for _, colour in looks})
    if entries and (agreed or len(figure.axes) == 1):
        labels = list(dict.fromkeys(label for _, label in entries))
        columns = _columns(labels, figure.get_figwidth())
        figure.legend(
            [handles[x] for x in labels], labels, loc="outside lower center", ncols=columns
        )
        return
    for ax in figure.axes:
        if ax.get_legend_handles_labels()[0]:
            ax.legend(fontsize=8.5, frameon=True, edgecolor="none", handlelength=2.2)


def _colour(handle: Any) -> str:
    handle = handle[0] if isinstance(handle, tuple) else handle
    return str(handle.get_color() if hasattr(handle, "get_color") else handle.get_edgecolor())


def _columns(labels: Sequence[str], inches: float) -> int:
    """As many legend columns as fit, with the rows evenly filled."""
    widths = [0.7 + 0.075 * len(label) for label in labels]
    fit = len(labels) if sum(widths) < inches else max(1, int(inches / max(widths)))
    return math.ceil(len(labels) / math.ceil(len(labels) / fit))
