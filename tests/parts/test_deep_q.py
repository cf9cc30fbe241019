import numpy as np
import pytest
import torch
from torch import nn, tensor

import rlbook
from rlbook.parts import deep_q

# The states are one-hot, so that a linear layer is a table. Both transitions go from state 0 to 1.
ONLINE, TARGET = [[1.0, 0.0], [2.0, 3.0]], [[9.0, 9.0], [20.0, 10.0]]
BATCH = torch.eye(2)[[0, 0]], tensor([0, 1]), tensor([1.0, 2.0]), torch.eye(2)[[1, 1]]
BATCH += (tensor([False, True]),)


def table(rows):
    layer = nn.Linear(2, 2, bias=False)
    layer.weight.data = tensor(rows).T.contiguous()
    return layer


class Fixed:
    def sample(self, batch_size):
        return BATCH


@pytest.mark.parametrize(("double", "delta"), [(False, [1 + 10 - 1, 2]), (True, [1 + 5 - 1, 2])])
def test_td_errors_worked_by_hand(double, delta):
    assert deep_q.td_errors(table(ONLINE), table(TARGET), BATCH, 0.5, double).tolist() == delta


def test_no_gradient_flows_through_the_target_and_none_is_left_from_the_last_step():
    net = table(ONLINE)
    optimizer = torch.optim.SGD(net.parameters(), lr=0.0)
    for _ in range(2):
        loss = deep_q.train_step(net, net, optimizer, Fixed(), 2, 0.5, double=False)
    assert isinstance(loss, float) and loss == (1.5**2 + 2**2) / 2
    assert net.weight.grad.T.tolist() == [[-1.5, -2], [0, 0]]


def test_a_soft_update_mixes_and_a_hard_one_copies_without_sharing():
    online, target = table(ONLINE), table(TARGET)
    deep_q.update_target(target, online, 0.25)
    assert target.weight.T.tolist() == [[7, 6.75], [15.5, 8.25]]
    deep_q.update_target(target, online)
    online.weight.data += 1
    assert target.weight.T.tolist() == ONLINE


def test_a_sync_copies_running_statistics():
    online, target = nn.BatchNorm1d(1), nn.BatchNorm1d(1)
    online(tensor([[10.0], [30.0]]))
    deep_q.update_target(target, online)
    assert target.running_mean.item() == pytest.approx(2)


def test_select_action_gives_an_integer():
    a = deep_q.select_action(table(ONLINE), np.array([0.0, 1.0]), 0.0, np.random.default_rng(0))
    assert isinstance(a, np.integer) and a == 1


@pytest.mark.parametrize("shape", [(2,), (2, 1)])
@pytest.mark.parametrize("flag", [bool, float, int])
def test_the_learner_takes_columns_and_any_flags_without_broadcasting(shape, flag):
    learner = rlbook.DQNLearner(table(ONLINE), rlbook.DQNConfig(gamma=0.5, lr=0.1))
    s, a, r, s_next, terminal = (x.numpy() for x in BATCH)
    a, r, terminal = a.reshape(shape), r.reshape(shape), terminal.astype(flag).reshape(shape)
    assert learner.learn(s, a, r, s_next, terminal) == (1.5**2 + 2**2) / 2
    assert learner.predict([1, 0]) == pytest.approx([1.1, 0.1])
    assert learner.target_net(tensor([1.0, 0.0])).tolist() == [1, 0]
    learner.sync_target()
    assert learner.target_net(tensor([1.0, 0.0])).tolist() == pytest.approx([1.1, 0.1])


def test_the_learner_refuses_a_batch_whose_parts_disagree():
    learner = rlbook.DQNLearner(table(ONLINE), rlbook.DQNConfig())
    with pytest.raises(rlbook.InputError, match=r"r should have shape \(2,\), but has \(3,\)"):
        learner.learn(*BATCH[:2], [1, 2, 3], *BATCH[3:])


@pytest.mark.parametrize(
    ("a", "r", "message"), [(0.9, 1, "whole number"), (2, 1, "0 to 1"), (0, float("nan"), "NaN")]
)
def test_the_learner_refuses_a_batch_that_would_teach_it_wrongly(a, r, message):
    learner = rlbook.DQNLearner(torch.nn.Linear(1, 2), rlbook.DQNConfig())
    with pytest.raises(rlbook.InputError, match=message):
        learner.learn([[0.0]], [a], [r], [[0.0]], [False])
