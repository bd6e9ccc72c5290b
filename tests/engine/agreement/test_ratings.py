import itertools

import pytest

from alignment_engine.agreement.ratings import ratings_report
from alignment_engine.errors import InputError
from alignment_engine.writers.tables import TABLE_FORMATS, write_table


def report_of(text, scale=None):
    return ratings_report(text.encode(), scale and scale.split(","), name="ratings.csv")


def long(**labels):
    rows = [f"p{i},{name},{label}" for name, text in labels.items() for i, label in enumerate(text.split())]
    return "\n".join(["item,annotator,label", *rows])


def value(report, key):
    return report["pairs"][0][key]["value"]


def test_a_given_scale_sets_the_order():
    assert value(report_of(long(a="E S N X", b="S E X N"), "X,N,S,E"), "kappa_linear") == pytest.approx(0.2)


def test_an_unknown_order_is_never_guessed():
    report = report_of(long(a="E S N X", b="S E X N"))
    assert value(report, "kappa") == pytest.approx(-1 / 3)
    assert value(report, "kappa_linear") is report["alpha_ordinal"]["value"] is report["binary"] is None
    assert "give the scale" in report["warnings"][0]


def test_two_labels_need_no_order():
    report = report_of(long(a="yes yes no no", b="yes no no no"))
    assert (value(report, "kappa_linear"), report["warnings"]) == (0.5, [])


def test_numbers_order_themselves_and_keep_unused_grades():
    report = report_of(long(a="11 10 8 8", b="11.0 8 10 8"))
    assert report["scale"] == ["8", "9", "10", "11"]
    assert value(report, "kappa_linear") == pytest.approx(3 / 11)


def test_uneven_fractions_come_with_a_warning():
    assert "equal steps" in report_of(long(a="0 0.5 2", b="0 2 2"))["warnings"][0]


def test_our_own_labels_are_known_in_any_spelling():
    text = long(
        a="exactly_similar similar not_similar not_similar",
        b="Exactly-Similar not_similar SIMILAR not_similar",
    )
    assert value(report_of(text), "kappa_linear") == pytest.approx(3 / 11)


@pytest.mark.parametrize(
    "text", ["item,a,b\nw,3,3\nx,2,0\ny,0,2\nz,0,0\nq,NA,1", "a;b\n3;3\n2;0\n0;2\n0;0\n;1"]
)
def test_one_column_per_rater(text):
    report = report_of(text)
    assert (value(report, "kappa_linear"), report["n"]) == (pytest.approx(3 / 11), 4)


def test_a_first_column_of_ids_is_not_a_rater():
    assert report_of("sentence,a,b\ns1,1,1\ns2,2,2\ns3,1,2")["annotators"] == ["a", "b"]


@pytest.mark.parametrize("name", TABLE_FORMATS)
def test_an_export_of_judgments_is_a_ratings_file(name):
    columns = ["segment_a", "segment_b", "annotator", "label", "counted"]
    rows = [
        ("-1a", "2", "a", "similar", True),
        ("2", "-1a", "b", "similar", True),
        ("2", "3", "a", "not_similar", True),
        ("2", "3", "b", "not_similar", True),
        ("2", "3", "late", "similar", False),
    ]
    data = b"".join(write_table(name, columns, (dict(zip(columns, row, strict=True)) for row in rows)))
    report = ratings_report(data, name=f"judgments.{name}")
    assert (report["annotators"], report["n"], value(report, "kappa")) == (["a", "b"], 2, 1)


def test_the_last_revision_counts_in_any_row_order():
    others = ["p1,a,S,1", "p2,a,X,1", "p3,a,X,1", "p0,b,S,1", "p1,b,X,1", "p2,b,X,1", "p3,b,X,1"]
    for revisions in itertools.permutations(["p0,a,S,1", "p0,a,X,2", "p0,a,S,3"]):
        report = report_of("\n".join(["item,annotator,label,revision", *revisions, *others]), "X,N,S,E")
        assert (value(report, "kappa"), report["n"]) == (0.5, 4)


