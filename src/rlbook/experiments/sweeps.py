"""Training every combination of some settings."""

import itertools
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from typing import Any

from rlbook.errors import InputError
from rlbook.experiments import stats
from rlbook.experiments.result import Result
from rlbook.experiments.seeds import MAX_RUNS, seed_list
from rlbook.experiments.sweep_folder import SweepFolder, as_csv, as_text
from rlbook.experiments.training import train_each
from rlbook.experiments.variants import OPTION, changed
from rlbook.parts.config import AgentConfig
from rlbook.parts.networks import NetworkFactory

MAX_COMBINATIONS = 10_000


class Sweep(Mapping[Any, Result]):
    """Results by the varied setting's value or, if several were varied, by a tuple of values."""

    def __init__(self, names: list[str], points: dict[tuple, Result], reused: int = 0) -> None:
        self.names = names
        #: The results, always by a tuple of values.
        self.points = points
        #: How many results were already in the folder.
        self.reused = reused
        #: False if training was interrupted.
        self.finished = all(result.finished for result in points.values())

    def __getitem__(self, key: Any) -> Result:
        point = (key,) if len(self.names) == 1 else key
        if isinstance(point, tuple):  # A setting holds a list as a tuple.
            point = tuple(tuple(value) if isinstance(value, list) else value for value in point)
        return self.points[point]

    def __iter__(self) -> Iterator[Any]:
        return (point[0] if len(point) == 1 else point for point in self.points)

    def __len__(self) -> int:
        return len(self.points)

    def rows(self) -> list[dict[str, Any]]:
        """A row for each finished run: the varied settings, `seed` and `final_return`."""
        return [
            {**dict(zip(self.names, point, strict=True)), "seed": seed, "final_return": float(x)}
            for point, result in self.points.items()
            if result.finished
            for seed, x in zip(result.seeds, result.final_returns, strict=True)
        ]

    def summary(self) -> str:
        """A line for each combination, with the interquartile mean of its final returns."""
        table = [[*self.names, "final return (IQM)"]]
        for point, result in self.points.items():
            score = str(stats.iqm(result)) if result.finished else "unfinished"
            table.append([*map(as_text, point), score])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)

    def __repr__(self) -> str:
        return self.summary()


def sweep(
    config: AgentConfig,
    vary: Mapping[str, Iterable[Any]],
    seeds: int | Iterable[int] = 20,
    *,
    out: str | os.PathLike | None = None,
    jobs: int | None = None,
    dask: str | None = None,
    network: NetworkFactory | None = None,
) -> Sweep:
    """Train each combination of the values in `vary`, such as `{"lr": [1e-4, 1e-3]}`.

    With `out`, each result is saved in that folder as it finishes, and summary.csv at the end. The
    same call again trains only what is missing. `dask` is the address of a Dask scheduler. The name
    `env_options.NAME` varies one of the environment's options.
    """
    grid = _combinations(config, vary)
    names, points, configs = list(vary), list(grid), list(grid.values())
    seeds = list(seeds) if isinstance(seeds, Iterator) else seeds
    shifted = seed_list(config.seed, seeds)
    if (runs := len(grid) * len(shifted)) > MAX_RUNS:
        raise InputError(f"That is {runs:,} runs, and a sweep has {MAX_RUNS:,} at most.")

    with ExitStack() as stack:
        folder = None
        if out is not None:
            folder = SweepFolder(Path(out), names, grid, shifted, network)
            stack.enter_context(folder.opened())
        results = folder.saved() if folder else {}
        missing = [n for n in range(len(grid)) if n not in results]
        if missing:
            if dask is not None:
                jobs = stack.enter_context(_on_cluster(dask, jobs))
            work = train_each([configs[n] for n in missing], seeds, network=network, jobs=jobs)
            for place, result in stack.enter_context(closing(work)):
                results[missing[place]] = result
                if folder and result.finished:
                    folder.save(missing[place], result)
        ordered = {point: results[n] for n, point in enumerate(points)}
        done = Sweep(names, ordered, reused=len(grid) - len(missing))
        if folder and done.finished:
            folder.add("summary.csv", as_csv(done.rows()))
    return done


def _on_cluster(address: str, jobs: int | None) -> AbstractContextManager[int]:
    try:
        from rlbook.experiments.cluster import on_cluster
    except ModuleNotFoundError as error:
        raise InputError('Dask is not installed. Run: pip install "dask[distributed]"') from error
    return on_cluster(address, jobs)


def _combinations(config: AgentConfig, vary: Mapping[str, Any]) -> dict[tuple, AgentConfig]:
    """Each combination's settings, all checked before any training, by its values."""
    if not isinstance(config, AgentConfig):
        raise InputError(f"Expected settings such as rlbook.DQNConfig(), but got {config!r}.")
    if not isinstance(vary, Mapping) or not vary:
        raise InputError("A sweep needs settings to vary, such as {'lr': [1e-4, 1e-3]}.")
    if "seed" in vary:
        raise InputError("seed cannot be varied: every combination is trained on all the seeds.")
    lists = [_values(name, values) for name, values in vary.items()]
    if math.prod(map(len, lists)) > MAX_COMBINATIONS:
        raise InputError(f"A sweep has {MAX_COMBINATIONS:,} combinations at most. Vary less.")

    grid: dict[tuple, AgentConfig] = {}
    for values in itertools.product(*lists):
        variant = changed(config, dict(zip(vary, values, strict=True)))
        point = tuple(_value_of(variant, name) for name in vary)
        if point in grid:
            twice = ", ".join(f"{n}={as_text(v)}" for n, v in zip(vary, point, strict=True))
            raise InputError(f"The sweep has {twice} twice. Give each value once.")
        grid[point] = variant
    for name in vary:
        if all(name in each.unused() for each in grid.values()):
            raise InputError(
                f"{name} has no effect with {variant.unused()[name]}, so varying it would train "
                "the same runs again."
            )
    return grid


def _values(name: str, values: Any) -> list[Any]:
    listed = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    if not listed or not (found := list(itertools.islice(values, MAX_COMBINATIONS + 1))):
        raise InputError(f"{name} needs a list of one or more values to try, but got {values!r}.")
    return found


def _value_of(config: AgentConfig, name: str) -> Any:
    """The value as the settings hold it. Lists and dictionaries become text, to serve as keys."""
    option = name.removeprefix(OPTION)
    value = getattr(config, name) if option == name else config.env_options[option]
    return json.dumps(value, sort_keys=True) if isinstance(value, list | dict) else value
