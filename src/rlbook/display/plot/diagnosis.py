"""Everything that a result recorded, in one figure."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from rlbook.display import style
from rlbook.display.picture import Picture
from rlbook.display.plot.layout import Look, labelled, panels
from rlbook.display.plot.learning import Runs, _draw, _runs
from rlbook.errors import InputError
from rlbook.experiments.result import Result

# Each panel's source and title, and how it differs from a plain curve.
PANELS: dict[str, tuple[str, Look]] = {
    "eval_return": ("return in evaluation", {}),
    "episode_return": ("return while learning", {}),
    "episode_length": ("episode length", {}),
    "predicted_value": ("predicted value", {}),
    "value_error": ("predicted − earned", {"hlines": {"": 0}}),
    "loss": ("TD loss", {"yscale": "log"}),
    "entropy": ("entropy", {}),
    "explained_variance": ("explained variance", {"ylim": (-1.05, 1.05)}),
    "kl": ("KL from the old policy", {}),
    "clip_fraction": ("share clipped", {}),
}


def diagnose(results: Any, *, runs: int = 5, caption: str = "") -> Picture:
    """A panel for each instrument that a result has: returns, values, loss, entropy and so on.

    Give a dictionary of results to see a suspect beside an agent that you trust. `runs` is the
    most single runs to draw.
    """
    series = labelled(results)
    for result in series.values():
        if not isinstance(result, Result):
            raise InputError(
                f"diagnose takes a Result, or a dictionary of them, not {type(result).__name__}. "
                "From train_dqn or train_policy_gradient, pass ['result']."
            )
        if len(result.curve()[0]) < 2 and not result.diverged.any():
            raise InputError(
                "This result was evaluated only once, so it has no curves. Train with eval_every "
                "at about a tenth of total_steps."
            )
    # Variants of one algorithm take the free pens, even where one is a subclass with a bug in it.
    variants = len({result.config.family() for result in series.values()}) < len(series)
    pens, pictures = style.pens(dict.fromkeys(series) if variants else series), []
    lost = any(result.diverged.any() for result in series.values())
    for name, (title, look) in PANELS.items():
        found = {label: _instrument(result, name) for label, result in series.items()}
        if data := {label: curve for label, curve in found.items() if curve is not None}:
            statistic = "median" if lost or "yscale" in look else "mean"
            own: Look = {"title": title, "xlabel": "steps", **look}
            pictures.append(_draw(data, pens, statistic, runs, 1, own))
    rows = -(-len(pictures) // 3)
    return panels(*pictures, columns=3, share="x", caption=caption, size=(7.6, 0.6 + 2.1 * rows))


def _instrument(result: Result, name: str) -> Runs | None:
    """The curve for a panel, or None if the result has nothing to show there."""
    recorded = {key for history in result.histories for key, x in history.items() if len(x)}
    # A policy gradient's loss says nothing of its progress, and other panels need the room.
    if "entropy" in recorded and name in ("loss", "episode_length"):
        return None
    if name == "value_error":
        (x, predicted), (_, earned) = map(result.curve, ("predicted_value", "earned_value"))
        y = predicted - earned
    elif name not in recorded:
        return None
    else:
        x, y = _by_step(result, name) if name.startswith("episode_") else result.curve(name)
    curve = _runs(SimpleNamespace(curve=lambda _: (x, y), diverged=result.diverged), name, 1)
    lowest = 0 if name == "loss" else -np.inf  # A loss of 0 has no place on a logarithmic scale.
    return curve if (np.isfinite(curve.values) & (curve.values > lowest)).any() else None


def _by_step(result: Result, name: str) -> tuple[np.ndarray, np.ndarray]:
    """For each run, the mean over the episodes that ended between one evaluation and the next."""
    x = result.curve()[0]
    means = np.full((len(result.histories), len(x)), np.nan)
    for row, history in zip(means, result.histories, strict=True):
        between = np.searchsorted(x, history["episode_end_step"]).clip(max=len(x) - 1)
        counts = np.bincount(between, minlength=len(x))
        np.divide(np.bincount(between, history[name], len(x)), counts, out=row, where=counts > 0)
    return x, means
