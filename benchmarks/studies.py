"""`rfm-sharp-rates`, `rfm-dimensions` and `rfm-cost`, beside the same draws in python-flint, NumPy and SciPy."""

import csv
import json
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import comb
from pathlib import Path
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.polynomial.legendre import legvander
from scipy import linalg

import flint_modes as modes
from approximation import ANALYTIC
from flint_modes import admissible, ridge_error, shares
from harness import ROOT, Case, threads
from numpy_features import Array, Cube

GAUSSIAN = {"measure": "exponential", "kappa": 0.25, "a": 2.0}
# A measure, its largest M, and the peer's panel edges, nodes in a panel and half its Gauss points in x.
DEEP_CLASSES: tuple[tuple[dict[str, Any], int, Array, int, int], ...] = (
    (ANALYTIC, 144, np.arange(0, 181, 3.0), 12, 110),
    (GAUSSIAN, 96, np.arange(0, 31, 2.0), 14, 64),
    ({"measure": "uniform", "band": 4.0}, 72, np.array([0, 4.0]), 120, 46),
)
DEEP_SEEDS = 16
# d, the frequencies and the points along an axis, the bands, and the bits that the peer is told to use.
MATRICES = ((1, 100, 202, [1.0, 4.0, 16.0], 1700), (2, 18, 26, [1.0, 4.0], 560))
# A measure, with the peer's panel edges and nodes in a panel.
PRODUCTS: tuple[tuple[dict[str, Any], Array, int], ...] = (
    ({"measure": "uniform", "band": 1.0}, np.array([0, 1.0]), 80),
    (GAUSSIAN | {"kappa": 1.0}, np.arange(0, 15, 2.0), 14),
)
# The highest total degree in each dimension.
DEGREES = {4: 7, 6: 5, 8: 4, 10: 3}
COST = tomllib.loads((ROOT / "experiments/src/studies/cost.toml").read_text())


def half_grid(nodes: Array, dim: int) -> Array:
    """One of each pair x, -x of a tensor grid."""
    every = np.stack(np.meshgrid(*[nodes] * dim), -1).reshape(-1, dim)
    return np.asarray(every[every[:, 0] > 0])


def singular_values(k: Array, x: Array) -> None:
    """The points are x and -x, so the cosines and the sines are orthogonal."""
    phases, inside = (arb_mat(k.tolist()) * arb_mat(x.T.tolist())).tolist(), np.abs(x).max(1) < 1
    symbols = [1 + sum((arb(v) ** 2 for v in each), arb(0)) for each in k.tolist()]
    for wave in (arb.cos, arb.sin):
        rows = zip(phases, symbols, strict=True)
        a = arb_mat([[(wave(p) * (c if i else 1)).mid() for p, i in zip(row, inside, strict=True)] for row, c in rows])
        modes.jacobi(modes.cholesky(a * a.transpose(), 1e-290)[0])


