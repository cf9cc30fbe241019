"""Deep Q-learning, from the naive version to Double DQN: one loop, with each fix a setting."""

import copy
from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any, Literal, Self

import numpy as np
import pydantic
import torch

from rlbook.envs.base import Envs
from rlbook.envs.task import Task
from rlbook.errors import InputError
from rlbook.kernels.streams import Streams
from rlbook.parts import deep_q
from rlbook.parts.config import MAX_STEPS, Cost, check_device
from rlbook.parts.greedy import GreedyPolicy
from rlbook.parts.networks import Network, NetworkFactory, StackedMLP, make_network
from rlbook.parts.normaliser import ScaledReplay, ScalingConfig
from rlbook.parts.optimisers import make_optimiser, set_learning_rate
from rlbook.parts.recorder import Recorder
from rlbook.parts.replay import StackedReplay
from rlbook.parts.settings import Widths, layer_widths, setting
from rlbook.rules.exploration import epsilon_by_episode


def dqn(cfg: "DQNConfig", m: Any, q_net: Network, envs: Envs, record: Recorder) -> Network:
    """Train `q_net` with the pieces in `m`, and return the target network."""
    # 1. Start with θ⁻ = θ and an empty replay buffer D.
    target_net = copy.deepcopy(q_net) if cfg.use_target else q_net
    optimizer = m.Optimizer(q_net.parameters(), cfg.lr)
    buffer = m.ReplayBuffer(cfg.capacity)
    s = envs.start()

    for step in record.steps():
        # 2. Choose an ε-greedy action, and take it.
        if cfg.eps_schedule == "step":
            eps = m.epsilon_by_step(step, cfg.eps_start, cfg.eps_end, cfg.eps_decay_steps)
        else:
            eps = epsilon_by_episode(record.episodes, cfg.eps_start, cfg.eps_end, cfg.eps_rate)
        a = m.select_action(q_net, s, eps, m.rng)
        s_next, r, terminal, _time_limit = envs.step(a)

        # 3. Store the transition. A time limit ends the episode, but its state is not terminal.
        buffer.push(s, a, r, s_next, terminal)
        s = envs.observation  # s_next, unless a new episode has begun

        # 4. Move Q(s, a; θ) towards its target on a batch from D.
        if step >= cfg.learning_starts and step % cfg.train_every == 0:
            if cfg.lr_decay:
                set_learning_rate(optimizer, cfg.lr * (1 - cfg.lr_decay * record.progress))
            for _ in range(cfg.updates_per_step):
                loss = m.train_step(
                    q_net, target_net, optimizer, buffer, cfg.batch_size, m.gamma, cfg.double
                )
                record.update(loss)

        # 5. Every C steps, move θ⁻ to θ.
        if cfg.use_target and step % cfg.target_update_every == 0:
            m.update_target(target_net, q_net, cfg.tau)
    return target_net


