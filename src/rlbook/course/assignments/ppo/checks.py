"""The advantages are worked from TD errors of 8, 4, 20 and −10, with γλ = 0.4."""

from math import log, pi
from typing import Any

import numpy as np

from rlbook.course.assignments.scripted import BOTH, INTEGERS, TERMINAL, TIME_LIMIT, endings
from rlbook.course.assignments.tensors import floats, gradients
from rlbook.course.exercise import ANYTHING, Exercise, between, call, changed_arguments, scenario

ROLLOUT = np.array([2.0, 8, 1, 4]), np.array([10.0, 20, 5, 30]), np.array([20.0, 30, 30, 20])
UNBROKEN = np.array([2.0, 20, 1, 4]), np.array([10.0, 20, 5, 30]), np.array([20.0, 5, 30, 20])
NO_END = endings("", "", "", "")

MEAN, LOG_STD = floats([[0, 1], [5, 5], [0, 0]]), floats([[1, 2], [1, 1], [0.5, 4]]).log()
ACTIONS = floats([[1, 5], [5, 5], [-1, 0]])
LOG_2PI = log(2 * pi)
LOG_PROBS = np.array([-2.5 - log(2), 0, -2 - log(2)]) - LOG_2PI
ENTROPIES = np.array([log(2), 0, log(2)]) + LOG_2PI + 1


def moments(count: int, mean: list[float], variance: list[float]) -> tuple[Any, ...]:
    return count, np.array(mean, float), np.array(variance, float)


def scaled(*calls: tuple[list[list[float]], bool], **options: float) -> Any:
    def probe(scaler_class: Any) -> Any:
        scaler = scaler_class(2, **options)
        return [scaler(np.array(s, float), training) for s, training in calls][-1]

    made = "".join(f", {name}={value}" for name, value in options.items())
    words = ", then ".join(f"({s}, training={training})" for s, training in calls)
    return scenario(f"the last answer of ObservationScaler(2{made}), called with {words}", probe)


def changes_its_batch(scaler_class: Any) -> bool:
    scaler, s = scaler_class(2), np.array(FIRST[0])
    scaler(s, True)
    scaler(s, False)
    return not np.array_equal(s, FIRST[0])


FIRST = [[0.0, 100.0], [4.0, 300.0]], True