def sharp_rates() -> list[float]:
    ctx.threads, rng, errors = threads(), np.random.default_rng(0), []
    for measure, most, edges, order, half in DEEP_CLASSES:
        line = modes.line(measure, edges, order, half, 1e-115)
        for size in range(most // 8, most + 1, most // 8):
            h, penalty = shares(line.widths, size)
            for _ in range(DEEP_SEEDS):
                z = modes.draw_among_nodes(line.values, line.parities[:, None], h, admissible(size), rng)
                errors.append(penalty * ridge_error(z, h, line.parities))
    for dim, side, points, bands, bits in MATRICES:
        ctx.prec, x = bits, half_grid(np.cos(np.linspace(0, np.pi, points)), dim)
        chebyshev = half_grid(np.cos(np.pi * (np.arange(side) + 0.5) / side), dim)
        for band in bands:
            singular_values(band * chebyshev, x)
            singular_values(rng.uniform(-band, band, chebyshev.shape), x)
        if dim == 1:
            singular_values(np.pi * (np.arange(side // 2)[:, None] + 0.5), x)
    return errors


def dimensions() -> list[float]:
    ctx.threads, rng, errors = threads(), np.random.default_rng(0), []
    for measure, edges, order in PRODUCTS:
        line = modes.line(measure, edges, order, 44, 1e-70)
        for dim, highest in DEGREES.items():
            widths, index = modes.products(line.widths[:20], dim, 60000)
            for degree in range(1, highest + 1):
                size = comb(degree + dim, dim)
                h, penalty = shares(widths, size)
                h, kept = h[h > 0.02], index[h > 0.02]
                draws = [(-(-size // 2), False), (admissible(size), True), (admissible(size), False)]
                for (count, plain), _ in product(draws, range(2)):
                    if not plain or degree == highest - 1:
                        z = modes.draw(line, kept, h, count, rng, plain)
                        errors.append(penalty * ridge_error(z, h, kept.sum(1) % 2) / widths[0])
    return errors


def norm(a: Array) -> float:
    if min(a.shape) < 50:
        return float(np.linalg.norm(a, 2))
    scale = float(np.abs(a).max())
    b = a / scale
    return scale * float(np.sqrt(modes.largest_eigenvalue(lambda v: b.T @ (b @ v), b.shape[1])))


class AnalyticBall:
    """The worst errors of several spaces over the analytic kernel's unit ball."""

    def __init__(self, dim: int, resolution: dict[str, Any]) -> None:
        self.cube = cube = Cube(dim, ANALYTIC, resolution)
        self.rng, self.widths, self.degrees = np.random.default_rng(0), np.sqrt(cube.mu), cube.index.sum(1)
        self.axes = (linalg.block_diag(*cube.vectors) * self.widths)[:, self.widths > 3e-15]
        self.values = cube.to_modes(cube.waves(cube.corner + cube.width / 2)) * np.sqrt(cube.tau) / self.widths[:, None]

    def least_squares(self, frequencies: Array) -> float:
        def of_parity(features: Array, axes: Array) -> float:
            u, s, _ = linalg.svd(features, full_matrices=False, check_finite=False)
            u = u[:, s > 1e-15 * s[0]]
            return norm(axes - u @ (u.T @ axes))

        waves, even = self.cube.waves(frequencies), self.cube.even
        return max(of_parity(waves[rows], self.axes[rows]) for rows in (slice(even), slice(even, None)))

    def band(self, factor: float, pairs: int) -> float:
        dim = self.cube.dim
        return self.least_squares(factor * (2 * pairs) ** (1 / dim) * self.rng.uniform(-1, 1, (pairs, dim)))

    def from_cells(self, chances: Array, pairs: int) -> float:
        cells = self.rng.choice(len(chances), pairs, p=chances / chances.sum())
        w = self.cube.corner[cells] + self.rng.random((pairs, self.cube.dim)) * self.cube.width[cells]
        return self.least_squares(w * self.rng.choice([-1, 1], w.shape))

    def leverage(self, size: int, pairs: int) -> float:
        h = shares(self.widths, min(size, int(np.sum(self.widths > 1e-13))))[0]
        return self.from_cells(self.cube.tau * (h / self.cube.mu @ self.cube.squares), pairs)

    def ridge(self, size: int, pairs: int) -> float:
        h, penalty = shares(self.widths, size)
        kept = h > 0.01
        z = modes.draw_among_nodes(self.values[kept], self.cube.index[kept] % 2, h[kept], pairs, self.rng)
        return penalty * ridge_error(z, h[kept], self.degrees[kept] % 2)

    def cubics(self, cells: int) -> float:
        """From the factors of the projection P and of 1 - P on a line."""
        (x, h), (t, g) = (modes.panels(np.linspace(-1, 1, count + 1), 12) for count in (cells, 1))
        n, index, axes = self.cube.degree + 1, self.cube.index, self.axes[:, np.linalg.norm(self.axes, axis=0) > 1e-6]
        values = (legvander(x, n - 1) * np.sqrt(h[:, None] * (np.arange(n) + 0.5))).reshape(cells, 12, n)
        local = legvander(t, 11) * np.sqrt(g[:, None] * (np.arange(12) + 0.5))
        kept, lost = (linalg.qr((part.T @ values).reshape(-1, n), mode="r")[0][:n] for part in np.hsplit(local, [4]))
        terms = np.zeros((axes.shape[1], n, n))
        terms[:, index[:, 0], index[:, -1] * (self.cube.dim - 1)] = axes.T
        parts = [lost @ terms, kept @ terms @ lost.T][: self.cube.dim]
        return norm(np.hstack([part.reshape(len(terms), -1) for part in parts]).T)


def cost() -> list[float]:
    settings, errors = COST["standard"], []
    seeds = range(settings["seeds"])
    for cube in settings["cubes"]:
        ball, size = AnalyticBall(cube["dim"], cube["resolution"]), cube["oversampled_size"]
        errors += [ball.band(0.4, pairs) for pairs in cube["pairs"] for _ in seeds]
        errors += [ball.leverage(2 * pairs, pairs) for pairs in cube["pairs"] for _ in seeds]
        errors += [ball.from_cells(ball.cube.tau, pairs) for pairs in cube["pairs"] for _ in seeds]
        errors += [ball.ridge(each, admissible(each)) for each in cube["sizes"] for _ in seeds]
        for pairs, factor, _ in product(cube["band_pairs"], COST["band_factors"], seeds):
            ball.band(factor, pairs)
        counts = [-(-quarters * size // 4) for quarters in (2, 3, 4, 8, 16)]
        for pairs, _ in product([*counts, admissible(size)], range(settings["ridge_seeds"])):
            ball.ridge(size, pairs)
        for pairs, _ in product(counts[:3], seeds):
            ball.leverage(size, pairs)
        for degree in range(ball.cube.degree - 3):
            norm(ball.axes[ball.degrees > degree])
        for cells in (1, 2, 4, 8, 16, 64, 256):
            ball.cubics(cells)
    return errors


def agree(table: Path, _: str, theirs: list[float]) -> None:
    """The two sides draw their own features, so their errors agree as far as draws do, above our printed floor."""
    cells = [row["error"] for row in csv.DictReader(table.read_text().splitlines())]
    gaps = [np.log(float(ours) / other) for ours, other in zip(cells, theirs, strict=True) if ours[0].isdigit()]
    assert abs(np.median(gaps)) < 0.15 and np.median(np.abs(gaps)) < 1, f"the logarithms differ by {np.median(gaps)}"


def inline(value: object) -> str:
    """A value in TOML."""
    return json.dumps(value).replace('":', '" =')


def cases(scratch: Path) -> Iterator[Case]:
    def case(name: str, work: str, peer: str, theirs: Callable[[], list[float]], **settings: object) -> Case:
        file, out = scratch / f"{name}.toml", scratch / name
        file.write_text("".join(f"{key} = {inline(value)}\n" for key, value in settings.items()))
        command: list[str | Path] = ["rflab", "reproduce", name, "--settings", file, "--out", out]
        check = partial(agree, out / "results" / name / "errors.csv")
        return Case(f"`{name}`, {work}", command, peer, theirs, check, goal=2)

    classes = [{"measure": each[0], "sizes": [k * each[1] // 8 for k in range(1, 9)]} for each in DEEP_CLASSES]
    keys = ("dim", "frequencies_per_side", "points_per_side", "bands")
    matrices = [dict(zip(keys, matrix, strict=False)) for matrix in MATRICES]
    deep = {"seeds": DEEP_SEEDS, "classes": classes, "matrix_seeds": 1, "matrices": matrices}
    yield case("rfm-sharp-rates", "errors to 1e-100 and 11 matrices", "python-flint", sharp_rates, **deep)
    cubes = [{"dim": dim, "degree": degree} for dim, degree in DEGREES.items()]
    yield case("rfm-dimensions", "d = 4 to 10, two draws", "SciPy", dimensions, cubes=cubes)
    yield case("rfm-cost", "`standard`", "SciPy", cost)
