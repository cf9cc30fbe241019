"""From what a course site gives, to one file a student."""

import os
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlbook.course.grading.archives import MB, Allowance, Entry, list_zip, open_zips
from rlbook.course.grading.roster import read_roster
from rlbook.course.grading.submissions import pick
from rlbook.errors import InputError


@pytest.fixture
def find(toy):
    def find(source):
        piles = read_roster(source, "sums.py").piles
        return {name: pick(name, pile.entries, toy.assignment) for name, pile in piles.items()}

    return find


def sources(found):
    return {student: s.source and s.source.decode() for student, s in found.items()}


LAYOUTS = {
    "a folder each": ({"ada/sums.py": "A", "bo/sums.py": "B"}, ["ada", "bo"]),
    "a file each": ({"ada.py": "A", "bo.py": "B", "index.html": ""}, ["ada", "bo"]),
    "nested": ({"ada/hw/1/sums.py": "A", "bo/SUMS.PY": "B", "bo/plots.py": ""}, ["ada", "bo"]),
    "wrapped twice": ({"x/y/ada/sums.py": "A", "x/y/bo/sums.py": "B", "a.txt": ""}, ["ada", "bo"]),
    "clutter": (
        {
            "ada/sums.py": "A",
            "ada/.ipynb_checkpoints/sums.py": "old",
            "ada/venv/lib/site-packages/p/sums.py": "other",
            "__MACOSX/ada/._sums.py": "junk",
            ".DS_Store": "junk",
            "bo/sums (1).py.txt": "B",
        },
        ["ada", "bo"],
    ),
    "accents": ({"Jose\u0301/sums.py": "A", "李雷/sums.py": "B"}, ["Jos\u00e9", "李雷"]),
    "Canvas": (
        {
            "leeada_101_9001_sums-1.py": "A",
            "leeada_101_9002_report_2_3_final.pdf": "",
            "o'lee-raybo_LATE_202_9003_sums.py": "B",
        },
        ["leeada_101", "o'lee-raybo_202"],
    ),
    "anonymous Canvas": (
        {"anon_12345_9001_sums.py": "A", "LATE_anon_Xk3p9_9002_Sums-12.py": "B"},
        ["anon_12345", "anon_Xk3p9"],
    ),
    "Moodle": (
        {
            "Ada Lee_11_assignsubmission_file_/sums.py": "A",
            "Ada Lee_11_assignsubmission_onlinetext_/onlinetext.html": "",
            "Zoë Bo_12_assignsubmission_file/hw/sums.py": "B",
        },
        ["Ada Lee_11", "Zoë Bo_12"],
    ),
    "flat Moodle": (
        {"Ada_11_assignsubmission_file_sums.py": "A", "Bo_12_assignsubmission_file_sums.py": "B"},
        ["Ada_11", "Bo_12"],
    ),
    "Blackboard": (
        {
            "HW_1_2027_ada_lee_attempt_2027-02-01-23-59-00.txt": "a receipt",
            "HW_1_2027_ada_lee_attempt_2027-02-01-23-59-00_sums.py": "A",
            "HW_1_2027_bo_lee_attempt_2027-02-01-09-00-00_sums.py": "old",
            "HW_1_2027_bo_lee_attempt_2027-02-02-08-00-00_Sums(1).py": "B",
            "HW_1_2027_bo_lee_attempt_2027-02-03-08-00-00_report.pdf": "",
        },
        ["ada_lee", "bo_lee"],
    ),
    "Brightspace": (
        {
            "11-900 - Ada Lee-Ray - Feb 1, 2027 1159 PM/sums.py": "A",
            "12-900 - Zoë Bo - Jan 31, 2027 900 PM/sums.py": "older",
            "12-900 - Zoë Bo - Feb 1, 2027 1230 AM/sums.py": "old",
            "12-900 - Zoë Bo - Feb 1, 2027 122 AM/sums.py": "B",
            "index.html": "",
        },
        ["Ada Lee-Ray_11", "Zoë Bo_12"],
    ),
    "flat Brightspace": (
        {
            "11-900 - Ada Lee - Feb 1, 2027 1159 PM - sums.py": "A",
            "11-900 - Ada Lee - Feb 2, 2027 905 AM - Week 4 - 2027 - answers.pdf": "",
            "12-900 - Bo - 1 février 2027 2359 - sums.py": "B",
        },
        ["Ada Lee_11", "Bo_12"],
    ),
}


