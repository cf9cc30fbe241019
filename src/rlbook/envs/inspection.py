"""A check of a new environment: Gymnasium's own, and then what a learner needs beyond it."""

import copy
import re
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.utils import env_checker

from rlbook.envs.adapter import blamed_on
from rlbook.envs.lookup import find_spec
from rlbook.envs.report import Finding, Report
from rlbook.errors import InputError

MAX_STEPS = 1_000_000  # in all the random episodes together
# Beyond these sizes, or below their inverses, a network with the usual settings learns badly.
LARGE_OBSERVATION, LARGE_REWARD = 50, 100


class Step(NamedTuple):
    s: Any
    r: float = 0.0
    terminal: bool = False
    time_limit: bool = False


Episode = list[Step]  # It starts with the observation from `reset`.


def check_env(
    env: gym.Env | str | Callable[..., gym.Env],
    episodes: int = 20,
    max_steps: int = 1_000,
    **options: Any,
) -> Report:
    """Look for the usual mistakes in an environment, its class, or its registered id.

    Runs Gymnasium's checker, and then plays random `episodes` of at most `max_steps`. `options` go
    to the class or to `gymnasium.make`. The report prints as a table, and is true if none failed.
    """
    whole = isinstance(episodes, int) and isinstance(max_steps, int)
    if not whole or episodes < 2 or not 1 <= max_steps <= MAX_STEPS // episodes:
        raise InputError(
            f"check_env plays 2 or more episodes, of at most {MAX_STEPS:,} steps in all, but got "
            f"episodes={episodes!r} and max_steps={max_steps!r}."
        )
    with ExitStack() as stack:
        if isinstance(env, gym.Env) and options:
            raise InputError(f"This environment is already made, so it cannot take {options}.")
        made = env if isinstance(env, gym.Env) else stack.enter_context(_make(env, options))
        findings = {"Gymnasium": _gymnasium(made)}
        try:
            played = [play(made, seed, seed, max_steps) for seed in range(episodes)]
            findings["observations"] = _observations(made, played)
            findings["rewards"] = _rewards(played)
            findings["endings"] = _endings(played, max_steps)
            findings["seeding"] = _seeding(made, played, max_steps)
            if findings["seeding"].status == "passed":
                findings["actions"] = _actions(made, played, max_steps)
        except Exception as error:
            findings["random play"] = Finding("failed", f"{type(error).__name__}: {error}")
    return Report(findings)


def play(env: gym.Env, seed: int, actions: int, max_steps: int = 1_000) -> Episode:
    """One episode from `seed`, of the random actions that the seed `actions` gives."""
    space = copy.deepcopy(env.action_space)
    space.seed(actions)
    steps = [Step(copy.deepcopy(env.reset(seed=seed)[0]))]
    while len(steps) <= max_steps and not (steps[-1].terminal or steps[-1].time_limit):
        s, r, terminal, time_limit, _ = env.step(space.sample())
        steps.append(Step(copy.deepcopy(s), float(r), bool(terminal), bool(time_limit)))
    return steps


def same(one: Episode, other: Episode) -> bool:
    """Whether two episodes agree in every observation, reward and flag."""
    try:
        np.testing.assert_equal(one, other)  # It looks inside dictionaries, and NaN equals NaN.
    except AssertionError:
        return False
    return True


def _make(source: Any, options: dict[str, Any]) -> gym.Env:
    with blamed_on(getattr(source, "__name__", source), "being made"):
        if isinstance(source, str):
            return gym.make(find_spec(source), disable_env_checker=True, **options)
        env = source(**options) if callable(source) else source
    if not isinstance(env, gym.Env):
        raise InputError(
            "check_env takes a gymnasium.Env, a class or function that makes one, or a registered "
            f"id, but got {env!r:.60}."
        )
    return env


def _gymnasium(env: gym.Env) -> Finding:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            env_checker.check_env(env.unwrapped, skip_render_check=True, skip_close_check=True)
        except Exception as error:
            return Finding("failed", f"{type(error).__name__}: {error}")
    said = dict.fromkeys(re.sub(r"\x1b\[\d+m|WARN: ", "", str(w.message)) for w in caught)
    if said:
        return Finding("warning", " ".join(said))
    return Finding("passed", "Its own checker has no complaint.")


