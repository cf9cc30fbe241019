import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rlbook.envs.adapter import GymnasiumEnvs
from rlbook.envs.probes import PROBES
from rlbook.envs.simulated import SimulatedEnvs
from rlbook.envs.task import Task

# Each pushes the way that it is already moving, most of the time, to reach the goals and walls.
CASES = [
    ("CartPole-v1", None, lambda s: s[..., 2] + s[..., 3] > 0),
    ("MountainCar-v0", None, lambda s: 2 * (s[..., 1] > 0)),
    ("Acrobot-v1", None, lambda s: 2 * (s[..., 5] > 0)),
    ("Pendulum-v1", 5, lambda s: 4 * (s[..., 2] > 0)),
    ("Pendulum-v1", None, None),
]


@pytest.mark.parametrize(("env_id", "bins", "pump"), CASES)
def test_a_simulator_equals_gymnasium_step_for_step(env_id, bins, pump, monkeypatch):
    # The adapter keeps 32 bits of a seed, so only short seeds give both the same starts.
    monkeypatch.setattr("rlbook.envs.base.spawn_seed", lambda seed, _, copy: 2 * seed + copy)
    task, rng = Task(env_id, action_bins=bins), np.random.default_rng(0)
    ours, theirs = (
        task.make_envs([0, 1], 2),
        GymnasiumEnvs(task, [0, 1], 2, "train", task.time_limit),
    )
    assert isinstance(ours, SimulatedEnvs)
    np.testing.assert_allclose(ours.start(), theirs.start(), atol=1e-6)
    endings = np.zeros(2, int)
    for _ in range(520):
        if pump is None:
            a = rng.uniform(-3, 3, (2, 2, 1)).astype(np.float32)
        else:
            randomly = rng.random((2, 2)) < [0.02, 1]
            a = np.where(
                randomly, rng.integers(task.n_actions, size=(2, 2)), pump(ours.observation)
            )
        step = ours.step(a)
        for got, expected in zip(step, theirs.step(a), strict=True):
            np.testing.assert_allclose(got, expected, atol=1e-5)
        np.testing.assert_allclose(ours.observation, theirs.observation, atol=1e-5)
        endings += [step[2].sum(), step[3].sum()]
        # Two of these systems are chaotic, so rounding must not be left to build up.
        ours.states[:] = [env.unwrapped.state for env in theirs._envs]
    assert endings[1] > 0 and (endings[0] > 0) == (env_id != "Pendulum-v1")


def test_the_time_limits_are_gymnasiums():
    limits = [Task(env_id).time_limit for env_id, _, _ in CASES[:4]]
    assert limits == [500, 200, 500, 200]


def test_five_torques_are_evenly_spaced():
    assert np.ravel(Task("Pendulum-v1", action_bins=5).choices).tolist() == [-2, -1, 0, 1, 2]


def test_options_select_gymnasiums_own_environment():
    assert isinstance(Task("Pendulum-v1", {"g": 1.6}).make_envs([0]), GymnasiumEnvs)


def test_a_paused_simulator_stands_still():
    envs = Task("CartPole-v1").make_envs([0], 2)
    first = envs.start().copy()
    envs.paused[0, 0] = True
    s_next, r, _, _ = envs.step(np.ones((1, 2), int))
    assert (s_next == first).all(axis=-1).tolist() == [[True, False]]
    assert r.tolist() == [[0, 1]] and envs.episodes.steps.tolist() == [1]


@pytest.mark.parametrize("env_id", PROBES)
def test_a_probe_passes_gymnasiums_checker(env_id):
    check_env(gym.make(env_id).unwrapped, skip_render_check=True)
