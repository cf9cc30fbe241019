"""What can be checked of an environment and an agent that nobody has seen before."""

import warnings
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env

from rlbook.course.assignments.scripted import TIME_LIMIT, Scripted
from rlbook.course.exercise import Case, Exercise, between, scenario
from rlbook.course.observing import plain
from rlbook.envs import probes
from rlbook.envs.inspection import play, same
from rlbook.envs.probes import GAMMA, MARGIN, STEPS, at, probe_env

TRIES = 3


def own(make_env: Any) -> gym.Env:
    env = make_env()
    if not isinstance(env, gym.Env):
        raise TypeError(f"make_env() returned a {type(env).__name__}, not a gymnasium.Env.")
    if type(env.unwrapped).__module__.startswith("gymnasium"):
        raise TypeError("This is one of Gymnasium's environments. The project needs your own.")
    return env


def spaces(make_env: Any) -> dict[str, bool]:
    env = own(make_env)
    seen, actions = env.observation_space, env.action_space
    return {
        "observations are a Box": isinstance(seen, gym.spaces.Box),
        "of float32 vectors": seen.dtype == np.float32 and len(seen.shape or ()) == 1,
        "actions are Discrete, from 0": isinstance(actions, gym.spaces.Discrete)
        and actions.start == 0,
    }


def passes_gymnasium(make_env: Any) -> str:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check_env(own(make_env).unwrapped, skip_render_check=True)
    return "no complaint"


def faults(make_env: Any) -> dict[str, int]:
    env = own(make_env)
    episodes = [play(env, seed, seed) for seed in range(10)]
    steps = [step for episode in episodes for step in episode]
    return {
        "observations outside the space": sum(s not in env.observation_space for s, *_ in steps),
        "rewards not finite": sum(not np.isfinite(r) for _, r, *_ in steps),
        "episodes still going after 1,000 steps": sum(not any(e[-1][2:]) for e in episodes),
    }


def repeats(make_env: Any) -> bool:
    env = own(make_env)
    first = [play(env, seed, seed) for seed in range(3)]
    return all(
        same(first[seed], play(again, seed, seed))
        for seed in range(3)
        for again in (env, own(make_env))
    )


def different_episodes(make_env: Any) -> int:
    env = own(make_env)
    usual = play(env, 0, 0)
    return sum(not same(usual, play(env, 0, actions)) for actions in range(1, 20))


def best_of_three(train: Any) -> float:
    """Every probe has one feature and two actions, which an agent could take for granted."""
    for seed in range(TRIES):
        env = Scripted(
            [0, (0, [-1, -1, 1], TIME_LIMIT)], n_states=1, n_actions=3, features=[[1, -1]]
        )
        env.observation_space = gym.spaces.Box(-1.0, 1.0, (2,), np.float32)
        env.reset(seed=0)
        action = train(env, STEPS, GAMMA, seed).act(np.array([1, -1], np.float32))
        got = np.array(plain(action), float).item()
        if got == 2:
            break
    return float(got)


def learns(name: str, probe: type[probes.Probe], *further: Case) -> Exercise:
    method, truth = probe.asks, probe.answers()
    margin = MARGIN if method == "value" else 0

    def best_try(train: Any) -> list[float]:
        # The one probe that knows its answer, in order to give an unlucky agent another seed.
        for seed in range(TRIES):
            agent = train(probe_env(probe), STEPS, GAMMA, seed)
            if not callable(getattr(agent, method, None)):
                kind = type(agent).__name__
                raise TypeError(f"train returned a {kind}, not an agent with `act` and `value`.")
            got = [np.array(plain(x), float).item() for x in at(getattr(agent, method), *truth)]
            if np.allclose(got, list(truth.values()), rtol=0, atol=margin):
                break
        return got

    given = (
        f"agent.{method} at the observations {list(truth)} of rlbook/{probe.__name__}-v0, after "
        f"train(env, {STEPS}, {GAMMA}, seed); it has {TRIES} seeds to come within {margin:.2g}"
    )
    case = scenario(given, best_try).gives(list(truth.values()), tol=margin)
    seconds = 20 * (1 + len(further))
    return Exercise(name, case, *further, of="train", points=2, seconds=seconds, hint=probe.hint)


EXERCISES = [
    Exercise(
        "env_interface",
        scenario("the environment's spaces", spaces).gives(
            {
                "observations are a Box": True,
                "of float32 vectors": True,
                "actions are Discrete, from 0": True,
            }
        ),
        scenario("gymnasium.utils.env_checker.check_env", passes_gymnasium).gives("no complaint"),
        of="make_env",
        points=2,
        hint="reset gives (s, info), and step gives (s_next, r, terminal, time_limit, info).",
    ),
    Exercise(
        "env_episodes",
        scenario("the faults in 10 episodes of random actions", faults).gives(
            {
                "observations outside the space": 0,
                "rewards not finite": 0,
                "episodes still going after 1,000 steps": 0,
            },
            hint="Clip observations or widen the Box, keep them float32, and add a time limit.",
        ),
        scenario(
            "how many of 19 other sequences of actions change the episode", different_episodes
        ).gives(between(1, 19), hint="The actions have no effect, so there is nothing to learn."),
        of="make_env",
        points=2,
    ),
    Exercise(
        "env_seeding",
        scenario("whether the same seed and actions give the same episode", repeats).gives(True),
        of="make_env",
        points=2,
        hint="Call `super().reset(seed=seed)`, draw only from `self.np_random`, and let `reset` "
        "set every part of the state.",
    ),
    learns("probe_reward", probes.ProbeReward),
    learns("probe_observation", probes.ProbeObservation),
    learns("probe_discount", probes.ProbeDiscount),
    learns(
        "probe_action",
        probes.ProbeAction,
        scenario(
            f"agent.act after train(env, {STEPS}, {GAMMA}, seed), where an observation has two "
            "features, three actions pay −1, −1 and 1, and the time limit is one step",
            best_of_three,
        ).gives(
            2,
            hint="Take the network's sizes from the environment's spaces, and reset after either "
            "kind of ending.",
        ),
    ),
    learns("probe_policy", probes.ProbePolicy),
    learns("probe_time_limit", probes.ProbeTimeLimit),
]
