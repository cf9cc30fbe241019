"""`rlbook train` and `rlbook play`."""

import contextlib
import json
import math
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rlbook.cli import options
from rlbook.errors import InputError

if TYPE_CHECKING:
    from rlbook.experiments.result import Result

INTERRUPTED = 130


def train(
    algorithm: options.Algorithm,
    env: options.Env = None,
    tuned: options.Tuned = False,
    seeds: options.Seeds = 1,
    assignments: options.Set = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the result in this new folder.")
    ] = None,
    jobs: options.Jobs = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON object in place of the summary.")
    ] = False,
) -> None:
    """Train an algorithm on one seed or many. Ctrl-C keeps what has been learnt."""
    from rlbook.experiments import storage, training

    # An environment may print, and standard output is for the result alone.
    with contextlib.redirect_stdout(sys.stderr):
        config = options.make_config(algorithm, env, tuned, assignments)
        if out is not None:
            storage.check_destination(out)
        result = training.train(config, seeds, jobs=jobs)

    if as_json:
        facts = {
            "config": config.model_dump(mode="json"),
            "seeds": result.seeds,
            "final_returns": [x if math.isfinite(x) else None for x in result.final_returns],
            "env_steps": result.env_steps,
            "updates": result.updates,
            "train_seconds": result.train_seconds,
            "finished": result.finished,
        }
        typer.echo(json.dumps(facts))
    else:
        typer.echo(f"{result.summary()}\nTraining took {result.train_seconds:.1f} s.")
    if out is not None:
        typer.echo(f"Saved in {_save(result, out)}", err=as_json)
    if not result.finished:
        raise typer.Exit(INTERRUPTED)


def _save(result: "Result", out: Path) -> Path:
    """If the disk has filled or the name been taken since training began, try another place."""
    try:
        return result.save(out)
    except InputError as error:
        try:
            spare = result.save(tempfile.mkdtemp(prefix="rlbook-result-"))
        except (InputError, OSError):
            raise error from None
        raise InputError(f"{error} The result is in {spare} for now: move it.") from error


def play(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A saved result.")],
    episodes: Annotated[int, typer.Option(metavar="N", help="Episodes for each run.")] = 10,
    gif: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw an episode of the first run in this new file."),
    ] = None,
) -> None:
    """Score a saved result's agents on new episodes."""
    from rlbook.experiments.result import load

    if gif is not None and gif.exists():
        raise InputError(f"{gif} already exists. Use a new name.")
    result = load(folder)
    returns = result.evaluate(episodes)
    note = "" if result.finished else " (unfinished: training was interrupted)"
    played = f"{episodes} episode{'s' * (episodes > 1)} a run"
    typer.echo(f"{result.config.algorithm} on {result.config.env}, {played}{note}")
    typer.echo(f"{'seed':>6} {'mean':>10} {'worst':>10} {'best':>10}")
    for seed, own, diverged in zip(result.seeds, returns, result.diverged, strict=True):
        scores = " ".join(f"{x:10.5g}" for x in (own.mean(), own.min(), own.max()))
        typer.echo(f"{seed:6} {'  diverged' if diverged else scores}")
    if result.capped:
        typer.echo(f"Episodes are cut at eval_max_steps={result.config.eval_max_steps:,}.")
    if gif is not None:
        from rlbook.display.animation import save_gif

        agent = result.agents[result.diverged.argmin()]
        save_gif(agent, gif)
        typer.echo(f"Drew seed {agent.seed} in {gif}")
