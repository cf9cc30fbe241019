import gymnasium as gym
import numpy as np
import pytest
import safetensors.numpy
import torch
from pytest import approx

import rlbook
from rlbook import InputError, Normalised
from rlbook.parts.normaliser import Normaliser, ScaledReplay
from rlbook.parts.replay import StackedReplay

BOTH = {"normalize_obs": True, "normalize_reward": True, "eval_episodes": 2, "hidden": 8}
CONFIGS = [
    rlbook.PPOConfig(total_steps=512, rollout_steps=32, gamma=0.9, **BOTH),
    rlbook.DQNConfig(total_steps=300, learning_starts=50, batch_size=8, gamma=0.9, **BOTH),
]


class Scripted(gym.Env):
    """Observes (t, 100·t) and pays 1. It fails on step `fails`, if it gets that far."""

    observation_space = gym.spaces.Box(0, 1e4, (2,), np.float32)
    action_space = gym.spaces.Discrete(2)

    def __init__(self, fails=99, pays=1.0):
        self.fails, self.pays, self.resets = fails, pays, 0

    def reset(self, *, seed=None, options=None):
        self.t, self.resets = 0, self.resets + 1
        return np.zeros(2, np.float32), {}

    def step(self, action):
        self.t += 1
        return np.float32([self.t, 100 * self.t]), self.pays, self.t == self.fails, False, {}


def play(env, steps):
    env.reset(seed=0)
    return [env.step(0) for _ in range(steps)]


def same(a, b):
    return a.keys() == b.keys() and all(np.array_equal(a[name], b[name]) for name in a)


def test_each_run_and_feature_has_its_own_moments_of_the_live_steps_only():
    rng = np.random.default_rng(0)
    s, live = rng.normal(size=(30, 2, 4, 3)) * [1, 10, 100], rng.random((30, 2, 4)) < 0.5
    normaliser = Normaliser(2, 3, obs=True, reward=False)
    for pair in zip(s, live, strict=True):
        normaliser.add_observations(*pair)
    for k in range(2):
        count, mean, variance = (part[k, 0] for part in normaliser.moments["obs"])
        seen = s[:, k][live[:, k]]
        assert (count, mean, variance) == (len(seen), approx(seen.mean(0)), approx(seen.var(0)))


@pytest.mark.parametrize("ending", [{"time_limit": 2}, {}], ids=["time limit", "terminal"])
def test_the_running_return_starts_again_after_an_ending(ending):
    # Rewards 0, 1 in each episode, so the running return goes 0, 1, 0, 1.
    env = "rlbook/ProbeTimeLimit-v0" if ending else "rlbook/ProbeDiscount-v0"
    config = rlbook.A2CConfig(env=env, total_steps=128, gamma=0.5, **BOTH, **ending)
    state = rlbook.train(config).agents[0].state
    assert [
        state[f"normaliser.return_{part}"].item() for part in ("count", "mean", "variance")
    ] == (approx([128, 0.5, 0.25]))


def test_replay_scales_old_transitions_by_the_latest_statistics():
    normaliser = Normaliser(1, 1, obs=True, reward=True)
    buffer = ScaledReplay(StackedReplay(4, 1, [0]), normaliser)
    one = np.ones((1, 1))
    buffer.push(np.float32([[[5]]]), one.astype(int), 6 * one, np.float32([[[7]]]), one == 0)
    normaliser.add_observations(np.array([[[1.0], [5.0]]]), np.ones((1, 2), bool))
    normaliser.add_rewards(np.array([[0.0, 6.0]]), False, np.ones((1, 2), bool), 0.9)
    s, _, r, s_next, _ = buffer.sample(1)
    assert (s.item(), r.item(), s_next.item()) == approx((1, 2, 2))


@pytest.mark.parametrize("config", CONFIGS, ids=lambda config: config.algorithm)
class TestInTraining:
    def test_evaluation_and_acting_never_move_the_statistics(self, config):
        often, never = (rlbook.train(config.replace(eval_every=n)).agents[0] for n in (128, 0))
        assert same(often.state, never.state)
        assert often.state["normaliser.obs_count"].item() == config.total_steps + config.copies
        often.play()
        assert same({name: v[0] for name, v in often.policy.state().items()}, never.state)

    def test_scores_are_raw(self, config):
        result = rlbook.train(config.replace(reward_scale=7, eval_episodes=1))
        history = result.histories[0]
        assert history["episode_return"].tolist() == history["episode_length"].tolist()
        assert result.final_returns[0] in range(8, 501)

    def test_the_statistics_are_saved_and_used(self, config, tmp_path):
        result = rlbook.train(config)
        agent, loaded = result.agents[0], rlbook.load(result.save(tmp_path / "a")).agents[0]
        s = np.float32(agent.play().observations)
        assert np.array_equal(loaded.values(s), agent.values(s))
        greedy = loaded.network(torch.from_numpy(s)).argmax(dim=-1)
        assert greedy.tolist() == [agent.act(one) for one in s]
        inner = loaded.policy.network.plain()(torch.from_numpy(s))
        assert not torch.allclose(inner, loaded.network(torch.from_numpy(s)))

    def test_normalising_undoes_any_change_of_units(self, config):
        variants = {"a": config.replace(obs_scale=2**14), "b": config.replace(obs_scale=2**24)}
        variants["b"] = variants["b"].replace(reward_scale=1024)
        a, b = (result.agents[0] for result in rlbook.compare(variants, 1).values())
        s = a.play().observations
        assert a.values(s) == approx(b.values(s), rel=1e-3, abs=1e-3)


