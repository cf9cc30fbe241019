"""Stand-ins and measurements for the checks of PyTorch code."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn

from rlbook.course.exercise import Question, scenario
from rlbook.course.expectations import show


def floats(values: Any) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


def flags(values: Any) -> Tensor:
    return torch.tensor(values, dtype=torch.bool)


class Descent:
    """Plain gradient descent. A real optimiser would add a second of imports to every check."""

    def __init__(self, parameters: Iterable[Tensor], lr: float) -> None:
        self.parameters, self.lr = list(parameters), lr
        self.param_groups = [{"params": self.parameters, "lr": lr}]

    def zero_grad(self, set_to_none: bool = True) -> None:
        for parameter in self.parameters:
            parameter.grad = None

    def step(self) -> None:
        for parameter in self.parameters:
            if parameter.grad is not None:
                parameter.data -= self.lr * parameter.grad


def built(network: Any, obs_dim: int, n_actions: int, **options: int) -> nn.Module:
    """A new network that has all its weights. A lazy layer makes its own on the first call."""
    net: nn.Module = network(obs_dim, n_actions, **options)
    if any(map(nn.parameter.is_lazy, net.parameters())):
        net(torch.ones(2, obs_dim))
    return net


def filled(net: nn.Module, value: float) -> nn.Module:
    """The network with every weight and bias set to one value, whatever its layers are called."""
    for parameter in net.parameters():
        parameter.data.fill_(value)
    return net


def size(net: nn.Module) -> int:
    return sum(parameter.numel() for parameter in net.parameters() if parameter.requires_grad)


def unreached(net: nn.Module, obs_dim: int) -> int:
    """How many of the network's parameters no gradient reaches."""
    filled(net, 0.1)(torch.ones(2, obs_dim))[:, 0].sum().backward()
    return sum(parameter.grad is None for parameter in net.parameters())


def gradients(**arguments: Any) -> Question:
    """Ask for the gradient of the answer's sum with respect to each argument that is floats."""
    names = [n for n, x in arguments.items() if isinstance(x, Tensor) and x.is_floating_point()]

    def probe(function: Callable[..., Tensor]) -> dict[str, Tensor]:
        leaves = {name: arguments[name].clone().requires_grad_() for name in names}
        function(*(arguments | leaves).values()).sum().backward()
        return {n: torch.zeros_like(x) if x.grad is None else x.grad for n, x in leaves.items()}

    given = ", ".join(f"{name}={show(value)}" for name, value in arguments.items())
    return scenario(f"the gradient of the answer, at {given}", probe)
