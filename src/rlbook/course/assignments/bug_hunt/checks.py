"""These checks describe symptoms. Finding the cause is the assignment."""

from typing import Any

import numpy as np

from rlbook.course.assignments.scripted import (
    BOTH,
    DRAWS,
    TERMINAL,
    TIME_LIMIT,
    Scripted,
    near_shares,
)
from rlbook.course.exercise import Case, Exercise, about, between, scenario
from rlbook.envs import probes
from rlbook.envs.probes import GAMMA, at, probe_env

LOOP = "state 0 pays 0 and leads to 1, which pays 1 and leads to itself"
CHOICE = "state 0 pays 1 or 0 and leads to 1, which pays 0 or 2 and ends"


def rng(seed: int = 0) -> np.random.Generator:
    return np.random.default_rng(seed)


def loop(ending: str) -> Scripted:
    return Scripted([0, (1, 0, ""), (1, 1, ending)], n_states=2)


def choice() -> Scripted:
    return Scripted([0, (1, [1, 0], ""), (0, [0, 2], TERMINAL)], n_states=2, n_actions=2)


def learns_a_table() -> list[Case]:
    return [
        scenario(
            f"Q, with gamma=0.5, where {LOOP}; the episode has a time limit of 2",
            lambda agent: agent(loop(TIME_LIMIT), 1_000, 0.5, 0.5, rng()),
        ).gives([[1], [2]], hint="Which entry is wrong, and what would its target have to be?"),
        scenario(
            f"Q, with gamma=0.5, where {CHOICE}",
            lambda agent: agent(choice(), 1_000, 0.5, 0.5, rng()),
        ).gives(
            [[2, 1], [0, 2]],
            tol=0.01,
            hint="Work out by hand which next value would explain each wrong entry.",
        ),
        scenario(
            f"Q, with gamma=0.25, where {LOOP}; the second step is both terminal and a time limit",
            lambda agent: agent(loop(BOTH), 1_000, 0.5, 0.25, rng()),
        ).gives([[0.25], [1]], hint="Which flag decides whether there is a future?"),
    ]


def late_share(rewards: list[float]) -> Any:
    def probe(agent: Any) -> float:
        env = Scripted([0, (0, rewards, TERMINAL)], n_states=1, n_actions=2)
        agent(env, 1_500 + DRAWS, 0.5, 0.5, rng())
        return float(np.mean(env.actions[1_500:]))

    return scenario(
        f"the share of action 1 after step 1,500, when the actions pay {rewards}", probe
    )


def early_share(agent: Any) -> float:
    """ε averages 0.8 over the first 500 steps, and half of the random actions are action 1."""
    envs = [Scripted([0, (0, [1, -1], TERMINAL)], n_states=1, n_actions=2) for _ in range(6)]
    for seed, env in enumerate(envs):
        agent(env, 500, 0.5, 0.5, rng(seed))
    return float(np.mean([env.actions for env in envs]))


def value_of_gambles(agent: Any) -> float:
    def one_run(seed: int) -> float:
        payouts = rng(1_000 + seed).normal(size=(200, 8))
        episodes = [[0, (1, 0, ""), (2, payout, TERMINAL)] for payout in payouts]
        env = Scripted(*episodes, n_states=3, n_actions=8)
        return agent(env, 400, 0.5, 1.0, rng(seed))[0].mean()

    return float(np.mean([one_run(seed) for seed in range(60)]))


def deep(probe: type[probes.Probe], hint: str) -> Case:
    true_q = probe().true_q(GAMMA)
    states = list(true_q)
    return scenario(
        f"Q at the observations {states} of rlbook/{probe.__name__}-v0; 800 steps, gamma={GAMMA}",
        lambda dqn: at(dqn(probe_env(probe), 800, GAMMA, rng()), *states),
    ).gives(list(true_q.values()), tol=0.2, hint=hint)


