"""Which methods are tried on a problem, cheapest first, until its bracket is settled."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from boundbench.problems.inputs import is_sparse
from boundbench.problems.problem import Problem
from boundbench.reference import conic, reductions
from boundbench.reference.best import SETTLED, Best, Iterate
from boundbench.reference.bracket import data_of
from boundbench.reference.coordinates import coordinate_descent
from boundbench.reference.hessians import Gram, Implicit, Orthogonal, column_squares
from boundbench.reference.interior import interior_point
from boundbench.reference.newton import newton
from boundbench.reference.ridge import is_radial
from boundbench.reference.working_set import band_size, rows_near_kink

Methods = Iterator[tuple[str, Iterator[Iterate]]]

FEW_COLUMNS = 200  # up to here a Hessian is cheaper than the passes that would avoid it
MOST_COLUMNS = 3000  # of a Hessian that is stored
_DENSE_COPY = 10**6  # numbers
_MOST_PASSES = 2000  # of coordinate descent
_SLOW_WORK = 4e9  # rows × columns × the lesser of them, for CVXPY and for QR factors


def search(problem: Problem) -> Best:
    return _first_to_settle(_any_problem, problem)


def _first_to_settle(methods: Callable[[Problem], Methods], problem: Problem) -> Best:
    # A method that breaks down only fails to improve the bracket.
    with np.errstate(all="ignore"):
        best = Best(problem)
        for name, iterates in methods(problem):
            if best.width <= SETTLED:
                break
            with suppress(ArithmeticError, np.linalg.LinAlgError):
                best.follow(name, iterates)
    return best


def _any_problem(problem: Problem) -> Methods:
    data = data_of(problem)
    if not data.weights.all():
        yield "", reductions.weighted_rows(problem, search)
    elif is_sparse(data.X) and not problem.domain.flat and _mostly_unused(problem):
        yield "", reductions.on_columns(problem, np.flatnonzero(column_squares(data)), search)
    elif is_radial(problem):
        yield from _radial(problem)
    else:
        if problem.penalty.radial and not problem.domain.flat:  # enough if the domain is inactive
            yield "", reductions.same_variables(reductions.enclosing_ball(problem), search)
        if data.dimension > FEW_COLUMNS:
            solve = partial(_first_to_settle, _few_columns)
            yield "column working set", reductions.steepest_columns(problem, solve, MOST_COLUMNS)
        else:
            yield from _few_columns(problem)


def _mostly_unused(problem: Problem) -> bool:
    return 0 < np.count_nonzero(column_squares(data_of(problem))) < problem.dimension / 2


def _radial(problem: Problem) -> Methods:
    data = data_of(problem)
    rows, columns = data.X.shape
    rank = min(rows, columns)
    large = rank > MOST_COLUMNS / 3
    if data.loss.shape != "kinked":
        if large or (is_sparse(data.X) and rank > FEW_COLUMNS):
            yield "Newton-CG", newton(problem, Implicit)
    elif large or (is_sparse(data.X) and rank > FEW_COLUMNS / 4):
        # Spend no more here than a direct method would.
        budget = min(rows * rank**2, _MOST_PASSES * (data.X.size + 10 * rows))
        yield "dual coordinate descent", coordinate_descent(problem, budget)
    if rank <= MOST_COLUMNS and columns > rows:
        solve = partial(_first_to_settle, _few_columns)
        yield "row space", reductions.in_row_space(problem, solve)
    if columns <= (FEW_COLUMNS if columns > rows else MOST_COLUMNS):
        yield from _few_columns(problem)


def _few_columns(problem: Problem) -> Methods:
    data = data_of(problem)
    if is_sparse(data.X) and data.size * data.dimension <= _DENSE_COPY and is_radial(problem):
        problem = reductions.with_rows(problem, data.X.toarray())
    if data.loss.shape == "kinked" and data.size > 8 * band_size(problem):
        solve = partial(_first_to_settle, _direct)
        yield "row working set", rows_near_kink(problem, solve)
    else:
        yield from _direct(problem)


def _direct(problem: Problem) -> Methods:
    data = data_of(problem)
    affordable = data.size * data.dimension * min(data.X.shape) <= _SLOW_WORK
    if data.loss.shape != "kinked":
        yield "Newton", newton(problem, Gram)
        if affordable:
            yield "Newton on a QR factor", newton(problem, Orthogonal)
    elif is_radial(problem):
        yield "interior point", interior_point(problem, Gram)
        if affordable:
            yield "interior point on a QR factor", interior_point(problem, Orthogonal)
    if affordable:
        yield "CVXPY", conic.whole(problem)
