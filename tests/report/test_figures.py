import io
import itertools
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from pypdf import PdfReader

import boundbench as bb
from boundbench.report.charts import Axis, Chart, Panel, Series
from boundbench.report.drawing import COLOURS, draw, solver_looks
from boundbench.report.typeset import Typesetter
from boundbench.report.words import listed, number


def drawn(chart):
    return draw(chart, solver_looks([chart]))


def words(figure):
    texts = ET.fromstring(figure.svg()).iter("{http://www.w3.org/2000/svg}text")
    return [text.text for text in texts]


def lines(figure):
    return {line.get_label(): line for line in figure.axes[0].lines}


sizes = st.builds(lambda m, e: m * 10.0**e, st.floats(1, 10), st.integers(-14, 12))
values = st.lists(sizes | st.just(0.0) | sizes.map(float.__neg__), min_size=1, max_size=4)
labels = st.lists(st.text("WMil .λé", min_size=1, max_size=90).filter(str.strip), max_size=9)


@given(sizes, st.floats(1, 1e4), values, labels, st.booleans(), st.booleans())
@example(186_341, 43, [1e-4, 2e-2], ["ogd"], True, True)
@example(1.0, 1.0, [5e-324, 1e308], ["a"], True, True)
@example(1.0, 2.0, [1.0, 1 + 1e-9], ["a"], False, False)
@example(1e6, 9, [1e6, 9e6], ["W" * 90], False, False)
def test_no_label_is_clipped_or_overlaps_another(start, stretch, ys, names, log_x, log_y):
    xs = np.linspace(start, start * stretch, len(ys)).tolist()
    series = [Series(name, xs, ys, look=place) for place, name in enumerate(names or ["a"])]
    figure = drawn(Chart(Axis("steps T", log_x), Axis("gap to the optimum", log_y), series))
    FigureCanvasAgg(figure).draw()
    axes = figure.axes[0]
    texts = [*axes.get_xticklabels(), *axes.get_yticklabels(), axes.xaxis.label, axes.yaxis.label]
    boxes = [text.get_window_extent() for text in texts + figure.legends[0].findobj(Text)]
    boxes = [box.padded(-1) for box in boxes if box.width > 2]
    assert len(axes.get_xticks()) >= min(2, len(set(xs)))
    assert len(axes.get_yticks()) >= min(2, len(set(ys)))
    assert len({text.get_text() for text in axes.get_yticklabels()}) == len(axes.get_yticks())
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert not figure.legends[0].get_window_extent().overlaps(axes.bbox)


@given(st.text(min_size=1, max_size=12))
@example("$x_$")
@example("_hidden")
@example("</svg>\x00")
def test_any_label_gives_a_sound_picture(label):
    figure = drawn(Chart(Axis(label), Axis("y"), [Series(label, [1, 2], [1, 2])]))
    shown = words(figure)
    if label.isprintable() and label == label.strip():
        assert shown.count(label) >= 2


def test_zero_gaps_stand_on_a_floor_that_is_named_and_not_numbered():
    series = [Series("gd", [1, 10], [0, 0]), Series("bound", [1, 10], [1, 0.3], "bound")]
    chart = Chart(Axis("T", True), Axis("gap", True), series, 0, "at reference precision")
    figure = drawn(chart)
    axes = figure.axes[0]
    ticks = {label.get_position()[1]: label.get_text() for label in axes.get_yticklabels()}
    assert [ticks[y] for y in lines(figure)["gd"].get_ydata()] == ["0", "0"]
    assert "at reference precision" in words(figure)
    assert "gd,10.0,0.0" in chart.as_csv()


def test_negative_regret_is_drawn_as_it_is():
    figure = drawn(Chart(Axis("T"), Axis("regret", True), [Series("ogd", [1, 2], [-0.1, 1e-3])]))
    assert list(lines(figure)["ogd"].get_ydata()) == [-0.1, 1e-3]
    assert figure.axes[0].get_ylim()[0] < -0.1


def test_a_solver_keeps_its_look_whatever_its_company():
    def chart(*solvers):
        return Chart(Axis("x"), Axis("y"), [Series(s, [1], [1], look=s) for s in solvers])

    charts = chart("mine", "sgd"), chart("a", "gd", "sgd", "mine")
    first, second = (lines(draw(one, solver_looks(charts))) for one in charts)
    assert all(first[name].get_color() == second[name].get_color() for name in first)
    assert len({line.get_color() for line in second.values()}) == 4


