"""One file an algorithm: its settings and its loop."""

import importlib
import pkgutil

from rlbook.errors import InputError, did_you_mean
from rlbook.parts.config import AgentConfig


def algorithms() -> dict[str, type[AgentConfig]]:
    """Every algorithm by name. A new file in this folder is found without being listed."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return AgentConfig.algorithms


def find_algorithm(name: str) -> type[AgentConfig]:
    """The settings class of the algorithm with this name."""
    known = algorithms()
    if name.lower() not in known:
        advice = did_you_mean(name, known) or f" There are {', '.join(sorted(known))}."
        raise InputError(
            f"There is no algorithm {name!r}.{advice} One of your own is known only in Python, "
            "once its class is defined."
        )
    return known[name.lower()]
