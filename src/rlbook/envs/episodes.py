"""Counting steps, applying the time limit, and keeping a record of every finished episode."""

import time

import numpy as np

from rlbook.kernels.compiling import kernel

COLUMNS = ("episode_end_step", "episode_return", "episode_length", "episode_seconds")


@kernel
def _tally(
    reward: np.ndarray,
    terminal: np.ndarray,
    time_limit: np.ndarray,
    paused: np.ndarray,
    limit: int,
    now: float,
    current: np.ndarray,
    counts: np.ndarray,
    rows: np.ndarray,
    used: int,
) -> int:
    runs, copies = reward.shape
    for k in range(runs):
        for c in range(copies):
            if paused[k, c]:
                reward[k, c], terminal[k, c], time_limit[k, c] = 0.0, False, False
                continue
            counts[0, k] += 1
            total, length = current[0, k, c] + reward[k, c], current[1, k, c] + 1
            # An episode that fails on its very last step has still failed.
            time_limit[k, c] = (time_limit[k, c] or length == limit) and not terminal[k, c]
            if terminal[k, c] or time_limit[k, c]:
                row = rows[used]
                row[0], row[1], row[2], row[3] = k, counts[0, k], total, length
                row[4] = now - current[2, k, c]
                used += 1
                counts[1, k] += 1
                total, length, current[2, k, c] = 0.0, 0.0, now
            current[0, k, c], current[1, k, c] = total, length
    return used


class EpisodeLog:
    """`steps[k]` and `finished[k]` count run k's steps and episodes, over all its copies.

    `rounds` counts the calls to `add`. In each, a run takes at most one step in each copy.
    """

    def __init__(self, runs: int, copies: int, time_limit: int | None) -> None:
        self.limit = time_limit or -1
        self._counts = np.zeros((2, runs), np.int64)
        self.steps, self.finished = self._counts
        self._current = np.zeros((3, runs, copies))  # return so far, length so far, starting time
        self._current[2] = time.perf_counter()
        self.lengths = self._current[1]
        self._rows = np.empty((2 * runs * copies, 1 + len(COLUMNS)))
        self._used = self.rounds = 0

    def add(
        self, reward: np.ndarray, terminal: np.ndarray, time_limit: np.ndarray, paused: np.ndarray
    ) -> bool:
        """Count a step, set `time_limit` where it has been reached, and say if an episode ended."""
        self.rounds += 1
        before = self._used
        if before + reward.size > len(self._rows):
            self._rows = np.concatenate([self._rows, np.empty_like(self._rows)])
        ours = self.limit, time.perf_counter(), self._current, self._counts, self._rows, before
        self._used = _tally(reward, terminal, time_limit, paused, *ours)
        return self._used > before

    def by_run(self) -> list[np.ndarray]:
        """For each run, an array with a row for each episode, in order, and the `COLUMNS`."""
        rows = self._rows[: self._used]
        rows = rows[np.argsort(rows[:, 0], kind="stable"), 1:]
        return np.split(rows, np.cumsum(self.finished)[:-1])
