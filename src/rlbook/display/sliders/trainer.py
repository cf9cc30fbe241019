"""Train what a slider shows, and nothing that has been trained already."""

from collections.abc import Iterable, Mapping
from typing import Any

import rlbook
from rlbook.errors import InputError
from rlbook.experiments.seeds import seed_list

Point = dict[str, Any]  # A value for each slider.


class Trainer:
    """Results for a config, a dict of named configs, or a function that makes either."""

    def __init__(self, config: Any, seeds: Any, known: Any) -> None:
        self._config, self._seeds = config, seeds
        if isinstance(known, Mapping):
            known = known.values()
        self._results = list(known) if isinstance(known, Iterable) else [known]
        for result in self._results:
            if not isinstance(result, rlbook.Result):
                raise InputError(f"`known` takes results of train or compare, not {result!r:.60}.")
        # The config whose settings the sliders are. A function's arguments need not be settings.
        self.base = None if callable(config) else next(iter(_named(config).values()))
        if isinstance(self.base, rlbook.Result):
            raise InputError("For a result, say config=result.config, known=result.")

    def allows(self, name: str, value: Any) -> bool:
        """Whether every config accepts this value. A range's end may be open, as 0 is for lr."""
        try:
            self._at({name: value})
        except InputError:
            return False
        return True

    def results(self, points: list[Point]) -> list[Any]:
        """What to draw at each point. Whatever is missing is trained in one batch."""
        wanted = [self._at(point) for point in points]
        missing: list[Any] = []
        for config in (config for each in wanted for config in _named(each).values()):
            if self._find(config) is None and config not in missing:
                missing.append(config)
        if missing:
            trained = rlbook.compare(dict(enumerate(missing)), seeds=self._seeds).values()
            if not all(result.finished for result in trained):
                raise KeyboardInterrupt  # Half-trained runs must not pass for this value's result.
            self._results += trained
        return [_map(self._find, each) for each in wanted]

    def _at(self, point: Point) -> Any:
        if self.base is None:
            return self._config(**point)
        return _map(lambda config: config.replace(**point), self._config)

    def _find(self, config: Any) -> Any:
        for result in self._results:
            same = result.finished and result.config == config
            if same and result.seeds == seed_list(config.seed, self._seeds):
                return result
        return None


def _named(configs: Any) -> Mapping:
    return configs if isinstance(configs, Mapping) else {"": configs}


def _map(function: Any, configs: Any) -> Any:
    if isinstance(configs, Mapping):
        return {name: function(config) for name, config in configs.items()}
    return function(configs)
