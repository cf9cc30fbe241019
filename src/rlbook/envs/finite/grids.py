"""Gridworlds, drawn as text."""

import math
from collections.abc import Mapping
from numbers import Real
from string import ascii_uppercase

import numpy as np

from rlbook.envs.finite.mdp import FiniteMDP, Outcome, check_size
from rlbook.errors import InputError

MOVES = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1)}
FIXED = "#.SGHC"
JUMPS = "".join(letter for letter in ascii_uppercase if letter not in FIXED)
KEY = (
    "Use . for floor, # for a wall, S for a start, G for a goal, H for a hole, C for cliff, "
    "and any other capital for a jump to its small letter."
)


def gridworld(
    text: str,
    step_reward: float = -1.0,
    rewards: Mapping[str, float] | None = None,
    bump_reward: float | None = None,
    slip: float = 0.0,
) -> FiniteMDP:
    """A grid drawn with a character a square, and a line (or a `/`) a row. Spaces are ignored.

    Squares: `.` floor; `#` wall; `S` start; `G` goal; `H` hole; `C` cliff, which sends the agent
        back to the start. From any other capital, every action jumps to its small letter.
    Observation: row × width + column, counted from the top left.
    Action: 0 up, 1 right, 2 down, 3 left. With probability `slip` the move goes to one side of the
        one chosen, either side alike. A move into a wall or off the edge stays put.
    Reward: `rewards[letter]` for entering such a square, or for jumping from it (H and C cost 100
        unless listed); `bump_reward`, if given, for staying put; otherwise `step_reward`.
    Start: any S, with equal chances; any floor square if there is no S.
    End: at G or H.
    """
    layout = read_layout(text)
    height, width, squares = len(layout), len(layout[0]), "".join(layout)
    bump = step_reward if bump_reward is None else bump_reward
    _check_numbers(squares, step_reward, bump, rewards or {}, slip)
    pays = {"H": -100.0, "C": -100.0, **(rewards or {})}
    starts = [s for s, c in enumerate(squares) if c == "S"] or [
        s for s, c in enumerate(squares) if c not in "#GHC"
    ]

    def move(s: int, a: int, chance: float) -> list[Outcome]:
        if squares[s] in JUMPS:
            landing = squares.index(squares[s].lower())
            return [Outcome(chance, landing, pays.get(squares[s], step_reward))]
        down, right = list(MOVES.values())[a % 4]
        row, column = s // width + down, s % width + right
        if not (0 <= row < height and 0 <= column < width) or layout[row][column] == "#":
            return [Outcome(chance, s, bump)]
        entered = layout[row][column]
        reward = step_reward if entered in JUMPS else pays.get(entered, step_reward)
        ends_at = starts if entered == "C" else [row * width + column]
        return [Outcome(chance / len(ends_at), s_next, reward) for s_next in ends_at]

    def act(s: int, a: int) -> list[Outcome]:
        veers = [(a, 1 - slip), (a - 1, slip / 2), (a + 1, slip / 2)]
        return [outcome for way, chance in veers if chance for outcome in move(s, way, chance)]

    # Nobody ever stands on a wall or a cliff, so, like G and H, they offer no actions.
    outcomes = [[] if c in "#GHC" else [act(s, a) for a in range(4)] for s, c in enumerate(squares)]
    start = np.isin(np.arange(len(squares)), starts) / len(starts)
    return FiniteMDP(outcomes, start, layout, action_names=tuple(MOVES))


def jump_grid() -> FiniteMDP:
    """Sutton and Barto's Example 3.5: the jump from A pays 10, from B 5, and a bump −1. No end."""
    text = """
        . A . B .
        . . . . .
        . . . b .
        . . . . .
        . a . . .
    """
    return gridworld(text, step_reward=0.0, rewards={"A": 10.0, "B": 5.0}, bump_reward=-1.0)


def cliff(slip: float = 0.0) -> FiniteMDP:
    """Sutton and Barto's Example 6.6: a step costs 1, and a fall 100 and a return to the start."""
    text = """
        . . . . . . . . . . . .
        . . . . . . . . . . . .
        . . . . . . . . . . . .
        S C C C C C C C C C C G
    """
    return gridworld(text, slip=slip)


def read_layout(text: str) -> tuple[str, ...]:
    """A gridworld's rows, checked, with no spaces."""
    if not isinstance(text, str):
        raise InputError(f"A gridworld is one string, such as 'S.#/..G'; got {text!r}.")
    lines = text.lstrip("\ufeff").replace("/", "\n").splitlines()
    layout = tuple(row for line in lines if (row := "".join(line.split())))
    squares = "".join(layout)
    check_size(len(squares), len(MOVES))
    for number, row in enumerate(layout, start=1):
        if len(row) != len(layout[0]):
            raise InputError(
                f"Row {number} of the gridworld, {row!r}, has {len(row)} squares, but row 1 has "
                f"{len(layout[0])}. Pad short rows with . or #; spaces do not count."
            )
        for column, c in enumerate(row, start=1):
            if problem := _problem_with(c, squares):
                raise InputError(f"Row {number}, column {column} of the gridworld: {problem} {KEY}")
    if not set(squares) - set("#GHC"):
        raise InputError(f"The gridworld has no square to stand on. {KEY}")
    if "C" in squares and "S" not in squares:
        raise InputError("A cliff sends the agent back to the start, so the gridworld needs an S.")
    return layout


def _problem_with(c: str, squares: str) -> str | None:
    if c not in FIXED + JUMPS + JUMPS.lower():
        return f"{c!r} is not a kind of square."
    if c == "F" and "f" not in squares:
        return "'F' is a jump with no 'f' to land on. For FrozenLake's ice, write a dot."
    if c in JUMPS and (landings := squares.count(c.lower())) != 1:
        return f"the jump {c!r} needs one {c.lower()!r} to land on, and there are {landings}."
    if c in JUMPS.lower() and c.upper() not in squares:
        return f"{c!r} is a landing, but there is no jump {c.upper()!r}."
    return None


def _check_numbers(
    squares: str, step: float, bump: float, rewards: Mapping[str, float], slip: float
) -> None:
    if not isinstance(rewards, Mapping):
        raise InputError(f"`rewards` maps squares to numbers, as in {{'G': 10}}; got {rewards!r}.")
    for letter in rewards:
        if letter not in set(squares) - {"#"}:
            raise InputError(f"`rewards` names {letter!r}, but no such square can be entered.")
    named = {f"rewards[{letter!r}]": reward for letter, reward in rewards.items()}
    for name, number in {"step_reward": step, "bump_reward": bump, "slip": slip, **named}.items():
        if not (isinstance(number, Real) and math.isfinite(number)):
            raise InputError(f"{name} must be a finite number; got {number!r}.")
    if not 0 <= slip <= 1:
        raise InputError(f"slip is a probability, from 0 to 1; got {slip}.")