EXERCISES = [
    Exercise(
        "gae",
        call(*UNBROKEN, *NO_END, 0.8, 0.0).gives(
            [8, 4, 20, -10],
            {"These are the critic's targets. An advantage subtracts V(s).": [18, 24, 25, 20]},
            hint="With λ = 0, Â is the TD error δ = r + γ V(s′) − V(s), even on the last step.",
        ),
        call(*UNBROKEN, *NO_END, 0.8, 0.5).gives(
            [12.16, 10.4, 16, -10],
            {
                "λ is ignored: these are the TD errors.": [8, 4, 20, -10],
                "The sum decays by γλ, not by λ alone.": [13.75, 11.5, 15, -10],
                "The sum decays by γλ, not by γ alone.": [18.88, 13.6, 12, -10],
                "It runs forwards. Â_t needs Â_{t+1}.": [8, 7.2, 22.88, -0.848],
            },
        ),
        call(*ROLLOUT, *endings("", TERMINAL, "", ""), 0.8, 0.5).gives(
            [3.2, -12, 16, -10],
            {
                "It bootstraps from a terminal state.": [12.8, 12, 16, -10],
                "The sum runs past a terminal state, into the next episode.": [5.76, -5.6, 16, -10],
            },
        ),
        call(*ROLLOUT, *endings("", TIME_LIMIT, "", ""), 0.8, 0.5).gives(
            [12.8, 12, 16, -10],
            {
                "A time limit stops the sum, but not the bootstrap in δ.": [3.2, -12, 16, -10],
                "The sum runs past a time limit, into the next episode.": [15.36, 18.4, 16, -10],
                "`value[t + 1]` is the next episode's. Use `next_value[t]`.": [4.8, -8, 16, -10],
            },
        ),
        call(*UNBROKEN, *endings("", "", "", BOTH), 0.8, 1.0).gives(
            [10.688, 3.36, -0.8, -26], hint="If both flags are true, the state is terminal."
        ),
        call(*ROLLOUT, *endings("", BOTH, "", ""), 0.8, 0.5).gives(
            [3.2, -12, 16, -10], hint="If both flags are true, the episode ends: stop the sum."
        ),
        changed_arguments(*ROLLOUT, *endings("", TERMINAL, "", ""), 0.8, 0.5),
        # The TD errors are 0.7 and 1.55.
        call(
            np.array([1, 1]), np.array([0.5, 0.25]), np.array([0.25, 1]), *endings("", ""), 0.8, 0.5
        ).gives([1.32, 1.55], hint=INTEGERS),
        points=5,
        hint="There are two masks: a terminal state stops the bootstrap, and any ending the sum.",
    ),
    Exercise(
        "probability_ratio",
        call(floats([0.6, 0.1]).log(), floats([0.3, 0.4]).log()).gives(
            [2, 0.25],
            {
                "It is upside down: the new policy goes on top.": [0.5, 4],
                "This is log ρ. Exponentiate it.": [log(2), log(0.25)],
                "It divides the logarithms.": [log(0.6) / log(0.3), log(0.1) / log(0.4)],
            },
        ),
        call(floats([-200]), floats([-200])).gives([1], hint="Subtract first, then exponentiate."),
        gradients(log_prob=floats([0.6]).log(), old_log_prob=floats([0.3]).log()).gives(
            {"log_prob": [2], "old_log_prob": ANYTHING}, hint="The gradient must reach log_prob."
        ),
        hint="ρ = exp(log π − log π_old).",
    ),
    Exercise(
        "clipped_objective",
        call(floats([1.1, 0.9]), floats([2, -1]), 0.2).gives(
            0.65,
            {
                "The loop maximises this, so it takes no minus sign.": -0.65,
                "It sums over the batch. Take the mean.": 1.3,
                "Shapes (B,) and (B, 1) broadcast, or the means are taken too soon.": 0.5,
            },
        ),
        call(floats([1.1]), floats([0.5]), 0.2).gives(0.55, hint="Clip the ratio, not Â."),
        call(floats([2, 0.5]), floats([10, 4]), 0.2).gives(
            7,
            {
                "Nothing is clipped.": 11,
                "Take the smaller of clipped and unclipped, step by step.": 7.6,
                "It takes the larger of the two. PPO takes the smaller.": 11.6,
            },
        ),
        call(floats([2, 0.5]), floats([-10, -4]), 0.3).gives(
            -11.4,
            {
                "Take the minimum of the products, not of the ratios.": -7.5,
                "`clip_range` is ignored.": -11.6,
                "There is no lower clip, at 1 − c.": -11,
            },
        ),
        gradients(
            ratio=floats([2, 0.5, 2, 0.5]), advantage=floats([4, 8, -12, -16]), clip_range=0.2
        ).gives(
            {"ratio": [0, 2, -3, 0], "advantage": ANYTHING},
            hint="The gradient vanishes only where ρ has already moved too far the way Â favours.",
        ),
        gradients(
            ratio=floats([1.1, 0.9, 1, 0.9]), advantage=floats([4, 8, -12, -16]), clip_range=0.2
        ).gives(
            {"ratio": [1, 2, -3, -4], "advantage": ANYTHING},
            hint="Inside the range the two terms tie, and each gets part of the gradient. Do not "
            "detach either.",
        ),
        changed_arguments(floats([2, 0.5]), floats([10, 4]), 0.2),
        points=4,
        hint="The mean of min(ρ Â, clip(ρ, 1 − c, 1 + c) Â).",
    ),
    Exercise(
        "approximate_kl",
        call(floats([4, 0.5])).gives(
            (2.5 - log(2)) / 2,
            {
                "It sums over the batch. Take the mean.": 2.5 - log(2),
                "This is the mean of −log ρ, which can be negative.": -log(2) / 2,
            },
        ),
        call(floats([1, 1, 1])).gives(0),
        changed_arguments(floats([4, 0.5])),
        hint="The mean of ρ − 1 − log ρ.",
    ),
    Exercise(
        "gaussian_log_prob",
        call(MEAN, LOG_STD, ACTIONS).gives(
            LOG_PROBS,
            {
                "The parts' log-densities add. Do not average them.": LOG_PROBS / 2,
                "The constant −½ log 2π is missing.": LOG_PROBS + LOG_2PI,
                "The constant −½ log 2π belongs to each part.": LOG_PROBS + LOG_2PI / 2,
                "The term −log σ is missing.": np.array([-2.5, 0, -2]) - LOG_2PI,
                "The factor ½ on z² is missing.": LOG_PROBS - [2.5, 0, 2],
            },
        ),
        call(floats([[0]]), floats([[0]]), floats([[20]])).gives(
            [-200 - LOG_2PI / 2], hint="Work with logarithms throughout: the density rounds to 0."
        ),
        gradients(mean=floats([[1]]), log_std=floats([[2]]).log(), a=floats([[5]])).gives(
            {"mean": [[1]], "log_std": [[3]], "a": ANYTHING},
            hint="The gradient must reach both the mean and log σ.",
        ),
        points=3,
        hint="With z = (a − μ)/σ and σ = exp(log_std), add up −z²/2 − log σ − ½ log 2π.",
    ),
    Exercise(
        "gaussian_entropy",
        call(MEAN, LOG_STD).gives(
            ENTROPIES,
            {
                "The parts' entropies add. Do not average them.": ENTROPIES / 2,
                "The e of ½ log 2πe is missing.": ENTROPIES - 1,
            },
        ),
        gradients(mean=floats([[1, 2]]), log_std=floats([[0, 1]])).gives(
            {"mean": [[0, 0]], "log_std": [[1, 1]]}
        ),
        points=2,
        hint="Each part adds log σ + ½ log 2πe.",
    ),
    Exercise(
        "gaussian_kl",
        call(MEAN, LOG_STD, MEAN, LOG_STD).gives([0, 0, 0], hint="Equal policies have a KL of 0."),
        call(floats([[0, 1]]), floats([[0, 0]]), floats([[3, 0]]), floats([[0, 0]])).gives(
            [5], {"The parts' divergences add. Do not average them.": [2.5]}
        ),
        call(floats([[1]]), floats([[2]]).log(), floats([[4]]), floats([[4]]).log()).gives(
            [log(2) + 13 / 32 - 0.5],
            {"This is KL(π ‖ π_old). The expectation is under π_old.": [25 / 8 - 0.5 - log(2)]},
        ),
        changed_arguments(MEAN, LOG_STD, ACTIONS, LOG_STD + 1),
        points=2,
        hint="Write out log π_old − log π, and use E_old[(a − μ)²] = σ_old² + (μ_old − μ)².",
    ),
    Exercise(
        "merge_moments",
        # The first feature is 0, 2 and then 4, 4, 4, 8, 8, 8.
        call(moments(2, [1, 5], [1, 0]), moments(6, [6, 5], [4, 8])).gives(
            [8, [4.75, 5], [7.9375, 6]],
            {
                "The gap between the two means adds variance too.": [8, [4.75, 5], [3.25, 6]],
                "Weight each mean by its count.": [8, [3.5, 5], ANYTHING],
                "The variance is wrong. It has a part within the sets and a part between.": [
                    8,
                    [4.75, 5],
                    ANYTHING,
                ],
            },
        ),
        call(moments(0, [0], [1]), moments(3, [7], [2])).gives(
            [3, [7], [2]], hint="An empty set should change nothing."
        ),
        call(moments(0, [0], [0]), moments(1, [7], [0])).gives([1, [7], [0]]),
        call(moments(1, [1e9], [0]), moments(1, [1e9 + 2], [0])).gives(
            [2, [1e9 + 1], [1]], hint="E[x²] − E[x]² loses its digits. Work with the means' gap."
        ),
        changed_arguments(moments(2, [1], [1]), moments(6, [6], [4])),
        points=3,
        hint="Return (count, mean, variance), weighting each set by its share of the count.",
    ),
    Exercise(
        "ObservationScaler",
        scaled(FIRST).gives(
            [[-1, -1], [1, 1]],
            {"It divides by the variance, not its square root.": [[-0.5, -0.01], [0.5, 0.01]]},
            hint="Add the batch first. Each feature, a column, has its own mean and variance.",
            tol=1e-3,
        ),
        # The first feature is 0, 4, 7, 7, 12: its mean is 6 and its variance 15.6.
        scaled(FIRST, ([[7, 200], [7, 200], [12, 200]], True)).gives(
            [[1 / 15.6**0.5, 0], [1 / 15.6**0.5, 0], [6 / 15.6**0.5, 0]],
            hint="Merge the batch with all that came before, by their counts.",
            tol=1e-3,
        ),
        scaled(FIRST, ([[50, 50]], False), ([[8, 0]], False)).gives(
            [[3, -2]], hint="Outside training, use the moments but leave them alone.", tol=1e-3
        ),
        scaled(FIRST, ([[100, -5_000]], False)).gives([[10, -10]], hint="Clip to ±10 by default."),
        scaled(FIRST, ([[100, -5_000]], False), clip=3).gives([[3, -3]], hint="Clip to ±`clip`."),
        scaled(([[0, 0]], True)).gives([[0, 0]], hint="A variance of 0 needs the 1e-8."),
        # The formula gives 1. Some libraries start from a tiny count, which gives less.
        scaled(([[0, 0]], True), ([[1e-4, 0]], False)).gives(
            [[between(0.001, 1.01), 0]], hint="The 1e-8 goes under the square root."
        ),
        scenario("whether the calls change the batch that they are given", changes_its_batch).gives(
            False, hint="The caller still needs it. `-=` and `/=` change an array in place."
        ),
        points=3,
        hint="Keep a count, a mean and a variance, and update them with `merge_moments`.",
    ),
]