@pytest.mark.parametrize(
    ("text", "scale", "message"),
    [
        (
            "item,annotator,label\np,a,1\np,a,2",
            None,
            "line 3: a rates this item '2' here, but '1' at .*line 2",
        ),
        ("item,annotator,label\np,a,1\np,b,7", "1,2", "line 3: the label '7' is not on the scale"),
        ("item,annotator,label\np,a,1\np,,1", None, "line 3: the annotator is empty"),
        ("item,annotator,label\n,a,1", None, "line 2: the row does not say which item"),
        ("item,annotator,label\np,a,", None, "holds no ratings"),
        ("item,label\np,1", None, "no 'annotator' column"),
        ("item,a\np,1", None, "no ratings by two raters"),
        ("item,annotator,label\np,a,1", "1,1", "each once"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_cause(text, scale, message):
    with pytest.raises(InputError, match=message):
        report_of(text, scale)


def test_names_that_look_alike_are_pointed_out():
    assert "'Ann' and 'ann'" in report_of(long(ann="1 2", Ann="1 1"))["warnings"][0]


def test_a_spreadsheets_total_row_and_number_formats_change_nothing():
    report = report_of("item,a,b\nx,1E+00,1\ny,２,2.0\nTotal,3,3")
    assert (report["scale"], report["n"]) == (["1", "2"], 2)


GRADES = [3, 0, 2, 1, 3, 0, 2]


def wide(header, row):
    return "\n".join([header, *(row.format(n=n, g=grade, odd=n % 2) for n, grade in enumerate(GRADES))])


@pytest.mark.parametrize(
    "text",
    [
        wide(",ana,ben", "{n},{g},{g}"),
        wide('"","ana","ben"', '"1{n}",{g},{g}'),
        wide("Unnamed: 0,PairID,ana,ben", "{n},{n},{g},{g}"),
        wide(",item,ana,ben", "{n},p{n},{g},{g}"),
        wide("ana,ben,", "{g},{g},{n}"),
        wide(",ana,ben", "{odd},{g},{g}"),
        wide("Satz,ana,ben", "{n},{g},{g}"),
        wide("ana,ben,Notes", "{g},{g},check"),
        wide("links,rechts,ana,ben", "It rained {odd} times.,It rained {odd} times.,{g},{g}"),
        wide("item,ana,ben,majority", "p{n},{g},{g},{g}"),
    ],
)
def test_columns_of_ids_texts_and_notes_are_no_raters(text):
    report = report_of(text)
    assert (report["annotators"], report["n"], value(report, "kappa")) == (["ana", "ben"], 7, 1)


@pytest.mark.parametrize("cell", ["flag{odd}", "0.{n}5", "202{odd}"])
def test_a_column_that_may_be_no_rater_is_asked_about(cell):
    text = wide("item,ana,ben,other", "p{n},{g},{g}," + cell)
    with pytest.raises(InputError, match="not clear that 'other'"):
        report_of(text)
    assert ratings_report(text.encode(), raters=["ana", "Ben"])["annotators"] == ["ana", "ben"]


def test_a_rater_who_used_each_grade_once_is_a_rater():
    assert report_of("a,b,c\n0,0,0\n1,1,1\n2,2,1\n3,2,2")["annotators"] == ["a", "b", "c"]


@pytest.mark.parametrize("mark", ["#N/A", "#NV", "#DIV/0!", "<NA>", "NaN", "None", "?", "-"])
def test_a_mark_for_a_missing_value_is_no_rating(mark):
    report = report_of(f"item,a,b,c\nx,1,1,{mark}\ny,2,2,2")
    assert report["scale"] == ["1", "2"]
    assert f"{mark!r} was read as no rating" in report["warnings"][-1]


def test_a_word_among_numbers_is_asked_about():
    with pytest.raises(InputError, match="line 3: 'unsure' stands among numbers"):
        report_of(long(a="1 unsure 2", b="1 2 2"))


@pytest.mark.parametrize("scale", [None, "-,0,+"])
def test_a_minus_beside_a_plus_is_a_label(scale):
    report = report_of(long(a="+ - 0 -", b="+ + 0 -"), scale)
    assert (report["n"], sorted(report["scale"])) == (4, ["+", "-", "0"])


def test_columns_can_be_chosen():
    text = b"id,Satz,Wer,Note\n1,s,a,1\n2,s,b,1\n3,t,a,2\n4,t,b,2"
    report = ratings_report(text, columns={"item": "Satz", "annotator": "Wer", "label": "Note"})
    assert (report["n"], value(report, "kappa")) == (2, 1)
    with pytest.raises(InputError, match="no column 'Who'"):
        ratings_report(text, columns={"annotator": "Who"})
