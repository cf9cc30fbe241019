"""Checks for the code exercises of chapter 12. The expected values are worked by hand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlbook.course import suspects
from rlbook.course.assignments.scripted import TERMINAL, Scripted
from rlbook.course.exercise import Case, Exercise, scenario
from rlbook.envs import probes
from rlbook.rules.returns import gae


def _rows(transitions: Any) -> list[list[float]]:
    return [[float(np.ravel(x)[0]) for x in transition] for transition in transitions]


def _gathered(probe: type[probes.Probe]) -> Callable[..., Any]:
    return lambda gather: _rows(gather(probes.probe_env(probe), [1, 0, 1]))


def _with_no_time_limit(gather: Callable[..., Any]) -> list[list[float]]:
    episodes = [0, (1, 2, TERMINAL)], [2, (3, 4, ""), (1, 6, TERMINAL)]
    env = Scripted(*episodes, n_states=4, n_actions=2, features=[[0], [1], [2], [3]])
    return _rows(gather(env, [1, 0, 1]))


def _tried_on(candidate: Callable[..., Any]) -> Callable[..., bool]:
    """Every candidate takes the exercise's keywords, and flags of any type."""

    def gae(
        r: Any, value: Any, next_value: Any, terminal: Any, time_limit: Any, gamma: Any, lam: Any
    ) -> Any:
        numbers = [np.asarray(x, float) for x in (r, value, next_value)]
        flags = [np.asarray(x, bool) for x in (terminal, time_limit)]
        return candidate(*numbers, *flags, gamma, lam)

    return lambda is_right: bool(is_right(gae))


def _runs_past_a_time_limit(*given: Any) -> np.ndarray:
    return gae(*given[:4], np.zeros_like(given[4]), *given[5:])  # type: ignore[call-arg]


def _swaps_gamma_and_lambda(*given: Any) -> np.ndarray:
    return gae(*given[:5], given[6], given[5])  # type: ignore[call-arg]


def _catches(what: str, wrong: Callable[..., Any], hint: str) -> Case:
    return scenario(f"a gae that {what}", _tried_on(wrong)).gives(False, hint=hint)


EXERCISES = [
    Exercise(
        "12.5",
        scenario(
            "the Discount probe and the actions 1, 0, 1", _gathered(probes.ProbeDiscount)
        ).gives(
            [[0, 1, 0, 1, 0], [1, 0, 1, 1, 1], [0, 1, 0, 1, 0]],
            {
                "s′ is the next episode's first observation: store first, and then reset.": [
                    [0, 1, 0, 1, 0], [1, 0, 1, 0, 1], [0, 1, 0, 1, 0],
                ],
                "s never moves on.": [[0, 1, 0, 1, 0], [0, 0, 1, 1, 1], [0, 1, 0, 1, 0]],
            },
        ),
        scenario(
            "the TimeLimit probe and the actions 1, 0, 1", _gathered(probes.ProbeTimeLimit)
        ).gives(
            [[0, 1, 0, 1, 0], [1, 0, 1, 1, 0], [0, 1, 0, 1, 0]],
            {
                "A time limit is stored as terminal.": [
                    [0, 1, 0, 1, 0], [1, 0, 1, 1, 1], [0, 1, 0, 1, 0],
                ],
                "A time limit must start a new episode too.": [
                    [0, 1, 0, 1, 0], [1, 0, 1, 1, 0], [1, 1, 1, 1, 0],
                ],
            },
        ),
        scenario(
            "episodes of one step and of two, with no time limit, and the actions 1, 0, 1",
            _with_no_time_limit,
        ).gives([[0, 1, 2, 1, 1], [2, 0, 4, 3, 0], [3, 1, 6, 1, 1]]),
        hint="Each row is s, a, r, s_next, terminal. Follow s and s_next across an ending.",
    ),
    Exercise(
        "12.6",
        scenario("the book's gae", _tried_on(gae)).gives(
            True, hint="Your test refuses a right answer. Go over your arithmetic."
        ),
        _catches("shifts the rewards", suspects.gae_a, "Make the rewards differ."),
        _catches(
            "bootstraps past a terminal state",
            suspects.gae_b,
            "Include a terminal step whose next_value is not 0.",
        ),
        _catches(
            "takes a time limit as terminal",
            suspects.gae_d,
            "Include a time limit whose next_value is not 0.",
        ),
        _catches("sums across endings", suspects.gae_f, "Put a step after an ending."),
        _catches(
            "sums across a time limit", _runs_past_a_time_limit, "Put a step after a time limit."
        ),
        _catches("swaps γ and λ", _swaps_gamma_and_lambda, "Make gamma and lam differ."),
        mistakes={"This test passes everything.": lambda gae: True},
    ),
]  # fmt: skip
