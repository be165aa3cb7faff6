"""Worst-case ridge errors of random features in NumPy: the peer of `approximation.py`.

Functions are Legendre coefficients in parity blocks, as ours are. Its sampler is cheaper than ours:
it draws from a step function that is near the leverage density, and rejects nothing.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from scipy import linalg, optimize

Array = NDArray[Any]
CHUNK = 4096


def profile(measure: dict[str, Any]) -> Callable[[Array], Array]:
    """The density of a measure at a radius, up to a constant."""
    if measure["measure"] == "sobolev":
        return lambda r: (1 + r * r) ** -measure["s"]
    if measure["measure"] == "exponential":
        return lambda r: np.exp(-2 * measure["kappa"] * r ** measure["a"])
    return np.ones_like


def bessel_rows(degree: int, w: Array) -> Array:
    """Row n is sqrt(2(2n+1)) j_n(w), by the backward recurrence of ratios."""
    reach = np.abs(w).max()
    top = int(max(degree, reach) + 8 * reach ** (1 / 3) + 15)
    j = np.zeros((top + 2, len(w)))
    for n in range(top, 0, -1):
        j[n] = w / (2 * n + 1 - w * j[n + 1])
    j[0] = np.sign(np.sinc(w / np.pi))
    np.cumprod(j, axis=0, out=j)
    j *= np.sqrt(2 * np.arange(top + 2) + 1)[:, None]
    return np.asarray(j[: degree + 1] * np.sqrt(2 / np.einsum("ij,ij->j", j, j)))


class Cube:
    """The eigenpairs of a kernel's operator on (-1, 1)^d."""

    def __init__(self, dim: int, measure: dict[str, Any], resolution: dict[str, Any]) -> None:
        self.dim, self.degree, self.profile = dim, resolution["degree"], profile(measure)
        degrees = itertools.product(range(self.degree + 1), repeat=dim)
        index = np.array([n for n in degrees if sum(n) <= self.degree])
        parity = (index % 2) @ (1 << np.arange(dim))
        rank = np.lexsort((index.sum(1), parity, index.sum(1) % 2))
        self.index, parity = index[rank], parity[rank]
        cuts = [0, *(np.flatnonzero(np.diff(parity)) + 1), len(parity)]
        self.blocks = [slice(a, b) for a, b in itertools.pairwise(cuts)]
        self.sign = 1.0 - 2 * (self.index.sum(1) // 2 % 2)
        self.even = int(np.sum(self.index.sum(1) % 2 == 0))

        edges = np.array(resolution["edges"])[:, None]
        x, h = legendre.leggauss(resolution["order"])
        half = np.diff(edges, axis=0) / 2
        x, h = (edges[:-1] + half * (x + 1)).ravel(), (half * h).ravel()
        cell = np.indices([len(x)] * dim).reshape(dim, -1).T
        self.width, self.corner = h[cell], (np.cumsum(h) - h)[cell]
        self.volume = 2**dim * self.width.prod(1)
        masses = self.volume * self.profile(np.linalg.norm(x[cell], axis=1))
        self.mass, self.tau = masses.sum(), masses / masses.sum()
        grid = self.waves(x[cell])
        triangles = [np.asarray(np.linalg.qr((grid[b] * np.sqrt(self.tau)).T, mode="r")) for b in self.blocks]
        factors = [linalg.svd(triangle.T) for triangle in triangles]
        self.vectors = [u for u, _, _ in factors]
        roots = [np.pad(s, (0, len(u) - len(s))) for u, s, _ in factors]
        self.mu = np.maximum(np.concatenate(roots), 1e-16) ** 2
        self.squares = self.to_modes(grid) ** 2

    def waves(self, w: Array) -> Array:
        out = bessel_rows(self.degree, w[:, 0])[self.index[:, 0]]
        for k in range(1, self.dim):
            out *= bessel_rows(self.degree, w[:, k])[self.index[:, k]]
        out *= self.sign[:, None]
        return np.asarray(out)

    def to_modes(self, a: Array) -> Array:
        return np.vstack([u.T @ a[b] for u, b in zip(self.vectors, self.blocks, strict=True)])

    def gram(self, rng: np.random.Generator, count: int, r: Array, phase: bool) -> Array:
        """r(Σ) Σ̂ r(Σ) for one draw."""
        chance = self.tau * (r**2 @ self.squares)
        chance /= chance.sum()
        gram, even = np.zeros((len(r), len(r))), self.even
        for start in range(0, count, CHUNK):
            n = min(CHUNK, count - start)
            cell = rng.choice(len(chance), n, p=chance)
            w = self.corner[cell] + rng.random((n, self.dim)) * self.width[cell]
            q = chance[cell] / self.volume[cell] * self.mass / self.profile(np.linalg.norm(w, axis=1))
            z = self.to_modes(self.waves(w * rng.choice([-1, 1], w.shape)))
            z *= r[:, None]
            if phase:
                a = np.sum(z[:even] ** 2, 0) / np.sum(z**2, 0)
                b = np.arccos(2 * rng.beta(1.5, 1.5, n) - 1) + np.pi / 2 * (rng.random(n) < a)
                q *= 2 * (a * np.cos(b) ** 2 + (1 - a) * np.sin(b) ** 2)
                z[:even] *= np.sqrt(2) * np.cos(b)
                z[even:] *= -np.sqrt(2) * np.sin(b)
            z /= np.sqrt(count * q)
            for part in [slice(None)] if phase else [slice(even), slice(even, None)]:
                gram[part, part] += z[part] @ z[part].T
        return gram


class Circle:
    """Features on the circle, whose empirical operator is a Toeplitz matrix."""

    def __init__(self, order: float, highest: int) -> None:
        self.mu = (1.0 + np.arange(-highest, highest + 1) ** 2) ** -order

    def gram(self, rng: np.random.Generator, count: int, r: Array, _phase: bool) -> Array:
        means = np.exp(-1j * np.outer(np.arange(len(r)), rng.uniform(0, 2 * np.pi, count))).mean(1)
        z = r * np.sqrt(self.mu)
        return np.asarray(z[:, None] * linalg.toeplitz(means) * z)


def largest(a: Array) -> float:
    return float(linalg.eigvalsh(a, subset_by_index=[len(a) - 1] * 2)[0])


def penalty(mu: Array, size: float, theta: float) -> float:
    x = mu ** (1 - theta)
    return float(np.exp(optimize.brentq(lambda t: np.sum(x / (x + np.exp(t))) - size, -200, 20)))


def worst_cases(job: dict[str, Any]) -> Array:
    """For each size, the mean logarithms of the error, the coefficients and the deviation."""
    model = Cube(**job["model"]) if "dim" in job["model"] else Circle(**job["model"])
    rng, mu, rows = np.random.default_rng(0), model.mu, []
    for size in job["sizes"]:
        shift = penalty(mu, size, job["theta"]) * mu ** job["theta"]
        r = (mu + shift) ** -0.5
        count = int(np.ceil(job["oversampling"] * 3 * size * np.log(140 * size)))
        for draw in range(job["draws"]):
            gram = model.gram(rng, count, r, draw % 2 == 1)
            h = gram + np.diag(shift * r**2)
            y = np.linalg.solve(h, np.diag(r * np.sqrt(mu)))
            error = (shift * r)[:, None] * y
            squares = [largest(error.conj().T @ error), largest(y.conj().T @ gram @ y)]
            rows.append([*np.sqrt(squares), np.abs(linalg.eigvalsh(h) - 1).max()])
    return np.asarray(np.log(rows).reshape(-1, job["draws"], 3).mean(1))
