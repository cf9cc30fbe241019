"""The values at which one slider can stop."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from rlbook.errors import InputError

_ROUND_FACTORS = (1, 1.5, 2, 3, 5, 7)


@dataclass(frozen=True)
class Scale:
    name: str
    label: str
    stored: list[Any]  # Drawn in advance, for the book.
    live: list[Any]  # On offer in Jupyter. It includes every stored value.
    start: Any


def written(value: Any) -> str:
    """A value as it appears beside its slider."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, Integral):
        return f"{value:,}"
    return f"{value:,.6g}" if isinstance(value, Real) else str(value)


def round_values(low: float, high: float, *, log: bool, integer: bool) -> list[Any]:
    """A few dozen round numbers from `low` to `high`.

    A slider that stops only at round numbers can come back to a value exactly, and so show a
    result that it remembers.
    """
    if log:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        values = [factor * 10.0**power for power in powers for factor in _ROUND_FACTORS]
    else:
        unit = 10.0 ** math.floor(math.log10((high - low) / 100))
        step = next(unit * n for n in (1, 2, 5, 10) if (high - low) / (unit * n) <= 100.5)
        values = [step * n for n in range(math.floor(low / step), math.ceil(high / step) + 1)]
    tidy = {round(v) if integer else float(f"{v:.10g}") for v in [low, *values, high]}
    return sorted(value for value in tidy if low <= value <= high)


def make_scale(
    name: str,
    values: Iterable[Any],
    label: str | None = None,
    start: Any = None,
    span: tuple[float, float] | None = None,
    setting: Any = None,
) -> Scale:
    """The scale for `values`, widened for live use to `span`, or else to the setting's range."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"The slider {name!r} needs a list of values, not {values!r}.")
    stored = [value.item() if isinstance(value, np.generic) else value for value in values]
    stored = list(dict.fromkeys(stored))
    if len(stored) < 2:
        raise InputError(f"The slider {name!r} needs at least two different values.")
    if start not in stored:  # 0.3 stands for a stored 0.30000000000000004.
        start = next((value for value in stored if written(value) == written(start)), start)
    if start is not None and start not in stored:
        raise InputError(f"The slider {name!r} cannot start at {start!r}: its values are {stored}.")

    live = stored
    if all(isinstance(value, Real) and not isinstance(value, bool) for value in stored):
        if not all(map(math.isfinite, stored)):
            raise InputError(f"The slider {name!r} needs finite numbers, not {stored}.")
        if span is not None or setting is not None:
            # Stored values come last, so that they win over a neighbour that is written alike.
            stops = {
                written(value): value for value in _widen(name, stored, span, setting) + stored
            }
            live = sorted(stops.values())
    elif span is not None:
        raise InputError(f"The slider {name!r} cannot have a range: its values are not numbers.")
    return Scale(name, label or name, stored, live, stored[0] if start is None else start)


def _widen(name: str, stored: list[Any], span: tuple[float, float] | None, setting: Any) -> list:
    least, most = min(stored), max(stored)
    if span is None:
        low = least if setting.low is None else setting.low
        high = setting.high
        # A count may be allowed up to a billion, and one slip of the hand would train for days.
        if high is None or setting.integer:
            high = min(high or math.inf, max(most * 10, least + 1))
        if setting.log and low <= 0 < least:
            low = least / 10
    else:
        low, high = span if np.shape(span) == (2,) else (0, 0)
    if not -math.inf < low < high < math.inf:
        raise InputError(f"The range of the slider {name!r} must be (low, high), not {span}.")
    log = low > 0 and (setting.log if setting else high / low >= 50)
    whole = all(isinstance(value, int) for value in (*stored, low, high))
    return round_values(low, high, log=log, integer=setting.integer if setting else whole)
