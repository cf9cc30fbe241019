"""Acting and learning. The networks are tables in disguise, so each step can be done on paper."""

import contextlib
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rlbook.course.assignments.q_networks import Table, their_network
from rlbook.course.assignments.scripted import DRAWS, ONE_ACTION, near_shares, shares
from rlbook.course.assignments.tensors import Descent, filled
from rlbook.course.exercise import ANYTHING, WHOLE_FILE, Exercise, satisfies, scenario

ONLINE = [[1, 2], [4, 3], [-2, -1]]
TARGET = [[3, 1], [2, 5], [-3, -4]]
BATCH = [(0, 0, 1, 1, False), (1, 1, 2, 2, False), (2, 1, -3, 0, True), (0, 1, 0, 2, False)]
Q_TAKEN = np.array([1, 3, -1, 2])
PLAIN_Y = np.array([5.5, -0.7, -3, -2.7])
DOUBLE_Y = np.array([2.8, -1.6, -3, -3.6])
ONLINE_Y = np.array([4.6, 1.1, -3, -0.9])
NO_FUTURE = "A terminal step has no future: its target is r alone."
SETTING = (
    f"Q(s, a) is {ONLINE} online and {TARGET} in the target network; gamma=0.9; "
    f"the batch of (s, a, r, s′, terminal) is {BATCH}."
)


class OneBatch:
    """Always gives BATCH. Other attributes, and any named tuple, come from the student's buffer."""

    def __init__(self, flag_type: torch.dtype, work: Any) -> None:
        self.flag_type, self.theirs, self.packed = flag_type, None, tuple
        self.asked: list[int] = []
        with contextlib.suppress(Exception):
            self.theirs = their_buffer(work)
            self.packed = type(self.theirs.sample(1))._make

    def __getattr__(self, name: str) -> Any:
        return getattr(self.theirs, name)

    def __len__(self) -> int:
        return 1_000

    def sample(self, batch_size: int) -> tuple[Tensor, ...]:
        self.asked.append(batch_size)
        s, a, r, s_next, terminal = torch.tensor(BATCH).T.contiguous()
        one_hot, flags = torch.eye(3), terminal.to(self.flag_type)
        return self.packed((one_hot[s], a, r.float(), one_hot[s_next], flags))


def their_buffer(work: Any) -> Any:
    buffer, s = work.ReplayBuffer(8, 3), np.zeros(3, np.float32)
    for _ in range(8):
        buffer.push(s, 0, 0.0, s, False)
    return buffer


def flag_types(work: Any) -> list[torch.dtype]:
    """The type of `terminal` that the student's buffer gives; both, until the buffer works."""
    either = [torch.float32, torch.bool]
    with contextlib.suppress(Exception):
        if (theirs := their_buffer(work).sample(1)[4].dtype) in either:
            return [theirs]
    return either


def trained(words: str, report: str, steps: int = 1, alone: bool = False, **double: bool) -> Any:
    def attempt(work: Any, flag_type: torch.dtype) -> Any:
        q_net, buffer = Table(ONLINE, work), OneBatch(flag_type, work)
        target_net = q_net if alone else Table(TARGET, work)
        optimizer = Descent(q_net.parameters(), lr=0.1)
        for _ in range(steps):
            loss = work.train_step(q_net, target_net, optimizer, buffer, 4, 0.9, **double)
        return {
            "loss": loss,
            "type": "float" if isinstance(loss, float) else type(loss).__name__,
            "asked": buffer.asked,
            "online": q_net.looked_up,
            "target": target_net.looked_up,
        }[report]

    def probe(work: Any) -> Any:
        *others, last = flag_types(work)
        for flag_type in others:
            with contextlib.suppress(Exception):
                return attempt(work, flag_type)
        return attempt(work, last)

    return scenario(f"{words}. {SETTING}", probe)


def mse(y: Any, q: Any = Q_TAKEN) -> float:
    return float(np.mean(np.square(np.subtract(y, q))))


def moved(y: Any, share: float) -> list[list[float]]:
    """The online table after each entry in the batch closes `share` of its gap to y."""
    q = Q_TAKEN + share * (y - Q_TAKEN)
    return [[q[0], q[3]], [4, q[1]], [-2, q[2]]]


