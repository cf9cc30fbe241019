from types import SimpleNamespace

import numpy as np
import pytest

from rlbook import InputError, claim

NAN = float("nan")
LOW = np.linspace(-1, 1, 20)  # mean 0, standard error 0.139
HIGH = LOW + 10
ONE_LOST = np.append(HIGH[1:], NAN)
MOST_LOST = np.append(HIGH[:4], [NAN] * 16)


def test_a_claim_prints_its_sentence_and_numbers(capsys):
    claim.greater("They balance", [500] * 20, 475)
    expected = "✓ They balance. Mean 500 (95% interval 500 to 500; 20 runs), against 475.\n"
    assert capsys.readouterr().out == expected


@pytest.mark.parametrize(
    "kind, arguments, options, holds",
    [
        (claim.greater, (HIGH, LOW), {"by": 9}, True),
        (claim.greater, (HIGH, LOW), {"by": 9.9}, False),
        (claim.greater, (LOW, HIGH), {}, False),
        (claim.greater, (LOW + 0.1, LOW), {}, False),
        (claim.greater, (LOW + 0.1, LOW), {"paired": True}, True),
        (claim.greater, ([500] * 20, [500] * 20), {}, False),
        (claim.greater, (HIGH, 5), {"by": 6}, False),
        (claim.less, (LOW, HIGH), {"by": 9, "statistic": "iqm"}, True),
        (claim.less, (LOW, HIGH), {"by": 11}, False),
        (claim.less, (LOW, 5), {"by": 4}, True),
        (claim.less, (LOW, 5), {"by": 6}, False),
        (claim.less, (LOW, 0.1), {}, False),
        # One diverged run neither wins a claim nor loses it. Many of them do.
        (claim.greater, (ONE_LOST, LOW), {}, True),
        (claim.greater, (ONE_LOST, LOW), {"by": 11}, False),
        (claim.greater, (HIGH, ONE_LOST), {}, False),
        (claim.greater, (MOST_LOST, 0), {}, False),
        (claim.less, (MOST_LOST, LOW), {}, True),
        (claim.less, (LOW, ONE_LOST), {"by": 11}, False),
        (claim.less, (MOST_LOST, HIGH + 100), {"worst": "high"}, False),
        (claim.less, (LOW, MOST_LOST), {"worst": "high"}, True),
        (claim.greater, (MOST_LOST, 1000), {"worst": "high"}, True),
        (claim.greater, ([NAN] * 20, [NAN] * 20), {}, False),
        (claim.equivalent, (LOW, LOW), {"within": 1}, True),
        (claim.equivalent, (LOW, LOW), {"within": 0.1}, False),
        (claim.equivalent, (LOW, HIGH), {"within": 1}, False),
        (claim.equivalent, (ONE_LOST, ONE_LOST), {"within": 100}, False),
        (claim.close, (HIGH, 10), {"within": 0.5}, True),
        (claim.close, (HIGH, 10), {"within": 0.1}, False),
        (claim.close, (3.309, 3.31), {"within": 0.005}, True),
        (claim.close, ([1, 2], [1, 2.1]), {"within": 0.05}, False),
        (claim.close, ([1, NAN], [1, 2]), {"within": 9}, False),
        (claim.share, (HIGH > 0,), {"at_least": 0.8}, True),
        (claim.share, (HIGH > 0,), {"at_least": 0.9}, False),
        (claim.share, (LOW > 0,), {"at_least": 0.2, "at_most": 0.8}, True),
        (claim.share, (LOW > 0,), {"at_most": 0.6}, False),
        (claim.fact, (HIGH > 0,), {"sweeps": 3}, True),
        (claim.fact, (LOW > 0,), {}, False),
    ],
)
def test_a_claim_holds_only_with_evidence(kind, arguments, options, holds, capsys):
    if holds:
        kind("It is so", *arguments, **options)
    else:
        with pytest.raises(claim.ClaimError, match="does not support this: It is so"):
            kind("It is so", *arguments, **options)
    assert capsys.readouterr().out.startswith("✓ It is so.") == holds


def test_the_log_gives_the_margin_in_standard_errors(tmp_path, monkeypatch):
    monkeypatch.setenv("RLBOOK_CLAIM_LOG", str(tmp_path / "log"))
    claim.greater("Above", LOW, -1)
    margin, verdict, sentence, _ = (tmp_path / "log").read_text("utf-8").split("\t")
    assert float(margin) == pytest.approx(1 / 0.139, rel=0.05)
    assert (verdict, sentence) == ("holds", "Above.")


def test_in_a_notebook_the_sentence_stays_text(monkeypatch):
    shown = []
    monkeypatch.setattr(claim, "get_ipython", object)
    monkeypatch.setattr(claim, "display", lambda bundle, raw: shown.append(bundle))
    claim.fact("Q <b> 0", True, largest_value=-0.5)
    assert "Q &lt;b&gt; 0." in shown[0]["text/html"]
    assert shown[0]["text/plain"] == "✓ Q <b> 0. Largest value −0.5."


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: claim.less("s", SimpleNamespace(final_returns=LOW, finished=False), 5), "stopped"),
        (lambda: claim.greater("s", [1, 2], 0), "at least 5 runs"),
        (lambda: claim.greater("s", 3.0, 0), "claim.fact"),
        (lambda: claim.greater("s", HIGH, NAN), "with nan"),
        (lambda: claim.less("s", LOW, HIGH, by=-1), "size of the gap"),
        (lambda: claim.close("s", [1, 2], [1, 2, 3], within=1), "shape"),
        (lambda: claim.share("s", LOW > 0), "says nothing"),
        (lambda: claim.fact("s", 0.3), "True or False"),
        (lambda: claim.fact("s", np.array([], bool)), "True or False"),
    ],
)
def test_a_claim_that_cannot_be_judged_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("statistic", [None, "mean"])
@pytest.mark.parametrize("worst", ["low", "high"])
def test_losing_a_run_does_not_rescue_a_claim(statistic, worst):
    scores, bound = np.array([476] * 18 + [10, NAN]), 475
    order, turn = (claim.greater, 1) if worst == "low" else (claim.less, -1)
    with pytest.raises(claim.ClaimError):
        order("x", turn * scores, turn * bound, statistic=statistic, worst=worst)


def test_a_named_statistic_is_used_even_with_a_diverged_run(capsys):
    claim.less("x", np.append(np.ones(19), np.inf), 2, statistic="median", worst="high")
    assert "Median 1 (95% interval 1 to 1; 20 runs, 1 diverged)" in capsys.readouterr().out


def test_an_infinite_loss_is_not_a_low_one():
    with pytest.raises(InputError, match="worst='high'"):
        claim.less("x", [1] * 10 + [np.inf] * 10, [2] * 20)


def test_bounds_that_cannot_be_passed_do_not_fail_a_claim(capsys):
    claim.share("x", [True] * 20, at_least=0.5, at_most=1)
    claim.share("x", [False] * 20, at_least=0, at_most=0.3)
    claim.close("x", [[1, -np.inf]], [[1, -np.inf]], within=0)
    assert capsys.readouterr().out.count("✓") == 3
