import csv
import logging
import os
import shutil
import socket
import subprocess
import sys

import dask
import filelock
import numpy as np
import pytest
from distributed import LocalCluster

import rlbook
from rlbook import InputError
from rlbook.experiments import cluster
from rlbook.experiments.sweep_folder import as_csv

SMALL = {"total_steps": 150, "learning_starts": 20, "hidden": 8, "batch_size": 8, "eval_every": 0}
TINY = rlbook.DQNConfig(**SMALL, env="Pendulum-v1", action_bins=3, eval_episodes=1)
GRID = {"lr": [1e-3, 1e-2], "hidden": [8, (8, 4)]}

# In the middle of training with pay=2, this kills its process if the file `fuse` says so.
FRAGILE = """
import os, pathlib, gymnasium, psutil
from gymnasium.envs.classic_control import CartPoleEnv

class Fragile(CartPoleEnv):
    def __init__(self, pay=1):
        super().__init__()
        self.pay, self.steps = pay, 0

    def step(self, action):
        self.steps += 1
        fuse = pathlib.Path(__file__).with_name("fuse")
        if self.pay == 2 and self.steps == 50 and fuse.exists():
            spared, how_often = fuse.read_text().split()
            assert os.getpid() != int(spared), "This should have run in another process."
            if how_often == "once":
                fuse.unlink()
            psutil.Process().kill()
        s, _, terminal, cut, info = super().step(action)
        return s, self.pay - abs(s[2]), terminal, cut, info

gymnasium.register("Fragile-v0", Fragile, max_episode_steps=50)
"""
PAYS = {"env_options.pay": [1, 2, 3]}