def choices(table: list[list[float]], state: int, eps: float) -> Any:
    def probe(work: Any) -> list[float]:
        q_net, rng = Table(table, work), np.random.default_rng(0)
        s = np.eye(len(table), dtype=np.float32)[state]
        return shares(lambda: work.select_action(q_net, s, eps, rng), len(table[0]))

    given = f"the share of each action in {DRAWS:,} calls with Q(s, ·)={table[state]}, eps={eps}"
    return scenario(given, probe)


def action_types(work: Any) -> list[str]:
    s, rng = np.eye(3, dtype=np.float32)[0], np.random.default_rng(0)
    actions = [work.select_action(Table(ONLINE, work), s, eps, rng) for eps in (0.0, 1.0)]
    return ["int" if isinstance(a, int | np.integer) else type(a).__name__ for a in actions]


def blended(words: str, *taus: dict[str, float], then: float | None = None) -> Any:
    def values(net: nn.Module) -> list[float]:
        return sorted({round(x, 5) for p in net.parameters() for x in p.flatten().tolist()})[:4]

    def probe(work: Any) -> dict[str, list[float]]:
        target_net, q_net = (filled(their_network(work, 3, 2), value) for value in (2, 10))
        for tau in taus:
            work.update_target(target_net, q_net, **tau)
        if then is not None:
            filled(q_net, then)
        return {"target": values(target_net), "online": values(q_net)}

    given = f"the values found in each network, which start as all 2 and all 10, after {words}"
    return scenario(given, probe)


def weights(target: Any, online: Any = (10,)) -> dict[str, Any]:
    return {"target": target, "online": online}


