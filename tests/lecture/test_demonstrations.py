import copy
import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Lasso

import boundbench as bb
from boundbench.experiments.demonstrations.knapsack import Knapsack
from boundbench.experiments.demonstrations.run import check, measure
from boundbench.report.demonstrations.section import sections
from boundbench.report.document import Figure
from boundbench.results.judge_demonstrations import judge, recheck
from boundbench.study.demonstrations import DemonstrationsSpec

SPEC = DemonstrationsSpec(
    convexity=None,
    ellipsoid={"features": [2, 12], "accuracies": [0.1, "1e-5"]},
    knapsack={"starts": 20},
    linear_system=None,
    log_sum_exp={"features": 3},
    separability={"data": ["apart", "noisy"]},
    sparsity={"data": "noisy", "loss": "squared"},
)
SEEDS = st.integers(0, 10**6)


@pytest.fixture(scope="module")
def datasets():
    return {
        "apart": bb.generate("svm", rows=300, features=5, margin=0.1, noise=0),
        "noisy": bb.generate("majority", rows=300, features=12, voters=3, noise=0.1),
    }


@pytest.fixture(scope="module")
def tables(datasets):
    check(SPEC, datasets)
    return json.loads(json.dumps(measure(SPEC, datasets, 0), allow_nan=False))


def test_a_bare_key_runs_and_an_absent_one_stays_absent():
    spec = DemonstrationsSpec.model_validate({"log_sum_exp": None})
    assert DemonstrationsSpec.model_validate(spec.model_dump()) == spec
    assert list(measure(spec, {}, 0)) == ["log_sum_exp"]


def test_every_claim_holds_but_those_built_to_fail(tables):
    verdicts = judge(tables, 1e-9)
    assert not any(verdict.alarming for verdict in verdicts)
    assert sum(verdict.control for verdict in verdicts) == 3
    assert {v.subject: v.verdict for v in verdicts if v.verdict != "holds" and not v.control} == {
        "knapsack / gd": "premise_failed",
        "linear_system / radius=0.5": "premise_failed",
        "separability / noisy": "premise_failed",
    }


@pytest.mark.parametrize(
    ("table", "cell", "value"),
    [
        ("convexity", "excess", 1.0),
        ("convexity", "excess", 0.0),
        ("ellipsoid", "measured", None),
        ("knapsack", "upper", 1.0),
        ("knapsack", "upper", 1e6),
        ("linear_system", "residual", 1e-4),
        ("log_sum_exp", "least", -1e-6),
        ("log_sum_exp", "most", math.log2(3)),
    ],
)
def test_a_wrong_measurement_raises_the_alarm(tables, table, cell, value):
    wrong = {table: [row | {cell: value} for row in tables[table]]}
    assert any(verdict.alarming for verdict in judge(wrong, 1e-9))


def test_gd_wins_at_low_accuracy_and_the_ellipsoid_at_high(tables):
    rows = {(r["solver"], r["accuracy"]): r for r in tables["ellipsoid"] if r["features"] == 12}
    for key in ("guaranteed", "measured"):
        assert rows["gd", 0.1][key] < rows["ellipsoid", 0.1][key]
        assert rows["ellipsoid", 1e-5][key] < (rows["gd", 1e-5][key] or rows["gd", 1e-5]["cap"])
    even = rows["gd", 0.1]["break_even"]
    assert 1 / even**2 == pytest.approx(2 * 12**2 * math.log(1 / even), rel=0.01)


def test_an_accuracy_that_the_start_already_has_is_vacuous(tables):
    coarse = measure(DemonstrationsSpec(ellipsoid={"features": 2, "accuracies": 0.9}), {}, 0)
    assert [verdict.vacuous for verdict in judge(coarse, 1e-9)] == [True, True]
    assert not any(verdict.vacuous for verdict in judge(tables, 1e-9))


