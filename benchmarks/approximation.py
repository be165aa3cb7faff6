"""Worst-case errors of random features (RFM Theorems 2.3 to 3.4), beside NumPy."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import Case
from numpy_features import Array, worst_cases

SOBOLEV = {"measure": "sobolev", "s": 3.0}
ANALYTIC = {"measure": "exponential", "kappa": 2.0, "a": 1.0}
GAUSSIAN = {"measure": "exponential", "kappa": 0.5, "a": 2.0}
UNIFORM = {"measure": "uniform", "band": 4.0}


def cube(dim: int, measure: dict[str, Any], edges: list[float], order: int, degree: int) -> dict[str, Any]:
    return {"dim": dim, "measure": measure, "resolution": {"edges": edges, "order": order, "degree": degree}}


def job(model: dict[str, Any], theta: float, sizes: list[int], draws: int, oversampling: float = 1) -> dict[str, Any]:
    return {"model": model, "theta": theta, "sizes": sizes, "draws": draws, "oversampling": oversampling}


JOBS = {
    "circle, 65 modes, 400 draws": job({"order": 4.0, "highest": 32}, 0, [16], 400),
    "circle, 257 modes, M = 8 to 64, 40 draws": job({"order": 4.0, "highest": 128}, 0.5, [8, 16, 32, 64], 10),
    "Sobolev, d = 1, M = 8 to 64, 24 draws": job(
        cube(1, SOBOLEV, [0, 1, 2, *range(4, 401, 4)], 12, 460), 1 / 3, [8, 16, 32, 64], 6
    ),
    "bandlimited, d = 1, M = 4 to 14, 600 draws": job(
        cube(1, UNIFORM, [0, 1, 2, 3, 3.7, 4], 12, 30), 0.5, [4, 9, 14], 200
    ),
    "Sobolev, d = 2, M = 36 and 144, 4 draws": job(
        cube(2, SOBOLEV, [0, 1, 2, *range(4, 33, 4)], 7, 48), 1 / 3, [36, 144], 2
    ),
    "analytic, d = 2, M = 21 to 171, 12 draws": job(
        cube(2, ANALYTIC, [0, 0.5, *range(2, 17, 2)], 6, 32), 0.5, [21, 78, 171], 4
    ),
    "Gaussian, d = 3, M = 20 to 165, 12 draws": job(
        cube(3, GAUSSIAN, [0, 1.5, 3, 4.5, 6, 7.5], 4, 14), 0.5, [20, 84, 165], 4
    ),
    "bandlimited, d = 2, N = 41 000, 2 draws": job(cube(2, UNIFORM, [0, 2, 3.5, 4], 10, 28), 0.5, [140], 2, 10),
}
LARGE = job(cube(2, UNIFORM, [0, 4], 20, 20), 0.5, [40], 2, 400)


def agree(output: str, theirs: Array) -> None:
    """The two sides draw different features, so their means agree only as far as draws do."""
    gaps = np.abs((np.array(json.loads(output)) - theirs).mean(0))
    assert np.all(gaps < [0.2, 0.2, 0.4]), f"the mean logarithms differ by {gaps}"


def cases(_scratch: Path) -> Iterator[Case]:
    for work, each in JOBS.items():
        command = ["examples/worst_case", json.dumps(each)]
        yield Case(work, command, "NumPy", partial(worst_cases, each), agree, goal=2, group="RFM approximation")
    yield Case("bandlimited, d = 2, N = 414 000, 2 draws", ["examples/worst_case", json.dumps(LARGE)])
