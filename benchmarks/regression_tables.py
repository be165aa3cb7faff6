"""`fit` with no options on tables as they come, against scikit-learn's Gaussian process.

The peer gets cleaned data: ids and free text out, medians for missing cells, one-hot text, dates as days, and every
column standardised. Its time is that of tuning and fitting; ours is the whole command's.
"""

import csv
import re
import subprocess
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

from harness import BINARIES, ROOT, Case, Timed
from regression_circle import Array

ID = re.compile(r"^rownames$|\b(id|number)$", re.I)
TUNED_ROWS = 500
# The most that our test error may be over the peer's.
REAL, SIMULATED = 1.15, 1.5


def clean(train: pd.DataFrame, test: pd.DataFrame) -> tuple[Array, Array]:
    rows, parts = len(train), []
    for name, cells in pd.concat([train, test], ignore_index=True).items():
        known = cells[:rows]
        if ID.search(name):
            continue
        if pd.api.types.is_numeric_dtype(cells):
            parts.append(cells.fillna(known.median()))
        elif known.str.match(r"\d{4}[-/]\d\d[-/]\d\d").all():
            parts.append((pd.to_datetime(cells) - pd.Timestamp(0)) / pd.Timedelta(days=1))
        elif known.nunique() <= rows / 2:
            levels = sorted(known.fillna("").unique())
            parts += [cells.fillna("") == level for level in levels[len(levels) == 2 :]]
    x = np.column_stack(parts).astype(float)
    x = x[:, x[:rows].std(0) > 0]
    x = (x - x[:rows].mean(0)) / x[:rows].std(0)
    return x[:rows], x[rows:]


def gaussian_process(train_path: Path, test_path: Path, target: str) -> Timed:
    """The test error of the likelier of RBF and Matérn 5/2, with a length for each column and white noise."""
    warnings.simplefilter("ignore")  # It warns of each length that reaches its bound.
    train, test = pd.read_csv(train_path), pd.read_csv(test_path)
    y, truth = train.pop(target).to_numpy(float), test.pop(target).to_numpy(float)
    x, new = clean(train, test)
    start = time.perf_counter()
    rows = np.random.default_rng(0).permutation(len(y))[:TUNED_ROWS]
    lengths, bounds, fits = np.full(x.shape[1], x.shape[1] ** 0.5), (1e-3, 1e5), []
    for shape in RBF(lengths, bounds), Matern(lengths, bounds, nu=2.5):
        kernel = ConstantKernel(1, (1e-3, 1e6)) * shape + WhiteKernel(0.1, (1e-10, 10))
        fits.append(GaussianProcessRegressor(kernel, normalize_y=True).fit(x[rows], y[rows]))
    best = max(fits, key=lambda fit: fit.log_marginal_likelihood_value_)
    model = GaussianProcessRegressor(best.kernel_, normalize_y=True, optimizer=None).fit(x, y)
    seconds = time.perf_counter() - start
    return Timed(seconds, float(np.sqrt(np.mean((model.predict(new) - truth) ** 2))))


def check(model: Path, test: Path, target: str, allowed: float, _: str, theirs: float) -> None:
    output = subprocess.run([BINARIES / "rflab", "predict", model, test], check=True, capture_output=True, text=True)
    found = np.array([float(row["prediction"]) for row in csv.DictReader(output.stdout.splitlines())])
    ours = np.sqrt(np.mean((found - pd.read_csv(test)[target].to_numpy(float)) ** 2))
    print(f"test error {ours:.4g}, and the peer's {theirs:.4g}")
    assert ours <= allowed * theirs


def borehole(unit: Array) -> Array:
    """The flow through a borehole, after Morris, Mitchell and Ylvisaker (1993)."""
    low = np.array([0.05, 100, 63070, 990, 63.1, 700, 1120, 9855])
    high = np.array([0.15, 50000, 115600, 1110, 116, 820, 1680, 12045])
    rw, r, tu, hu, tl, hl, length, kw = (low + unit * (high - low)).T
    log = np.log(r / rw)
    return np.asarray(2 * np.pi * tu * (hu - hl) / (log * (1 + 2 * length * tu / (log * rw**2 * kw) + tu / tl)))


def friedman(x: Array) -> Array:
    """Friedman's function (1991), of the first five columns."""
    return np.asarray(10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4])


def simulate(path: Path, function: Callable[[Array], Array], rows: int, columns: int, noise: float) -> Path:
    generator = np.random.default_rng(rows)
    x = generator.random((rows, columns))
    header = ",".join([f"x{i}" for i in range(columns)] + ["y"])
    y = function(x) + noise * generator.standard_normal(rows)
    np.savetxt(path, np.c_[x, y], "%.6f", ",", header=header, comments="")
    return path


def cases(scratch: Path) -> Iterator[Case]:
    examples, data = ROOT / "examples/data", ROOT / "crates/cli/tests/data/regression"
    tables = [("penguins", examples / "penguins.csv", examples / "penguins-new.csv", "Body Mass (g)", REAL)]
    for name, target in ("concrete", "compressive_strength"), ("seattle-weather", "temp_max"):
        tables.append((name, data / f"{name}.train.csv", data / f"{name}.test.csv", target, REAL))
    for function, rows, columns, noise in (borehole, 100, 8, 0.0), (friedman, 300, 10, 0.5):
        name = function.__name__
        train = simulate(scratch / f"{name}.train.csv", function, rows, columns, noise)
        tables.append((name, train, simulate(scratch / f"{name}.test.csv", function, 500, columns, 0), "y", SIMULATED))
    for name, train, test, target, allowed in tables:
        model = scratch / f"{name}.json"
        yield Case(
            f"`fit` with no options, table {name}",
            ["rflab", "fit", train, "--target", target, "--model", model],
            "scikit-learn",
            partial(gaussian_process, train, test, target),
            partial(check, model, test, target, allowed),
            goal=5,
            group="`fit` against a Gaussian process",
        )