def test_solvers_that_meet_differ_in_colour_when_there_are_more_than_colours():
    companies = [[f"s{n:02}" for n in range(start, 24, 5)] for start in range(5)]
    charts = [
        Chart(Axis("x"), Axis("y"), [Series(s, [], [], look=s) for s in c]) for c in companies
    ]
    looks = solver_looks(charts)
    assert all(len({looks[s] % len(COLOURS) for s in c}) == len(c) for c in companies)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.012345, "0.0123"),
        (-1.5e-7, "−1.5×10⁻⁷"),
        (9.9996e-5, "10⁻⁴"),
        (999.7, "1,000"),
        (261888, "261,888"),
        (2.5e12, "2.5×10¹²"),
        (-0.0, "0"),
        (None, "–"),
        (float("nan"), "–"),
    ],
)
def test_numbers_read_well(value, text):
    assert number(value) == text


def test_long_lists_are_cut_and_counted():
    assert listed("abc") == "a, b and c"
    assert listed("abcdef", most=3) == "a, b and 4 more"


@pytest.fixture(scope="module")
def problem():
    data = bb.generate("svm", rows=64, features=3)
    return bb.Problem(data.X, data.y, loss="hinge", radius=2)


def test_plot_draws_the_runs_gaps_and_bounds(problem):
    reference = bb.certify(problem)
    runs = [bb.solve(problem, "sgd", steps, seed) for steps in (400, 100) for seed in range(3)]
    found = lines(bb.plot(runs, reference))
    gaps = np.reshape([run.value - reference.lower for run in runs], (2, 3)).mean(axis=1)
    assert list(found["sgd"].get_xdata()) == [100, 400]
    assert found["sgd"].get_ydata() == pytest.approx(gaps[::-1])
    assert found["bound for sgd"].get_ydata() == pytest.approx(4 * runs[0].G / np.array([10, 20]))
    assert "Stochastic gradient descent" in words(bb.plot(runs[0], reference))


def test_plot_holds_an_online_run_against_the_rounds_it_played(problem):
    run = bb.solve(problem, "ogd", 40)
    regret = run.value - bb.certify(problem, rounds=40).lower
    assert lines(bb.plot(run))["ogd"].get_ydata() == pytest.approx([regret])
    with pytest.raises(bb.InputError, match="rounds=40"):
        bb.plot(run, bb.certify(problem))
    with pytest.raises(bb.InputError, match="what solve returns"):
        bb.plot(problem)


def test_a_curve_under_an_equal_one_gets_larger_marks():
    series = [
        Series(name, [1, 2], y) for name, y in zip("abc", ([1, 2], [1, 2], [3, 4]), strict=True)
    ]
    under, over, apart = draw(Chart(Axis("x"), Axis("y"), series), {}).axes[0].lines
    assert under.get_markersize() > over.get_markersize() == apart.get_markersize()


@pytest.mark.parametrize(("count", "inches"), [(1, 3.25), (2, 6.75), (5, 6.75)])
def test_a_panel_has_equal_plots_that_stand_apart_under_one_legend(count, inches):
    def chart(scale):
        lines = [Series(name, [1, 50 * scale], [scale, 1e-9], look=name) for name in ("gd", "sgd")]
        return Chart(Axis("passes"), Axis("gap", log=True), lines)

    panel = Panel({f"problem {n}": chart(100**n) for n in range(count)})
    figure = drawn(panel)
    FigureCanvasAgg(figure).draw()
    boxes = [axes.get_tightbbox().padded(-1) for axes in figure.axes]
    boxes.append(figure.legends[0].get_window_extent())
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert np.ptp([axes.bbox.size for axes in figure.axes], axis=0) == pytest.approx(0, abs=1e-9)
    assert words(figure).count("sgd") == 1 and set(panel.charts) <= set(words(figure))
    assert "problem 0,sgd,50.0,1e-09" in panel.as_csv()
    page = PdfReader(io.BytesIO(Typesetter("").figure(figure.svg()))).pages[0]
    assert page.mediabox.width == pytest.approx(72 * inches)
