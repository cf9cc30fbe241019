"""Sentences that the evidence has to support.

Each call prints its sentence with the measured numbers, or raises `ClaimError`. A sample is a
`Result` or one number a run. A claim about samples holds when the whole 95% interval agrees
with it. If the variable RLBOOK_CLAIM_LOG names a file, each claim adds a line to it with its
margin in standard errors.
"""

import html
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython
from IPython.display import display

from rlbook.errors import InputError
from rlbook.experiments import stats
from rlbook.experiments.stats import Estimate, format_number

FEWEST_RUNS = 5


class ClaimError(AssertionError):
    """The measurements do not support the sentence."""


def greater(
    sentence: str,
    a: Any,
    b: Any,
    *,
    by: float = 0.0,
    paired: bool = False,
    statistic: str | None = None,
    worst: str = "low",
) -> None:
    """`a` is above `b`, a sample or a number, by more than `by`.

    A diverged run ranks below all others; for a loss or an error, say `worst="high"`. It leaves
    no mean to compare, so unless a `statistic` is named, the claim is then that a run of `a` beats
    a run of `b` more often than not.
    """
    _order(sentence, a, b, 1, by, paired, statistic, worst)


def less(
    sentence: str,
    a: Any,
    b: Any,
    *,
    by: float = 0.0,
    paired: bool = False,
    statistic: str | None = None,
    worst: str = "low",
) -> None:
    """`a` is below `b`, a sample or a number, by more than `by`. See `greater`."""
    _order(sentence, a, b, -1, by, paired, statistic, worst)


def equivalent(
    sentence: str, a: Any, b: Any, *, within: float, paired: bool = False, statistic: str = "mean"
) -> None:
    """Two samples differ by less than `within`. Too few runs to tell is a failure."""
    x, y = _sample(a), _sample(b)
    gap = stats.difference(x, y, statistic, paired=paired)
    evidence = f"{_centres(x, y, statistic)}; difference {gap}; allowed ±{format_number(within)}"
    _judge(sentence, evidence, gap, -within, within)


def close(
    sentence: str, measured: Any, expected: Any, *, within: float, statistic: str = "mean"
) -> None:
    """`measured` is within `within` of an exact or published value.

    A list of numbers against one number is a sample, judged by its interval. A number against a
    number, or a table against a table of the same shape, is judged by the largest gap.
    """
    allowed = f"allowed ±{format_number(within)}"
    if np.ndim(expected) == 0 and not _is_number(measured):
        found = stats.estimate(_sample(measured), statistic)
        evidence = f"{_name(statistic)} {found}; expected {_exact(expected)}, {allowed}"
        _judge(sentence, evidence, found, expected - within, expected + within)
        return
    got, wanted = np.asarray(measured, dtype=float), np.asarray(expected, dtype=float)
    if got.shape != wanted.shape or not got.size:
        raise InputError(f"Cannot compare values of shape {got.shape} with {wanted.shape}.")
    differs = got != wanted  # An action that is not on offer has the value −∞ in both.
    gap = np.abs(got[differs] - wanted[differs]).max(initial=0)
    if got.size <= 6:
        evidence = f"found {_exact(got)}; expected {_exact(wanted)}, {allowed}"
    else:
        evidence = f"largest gap {format_number(gap)} among {got.size:,} values; {allowed}"
    _report(sentence, evidence, bool(gap <= within))


