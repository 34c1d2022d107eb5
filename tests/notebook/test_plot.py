"""What `bb.plot` draws, against plain NumPy."""

from dataclasses import replace

import numpy as np
import pytest

import boundbench as bb
from boundbench.solvers.catalogue import SOLVERS


def lines(figure):
    return {line.get_label(): line.get_xydata() for line in figure.axes[0].lines}


@pytest.fixture(scope="module")
def data():
    return bb.generate("svm", rows=50, features=2, noise=0.1)


@pytest.fixture(scope="module")
def svm(data):
    return bb.Problem(data.X, data.y, loss="hinge", radius=2, start=[-1, 1])


@pytest.mark.parametrize("scale", [1, 3])
def test_the_path_of_gd_is_that_of_its_definition(svm, scale):
    run = bb.solve(svm, "gd", 30, step_scale=scale)
    path = [svm.start]
    for _ in range(29):
        path.append(svm.project(path[-1] - scale * 4 / (run.G * 30**0.5) * svm.gradient(path[-1])))
    drawn = lines(bb.plot(run, show="path"))
    assert drawn["iterates"] == pytest.approx(np.array(path))
    assert drawn["output"][0] == pytest.approx(np.mean(path, axis=0))
    assert np.linalg.norm(drawn["wall 0"], axis=1) == pytest.approx(2)
    assert np.ptp([svm.value(w) for w in drawn["level 0"]]) < 1e-2


def test_the_path_of_a_random_run_is_its_own(svm):
    run = bb.solve(svm, "sgd", 150, seed=7)
    assert lines(bb.plot(run, show="path"))["iterates"].mean(axis=0) == pytest.approx(run.point)


def test_the_outline_of_a_box_is_closed(data):
    box = bb.Problem(data.X, data.y, loss="hinge", domain="box", radius=0.5)
    wall = lines(bb.plot(bb.solve(box, "gd", 2), show="path"))["wall 0"]
    assert np.linalg.norm(np.diff(wall, axis=0), axis=1).sum() == pytest.approx(4)


def test_a_function_is_drawn_only_on_its_domain():
    cap = bb.Function(lambda w: -np.sqrt(4 - w @ w), lambda w: w / np.sqrt(4 - w @ w), 2, G=1)
    run = bb.solve(bb.Problem(objective=cap, radius=1, start=[1, 0]), "gd", 10)
    assert np.linalg.norm(lines(bb.plot(run, show="path"))["level 0"], axis=1).max() < 1


def test_a_trace_is_the_gap_along_the_way_with_the_bound_at_its_end(svm):
    run, reference = bb.solve(svm, "gd", 40, trace=True), bb.certify(svm)
    drawn, trace = lines(bb.plot(run, reference)), run.trace[1:]
    assert drawn["gd"] == pytest.approx(np.c_[trace.steps, trace.value - reference.lower])
    assert drawn["bound for gd"].tolist() == [[40, run.bound]]
    assert len(lines(bb.plot(run, reference, show="gap"))["gd"]) == 1


def test_traces_of_unlike_steps_are_drawn_against_passes(svm):
    runs = [bb.solve(svm, "sgd", 500, seed, trace=True) for seed in range(3)]
    figure = bb.plot([*runs, bb.solve(svm, "gd", 10, trace=True)])
    assert figure.axes[0].get_xlabel() == "passes over the data"
    assert lines(figure)["sgd"][-1, 0] == lines(figure)["gd"][-1, 0] == 10


def test_settings_of_one_solver_differ_in_colour(svm):
    figure = bb.plot([bb.solve(svm, "gd", 10, step_scale=scale, trace=True) for scale in (1, 2)])
    first, second, *bounds = (line.get_color() for line in figure.axes[0].lines)
    assert first != second and bounds == [first, second]


def test_a_boosted_model(data):
    model = bb.boost(data.X, data.y, "adaboost", rounds=5)
    errors, margins = lines(bb.plot(model)), lines(bb.plot(model, show="margins"))
    assert errors["training error"][-1] == pytest.approx(
        [5, np.mean(model.predict(data.X) != data.y)]
    )
    edges = model.weighted_errors
    assert errors["training bound"][:, 1] == pytest.approx(
        np.cumprod(2 * np.sqrt(edges * (1 - edges)))
    )
    scores = data.y * model.decision_function(data.X)
    assert margins["measured"][15] == pytest.approx([0.3, np.mean(scores <= 0.3)])


