"""Modes of a kernel in d = 1 to relative accuracy, their products, and ridge errors: the peers of `studies.py`.

Only the table of modes needs python-flint. With shares h_j and scaled features Z, the worst L² error is
λ ‖√h (ZZᵀ + 1 - h)⁻¹ √h‖, which is well conditioned in doubles at any depth.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.polynomial.legendre import leggauss
from scipy import linalg, optimize
from scipy.sparse.linalg import LinearOperator, eigsh

from accuracy import doubles
from numpy_features import Array, profile


def panels(edges: Array, order: int) -> tuple[Array, Array]:
    """The nodes and weights of a Gauss rule between each two edges."""
    (nodes, weights), half = leggauss(order), np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


def cholesky(gram: arb_mat, floor: float) -> tuple[Array, list[int]]:
    """Pivoted, until a pivot's root is under `floor`. The factor holds arbs."""
    a, n = np.array(gram.mid().tolist(), object), gram.nrows()
    factor, left, diagonal = np.full((n, n), arb(0)), list(range(n)), a.diagonal().copy()
    pivots: list[int] = []
    while left:
        p, k = max(left, key=diagonal.__getitem__), len(pivots)
        if not diagonal[p] > arb(floor) ** 2:
            break
        column = (a[left, p] - factor[left, :k] @ factor[p, :k]) / diagonal[p].sqrt()
        for i, value in zip(left, column, strict=True):
            factor[i, k], diagonal[i] = value.mid(), (diagonal[i] - value * value).mid()
        left.remove(p)
        pivots.append(p)
    return factor[:, : len(pivots)], pivots


def jacobi(factor: Array) -> tuple[Array, Array]:
    """The singular values and right vectors of a matrix with graded columns, in doubles."""
    s, _, v, work, _, info = linalg.lapack.dgejsv(factor.astype(float), joba=0, jobu=0, jobv=0, jobr=0, jobt=1, jobp=1)
    assert info == 0
    return s * work[0] / work[1], v


@dataclass
class Line:
    """Mode j has the width `widths[j]`, and `values[j, k]` is ψ_j(w_k) √τ_k at the positive frequencies."""

    widths: Array
    values: Array
    parities: Array
    tau: Array


def line(measure: dict[str, Any], edges: Array, order: int, half: int, floor: float) -> Line:
    """The modes above `floor`, from 2 `half` Gauss points in x."""
    ctx.prec = int(-2 * np.log2(floor)) + 120
    w, weights = panels(edges, order)
    # The density itself falls under the range of doubles.
    root = np.sqrt(weights * profile(measure)(w.astype(np.longdouble))).astype(float)
    root /= np.linalg.norm(root)
    rule = [arb.legendre_p_root(2 * half, k, weight=True) for k in range(half)]
    rule, nodes = [(x, (2 * h).sqrt()) for x, h in rule], list(zip(w.tolist(), root.tolist(), strict=True))
    modes: list[tuple[float, Array, int]] = []
    for parity, wave in enumerate([arb.cos, arb.sin]):
        rows = [[(wave(x * v) * r * t).mid() for v, t in nodes] for x, r in rule]
        table = arb_mat(rows)
        factor, pivots = cholesky(table * table.transpose(), floor)
        inverse = arb_mat(factor[pivots].tolist()).solve(arb_mat(np.eye(len(pivots)).tolist()), algorithm="approx")
        s, v = jacobi(factor)
        modes += zip(s, v.T @ doubles(inverse * arb_mat([rows[p] for p in pivots])), [parity] * len(s), strict=True)
    widths, values, parities = map(np.array, zip(*sorted(modes, key=lambda mode: -mode[0]), strict=True))
    return Line(widths, values, parities, root**2)


def products(widths: Array, dim: int, count: int) -> tuple[Array, Array]:
    """The largest products of `dim` widths, and the indices of their factors."""
    values: Array = np.ones(1)
    index: Array = np.zeros((1, 0), np.int16)
    for _ in range(dim):
        every = np.outer(values, widths).ravel()
        best = np.argsort(-every, kind="stable")[:count]
        values, index = every[best], np.c_[index[best // len(widths)], best % len(widths)]
    return values, index


def admissible(size: int) -> int:
    """The paper's N for δ = 0.1."""
    return int(np.ceil(3 * size * np.log(140 * size)))


def shares(widths: Array, size: int) -> tuple[Array, float]:
    """The shares h_j, which sum to the size, and λ, for θ = 1/2."""
    penalty = np.exp(optimize.brentq(lambda z: (widths / (widths + np.exp(z))).sum() - size, -690, 20))
    return widths / (widths + penalty), penalty


def draw(modes: Line, index: Array, h: Array, count: int, rng: np.random.Generator, plain: bool = False) -> Array:
    """Z for products: a mode by its share and then each coordinate by that mode's ψ², or plainly by τ."""
    chosen, sums = index[rng.choice(len(h), count, p=h / h.sum())], np.cumsum(modes.values**2, 1)
    z = np.sqrt(h / count)[:, None] * np.ones(count)
    for axis in range(index.shape[1]):
        if plain:
            node = rng.choice(len(modes.tau), count, p=modes.tau)
        else:
            node = np.minimum((sums[chosen[:, axis]] < rng.random(count)[:, None]).sum(1), sums.shape[1] - 1)
        signs = rng.choice([-1.0, 1.0], count) ** modes.parities[:, None]
        z *= (modes.values[:, node] * signs / (np.sqrt(modes.tau[node]) if plain else 1))[index[:, axis]]
    return z if plain else np.asarray(z * np.sqrt(h.sum() / count / np.einsum("jk,jk->k", z, z)))


def draw_among_nodes(values: Array, parities: Array, h: Array, count: int, rng: np.random.Generator) -> Array:
    """Z for leverage sampling among the nodes of one orthant, with random signs. A row of `parities` is a mode's."""
    chances = h @ values**2
    chances /= chances.sum()
    node, flips = rng.choice(len(chances), count, p=chances), rng.integers(0, 2, (parities.shape[1], count))
    signs = 1 - 2 * ((parities.astype(np.int8) @ flips.astype(np.int8)) & 1)
    return np.asarray(np.sqrt(h)[:, None] * values[:, node] * signs / np.sqrt(count * chances[node]))


def largest_eigenvalue(apply: Callable[[Array], Array], size: int) -> float:
    start = np.random.default_rng(0).standard_normal(size)
    return float(eigsh(LinearOperator((size, size), apply, dtype=float), 1, tol=1e-4, v0=start)[0][0])


def ridge_error(z: Array, h: Array, parities: Array) -> float:
    """The worst L² error over λ. Cosines and sines do not couple."""

    def of_block(block: Array, own: Array) -> float:
        factor = linalg.cho_factor(block @ block.T + np.diag(np.maximum(1 - own, 1e-13)), check_finite=False)
        root = np.sqrt(own)
        return largest_eigenvalue(lambda x: root * linalg.cho_solve(factor, root * x, check_finite=False), len(own))

    return max(of_block(z[parities == parity], h[parities == parity]) for parity in (0, 1))
