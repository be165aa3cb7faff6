"""`rflab solve` and `rflab eigen`, untuned, beside NGSolve at its best mesh and order.

NGSolve is timed from its geometry to its solution, and gives no error estimate. We are timed from reading
the problem file to having the solution and its estimate. Both errors are checked against the same values.
"""

import csv
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import comb, pi
from pathlib import Path
from typing import Any

import ngsolve as ng
import numpy as np
from netgen import geom2d, occ
from ngsolve.meshes import MakeStructured2DMesh
from numpy.typing import NDArray

from harness import Case, Timed, threads

Array = NDArray[np.float64]
Mesher = Callable[[float, int], Any]

SQUARE = "box = { min = [0, 0], max = [1, 1] }"
DISC = "ball = { center = [0, 0], radius = 1 }"
BALL = "ball = { center = [0, 0, 0], radius = 1 }"
ELLIPSE = 'curve = { x = "2*cos(t)", y = "sin(t)" }'
L_CORNERS = [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]
FLOWER = """curve = { x = "(1 + 0.2*cos(5*t))*cos(t)", y = "(1 + 0.2*cos(5*t))*sin(t)" }
[[domain]]
hole = true
ball = { center = [0.2, 0.1], radius = 0.3 }"""


def squares(cells: float, order: int) -> Any:
    return MakeStructured2DMesh(quads=True, nx=int(cells), ny=int(cells))


def curved(geometry: Any, size: float, order: int, safety: float = 1) -> Any:
    mesh = ng.Mesh(geometry.GenerateMesh(maxh=size, curvaturesafety=safety))
    mesh.Curve(order)
    return mesh


def disc(size: float, order: int) -> Any:
    geometry = geom2d.SplineGeometry()
    geometry.AddCircle((0, 0), 1)
    return curved(geometry, size, order)


def ball(size: float, order: int) -> Any:
    return curved(occ.OCCGeometry(occ.Sphere(occ.Pnt(0, 0, 0), 1)), size, order)


def ellipse(size: float, order: int) -> Any:
    return curved(occ.OCCGeometry(occ.WorkPlane().Ellipse(2, 1).Face(), dim=2), size, order)


def flower(size: float, order: int) -> Any:
    """Ten Bézier arcs of degree 12 follow the outline to rounding, which a spline does not."""
    s = (1 - np.cos(pi * np.arange(13) / 12)) / 2
    bernstein = np.array([comb(12, k) * s**k * (1 - s) ** (12 - k) for k in range(13)]).T
    t = 2 * pi * (s[:, None] + np.arange(10)) / 10
    arcs = np.linalg.solve(bernstein, (1 + 0.2 * np.cos(5 * t)) * np.exp(1j * t)).T
    outline = occ.Face(occ.Wire([occ.BezierCurve([occ.Pnt(z.real, z.imag, 0) for z in arc]) for arc in arcs]))
    face = outline - occ.WorkPlane().Circle(0.2, 0.1, 0.3).Face()
    return curved(occ.OCCGeometry(face, dim=2), size, order, 0.5 / size)


def graded(corners: list[list[int]], singular: int, levels: float, order: int) -> Any:
    """A polygon, refined geometrically towards its first `singular` corners."""
    geometry = geom2d.SplineGeometry()
    points = [geometry.AppendPoint(*corner, hpref=int(i < singular)) for i, corner in enumerate(corners)]
    for start, end in zip(points, points[1:] + points[:1], strict=True):
        geometry.Append(["line", start, end])
    mesh = ng.Mesh(geometry.GenerateMesh(maxh=2))
    mesh.RefineHP(int(levels), factor=0.2)
    return mesh


def formula(text: str, module: Any, *coordinates: Any) -> Any:
    """One of this file's own formulas, in NumPy or in NGSolve."""
    names = {name: getattr(module, name) for name in ("sin", "cos", "exp")}
    return eval(text, names | {"pi": pi} | dict(zip("xyz", coordinates, strict=False)))


@dataclass(frozen=True)
class Problem:
    """−Δu + reaction·u = source, with u = `boundary` on the boundary. With no source: the lowest eigenvalue."""

    name: str
    domain: str
    mesher: Mesher
    # The right values: at `points()`, or the one eigenvalue.
    right: Callable[[], Array]
    points: Callable[[], Array] | None = None
    source: str = ""
    boundary: str = "0"
    reaction: int = 0

    def text(self) -> str:
        equation = f'reaction = {self.reaction}\nsource = "{self.source or 0}"'
        return f'[[domain]]\n{self.domain}\n[equation]\n{equation}\n[[boundary]]\ndirichlet = "{self.boundary}"\n'


