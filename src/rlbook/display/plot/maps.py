"""Values and policies, drawn over the states."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from rlbook.display import style
from rlbook.display.picture import Picture
from rlbook.display.plot.layout import WIDTH, Look, compose
from rlbook.envs.finite.grids import read_layout
from rlbook.errors import InputError
from rlbook.experiments.stats import format_number

MOVES = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
# Cells that an agent never acts from: their fill, and what is written on them.
DEAD_ENDS = {"#": ("#555555", ""), "C": ("#f3c9a8", "cliff"), "H": ("#f3c9a8", "hole")}
DEAD_ENDS["G"] = ("#b5e3d3", "goal")
MOST_CELLS = 2_500
RESOLUTION = 61


class Plane(NamedTuple):
    """Two coordinates of an environment's state, and the observation at a point."""

    xlabel: str
    x: tuple[float, float]
    ylabel: str
    y: tuple[float, float]
    observe: Callable[[Any, Any], list]
    actions: tuple[str, ...] = ()
    note: str = ""


PLANES = {
    "Pendulum-v1": Plane(
        "angle from upright (rad)", (-np.pi, np.pi), "angular speed (rad/s)", (-8, 8),
        lambda x, y: [np.cos(x), np.sin(x), y],
    ),
    "MountainCar-v0": Plane(
        "position", (-1.2, 0.6), "speed", (-0.07, 0.07),
        lambda x, y: [x, y], ("left", "coast", "right"),
    ),
    "CartPole-v1": Plane(
        "pole's angle (rad)", (-0.21, 0.21), "pole's angular speed (rad/s)", (-2, 2),
        lambda x, y: [0, 0, x, y], ("left", "right"), "The cart is at rest in the centre.",
    ),
    "Acrobot-v1": Plane(
        "upper link's angle (rad)", (-np.pi, np.pi), "its angular speed (rad/s)", (-6, 6),
        lambda x, y: [np.cos(x), np.sin(x), 1, 0, y, 0], ("−1", "0", "+1"),
        "The elbow is straight and still.",
    ),
}  # fmt: skip


def grid(
    world: Any,
    values: Any = None,
    policy: Any = None,
    *,
    path: Sequence[int] = (),
    digits: int = 1,
    **look: Unpack[Look],
) -> Picture:
    """A gridworld, with `values[states]` as numbers and a policy as arrows.

    `world` is an MDP with a layout, or rows of text. `policy` holds an action for each state, or
    probabilities `[states, actions]`, which give an arrow for each likely action. `path` is a
    list of states.
    """
    layout = getattr(world, "layout", world)
    layout = read_layout(layout) if isinstance(layout, str) else layout
    if not isinstance(layout, list | tuple) or len({len(row) for row in layout}) != 1:
        raise InputError("plot.grid starts with a gridworld's MDP, or its rows of equal length.")
    rows, columns, cells = len(layout), len(layout[0]), "".join(layout)
    if len(cells) > MOST_CELLS:
        raise InputError(f"plot.grid draws {MOST_CELLS:,} cells at most. Try plot.heatmap.")
    for name, array in (("values", values), ("policy", policy)):
        if array is not None and (np.size(array) if name == "values" else len(array)) != len(cells):
            raise InputError(f"The grid has {len(cells)} states, but {name} is {np.shape(array)}.")
    shades = np.full(len(cells), np.nan) if values is None else np.ravel(values).astype(float)
    shades[[cell in DEAD_ENDS for cell in cells]] = np.nan
    moves = np.array([MOVES[name] for name in getattr(world, "action_names", None) or MOVES])
    acts = np.array([cell not in DEAD_ENDS for cell in cells])
    chances = _chances(policy, acts, len(moves))
    if not np.isin(path, range(len(cells))).all():
        raise InputError(f"A path here is a list of states from 0 to {len(cells) - 1}.")
    inches = min(0.66, (WIDTH - 0.2) / max(columns, rows))
    font = min(10.5, 17 * inches)

    def paint(ax: Axes) -> None:
        ax.imshow(shades.reshape(rows, columns), cmap=style.PALE_BLUES)
        ax.set_axis_off()
        for s, cell in enumerate(cells):
            y, x = divmod(s, columns)
            fill, word = DEAD_ENDS.get(cell, ("none", ""))
            square = Rectangle((x - 0.5, y - 0.5), 1, 1, fc=fill, ec="#999999", lw=0.8)
            ax.add_patch(square).set_clip_on(False)
            if np.isfinite(shades[s]):
                word = f"{shades[s]:z.{digits}f}".replace("-", "−")
            if word:
                small = cell in DEAD_ENDS or policy is not None
                ax.text(x, y, word, ha="center", va="center", size=font * (0.8 if small else 1))
            if cell not in DEAD_ENDS and cell != ".":
                ax.text(x - 0.45, y - 0.43, cell, va="top", size=font * 0.8, weight="bold")
        states, a = np.nonzero(chances > chances.max(axis=1, keepdims=True) / 4)
        if states.size:
            # Beside a number, an arrow is only a head at the cell's edge.
            start, length = (0, 0.36) if values is None else (0.33, 0.14)
            tails = np.column_stack([states % columns, states // columns]) + start * moves[a]
            shape: dict[str, Any] = {
                "width": 0.04,
                "headwidth": 4.5,
                "headlength": 3.5,
                "headaxislength": 3.5,
            }
            units: dict[str, Any] = {"units": "xy", "angles": "xy", "scale_units": "xy", "scale": 1}
            ax.quiver(*tails.T, *(length * moves[a]).T, color=style.INK, **units, **shape)
        if len(path):
            down, across = np.divmod(np.ravel(path), columns)
            ax.plot(across, down, color=style.VERMILION, linewidth=4, alpha=0.55, zorder=0.9)

    about = [f"a grid of {rows} rows and {columns} columns"]
    if np.isfinite(shades).any():
        about.append(_span("values", shades))
    about += ["arrows for the policy"] * (policy is not None)
    about += [f"a path of {len(path) - 1} steps"] * bool(len(path))
    size = columns * inches + 0.2, rows * inches + (0.5 if "title" in look else 0.2)
    return compose(paint, look, ", ".join(about), size=size)


def _chances(policy: Any, acts: np.ndarray, moves: int) -> np.ndarray:
    """The policy as a table, with rows of zeros where no agent acts."""
    table = np.zeros((len(acts), moves))
    if policy is not None:
        rows = np.asarray(policy, float)[acts]
        rows = rows[:, None] == np.arange(moves) if rows.ndim == 1 else rows
        if rows.shape[1:] != (moves,) or (rows < 0).any() or not np.allclose(rows.sum(axis=1), 1):
            raise InputError(
                f"A policy has an action from 0 to {moves - 1} for each state, or {moves} "
                "probabilities. For a table of action values, give Q.argmax(axis=1)."
            )
        table[acts] = rows
    return table


def heatmap(
    values: Any,
    x: Any = None,
    y: Any = None,
    *,
    label: str = "value",
    signed: bool = False,
    limits: tuple[float, float] | None = None,
    names: Sequence[str] = (),
    **look: Unpack[Look],
) -> Picture:
    """`values[y, x]` as colours, over the ranges `x` and `y`, with the first row at the bottom.

    A range is `(low, high)`, or evenly spaced coordinates, one for each column or row. `signed`
    puts white at zero. With `names`, the values 0, 1, … stand for those names.
    """
    data = np.asarray(values, dtype=float)
    if data.ndim != 2 or not data.size:
        raise InputError(f"A map needs values[y, x], but got an array of shape {data.shape}.")
    reach = np.abs(data[np.isfinite(data)]).max(initial=0) or 1
    reach = np.abs(limits).max() if limits else reach
    low, high = (-reach, reach) if signed else limits or (None, None)
    colours: Any = style.DIVERGING if signed else "viridis"
    if names:
        low, high, colours = -0.5, len(names) - 0.5, style.choices(len(names))
    extent = (*_edges("x", x, data.shape[1]), *_edges("y", y, len(data)))

    def paint(ax: Axes) -> None:
        ax.grid(False)
        image = ax.imshow(data, colours, vmin=low, vmax=high, origin="lower", aspect="auto")
        image.set(extent=extent, interpolation="nearest")
        bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0, 0.04, 1)), label=label)
        if names:
            bar.set_ticks(range(len(names)), labels=names)

    about = (
        f"a map of the {label}: {', '.join(names)}" if names else _span(f"a map of {label}", data)
    )
    return compose(paint, look, about, size=(5.4, 3.7))