def share(
    sentence: str, outcomes: Any, *, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Something, given as True or False for each run, happens in such a share of all runs.

    Twenty runs out of twenty support `at_least=0.8` and no more; fifteen support 0.5.
    """
    low = at_least or -np.inf
    high = np.inf if at_most is None or at_most >= 1 else at_most
    if low <= 0 and high >= 1:
        raise InputError("Give at_least above 0 or at_most below 1, or the claim says nothing.")
    found = stats.share(_sample(outcomes))
    evidence = (
        f"{round(found.value * found.runs):,} of {found.runs:,} runs "
        f"(95% interval {found.low:.0%} to {found.high:.0%})"
    )
    _judge(sentence, evidence, found, low, high)


def fact(sentence: str, holds: Any, **measured: Any) -> None:
    """Something that chance has no part in. Keywords are printed as its evidence."""
    truth = np.asarray(holds)
    if truth.dtype != bool or not truth.size:
        raise InputError(f"A fact is True or False, or an array of them, but got {holds!r}.")
    evidence = "; ".join(f"{name.replace('_', ' ')} {_exact(x)}" for name, x in measured.items())
    _report(sentence, evidence, bool(truth.all()))


def _order(
    sentence: str,
    a: Any,
    b: Any,
    sign: int,
    by: float,
    paired: bool,
    statistic: str | None,
    worst: str,
) -> None:
    if worst not in ("low", "high"):
        raise InputError(f"worst is 'low' or 'high', not {worst!r}.")
    if not by >= 0:
        raise InputError(f"by is the size of the gap, so it cannot be {by}.")
    x, fixed = _sample(a), _is_number(b)
    y = np.full(len(x), float(b)) if fixed else _sample(b)
    if fixed and not np.isfinite(b):
        raise InputError(f"Cannot compare runs with {b}.")
    given = np.hstack([getattr(sample, "final_returns", sample) for sample in (a, b)])
    if worst == "low" and np.isposinf(given.astype(float)).any():
        raise InputError("A run at +∞ cannot rank lowest. For a loss, say worst='high'.")
    margin = f"; needed a gap of {format_number(by)}" if by else ""
    # Turn the scale so that a diverged run, which `stats` ranks lowest, is at its worst end.
    turn = 1 if worst == "low" else -1

    def centres(x: np.ndarray, y: np.ndarray, kind: str) -> tuple[str, Estimate, float, float]:
        x, y = (np.where(np.isinf(z), -turn * np.inf, z) for z in (x, y))
        if fixed:
            found, bound = _turned(stats.estimate(turn * x, kind), turn), b + sign * by
            evidence = f"{_name(kind)} {found}, against {_exact(b)}{margin}"
        else:
            found = _turned(stats.difference(turn * x, turn * y, kind, paired=paired), turn)
            evidence, bound = f"{_centres(x, y, kind)}; difference {found}{margin}", sign * by
        return (evidence, found, bound, np.inf) if sign > 0 else (evidence, found, -np.inf, bound)

    if statistic or np.isfinite([*x, *y]).all():
        _judge(sentence, *centres(x, y, statistic or "mean"))
        return
    if np.isinf(x if sign == turn else y).any():
        # Ranks are easier to satisfy than means, and losing a run must not help its side.
        seen = [z for z in (*x, *y) if np.isfinite(z)] or [0.0]
        floor = min(seen) if turn > 0 else max(seen)
        x_seen, y_seen = (np.where(np.isinf(z), floor, z) for z in (x, y))
        evidence, found, low, high = centres(x_seen, y_seen, "mean")
        if not _inside(found, low, high):
            _judge(sentence, f"with diverged runs at the worst score, {evidence}", found, low, high)
    pair = [turn * (x - sign * by), turn * y][:: sign * turn]
    chance = stats.probability_of_improvement(*pair, paired=paired or fixed)
    side, other = "above" if sign > 0 else "below", _exact(b) if fixed else "a run of the other"
    _judge(sentence, f"chance that a run is {side} {other}: {chance}{margin}", chance, 0.5, np.inf)


def _turned(found: Estimate, turn: int) -> Estimate:
    low, high = sorted([turn * found.low, turn * found.high])
    return replace(found, value=turn * found.value, low=low, high=high)


def _inside(found: Estimate, low: float, high: float) -> bool:
    return (low == -np.inf or low < found.low) and (high == np.inf or found.high < high)


def _is_number(value: Any) -> bool:
    return np.ndim(value) == 0 and hasattr(value, "__float__")


def _sample(sample: Any) -> np.ndarray:
    if _is_number(sample):
        raise InputError("This claim needs one number a run. For a single number, use claim.fact.")
    x = stats.scores(sample)
    if len(x) < FEWEST_RUNS:
        raise InputError(f"A claim needs at least {FEWEST_RUNS} runs, but got {len(x)}.")
    return x


def _name(statistic: str) -> str:
    return "IQM" if statistic == "iqm" else statistic


def _centres(x: np.ndarray, y: np.ndarray, statistic: str) -> str:
    first, second = (format_number(stats.STATISTICS[statistic](z, axis=0)) for z in (x, y))
    return f"{_name(statistic)} {first} against {second}"


def _exact(value: Any) -> str:
    values = np.ravel(value)
    if values.dtype.kind not in "iuf":
        return str(value)
    spec = ",.6g" if values.dtype.kind == "f" else ","
    return ", ".join(format(x, spec) for x in values).replace("-", "−")


def _judge(sentence: str, evidence: str, found: Estimate, low: float, high: float) -> None:
    """The claim holds if the whole interval lies between `low` and `high`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        margin = np.divide(min(found.value - low, high - found.value), found.standard_error)
    _report(sentence, evidence, _inside(found, low, high), f"{margin:.1f}")


def _report(sentence: str, evidence: str, holds: bool, margin: str = "exact") -> None:
    if not isinstance(sentence, str):
        raise InputError("A claim starts with its sentence, and the measurements follow.")
    sentence = sentence if sentence.endswith((".", "?", "!")) else f"{sentence}."
    if log := os.environ.get("RLBOOK_CLAIM_LOG"):
        with Path(log).open("a", encoding="utf-8") as file:
            file.write(f"{margin}\t{'holds' if holds else 'FAILS'}\t{sentence}\t{evidence}\n")
    if not holds:
        raise ClaimError(f"The evidence does not support this: {sentence}\n{evidence}")
    evidence = evidence and f"{evidence[0].upper()}{evidence[1:]}."
    text = f"✓ {sentence} {evidence}".rstrip()
    if get_ipython() is None:
        print(text)
        return
    markup = (
        f'<p class="rlbook-claim">✓ <strong>{html.escape(sentence)}</strong> '
        f'<span class="rlbook-evidence">{html.escape(evidence)}</span></p>'
    )
    display({"text/html": markup, "text/plain": text}, raw=True)
