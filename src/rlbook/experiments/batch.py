"""Training one batch of runs in this process."""

import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from rlbook.envs.task import Task
from rlbook.kernels.compiling import compile_clock
from rlbook.kernels.streams import spawn_seed
from rlbook.parts.config import AgentConfig
from rlbook.parts.evaluation import Scores, evaluate
from rlbook.parts.networks import NetworkFactory
from rlbook.parts.policy import State, stack_states
from rlbook.parts.recorder import Recorder, Run


@dataclass
class Batch:
    """Runs to train together: one config each, with its own seed."""

    configs: list[AgentConfig]
    task: Task
    network: NetworkFactory | None = None


class Trained(NamedTuple):
    """A batch's runs, the time that training them took, and the process that did it."""

    runs: list[Run]
    seconds: float
    process: int


@contextmanager
def isolated(seed: int) -> Iterator[None]:
    """One thread, seeded global generators and no warnings of overflow; all put back afterwards.

    Networks this small gain nothing from threads, and the recorder reports a run that overflows.
    """
    threads = torch.get_num_threads()
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
    # The book's code draws from neither of these, but a reader's may.
    pythons, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    torch.set_num_threads(1)
    try:
        random.seed(spawn_seed(seed, "random"))
        np.random.seed(spawn_seed(seed, "numpy") % 2**32)  # noqa: NPY002
        with torch.random.fork_rng(gpus), np.errstate(over="ignore", invalid="ignore"):
            for generator in (torch.default_generator, *torch.cuda.default_generators):
                generator.manual_seed(spawn_seed(seed, "torch"))
            with torch.enable_grad():
                yield
    finally:
        torch.set_num_threads(threads)
        random.setstate(pythons)
        np.random.set_state(numpys)  # noqa: NPY002


def train_batch(
    batch: Batch,
    report: Callable[[Recorder], bool] = lambda _: False,
    learn: Callable[..., Any] | None = None,
) -> Trained:
    """Train until the budget is spent or `report` says to stop. `learn` replaces the config's."""
    task, seeds = batch.task, [config.seed for config in batch.configs]
    cfg = batch.configs[0].stack(batch.configs)
    envs = task.make_envs(seeds, cfg.copies)
    # Once Linux's allocator has seen a block this large freed, it keeps that much at hand. Until
    # then it gives every update's arrays back to the system, which slows PPO by a fifth.
    np.empty(30 * 2**20, np.uint8)
    with isolated(seeds[0]), closing(envs), compile_clock() as compiling:
        began = time.perf_counter()
        policy = cfg.make_policy(task, seeds, batch.network)
        # Evaluation has a policy of its own, so nothing that it does can touch the training.
        scored = cfg.make_policy(task, seeds, batch.network)

        def score(states: Sequence[State]) -> Scores:
            scored.load(stack_states(states))
            limits = cfg.eval_episodes, cfg.eval_max_steps
            return evaluate(scored, task, seeds, *limits, cfg.gamma, cfg.samples)

        record = Recorder(cfg, policy, envs, score, report)
        (learn or type(cfg).learn)(cfg, task, policy, envs, record)
        seconds = time.perf_counter() - began - record.eval_seconds - compiling()
    return Trained(record.runs, max(seconds, 0.0), os.getpid())
