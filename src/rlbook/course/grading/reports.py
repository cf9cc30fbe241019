"""The text of the gradebook, of each student's feedback, and of the summary of the class."""

import csv
import io
import re
import statistics
from collections import Counter

from rlbook.course.assignment import Assignment
from rlbook.course.grading.runner import Graded

MAX_NOTE = 500
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e]")
WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def gradebook(assignment: Assignment, results: list[Graded]) -> bytes:
    """A row a student: student, score, max_score, a column an exercise, and notes."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    names = [text_cell(exercise.name) for exercise in assignment.exercises]
    writer.writerow(["student", "score", "max_score", *names, "notes"])
    for result in results:
        marks = [result.score, assignment.points, *(v.score for v in result.verdicts)]
        notes = " ".join(note[:MAX_NOTE] for note in result.notes)
        writer.writerow([text_cell(result.student), *map(_number, marks), text_cell(notes)])
    text = buffer.getvalue()
    # Excel reads accents rightly only after a byte-order mark, which trips some other programs.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def text_cell(text: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits rows at semicolons."""
    line = " ".join(plain(text).split())
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@＝＋－＠])", r"\1'", line)


def plain(text: str) -> str:
    """A student's text, without the characters that would command a terminal."""
    return CONTROL_CHARACTERS.sub(" ", text)


def feedback(assignment: Assignment, result: Graded) -> str:
    lines = [
        assignment.title,
        f"Student: {result.student}",
        *([f"File: {result.path}"] if result.path else []),
        f"Automatic checks: {_number(result.score)} of {_number(assignment.points)} points",
    ]
    if result.notes:
        lines += ["", *result.notes]
    for verdict in result.verdicts if result.ran else []:
        marks = f"{_number(verdict.score)} of {_number(verdict.points)}"
        lines += ["", f"[{marks}] {verdict.text}"]
    return plain("\n".join(lines)) + "\n"


def feedback_names(students: list[str]) -> list[str]:
    """A file name a student: distinct, and allowed on Windows, macOS and Linux."""
    names: dict[str, str] = {}
    for student in students:
        stem = re.sub(r'[<>:"/\\|?*\t\n]', "_", plain(student))[:60].strip(". ") or "_"
        stem = f"_{stem}" if WINDOWS_DEVICES.fullmatch(stem) else stem
        name, copy = f"{stem}.txt", 1
        while name.casefold() in names:
            copy += 1
            name = f"{stem} ({copy}).txt"
        names[name.casefold()] = name
    return list(names.values())


def summary(assignment: Assignment, results: list[Graded]) -> str:
    """What the class found hard: the exercises, hardest first, with their commonest mistakes."""
    scores, checked = [r.score for r in results], [r for r in results if r.ran]
    lines = [
        assignment.title,
        f"Submissions: {len(results)}, of which {len(checked)} could be checked.",
        f"Scores out of {_number(assignment.points)}: lowest {_number(min(scores))}, "
        f"median {_number(statistics.median(scores))}, mean {statistics.mean(scores):.1f}, "
        f"highest {_number(max(scores))}.",
    ]
    by_exercise = list(zip(*(result.verdicts for result in checked), strict=True))
    by_exercise.sort(key=lambda verdicts: sum(v.status == "right" for v in verdicts))
    if by_exercise:
        width = max(len(name) for name in ["Exercise", *(v[0].name for v in by_exercise)])
        lines += ["", f"{'Exercise':<{width}}  right  wrong  not started"]
    for verdicts in by_exercise:
        count = Counter(verdict.status for verdict in verdicts)
        lines.append(
            f"{verdicts[0].name:<{width}}  {count['right']:>5}  {count['wrong']:>5}  "
            f"{count['not started']:>11}"
        )
    unmet = [vs[0].name for vs in by_exercise if all(v.status != "right" for v in vs)]
    if unmet and len(checked) > 1:
        lines += ["", f"Nobody passes {', '.join(unmet)}. Does your own solution?"]
    for verdicts in by_exercise:
        if causes := Counter(v.cause for v in verdicts if v.status == "wrong"):
            lines += ["", f"Commonest mistakes in {verdicts[0].name}"]
            lines += [
                f"{n:>5}  {_one_line(cause or 'Other.')}" for cause, n in causes.most_common(3)
            ]
    if noted := [result for result in results if result.notes]:
        lines += ["", "To look at"]
        lines += [f"  {r.student}: {_one_line(' '.join(r.notes))}" for r in noted]
    return plain("\n".join(lines)) + "\n"


def _one_line(text: str) -> str:
    return " ".join(text.split())[:MAX_NOTE]


def _number(value: float) -> str:
    return f"{round(value, 4):g}"
