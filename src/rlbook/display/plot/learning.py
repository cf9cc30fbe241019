"""Learning curves: the centre of many runs, its interval, and the runs themselves."""

from typing import Any, NamedTuple, Unpack

import numpy as np
from matplotlib.axes import Axes

from rlbook.display import style
from rlbook.display.picture import Picture
from rlbook.display.plot.layout import Look, compose, labelled, panels
from rlbook.errors import InputError
from rlbook.experiments import stats

MOST_POINTS = 500
MOST_POINTS_OF_A_RUN = 100
CENTRES = {"mean": "mean", "median": "median", "iqm": "interquartile mean"}
YLABELS = {"eval_return": "return in evaluation", "episode_return": "return while learning"}


class Runs(NamedTuple):
    x: np.ndarray
    values: np.ndarray  # (runs, points); NaN where a run has no value, ±∞ once it has diverged
    diverged: np.ndarray


def curves(
    results: Any,
    name: str = "eval_return",
    *,
    smooth: int = 1,
    statistic: str | None = None,
    runs: int = 20,
    **look: Unpack[Look],
) -> Picture:
    """Learning curves of a result, or of a dictionary of them.

    In place of a result, give `values[runs, points]` or `(x, values)`. `name` is a name that
    `Result.curve` knows. `smooth` averages each point with those before it, and `runs` is the
    most single runs to draw. The `statistic` is the mean unless a run diverged or the scale is
    logarithmic, when it is the median.
    """
    series = labelled(results)
    data = {label: _runs(result, name, smooth) for label, result in series.items()}
    if any(hasattr(result, "curve") for result in series.values()):
        xlabel = "episode" if name.startswith("episode_") else "environment steps"
        look = {"xlabel": xlabel, "ylabel": YLABELS.get(name, name.replace("_", " ")), **look}
    return _draw(data, style.pens(series), statistic, runs, smooth, look)


def values(
    results: Any, *, statistic: str | None = None, runs: int = 20, **look: Unpack[Look]
) -> Picture:
    """The value that agents predict beside the discounted return they earn, a panel a result."""
    series = labelled(results)
    data = {
        label: {kind: _runs(result, f"{kind}_value", 1) for kind in ("predicted", "earned")}
        for label, result in series.items()
    }
    statistic = statistic or _centre([pair["predicted"] for pair in data.values()], look)
    pictures = []
    for label, pen in style.pens(series).items():
        pens = {"predicted": pen._replace(dashes="-"), "earned": style.Pen(style.INK, ":", "o")}
        own: Look = {"title": str(label), "xlabel": "environment steps", "ylabel": "value", **look}
        pictures.append(_draw(data[label], pens, statistic, runs, 1, own))
    if len(pictures) == 1:
        return pictures[0]
    caption, alt = look.get("caption", ""), look.get("alt", "")
    return panels(*pictures, share="y", caption=caption, alt=alt, size=look.get("size"))


def _runs(source: Any, name: str, smooth: int) -> Runs:
    if not isinstance(smooth, int | np.integer) or smooth < 1:
        raise InputError(f"smooth is a number of points, 1 or more, but got {smooth}.")
    if hasattr(source, "curve"):
        x, y = source.curve(name)
    else:
        x, y = source if isinstance(source, tuple) and len(source) == 2 else (None, source)
    try:
        y = np.atleast_2d(np.array(y, dtype=float))
    except (TypeError, ValueError):
        raise InputError("A curve needs values[runs, points]. Pad short runs with NaN.") from None
    x = np.arange(1, y.shape[-1] + 1) if x is None else np.asarray(x)
    if y.ndim != 2 or x.shape != y.shape[1:] or not y.size:
        raise InputError(
            f"A curve needs x[points] and values[runs, points], but got {x.shape} and {y.shape}."
        )
    diverged = np.asarray(getattr(source, "diverged", np.isinf(y).any(axis=1)))
    known = np.isfinite(y)
    y = _trailing_mean(np.where(known, y, np.nan), smooth)
    for run in range(len(y)):
        at = np.flatnonzero(known[run])
        end = at[-1] + 1 if at.size else 0
        if at.size and at.size < end - at[0]:  # Bridge the gaps.
            gaps, at = at[0] + np.flatnonzero(~known[run, at[0] : end]), at[x[at].argsort()]
            y[run, gaps] = np.interp(x[gaps], x[at], y[run, at])
        # A diverged run has the worst return. Its other numbers left in the way they were going.
        rising = at.size and y[run, end - 1] > 0 and not name.endswith(("return", "earned_value"))
        y[run, end:] = (np.inf if rising else -np.inf) if diverged[run] else np.nan
    return Runs(x, y, diverged)


