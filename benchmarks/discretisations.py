"""The experiments of RFM Section 4, against NumPy and SciPy on the same spaces, problems and quantities."""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from scipy import linalg, special

from harness import Case

Array = NDArray[Any]
PARTIALS = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
UP_TO_ORDER = (1, 3, 6)
SEEDS = 3
STRONG_COUNTS = [20, 40, 80, 120]
STABILITY_COUNTS = [20, 40, 80, 160]
WEAK_COUNTS = [20, 40, 80, 120, 200]
EIGEN_COUNTS = [10, 15, 20, 25, 30, 40, 60, 160]


def exact(x: Array, y: Array, a: int = 0, b: int = 0) -> Array:
    """A partial derivative of exp(x/2) sin(2x + y) + 1/(3 + x + y/2)."""
    wave = (0.5 + 2j) ** a * 1j**b * np.exp((0.5 + 2j) * x + 1j * y)
    return np.asarray(wave.imag + (1, -1, 2)[a + b] * 0.5**b / (3 + x + y / 2) ** (1 + a + b))


def draw(seed: int, count: int, band: float) -> Array:
    return np.random.default_rng(seed).uniform(-band, band, (count, 2))


def least_squares(a: Array, b: Array) -> Array:
    return np.asarray(linalg.lstsq(a, b, cond=1e-15, lapack_driver="gelsy", check_finite=False)[0])


def spectral_norm(a: Array) -> float:
    return float(np.sqrt(np.linalg.eigvalsh(a.T @ a)[-1]))


def triangle(rows: Array) -> Array:
    """R of the features' columns."""
    return np.asarray(np.linalg.qr(rows[:, :-1], mode="r"))


