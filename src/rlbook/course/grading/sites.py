"""The names that course sites give to what students upload."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

# "Ada Lovelace_4021_assignsubmission_file/dqn.py", or flat, with "_" for the "/".
MOODLE = re.compile(r"(?P<student>.+?)_+assignsubmission_[a-z]+_?(?P<file>.*)")
# "lovelaceada_LATE_4021_998877_dqn-1.py", with the ids of the user and of the upload;
# "anon_Xk3p9_998877_dqn.py" when marking is anonymous; "lovelaceada_4021_text.html" if typed in.
CANVAS = re.compile(
    r"(?:(?P<name>[\w'-]*?)_)??(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+|\d+)_"
    r"(?:\d+_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
# "Week 4_alovelace_attempt_2027-02-01-23-59-00_dqn.py", and a receipt that ends "-00.txt".
BLACKBOARD = re.compile(
    r"(?P<student>.+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)?"
)
# "4021-998877 - Ada Lovelace - Feb 1, 2027 1159 PM/dqn.py", or flat, with " - " for the "/".
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ ?- (?P<name>.+?) ?- (?P<when>(?:(?! - ).)*\d{4}.*?)(?: - (?P<file>.+))?"
)


class Label(NamedTuple):
    """What a site's name for a file or folder tells. `file` is the student's own name for it."""

    student: str
    file: str = ""
    late: bool = False
    attempt: str = ""  # when it was handed in, as text that sorts by time


def read_label(name: str, is_file: bool) -> Label | None:
    """None if no course site made this name."""
    if found := MOODLE.fullmatch(name):
        return Label(found["student"], found["file"])
    if found := BLACKBOARD.fullmatch(name):
        return Label(found["student"], found["file"] or "", attempt=found["when"])
    if found := BRIGHTSPACE.fullmatch(name):
        student = f"{found['name']}_{found['id']}"
        return Label(student, found["file"] or "", attempt=_brightspace_time(found["when"]))
    if is_file and (found := CANVAS.fullmatch(name)):
        student = "_".join(filter(None, [found["name"], found["id"]]))
        return Label(student, found["file"], late=bool(found["late"]))
    return None


def blackboard_title(names: Iterable[str]) -> str:
    """What comes before every username. Either may hold an underscore, so one name cannot tell."""
    starts = [found["student"] for name in names if (found := BLACKBOARD.fullmatch(name))]
    title, underscore, _ = os.path.commonprefix(starts).rpartition("_")  # noqa: RUF071
    return title + underscore


def _brightspace_time(text: str) -> str:
    """Nothing for a date in another language's form: such attempts cannot be put in order."""
    with suppress(ValueError):
        *day, clock, half = text.split()
        padded = " ".join([*day, clock.zfill(4), half])  # or "122" would be read as 12:02
        return datetime.strptime(padded, "%b %d, %Y %I%M %p").isoformat()
    return ""
