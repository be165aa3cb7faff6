"""`fit`, `predict`, `mercer` and the experiments on KRR, against scikit-learn, SciPy and NumPy."""

import csv
import json
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from math import comb
from pathlib import Path

import numpy as np
from scipy.linalg import eigh, eigvals_banded
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge

import regression_circle
import regression_tables
from harness import BINARIES, Case, Timed
from regression_circle import Array

LENGTH, LAMBDA = 0.8, 1e-4


def write_friedman(path: Path, rows: int, columns: int, noise: float) -> Path:
    return regression_tables.simulate(path, regression_tables.friedman, rows, columns, noise)


def rough(x: Array) -> Array:
    """A kink, a fast wave and a jump, which no low-rank fit follows."""
    return np.asarray(10 * abs(x[:, 0] - 0.5) + np.sin(40 * x[:, 0] * x[:, 1]) + 3 * (x[:, 2] > 0.6))


def read(path: Path) -> tuple[Array, Array]:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def column(output: str, name: str) -> Array:
    return np.array([float(row[name]) for row in csv.DictReader(output.splitlines())])


def leave_one_out(path: Path) -> float:
    """The least RMS error over 5 lengths, with one eigendecomposition for all 40 penalties of each."""
    x, y = read(path)
    x, y = x / x.std(axis=0), y - y.mean()
    squares, errors = cdist(x, x, "sqeuclidean"), []
    for length in np.sqrt(2 * x.shape[1]) * 2.0 ** np.arange(-2, 3):
        values, vectors = eigh(np.exp(squares / (-2 * length**2)), driver="evd", overwrite_a=True, check_finite=False)
        inverses = 1 / (values[:, None] + len(y) * np.logspace(-12, 0, 40))
        residuals = vectors @ (inverses * (vectors.T @ y)[:, None]) / (vectors**2 @ inverses)
        errors.append(np.sqrt(np.mean(residuals**2, axis=0)).min())
    return float(min(errors))


def check_tuned(output: str, theirs: float) -> None:
    ours = column(output, "validation_rmse")[0]
    assert ours <= 1.03 * theirs, f"our leave-one-out error is {ours}, and theirs {theirs}"


def kernel_ridge(path: Path, new: Path | None) -> Timed:
    """Times the fit or, given new rows, the prediction; never the reading of a file."""
    x, y = read(path)
    points = read(new)[0] if new else x[:100]
    start = time.perf_counter()
    model = KernelRidge(kernel="rbf", gamma=0.5 / LENGTH**2, alpha=len(y) * LAMBDA).fit(x, y)
    middle = time.perf_counter()
    predictions = np.concatenate([model.predict(block) for block in np.array_split(points, 1 + len(points) // 500)])
    return Timed(time.perf_counter() - middle if new else middle - start, predictions)


def check_model(data: Path, model: Path, _: str, theirs: Array) -> None:
    ours = json.loads(model.read_text())
    kernel = np.exp(cdist(read(data)[0][:100], ours["centres"], "sqeuclidean") / (-2 * LENGTH**2))
    np.testing.assert_allclose(kernel @ ours["coefficients"], theirs, atol=1e-8)


def check_column(name: str, output: str, theirs: Array) -> None:
    np.testing.assert_allclose(column(output, name), theirs, rtol=1e-8)


def banded_mercer(k: int, s: float, count: int) -> Array:
    """The cosine and sine blocks as band matrices, with just enough frequencies for k ≤ 2."""
    moments, values = [(-1) ** j * comb(2 * k, k + j) / comb(2 * k, k) for j in range(k + 1)], []
    for first, sign in ((0, 1), (1, -1)):
        j = np.arange(first, count + 100)
        roots = (1.0 + j * j) ** (-s / 2) * np.where(j == 0, np.sqrt(0.5), 1)
        band = np.zeros((k + 1, len(j)))
        for offset in range(k + 1):
            mirrored = np.r_[moments, 0][np.minimum(2 * j + offset, k + 1)]
            band[offset] = (moments[offset] + sign * mirrored) * roots * np.roll(roots, -offset)
        values.append(eigvals_banded(band, lower=True))
    return np.sort(np.concatenate(values))[::-1][:count]


def cases(scratch: Path) -> Iterator[Case]:
    def fit(data: Path, *options: str) -> list[str | Path]:
        return ["rflab", "fit", data, "--target", "y", "--model", scratch / f"{data.stem}.json", *options]

    yield from regression_tables.cases(scratch)
    data = write_friedman(scratch / "data.csv", 3000, 6, 0.3)
    theirs = partial(leave_one_out, data)
    yield Case("`fit` with no options, n = 3000, d = 6", fit(data), "SciPy", theirs, check_tuned, goal=5)
    exact, model = fit(data, "--raw", "--length-scale", str(LENGTH), "--lambda", str(LAMBDA)), scratch / "data.json"
    check, fitting = partial(check_model, data, model), partial(kernel_ridge, data, None)
    yield Case("`fit`, exact, n = 3000, d = 6", exact, "scikit-learn", fitting, check, goal=1.5)
    subprocess.run([BINARIES / exact[0], *exact[1:]], check=True, capture_output=True)
    new = write_friedman(scratch / "new.csv", 50_000, 6, 0)
    predicting, check = partial(kernel_ridge, data, new), partial(check_column, "prediction")
    work = "`predict` with that exact model, 50000 rows"
    yield Case(work, ["rflab", "predict", model, new], "scikit-learn", predicting, check, goal=2)
    yield Case("`fit` with no options, n = 300, d = 6", fit(write_friedman(scratch / "small.csv", 300, 6, 0.3)))
    # Time must not jump at the 8000 rows where a fit with given options stops being exact.
    for kind, function in ("smooth", regression_tables.friedman), ("rough", rough):
        for rows in 8000, 8001:
            table = regression_tables.simulate(scratch / f"{kind}-{rows}.csv", function, rows, 8, 0.1)
            yield Case(f"`fit` with no options, {kind}, n = {rows}, d = 8", fit(table))
    yield Case("`fit` with no options, n = 1000000, d = 8", fit(write_friedman(scratch / "large.csv", 10**6, 8, 1)))

    for count in (512, 5000):
        mercer: list[str | Path] = ["rflab", "mercer", "--k", "2", "--s", "1", "--count", str(count)]
        banded, check = partial(banded_mercer, 2, 1, count), partial(check_column, "eigenvalue")
        yield Case(f"`mercer`, k = 2, {count} eigenvalues", mercer, "SciPy", banded, check, goal=2)
    yield from regression_circle.cases(scratch)