@pytest.fixture(scope="module")
def fragile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fragile")
    (folder / "fragile_env.py").write_text(FRAGILE, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", str(folder))
        yield rlbook.DQNConfig(**SMALL, env="fragile_env:Fragile-v0"), folder / "fuse"


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    out = tmp_path_factory.mktemp("sweep")
    return rlbook.sweep(TINY, GRID, 2, out=out), out


@pytest.fixture
def copy(swept, tmp_path):
    return shutil.copytree(swept[1], tmp_path / "copy")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_each_combination_is_what_train_gives(swept):
    alone = rlbook.train(TINY.replace(lr=1e-2, hidden=(8, 4)), 2)
    assert list(swept[0]) == [(1e-3, 8), (1e-3, (8, 4)), (1e-2, 8), (1e-2, (8, 4))]
    assert swept[0][1e-2, (8, 4)].final_returns.tolist() == alone.final_returns.tolist()
    saved = rlbook.load(swept[1] / "003_lr=0.01_hidden=8x4")
    assert saved.final_returns.tolist() == alone.final_returns.tolist()


def test_the_table_has_a_row_for_each_run(swept):
    header, *rows = csv.reader((swept[1] / "summary.csv").read_text("utf-8").splitlines())
    assert header == ["lr", "hidden", "seed", "final_return"]
    assert [row[:3] for row in rows[1:3]] == [["0.001", "8", "1"], ["0.001", "8x4", "0"]]
    returns = np.concatenate([result.final_returns for result in swept[0].values()])
    assert [float(row[3]) for row in rows] == returns.tolist()


def test_text_stays_text_in_a_spreadsheet():
    table = as_csv([{"a": "=1+1", "b": "é, x", "c": -1.5, "d": float("nan"), "e": None}])
    assert table == '\ufeffa,b,c,d,e\r\n\'=1+1,"é, x",-1.5,NaN,none\r\n'.encode()


def test_one_setting_gives_plain_keys_and_a_plot():
    done = rlbook.sweep(TINY, {"lr": np.array([1e-3, 1e-1])}, iter([4, 7]))
    assert list(done) == [1e-3, 1e-1] and done[1e-1].seeds == [4, 7]
    assert rlbook.plot.sweep(done).ax.get_xscale() == "log"


def test_a_second_call_trains_only_what_is_missing(swept, copy):
    shutil.rmtree(copy / "001_lr=0.001_hidden=8x4")
    (copy / "summary.csv").unlink()
    (copy / ".saving-0123").mkdir()
    before = contents(copy)
    assert rlbook.sweep(TINY, {**GRID, "lr": ["1e-3", "0.01"]}, 2, out=copy).reused == 3
    assert contents(copy).items() > before.items()
    assert (copy / "summary.csv").read_bytes() == (swept[1] / "summary.csv").read_bytes()
    assert not (copy / ".saving-0123").exists()


def test_an_edited_table_is_kept(copy):
    (copy / "summary.csv").write_text("my notes")
    assert rlbook.sweep(TINY, GRID, 2, out=copy).reused == 4
    assert (copy / "summary.csv").read_text() == "my notes"


@pytest.mark.parametrize(
    "config, grid, seeds, difference",
    [
        (TINY.replace(gamma=0.5), GRID, 2, "gamma 0.99, and this one has 0.5"),
        (TINY, GRID, 3, "seeds 0, 1, and this one has 0, 1, 2"),
        (TINY, {**GRID, "lr": [1e-3]}, 2, "lr 0.001, 0.01, and"),
        (TINY, {"lr": [1e-3, 1e-2]}, 2, "varied settings lr, hidden"),
    ],
)
def test_a_different_sweep_is_refused(copy, config, grid, seeds, difference):
    before = contents(copy)
    with pytest.raises(InputError, match=f"different sweep: it has {difference}"):
        rlbook.sweep(config, grid, seeds, out=copy)
    assert contents(copy) == before


def test_a_damaged_or_misplaced_result_is_named(copy):
    first, second = sorted(copy.glob("00*"))[:2]
    shutil.copytree(second, first, dirs_exist_ok=True)
    with pytest.raises(InputError, match=r"000_lr.* is not this sweep's"):
        rlbook.sweep(TINY, GRID, 2, out=copy)
    (first / "arrays.safetensors").write_bytes(b"")
    with pytest.raises(InputError, match=r"000_lr.* damaged .* Move that folder"):
        rlbook.sweep(TINY, GRID, 2, out=copy)


def test_a_folder_that_is_in_use_is_refused(copy, tmp_path):
    with filelock.FileLock(copy / ".lock"), pytest.raises(InputError, match="Another sweep"):
        rlbook.sweep(TINY, GRID, 2, out=copy)
    with pytest.raises(InputError, match="holds other files"):
        rlbook.sweep(TINY, GRID, 2, out=tmp_path)
    with pytest.raises(InputError, match="as a folder"):
        rlbook.sweep(TINY, GRID, 2, out=copy / "summary.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_a_sweep_that_could_not_start_does_not_claim_its_folder(tmp_path):
    with pytest.raises(InputError, match="action_bins"):
        rlbook.sweep(TINY.replace(action_bins=None), {"lr": [0.1]}, 1, out=tmp_path)
    assert rlbook.sweep(TINY, {"lr": [0.1]}, 1, out=tmp_path).finished


@pytest.mark.parametrize(
    "vary, message",
    [
        ({}, "needs settings"),
        ({"lr": 0.1}, "list of one or more"),
        ({"lr": []}, "list of one or more"),
        ({"lr": [0.001, "1e-3"]}, "lr=0.001 twice"),
        ({"lr": [0.1, -1]}, "lr=-1 is not allowed"),
        ({"gama": [0.1]}, "Did you mean 'gamma'"),
        ({"seed": [1, 2]}, "seed cannot be varied"),
        ({"batch_size": range(1, 10**12)}, "10,000 combinations"),
    ],
)
def test_a_bad_grid_is_refused_before_anything_is_written(vary, message, tmp_path):
    with pytest.raises(InputError, match=message):
        rlbook.sweep(TINY, vary, out=tmp_path / "new")
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_killed_and_run_again_it_gives_the_same_table(fragile, tmp_path):
    config, fuse = fragile
    fuse.write_text(f"{os.getpid()} once")
    call = f"rlbook.sweep(rlbook.DQNConfig(**{config.given()}), {PAYS}, 2, out='a', jobs=1)"
    assert subprocess.run([sys.executable, "-c", f"import rlbook; {call}"], cwd=tmp_path).returncode
    assert not fuse.exists()

    assert rlbook.sweep(config, PAYS, 2, out=tmp_path / "a", jobs=1).reused == 1
    rlbook.sweep(config, PAYS, 2, out=tmp_path / "b", jobs=2)
    assert (tmp_path / "a/summary.csv").read_bytes() == (tmp_path / "b/summary.csv").read_bytes()


def local_cluster(workers):
    quiet = {"dashboard_address": None, "silence_logs": logging.CRITICAL, "memory_limit": None}
    return LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", **quiet)


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_results(fragile):
    config, fuse = fragile
    here = rlbook.sweep(config, PAYS, 2, jobs=1)
    fuse.write_text(f"{os.getpid()} once")
    with local_cluster(2) as workers:
        there = rlbook.sweep(config, PAYS, 2, dask=workers.scheduler_address)
    assert not fuse.exists()
    assert there.rows() == here.rows()


@pytest.mark.slow
def test_a_batch_that_kills_every_worker_ends_the_sweep(fragile):
    config, fuse = fragile
    fuse.write_text(f"{os.getpid()} always")
    try:
        with (
            dask.config.set({"distributed.scheduler.allowed-failures": 0}),
            local_cluster(1) as worker,
            pytest.raises(InputError, match="stopped several of the cluster's workers"),
        ):
            rlbook.sweep(config, {"env_options.pay": [2]}, 1, dask=worker.scheduler_address)
    finally:
        fuse.unlink()


@pytest.mark.slow
def test_a_scheduler_that_stops_ends_the_sweep(monkeypatch):
    submit = cluster.ClusterBackend.submit

    def submit_and_stop(backend, *args, **options):
        future = submit(backend, *args, **options)
        empty.close()
        return future

    monkeypatch.setattr(cluster.ClusterBackend, "submit", submit_and_stop)
    monkeypatch.setattr(cluster.distributed.Client, "wait_for_workers", lambda *_, **__: None)
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "1s"}),
        local_cluster(0) as empty,
        pytest.raises(InputError, match="stopped before the sweep ended"),
    ):
        rlbook.sweep(TINY, {"lr": [0.1]}, 1, dask=empty.scheduler_address, jobs=1)