def two_roads(dqn: Any) -> list[Any]:
    env = Scripted(
        [0, (1, 0, ""), (1, [-1, -2], TERMINAL)],
        [3, (2, 0, ""), (2, [-1, 1], TERMINAL)],
        n_states=4,
        n_actions=2,
        features=np.eye(4),
    )
    q = dqn(env, 800, GAMMA, rng())
    return [q(s) for s in np.eye(4, dtype=np.float32)[[0, 3]]]


def reinforced(words: str, *episodes: list[Any]) -> Any:
    def probe(reinforce: Any) -> list[float]:
        env = Scripted(*episodes, n_states=2, n_actions=2)
        policy = reinforce(env, len(episodes), 1.0, 0.5, rng())
        return [policy[s][env.actions[s]] for s in (0, 1)]

    return scenario(
        "the new chance of the action first taken in state 0, and in state 1, with lr=1 and "
        f"gamma=0.5, after {words}",
        probe,
    )


def after_step(G: float) -> float:
    """From equal logits, a step of size G parts the two by G."""
    return 1 / (1 + np.exp(-G))


def two_steps(first: float, second: float) -> list[Any]:
    return [0, (1, first, ""), (1, second, TERMINAL)]


def one_rollout(critic: Any) -> Any:
    env = Scripted([0, (1, 1, ""), (1, 4, TIME_LIMIT)], [2, (2, 8, TERMINAL)], n_states=3)
    return critic(env, 1, 3, 1.0, 0.5, 0.5, rng())


def terminal_first(critic: Any) -> Any:
    env = Scripted([0, (1, 1, ""), (1, 4, TERMINAL)], [2, (2, 8, TIME_LIMIT)], n_states=3)
    return critic(env, 1, 3, 1.0, 0.5, 0.25, rng())


def longer_episodes(normalised: Any) -> dict[str, float]:
    """The running sums are 4 and 0.25 × 4 + 1 = 2 in turn, so their deviation is 1."""
    env = normalised(
        Scripted([0, (1, 4, ""), (0, 1, TIME_LIMIT)], n_states=2, features=np.eye(2)), 0.25
    )
    for _ in range(50):
        env.reset()
        rewards = [env.step(0)[1] for _ in range(2)]
    return {"reward": rewards[-1], "score": env.scores[-1]}


def wrapped(words: str, report: str) -> Any:
    def play(env: Any, episodes: int) -> list[tuple[Any, float]]:
        return [(env.reset()[0], env.step(0)[1]) for _ in range(episodes)]

    def probe(normalised: Any) -> Any:
        features = [[0, 100], [2, 300], [5, 0]]
        even = [[0, (1, 1, TERMINAL)], [1, (0, 5, TERMINAL)]] * 20
        odd = [[2, (2, 12, TERMINAL)]] * 30
        env = normalised(Scripted(*even, *odd, n_states=3, features=features), 0.9)
        training = play(env, 40)
        env.freeze()
        frozen = play(env, 30)
        return {"training": training[-1], "frozen": frozen[-1], "scores": env.scores[-32:-28]}[
            report
        ]

    return scenario(
        f"{words}. In 40 one-step episodes, the observations are [0, 100] and [2, 300] equally "
        "often and the rewards are 1 and 5 in turn. After freeze(), 30 show [5, 0] and pay 12.",
        probe,
    )


