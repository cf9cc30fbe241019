"""Grade one file: observe it in the sandbox, then judge what was seen out here.

The expected values never enter the sandbox, and nothing that comes out of it is a mark.
"""

import json
import shutil
import subprocess
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rlbook.course import observing
from rlbook.course.assignment import Assignment
from rlbook.course.grading import confinement, supervisor
from rlbook.course.grading.sandbox import Sandbox
from rlbook.course.grading.submissions import Submission
from rlbook.course.judging import Verdict, borrowed, failed, judge, pack, traced
from rlbook.errors import InputError

Outcome = dict[str, Any]  # for one exercise: {"seen": observations} or {"failed": reason}
NOTHING_STARTED = "No exercise is started. Was the wrong file handed in, or an empty one?"

# Slow imports are done once, before any clock starts, if the file or a probe has the word.
# The first optimiser to be made imports torch._dynamo.
LIBRARIES = {
    "numpy": (b"numpy",),
    "gymnasium": (b"gymnasium",),
    "torch": (b"torch",),
    "torch._dynamo": (b"torch", b"optim"),
    "matplotlib.pyplot": (b"matplotlib",),
}


@dataclass(frozen=True)
class Limits:
    """For each exercise, besides the time that the exercise itself allows."""

    load_seconds: float = 10
    memory_mb: int = 2_000


@dataclass(frozen=True)
class Graded:
    student: str
    path: str
    verdicts: list[Verdict]
    notes: tuple[str, ...]
    ran: bool  # False if there was no file to check, or it did not load

    @property
    def score(self) -> float:
        return sum(verdict.score for verdict in self.verdicts)


class Runner:
    """Runs one assignment's checks. Several threads may `observe` at once; only one may `judge`."""

    def __init__(self, assignment: Assignment, sandbox: Sandbox, limits: Limits | None = None):
        self.assignment, self.sandbox, self.limits = assignment, sandbox, limits or Limits()
        self._probes = [pack(exercise) for exercise in assignment.exercises]
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopping = False

    def observe(self, source: bytes) -> list[Outcome]:
        """What the probes see. A fault of the grader's is an InputError, and never a zero."""
        count = len(self._probes)
        if reason := borrowed(source):
            return [{"failed": reason}] * count
        with tempfile.TemporaryDirectory(prefix="rlbook-", ignore_cleanup_errors=True) as folder:
            self._write_job(Path(folder), source)
            lines = self._run(Path(folder)).splitlines()
        if supervisor.READY not in lines:
            last_words = b"\n".join(lines[-5:]).decode(errors="replace")
            raise InputError(f"The checks could not be started on this machine:\n{last_words}")

        outcomes = []
        for line in lines[lines.index(supervisor.READY) + 1 :]:
            with suppress(ValueError, RecursionError):  # a library's warning, say
                outcomes.append(json.loads(line))
        outcomes = [outcome for outcome in outcomes if isinstance(outcome, dict)]
        if outcomes and "broken" in outcomes[0]:  # none of the student's code had run yet
            raise InputError(f"The checks cannot run on this machine: {outcomes[0]['broken']}.")
        return (outcomes + [{}] * count)[:count]

    def judge(self, submission: Submission, outcomes: list[Outcome] | None) -> Graded:
        """Marks for what was observed; `outcomes` is None if there was no file to observe."""
        exercises, notes = self.assignment.exercises, submission.notes
        if outcomes is None:
            zeros = [failed(exercise, " ".join(notes)) for exercise in exercises]
            return Graded(submission.student, "", zeros, notes, ran=False)
        verdicts, stopped = [], dict[str, list[str]]()
        for exercise, outcome in zip(exercises, outcomes, strict=True):
            if "seen" in outcome:
                verdicts.append(judge(exercise, outcome["seen"]))
            else:
                reason = str(outcome.get("failed", "The submission brought its checks to a halt."))
                verdicts.append(failed(exercise, reason))
                stopped.setdefault(reason, []).append(exercise.name)
        verdicts = traced(verdicts, exercises, submission.source or b"")
        ran = all(len(names) < len(exercises) for names in stopped.values())
        notes += tuple(f"{', '.join(on)}: {why}" if ran else why for why, on in stopped.items())
        if not submission.notes and all(verdict.status == "not started" for verdict in verdicts):
            notes += (NOTHING_STARTED,)
        return Graded(submission.student, submission.path, verdicts, notes, ran)

    def grade(self, submission: Submission) -> Graded:
        source = submission.source
        return self.judge(submission, None if source is None else self.observe(source))

    def stop(self) -> None:
        """End every sandbox now. What they had observed so far is thrown away."""
        self._stopping = True
        for process in list(self._running):
            process.kill()

    def _write_job(self, folder: Path, source: bytes) -> None:
        for module in (supervisor, confinement, observing):
            shutil.copy(str(module.__file__), folder)
        for index, probes in enumerate(self._probes):
            (folder / f"probes-{index}.pickle").write_bytes(probes)
        (folder / "submission").write_bytes(source)
        everything = b"".join([source, *self._probes])
        job = asdict(self.limits) | {
            "module": self.assignment.module,
            "seconds": [exercise.seconds for exercise in self.assignment.exercises],
            "libraries": [
                name for name, words in LIBRARIES.items() if all(w in everything for w in words)
            ],
        }
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")

    def _run(self, folder: Path) -> bytes:
        allowed = sum(self.limits.load_seconds + e.seconds for e in self.assignment.exercises)
        with self.sandbox.start(folder, "supervisor.py") as process:
            # The supervisor keeps the limits. This is in case a submission gets the better of it.
            backstop = threading.Timer(
                supervisor.START_SECONDS + supervisor.PATIENCE * allowed, process.kill
            )
            self._running.add(process)
            backstop.start()
            try:
                assert process.stdout is not None
                most = 2 * supervisor.REPORT_BYTES * len(self._probes)
                output = b"" if self._stopping else process.stdout.read(most)
            finally:
                backstop.cancel()
                process.kill()
                self._running.discard(process)
        if self._stopping:
            raise InterruptedError("Grading was stopped.")
        return output