def test_a_bound_that_was_not_promised_says_so(data):
    model = bb.boost(data.X, data.y, gamma=0.45, rounds=5)
    assert all("had the edge held" in bb.plot(model, show=v).svg() for v in ("errors", "margins"))
    once = bb.plot(bb.boost(data.X, data.y, "adaboost", rounds=1))
    assert "had the edge" not in once.svg() and list(once.axes[0].get_xticks()) == [1]


def test_counterexamples_to_convexity():
    found = bb.check_convexity(lambda w: np.sin(3 * w[0]), dimension=1)
    drawn = lines(bb.plot(found))
    t, values = drawn["function"].T
    assert values == pytest.approx(np.sin(3 * (found.x + t * (found.y - found.x))))
    assert drawn["counterexample"][0, 1] - drawn["chord"][:, 1].mean() == pytest.approx(
        found.excess
    )

    wrong = bb.check_convexity(lambda w: w @ w, lambda w: 3 * w, dimension=1)
    tangent = wrong.x @ wrong.x + 3 * wrong.x @ (wrong.y - wrong.x)
    assert lines(bb.plot(wrong))["tangent"][1] == pytest.approx([1, tangent])


def test_what_cannot_be_drawn_is_refused(svm):
    run = bb.solve(svm, "gd", 3)
    wide = bb.solve(bb.Problem(objective=bb.Norm([1, 0, 0], 2), radius=1), "gd", 3)
    elsewhere = bb.solve(svm.replace(start=np.zeros(2)), "gd", 3)
    with pytest.raises(bb.InputError, match='show="path"'):
        bb.plot(run, "path")
    for given, show, message in [
        ([run, elsewhere], None, "differ in their start"),
        (replace(run, point=np.full(2, np.nan)), "path", "NaN or infinity"),
        (run, ["path"], "choose from"),
        (run, "trace", "trace=True"),
        (run, "margins", "choose from gap, trace, path"),
        ([run, run], "path", "one run"),
        (wide, "path", "3 dimensions"),
        ([], None, "plot takes"),
        (None, None, "plot takes"),
    ]:
        with pytest.raises(bb.InputError, match=message):
            bb.plot(given, show=show)


def test_a_results_figures_are_those_of_its_report(finished_once):
    (results,) = finished_once[0].folder.glob("results/*")
    files = sorted(finished_once[0].folder.glob("reports/*/figures/*.svg"))
    figures = bb.Results(results).figures
    assert files and set(figures) == {file.stem for file in files}
    drawn = figures[files[0].stem]
    assert drawn is figures[files[0].stem]
    assert all(text.get_text() in files[0].read_text() for text in drawn.legends[0].texts)
    with pytest.raises(KeyError, match=files[0].stem):
        figures[files[0].stem + "x"]


def test_every_guarantee_is_typeset(svm):
    for solver in SOLVERS.values():
        assert ('class="formula"' in solver._repr_html_()) == bool(solver.guarantee.formula)
    run = bb.solve(svm, "gd", 100)
    assert "(D G) / sqrt(T)" in run._repr_html_()
    assert "<strong>holds (vacuous)</strong>" in bb.judge(run, bb.certify(svm))._repr_html_()


def test_a_users_text_stays_text(monkeypatch):
    text = "<script>alert(1)</script> $ #panic() $"

    def hostile(problem, steps, rng):
        return problem.start

    hostile.__doc__ = text
    monkeypatch.setitem(SOLVERS, "hostile", None)
    del SOLVERS["hostile"]
    solver = bb.solver(bound=lambda c, steps: 1)(hostile)
    assert "<code>1</code>" in solver._repr_html_()
    for shown in solver, bb.Verdict(text, text, 2e-9, 1e-9, "refuted", note=text):
        assert "<script" not in (html := shown._repr_html_())
        assert "&lt;script&gt;alert(1)&lt;/script&gt; $ #panic() $" in html
