"""A finite Markov decision process: its model, and its exact values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import breadth_first_order

from rlbook.errors import InputError
from rlbook.rules import planning

MAX_MODEL_ENTRIES = 25_000_000  # of p[s, a, s′]: 200 MB, or a gridworld of 50 by 50

GYMNASIUM = "For a table in Gymnasium's form, give its environment to finite.model_of."


class Outcome(NamedTuple):
    """One thing that an action can lead to. `noise` is the reward's standard deviation."""

    probability: float
    s_next: int
    reward: float
    noise: float = 0.0


@dataclass(frozen=True)
class Solution:
    """V*, Q*, and the optimal policy that gives tied actions equal chances."""

    V: ndarray
    Q: ndarray
    policy: ndarray


class FiniteMDP:
    """States 0 … S − 1, actions 0 … A − 1, and what each action can lead to in each state.

    `outcomes[s][a]` lists `(probability, s_next, reward)`, with the standard deviation of a normal
    reward as an optional fourth number. A state with no actions is terminal. A state may offer
    fewer than A actions; the numbers past its last then repeat its own, in order. `start` is a
    state, or a probability for each. `layout` and `action_names` serve pictures only.
    """

    def __init__(
        self,
        outcomes: Sequence[Sequence[Sequence[Sequence[float]]]],
        start: int | ArrayLike = 0,
        layout: tuple[str, ...] | None = None,
        action_names: tuple[str, ...] | None = None,
    ) -> None:
        if isinstance(outcomes, Mapping):
            raise InputError(f"`outcomes` is a list, with a list for each state. {GYMNASIUM}")
        offered = np.array([len(actions) for actions in outcomes], dtype=int)
        if not offered.any():
            raise InputError("An MDP needs at least one state with at least one action.")
        self.n_states, self.n_actions = len(offered), int(offered.max())
        check_size(self.n_states, self.n_actions)
        self.layout, self.action_names = layout, action_names
        self.terminal = offered == 0
        self.allowed = (np.arange(self.n_actions) < offered[:, None]) | self.terminal[:, None]
        self.start = self._start_chances(start)

        widest = max(len(listed) for actions in outcomes for listed in actions)
        table = np.zeros((self.n_states, self.n_actions, widest, len(Outcome._fields)))
        for s, actions in enumerate(outcomes):
            for a, listed in enumerate(actions):
                table[s, a :: len(actions), : len(listed)] = self._checked(listed, s, a)
        # Each has shape (S, A, outcomes), padded with outcomes of probability 0.
        self.probability, s_next, self.reward, self.noise = np.moveaxis(table, -1, 0).copy()
        self.s_next = s_next.astype(np.int64)

    @classmethod
    def from_arrays(
        cls, p: ArrayLike, r: ArrayLike, start: int | ArrayLike = 0, terminal: Iterable[int] = ()
    ) -> "FiniteMDP":
        """From `p[s, a, s′]`, rewards `r[s, a]` or `r[s, a, s′]`, and the terminal states.

        `terminal` lists their numbers, or is True or False for each state.
        """
        p, r = np.asarray(p, float), np.asarray(r, float)
        given = np.array([*terminal] if isinstance(terminal, Iterable) else [terminal])
        is_mask = given.dtype == bool or (given.shape == p.shape[:1] and set(given) <= {0, 1})
        ends = set((np.flatnonzero(given) if is_mask else given).ravel().tolist())
        if p.ndim != 3 or p.shape[0] != p.shape[2] or r.shape not in (p.shape, p.shape[:2]):
            raise InputError(
                f"p must have shape (S, A, S) and r (S, A) or (S, A, S); got {p.shape}, {r.shape}."
            )
        if not ends <= set(range(len(p))) or (is_mask and len(given) != len(p)):
            raise InputError(
                f"`terminal` must list states from 0 to {len(p) - 1}, or be {len(p)} Booleans."
            )
        paid = np.broadcast_to(r.reshape(*p.shape[:2], -1), p.shape)
        outcomes = [
            [[(row[t], t, paid[s, a, t]) for t in row.nonzero()[0]] for a, row in enumerate(p[s])]
            for s in range(len(p))
        ]
        return cls([[] if s in ends else actions for s, actions in enumerate(outcomes)], start)

    def __repr__(self) -> str:
        return f"FiniteMDP({self.n_states} states, {self.n_actions} actions)"

    @cached_property
    def p(self) -> ndarray:
        """p[s, a, s′]. A terminal state's rows are zero: nothing follows it."""
        p = np.zeros((self.n_states, self.n_actions, self.n_states))
        s, a, _ = np.indices(self.s_next.shape)
        np.add.at(p, (s, a, self.s_next), self.probability)
        return p

    @cached_property
    def r(self) -> ndarray:
        """r[s, a], the expected reward."""
        return (self.probability * self.reward).sum(axis=-1)

    def random_policy(self) -> ndarray:
        """Equal chances for the actions that each state offers."""
        return self.allowed / self.allowed.sum(axis=-1, keepdims=True)

    def evaluate(self, policy: ArrayLike, gamma: float) -> ndarray:
        """V^π, exactly. `policy` is probabilities, shape (S, A), or an action a state, (S,)."""
        chances = self.as_policy(policy)
        _check_gamma(gamma)
        if gamma == 1 and (s := self._endless_state(chances)) is not None:
            raise InputError(
                f"From state {s} this policy never reaches a terminal state, so with gamma = 1 "
                "its return is an endless sum. Use a gamma below 1."
            )
        return planning.evaluate_policy(chances, self.p, self.r, gamma)

    def solve(self, gamma: float) -> Solution:
        """The optimal values and policy, by policy iteration. An action not on offer has Q = −∞."""
        _check_gamma(gamma)
        if gamma == 1 and (s := self._endless_state(self.random_policy())) is not None:
            raise InputError(
                f"No actions lead from state {s} to a terminal state, so with gamma = 1 its return "
                "is an endless sum. Use a gamma below 1."
            )
        unit = 2.0 ** np.frexp(np.abs(self.r).max())[1]  # The tolerances suit rewards near 1.
        endless = InputError(
            "With gamma = 1 the best policy here collects reward for ever. Use a gamma below 1."
        )
        try:
            for policy, V in planning.policy_iteration(self.p, self.r / unit, gamma):  # noqa: B007
                if gamma == 1 and self._endless_state(policy) is not None:
                    raise endless
        except np.linalg.LinAlgError:
            raise endless from None
        return self._sharpened(V * unit, gamma)

    def _sharpened(self, V: ndarray, gamma: float) -> Solution:
        """Far from any reward, a small γ leaves gaps below policy iteration's tolerance.

        Sweeps of value iteration find them, and each state's ties are judged on its own scale.
        """

        def ahead(r: ndarray, V: ndarray) -> ndarray:
            return r + gamma * (self.probability * V[self.s_next]).sum(axis=-1)

        for _ in range(self.n_states + 100):
            V, before = ahead(self.r, V).max(axis=-1), V
            if np.array_equal(V, before):
                break
        Q = np.where(self.allowed, ahead(self.r, V), -np.inf)
        scale = ahead(np.abs(self.r), np.abs(V)).max(axis=-1, keepdims=True)
        rounding = scale * 1e-14 / max(1 - gamma, 1e-4)
        best = Q.max(axis=-1, keepdims=True) - rounding <= Q
        return Solution(V, Q, best / best.sum(axis=-1, keepdims=True))

    def as_policy(self, policy: ArrayLike) -> ndarray:
        """The table π[s, a] for either form of policy, checked."""
        given = np.asarray(policy)
        if given.shape == (self.n_states,) and np.isin(given, range(self.n_actions)).all():
            return np.eye(self.n_actions)[given.astype(int)]
        if given.shape != self.allowed.shape:
            raise InputError(
                f"A policy here is {self.n_states} actions, each from 0 to {self.n_actions - 1}, "
                f"or probabilities of shape {self.allowed.shape}; got shape {given.shape}."
            )
        for s in np.flatnonzero(~self.terminal):
            _check_chances(given[s], f"The policy's probabilities in state {s}")
        # Nobody acts in a terminal state, so its row may well be 0/0.
        return np.where(self.terminal[:, None] & ~np.isfinite(given), 0.0, given)

    def _endless_state(self, policy: ndarray) -> int | None:
        """A state from which the policy cannot reach a terminal one, if there is any."""
        leads_to = np.einsum("sa,sat->st", policy, self.p) > 0
        can_end = reachable(leads_to.T, self.terminal)
        return None if can_end.all() else int(can_end.argmin())

    def _start_chances(self, start: int | ArrayLike) -> ndarray:
        chances = np.asarray(start, float)
        if chances.ndim == 0 and start in range(self.n_states):
            chances = (np.arange(self.n_states) == start).astype(float)
        if chances.shape != (self.n_states,):
            raise InputError(
                f"`start` must be a state from 0 to {self.n_states - 1}, or a probability for each."
            )
        _check_chances(chances, "The probabilities in `start`")
        if chances[self.terminal].any():
            raise InputError("An episode cannot start in a terminal state (one with no actions).")
        return chances

    def _checked(self, listed: Sequence[Any], s: int, a: int) -> ndarray:
        where = f"state {s}, action {a}"
        try:
            rows = np.array([Outcome(*one) for one in listed], np.float64).reshape(-1, 4)
        except (TypeError, ValueError):
            raise InputError(
                f"The outcomes of {where} must be a list of (probability, s_next, reward); "
                f"got {listed!r}."
            ) from None
        if any(isinstance(Outcome(*one).noise, bool | np.bool_) for one in listed):
            raise InputError(
                f"In {where}, a fourth number is the reward's noise, and not an ending: a terminal "
                f"state is one with no actions. {GYMNASIUM}"
            )
        probability, s_next, _, noise = rows.T
        _check_chances(probability, f"The probabilities of {where}")
        if not np.isfinite(rows).all() or (noise < 0).any():
            raise InputError(f"In {where}, rewards must be finite and their noise at least 0.")
        if ((s_next < 0) | (s_next >= self.n_states) | (s_next % 1 != 0)).any():
            raise InputError(f"In {where}, s_next must be a state from 0 to {self.n_states - 1}.")
        return rows


def reachable(leads_to: ndarray, origins: ndarray) -> ndarray:
    """Which states can be reached from those marked in `origins`, along `leads_to[s, s′]`."""
    n = len(origins)
    graph = np.zeros((n + 1, n + 1), bool)  # the extra node leads to every origin
    graph[:n, :n], graph[n, :n] = leads_to, origins
    return np.isin(np.arange(n), breadth_first_order(graph, n, return_predecessors=False))


def check_size(n_states: int, n_actions: int) -> None:
    if n_states**2 * n_actions > MAX_MODEL_ENTRIES:
        raise InputError(
            f"{n_states:,} states and {n_actions:,} actions are too many for a finite MDP: "
            f"states² × actions may be at most {MAX_MODEL_ENTRIES:,}."
        )


def _check_gamma(gamma: float) -> None:
    if not 0 <= gamma <= 1:
        raise InputError(f"gamma must be from 0 to 1; got {gamma}.")


def _check_chances(chances: ndarray, what: str) -> None:
    if (chances < 0).any():
        raise InputError(f"{what} must not be negative; one is {chances.min():g}.")
    if not abs(chances.sum() - 1) < 1e-6:
        raise InputError(f"{what} must add up to 1; they add up to {chances.sum():g}.")
