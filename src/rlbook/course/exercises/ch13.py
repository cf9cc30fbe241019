"""Checks for the code exercises of chapter 13. The expected values are worked by hand."""

from typing import Any

import numpy as np

from rlbook.course.exercise import Exercise, about, call, scenario
from rlbook.envs.inspection import check_env


def square(s: float) -> float:
    return s * s


def _failures(machine: Any) -> list[str]:
    report = check_env(machine(), max_steps=50)
    return [report.findings[name].text for name in report.failed]


def _steps(machine: Any, service: float) -> list[tuple[Any, ...]]:
    """6,000 steps of (s, a, r, s′, terminal, time limit), servicing with this probability."""
    env, rng, steps = machine(), np.random.default_rng(0), []
    s = int(env.reset(seed=0)[0])
    for _ in range(6000):
        a = int(rng.random() < service)
        s_next, r, terminal, time_limit, _ = env.step(a)
        steps.append((s, a, float(r), int(s_next), bool(terminal), bool(time_limit)))
        s = int(env.reset()[0] if terminal else s_next)
    return steps


def _seen(machine: Any, action: int) -> list[tuple[Any, ...]]:
    steps = _steps(machine, service=0.1)
    return sorted({(s, r, s_next, ends) for s, a, r, s_next, ends, _ in steps if a == action})


EXERCISES = [
    Exercise(
        "13.5",
        call(1.0, 2, 4, terminal=False, gamma=0.5, potential=square).gives(5),
        call(1.0, 2, 4, terminal=True, gamma=0.5, potential=square).gives(
            -3,
            {
                "A terminal state's potential is zero.": 5,
                "The last step still gives up Φ(s).": 1,
            },
        ),
        call(1.0, 2, 4, terminal=False, gamma=0.9, potential=square).gives(11.4),
        mistakes={
            "Φ(s′) is discounted.": lambda r, s, s_next, terminal, gamma, potential: (
                r + (not terminal) * potential(s_next) - potential(s)
            ),
        },
        hint="Here Φ(s) = s². The shaped reward is r + γΦ(s′) − Φ(s).",
    ),
    Exercise(
        "13.6",
        scenario("what rlbook.check_env fails it for", _failures).gives(
            [],
            hint="reset calls super().reset(seed=seed), sets the wear to 0 and returns (s, {}). "
            "step draws from self.np_random, and returns (s_next, r, terminal, False, {}).",
        ),
        scenario(
            "the sizes of its observation and action spaces",
            lambda m: [m().observation_space.n, m().action_space.n],
        ).gives([4, 2], hint="The spaces are Discrete(4), for the wear, and Discrete(2)."),
        scenario("each (s, r, s′, terminal) seen on running", lambda m: _seen(m, 0)).gives(
            [
                (0, 3, 0, False),
                (0, 3, 1, False),
                (1, 2, 1, False),
                (1, 2, 2, False),
                (2, 1, 2, False),
                (2, 1, 3, True),
            ],
            hint="Pay for the wear before the step, and end when the wear after it is 3.",
        ),
        scenario("each (s, r, s′, terminal) seen on servicing", lambda m: _seen(m, 1)).gives(
            [(0, -2, 0, False), (1, -2, 0, False), (2, -2, 0, False)],
            hint="A service pays −2 and leaves no wear, whatever the wear was.",
        ),
        scenario(
            "the share of 6,000 days of running on which the wear went up",
            lambda m: np.mean([step[3] > step[0] for step in _steps(m, service=0)]),
        ).gives(
            about(0.25, 0.035), hint="The wear goes up when a fresh uniform draw is below 0.25."
        ),
        scenario(
            "whether scrapping is always flagged as a time limit too",
            lambda m: all(step[5] for step in _steps(m, service=0) if step[4]),
        ).gives(False, hint="Scrapping is terminal. The second flag is only for a time limit."),
        hint="reset returns (s, {}), and step returns (s_next, r, terminal, False, {}).",
    ),
]
