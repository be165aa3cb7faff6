"""Times one of our commands beside a peer, each in a fresh process with the same thread count."""

import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# Each side is repeated until it has run this long or this often, and its best time counts.
PATIENCE_SECONDS = 1.0
MOST_RUNS = 30

# A child starts with its parent's peak memory, so a bare interpreter launches our commands.
LAUNCHER = """
import json, resource, subprocess, sys, time
patience, most, runs = float(sys.argv[1]), int(sys.argv[2]), []
while len(runs) < most and sum(run[0] for run in runs) < patience:
    start = time.perf_counter()
    done = subprocess.run(sys.argv[3:], capture_output=True)
    runs.append((time.perf_counter() - start, done.stdout.decode()))
    if done.returncode:
        sys.exit(f"status {done.returncode}: {done.stderr.decode()}")
json.dump([runs, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss], sys.stdout)
"""


@dataclass(frozen=True)
class Timed:
    """What a peer returns if it times itself, to leave out its own set-up."""

    seconds: float
    result: Any


@dataclass(frozen=True)
class Case:
    """One row of the table."""

    work: str
    # A program in target/release and its arguments. `--threads N` is added.
    command: Sequence[str | Path]
    peer: str = ""
    # A top-level function, or a `functools.partial` of one. It may call `threads()`.
    theirs: Callable[[], Any] | None = None
    # Given our standard output and the peer's result, it raises unless the accuracy is equal.
    check: Callable[[str, Any], None] | None = None
    # The ratio that we aim for on one thread. In a group, it is for the geometric mean.
    goal: float | None = None
    group: str = ""
    # Reads our own timing from our output or a report, in place of the whole command's.
    seconds: Callable[[str], float] | None = None


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    result: Any


def threads() -> int:
    """The threads that the peer may use."""
    return int(os.environ[THREAD_VARIABLES[0]])


def megabytes(peak: int) -> float:
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def measure_ours(case: Case, thread_count: int) -> Measurement:
    program, *arguments = case.command
    command = [str(BINARIES / program), *map(str, arguments), "--threads", str(thread_count)]
    launcher = [sys.executable, "-S", "-c", LAUNCHER, str(PATIENCE_SECONDS), str(MOST_RUNS)]
    runs, peak = json.loads(subprocess.check_output(launcher + command, cwd=ROOT))
    best = min(case.seconds(output) if case.seconds else seconds for seconds, output in runs)
    return Measurement(best, megabytes(peak), runs[-1][1])


def measure_theirs(theirs: Callable[[], Any], thread_count: int) -> Measurement:
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(thread_count)))
    # These would tie OpenBLAS to an older processor's kernels, and slow the peer.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(repeat, theirs).result()


def repeat(theirs: Callable[[], Any]) -> Measurement:
    """The peer's best time, without the start of Python and the imports of its module."""
    times: list[float] = []
    began = time.perf_counter()
    while not times or (len(times) < MOST_RUNS and time.perf_counter() - began < 2 * PATIENCE_SECONDS):
        start = time.perf_counter()
        result = theirs()
        timed = result if isinstance(result, Timed) else Timed(time.perf_counter() - start, result)
        times.append(timed.seconds)
    return Measurement(min(times), peak_megabytes(), timed.result)


def peak_megabytes() -> float:
    # Linux's own count starts afresh with the process; getrusage's includes the parent's peak.
    status = Path("/proc/self/status")
    if status.exists():
        return megabytes(int(status.read_text().split("VmHWM:")[1].split()[0]))
    return megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
