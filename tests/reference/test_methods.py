"""Every kind and shape of problem gets a narrow bracket, by the method meant for it."""

import pickle
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

import boundbench as bb
from boundbench.problems.domains import BOUNDED
from boundbench.problems.losses import LOSSES
from boundbench.problems.penalties import PENALTIES
from boundbench.reference import working_columns
from boundbench.reference.certificates import recheck
from boundbench.reference.newton import QuadraticModel
from boundbench.reference.search import ROUTES, search


def make(rows, columns, loss, penalty="none", density=None, **settings):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)) / columns**0.5
    if density:
        X = random_array((rows, columns), density=density, rng=rng, format="csr")
    y = X @ rng.normal(size=columns) + 0.5 * rng.normal(size=rows)
    y = y > 0 if LOSSES[loss].classifies else y
    lam = None if penalty == "none" else 0.01
    return bb.Problem(X, y, loss=loss, penalty=penalty, lam=lam, **settings)


def assert_narrow(problem, reference):
    assert 0 <= reference.upper - reference.lower <= 1e-7 * reference.upper
    assert problem.domain.contains(reference.point)
    assert problem.value(reference.point) == pytest.approx(reference.upper, rel=1e-11)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("domain", BOUNDED)
def test_every_combination(loss, penalty, domain):
    weights = np.arange(60) % 3
    for radius, settings in ((0.3, {}), (30, {"density": 0.6, "weights": weights})):
        problem = make(60, 4, loss, penalty, domain=domain, radius=radius, **settings)
        assert_narrow(problem, bb.certify(problem))


@pytest.mark.parametrize(
    ("method", "shape", "settings"),
    [
        ("row working set", (6000, 5, "hinge"), {"radius": 0.5}),
        ("row working set", (6000, 5, "hinge", "l2"), {"density": 0.5, "radius": 50}),
        ("row working set", (6000, 5, "absolute", "l1"), {"domain": "box", "radius": 0.5}),
        ("row space", (30, 500, "hinge", "l2"), {"radius": 1}),
        ("row space", (30, 500, "logistic", "squared_l2"), {"density": 0.2, "radius": 50}),
        ("dual coordinate descent", (400, 900, "hinge", "l2"), {"density": 0.02, "radius": 50}),
        ("dual coordinate descent", (400, 900, "absolute"), {"density": 0.02, "radius": 2}),
        ("Newton-CG", (400, 900, "logistic", "l2"), {"density": 0.02, "radius": 2}),
        ("Newton", (40, 5000, "squared", "l2"), {"density": 0.001, "radius": 2}),
        ("column working set", (100, 300, "logistic", "l1"), {"radius": 5}),
        ("column working set", (100, 300, "squared", "elastic_net"), {"radius": 0.5}),
        ("column working set", (9000, 5, "squared_hinge", "l1"), {}),
        ("coordinate descent", (400, 900, "squared", "l1"), {"density": 0.1}),
        ("coordinate descent", (400, 900, "logistic", "elastic_net"), {"density": 0.1}),
        ("Newton-CG", (15_001, 60, "logistic", "squared_l2"), {}),
        ("proximal gradient", (100, 300, "squared", "l2"), {"domain": "simplex", "radius": 3}),
        ("", (100, 300, "hinge", "l1"), {"density": 0.1, "radius": 50}),
    ],
)
@pytest.mark.parametrize("intercept", [False, True])
def test_each_reduction(method, shape, settings, intercept):
    problem = make(*shape, intercept=intercept, **settings)
    reference = bb.certify(problem)
    assert method in reference.method
    assert_narrow(problem, reference)


@pytest.mark.parametrize("loss", ["squared", "logistic", "squared_hinge"])
@pytest.mark.parametrize("penalty", ["l1", "elastic_net"])
@pytest.mark.parametrize("density", [None, 0.3])
def test_sparse_optima_are_cvxpys_with_exact_zeros(loss, penalty, density):
    weights = 1 + np.arange(80) % 3
    problem = make(80, 120, loss, penalty, density, weights=weights, intercept=True)
    data, w, b = problem.objective, cp.Variable(120), cp.Variable()
    value = weights / weights.sum() @ data.loss.expression(cp, data.given @ w + b, data.y)
    value += 0.01 * (cp.norm1(w) if penalty == "l1" else cp.norm1(w) / 2 + cp.sum_squares(w) / 4)
    optimum = cp.Problem(cp.Minimize(value)).solve("CLARABEL", tol_gap_abs=1e-11, tol_gap_rel=1e-11)
    found = problem.reference
    assert (found.lower, found.upper) == pytest.approx((optimum, optimum), rel=1e-7)
    assert np.array_equal(found.point[:-1] != 0, np.abs(w.value) > 1e-6)
    assert 0 < np.count_nonzero(found.point[:-1]) < 120


