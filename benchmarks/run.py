"""`make bench`: times every area beside its peers, and writes the tables into docs/performance.md."""

import argparse
import csv
import importlib
import math
import platform
import re
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from harness import ROOT, Case, measure_ours, measure_theirs

# Each is a module with `cases(scratch: Path) -> Iterator[Case]`, and has a heading.
AREAS = {
    "singular_values": "Singular values",
    "spectra": "Spectra of kernels",
    "approximation": "Worst-case errors of random features, by the example `worst_case`",
    "best_approximation": "Best approximation",
    "discretisations": "The discretisations of RFM's Section 4",
    "accuracy": "Conditioning and accuracy",
    "studies": "Further experiments",
    "solver": "The solver on basic problems",
    "real_problems": "The solver on corners, layers and materials",
    "beyond_linear": "Nonlinear and evolving problems, and many dimensions",
    "regression": "Regression",
    "mercer": "Mercer eigenvalues under a density",
}
THREAD_COUNTS = (1, 2)
RESULTS = ROOT / "benchmarks" / "results.csv"
PAGE = ROOT / "docs" / "performance.md"

Row = dict[str, str]


def measure(area: str, case: Case, thread_counts: Sequence[int]) -> Row:
    goal = f"{case.goal:g}" if case.goal else ""
    row = {"area": area, "group": case.group, "work": case.work, "peer": case.peer, "goal": goal}
    for count in thread_counts:
        ours = measure_ours(case, count)
        theirs = measure_theirs(case.theirs, count) if case.theirs else None
        if case.check:
            case.check(ours.result, theirs.result if theirs else None)
        row |= {
            f"seconds_{count}": f"{ours.seconds:.3g}",
            f"peer_seconds_{count}": f"{theirs.seconds:.3g}" if theirs else "",
            f"ratio_{count}": f"{theirs.seconds / ours.seconds:.3g}" if theirs else "",
            f"megabytes_{count}": f"{ours.megabytes:.0f}",
            f"peer_megabytes_{count}": f"{theirs.megabytes:.0f}" if theirs else "",
        }
    print(line(row), flush=True)
    return row | {"processor": processor()}


def processor() -> str:
    details = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    return named[1] if named else platform.machine()


def verdict(ratio: str, goal: str) -> str:
    """The goal, and whether the ratio on one thread meets it."""
    if not goal:
        return "**peer wins**" if ratio and float(ratio) < 1 else ""
    return f"{goal}: met" if float(ratio) >= float(goal) else f"{goal}: **missed**"


def line(row: Row) -> str:
    def both(column: str) -> str:
        return " / ".join(filter(None, (row.get(f"{column}_{count}") for count in THREAD_COUNTS)))

    memory = " / ".join(filter(None, (row.get("megabytes_1"), row.get("peer_megabytes_1"))))
    goal = verdict(row["ratio_1"], "" if row["group"] else row["goal"])
    cells = [row["work"], row["peer"], both("seconds"), both("peer_seconds"), both("ratio"), goal, memory]
    return f"| {' | '.join(cells)} |"


def tables(rows: list[Row]) -> Iterator[str]:
    yield f"Measured on: {', '.join(sorted({row['processor'] for row in rows}))}."
    for area, members in groupby(rows, lambda row: row["area"]):
        yield f"\n## {AREAS[area]}\n"
        yield from table(list(members))


def table(rows: list[Row]) -> Iterator[str]:
    yield "| Work | Peer | rflab, s | Peer, s | Ratio | Goal | MB, rflab / peer |"
    yield "| --- | --- | --- | --- | --- | --- | --- |"
    for group, members in groupby(rows, lambda row: row["group"]):
        grouped = list(members)
        yield from map(line, grouped)
        if group:
            peers = {row["peer"] for row in grouped}
            mean = {"work": f"**{group}, geometric mean**", "group": "", "peer": peers.pop() if len(peers) == 1 else ""}
            for column in (f"ratio_{count}" for count in THREAD_COUNTS):
                mean[column] = f"{math.exp(statistics.mean(math.log(float(r[column])) for r in grouped)):.3g}"
            yield line(mean | {"goal": grouped[0]["goal"]})


def store(fresh: list[Row]) -> None:
    """Replaces the rows of the areas that ran, and keeps the others."""
    kept = list(csv.DictReader(RESULTS.read_text().splitlines())) if RESULTS.exists() else []
    ran = {row["area"] for row in fresh}
    rows = sorted([row for row in kept if row["area"] not in ran] + fresh, key=lambda r: list(AREAS).index(r["area"]))
    with RESULTS.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(fresh[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
    before, rest = PAGE.read_text().split("<!-- table -->\n")
    after = rest.split("<!-- end -->\n")[1]
    PAGE.write_text(f"{before}<!-- table -->\n" + "\n".join(tables(rows)) + f"\n<!-- end -->\n{after}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", help=f"any of {', '.join(AREAS)} (default: all)")
    parser.add_argument("--match", help="only the rows whose work has this text, on one thread; nothing is stored")
    arguments = parser.parse_args()
    thread_counts = THREAD_COUNTS if arguments.match is None else (1,)
    if unknown := set(arguments.areas) - set(AREAS):
        parser.error(f"there is no area {unknown.pop()}")
    for area in arguments.areas or AREAS:
        with tempfile.TemporaryDirectory() as scratch:
            cases = importlib.import_module(area).cases(Path(scratch))
            rows = [measure(area, case, thread_counts) for case in cases if (arguments.match or "") in case.work]
        if arguments.match is None:
            store(rows)


if __name__ == "__main__":
    main()
