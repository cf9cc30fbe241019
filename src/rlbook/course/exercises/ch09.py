"""Checks for the code exercises of chapter 9. The expected values are worked by hand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlbook.course.exercise import Exercise, call, scenario


def _drift(train_until: Callable[..., Any], epochs: int, limit: float) -> dict[str, Any]:
    """Epoch n leaves two ratios at 1 ± n/10, so the estimate is −log(1 − n²/100)/2.

    For n = 1 to 5 that is 0.0050, 0.0204, 0.0472, 0.0872 and 0.1438. A third ratio, which stays at
    1, takes a third off each: 0.0034, 0.0136, 0.0314, 0.0581 and 0.0959.
    """
    old, calls = np.log([0.5, 0.5, 0.2]), [0]

    def epoch() -> np.ndarray:
        calls[0] += 1
        return old + np.log(1 + min(calls[0], 9) * np.array([0.1, -0.1, 0]))

    return {"returned": train_until(epoch, old.copy(), epochs, limit), "calls": calls[0]}


EXERCISES = [
    Exercise(
        "9.6",
        call(np.array([1.5, 0.5, 1.5, 0.5]), np.array([2.0, 2, -2, -2]), clip_range=0.2).gives(
            [0, 1, -3, 0],
            {
                "That is the slope in ρ. The slope in log π has another factor, ρ.": [0, 2, -2, 0],
                "A ratio that has moved the wrong way is not silenced.": [0, 0, 0, 0],
                "That is the objective, not its slope.": [2.4, 1, -3, -1.6],
                "The wrong two samples are silenced.": [3, 0, 0, -1],
            },
        ),
        call(np.array([1.0, 1.3, 0.7, 1.45]), np.array([3.0, 1, -1, 1]), clip_range=0.4).gives(
            [3, 1.3, -0.7, 0],
            {
                "Use clip_range, which is not always 0.2.": [3, 0, 0, 0],
                "The limits apply to ρ, not to its logarithm.": [3, 1.3, -0.7, 1.45],
            },
        ),
        hint="The weight is ρ·Â, unless Â > 0 and ρ > 1 + c, or Â < 0 and ρ < 1 − c.",
    ),
    Exercise(
        "9.7",
        scenario(
            "8 epochs at most, KLs of 0.003, 0.014, 0.031, 0.058, … and a limit of 0.02",
            lambda f: _drift(f, 8, 0.02),
        ).gives(
            {"returned": 3, "calls": 3},
            {
                "Count the epoch that passed the limit too.": {"returned": 2, "calls": 3},
                "The KL is a mean over the steps, not a sum.": {"returned": 2, "calls": 2},
            },
        ),
        scenario("the same, with 4 epochs and a limit of 1", lambda f: _drift(f, 4, 1.0)).gives(
            {"returned": 4, "calls": 4}
        ),
        scenario("the same, with a limit of 0.003", lambda f: _drift(f, 4, 0.003)).gives(
            {"returned": 1, "calls": 1}, hint="The first KL, 0.0034, is already above the limit."
        ),
        scenario(
            "the same, with 10 epochs, whose KLs reach 0.55, and a limit of 1",
            lambda f: _drift(f, 10, 1.0),
        ).gives(
            {"returned": 10, "calls": 10},
            {"The ratio is upside down: log ρ is new less old.": {"returned": 9, "calls": 9}},
        ),
        hint="Call epoch() once a pass, and always take the ratio against old_log_prob.",
    ),
]
