"""Nonlinear and evolving problems by `rflab solve`, untuned, beside conventional solvers that are tuned to each.

A peer has the first setting of a sweep that meets the problem's tolerance, and gives no error estimate. Both sides are
checked against the values in `problems/`, whose files say where those come from. The last three rows are examples of
pyRFM, which is not run here.
"""

import csv
import json
import re
import time
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ngsolve as ng
import numpy as np
from netgen import occ
from numpy.typing import NDArray
from scipy.integrate import solve_bvp, solve_ivp
from scipy.interpolate import BarycentricInterpolator

from harness import Case, Timed, threads

Array = NDArray[np.float64]
# Given the rows of points, with the time first if there is one, it gives u at each.
Peer = Callable[[Array], Array | Timed]

PROBLEMS = Path(__file__).resolve().parent / "problems"


def chebyshev(degree: int) -> tuple[Array, Array]:
    """Chebyshev's points on [0, 1], from 1 down to 0, and their differentiation matrix."""
    x = (1 + np.cos(np.pi * np.arange(degree + 1) / degree)) / 2
    weights = np.r_[0.5, np.ones(degree - 1), 0.5] * (-1.0) ** np.arange(degree + 1)
    matrix = weights / weights[:, None] / (x[:, None] - x + np.eye(degree + 1))
    return x, matrix - np.diag(matrix.sum(1))


def cardinals(nodes: Array, x: Array) -> Array:
    """At each x, the Lagrange polynomials of the inner nodes."""
    return np.asarray(BarycentricInterpolator(nodes, np.eye(len(nodes))[:, 1:-1])(x))


def bratu_line(points: Array, tolerance: float) -> Array:
    def slopes(_: Array, y: Array) -> Array:
        return np.array([y[1], -3.5 * np.exp(y[0])])

    def ends(left: Array, right: Array) -> Array:
        return np.array([left[0], right[0]])

    found = solve_bvp(slopes, ends, np.linspace(0, 1, 20), np.zeros((2, 20)), tol=tolerance, max_nodes=10**5)
    return np.asarray(found.sol(points[:, 0])[0])


def bratu_square(points: Array, degree: int) -> Array:
    """A fixed-point iteration, with the Laplacian inverted in its eigenvectors."""
    nodes, derivative = chebyshev(degree)
    values, vectors = np.linalg.eig(-(derivative @ derivative)[1:-1, 1:-1])
    inverse, u, change = np.linalg.inv(vectors), np.zeros((degree - 1, degree - 1)), 1.0
    while change > 1e-9:
        new = vectors @ (inverse @ (6 * np.exp(u)) @ inverse.T / (values[:, None] + values)) @ vectors.T
        change, u = abs(new - u).max(), new.real
    return np.asarray(((cardinals(nodes, points[:, 0]) @ u) * cardinals(nodes, points[:, 1])).sum(1))


def finite_elements(points: Array, order: int, size: float, radiates: bool) -> Timed:
    """Newton's method on curved elements, for the two problems on a disc with a hole."""
    ng.SetNumThreads(threads())
    ng.ngsglobals.msg_level = 0
    with ng.TaskManager():
        start = time.perf_counter()
        outer, inner = (1, 0.3) if radiates else (2, 0.5)
        disc, hole = occ.Circle((0, 0), outer).Face(), occ.Circle((inner, 0), inner).Face()
        disc.edges.name, hole.edges.name, hole.edges.maxh = "outer", "hole", size / 3
        mesh = ng.Mesh(occ.OCCGeometry(disc - hole, dim=2).GenerateMesh(maxh=size)).Curve(order)
        space = ng.H1(mesh, order=order, dirichlet="hole" if radiates else "hole|outer")
        (u, v), form, found = space.TnT(), ng.BilinearForm(space), ng.GridFunction(space)
        dx = ng.dx(bonus_intorder=4)
        if radiates:
            form += (1 + u * u / 2) * ng.grad(u) * ng.grad(v) * dx + (u**4 - 1) * v * ng.ds("outer", bonus_intorder=6)
            found.Set(3)
        else:
            form += (ng.grad(u) * ng.grad(v) + ng.sinh(u) * v) * dx
            found.Set(4, definedon=mesh.Boundaries("hole"))
        inverse = "umfpack" if radiates else "sparsecholesky"
        ng.solvers.Newton(form, found, maxerr=10.0**-order, inverse=inverse, printing=False)
        seconds = time.perf_counter() - start
    return Timed(seconds, found(mesh(*points.T)).ravel())


def radau(rows: Array, nodes: Array, start: Array, rate: Callable[[float, Array], Array], jacobian: Any) -> Array:
    """The method of lines for a u that is zero at both ends of [0, 1], and odd."""
    times, which = np.unique(rows[:, 0], return_inverse=True)
    states = solve_ivp(rate, (0, times[-1]), start, "Radau", times, jac=jacobian, rtol=1e-6, atol=1e-6).y
    return np.asarray(np.sign(rows[:, 1]) * (cardinals(nodes, abs(rows[:, 1])) * states.T[which]).sum(1))


def quenched_rod(rows: Array, degree: int) -> Array:
    nodes, derivative = chebyshev(degree)
    second = (derivative @ derivative)[1:-1, 1:-1]
    return radau(rows, nodes, np.ones(degree - 1), lambda _, u: second @ u, second)


