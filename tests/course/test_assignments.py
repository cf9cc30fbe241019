"""The checks give full marks to right answers, and catch wrong ones with a useful hint."""

import functools
import pickle
import re
import runpy
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from rlbook.course import observing
from rlbook.course.assignment import assignment_names, load_assignment
from rlbook.course.checking import check_file
from rlbook.course.judging import judge, pack, probes
from rlbook.course.stubs import stub_of, text_of, with_definition
from rlbook.parts import deep_q

HERE = Path(__file__).parent
SOLUTIONS = HERE.parents[1] / "solutions"
NAMES = ["planning", "tabular", "dqn", "beyond-dqn", "reinforce", "ppo", "bug-hunt", "project"]
assignment = functools.cache(load_assignment)


def read(path):
    return path.read_text(encoding="utf-8")


def solution(name):
    return read(SOLUTIONS / assignment(name).module)


def check_source(name, source, folder, only=None):
    chosen = assignment(name)
    if only:
        wanted = [e for e in chosen.exercises if e.of == only or e.name.endswith(only)]
        chosen = replace(chosen, exercises=tuple(wanted) or chosen.exercises)
    path = folder / chosen.module
    path.write_text(source, encoding="utf-8")
    return check_file(chosen, path)


def test_there_are_eight_assignments_with_more_than_fifty_exercises():
    assert sorted(assignment_names()) == sorted(NAMES)
    assert sum(len(assignment(name).exercises) for name in NAMES) > 50


def test_the_generated_files_are_in_step_with_the_solutions_and_the_book():
    generated = runpy.run_path(str(SOLUTIONS / "generate.py"))["generated_files"]()
    stale = [str(path) for path, text in generated.items() if read(path) != text]
    assert not stale, "run python solutions/generate.py"


@pytest.mark.parametrize("name", NAMES)
def test_the_solution_gets_full_marks_and_the_stub_none(name, tmp_path):
    report = check_source(name, solution(name), tmp_path)
    assert report.score == assignment(name).points, report.text

    stub = assignment(name).folder / "handout" / assignment(name).module
    statuses = {verdict.status for verdict in check_file(assignment(name), stub).verdicts}
    assert statuses == {"wrong" if name == "bug-hunt" else "not started"}


def test_the_books_own_dqn_passes():
    for exercise in assignment("dqn").exercises:
        verdict = judge(exercise, observing.observe(probes(exercise), deep_q, exercise.seconds))
        assert verdict.status == "right", verdict.text


@pytest.mark.parametrize("path", sorted(HERE.glob("styles/*.py")), ids=lambda path: path.stem)
def test_a_right_answer_in_another_style_gets_full_marks(path):
    report = check_file(assignment(path.stem.rpartition("_")[0]), path)
    assert report.passed, report.text


@pytest.mark.parametrize("name", ["dqn", "beyond-dqn"])
def test_a_network_of_lazy_layers_gets_full_marks(name, tmp_path):
    source, layers = re.subn(r"nn\.Linear\(\w+, ", "nn.LazyLinear(", solution(name))
    report = check_source(name, source, tmp_path)
    assert layers and report.passed, report.text


def test_a_lazy_network_that_cannot_run_does_not_cost_the_other_pieces_their_marks(tmp_path):
    source = solution("dqn").replace("nn.Linear(obs_dim, ", "nn.LazyLinear(")
    report = check_source("dqn", source.replace("self.layers(s)", "self.net(s)"), tmp_path)
    assert [v.name for v in report.verdicts if not v.score] == ["QNetwork", "together"]


def test_a_scaler_whose_moments_start_from_a_tiny_count_gets_full_marks(tmp_path):
    source = solution("ppo").replace("(0, np.zeros(obs_dim)", "(1e-4, np.zeros(obs_dim)")
    report = check_source("ppo", source, tmp_path, only="ObservationScaler")
    assert source != solution("ppo") and report.passed, report.text


