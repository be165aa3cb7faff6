"""Prolate eigenvalues against SciPy's tridiagonal solver, and kernel spectra against python-flint."""

import csv
import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from flint import acb_mat, arb, ctx
from scipy.linalg import eigh_tridiagonal

from harness import Case, threads


def prolate_with_scipy(c: float, count: int, driver: str) -> list[tuple[float, float]]:
    """χ and μ from the same Legendre matrices. Its μ under 1e-30 or so is rounding noise."""
    size = int(math.sqrt(min(count**2 + 5 * c**2 / 8, (2 * count + 1) * c + count**2)) + 15 * c ** (1 / 3)) + 40
    rows = [(0.0, 0.0)] * count
    for parity in (0, 1):
        k = np.arange(parity, size, 2, dtype=float)
        diagonal = k * (k + 1) + c * c * (2 * k * (k + 1) - 1) / ((2 * k + 3) * (2 * k - 1))
        beside = c * c * (k + 2) * (k + 1) / ((2 * k + 3) * np.sqrt((2 * k + 1) * (2 * k + 5)))
        wanted = len(rows[parity::2])
        select = {} if driver == "stevd" else {"select": "i", "select_range": (0, wanted - 1)}
        chi, vectors = eigh_tridiagonal(diagonal, beside[:-1], lapack_driver=driver, **select)
        at_centre = np.sqrt(k + 0.5) * np.cumprod(np.r_[1, -(k[:-1] + 1 + parity) / (k[:-1] + 2 - parity)])
        mu = c / np.pi * (c * c / 3 if parity else 1) * (vectors[0, :wanted] / (at_centre @ vectors[:, :wanted])) ** 2
        rows[parity::2] = zip(chi[:wanted].tolist(), mu.tolist(), strict=True)
    return rows


def check_prolate(output: str, theirs: list[tuple[float, float]]) -> None:
    for row, (chi, mu) in zip(csv.DictReader(output.splitlines()), theirs, strict=True):
        assert abs(float(row["chi"]) / chi - 1) < 1e-10 and abs(float(row["mu"]) - mu) < 1e-9, f"{row} differs"


def spectrum_with_flint(kappa: float, a: int, count: int, nodes: int, digits: int) -> list[float]:
    """log10 of the eigenvalues of the Nyström matrix, split by parity, for a = 1 or 2."""
    ctx.threads = threads()
    ctx.dps = digits
    rule = [arb.legendre_p_root(nodes, i, weight=True) for i in range(nodes // 2)]
    points = [(x.mid(), weight.sqrt().mid()) for x, weight in rule]

    def kernel(r: arb) -> arb:
        return (-r * r / (8 * kappa)).exp() if a == 2 else 1 / (1 + r * r / (4 * kappa * kappa))

    lower = [
        [(u * v * kernel(x - y), u * v * kernel(x + y)) for y, v in points[: i + 1]] for i, (x, u) in enumerate(points)
    ]
    pairs = [[lower[max(i, j)][min(i, j)] for j in range(len(points))] for i in range(len(points))]
    blocks = (acb_mat([[(near + sign * far).mid() for near, far in row] for row in pairs]) for sign in (1, -1))
    values = [abs(value.real.mid()) for block in blocks for value in block.eig(algorithm="approx")]
    return sorted((float(value.log() / arb(10).log()) for value in values), reverse=True)[:count]


def check_spectrum(output: str, theirs: list[float]) -> None:
    ours = [float(row["log10_eigenvalue"]) for row in csv.DictReader(output.splitlines())]
    worst = max(abs(x - y) for x, y in zip(ours, theirs, strict=True))
    assert worst < 2e-12, f"the logarithms differ by {worst}"


def alone(work: str, arguments: str) -> Case:
    return Case(f"`{arguments.split()[0]}`, {work}", ["rflab", *arguments.split()])


def cases(scratch: Path) -> Iterator[Case]:
    # SciPy gets its fastest driver for each size.
    for c, count, driver, goal in ((1000, 100, "stemr", 2), (1000, 800, "stevd", 2), (10000, 7000, "stevd", 5)):
        command = ["rflab", "prolate", "--c", str(c), "--count", str(count)]
        theirs = partial(prolate_with_scipy, c, count, driver)
        yield Case(f"`prolate`, c = {c}, {count} values", command, "SciPy", theirs, check_prolate, goal)
    yield alone("c = 100000, 30000 values", "prolate --c 1e5 --count 30000")

    # python-flint is told about the fewest nodes and digits that serve, and runs once. We confirm with a second run.
    for kappa, a, count, nodes, digits in (
        (0.5, 2, 30, 38, 68),
        (1, 1, 100, 136, 104),
        (0.5, 2, 100, 108, 256),
        (1, 1, 200, 262, 200),
    ):
        command = f"rflab spectrum --measure exponential --kappa {kappa} --a {a} --count {count}".split()
        work = f"`spectrum`, exponential, κ = {kappa}, a = {a}, {count} values"
        flint = partial(spectrum_with_flint, kappa, a, count, nodes, digits)
        yield Case(work, command, "python-flint", flint, check_spectrum, goal=5 if count <= 30 else 10)
    yield alone("Sobolev, s = 1.5, 1000 values", "spectrum --measure sobolev --s 1.5 --count 1000")
    yield alone("Sobolev, s = 2, d = 2, 60 values", "spectrum --measure sobolev --s 2 --dim 2 --count 60")
    yield alone("Sobolev, s = 1.5, λ = 1e-8", "leverage --measure sobolev --s 1.5 --lambda 1e-8 --at 0,10,100,1000")
    yield alone("a = 1, λ = 1e-200", "leverage --measure exponential --kappa 1 --a 1 --lambda 1e-200 --at 0,10,100")
