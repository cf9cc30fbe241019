"""The six pieces together, on probe environments. Pieces that pass alone may not fit each other."""

import copy
from typing import Any

import numpy as np
import torch

from rlbook.course.assignments.tensors import built
from rlbook.course.exercise import WHOLE_FILE, Case, Exercise, scenario
from rlbook.envs import probes
from rlbook.envs.probes import GAMMA, probe_env

STEPS = 800


def train(m: Any, env: Any) -> torch.nn.Module:
    q_net, buffer = built(m.QNetwork, 1, 2, hidden=32), m.ReplayBuffer(200, 1, seed=0)
    target_net, rng = copy.deepcopy(q_net), np.random.default_rng(0)
    optimizer = torch.optim.Adam(q_net.parameters(), lr=3e-3)
    s, _ = env.reset()
    for step in range(STEPS):
        a = m.select_action(q_net, s, m.epsilon_by_step(step, 1.0, 0.6, 100), rng)
        s_next, r, terminal, time_limit, _ = env.step(a)
        buffer.push(s, a, r, s_next, terminal)
        s = env.reset()[0] if terminal or time_limit else s_next
        if step >= 50 and step % 2 == 0:
            m.train_step(q_net, target_net, optimizer, buffer, 32, GAMMA)
        if step % 40 == 0:
            m.update_target(target_net, q_net)
    return q_net


def learns(probe: type[probes.Probe]) -> Case:
    true_q = probe().true_q(GAMMA)
    states = [[s] for s in true_q]
    return scenario(
        f"Q at the observations {states} of rlbook/{probe.__name__}-v0, after {STEPS} steps of "
        f"DQN with gamma={GAMMA}",
        lambda m: train(m, probe_env(probe))(torch.tensor(states)),
    ).gives(list(true_q.values()), tol=0.25)


EXERCISES = [
    Exercise(
        "together",
        learns(probes.ProbePolicy),
        learns(probes.ProbeTimeLimit),
        of=WHOLE_FILE,
        points=2,
        seconds=20,
        hint="Mend any other exercise first. If all are right, look at the shapes and types that "
        "one piece hands to the next.",
    )
]
