"""The keys that shape a study's model, and what the study says of a model that is of no use."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from experiments.sweeps import SVM, spoken

import boundbench as bb
from boundbench.data.dataset import Dataset
from boundbench.experiments.convergence.problem_row import ProblemRow
from boundbench.experiments.convergence.problem_spec import ProblemSpec
from boundbench.experiments.convergence.report import chapter
from boundbench.jobs.verify import verify_results
from boundbench.results.records import Remark
from boundbench.results.verdicts import VerdictRow

RNG = np.random.default_rng(0)
RARE = np.arange(400) % 20 == 0
X = RNG.normal(size=(400, 2)) + RARE[:, None]
UNEVEN = Dataset(X, np.where(RARE, "ill", "well")).split(0.25, 0)
FREE = SVM | {"intercept": True, "radius": "auto"}


def remarks(tables):
    return " ".join(map(spoken, chapter(tables).remarks))


def test_an_optimum_that_ignores_a_rare_class_is_pointed_out(study):
    tables = study(FREE, UNEVEN, solvers=["gd"], steps=[10])
    (row,), (remark,) = tables[ProblemRow], tables[Remark]
    assert row.balanced_train_error == row.balanced_test_error == 0.5
    assert "no better than the majority class" in remark.finding
    assert "The optimum of p predicts no better than the majority class" in remarks(tables)


@pytest.mark.parametrize("class_weight", ["balanced", {"ill": 19}])
def test_class_weights_cure_that_and_online_solvers_pay_them(study, class_weight):
    spec = FREE | {"class_weight": class_weight}
    tables = study(spec, UNEVEN, solvers=["gd", "ogd", "sgd"], steps=[7, 1000])
    assert tables[ProblemRow][0].balanced_test_error < 0.35
    assert not tables[Remark]
    assert {row.verdict for row in tables[VerdictRow]} == {"holds"}


def test_a_regression_that_is_no_better_than_the_mean(study):
    spec = FREE | {"loss": "squared", "penalty": "elastic_net", "lam": 10, "l1_ratio": 0.9}
    tables = study(spec, Dataset(X, X[:, 0] + 5), solvers=["gd"], steps=[10])
    assert "no better than the mean" in remarks(tables)


def test_page_one_says_why_a_bound_is_vacuous(study):
    short = remarks(study(solvers=["gd"], steps=[2, 4]))
    assert "vacuous at every horizon for gd on p" in short
    assert "the longest run took 4. Raise steps" in short
    assert "vacuous" not in remarks(study(solvers=["gd"], steps=[2, 1000]))


def test_with_no_domain_solvers_that_need_one_are_skipped(study):
    spec = {"data": "d", "loss": "logistic", "penalty": "squared_l2", "lam": 0.1, "domain": "none"}
    tables = study(spec, solvers=["gd", "gd_smooth"], steps=[10])
    outcomes = {(row.solver, row.verdict, row.alarming) for row in tables[VerdictRow]}
    assert outcomes == {("gd", "premise_failed", False), ("gd_smooth", "holds", False)}
    assert tables[ProblemRow][0].radius is None
    assert chapter(tables).setting


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"domain": "none"}, "radius has no effect"),
        ({"l1_ratio": 0.5}, "only to `penalty: elastic_net`"),
        ({"intercept": "free"}, "false, true or penalised"),
        ({"class_weight": "even"}, "`balanced` or a weight for each label"),
        ({"class_weight": "balanced", "loss": "squared"}, "needs classes"),
    ],
)
def test_keys_that_do_not_go_together(keys, message):
    with pytest.raises((ValueError, bb.InputError), match=message):
        ProblemSpec(**SVM | keys)


def test_results_from_when_every_intercept_was_penalised_still_verify(tmp_path):
    shutil.copytree(Path(__file__).parent / "stored/format-1", tmp_path, dirs_exist_ok=True)
    findings = verify_results(tmp_path / "results/old")
    assert (findings.faults, findings.missing, findings.certificates) == ([], [], 3)
