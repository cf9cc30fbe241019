"""DQN's three operations on your own network, for a training loop of your own."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rlbook.errors import InputError
from rlbook.parts.config import check_device
from rlbook.parts.deep_q import LOSSES, td_errors, update_target
from rlbook.parts.networks import PlainNetwork
from rlbook.parts.optimisers import descend, make_optimiser


class DQNLearner:
    """Predict, learn from a batch, and sync the target. It takes arrays, tensors or lists.

    Of the `DQNConfig` it uses gamma, lr, loss, max_grad_norm, use_target, double, tau and device.
    """

    def __init__(self, network: nn.Module, config: Any) -> None:
        if not isinstance(network, nn.Module) or not hasattr(config, "use_target"):
            raise InputError(
                "DQNLearner takes a network that is already made, and a DQNConfig, but got "
                f"{type(network).__name__} and {type(config).__name__}."
            )
        check_device(config.device)
        self.config, self._actions = config, 0
        self.q_net = PlainNetwork(network, config.device)
        self.target_net = copy.deepcopy(self.q_net) if config.use_target else self.q_net
        self.optimizer = make_optimiser(
            network.parameters(), config.lr, False, config.max_grad_norm
        )

    def predict(self, s: Any) -> np.ndarray:
        """Q(s, ·), for one state or a batch of them."""
        states = _tensor(s).float()
        try:
            with torch.no_grad():
                return self.q_net(states).numpy()
        except RuntimeError as error:
            shape = tuple(states.shape)
            raise InputError(f"The network fails on states of shape {shape}: {error}") from error

    def learn(self, s: Any, a: Any, r: Any, s_next: Any, terminal: Any) -> float:
        """One gradient step on B transitions; returns the loss. Shape (B, 1) counts as (B,)."""
        s, s_next = _tensor(s).float(), _tensor(s_next).float()
        if s.ndim != 2 or s.shape != s_next.shape:
            raise InputError(
                f"s and s_next should both have shape (batch, obs_dim), but they have "
                f"{tuple(s.shape)} and {tuple(s_next.shape)}."
            )
        a, r, terminal = (
            _vector(name, values, len(s))
            for name, values in (("a", a), ("r", r), ("terminal", terminal))
        )
        if not all(values.isfinite().all() for values in (s, r, s_next)):
            raise InputError("s, r or s_next holds NaN or infinity, which would ruin the network.")
        self._actions = self._actions or self.predict(s).shape[-1]
        if ((a != a.long()) | (a.long() < 0) | (a.long() >= self._actions)).any():
            raise InputError(f"Each action should be a whole number from 0 to {self._actions - 1}.")
        batch, config = (s, a.long(), r.float(), s_next, terminal), self.config
        delta = td_errors(self.q_net, self.target_net, batch, config.gamma, config.double)
        loss = LOSSES[config.loss](delta)
        descend(self.optimizer, loss)
        return loss.item()

    def sync_target(self) -> None:
        """Move the target network to the online one, by the share `config.tau`."""
        update_target(self.target_net, self.q_net, self.config.tau)


def _tensor(values: Any) -> Tensor:
    return values.cpu() if isinstance(values, Tensor) else torch.tensor(np.asarray(values))


def _vector(name: str, values: Any, size: int) -> Tensor:
    vector = _tensor(values)
    if vector.shape not in ((size,), (size, 1)):
        raise InputError(f"{name} should have shape ({size},), but has {tuple(vector.shape)}.")
    return vector.reshape(size)
