"""Meshes for NGSolve that are made by hand: grids that shrink geometrically towards singular points."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import ngsolve as ng
from netgen import meshing

Point = tuple[float, float]
SIDES = ("x_min", "x_max", "y_min", "y_max", "inner")


@dataclass(frozen=True)
class Grading:
    """The cells in the square of this half-width about each tip become wedges, each cut into so many rings."""

    tips: Sequence[Point] = ()
    half_width: float = 0
    rings: int = 0
    ratio: float = 0

    def pieces(self, cell: list[Point]) -> Iterator[list[Point]]:
        """The cell itself, or the pieces of the wedges from its edges on the rim of such a square."""
        middle = [(a + b) / 2 for a, b in zip(cell[0], cell[2], strict=True)]
        tips = [(x, y) for x, y in self.tips if max(abs(middle[0] - x), abs(middle[1] - y)) < self.half_width]
        if not tips:
            yield cell
            return
        (x, y), rim = tips[0], 0.999 * self.half_width
        for a, b in edges(cell):
            if min(abs(a[0] - x), abs(b[0] - x)) > rim or min(abs(a[1] - y), abs(b[1] - y)) > rim:
                scales = [self.ratio**ring for ring in range(1, self.rings + 1)]
                left, right = ([(p, q), *((x + s * (p - x), y + s * (q - y)) for s in scales)] for p, q in (a, b))
                yield from ([left[k], right[k], right[k + 1], left[k + 1]] for k in range(self.rings))
                yield [left[-1], right[-1], (x, y)]


def edges(polygon: list[Point]) -> Iterator[tuple[Point, Point]]:
    return pairwise([*polygon, polygon[0]])


def grid(xs: Sequence[float], ys: Sequence[float], material: Callable[[float, float], int], grading: Grading) -> Any:
    """Materials count from 1, and 0 is outside. The boundary has the names in `SIDES`."""
    mesh, numbers, open_edges = meshing.Mesh(dim=2), dict[Point, Any](), set[tuple[Point, Point]]()
    cells = [
        (material((left + right) / 2, (low + high) / 2), [(left, low), (right, low), (right, high), (left, high)])
        for left, right in pairwise(xs)
        for low, high in pairwise(ys)
    ]
    for number in range(max(own for own, _ in cells)):
        mesh.AddRegion(f"material{number + 1}", dim=2)
    for side in SIDES:
        mesh.AddRegion(side, dim=1)
    for number, cell in cells:
        for piece in grading.pieces(cell) if number else ():
            for vertex in piece:
                if vertex not in numbers:
                    numbers[vertex] = mesh.Add(meshing.MeshPoint(meshing.Pnt(*vertex, 0)))
            mesh.Add(meshing.Element2D(number, [numbers[vertex] for vertex in piece]))
            open_edges.update(edges(piece))
    levels = [(0, xs[0]), (0, xs[-1]), (1, ys[0]), (1, ys[-1])]
    for a, b in sorted(open_edges - {(b, a) for a, b in open_edges}):
        on = (place for place, (axis, level) in enumerate(levels) if a[axis] == b[axis] == level)
        mesh.Add(meshing.Element1D([numbers[a], numbers[b]], index=1 + next(on, len(levels))))
    return ng.Mesh(mesh)
