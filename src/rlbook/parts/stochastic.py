"""Stochastic policies: an actor network, perhaps a critic, and the normaliser in front of both."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rlbook.envs.task import UNBOUNDED
from rlbook.kernels.streams import Streams
from rlbook.parts.networks import Network, check_fit
from rlbook.parts.normaliser import Normaliser
from rlbook.parts.policy import State
from rlbook.rules.distributions import categorical_sample, gaussian_sample, gumbel_noise, to_bounds


class StochasticPolicy:
    """Tensors hold normalised observations, for learning. NumPy arrays hold raw ones."""

    kind: str

    def __init__(
        self, actor: Network, critic: Network | None, normaliser: Normaliser, n_actions: int
    ) -> None:
        self.network, self.critic, self.normaliser = actor, critic, normaliser
        self.n_actions = n_actions

    def __call__(self, s: Tensor) -> tuple[Tensor, ...]:
        """The parameters of π(·|s)."""
        return self.distribution(self.network(s))

    def distribution(self, outputs: Tensor) -> tuple[Tensor, ...]:
        """The parameters of π, given the actor's outputs."""
        return (outputs,)

    def value(self, s: Tensor) -> Tensor:
        """V(s; φ), in the units of the scaled rewards."""
        assert self.critic is not None
        return self.critic(s).squeeze(-1)

    def noise(self, rng: Any, shape: tuple[int, ...]) -> np.ndarray:
        """The random numbers that `sample` needs for this many actions."""
        raise NotImplementedError

    def sample(self, outputs: np.ndarray, noise: Any) -> np.ndarray:
        """a ~ π, given the actor's outputs. With a noise of 0 it is the most likely action."""
        raise NotImplementedError

    def for_env(self, a: np.ndarray) -> np.ndarray:
        """The action that the environment is given when the policy draws a."""
        return a

    def actor_parameters(self) -> list[nn.Parameter]:
        return list(self.network.parameters())

    def decide(
        self, s: np.ndarray, rng: Streams | None = None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        noise = 0.0 if rng is None else self.noise(rng, s.shape[:-1])
        return self.for_env(self.sample(self._outputs(s), noise)), self.values(s)

    def _outputs(self, raw: np.ndarray) -> np.ndarray:
        return self.network.infer(self.normaliser.observations(raw))

    def values(self, s: np.ndarray) -> np.ndarray | None:
        """V(s; φ) in the environment's own units, if there is a critic."""
        if self.critic is None:
            return None
        values = self.critic.infer(self.normaliser.observations(s))
        return self.normaliser.raw_values(values[..., 0])

    def _networks(self) -> dict[str, Network]:
        critic = {} if self.critic is None else {"critic.": self.critic}
        return {"actor.": self.network, **critic}

    def state(self) -> State:
        state = self.normaliser.state()
        for prefix, network in self._networks().items():
            state |= {prefix + name: values for name, values in network.state().items()}
        return state

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        check_fit(self.state(), state)
        self.normaliser.load(state)
        for prefix, network in self._networks().items():
            network.load({name: state[prefix + name] for name in network.state()})


class CategoricalPolicy(StochasticPolicy):
    """The actor gives a logit for each choice, and π(·|s) is their softmax."""

    kind = "categorical"

    def noise(self, rng: Any, shape: tuple[int, ...]) -> np.ndarray:
        return gumbel_noise(rng, (*shape, self.n_actions))

    def sample(self, outputs: np.ndarray, noise: Any) -> np.ndarray:
        return categorical_sample(outputs, noise)

    def probabilities(self, s: np.ndarray) -> np.ndarray:
        """π(·|s), for raw observations."""
        return torch.from_numpy(self._outputs(s)).double().softmax(dim=-1).numpy()


class GaussianPolicy(StochasticPolicy):
    """The actor gives the mean μ(s). log σ is learnt too, and is the same in every state.

    The policy learns from the action that it drew. Only the environment sees it clipped.
    """

    kind = "gaussian"

    def __init__(self, *parts: Any, space: Any, runs: int, std: float, stretch: bool) -> None:
        super().__init__(*parts)
        self.log_std = nn.Parameter(torch.full((runs, self.n_actions), np.log(std)))
        self._log_std = self.log_std.data.numpy()[:, None]
        low, high = (np.ravel(bound).astype(np.float64) for bound in (space.low, space.high))
        self._bounds = low, high
        self._stretched = stretch & (low > -UNBOUNDED) & (high < UNBOUNDED)
        self._range = np.where(self._stretched, low, -1.0), np.where(self._stretched, high, 1.0)
        # With a bound on one side only, start from the allowed action that is nearest to 0.
        self._origin = np.clip(0.0, low, high) * stretch

    def distribution(self, outputs: Tensor) -> tuple[Tensor, ...]:
        # Broadcasting would do, but it adds up its gradient in an order that depends on the batch.
        first = torch.zeros((), dtype=torch.int64).expand(outputs.shape)
        return outputs, self.log_std.unsqueeze(1).gather(1, first)

    def noise(self, rng: Any, shape: tuple[int, ...]) -> np.ndarray:
        return rng.standard_normal((*shape, self.n_actions))

    def sample(self, outputs: np.ndarray, noise: Any) -> np.ndarray:
        return gaussian_sample(outputs, self._log_std, noise)

    def for_env(self, a: np.ndarray) -> np.ndarray:
        if self._stretched.all():
            return to_bounds(a, *self._range)
        shifted = (a + self._origin).clip(*self._bounds)
        return np.where(self._stretched, to_bounds(a, *self._range), shifted)

    def gaussian(self, s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """μ and σ before clipping, in the environment's own units, for raw observations."""
        mean, (low, high) = self._outputs(s), self._range
        centre, unit = np.where(self._stretched, (low + high) / 2, self._origin), (high - low) / 2
        return centre + unit * mean, np.broadcast_to(unit * np.exp(self._log_std), mean.shape)

    def actor_parameters(self) -> list[nn.Parameter]:
        return [*super().actor_parameters(), self.log_std]

    def state(self) -> State:
        return {**super().state(), "log_std": self._log_std[:, 0]}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        super().load(state)
        self._log_std[:, 0] = state["log_std"]
