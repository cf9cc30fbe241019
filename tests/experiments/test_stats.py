from types import SimpleNamespace

import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rlbook import InputError, stats

NAN = float("nan")
samples = st.lists(st.integers(-500, 500), min_size=2, max_size=15)


def test_centres_worked_by_hand():
    scores = [0, 1, 2, 3, 5, 10, 19, 120]
    assert stats.mean(scores).value == 20
    assert stats.median(scores).value == 4
    assert stats.iqm(scores).value == 5
    assert stats.difference(scores, [1, 3], "median").value == 2


def test_a_tie_is_half_an_improvement():
    # Of the six pairs, the first sample wins three and ties one.
    assert stats.probability_of_improvement([1, 2, 4], [2, 1.5]).value == approx(3.5 / 6)
    assert stats.probability_of_improvement([1, 2, 4], [2, 2, 3], paired=True).value == 0.5


@given(samples, samples)
def test_probability_of_improvement_is_mann_and_whitneys_statistic(a, b):
    u = scipy.stats.mannwhitneyu(a, b, method="asymptotic").statistic
    found = stats.probability_of_improvement(a, b, resamples=100)
    assert found.value == approx(u / len(a) / len(b))


@given(samples, st.sampled_from(["mean", "median", "iqm"]))
def test_an_interval_holds_its_estimate_and_stays_within_the_data(scores, statistic):
    found = stats.estimate(scores, statistic, resamples=500)
    assert found.low <= found.value <= found.high
    assert len(scores) < 5 or min(scores) <= found.low <= found.high <= max(scores)


@pytest.mark.parametrize(
    "measure, truth",
    [
        (lambda a, b, **k: stats.mean(a, **k), 1),
        (lambda a, b, **k: stats.median(a, **k), 1),
        (lambda a, b, **k: stats.iqm(a, **k), 1),
        (stats.difference, 1),
        (stats.probability_of_improvement, scipy.stats.norm.cdf(1 / np.sqrt(5))),
    ],
    ids=["mean", "median", "iqm", "difference", "improvement"],
)
@pytest.mark.parametrize("runs", [10, pytest.param(20, marks=pytest.mark.slow)])
def test_95_percent_intervals_hold_the_truth_that_often(measure, truth, runs):
    rng = np.random.default_rng(1)
    trials = [(rng.normal(1, 1, runs), rng.normal(0, 2, runs)) for _ in range(400)]
    found = [measure(a, b, resamples=500) for a, b in trials]
    assert 0.915 <= np.mean([x.low <= truth <= x.high for x in found]) <= 0.99


@pytest.mark.parametrize("statistic", ["mean", "median", "iqm"])
def test_a_curves_band_holds_the_truth_at_95_percent_of_points(statistic):
    _, low, high = stats.band(np.random.default_rng(2).normal(size=(20, 600)), statistic)
    assert 0.92 <= np.mean((low <= 0) & (high >= 0)) <= 0.985


def test_the_standard_error_of_a_mean_is_the_textbook_one():
    scores = np.random.default_rng(3).normal(size=20)
    assert stats.mean(scores).standard_error == approx(scipy.stats.sem(scores), rel=0.05)


def test_a_large_sample_gets_students_interval():
    scores = np.random.default_rng(4).normal(size=100_000)
    found = stats.mean(scores)
    assert (found.low, found.high) == approx(
        scipy.stats.ttest_1samp(scores, 0).confidence_interval()
    )


def test_pairing_removes_what_the_two_measurements_share():
    a = np.arange(20.0) * 100
    paired = stats.difference(a + 1, a, paired=True)
    assert (paired.low, paired.high, paired.runs) == approx((1, 1, 20))
    assert stats.difference(a + 1, a).low < 0


def test_a_diverged_run_is_counted_and_ranks_worst():
    scores = [NAN, 1, 2, 3, 4, 5, 6, 7]
    assert stats.median(scores).value == 3.5
    assert stats.iqm(scores).value == 3.5
    assert stats.mean(scores).value == -np.inf
    assert "8 runs, 1 diverged" in str(stats.iqm(scores))
    assert stats.probability_of_improvement([-1e30, -1e30], [NAN, NAN]).value == 1


def test_nothing_is_known_of_the_gap_between_two_diverged_samples():
    gap = stats.difference([NAN] * 5, [NAN] * 5)
    assert (gap.low, gap.high, gap.diverged) == (-np.inf, np.inf, 10)


def test_equal_scores_and_a_single_score():
    assert str(stats.iqm([500] * 20)) == "500 (95% interval 500 to 500; 20 runs)"
    assert str(stats.mean([-1255.2])) == "−1,255 (one run, so no interval)"


def test_wilsons_interval_for_twenty_out_of_twenty():
    assert stats.share([True] * 20).low == approx(20 / (20 + 1.96**2), abs=1e-4)


def test_the_same_scores_give_the_same_interval():
    scores = np.random.default_rng(5).normal(size=20)
    assert stats.iqm(scores) == stats.iqm(SimpleNamespace(final_returns=scores, finished=True))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: stats.mean([]), "shape"),
        (lambda: stats.mean(np.ones((3, 4))), r"shape \(3, 4\)"),
        (lambda: stats.mean({"a": [1]}), "got a dict"),
        (lambda: stats.mean(SimpleNamespace(final_returns=[1], finished=False)), "stopped"),
        (lambda: stats.mean([1, 2], confidence=95), "between 0 and 1"),
        (lambda: stats.estimate([1, 2], "IQM"), "Did you mean 'iqm'"),
        (lambda: stats.difference([1, 2], [1], paired=True), "same length"),
        (lambda: stats.share([0.5, 1]), "True or False"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_narrow_interval_is_printed_with_enough_digits():
    printed = repr(stats.Estimate(499.78, 499.6, 499.96, 0.1, 5, confidence=0.999))
    assert printed == "499.78 (99.9% interval 499.6 to 499.96; 5 runs)"


@pytest.mark.parametrize(("scores", "confidence"), [([1, 2, 4], 0.95), ([1, 2, 4, 8, 9], 0.99)])
def test_too_few_runs_to_resample_get_students_interval_or_none(scores, confidence):
    found = stats.mean(scores, confidence=confidence)
    expected = scipy.stats.ttest_1samp(scores, 0).confidence_interval(confidence)
    assert (found.low, found.high) == approx(expected)
    assert "too few for an interval" in repr(stats.iqm(scores, confidence=confidence))


def test_samples_that_do_not_overlap_leave_room_for_doubt():
    a, b = np.arange(10) + 10, np.arange(10)
    paired = stats.probability_of_improvement(a, b, paired=True)
    wilson = scipy.stats.binomtest(10, 10).proportion_ci(method="wilson")
    assert (paired.low, paired.high) == approx(wilson, abs=1e-4)

    rng, truth = np.random.default_rng(0), scipy.stats.norm.cdf(2.5 / np.sqrt(2))
    found = [
        stats.probability_of_improvement(a + 2.5, b, resamples=100)
        for a, b in rng.normal(size=(100, 2, 5))
    ]
    assert sum(each.low <= truth <= each.high for each in found) >= 90