EXERCISES = [
    Exercise(
        "q_learning",
        *learns_a_table(),
        late_share([1, 0]).gives(
            near_shares(0.1)[0], hint="How often should it still explore? Print what decides that."
        ),
        late_share([0, 0]).gives(
            near_shares(0.5)[0], hint="Nothing favours either action. Why does the agent?"
        ),
        late_share([0, 1]).gives(
            near_shares(0.9)[0], hint="When it does not explore, which action does it take?"
        ),
        scenario(
            "the share of action 1 in six runs of 500 steps, when the actions pay [1, -1]",
            early_share,
        ).gives(about(0.4, 0.06), hint="How often should it explore early on?"),
        points=3,
    ),
    Exercise(
        "double_q_learning",
        *learns_a_table(),
        scenario(
            "the mean value of state 0 over 60 runs, where it leads to 8 gambles that pay 0 on "
            "average, with noise of deviation 1",
            value_of_gambles,
        ).gives(
            about(0, 0.25),
            {"It overestimates, which Double Q-learning exists to prevent.": between(0, 1e9)},
        ),
        points=3,
    ),
    Exercise(
        "dqn",
        deep(probes.ProbeReward, "It cannot learn a constant. Look at the batch, then the update."),
        deep(probes.ProbeObservation, "Is each value pulled towards its own target alone?"),
        deep(
            probes.ProbeDiscount, "Rewards are learnt, but value does not flow back as it should."
        ),
        deep(probes.ProbeTimeLimit, "What happens at a time limit?"),
        scenario(
            "Q at the starts of two separate roads, whose second steps pay −1 or −2 on the first "
            "road, and −1 or 1 on the other; gamma=0.5",
            two_roads,
        ).gives(
            [[-0.5, -0.5], [0.5, 0.5]],
            tol=0.2,
            hint="Which next state, and which of its values, does a target use?",
        ),
        points=5,
        seconds=30,
    ),
    Exercise(
        "reinforce",
        reinforced("one episode through states 0 and 1 that pays 1, then 2", two_steps(1, 2)).gives(
            [after_step(2)] * 2, hint="What weight did each step get? A weight of 0 leaves 0.5."
        ),
        reinforced("one episode that pays 1, then 0", two_steps(1, 0)).gives(
            [after_step(1), 0.5], hint="Which rewards can each action have affected?"
        ),
        reinforced(
            "an episode that pays 1, then 2, and another that pays nothing",
            two_steps(1, 2),
            two_steps(0, 0),
        ).gives([after_step(2)] * 2, hint="An episode with no reward should change nothing."),
        points=3,
    ),
    Exercise(
        "critic",
        scenario(
            f"V, with gamma=0.5, where {LOOP}; the episode has a time limit of 2",
            lambda critic: critic(loop(TIME_LIMIT), 200, 5, 0.5, 0.5, 0.8, rng()),
        ).gives([1, 2], hint="Which value is wrong, and what would its target have to be?"),
        scenario(
            "the same, but the second step reaches a terminal state",
            lambda critic: critic(loop(TERMINAL), 200, 5, 0.5, 0.5, 0.8, rng()),
        ).gives([0.5, 1], hint="Which value is wrong, and what would its target have to be?"),
        scenario(
            "V after one rollout with lr=1, gamma=0.5, lam=0.5. States 0 and 1 pay 1 and 4, and a "
            "time limit strikes; the next episode starts in state 2, pays 8 and ends",
            one_rollout,
        ).gives([2, 4, 8], hint="Here each δ is its reward. Which ones reached each advantage?"),
        scenario(
            "the same with lam=0.25, but the first episode ends at a terminal state, and the "
            "second at a time limit",
            terminal_first,
        ).gives([1.5, 4, 8], hint="Which δ reached each advantage, and with what weight?"),
        points=3,
    ),
    Exercise(
        "Normalised",
        wrapped("the last first observation and reward of training", "training").gives(
            [[about(1, 0.05)] * 2, about(2.5, 0.05)],
            hint="Work out the statistics by hand, and print what the wrapper has collected.",
        ),
        wrapped("the last first observation and reward after freeze()", "frozen").gives(
            [[4, -2], 6], tol=0.05, hint="Evaluation should use the statistics of training."
        ),
        wrapped(
            "the scores of the two episodes before freeze(), and the two after", "scores"
        ).gives([1, 5, 12, 12], hint="A score is what the environment really paid."),
        scenario(
            "the last reward and score, after 50 episodes that pay 4 and then 1; gamma=0.25",
            longer_episodes,
        ).gives(
            {"reward": about(1, 0.05), "score": 5},
            hint="Follow both sums through one episode by hand.",
        ),
        points=3,
    ),
]
