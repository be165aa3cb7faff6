"""`approximate --exact`, against the normal equations in python-flint on Gauss rules that end at the kinks."""

import csv
import itertools
from collections.abc import Callable, Iterator
from functools import partial
from math import prod
from pathlib import Path

from flint import arb, arb_mat, ctx

from harness import ROOT, Case, threads

DATA = ROOT / "crates" / "approximation" / "tests" / "data"
NUMBERS = ("error_l2", "error_h1", "coefficient_norm")


def pole(x: arb) -> list[arb]:
    return [1 / (2 + x), -1 / (2 + x) ** 2]


def kink(x: arb) -> list[arb]:
    return [abs(x - 0.25), arb(1 if x > 0.25 else -1)]


def square(x: arb, y: arb) -> list[arb]:
    growth, (sin, cos), inverse = (x / 2).exp(), (2 * x + y).sin_cos(), 1 / (4 + x + y / 2)
    return [growth * sin + inverse, growth * (sin / 2 + 2 * cos) - inverse**2, growth * cos - inverse**2 / 2]


# Each target's value and gradient, the ends of its panels, and the bits and Gauss order of the references' two runs.
TARGETS: dict[str, tuple[Callable[..., list[arb]], list[float], list[tuple[int, int]]]] = {
    "pole": (pole, [-1, 1], [(1100, 150), (1500, 190)]),
    "kink": (kink, [-1, 0.25, 1], [(1100, 150), (1500, 190)]),
    "square": (square, [-1, 1], [(300, 32), (400, 40)]),
}


def read(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def solve(name: str, dim: int, bits: int, order: int) -> list[float]:
    ctx.prec, ctx.threads = bits, threads()
    target, edges, _ = TARGETS[name]
    gauss = [arb.legendre_p_root(order, k, weight=True) for k in range(order)]
    line = [((a + b + (b - a) * t) / 2, (b - a) * w / 2) for a, b in itertools.pairwise(edges) for t, w in gauss]
    nodes = list(itertools.product(line, repeat=dim))
    points, roots = [[x for x, _ in node] for node in nodes], [arb(prod(w for _, w in node)).sqrt() for node in nodes]
    values, slopes, frequencies = [], [], []
    for feature in read(DATA / f"{name}.features.csv"):
        k = [arb(feature[f"k{axis + 1}"]) for axis in range(dim)]
        phases = (arb_mat(points) * arb_mat(dim, 1, k)).entries()
        if "bias" in feature:
            tanh = [(phase + arb(feature["bias"])).tanh() for phase in phases]
            pairs = [(tanh, [1 - t * t for t in tanh])]
        else:
            sin, cos = map(list, zip(*(phase.sin_cos() for phase in phases), strict=True))
            pairs = [(cos, [-s for s in sin]), (sin, cos)]
        for value, slope in pairs:
            values.append([(v * root).mid() for v, root in zip(value, roots, strict=True)])
            slopes.append([(s * root).mid() for s, root in zip(slope, roots, strict=True)])
            frequencies.append(k)
    jets = [[part * root for part in target(*x)] for x, root in zip(points, roots, strict=True)]
    data = [arb_mat([list(row)]) for row in zip(*jets, strict=True)]
    a, b = arb_mat(values), arb_mat(slopes)
    alpha = (a * a.transpose()).solve(a * data[0].transpose(), algorithm="approx").entries()
    errors = [data[0] - arb_mat([alpha]) * a]
    for axis in range(dim):
        errors.append(data[1 + axis] - arb_mat([[c * k[axis] for c, k in zip(alpha, frequencies, strict=True)]]) * b)
    squares = [(error * error.transpose())[0, 0].mid() for error in errors]
    return [float(arb(own).sqrt()) for own in (squares[0], sum(squares), sum(c * c for c in alpha))]


def with_flint(name: str, dim: int) -> list[list[float]]:
    """Like the command, the peer confirms its digits by a second run. It gives no maximum and no condition number."""
    return [solve(name, dim, bits, order) for bits, order in TARGETS[name][2]]


def check(output: str, theirs: list[list[float]]) -> None:
    ours = next(csv.DictReader(output.splitlines()))
    worst = max(abs(float(ours[key]) / value - 1) for run in theirs for key, value in zip(NUMBERS, run, strict=True))
    assert worst < 1e-6, f"the numbers differ by {worst}"


def cases(scratch: Path) -> Iterator[Case]:
    for case in read(DATA / "cases.csv"):
        name, dim = case["name"], case["dim"]
        options = ["--dim", dim, "--activation", case["activation"], "--features", str(DATA / f"{name}.features.csv")]
        command = ["rflab", "approximate", case["formula"], "--exact", *options]
        work = f"`approximate --exact`, {name}, {case['activation']}, d = {dim}"
        yield Case(
            work, command, "python-flint", partial(with_flint, name, int(dim)), check, goal=10 if dim == "1" else 2
        )
