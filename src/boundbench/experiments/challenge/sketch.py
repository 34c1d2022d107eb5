"""The points that picture a run on a problem of one or two dimensions."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from boundbench.problems.inputs import Indices, Vector
from boundbench.problems.objective import Objective
from boundbench.problems.problem import Problem
from boundbench.solvers.run import Run, run_solver
from boundbench.solvers.solver import StepRule

Sketch = dict[str, Vector]  # each part's rows of x and y

MOST_DIMENSIONS = 2
_MOST_ITERATES = 200
_SHORTEST_PIECE = 16  # a shorter line would be drawn with marks
_ANGLES = np.linspace(0, 2 * np.pi, 193)
_COMPASS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_COMPASS[-1] = _COMPASS[0]  # sin 2π is not quite 0, which would leave the outline of a box open


def sketch(run: Run, optimum: Vector) -> Sketch:
    """The parts of the picture, named as in its legend. The iterates are the points asked about."""
    problem, solver = run.problem, run.method
    with np.errstate(all="ignore"):
        kept, iterates = _stepped(run, solver) if isinstance(solver, StepRule) else _asked(run)
    if solver.oracle.online and problem.dimension == 1:
        best = np.array([[1, optimum[0]], [kept[-1] + 1, optimum[0]]])
        return {"best fixed point": best, "played": np.column_stack([kept + 1, iterates])}
    marks = {"iterates": iterates, "start": problem.start[None], "optimum": optimum[None]}
    if not solver.oracle.online:
        marks["output"] = run.point[None]
    played = problem.played(run.rounds)
    return (_on_a_line if problem.dimension == 1 else _in_the_plane)(played, marks)


def _thinned(count: int) -> Indices:
    """Which of so many iterates are drawn: the first ones, which move most, and some of all."""
    spread = [space(1, count, _MOST_ITERATES // 2) for space in (np.linspace, np.geomspace)]
    return (
        np.arange(count) if count <= _MOST_ITERATES else np.unique(np.rint(spread).astype(int)) - 1
    )


def _stepped(run: Run, solver: StepRule) -> tuple[Indices, Vector]:
    """The compiled loop asks Python for no gradient, so it is stopped at each iterate to draw."""
    from boundbench.solvers.descent.driver import Descent  # loads Numba

    rng, kept = np.random.default_rng(run.seed), _thinned(run.steps)
    descent, iterates = Descent(run.problem, solver, run.steps, rng, run.step_scale), []
    for count in np.diff(kept, prepend=0).tolist():
        descent.advance(count)
        iterates.append(descent.ledger.last.copy())
    return kept, np.array(iterates)


def _asked(run: Run) -> tuple[Indices, Vector]:
    asked: list[Vector] = []
    solver, watched = replace(run.method, compile=False), copy(run.problem)
    vars(watched)["objective"] = _watched(run.problem.objective, asked)
    run_solver(watched, solver, run.steps, run.seed, run.step_scale, run.params)
    kept = _thinned(len(asked) or 1)
    return kept, np.array(asked or [run.problem.start])[kept]


def _watched(objective: Objective, asked: list[Vector]) -> Objective:
    def noting(gradient: Callable[..., Vector]) -> Callable[..., Vector]:
        def noted(w: Vector, *rest: Any) -> Vector:
            asked.append(w.copy())
            return gradient(w, *rest)

        return noted

    watched = copy(objective)
    vars(watched).update(
        gradient=noting(objective.gradient),
        sample_gradient=noting(objective.sample_gradient),
        row=lambda index: _watched(objective.row(index), asked),
    )
    return watched


def _on_a_line(problem: Problem, marks: Sketch) -> Sketch:
    least = problem.value(marks["optimum"][0])

    def graph(points: Vector) -> Vector:
        return np.column_stack([points, [problem.value(w) - least for w in points]])

    seen = np.vstack(list(marks.values()))
    margin = 0.15 * np.ptp(seen)
    wanted = np.array([[seen.min() - margin], [seen.max() + margin]])
    ends = np.array([problem.project(end) for end in wanted])
    curve = graph(
        np.unique(np.append(np.linspace(ends[0], ends[1], 200), seen.clip(*ends)))[:, None]
    )
    walls = {
        f"wall {side}": np.array([[end[0], 0], [end[0], curve[:, 1].max()]])
        for side, end in enumerate(ends)
        if abs(end - wanted[side]) > 1e-9 * margin
    }
    return {"objective": curve, **walls, **{name: graph(w) for name, w in marks.items()}}


def _in_the_plane(problem: Problem, marks: Sketch) -> Sketch:
    """A convex function rises along every ray from its optimum, so bisection finds its levels."""
    centre, seen = marks["optimum"][0], np.vstack(list(marks.values()))
    reach = 3 * np.linalg.norm(seen - centre, axis=1).max()
    least, most = problem.value(centre), max(map(problem.value, seen))
    parts: Sketch = {}

    def is_known(w: Vector) -> bool:
        return problem.objective.holds_everywhere or problem.domain.contains(w)

    for share in (0.1, 0.4, 1.0):
        points = []
        for ray in reach * _COMPASS:
            low, high = 0.0, 1.0
            for _ in range(14):
                middle = (low + high) / 2
                w = centre + middle * ray
                below = is_known(w) and problem.value(w) < least + share * (most - least)
                low, high = (middle, high) if below else (low, middle)
            w = centre + high * ray
            points.append(w if high < 1 and is_known(w) else [np.nan, np.nan])
        # A level that leaves the picture falls into pieces.
        for piece in np.ma.clump_unmasked(np.ma.masked_invalid(np.array(points)[:, 0])):
            if len(points[piece]) > _SHORTEST_PIECE:
                parts[f"level {len(parts)}"] = np.array(points[piece])
    if problem.domain.bounded and 2 * reach > problem.constants.D:
        parts["wall 0"] = np.array([problem.domain.extreme(ray) for ray in _COMPASS])
    return parts | marks
