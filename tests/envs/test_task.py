import dataclasses
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

import rlbook
from rlbook.envs.task import Task
from rlbook.errors import InputError
from tests.toys import COUNTER, Counter, odd

BOX = spaces.Box(-1, 1, (2,))


def steps(n, time_limit=None, **options):
    envs = Task(COUNTER, options, time_limit=time_limit).make_envs([0])
    envs.start()
    return envs, [[x.item() for x in envs.step(np.zeros((1, 1), int))] for _ in range(n)]


@pytest.mark.parametrize(
    ("event", "limit", "flags"),
    [
        ("terminal", None, [True, False]),
        ("cut", None, [False, True]),
        (None, 3, [False, True]),
        ("terminal", 3, [True, False]),
        ("both", None, [True, False]),
    ],
)
def test_the_two_endings_are_kept_apart_and_termination_wins(event, limit, flags):
    envs, rows = steps(3, limit, event=event)
    assert rows == [[1, 1, False, False], [2, 1, False, False], [3, 1, *flags]]
    assert envs.observation.item() == 0


def test_there_is_no_dummy_step_and_episodes_are_recorded():
    envs, rows = steps(20, reward=-2.0)
    assert [row[0] for row in rows[:7]] == [1, 2, 3, 1, 2, 3, 1]
    (episodes,) = envs.episodes.by_run()
    assert episodes[:, :3].tolist() == [[3 * n, -6, 3] for n in range(1, 7)]
    assert (episodes[:, 3] > 0).all()


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ("raise", r"toy/Counter-v0 \(event='raise'\) failed while stepping"),
        ("raise", "ZeroDivisionError: no stock left"),
        ("raise", r"Counter.step, line \d+ of toys.py: raise ZeroDivisionError"),
        ("nan state", "an observation that is NaN"),
        ("nan reward", "a reward that is NaN"),
    ],
)
def test_a_faulty_environment_is_named(event, message):
    with pytest.raises(InputError, match=message):
        steps(3, event=event)


@pytest.mark.parametrize(
    ("observations", "actions", "bins"),
    [
        (spaces.Discrete(4, start=2), spaces.Discrete(3, start=-1), None),
        (
            spaces.Dict(a=BOX, b=spaces.Discrete(3)),
            spaces.MultiDiscrete([2, 3], start=[5, 0]),
            None,
        ),
        (spaces.Tuple([spaces.MultiBinary(3), BOX]), spaces.MultiBinary(2), None),
        (spaces.Box(0, 255, (2, 2, 3), np.uint8), spaces.Box(1, 4, (2,)), 3),
        (spaces.Box(-1, 1, ()), spaces.Box(-1, 1, (1,), np.int64), None),
    ],
)
def test_odd_spaces_train_and_act_in_their_own_terms(observations, actions, bins):
    env = odd(observations, actions)
    config = rlbook.DQNConfig(
        env=env, action_bins=bins, total_steps=40, learning_starts=5, hidden=8
    )
    (agent,) = rlbook.train(config).agents
    assert actions.contains(agent.act(observations.sample()))
    assert all(actions.contains(choice) for choice in agent.task.choices)


def test_an_offset_discrete_space_offers_all_its_actions():
    assert Task(odd(BOX, spaces.Discrete(3, start=-1))).choices == [-1, 0, 1]


