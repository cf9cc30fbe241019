"""`rlbook grade`, from a folder of submissions to the files that the instructor gets."""

import csv
import errno
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlbook.cli.grade import grade
from rlbook.course.grading import outputs
from rlbook.course.grading.reports import feedback_names, text_cell
from rlbook.course.grading.runner import Runner
from rlbook.errors import InputError


@pytest.fixture
def out(tmp_path):
    return tmp_path / "marks" / "week1.csv"


@pytest.fixture
def pair(tree, toy):
    return tree({"ada/sums.py": toy.right, "bo/sums.py": toy.squared})


@pytest.fixture
def observed(monkeypatch):
    """The files that reach the sandbox."""
    sources, observe = [], Runner.observe
    monkeypatch.setattr(Runner, "observe", lambda r, s: sources.append(s) or observe(r, s))
    return sources


def rows(path):
    return list(csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def test_a_class_gets_a_gradebook_feedback_and_a_summary(toy, tree, out):
    folder = tree(
        {
            "Zoë/hw/Sums.py": "\ufeff" + toy.right.replace("\n", "\r\n"),
            "bo/sums.py": toy.squared,
            "cy/sums.py": toy.squared + "# again",
            "di/sums.py": toy.stub,
            "di/conftest.py": "raise SystemExit",
            "=1+1/": "",
            "ed_LATE_5_6_sums.py": toy.right,
        }
    )
    grade(str(toy.folder), folder, out, jobs=2)
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")
    unchanged = "sums.py is the handout, unchanged. Was the wrong copy handed in?"
    assert rows(out) == [
        ["student", "score", "max_score", "double", "negate", "notes"],
        ["'=1+1", "0", "5", "0", "0", "There is no sums.py: the submission is empty."],
        ["bo", "3", "5", "0", "3", ""],
        ["cy", "3", "5", "0", "3", ""],
        ["di", "0", "5", "0", "0", unchanged],
        ["ed_5", "5", "5", "2", "3", "Canvas marks it as late."],
        ["Zoë", "5", "5", "2", "3", ""],
    ]
    names = {path.name for path in out.parent.iterdir()}
    assert names == {"week1.csv", "week1-feedback", "week1-summary.txt"}
    letter = (out.parent / "week1-feedback" / "bo.txt").read_text(encoding="utf-8")
    assert all(words in letter for words in ["3 of 5 points", "441", "42", "It is squared."])
    summary = " ".join((out.parent / "week1-summary.txt").read_text(encoding="utf-8").split())
    assert "double 2 2 1 negate 4 0 1 Commonest mistakes in double 2 It is squared." in summary


def test_private_checks_add_columns_and_catch_answers_that_were_copied_in(toy, tree, out):
    copied = "double = lambda x: 42\nnegate = lambda x: -x\nhalve = lambda x: x / 2"
    grade(str(toy.folder), tree({"ada/sums.py": copied}), out, private=[toy.private])
    assert [row[1:6] for row in rows(out)] == [
        ["score", "max_score", "double", "negate", "halve"],
        ["4", "6", "0", "3", "1"],
    ]


@pytest.mark.parametrize("name", ["week1.csv", "week1-summary.txt", "week1-feedback/ada.txt"])
def test_nothing_is_overwritten(name, toy, pair, tree, out, observed):
    folder = tree({name: "mine"}, "marks")
    with pytest.raises(InputError, match="never overwritten"):
        grade(str(toy.folder), pair, out)
    assert ((folder / name).read_text(), observed) == ("mine", [])


@pytest.mark.parametrize("writes", range(6))
def test_a_full_disk_loses_nothing_finished(writes, toy, pair, out, observed, monkeypatch):
    write, room = outputs.write_to_disk, iter(range(writes))

    def until_full(path, data):
        if next(room, None) is None:
            path.write_bytes(data[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    with monkeypatch.context() as disk, pytest.raises(InputError, match="No space"):
        disk.setattr(outputs, "write_to_disk", until_full)
        grade(str(toy.folder), pair, out, jobs=1)
    assert not out.exists()
    assert (out.parent / "week1-feedback").exists() == (writes >= 4)

    observed.clear()
    grade(str(toy.folder), pair, out, jobs=1)
    assert len(observed) == max(0, 2 - writes)
    assert [row[1] for row in rows(out)] == ["score", "5", "3"]


def test_what_was_kept_is_not_reused_under_other_checks(toy, pair, out, observed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(outputs.Outputs, "publish", lambda *_: None)
        grade(str(toy.folder), pair, out)
    grade(str(toy.folder), pair, out, private=[toy.private])
    assert len(observed) == 4


@pytest.mark.parametrize("place", ["", "marks/"])
def test_its_own_files_among_the_submissions_are_not_a_student(place, toy, tree):
    folder = tree({"ada/sums.py": toy.right, f"{place}week1-unfinished/observed/": ""})
    grade(str(toy.folder), folder, folder / place / "week1.csv")
    assert [row[:2] for row in rows(folder / place / "week1.csv")[1:]] == [["ada", "5"]]


@pytest.mark.parametrize("script", [None, "#!/bin/sh\necho No permissions\nexit 1\n"])
def test_without_a_working_bubblewrap_it_stops_unless_trusted(
    script, toy, pair, out, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(tmp_path))
    if script:
        (tmp_path / "bwrap").write_text(script)
        (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(InputError, match=r"(not installed|No permissions).*--trust"):
        grade(str(toy.folder), pair, out)
    assert not out.parent.exists()
    grade(str(toy.folder), pair, out, trust=True)
    assert [row[1] for row in rows(out)] == ["score", "5", "3"]


@given(st.text(alphabet='=+-@; \t\r\n"a1\x1b'))
def test_no_cell_starts_a_formula_whether_commas_or_semicolons_part_them(text):
    for cell in text_cell(text).split(";"):
        assert not cell.lstrip(' "').startswith(tuple("=+-@\t\r\n\x1b"))


def test_feedback_files_have_names_that_every_system_takes():
    assert feedback_names(["Ada", "ada", "a/b", "a:b", "CON", ".."]) == [
        "Ada.txt", "ada (2).txt", "a_b.txt", "a_b (2).txt", "_CON.txt", "_.txt",
    ]  # fmt: skip


def test_an_empty_file_has_a_note(toy, tree, out):
    grade(str(toy.folder), tree({"ada/sums.py": "", "bo/sums.py": toy.right}), out)
    assert [row[-1][:22] for row in rows(out)[1:]] == ["No exercise is started", ""]


def test_a_broken_check_is_not_blamed_on_the_class(toy, pair, out, tmp_path, capsys):
    (tmp_path / "typo.py").write_text(
        "from rlbook.course.exercise import Exercise, scenario\n"
        "EXERCISES = [Exercise('negate', scenario('one', lambda f: f(one)).gives(-1))]"
    )
    grade(str(toy.folder), pair, out, [tmp_path / "typo.py"])
    printed = capsys.readouterr().out
    assert "Nobody passes negate." in printed
    assert "2  The check itself has a misspelt name." in printed