class DQNConfig(ScalingConfig):
    """Double DQN. Turn off `double`, `use_target` and `replay` to go back to naive deep Q."""

    algorithm = "dqn"

    hidden: Widths = setting(128, "The width of two hidden layers, or a list of widths.")
    device: str = setting("cpu", "Where the network runs, such as cuda.")
    lr: float = setting(5e-4, "Adam's learning rate α.", gt=0, le=10, log=True, per_run=True)
    lr_decay: float = setting(0.0, "The share of lr lost, linearly, by the end.", ge=0, le=1)
    loss: Literal["squared", "huber"] = setting("squared", "The loss on the TD errors.")
    max_grad_norm: float | None = setting(None, "Clip the gradient to this norm.", gt=0, log=True)
    learning_starts: int = setting(1_000, "Steps before the first update.", ge=0, le=MAX_STEPS)
    train_every: int = setting(1, "Steps between rounds of updates.", ge=1, le=10**6, log=True)
    updates_per_step: int = setting(1, "Updates in each round.", ge=1, le=10_000, log=True)

    replay: bool = setting(True, "Learn from stored transitions; off, from only the latest.")
    window: int = setting(
        1, "Without replay, learn from this many latest transitions.", ge=1, le=65_536, log=True
    )
    buffer_size: int = setting(50_000, "The replay capacity N.", ge=1, le=10**9, log=True)
    batch_size: int = setting(128, "Transitions B in a replayed batch.", ge=1, le=65_536, log=True)

    use_target: bool = setting(True, "Compute targets with a separate, slower network.")
    tau: float = setting(1.0, "The share τ of θ that a sync takes; 1 copies.", gt=0, le=1, log=True)
    target_update_every: int = setting(
        lambda above: 500 if above.get("tau") == 1 else 1,
        "Steps C between syncs of the target network. Left unset, it is 1 if tau is below 1.",
        ge=1,
        le=10**6,
        log=True,
    )
    double: bool = setting(
        lambda above: above.get("use_target"), "Double DQN. Left unset, it follows use_target."
    )

    eps_start: float = setting(1.0, "The first exploration rate ε.", ge=0, le=1, per_run=True)
    eps_end: float = setting(0.01, "The last exploration rate ε.", ge=0, le=1, per_run=True)
    eps_schedule: Literal["step", "episode"] = setting(
        "step", "ε falls linearly by step, or exponentially by episode."
    )
    eps_decay_steps: int = setting(10_000, "By step: how long ε falls for.", ge=0, le=MAX_STEPS)
    eps_rate: float = setting(
        0.005, "By episode: the rate of ε's decay.", gt=0, le=10, log=True, per_run=True
    )

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.double and not self.use_target:
            raise ValueError(
                "double=True needs use_target=True. Double DQN has one network choose an action "
                "and another value it; with only one network it is plain Q-learning."
            )
        if self.replay and self.window > 1:
            raise ValueError("window is for learning without replay: set replay=False too.")
        if self.eps_schedule == "step" and "eps_rate" in self.model_fields_set:
            raise ValueError("eps_rate is for ε by episode: set eps_schedule='episode' too.")
        return self

    @property
    def capacity(self) -> int:
        """The most transitions that a run will hold."""
        return min(self.buffer_size, self.total_steps or MAX_STEPS) if self.replay else self.window

    def unused(self) -> dict[str, str]:
        idle = super().unused()
        if not self.use_target:
            idle |= dict.fromkeys(["tau", "target_update_every"], "use_target=False")
        if not self.replay:
            idle |= dict.fromkeys(["buffer_size", "batch_size"], "replay=False")
        if self.eps_schedule == "episode":
            idle["eps_decay_steps"] = "eps_schedule='episode'"
        return idle

    def make_task(self) -> Task:
        task = super().make_task()
        if task.choices is None:
            raise InputError(
                f"DQN needs a finite set of actions, but those of {self.env} are continuous. "
                "Set action_bins (5, say) to cut them into choices, or use ppo."
            )
        check_device(self.device)
        return task

    def _widths(self, task: Task) -> np.ndarray:
        return np.array([task.obs_dim, *layer_widths(self.hidden), task.n_actions])

    def cost(self, task: Task) -> Cost:
        widths = self._widths(task)
        weights = float((widths[:-1] + 1) @ widths[1:])
        batch = self.batch_size if self.replay else self.window
        floats = self.capacity * (2 * task.obs_dim + 3) + 7 * weights + 3 * batch * widths.sum()
        seconds = (batch + 16) * weights * 5e-11 * self.updates_per_step / self.train_every
        return Cost(4 * floats, 4 * weights, seconds + 2e-6)

    def make_policy(
        self, task: Task, seeds: Sequence[int], network: NetworkFactory | None = None
    ) -> GreedyPolicy:
        q_net = make_network(self._widths(task).tolist(), seeds, self.device, network)
        return GreedyPolicy(q_net, self.make_normaliser(len(seeds), task.obs_dim))

    def pieces(self, q_net: Network, obs_dim: int) -> SimpleNamespace:
        """The book's own pieces, set up for a batch of runs."""
        seeds, stacked = np.ravel(self.seed).tolist(), isinstance(q_net, StackedMLP)
        return SimpleNamespace(
            Optimizer=partial(make_optimiser, stacked=stacked, max_grad_norm=self.max_grad_norm),
            ReplayBuffer=partial(
                StackedReplay, obs_dim=obs_dim, seeds=seeds, in_order=not self.replay
            ),
            epsilon_by_step=deep_q.epsilon_by_step,
            select_action=deep_q.select_action,
            train_step=partial(deep_q.train_step, loss_of=deep_q.LOSSES[self.loss]),
            update_target=deep_q.update_target,
            rng=Streams(seeds, "explore"),
            gamma=torch.tensor(self.gamma, dtype=torch.float32),
        )

    def learn(self, task: Task, policy: GreedyPolicy, envs: Envs, record: Recorder) -> None:
        m, scaler = self.pieces(policy.network, task.obs_dim), policy.normaliser
        if scaler.scales_obs or scaler.scales_reward:
            select, buffer = m.select_action, m.ReplayBuffer
            m.select_action = lambda q_net, s, *rest: select(q_net, scaler.observations(s), *rest)
            m.ReplayBuffer = lambda capacity: ScaledReplay(buffer(capacity), scaler)
        dqn(self, m, policy.network, scaler.watch(envs, self.gamma), record)
