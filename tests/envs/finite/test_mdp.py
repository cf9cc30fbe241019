import numpy as np
import pytest
from pytest import approx

from rlbook.envs import finite
from rlbook.envs.finite import FiniteMDP
from rlbook.errors import InputError

STAY = [(1, 0, 1)]


def test_arrays_come_back_as_they_went_in():
    p, r = [[[0.5, 0.5], [1, 0]], [[0, 1], [1, 0]]], [[4, 0], [1, 0]]
    mdp = FiniteMDP.from_arrays(p, r)
    assert (mdp.p.tolist(), mdp.r.tolist()) == (p, r)
    assert mdp.solve(0.5).V.tolist() == approx([6.4, 3.2])
    assert mdp.solve(0.5).policy.tolist() == [[1, 0], [0, 1]]


def test_a_terminal_state_is_worth_nothing_whatever_its_rows_say():
    mdp = FiniteMDP.from_arrays([[[0.5, 0.5]], [[0, 1]]], [[[0, 2]], [[9, 9]]], terminal=[1])
    assert mdp.evaluate([0, 0], gamma=1) == approx([2, 0])


def test_the_random_walk_has_the_published_values():
    mdp = finite.random_walk()
    assert mdp.evaluate(mdp.random_policy(), 1)[1:6] == approx(np.arange(1, 6) / 6)


def test_the_short_corridor_is_best_at_two_minus_root_two():
    mdp, rights = finite.short_corridor(), np.linspace(0.5, 0.7, 201)
    values = [mdp.evaluate([[1 - right, right]] * 4, gamma=1)[0] for right in rights]
    assert rights[np.argmax(values)] == approx(2 - 2**0.5, abs=1e-3)
    assert max(values) == approx(-11.657, abs=1e-3)


def test_actions_that_a_state_does_not_offer_get_no_probability():
    mdp = finite.maximisation_bias(actions=4)
    assert mdp.random_policy()[0].tolist() == [0.5, 0.5, 0, 0]
    assert mdp.solve(1).Q[0] == approx([-0.1, 0, -np.inf, -np.inf])
    assert mdp.solve(1).policy[0].tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: FiniteMDP([]), "at least one state"),
        (lambda: FiniteMDP([[[(0.5, 0, 1)]]]), "state 0, action 0 must add up to 1"),
        (lambda: FiniteMDP([[[]]]), "add up to 0"),
        (lambda: FiniteMDP([[[(1.5, 0, 1), (-0.5, 0, 1)]]]), "negative"),
        (lambda: FiniteMDP([[[(1, 1, 0)]]]), "s_next must be a state"),
        (lambda: FiniteMDP([[[(1, 0, np.nan)]]]), "finite"),
        (lambda: FiniteMDP([[(1, 0, 0)]]), "must be a list of"),
        (lambda: FiniteMDP([[STAY]], start=3), "`start` must be"),
        (lambda: FiniteMDP([[STAY], []], start=1), "cannot start in a terminal"),
        (lambda: FiniteMDP([[STAY]] * 6000), "too many"),
        (lambda: FiniteMDP.from_arrays(np.ones((2, 1, 1)), np.ones((2, 1))), "shape"),
        (lambda: FiniteMDP([[STAY]]).solve(1.5), "gamma must be"),
        (lambda: FiniteMDP([[STAY]]).solve(1), "No actions lead from state 0"),
        (lambda: FiniteMDP([[[(1, 1, 5, True)]], []]), "not an ending"),
        (lambda: FiniteMDP({0: {0: [(1, 0, 1, False)]}}), "model_of"),
        (lambda: finite.gridworld("SF/FG"), "FrozenLake's ice"),
        (lambda: FiniteMDP([[STAY, [(1, 1, 0)]], []]).solve(1), "for ever"),
        (lambda: finite.cliff().evaluate([0] * 48, 1), "never reaches a terminal"),
        (lambda: finite.cliff().evaluate([4] * 48, 0.9), "each from 0 to 3"),
        (lambda: finite.cliff().evaluate(np.ones((48, 4)), 0.9), "add up to 4"),
        (lambda: finite.maximisation_bias(actions=0), "at least 1"),
        (lambda: finite.maximisation_bias(noise=-1), "noise"),
        (lambda: finite.bandit(means=3), "a list"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@pytest.mark.parametrize(
    "terminal", [2, [2], {2}, [0, 0, 1], [False, False, True], np.arange(3) == 2]
)
def test_terminal_states_are_given_by_number_or_as_a_mask(terminal):
    mdp = FiniteMDP.from_arrays(np.eye(3)[[1, 2, 2], None], np.ones((3, 1)), terminal=terminal)
    assert mdp.terminal.tolist() == [False, False, True]


@pytest.mark.parametrize(("gamma", "prize"), [(0.5, 1), (0.1, 1), (0.99, 1e-9), (0.9, 1e12)])
def test_values_are_exact_however_small(gamma, prize):
    text = "/".join(["." * 20] * 19 + ["." * 19 + "G"])
    best = finite.gridworld(text, step_reward=0, rewards={"G": prize}).solve(gamma)
    assert best.V[0] == approx(prize * gamma**37, rel=1e-9, abs=0)  # paid on the 38th step
    assert best.policy[0].tolist() == [0, 0.5, 0.5, 0]


@pytest.mark.parametrize("gamma", [0.2, 0.5, 0.9, 0.9999, 1])
def test_the_cliffs_best_actions_are_the_same_at_any_discount(gamma):
    policy = finite.cliff().solve(gamma).policy
    assert (policy[36].tolist(), policy[0].tolist()) == ([1, 0, 0, 0], [0, 0.5, 0.5, 0])


def test_a_policy_may_be_undefined_in_a_terminal_state():
    assert FiniteMDP([[[(1, 1, 3)]], []]).evaluate([[1], [np.nan]], 0.9).tolist() == [3, 0]