def _trailing_mean(y: np.ndarray, window: int) -> np.ndarray:
    if window == 1:
        return y
    totals, counts = (
        np.array([np.convolve(run, np.ones(window))[: len(run)] for run in part])
        for part in (np.nan_to_num(y), np.isfinite(y))
    )
    return totals / np.where(counts, counts, np.nan)


def _centre(data: list[Runs], look: Look) -> str:
    skewed = look.get("yscale", "linear") != "linear"
    return "median" if skewed or any(runs.diverged.any() for runs in data) else "mean"


def _spread_out(indices: np.ndarray, most: int) -> np.ndarray:
    return indices[np.linspace(0, len(indices) - 1, min(most, len(indices))).astype(int)]


def _draw(
    data: dict[Any, Runs],
    pens: dict[Any, style.Pen],
    statistic: str | None,
    shown: int,
    smooth: int,
    look: Look,
) -> Picture:
    statistic = statistic or _centre(list(data.values()), look)
    bands, about = {}, []
    for label, (x, y, diverged) in data.items():
        # Only where every run has a value: an average of the runs that last longest would mislead.
        whole = np.flatnonzero(~np.isnan(y).any(axis=0))
        at = _spread_out(whole, MOST_POINTS)
        if len(at) < len(whole):  # However narrow they are, keep the peak and the trough.
            with np.errstate(invalid="ignore"):
                level = y[:, whole].mean(axis=0)
            at = np.union1d(at, whole[[level.argmin(), level.argmax()]])
        centre, low, high = stats.band(y[:, at], statistic)
        lost = f" ({diverged.sum()} of {len(y)} diverged)" if diverged.any() else ""
        bands[label] = f"{label}{lost}".strip(), x[at], centre, low, high
        if (line := centre[np.isfinite(centre)]).size:
            first, last, top = map(stats.format_number, (line[0], line[-1], line.max()))
            about.append(f"{label or 'the curve'}{lost} goes from {first} to {last}, at most {top}")

    def paint(ax: Axes) -> None:
        for label, (x, y, diverged) in data.items():
            pen = pens[label]
            legend, band_x, centre, low, high = bands[label]
            if len(y) > 1:
                at = _spread_out(np.arange(len(x)), MOST_POINTS_OF_A_RUN)
                faint = style.tint(pen.colour, 0.3)
                if shown:
                    ax.plot(x[at], y[:shown, at].T, color=faint, linewidth=0.55, zorder=1.6)
                if (seen := y[np.isfinite(y)]).size:
                    low, high = np.clip([low, high], seen.min(), seen.max())
                ax.fill_between(
                    band_x, low, high, color=pen.colour, alpha=0.22, linewidth=0, zorder=1.8
                )
            ax.plot(band_x, centre, label=legend, zorder=3, **pen.line)
            for run in y[diverged]:
                last = np.flatnonzero(np.isfinite(run))[-1:]
                ax.plot(x[last], run[last], "x", color=pen.colour, markeredgewidth=1.5, zorder=4)

    return compose(paint, look, "; ".join(about), _note(data, statistic, shown, smooth))


def without_interval(fewest: int, statistic: str) -> str:
    """A sentence, with a leading space, if a sample of so few runs gets no interval; or nothing."""
    few = statistic != "mean" and stats.too_few(fewest)
    return " Fewer than five runs get no interval." if few else ""


def _note(data: dict[Any, Runs], statistic: str, shown: int, smooth: int) -> str:
    counts = sorted({len(runs.values) for runs in data.values()})
    parts = []
    if counts[-1] > 1:
        thick = "Thick lines" if len(data) > 1 else "Thick line"
        how_many = " or ".join(f"{count:,}" for count in counts)
        parts.append(f"{thick}: the {CENTRES[statistic]} of {how_many} runs, in its 95% interval.")
        parts[-1] += without_interval(counts[0], statistic)
        if shown:
            parts.append(
                f"Thin lines: {'single' if shown >= counts[-1] else f'the first {shown}'} runs."
            )
    if smooth > 1:
        parts.append(f"Each point averages the last {smooth:,}.")
    if any(runs.diverged.any() for runs in data.values()):
        parts.append("A cross marks where a run diverged.")
    return " ".join(parts)
