"""Checks for the code exercises of chapter 10. The expected values are worked by hand."""

import math

import torch

from rlbook.course.exercise import Exercise, between, call

PEAK = -math.log(2 * math.pi) / 2  # The standard normal's log-density at its mean.
LOG_2 = math.log(2)  # tanh(log 2) = 0.6, where the stretch is 0.64.

EXERCISES = [
    Exercise(
        "10.6",
        call(2, 2.0, 1.0, 8.0).gives(
            [3, 4, 26 / 3],
            {
                "The variance between the old numbers and the new one is missing.": [3, 4, 2 / 3],
                "The old variance needs its weight, 1 − f.": [3, 4, 9],
                "The gap is measured from the old mean, not the new one.": [3, 4, 38 / 9],
            },
        ),
        call(0, 0.0, 1.0, 5.0).gives([1, 5, 0], hint="With no numbers yet, f is 1."),
        call(1, 1e9, 0.0, 1e9 + 1).gives(
            [2, 1e9 + 0.5, 0.25], hint="Sums of squares lose the answer: see exercise 10.5."
        ),
        hint="Put f = 1/(count + 1), and a variance of 0 for the new number, into the merge.",
    ),
    Exercise(
        "10.7",
        call(torch.tensor([[LOG_2]]), torch.zeros(1, 1), torch.tensor([[LOG_2]])).gives(
            [PEAK - math.log(0.64)],
            {
                "That is the density of u. Divide it by the stretch.": [PEAK],
                "The density is divided by the stretch, not multiplied.": [PEAK + math.log(0.64)],
            },
        ),
        call(torch.tensor([[1.0, 0]]), torch.tensor([[-LOG_2, 0]]), torch.zeros(1, 2)).gives(
            [2 * PEAK - 2 + LOG_2],
            {"The parts' log-densities are added, not averaged.": [PEAK - 1 + LOG_2 / 2]},
        ),
        call(torch.tensor([[20.0], [-20]]), torch.zeros(2, 1), torch.tensor([[20.0], [-20]])).gives(
            [PEAK + 40 - 2 * LOG_2] * 2,
            {
                "A small constant keeps the logarithm finite, but here it swamps the stretch. "
                "Write 1 − tanh²(u) as 4/(exp(u) + exp(−u))².": [between(0, 37)] * 2
            },
            hint="tanh(20) rounds to 1. Write 1 − tanh²(u) as 4/(exp(u) + exp(−u))².",
        ),
        call(*torch.zeros(3, 1, 2, 3)).gives(
            [[3 * PEAK] * 2],
            hint="The parts are on the last axis, whatever comes before it: use dim=-1.",
        ),
        hint="From each part's Gaussian log-density subtract log(1 − tanh²(u)), and add the parts.",
    ),
]
