"""Stand-ins that make an agent's behaviour exact enough to work out by hand."""

from collections.abc import Callable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from rlbook.course.exercise import about

TERMINAL, TIME_LIMIT, BOTH = "terminal", "time limit", "both"

INTEGERS = (
    "This input holds integers. `np.zeros_like` or a copy of it does too, and rounds whatever is "
    "stored there: use `np.zeros(shape)`."
)
NO_FUTURE = "Nothing follows a terminal state: the target is the reward alone."
ONE_ACTION = (
    "Every call gives the same action. Either it never explores, or each call seeds a generator "
    "afresh. Draw from `rng`."
)

# (the next state, the reward or a reward for each action, how the episode ends or "")
Step = tuple[int, Any, str]


class Scripted(gym.Env):
    """Plays the same episodes over and over, whatever the agent does, and notes its actions.

    Each episode is its first state followed by its steps. The observation is the state's number,
    or `features[state]` if given.
    """

    def __init__(
        self, *episodes: Sequence[Any], n_states: int, n_actions: int = 1, features: Any = None
    ) -> None:
        self.episodes = episodes
        self.features = None if features is None else np.asarray(features, np.float32)
        self.action_space = gym.spaces.Discrete(n_actions)
        self.observation_space = (
            gym.spaces.Discrete(n_states)
            if self.features is None
            else gym.spaces.Box(-np.inf, np.inf, self.features.shape[1:])
        )
        self.actions: list[int] = []
        self.luck: list[float] = []  # a draw from the environment's generator at each reset
        self.to_come: list[Step] = []
        self.finished = 0

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        self.luck.append(self.np_random.random())
        first, *self.to_come = self.episodes[self.finished % len(self.episodes)]
        return self._observation(first), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        if not self.to_come:
            raise RuntimeError(
                "step() was called after the episode had ended. A terminal state and a time "
                "limit both end it, and the next episode needs a reset()."
            )
        s_next, reward, ending = self.to_come.pop(0)
        self.actions.append(int(action))
        self.finished += bool(ending)
        paid = float(reward[int(action)] if np.ndim(reward) else reward)
        flags = ending in (TERMINAL, BOTH), ending in (TIME_LIMIT, BOTH)
        return self._observation(s_next), paid, *flags, {}

    def _observation(self, state: int) -> Any:
        return state if self.features is None else self.features[state].copy()


DRAWS = 3_000


def shares(draw: Callable[[], Any], n_actions: int) -> list[float]:
    """How often each action comes up in `DRAWS` calls."""
    drawn = [int(draw()) for _ in range(DRAWS)]
    return [drawn.count(action) / DRAWS for action in range(n_actions)]


def near_shares(*chances: float) -> list[Any]:
    """Expect these shares, within 6.5 standard errors: bad luck is rarer than one in a billion."""
    return [
        about(chance, round(6.5 * (chance * (1 - chance) / DRAWS) ** 0.5, 3)) for chance in chances
    ]


def endings(*marks: str) -> tuple[np.ndarray, np.ndarray]:
    """A rollout's `terminal` and `time_limit` flags, from how each of its steps ends."""
    terminal = np.isin(marks, [TERMINAL, BOTH])
    return terminal, np.isin(marks, [TIME_LIMIT, BOTH])
