"""Habits and slips of environments that other people write."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

import rlbook
from rlbook.envs.task import Task
from rlbook.errors import InputError
from tests.toys import Counter, odd

TWO, IMAGE = spaces.Discrete(2), spaces.Box(0, 255, (2, 2, 3), np.uint8)
SHORT = {"total_steps": 30, "eval_every": 0, "hidden": 4}


class Shop(Counter):
    """Keeps the list that it is given, and seeds NumPy's older generator."""

    def __init__(self, stock):
        super().__init__(event=None)
        self.stock = stock

    def reset(self, *, seed=None, options=None):
        np.random.RandomState(seed)
        self.stock[0] = 3
        return super().reset(seed=seed)

    def step(self, action):
        self.stock[0] -= 1
        return super().step(action)[0], 1.0, self.stock[0] <= 0, False, {}


gym.register("toy/Shop-v0", Shop)


def test_each_copy_has_its_own_options_and_a_seed_of_32_bits():
    config = rlbook.DQNConfig(env="toy/Shop-v0", env_options={"stock": [9]}, **SHORT)
    result = rlbook.train(config, seeds=2)
    assert result.final_returns.tolist() == [3, 3]
    assert config.env_options["stock"].pop() == 9
    assert result.config.env_options == {"stock": [9]}


@pytest.mark.parametrize(
    ("space", "observation"),
    [
        (spaces.MultiDiscrete([3, 3]), [3, 0]),
        (spaces.Dict(x=spaces.Discrete(3)), {"x": -1}),
        (spaces.Tuple([spaces.Discrete(3, start=5), TWO]), (4, 0)),
        (spaces.Tuple([TWO, TWO]), (1,)),
        (IMAGE, np.zeros((3, 2, 2))),
    ],
)
def test_an_observation_is_never_taken_for_another(space, observation):
    with pytest.raises(ValueError, match=r"outside|shape|shorter"):
        Task(odd(space, TWO)).encode(observation)


def test_numbers_are_not_forced_into_the_type_of_their_box():
    flat = Task(odd(IMAGE, TWO)).encode(np.full((2, 2, 3), [0.5, 300, 7]))
    assert flat.tolist() == [0.5, 300, 7] * 4


def test_an_observation_inside_its_space_is_flattened_as_gymnasium_does():
    pair = spaces.Tuple([spaces.MultiDiscrete([2, 3], start=[1, -1]), spaces.MultiBinary(2)])
    space = spaces.Dict([("z", IMAGE), ("a", pair), ("n", spaces.Box(0, 1, ()))], seed=0)
    task = Task(odd(space, TWO))
    for observation in (space.sample() for _ in range(20)):
        assert task.encode(observation).tolist() == spaces.flatten(space, observation).tolist()


def test_the_largest_float_is_no_bound_to_cut_into_bins():
    largest = np.finfo(np.float32).max
    with pytest.raises(InputError, match="needs bounded actions"):
        Task(odd(TWO, spaces.Box(-largest, largest, (1,))), action_bins=3)


def test_a_table_of_pictures_is_refused():
    env = odd(spaces.Box(0, 255, (84, 84, 3), np.uint8), TWO)
    with pytest.raises(InputError, match=r"over 10\^50977 entries"):  # 2 × 256^21168
        rlbook.train(rlbook.SarsaConfig(env=env))
