import numpy as np
import pytest
from scipy.sparse import csr_array

import boundbench as bb
from boundbench.problems.losses import LOSSES
from boundbench.problems.penalties import PENALTIES
from boundbench.reference.radius import constraint_binds

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
NOISY = X @ [1, -2, 0.5] + rng.normal(size=200)


@pytest.mark.parametrize(("domain", "radius"), [("ball", 10), ("box", 8), ("l1_ball", 14)])
@pytest.mark.parametrize("loss", ["squared", "absolute"])
@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
def test_twice_the_optimum_in_the_norm_of_the_domain(domain, radius, loss, scale):
    problem = bb.Problem(X / scale, X @ [3, -4, 0], loss=loss, domain=domain)
    assert problem.domain.radius == pytest.approx(radius * scale, rel=1e-12)


def test_it_rounds_up_to_two_digits():
    assert bb.Problem(X, X @ [0.611, 0, 0], loss="squared").domain.radius == 1.3


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("penalty", PENALTIES)
def test_it_holds_the_optimum_of_a_far_larger_ball(loss, penalty):
    y = NOISY > 0 if LOSSES[loss].classifies else NOISY
    settings = {"loss": loss, "penalty": penalty, "lam": None if penalty == "none" else 0.01}
    norm = np.linalg.norm(bb.certify(bb.Problem(X, y, radius=1000, **settings)).point)
    assert 1.999 * norm <= bb.Problem(X, y, **settings).domain.radius <= 2.2 * norm


@pytest.mark.parametrize("penalty", ["l2", "l1"])
@pytest.mark.parametrize("loss", ["hinge", "logistic"])
def test_one_when_the_optimum_is_zero(loss, penalty):
    assert bb.Problem(X, NOISY > 0, loss=loss, penalty=penalty, lam=5).domain.radius == 1


def test_the_least_of_many_hinge_optima():
    assert bb.Problem([[0.25], [-1], [3]], [1, -1, 1], loss="hinge").domain.radius == 8


@pytest.mark.parametrize("store", [np.array, csr_array])
def test_repeated_rows_of_wide_data_add_no_direction(store):
    wide, y = X.T[[0, 1, 0]], [1, 2, 3]
    least = np.linalg.norm(np.linalg.lstsq(wide, y)[0])
    assert 2 * least <= bb.Problem(store(wide), y, loss="squared").domain.radius <= 2.2 * least


def test_numbers_whose_squares_vanish():
    with pytest.raises(bb.InputError, match="scale the data, or give a radius"):
        bb.Problem(X * 1e-200, NOISY * 1e-100, loss="squared")


def flagged():
    """Noisy rows, and a feature that only five positive ones have."""
    return np.column_stack([X, np.isin(np.arange(200), np.argsort(NOISY)[110:115])]), NOISY > -0.5


@pytest.mark.parametrize("data", [(X, X[:, 0] > 0), (X.T, [0, 1, 1]), flagged()])
def test_no_finite_optimum_is_said_so(data):
    with pytest.raises(bb.InputError, match=r"no finite optimum.*Give a number for `radius`"):
        bb.Problem(*data, loss="logistic")
    for loss in ("hinge", "squared_hinge"):  # these reach 0
        assert bb.Problem(*data, loss=loss).domain.radius < 1e4


@pytest.mark.parametrize(("radius", "binds"), [(0.5, True), ("auto", False), (50, False)])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_whether_the_constraint_binds(loss, radius, binds):
    problem = bb.Problem(*flagged(), loss=loss, radius=radius)
    assert constraint_binds(problem, bb.certify(problem)) is binds