def solve(problem: Problem, mesh: Any, order: int) -> Any:
    """Static condensation and a sparse Cholesky factorisation."""
    space = ng.H1(mesh, order=order, dirichlet=".*")
    u, v = space.TnT()
    form = ng.grad(u) * ng.grad(v) + problem.reaction * u * v if problem.reaction else ng.grad(u) * ng.grad(v)
    a = ng.BilinearForm(form * ng.dx, symmetric=True, condense=True).Assemble()
    load = ng.LinearForm(formula(problem.source, ng, ng.x, ng.y, ng.z) * v * ng.dx(bonus_intorder=2)).Assemble().vec
    solution = ng.GridFunction(space)
    if problem.boundary != "0":
        solution.Set(formula(problem.boundary, ng, ng.x, ng.y, ng.z), ng.BND, bonus_intorder=2)
    load.data += a.harmonic_extension_trans * load
    inverse = a.mat.Inverse(space.FreeDofs(True), inverse="sparsecholesky")
    solution.vec.data += inverse * (load - a.mat * solution.vec).Evaluate()
    solution.vec.data += a.harmonic_extension * solution.vec
    solution.vec.data += a.inner_solve * load
    return solution


def lowest_eigenvalue(mesh: Any, order: int, tolerance: float) -> float:
    """Inverse iteration."""
    space = ng.H1(mesh, order=order, dirichlet=".*")
    u, v = space.TnT()
    stiffness = ng.BilinearForm(ng.grad(u) * ng.grad(v) * ng.dx, symmetric=True).Assemble().mat
    mass = ng.BilinearForm(u * v * ng.dx(bonus_intorder=2), symmetric=True).Assemble().mat
    inverse = stiffness.Inverse(space.FreeDofs(), inverse="sparsecholesky")
    load = ng.LinearForm(v * ng.dx).Assemble().vec
    mode, value, before = load.CreateVector(), 1.0, 0.0
    while abs(value - before) > tolerance * value:
        mode.data = inverse * load
        energy = ng.InnerProduct(mode, load)
        load.data = mass * mode
        before, value = value, energy / ng.InnerProduct(mode, load)
    return value


def finite_elements(problem: Problem, size: float, order: int, tolerance: float) -> Timed:
    ng.SetNumThreads(threads())
    ng.ngsglobals.msg_level = 0
    with ng.TaskManager():
        start = time.perf_counter()
        mesh = problem.mesher(size, order)
        result: Any = solve(problem, mesh, order) if problem.points else lowest_eigenvalue(mesh, order, tolerance)
        seconds = time.perf_counter() - start
    return Timed(seconds, result(mesh(*problem.points().T)).ravel() if problem.points else np.array([result]))


def square_points() -> Array:
    """They come within 1e-3 of the corners."""
    grid = np.r_[1e-3, 3e-3, 0.01, 0.03, np.linspace(0.06, 0.94, 23), 0.97, 0.99, 0.997, 0.999]
    return np.stack(np.meshgrid(grid, grid), -1).reshape(-1, 2)


def ball_points(dim: int) -> Array:
    points = np.random.default_rng(0).uniform(-1, 1, (1200, dim))
    return np.asarray(points[np.linalg.norm(points, axis=1) < 0.99])


def flower_points() -> Array:
    t, s = (values.ravel() for values in np.meshgrid(np.linspace(0, 2 * pi, 97)[1:], np.linspace(0.02, 0.98, 9)))
    z = (s * (1 + 0.2 * np.cos(5 * t)) + (1 - s) * 0.3) * np.exp(1j * t) + (1 - s) * (0.2 + 0.1j)
    return np.stack([z.real, z.imag], -1)


def square_torsion() -> Array:
    """The Fourier series."""
    x, y = square_points().T
    k, t = pi * np.arange(1, 8000, 2)[:, None], abs(y - 0.5)
    ratio = np.exp(k * (t - 0.5)) * (1 + np.exp(-2 * k * t)) / (1 + np.exp(-k))
    return np.asarray(x * (1 - x) / 2 - (4 / k**3 * np.sin(k * x) * ratio).sum(0))


def flower_torsion() -> Array:
    """A much finer solve by NGSolve."""
    mesh = flower(0.1, 14)
    return np.asarray(solve(FLOWER_TORSION, mesh, 14)(mesh(*flower_points().T)).ravel())


def exact_values(u: str, points: Callable[[], Array]) -> Array:
    return np.asarray(formula(u, np, *points().T))


def made_up(name: str, domain: str, mesher: Mesher, points: Callable[[], Array], u: str, f: str, c: int = 0) -> Problem:
    """f is −Δu."""
    return Problem(name, domain, mesher, partial(exact_values, u, points), points, f"{f} + {u}" if c else f, u, c)


def wave(rate: int) -> tuple[str, str]:
    product = f"sin({3 * rate}*pi*x + 0.3)*cos({2 * rate}*pi*y - 0.2)"
    return f"{product} + exp(x*y)", f"{13 * rate**2}*pi**2*{product} - (x*x + y*y)*exp(x*y)"