def _observations(env: gym.Env, played: list[Episode]) -> Finding:
    space: Any = env.observation_space
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Gymnasium's checker has already spoken of types.
        for n, episode in enumerate(played):
            for t, step in enumerate(episode):
                if step.s not in space:
                    seen = f"After {t} steps from seed {n}, {step.s!r:.100} is not in {space}."
                    return Finding("failed", f"{seen} Check its range, shape and dtype.")
    if not space.is_np_flattenable:
        return Finding("failed", f"{space} cannot be flattened to a vector of fixed length.")
    flat = [gym.spaces.flatten(space, step.s) for episode in played for step in episode]
    size = np.abs(np.array(flat, float)).max(axis=0)
    if not np.isfinite(size).all():
        return Finding("failed", "An observation holds an infinity.")
    odd = np.flatnonzero((size > LARGE_OBSERVATION) | ((size > 0) & (size < 1 / LARGE_OBSERVATION)))
    if odd.size:
        seen = f"The size of number {odd[0]} is at most {size[odd[0]]:.3g}."
        return Finding("warning", f"{seen} Scale it to about 1, or set normalize_obs=True.")
    return Finding("passed", f"All are in their space. The largest size is {size.max():.3g}.")


def _rewards(played: list[Episode]) -> Finding:
    r = np.array([step.r for episode in played for step in episode[1:]])
    returns = [sum(step.r for step in episode) for episode in played]
    if not np.isfinite(r).all():
        return Finding("failed", "A reward is NaN or infinite.")
    if np.ptp(returns) == 0 and np.ptp(r) == 0:
        seen = f"Every random episode returned {returns[0]:.3g}, so none looks better than another."
        return Finding("warning", f"{seen} Try easier starts, or a reward for getting closer.")
    seen = f"From {r.min():.3g} to {r.max():.3g}. Random play returns {np.mean(returns):.4g}."
    if not 1 / LARGE_REWARD <= np.abs(r).max() <= LARGE_REWARD:
        return Finding("warning", f"{seen} Bring them near 1, with reward_scale for instance.")
    return Finding("passed", seen)


def _endings(played: list[Episode], max_steps: int) -> Finding:
    terminal = sum(episode[-1].terminal for episode in played)
    endless = sum(not (episode[-1].terminal or episode[-1].time_limit) for episode in played)
    lengths = {len(episode) - 1 for episode in played}
    if endless:
        seen = f"{endless} of {len(played)} episodes were still going after {max_steps:,} steps."
        return Finding("warning", f"{seen} Register it with max_episode_steps, or set time_limit.")
    if terminal == len(played) and len(lengths) == 1 and min(lengths) > 1:
        return Finding(
            "warning",
            f"Every episode is terminal after exactly {min(lengths)} steps. If that is only a time "
            "limit, return it as truncated. If it is a real end, let the agent see the time left.",
        )
    limited = len(played) - terminal
    return Finding("passed", f"{terminal} at a terminal state, {limited} at a time limit.")


def _seeding(env: gym.Env, played: list[Episode], max_steps: int) -> Finding:
    # Backwards, so that each episode follows another than it did before.
    for seed in reversed(range(min(len(played), 5))):
        if not same(played[seed], play(env, seed, seed, max_steps)):
            return Finding(
                "failed",
                "The same seed and actions gave two different episodes. Take off any wrapper that "
                "keeps running statistics. Call "
                "super().reset(seed=seed), draw only from self.np_random, and let reset set every "
                "part of the state.",
            )
    return Finding("passed", "The same seed and actions give the same episode.")


def _actions(env: gym.Env, played: list[Episode], max_steps: int) -> Finding:
    for seed, episode in enumerate(played):
        if not same(episode, play(env, seed, seed + len(played), max_steps)):
            return Finding("passed", "Other actions give another episode.")
    return Finding("warning", "Other random actions changed nothing. Does step use its action?")
