"""The book does not solve these, so the checks hold values and no code that computes them."""

from typing import Any

import torch

from rlbook.course.assignments.tensors import (
    built,
    filled,
    flags,
    floats,
    gradients,
    size,
    unreached,
)
from rlbook.course.exercise import ANYTHING, Exercise, call, changed_arguments, satisfies, scenario

REWARDS = floats([[1, 2, 5], [1, 2, 5]])
NO_END = flags([[0, 0, 0], [0, 0, 0]])
V_LAST = floats([10, -20])
ATOMS = floats([-2, 0, 2, 4])
CHANCES = floats([0.1, 0.4, 0.5])


def queue(n: int, *steps: str) -> Any:
    """Step i goes from state i to state i + 1 by action 10 + i, and pays 2^i."""

    def probe(queue_class: Any) -> list[Any]:
        waiting = queue_class(n, 0.8)
        return [
            list(waiting.push(i, 10 + i, 2.0**i, i + 1, "terminal" in how, "limit" in how))
            for i, how in enumerate(steps)
        ]

    endings = [f"step {i} has {how}" for i, how in enumerate(steps) if how]
    return scenario(
        f"what each of {len(steps)} pushes returns, with n={n}, gamma=0.8. Step i has s=i, "
        f"a=10+i, r=2^i, s_next=i+1; {', '.join(endings) or 'no episode ends'}",
        probe,
    )


def output(value: float, s: list[list[float]]) -> Any:
    return scenario(
        f"DuellingQNetwork(3, 2, hidden=4) with every weight and bias {value}, on the batch {s}",
        lambda network: filled(built(network, 3, 2, hidden=4), value)(floats(s)),
    )


def spread(network: Any) -> float:
    q = network(3, 4)(torch.randn(16, 3))
    return (q - q.mean(dim=-1, keepdim=True)).abs().max().item()


def mean_value_parameters(network: Any) -> int:
    """With the mean subtracted, the mean of Q is V: the advantage head cannot move it."""
    net = built(network, 3, 5, hidden=4)
    for p in net.parameters():  # unequal, or the largest advantage would be the mean as well
        p.data.copy_(torch.linspace(0.1, 0.2, p.numel()).view(p.shape))
    net(torch.ones(1, 3)).mean().backward()
    return sum(int((p.grad.abs() > 1e-5).sum()) for p in net.parameters() if p.grad is not None)


def gap_slopes(network: Any) -> list[float]:
    """Equal advantages cancel in Q, whatever was done to them. Their gradients do not."""
    net = filled(built(network, 3, 2, hidden=4), -0.1)
    q = net(floats([[-1, -2, -3]]))
    (q[0, 0] - q[0, 1]).backward()
    slopes = torch.cat([p.grad.flatten() for p in net.parameters() if p.grad is not None])
    return sorted(slopes[slopes.abs() > 1e-5].tolist())


