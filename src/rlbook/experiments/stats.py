"""What a handful of runs can tell us: averages, differences and their intervals.

Every function takes a `Result`, whose final returns are then the scores, or one number a run.
A run that diverged scores NaN. It counts as −∞ here, below every other run, so a median or an
interquartile mean survives a few of them and a mean does not.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.stats

from rlbook.errors import InputError, did_you_mean

RESAMPLES = 4_000
# Past this many runs the bootstrap of a mean is slow, and agrees with Student's interval.
MANY_RUNS = 1_000
STATISTICS: dict[str, Callable[..., Any]] = {
    "mean": np.mean,
    "median": np.median,
    "iqm": lambda x, axis: scipy.stats.trim_mean(x, 0.25, axis=axis),
}


def format_number(value: float, digits: int = 3) -> str:
    """About three significant digits, as prose would give them: −1,255, 0.0689, 2.4e+07."""
    if np.isnan(value):
        return "undefined"
    whole = 10 ** (digits - 1) <= abs(value) < 1e6
    text = f"{value:,.0f}" if whole else f"{abs(value) and value:,.{digits}g}"
    return text.replace("-", "−").replace("inf", "∞")


@dataclass(frozen=True)
class Estimate:
    """A measured value, and an interval that holds the true one in `confidence` of experiments."""

    value: float
    low: float
    high: float
    standard_error: float
    runs: int
    diverged: int = 0
    confidence: float = 0.95

    def __repr__(self) -> str:
        value, low, high = map(format_number, (self.value, self.low, self.high))
        if low == high and self.high - self.low > 1e-5 * abs(self.value):  # too few digits to tell
            value, low, high = (format_number(x, 6) for x in (self.value, self.low, self.high))
        lost = f", {self.diverged} diverged" if self.diverged else ""
        if self.runs == 1:
            return f"{value} (one run, so no interval{lost})"
        if np.isinf([self.low, self.high]).all() and not self.diverged:
            return f"{value} ({self.runs} runs, too few for an interval)"
        level = f"{100 * self.confidence:g}%"
        return f"{value} ({level} interval {low} to {high}; {self.runs:,} runs{lost})"


def scores(sample: Any) -> np.ndarray:
    """One float a run, with −∞ for a run that diverged."""
    if not getattr(sample, "finished", True):
        raise InputError("This result was stopped before its training ended. Train it again.")
    try:
        values = np.asarray(getattr(sample, "final_returns", sample), dtype=float)
    except (TypeError, ValueError) as error:
        kind = type(sample).__name__
        raise InputError(f"Expected a Result or one number a run, but got a {kind}.") from error
    if values.ndim != 1 or not values.size:
        raise InputError(f"Expected one number a run, but got an array of shape {values.shape}.")
    return np.where(np.isfinite(values), values, -np.inf)


def estimate(
    sample: Any, statistic: str = "mean", *, confidence: float = 0.95, resamples: int = RESAMPLES
) -> Estimate:
    """The "mean", "median" or "iqm" of the runs, with its interval."""
    x = scores(sample)
    if statistic == "mean" and _suits_student([x], confidence):
        return _student(x.mean(), [x], confidence)
    return _bootstrap(_named(statistic), [x], confidence, resamples)


def mean(sample: Any, **options: Any) -> Estimate:
    """The mean of the runs. `options` are those of `estimate`."""
    return estimate(sample, "mean", **options)


def median(sample: Any, **options: Any) -> Estimate:
    """The middle run. `options` are those of `estimate`."""
    return estimate(sample, "median", **options)


def iqm(sample: Any, **options: Any) -> Estimate:
    """The interquartile mean: the mean of what is left without the best and worst quarters."""
    return estimate(sample, "iqm", **options)


def difference(
    a: Any,
    b: Any,
    statistic: str = "mean",
    *,
    paired: bool = False,
    confidence: float = 0.95,
    resamples: int = RESAMPLES,
) -> Estimate:
    """statistic(a) − statistic(b). With `paired`, a[i] and b[i] are two measurements of run i."""
    x, y = _two_samples(a, b, paired)
    if statistic == "mean" and _suits_student([x, y], confidence):
        return _student(x.mean() - y.mean(), [x - y] if paired else [x, y], confidence)
    centre = _named(statistic)

    def gap(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
        return centre(x, axis=axis) - centre(y, axis=axis)

    return _bootstrap(gap, [x, y], confidence, resamples, paired)


def probability_of_improvement(
    a: Any, b: Any, *, paired: bool = False, confidence: float = 0.95, resamples: int = RESAMPLES
) -> Estimate:
    """The chance that a run of `a` scores above a run of `b`. A tie counts as half."""

    def wins(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
        if paired:
            return np.mean((x > y) + (x == y) / 2, axis=axis)
        n, m = x.shape[axis], y.shape[axis]
        ranks = scipy.stats.rankdata(np.concatenate([x, y], axis=axis), axis=axis)
        return (ranks[..., :n].sum(axis=axis) - n * (n + 1) / 2) / (n * m)

    x, y = _two_samples(a, b, paired)
    found = _bootstrap(wins, [x, y], confidence, resamples, paired)
    return _with_room_for_doubt(found, len(x), len(y), paired)


def _with_room_for_doubt(found: Estimate, n: int, m: int, paired: bool) -> Estimate:
    """Where samples hardly overlap, nor do their resamplings, and the bootstrap looks certain.

    So take in every chance p from which the one found is a likely result. That is Newcombe's score
    interval or, for pairs, Wilson's.
    """
    p = np.linspace(0, 1, 100_001)
    shared = ((n + m) / 2 - 1) * ((1 - p) / (2 - p) + p / (1 + p))
    variance = p * (1 - p) * (1 if paired else (1 + shared) / m) / n
    reach = scipy.stats.norm.ppf((1 + found.confidence) / 2) * np.sqrt(variance)
    ends = np.append(p[np.abs(p - found.value) <= reach], [found.value, found.low, found.high])
    ends = ends[np.isfinite(ends)]
    return replace(found, low=float(ends.min()), high=float(ends.max()))


def share(outcomes: Any, *, confidence: float = 0.95) -> Estimate:
    """The share of runs for which something is true, with Wilson's interval."""
    _check_confidence(confidence)
    x = scores(outcomes)
    if not np.isin(x, (0, 1)).all():
        raise InputError("Expected True or False for each run, such as `final_returns > 475`.")
    hits, n = int(x.sum()), len(x)
    low, high = scipy.stats.binomtest(hits, n).proportion_ci(confidence, method="wilson")
    # Two imagined successes and two failures keep twenty out of twenty from looking certain.
    p = (hits + 2) / (n + 4)
    error = float(np.sqrt(p * (1 - p) / (n + 4)))
    return Estimate(hits / n, float(low), float(high), error, n, confidence=confidence)


