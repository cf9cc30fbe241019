"""Stand-ins for a student's `QNetwork`, so that the code which uses one is checked alone."""

import contextlib
import inspect
from types import MethodType
from typing import Any

from torch import Tensor, nn

from rlbook.course.assignments.tensors import built, floats, size


def their_network(work: Any, obs_dim: int, n_actions: int) -> nn.Module:
    """The student's network, whose layers their other code may name; or ours, until it works."""
    with contextlib.suppress(Exception):
        if size(net := built(work.QNetwork, obs_dim, n_actions, hidden=4)):
            return net
    return nn.Sequential(nn.Linear(obs_dim, 4), nn.ReLU(), nn.Linear(4, n_actions))


class Table(nn.Module):
    """Looks one-hot states up in a table. Other attributes come from the student's network."""

    def __init__(self, values: Any, work: Any) -> None:
        super().__init__()
        self.looked_up = nn.Parameter(floats(values))
        self.__dict__["theirs"] = their_network(work, *self.looked_up.shape)

    def forward(self, s: Tensor) -> Tensor:
        return nn.functional.linear(s, self.looked_up.T)

    def __getattr__(self, name: str) -> Any:
        with contextlib.suppress(AttributeError):
            return super().__getattr__(name)
        found = getattr(self.__dict__.get("theirs"), name)
        return MethodType(found.__func__, self) if inspect.ismethod(found) else found
