"""Final scores, with every run visible."""

from collections.abc import Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from matplotlib.axes import Axes

from rlbook.display import style
from rlbook.display.picture import Picture
from rlbook.display.plot.layout import WIDTH, Look, check_look, compose, labelled
from rlbook.display.plot.learning import CENTRES, without_interval
from rlbook.errors import InputError
from rlbook.experiments import stats

if TYPE_CHECKING:
    from rlbook.experiments.sweeps import Sweep

GOLDEN_RATIO = (1 + 5**0.5) / 2


def scores(results: Any, *, statistic: str | None = None, **look: Unpack[Look]) -> Picture:
    """A row of points for each result (or array of scores), with its centre and interval.

    The `statistic` is the mean, or the median if any run diverged.
    """
    series = labelled(results)
    check_look(look)
    # Scores run across, so a reference score is an upright line by either name.
    look["vlines"] = {**look.pop("hlines", {}), **look.get("vlines", {})}
    samples = {label: stats.scores(result) for label, result in series.items()}
    statistic = statistic or _centre(list(samples.values()))
    found = {label: stats.estimate(x, statistic) for label, x in samples.items()}

    def paint(ax: Axes) -> None:
        for row, (label, pen) in enumerate(style.pens(series).items()):
            x, y = samples[label], row + 0.1 + 0.3 * _jitter(len(samples[label]))
            ax.plot(x, y, pen.marker, color=pen.colour, alpha=0.6, markersize=5, markeredgewidth=0)
            lost, edge = y[np.isinf(x)], ax.get_yaxis_transform()
            ax.plot(0 * lost + 0.012, lost, "x", color=pen.colour, transform=edge)
            ax.plot(_ends(found[label], x), [row - 0.22] * 2, color=style.INK, linewidth=1.5)
            ax.plot(found[label].value, row - 0.22, "o", color=style.INK, markersize=5)
        names = [f"{label}{_lost(x)}" for label, x in samples.items()]
        ax.set_yticks(range(len(names)), names)
        ax.set(ylim=(len(names) - 0.5, -0.7), xmargin=0.06)
        ax.tick_params(axis="y", length=0)
        ax.grid(False, axis="y")

    about = "; ".join(f"{label} {CENTRES[statistic]} {x}".strip() for label, x in found.items())
    note = f"Coloured points: single runs. Black: their {CENTRES[statistic]} and its 95% interval."
    note += without_interval(min(map(len, samples.values())), statistic)
    size = WIDTH, 1.1 + 0.55 * len(series)
    return compose(paint, look, about, note, xlabel="final return", size=size)


