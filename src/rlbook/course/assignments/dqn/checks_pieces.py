"""The network, the buffer and the schedule."""

from typing import Any

import numpy as np
import torch

from rlbook.course.assignments.scripted import DRAWS, near_shares
from rlbook.course.assignments.tensors import built, filled, floats, size, unreached
from rlbook.course.exercise import ANYTHING, Exercise, between, call, satisfies, scenario

FIELDS = ("s", "a", "r", "s_next", "terminal")


def output(value: float, s: list[float]) -> Any:
    return scenario(
        f"QNetwork(3, 2, hidden=4) with every weight and bias {value}, on the batch [{s}]",
        lambda network: filled(built(network, 3, 2, hidden=4), value)(floats([s])),
    )


def transition(i: int) -> tuple[Any, ...]:
    s = np.array([i, i + 0.25], np.float32)
    return s, i % 3, i - 0.5, s + 100, i % 2 == 1


KEPT = [transition(i) for i in (2, 3, 4, 5)]


def pushed(buffer_class: Any, capacity: int, count: int) -> Any:
    """A buffer that was given transitions 1 to `count`."""
    buffer = buffer_class(capacity, 2, seed=0)
    for i in range(1, count + 1):
        buffer.push(*transition(i))
    return buffer


def drawn(buffer: Any, batch_size: int) -> list[int]:
    return [round(float(s[0])) for s in buffer.sample(batch_size)[0]]


def lengths(buffer_class: Any) -> list[int]:
    return [len(pushed(buffer_class, 3, count)) for count in range(8)]


def describe(buffer_class: Any, quality: Any) -> dict[str, Any]:
    batch = pushed(buffer_class, 10, 8).sample(5)
    return {
        name: quality(column) if torch.is_tensor(column) else f"{type(column).__name__}, no tensor"
        for name, column in zip(FIELDS, batch, strict=True)
    }


def rows(buffer_class: Any) -> list[Any]:
    """Small batches, since a buffer may refuse to give more rows than it holds."""
    buffer = pushed(buffer_class, 4, 5)
    batches = [[column.tolist() for column in buffer.sample(3)] for _ in range(50)]
    found = sorted(row for columns in batches for row in zip(*columns, strict=True))
    return [row for i, row in enumerate(found) if row not in found[:i]][:6]


def held(capacity: int, count: int) -> Any:
    def probe(buffer_class: Any) -> list[int]:
        buffer = pushed(buffer_class, capacity, count)
        return sorted({i for _ in range(100) for i in drawn(buffer, 2)})

    return scenario(
        f"which transitions come up, after 1 to {count} with capacity {capacity}", probe
    )


