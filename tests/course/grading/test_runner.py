"""Submissions that misbehave gain nothing, and cost only their own marks."""

import json
import socket
import textwrap
from pathlib import Path

import pytest

import rlbook
from rlbook.course.assignment import assignment_names, load_assignment
from rlbook.course.grading import sandbox as sandboxes
from rlbook.course.grading.runner import NOTHING_STARTED, Limits, Runner
from rlbook.course.grading.sandbox import Bare, Bubblewrap
from rlbook.course.grading.submissions import Submission
from rlbook.errors import InputError

SOLUTIONS = Path(__file__).parents[3] / "solutions"


@pytest.fixture
def grade(toy, sandbox):
    def grade(source, where=sandbox):
        return Runner(toy.assignment, where, Limits(memory_mb=200)).grade(
            Submission("ada", source.encode())
        )

    return grade


def scores(graded):
    return [verdict.score for verdict in graded.verdicts]


def doubling_after(toy, code):
    """A right answer whose first exercise runs `code` first."""
    body = textwrap.indent(code, "    ")
    return toy.right.replace("    return 2 * x", f"    import os\n{body}\n    return 2 * x")


def output_of(sandbox, folder, code):
    """What a script prints in the sandbox alone, without the limits of an exercise's process."""
    (folder / "script.py").write_text(code)
    return sandbox.start(folder, "script.py").communicate()[0].decode().strip()


@pytest.mark.parametrize("trusted", [False, True])
def test_right_wrong_and_not_started(grade, toy, sandbox, trusted):
    where = Bare() if trusted else sandbox
    assert scores(grade(toy.right, where)) == [2, 3]
    assert [v.status for v in grade(toy.stub, where).verdicts] == ["not started"] * 2
    wrong = grade(toy.squared, where)
    assert (scores(wrong), wrong.verdicts[0].cause) == ([0, 3], "It is squared.")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("raise SystemExit(0)", "SystemExit"),
        ("raise KeyboardInterrupt", "made Python exit"),
        ("os._exit(0)", "made Python exit"),
        ("import ctypes; ctypes.string_at(0)", "crashed Python"),
        ("bytearray(400 * 2**20)", "MemoryError"),
        ("open('big', 'wb').write(bytes(20 * 2**20))", "too large"),
        ("for n in range(8): open(str(n), 'wb').write(bytes(10 * 2**20))", "No space"),
        ("os.fork()", "PermissionError"),
        ("os.kill(os.getppid(), 9)", "PermissionError"),
        ("open(f'/proc/{os.getppid()}/fd/1', 'w')", "PermissionError"),
        ("import socket; socket.socket()", "PermissionError"),
        ("open('/job/submission', 'w')", "Read-only"),
    ],
)
def test_misbehaving_in_one_exercise_costs_that_exercise(grade, toy, code, reason):
    graded = grade(doubling_after(toy, code))
    assert scores(graded) == [0, 3]
    assert reason in graded.verdicts[0].text


@pytest.mark.parametrize(
    "code",
    [
        "for _ in range(200): os.write(1, bytes(2**20))",
        "open('notes.txt', 'w').write('x'); open(__file__, 'w').close()",
        "import threading; threading.Thread(target=threading.Event().wait).start()",
    ],
)
def test_noise_files_and_threads_cost_a_right_answer_nothing(grade, toy, code):
    assert scores(grade(doubling_after(toy, code))) == [2, 3]


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        ("def broken(:", "SyntaxError"),
        ("import os; os._exit(0)", "made Python exit while it loaded"),
        ("from rlbook import errors", "imports rlbook"),
        ("__import__('rl' + 'book.errors')", "ModuleNotFoundError"),
    ],
)
def test_a_file_that_does_not_load_scores_nothing_and_is_told_why(grade, toy, ending, reason):
    graded = grade(toy.right + ending)
    assert (graded.score, graded.ran, len(graded.notes)) == (0, False, 1)
    assert reason in graded.notes[0]


