"""Any Gymnasium environment, stepped one copy after another."""

import linecache
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rlbook.envs.base import Envs, Step
from rlbook.errors import InputError

if TYPE_CHECKING:
    from rlbook.envs.task import Task

LIBRARIES = {"rlbook", "gymnasium", "numpy", "torch", *sys.stdlib_module_names}
RESET = "reset(self, *, seed=None, options=None) should return (observation, info)."
STEP = "step should return (observation, reward, terminated, truncated, info), with one reward."


@contextmanager
def blamed_on(env_id: str, doing: str, contract: str = "") -> Iterator[None]:
    """Report an exception as an environment's fault, with the line of its code that raised it.

    With no such line, the likely fault is in what it returned, so state the `contract`.
    """
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        problem = f"{type(error).__name__}: {error}".rstrip(".")
        message = f"The environment {env_id} failed while {doing}: {problem}."
        raise InputError(f"{message} {_own_line(error) or contract}".strip()) from error


def _own_line(error: BaseException) -> str:
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        module, file = frame.f_globals.get("__name__", ""), frame.f_code.co_filename
        if module.partition(".")[0] not in LIBRARIES:
            where = f"{frame.f_code.co_qualname}, line {number}"
            if module != "__main__":  # A notebook's cell has no name that its reader would know.
                where += f" of {Path(file).name}"
            return f"See {where}: {linecache.getline(file, number).strip()}".removesuffix(": ")
    return ""


class GymnasiumEnvs(Envs):
    """Gymnasium's own vector environments are not used: they reset a step late, and their seeds
    overlap from one run to the next.
    """

    def __init__(
        self, task: "Task", seeds: Sequence[int], copies: int, purpose: str, time_limit: int | None
    ) -> None:
        super().__init__(seeds, copies, purpose, time_limit)
        self._task = task
        self._envs = [task.make_env(max_episode_steps=-1) for _ in self.seeds]
        # Many environments hand their seed to NumPy's older generator, which takes 32 bits.
        self._unused_seeds = {n: seed % 2**32 for n, seed in enumerate(self.seeds)}

    def _restart(self, which: np.ndarray) -> np.ndarray:
        with blamed_on(self._task.label, "resetting", RESET):
            starts = (self._envs[n].reset(seed=self._unused_seeds.pop(n, None)) for n in which)
            observations = np.array([self._task.encode(first) for first, _ in starts])
        return self._finite("an observation", observations)

    def _advance(self, a: np.ndarray) -> Step:
        s_next, reward = self.observation.copy(), np.zeros(self.paused.shape)
        terminal, cut = np.zeros_like(self.paused), np.zeros_like(self.paused)
        encode, decode = self._task.encode, self._task.decode
        with blamed_on(self._task.label, "stepping", STEP):
            for n in (~self.paused).ravel().nonzero()[0].tolist():
                at = divmod(n, self.copies)
                raw, reward[at], terminal[at], cut[at], _ = self._envs[n].step(decode(a[at]))
                s_next[at] = encode(raw)
        return (
            self._finite("an observation", s_next),
            self._finite("a reward", reward),
            terminal,
            cut,
        )

    def _finite(self, what: str, values: np.ndarray) -> np.ndarray:
        if not np.isfinite(values).all():
            raise InputError(
                f"The environment {self._task.label} returned {what} that is NaN or infinite. "
                "No agent can learn from that: look in its reset() and step()."
            )
        return values

    def close(self) -> None:
        with blamed_on(self._task.label, "closing"):
            for env in self._envs:
                env.close()
