"""Running a plan's batches, here or in worker processes, with a progress bar and Ctrl-C."""

import os
import signal
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import psutil

from rlbook.errors import InputError
from rlbook.experiments.batch import Batch, Trained, train_batch
from rlbook.experiments.planning import Plan
from rlbook.kernels.compiling import on_compile, say_compiling
from rlbook.parts.recorder import Recorder
from rlbook.progress import progress_bar

TICKS = 1000
# All processes share the board, a small array in a file. From PROGRESS on, it has a number a batch.
STOP, OWNER, COMPILING, PROGRESS = range(4)
_workers_started = False


def start_up_seconds() -> float:
    """About how long it takes before workers begin to train. They stay for a while once started."""
    return 0.3 if _workers_started else 3.0


@contextmanager
def stopping_on_interrupt(flag: np.ndarray) -> Iterator[None]:
    """`flag[0]` counts Ctrl-Cs. After one, training can end between steps; a second raises."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupted(*_: Any) -> None:
        flag[0] += 1
        if flag[0] > 1:
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGINT, interrupted)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if flag[0]:  # The rest of a cell goes on, and would otherwise show no sign of this.
        print("Interrupted: runs that had not ended are kept as unfinished.", file=sys.stderr)


def run_plan(plan: Plan, label: str) -> Iterator[tuple[int, Trained]]:
    """Yield each batch's number and outcome as it finishes. After Ctrl-C they all come at once."""
    sizes = np.array([len(batch.configs) for batch in plan.batches])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = str(Path(folder, "board"))  # A Windows path could not be sent to Linux.
        board = np.memmap(path, np.float64, "w+", shape=PROGRESS + len(sizes))
        board[OWNER] = os.getpid()
        # A cluster's workers cannot see the board, so there Ctrl-C stops at once.
        stopping = nullcontext() if plan.remote else stopping_on_interrupt(board[STOP:])
        with stopping, _showing(board, sizes / sizes.sum(), label):
            waiting = dict(enumerate(plan.batches))
            try:
                if plan.workers > 1 or plan.remote:
                    for n, trained in _in_workers(plan, path):
                        del waiting[n]
                        board[PROGRESS + n] = 1
                        yield n, trained
            except (BrokenProcessPool, KeyboardInterrupt) as error:
                # Ctrl-C kills a worker that is still starting up, before it has learnt anything.
                if board[STOP] != 1 or board[PROGRESS:].any():
                    if isinstance(error, KeyboardInterrupt):
                        raise
                    raise InputError(
                        "A worker process died. The machine may have run out of memory, or the "
                        "environment may have crashed. Try again with one job, to see which."
                    ) from error
            for n, batch in waiting.items():
                yield _work(n, batch, path)


def _in_workers(plan: Plan, path: str) -> Iterator[tuple[int, Trained]]:
    global _workers_started
    _workers_started = True
    # Workers are kept for the next experiment, with what they have imported. The user's own code
    # may have been edited by then, so it gets new ones: joblib replaces them when `token` changes.
    ours = all(
        batch.network is None
        and (batch.task.simulated or batch.task.id.startswith("rlbook/"))
        and type(batch.configs[0]).__module__.startswith("rlbook.")
        for batch in plan.batches
    )
    token = "" if ours else uuid.uuid4().hex
    pool = joblib.Parallel(
        plan.workers,
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=_start_worker,
        initargs=(token,),
    )
    return pool(joblib.delayed(_work)(n, batch, path) for n, batch in enumerate(plan.batches))


def _start_worker(_token: str) -> None:
    """Leave Ctrl-C to the owner, and do not outlive one that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    owner = psutil.Process(os.getppid())

    def watch() -> None:
        with suppress(psutil.Error):
            while owner.is_running() and owner.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _work(n: int, batch: Batch, path: str) -> tuple[int, Trained]:
    board = np.zeros(PROGRESS + n + 1)
    with suppress(OSError):  # A cluster's worker may be on another machine, or another user's.
        board = np.memmap(path, np.float64, "r+")

    def report(record: Recorder) -> bool:
        board[PROGRESS + n] = record.progress.mean()
        orphaned = board[OWNER] and not psutil.pid_exists(int(board[OWNER]))
        return bool(board[STOP] or orphaned)

    with on_compile(lambda: board.put(COMPILING, 1)):
        return n, train_batch(batch, report)


@contextmanager
def _showing(board: np.ndarray, shares: np.ndarray, label: str) -> Iterator[None]:
    over = threading.Event()
    with progress_bar(TICKS, label) as bar:

        def follow() -> None:
            shown = 0
            while not over.wait(0.2):
                if board[COMPILING]:
                    say_compiling()
                now = int(TICKS * board[PROGRESS:] @ shares)
                bar.update(now - shown)
                shown = now

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
