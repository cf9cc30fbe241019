"""What an experiment gives back: each run's history, score and agent."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from rlbook.envs.task import Task
from rlbook.errors import InputError, did_you_mean
from rlbook.experiments import storage
from rlbook.experiments.agent import Agent, restore
from rlbook.experiments.batch import isolated
from rlbook.parts.config import AgentConfig
from rlbook.parts.evaluation import evaluate
from rlbook.parts.networks import NetworkFactory
from rlbook.parts.policy import State
from rlbook.parts.recorder import EVALUATED, Run

MAX_EPISODES = 10_000


class Result:
    """The runs of one set of settings. Every list and array here has one entry for each seed."""

    def __init__(
        self,
        config: AgentConfig,
        runs: Sequence[Run],
        train_seconds: float,
        network: NetworkFactory | None = None,
        task: Task | None = None,
    ) -> None:
        self.config, self.runs, self.train_seconds = config, list(runs), train_seconds
        self._network, self._task = network, task
        #: The seed of each run.
        self.seeds = [run.seed for run in runs]
        #: What each run recorded, as arrays by name. `curve` lines them up.
        self.histories = [run.history for run in runs]
        #: The mean raw return of each final policy; NaN where the run diverged.
        self.final_returns = np.array([history["eval_return"][-1] for history in self.histories])
        #: True for a run whose numbers stopped being finite.
        self.diverged = np.array([run.diverged for run in runs])
        #: False if training was interrupted.
        self.finished = all(run.finished for run in runs)
        #: True if `eval_max_steps` cut short an episode of the last evaluation.
        self.capped = any(run.capped for run in runs)
        #: The counts of the longest run. Runs differ only if they stop at different moments.
        self.env_steps = max(run.env_steps for run in runs)
        self.updates = max(run.updates for run in runs)
        #: The steps at which the setting `keep_every` kept the agents.
        self.kept_steps = sorted({step for run in runs for step in run.kept})

    def __repr__(self) -> str:
        return self.summary()

    @property
    def best_returns(self) -> np.ndarray:
        """The return of each run's best training episode; NaN if it finished none."""
        each = (history["episode_return"] for history in self.histories)
        return np.array([np.fmax.reduce(returns, initial=np.nan) for returns in each])

    def summary(self) -> str:
        """A few lines on what was trained and how it scored."""
        count, scores = len(self.runs), self.final_returns[~self.diverged]
        lines = [
            f"{self.config.algorithm} on {self.config.env}: {count} run{'s' * (count > 1)} of "
            f"{self.env_steps:,} steps and {self.updates:,} updates."
        ]
        if len(scores) == 1:
            lines.append(f"Final return: {scores[0]:.5g}.")
        elif len(scores):
            spread = np.percentile(scores, [50, 0, 100])
            lines.append(
                "Final return: mean {:.5g}, median {:.5g}, worst {:.5g}, best {:.5g}.".format(
                    scores.mean(), *spread
                )
            )
        if np.isfinite(self.best_returns).any():
            lines.append(f"Best training episode: {np.nanmax(self.best_returns):.5g}.")
        if self.diverged.any():
            lines.append(f"{self.diverged.sum()} of {count} diverged, and so have no return.")
        if self.capped:
            cap = self.config.eval_max_steps
            lines.append(f"Some evaluation episodes were cut at eval_max_steps={cap:,}.")
        if not self.finished:
            lines.append("Unfinished: training was interrupted.")
        return "\n".join(lines)

    def curve(self, name: str = "eval_return") -> tuple[np.ndarray, np.ndarray]:
        """One history for all the runs: x, and values of shape (runs, len(x)), NaN where missing.

        x counts episodes for the histories whose names begin `episode_`, and steps for the rest.
        """
        known = {key for history in self.histories for key in history}
        if name not in known:
            advice = did_you_mean(name, known) or f" There are {', '.join(sorted(known))}."
            raise InputError(f"There is no history called {name!r}.{advice}")
        each = [history.get(name, np.empty(0)) for history in self.histories]
        if name.startswith("episode_"):
            places = [np.arange(1, len(values) + 1) for values in each]
        else:
            axis = "eval_step" if name in EVALUATED else "loss_step"
            places = [history[axis] for history in self.histories]
        x = np.unique(np.concatenate(places))
        table = np.full((len(each), len(x)), np.nan)
        for row, own, values in zip(table, places, each, strict=True):
            row[np.searchsorted(x, own)] = values
        return x, table

    @cached_property
    def _acting(self) -> AgentConfig:
        """Trained agents act on the processor, so that a result opens on any machine."""
        return self.config if self.config.on_cpu else self.config.replace(device="cpu")

    @cached_property
    def task(self) -> Task:
        return self._task or self._acting.make_task()

    @cached_property
    def agents(self) -> list[Agent]:
        """The final agents."""
        return self._agents([run.state for run in self.runs])

    def agents_at(self, step: int) -> list[Agent]:
        """The agents as they were after one of `kept_steps`."""
        return self._agents(self._states_at(step))

    def _agents(self, states: Sequence[State]) -> list[Agent]:
        return [
            Agent(self._acting, self.task, seed, state, self._network)
            for seed, state in zip(self.seeds, states, strict=True)
        ]

    def _states_at(self, step: int | None) -> list[State]:
        if step is not None and step not in self.kept_steps:
            raise InputError(
                f"No agents were kept at step {step}. The setting keep_every chooses the steps, "
                f"and here they are {self.kept_steps or 'none'}."
            )
        # A run that had stopped by then is as it ended.
        return [run.state if step is None else run.kept.get(step, run.state) for run in self.runs]

    def evaluate(
        self,
        episodes: int = 20,
        *,
        seed: int = 0,
        sample: bool | None = None,
        at: int | None = None,
    ) -> np.ndarray:
        """Returns of shape (runs, episodes), on episodes that training never saw.

        Another `seed` gives other episodes. `at` scores the agents of one of `kept_steps`. `sample`
        draws a stochastic policy's actions; by default it acts as it did for `final_returns`.
        """
        if not isinstance(episodes, int | np.integer) or not 1 <= episodes <= MAX_EPISODES:
            raise InputError(f"episodes should be from 1 to {MAX_EPISODES:,}, not {episodes!r}.")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"seed should be a whole number, 0 or more, not {seed!r}.")
        config, states = self._acting, self._states_at(at)
        sample = config.samples if sample is None else sample
        size = 1 if self._network else max(1, MAX_EPISODES // 10 // episodes)
        returns = np.empty((len(states), episodes))
        for first in range(0, len(states), size):
            part = slice(first, first + size)
            with isolated(seed):
                policy = restore(config, self.task, self.seeds[part], states[part], self._network)
                how = episodes, config.eval_max_steps, None, sample, f"test {seed}"
                returns[part] = evaluate(policy, self.task, self.seeds[part], *how).returns
        sound = [all(np.isfinite(v).all() for v in state.values()) for state in states]
        returns[self.diverged & ((at is None) | ~np.array(sound))] = np.nan
        return returns

    def save(self, path: str | os.PathLike, overwrite: bool = False) -> Path:
        """Write the result to a new folder. Only `overwrite` replaces a result that is there."""
        saved = storage.Saved(self.config, self.runs, self.train_seconds, self._network is not None)
        return storage.write(Path(path), saved, overwrite)


def load(path: str | os.PathLike, network: NetworkFactory | None = None) -> Result:
    """Open a saved result. One trained with your own `network` needs the same function again."""
    saved = storage.read(Path(path))
    if saved.own_network and network is None:
        raise InputError(
            f"The agents in {path} use a network of your own, whose code is not saved. Open it "
            "from Python with rlbook.load(path, network=...), as it was given to train."
        )
    result = Result(saved.config, saved.runs, saved.train_seconds, network)
    if network is not None:
        _ = result.agents[0].policy  # Find out now whether the weights fit.
    return result
