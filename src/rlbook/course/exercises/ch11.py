"""Checks for the code exercises of chapter 11. The expected values are worked by hand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlbook.course.exercise import Exercise, call, scenario


def _interval(a: list[float], b: list[float]) -> Callable[..., Any]:
    return lambda f: f(np.array(a), np.array(b), np.random.default_rng(0))


def _repeats(bootstrap_gap: Callable[..., Any]) -> bool:
    interval = _interval(list(np.sqrt(np.arange(20))), list(np.log(np.arange(1, 16))))
    return bool(np.array_equal(interval(bootstrap_gap), interval(bootstrap_gap)))


EXERCISES = [
    Exercise(
        "11.6",
        call(np.array([300.0, 20, 1000, 220, 100, 320, 240, 200])).gives(240),
        call(np.array([9.0, 1, 2])).gives(4, hint="With three runs, none is dropped."),
        call(np.array([50.0, 1, 8, 2, 3, 0, 6])).gives(4),
        call(np.array([5.0, 1, 1, 1, 9, 5, 1, 7])).gives(
            3, hint="Scores can tie. Drop runs by their place in the order, not by their value."
        ),
        mistakes={
            "That is the mean of all the runs.": np.mean,
            "That is the median.": np.median,
            "Sort the scores first.": lambda x: x[len(x) // 4 : len(x) - len(x) // 4].mean(),
        },
        hint="Sort, drop k = len(scores) // 4 from each end, and take the mean.",
    ),
    Exercise(
        "11.7",
        # The mean of 100 draws from 0 and 10 has a standard error of 0.5, and 1.96 × 0.5 = 0.98.
        scenario(
            "a is fifty 0s and fifty 10s, and b is four 1s", _interval([0, 10] * 50, [1] * 4)
        ).gives(
            [3.02, 4.98],
            {
                "Draw with replacement: a shuffle always has the same mean.": [4, 4],
                "The gap is the mean of a less the mean of b.": [-4.98, -3.02],
                "Those are percentiles of single runs, and not of means of resamples.": [-1, 9],
            },
            tol=0.14,
        ),
        # Standard errors of 0.3 and 0.4 give the gap one of 0.5.
        scenario(
            "a is 100 runs of 17 or 23, and b is 400 runs of 2 or 18",
            _interval([17, 23] * 50, [2, 18] * 200),
        ).gives(
            [9.02, 10.98],
            {
                "Resample b as well as a.": [9.41, 10.59],
                "Resample each side at its own size.": [8.33, 11.67],
            },
            tol=0.13,
        ),
        # A resample has no 8 in 32% of draws, three or more in 5.1%, and four in 0.4%.
        scenario("a is 0, 0, 0 and 8, and b is two 1s", _interval([0.0, 0, 0, 8], [1.0, 1])).gives(
            [-1, 5], hint="The gaps need not be symmetric: take their percentiles."
        ),
        scenario("whether two generators with one seed give the same interval", _repeats).gives(
            True, hint="Draw from `rng`, not from `np.random` or a new generator."
        ),
        hint="Resample each side with replacement, subtract the means, and take the percentiles "
        "2.5 and 97.5.",
    ),
]
