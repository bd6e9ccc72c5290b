"""Exports whose obvious reading would invent agreement, or lose labels or their times."""

import json

import pytest

from alignment_engine.readers.options import ReadOptions
from alignment_engine.readers.pairs.files import read_pairs
from alignment_engine.readers.pairs.records import PairOptions
from alignment_engine.readers.sources import Source
from alignment_engine.scales import FOUR_GRADES

TEXTS = {"left": "Rain fell.", "right": "It rained."}
ITEMS = {"items.json": [{"id": "p", **TEXTS}]}


def read(files, scale=FOUR_GRADES, **options):
    """The reading of the first file."""
    texts = {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()}
    sources = (Source(name, text.encode()) for name, text in texts.items())
    return read_pairs((source, ReadOptions(), PairOptions(scale, **options)) for source in sources)[0]


def labels(reading):
    assert not reading.error
    return [(answer.by, answer.label) for pair in reading.pairs for answer in pair.judgments]


def flat(own, *answers):
    rows = [
        {"id": 1, "annotation_id": n, "annotator": by, own: "similar", "sim": answer, **TEXTS}
        for n, (by, answer) in enumerate(zip(("ann", "bob"), answers, strict=False), 1)
    ]
    return {"a.json": rows}


@pytest.mark.parametrize("own", ["label", "source_label"])
def test_a_tasks_own_label_is_nobodys_answer(own):
    reading = read(flat(own, "similar", "not similar"))
    assert labels(reading) == [("ann", "similar"), ("bob", "not_similar")]
    assert repr(own) in reading.warnings[0]


@pytest.mark.parametrize("answers", [["not similar"], ["yes", "no"]])
def test_where_either_column_may_hold_the_answers_the_user_chooses(answers):
    assert "--question" in read(flat("label", *answers)).error
    chosen = read(flat("label", *answers), question="sim", labels={"yes": "not_similar", "no": "similar"})
    assert labels(chosen)[0] == ("ann", "not_similar")


def task(kind, value, **more):
    result = {"from_name": "sim", "type": kind, "value": value}
    return {"a.json": [{"data": TEXTS, "annotations": [{"completed_by": "ann", "result": [result]}], **more}]}


def test_stars_count_from_one():
    assert labels(read(task("rating", {"rating": 1}))) == [("ann", "not_similar")]
    row = {"id": 1, "annotation_id": 1, "annotator": "ann", "sim": [{"rating": 4}], **TEXTS}
    assert labels(read({"a.json": [row]})) == [("ann", "exactly_similar")]


def test_a_taxonomy_gives_its_leaf():
    assert labels(read(task("taxonomy", {"taxonomy": [["aligned", "similar"]]}))) == [("ann", "similar")]


def test_what_cannot_be_read_is_named():
    first, second = read(task("pairwise", {"selected": "left"}, predictions=[7])).warnings
    assert "'sim' (pairwise)" in first and "only the ids" in second


@pytest.mark.parametrize("name", ["select-one", "slider", "any input"])
def test_potatos_single_inputs_are_answered_by_their_value(name):
    rows = f"instance_id,user_id,sim.{name}\np,ann,similar\np,bob,not similar"
    assert labels(read({"a.csv": rows, **ITEMS})) == [("ann", "similar"), ("bob", "not_similar")]


def test_a_model_in_potato_gives_predictions():
    rows = "instance_id,user_id,annotator_origin,sim.similar\np,ann,human,similar\np,m1,llm,similar"
    reading = read({"a.csv": rows, **ITEMS})
    assert (labels(reading), reading.pairs[1].predictions[0].by) == ([("ann", "similar")], "m1")


def test_doccanos_member_is_the_file_whatever_the_metadata_says():
    row = {"text": "Rain fell.\nIt rained.", "annotator": "crawler", "label": ["similar"], "Comments": []}
    assert labels(read({"ann.json": [row]})) == [("ann", "similar")]


def test_labels_that_differ_by_a_minus_stay_apart():
    rows = "left,right,label_ann,label_bob\nRain fell.,It rained.,-,--"
    assert labels(read({"a.csv": rows}, ["--", "-", "+"])) == [("ann", "-"), ("bob", "--")]


@pytest.mark.parametrize(
    ("times", "first"),
    [
        (["02/03/2024 11:30", "15/03/2024 09:00"], "2024-03-02 11:30"),
        (["2/3/24 1:30 PM", "3/15/24 9:00 AM"], "2024-02-03 13:30"),
        (["02.03.2024"], "2024-03-02 00:00"),
        (["2024/03/02 11:30"], "2024-03-02 11:30"),
        (["2 March 2024 11:30 +0100"], "2024-03-02 10:30"),
        (["1709379000000"], "2024-03-02 11:30"),
        *(
            ([unclear], None)
            for unclear in ("02/03/2024", "11:30", "45353.5", "soon", "2 March 2024 1:00 XYZ")
        ),
    ],
)
def test_a_labels_time_is_read_or_warned_of(times, first):
    rows = (f"Rain fell.,It rained.,p{n},similar,{time}" for n, time in enumerate(times))
    reading = read({"a.csv": "\n".join(["left,right,annotator,label,created", *rows])})
    created = reading.pairs[0].judgments[0].created
    assert (created and f"{created:%Y-%m-%d %H:%M}") == first
    assert any("line 2: the time" in warning for warning in reading.warnings) == (first is None)
