"""Problems with corners, layers and materials by `rflab`, untuned, beside NGSolve on meshes that are made by hand.

Each mesh knows where its solution is hard, and has the order and the grading that were the fastest to reach the file's
tolerance in a sweep. NGSolve is timed from its geometry to its solution, and gives no error estimate. Both sides are
checked against the table beside the problem file: a closed form, or NGSolve at a far higher order.
"""

import csv
import time
import tomllib
from bisect import bisect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from math import cos, pi
from pathlib import Path
from typing import Any

import ngsolve as ng
import numpy as np
from netgen import occ
from ngsolve import x, y, z
from ngsolve.meshes import MakeStructured3DMesh
from scipy.sparse.linalg import LinearOperator, eigs

from graded_meshes import Grading, grid
from harness import Case, Timed, threads
from solver import Array, reported_seconds

HERE = Path(__file__).resolve().parent
THIRDS = [-1.0, 0.0, 1.0]


@dataclass(frozen=True)
class Model:
    """−div(diffusion ∇u) + flow·∇u = source, with u = `values` on the pieces that match `held`."""

    mesh: Any
    order: int
    held: str = ".*"
    values: Any = None
    diffusion: Any = 1
    source: Any = None
    flow: tuple[float, float] | None = None
    # The α and the value of each Robin condition.
    robin: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    # With one, the lowest eigenvalues are sought.
    mass: Any = None


def operator(model: Model) -> tuple[Any, Any]:
    """The statically condensed form, and its inverse on the free unknowns."""
    space = ng.H1(model.mesh, order=model.order, dirichlet=model.held)
    u, v = space.TnT()
    inside = model.diffusion * ng.grad(u) * ng.grad(v)
    terms = (inside + ng.CF(model.flow) * ng.grad(u) * v if model.flow else inside) * ng.dx
    for piece, (alpha, _) in model.robin.items():
        terms += alpha * u * v * ng.ds(piece)
    form = ng.BilinearForm(terms, symmetric=not model.flow, condense=True).Assemble()
    skeleton = form.mat.Inverse(space.FreeDofs(True), inverse="umfpack" if model.flow else "sparsecholesky")
    identity = ng.IdentityMatrix(space.ndof)
    extend, restrict = identity + form.harmonic_extension, identity + form.harmonic_extension_trans
    return form, extend @ skeleton @ restrict + form.inner_solve


def solution(model: Model) -> Any:
    form, inverse = operator(model)
    found, load, v = ng.GridFunction(form.space), ng.LinearForm(form.space), form.space.TestFunction()
    if model.source is not None:
        load += ng.CF(model.source).Compile() * v * ng.dx(bonus_intorder=4)
    for piece, (_, value) in model.robin.items():
        load += ng.CF(value) * v * ng.ds(piece)
    load.Assemble()
    if model.values is not None:
        found.Set(model.values, definedon=model.mesh.Boundaries(model.held), bonus_intorder=4)
        load.vec.data -= form.mat * found.vec
        found.vec.data += form.harmonic_extension * found.vec
    found.vec.data += inverse * load.vec
    return found


def eigenvalues(model: Model, count: int) -> Array:
    """ARPACK, on the inverse."""
    form, inverse = operator(model)
    u, v = form.space.TnT()
    mass = ng.BilinearForm(model.mass * u * v * ng.dx(bonus_intorder=2), symmetric=True).Assemble().mat
    product, size, work, result = inverse @ mass, form.space.ndof, mass.CreateColVector(), mass.CreateColVector()

    def image(vector: Array) -> Array:
        work.FV().NumPy()[:] = vector
        result.data = product * work
        return np.array(result.FV().NumPy())

    start = np.random.default_rng(0).standard_normal(size)
    largest = eigs(
        LinearOperator((size, size), image, dtype=float), count, v0=start, tol=1e-9, return_eigenvectors=False
    )
    return np.sort(1 / largest.real)


