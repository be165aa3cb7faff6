"""`rfm-conditioning-and-accuracy`, against the normal equations in python-flint and NumPy's SVD."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.typing import NDArray

from harness import Case, threads

Array = NDArray[Any]
NAME = "rfm-conditioning-and-accuracy"
# The activation, d, S, the points along an axis, the columns, and the bits that the peer is told to use.
SYSTEMS = (
    ("fourier", 1, 4.0, 162, [8, 16, 24, 32, 48, 80], 1400),
    ("fourier", 1, 32.0, 162, [16, 32, 48, 64, 80], 600),
    ("tanh", 1, 1.0, 162, [8, 16, 24, 32, 48, 80], 1100),
    ("fourier", 2, 2.0, 24, [30, 60, 100, 150, 200, 260], 380),
    ("tanh", 2, 0.5, 24, [30, 60, 100, 150, 200, 260], 320),
)


def doubles(matrix: arb_mat) -> Array:
    return np.array([float(entry) for entry in matrix.entries()]).reshape(matrix.nrows(), matrix.ncols())


def columns(activation: str, features: Array, x: Array, inside: Array) -> list[list[arb]]:
    """Rows with `inside` hold 1 - Δ, and the others values. A feature's last entry is its bias."""
    phases = arb_mat(features.tolist()) * arb_mat(np.c_[x, np.ones(len(x))].T.tolist())
    result = []
    for feature, row in zip(features.tolist(), phases.tolist(), strict=True):
        square = sum((arb(k) ** 2 for k in feature[:-1]), arb(0))
        pairs = list(zip(row, inside, strict=True))
        if activation == "fourier":
            waves = [[v * (1 + square) if i else v for v in z.sin_cos()] for z, i in pairs]
            result += [list(column) for column in zip(*waves, strict=True)]
        else:
            tanhs = ((z.tanh(), i) for z, i in pairs)
            result.append([t + 2 * square * t * (1 - t * t) if i else t for t, i in tanhs])
    return result


def targets(x: Array, inside: Array) -> arb_mat:
    """The pole and the wave. We solve for |t|³ too, which counts against us."""
    square, rows = 1 + 0.25 * (x.shape[1] - 1), []
    for point, i in zip(x.tolist(), inside, strict=True):
        t = arb(point[0]) + arb(sum(point[1:])) / 2
        pole, wave = 1 / (2 + t), (2 * t + 1).sin()
        rows.append([pole - 2 * square * pole**3, wave * (1 + 4 * square)] if i else [pole, wave])
    return arb_mat(rows)


def chebyshev(dim: int, side: int) -> Array:
    return np.stack(np.meshgrid(*[np.cos(np.linspace(0, np.pi, side))] * dim), -1).reshape(-1, dim)


def with_flint() -> list[tuple[float, float]]:
    """For each largest system, log10 of the condition number and of the pole's exact error."""
    ctx.threads, found = threads(), []
    for activation, dim, band, side, sizes, bits in SYSTEMS:
        ctx.prec = bits
        count = sizes[-1] // (2 if activation == "fourier" else 1)
        features = np.random.default_rng(1).uniform(-band, band, (count, dim + 1))
        features[:, -1] *= activation == "tanh"
        x, probes = chebyshev(dim, side), chebyshev(dim, 101 if dim == 1 else 15)
        inside, nowhere = np.abs(x).max(1) < 1, np.zeros(len(probes))
        entries, values = columns(activation, features, x, inside), columns(activation, features, probes, nowhere)
        whole, data, exact = arb_mat(entries).mid(), targets(x, inside), targets(probes, nowhere)
        gram, loads = (whole * whole.transpose()).mid().tolist(), (whole * data).mid().tolist()
        rounded, rounded_values = doubles(whole).T, doubles(arb_mat(values)).T
        for n in sizes:
            inverse = arb_mat([row[:n] for row in gram[:n]]).solve(arb_mat(np.eye(n).tolist()), algorithm="approx")
            scale = max(inverse[i, i] for i in range(n))
            least = (scale * float(np.linalg.norm(doubles(inverse / scale), 2))).sqrt()
            condition = float(least) * np.linalg.norm(rounded[:, :n], 2)
            alpha = inverse * arb_mat(loads[:n])
            errors = np.abs(doubles(arb_mat(values[:n]).transpose() * alpha - exact)).max(0)
            np.linalg.norm(doubles(alpha), axis=0)
            rough = np.linalg.lstsq(rounded[:, :n], doubles(data), rcond=1e-15)[0]
            np.abs(rounded_values[:, :n] @ rough - doubles(exact)).max(0)
        found.append((float(np.log10(condition)), float(np.log10(errors[0]))))
    return found


def check(table: Path, _: str, theirs: list[tuple[float, float]]) -> None:
    """The two sides draw their own features, so their logarithms agree only roughly."""
    poles = [row for row in csv.DictReader(table.read_text().splitlines()) if row["solution"] == "pole"]
    largest = {(row["activation"], row["dim"], row["band"]): row for row in poles}
    for row, expected in zip(largest.values(), theirs, strict=True):
        ours = float(row["log10_condition"]), float(row["log10_error"])
        assert np.allclose(ours, expected, rtol=0.2, atol=1), f"the logarithms are {ours} and {expected}"


def cases(scratch: Path) -> Iterator[Case]:
    systems = ", ".join(
        f'{{ activation = "{activation}", dim = {dim}, band = {band}, points_per_side = {side}, columns = {sizes} }}'
        for activation, dim, band, side, sizes, _ in SYSTEMS
    )
    settings = scratch / "accuracy.toml"
    settings.write_text(f"seeds = 1\nsystems = [{systems}]\n")
    command: list[str | Path] = ["rflab", "reproduce", NAME, "--settings", settings, "--out", scratch / NAME]
    agrees = partial(check, scratch / NAME / "results" / NAME / "systems.csv")
    yield Case(f"`{NAME}`, one draw", command, "python-flint", with_flint, agrees, goal=2)
