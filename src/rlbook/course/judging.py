"""Compare what was observed with what was expected, and say what is likely to be wrong.

When grading, this half of a check runs outside the sandbox and trusts nothing that it is given.
"""

import ast
import textwrap
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import cloudpickle

import rlbook
from rlbook.course.exercise import WHOLE_FILE, WIDTH, Case, Exercise
from rlbook.course.expectations import matches, shape, show
from rlbook.course.observing import MAX_TEXT, Observation, Probe, observe, plain

Status = Literal["right", "wrong", "not started"]

NEVER_TRUE = {
    ast.dump(ast.parse(test, mode="eval").body)
    for test in ('__name__ == "__main__"', "TYPE_CHECKING", "typing.TYPE_CHECKING")
}

# A phrase of an error message, and what it usually means in this course.
ERROR_CAUSES = {
    "must have the same dtype": "NumPy makes float64 and networks take float32: convert the input.",
    "dtype int": "Indices must be integers: keep actions as int64.",
    "with a bool tensor": "`1 - flag` fails on Booleans: use `flag.float()` or `torch.where`.",
    "to be a boolean tensor": "The flags may be floats: use `flag.bool()`.",
    "must be Tensor, not numpy": "A network takes a tensor: use `torch.as_tensor`.",
    "does not require grad": "The loss has lost its gradient, to `no_grad`, `detach` or `item`.",
    "a leaf Variable that requires grad": "Change weights inside `with torch.no_grad():`.",
    "same number of dimensions": "`gather` needs an index with as many axes as its input.",
    "must match the size": "Two shapes do not fit together. Print them just before that line.",
    "could not be broadcast": "Two shapes do not fit together. Print them just before that line.",
    "shapes cannot be multiplied": "A layer's input width is not the width of what it is given.",
    "before Module.__init__": "Call `super().__init__()` before making any layer.",
    "'NoneType'": "Something is None where a value is needed. Is a `return` missing?",
    "values to unpack (expected 4": "Count the values. `env.step` gives five, with two flags.",
    "are valid indices": "An index is not an integer. Is it a float, or the pair from `reset()`?",
    "Generator' object has no": "A NumPy generator has `random()`, `integers(n)` and `choice(x)`.",
    "more than one value is ambiguous": "Python's `if`, `and`, `min` and `max` take single "
    "numbers. For tensors use `torch.where`, `&`, `torch.minimum` and `torch.maximum`.",
    "more than one element is ambiguous": "Python's `if`, `and`, `min` and `max` take single "
    "numbers. For arrays use `np.where`, `&`, `np.minimum` and `np.maximum`, or `.all()`.",
    "Can't call numpy()": "NumPy cannot carry a gradient. Where one is needed, use PyTorch's "
    "function, such as `torch.exp`; elsewhere, `detach()` first.",
    "Dimension out of range": "An axis is missing. A bare `squeeze()` removes a batch of one too.",
    "within the observation space": "Return a float32 array, with the Box's shape and bounds.",
    "Deterministic step": "Draw only from `self.np_random`, and let `reset` set the whole state.",
    "`reset` method does not": "Write `def reset(self, *, seed=None, options=None)`.",
    "NameError": "That name is misspelt, not imported, or not yet given a value.",
    "MemoryError": "It asks for far more memory than it needs. Look at the sizes of its arrays.",
    "BdbQuit": "A `breakpoint()` has been left in.",
    "SystemExit": "The code calls `exit()`. Return an answer instead.",
}


@dataclass(frozen=True)
class Verdict:
    """The outcome of one exercise. `details` are labelled lines, such as the input."""

    name: str
    status: Status
    points: float
    cause: str = ""
    details: tuple[tuple[str, str], ...] = ()

    @property
    def score(self) -> float:
        return self.points if self.status == "right" else 0

    @property
    def text(self) -> str:
        heading = f"{self.name}: {self.status}"
        if self.status != "wrong":
            return f"{heading}. {self.cause}".strip()
        rows = [*self.details, ("likely cause" if self.details else "why", self.cause)]
        return "\n".join([f"{heading}.", *(_row(label, text) for label, text in rows if text)])


def probes(exercise: Exercise) -> list[Probe]:
    """The exercise's probes, each as a function of a student's module."""
    name = None if exercise.of == WHOLE_FILE else exercise.of

    def on_module(probe: Probe) -> Probe:
        return lambda module: probe(getattr(module, name) if name else module)

    return [on_module(case.probe) for case in exercise.cases]


def pack(exercise: Exercise) -> bytes:
    """The probes, without the answers, for a process that cannot import `rlbook`."""
    cloudpickle.register_pickle_by_value(rlbook)
    try:
        return bytes(cloudpickle.dumps(probes(exercise)))
    finally:
        cloudpickle.unregister_pickle_by_value(rlbook)


def failed(exercise: Exercise, reason: str) -> Verdict:
    """No marks, for a reason that belongs to no one case."""
    return Verdict(exercise.name, "wrong", exercise.points, _clean(reason))


def judge(exercise: Exercise, observations: Any) -> Verdict:
    """The verdict on the first case that fails, or "right" when every case was seen to pass."""
    try:
        seen = [_vetted(observations[index]) for index in range(len(observations))]
        for case, observation in zip(exercise.cases, seen, strict=True):
            if not _gave(observation, case.expected, case):
                return _explain(exercise, case, observation, seen)
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
        return failed(exercise, "The check got no readable answer from the code.")
    return Verdict(exercise.name, "right", exercise.points)