def _edges(name: str, given: Any, cells: int) -> tuple[float, float]:
    if given is None:
        return -0.5, cells - 0.5
    at = np.asarray(given, float)
    if at.shape == (2,) and (cells != 2 or isinstance(given, tuple)):
        return at[0], at[1]
    if at.shape != (cells,) or cells < 2 or not np.allclose(np.diff(at), at[1] - at[0], 1e-3, 0):
        raise InputError(f"{name} should be (low, high), or {cells} evenly spaced coordinates.")
    half = (at[1] - at[0]) / 2
    return at[0] - half, at[-1] + half


def value_map(
    agent: Any, *, limits: tuple[float, float] | None = None, **look: Unpack[Look]
) -> Picture:
    """An agent's V(s), or largest Q(s, a), over two coordinates of a classic control problem."""
    plane, values = _survey(agent, lambda states: agent.values(states))
    look = {"xlabel": plane.xlabel, "ylabel": plane.ylabel, **look}
    return heatmap(values, plane.x, plane.y, limits=limits, **look).noting(plane.note)


def policy_map(agent: Any, **look: Unpack[Look]) -> Picture:
    """An agent's greedy action, over two coordinates of a classic control problem."""
    plane, actions = _survey(agent, lambda states: [agent.act(s) for s in states])
    options: dict[str, Any] = {"xlabel": plane.xlabel, "ylabel": plane.ylabel, **look}
    if plane.actions:
        options |= {"label": "action", "names": plane.actions}
    else:
        options |= {"label": "torque", "signed": True, "limits": (-2, 2)}
    return heatmap(actions, plane.x, plane.y, **options).noting(plane.note)


def _survey(agent: Any, measure: Callable[[np.ndarray], Any]) -> tuple[Plane, np.ndarray]:
    if not hasattr(agent, "act"):
        raise InputError("A map is of one agent, such as result.agents[0].")
    if agent.config.env not in PLANES:
        raise InputError(
            f"Maps are drawn for {', '.join(PLANES)}, not for {agent.config.env}. "
            "Use plot.grid for a gridworld, or give your own array to plot.heatmap."
        )
    plane = PLANES[agent.config.env]
    xs, ys = np.linspace(*plane.x, RESOLUTION), np.linspace(*plane.y, RESOLUTION)
    states = np.array([plane.observe(x, y) for y in ys for x in xs], dtype=np.float32)
    return plane, np.reshape(measure(states), (RESOLUTION, RESOLUTION))


def _span(what: str, values: np.ndarray) -> str:
    seen = values[np.isfinite(values)]
    if not seen.size:
        return f"{what} with no finite number"
    return f"{what} from {format_number(seen.min())} to {format_number(seen.max())}"
