"""A reader's own networks and algorithms."""

import copy
import random

import numpy as np
import pytest
import torch
from torch import nn

import rlbook
from rlbook import DQNConfig, InputError
from rlbook.agents import algorithms
from rlbook.parts.config import AgentConfig

SHORT = {"total_steps": 60, "learning_starts": 20, "eval_every": 0, "batch_size": 8, "hidden": 4}


@pytest.fixture(autouse=True)
def forget_new_algorithms(monkeypatch):
    monkeypatch.setattr(AgentConfig, "algorithms", dict(algorithms()))


def test_using_an_agents_network_leaves_the_agent_alone():
    def network(n_in, n_out):
        return nn.Sequential(nn.BatchNorm1d(n_in), nn.Dropout(), nn.Linear(n_in, n_out))

    agent, x = rlbook.train(DQNConfig(**SHORT), network=network).agents[0], torch.eye(4)
    module, before = agent.network, agent.q_table(x.numpy())
    np.testing.assert_allclose(module(x).detach(), before)
    module.train()(x)
    np.testing.assert_array_equal(agent.q_table(x.numpy()), before)


def test_runs_may_share_frozen_layers_but_not_those_that_learn():
    shared = nn.Linear(4, 2)
    with pytest.raises(InputError, match="the same layers each time"):
        rlbook.train(DQNConfig(**SHORT), network=lambda *_: nn.Sequential(shared))
    assert rlbook.train(DQNConfig(**SHORT), network=lambda *_: copy.deepcopy(shared)).finished
    shared.requires_grad_(False)
    on_top = rlbook.train(
        DQNConfig(**SHORT), network=lambda _, n: nn.Sequential(shared, nn.Linear(2, n))
    )
    assert on_top.finished


def test_an_infinite_constant_is_not_divergence():
    def network(n_in, n_out):
        module = nn.Linear(n_in, n_out)
        module.register_buffer("high", torch.tensor([4.8, np.inf]))
        return module

    result = rlbook.train(DQNConfig(**SHORT), network=network)
    assert not result.diverged.any() and np.isfinite(result.evaluate(1)).all()


def test_global_generators_are_seeded_for_training_and_then_put_back():
    drawn = []

    class Drawing(DQNConfig):
        def learn(self, *parts):
            drawn.append((random.random(), np.random.rand()))  # noqa: NPY002
            super().learn(*parts)

    for seed in (0, 0, 1):
        random.random(), np.random.rand()  # noqa: NPY002
        before = random.getstate(), str(np.random.get_state())  # noqa: NPY002
        rlbook.train(Drawing(seed=seed, **SHORT))
        assert (random.getstate(), str(np.random.get_state())) == before  # noqa: NPY002
    assert drawn[0] == drawn[1] != drawn[2]


def test_a_subclass_is_not_mistaken_for_its_parent(tmp_path):
    class Unnamed(DQNConfig):
        alpha: float = 1.0

    class Named(DQNConfig):
        algorithm = "MyDQN"

    for n, config in enumerate([Unnamed(alpha=2, **SHORT), Named(**SHORT)]):
        loaded = rlbook.load(rlbook.train(config).save(tmp_path / str(n))).config
        assert (type(loaded), loaded.model_dump()) == (type(config), config.model_dump())
    assert Unnamed.tuned("CartPole-v1").lr == DQNConfig.tuned("CartPole-v1").lr
    rlbook.sweep(DQNConfig(**SHORT), {"lr": [0.1]}, seeds=1, out=tmp_path / "sweep")
    with pytest.raises(InputError, match="algorithm"):
        rlbook.sweep(Unnamed(**SHORT), {"lr": [0.1]}, seeds=1, out=tmp_path / "sweep")


def test_each_figure_is_averaged_over_the_updates_that_gave_it():
    class Reporting(rlbook.SarsaConfig):
        def learn(self, task, policy, envs, record):
            envs.start()
            reused = np.zeros(2)
            for step in record.steps():
                envs.step(np.zeros((2, 1), int))
                reused[:] = step, -step
                sometimes = {"late": step} if step in (310, 320) else {}
                record.update(reused, mean_step=0.7, **sometimes)

    result = rlbook.train(Reporting(total_steps=900, eval_every=300, eval_max_steps=2), seeds=2)
    assert result.curve("loss")[1].tolist() == [[149.5, 449.5, 749.5], [-149.5, -449.5, -749.5]]
    np.testing.assert_allclose(result.curve("mean_step")[1], 0.7)
    np.testing.assert_array_equal(result.curve("late")[1], [[np.nan, 315, np.nan]] * 2)
