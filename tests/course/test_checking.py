import random
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import rlbook
from rlbook.course import checking, observing
from rlbook.course.exercise import Exercise, between, call, scenario
from rlbook.course.expectations import matches
from rlbook.course.judging import borrowed, judge, pack
from rlbook.course.observing import plain
from rlbook.errors import InputError

DOUBLE = Exercise(
    "9.9",
    call([1, 2]).gives([2, 4], {"It adds 2.": [3, 4]}),
    call([3]).gives([6]),
    mistakes={"It repeats the list.": lambda x: x * 2},
    hint="Multiply each entry.",
)
EPSILON = "def epsilon_by_step(step, start, end, n):\n    return {}\n"
RIGHT = EPSILON.format("max(end, start + (end - start) * step / n)")


@pytest.fixture
def said(monkeypatch, capsys):
    monkeypatch.setattr(checking, "chapter_exercises", lambda chapter: {"9.9": DOUBLE})

    def check(answer):
        if answer in (spins, floods):
            monkeypatch.setattr(DOUBLE, "seconds", 0.1)
        rlbook.check("9.9", answer)
        return capsys.readouterr().out

    return check


def test_a_wrong_answer_shows_the_input_both_values_what_was_printed_and_the_cause(said):
    def adds(x):
        print("looking at", x)
        return [entry + 2 for entry in x]

    assert said(adds).splitlines() == [
        "Exercise 9.9: wrong.",
        "    input         x=[1, 2]",
        "    came back     [3, 4]",
        "    expected      [2, 4]",
        "    printed       looking at [1, 2]",
        "    likely cause  It adds 2.",
    ]


def unwritten(x):
    raise NotImplementedError


def spins(x):
    while True:
        try:  # noqa: SIM105
            x.append(x.pop())
        except Exception:
            pass


def floods(x):
    while True:
        print("x" * 10_000)


class EqualToAll:
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda x: 2 * np.array(x), "Exercise 9.9: right."),
        (lambda x: 2.0 * torch.tensor(x), "Exercise 9.9: right."),
        (lambda x: (2 * entry for entry in x), "Exercise 9.9: right."),
        (unwritten, "not started"),
        (lambda x: x * 2, "It repeats the list."),
        (lambda x: None, "`return` missing"),
        (lambda x: 2 * np.array([x]), "shape (1, 2), and should have shape (2,)"),
        (lambda x: [np.nan, 4], "not finite"),
        (lambda x: x[5], "lambda x: x[5]"),
        (lambda x: sys.exit(0), "calls `exit()`"),
        (lambda x: input(), "EOFError"),
        (lambda x: range(10**9), "more than 5,000"),
        (lambda x: EqualToAll(), "wrong"),
        (spins, "never ends"),
        (floods, "never ends"),
    ],
)
def test_whatever_an_answer_does_the_check_reports_it_briefly_and_returns(said, answer, words):
    text = said(answer)
    assert words in " ".join(text.split())
    assert len(text) < 1_500


def test_a_check_repeats_and_leaves_the_generators_as_they_were():
    def draws():
        return [random.random(), np.random.random(), torch.rand(1).item()]  # noqa: NPY002

    def states():
        return random.getstate(), plain(np.random.get_state()), bytes(torch.get_rng_state())  # noqa: NPY002

    before = states()
    first, second = observing.observe([lambda f: f()] * 2, draws, 5)
    assert first == second
    assert states() == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((unwritten,), "number first"),
        (("1.6",), "Pass the function too"),
        (("1.99", unwritten), "That chapter checks 1."),
        (("77.1", unwritten), "has no check"),
        (("no such folder",), "no folder or file"),
    ],
)
def test_a_bad_call_says_how_to_call(arguments, words):
    with pytest.raises(InputError, match=words):
        rlbook.check(*arguments)


def test_a_notebook_sees_the_latest_edit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dqn.py").write_text(EPSILON.format("0.5"))
    assert not rlbook.check().ready("epsilon_by_step")
    assert "This needs epsilon_by_step" in capsys.readouterr().out

    (tmp_path / "dqn.py").write_text(RIGHT)
    report = rlbook.check()
    assert report.ready("epsilon_by_step")
    assert report.score == 2
    assert report.module.epsilon_by_step(1, 1.0, 0.0, 2) == 0.5
    assert "QNetwork: not started. Nothing in the file is called QNetwork." in report.text


def test_each_argument_has_its_name_from_the_stub_and_long_ones_have_a_line_each(tmp_path):
    (tmp_path / "dqn.py").write_text(EPSILON.format("0.5"))
    text = checking.check_folder(tmp_path, only="epsilon_by_step").text
    assert "input         step=0, start=0.9, end=0.1, decay_steps=100\n" in text

    long = Exercise("f", call([100] * 13, 2, gamma=0.5).gives(0)).with_parameters(["r", "n"])
    assert long.cases[0].given.splitlines() == [f"r={[100] * 13}", "n=2", "gamma=0.5"]


def test_code_that_uses_a_wrong_answer_is_told_to_mend_that_first(tmp_path):
    (tmp_path / "planning.py").write_text(
        "def action_values(V, p, r, gamma):\n    return r + p @ V\n"
        "def bellman_optimality(*given):\n    return action_values(*given).max(axis=1)\n"
        "def bellman_expectation(V, *rest):\n    return V\n"
    )
    verdicts = checking.check_folder(tmp_path).verdicts
    (told,) = [verdict for verdict in verdicts if "mend first" in verdict.text]
    assert told.name == "bellman_optimality"
    assert "action_values, which this uses" in told.text