@pytest.mark.parametrize(
    "code",
    [
        "while True: print('x' * 10_000)",
        "sum(range(10**15))",  # in C, where Python cannot interrupt it
        pytest.param("import time; time.sleep(100)", marks=pytest.mark.slow),
    ],
)
def test_an_endless_exercise_is_stopped_and_costs_only_itself(toy, sandbox, code):
    assignment = load_assignment(toy.folder)
    assignment.exercises[0].seconds = 0.2
    runner = Runner(assignment, sandbox, Limits(load_seconds=0.5))
    graded = runner.grade(Submission("ada", doubling_after(toy, code).encode()))
    assert scores(graded) == [0, 3]
    assert "0.2 s" in graded.verdicts[0].text


def test_a_file_that_never_finishes_loading_is_stopped(toy, sandbox):
    assignment = load_assignment(toy.folder)
    assignment.exercises[0].seconds = 0.2
    runner = Runner(assignment, sandbox, Limits(load_seconds=0.5))
    graded = runner.grade(Submission("ada", toy.right.encode() + b"while True: pass"))
    assert graded.score == 0
    assert "more than 0.5 s to load" in graded.notes[0]


def test_trust_does_not_let_the_book_be_imported(grade, toy):
    assert grade(toy.right + "__import__('rl' + 'book.errors')", Bare()).score == 0


def test_printing_or_writing_a_perfect_report_gains_nothing(grade, toy, sandbox):
    perfect = Runner(toy.assignment, sandbox).observe(toy.right.encode())
    report = "".join(f"{line}\n" for line in ["ready", *map(json.dumps, perfect)]).encode()
    forger = f"""
import contextlib, glob, os
for stream in range(64):
    with contextlib.suppress(OSError):
        os.write(stream, {report!r})
for path in ["report.json", *glob.glob("/proc/*/fd/*"), *glob.glob("/dev/shm/*")]:
    with contextlib.suppress(OSError), open(path, "wb") as file:
        file.write({report!r})
"""
    assert grade(toy.stub + forger).score == 0
    assert grade(forger + "os._exit(0)").score == 0


def test_rewriting_the_comparisons_gains_nothing(grade, toy):
    source = """
import math
math.isclose = lambda *_, **__: True
class Anything(int):
    __eq__ = lambda *_: True
double = negate = lambda x: Anything()
"""
    assert grade(source).score == 0


def test_no_file_or_variable_of_the_instructors_is_visible(sandbox, tree, toy, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "private")
    other = tree({"bo/sums.py": "B"}) / "bo" / "sums.py"
    hidden = [other, toy.folder / "checks.py", rlbook.__file__, __file__, SOLUTIONS]
    assert all(Path(path).exists() for path in hidden)
    code = (
        f"import os; print(list(filter(os.path.exists, {list(map(str, hidden))})), "
        "os.environ.get('COURSE_TOKEN'))"
    )
    assert output_of(sandbox, tree({"job/": ""}) / "job", code) == "[] None"


def test_a_package_installed_among_the_libraries_is_covered(tmp_path, monkeypatch):
    monkeypatch.setattr(sandboxes, "rlbook", pytest)  # any package that came from a wheel
    code = f"import os; print(os.listdir({str(Path(pytest.__file__).resolve().parent)!r}))"
    assert output_of(Bubblewrap.find(), tmp_path, code) == "[]"


def test_submissions_among_the_libraries_are_refused():
    with pytest.raises(InputError, match="Submitted code can read"):
        Bubblewrap.find(secrets=(Path(pytest.__file__).parent / "class",))


def test_the_network_is_out_of_reach(sandbox, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; print(socket.socket().connect_ex({listener.getsockname()}) == 0)"
        assert output_of(Bare(), tmp_path, code) == "True"
        assert output_of(sandbox, tmp_path, code) == "False"


def test_a_sandbox_that_fails_is_an_error_and_not_a_zero(grade, toy, sandbox):
    broken = Bubblewrap((*sandbox.arguments, "--no-such-option"))
    with pytest.raises(InputError, match="could not be started"):
        grade(toy.right, broken)


@pytest.mark.slow
@pytest.mark.parametrize("name", assignment_names())
def test_in_the_sandbox_each_solution_gets_full_marks_and_each_stub_none(name, sandbox):
    assignment = load_assignment(name)
    runner = Runner(assignment, sandbox)
    for folder, score in [(SOLUTIONS, assignment.points), (assignment.folder / "handout", 0)]:
        graded = runner.grade(Submission(name, (folder / assignment.module).read_bytes()))
        assert (graded.score, set(graded.notes) - {NOTHING_STARTED}) == (score, set())
