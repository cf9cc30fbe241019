"""Tables of values, a set for each run, and the settings that all tabular agents share."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from numpy import ndarray
from pydantic import Field

from rlbook.envs.numbered import DEFAULT_BINS, NumberedTask
from rlbook.errors import InputError
from rlbook.kernels.streams import Streams
from rlbook.parts.config import MAX_STEPS, AgentConfig, Cost
from rlbook.parts.networks import NetworkFactory
from rlbook.parts.policy import State
from rlbook.parts.settings import setting
from rlbook.rules.tabular import greedy, step_size, step_towards

Bins = Annotated[int, Field(ge=1, le=10**6)]


class Table:
    """Read as one run's table is, `Q[s]` or `Q[s, a]`, with an s and an a for every run.

    `values[a, …, s]` holds many tables, and `own` numbers each run's among them. The actions come
    first because NumPy is several times slower over a short last axis.
    """

    def __init__(self, values: ndarray, own: ndarray, visits: ndarray) -> None:
        self._columns, self._entries = values.reshape(len(values), -1), values.reshape(-1)
        self._first_row = own[:, None] * values.shape[-1]
        self._visits = visits.reshape(-1)

    def _entry(self, s: ndarray, a: ndarray) -> ndarray:
        return a * self._columns.shape[1] + self._first_row + s

    def __getitem__(self, key: Any) -> ndarray:
        if isinstance(key, tuple):
            return self._entries[self._entry(*key)]
        return self._columns.take(self._first_row + key, axis=1).transpose(1, 2, 0)

    def update(self, s: ndarray, a: ndarray, y: ndarray, lr: Any, power: Any) -> ndarray:
        """Move Q(s, a) towards y, and return the TD error δ."""
        entry = self._entry(s, a)
        self._visits[entry] = n = self._visits[entry] + 1.0
        q = self._entries[entry]
        self._entries[entry] = step_towards(q, y, step_size(lr, n, power))
        return y - q

    def swap(self, other: "Table", where: ndarray) -> None:
        """In the runs marked by `where`, change places with the other table."""
        pair = self._first_row, other._first_row
        self._first_row, other._first_row = np.where(where, pair[::-1], pair)


class TablePolicy:
    """Greedy in the table `Q`; or, for Double Q-learning, in the mean of `Q` and `Q2`."""

    def __init__(
        self, task: NumberedTask, seeds: Sequence[int], initial_value: Any, double: bool
    ) -> None:
        runs, self._allowed = len(seeds), task.allowed
        self._suffixes = ("", "2") if double else ("",)
        shape = task.n_actions, len(self._suffixes), runs, task.n_states
        values, visits = np.empty(shape), np.zeros(shape, np.uint32)
        self._values, self._visits = np.moveaxis(values, 0, -1), np.moveaxis(visits, 0, -1)
        self._values[:] = np.where(self._allowed, np.reshape(initial_value, (-1, 1, 1)), -np.inf)
        self.Q = Table(values, np.arange(runs), visits)
        self.Q2 = Table(values, np.arange(runs) + runs, visits) if double else self.Q
        # A trained agent always acts alike, so each run draws its lots for ties once.
        generators = Streams(seeds, "ties").generators
        self._lots = np.array([each.random((1, task.n_actions)) for each in generators])

    def q_values(self, s: ndarray) -> ndarray:
        return self.Q[s] if self.Q2 is self.Q else (self.Q[s] + self.Q2[s]) / 2

    def decide(self, s: ndarray, rng: Streams | None = None) -> tuple[ndarray, ndarray]:
        q = self.q_values(s)
        return greedy(q, self._lots), q.max(axis=-1)

    def state(self) -> State:
        # A state that is not finite means a diverged run, so an action not on offer is stored as 0.
        values = self._values if self._allowed.all() else np.where(self._allowed, self._values, 0)
        return {
            f"{name}{suffix}": table
            for name, tables in (("Q", values), ("visits", self._visits))
            for suffix, table in zip(self._suffixes, tables, strict=True)
        }

    def load(self, state: Mapping[str, ndarray]) -> None:
        for values, suffix in zip(self._values, self._suffixes, strict=True):
            values[:] = np.where(self._allowed, state[f"Q{suffix}"], -np.inf)


class TableConfig(AgentConfig):
    """The settings of any agent that learns a table."""

    env: str = setting("CliffWalking-v1", "A Gymnasium id, or module:id.")
    eval_max_steps: int = setting(
        1_000, "Cut an evaluation episode here, if it has not ended.", ge=1, le=MAX_STEPS
    )
    bins: Bins | tuple[Bins, ...] | None = setting(
        None, f"Bins for each real number observed, or a list of them. Unset, {DEFAULT_BINS}."
    )
    ranges: tuple[tuple[float, float], ...] | None = setting(
        None, "The (low, high) to cut into bins, for each number. Unset, the environment's own."
    )
    lr: float = setting(0.1, "The step size α.", gt=0, le=1, log=True, per_run=True)
    initial_value: float = setting(0.0, "What the table holds at first.", per_run=True)

    def make_task(self) -> NumberedTask:
        task = self.env, self.env_options, self.action_bins, self.time_limit
        return NumberedTask(*task, bins=self.bins, ranges=self.ranges)

    def streams(self, purpose: str) -> Streams:
        """Random numbers for each run of a batch."""
        return Streams(np.ravel(self.seed), purpose)

    def cost(self, task: Any) -> Cost:
        state = 12.0 * task.n_states * task.n_actions * (2 if getattr(self, "double", 0) else 1)
        # Beside the tables, each run holds a few blocks of random numbers.
        return Cost(3 * state + 400e3, state, 1e-6, best_batch=512)

    def make_policy(
        self, task: Any, seeds: Sequence[int], network: NetworkFactory | None = None
    ) -> Any:
        if network is not None:
            raise InputError(f"{self.algorithm} learns a table, so it takes no network. Try dqn.")
        return self.make_tables(task, seeds)

    def make_tables(self, task: NumberedTask, seeds: Sequence[int]) -> Any:
        return TablePolicy(task, seeds, self.initial_value, getattr(self, "double", False))


class ControlConfig(TableConfig):
    """The settings of an agent that learns a table of action values, and acts on it."""

    eps: float = setting(0.1, "The exploration rate ε.", ge=0, le=1, per_run=True)
    lr_power: float = setting(
        0.0, "An entry's n-th step size is lr / n^lr_power.", ge=0, le=1, per_run=True
    )
