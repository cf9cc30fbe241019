"""The two agents are run on scripted episodes, where every update can be followed by hand."""

from typing import Any

import numpy as np

from rlbook.course.assignments.scripted import (
    BOTH,
    DRAWS,
    NO_FUTURE,
    TERMINAL,
    TIME_LIMIT,
    Scripted,
    near_shares,
)
from rlbook.course.exercise import (
    ANYTHING,
    Case,
    Exercise,
    about,
    between,
    scenario,
)

WOULD_TAKE = "Choose a_next ε-greedily from the row of s_next, even if it will not be taken."


def loop(ending: str) -> Any:
    def probe(agent: Any) -> Any:
        env = Scripted([0, (1, 1, ""), (0, 4, ending)], n_states=2)
        return agent(env, 2, 0.25, 0.8, 0.1, np.random.default_rng(0))

    how = "both flags true" if ending == BOTH else f"{ending} true"
    return scenario(
        "2 episodes, lr=0.25, gamma=0.8, one action. State 0 pays 1 and leads to state 1, which "
        f"pays 4 and shows state 0 again, with {how}.",
        probe,
    )


def fork(agent: Any, episodes: int, lr: float, eps: float, seed: int = 0) -> tuple[Any, list[int]]:
    env = Scripted([0, (1, 0, ""), (2, [-1, 1], TERMINAL)], n_states=3, n_actions=2)
    return agent(env, episodes, lr, 0.8, eps, np.random.default_rng(seed)), env.actions


FORK = "State 0 pays 0 and leads to state 1, where action 0 pays −1 and action 1 pays 1; gamma=0.8."


def follows_its_own_action(sarsa: Any) -> int:
    """With α = 1, the last update of state 0 shows which next action it used."""
    runs = [fork(sarsa, 40, 1.0, 1.0, seed) for seed in range(30)]
    return sum(abs(Q[0][taken[-2]] - 0.8 * (2 * taken[-1] - 1)) < 1e-6 for Q, taken in runs)


def next_actions_at_a_limit(agent: Any) -> list[Any]:
    """State 0 is learnt first. With α = 1, each later state then keeps the target that it got."""
    lessons = [[0, (1, [-1, 1], TERMINAL)]] * 100  # an action goes untried with chance 0.75¹⁰⁰
    starts = range(2, DRAWS + 2)
    cut_short = [[s, (0, 0, TIME_LIMIT)] for s in starts]
    env = Scripted(*lessons, *cut_short, n_states=DRAWS + 2, n_actions=2)
    Q = agent(env, len(env.episodes), 1.0, 0.8, 0.5, np.random.default_rng(0))
    taken = env.actions[len(lessons) :]
    used = np.array([(float(Q[s][a]) / 0.8 + 1) / 2 for s, a in zip(starts, taken, strict=True)])
    return [used.mean(), np.where(taken, used, 1 - used).mean()]


AT_A_LIMIT = (
    f"with eps=0.5, {DRAWS:,} time limits each strike on reaching a state where action 1 is known "
    "to be better than action 0: how often the target uses action 1"
)


def acts_on_its_table(agent: Any) -> list[Any]:
    env = Scripted([0, (1, [1, -1], ""), (2, [-1, 1], TERMINAL)], n_states=3, n_actions=2)
    agent(env, DRAWS + 200, 0.5, 0.1, 0.4, np.random.default_rng(0))
    return [np.mean(env.actions[400::2]), np.mean(env.actions[401::2])]


def among_ties(agent: Any) -> list[float]:
    env = Scripted([0, (1, 0, TERMINAL)], n_states=2, n_actions=3)
    agent(env, DRAWS, 0.5, 0.8, 0.0, np.random.default_rng(0))
    return [env.actions.count(action) / DRAWS for action in range(3)]


def steps_taken(agent: Any) -> int:
    long = [1, (1, 0, ""), (2, 0, ""), (0, 0, ""), (2, 0, TERMINAL)]
    env = Scripted(long, [0, (1, 0, TIME_LIMIT)], [0, (2, 0, TERMINAL)], n_states=3)
    agent(env, 3, 0.5, 0.8, 0.1, np.random.default_rng(0))
    return len(env.actions)


def steps_in_a_long_episode(agent: Any) -> int:
    env = Scripted([0, *[(0, 0, "")] * 1_199, (1, 0, TERMINAL)], n_states=2)
    agent(env, 1, 0.5, 0.8, 0.1, np.random.default_rng(0))
    return len(env.actions)


def luck_varies(agent: Any) -> bool:
    env = Scripted([0, (1, 0, TERMINAL)], n_states=2)
    agent(env, 20, 0.5, 0.8, 0.1, np.random.default_rng(0))
    return len(set(env.luck)) > 2