@pytest.mark.slow
def test_a_cluster_that_is_absent_or_empty_is_reported(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_FOR_A_WORKER", 0.1)
    with local_cluster(0) as empty, pytest.raises(InputError, match="has no workers"):
        rlbook.sweep(TINY, GRID, 1, dask=empty.scheduler_address)
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            rlbook.sweep(TINY, GRID, 1, dask=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.parametrize(
    ("config", "name"),
    [
        (rlbook.DQNConfig(use_target=False), "tau"),
        (rlbook.DQNConfig(), "normalize_clip"),
        (rlbook.A2CConfig(n_step=3), "gae_lambda"),
        (rlbook.PPOConfig(), "initial_std"),
        (rlbook.ReinforceConfig(), "critic_lr"),
    ],
)
def test_a_setting_with_no_effect_is_not_swept(config, name):
    with pytest.raises(InputError, match=f"{name} has no effect with"):
        rlbook.sweep(config, {name: [0.1, 0.5]})


def test_a_setting_with_an_effect_in_part_of_the_grid_is():
    grid = {"use_target": [False, True], "tau": [0.5], "hidden": [[4, 2]]}
    done = rlbook.sweep(rlbook.DQNConfig(total_steps=5), grid, seeds=1)
    assert done[True, 0.5, [4, 2]].config.hidden == (4, 2)
