"""One run's policy, ready to act in its environment."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from torch import nn

from rlbook.envs.adapter import blamed_on
from rlbook.envs.task import Task
from rlbook.errors import InputError
from rlbook.kernels.streams import Streams
from rlbook.parts.config import AgentConfig
from rlbook.parts.networks import NetworkFactory, check_fit
from rlbook.parts.policy import Policy, State, stack_states


class Episode(NamedTuple):
    """As the environment gave and took them. There is one more observation than actions."""

    observations: list[Any]
    actions: list[Any]
    rewards: list[float]
    terminal: bool


def restore(
    config: AgentConfig,
    task: Task,
    seeds: Sequence[int],
    states: Sequence[State],
    network: NetworkFactory | None,
) -> Policy:
    """The policy that these runs had learnt. The environment may have been edited since."""
    policy, state = config.make_policy(task, seeds, network), stack_states(states)
    check_fit(policy.state(), state)
    policy.load(state)
    return policy


class Agent:
    """Takes raw observations, and gives actions in the environment's own space."""

    def __init__(
        self,
        config: AgentConfig,
        task: Task,
        seed: int,
        state: State,
        network: NetworkFactory | None = None,
    ) -> None:
        self.config, self.task, self.seed, self.state = config, task, seed, state
        self._factory = network

    def __repr__(self) -> str:
        return f"<{self.config.algorithm} agent for {self.config.env}, seed {self.seed}>"

    @cached_property
    def policy(self) -> Any:
        """The algorithm's policy, as a batch of one run."""
        return restore(self.config, self.task, [self.seed], [self.state], self._factory)

    @cached_property
    def _rng(self) -> Streams:
        return Streams([self.seed], "act")

    @property
    def network(self) -> nn.Module:
        """The Q-network or the actor, as an ordinary PyTorch module that takes raw observations."""
        network = self._needs("network").plain()
        return self.policy.normaliser.before(network)

    def act(self, observation: Any, sample: bool = False) -> Any:
        """The greedy action or, with `sample`, one drawn from a stochastic policy."""
        return self._act(observation, self._rng if sample else None)

    def q_values(self, observation: Any) -> np.ndarray:
        """The value of each action, in the order of `task.choices`."""
        return self._needs("q_values")(self.encode([observation]))[0, 0]

    def q_table(self, observations: Any) -> np.ndarray:
        """`q_values` for many observations at once, one row each."""
        return self._needs("q_values")(self.encode(observations))[0]

    def probabilities(self, observation: Any) -> np.ndarray:
        """A categorical policy's π(a|s) for each action, in the order of `task.choices`."""
        return self._needs("probabilities")(self.encode([observation]))[0, 0]

    def gaussian(self, observation: Any) -> tuple[np.ndarray, np.ndarray]:
        """A Gaussian policy's mean and standard deviation, in the action's units, unclipped."""
        mean, std = self._needs("gaussian")(self.encode([observation]))
        return mean[0, 0], std[0, 0]

    def value(self, observation: Any) -> float:
        """The return that the agent expects from here: its critic's V(s), or max_a Q(s, a)."""
        return float(self.values([observation])[0])

    def values(self, observations: Any) -> np.ndarray:
        """`value` for many observations at once."""
        _, values = self.policy.decide(self.encode(observations))
        if values is None:
            raise InputError(f"This {self.config.algorithm} agent has no critic, so no values.")
        return values[0]

    def encode(self, observations: Any) -> np.ndarray:
        """Raw observations as `policy` takes them."""
        try:
            encoded = np.array([[self.task.encode(one) for one in observations]])
            if not np.isfinite(encoded).all():
                raise ValueError("it holds NaN or infinity")
        except (ValueError, TypeError, IndexError, KeyError) as error:
            raise InputError(
                f"That is not an observation of {self.task.id}: {error}. "
                "(env.reset() returns a pair, of which the observation is the first.)"
            ) from None
        return encoded

    def play(self, seed: int = 0) -> Episode:
        """One episode in Gymnasium's environment, acting as in evaluation."""
        rng = Streams([seed], "play") if self.config.samples else None
        actions, rewards, terminal = [], [], False
        with self.task.make_env() as env, blamed_on(self.task.label, "playing"):
            observations = [copy.deepcopy(env.reset(seed=seed)[0])]
            for _ in range(self.config.eval_max_steps):
                actions.append(self._act(observations[-1], rng))
                observation, reward, terminal, cut, _ = env.step(actions[-1])
                observations.append(copy.deepcopy(observation))  # It may reuse its array.
                rewards.append(float(reward))
                if terminal or cut:
                    break
        return Episode(observations, actions, rewards, bool(terminal))

    def _act(self, observation: Any, rng: Streams | None) -> Any:
        action, _ = self.policy.decide(self.encode([observation]), rng)
        return self.task.decode(action[0, 0])

    def _needs(self, name: str) -> Any:
        if not hasattr(self.policy, name):
            raise InputError(f"An agent trained by {self.config.algorithm} has no {name}.")
        return getattr(self.policy, name)
