import signal
import subprocess
import sys
import textwrap

import numpy as np
import psutil
import pytest

import rlbook
from rlbook import DQNConfig
from rlbook.experiments import planning, workers
from rlbook.experiments.planning import BATCH_BYTES, plan
from rlbook.parts import deep_q

SHORT = DQNConfig(total_steps=100, learning_starts=20, hidden=8, batch_size=8, gamma=0.5)


def batch_sizes(configs, seeds, jobs=1):
    work = plan(configs, [list(range(seeds))] * len(configs), None, jobs, 3.0)
    return [len(batch.configs) for batch in work.batches]


def test_runs_that_differ_only_in_numbers_share_a_batch():
    assert batch_sizes([SHORT, SHORT.replace(lr=0.1), SHORT.replace(hidden=4)], 5) == [10, 5]


def test_every_worker_gets_work():
    assert batch_sizes([SHORT], 20, jobs=2) == [10, 10]


def test_a_large_experiment_goes_in_batches_that_fit():
    big = SHORT.replace(total_steps=10**6, buffer_size=10**6)
    sizes = batch_sizes([big], 50)
    assert sum(sizes) == 50 and max(sizes) * 44e6 <= BATCH_BYTES


def test_a_containers_limit_on_memory_is_kept_to(monkeypatch, tmp_path):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(planning, "MEMORY_LIMITS", (tmp_path / "absent", limit))
    limit.write_text("max\n")
    assert batch_sizes([SHORT], 20, jobs=2) == [10, 10]
    limit.write_text(f"{psutil.Process().memory_info().rss + 500_000_000}\n")
    assert batch_sizes([SHORT], 20, jobs=2) == [20]
    with pytest.raises(rlbook.InputError, match=r"0\.5 GB is free"):
        batch_sizes([SHORT.replace(total_steps=2 * 10**7, buffer_size=2 * 10**7)], 1)


def test_the_seed_shift_moves_every_seed(monkeypatch):
    monkeypatch.setenv("RLBOOK_SEED_SHIFT", "100")
    assert rlbook.train(SHORT.replace(seed=3), seeds=2).seeds == [103, 104]
    assert rlbook.rng(1).random() == np.random.default_rng(101).random()


def test_ctrl_c_keeps_what_was_learnt_marked_as_unfinished(monkeypatch, tmp_path, capsys):
    real, handler = deep_q.epsilon_by_step, signal.getsignal(signal.SIGINT)

    def interrupting(step, *rest):
        if step == 50:
            signal.raise_signal(signal.SIGINT)
        return real(step, *rest)

    monkeypatch.setattr(deep_q, "epsilon_by_step", interrupting)
    result = rlbook.load(rlbook.train(SHORT.replace(total_steps=10**6), 2, jobs=1).save(tmp_path))
    assert not result.finished and "Unfinished" in result.summary()
    assert "Interrupted" in capsys.readouterr().err
    assert signal.getsignal(signal.SIGINT) is handler
    monkeypatch.undo()
    whole = rlbook.train(SHORT.replace(total_steps=result.env_steps), 2, jobs=1)
    np.testing.assert_equal(result.runs[1].state, whole.runs[1].state)


def test_a_second_ctrl_c_abandons_workers_that_are_stuck_on_their_first_step(monkeypatch):
    def stuck(*_):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(workers, "_in_workers", stuck)
    with pytest.raises(KeyboardInterrupt):
        rlbook.train(SHORT, 2, jobs=2)


@pytest.mark.slow
def test_workers_give_the_same_runs_and_know_what_a_notebook_defined():
    program = """
        import gymnasium, numpy as np, torch, rlbook
        from gymnasium.envs.classic_control import CartPoleEnv

        class Mine(CartPoleEnv):
            pass

        gymnasium.register("Mine-v0", "__main__:Mine", max_episode_steps=30)
        config = rlbook.DQNConfig(total_steps=100, learning_starts=20, hidden=8, gamma=0.5)
        cases = [("CartPole-v1", None), ("Mine-v0", lambda i, o: torch.nn.Linear(i, o))]
        for env, network in cases:
            here, there = (
                rlbook.train(config.replace(env=env), 3, network=network, jobs=n) for n in (1, 2)
            )
            for a, b in zip(here.runs, there.runs):
                np.testing.assert_equal(a.state, b.state)
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(program)], check=True)


@pytest.mark.slow
def test_idle_workers_do_not_outlive_a_killed_owner():
    script = (
        "import rlbook, time; rlbook.train(rlbook.SarsaConfig(total_steps=10), 2, jobs=2);"
        "print(flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        children = psutil.Process(owner.pid).children()
        owner.kill()
    assert len(children) >= 2
    _, alive = psutil.wait_procs(children, timeout=120)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
