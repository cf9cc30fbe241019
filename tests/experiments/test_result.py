import json
import os
import shutil

import numpy as np
import pytest
import torch

import rlbook
from rlbook import InputError
from rlbook.parts.deep_q import QNetwork

CONFIG = rlbook.DQNConfig(total_steps=200, learning_starts=20, hidden=(8, 4), keep_every=100)
STATE = np.array([0.1, -0.2, 0.03, 0.4])


@pytest.fixture(scope="module")
def result():
    return rlbook.train(CONFIG, seeds=2)


@pytest.fixture
def saved(result, tmp_path):
    return result.save(tmp_path / "new" / "résultat un")


def test_a_result_opens_whole_and_acts_the_same(result, saved):
    loaded = rlbook.load(saved)
    assert loaded.config == CONFIG and loaded.summary() == result.summary()
    np.testing.assert_equal([vars(run) for run in loaded.runs], [vars(run) for run in result.runs])
    assert (loaded.agents[1].q_values(STATE) == result.agents[1].q_values(STATE)).all()
    assert (loaded.evaluate(3) == result.evaluate(3)).all()
    assert not loaded.config.replace(use_target=False).double


def test_an_agent_is_its_plain_network(result):
    agent = result.agents[1]
    q = agent.network(torch.tensor(STATE, dtype=torch.float32))
    assert agent.q_values(STATE) == pytest.approx(q.tolist(), abs=1e-6)
    assert agent.act(STATE) == q.argmax()
    episode = agent.play(seed=3)
    assert episode.actions == [agent.act(s) for s in episode.observations[:-1]]


def test_a_kept_agent_is_the_one_that_a_shorter_run_ends_with(result):
    assert result.kept_steps == [0, 100, 200]
    shorter = rlbook.train(CONFIG.replace(total_steps=100), seeds=2)
    np.testing.assert_equal(result.agents_at(100)[1].state, shorter.agents[1].state)
    assert (result.evaluate(2, at=100) == shorter.evaluate(2)).all()
    with pytest.raises(InputError, match=r"\[0, 100, 200\]"):
        result.agents_at(50)


@pytest.mark.parametrize("bad", [[1, 2], (STATE, {}), [np.nan] * 4, "left", None])
def test_a_bad_observation_is_explained(result, bad):
    with pytest.raises(InputError, match="not an observation of CartPole-v1"):
        result.agents[0].act(bad)


def test_curves_line_runs_up_and_leave_gaps(result):
    x, table = result.curve("episode_return")
    for row, history in zip(table, result.histories, strict=True):
        assert row[~np.isnan(row)].tolist() == history["episode_return"].tolist()
    assert x[0] == 1
    with pytest.raises(InputError, match="Did you mean 'eval_return'"):
        result.curve("eval_returns")


def test_a_users_network_is_asked_for_again(tmp_path):
    result = rlbook.train(CONFIG.replace(total_steps=30), network=QNetwork)
    path = result.save(tmp_path / "a")
    with pytest.raises(InputError, match="network="):
        rlbook.load(path)
    with pytest.raises(InputError, match="do not fit"):
        rlbook.load(path, network=lambda i, o: QNetwork(i, o, 7))
    loaded = rlbook.load(path, network=QNetwork)
    assert (loaded.agents[0].q_values(STATE) == result.agents[0].q_values(STATE)).all()


def test_nothing_is_replaced_unasked_and_other_files_never(result, saved):
    with pytest.raises(InputError, match="already holds a result"):
        result.save(saved)
    result.save(saved, overwrite=True)
    (saved / "notes.txt").write_text("mine")
    for path in (saved, saved / "notes.txt", saved / "notes.txt" / "a"):
        with pytest.raises(InputError, match=r"never replaced|not a folder"):
            result.save(path, overwrite=True)
    assert (saved / "notes.txt").read_text() == "mine"


def test_a_full_disk_loses_nothing_and_leaves_nothing(result, saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for path in (saved, saved.with_name("second")):
        with pytest.raises(InputError, match="No space left"):
            result.save(path, overwrite=True)
    assert list(saved.parent.iterdir()) == [saved]
    assert rlbook.load(saved).seeds == [0, 1]


def edit(**changes):
    def change(path):
        record = path / "result.json"
        record.write_text(json.dumps(json.loads(record.read_text()) | changes))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda path: (path / "result.json").unlink(), "has no result.json"),
        (lambda path: (path / "result.json").write_text("{"), "damaged"),
        (lambda path: (path / "result.json").write_text("[]"), "damaged"),
        (lambda path: (path / "arrays.safetensors").unlink(), "damaged"),
        (lambda path: os.truncate(path / "arrays.safetensors", 999), "copied in full"),
        (edit(format_version=2), "newer rlbook"),
        (edit(algorithm="sac"), "no algorithm 'sac'"),
        (edit(runs=[]), "damaged"),
        (edit(runs=[{"seed": 0}]), "damaged"),
        (edit(config={}), "damaged"),
    ],
)
def test_a_damaged_or_newer_result_is_explained(saved, damage, message):
    damage(saved)
    with pytest.raises(InputError, match=message):
        rlbook.load(saved)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_record_saved_again_on_windows_opens(saved, encoding):
    record = saved / "result.json"
    record.write_text(record.read_text(), encoding=encoding, newline="\r\n")
    assert rlbook.load(record).config == CONFIG


def test_a_result_that_is_zipped_or_nested_is_pointed_to(saved, tmp_path):
    with pytest.raises(InputError, match=r"Open one, such as .*résultat un"):
        rlbook.load(saved.parent)
    with pytest.raises(InputError, match="unpack it first"):
        rlbook.load(shutil.make_archive(tmp_path / "sent", "zip", saved))


@pytest.mark.parametrize("kind", [rlbook.QLearningConfig, rlbook.PredictionConfig])
def test_a_table_whose_environment_has_changed_is_explained(kind):
    config = kind(env="FrozenLake-v1", total_steps=10)
    larger = config.replace(env_options={"map_name": "8x8"})
    with pytest.raises(InputError, match="environment changed"):
        rlbook.Result(larger, rlbook.train(config).runs, 0).evaluate(1)


def test_a_negative_seed_for_evaluation_is_explained(result):
    with pytest.raises(InputError, match="seed should be"):
        result.evaluate(seed=-1)


def test_a_curve_has_the_steps_that_were_really_taken():
    config = rlbook.A2CConfig(num_envs=2, rollout_steps=40, total_steps=200, eval_every=100)
    result = rlbook.train(config.replace(eval_episodes=1))
    assert result.curve()[0].tolist() == result.curve("loss")[0].tolist() == [160, 240]
