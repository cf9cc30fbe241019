"""Pick, from all that a student handed in, the one file to grade."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from rlbook.course.assignment import Outline
from rlbook.course.grading.archives import MB, Entry, open_zips, student_allowance
from rlbook.errors import InputError

MAX_SOURCE_BYTES = 1 * MB
OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".bz2", ".xz")
NEVER_THE_ANSWER = re.compile(r"conftest|setup|__init__|sitecustomize|test_.*|.*_test")
DEFINITION = re.compile(rb"^(?:def|class) +(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Submission:
    student: str
    source: bytes | None  # None if there is nothing to grade; the notes then say why
    path: str = ""
    notes: tuple[str, ...] = ()


def is_named(name: str, wanted: str) -> bool:
    """Is this `wanted`, perhaps as Canvas (dqn-1.py), a browser or Notepad renamed it?"""
    stem = re.escape(wanted.removesuffix(".py")).replace("_", "[-_ ]")
    return bool(re.fullmatch(rf"{stem}(-\d+| ?\(\d+\))*\.py(\.py|\.txt)?", name, re.IGNORECASE))


def pick(student: str, entries: list[Entry], outline: Outline) -> Submission:
    """The student's version of the assignment's file. Between two that differ, it never guesses."""
    wanted, handout = outline.module, outline.folder / "handout" / outline.module
    stub = handout.read_bytes() if handout.is_file() else b""
    files, notes = open_zips(entries, student_allowance())
    candidates = [file for file in files if is_named(file.name, wanted)]
    candidates = candidates or _under_another_name(files, wanted)
    if not candidates:
        return Submission(student, None, notes=tuple(notes or [_missing(files, wanted)]))
    try:
        file, source = _only_version(candidates, wanted, stub)
        seen = _text(source), _text(stub)
        others = [other for other in versions_of(file, files) if _peek(other) not in seen]
        if others and _text(source) == _text(stub):
            (file, source), others = _only_version(others, wanted, stub), []
    except InputError as error:
        return Submission(student, None, notes=(*notes, str(error)))
    if stub and _text(source) == _text(stub):
        notes.append(f"{file.path} is the handout, unchanged. Was the wrong copy handed in?")
    if not is_named(file.name, wanted) and PurePosixPath(file.name).stem != student:
        notes.append(f"{file.path} was graded in place of {wanted}.")
    if others:
        notes.append(f"{file.path} was graded. These look like other versions: {_some(others)}.")
    return Submission(student, source, file.path, tuple(notes))


def versions_of(file: Entry, files: list[Entry]) -> list[Entry]:
    """The Python files that define most of the names that `file` does."""
    names = set(DEFINITION.findall(_peek(file)))
    return [
        other
        for other in _code(files)
        if 2 * len(names.intersection(DEFINITION.findall(_peek(other)))) > len(names)
    ]


def _peek(file: Entry) -> bytes:
    """The text, or nothing if the file is damaged or too large."""
    with suppress(InputError):
        return _text(file.read()) if file.size <= MAX_SOURCE_BYTES else b""
    return b""


def _code(files: list[Entry]) -> list[Entry]:
    paths = [(file, PurePosixPath(file.name.lower())) for file in files]
    return [f for f, p in paths if p.suffix == ".py" and not NEVER_THE_ANSWER.fullmatch(p.stem)]


def _under_another_name(files: list[Entry], wanted: str) -> list[Entry]:
    code = _code(files)
    return [file for file in code if wanted.removesuffix(".py") in file.name.lower()] or code


def _only_version(candidates: list[Entry], wanted: str, stub: bytes) -> tuple[Entry, bytes]:
    versions: dict[bytes, tuple[Entry, bytes]] = {}
    for file in candidates:
        if file.size > MAX_SOURCE_BYTES:
            raise InputError(f"{file.path} is refused: it is over {MAX_SOURCE_BYTES // MB} MB.")
        source = file.read()
        versions.setdefault(_text(source), (file, source))
        if len(versions) > 1:
            versions.pop(_text(stub), None)  # an untouched copy of the handout is not the answer
        if len(versions) > 1:
            raise InputError(
                f"Cannot tell which file is meant for {wanted}: {_some(candidates)}. "
                "Keep one, and grade again."
            )
    return next(iter(versions.values()))


def _text(source: bytes) -> bytes:
    return source.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").rstrip()


def _missing(files: list[Entry], wanted: str) -> str:
    if not files:
        return f"There is no {wanted}: the submission is empty."
    note = f"There is no {wanted} among: {_some(files)}."
    if any(file.name.lower().endswith(OTHER_ARCHIVES) for file in files):
        return f"{note} Only zips are opened: unpack other archives by hand."
    return note


def _some(files: list[Entry], most: int = 5) -> str:
    rest = f" and {len(files) - most:,} more" if len(files) > most else ""
    return ", ".join(file.path[-200:] for file in files[:most]) + rest