def frequencies(buffer_class: Any) -> list[float]:
    buffer = pushed(buffer_class, 4, 6)
    seen = [i for _ in range(DRAWS // 3) for i in drawn(buffer, 3)]
    return [seen.count(i) / DRAWS for i in (3, 4, 5, 6)]


def repeats(buffer_class: Any) -> float:
    buffer = pushed(buffer_class, 4, 4)
    return sum(len(set(drawn(buffer, 2))) == 1 for _ in range(500)) / 500


def one_of(*names: str) -> Any:
    return satisfies(" or ".join(names), lambda got: got in names)


EXERCISES = [
    Exercise(
        "QNetwork",
        scenario(
            "the output shapes of QNetwork(3, 2), for batches of 5 states and of 1",
            lambda network: [network(3, 2)(torch.ones(n, 3)).shape for n in (5, 1)],
        ).gives([[5, 2], [1, 2]], hint="Give one value an action, and keep the batch axis."),
        scenario(
            "the number of weights and biases in QNetwork(3, 2, hidden=4)",
            lambda network: size(built(network, 3, 2, hidden=4)),
        ).gives(
            16 + 20 + 10,
            {
                "There is one hidden layer, and there should be two.": 26,
                "There are three hidden layers, and there should be two.": 66,
                "The width ignores `hidden`.": between(1_000, 1e9),
                "PyTorch cannot see layers in a plain list: use nn.Sequential.": 0,
            },
        ),
        scenario("the number in QNetwork(4, 3)", lambda network: size(built(network, 4, 3))).gives(
            640 + 16_512 + 387, hint="The default width is 128."
        ),
        # The layers give 0.7, then 4 × 0.07 + 0.1 = 0.38, then 4 × 0.038 + 0.1.
        output(0.1, [1, 2, 3]).gives(
            [[0.252, 0.252]], {"Values are not probabilities: drop the softmax.": [[0.5, 0.5]]}
        ),
        output(0.1, [-1, -2, -3]).gives(
            [[0.14, 0.14]], hint="The first layer needs a plain ReLU after it."
        ),
        output(-0.1, [-1, -2, -3]).gives(
            [[-0.1, -0.1]],
            {"Values can be negative: the last layer takes no ReLU.": [[0, 0]]},
            hint="The second layer needs a plain ReLU after it.",
        ),
        scenario(
            "how many parameters get no gradient",
            lambda network: unreached(built(network, 3, 2), 3),
        ).gives(0, hint="`forward` must use every layer, with no `detach` or `no_grad`."),
        points=3,
        hint="Make Linear, ReLU, Linear, ReLU, Linear after calling `super().__init__()`.",
    ),
    Exercise(
        "ReplayBuffer",
        scenario("len() after 0, 1, ..., 7 pushes, with capacity 3", lengths).gives(
            [0, 1, 2, 3, 3, 3, 3, 3],
            {
                "The length goes past the capacity.": list(range(8)),
                "This is the place of the next write, which wraps round.": [0, 1, 2] * 2 + [0, 1],
                "This is the capacity, not how much is stored.": [3] * 8,
            },
            hint="Each buffer needs its own count, which stops at the capacity.",
        ),
        scenario(
            "the shapes of sample(5), with obs_dim=2",
            lambda buffer_class: describe(buffer_class, lambda column: column.shape),
        ).gives(
            {"s": [5, 2], "a": [5], "r": [5], "s_next": [5, 2], "terminal": [5]},
            hint="Return five tensors in this order. A (B, 1) column would broadcast against (B,).",
        ),
        scenario(
            "the types of sample(5)",
            lambda buffer_class: describe(buffer_class, lambda column: str(column.dtype)[6:]),
        ).gives(
            {
                "s": "float32",
                "a": "int64",
                "r": "float32",
                "s_next": "float32",
                "terminal": one_of("bool", "float32", "float64"),
            },
            hint="NumPy's default is float64. Networks take float32, as must a reward that is "
            "added to their values, and `gather` takes int64.",
        ),
        held(10, 3).gives(
            [1, 2, 3],
            {
                "It samples slots that were never written.": satisfies("", lambda got: 0 in got),
                "The newest is never drawn: `integers(n)` already excludes n.": [1, 2],
            },
            hint="Draw fresh indices below len(self) on each call, from a generator made once.",
        ),
        held(3, 7).gives(
            [5, 6, 7],
            {"When full, it drops the new transition, not the oldest.": [1, 2, 3]},
            hint="When full, write over the oldest, and sample from the whole buffer.",
        ),
        scenario(
            "the different rows in 50 batches of 3, after five pushes with capacity 4", rows
        ).gives(
            KEPT,
            {
                "The rewards have lost their fractions: store them as floats, not integers.": [
                    (ANYTHING, a, int(r), ANYTHING, ANYTHING) for _, a, r, _, _ in KEPT
                ],
                "The states have lost their fractions: store them as floats, not integers.": [
                    (s.astype(int), *[ANYTHING] * 4) for s, *_ in KEPT
                ],
                "The next states have lost their fractions: store them as floats.": [
                    (*[ANYTHING] * 3, s_next.astype(int), ANYTHING) for *_, s_next, _ in KEPT
                ],
            },
            hint="Draw one set of indices, with replacement, and use it for all five, in order.",
        ),
        scenario("the share of each of 4 stored transitions in many batches", frequencies).gives(
            near_shares(0.25, 0.25, 0.25, 0.25), hint="Every transition must be equally likely."
        ),
        scenario("how often a batch of 2 from 4 holds the same one twice", repeats).gives(
            between(0.12, 0.39), hint="Draw each row independently, with replacement."
        ),
        points=5,
        hint="Keep five arrays of length `capacity` and a count of pushes.",
    ),
    Exercise(
        "epsilon_by_step",
        call(0, 0.9, 0.1, 100).gives(
            0.9, {"It ignores `start`.": 1, "It is at `end` from the first step.": 0.1}
        ),
        call(25, 0.9, 0.1, 100).gives(
            0.7,
            {
                "ε does not move: is there a `//`, or a `max` for a `min`?": 0.9,
                "The slope must be (end − start) / decay_steps.": ANYTHING,
            },
        ),
        call(100, 0.9, 0.1, 100).gives(0.1),
        call(101, 0.9, 0.1, 100).gives(0.1, hint="After `decay_steps`, ε stays at `end`."),
        call(5_000, 1.0, 0.05, 40).gives(0.05, hint="After `decay_steps`, ε stays at `end`."),
        call(30, 1.0, 0.0, 40).gives(0.25),
        points=2,
        hint="start + (end − start) × the share of `decay_steps` that has passed.",
    ),
]
