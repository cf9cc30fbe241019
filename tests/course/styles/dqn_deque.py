"""A deque, float flags, named layers that other functions reach into, and global generators."""

import random
from collections import deque

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn


class QNetwork(nn.Module):
    def __init__(self, n_inputs, n_outputs, hidden=128):
        super().__init__()
        self.out = nn.Linear(hidden, n_outputs)
        self.fc1, self.fc2 = nn.Linear(n_inputs, hidden), nn.Linear(hidden, hidden)
        nn.init.orthogonal_(self.fc1.weight)

    def forward(self, x):
        return self.out(F.relu(self.fc2(F.relu(self.fc1(x)))))

    def best(self, s):
        return self(torch.from_numpy(s).unsqueeze(0)).max(1).indices.item()


class ReplayBuffer:
    def __init__(self, capacity, obs_dim, seed=0):
        self.memory = deque(maxlen=capacity)

    def push(self, *transition):
        self.memory.append(transition)

    def __len__(self):
        return len(self.memory)

    def sample(self, batch_size):
        assert batch_size <= len(self)
        s, a, r, s2, done = zip(*random.choices(self.memory, k=batch_size), strict=True)
        s, s2 = torch.tensor(np.stack(s)), torch.tensor(np.stack(s2))
        return [s, torch.LongTensor(a), torch.FloatTensor(r), s2, torch.FloatTensor(done)]


def epsilon_by_step(step, start, end, decay_steps):
    return np.interp(step, [0, decay_steps], [start, end])


def select_action(q_net, s, eps, rng):
    if random.random() >= eps:
        return q_net.best(s)
    return random.randrange(q_net.out.out_features)


def update_target(target_net, q_net, tau=1.0):
    for name in ("fc1", "fc2", "out"):
        ours, theirs = getattr(target_net, name), getattr(q_net, name)
        ours.weight.data = tau * theirs.weight.data + (1 - tau) * ours.weight.data
        ours.bias.data = tau * theirs.bias.data + (1 - tau) * ours.bias.data


def train_step(q_net, target_net, optimizer, buffer, batch_size, gamma, double=True):
    if len(buffer) < batch_size:
        return 0.0
    s, a, r, s2, done = buffer.sample(batch_size)
    rows = torch.arange(batch_size)
    chooser = q_net if double else target_net
    future = target_net(s2)[rows, chooser(s2).argmax(1)].detach()
    loss = F.mse_loss(q_net(s)[rows, a], r + gamma * (1 - done) * future)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad(set_to_none=True)
    return float(loss.detach())
