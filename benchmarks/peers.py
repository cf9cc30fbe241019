"""rlbook beside rejax, Stable-Baselines3 and plain loops, turn about on one core (Linux only).

python benchmarks/peers.py [--set targets|wide] [--peers PYTHON] [--repeats 5]
"""

import argparse
import functools
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from workloads import WORKLOADS

HERE = Path(__file__).parent


class Entry(NamedTuple):
    library: str
    runs: int
    steps: int


# A workload, our entry, and a rival's. Slower rivals get fewer steps: a step's cost is steady.
SETS = {
    "targets": [
        ("dqn64", Entry("rlbook", 1, 11_000), Entry("rejax", 1, 11_000)),
        ("dqn64", Entry("rlbook", 16, 4_000), Entry("rejax", 16, 2_000)),
        ("dqn128", Entry("rlbook", 16, 2_000), Entry("rejax", 16, 2_000)),
        ("ppo", Entry("rlbook", 1, 102_400), Entry("rejax", 1, 102_400)),
        ("ppo", Entry("rlbook", 16, 102_400), Entry("rejax", 16, 102_400)),
    ],
    "wide": [
        ("dqn64", Entry("rlbook", 1, 6_000), Entry("sb3", 1, 3_000)),
        ("dqn64", Entry("rlbook", 200, 1_600), Entry("sb3", 1, 3_000)),
        ("dqn64", Entry("own_network", 1, 4_000), Entry("sb3", 1, 3_000)),
        ("dqn128", Entry("rlbook", 1, 5_000), Entry("sb3", 1, 3_000)),
        ("dqn128", Entry("train_dqn", 1, 3_000), Entry("plain_loop", 1, 3_000)),
        ("dqn16", Entry("rlbook", 1, 6_000), Entry("sb3", 1, 3_000)),
        ("dqn512", Entry("rlbook", 1, 1_800), Entry("sb3", 1, 1_800)),
        ("dqn64, 50 actions", Entry("rlbook", 1, 6_000), Entry("sb3", 1, 3_000)),
        ("dqn64, Taxi", Entry("rlbook", 1, 4_000), Entry("sb3", 1, 3_000)),
        ("ppo", Entry("rlbook", 1, 51_200), Entry("sb3", 1, 10_240)),
        ("ppo", Entry("own_network", 1, 20_480), Entry("sb3", 1, 10_240)),
        ("ppo512", Entry("rlbook", 1, 10_240), Entry("sb3", 1, 5_120)),
        ("ppo, Pendulum", Entry("rlbook", 1, 51_200), Entry("sb3", 1, 10_240)),
        ("ppo, Taxi", Entry("rlbook", 1, 20_480), Entry("sb3", 1, 10_240)),
        ("a2c", Entry("rlbook", 1, 102_400), Entry("sb3", 1, 20_480)),
        ("a2c", Entry("rlbook", 16, 51_200), Entry("sb3", 1, 20_480)),
        ("reinforce", Entry("rlbook", 1, 50_000), Entry("plain_loop", 1, 20_000)),
        ("reinforce", Entry("rlbook", 16, 50_000), Entry("plain_loop", 1, 20_000)),
    ],
}


@functools.cache
def measure(python: str, workload: str, entry: Entry, repeat: int) -> tuple[float, float]:
    """Microseconds a step a run, and the seconds that the whole process took."""
    # Variables that force an older OpenBLAS kernel would handicap a library that uses it.
    variables = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}
    command = ["taskset", "-c", "0", python, str(HERE / "contenders.py"), entry.library, workload]
    began = time.perf_counter()
    printed = subprocess.check_output([*command, str(entry.runs), str(entry.steps)], env=variables)
    steps = entry.runs * WORKLOADS[workload].counted(entry.steps)
    return 1e6 * float(printed.split()[-1]) / steps, time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--set", choices=SETS, default="targets")
    parser.add_argument("--peers", default=str(HERE.parent / ".venv-peers/bin/python"))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()

    print("| workload | ours | runs | µs a step | rival | µs a step | ratio | whole processes |")
    print("| --- " * 8 + "|")
    for workload, ours, rival in SETS[options.set]:
        python = options.peers if rival.library in ("rejax", "sb3") else sys.executable
        turns = [
            measure(sys.executable, workload, ours, n) + measure(python, workload, rival, n)
            for n in range(options.repeats)
        ]
        step, whole, their_step, their_whole = map(statistics.median, zip(*turns, strict=True))
        wholes = f"{whole:.1f} s and {their_whole:.1f} s" if ours[1:] == rival[1:] else ""
        print(
            f"| {workload} | {ours.library} | {ours.runs} | {step:,.2f} | {rival.library} | "
            f"{their_step:,.2f} | {their_step / step:.2f}× | {wholes} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