@pytest.mark.parametrize("penalty", ["none", "l1", "squared_l2"])
def test_an_automatic_radius_leaves_nothing_to_solve_or_hash(monkeypatch, penalty):
    problem = make(200, 5, "logistic", penalty, intercept=True)
    monkeypatch.delattr("boundbench.reference.certify.search")
    reference = bb.certify(problem)
    assert_narrow(problem, reference)
    assert "key" not in vars(problem.objective)
    recheck(problem, pickle.loads(pickle.dumps(reference)))


@pytest.mark.parametrize("upper", [1e300, np.inf])
def test_a_loose_upper_end_holds_but_excuses_no_false_lower_end(upper):
    problem = make(50, 2, "squared", radius=1)
    loose = replace(problem.reference, upper=upper)
    recheck(problem, loose)
    with pytest.raises(bb.InputError, match="lower end"):
        recheck(problem, replace(loose, lower=2 * loose.lower))


def test_a_far_point_excuses_no_false_lower_end():
    problem = make(50, 2, "squared", "squared_l2", radius=1e30, intercept=True)
    far = replace(problem.reference, point=np.array([1e20, 0, 1e40]), upper=1e90)
    recheck(problem, far)
    with pytest.raises(bb.InputError, match="lower end"):
        recheck(problem, replace(far, lower=1.000001 * far.lower))


@pytest.mark.parametrize("rounds", [None, 45, 70])
def test_a_reference_never_takes_the_key_of_changed_data(rounds):
    X = np.random.default_rng(0).normal(size=(50, 2))
    reference = bb.certify(bb.Problem(X, X[:, 0] ** 2, loss="squared"), rounds)
    X[40, 1] += 1
    with pytest.raises(bb.InputError, match="X has changed"):
        _ = reference.problem_key


@pytest.mark.parametrize("penalty", ["l1", "squared_l2"])
def test_a_good_start_saves_steps_and_a_bad_one_does_no_harm(monkeypatch, penalty):
    problem, steps = make(3000, 40, "logistic", penalty, domain="none", intercept=True), []
    step = QuadraticModel.step
    monkeypatch.setattr(QuadraticModel, "step", lambda *args: steps.append(1) or step(*args))
    cold = bb.certify(problem)
    assert len(steps) > 1
    steps.clear()
    assert_narrow(problem, bb.certify(problem, start=cold.point))
    assert len(steps) == 1
    assert_narrow(problem, bb.certify(problem, start=np.full(41, 1e9)))


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize(("loss", "penalty"), [("hinge", "l1"), ("absolute", "elastic_net")])
def test_a_linear_program_too_large_for_cvxpy(monkeypatch, loss, penalty, intercept):
    for limit in ("MOST_COLUMNS", "_MOST_CONIC_COLUMNS"):
        monkeypatch.setattr(f"boundbench.reference.search.{limit}", 0)
    monkeypatch.setattr("boundbench.reference.search.proximal_gradient", lambda problem: [])
    monkeypatch.setattr(cp.Problem, "solve", None)
    monkeypatch.setattr("boundbench.reference.search._MOST_CONIC_NUMBERS", 0)
    problem = make(100, 250, loss, penalty, 0.1, intercept=intercept)
    assert problem.reference.method == "primal-dual hybrid gradient"
    assert_narrow(problem, problem.reference)


@pytest.mark.parametrize("domain", ["ball", "none"])
def test_a_large_linear_program_spends_its_budget_once(monkeypatch, domain):
    calls = []
    for limit in ("MOST_COLUMNS", "_MOST_CONIC_COLUMNS", "_MOST_CONIC_NUMBERS"):
        monkeypatch.setattr(f"boundbench.reference.search.{limit}", 0)
    monkeypatch.setattr(
        "boundbench.reference.search.proximal_gradient", lambda _: calls.append(1) or []
    )
    monkeypatch.setattr("boundbench.reference.primal_dual._MOST_STEPS", 100)
    problem = make(100, 250, "hinge", "l1", 0.1, domain=domain, intercept=True)
    assert 0 < problem.reference.lower < 0.9999 * problem.reference.upper
    assert len(calls) == 1
    recheck(problem, problem.reference)


@pytest.mark.parametrize("lam", [1, 100])
@pytest.mark.parametrize("loss", ["hinge", "absolute"])
def test_a_search_ends_when_every_row_is_set_aside(loss, lam):
    """Under a strong ridge all slopes reach their limits before the intercept has balanced them."""
    rng = np.random.default_rng(0)
    X = random_array((101, 80), density=0.05, rng=rng, format="csr")
    y = rng.random(101) < 0.3 if loss == "hinge" else rng.normal(size=101)
    problem = bb.Problem(X, y, loss=loss, penalty="squared_l2", lam=lam, intercept=True)
    assert_narrow(problem, problem.reference)


