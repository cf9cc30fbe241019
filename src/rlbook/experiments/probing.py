"""Train any agent on the probe environments, and compare what it learnt with the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import nn

from rlbook.agents.dqn import DQNConfig
from rlbook.envs.probes import GAMMA, MARGIN, PROBES, STEPS, Probe, ProbeTimeLimit, at, probe_env
from rlbook.envs.report import Finding, Report
from rlbook.errors import InputError
from rlbook.experiments.batch import isolated
from rlbook.experiments.contracts import call, describe
from rlbook.experiments.result import Result
from rlbook.experiments.seeds import seed_list, seed_shift
from rlbook.experiments.student import train_dqn
from rlbook.experiments.student_rules import train_policy_gradient
from rlbook.experiments.training import compare
from rlbook.parts.config import AgentConfig
from rlbook.parts.networks import NetworkFactory
from rlbook.parts.policy_config import PolicyConfig
from rlbook.progress import progress_bar

MAX_STEPS = 1_000_000
# These settings belong to the environment that the config was written for, or to a long run.
DROPPED = {
    *("env_options", "action_bins", "time_limit", "total_episodes", "keep_every", "bins", "ranges"),
    *("initial_bias", "obs_scale", "reward_scale", "normalize_obs", "normalize_reward"),
    *("critic_lr", "lr_power", "eps", "eps_start", "eps_schedule", "eps_rate", "tau"),
    *("train_every", "updates_per_step", "policy", "initial_value"),
}


@dataclass(frozen=True, repr=False)
class ProbeReport(Report):
    """`answers[name]` has a row for each run, and a column for each observation asked about."""

    answers: dict[str, np.ndarray]


def probe(
    agent: Any,
    module: Any = None,
    *,
    seeds: int = 5,
    steps: int = STEPS,
    network: NetworkFactory | None = None,
) -> ProbeReport:
    """Train an agent on each probe environment, and say which it fails and what that suggests.

    `agent` is one of the book's configs, with your `module` if its pieces are to replace the
    book's; or a function `train(env, steps, gamma, seed)` of your own, which returns something with
    `act(s)` and, if it can, `value(s)`. A probe is passed if four runs in five get it right. The
    report prints as a table, and is true if none failed.
    """
    if not isinstance(steps, int) or not 100 <= steps <= MAX_STEPS:
        raise InputError(f"steps should be from 100 to {MAX_STEPS:,}, but it is {steps!r}.")
    unshifted = [seed - seed_shift() for seed in seed_list(0, seeds)]
    reasons = {kind: _unfit(agent, kind) for kind in PROBES.values()}
    chosen = {env: kind for env, kind in PROBES.items() if not reasons[kind]}
    if isinstance(agent, AgentConfig):
        configs = {env: probe_settings(agent, env, steps) for env in chosen}
        trained = _train_ours(configs, module, unshifted, network)
    else:
        train = _own_function(agent, module, network)
        trained = _train_theirs(train, chosen, seed_list(0, unshifted), steps)

    findings, answers = {}, {}
    for env, kind in PROBES.items():
        name = kind.__name__.removeprefix("Probe")
        if not reasons[kind] and not hasattr(trained[env][0], kind.asks):
            if kind.asks == "act":
                raise InputError(
                    "train should return an agent with a method act(s), but it returned "
                    f"{describe(trained[env][0])}."
                )
            reasons[kind] = "The agent has no method value(s)."
        if reasons[kind]:
            findings[name] = Finding("skipped", reasons[kind])
            continue
        answers[name] = np.array([_ask(one, kind) for one in trained[env]])
        findings[name] = _judge(kind, answers[name], advise=not Report(findings).failed)
    return ProbeReport(findings, answers)


def probe_settings(config: AgentConfig, env: str, steps: int = STEPS) -> AgentConfig:
    """The same algorithm, with sizes, rates and schedules that suit a probe."""
    small: dict[str, Any] = {
        "env": env,
        "seed": 0,
        "gamma": GAMMA,
        "total_steps": steps,
        "eval_every": 0,
        "eval_episodes": 1,
        "hidden": 16,
        "lr": 0.01 if getattr(config, "optimizer", "") != "sgd" else 0.1,
        "lr_decay": 1.0,
        "learning_starts": steps // 20,
        "target_update_every": steps // 50,
        "eps_decay_steps": steps // 2,
        "eps_end": 0.2,
        "buffer_size": steps,
        "batch_size": 32,
        "batch_episodes": 8,
        "num_envs": 2,
        "rollout_steps": max(8, getattr(config, "n_step", None) or 0),
        "minibatches": 2,
    }
    fields = type(config).model_fields
    if "hidden" not in fields:  # a table
        small["lr"] = 0.2
    kept = {name: value for name, value in config.given().items() if name not in DROPPED}
    return type(config)(**kept | {name: small[name] for name in small.keys() & fields})


def _unfit(agent: Any, kind: type[Probe]) -> str:
    """Why a correct agent of this sort could not pass the probe, if there is a reason."""
    if not isinstance(agent, AgentConfig):
        return ""
    if kind.asks == "value" and not getattr(agent, "has_critic", True):
        return "This agent learns no values."
    if kind.asks == "act" and agent.family() == "prediction":
        return "This agent does not learn to act."
    if kind is ProbeTimeLimit and agent.family() == "reinforce":
        return "This agent does not bootstrap, so it cannot see past a time limit."
    return ""


def _train_ours(
    configs: dict[str, Any], module: Any, seeds: list[int], network: NetworkFactory | None
) -> dict[str, list[Any]]:
    if module is None:
        results = compare(configs, seeds, network=network)
        return {env: _finished_agents(result) for env, result in results.items()}

    def train(config: AgentConfig) -> dict[str, Any]:
        if isinstance(config, PolicyConfig):
            return train_policy_gradient(module, config, network=network)
        if isinstance(config, DQNConfig) and network is None:
            return train_dqn(module, config)
        raise InputError(
            "A module goes with a DQNConfig (and then brings its own QNetwork), a ReinforceConfig, "
            "an A2CConfig or a PPOConfig. For any other agent, pass train(env, steps, gamma, seed)."
        )

    def one_run(env: str, seed: int) -> Any:
        return _finished_agents(train(configs[env].replace(seed=seed))["result"])[0]

    return _one_by_one(one_run, list(configs), seeds)


def _finished_agents(result: Result) -> list[Any]:
    if not result.finished:
        raise KeyboardInterrupt  # A half-trained agent would fail, and be told of a bug it lacks.
    return result.agents


def _own_function(agent: Any, module: Any, network: Any) -> Callable[..., Any]:
    train = getattr(agent, "train", agent)
    alone = module is None and network is None
    if not (alone and callable(train)) or isinstance(agent, type | nn.Module):
        raise InputError(
            "probe takes settings, as in probe(rlbook.DQNConfig()); or settings and your pieces, "
            "as in probe(rlbook.DQNConfig(), my_dqn); or only a function train(env, steps, gamma, "
            f"seed). It was given {describe(agent)}."
        )
    return train


def _train_theirs(
    train: Callable[..., Any], probes: dict[str, type[Probe]], seeds: list[int], steps: int
) -> dict[str, list[Any]]:
    def one_run(env: str, seed: int) -> Any:
        with isolated(seed):
            return call("train", train, probe_env(probes[env], seed), steps, GAMMA, seed)

    return _one_by_one(one_run, list(probes), seeds)


def _one_by_one(
    one_run: Callable[[str, int], Any], envs: list[str], seeds: list[int]
) -> dict[str, list[Any]]:
    trained: dict[str, list[Any]] = {env: [] for env in envs}
    with progress_bar(len(envs) * len(seeds), "Probing") as bar:
        for env in envs:
            for seed in seeds:
                trained[env].append(one_run(env, seed))
                bar.update(1)
    return trained


def _ask(agent: Any, kind: type[Probe]) -> list[float]:
    def number(s: np.ndarray) -> float:
        answer = getattr(agent, kind.asks)(s)
        return float(answer.item() if hasattr(answer, "item") else answer)

    return call(kind.asks, at, number, *kind.answers())


def _judge(kind: type[Probe], got: np.ndarray, advise: bool) -> Finding:
    """Only the first failure gets advice, since one bug often fails the later probes too."""
    truth = kind.answers()
    right = int((np.abs(got - list(truth.values())) <= MARGIN).all(axis=1).sum())
    text = f"{right} of {len(got)} runs right."
    passed = 5 * right >= 4 * len(got)
    if kind.asks == "value":
        found = ", ".join(f"{value:z.2f}" for value in np.median(got, axis=0))
        true = ", ".join(f"{value:g}" for value in truth.values())
        text += f" Median V: {found}; true: {true}."
    if passed:
        return Finding("passed", text)
    return Finding("failed", f"{text} {kind.hint}" if advise else text)