def test_train_dqn_refuses_what_a_students_train_step_cannot_do():
    from rlbook.parts import deep_q

    with pytest.raises(InputError, match="cannot honour normalize_obs=True"):
        rlbook.train_dqn(deep_q, rlbook.DQNConfig(normalize_obs=True))


def test_the_wrapper_agrees_with_gymnasiums_on_observations():
    ours = play(Normalised(gym.make("Acrobot-v1")), 100)
    theirs = play(gym.wrappers.NormalizeObservation(gym.make("Acrobot-v1")), 100)
    assert ours[-1][0] == approx(theirs[-1][0], abs=0.02)  # Theirs starts from a small prior.


def test_the_wrapper_by_hand():
    env = Normalised(Scripted(), gamma=0.5)
    observation, reward, _, _, info = play(env, 2)[-1]
    # The observations were 0, 1, 2 and the running returns 1, 1.5.
    assert observation == approx([1.5**0.5] * 2)
    assert env.observation_space.contains(observation)
    assert (reward, info["raw_reward"]) == (4, 1)


def test_a_reset_keeps_the_features_apart_and_restarts_the_return():
    env = Normalised(Scripted(), gamma=0.5)
    play(env, 2), play(env, 2)
    assert env.state()["normaliser.obs_mean"].ravel() == approx([1, 100])
    assert env.state()["normaliser.return_mean"] == approx(1.25)


@pytest.mark.parametrize(("fails", "flags"), [(3, (True, False)), (4, (False, True))])
def test_an_episode_is_reported_raw_and_a_failure_on_its_last_step_is_terminal(fails, flags):
    env = Normalised(gym.wrappers.TimeLimit(Scripted(fails), 3))
    *_, terminal, time_limit, info = play(env, 3)[-1]
    assert (terminal, time_limit) == flags
    assert (info["raw_episode"]["r"], info["raw_episode"]["l"], env.unwrapped.resets) == (3, 3, 1)


def test_eval_freezes_the_wrapper_and_train_thaws_it():
    env = Normalised(Scripted())
    play(env, 5)
    before = env.state()
    play(env.eval(), 9)
    assert same(env.state(), before)
    play(env.train(), 9)
    assert not same(env.state(), before)


def test_the_wrappers_statistics_can_be_saved_and_loaded():
    env = Normalised(Scripted())
    play(env, 5)
    fresh = Normalised(Scripted()).load(safetensors.numpy.load(safetensors.numpy.save(env.state())))
    ours, theirs = play(env.eval(), 3)[-1], play(fresh.eval(), 3)[-1]
    assert (ours[0].tolist(), ours[1]) == (theirs[0].tolist(), theirs[1])
    with pytest.raises(InputError, match="do not fit"):
        Normalised(gym.make("CartPole-v1")).load(env.state())


def test_the_wrapper_explains_what_it_cannot_take():
    with pytest.raises(InputError, match="FlattenObservation"):
        Normalised(gym.make("FrozenLake-v1"))
    assert Normalised(gym.make("FrozenLake-v1"), obs=False).reset(seed=0)[0] == 0
    with pytest.raises(InputError, match="one environment"):
        Normalised("CartPole-v1")
    with pytest.raises(InputError, match="gamma"):
        Normalised(Scripted(), gamma=2)
    with pytest.raises(InputError, match="a reward that is NaN"):
        play(Normalised(Scripted(pays=np.nan)), 1)


def test_a_scaled_agents_network_is_pytorch_all_through():
    config = rlbook.A2CConfig(total_steps=256, normalize_obs=True, obs_scale=3, normalize_clip=2)
    agent, x = rlbook.train(config).agents[0], torch.eye(4) / 10
    exported = torch.export.export(agent.network, (torch.zeros(4, 4),)).module()
    expected = np.array([agent.probabilities(s) for s in x.numpy()])
    assert exported(x).softmax(dim=-1).detach().numpy() == approx(expected, abs=1e-6)
    assert {"0.mean", "0.std"} <= agent.network.state_dict().keys()
    agent.network.double()(given := x.double().requires_grad_()).sum().backward()
    assert given.grad.abs().sum() > 0


def test_gymnasium_can_make_the_wrapper_again_from_its_spec():
    again = gym.make(Normalised(gym.make("CartPole-v1"), reward=False, clip=3).spec)
    assert again.reset(seed=0)[0].shape == (4,) and again.observation_space.high[0] == 3