def test_module_and_id_imports_the_module(tmp_path, monkeypatch):
    line = "import gymnasium; gymnasium.register('Mine-v0', 'tests.toys:Counter')"
    (tmp_path / "my_envs.py").write_text(line)
    monkeypatch.syspath_prepend(tmp_path)
    assert Task("my_envs:Mine-v0").obs_dim == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Cartpole-v1"], "Did you mean 'CartPole-v1'"),
        (["CartPole"], "Did you mean 'CartPole-v1'"),
        (["Taxi-v3"], "Did you mean 'Taxi-v4'"),
        (["nowhere:A-v0"], "No module named 'nowhere'"),
        (["CartPole-v1", {"size": 1}], "unexpected keyword argument 'size'"),
        (["CartPole-v1", None, 3], "action_bins cuts up continuous actions"),
        ([odd(spaces.Sequence(BOX), BOX)], "cannot be flattened"),
        ([odd(spaces.Box(0, 1, (0,)), BOX)], "cannot be flattened"),
        ([odd(4, BOX)], "one of gymnasium.spaces"),
        ([odd(BOX, spaces.Box(-np.inf, np.inf, (1,), np.int64))], "the limit is 10,000"),
        (["CartPole-v1", {"max_episode_steps": 0}], "no steps at all"),
        ([odd(BOX, spaces.Tuple([BOX]))], "Agents take Discrete"),
        ([odd(BOX, spaces.Box(-np.inf, 0, (1,))), None, 3], "bounded"),
        ([odd(BOX, spaces.Box(0, 1, (30,))), None, 3], "the limit is 10,000"),
    ],
)
def test_an_unusable_environment_is_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        Task(*arguments)


ZERO = np.zeros(1, np.float32)


def counter_with(**methods):
    name = f"toy/Changed{len(gym.registry)}-v0"
    gym.register(name, type("Changed", (Counter,), methods))
    return rlbook.DQNConfig(env=name, total_steps=5, hidden=4, eval_episodes=1)


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"__init__": lambda self: None}, "being made: .* 'observation_space'"),
        ({"reset": lambda self: ZERO}, r"reset\(self, \*, seed=None"),
        ({"step": lambda self, a: (ZERO, 1.0, False, {})}, "terminated, truncated, info"),
        ({"step": lambda self, a: sys.exit()}, "stepping: SystemExit"),
        ({"close": lambda self: 1 / 0}, "ZeroDivisionError"),
    ],
)
def test_a_beginners_mistake_in_an_environment_is_explained(methods, message):
    with pytest.raises(InputError, match=message):
        rlbook.train(counter_with(**methods))


def test_an_episode_keeps_each_observation_of_an_environment_that_reuses_its_array():
    def step(self, action, reused=ZERO.copy()):  # noqa: B008
        reused[:], *rest = Counter.step(self, action)
        return reused, *rest

    episode = rlbook.train(counter_with(step=step)).agents[0].play()
    assert np.ravel(episode.observations).tolist() == [0, 1, 2, 3]


def test_gymnasiums_word_for_no_time_limit_is_understood():
    options = {"max_episode_steps": -1}
    config = rlbook.QLearningConfig(
        env="MountainCar-v0", env_options=options, total_steps=1, eval_max_steps=210, gamma=0
    )
    result = rlbook.train(config.replace(eval_episodes=1))
    assert result.final_returns.tolist() == [-210]
    assert len(result.agents[0].play().rewards) == 210


def test_a_familiar_id_that_was_registered_again_is_not_simulated(monkeypatch):
    moon = dataclasses.replace(gym.spec("Pendulum-v1"), kwargs={"g": 1.6})
    assert Task("Pendulum-v1").simulated
    monkeypatch.setitem(gym.registry, "Pendulum-v1", moon)
    assert not Task("Pendulum-v1").simulated


def test_a_table_takes_observations_of_a_narrow_type():
    env = odd(spaces.MultiDiscrete([3, 2], np.uint8), spaces.Discrete(2))
    result = rlbook.train(rlbook.QLearningConfig(env=env, total_steps=30))
    assert result.agents[0].state["visits"].sum() == 30


def test_numpys_numbers_are_options_like_any_other():
    options = {"a": np.arange(2), "b": (np.float32(0.5), {"c": np.int64(3)})}
    config = rlbook.DQNConfig(env_options=options)
    assert config.env_options == {"a": [0, 1], "b": [0.5, {"c": 3}]}


@pytest.mark.parametrize("value", [np.inf, [np.nan], {1: 2}, {1}, b"a", len])
def test_an_option_that_saving_would_change_is_refused(value):
    with pytest.raises(InputError, match="cannot be saved with the settings"):
        rlbook.DQNConfig(env_options={"a": value})
