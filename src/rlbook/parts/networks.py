"""Networks for a batch of runs: ours, stacked on the compiled kernels, or one ordinary module."""

import copy
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from rlbook.errors import InputError
from rlbook.kernels import dense
from rlbook.kernels.streams import spawn_seed
from rlbook.parts.policy import State

# Called with the numbers of inputs and of outputs.
NetworkFactory = Callable[[int, int], nn.Module]


def mlp(widths: Sequence[int], activation: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    """Linear layers from each width to the next, with an activation between them."""
    layers: list[nn.Module] = []
    for n_in, n_out in itertools.pairwise(widths):
        layers += [nn.Linear(n_in, n_out), activation()]
    return nn.Sequential(*layers[:-1])


class StackedMLP(nn.Module):
    """One `mlp` for each seed, from (runs, batch, inputs) to (runs, batch, outputs).

    Row k of `weights` holds all of run k's network. Gradients reach the weights, not the inputs.
    """

    def __init__(
        self, widths: Sequence[int], seeds: Sequence[int], purpose: str, tanh: bool = False
    ) -> None:
        super().__init__()
        self.widths, self.tanh = np.array(widths, np.int64), tanh
        length = int(((self.widths[:-1] + 1) * self.widths[1:]).sum())
        # Rounding a row up to 16 floats starts each run's weights on a cache line.
        self.weights = nn.Parameter(torch.zeros(len(seeds), length + -length % 16))
        self._array = self.weights.data.numpy()
        layers = list(self.layers())
        for k, seed in enumerate(seeds):
            rng = np.random.default_rng(spawn_seed(seed, purpose))
            for w, bias in layers:
                bound = w.shape[-1] ** -0.5  # as in nn.Linear
                w[k], bias[k] = (rng.uniform(-bound, bound, part.shape[1:]) for part in (w, bias))

    def forward(self, x: Tensor) -> Tensor:
        inputs = self._array, np.ascontiguousarray(x.numpy(), np.float32), self.widths, self.tanh
        if torch.is_grad_enabled():
            # self.weights, without nn.Module's slow search for it
            return dense.stacked_dense(self._parameters["weights"], inputs)
        return torch.from_numpy(dense.forward(*inputs, False)[0])

    __call__ = forward  # No hooks: looking for them would cost a tenth of a small network's step.

    def infer(self, x: np.ndarray) -> np.ndarray:
        """The outputs, with no gradient and none of PyTorch's cost for each call."""
        rows = np.ascontiguousarray(x, np.float32)
        return dense.forward(self._array, rows, self.widths, self.tanh, False)[0]

    def __setstate__(self, state: dict) -> None:
        super().__setstate__(state)
        self._array = self.weights.data.numpy()  # A copy's view must be of its own weights.

    def layers(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Views of each layer's weights, (runs, outputs, inputs), and biases, (runs, outputs)."""
        rest = self._array
        for n_in, n_out in itertools.pairwise(self.widths):
            w, bias, rest = np.split(rest, [n_in * n_out, (n_in + 1) * n_out], axis=1)
            yield w.reshape(-1, n_in, n_out).mT, bias

    def state(self) -> State:
        """Views of the weights, under the names that `mlp` gives them."""
        return {
            f"{2 * n}.{name}": part
            for n, layer in enumerate(self.layers())
            for name, part in zip(("weight", "bias"), layer, strict=True)
        }

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        check_fit(self.state(), state)
        for name, part in self.state().items():
            part[...] = state[name]

    def plain(self, run: int = 0) -> nn.Module:
        """A copy of one run's network as an ordinary PyTorch module."""
        with torch.random.fork_rng(devices=[]):
            module = mlp(self.widths.tolist(), nn.Tanh if self.tanh else nn.ReLU)
        module.load_state_dict({name: torch.tensor(w[run]) for name, w in self.state().items()})
        return module


class PlainNetwork(nn.Module):
    """An ordinary module, on any device, as a batch of one run.

    The module sees (batch, inputs), and is in training mode only while gradients are recorded.
    """

    def __init__(self, module: nn.Module, device: str = "cpu") -> None:
        super().__init__()
        self.module, self.device = module.to(device), device

    def forward(self, x: Tensor) -> Tensor:
        if self.module.training != torch.is_grad_enabled():
            self.module.train(torch.is_grad_enabled())
        y = self.module(x.reshape(-1, x.shape[-1]).to(self.device))
        return y.cpu().reshape(*x.shape[:-1], -1)

    def infer(self, x: np.ndarray) -> np.ndarray:
        with torch.no_grad():
            return self(torch.from_numpy(x)).detach().numpy()

    def state(self) -> State:
        return {name: w.cpu().numpy()[None] for name, w in self.module.state_dict().items()}

    def load(self, state: Mapping[str, np.ndarray]) -> None:
        check_fit(self.state(), state)
        self.module.load_state_dict({name: torch.tensor(w[0]) for name, w in state.items()})

    def plain(self, run: int = 0) -> nn.Module:
        """A copy, in evaluation mode, so that using it cannot change the agent."""
        return copy.deepcopy(self.module).eval()


Network = StackedMLP | PlainNetwork


def check_fit(ours: State, given: Mapping[str, np.ndarray]) -> None:
    """Refuse a state whose names or shapes differ from ours."""
    for name in sorted(ours.keys() | given.keys()):
        have, got = (s[name].shape[1:] if name in s else "absent" for s in (ours, given))
        if have != got:
            raise InputError(
                f"The weights do not fit the network: {name!r} is {got} among the weights and "
                f"{have} in the network. Has the network or the environment changed?"
            )


def make_network(
    widths: Sequence[int],
    seeds: Sequence[int],
    device: str = "cpu",
    factory: NetworkFactory | None = None,
    purpose: str = "weights",
    tanh: bool = False,
) -> Network:
    """The network for a batch. With a `factory` or another device, the batch is of one seed."""
    if factory is None:
        stacked = StackedMLP(widths, seeds, purpose, tanh)
        return stacked if device == "cpu" else PlainNetwork(stacked.plain(), device)
    (seed,) = seeds
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(spawn_seed(seed, purpose))
        return PlainNetwork(checked_module(factory, widths[0], widths[-1], device), device)


def checked_module(factory: NetworkFactory, n_in: int, n_out: int, device: str) -> nn.Module:
    """Make the user's network, and try it on a batch of observations."""
    call = f"{getattr(factory, '__name__', 'network')}({n_in}, {n_out})"
    if isinstance(factory, nn.Module) or not callable(factory):
        raise InputError(
            "Every run needs a fresh network, so give the class or a function that makes one: "
            "network=lambda obs_dim, n_actions: MyNetwork(obs_dim, n_actions)."
        )
    try:
        module = factory(n_in, n_out)
        if not isinstance(module, nn.Module):
            raise TypeError(f"it gave {type(module).__name__}, not an nn.Module")
        with torch.no_grad():
            out = module.to(device).eval()(torch.zeros(3, n_in, device=device))
        another = set(factory(n_in, n_out).parameters())
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{call} should make a network for float32 inputs of shape (batch, {n_in}), but "
            f"trying it failed with {type(error).__name__}: {error}"
        ) from error
    if not isinstance(out, Tensor) or out.shape != (3, n_out):
        got = f"shape {tuple(out.shape)}" if isinstance(out, Tensor) else type(out).__name__
        raise InputError(f"{call} should map shape (3, {n_in}) to (3, {n_out}), but gave {got}.")
    if not any(parameter.requires_grad for parameter in module.parameters()):
        raise InputError(
            f"{call} has no parameters to train. Keep its layers as attributes, or in an "
            "nn.Sequential or nn.ModuleList: PyTorch does not look inside a plain list."
        )
    if any(parameter.requires_grad and parameter in another for parameter in module.parameters()):
        raise InputError(
            f"{call} gives the same layers each time, so every run would share their weights. "
            "Make them inside it, or start each from a copy: copy.deepcopy(network)."
        )
    return module.train()
