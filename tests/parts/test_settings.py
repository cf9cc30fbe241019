import numpy as np
import pytest

from rlbook import DQNConfig, InputError
from rlbook.agents import algorithms
from rlbook.parts.tuned import tuned_settings


def test_the_defaults_are_those_that_the_assignment_promises():
    promised = {
        "env": "CartPole-v1", "total_steps": 50_000, "gamma": 0.99, "lr": 5e-4, "batch_size": 128,
        "buffer_size": 50_000, "learning_starts": 1_000, "train_every": 1, "use_target": True,
        "target_update_every": 500, "double": True, "eps_start": 1.0, "eps_end": 0.01,
        "eps_decay_steps": 10_000, "hidden": 128, "seed": 0, "replay": True, "action_bins": None,
    }  # fmt: skip
    assert DQNConfig().model_dump(include=set(promised)) == promised


def test_dependent_defaults_follow_through_replace():
    config = DQNConfig(lr=1e-3)
    assert not config.replace(use_target=False).double
    assert config.replace(tau=0.01).target_update_every == 1
    assert config.replace(total_episodes=5).total_steps is None
    assert config.replace(seed=1).lr == 1e-3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gama": 0.9}, "no setting 'gama'. Did you mean 'gamma'"),
        ({"gamma": 1.5}, "gamma=1.5 is not allowed: it should be less than or equal to 1"),
        ({"lr": float("nan")}, "lr=nan is not allowed"),
        ({"max_grad_norm": float("inf")}, "max_grad_norm=inf is not allowed"),
        ({"batch_size": 2.5}, "batch_size=2.5 is not allowed"),
        ({"batch_size": True}, "not an on/off setting"),
        ({"hidden": (64, 0)}, "each from 1 to"),
        ({"hidden": "wide"}, "a width such as 64"),
        ({"loss": "l1"}, "'squared' or 'huber'"),
        ({"use_target": False, "double": True}, "double=True needs use_target=True"),
        ({"window": 8}, "set replay=False"),
        ({"eps_rate": 0.1}, "eps_schedule='episode'"),
        ({"total_steps": None}, "needs a budget"),
        ({"total_episodes": -1}, "total_episodes=-1 is not allowed"),
        ({"env_options": {"f": object()}}, "env_options="),
    ],
)
def test_a_bad_setting_gets_one_clear_message(settings, message):
    with pytest.raises(InputError, match=message):
        DQNConfig(**settings)


@pytest.mark.parametrize("typed", [[64, 32], "64,32", "(64, 32)", "64x32", np.array([64, 32])])
def test_widths_as_people_type_them(typed):
    assert DQNConfig(hidden=typed).hidden == (64, 32)


def test_values_as_people_type_them():
    config = DQNConfig(total_steps=5e4, seed=np.int64(3), loss="Huber", hidden="64", replay="off")
    assert config == DQNConfig(seed=3, loss="huber", hidden=64, replay=False)


def test_settings_are_frozen_and_hashable():
    with pytest.raises(InputError, match=r"config.replace\(lr=0.1\)"):
        DQNConfig().lr = 0.1
    assert len({DQNConfig(), DQNConfig(), DQNConfig(lr=0.1)}) == 2


@pytest.mark.parametrize("kind", algorithms().values())
def test_every_setting_has_help_and_every_tuned_setting_is_valid(kind):
    assert all(kind.describe(name).help.endswith(".") for name in kind.model_fields)
    for env in tuned_settings(kind.algorithm):
        assert kind.tuned(env, seed=5).model_dump(include={"env", "seed"}) == {
            "env": env,
            "seed": 5,
        }
    with pytest.raises(InputError, match="no tuned settings"):
        kind.tuned("Pong-v0")


def test_another_librarys_name_points_to_ours():
    with pytest.raises(InputError, match="Did you mean 'rollout_steps'"):
        algorithms()["ppo"](n_steps=8)