def curved(shape: Any, order: int, size: float, grading: tuple[int, float] | None = None) -> Any:
    mesh = ng.Mesh(occ.OCCGeometry(shape, dim=2).GenerateMesh(maxh=size, grading=0.7, curvaturesafety=1))
    if grading:
        mesh.RefineHP(*grading)
    return mesh.Curve(order)


def circle(center: tuple[float, float], radius: float) -> Any:
    return occ.Circle(center, radius).Face()


def with_core(outer: Any, core: Any) -> Any:
    core.faces.name = "core"
    return occ.Glue([outer - core, core])


def corner() -> Model:
    mesh = grid(THIRDS, THIRDS, lambda p, q: int(p < 0 or q > 0), Grading([(0, 0)], 1, 14, 0.3))
    return Model(mesh, 11, values=(x * x + y * y) ** (1 / 3) * ng.cos(2 / 3 * ng.atan2(x + y, y - x)))


def peak() -> Model:
    xs, ys = ([0, *(center + 0.0165 * np.linspace(-1, 1, 9)), 1] for center in (0.51, 0.117))
    exponent = 1e5 * ((x - 0.51) * (x - 0.51) + (y - 0.117) * (y - 0.117))
    return Model(grid(xs, ys, lambda *_: 1, Grading()), 10, source=4e5 * (1 - exponent) * ng.exp(-exponent))


def battery() -> Model:
    """Its materials are the case, the ends, the stack, the liner and the insulation."""
    xs, ys = [6.1, 6.5, 8], [0.8, 1.6, 3.6, 18.8, 21.2, 23.2]

    def material(p: float, q: float) -> int:
        if p > xs[2] or not ys[0] < q < ys[5]:
            return 1
        if p > xs[1] or q > ys[4]:
            return 5
        return 4 if p > xs[0] else (5, 2, 3, 2)[bisect(ys, q) - 1]

    def about(levels: list[float]) -> list[float]:
        return [round(level + step, 9) for level in levels for step in (-0.2, 0, 0.2)]

    depths = (0.0008, 0.003, 0.012, 0.05, 0.5, 1.3, 3.5)
    layers = [level for depth in depths for level in (3.6 + depth, 18.8 - depth)]
    columns, rows = sorted({*about(xs), 0, 3.5, 5.3, 7.2, 8.4}), sorted({*about(ys), *layers, 0, 2.6, 20, 22.2, 24})
    tips = [(6.1, level) for level in ys[:5]] + [(6.5, 0.8), (6.5, 21.2), (8, 0.8), (8, 23.2)]
    diagonals = [(25, 25), (7, 0.8), (5, 1e-4), (0.2, 0.2), (0.05, 0.05)]
    return Model(
        grid(columns, rows, material, Grading(tips, 0.2, 6, 0.25)),
        8,
        held="",
        diffusion=ng.CF([ng.CF((along, 0, 0, across), dims=(2, 2)) for along, across in diagonals]),
        source=ng.CF([0, 1, 1, 0, 0]),
        robin={"y_max": (1, 3), "x_max": (2, 2), "y_min": (3, 1)},
    )


def layer() -> Model:
    lines, epsilon = [-1, 1 - 0.022, 1 - 0.022 * 0.5**1.5, 1], 1e-3
    right, top = ng.exp((x - 1) / epsilon), ng.exp((y - 1) / epsilon)
    cosine, sine = ng.cos(pi * (x + y)), ng.sin(pi * (x + y))
    by_cosine = (1 - top) * (2 * epsilon * pi**2 * (1 - right) - right / epsilon)
    by_sine = pi * (right + top + right * top - 3)
    mesh, values = grid(lines, lines, lambda *_: 1, Grading()), (1 - right) * (1 - top) * cosine
    return Model(mesh, 14, values=values, diffusion=epsilon, source=by_cosine * cosine + by_sine * sine, flow=(2, 1))


