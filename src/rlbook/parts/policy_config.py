"""What REINFORCE, A2C and PPO share: settings, the making of a policy, and the pieces."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pydantic
import torch

from rlbook.envs.finite.encoded import EncodedTask
from rlbook.envs.task import Task
from rlbook.errors import InputError
from rlbook.kernels.streams import Streams, spawn_seed
from rlbook.parts.config import MAX_STEPS, Cost, check_device, step_budget
from rlbook.parts.networks import Network, NetworkFactory, PlainNetwork, StackedMLP, make_network
from rlbook.parts.normaliser import ScalingConfig
from rlbook.parts.optimisers import make_optimiser, set_learning_rate
from rlbook.parts.settings import Widths, layer_widths, setting
from rlbook.parts.stochastic import CategoricalPolicy, GaussianPolicy, StochasticPolicy
from rlbook.rules import distributions, moments, objectives, returns

# The rules that a student's module may supply in place of the book's.
RULES = {
    rule.__name__: rule
    for rule in (
        returns.reward_to_go,
        returns.episode_return,
        returns.n_step_return,
        returns.gae,
        distributions.categorical_log_prob,
        distributions.categorical_entropy,
        distributions.gaussian_log_prob,
        distributions.gaussian_entropy,
        objectives.standardise,
        objectives.policy_gradient_loss,
        objectives.probability_ratio,
        objectives.clipped_objective,
        objectives.approximate_kl,
        moments.merge_moments,
    )
}


def learning_rate(default: Any, help: str = "The actor's learning rate α.") -> Any:
    return setting(default, help, gt=0, le=10, log=True, per_run=True)


class PolicyConfig(ScalingConfig):
    """The settings of every policy-gradient method."""

    #: The algorithm itself: loop(cfg, m, policy, envs, record).
    loop: ClassVar[Callable[..., None]]

    total_steps: int | None = step_budget(100_000)
    eval_every: int = setting(
        10_000, "Steps between evaluations; 0 leaves only the final one.", ge=0, le=MAX_STEPS
    )
    eval_sample: bool = setting(False, "Score the policy by sampling its actions, not greedily.")

    hidden: Widths = setting(64, "The width of two hidden layers, or a list of widths; () is none.")
    activation: Literal["tanh", "relu"] = setting("tanh", "What follows each hidden layer.")
    orthogonal_init: bool = setting(
        True, "Start from orthogonal weights and a nearly uniform policy; off, as nn.Linear does."
    )
    initial_bias: tuple[float, ...] | None = setting(
        None, "The actor's first output biases: a logit, or a mean, for each action."
    )
    initial_std: float = setting(1.0, "A Gaussian policy's first σ.", ge=1e-6, le=1e6, log=True)
    stretch_actions: bool = setting(
        True, "Stretch a Gaussian policy's −1 … 1 over the action's bounds; off, only clip."
    )
    device: str = setting("cpu", "Where the networks run, such as cuda.")

    optimizer: Literal["adam", "rmsprop", "sgd"] = setting("adam", "How a gradient becomes a step.")
    lr: float = learning_rate(1e-3)
    critic_lr: float = learning_rate(
        lambda above: above.get("lr"), "The critic's learning rate. Left unset, it follows lr."
    )
    lr_decay: float = setting(
        0.0, "The share of each learning rate lost, linearly, by the end.", ge=0, le=1, per_run=True
    )
    max_grad_norm: float | None = setting(
        None, "Clip the actor's gradient, and the critic's, to this norm.", gt=0, log=True
    )
    standardise: bool = setting(False, "Give each batch's weights mean 0 and variance 1.")
    entropy_bonus: float = setting(
        0.0, "The weight of the policy's entropy in the objective.", ge=0, le=100, per_run=True
    )

    @property
    def samples(self) -> bool:
        return self.eval_sample

    @property
    def has_critic(self) -> bool:
        """Whether a value network is learnt beside the policy."""
        return True

    def unused(self) -> dict[str, str]:
        idle = super().unused()
        if not self.has_critic:
            idle["critic_lr"] = "no critic"
        if {"initial_std", "stretch_actions"} & self.model_fields_set and self.make_task().choices:
            idle |= dict.fromkeys(["initial_std", "stretch_actions"], "a finite set of actions")
        return idle

    def batch_steps(self, task: Task) -> int:
        """The most steps that one run learns from at a time."""
        raise NotImplementedError

    def make_task(self) -> Task:
        task = EncodedTask(self.env, self.env_options, self.action_bins, self.time_limit)
        if self.initial_bias is not None and len(self.initial_bias) != task.n_actions:
            raise InputError(
                f"initial_bias has {len(self.initial_bias)} numbers, but an actor for {self.env} "
                f"has {task.n_actions} outputs."
            )
        check_device(self.device)
        return task

    def cost(self, task: Task) -> Cost:
        widths = np.array([task.obs_dim, *layer_widths(self.hidden), task.n_actions])
        weights = float((widths[:-1] + 1) @ widths[1:]) * (1 + self.has_critic)
        floats = 5 * weights + self.batch_steps(task) * (4 * widths.sum() + 6 * task.obs_dim + 32)
        seconds = weights * 5e-11 * getattr(self, "epochs", 1) + 3e-6 / self.copies
        return Cost(4 * floats, 4 * weights, seconds, best_batch=max(16, 256 // self.copies))

    def make_policy(
        self, task: Task, seeds: Sequence[int], network: NetworkFactory | None = None
    ) -> StochasticPolicy:
        if network is not None and self.initial_bias is not None:
            raise InputError("initial_bias is for the book's networks. Set your own one's biases.")
        actor = self._network(task.obs_dim, task.n_actions, seeds, network, "actor")
        critic = (
            self._network(task.obs_dim, 1, seeds, network, "critic") if self.has_critic else None
        )
        parts = actor, critic, self.make_normaliser(len(seeds), task.obs_dim), task.n_actions
        if task.choices is not None:
            return CategoricalPolicy(*parts)
        std, stretch = self.initial_std, self.stretch_actions
        return GaussianPolicy(
            *parts, space=task.action_space, runs=len(seeds), std=std, stretch=stretch
        )

    def _network(
        self, n_in: int, n_out: int, seeds: Sequence[int], factory: NetworkFactory | None, role: str
    ) -> Network:
        widths = [n_in, *layer_widths(self.hidden), n_out]
        if factory is not None:
            return make_network(widths, seeds, self.device, factory, role)
        network = StackedMLP(widths, seeds, role, self.activation == "tanh")
        if self.orthogonal_init:
            _make_orthogonal(network, seeds, role, last_gain=0.01 if role == "actor" else 1.0)
        if role == "actor" and self.initial_bias is not None:
            list(network.layers())[-1][1][:] = self.initial_bias
        return network if self.on_cpu else PlainNetwork(network.plain(), self.device)

    def pieces(self, policy: StochasticPolicy, rules: dict[str, Any] = RULES) -> SimpleNamespace:
        """The rules, set up for a batch of runs and for this kind of policy."""
        policy.normaliser.merge = rules["merge_moments"]
        seeds = np.ravel(self.seed).tolist()
        return SimpleNamespace(
            **rules,
            log_prob=rules[f"{policy.kind}_log_prob"],
            entropy=rules[f"{policy.kind}_entropy"],
            entropy_bonus=torch.tensor(self.entropy_bonus, dtype=torch.float32).ravel(),
            rng=Streams(seeds, "explore"),
            shuffler=Streams(seeds, "minibatches"),
        )

    def learn(
        self, task: Task, policy: StochasticPolicy, envs: Any, record: Any, rules: Any = RULES
    ) -> None:
        watched = policy.normaliser.watch(envs, self.gamma)
        self.loop(self.pieces(policy, rules), policy, watched, record)


class ActorCriticConfig(PolicyConfig):
    """What A2C and PPO share: rollouts of a fixed length, and advantages from a critic."""

    num_envs: int = setting(8, "Environments that a run steps together.", ge=1, le=4096, log=True)
    rollout_steps: int = setting(
        16, "Steps T from each environment in one rollout.", ge=1, le=10**6, log=True
    )
    gae_lambda: float = setting(
        0.95, "GAE's λ: 0 trusts the critic, 1 the rewards.", ge=0, le=1, per_run=True
    )
    n_step: int | None = setting(
        None, "Use returns of this many steps in place of GAE.", ge=1, le=10**6, log=True
    )
    max_grad_norm: float | None = setting(
        0.5, "Clip the actor's gradient, and the critic's, to this norm.", gt=0, log=True
    )

    @pydantic.model_validator(mode="after")
    def _fits_a_rollout(self) -> Self:
        if self.n_step is not None and self.n_step > self.rollout_steps:
            raise ValueError(
                f"n_step={self.n_step} looks beyond a rollout of {self.rollout_steps} steps. "
                "Raise rollout_steps."
            )
        if self.standardise and self.batch_size == 1:
            raise ValueError(
                "A rollout of one step is standardised to 0, so nothing would be learnt. Raise "
                "num_envs or rollout_steps, or set standardise=False."
            )
        return self

    def unused(self) -> dict[str, str]:
        return super().unused() | ({"gae_lambda": "n_step set"} if self.n_step else {})

    @property
    def copies(self) -> int:
        return self.num_envs

    @property
    def batch_size(self) -> int:
        """The steps in one rollout."""
        return self.num_envs * self.rollout_steps

    def batch_steps(self, task: Task) -> int:
        return self.batch_size


class Optimisers:
    """One optimiser for the actor and one for the critic, stepped together.

    Each clips its own gradient, so a critic with large errors does not shrink the actor's steps.
    """

    def __init__(self, policy: StochasticPolicy, cfg: PolicyConfig) -> None:
        groups = [(policy.actor_parameters(), cfg.lr)]
        if policy.critic is not None:
            groups.append((list(policy.critic.parameters()), cfg.critic_lr))
        how = isinstance(policy.network, StackedMLP), cfg.max_grad_norm, cfg.optimizer
        self._each = [(make_optimiser(group, lr, *how), lr) for group, lr in groups]
        self._decay = cfg.lr_decay

    def schedule(self, progress: np.ndarray) -> None:
        """Set the learning rates for runs that have spent this share of their budgets."""
        for optimiser, lr in self._each:
            set_learning_rate(optimiser, lr * (1 - self._decay * progress))

    def zero_grad(self) -> None:
        for optimiser, _ in self._each:
            optimiser.zero_grad()

    def step(self) -> None:
        for optimiser, _ in self._each:
            optimiser.step()


def _make_orthogonal(
    network: StackedMLP, seeds: Sequence[int], role: str, last_gain: float
) -> None:
    layers = list(network.layers())
    for k, seed in enumerate(seeds):
        generator = torch.Generator().manual_seed(spawn_seed(seed, role))
        for n, (w, bias) in enumerate(layers, start=1):
            gain = last_gain if n == len(layers) else 2**0.5
            drawn = torch.empty(w.shape[1:], dtype=torch.float64)
            w[k], bias[k] = torch.nn.init.orthogonal_(drawn, gain, generator).numpy(), 0.0