@pytest.mark.parametrize("packing", ["folder", "zip", "zip in a folder"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_each_student_their_file(layout, packing, tree, zipped, find):
    files, students = LAYOUTS[layout]
    source = tree(files if packing == "folder" else {"download.zip": zipped(files)})
    if packing == "zip":
        source /= "download.zip"
    if (layout, packing) == ("a file each", "zip in a folder"):
        source = (source / "download.zip").rename(source / "submissions.zip").parent
    assert sources(find(source)) == dict(zip(students, "AB", strict=True))


def test_several_attempts_are_noted(tree):
    piles = read_roster(tree(LAYOUTS["Blackboard"][0]), "sums.py").piles
    assert [pile.notes for pile in piles.values()] == [
        (),
        ("There are 3 attempts. The latest copy of each file is taken.",),
    ]


def test_attempts_whose_dates_cannot_be_read_are_not_guessed_between(tree, find):
    files = {f"12-900 - Bo - {day} février 2027 2359/sums.py": day for day in ("9", "10")}
    assert "Cannot tell which" in find(tree(files))["Bo_12"].notes[0]


def test_zips_are_opened_inside_zips(tree, zipped, find):
    inner = zipped({"hw\\sums.py": "B"})
    files = {"ada.ZIP": zipped({"sums.py": "A"}), "bo_7_8_hw.zip": zipped({"again.zip": inner})}
    found = find(tree({"all.zip": zipped(files)}) / "all.zip")
    assert sources(found) == {"ada": "A", "bo_7": "B"}


def test_a_zip_from_macos_keeps_its_accents(tree, zipped, find):
    unflagged = zipped({"ZoXX/sums.py": "A", "bo/sums.py": "B"}).replace(b"XX", "ë".encode())
    assert list(find(tree({"all.zip": unflagged}) / "all.zip")) == ["bo", "Zoë"]


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("ada/sums.py", "ada"),
        ("ada/hw/sums.py", "ada"),
        ("Submissions/ada/sums.py", "ada"),
        ("sums.py", "class"),
    ],
)
def test_a_class_of_one(path, student, tree, find):
    assert sources(find(tree({path: "A"}))) == {student: "A"}


def test_endless_nesting_is_not_endless_work(tree, zipped, find):
    folder = tree({"all.zip": zipped({"ada/" + "a/b/" * 1000 + "sums.py": "A"})})
    assert sources(find(folder / "all.zip")) == {"ada": "A"}


def test_a_stray_file_is_reported_and_is_nobodys(tree):
    roster = read_roster(tree({"sums.py": "", "ada/sums.py": "", "bo.pdf": ""}), "sums.py")
    assert list(roster.piles) == ["ada"]
    assert [notice.split()[0] for notice in roster.notices] == ["bo.pdf", "sums.py"]


def test_copies_and_the_untouched_handout_do_not_make_a_doubt(tree, find, toy):
    files = {"a/sums.py": toy.stub, "b/sums.py": "A\n", "c/sums-1.py": "\ufeffA\r\n"}
    found = find(tree({f"ada/{path}": text for path, text in files.items()} | {"bo/": ""}))
    assert (found["ada"].source, found["ada"].notes) == (b"A\n", ())


def test_the_untouched_handout_alone_is_graded_with_a_note(tree, find, toy):
    ada = find(tree({"ada/sums.py": toy.stub.replace("\n", "\r\n"), "bo/": ""}))["ada"]
    assert ada.source
    assert ada.notes == ("sums.py is the handout, unchanged. Was the wrong copy handed in?",)


def test_a_lone_file_under_another_name_is_graded_with_a_note(tree, find):
    ada = find(tree({"ada/answer.py": "A", "ada/conftest.py": "", "bo/": ""}))["ada"]
    assert (ada.source, ada.notes) == (b"A", ("answer.py was graded in place of sums.py.",))


def test_what_cannot_be_graded_keeps_its_row_and_says_why(tree, zipped, find):
    deep = zipped({"sums.py": "A"})
    for _ in range(3):
        deep = zipped({"again.zip": deep})
    cases = {
        "empty/": ("", "empty"),
        "two/sums.py": ("A", "Cannot tell which file is meant for sums.py: sums-1.py, sums.py"),
        "two/sums-1.py": ("B", "Cannot tell"),
        "notebook/sums.ipynb": ("", "no sums.py among: sums.ipynb"),
        "typed_5_text.html": ("", "no sums.py among: text.html"),
        "tarred.tar.gz": ("", "Only zips"),
        "torn.zip": (zipped({"sums.py": "A"})[:30], "damaged"),
        "rotten.zip": (zipped({"sums.py": "AAA"}, 0).replace(b"AAA", b"BBB"), "damaged"),
        "climbs.zip": (zipped({"sums.py": "A", "../x": ""}), "leads outside"),
        "climbs back.zip": (zipped({"sums.py": "A", "a\\..\\..\\x": ""}), "leads outside"),
        "absolute.zip": (zipped({"/sums.py": "A"}), "leads outside"),
        "drive.zip": (zipped({"C:\\sums.py": "A"}), "leads outside"),
        "bomb.zip": (zipped({"sums.py": "A", "zeros": bytes(100 * MB)}), "more than 100 MB"),
        "bzip.zip": (zipped({"sums.py": "A"}, zipfile.ZIP_BZIP2), "unusual compression"),
        "deep.zip": (deep, "nest over 3 deep"),
        "long/sums.py": ("#" * (MB + 1), "over 1 MB"),
    }
    found = find(tree({path: content for path, (content, _) in cases.items()}))
    for path, (_, reason) in cases.items():
        submission = found[path.split("/")[0].split(".")[0].removesuffix("_text")]
        assert submission.source is None
        assert reason in " ".join(submission.notes), path