EXERCISES = [
    Exercise(
        "n_step_target",
        # The rewards add up to 1 + 1.6 + 3.2 = 5.8, and γ³ = 0.512.
        call(REWARDS, NO_END, V_LAST, 0.8).gives(
            [10.92, -4.44],
            {
                "The last value is n steps away, so it is discounted by γⁿ, not γ.": [13.8, -10.2],
                "The last value is discounted by γⁿ⁻¹, one step too few.": [12.2, -7],
                "The rewards are in reverse order.": [12.36, -3],
                "The rewards are not discounted.": [13.12, -2.24],
                "The last value is left out.": [5.8, 5.8],
            },
        ),
        call(REWARDS, flags([[0, 0, 1], [1, 0, 0]]), V_LAST, 0.8).gives(
            [5.8, 1],
            {
                "The terminal flags are ignored.": [10.92, -4.44],
                "A terminal step's own reward still counts.": [2.6, 0],
                "What follows a terminal step belongs to another episode.": [5.8, ANYTHING],
            },
        ),
        call(floats([[3, 4, 5, 6]]), flags([[0, 1, 0, 1]]), floats([9]), 0.5).gives([5]),
        call(floats([[1], [2]]), flags([[0], [1]]), V_LAST, 0.9).gives([10, 2]),
        changed_arguments(REWARDS, flags([[0, 1, 0], [0, 0, 0]]), V_LAST, 0.8),
        points=3,
        hint="Work back from v_last, one step at a time, cutting the future at a terminal step.",
    ),
    Exercise(
        "NStepQueue",
        queue(2, "", "", "").gives(
            [[], [[0, 10, 2.6, 2, 0.64]], [[1, 11, 5.2, 3, 0.64]]],
            {
                "The window slides by one step. It does not empty.": [
                    [],
                    [[0, 10, 2.6, 2, 0.64]],
                    [],
                ],
                "The discount for k steps is γᵏ.": [[], [[0, 10, 2.6, 2, ANYTHING]], ANYTHING],
                "G is r_0 + γ r_1 + ...": [[], [[0, 10, ANYTHING, 2, 0.64]], ANYTHING],
            },
        ),
        queue(3, "", "", "terminal").gives(
            [[], [], [[0, 10, 5.16, 3, 0], [1, 11, 5.2, 3, 0], [2, 12, 4, 3, 0]]],
            hint="At a terminal state all the waiting steps leave, each with a discount of 0.",
        ),
        queue(3, "", "a time limit", "", "", "").gives(
            [[], [[0, 10, 2.6, 2, 0.64], [1, 11, 2, 2, 0.8]], [], [], [[2, 12, 20.64, 5, 0.512]]],
            hint="A time limit empties the queue too, but the future still counts: γᵏ for k steps.",
        ),
        queue(1, "", "terminal and a time limit").gives(
            [[[0, 10, 1, 1, 0.8]], [[1, 11, 2, 2, 0]]],
            hint="With n = 1 each step leaves at once. If both flags are true, it is terminal.",
        ),
        queue(3, "", "terminal and a time limit", "").gives(
            [[], [[0, 10, 2.6, 2, 0], [1, 11, 2, 2, 0]], []],
            hint="If both flags are true, it is terminal: the queue empties, with discounts of 0.",
        ),
        points=4,
        hint="A transition has the oldest waiting step's s and a, and the newest step's s_next.",
    ),
    Exercise(
        "duelling_q",
        call(floats([10, -1]), floats([[1, 2, 6], [0, 0, 3]])).gives(
            [[8, 9, 13], [-2, -2, 1]],
            {
                "The mean advantage is not subtracted.": [[11, 12, 16], [-1, -1, 2]],
                "It subtracts the largest advantage, not the mean.": [[5, 6, 10], [-4, -4, -1]],
                "The mean is over the whole batch, not each state.": [[9, 10, 14], [-3, -3, 0]],
                "The mean is over states, not actions.": [[10.5, 11, 11.5], [-1.5, -2, -2.5]],
            },
        ),
        call(floats([10, 20]), floats([[1, 3], [8, 0]])).gives(
            [[9, 11], [24, 16]],
            hint="When B = A, a (B,) tensor broadcasts along the wrong axis with no error.",
        ),
        gradients(value=floats([1]), advantage=floats([[1, 3]])).gives(
            {"value": [2], "advantage": [[0, 0]]},
            hint="The gradient must flow through everything, the mean included.",
        ),
        scenario(
            "the gradient of Q(s, 0) for the advantages, at value=[1], advantage=[[1, 3]]",
            lambda duelling_q: torch.autograd.functional.jacobian(
                duelling_q, (floats([1]), floats([[1, 3]]))
            )[1][0, 0],
        ).gives([[0.5, -0.5]], hint="The gradient must reach the advantages: do not detach them."),
        changed_arguments(floats([10]), floats([[1, 3]])),
        points=2,
        hint="Give V and the mean advantage the shape (B, 1) before adding.",
    ),
    Exercise(
        "DuellingQNetwork",
        scenario(
            "the output shapes of DuellingQNetwork(3, 2), for batches of 5 states and of 1",
            lambda network: [network(3, 2)(torch.ones(n, 3)).shape for n in (5, 1)],
        ).gives([[5, 2], [1, 2]], hint="Give one value an action, and keep the batch axis."),
        scenario(
            "the number of weights and biases in DuellingQNetwork(3, 2, hidden=4)",
            lambda network: size(built(network, 3, 2, hidden=4)),
        ).gives(16 + 20 + 5 + 10, {"The head for V is missing.": 46}),
        # Both heads give 0.252 for the first state and 0.14 for the second.
        output(0.1, [[1, 2, 3], [-1, -2, -3]]).gives(
            [[0.252, 0.252], [0.14, 0.14]],
            {"The mean advantage is not subtracted.": [[0.504, 0.504], [0.28, 0.28]]},
        ),
        output(-0.1, [[-1, -2, -3]]).gives(
            [[-0.1, -0.1]], hint="Each shared layer takes a ReLU, and the heads take none."
        ),
        scenario("how far a new network's values differ between actions", spread).gives(
            satisfies("more than 0", lambda got: got > 1e-6), hint="The advantages are not used."
        ),
        scenario(
            "how many of the weights of DuellingQNetwork(3, 5, hidden=4) affect the mean of Q",
            mean_value_parameters,
        ).gives(16 + 20 + 5, hint="The mean of Q(s, ·) must be V(s): subtract the mean advantage."),
        scenario(
            "how many parameters get no gradient",
            lambda network: unreached(built(network, 3, 2), 3),
        ).gives(0, hint="`forward` must use every layer, with no `detach` or `no_grad`."),
        # The second layer gives 0, so only the two biases of the advantage head matter.
        scenario(
            "the gradients of Q(s, 0) − Q(s, 1) that are not 0, for DuellingQNetwork(3, 2, "
            "hidden=4) with every weight and bias -0.1, at s=[-1, -2, -3]",
            gap_slopes,
        ).gives([-1, 1], hint="Advantages can be negative: their head is linear, with no ReLU."),
        points=3,
        hint="Linear, ReLU, Linear, ReLU; then Linear(hidden, 1) and Linear(hidden, n_actions).",
    ),
    Exercise(
        "replay_probabilities",
        call(floats([3, -8, 0]), 0.5, 1.0).gives(
            [2 / 6, 3 / 6, 1 / 6],
            {
                "These are the priorities. Divide by their sum.": [2, 3, 1],
                "The power is ignored.": [4 / 14, 9 / 14, 1 / 14],
                "Without the floor, a transition with δ = 0 is never replayed.": [ANYTHING] * 2
                + [0],
            },
        ),
        call(floats([-0.5, 1.5]), 2.0, 0.5).gives([0.2, 0.8]),
        call(floats([0, 5, -1, 2]), 0.0, 0.1).gives([0.25] * 4),
        changed_arguments(floats([3, -8, 0]), 0.5, 1.0),
        points=2,
        hint="In order: absolute value, add the floor, raise to the power, divide by the sum.",
    ),
    Exercise(
        "importance_weights",
        call(CHANCES, torch.tensor([2, 0, 1, 2]), 1.0).gives(
            [0.2, 1, 0.25, 0.2],
            {
                "The weights are not divided by the largest.": [2 / 3, 10 / 3, 5 / 6, 2 / 3],
                "The exponent is −β: frequent transitions must weigh less.": [1, 0.2, 0.8, 1],
            },
        ),
        call(CHANCES, torch.tensor([1, 1]), 0.5).gives(
            [0.5, 0.5],
            {
                "Divide by the largest weight in the buffer, not in the batch.": [1, 1],
                "β is ignored.": [0.25, 0.25],
            },
        ),
        changed_arguments(CHANCES, torch.tensor([1]), 0.5),
        points=2,
        hint="Work out all N weights, scale them, and then pick out those drawn.",
    ),
    Exercise(
        "weighted_td_loss",
        call(floats([1, 5]), floats([4, 3]), floats([1, 0.25])).gives(
            5,
            {
                "The weights are ignored.": 6.5,
                "The weight is squared along with the error.": 4.625,
                "It sums over the batch. Take the mean.": 10,
                "Divide by B, not by the sum of the weights.": 8,
                "The errors are averaged before they are weighted.": 4.0625,
            },
        ),
        gradients(q=floats([1, 5]), y=floats([4, 3]), weights=floats([1, 0.25])).gives(
            {"q": [-3, 0.5], "y": [0, 0], "weights": [0, 0]},
            hint="Detach y and the weights, and not q.",
        ),
        changed_arguments(floats([1, 5]), floats([4, 3]), floats([1, 0.25])),
        points=2,
        hint="Square each error, weight it, then take the mean.",
    ),
    Exercise(
        "project_returns",
        # The return is 0.5 + 0.5 × 2 = 1.5, three quarters of the way from 0 to 2.
        call(floats([[0, 0, 1, 0]]), floats([0.5]), flags([0]), 0.5, ATOMS).gives(
            [[0, 0.25, 0.75, 0]],
            {
                "The nearer atom must get the larger share.": [[0, 0.75, 0.25, 0]],
                "Share the return between both neighbours.": [[0, 0, 1, 0]],
                "The atoms are not discounted.": [[0, 0, 0.75, 0.25]],
            },
        ),
        call(floats([[0, 0, 0, 1]]), floats([1]), flags([0]), 0.25, ATOMS).gives(
            [[0, 0, 1, 0]], hint="A return that lands exactly on an atom gives it all its chance."
        ),
        # The four returns are −0.5, 0, 0.5 and 1.
        call(floats([[0.4, 0.3, 0.2, 0.1]]), floats([0]), flags([0]), 0.25, ATOMS).gives(
            [[0.1, 0.8, 0.1, 0]], hint="Several returns can reach the same atom: add them up."
        ),
        call(floats([[0.25] * 4] * 2), floats([9, -9]), flags([0, 0]), 0.9, ATOMS).gives(
            [[0, 0, 0, 1], [1, 0, 0, 0]], hint="Clamp each return to the range of the atoms."
        ),
        call(floats([[0, 0, 0.5, 0.5]] * 2), floats([-1, -1]), flags([1, 0]), 0.75, ATOMS).gives(
            [[0.5, 0.5, 0, 0], [0, 0.375, 0.625, 0]], hint="At a terminal step the return is r."
        ),
        scenario(
            "the last two chances, with 51 atoms from −10 to 10, Z = 10, r=1 and gamma=0.99",
            lambda project: project(
                torch.eye(51)[-1:], floats([1]), flags([0]), 0.99, torch.linspace(-10, 10, 51)
            )[0][-2:],
        ).gives(
            [0, 1], hint="Rounding can put the last atom at place 50.00001. Clamp that.", tol=1e-3
        ),
        changed_arguments(floats([[0, 0, 1, 0]]), floats([0.5]), flags([1]), 0.5, ATOMS),
        points=4,
        hint="Measure the distance from each return to each atom in units of their spacing.",
    ),
]
