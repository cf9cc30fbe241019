"""All that happens around a training loop: the budget, evaluations, histories and progress."""

import itertools
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlbook.envs.base import Envs
from rlbook.envs.episodes import COLUMNS
from rlbook.errors import InputError
from rlbook.parts.averages import Averages
from rlbook.parts.config import AgentConfig
from rlbook.parts.evaluation import Scores
from rlbook.parts.policy import Policy, State

# With only a budget of episodes, an episode this long is taken to be one that never ends.
ENDLESS = 100_000
EVALUATED = ("eval_step", "eval_return", "predicted_value", "earned_value")
WHOLE_NUMBERS = ("eval_step", "loss_step", "episode_end_step", "episode_length")


@dataclass
class Run:
    """What one seed's training left behind."""

    seed: int
    state: State = field(default_factory=dict)
    history: dict[str, Any] = field(default_factory=lambda: defaultdict(list))
    kept: dict[int, State] = field(default_factory=dict)
    env_steps: int = 0
    episodes: int = 0
    updates: int = 0
    capped: int = 0
    diverged: bool = False
    finished: bool = False


class Recorder:
    """A loop takes its steps from `steps()` and reports each update to `update()`.

    A run that has spent its budget, or diverged, is copied out at that moment. The batch goes on
    stepping it for as long as the others need, but nothing more of it is recorded.
    """

    def __init__(
        self,
        cfg: AgentConfig,
        policy: Policy,
        envs: Envs,
        score: Callable[[Sequence[State]], Scores],
        report: Callable[["Recorder"], bool],
    ) -> None:
        """`score` evaluates one state a run. `report` is told of progress, and may say to stop."""
        self.cfg, self._policy, self._envs, self._score = cfg, policy, envs, score
        self._report = report
        self.runs = [Run(seed) for seed in np.ravel(cfg.seed).tolist()]
        self.episodes = envs.episodes.finished[:, None]
        self.eval_seconds = 0.0
        self._steps = envs.episodes.steps
        self._active = np.ones(envs.runs, bool)
        self._next_eval = np.full(envs.runs, cfg.eval_every or np.inf, float)
        self._next_keep = np.full(envs.runs, 0 if cfg.keep_every else np.inf, float)
        self._next_event = np.zeros(envs.runs)
        self._waiting: list[deque[tuple[int, State]]] = [deque() for _ in self.runs]
        self._updates = 0
        self._averages = Averages(envs.runs)
        # A network may hold constants that are infinite, such as an observation's bounds.
        self._learnt = [name for name, x in policy.state().items() if np.isfinite(x).all()]

    def steps(self) -> Iterator[int]:
        """Count 0, 1, 2, … until every run has spent its budget or been told to stop."""
        log, episodes = self._envs.episodes, self.cfg.total_episodes
        next_report = next_look = 0.0
        for count in itertools.count():
            stop = False
            if time.perf_counter() > next_report:
                stop = self._report(self)
                next_report = time.perf_counter() + 0.1
            if stop or episodes or log.rounds >= next_look:
                due = self._steps >= self._next_event
                if episodes:
                    due |= (self.episodes[:, 0] >= episodes) & self._active
                if stop or np.count_nonzero(due):
                    self._attend(stop)
                    if not self._active.any():
                        self._write_histories()
                        return
                if not episodes:  # Nothing can fall due any sooner than this.
                    steps_left = (self._next_event - self._steps).min()
                    next_look = log.rounds + float(steps_left) / self._envs.copies
            yield count

    def update(self, loss: Any, count: int = 1, **diagnostics: Any) -> None:
        """Count minibatch updates. Each figure is one number, or a list or array of one a run."""
        self._updates += count
        self._averages.add("loss", loss, count)
        for name, figure in diagnostics.items():
            self._averages.add(name, figure, count)

    @property
    def active(self) -> np.ndarray:
        """Which runs are still being recorded."""
        return self._active

    @property
    def progress(self) -> np.ndarray:
        """The share of its budget that each run has spent, as a column."""
        by_steps = self._steps[:, None] / (self.cfg.total_steps or np.inf)
        by_episodes = self.episodes / (self.cfg.total_episodes or np.inf)
        return np.minimum(np.maximum(by_steps, by_episodes), 1.0)

    def _attend(self, stop: bool) -> None:
        """Deal with each run that has come to an evaluation, an agent to keep, or its end."""
        spent = self.progress[:, 0] >= 1
        state = self._policy.state()
        due = spent | stop | (self._steps >= np.minimum(self._next_eval, self._next_keep))
        for k in np.flatnonzero(due & self._active).tolist():
            own = {name: values[k].copy() for name, values in state.items()}
            self._attend_to(k, own, bool(spent[k]), stop)

        self._next_event = np.minimum(self._next_eval, self._next_keep)
        self._next_event = np.minimum(self._next_event, self.cfg.total_steps or self._end_check())
        self._next_event[~self._active] = np.inf
        while any(self._waiting) and all(self._waiting[k] for k in np.flatnonzero(self._active)):
            self._evaluate_waiting()

    def _attend_to(self, k: int, state: State, spent: bool, stop: bool) -> None:
        run, step, cfg = self.runs[k], int(self._steps[k]), self.cfg
        run.state, run.env_steps, run.updates = state, step, self._updates
        run.episodes = min(int(self.episodes[k, 0]), cfg.total_episodes or 2**62)
        step = min(step, cfg.total_steps or step)
        while step >= self._next_keep[k]:
            run.kept[int(self._next_keep[k])] = state
            self._next_keep[k] += cfg.keep_every
        if not (spent or stop):
            if step < self._next_eval[k]:
                return
            step -= step % cfg.eval_every
            self._next_eval[k] = step + cfg.eval_every

        # A loop may overshoot a mark by part of a batch. If the runs overshoot by different
        # amounts, the records carry the mark itself, so that they share one axis.
        step = run.env_steps if cfg.in_step else step

        means = self._averages.take(k)
        numbers: list[Any] = [means.get("loss", 0.0), *(state[name] for name in self._learnt)]
        run.diverged = not all(np.isfinite(values).all() for values in numbers)
        run.finished = spent or run.diverged
        self._active[k] = not (run.finished or stop)
        self._waiting[k].append((step, state))
        if means:
            steps = run.history["loss_step"]
            for name in self._averages.names:
                column = run.history[name]
                column += [np.nan] * (len(steps) - len(column)) + [means.get(name, np.nan)]
            steps.append(step)

    def _end_check(self) -> np.ndarray:
        """With no budget of steps, look for an endless episode; return when to look again."""
        log = self._envs.episodes
        if log.limit < 0 and log.lengths[self._active].max(initial=0) >= ENDLESS:
            raise InputError(
                f"An episode of {self.cfg.env} has lasted {ENDLESS:,} steps, so total_episodes may "
                "never be reached. Set time_limit, or give total_steps too."
            )
        return self._steps + ENDLESS // 10

    def _evaluate_waiting(self) -> None:
        began = time.perf_counter()
        pairs = list(zip(self.runs, self._waiting, strict=True))
        scores = self._score([queue[0][1] if queue else run.state for run, queue in pairs])
        for k, (run, queue) in enumerate(pairs):
            if queue:
                step, _ = queue.popleft()
                row = [scores.returns[k].mean(), scores.predicted_value[k], scores.earned_value[k]]
                if run.diverged and not queue:
                    row = [np.nan] * 3
                if run.history["eval_step"][-1:] != [step]:
                    for name, value in zip(EVALUATED, [step, *row], strict=True):
                        run.history[name].append(value)
                run.capped = int(scores.capped[k].sum())
        self.eval_seconds += time.perf_counter() - began
        self._report(self)

    def _write_histories(self) -> None:
        for run, rows in zip(self.runs, self._envs.episodes.by_run(), strict=True):
            history = {"loss_step": [], "loss": [], **run.history}
            history |= dict(zip(COLUMNS, rows[: run.episodes].T, strict=True))
            run.history = {
                name: np.array(values, np.int64 if name in WHOLE_NUMBERS else float)
                for name, values in history.items()
            }