def front() -> Model:
    square, behind = occ.Rectangle(1, 1).Face(), circle((-0.05, -0.05), 0.7)
    square.edges.name, behind.edges.hpref = "side", 1
    radius = ng.sqrt((x + 0.05) * (x + 0.05) + (y + 0.05) * (y + 0.05))
    depth = 1e3 * (radius - 0.7)
    slope = 1e3 / (1 + depth * depth)
    mesh = curved(occ.Glue([square - behind, square * behind]), 12, 0.5, (6, 0.35))
    return Model(mesh, 12, "side", ng.atan(depth), source=slope * (2 * depth * slope - 1 / radius))


def kellogg() -> Model:
    """In each quadrant u = r^0.1 · height · cos(0.1 (θ − phase))."""
    sigma, angle = -14.92256510455152, pi + ng.atan2(-y, -x)
    quadrants = [(pi / 2 - sigma, pi / 4), (pi / 4, pi - sigma), (sigma, 1.25 * pi), (pi / 4, 1.5 * pi + sigma)]
    first, second, third, fourth = (cos(0.1 * own) * ng.cos(0.1 * (angle - phase)) for own, phase in quadrants)
    values = (x * x + y * y) ** 0.05 * ng.IfPos(y, ng.IfPos(x, first, second), ng.IfPos(x, fourth, third))
    mesh = grid(THIRDS, THIRDS, lambda p, q: 2 if p * q > 0 else 1, Grading([(0, 0)], 1, 80, 0.3))
    return Model(mesh, 11, values=values, diffusion=ng.CF([1, 161.4476387975881]))


def round_inclusion() -> Model:
    plate = occ.MoveTo(-1, -1).Rectangle(2, 2).Face()
    plate.edges.Min(occ.X).name = plate.edges.Max(occ.X).name = "end"
    mesh = curved(with_core(plate, circle((0.2, 0.3), 0.5)), 13, 0.7)
    return Model(mesh, 13, "end", (1 + x) / 2, mesh.MaterialCF({"core": 10}, default=1))


def square_inclusion() -> Model:
    xs, ys = [-1, -0.8, -0.4, 0, 0.4, 0.8, 1], [-1, -0.7, -0.3, 0.1, 0.5, 0.9, 1]
    grading = Grading([(p, q) for p in (-0.4, 0.4) for q in (-0.3, 0.5)], 0.4, 12, 0.35)
    mesh = grid(xs, ys, lambda p, q: 2 if abs(p) < 0.4 and -0.3 < q < 0.5 else 1, grading)
    return Model(mesh, 8, "x_min|x_max", (1 + x) / 2, ng.CF([1, 10]))


def notched_plate() -> Model:
    pen = occ.MoveTo(0.3, 0)
    plate = pen.Line(2.4).Arc(0.3, 90).Line(0.9).Arc(0.3, 90).Line(2.4).Arc(0.3, 90).Line(0.9).Arc(0.3, 90).Face()
    bores, notch = circle((0.7, 0.75), 0.25) + circle((1, 0.85), 0.15), occ.MoveTo(1.5, -0.2)
    plate.edges.name, bores.edges.name = "cooled", "bores"
    shape = plate - bores - circle((2.1, 1.6), 0.4) - notch.LineTo(2.1, -0.2).LineTo(1.8, 0.6).Close().Face()
    # The rounded corners are only weakly singular.
    for vertex in shape.vertices:
        vertex.hpref = 1 if abs(vertex.p.x - 1.55) < 1.05 else 0.3
    return Model(curved(shape, 13, 0.6, (10, 0.25)), 13, "bores", ng.CF(1), robin={"cooled": (0.5, 0)})


def drum() -> Model:
    skin = circle((0, 0), 1)
    skin.edges.name = "rim"
    mesh = curved(with_core(skin, circle((0, 0), 0.4)), 10, 0.7)
    diffusion, mass = (mesh.MaterialCF({"core": own}, default=1) for own in (2, 9))
    return Model(mesh, 10, "rim", diffusion=diffusion, mass=mass)


