"""Run somebody's code on a check's inputs, and write down what happened as plain data.

This is the only part of a check that shares a process with the code under test. It is never told
the right answers, and it imports only the standard library, so a sandbox needs no more of
`rlbook` than this file.
"""

import contextlib
import ctypes
import io
import linecache
import random
import re
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

MAX_NUMBERS = 5_000  # in one answer
MAX_TEXT = 600  # characters of one message, or of what one case prints
LOAD_SECONDS = 30  # enough for a slow laptop's first import of PyTorch
NOT_UTF8 = r"source code .* null bytes|SyntaxError: .*'utf-8' codec can't decode"

Probe = Callable[[Any], Any]
Observation = dict[str, Any]


class LoadError(Exception):
    """The file could not be run from top to bottom. The message says why."""


class TimeUp(BaseException):
    """Not an `Exception`, so that a loop with `except Exception` in it still stops."""


def load_module(path: str | Path) -> ModuleType:
    """Run a file as it is on disk now, whatever Python has imported or cached before."""
    path = Path(path)
    module = ModuleType(f"submitted_{path.stem}")
    module.__file__ = str(path)
    linecache.checkcache(str(path))
    sys.modules[module.__name__] = module  # where a dataclass looks for its module
    try:
        code = compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
        with _captured(), _seeded(), _time_limit(LOAD_SECONDS):
            exec(code, module.__dict__)
    except KeyboardInterrupt:
        raise
    except TimeUp:
        raise LoadError(
            f"{path.name} was still loading after {LOAD_SECONDS} s. "
            'Put experiments under `if __name__ == "__main__":`.'
        ) from None
    except BaseException as error:
        where = _where(error, module.__name__)
        if isinstance(error, SyntaxError) and error.lineno:
            where = f"line {error.lineno}: {(error.text or '').strip()}"[:MAX_TEXT]
        reason = f"{path.name} does not load. {_describe(error)}"
        if isinstance(error, SyntaxError | ValueError) and re.search(NOT_UTF8, reason):
            reason, where = f"{reason}. Save it with the encoding UTF-8.", ""
        raise LoadError(f"{reason}, at {where}" if where else reason) from None
    finally:
        sys.modules.pop(module.__name__, None)
    return module


def observe(probes: Iterable[Probe], subject: Any, seconds: float) -> list[Observation]:
    """Give `subject` to each probe in turn, until one raises or `seconds` of CPU time are used.

    An observation holds a `value`, an `error` with `where` it arose, `unwritten`, or `timeout`;
    and what was `printed`.
    """
    is_module = isinstance(subject, ModuleType)
    home = subject.__name__ if is_module else getattr(subject, "__module__", "")
    deadline = time.process_time() + seconds
    observations = []
    for probe in probes:
        seen: Observation
        with _captured() as printed, _seeded():
            try:
                with _time_limit(deadline - time.process_time()):
                    seen = {"value": plain(probe(subject))}
            except KeyboardInterrupt:
                raise
            except TimeUp as error:
                seen = {"timeout": True, "where": _where(error, home)}
            except NotImplementedError as error:
                seen = _unwritten(error, home)
            except BaseException as error:
                seen = {"error": _describe(error), "where": _where(error, home)}
                if is_module and isinstance(error, AttributeError) and error.obj is subject:
                    seen = {"unwritten": f"Nothing in the file is called {error.name}."}
        observations.append(seen | {"printed": printed.getvalue().decode(errors="replace")})
        if "value" not in seen:
            break
    return observations


def plain(value: Any) -> Any:
    """The same value in JSON's types: tuples, arrays and tensors all become lists."""
    budget = MAX_NUMBERS

    def convert(item: Any) -> Any:
        nonlocal budget
        budget -= 1
        if budget < 0:
            raise ValueError(f"the answer holds more than {MAX_NUMBERS:,} numbers")
        if hasattr(item, "tolist"):
            item = item.tolist()
        if item is None or isinstance(item, bool | int | float):
            return item
        if isinstance(item, Mapping):
            return {str(key): convert(entry) for key, entry in item.items()}
        if isinstance(item, set | frozenset):
            item = sorted(item)
        if isinstance(item, Iterable) and not isinstance(item, str | bytes):
            return [convert(entry) for entry in item]
        return (item if isinstance(item, str) else repr(item))[:MAX_TEXT]

    return convert(value)


def _describe(error: BaseException) -> str:
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {message}".removesuffix(": ")[:MAX_TEXT]


def _unwritten(error: NotImplementedError, home: str) -> Observation:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    if frame.f_globals.get("__name__", "").startswith("torch"):  # PyTorch's word for a bad dtype
        return {"error": _describe(error), "where": _where(error, home)}
    return {"unwritten": f"{frame.f_code.co_qualname} still raises NotImplementedError."}


def _where(error: BaseException, home: str) -> str:
    """The last line of the module named `home` that ran before the error."""
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_globals.get("__name__") == home:
            line = linecache.getline(frame.f_code.co_filename, number).strip()
            return f"line {number}: {line}".removesuffix(": ")[:MAX_TEXT]
    return ""


class _FirstLines(io.BytesIO):
    def write(self, data: Any) -> int:
        super().write(data[: max(0, MAX_TEXT - self.tell())])
        return len(data)

    def close(self) -> None:
        """Stay open: code that wraps `sys.stdout.buffer` afresh would close it."""


@contextlib.contextmanager
def _captured() -> Iterator[io.BytesIO]:
    """Keep the start of what is printed, and give `input()` nothing to wait for."""
    printed, keyboard = _FirstLines(), sys.stdin
    stream = io.TextIOWrapper(printed, "utf-8", "replace", newline="", write_through=True)
    sys.stdin = io.StringIO()
    try:
        with contextlib.redirect_stdout(stream), contextlib.redirect_stderr(stream):
            yield printed
    finally:
        sys.stdin = keyboard


@contextlib.contextmanager
def _seeded() -> Iterator[None]:
    """Seed the global generators, so that a check repeats, and put everything back afterwards."""
    with contextlib.ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        random.seed(0)
        if numpy := sys.modules.get("numpy"):
            restore.callback(numpy.random.set_state, numpy.random.get_state())
            numpy.random.seed(0)
        if torch := sys.modules.get("torch"):
            restore.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(0)
            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
            restore.enter_context(torch.enable_grad())
        yield


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Raise `TimeUp` in this thread after so much CPU time, which a busy machine does not use up.

    Signals would not work on Windows, nor off the main thread.
    """
    deadline, finished = time.process_time() + seconds, threading.Event()
    thread = ctypes.c_ulong(threading.get_ident())

    def watch() -> None:
        while not finished.wait(0.05):
            if time.process_time() > deadline:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(TimeUp))
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