def band(values: np.ndarray, statistic: str = "mean") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centre of `values[runs, points]` at each point, and the ends of its 95% interval."""
    runs = len(values)
    with np.errstate(invalid="ignore"):
        centre = _named(statistic)(values, axis=0)
        if runs == 1:
            return centre, centre, centre
        if statistic == "mean":
            half = scipy.stats.t.ppf(0.975, runs - 1) * values.std(axis=0, ddof=1) / np.sqrt(runs)
            return centre, centre - half, centre + half
    if too_few(runs):
        return centre, np.full_like(centre, np.nan), np.full_like(centre, np.nan)
    if statistic == "median":
        # The count of runs below the true median is binomial, so no resampling is needed.
        rank = max(int(scipy.stats.binom.ppf(0.025, runs, 0.5)), 1)
        ordered = np.sort(values, axis=0)
        return centre, ordered[rank - 1], ordered[-rank]
    return centre, *_percentiles(_resample(_named(statistic), [values.T], 400), runs, 0.95)


def too_few(runs: int, confidence: float = 0.95) -> bool:
    """Whether even the range of the runs is too narrow: n of them miss their median 2 times in 2ⁿ.

    No resampling reaches beyond that range. Five runs, at 93.75%, just pass for 95%.
    """
    return 2.0 ** (1 - runs) > 1.3 * (1 - confidence)


def _suits_student(samples: list[np.ndarray], confidence: float) -> bool:
    sizes = [len(x) for x in samples]
    extreme = max(sizes) > MANY_RUNS or too_few(min(sizes), confidence)
    return extreme and all(np.isfinite(x).all() for x in samples)


def _named(statistic: str) -> Callable[..., Any]:
    if statistic not in STATISTICS:
        hint = did_you_mean(str(statistic), STATISTICS)
        raise InputError(f"The statistic is 'mean', 'median' or 'iqm', not {statistic!r}.{hint}")
    return STATISTICS[statistic]


def _check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise InputError(f"confidence is between 0 and 1, such as 0.95, but got {confidence}.")


def _two_samples(a: Any, b: Any, paired: bool) -> list[np.ndarray]:
    x, y = scores(a), scores(b)
    if paired and len(x) != len(y):
        raise InputError(f"Paired samples have the same length, but got {len(x)} and {len(y)}.")
    return [x, y]


def _student(value: float, samples: list[np.ndarray], confidence: float) -> Estimate:
    _check_confidence(confidence)
    fewest, runs = min(map(len, samples)), sum(map(len, samples))
    if fewest == 1:
        return Estimate(float(value), -np.inf, np.inf, np.inf, runs, 0, confidence)
    error = float(np.sqrt(sum(x.var(ddof=1) / len(x) for x in samples)))
    half = float(scipy.stats.t.ppf((1 + confidence) / 2, fewest - 1)) * error
    value = float(value)
    return Estimate(value, value - half, value + half, error, runs, 0, confidence)


def _bootstrap(
    statistic: Callable[..., Any],
    samples: list[np.ndarray],
    confidence: float,
    resamples: int,
    paired: bool = False,
) -> Estimate:
    _check_confidence(confidence)
    lost = [np.isinf(x) for x in samples]
    every_run = np.any(lost, axis=0) if paired else np.concatenate(lost)
    fewest = min(map(len, samples))
    low, high, error = -np.inf, np.inf, np.inf
    with np.errstate(invalid="ignore"):
        value = statistic(*samples, axis=-1)
    if not resamples >= 100:
        raise InputError(f"resamples should be 100 or more, but got {resamples}.")
    if fewest > 1 and not too_few(fewest, confidence):
        draws = _resample(statistic, samples, resamples, paired)
        low, high = map(float, _percentiles(draws, fewest, confidence))
        if np.isfinite(draws).all():
            error = draws.std(ddof=1) * np.sqrt(fewest / (fewest - 1))
    counts = len(every_run), int(every_run.sum())
    return Estimate(float(value), low, high, float(error), *counts, confidence)


def _resample(
    statistic: Callable[..., Any], samples: list[np.ndarray], resamples: int, paired: bool = False
) -> np.ndarray:
    """The statistic of each resampling of the runs. The same data always give the same draws."""
    with warnings.catch_warnings():
        # SciPy warns that its own interval cannot handle −∞. Only its draws are used.
        warnings.simplefilter("ignore", RuntimeWarning)
        return scipy.stats.bootstrap(
            samples,
            statistic,
            n_resamples=resamples,
            batch=max(1, 2_000_000 // sum(x.size for x in samples)),
            vectorized=True,
            paired=paired,
            axis=-1,
            method="percentile",
            rng=np.random.default_rng(0),
        ).bootstrap_distribution


def _percentiles(draws: np.ndarray, runs: int, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """The middle of the draws, widened by as much as Student's t widens a normal interval.

    Without the widening, a "95%" interval from ten runs holds the truth about 90% of the time.
    """
    reach = scipy.stats.t.ppf((1 + confidence) / 2, runs - 1) * np.sqrt(runs / (runs - 1))
    tail = scipy.stats.norm.cdf(-reach)
    undefined = np.isnan(draws)  # ∞ − ∞ could be anything, so it widens both ends
    return (
        np.quantile(np.where(undefined, -np.inf, draws), tail, axis=-1, method="lower"),
        np.quantile(np.where(undefined, np.inf, draws), 1 - tail, axis=-1, method="higher"),
    )
