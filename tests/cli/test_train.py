import json
import os
import signal
import subprocess
import sys
import tempfile
from unittest.mock import Mock

import pytest
from PIL import Image

import rlbook
from rlbook.cli.app import main
from rlbook.experiments import training

SHORT = ["--set", "total_steps=1e2", "--set", "learning-starts=40", "--set", "hidden=8,4"]


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs the command, and gives its exit status or error message, and its standard output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["rlbook", *words])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, capsys.readouterr().out

    return command


def test_json_is_one_object(run):
    status, out = run("train", "DQN", "--seeds", "2", "--json", "--out", "a", *SHORT)
    facts = json.loads(out)
    assert status == 0 and facts["config"]["hidden"] == [8, 4]
    assert (facts["seeds"], facts["env_steps"], facts["updates"]) == ([0, 1], 100, 60)
    assert facts["final_returns"] == rlbook.load("a").final_returns.tolist()


def test_a_diverged_run_is_null(run):
    huge = ["--env", "tests.toys:toy/Counter-v0", "--set", 'env_options={"reward": 1e30}']
    assert json.loads(run("train", "dqn", "--json", *huge, *SHORT)[1])["final_returns"] == [None]


def test_set_overrides_tuned(run):
    config = json.loads(run("train", "dqn", "--tuned", "--json", *SHORT)[1])["config"]
    assert config["lr"] == rlbook.DQNConfig.tuned("CartPole-v1").lr and config["hidden"] == [8, 4]


def test_one_option_of_the_environment_can_be_set_with_no_quotes(run):
    words = ["--set", 'env_options={"at": 4}', "--set", "env_options.reward=2", *SHORT]
    out = run("train", "dqn", "--json", "--env", "tests.toys:toy/Counter-v0", *words)[1]
    assert json.loads(out)["final_returns"] == [8]


def test_a_result_that_cannot_be_saved_where_asked_is_kept_elsewhere(run, monkeypatch, tmp_path):
    train = training.train

    def train_while_the_name_is_taken(*args, **options):
        (tmp_path / "a").write_text("mine")
        return train(*args, **options)

    monkeypatch.setattr(training, "train", train_while_the_name_is_taken)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    error, _ = run("train", "dqn", "--out", "a", *SHORT)
    (spare,) = tmp_path.glob("rlbook-result-*")
    assert str(spare) in error and rlbook.load(spare).finished


def test_running_out_of_memory_is_said_in_words(run, monkeypatch):
    monkeypatch.setattr(training, "train", Mock(side_effect=MemoryError))
    assert run("train", "dqn")[0] == "Error: the machine ran out of memory."


def test_play_scores_and_draws(run):
    assert "Final return" in run("train", "dqn", "--out", "a", *SHORT)[1]
    status, out = run("play", "a", "--episodes", "3", "--gif", "a.gif")
    assert status == 0 and f"{rlbook.load('a').evaluate(3).mean():.5g}" in out
    with Image.open("a.gif") as gif:
        assert gif.n_frames > 1
    assert "already exists" in run("play", "a", "--gif", "a.gif")[0]
    assert "already holds a result" in run("train", "dqn", "--out", "a")[0]


def test_help_after_an_algorithm_lists_its_settings(run):
    assert "gamma=0.99" in run("train", "dqn", "--help")[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train dnq", "Did you mean 'dqn'"),
        ("train dqn --env Cartpole", "Did you mean 'CartPole-v1'"),
        ("train dqn --set gama=1", "Did you mean 'gamma'"),
        ("train dqn --set lr=nan", "lr='nan' is not allowed"),
        ("train dqn --set lr=NaN", "lr=nan is not allowed"),
        ("train dqn --set lr=0,001", "lr='0,001' is not allowed"),
        ("train dqn --set lr", "NAME=VALUE"),
        ("train dqn --set self=1", "no setting 'self'"),
        ("train dqn --env Pendulum-v1", "action_bins"),
        ("train dqn --seeds 0", "seeds should be"),
        ("play nowhere", "no such folder"),
    ],
)
def test_bad_input_gets_one_line(run, words, message):
    error, out = run(*words.split())
    assert error.startswith("Error: ") and message in error and "\n" not in error and not out


def test_help_imports_nothing_heavy():
    program = "import sys, rlbook.cli.app; assert not {'torch', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_saves_an_unfinished_result(tmp_path, jobs):
    (tmp_path / "chatty.py").write_text(
        "import gymnasium\n"
        "from gymnasium.envs.classic_control import CartPoleEnv\n"
        "class Chatty(CartPoleEnv):\n"
        "    count = 0\n"
        "    def step(self, a):\n"
        "        self.count += 1\n"
        "        if self.count == 2000: print('under way', flush=True)\n"
        "        return super().step(a)\n"
        "gymnasium.register('Chatty-v0', Chatty, max_episode_steps=50)\n"
    )
    words = "-m rlbook train dqn --env chatty:Chatty-v0 --seeds 2 --out a --set total_steps=1e6"
    command = [sys.executable, *words.split(), "--jobs", jobs]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        for _ in range(2):
            assert any("under way" in line for line in process.stdout)
        os.killpg(process.pid, signal.SIGINT)
        out = process.stdout.read()
    assert process.returncode == 130 and "Unfinished" in out and "Traceback" not in out
    result = rlbook.load(tmp_path / "a")
    assert not result.finished and min(run.updates for run in result.runs) > 900


def test_help_lists_the_settings_wherever_the_algorithm_is_named(run):
    assert "Settings of dqn" in run("train", "--env", "Acrobot-v1", "dqn", "--help")[1]
    assert "Settings of" not in run("train", "--env", "Acrobot-v1", "--help")[1]
    assert "Settings of" not in run("train", "--help", "--env")[1]


def test_play_says_when_episodes_are_cut_short(run):
    run("train", "dqn", "--out", "a", "--set", "eval_max_steps=2", *SHORT)
    assert "cut at eval_max_steps=2" in run("play", "a")[1]