EXERCISES = [
    Exercise(
        "select_action",
        scenario("the type of the action, with eps=0 and with eps=1", action_types).gives(
            ["int", "int"], hint="An environment wants a plain integer: use `int(...)`."
        ),
        choices([[9, 0, 0], [-3, -1, -2]], 1, 0.0).gives(
            [0, 1, 0],
            {
                "It takes the worst action, or the best along the batch axis.": [1, 0, 0],
                "It explores with probability 1 − ε.": near_shares(1 / 3, 1 / 3, 1 / 3),
                "It returns the best value, not the action that has it.": [0, 0, 0],
            },
        ),
        choices([[0, 0, 5, 0, 0], [0] * 5], 0, 1.0).gives(
            near_shares(*[0.2] * 5),
            {
                ONE_ACTION: satisfies("", lambda got: 1 in got),
                "Some actions never come up. Count them from the network's output.": satisfies(
                    "", lambda got: 0 in got
                ),
            },
        ),
        choices([[1, 2, 4], [0] * 3], 0, 0.3).gives(near_shares(0.1, 0.1, 0.8)),
        choices([[1, 7, 7], [0] * 3], 0, 0.0).gives([0, ANYTHING, ANYTHING]),
        of=WHOLE_FILE,
        points=3,
        hint="Draw once to decide whether to explore, and again for the action, both from `rng`.",
    ),
    Exercise(
        "update_target",
        blended("one call with the default tau", {}).gives(
            weights([10]),
            {
                "The copy goes the wrong way.": weights([2], [2]),
                "The target is unchanged. Is τ on the wrong side, or does `=` only rebind a name? "
                "Write into each parameter with `copy_`.": weights([2]),
                "Some parameters are not updated.": weights([2, 10]),
            },
        ),
        blended("one call with tau=0.25", {"tau": 0.25}).gives(
            weights([4]),
            {"It ignores τ.": weights([10]), "τ and 1 − τ are swapped.": weights([8])},
        ),
        blended("two calls with tau=0.25", {"tau": 0.25}, {"tau": 0.25}).gives(weights([5.5])),
        blended("a call with tau=1 and then a change to 7 online", {"tau": 1.0}, then=7).gives(
            weights([10], [7]),
            {"The two networks share their storage. Copy the numbers.": weights([7], [7])},
        ),
        of=WHOLE_FILE,
        points=2,
        hint="Under `torch.no_grad()`, write τ·online + (1 − τ)·target into each target parameter.",
    ),
    Exercise(
        "train_step",
        trained("the loss, with double=False", "loss", double=False).gives(
            mse(PLAIN_Y),
            {
                NO_FUTURE: mse([5.5, -0.7, -0.3, -2.7]),
                "The terminal flag is the wrong way round.": mse([1, 2, -0.3, 0]),
                "The terminal mask also removes the reward.": mse([5.5, -0.7, 0, -2.7]),
                "The future is not discounted.": mse([6, -1, -3, -3]),
                "The reward is discounted too.": mse([5.4, -0.9, -2.7, -2.7]),
                "The target uses the online network, or a copy made in this call.": mse(ONLINE_Y),
                "The target looks at s, not s′.": mse([3.7, 6.5, -3, 2.7]),
                "The maximum is over the whole batch, not each row.": mse([5.5, 6.5, -3, 4.5]),
                "a′ is not the target network's best: is it the online one's?": mse(DOUBLE_Y),
                "Shapes (B,) and (B, 1) broadcast to (B, B).": mse(PLAIN_Y[:, None]),
                "Q(s, a) must be for the action taken, not the best.": mse(PLAIN_Y, [2, 4, -1, 2]),
                "The squared errors are summed. Take their mean.": 4 * mse(PLAIN_Y),
                "The loss has a factor of ½, which this contract does not.": mse(PLAIN_Y) / 2,
                "This is the Huber loss. Use the squared error.": 3.225,
                "This is the absolute error. Square it.": 3.725,
                "Return the loss from before the step.": 0.95**2 * mse(PLAIN_Y),
            },
            hint=f"Q(s, a) should be {Q_TAKEN.tolist()} and y {PLAIN_Y.tolist()}. Print both.",
        ),
        trained("the type of the loss", "type", double=False).gives(
            "float", hint="Return `loss.item()`: a tensor would keep its whole graph alive."
        ),
        trained("the sizes of the batches sampled", "asked", double=False).gives(
            [4], hint="Call `buffer.sample(batch_size)` once."
        ),
        trained("the target network's Q after a step", "target", double=False).gives(
            TARGET, hint="Only `update_target` changes the target network, and the loop calls it."
        ),
        # The gradient for an entry is −2δ/4, so a step of 0.1 closes 5% of its gap.
        trained("the online Q after a gradient step of 0.1", "online", double=False).gives(
            moved(PLAIN_Y, 0.05),
            {"Nothing was learnt. The order is zero_grad(), backward(), step().": ONLINE},
            hint="Take exactly one step on the loss, with no clipping.",
        ),
        trained("the online Q after two steps of 0.1", "online", 2, double=False).gives(
            moved(PLAIN_Y, 1 - 0.95**2),
            {"Old gradients pile up: call zero_grad().": moved(PLAIN_Y, 0.05 + 0.05 * 1.95)},
        ),
        trained(
            "the online Q after a step, when q_net is also the target network",
            "online",
            alone=True,
            double=False,
        ).gives(moved(ONLINE_Y, 0.05), hint="A gradient flows through y. Use `torch.no_grad()`."),
        of=WHOLE_FILE,
        points=6,
        hint="Sample; compute y with no gradient; gather Q(s, a); zero_grad, backward, step.",
    ),
    Exercise(
        "double_train_step",
        trained("train_step's loss, with double=True", "loss", double=True).gives(
            mse(DOUBLE_Y),
            {
                "The target network both selects and evaluates.": mse(PLAIN_Y),
                "The online network both selects and evaluates.": mse(ONLINE_Y),
                "The action is selected at s, not at s′.": mse([5.5, -0.7, -3, -3.6]),
                "The roles are swapped: online selects, target evaluates.": mse(
                    [3.7, 0.2, -3, -1.8]
                ),
                NO_FUTURE: mse([2.8, -1.6, -2.1, -3.6]),
                "Shapes (B,) and (B, 1) broadcast to (B, B).": mse(DOUBLE_Y[:, None]),
            },
            hint=f"Q(s, a) should be {Q_TAKEN.tolist()} and y {DOUBLE_Y.tolist()}. Print both.",
        ),
        trained("the online Q after a step of 0.1, with `double` left out", "online").gives(
            moved(DOUBLE_Y, 0.05), {"The default is double=True.": moved(PLAIN_Y, 0.05)}
        ),
        trained(
            "the online Q after a step, when q_net is also the target network", "online", alone=True
        ).gives(moved(ONLINE_Y, 0.05), hint="A gradient flows through y. Use `torch.no_grad()`."),
        of=WHOLE_FILE,
        points=3,
        hint="q_net selects the action at s′, and target_net gives its value.",
    ),
]