def sensitivity(
    results: Mapping[Any, Any], *, statistic: str | None = None, **look: Unpack[Look]
) -> Picture:
    """Scores against a setting: `{value: result}`, or `{label: {value: result}}` for several lines.

    An array of scores can stand in for a result. Values that are not numbers are evenly spaced.
    """
    series = labelled(results)
    if not isinstance(next(iter(series.values())), Mapping):
        series = {"": series}
    samples = {
        label: {value: stats.scores(result) for value, result in line.items()}
        for label, line in series.items()
    }
    every = [x for line in samples.values() for x in line.values()]
    statistic = statistic or _centre(every)
    found = {
        label: {value: stats.estimate(x, statistic) for value, x in line.items()}
        for label, line in samples.items()
    }
    settings = list(dict.fromkeys(value for line in samples.values() for value in line))
    numeric = _are_numbers(settings)
    if look.get("xscale") == "log" and not (numeric and min(settings) > 0):
        raise InputError(f"A log axis has no place for some of {settings}. Try 'symlog'.")
    place = {value: value if numeric else i for i, value in enumerate(settings)}
    pens = style.pens({label: next(iter(line.values())) for label, line in series.items()})

    def paint(ax: Axes) -> None:
        scale = ax.xaxis.get_transform()
        scaled = scale.transform(np.array(list(place.values()), dtype=float))
        for i, (label, pen) in enumerate(pens.items()):
            # Each line moves a little sideways, so that none hides another's intervals.
            shift = 0.012 * np.ptp(scaled) * (i - (len(pens) - 1) / 2)
            moved = dict(zip(place, scale.inverted().transform(scaled + shift), strict=True))
            order = sorted(samples[label], key=place.__getitem__)
            for value in order:
                x, at = samples[label][value], moved[value]
                ax.plot([at] * len(x), x, ".", color=style.tint(pen.colour, 0.4), markersize=5)
                ax.plot([at] * 2, _ends(found[label][value], x), color=pen.colour, zorder=3)
                if np.isinf(x).any():
                    where = ax.get_xaxis_transform()
                    height = 0.02 + 0.06 * i
                    count = f"×{np.isinf(x).sum()}"
                    ax.text(at, height, count, color=pen.colour, ha="center", transform=where)
            centres = [found[label][value].value for value in order]
            at = [moved[value] for value in order]
            ax.plot(at, centres, marker=pen.marker, label=str(label), zorder=4, **pen.line)
        if len(settings) <= 9 or not numeric:
            names = [f"{value:,g}" if numeric else str(value) for value in settings]
            ax.set_xticks(list(place.values()), names)
            ax.set_xticks([], minor=True)
        ax.set_xmargin(0.06)

    about = "; ".join(
        f"{label} at {value}: {stats.format_number(x.value)}".strip()
        for label, line in found.items()
        for value, x in line.items()
    )
    note = f"Lines: the {CENTRES[statistic]}, with its 95% interval. Small points: single runs."
    note += without_interval(min(map(len, every)), statistic)
    if any(np.isinf(x).any() for x in every):
        note += " ×n counts runs that diverged."
    return compose(paint, look, about, note, ylabel="final return")


def sweep(swept: "Sweep", *, statistic: str = "iqm", **look: Unpack[Look]) -> Picture:
    """A sweep's final returns against its first setting, a line for each choice of the rest."""
    from rlbook.experiments.sweep_folder import as_text

    first, *rest = swept.names
    values = list(dict.fromkeys(point[0] for point in swept.points))
    numeric = _are_numbers(values)
    lines: dict[str, dict[Any, Any]] = {}
    for (value, *others), result in swept.points.items():
        label = ", ".join(f"{name}={as_text(x)}" for name, x in zip(rest, others, strict=True))
        lines.setdefault(_literal(label), {})[value if numeric else _literal(as_text(value))] = (
            result
        )
    wide = numeric and min(values) > 0 and max(values) >= 8 * min(values)
    look = {"xlabel": first, "xscale": "log" if wide else "linear", **look}
    if len(lines) > len(style.PENS):
        look = {"title": f"The first {len(style.PENS)} of {len(lines):,} lines", **look}
    return sensitivity(dict(list(lines.items())[: len(style.PENS)]), statistic=statistic, **look)


def _literal(text: str) -> str:
    """Text that matplotlib will not take for mathematics."""
    return text.replace("$", r"\$")


def _are_numbers(values: list[Any]) -> bool:
    return all(isinstance(value, Real) and not isinstance(value, bool) for value in values)


def _centre(samples: list[np.ndarray]) -> str:
    return "median" if any(np.isinf(x).any() for x in samples) else "mean"


def _jitter(count: int) -> np.ndarray:
    """Offsets between −½ and ½ that keep equal scores apart, and are the same every time."""
    return (np.arange(count) * GOLDEN_RATIO + 0.5) % 1 - 0.5


def _ends(found: stats.Estimate, x: np.ndarray) -> np.ndarray:
    """The interval, cut to the scores' range where it has no end."""
    seen = x[np.isfinite(x)]
    ends = np.array([found.low, found.high])
    if not seen.size or np.isinf(found.value) or np.isinf(ends).all():
        return np.full(2, np.nan)
    return np.where(np.isinf(ends), np.clip(ends, seen.min(), seen.max()), ends)


def _lost(x: np.ndarray) -> str:
    return f"\n({np.isinf(x).sum()} of {len(x)} diverged)" if np.isinf(x).any() else ""
