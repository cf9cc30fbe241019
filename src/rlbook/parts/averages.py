"""Each run's mean of the figures, such as the loss, that a loop reports with its updates."""

from collections import defaultdict
from typing import Any

import numpy as np

from rlbook.errors import InputError

# Figures are added up this many at a time, since a call to NumPy costs far more than a sum does.
BLOCK = 256


class Averages:
    """A figure is averaged over the updates with which it was given, whether all or only some."""

    def __init__(self, runs: int) -> None:
        self._runs = runs
        self._recent: dict[str, list[Any]] = defaultdict(list)
        self._sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(runs))
        self._counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(runs, int))

    @property
    def names(self) -> list[str]:
        return list(self._recent)

    def add(self, name: str, figure: Any, count: int = 1) -> None:
        """Take in the mean of `count` updates."""
        recent = self._recent[name]
        if count > 1:
            figure = count * np.array(figure, float)
            self._counts[name] += count - 1
        # The loop may write in its array again.
        recent.append(figure.copy() if isinstance(figure, np.ndarray) else figure)
        if len(recent) == BLOCK:
            self._add_up(name)

    def take(self, k: int) -> dict[str, float]:
        """Run k's means since they were last taken, for the figures given in that time."""
        means = {}
        for name, recent in self._recent.items():
            if recent:
                self._add_up(name)
            if count := self._counts[name][k]:
                means[name] = self._sums[name][k] / count
                self._sums[name][k] = self._counts[name][k] = 0
        return means

    def _add_up(self, name: str) -> None:
        recent = self._recent[name]
        rows = np.reshape(recent, (len(recent), -1))
        if rows.shape[1] not in (1, self._runs):
            raise InputError(
                f"record.update takes one {name} for each of the {self._runs} runs, but got "
                f"{rows.shape[1]} numbers. Average over the batch first."
            )
        rows = np.broadcast_to(rows, (len(rows), self._runs))
        # A running sum adds in the same order however many runs there are, as sum() does not.
        self._sums[name] = np.vstack([self._sums[name], rows]).cumsum(axis=0)[-1]
        self._counts[name] += len(rows)
        recent.clear()