def either_agent() -> list[Case]:
    # Episode 1: Q(0) = 0.25, Q(1) = 1. Episode 2: Q(0) = 0.25 + 0.25 (1.8 − 0.25), Q(1) = 1.75.
    ended = [[0.6375], [1.75]]
    # With a future: Q(1) = 0.25 × 4.2 = 1.05; Q(0) = 0.6475; Q(1) = 1.05 + 0.25 (4.518 − 1.05).
    cut_short = [[0.6475], [1.917]]
    return [
        loop(TERMINAL).gives(
            ended,
            {
                NO_FUTURE: cut_short,
                "It plays one episode too few.": [[0.25], [1]],
                "The last step of each episode is never learnt from.": [[0.4375], [0]],
                "The state never moves on: set s to s_next.": [ANYTHING, [0]],
            },
        ),
        scenario("the steps taken in 3 episodes that last 4, 1 and 1", steps_taken).gives(
            6, hint="An episode goes on until either flag is true, and no longer."
        ),
        scenario("the steps taken in an episode that lasts 1,200", steps_in_a_long_episode).gives(
            1_200, hint="Only the environment ends an episode. Do not cap its steps yourself."
        ),
        scenario("whether the environment's luck differs between 20 episodes", luck_varies).gives(
            True, hint="The same seed at every `reset` replays the same luck. Seed it once at most."
        ),
        loop(TIME_LIMIT).gives(
            cut_short, {"A time limit is not a terminal state: the future still counts.": ended}
        ),
        loop(BOTH).gives(ended, {"When both flags are true, the state is terminal.": cut_short}),
        scenario(
            "how often action 1 is taken in states 0 and 1, over many episodes with eps=0.4, "
            "where action 0 is better in state 0 and action 1 in state 1",
            acts_on_its_table,
        ).gives(
            near_shares(0.2, 0.8),
            {"It never explores. Is `eps` unused, or a generator seeded on each call?": [0, 1]},
            hint="Choose each action ε-greedily, from the row of the state it is taken in.",
        ),
        scenario(
            f"the share of each of 3 actions in {DRAWS:,} episodes with eps=0, where nothing pays",
            among_ties,
        ).gives(
            near_shares(1 / 3, 1 / 3, 1 / 3),
            {"`argmax` gives every tie to the first action. Use `choose_action`.": [1, 0, 0]},
            hint="A new table is all ties. Break them at random, as `choose_action` does.",
        ),
    ]


EXERCISES = [
    Exercise(
        "q_learning",
        *either_agent(),
        scenario(
            f"400 episodes with lr=0.5, eps=1. {FORK}", lambda agent: fork(agent, 400, 0.5, 1.0)[0]
        ).gives(
            [[0.8, 0.8], [-1, 1], [0, 0]],
            hint="Q-learning's target uses the best next action, whichever the agent takes.",
        ),
        scenario(AT_A_LIMIT, lambda agent: next_actions_at_a_limit(agent)[0]).gives(
            1, hint="At a time limit too, the target uses the best next action.", tol=0.01
        ),
        points=4,
        hint="Act, step, move Q[s, a] towards the target, and go on from s_next.",
    ),
    Exercise(
        "sarsa",
        *either_agent(),
        scenario(
            f"4,000 episodes with lr=0.01, eps=1. {FORK}",
            lambda agent: fork(agent, 4_000, 0.01, 1.0)[0],
        ).gives(
            # Each entry of the first row has a standard deviation of 0.8 √(α/2) = 0.057.
            [[about(0, 0.4)] * 2, [about(-1, 0.01), about(1, 0.01)], [0, 0]],
            {
                "The target uses the best next action, as Q-learning does.": [
                    [between(0.7, 0.9)] * 2,
                    ANYTHING,
                    ANYTHING,
                ]
            },
        ),
        scenario(
            "in how many of 30 runs the last target used the action that was then taken",
            follows_its_own_action,
        ).gives(30, hint="Choose a_next once: use it in the target, and then take it."),
        scenario(
            f"{AT_A_LIMIT}, and how often the action just taken", next_actions_at_a_limit
        ).gives(
            near_shares(0.75, 0.5),
            {
                f"At a time limit it always uses action 0. {WOULD_TAKE}": [0, ANYTHING],
                f"At a time limit it always uses the best action. {WOULD_TAKE}": [1, ANYTHING],
                f"At a time limit it reuses the action just taken. {WOULD_TAKE}": [ANYTHING, 1],
            },
            hint=WOULD_TAKE,
        ),
        points=4,
        hint="Choose a_next before the update, and carry both s_next and a_next forward.",
    ),
]
