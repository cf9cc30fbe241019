"""The arguments that `rlbook train` and `rlbook sweep` share, and the settings that they make."""

import ast
import json
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from rlbook.errors import InputError

if TYPE_CHECKING:
    from rlbook.parts.config import AgentConfig

# An environment's option has no type to read it, and would take the text "no" for true.
WORDS = {"none": None, "true": True, "false": False, "yes": True, "no": False}

Algorithm = Annotated[
    str, typer.Argument(metavar="ALGORITHM", help="q-learning, sarsa, dqn, reinforce, a2c or ppo.")
]
Env = Annotated[str | None, typer.Option(metavar="ID", help="A Gymnasium id, or module:id.")]
Tuned = Annotated[bool, typer.Option("--tuned", help="Start from the book's tuned settings.")]
Seeds = Annotated[int, typer.Option(metavar="N", help="The number of runs.")]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Change a setting. May be repeated. Put --help after an algorithm to list them.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(metavar="N", help="Processes to train in. By default, every core if it pays."),
]


def split_assignment(option: str, text: str) -> tuple[str, str]:
    """NAME=VALUE as its two halves."""
    name, equals, value = text.partition("=")
    if not equals or not name.strip() or not value.strip():
        raise InputError(f"{option} takes NAME=VALUE, such as lr=1e-3, but got {text!r}.")
    setting, dot, inside = name.strip().partition(".")  # An option is the environment's to spell.
    return setting.lower().replace("-", "_") + dot + inside, value.strip()


def parse_value(text: str) -> Any:
    """A value as JSON or Python writes it; or else text, which the setting's own type reads."""
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return read(text)
    return text


def make_config(
    algorithm: str, env: str | None, tuned: bool, assignments: list[str] | None
) -> "AgentConfig":
    """The algorithm's defaults, or its tuned settings, and then each --set."""
    from rlbook.agents import find_algorithm
    from rlbook.experiments.variants import OPTION, changed

    kind = find_algorithm(algorithm)
    pairs = [split_assignment("--set", text) for text in assignments or ()]
    changes = {name: parse_value(value) for name, value in pairs}
    if env is not None and changes.setdefault("env", env) != env:
        raise InputError(f"--env says {env} but --set says {changes['env']}. Give one of them.")
    options = {name: changes.pop(name) for name in list(changes) if name.startswith(OPTION)}
    config = kind.tuned(changes.get("env", kind().env), **changes) if tuned else kind(**changes)
    return changed(config, options)


class ListsSettings(TyperCommand):
    """Follows the help with the algorithm's settings, if one is named."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        rest = [word for word in args if word != "--help"]
        named = rest != args and self.make_parser(ctx).parse_args(rest)[0].get("algorithm")
        if not isinstance(named, str):
            return super().parse_args(ctx, args)
        from rlbook.agents import find_algorithm

        defaults = find_algorithm(named)()
        rows = [(f"{name}={value}", defaults.describe(name).text) for name, value in defaults]
        formatter = ctx.make_formatter()
        with formatter.section(f"Settings of {defaults.algorithm}, with their defaults"):
            formatter.write_dl(rows)
        typer.echo(f"{ctx.get_help()}\n\n{formatter.getvalue()}", nl=False)
        raise typer.Exit
