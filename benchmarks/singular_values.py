"""All singular values of a feature matrix, against python-flint's eigenvalues of the Gram matrix."""

import csv
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from flint import acb_mat, arb, arb_mat, ctx

from harness import ROOT, Case, threads

REFERENCE = ROOT / "crates" / "cli" / "tests" / "data" / "matrices"
PROBLEMS = {1: "examples/matrix/interval.toml", 2: "examples/matrix/square.toml"}


def read(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text().splitlines()))[1:]


def with_flint(folder: Path, activation: str, decades: int) -> list[float]:
    """log10 of the singular values for -Δu + u. The peer is told the least precision that serves."""
    ctx.threads = threads()
    ctx.dps = 2 * decades + 16
    features = [([arb(float(k)) for k in row[:-1]], arb(float(row[-1] or 0))) for row in read(folder / "features.csv")]
    squares = [sum((k * k for k in frequency), arb(0)) for frequency, _ in features]
    points = read(folder / "points.csv")
    arguments = arb_mat([[float(x) for x in point[:-1]] + [1] for point in points])
    arguments *= arb_mat([[*frequency, bias] for frequency, bias in features]).transpose()
    rows = []
    for point, row in zip(points, arguments.tolist(), strict=True):
        entries: list[arb] = []
        for z, square in zip(row, squares if point[-1] == "interior" else [arb(0)] * len(row), strict=True):
            if activation == "fourier":
                entries += [(1 + square) * value for value in z.sin_cos()]
            else:
                tanh = z.tanh()
                entries.append(tanh + 2 * square * tanh * (1 - tanh * tanh))
        rows.append(entries)
    matrix = arb_mat(rows).mid()
    values = acb_mat((matrix.transpose() * matrix).mid()).eig(algorithm="approx")
    return sorted((float(abs(value.real.mid()).log() / arb(100).log()) for value in values), reverse=True)


def check(output: str, theirs: list[float] | None) -> None:
    ours = [float(row["log10_sigma"]) for row in csv.DictReader(output.splitlines())]
    worst = max(abs(x - y) for x, y in zip(ours, theirs or ours, strict=True))
    assert worst < 2e-11, f"the logarithms differ by {worst}"


def draw(folder: Path, activation: str, dim: int, columns: int, band: float) -> None:
    generator = random.Random(columns)
    folder.mkdir()
    features = [[f"k{axis + 1}" for axis in range(dim)] + ["bias"]]
    for _ in range(columns // 2 if activation == "fourier" else columns):
        bias = repr(generator.uniform(-band, band)) if activation == "tanh" else ""
        features.append([repr(generator.uniform(-band, band)) for _ in range(dim)] + [bias])
    points = [[f"x{axis + 1}" for axis in range(dim)] + ["kind"]]
    points += [[repr(generator.uniform(-1, 1)) for _ in range(dim)] + ["interior"] for _ in range(2 * columns)]
    for index in range(2 if dim == 1 else 80):
        point = [repr(generator.uniform(-1, 1)) for _ in range(dim)]
        point[index // 2 % dim] = "1" if index % 2 else "-1"
        points.append([*point, "boundary"])
    for name, rows in (("features", features), ("points", points)):
        (folder / f"{name}.csv").write_text("".join(",".join(row) + "\n" for row in rows))


def case(folder: Path, activation: str, dim: int, columns: int, decades: int | None) -> Case:
    """`decades` is log10 of the condition number, rounded up; without it there is no peer."""
    files: list[str | Path] = ["--features", folder / "features.csv", "--points", folder / "points.csv"]
    command = ["rflab", "singular-values", PROBLEMS[dim], "--activation", activation, *files]
    work = f"`singular-values`, {activation}, d = {dim}, {columns} columns"
    if decades is None:
        return Case(work, command)
    theirs = partial(with_flint, folder, activation, decades)
    return Case(work, command, "python-flint", theirs, check, goal=80 if columns >= 200 else 25)


def cases(scratch: Path) -> Iterator[Case]:
    for activation, dim, columns, decades in (("fourier", 1, 60, 88), ("tanh", 1, 56, 53), ("fourier", 2, 100, 19)):
        yield case(REFERENCE / f"{activation}_d{dim}", activation, dim, columns, decades)
    drawn = (
        ("fourier", 1, 200, 8.0, 339),
        ("tanh", 1, 200, 2.0, 152),
        ("fourier", 2, 400, 2.0, 35),
        ("fourier", 2, 2000, 4.0, None),
    )
    for activation, dim, columns, band, range_of_values in drawn:
        folder = scratch / f"{activation}-{dim}-{columns}"
        draw(folder, activation, dim, columns, band)
        yield case(folder, activation, dim, columns, range_of_values)
