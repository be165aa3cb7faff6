"""`mercer --kernel` on an interval, against the python-flint script that made the reference values.

The script takes 24 Gauss points on each panel, corrects the diagonal blocks of a Matérn kernel by Galerkin's
method, and runs pivoted Cholesky in many bits and then one-sided Jacobi in doubles. It solves at one
resolution, and so confirms no digit; `rflab` solves at two or more.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.typing import NDArray
from scipy.fft import dct
from scipy.linalg import lapack

from harness import Case

# Doubles, or objects that are flint's numbers.
Array = NDArray[Any]
COUNT, POINTS = 50, 24
SMOOTHNESS = {"laplace": 0.5, "matern32": 1.5, "matern52": 2.5, "gaussian": np.inf}
DENSITIES: dict[str, Callable[[Array], Array]] = {
    "3*x^2": lambda x: 3 * x**2,
    "abs(x-0.3)": lambda x: abs(x - 0.3),
    "sqrt(x)": np.sqrt,
    "1-x^2": lambda x: 1 - x**2,
}
# The kernel, its length, the interval and the density.
OPERATORS = (
    ("laplace", 0.5, 0, 1, "3*x^2"),
    ("matern32", 0.4, -1, 1, "abs(x-0.3)"),
    ("matern52", 1, 0, 1, "sqrt(x)"),
    ("gaussian", 0.3, -1, 1, "1-x^2"),
)
midpoints: Callable[[Any], Array] = np.frompyfunc(lambda value: arb(value).mid(), 1, 1)


def profile(kernel: str, r: Array) -> Any:
    if kernel == "gaussian":
        return np.exp(-r * r / 2)
    if kernel == "laplace":
        return np.exp(-r)
    z = r * arb(2 * SMOOTHNESS[kernel]).sqrt()
    return (1 + z if kernel == "matern32" else 1 + z + z * z / 3) * np.exp(-z)


def legendre(t: Array) -> Array:
    """The orthonormal polynomials on (0, 1), with a row for each point."""
    values = [t * 0 + 1, 2 * t - 1]
    for k in range(1, POINTS - 1):
        values.append(((2 * k + 1) * (2 * t - 1) * values[k] - k * values[k - 1]) / (k + 1))
    return np.stack([value * arb(2 * k + 1).sqrt() for k, value in enumerate(values)], -1)


def panels(w: Callable[[Array], Array], a: float, b: float, widest: float, power: float) -> list[float]:
    """From left to right, the longest panels that resolve the density and hold at most 4 half waves."""
    survey, t = w(np.linspace(a, b, 1001)), (1 - np.cos(np.linspace(0, np.pi, 2 * POINTS + 1))) / 2

    def is_resolved(low: float, high: float) -> bool:
        values, fraction = w(low + (high - low) * t), (high - low) / (b - a)
        half_waves = COUNT * fraction * values.max() ** power / np.mean(survey**power)
        tail = abs(dct(values, 1)[POINTS:]).max() / (2 * POINTS)
        return bool(half_waves <= 4 and tail * fraction < 1e-14 * survey.mean())

    edges = [a]
    while edges[-1] < b:
        good, bad = edges[-1], b if b - edges[-1] < 1.001 * widest else edges[-1] + widest
        if is_resolved(edges[-1], bad):
            good = bad
        while good < (middle := (good + bad) / 2) < bad:
            good, bad = (middle, bad) if is_resolved(edges[-1], middle) else (good, middle)
        edges.append(good)
    return edges


def gauss(count: int) -> tuple[Array, Array]:
    x, g = np.array([arb.legendre_p_root(count, k, weight=True) for k in range(count)]).T
    return (1 - x) / 2, g / 2


def correlations() -> Array:
    """For each Gauss point u, its weight times ∫ ℓᵢ(t + u) ℓⱼ(t) + ℓᵢ(t) ℓⱼ(t + u) dt, for the Lagrange basis ℓ."""
    (t, g), rows = gauss(POINTS), []
    nodal = arb_mat((legendre(t) * np.sqrt(g)[:, None]).T.tolist())
    for u, weight in zip(*gauss(2 * POINTS), strict=True):
        shifted = arb_mat(legendre(t * (1 - u) + u).tolist()) * nodal
        plain = arb_mat((legendre(t * (1 - u)) * g[:, None]).tolist()) * nodal
        c = shifted.transpose() * plain * (weight * (1 - u))
        rows.append((c + c.transpose()).entries())
    return np.array(rows)


def leading(column: Callable[[int], Array], diagonal: Array) -> Any:
    factor, rest = np.zeros((len(diagonal),) * 2, dtype=object), np.arange(len(diagonal))
    pivots: list[float] = []
    while len(rest) and (len(pivots) <= COUNT or float(diagonal[rest].sum()) > 1e-14 * pivots[COUNT]):
        j, k = int(rest[np.argmax(diagonal[rest].astype(float))]), len(pivots)
        pivots.append(float(diagonal[j]))
        factor[rest, k] = midpoints((column(j)[rest] - factor[rest, :k] @ factor[j, :k]) / diagonal[j].mid().sqrt())
        diagonal[rest] -= factor[rest, k] ** 2
        rest = rest[rest != j]
    values, _, _, work, _, _ = lapack.dgejsv(factor[:, : len(pivots)].astype(float), joba=2, jobu=3, jobv=3, jobr=0)
    return (values[:COUNT] * work[0] / work[1]) ** 2


def eigenvalues(kernel: str, length: float, a: float, b: float, density: str) -> Any:
    ctx.prec, w = 1024 if kernel == "gaussian" else 128, DENSITIES[density]
    edges = midpoints(panels(w, a, b, length, 1 / (2 * SMOOTHNESS[kernel] + 1)))
    (t, g), widths = gauss(POINTS), np.diff(edges)
    x = (edges[:-1, None] + widths[:, None] * t).ravel()
    mass = w(x.astype(float)) * np.outer(widths, g).ravel().astype(float)
    root, blocks = midpoints(np.sqrt(mass / mass.sum())), []
    if kernel != "gaussian":
        u, c, scale = gauss(2 * POINTS)[0], correlations(), np.sqrt(np.outer(g, g))
        blocks = [(profile(kernel, u * width / length) @ c).reshape(POINTS, POINTS) / scale for width in widths]

    def column(j: int) -> Any:
        values, (panel, place) = profile(kernel, abs(x - x[j]) / length), divmod(j, POINTS)
        if blocks:
            values[j - place : j - place + POINTS] = blocks[panel][place]
        return values * root * root[j]

    return leading(column, root * root * (np.concatenate([block.diagonal() for block in blocks]) if blocks else 1))


def check(output: str, theirs: Array) -> None:
    np.testing.assert_allclose(np.loadtxt(output.splitlines()[1:], delimiter=",")[:, 1], theirs, rtol=1e-11)


def cases(_: Path) -> Iterator[Case]:
    for kernel, length, a, b, density in OPERATORS:
        options = f"--kernel {kernel} --length-scale {length} --box {a}:{b} --density {density} --count {COUNT}"
        work = f"`mercer --kernel {kernel}`, density `{density}`, {COUNT} eigenvalues"
        theirs = partial(eigenvalues, kernel, length, a, b, density)
        yield Case(work, ["rflab", "mercer", *options.split()], "python-flint", theirs, check, goal=10)
