"""Plain charts of arrays. A series comes alone, or in a dictionary by its label."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from matplotlib.axes import Axes

from rlbook.display import style
from rlbook.display.picture import Picture
from rlbook.display.plot.layout import OFF_THE_SCALE, Look, compose, labelled
from rlbook.errors import InputError
from rlbook.experiments import stats
from rlbook.experiments.stats import format_number

HATCHES = ("", "///", "...", "\\\\\\", "xxx")


def lines(x: Any, series: Any, *, markers: bool = False, **look: Unpack[Look]) -> Picture:
    """Lines through `x` and each y. A series given as `(x, y)` brings its own x."""
    data = {
        label: _points(label, *(y if isinstance(y, tuple) and np.ndim(y[0]) else (x, y)))
        for label, y in labelled(series).items()
    }

    def paint(ax: Axes) -> None:
        for label, pen in style.pens(data).items():
            marker = pen.marker if markers else ""
            ax.plot(*data[label], label=str(label), marker=marker, markersize=5, **pen.line)

    about = "; ".join(
        f"{label or 'the line'} goes from {format_number(y[0])} to {format_number(y[-1])}"
        for label, (_, y) in data.items()
    )
    return compose(paint, look, about)


def episodes(played: Sequence[Any], coordinate: int = 0, **look: Unpack[Look]) -> Picture:
    """One number of the observation, step by step, through each episode from `agent.play`."""
    try:
        paths = [
            np.array(e.observations, float).reshape(len(e.observations), -1)[:, coordinate]
            for e in played
        ]
        longest = max(map(len, paths)) - 1
    except (AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(
            f"plot.episodes takes a list such as [agent.play()], and an index into an observation "
            f"({error})."
        ) from error

    def paint(ax: Axes) -> None:
        for path, episode in zip(paths, played, strict=True):
            ax.plot(path, color=style.tint(style.BLUE, 0.75), linewidth=1)
            if episode.terminal:
                ax.plot(len(path) - 1, path[-1], "x", color=style.VERMILION, mew=1.8, zorder=3)

    ended = sum(episode.terminal for episode in played)
    about = f"{len(paths)} episodes of up to {longest} steps; {ended} reach a terminal state"
    note = "Crosses mark terminal states."
    return compose(paint, look, about, note, xlabel="step of the episode")


def scatter(series: Any, *, diagonal: bool = False, **look: Unpack[Look]) -> Picture:
    """Points, each series as `(x, y)`. `diagonal` draws the line y = x."""
    series = labelled(series)
    if any(len(pair) != 2 for pair in series.values()):
        raise InputError("Each series of a scatter plot is a pair: (the xs, the ys).")
    data = {label: _points(label, *pair) for label, pair in series.items()}

    def paint(ax: Axes) -> None:
        for label, pen in style.pens(data).items():
            x, y = data[label]
            dots: dict[str, Any] = {
                "markersize": 6 if len(x) <= 100 else 3,
                "markeredgewidth": 0,
                "alpha": 0.7,
            }
            ax.plot(x, y, pen.marker, color=pen.colour, label=str(label), **dots)
        if diagonal:
            ends = [min(*ax.get_xlim(), *ax.get_ylim()), max(*ax.get_xlim(), *ax.get_ylim())]
            ax.plot(ends, ends, color=style.GREY, linewidth=1, zorder=1.6)

    about = "; ".join(f"{len(x):,} points {label}".strip() for label, (x, _) in data.items())
    return compose(paint, look, about, "The grey line is equality." if diagonal else "")


def histogram(series: Any, *, bins: Any = 30, **look: Unpack[Look]) -> Picture:
    """The share of each sample that falls in each bin. A result stands for its final returns."""
    series = labelled(series)
    data = {label: stats.scores(sample) for label, sample in series.items()}
    finite = np.concatenate([x[np.isfinite(x)] for x in data.values()])
    if look.get("xscale") == "log" and np.ndim(bins) == 0:
        edges = 10 ** np.histogram_bin_edges(np.log10(finite[finite > 0]), bins)
    else:
        edges = np.histogram_bin_edges(finite, bins)

    def paint(ax: Axes) -> None:
        for label, pen in style.pens(series).items():
            x = data[label]
            shares = np.histogram(x[np.isfinite(x)], edges)[0] / len(x)
            lost = f" ({np.isinf(x).sum()} diverged)" if np.isinf(x).any() else ""
            ax.stairs(shares, edges, fill=True, color=pen.colour, alpha=0.25, linewidth=0)
            ax.stairs(shares, edges, label=f"{label}{lost}", linewidth=1.6, **pen.line)

    about = "; ".join(
        f"{label or 'the sample'} runs from {format_number(x.min())} to {format_number(x.max())}"
        for label, x in data.items()
    )
    note = OFF_THE_SCALE if look.get("xscale") == "log" and (finite <= 0).any() else ""
    return compose(paint, look, about, note, ylabel="share")


def bars(heights: Mapping[Any, Any], **look: Unpack[Look]) -> Picture:
    """Bars for `{name: height}`, or groups of them for `{label: {name: height}}`.

    A height given as a sample is drawn as its mean, with an interval.
    """
    if not isinstance(heights, Mapping):
        raise InputError("Give each bar a name, as in plot.bars({'left': 1, 'right': 2}).")
    series = labelled(heights)
    if not isinstance(next(iter(series.values())), Mapping):
        series = {"": series}
    found = {
        label: {name: stats.mean([x] if np.isscalar(x) else x) for name, x in group.items()}
        for label, group in series.items()
    }
    names = list(dict.fromkeys(name for group in series.values() for name in group))
    width = 0.75 / len(series)

    def paint(ax: Axes) -> None:
        for i, (label, pen) in enumerate(style.pens(series).items()):
            at = [names.index(name) + (i + 0.5) * width - 0.375 for name in found[label]]
            tops = [x.value if np.isfinite(x.value) else np.nan for x in found[label].values()]
            fill: dict[str, Any] = {
                "color": style.tint(pen.colour, 0.55),
                "hatch": HATCHES[i % len(HATCHES)],
            }
            ax.bar(at, tops, width, edgecolor=pen.colour, label=str(label), **fill)
            for place, x in zip(at, found[label].values(), strict=True):
                ax.plot([place] * 2, [x.low, x.high], color=style.INK, linewidth=1.5)
                if x.diverged:
                    where = ax.get_xaxis_transform()
                    ax.text(place, 0.02, f"{x.diverged}\ndiverged", ha="center", transform=where)
        ax.set_xticks(range(len(names)), [str(name) for name in names])
        ax.grid(False, axis="x")

    every = [(label, name, x) for label, group in found.items() for name, x in group.items()]
    about = "; ".join(f"{a} {b}: {format_number(x.value)}".strip() for a, b, x in every)
    sampled = any(x.runs > 1 for _, _, x in every)
    return compose(paint, look, about, "Black lines: 95% intervals of the mean." if sampled else "")


def _points(label: Any, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    y = np.asarray(y, dtype=float)
    x = np.arange(y.size) if x is None else np.asarray(x, dtype=float)
    if x.shape != y.shape or y.ndim != 1 or not y.size:
        raise InputError(
            f"The series {label!r} needs one y for each x, but their shapes are {y.shape} and "
            f"{x.shape}. For many runs of one curve, use plot.curves."
        )
    return x, y