class Disc:
    """The features' derivatives on a polar grid, with the solution's as a last column."""

    def __init__(self, w: Array, radii: int, turns: int) -> None:
        r, h = legendre.leggauss(radii)
        r, t = (r + 1) / 2, 2 * np.pi * np.arange(turns) / turns
        self.x, self.y = np.outer(r, np.cos(t)).reshape(-1, 1), np.outer(r, np.sin(t)).reshape(-1, 1)
        self.root = np.sqrt(np.repeat(r * h * np.pi / turns, turns))
        self.cos, self.sin = np.cos(t)[:, None], np.sin(t)[:, None]
        self.inner = self.jets(w, self.x, self.y) * self.root[:, None]
        self.outer = self.jets(w, self.cos, self.sin)

    @staticmethod
    def jets(w: Array, x: Array, y: Array) -> Array:
        wave = np.exp(1j * (x * w[:, 0] + y * w[:, 1]))
        waves = ((wave * ((1j * w[:, 0]) ** a * (1j * w[:, 1]) ** b), a, b) for a, b in PARTIALS)
        return np.array([np.hstack([z.real, z.imag, exact(x, y, a, b)]) for z, a, b in waves])

    def sobolev(self, order: int) -> Array:
        return self.inner[: UP_TO_ORDER[order]].reshape(-1, self.inner.shape[2])

    def loss(self, condition: str, s: float) -> Array:
        x, y, (u, ux, uy, uxx, uxy, uyy) = self.x, self.y, self.inner
        c, n, (g, gx, gy) = self.cos, self.sin, self.outer[:3]
        if condition == "neumann":
            inside, trace = -uxx - uyy, c * gx + n * gy
        else:
            inside = (1 + x * x) * u + y * ux - x * uy - (2 + np.sin(x * y)) * (uxx + uyy)
            inside -= (y * y * uxx + x * x * uyy) / 2 - x * y * uxy
            trace = g
        if condition == "robin":
            trace = g + (2 + np.sin(c * n)) * (c * gx + n * gy)
        symbol = (1.0 + np.arange(len(g) // 2 + 1) ** 2)[:, None] ** (s / 2) * np.sqrt(2 * np.pi / len(g))
        return np.vstack([inside, np.fft.irfft(symbol * np.fft.rfft(trace, axis=0), len(g), axis=0)])

    def error(self, rows: Array, r: float, modulo_constants: bool = False) -> float:
        e = self.inner @ np.r_[least_squares(rows[:, :-1], rows[:, -1]), -1]
        if modulo_constants:
            e[0] -= self.root * (self.root @ e[0]) / np.pi
        return float(np.sqrt(np.prod([np.linalg.norm(e[: UP_TO_ORDER[int(t)]]) for t in (np.floor(r), np.ceil(r))])))


def strong() -> float:
    """Returns the worst error in the largest space."""
    settings = [("dirichlet", 0, 0.5), ("dirichlet", 0.5, 1), ("dirichlet", 1.5, 2), ("robin", 0, 1.5)]
    settings += [("robin", 0.5, 2), ("neumann", 0.5, 2)]
    for count in STABILITY_COUNTS:
        band = 1.5 * np.sqrt(count)
        disc = Disc(draw(0, count, band), int(14 + 1.1 * band), int(36 + 4.2 * band))
        norms = {r: triangle(disc.sobolev(r)) for r in (1, 2)}
        for s, orders in ((0.5, [1]), (1.5, [2]), (0, [1, 2])):
            loss = triangle(disc.loss("dirichlet", s))
            for over, under in [(norms[r], loss) for r in orders] + [(loss, norms[2])]:
                spectral_norm(linalg.solve_triangular(under, over.T, trans="T"))
    errors: list[float] = []
    for count in STRONG_COUNTS:
        errors = []
        for seed in range(SEEDS):
            disc = Disc(draw(seed, count, 6), 22, 65)
            errors.append(disc.error(disc.sobolev(2), 2))
            errors += [disc.error(disc.loss(kind, s), r, kind == "neumann") for kind, s, r in settings]
    return max(errors)


class Square:
    """Tensor Legendre polynomials, in which features are expanded and orthonormalised."""

    def __init__(self, degree: int) -> None:
        self.line, self.line_weights = legendre.leggauss(degree + 4)
        self.scale = np.sqrt(np.arange(degree + 1) + 0.5)
        self.values = legendre.legvander(self.line, degree) * self.scale
        self.slopes = self.values[:, :-1] / self.scale[:-1] @ legendre.legder(np.diag(self.scale))
        self.x, self.y = (grid.ravel() for grid in np.meshgrid(self.line, self.line, indexing="ij"))
        self.weights = np.outer(self.line_weights, self.line_weights).ravel()

    def features(self, w: Array) -> Array:
        n = np.arange(len(self.scale))[:, None]
        first, second = (2 * self.scale[:, None] * 1j**n * special.spherical_jn(n, w[:, k]) for k in range(2))
        z = (first[:, None] * second[None]).reshape(-1, len(w))
        return np.hstack([z.real, z.imag])

    def jets(self, q: Array) -> Array:
        """Values and gradients at the nodes, times the roots of the weights."""
        size = len(self.scale)
        pairs = ((self.values, self.values), (self.slopes, self.values), (self.values, self.slopes))
        parts = [(b @ (a @ q.reshape(size, -1)).reshape(len(a), size, -1)).reshape(len(self.x), -1) for a, b in pairs]
        return np.asarray(np.array(parts) * np.sqrt(self.weights)[:, None])

    def load(self, a: Callable[[Array, Array], Array], source: Array) -> tuple[Array, Array]:
        """The interior and the boundary term of F, on the polynomials."""
        inside = self.values.T @ (self.weights * source).reshape(len(self.line), -1) @ self.values
        boundary = np.zeros_like(inside)
        for side in (-1.0, 1.0):
            end, fixed = side * self.scale * side ** np.arange(len(self.scale)), np.full(len(self.line), side)
            flux = a(fixed, self.line) * self.line_weights
            boundary += np.outer(end, self.values.T @ (flux * exact(fixed, self.line, 1, 0)))
            boundary += np.outer(self.values.T @ (flux * exact(self.line, fixed, 0, 1)), end)
        return inside.ravel(), boundary.ravel()


def orthonormal(features: Array) -> Array:
    u, sigma, _ = linalg.svd(features, full_matrices=False)
    return np.asarray(u[:, sigma > 1e-15 * sigma[0]])


def stacked(jets: Array, roots: Array | float = 1.0) -> Array:
    return np.asarray(jets * roots).reshape(-1, jets.shape[2])


def remainder(rows: Array, target: Array) -> float:
    return spectral_norm(rows @ linalg.solve(rows.T @ rows, rows.T @ target, assume_a="pos") - target)


def weak() -> float:
    """Returns the worst H¹ error in the largest space."""
    square = Square(28)
    x, y = square.x, square.y
    a, c = 2 + np.sin(x + y), 1 + x * x
    u, ux, uy, uxx, _, uyy = (exact(x, y, *axes) for axes in PARTIALS)
    loads = [
        np.add(*square.load(lambda x, y: 2 + np.sin(x + y), k * u - a * (uxx + uyy) - np.cos(x + y) * (ux + uy)))
        for k in (c, 1e-8)
    ]
    roots, target = np.sqrt([c, a, a])[..., None], (np.array([u, ux, uy]) * np.sqrt(square.weights))[..., None]
    errors: list[float] = []
    for count in WEAK_COUNTS:
        errors = []
        for seed in range(SEEDS):
            raw = square.features(draw(seed, count, 4))
            q = orthonormal(raw)
            jets, raw_jets = square.jets(q), square.jets(raw)
            energy, raw_energy = stacked(jets, roots), stacked(raw_jets, roots)
            found = jets @ linalg.solve(energy.T @ energy, q.T @ loads[0], assume_a="pos") - target[..., 0]
            errors.append(float(np.linalg.norm(found)))
            errors += [remainder(stacked(jets), stacked(target)), remainder(energy, stacked(target, roots)) / 2]
            # The controls: almost no coercivity, and raw features.
            weak_energy = stacked(jets, np.sqrt([np.full_like(a, 1e-8), a, a])[..., None])
            np.linalg.norm(jets @ np.linalg.solve(weak_energy.T @ weak_energy, q.T @ loads[1]) - target[..., 0])
            np.linalg.norm(raw_jets @ least_squares(raw_energy.T @ raw_energy, raw.T @ loads[0]) - target[..., 0])
    return max(errors)


def second_eigenspace(energy: Array, multiplicity: int) -> tuple[Array, Array]:
    vectors = energy @ linalg.eigh(energy.T @ energy, subset_by_index=[1, multiplicity])[1]
    values = np.sum(vectors**2, 0)
    return values, vectors / np.sqrt(values)


def eigenvalues() -> float:
    """Returns the worst relative error of an eigenvalue in the largest space."""
    square = Square(28)
    x, y = square.x, square.y
    a, c = 2 + np.sin(x * y), 1 + x * x + y * y
    polynomials = square.jets(np.eye(29**2)[:, np.add.outer(np.arange(29), np.arange(29)).ravel() <= 28])
    operators = [(np.ones((3, len(x), 1)), 2), (np.sqrt([c, a, a])[..., None], 1)]
    references = [second_eigenspace(stacked(polynomials, roots), multiplicity) for roots, multiplicity in operators]
    errors: list[float] = []
    for count in [-60, *EIGEN_COUNTS]:
        errors = []
        for seed in range(SEEDS):
            # A negative count stands for the control, which has cosines alone.
            jets = square.jets(
                orthonormal(square.features(draw(seed, abs(count), 4))[:, : count if count < 0 else None])
            )
            for (roots, multiplicity), (value, space) in zip(operators, references, strict=True):
                energy = stacked(jets, roots)
                found, vectors = second_eigenspace(energy, multiplicity)
                errors.append(float(np.max(np.abs(found / value - 1))))
                remainder(stacked(jets), space / stacked(roots))
                remainder(vectors / stacked(roots), space / stacked(roots))
    return max(errors)


def check(table: Path, column: str, allowed: float, _: str, theirs: float) -> None:
    rows = list(csv.DictReader(table.read_text().splitlines()))
    largest = max(int(row["features"]) for row in rows)
    ours = max(abs(float(row[column])) for row in rows if int(row["features"]) == largest)
    assert max(ours, theirs) <= allowed, f"the errors are {ours} and {theirs}"


def cases(scratch: Path) -> Iterator[Case]:
    def spaces(band: float, counts: list[int]) -> str:
        return f'{balls}seeds = {SEEDS}\nspaces = [{{ form = "cos-sin", band = {band}, counts = {counts} }}]\n'

    # The experiments cannot leave out their other parts. These are made small, and count against us.
    balls = "ball_seeds = 1\n"
    others = f"stability_counts = {STABILITY_COUNTS}\nstability_seeds = 1\ndegree = 12\nradial_degree = 16\n"
    others += 'classes = [{ name = "band", dim = 1, measure = { measure = "uniform", band = 4.0 }, '
    others += "cut_off = 4.0, sizes = [2, 3, 4, 6, 8], seeds = [1, 16] }]"
    work = (
        ("4-2", spaces(6.0, STRONG_COUNTS) + others, strong, "error", 1e-9),
        ("4-3", spaces(4.0, WEAK_COUNTS) + 'domains = ["square"]', weak, "error", 1e-9),
        (
            "4-5",
            spaces(4.0, EIGEN_COUNTS) + 'operators = ["laplace", "simple"]\ndegree = 28',
            eigenvalues,
            "eigenvalue_error",
            1e-13,
        ),
    )
    for number, text, theirs, column, allowed in work:
        name, settings = f"rfm-theorem-{number}", scratch / f"discretisations-{number}.toml"
        settings.write_text(text)
        command: list[str | Path] = ["rflab", "reproduce", name, "--settings", settings, "--out", scratch / name]
        command += ["--profile", "quick"]
        agrees = partial(check, scratch / name / "results" / name / "errors.csv", column, allowed)
        yield Case(f"`{name}`, Fourier features", command, "NumPy", theirs, agrees, goal=2, group="RFM Section 4")
    yield Case("`rfm-remedies`", ["rflab", "reproduce", "rfm-remedies", "--out", scratch / "rfm-remedies"])
