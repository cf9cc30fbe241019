"""The settings that every algorithm has, and what an algorithm must add to them."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import pydantic
import torch

from rlbook.envs.base import Envs
from rlbook.envs.task import Task
from rlbook.errors import InputError, did_you_mean
from rlbook.parts.networks import NetworkFactory
from rlbook.parts.policy import Policy
from rlbook.parts.settings import Settings, setting
from rlbook.parts.tuned import tuned_settings

if TYPE_CHECKING:
    from rlbook.parts.recorder import Recorder

MAX_STEPS = 10**10


def step_budget(steps: int) -> Any:
    """The field `total_steps`, whose default gives way to a budget in episodes."""
    return setting(
        lambda above: None if above.get("total_episodes") else steps,
        "Stop a run after this many environment steps. Unset if only total_episodes is given.",
        ge=1,
        le=MAX_STEPS,
        log=True,
    )


class Cost(NamedTuple):
    """Rough needs of one run, from which batches are planned."""

    training_bytes: float
    state_bytes: float
    seconds_per_step: float
    best_batch: int = 32


class AgentConfig(Settings):
    """An algorithm is a subclass, which adds its settings and the last three methods."""

    algorithm: ClassVar[str]
    algorithms: ClassVar[dict[str, type["AgentConfig"]]] = {}
    #: Whether every run of a batch has taken the same number of steps whenever it is evaluated.
    in_step: ClassVar[bool] = True

    env: str = setting("CartPole-v1", "A Gymnasium id, or module:id.")
    env_options: dict[str, pydantic.JsonValue] = setting(
        {}, "Keyword arguments for gymnasium.make."
    )
    action_bins: int | None = setting(
        None, "Cut each continuous action into this many choices.", ge=2, le=10_000
    )
    time_limit: int | None = setting(
        None, "Steps in an episode, in place of the environment's own limit.", ge=1, le=MAX_STEPS
    )
    seed: int = setting(0, "The first run's seed.", ge=0, le=2**53, per_run=True)
    total_episodes: int | None = setting(
        None, "Stop a run after this many episodes.", ge=1, le=10**8, log=True
    )
    total_steps: int | None = step_budget(50_000)
    gamma: float = setting(0.99, "The discount γ.", ge=0, le=1, per_run=True)
    eval_every: int = setting(
        2_500, "Steps between evaluations; 0 leaves only the final one.", ge=0, le=MAX_STEPS
    )
    eval_episodes: int = setting(10, "Episodes in each evaluation.", ge=1, le=10_000)
    eval_max_steps: int = setting(
        10_000, "Cut an evaluation episode here, if it has not ended.", ge=1, le=MAX_STEPS
    )
    keep_every: int = setting(
        0, "Steps between the agents kept along the way; 0 keeps none.", ge=0, le=MAX_STEPS
    )

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "algorithm" not in vars(cls) and hasattr(cls, "algorithm"):
            cls.algorithm += f"/{cls.__name__}"  # or its results would pass for its parent's
        if "algorithm" in vars(cls):
            cls.algorithms[cls.algorithm.lower()] = cls

    @pydantic.field_validator("env_options", mode="before")
    @classmethod
    def _as_json(cls, value: Any) -> Any:
        """Tuples and arrays become lists, as they will when saved. Nothing else may change."""
        value = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {key: cls._as_json(entry) for key, entry in value.items()}
        if isinstance(value, list | tuple):
            return [cls._as_json(entry) for entry in value]
        finite = isinstance(value, float) and math.isfinite(value)
        if finite or isinstance(value, int | str | None):
            return value
        raise ValueError(
            f"{value!r:.60} cannot be saved with the settings. Use finite numbers, text, lists and "
            "dictionaries with text as keys, or give it to gymnasium.register(..., kwargs=...)"
        )

    @pydantic.model_validator(mode="after")
    def _has_a_budget(self) -> Self:
        if self.total_steps is None and self.total_episodes is None:
            raise ValueError("Training needs a budget: set total_steps or total_episodes.")
        return self

    @classmethod
    def family(cls) -> str:
        """The algorithm's name or, for a subclass with none of its own, its parent's."""
        return cls.algorithm.partition("/")[0]

    @classmethod
    def tuned(cls, env: str, /, **changes: Any) -> Self:
        """The settings that the book found for an environment, with any changes."""
        known = tuned_settings(cls.family())
        if env not in known:
            raise InputError(
                f"There are no tuned settings for {cls.algorithm} on {env!r}."
                f"{did_you_mean(env, known)} It has them for: {', '.join(known) or 'nothing'}."
            )
        return cls(**{"env": env, **known[env], **changes})

    def __hash__(self) -> int:
        return hash(self.model_dump_json(exclude={"env_options"}))

    @property
    def copies(self) -> int:
        """How many environments each run steps at once."""
        return 1

    @property
    def samples(self) -> bool:
        """Whether the policy is scored by sampling its actions, and not greedily."""
        return False

    @property
    def on_cpu(self) -> bool:
        return getattr(self, "device", "cpu") == "cpu"

    def unused(self) -> dict[str, str]:
        """The settings that have no effect, each with the choice that switches it off."""
        return {}

    def make_task(self) -> Task:
        """The environment. An algorithm that cannot work with it raises InputError here."""
        return Task(self.env, self.env_options, self.action_bins, self.time_limit)

    def cost(self, task: Task) -> Cost:
        raise NotImplementedError

    def make_policy(
        self, task: Task, seeds: Sequence[int], network: NetworkFactory | None = None
    ) -> Policy:
        """An untrained policy for each seed."""
        raise NotImplementedError

    def learn(self, task: Task, policy: Any, envs: Envs, record: "Recorder") -> None:
        """Train the policy. Here `self` is a batch's settings: see `Settings.stack`."""
        raise NotImplementedError


def check_device(device: str) -> None:
    """Refuse a device that PyTorch cannot use on this machine."""
    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(f"device={device!r} cannot be used here ({reason}). Try 'cpu'.") from None