WAVE_3D = "sin(2*x + 0.3)*cos(1.5*y - 0.2)*cos(z + 0.1)"
BALL_DATA = (f"{WAVE_3D} + exp(x*y/2)", f"7.25*{WAVE_3D} - (x*x + y*y)*exp(x*y/2)/4")
GRADED_SQUARE = partial(graded, [[0, 0], [1, 0], [1, 1], [0, 1]], 4)
FLOWER_TORSION = Problem("torsion, flower with a hole", FLOWER, flower, flower_torsion, flower_points, "1")
L_SHAPE = Problem("L", f"polygon = {L_CORNERS}", partial(graded, L_CORNERS, 1), partial(np.full, 1, 9.639723844021941))

# For each tolerance, the mesh size and the order that were the fastest to reach it in a sweep over both.
ROWS: list[tuple[Problem, dict[float, tuple[float, int]]]] = [
    (made_up("square", SQUARE, squares, square_points, *wave(1)), {1e-6: (2, 10), 1e-10: (1, 18)}),
    (made_up("disc", DISC, disc, partial(ball_points, 2), *wave(1), 1), {1e-6: (0.5, 11), 1e-10: (0.25, 12)}),
    (made_up("flower with a hole", FLOWER, flower, flower_points, *wave(1)), {1e-6: (0.35, 11), 1e-10: (0.18, 13)}),
    (made_up("ball", BALL, ball, partial(ball_points, 3), *BALL_DATA), {1e-6: (0.45, 7), 1e-10: (0.35, 11)}),
    (made_up("square, 6 wavelengths", SQUARE, squares, square_points, *wave(4)), {1e-6: (6, 11), 1e-10: (6, 15)}),
    (
        Problem("torsion, square", SQUARE, GRADED_SQUARE, square_torsion, square_points, "1"),
        {1e-6: (2, 11), 1e-10: (4, 20)},
    ),
    (FLOWER_TORSION, {1e-6: (0.35, 10), 1e-10: (0.25, 14)}),
    (L_SHAPE, {1e-8: (7, 8)}),
    (Problem("ellipse", ELLIPSE, ellipse, partial(np.full, 1, 3.566726602928869)), {1e-10: (0.7, 11)}),
]

# Their solutions are not made up, so the boundary leaves its mark on them.
STAR = 'curve = { x = "(1 + 0.45*cos(9*t))*cos(t)", y = "(1 + 0.45*cos(9*t))*sin(t)" }'
WITHOUT_PEER = [
    ("Helmholtz on a square, 16 wavelengths", SQUARE, "reaction = -1e4\nsource = 1"),
    ("a source of 10 wavelengths on a square", SQUARE, 'source = "sin(60*x)*cos(50*y + 1)"'),
    ("a star of nine rays", STAR, 'source = "1 + x*y"'),
    ("a strip 1000 times as long as wide", "box = { min = [0, 0], max = [1000, 1] }", 'source = "cos(x/100)"'),
]


def check(right: Callable[[], Array], tolerance: float, output: str, theirs: Array) -> None:
    rows = csv.DictReader(output[: output.index("{")].splitlines())
    ours, values = np.array([float(row.get("u") or row["eigenvalue"]) for row in rows]), right()
    for side, found in (("rflab", ours), ("NGSolve", theirs)):
        error = abs(found - values).max() / abs(values).max()
        assert error <= tolerance, f"{side} has the error {error:.1e}"


def reported_seconds(output: str) -> float:
    return float(json.loads(output[output.index("{") :])["seconds"])


def cases(scratch: Path) -> Iterator[Case]:
    for number, (problem, settings) in enumerate(ROWS):
        file, points = scratch / f"{number}.toml", scratch / f"{number}.csv"
        file.write_text(problem.text())
        task: list[str | Path] = ["solve", file, "--at", points] if problem.points else ["eigen", file, "--count", "1"]
        if problem.points:
            places = problem.points()
            np.savetxt(points, places, delimiter=",", header=",".join("xyz"[: places.shape[1]]), comments="")
        for tolerance, (size, order) in settings.items():
            yield Case(
                f"`{task[0]}`, {problem.name}, to {tolerance:.0e}".replace("e-0", "e-"),
                ["rflab", *task, "--tolerance", str(tolerance), "--report", "/dev/stdout"],
                "NGSolve",
                partial(finite_elements, problem, size, order, tolerance),
                partial(check, problem.right, tolerance),
                goal=5,
                group="`solve` and `eigen`",
                seconds=reported_seconds,
            )
    for number, (name, domain, equation) in enumerate(WITHOUT_PEER):
        file = scratch / f"alone-{number}.toml"
        file.write_text(f"[[domain]]\n{domain}\n[equation]\n{equation}\n[[boundary]]\ndirichlet = 0\n")
        yield Case(f"`solve`, {name}, to 1e-8", ["rflab", "solve", file])
    yield Case("`eigen`, 100 values of the L, to 1e-8", ["rflab", "eigen", "examples/l-shape.toml", "--count", "100"])