def test_a_measurement_is_not_taken_for_the_shape_of_the_answer():
    shapes = Exercise("f", scenario("its shape", np.shape).gives([5, 2]), hint="Squeeze it.")
    assert judge(shapes, [{"value": [5, 5, 2]}]).cause == "Squeeze it."


def test_a_file_as_windows_saves_it_is_read(tmp_path):
    text = "# ε falls\n" + RIGHT
    (tmp_path / "DQN.py").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert checking.check_folder(tmp_path, only="epsilon_by_step").passed


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("def broken(:", "SyntaxError: invalid syntax, at line 3: def broken(:"),
        ("import nothing_here", "No module named 'nothing_here', at line 3"),
        ("raise SystemExit", "SystemExit"),
        ("from rlbook.parts.deep_q import *", "Line 3 imports rlbook"),
        ("\0", "null bytes"),
    ],
)
def test_a_file_that_does_not_load_scores_nothing_and_says_why(tmp_path, line, reason):
    (tmp_path / "dqn.py").write_text(RIGHT + line)
    report = checking.check_folder(tmp_path)
    assert (report.score, report.module) == (0, None)
    assert reason in report.text


def test_a_file_that_never_finishes_loading_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(observing, "LOAD_SECONDS", 0.1)
    (tmp_path / "planning.py").write_text("while True:\n    pass\n")
    assert "still loading" in checking.check_folder(tmp_path).text


def test_a_folder_with_no_assignment_or_two_is_explained(tmp_path):
    with pytest.raises(InputError, match="Found no assignment"):
        checking.check_folder(tmp_path)
    (tmp_path / "planning.py").touch()
    (tmp_path / "tabular.py").touch()
    with pytest.raises(InputError, match="several assignments"):
        checking.check_folder(tmp_path)
    assert checking.check_folder(tmp_path / "tabular.py").text.endswith("0 of 22 points.")
    with pytest.raises(InputError, match="Did you mean 'sarsa'"):
        checking.check_folder(tmp_path / "tabular.py", only="Sarsaa")


@pytest.mark.parametrize(
    ("source", "refused"),
    [
        ("import os, rlbook.rules as r", True),
        ("def f():\n    from rlbook import rules", True),
        ("if __name__ != '__main__':\n    import rlbook", True),
        ("if __name__ == '__main__':\n    pass\nelse:\n    import rlbook", True),
        ("if __name__ == '__main__':\n    import rlbook", False),
        ("import rlbook_notes  # import rlbook", False),
    ],
)
def test_importing_the_book_is_noticed(source, refused):
    assert (borrowed(source.encode()) is not None) == refused


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)
KEYS = st.sampled_from(["value", "error", "where", "timeout", "unwritten", "printed"])


@given(JSON | st.lists(st.dictionaries(KEYS, JSON), max_size=3))
def test_junk_from_the_sandbox_earns_nothing_and_holds_no_control_codes(observations):
    verdict = judge(DOUBLE, observations)
    assert verdict.score == 0
    assert verdict.text.replace("\n", "").isprintable()


def test_every_case_must_have_been_seen():
    assert judge(DOUBLE, [{"value": [2, 4]}]).status == "wrong"
    assert judge(DOUBLE, [{"value": [2, 4]}, {"value": [6]}]).status == "right"


@given(JSON)
def test_a_value_matches_itself(value):
    assert matches(plain(value), value, tol=0)


def test_the_packed_probes_do_not_hold_the_answers():
    case = scenario("", lambda f: f("a question")).gives("the answer", {"a cause": between(0, 1)})
    packed = pack(Exercise("f", case))
    assert b"a question" in packed
    assert b"the answer" not in packed


def test_a_helper_file_that_the_grader_would_lack_is_refused_here_too(tmp_path, monkeypatch):
    (tmp_path / "my_tools.py").touch()
    (tmp_path / "dqn.py").write_text(RIGHT + "import my_tools")
    monkeypatch.syspath_prepend(tmp_path)
    assert "Line 3 imports my_tools.py" in checking.check_folder(tmp_path).text


@pytest.mark.parametrize(
    "extra",
    [
        "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nprint('ε')",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8')\nprint('ε')",
        "def main():\n    import rlbook\nif __name__ == '__main__':\n    main()",
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import rlbook",
    ],
)
def test_a_scripts_habits_cost_no_marks(extra, tmp_path):
    (tmp_path / "dqn.py").write_text(RIGHT + extra, encoding="utf-8")
    assert rlbook.check(tmp_path, only="epsilon_by_step").passed


def test_a_main_that_an_answer_calls_may_not_import_the_book():
    assert borrowed(b"def main():\n    import rlbook\ndef answer():\n    return main()")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_file_that_python_cannot_decode_is_told_to_use_utf8(encoding, tmp_path):
    (tmp_path / "dqn.py").write_text(f'"""By Zoë."""\n{RIGHT}', encoding=encoding)
    assert "Save it with the encoding UTF-8" in rlbook.check(tmp_path).text
