"""Tell whose each file is, in whatever a course site gave the instructor."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from rlbook.course.grading.archives import (
    Entry,
    class_allowance,
    list_folder,
    list_zip,
    open_zips,
)
from rlbook.course.grading.sites import Label, blackboard_title, read_label
from rlbook.course.grading.submissions import OTHER_ARCHIVES, is_named, versions_of
from rlbook.errors import InputError

MAX_WRAPPERS = 5
HANDED_IN = (".py", ".zip", ".ipynb", *OTHER_ARCHIVES)


@dataclass
class Pile:
    """All that one student handed in, under the names that they gave it."""

    entries: list[Entry]
    notes: tuple[str, ...] = ()


@dataclass
class Roster:
    piles: dict[str, Pile]
    notices: list[str]  # for the instructor: how the download was read, and what was passed over


def read_roster(source: Path, wanted: str, ours: tuple[Path, ...] = ()) -> Roster:
    """Sort a folder or a zip into a pile a student.

    `wanted` names the file to be handed in. `ours` is what grading itself writes, perhaps in there.
    """
    root, notices = source.resolve(), []
    skipped = [p.relative_to(root).parts[:1] for p in map(Path.resolve, ours) if root in p.parents]
    entries, outer = _list(source), root.name
    working = {e.parts[:1] for e in entries if e.name.lower().endswith(HANDED_IN)}
    entries = [e for e in entries if e.parts[:1] in working or e.parts[:1] not in skipped]
    for _ in range(MAX_WRAPPERS):
        if not (wrapper := _wrapper(entries, outer, wanted)):
            break
        notices += _passed_over([e for e in entries if e.parts[0] != wrapper])
        notices.append(f"The students are taken from inside {wrapper}.")
        entries, outer = _inside(wrapper, entries), wrapper

    owned: dict[str, list[tuple[Label, Entry]]] = {}
    strays, title = [], blackboard_title(entry.parts[0] for entry in entries)
    for entry in entries:
        if label := _owner(entry, wanted):
            owned.setdefault(label.student.removeprefix(title), []).append((label, entry))
        else:
            strays.append(entry)

    site_named = any(_site_named(entry) for entry in entries)
    if not site_named and _is_one_submission(entries, wanted):
        return Roster({_stem(outer): Pile(entries)}, [*notices, f"{outer} is one student's work."])
    if not owned:
        raise InputError(
            f"There are no submissions in {source}. It should hold a folder or a zip for each "
            f"student, with {wanted} inside, or be a download from Canvas, Moodle, Blackboard or "
            "Brightspace."
        )
    in_order = sorted(owned, key=lambda student: (student.casefold(), student))
    piles = {student: _pile(owned[student], wanted) for student in in_order}
    return Roster(piles, notices + _passed_over(strays))


def _pile(handed_in: list[tuple[Label, Entry]], wanted: str) -> Pile:
    """A file takes the place of one with the same name from an earlier attempt."""
    by_name: dict[str, list[tuple[str, Entry]]] = {}
    for label, entry in handed_in:
        if parts := (label.file, *entry.parts[1:]) if label.file else entry.parts[1:]:
            name = wanted if is_named(parts[0], wanted) else parts[0].casefold()
            by_name.setdefault(name, []).append((label.attempt, entry.at(*parts)))
    entries = []
    for versions in by_name.values():
        latest = max(attempt for attempt, _ in versions)
        entries += [entry for attempt, entry in versions if attempt in (latest, "")]

    notes = []
    if (attempts := len({label.attempt for label, _ in handed_in} - {""})) > 1:
        notes.append(f"There are {attempts} attempts. The latest copy of each file is taken.")
    if any(label.late for label, _ in handed_in):
        notes.append("Canvas marks it as late.")
    return Pile(entries, tuple(notes))


def _list(source: Path) -> list[Entry]:
    if source.is_dir():
        return list(list_folder(source))
    if not source.exists():
        raise InputError(f"There is no folder or zip at {source}.")
    if source.suffix.lower() != ".zip":
        raise InputError(f"{source} is not a folder or a zip. Give the folder that holds it.")
    return list_zip(source, class_allowance())


def _is_loose(entry: Entry) -> bool:
    return len(entry.parts) == 1 and not entry.is_folder


def _site_named(entry: Entry) -> Label | None:
    return read_label(entry.parts[0], is_file=_is_loose(entry))


def _owner(entry: Entry, wanted: str) -> Label | None:
    """Whose a file or folder is. None: it is nobody's."""
    top = entry.parts[0]
    if label := _site_named(entry):
        return label
    if not _is_loose(entry):
        return Label(top)
    if top.lower().endswith(HANDED_IN) and not is_named(top, wanted):
        return Label(_stem(top), top)
    return None


def _stem(name: str) -> str:
    is_file = name.lower().endswith(HANDED_IN)
    return PurePosixPath(name).stem.removesuffix(".tar") if is_file else name


def _is_one_submission(entries: list[Entry], wanted: str) -> bool:
    """The wanted file lies at the top, and no folder, zip or file holds someone else's."""
    ours = [e for e in entries if _is_loose(e) and is_named(e.name, wanted)]
    if not ours or not all(_is_loose(e) for e in entries if e.is_zip or is_named(e.name, wanted)):
        return False
    stem = wanted.removesuffix(".py").lower()  # dqn_final.py and dqn.zip are this student's
    others = [e for e in entries if _is_loose(e) and stem not in e.name.lower()]
    files, _ = open_zips(others, class_allowance())
    return not (any(is_named(file.name, wanted) for file in files) or versions_of(ours[0], files))


def _wrapper(
    entries: list[Entry], outer: str, wanted: str, depth: int = MAX_WRAPPERS
) -> str | None:
    """The name of a lone folder or zip, if it holds the class and not just one student's work."""
    owned = [entry for entry in entries if _owner(entry, wanted)]
    tops = {entry.parts[0] for entry in owned}
    if len(tops) != 1 or _site_named(owned[0]) or (_is_loose(owned[0]) and not owned[0].is_zip):
        return None
    top = tops.pop()
    called_a_class = "submissions" in top.lower() or _stem(top) == _stem(outer)
    try:
        inside = _inside(top, entries)
    except InputError:
        if called_a_class:
            raise
        return None  # one student's zip, whose row will say why it is refused
    if any(map(_site_named, inside)):
        return top
    if any(_is_loose(entry) and is_named(entry.name, wanted) for entry in inside):
        return top if called_a_class else None
    holders = {e.parts[0] for e in inside if e.is_zip or is_named(e.name, wanted)}
    if called_a_class or len(holders) > 1 or (depth and _wrapper(inside, top, wanted, depth - 1)):
        return top
    return None


def _inside(top: str, entries: list[Entry]) -> list[Entry]:
    under = [entry for entry in entries if entry.parts[0] == top]
    if _is_loose(under[0]):
        return list_zip(under[0], class_allowance())
    return [entry.at(*entry.parts[1:]) for entry in under if len(entry.parts) > 1]


def _passed_over(entries: list[Entry]) -> list[str]:
    return [f"{entry.path} is not graded: it is in no student's folder." for entry in entries]
