"""Training one set of settings, or several, over many seeds."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from rlbook.errors import InputError
from rlbook.experiments.planning import plan
from rlbook.experiments.result import Result
from rlbook.experiments.seeds import seed_list
from rlbook.experiments.workers import run_plan, start_up_seconds
from rlbook.parts.config import AgentConfig
from rlbook.parts.networks import NetworkFactory
from rlbook.parts.recorder import Run

Name = TypeVar("Name")


def train(
    config: AgentConfig,
    seeds: int | Iterable[int] = 1,
    *,
    network: NetworkFactory | None = None,
    jobs: int | None = None,
) -> Result:
    """Train a run for each seed: `config.seed`, `config.seed + 1`, …, or those in a list.

    `network(obs_dim, n_actions)` makes your own `nn.Module` in place of ours. `jobs` is the number
    of processes; by default a long experiment uses every core. Ctrl-C returns what has been learnt
    so far, with `finished` false.
    """
    return compare({"": config}, seeds, network=network, jobs=jobs)[""]


def compare(
    variants: Mapping[Name, AgentConfig],
    seeds: int | Iterable[int] = 20,
    *,
    network: NetworkFactory | None = None,
    jobs: int | None = None,
) -> dict[Name, Result]:
    """Train several named variants, as `train` does one, and return their results by name."""
    if not isinstance(variants, Mapping) or not variants:
        raise InputError("compare takes named settings: compare({'a': config_a, 'b': config_b}).")
    results = dict(train_each(list(variants.values()), seeds, network=network, jobs=jobs))
    return {name: results[n] for n, name in enumerate(variants)}


def train_each(
    configs: Sequence[AgentConfig],
    seeds: int | Iterable[int],
    *,
    network: NetworkFactory | None = None,
    jobs: int | None = None,
) -> Generator[tuple[int, Result], None, None]:
    """Yield each config's place in the list and its result, as soon as its last run is done."""
    for config in configs:
        if not isinstance(config, AgentConfig):
            raise InputError(f"Expected settings such as rlbook.DQNConfig(), but got {config!r}.")
    if isinstance(seeds, Iterator):
        seeds = list(seeds)
    each = [seed_list(config.seed, seeds) for config in configs]
    work = plan(configs, each, network, jobs, start_up_seconds())

    runs: dict[int, dict[int, Run]] = defaultdict(dict)
    seconds: dict[int, Counter] = defaultdict(Counter)
    for number, trained in run_plan(work, "Training"):
        for (n, k), run in zip(work.owners[number], trained.runs, strict=True):
            runs[n][k] = run
            seconds[n].update({trained.process: trained.seconds / len(trained.runs)})
            if len(runs[n]) == len(each[n]):
                ordered = [run for _, run in sorted(runs.pop(n).items())]
                longest = max(seconds[n].values())  # Processes work side by side.
                config = configs[n].model_copy(deep=True)  # Its env_options could yet be edited.
                yield n, Result(config, ordered, longest, network, work.tasks[n])
