"""The experiment on KRR's Theorem 5 on a cube, against dense Cholesky fits in SciPy, which are exact."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from harness import Case

SIZES, SEEDS, TESTS, PER_OCTAVE = (500, 1000, 2000, 4000), 5, 2048, 24
BETA, CAPACITY, EPSILON = 0.75, 0.4, 0.01


def symbol(frequency: Any) -> Any:
    """The Fourier transform of `matern32` in two dimensions."""
    return 6 * np.pi * 3**1.5 / (3 + frequency**2) ** 2.5


def kernel(a: Any, b: Any) -> Any:
    r = np.sqrt(3) * cdist(a, b)
    return (1 + r) * np.exp(-r)


def errors() -> list[float]:
    """The mean bias and variance at the largest n."""
    generator, frequencies, last = np.random.default_rng(0), 2 ** np.arange(0, 12, 1 / PER_OCTAVE), []
    for _ in range(SEEDS):
        x, (angles, phases) = generator.random((TESTS + SIZES[-1], 2)), generator.random((2, len(frequencies)))
        vectors = frequencies * np.array([np.cos(2 * np.pi * angles), np.sin(2 * np.pi * angles)])
        waves = np.cos(x @ vectors + 2 * np.pi * phases) * np.sqrt(2 * symbol(frequencies) ** BETA / PER_OCTAVE)
        for n in SIZES:
            points, values = x[TESTS : TESTS + n], waves[TESTS : TESTS + n]
            gram = kernel(points, points)
            gram.flat[:: n + 1] += n * symbol(7) * (n / 500) ** (-1 / (BETA + CAPACITY * (1 + EPSILON)))
            sides = np.c_[values, generator.standard_normal((n, 128))]
            weights = cho_solve(cho_factor(gram.T, overwrite_a=True, check_finite=False), sides, check_finite=False)
            clean, noisy = np.split(kernel(x[:TESTS], points) @ weights, [len(frequencies)], axis=1)
        last.append([np.sum((clean - waves[:TESTS]) ** 2) / TESTS, np.mean(noisy**2)])
    return list(np.mean(last, axis=0))


def check(table: Path, _: str, theirs: list[float]) -> None:
    rows = [row for row in csv.DictReader(table.read_text().splitlines()) if int(row["n"]) == SIZES[-1]]
    ours = [np.mean([float(row[part]) for row in rows]) for part in ("bias", "variance")]
    np.testing.assert_allclose(ours, theirs, rtol=0.06)


def cases(scratch: Path) -> Iterator[Case]:
    settings = scratch / "cube.toml"
    settings.write_text(f'kernels = ["matern32"]\ndims = [2]\nzeros = [0]\nsizes = {list(SIZES)}\nseeds = {SEEDS}\n')
    command: list[str | Path] = ["rflab", "reproduce", "krr-theorem-5-cube", "--settings", settings, "--out", scratch]
    work = f"`krr-theorem-5-cube`, `matern32`, d = 2, n up to {SIZES[-1]}, {SEEDS} seeds"
    yield Case(
        work, command, "SciPy", errors, partial(check, scratch / "results/krr-theorem-5-cube/errors.csv"), goal=2
    )
