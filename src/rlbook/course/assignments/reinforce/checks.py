"""Logits are logarithms of small whole numbers, so that each probability is a simple fraction."""

from math import log

import numpy as np
import torch

from rlbook.course.assignments.scripted import BOTH, INTEGERS, TERMINAL, TIME_LIMIT, endings
from rlbook.course.assignments.tensors import floats, gradients
from rlbook.course.exercise import ANYTHING, Exercise, call, changed_arguments

# The policies are (1/8, 2/8, 5/8) and (3/5, 1/5, 1/5).
LOGITS = floats([[1, 2, 5], [3, 1, 1]]).log()
ENTROPIES = [log(8) - (2 * log(2) + 5 * log(5)) / 8, log(5) - 0.6 * log(3)]
FAR_APART = floats([[100, -100]])
ROWS_APART = floats([[200, 0], [0, 0]])
OWN_MAXIMUM = "Each row needs its own maximum subtracted, not the batch's. Use `log_softmax`."
STABLE = "A probability has rounded to 0 or a power has overflowed. Use `log_softmax`."

TABLE = np.log([[1, 3], [1, 1], [4, 1]])
R = np.array([1.0, 2, 4, 8])
NEXT_VALUE = np.array([20.0, 40, 80, 160])


EXERCISES = [
    Exercise(
        "reward_to_go",
        call(np.array([2.0, -1, 10]), 0.9).gives(
            [9.2, 8, 10],
            {
                "The returns are in reverse order.": [10, 8, 9.2],
                "The rewards are not discounted.": [11, 9, 10],
                "Every step has G_0. Earlier rewards should not count.": [9.2] * 3,
                "Discount from step t, not from step 0.": [9.2, 7.2, 8.1],
                "It sums the past. A return sums the future.": [2, 0.8, 10.72],
                "The rewards are shifted by a step: G_t starts with r_t.": [8, 10, 0],
            },
        ),
        call(np.array([1, 1]), 0.25).gives(
            [1.25, 1], {"The result is an array of integers, which rounds.": [1, 1]}
        ),
        call(np.array([3.0, 4]), 0.0).gives([3, 4], hint="Do not divide by γᵗ, which can be 0."),
        changed_arguments(R, 0.9),
        points=2,
        hint="Work back from the end: G_t = r_t + γ G_{t+1}.",
    ),
    Exercise(
        "episode_return",
        call(np.array([2.0, -1, 10]), 0.9).gives(
            9.2, {"The rewards are not discounted.": 11, "This is the last step's return.": 10}
        ),
        call(np.array([-4.0]), 0.25).gives(-4),
        changed_arguments(R, 0.9),
        call(np.array([1, 1]), 0.25).gives(1.25, hint=INTEGERS),
        hint="The first reward counts in full.",
    ),
    Exercise(
        "categorical_log_prob",
        call(LOGITS, torch.tensor([2, 1])).gives(
            [log(5 / 8), log(1 / 5)],
            {
                "These are the probabilities. Return their logarithms.": [5 / 8, 1 / 5],
                "The logits are not normalised.": [log(5), 0],
                "The softmax is over the batch, not the actions.": [log(5 / 6), log(1 / 3)],
                "The sign belongs in the loss, not here.": [log(8 / 5), log(5)],
                "Use the action taken, not the likeliest.": [log(5 / 8), log(3 / 5)],
            },
        ),
        call(FAR_APART, torch.tensor([1])).gives([-200], hint=STABLE),
        call(ROWS_APART, torch.tensor([1, 0])).gives([-200, -log(2)], hint=OWN_MAXIMUM),
        gradients(logits=LOGITS[:1], a=torch.tensor([2])).gives(
            {"logits": [[-1 / 8, -2 / 8, 3 / 8]]},
            hint="The gradient must flow through the normalising sum too.",
        ),
        gradients(logits=FAR_APART, a=torch.tensor([1])).gives({"logits": [[-1, 1]]}, hint=STABLE),
        changed_arguments(LOGITS, torch.tensor([2, 1])),
        points=3,
        hint="Take the log-softmax over the actions, then one entry from each row.",
    ),
    Exercise(
        "categorical_entropy",
        call(LOGITS).gives(
            ENTROPIES,
            {
                "The minus sign is missing.": [-h for h in ENTROPIES],
                "Sum over the actions; do not average.": [h / 3 for h in ENTROPIES],
                "This is in bits. Use the natural logarithm.": [h / log(2) for h in ENTROPIES],
            },
        ),
        call(FAR_APART).gives([0], hint=STABLE),
        call(ROWS_APART).gives([0, log(2)], hint=OWN_MAXIMUM),
        # With two actions, the derivative for the first logit is −p q log(p/q).
        gradients(logits=floats([[3, 1]]).log()).gives(
            {"logits": [[-3 / 16 * log(3), 3 / 16 * log(3)]]},
            hint="An entropy bonus needs the gradient through both π and log π.",
        ),
        gradients(logits=FAR_APART).gives(
            {"logits": [[0, 0]]},
            hint="Where π rounds to 0, the slope of its logarithm is infinite. Use `log_softmax`.",
        ),
        points=2,
        hint="H = −Σ π log π, over the actions of each row.",
    ),
    Exercise(
        "policy_gradient_loss",
        call(floats([-1, -2, -4]), floats([3, -1, 2])).gives(
            9,
            {
                "The optimiser descends, so the loss needs a minus sign.": -9,
                "Sum over the steps. The loop divides by the number of episodes.": 3,
                "Shapes (B,) and (B, 1) broadcast, or the weights are summed first.": 28,
            },
        ),
        gradients(log_prob=floats([-1, -2]), weight=floats([3, -1])).gives(
            {"log_prob": [-3, 1], "weight": [0, 0]},
            {
                "A gradient flows into the weights: detach them.": {
                    "log_prob": [-3, 1],
                    "weight": [1, 2],
                }
            },
        ),
        changed_arguments(floats([-1, -2]), floats([3, -1])),
        points=2,
        hint="−Σ weight · log_prob, with the weights held constant.",
    ),
    Exercise(
        "standardise",
        call(floats([1, 1, 1, 1, 11])).gives(
            [-0.5] * 4 + [2],
            {
                "PyTorch's `std` divides by B − 1 unless told `correction=0`.": [ANYTHING] * 4
                + [8 / 20**0.5],
                "It divides by the variance, not its square root.": [-0.125] * 4 + [0.5],
                "The mean is not subtracted.": [0.25] * 4 + [2.75],
                "It is centred but not scaled.": [-2] * 4 + [8],
            },
        ),
        call(floats([7])).gives([0], hint="A batch of one has a deviation of 0."),
        call(floats([-2, -2])).gives([0, 0], hint="Equal values have a deviation of 0."),
        call(floats([0, 2e-3])).gives(
            [-1, 1], tol=0.002, hint="Add 1e-8 to the deviation, after the square root."
        ),
        changed_arguments(floats([1, 5])),
        points=2,
        hint="Subtract the mean, then divide by the deviation plus 1e-8.",
    ),
    Exercise(
        "leave_one_out",
        call(np.array([1.0, 4, 10])).gives(
            [-6, -1.5, 7.5],
            {
                "Each episode's own return is in its baseline.": [-4, -1, 5],
                "These are the baselines. Subtract them from the returns.": [7, 5.5, 2.5],
                "There are N − 1 others, not N.": [1 - 14 / 3, 4 - 11 / 3, 10 - 5 / 3],
            },
        ),
        call(np.array([2.0, -3])).gives([5, -5]),
        call(np.array([2.0, 2, 8])).gives(
            [-3, -3, 6],
            hint="Two episodes can have the same return. Leave out by index, not value.",
        ),
        call(np.array([1, 2, 4])).gives([-2, -0.5, 2.5], hint=INTEGERS),
        call(np.array([3.0])).gives([3], hint="A lone episode keeps its return."),
        changed_arguments(R),
        points=2,
        hint="The others add up to the total less this one.",
    ),
    Exercise(
        "table_gradient",
        call(TABLE, np.array([0]), np.array([1]), np.array([8.0]), 0.9).gives(
            [[-2, 2], [0, 0], [0, 0]],
            {
                "The softmax's sum has a derivative too: subtract π.": [[0, 8], [0, 0], [0, 0]],
                "This is −∇J, the gradient of the loss.": [[2, -2], [0, 0], [0, 0]],
                "Every action's logit is affected, not only the one taken.": [
                    [0, 2],
                    [0, 0],
                    [0, 0],
                ],
            },
        ),
        # The returns are 9 and 10, so the weights γᵗ G_t are 9 and 8.
        call(TABLE, np.array([2, 1]), np.array([1, 0]), np.array([1.0, 10]), 0.8).gives(
            [[0, 0], [4, -4], [-7.2, 7.2]],
            {
                "The factor γᵗ is missing.": [[0, 0], [5, -5], [-7.2, 7.2]],
                "Every step is weighted by G_0.": [[0, 0], [3.6, -3.6], [-7.2, 7.2]],
                "A step is weighted by its reward, not its return.": [ANYTHING] * 2 + [[-0.8, 0.8]],
            },
        ),
        call(TABLE, np.array([1, 1]), np.array([0, 1]), np.array([6.0, 2]), 1.0).gives(
            [[0, 0], [3, -3], [0, 0]], hint="A state visited twice gets the sum of both terms."
        ),
        changed_arguments(TABLE, np.array([0]), np.array([1]), np.array([8.0]), 0.9),
        # The returns are 1.25 and 1, so the weights are 1.25 and 0.25.
        call(TABLE, np.array([1, 0]), np.array([0, 0]), np.array([1, 1]), 0.25).gives(
            [[0.1875, -0.1875], [0.625, -0.625], [0, 0]], hint=INTEGERS
        ),
        points=4,
        hint="In row s, the gradient of log π(a|s) is the one-hot vector of a, less π(·|s).",
    ),
    Exercise(
        "n_step_return",
        call(R, NEXT_VALUE, *endings("", "", "", ""), 0.25, 1).gives([6, 12, 24, 48]),
        call(R, NEXT_VALUE, *endings("", "", "", ""), 0.25, 2).gives(
            [4, 8, 16, 48],
            {
                "It looks one step ahead, whatever n is.": [6, 12, 24, 48],
                "It looks more than n steps ahead.": [ANYTHING, 6, 16, 48],
                "After k rewards, the value is discounted by γᵏ.": [11.5, 23, 46, 48],
                "Where the rollout ends, bootstrap from its last value.": [4, 8, ANYTHING, 8],
            },
        ),
        call(R, NEXT_VALUE, *endings("", "", "", ""), 0.25, 9).gives([2.5, 6, 16, 48]),
        call(R, NEXT_VALUE, *endings("", TERMINAL, "", BOTH), 0.25, 3).gives(
            [1.5, 2, 6, 8], hint="A terminal step adds its reward and nothing after it."
        ),
        call(R, NEXT_VALUE, *endings("", TIME_LIMIT, "", ""), 0.25, 3).gives(
            [4, 12, 16, 48],
            {
                "A time limit is not terminal: bootstrap from `next_value`.": [1.5, 2, 16, 48],
                "The sum runs past a time limit, into the next episode.": [3, 6, 16, 48],
            },
        ),
        call(R, NEXT_VALUE, *endings("", BOTH, "", ""), 0.25, 3).gives(
            [1.5, 2, 16, 48], hint="If both flags are true, the episode ends: stop the sum."
        ),
        changed_arguments(R, NEXT_VALUE, *endings("", TERMINAL, "", ""), 0.25, 2),
        call(np.array([1, 1]), np.array([6.0, 2]), *endings("", ""), 0.25, 2).gives(
            [1.375, 1.5], hint=INTEGERS
        ),
        points=4,
        hint="From each t, walk forward until n steps, an ending or the last step; then bootstrap.",
    ),
]
