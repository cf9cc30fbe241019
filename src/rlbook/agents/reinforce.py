"""REINFORCE: play whole episodes, then make each action as much more likely as it paid."""

from typing import Any, Literal, Self

import numpy as np
import pydantic

from rlbook.envs.base import Envs
from rlbook.envs.task import Task
from rlbook.parts.optimisers import descend
from rlbook.parts.policy_config import Optimisers, PolicyConfig, learning_rate
from rlbook.parts.recorder import Recorder
from rlbook.parts.rollouts import play_episodes
from rlbook.parts.settings import setting
from rlbook.parts.stochastic import StochasticPolicy


def reinforce(
    cfg: "ReinforceConfig", m: Any, policy: StochasticPolicy, envs: Envs, record: Recorder
) -> None:
    """Train `policy` with the rules in `m`."""
    optimizer = Optimisers(policy, cfg)
    envs.start()

    for _ in record.steps():
        optimizer.schedule(record.progress)

        # 1. Play a batch of whole episodes with the current policy.
        batch = play_episodes(policy, envs, cfg.longest(envs), m.rng, record.active)
        s, a = batch.flat(batch.s), batch.flat(batch.a)

        # 2. Credit each step with the return G_t that followed it, or with its episode's G_0.
        if cfg.weights == "to_go":
            G = batch.flat(m.reward_to_go(batch.r, cfg.gamma))
        else:
            G = batch.flat(m.episode_return(batch.r, cfg.gamma) + np.zeros_like(batch.r))

        # 3. Subtract a baseline b. A learnt one is also moved towards G.
        weight, value_loss = G, G.new_zeros(())
        if cfg.baseline == "mean":
            weight = G - batch.mean(G).unsqueeze(-1)
        elif cfg.baseline == "learnt":
            error = G - policy.value(s)
            weight, value_loss = error.detach(), batch.mean(error * error)
        if cfg.standardise:
            weight = batch.apply(m.standardise, weight)
        if cfg.discount_steps:
            weight = weight * batch.flat(cfg.gamma**batch.t)

        # 4. Step along Σ_t weight_t·∇log π(a_t|s_t), averaged over the episodes.
        pi = policy(s)
        entropy = batch.mean(m.entropy(*pi))
        loss = m.policy_gradient_loss(m.log_prob(*pi, a), weight * batch.real) / cfg.batch_episodes
        loss = loss - m.entropy_bonus * entropy + value_loss
        descend(optimizer, loss)
        record.update(loss.tolist(), entropy=entropy.tolist())


class ReinforceConfig(PolicyConfig):
    """REINFORCE with reward-to-go and no baseline. Each way to cut its noise is a setting."""

    algorithm = "reinforce"
    in_step = False

    lr: float = learning_rate(2e-3)
    batch_episodes: int = setting(4, "Episodes in each update.", ge=1, le=4096, log=True)
    weights: Literal["to_go", "episode"] = setting(
        "to_go", "Weight a step by the rewards from then on, or by its whole episode's."
    )
    baseline: Literal["none", "mean", "learnt"] = setting(
        "none", "Subtract nothing, the batch's mean weight, or a learnt V(s)."
    )
    discount_steps: bool = setting(
        False, "Multiply step t's weight by γᵗ, as the gradient of the discounted return does."
    )
    rollout_steps: int = setting(
        1_000, "Where there is no time limit, cut episodes here.", ge=1, le=10**6, log=True
    )

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.weights == "episode" and self.discount_steps:
            raise ValueError(
                "discount_steps=True is for weights='to_go'. A whole episode's return already "
                "discounts every reward from the start."
            )
        centred = self.baseline == "mean" or (self.standardise and self.baseline == "none")
        if self.weights == "episode" and self.batch_episodes == 1 and centred:
            raise ValueError(
                "Every step of a lone episode has the same weight, so taking off their mean "
                "leaves nothing to learn from. Raise batch_episodes, or set weights='to_go'."
            )
        return self

    @property
    def copies(self) -> int:
        return self.batch_episodes

    @property
    def has_critic(self) -> bool:
        return self.baseline == "learnt"

    def longest(self, envs: Envs) -> int:
        """The most steps for which an episode is played."""
        return envs.episodes.limit if envs.episodes.limit > 0 else self.rollout_steps

    def batch_steps(self, task: Task) -> int:
        return self.batch_episodes * min(task.time_limit or self.rollout_steps, 10_000)

    loop = reinforce
