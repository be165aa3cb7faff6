"""Ridge regression on the circle and the experiment on KRR's Theorem 5, against the same work in NumPy."""

import csv
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve, solveh_banded, toeplitz

import regression_cube
from harness import Case, Timed

Array = NDArray[np.float64]
TAU, SEEDS, BETA, EPSILON = 2 * np.pi, 6, 0.75, 0.01
# Name, s, octaves, the power of the target's scale, and log2 of the most points. The last two are the controls.
PLANS = (
    ("uniform", 1, 13, BETA, 20),
    ("smooth-kernel", 2, 9, BETA, 20),
    ("rougher-target", 1, 13, 0.6 * BETA, 18),
    ("smoother-target", 1, 13, 2 * BETA, 18),
)


def ring(x: Array, y: Array, lambdas: list[float], side: int) -> list[Array]:
    """The exact fits for s = 1: a tridiagonal solve, and a correction that closes the ring."""
    grid, gaps = np.arange(side) * (TAU / side), np.diff(x, append=x[0] + TAU)
    sinh, tanh, left = np.sinh(gaps), np.tanh(gaps / 2), np.searchsorted(x, grid, side="right") - 1
    offsets, sides, fits = (grid - x[left]) % TAU, np.zeros((len(x), 3), order="F"), []
    weights = np.sinh([gaps[left] - offsets, offsets])[..., None] / sinh[left, None]
    sides[:, :2], sides[0, 2], sides[-1, 2] = y, 1, -1
    for stiffness in len(x) * np.array(lambdas) / TAU:
        links = stiffness / sinh
        band = np.array([1 + stiffness * (tanh + np.roll(tanh, 1)), -links])
        band[0, :-1] += links[:-1]
        band[0, 1:] += links[:-1]
        u = solveh_banded(band, sides, lower=True, overwrite_ab=True, check_finite=False)
        jump = u[0] - u[-1]
        ends = u[[left, (left + 1) % len(x)]]
        fits.append((weights * (ends[..., :2] - ends[..., 2:] * jump[:2] / (1 / links[-1] + jump[2]))).sum(axis=0))
    return fits


def series(x: Array, y: Array, lambdas: list[float], side: int) -> list[Array]:
    """The fits for s = 2: Fourier sums by binning with a Taylor series, then a dense solve."""
    top = int(np.ceil((500 / min(lambdas)) ** 0.25))
    cells = 1 << int(np.ceil(np.log2(256 * top)))
    nearest, j = np.rint(x * (cells / TAU)), np.arange(2 * top + 1)
    offsets, bins = x - nearest * (TAU / cells), nearest.astype(np.int64) % cells
    sums = np.zeros((3, len(j)), complex)
    for total, values in zip(sums, (np.ones(len(x)), *y.T), strict=True):
        term, factor = values / len(x), np.ones(len(j), complex)
        for power in range(1, 5):
            total += factor * np.fft.rfft(np.bincount(bins, term, cells))[j]
            term, factor = term * offsets, factor * (-1j * j) / power
    gram, sides = toeplitz(sums[0]), np.c_[sums[1:, top:0:-1].conj(), sums[1:, : top + 1]].T
    solutions = [solve(gram + np.diag(lam * (1.0 + (j - top) ** 2) ** 2), sides, assume_a="pos") for lam in lambdas]
    return [np.fft.irfft(solution[top:], side, axis=0) * side for solution in solutions]


def one_fit(s: int) -> Timed:
    i = np.arange(2**20)
    x = TAU * (i + i * 0.618033988749895 % 1) / len(i)
    y = np.c_[np.sin(3 * x), np.cos(40 * x)]
    start = time.perf_counter()
    fit = (ring if s == 1 else series)(x, y, [1e-5], 2**16)[0]
    return Timed(time.perf_counter() - start, fit[:: 2**10])


def check_fit(output: str, theirs: Array) -> None:
    np.testing.assert_allclose(np.loadtxt(output.splitlines()[1:]), theirs, atol=1e-6)


def target(x: Array, s: int, octaves: int, power: float) -> Array:
    cosines, total = np.cos(x), np.zeros(len(x))
    for octave in range(octaves):
        total += np.sqrt(2 * (1 + 4.0**octave) ** (-s * power)) * cosines
        cosines = 2 * cosines * cosines - 1
    return total


def theorem_5() -> dict[str, float]:
    """Each plan's mean bias at its largest n. Sizes, repeats and the penalty are those of the experiment."""
    generator, biases = np.random.default_rng(0), {}
    for name, s, octaves, power, bits in PLANS:
        side, alpha = 2 << octaves, 0.5 / s
        truth = target(np.linspace(0, TAU, side, endpoint=False), s, octaves, power)
        for n in (1 << each for each in range(10, bits + 1, 2)):
            lambdas = [n ** (-1 / (BETA + alpha * (1 + EPSILON)))]
            errors = []
            for _ in range(SEEDS * min(max(2**15 // n, 1), 12)):
                x = np.sort(generator.uniform(0, TAU, n))
                y = np.c_[target(x, s, octaves, power), generator.standard_normal(n)]
                parts = [fit - np.c_[truth, 0 * truth] for fit in (ring if s == 1 else series)(x, y, lambdas, side)]
                errors.append([part.T @ part / side for part in parts])
            biases[name] = float(np.mean(errors, axis=0)[0, 0, 0])
    return biases


def check_biases(folder: Path, _: str, theirs: dict[str, float]) -> None:
    tables = [csv.DictReader((folder / name).read_text().splitlines()) for name in ("errors.csv", "controls.csv")]
    last = {(row["case"], row["repetition"]): float(row["bias"]) for table in tables for row in table}
    ours = {name: np.mean([bias for (case, _), bias in last.items() if case == name]) for name in theirs}
    np.testing.assert_allclose([ours[name] for name in theirs], list(theirs.values()), rtol=0.03)


def cases(scratch: Path) -> Iterator[Case]:
    for s in (1, 2):
        work, fit = f"Library: ridge on the circle, s = {s}, n = 2^20", partial(one_fit, s)
        command = ["examples/ridge", str(s)]
        yield Case(work, command, "NumPy", fit, check_fit, goal=2, seconds=lambda output: float(output.split()[0]))
    tables = "".join(
        f'[[cases]]\nname = "{name}"\nk = 0\ns = {s}.0\ndim = 1\nphi.power = {power}\n'
        f"octaves = {octaves}\nlog2_points = {bits}\n"
        for name, s, octaves, power, bits in PLANS[:2]
    )
    (scratch / "rates.toml").write_text(f"seeds = {SEEDS}\nband = 0.1\nlog_powers = []\n{tables}")
    options: list[str | Path] = ["--settings", scratch / "rates.toml", "--out", scratch]
    check = partial(check_biases, scratch / "results" / "krr-theorem-5")
    work = f"`krr-theorem-5`, two cases and two controls, {SEEDS} seeds"
    yield Case(work, ["rflab", "reproduce", "krr-theorem-5", *options], "NumPy", theorem_5, check, goal=2)
    yield from regression_cube.cases(scratch)