def cube() -> Model:
    lines = [0, 1 / 32, 1 / 8, 1 / 2, 7 / 8, 31 / 32, 1]
    mesh = MakeStructured3DMesh(hexes=True, nx=6, mapping=lambda *point: tuple(lines[round(6 * own)] for own in point))
    return Model(mesh, 6, source=1)


def coated_sphere() -> Model:
    ball, coat, core = (occ.Sphere((0, 0, 0), radius) for radius in (1, 0.5, 0.35))
    ball.faces.name = "surface"
    outer, shell = ball - coat, coat - core
    shell.solids.name, core.solids.name = "coat", "core"
    mesh = ng.Mesh(occ.OCCGeometry(occ.Glue([outer, shell, core])).GenerateMesh(maxh=0.6, curvaturesafety=1.5)).Curve(7)
    return Model(mesh, 7, "surface", z + x * y, mesh.MaterialCF({"coat": 0.2, "core": 20}, default=1))


ROWS: list[tuple[str, str, Callable[[], Model]]] = [
    ("nist/02-corner-270", "NIST's re-entrant corner", corner),
    ("nist/04-peak-sharp", "NIST's sharp peak", peak),
    ("nist/05-battery", "NIST's battery", battery),
    ("nist/06-layer-strong", "NIST's boundary layer", layer),
    ("nist/09-front-steep", "NIST's steep front", front),
    ("nist/11-kellogg", "Kellogg's checkerboard", kellogg),
    ("problems/round-inclusion", "A round inclusion", round_inclusion),
    ("problems/square-inclusion", "A square inclusion", square_inclusion),
    ("problems/notched-plate", "A notched plate", notched_plate),
    ("problems/eigen-two-material-drum", "8 eigenvalues of a drum of two materials", drum),
    ("problems/cube-torsion", "Torsion of a cube", cube),
    ("problems/coated-sphere", "A coated sphere", coated_sphere),
]


def finite_elements(make: Callable[[], Model], table: Array) -> Timed:
    ng.SetNumThreads(threads())
    ng.ngsglobals.msg_level = 0
    with ng.TaskManager():
        start = time.perf_counter()
        model = make()
        found: Any = solution(model) if model.mass is None else eigenvalues(model, len(table))
        seconds = time.perf_counter() - start
    return Timed(seconds, found(model.mesh(*table[:, :-1].T.copy())).ravel() if model.mass is None else found)


def check(table: Array, tolerance: float, output: str, theirs: Array) -> None:
    rows, right = csv.DictReader(output[: output.index("{")].splitlines()), table[:, -1]
    ours = np.array([float(row.get("u") or row["eigenvalue"]) for row in rows])
    for side, found in (("rflab", ours), ("NGSolve", theirs)):
        error = (abs(found - right) / (abs(right).max() if table.shape[1] > 1 else right)).max()
        assert error <= tolerance, f"{side} has the error {error:.1e}"


def cases(_: Path) -> Iterator[Case]:
    for name, work, make in ROWS:
        problem, values = HERE / f"{name}.toml", HERE / f"{name}.csv"
        table, tolerance = np.loadtxt(values, delimiter=",", skiprows=1, ndmin=2), tolerance_of(problem)
        task = ["solve", "--at", str(values)] if table.shape[1] > 1 else ["eigen", "--count", str(len(table))]
        yield Case(
            f"{work}, to {tolerance:.0e}".replace("e-0", "e-"),
            ["rflab", *task, str(problem), "--report", "/dev/stdout"],
            "NGSolve",
            partial(finite_elements, make, table),
            partial(check, table, tolerance),
            goal=2,
            group="Corners, layers and materials",
            seconds=reported_seconds,
        )


def tolerance_of(problem: Path) -> float:
    return float(tomllib.loads(problem.read_text())["method"]["tolerance"])