def borrowed(source: bytes, neighbours: Container[str] = ()) -> str | None:
    """Why a file earns nothing, if it imports the book, or a module that is not handed in."""
    for line, module in _imports(source):
        if module == "rlbook":
            return (
                f"Line {line} imports rlbook, which holds the book's own answers. "
                "Use NumPy, PyTorch and Gymnasium here, and rlbook in the notebook or under "
                '`if __name__ == "__main__":`.'
            )
        if module in neighbours:
            return f"Line {line} imports {module}.py, which the grader will not have. Copy it in."
    return None


def traced(verdicts: list[Verdict], exercises: Sequence[Exercise], source: bytes) -> list[Verdict]:
    """The verdicts, where code that uses another wrong answer is told to mend that one first."""
    names = {  # the names that each function or class mentions
        node.name: {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
        for node in _parsed(source).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    pairs = [
        (v, e.name if e.of == WHOLE_FILE else e.of)
        for v, e in zip(verdicts, exercises, strict=True)
    ]
    wrong = {name for verdict, name in pairs if verdict.status == "wrong"}

    def advised(verdict: Verdict, name: str) -> Verdict:
        used = sorted(names.get(name, set()) & wrong - {name})
        if not (used and verdict.details):
            return verdict
        advice = f"{', '.join(used)}, which this uses. The fault may lie only there."
        return replace(verdict, details=(*verdict.details, ("mend first", advice)))

    return [advised(*pair) for pair in pairs]


def _parsed(source: bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])  # loading it gives the better message


def _imports(source: bytes) -> Iterator[tuple[int, str]]:
    """Lines and packages, but not those that a check never runs."""
    tree = _parsed(source)
    for statement in tree.body:
        if isinstance(statement, ast.If) and ast.dump(statement.test) in NEVER_TRUE:
            statement.body = []
    if not any(isinstance(node, ast.Name) and node.id == "main" for node in ast.walk(tree)):
        tree.body = [node for node in tree.body if getattr(node, "name", "") != "main"]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                yield node.lineno, (getattr(node, "module", None) or alias.name).partition(".")[0]


def _vetted(observation: Any) -> Observation:
    return {
        key: plain(entry) if key == "value" else _clean(str(entry)[:MAX_TEXT])
        for key, entry in dict(observation).items()
    }


def _gave(observation: Observation, expected: Any, case: Case) -> bool:
    return "value" in observation and matches(observation["value"], expected, case.tol)


def _explain(exercise: Exercise, case: Case, got: Observation, seen: list[Observation]) -> Verdict:
    if "unwritten" in got:
        return Verdict(exercise.name, "not started", exercise.points, got["unwritten"])
    if "value" in got:
        outcome = ("came back", _clean(show(got["value"])))
        cause = _likely_cause(exercise, case, got["value"], seen)
    elif "timeout" in got:
        outcome = ("came back", f"nothing, after {exercise.seconds:g} s")
        cause = "A loop never ends, or does far more work than it needs to."
    else:
        outcome = ("raised", got["error"])
        known = (cause for phrase, cause in ERROR_CAUSES.items() if phrase in got["error"])
        cause = next(known, case.hint or exercise.hint)
        if got["error"].startswith("NameError") and not got.get("where"):
            cause = "The check itself has a misspelt name. Tell your instructor."
    details = (
        ("input", case.given),
        outcome,
        ("at", got.get("where", "")),
        ("expected", show(case.expected)),
        ("printed", got.get("printed", "").strip()),
    )
    return Verdict(exercise.name, "wrong", exercise.points, cause, details)


def _likely_cause(exercise: Exercise, case: Case, value: Any, seen: list[Observation]) -> str:
    for cause, wrong in case.causes.items():
        if matches(value, wrong, case.tol):
            return cause
    if value is None:
        return "Nothing came back. Is a `return` missing?"
    if cause := _closest_mistake(exercise, case, seen):
        return cause
    got, wanted = shape(value), shape(plain(case.expected))
    noticed = ""
    # What a scenario measures, such as a list of shapes, is not what the student's code returned.
    if case.arguments and got is not None and wanted is not None and got != wanted:
        noticed = f"The answer has shape {got}, and should have shape {wanted}."
    elif got is not None and any(word in show(value) for word in ("nan", "inf")):
        noticed = "A number is not finite: look for log(0), 0/0 or an overflow."
    return f"{noticed} {case.hint or exercise.hint}".strip()


def _closest_mistake(exercise: Exercise, failing: Case, seen: list[Observation]) -> str:
    """Of the known mistakes that give the same wrong answer, the one that agrees most elsewhere."""
    agreement = {}
    for cause, mistake in exercise.mistakes.items():
        theirs = observe([case.probe for case in exercise.cases], mistake, exercise.seconds)
        alike = [
            case
            for case, ours, other in zip(exercise.cases, seen, theirs, strict=False)
            if "value" in other and _gave(ours, other["value"], case)
        ]
        if any(case is failing for case in alike):
            agreement[cause] = len(alike)
    return max(agreement, key=agreement.__getitem__, default="")


def _clean(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)


def _row(label: str, text: str) -> str:
    lines = [part for line in text.splitlines() for part in textwrap.wrap(line, WIDTH)]
    return f"    {label:<14}" + ("\n" + " " * 18).join(lines)