MISTAKES = [
    pytest.param(
        path.stem,
        name,
        *mistake,
        id=f"{path.stem}-{name}-{number}",
        marks=[pytest.mark.slow]
        if path.stem == "project" or name in ("q_learning", "sarsa")
        else [],
    )
    for path in sorted(HERE.glob("mistakes/*.toml"))
    for name, mistakes in tomllib.loads(read(path)).items()
    for number, mistake in enumerate(mistakes)
]


@pytest.mark.filterwarnings("ignore:invalid value", "ignore:divide by zero", "ignore:std")
@pytest.mark.parametrize(("name", "function", "right", "wrong", "hint"), MISTAKES)
def test_a_one_line_mistake_loses_marks_with_a_hint(
    name, function, right, wrong, hint, tmp_path, monkeypatch
):
    if hint == "never ends":
        for exercise in assignment(name).exercises:
            monkeypatch.setattr(exercise, "seconds", 0.2)
    text = text_of(solution(name), function)
    head, found, tail = text.rpartition(right)  # the last: the first may be in the docstring
    assert found, f"{function} no longer contains {right!r}"
    source = with_definition(solution(name), function, head + wrong + tail)
    report = check_source(name, source, tmp_path, only=function)
    assert any(verdict.details for verdict in report.verdicts), report.text
    assert hint in " ".join(report.text.split()), report.text


BUGS = [
    pytest.param(agent, bug, id=f"{agent}-{number}", marks=[pytest.mark.slow] * (agent == "dqn"))
    for agent, bugs in tomllib.loads(read(SOLUTIONS / "bugs.toml")).items()
    for number, bug in enumerate(bugs)
]


@pytest.mark.parametrize(("agent", "bug"), BUGS)
def test_every_planted_bug_runs_without_an_error_and_is_caught(agent, bug, tmp_path):
    text = text_of(solution("bug-hunt"), agent).replace(bug["right"], bug["wrong"])
    source = with_definition(solution("bug-hunt"), agent, text)
    (verdict, *_) = check_source("bug-hunt", source, tmp_path, only=agent).verdicts
    assert verdict.status == "wrong"
    assert "came back" in dict(verdict.details), verdict.text
    assert verdict.cause


@pytest.mark.parametrize(
    "style",
    [
        SOLUTIONS / "dqn.py",
        pytest.param(HERE / "styles" / "dqn_tensors.py", marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("unfinished", deep_q.__all__)
def test_an_unfinished_piece_of_dqn_costs_only_its_own_marks(style, unfinished, tmp_path):
    blank = text_of(stub_of(solution("dqn")), unfinished)
    source = "from torch import Tensor\n" + read(style).replace("from __future__", "# ")
    report = check_source("dqn", with_definition(source, unfinished, blank), tmp_path)
    lost = {verdict.name for verdict in report.verdicts if verdict.status != "right"} - {"together"}
    assert lost == {e.name for e in assignment("dqn").exercises if e.name.endswith(unfinished)}


WITHOUT_RLBOOK = """
import pickle, runpy, sys
sys.modules["rlbook"] = None
observing = runpy.run_path(sys.argv[1])
seen = []
for path, blob in pickle.load(sys.stdin.buffer):
    seen.append(observing["observe"](pickle.loads(blob), observing["load_module"](path), 60))
pickle.dump(seen, sys.stdout.buffer)
"""


@pytest.mark.slow
def test_every_probe_runs_where_rlbook_cannot_be_imported():
    pairs = [(a, e) for a in map(assignment, NAMES) for e in a.exercises]
    jobs = pickle.dumps([(SOLUTIONS / a.module, pack(e)) for a, e in pairs])
    command = [sys.executable, "-c", WITHOUT_RLBOOK, observing.__file__]
    done = subprocess.run(command, input=jobs, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    for (_, exercise), seen in zip(pairs, pickle.loads(done.stdout), strict=True):
        assert judge(exercise, seen).status == "right", judge(exercise, seen).text


def test_pieces_that_pass_alone_but_do_not_fit_lose_the_marks_for_working_together(tmp_path):
    source = solution("dqn").replace("self.layers(s)", "self.layers(s.flatten(1))")
    report = check_source("dqn", source.replace("[None])[0]", ")"), tmp_path)
    assert [verdict.name for verdict in report.verdicts if not verdict.score] == ["together"]
