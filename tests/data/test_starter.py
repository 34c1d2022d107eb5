import csv

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

import boundbench as bb
from boundbench.data.load import load
from boundbench.study.load import load_study
from boundbench.study.starter import starter_study


def started(folder, *args, **keys):
    """The entry as written, the dataset that it gives, and the problem's loss."""
    text = starter_study(*args, folder=folder, **keys)
    (folder / "study.yaml").write_text(text, encoding="utf-8")
    study = load_study(folder / "study.yaml").study
    (spec,), (problem,) = study.datasets.values(), study.problems.values()
    (entry,) = yaml.safe_load(text)["datasets"].values()
    return entry, load(spec.relative_to(folder), 0), problem.loss[0]


def test_the_study_with_no_file_is_valid(tmp_path):
    _, data, loss = started(tmp_path)
    assert (data.X.shape, loss) == ((1024, 5), "hinge")


def test_a_messy_table_gets_every_key_spelled_out(write, tmp_path):
    rows = "".join(
        f"{row},{row},Ann {chr(65 + row % 26)}{chr(65 + row // 26)}x,2024-01-{row % 28 + 1:02},"
        f"{'?' if row == 7 else row % 9},,{'ab'[row % 2]},{'yes' if row % 3 else 'no'}\n"
        for row in range(120)
    )
    path = write(",ID,name,day,x,blank,kind,paid\n" + rows, "2024 (copy).csv")
    (tmp_path / "studies").mkdir()
    entry, data, loss = started(tmp_path / "studies", path, "paid")
    assert entry["file"] == "../2024 (copy).csv"
    assert entry["drop"] == ["ID", "name", "day", "blank"]
    assert entry["row_names"]
    assert (entry["categorical"], entry["missing"], entry["positive"]) == (["kind"], "mean", "yes")
    assert (data.X.shape, len(data.y_test), loss) == ((96, 3), 24, "hinge")


def test_identifiers_are_known_by_their_names(write, tmp_path):
    path = write("PassengerId,user_id,Loan ID,acid,PAID,y\n1,1,1,1,1,a\n2,2,2,2,2,b\n")
    assert started(tmp_path, path, "y")[0]["drop"] == ["PassengerId", "user_id", "Loan ID"]


def test_a_numbering_is_an_identifier_in_any_letter_case(write, tmp_path):
    path = write(
        "Passengerid,paid,y\n" + "".join(f"{n},{n * 37 % 101},{n % 2}\n" for n in range(20))
    )
    assert started(tmp_path, path, "y")[0]["drop"] == ["Passengerid"]


def test_a_numbering_is_an_identifier_under_other_names(write, tmp_path):
    rows = "".join(f"{n + 1},{7000 + 3 * n},{n},{n % 2}\n" for n in range(20))
    path = write(f"No.,Kundennr,dose,y\n{rows}")
    assert started(tmp_path, path, "y")[0]["drop"] == ["No.", "Kundennr"]


def test_spellings_of_a_label_are_merged_across_files(write, tmp_path):
    train = write("1, a, <=50K\n2, b, >50K\n3, a, >50K\n")
    test = write("|1x3 validator\n4, a, <=50K.\n5, b, >50K.\n", "test.csv")
    with pytest.raises(bb.InputError, match=r'`merge: {"<=50K\.": "<=50K", ">50K\.": ">50K"}`'):
        bb.read(train, test_file=test, target=-1, categorical=1)
    entry, data, _ = started(tmp_path, train, "-1", test_file=test)
    assert entry["merge"] == {"<=50K.": "<=50K", ">50K.": ">50K"}
    assert data.signs()[1].tolist() == [-1, 1]


