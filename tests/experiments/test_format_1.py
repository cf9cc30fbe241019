"""Results that were saved in format version 1 still open whole, and act as they did then.

Never write one of format_1/ again: it stands for a file on a reader's disk. For a new kind of
agent, add it to KINDS and run `python -m tests.experiments.test_format_1`.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from torch import nn

import rlbook
from rlbook.agents import algorithms

FOLDER = Path(__file__).with_name("format_1")
BRIEF = {"seed": 3, "total_steps": 600, "eval_every": 300, "eval_episodes": 1}
SMALL = BRIEF | {"hidden": 4, "lr": 0.02}
SCALED = {"normalize_obs": True, "normalize_reward": True}
DQN = SMALL | {"learning_starts": 50, "batch_size": 16}
ROLLOUTS = SMALL | {"num_envs": 2, "rollout_steps": 50}
CLIFF = BRIEF | {"env": "CliffWalking-v1", "time_limit": 100}
KINDS = {
    "q-learning": ("q-learning", CLIFF),
    "double-q-learning": ("q-learning", CLIFF | {"double": True}),
    "sarsa-binned": ("sarsa", BRIEF | {"env": "CartPole-v1", "bins": (1, 2, 4, 4)}),
    "prediction": ("prediction", BRIEF | {"total_steps": 150, "env_options": {"length": 5}}),
    "dqn": ("dqn", DQN | {"keep_every": 300}),
    "dqn-scaled-binned": ("dqn", DQN | SCALED | {"env": "Pendulum-v1", "action_bins": 3}),
    "dqn-own-network": ("dqn", DQN),
    "reinforce": ("reinforce", SMALL),
    "a2c": ("a2c", ROLLOUTS),
    "ppo-categorical": ("ppo", ROLLOUTS),
    "ppo-gaussian-scaled": ("ppo", ROLLOUTS | SCALED | {"env": "Pendulum-v1"}),
}


def network_for(kind):
    def network(n_in, n_out):
        return nn.Sequential(nn.Linear(n_in, 4), nn.BatchNorm1d(4), nn.GELU(), nn.Linear(4, n_out))

    return network if kind.endswith("own-network") else None


def answers(agent, observations):
    """All that the agent can say about these observations."""
    said = {}
    for name in ("act", "value", "q_values", "probabilities", "gaussian"):
        try:
            said[name] = [np.asarray(getattr(agent, name)(s)).tolist() for s in observations]
        except rlbook.InputError:
            continue  # This kind of agent has none.
    return said


def agents_of(result):
    """Each run's final agent, and then those kept along the way."""
    return [*result.agents, *(one for step in result.kept_steps for one in result.agents_at(step))]


def test_every_algorithm_of_the_books_has_a_saved_result():
    ours = {name for name, kind in algorithms().items() if "rlbook.agents." in kind.__module__}
    assert ours <= {algorithm for algorithm, _ in KINDS.values()}


@pytest.mark.parametrize("kind", KINDS)
def test_it_opens_whole(kind):
    result = rlbook.load(FOLDER / kind, network_for(kind))
    record = json.loads((FOLDER / kind / "result.json").read_bytes())
    assert record["format_version"] == 1
    assert result.config.model_dump(mode="json").items() >= record["config"].items()
    opened = {}
    for k, (run, facts) in enumerate(zip(result.runs, record["runs"], strict=True)):
        assert vars(run).items() >= facts.items()
        for group, arrays in {"history": run.history, "final": run.state, **run.kept}.items():
            opened |= {f"{k}/{group}/{name}": values for name, values in arrays.items()}
    np.testing.assert_equal(
        opened, safetensors.numpy.load_file(FOLDER / kind / "arrays.safetensors")
    )
    assert np.isfinite(result.evaluate(1)).all()


@pytest.mark.parametrize("kind", KINDS)
def test_it_acts_as_it_did_when_it_was_trained(kind):
    result = rlbook.load(FOLDER / kind, network_for(kind))
    then = json.loads((FOLDER / f"{kind}.json").read_bytes())
    assert then["observations"]
    assert result.final_returns.tolist() == then["final_returns"]
    for agent, expected in zip(agents_of(result), then["answers"], strict=True):
        now = answers(agent, then["observations"])
        for name, values in expected.items():
            # Another processor rounds differently in about the seventh digit.
            np.testing.assert_allclose(now[name], values, rtol=1e-4, atol=1e-4, err_msg=name)


def is_clear(agent, s):
    """Whether the best action leads by so much that no rounding could change the choice."""
    said = answers(agent, [s])
    scores = [said[name][0] for name in ("q_values", "probabilities") if name in said]
    return all(np.diff(np.sort(each))[-1] > 1e-3 for each in scores)


def record(kind):
    """Save a result, and beside it what its agents said before they were ever saved."""
    algorithm, settings = KINDS[kind]
    result = rlbook.train(algorithms()[algorithm](**settings), network=network_for(kind))
    with result.task.make_env() as env:
        env.action_space.seed(0)
        seen = [env.reset(seed=0)[0]]
        while len(seen) < 60:
            s, _, terminal, cut, _ = env.step(env.action_space.sample())
            seen.append(env.reset()[0] if terminal or cut else s)
    distinct = np.unique(seen, axis=0)
    if "hidden" in settings:
        distinct = distinct[[all(is_clear(one, s) for one in agents_of(result)) for s in distinct]]
    observations = distinct[:: max(1, len(distinct) // 6)].tolist()
    said = [answers(agent, observations) for agent in agents_of(result)]
    result.save(FOLDER / kind)
    then = {"final_returns": result.final_returns.tolist(), "observations": observations}
    (FOLDER / f"{kind}.json").write_bytes(json.dumps(then | {"answers": said}).encode() + b"\n")


if __name__ == "__main__":
    for kind in KINDS:
        if not (FOLDER / kind).exists():
            record(kind)
