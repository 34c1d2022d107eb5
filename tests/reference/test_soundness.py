"""No bracket excludes f*. Each is checked by weak duality, written afresh in 100-digit decimals."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import boundbench as bb
from boundbench.problems import losses
from boundbench.problems.domains import DOMAINS, Ball
from boundbench.problems.penalties import PENALTIES
from boundbench.reference.bracket import balanced, bracket

ZERO, ONE = Decimal(0), Decimal(1)
exact = np.vectorize(lambda x: Decimal(float(x)), otypes=[object])


def entropy(b):
    return -sum((p * p.ln() for p in (b, 1 - b) if p), ZERO)


# A loss, and the height at z = 0 of its line of slope s (clipped to the slopes that it has).
LOSSES = {
    "hinge": (lambda z, y: max(ZERO, 1 - y * z), lambda s, y: -s * y),
    "squared_hinge": (lambda z, y: max(ZERO, 1 - y * z) ** 2, lambda s, y: -s * y - s * s / 4),
    "logistic": (
        lambda z, y: max(ZERO, -y * z) + (1 + (-abs(z)).exp()).ln(),
        lambda s, y: entropy(-s * y),
    ),
    "squared": (lambda z, y: (z - y) ** 2 / 2, lambda s, y: -s * y - s * s / 2),
    "absolute": (lambda z, y: abs(z - y), lambda s, y: -s * y),
}


def norm(w, order=2):
    return {1: sum(abs(w)), 2: (w @ w).sqrt(), np.inf: max(abs(w))}[order]


def project(w, name, radius):
    if name == "none":
        return w
    if name == "ball":
        return w * (radius / max(radius, norm(w)))
    if name == "box":
        return np.clip(w, -radius, radius)
    heights = w if name == "simplex" else abs(w)
    level = max((np.cumsum(sorted(heights, reverse=True)) - radius) / exact(range(1, w.size + 1)))
    if name == "simplex":
        return np.maximum(w - level, ZERO)
    return np.sign(w) * np.maximum(heights - max(level, ZERO), ZERO)


def greatest_gain(u, penalty, lam, ratio, domain):
    """The greatest u·w − penalty(w) on the domain, or a hair more."""
    name, radius = domain.name, Decimal(domain.radius)

    def support(v):
        return radius * (max(v) if name == "simplex" else norm(v, domain.dual_order))

    if penalty == "elastic_net":
        l1 = lam * ratio
        rest = u - (l1 if name == "simplex" else np.clip(u, -l1, l1))
        return greatest_gain(rest, "squared_l2", lam - l1, ratio, domain)
    if penalty == "squared_l2":
        w = project(u / lam, name, radius)
        return u @ w - lam * (w @ w) / 2
    if penalty == "l1":
        return support(u - (lam if name == "simplex" else np.clip(u, -lam, lam)))
    if penalty == "none":
        return support(u)
    low, high = Decimal("1e-40"), Decimal("1e40")
    for _ in range(150):
        t = (low * high).sqrt()
        low, high = (t, high) if t * norm(project(u / t, name, radius)) <= lam else (low, t)
    return support(u - low * project(u / low, name, radius))


def exactly_balanced(data, shares, slopes):
    """Slopes whose mean is 0, next to those that the proof balanced to rounding."""
    slopes = exact(balanced(data, slopes)[0])
    up, down = shares @ np.maximum(slopes, ZERO), shares @ np.maximum(-slopes, ZERO)
    return slopes * np.where(slopes > 0, min(up, down) / up, min(up, down) / down) if up else slopes


def least_squares(X, y, shares):
    """The optimum over all w, by Gram–Schmidt."""
    basis = []
    for column in (*X.T, y):
        rest = column
        for axis in basis:
            rest = rest - axis * (shares @ (axis * rest)) / (shares @ axis**2)
        if shares @ rest**2 > Decimal("1e-120") * (shares @ column**2):
            basis.append(rest)
    return shares @ rest**2 / 2


def exact_bracket(problem, point, dual):
    data, domain, penalty = problem.objective, problem.domain.inner, problem.penalty.name
    X = exact(data.X.toarray() if hasattr(data.X, "toarray") else data.X)
    y, shares, lam = exact(data.y), exact(data.weights), Decimal(problem.penalty.lam)
    ratio = Decimal(getattr(problem.penalty.inner, "l1_ratio", 0))
    if not data.weighted:
        shares = np.full(data.size, ONE / data.size)
    loss, height = LOSSES[data.loss.name]
    d, radius = problem.dimension - problem.free_intercept, Decimal(domain.radius)
    w, b = np.split(exact(point), [d])
    if domain.flat or norm(w, domain.order) > radius:
        w = w * (radius / norm(w, domain.order))
    sizes = {"none": 0, "l2": norm(w), "squared_l2": w @ w / 2, "l1": norm(w, 1)}
    sizes["elastic_net"] = ratio * sizes["l1"] + (1 - ratio) * sizes["squared_l2"]
    losses = np.array(list(map(loss, X @ np.append(w, b), y, strict=True)))
    upper = shares @ losses + lam * sizes[penalty]
    if not domain.bounded and penalty == "none":  # no dual point in floats is exactly feasible
        return least_squares(X, y, shares) if data.loss.name == "squared" else upper, upper
    slopes = np.clip(dual, *data.loss.slope_range(data.y))
    slopes = exactly_balanced(data, shares, slopes) if b.size else exact(slopes)
    u = -(shares * slopes) @ X[:, :d]
    heights = shares @ np.array(list(map(height, slopes, y, strict=True)))
    lower = ZERO
    if penalty in ("l1", "l2"):  # this holds on any domain
        lower = max(lower, heights * lam / max(lam, norm(u, 2 if penalty == "l2" else np.inf)))
    if domain.bounded or penalty not in ("l1", "l2"):
        lower = max(lower, heights - greatest_gain(u, penalty, lam, ratio, domain))
    return lower, upper


def assert_proved(problem, point, dual, lower, upper):
    with localcontext(prec=100):
        exact_lower, exact_upper = exact_bracket(problem, point, dual)
    assert Decimal(lower) <= exact_lower and exact_upper <= Decimal(upper)


@st.composite
def awkward_problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, columns = rng.integers(2, 8, size=2)
    X = rng.normal(size=(rows, columns))
    if draw(st.booleans()):
        X[:, 0] = rng.integers(2)  # a constant column
    if draw(st.booleans()):
        X[-1] = X[0]
    X *= 10.0 ** rng.integers(-8, 9, size=rng.choice([1, columns]))
    loss, penalty = rng.choice(list(LOSSES)), rng.choice(list(PENALTIES))
    y = rng.normal(size=rows) * 10.0 ** rng.integers(-8, 9)
    y = y if loss in ("squared", "absolute") else y > y.mean()
    domain, weights = rng.choice(list(DOMAINS)), rng.integers(3, size=rows)
    weights[[y.argmin(), y.argmax()]] = 1
    if (domain, loss, penalty) == ("none", "logistic", "none"):  # it may have no optimum
        X, y, weights = np.vstack([X, X]), np.append(y, ~y), np.append(weights, 2 * weights)
    return bb.Problem(
        csr_array(X) if draw(st.booleans()) else X,
        y,
        loss=loss,
        penalty=penalty,
        lam=None if penalty == "none" else 10.0 ** rng.integers(-6, 2),
        l1_ratio=rng.random() if penalty == "elastic_net" else None,
        domain=domain,
        radius="auto" if domain == "none" else 10.0 ** rng.uniform(-8, 8),
        intercept=draw(st.sampled_from([False, True, True, "penalised"])),
        weights=weights if draw(st.booleans()) else None,
    )


@settings(max_examples=150)
@given(awkward_problems())
def test_a_certified_bracket_holds_exactly(problem):
    found = bb.certify(problem)
    if found.covers:
        problem = problem.replace(domain=Ball(found.covers))
    assert_proved(problem, found.point, found.dual, found.lower, found.upper)


@settings(max_examples=150)
@given(awkward_problems(), st.integers(0, 2**32))
def test_any_points_give_a_bracket_that_holds_exactly(problem, seed):
    rng = np.random.default_rng(seed)
    point = problem.project(rng.normal(size=problem.dimension) * min(problem.domain.radius, 1e8))
    dual = rng.normal(size=problem.objective.size) * 10.0 ** rng.integers(-8, 2)
    assert_proved(problem, point, dual, *bracket(problem, point, dual))


@pytest.mark.parametrize("seed", range(10))
def test_sums_that_cancel_lose_nothing(seed):
    """Plain sums would be wrong here in the eighth digit, on either side."""
    rng = np.random.default_rng(seed)
    X = 1e8 + rng.normal(size=(50, 2))
    problem = bb.Problem(X, X @ [1, -1] + rng.normal(size=50), loss="squared", radius=0.5)
    found = bb.certify(problem)
    assert_proved(problem, found.point, found.dual, found.lower, found.upper)
    with localcontext(prec=100):
        lower, upper = map(float, exact_bracket(problem, found.point, found.dual))
    assert (found.lower, found.upper) == pytest.approx((lower, upper), rel=1e-13)


def test_a_bracket_that_cannot_close_is_wide_and_true():
    """Times this radius, the rounding of the dual point alone outweighs the optimum."""
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 3)), rng.normal(size=20)
    found = bb.certify(bb.Problem(X, y, loss="squared", radius=1e30))
    assert found.lower == 0
    assert found.upper == pytest.approx(np.linalg.lstsq(X, y)[1][0] / 40, rel=1e-12)


@pytest.mark.parametrize("loss", losses.LOSSES.values(), ids=losses.LOSSES)
def test_each_loss_is_what_the_proof_assumes(loss):
    z = np.arange(-40, 41) / 4
    for label in (-1, 1) if loss.classifies else (-3, 0, 1024):
        y = np.full(z.size, float(label))
        assert (loss.value(z, y) >= 0).all() and not loss.conjugate(0 * z, y).any()
        if loss.classifies:
            assert (np.diff(loss.value(y * z, y)) <= 0).all()
        else:  # so that targets may be measured from their mean
            assert loss.value(z + y, y) == pytest.approx(loss.value(z, 0 * y))
            assert not loss.value(y, y).any()