def test_proved_counts_match_the_exact_zeros_of_the_lasso(tables, datasets):
    X, y = datasets["noisy"].X, datasets["noisy"].y
    for row in tables["sparsity"]:
        lasso = Lasso(row["lam"], fit_intercept=False, tol=1e-12).fit(X, y)
        assert row["nonzeros"] == (np.count_nonzero(lasso.coef_) if row["penalty"] == "l1" else 12)


@pytest.mark.parametrize("seed", range(5))
def test_knapsack_against_brute_force_and_the_greedy_rule(seed):
    sack = Knapsack(10, np.random.default_rng(seed))
    packings = np.array(list(itertools.product([0, 1], repeat=10)))
    fitting = packings[packings @ sack.sizes <= sack.capacity]
    assert sack.integer_optimum() == max(fitting @ sack.values)
    order = np.argsort(-sack.values / sack.sizes)
    totals = (np.append(0, np.cumsum(part[order])) for part in (sack.sizes, sack.values))
    lower, upper = sack.relaxation()
    assert lower <= np.interp(sack.capacity, *totals) <= upper < lower + 1e-6
    ends, _ = sack.climb(np.random.default_rng(seed).random((5, 10)))
    assert (ends @ sack.sizes <= sack.capacity + 1e-9).all() and ends.min() >= 0 and ends.max() <= 1


def test_recheck_notices_an_altered_witness(tables, datasets):
    assert recheck(tables, datasets.get) == []
    for at, name in ((0, "apart"), (-1, "noisy")):
        altered = copy.deepcopy(tables)
        altered["separability_witness"][at]["weight"] += 0.1
        (complaint,) = recheck(altered, datasets.get)
        assert name in complaint


@given(SEEDS, st.booleans(), st.booleans())
def test_either_answer_on_separability_has_a_witness(seed, spoiled, stored_sparse):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((600, 4))
    y = np.sign(X @ rng.standard_normal(4))
    if spoiled:  # a point between two of one class, with the other label
        X, y = np.vstack([X, X[y > 0][:2].mean(axis=0)]), np.append(y, -1)
    scales = 10.0 ** rng.integers(-8, 8, 4)
    answer = bb.separable(sparse.csr_array(X * scales) if stored_sparse else X * scales, y)
    assert bool(answer) is not spoiled
    if answer:
        assert min(y * (X * scales @ answer.witness)) >= 1
    else:
        assert answer.witness.min() >= 0 and answer.witness.sum() == pytest.approx(1)
        assert np.abs(answer.witness * y @ X).max() < 1e-9


def test_an_intercept_can_make_rows_separable():
    assert not bb.separable([[9], [11]], ["no", "yes"])
    assert bb.separable([[9], [11]], ["no", "yes"], intercept=True)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("origin", [1.7e9, -1.7e12])
def test_a_far_origin_does_not_hide_a_separator(store, origin):
    times, y = origin + np.arange(1000.0), np.where(np.arange(1000) > 500, 1, -1)
    answer = bb.separable(store(times[:, None]), y, intercept=True)
    assert answer and min(y * (times * answer.witness[0] + answer.witness[1])) >= 1
    y[0] = 1
    assert not bb.separable(store(times[:, None]), y, intercept=True)


def test_unsuitable_data_is_refused_before_any_solver_runs():
    spec = DemonstrationsSpec(separability={"data": "iris"})
    with pytest.raises(bb.InputError, match=r"demonstrations\.separability: iris: .*3 labels"):
        check(spec, {"iris": bb.read(builtin="iris")})


def test_the_report_states_what_was_measured(tables):
    assert sections({}) == []
    (section,) = sections(tables)
    assert len(section.blocks) == 7
    blocks = [block for part in section.blocks for block in part.blocks]
    chart = next(b.chart for b in blocks if isinstance(b, Figure) and "knapsack" in b.key)
    ends = sorted(row["value"] for row in tables["knapsack"] if row["method"] == "gd")
    assert chart.series[-1].y == ends