def test_what_the_file_settles_is_written_as_keys(write, tmp_path):
    rows = "'1';'1.200,50 €';5%;'a;b'\n'2';7 €;6%;'c'\n"
    entry, data, _ = started(tmp_path, write("Title\n\n'cost';'rate';'y'\n" + rows), "y")
    expected = {"skip": 2, "header": True, "row_names": True, "delimiter": ";", "quote": "'"}
    expected |= {"decimal": ",", "thousands": ".", "symbols": ["%", "€"]}
    assert {key: entry[key] for key in expected} == expected
    assert bb.read(tmp_path / "data.csv", target="y").X.tolist() == [[1200.5, 0.05], [7, 0.06]]
    assert data.y.tolist() == ["a;b", "c"]


@pytest.mark.parametrize("day", ["10 Mar 2024", "10-Mar-24", '"March 10, 2024"', "10.03.2024"])
def test_dates_are_dropped_however_they_are_written(day, write, tmp_path):
    assert started(tmp_path, write(f"day,x,y\n{day},1.5,a\n{day},2,b\n"), "y")[0]["drop"] == ["day"]


def test_dates_and_codes_that_look_like_numbers_are_no_quantities(write, tmp_path):
    path = write(
        "Order Date,shipDate,zip,updates,y\n"
        "45321,20240131,02134,45321,a\n45322.5,20240201,10001,45322,b\n"
    )
    entry = started(tmp_path, path, "y")[0]
    assert (entry["drop"], entry["categorical"]) == (["Order Date", "shipDate"], ["zip"])


def test_a_positive_label_may_be_given_with_its_quotes(write):
    data = bb.read(write("1,'-1'\n2,'1'\n3,'1'\n"), target=1, categorical=1, positive="'-1'")
    assert data.signs()[0].tolist() == [1, -1, -1]


def test_an_unused_target_is_mentioned(write):
    assert "--target was not used" in starter_study(write("1 1:1\n-1 9:1\n"), "3")


@pytest.mark.parametrize(
    ("text", "keys", "loss", "expected"),
    [
        ("x,y\n1,1\n2,2\n3,7\n", {}, "squared", {"scale": ["standard"], "target": "y"}),
        ("x,y\n1,1\n2,2\n3,7\n", {"positive": "7"}, "hinge", {"positive": "7"}),
        ("x,y\n1,a\n2,b\n3,b\n4,c\n", {}, "hinge", {"positive": "b"}),
        ("x,y\n1,1\n2,\n3,0\n", {}, "hinge", {"missing": "drop"}),
        ("x;y\n1,5;1\n2;0\n", {"decimal": ",", "skip": None}, "hinge", {"decimal": ","}),
        ("x\ty\n1\t1\n2\t0\n", {"delimiter": r"\t"}, "hinge", {"target": "y"}),
        ("1 1:1\n-1 9:1\n", {}, "hinge", {"scale": ["max_abs", "unit_rows"]}),
    ],
)
def test_the_loss_and_the_keys_suit_the_file(text, keys, loss, expected, write, tmp_path):
    entry, _, chosen = started(tmp_path, write(text), "-1", **keys)
    assert chosen == loss
    assert {key: entry[key] for key in expected} == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y\n"1,077",1\n"2,000",0\n', "thousands"),
        ("x,y\n1,1\n#DIV/0!,0\n#DIV/0!,1\n", "line 3"),
        ("x,y\n1,1\n2,1\n", "two classes"),
        ("x,y\n" + "".join(f"1,{kg} kg\n" for kg in range(40)), "text with 40 values"),
    ],
)
def test_a_spoilt_column_is_refused_and_never_made_a_category(text, message, write):
    with pytest.raises(bb.InputError, match=message):
        starter_study(write(text), "y")


@given(st.text("ae1:#[]{},'\\&*!%@é -", min_size=1).map(str.strip).filter(bool))
@example("no")
@example("null")
@example("1e3")
@example("0")
def test_any_column_name_stays_that_text(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("study")
    with (folder / "on.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows([["x", name], [1, 5], [2, 6], [3, 8]])
    entry, data, _ = started(folder, folder / "on.csv", name, header=True)
    assert (entry["target"], data.y.tolist()) == (name, [5, 6, 8])