def test_links_and_pipes_are_not_read(tree, find):
    folder = tree({"ada/sums.py": "A", "file/": "", "folder/": "", "pipe/": ""})
    (folder / "file" / "sums.py").symlink_to(folder / "ada" / "sums.py")
    (folder / "folder" / "work").symlink_to(folder / "ada")
    os.mkfifo(folder / "pipe" / "sums.py")
    assert sources(find(folder)) == {"ada": "A", "file": None, "folder": None, "pipe": None}


def test_a_students_zips_share_one_allowance(zipped):
    data = zipped({"a": "", "b": ""})
    entries = [Entry((name,), len(data), lambda: data) for name in ["1.zip", "2.zip"]]
    files, refusals = open_zips(entries, Allowance(megabytes=1, files=3))
    assert [file.path for file in files] == ["1.zip/a", "1.zip/b"]
    assert refusals == ["2.zip is refused: it holds more than 3 files."]


def test_a_bad_download_is_refused_whole(tree, zipped, find):
    folder = tree({"out.zip": zipped({"ada/sums.py": "", "../x": ""}), "a.tar": "", "none/": ""})
    for name, reason in [
        ("out.zip", "leads outside"),
        ("a.tar", "not a folder or a zip"),
        ("none", "no submissions"),
        ("absent", "no folder or zip"),
    ]:
        with pytest.raises(InputError, match=reason):
            find(folder / name)


@given(st.dictionaries(st.integers(0, 130), st.integers(0, 255), max_size=4))
def test_a_corrupt_zip_is_read_rightly_or_refused(zipped, changes):
    data = bytearray(zipped({"sums.py": "return 2 * x + 0 * x + 0"}))
    for place, byte in changes.items():
        data[place % len(data)] = byte
    with suppress(InputError):
        for entry in list_zip(Entry(("a.zip",), len(data), lambda: data), Allowance(1, 10)):
            assert entry.read() == b"return 2 * x + 0 * x + 0"


def test_a_file_named_after_its_student_needs_no_note(tree, find):
    assert find(tree({"ada.py": "A", "bo.py": "B"}))["ada"].notes == ()


@pytest.mark.parametrize("packed", [False, True])
def test_one_loose_file_does_not_make_a_class_one_student(packed, tree, zipped, toy):
    work = {name: f"{toy.stub}# {name}" for name in ("ada", "bo")}
    files = {f"{name}.py": text for name, text in work.items()}
    if packed:
        files = {f"{name}.zip": zipped({"sums.py": text}) for name, text in work.items()}
    roster = read_roster(tree(files | {"sums.py": toy.stub}), "sums.py")
    assert list(roster.piles) == ["ada", "bo"]
    assert roster.notices == ["sums.py is not graded: it is in no student's folder."]


def test_scripts_and_data_do_not_make_one_student_a_class(tree, zipped, find, toy):
    files = {"sums.py": f"{toy.stub}# A", "plots.py": "def draw(): ...", "run.py": "import sums"}
    found = find(tree(files | {"runs.zip": zipped({"a.csv": ""})}))
    assert [(name, s.path, s.notes) for name, s in found.items()] == [("class", "sums.py", ())]


def test_another_version_under_another_name_is_noted(tree, find, toy):
    files = {"sums.py": "# A", "final.py": "# B", "same.py": "# A", "blank.py": ""}
    ada = find(tree({f"ada/{name}": toy.stub + text for name, text in files.items()}))["ada"]
    assert ada.notes == ("sums.py was graded. These look like other versions: final.py.",)


def test_work_beside_the_untouched_handout_is_graded_whatever_its_name(tree, find, toy):
    ada = find(tree({"ada/sums.py": toy.stub, "ada/mine.py": f"{toy.stub}# A"}))["ada"]
    assert (ada.path, ada.notes) == ("mine.py", ("mine.py was graded in place of sums.py.",))