@pytest.mark.parametrize("lam", [0, 0.1])
@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_with_no_domain_one_class_costs_nothing(loss, lam):
    settings = {"loss": loss, "penalty": "l1", "lam": lam, "intercept": True, "domain": "none"}
    problem = bb.Problem([[1], [-1], [2]], [1, 1, 0], **settings)
    found = bb.certify(problem, rounds=2)
    assert found.lower == 0 and found.upper < 1e-15 and found.covers is None
    recheck(problem, found)


def test_a_working_set_grows_when_rows_change_sides(monkeypatch):
    problem = make(6000, 5, "hinge", radius=50)
    monkeypatch.setattr(
        "boundbench.reference.working_rows._smoothed_optimum", lambda *_: np.arange(5.0)
    )
    assert_narrow(problem, bb.certify(problem))


@pytest.mark.parametrize("rounds", [1, 7, 40, 95])
def test_rounds_give_the_best_fixed_point_on_the_rows_played(rounds):
    problem = make(40, 3, "hinge", "l2", radius=2)
    played = np.arange(rounds) % 40
    X, y, w = problem.objective.X[played], problem.objective.y[played], cp.Variable(3)
    value = cp.mean(cp.pos(1 - cp.multiply(y, X @ w))) + 0.01 * cp.norm(w)
    optimum = cp.Problem(cp.Minimize(value), [cp.norm(w) <= 2]).solve("CLARABEL")
    reference = bb.certify(problem, rounds)
    assert (reference.lower, reference.upper) == pytest.approx((optimum, optimum), abs=1e-7)
    assert (reference.rounds, reference.problem_key) == (rounds, problem.played(rounds).key)


@pytest.mark.parametrize("rounds", [0, -1, 2.5, "ten"])
def test_bad_rounds(rounds):
    with pytest.raises(bb.InputError, match="rounds must be a whole number"):
        bb.certify(make(10, 2, "hinge", radius=1), rounds)


def test_a_solver_that_gives_up_leaves_a_wide_bracket(monkeypatch):
    problem = make(60, 4, "hinge", "l1", domain="simplex", radius=5)
    narrow = bb.certify(problem)

    def give_up(*args, **settings):
        raise cp.SolverError

    monkeypatch.setattr(cp.Problem, "solve", give_up)
    wide = bb.certify(problem)
    assert wide.lower < narrow.lower <= narrow.upper < wide.upper


def test_the_same_problem_gives_the_same_bytes():
    first, second = (bb.certify(make(400, 900, "hinge", "l2", 0.02, radius=50)) for _ in range(2))
    assert first.dual.tobytes() == second.dual.tobytes() and first.lower == second.lower


@pytest.mark.parametrize(("loss", "density"), [("hinge", 0), ("logistic", 0), ("hinge", 0.01)])
def test_work_space_is_smaller_than_the_data(loss, density):
    shape = (10_000, 7500) if density else (100_000, 50)
    problem = make(*shape, loss, "squared_l2", density, radius=50)
    bb.certify(problem)  # compiling allocates too
    tracemalloc.start()
    bb.certify(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    X = problem.objective.X
    assert peak < (X.data.nbytes if isinstance(X, csr_array) else X.nbytes)


def test_common_problems_do_not_import_cvxpy():
    program = """
import sys, boundbench as bb
data = bb.generate("svm", rows=1000, features=5, noise=0.05)
for loss in ("hinge", "logistic", "squared"):
    bb.certify(bb.Problem(data.X, data.y, loss=loss, penalty="l2", lam=0.01), rounds=1500)
sys.exit("cvxpy" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("loss", ["squared", "logistic"])
@pytest.mark.parametrize("storage", [{}, {"density": 0.1}])
def test_descent_on_a_few_columns_that_are_transposed_when_needed(loss, storage, monkeypatch):
    problem = make(400, 900, loss, "l1", **storage)
    whole = search(problem)
    monkeypatch.setattr(working_columns, "_CACHED_NUMBERS", 0)
    monkeypatch.setattr(working_columns, "_SPARE", 2)
    monkeypatch.setattr(working_columns.DescentSet, "least", 5)
    descent = next(route for route in ROUTES if route.name == "coordinate descent")
    sliced = search(problem, routes=[descent._replace(applies=lambda case: True)])
    assert sliced.method == "coordinate descent"
    assert sliced.lower == pytest.approx(whole.upper, rel=1e-8)
