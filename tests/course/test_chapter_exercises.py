"""Each code exercise starts as "not started", and the answer printed beneath it is right."""

import ast
import json
import re
import textwrap
import tomllib
from pathlib import Path

import pytest

from rlbook.course.checking import chapter_exercises, check_answer
from rlbook.course.judging import judge
from rlbook.course.observing import observe

CHAPTERS = sorted((Path(__file__).parents[2] / "chapters").glob("[0-9][0-9]_*.ipynb"))
CHECK = re.compile(r"""^rlbook\.check\(\s*["']([\d.a-z]+)["'],\s*(\w+)""", re.MULTILINE)
PYTHON_BLOCK = re.compile(r"^ *```python\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def cells_of(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return [(cell["cell_type"], "".join(cell["source"])) for cell in cells]


def exercises_of(path):
    cells = cells_of(path)
    return [
        (index, number, name)
        for index, (kind, source) in enumerate(cells)
        if kind == "code"
        for number, name in CHECK.findall(source)
    ]


def statements(source, kinds):
    source = re.sub(r"^[%!].*", "", source, flags=re.MULTILINE)
    return [node for node in ast.parse(source).body if isinstance(node, kinds)]


def define(name, source, earlier_cells):
    """Run the definitions in `source`, after the imports of the cells above it."""
    imports = (ast.Import, ast.ImportFrom)
    body = [n for kind, text in earlier_cells if kind == "code" for n in statements(text, imports)]
    body += statements(source, (*imports, ast.FunctionDef, ast.ClassDef, ast.Assign))
    namespace = {"__name__": "notebook"}
    exec(compile(ast.Module(body, type_ignores=[]), "<cell>", "exec"), namespace)
    return namespace[name]


def worked_answer(name, later_cells):
    folded = next(text for kind, text in later_cells if kind == "markdown" and "<details" in text)
    blocks = map(textwrap.dedent, PYTHON_BLOCK.findall(folded[folded.index("<details") :]))
    return next(block for block in blocks if re.search(rf"^(def|class) {name}\b", block, re.M))


EXERCISES = [
    pytest.param(path, *exercise, id=exercise[1])
    for path in CHAPTERS
    for exercise in exercises_of(path)
]


@pytest.mark.parametrize(("path", "index", "number", "name"), EXERCISES)
def test_the_stub_is_not_started_and_the_worked_answer_is_right(path, index, number, name):
    cells = cells_of(path)
    stub = check_answer(number, define(name, cells[index][1], cells[:index]))
    assert stub.verdicts[0].status == "not started", stub.text

    source = cells[index][1] + "\n" + worked_answer(name, cells[index + 1 :])
    answer = check_answer(number, define(name, source, cells[:index]))
    assert answer.passed, answer.text


EDITS = tomllib.loads((Path(__file__).parent / "styles/chapters.toml").read_text(encoding="utf-8"))


def edits(kind):
    return [
        pytest.param(number, *edit, id=f"{number}-{index}")
        for number, listed in EDITS[kind].items()
        for index, edit in enumerate(listed)
    ]


def check_edited(number, old, new):
    path, index, _, name = next(case.values for case in EXERCISES if case.id == number)
    cells = cells_of(path)
    answer = worked_answer(name, cells[index + 1 :])
    assert old in answer, f"the answer to {number} no longer contains {old!r}"
    source = cells[index][1] + "\n" + answer.replace(old, new)
    return check_answer(number, define(name, source, cells[:index]))


@pytest.mark.parametrize(("number", "old", "new"), edits("right"))
def test_a_right_answer_in_another_style_passes(number, old, new):
    report = check_edited(number, old, new)
    assert report.passed, report.text


@pytest.mark.filterwarnings("ignore:invalid value", "ignore:overflow")
@pytest.mark.parametrize(("number", "old", "new", "hint"), edits("wrong"))
def test_a_one_line_mistake_fails_with_a_hint(number, old, new, hint):
    report = check_edited(number, old, new)
    assert not report.passed and hint in " ".join(report.text.split()), report.text


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.name[:2])
def test_a_chapter_uses_all_its_checks_and_they_catch_the_mistakes_they_name(path):
    exercises = chapter_exercises(int(path.name[:2]))
    assert {number for _, number, _ in exercises_of(path)} == set(exercises)
    for exercise in exercises.values():
        for cause, mistake in exercise.mistakes.items():
            seen = observe([case.probe for case in exercise.cases], mistake, exercise.seconds)
            assert judge(exercise, seen).status == "wrong", f"{exercise.name}: {cause}"
