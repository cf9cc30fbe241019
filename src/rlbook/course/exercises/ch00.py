"""Checks for the code exercises of chapter 0."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym

from rlbook.course.exercise import Exercise, between, scenario

# Action 1 is down and action 2 is right. This route goes round the holes.
LAKE_ROUTE = {0: 1, 4: 1, 8: 2, 9: 1, 13: 2, 14: 2}


def _cliff_edge(state: int) -> int:
    """Up, eleven steps to the right, and down."""
    return {36: 0, 35: 2}.get(state, 1)


def _same_start(episode_return: Callable[..., float]) -> bool:
    def first_observation(seed: int) -> Any:
        seen = []

        def push_left(s: Any) -> int:
            seen.append(s.tolist())
            return 0

        episode_return(gym.make("CartPole-v1"), push_left, seed)
        return seen[0]

    return bool(first_observation(0) == first_observation(0) != first_observation(4))


def _mean_return(policy: Callable[[Any], int]) -> float:
    env, steps = gym.make("CartPole-v1"), 0
    for seed in range(20):
        s, over = env.reset(seed=seed)[0], False
        while not over:
            s, _, terminal, time_limit, _ = env.step(int(policy(s)))
            steps, over = steps + 1, terminal or time_limit
    return steps / 20


EXERCISES = [
    Exercise(
        "0.6",
        scenario(
            "the shortest way across FrozenLake-v1, where only the last step pays",
            lambda f: f(gym.make("FrozenLake-v1", is_slippery=False), LAKE_ROUTE.get, 0),
        ).gives(
            1,
            {
                "The last reward is left out, or the policy never sees the newest observation.": 0,
                "This counts the steps. Add up the rewards.": 6,
            },
        ),
        scenario(
            "thirteen steps along the edge of CliffWalking-v1, at −1 each",
            lambda f: f(gym.make("CliffWalking-v1"), _cliff_edge, 0),
        ).gives(-13, {"Only the last reward is kept.": -1}),
        scenario(
            "walking right on that edge, in an episode with a time limit of five steps",
            lambda f: f(gym.make("CliffWalking-v1", max_episode_steps=5), _cliff_edge, 0),
        ).gives(-5, {"The loop goes on after the time limit. Either flag ends an episode.": -13}),
        scenario("whether the seed decides where CartPole starts", _same_start).gives(
            True, {"The seed does not reach env.reset. A seed of 0 counts too.": False}
        ),
        hint="Give the policy the newest observation at each step, and stop at either flag.",
    ),
    Exercise(
        "0.7",
        scenario("the mean return of 20 episodes of CartPole-v1", _mean_return).gives(
            between(475, 500)
        ),
        hint="Push towards where the pole is about to be: use its angular speed and its angle.",
    ),
]