def burgers(rows: Array, degree: int) -> Array:
    """On half of the line, so that the shock is at an end, where the points crowd."""
    nodes, derivative = chebyshev(degree)
    first, second = derivative[1:-1, 1:-1], 0.01 / np.pi * (derivative @ derivative)[1:-1, 1:-1]

    def jacobian(_: float, u: Array) -> Array:
        return np.asarray(second - u[:, None] * first - np.diag(first @ u))

    return radau(rows, nodes, -np.sin(np.pi * nodes[1:-1]), lambda _, u: second @ u - u * (first @ u), jacobian)


def allen_cahn(rows: Array, count: int, steps: int) -> Array:
    """Fourier collocation and ETDRK4 (Cox and Matthews), with its weights by contour means (Kassam and Trefethen).

    The initial state has a kink, so its coefficients are the exact ones.
    """
    modes = np.arange(count // 2 + 1)

    def of_square(m: NDArray[np.int64]) -> Array:
        return np.where(m == 0, 1 / 3, 2 / (np.pi * np.maximum(abs(m), 1)) ** 2)

    def force(v: Any) -> Any:
        u = np.fft.irfft(v)
        return np.fft.rfft(5 * u * (1 - u * u))

    rate = -1e-4 * (np.pi * modes) ** 2 / steps
    z, half = rate[:, None] + np.exp(1j * np.pi * (np.arange(16) + 0.5) / 16), np.exp(rate / 2)
    inner, first, middle, last = (
        own.mean(1).real / steps
        for own in (
            np.expm1(z / 2) / z,
            (np.exp(z) * (4 - 3 * z + z * z) - 4 - z) / z**3,
            (np.exp(z) * (z - 2) + 2 + z) / z**3,
            (np.exp(z) * (4 - z) - 4 - 3 * z - z * z) / z**3,
        )
    )
    states = [-count * (of_square(modes - 1) + of_square(modes + 1)) / 2 + 0j]
    for _ in range(steps):
        v = states[-1]
        at_start = force(v)
        a = half * v + inner * at_start
        at_a = force(a)
        at_b = force(half * v + inner * at_a)
        at_c = force(half * a + inner * (2 * at_b - at_start))
        states.append(half * half * v + first * at_start + 2 * middle * (at_a + at_b) + last * at_c)
    series = np.array(states)[np.rint(rows[:, 0] * steps).astype(int)] * np.r_[1, [2] * (count // 2 - 1), 1]
    return np.asarray((np.exp(1j * np.pi * np.outer(rows[:, 1] + 1, modes)) * series).sum(1).real / count)


ROWS: list[tuple[str, str, str, Peer | None]] = [
    (
        "nonlinear-bratu-line",
        "Bratu near its fold, on a line",
        "SciPy `solve_bvp`",
        partial(bratu_line, tolerance=3e-8),
    ),
    ("nonlinear-bratu-square", "Bratu on a square", "NumPy, Chebyshev degree 64", partial(bratu_square, degree=64)),
    (
        "nonlinear-radiating-wall",
        "A lagged pipe that radiates",
        "NGSolve, order 6",
        partial(finite_elements, order=6, size=0.5, radiates=True),
    ),
    (
        "nonlinear-poisson-boltzmann",
        "Poisson-Boltzmann about a rod",
        "NGSolve, order 7",
        partial(finite_elements, order=7, size=0.7, radiates=False),
    ),
    (
        "evolving-heat-incompatible",
        "A quenched rod",
        "SciPy Radau, Chebyshev degree 36",
        partial(quenched_rod, degree=36),
    ),
    ("evolving-burgers", "Burgers' shock", "SciPy Radau, Chebyshev degree 128", partial(burgers, degree=128)),
    ("evolving-allen-cahn", "Allen-Cahn", "NumPy ETDRK4, 768 modes", partial(allen_cahn, count=768, steps=100)),
    ("nonlinear-pyrfm-quadratic", "pyRFM's −Δu + u² = f", "", None),
    ("evolving-pyrfm-heat", "pyRFM's heat equation", "", None),
    ("high-ridge-10", "pyRFM's ridge, in 10 dimensions", "", None),
]


def check(right: Array, allowed: float, output: str, theirs: Array | None) -> None:
    ours = np.array([float(row["u"]) for row in csv.DictReader(output.splitlines())])
    for side, values in (("ours", ours), ("theirs", theirs)):
        if values is not None and not abs(values - right).max() <= allowed:
            raise AssertionError(f"the error of {side} is {abs(values - right).max():.1e}, above {allowed:.1e}")


def seconds(report: Path, _: str) -> float:
    return float(json.loads(report.read_text())["seconds"])


def cases(scratch: Path) -> Iterator[Case]:
    for name, work, peer, theirs in ROWS:
        problem, values, report = PROBLEMS / f"{name}.toml", PROBLEMS / f"{name}.csv", scratch / "report.json"
        text, table = problem.read_text(), np.loadtxt(values, delimiter=",", skiprows=1)
        tolerance, scale = tomllib.loads(text)["method"]["tolerance"], float(re.findall(r"# Scale: (\S+)", text)[0])
        yield Case(
            f"{work}, to {tolerance:.0e}".replace("e-0", "e-"),
            ["rflab", "solve", problem, "--at", values, "--report", report],
            peer,
            partial(theirs, table[:, :-1]) if theirs else None,
            partial(check, table[:, -1], tolerance * scale),
            goal=0.25 if theirs else None,
            group="Nonlinear and evolving problems" if theirs else "",
            seconds=partial(seconds, report),
        )
