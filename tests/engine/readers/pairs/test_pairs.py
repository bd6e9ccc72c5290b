import json
import random

import pytest

from alignment_engine.readers.options import ReadOptions
from alignment_engine.readers.pairs.files import read_pairs
from alignment_engine.readers.pairs.records import PairOptions
from alignment_engine.readers.sources import Source
from alignment_engine.scales import FOUR_GRADES

TEXTS = {"left": "Rain fell.", "right": "It rained."}
PEOPLE = [("ann", "similar"), ("bob", "not_similar")]


def choice(*labels, question="sim"):
    return {"from_name": question, "type": "choices", "value": {"choices": list(labels)}}


EXPORTS = {
    "table": {
        "a.csv": "Text A;Text B;Rater;Label\nRain fell.;It rained.;ann;Similar\n"
        "Rain fell.;It rained.;bob;Not similar\n"
    },
    "wide table": {"a.csv": "sentence1,sentence2,label_ann,label_bob\nRain fell.,It rained.,2,0\n"},
    "label studio": {
        "a.json": [
            {
                "data": {"first": "Rain fell.", "second": "It rained."},
                "annotations": [
                    *({"completed_by": {"email": by}, "result": [choice(label)]} for by, label in PEOPLE),
                    {"completed_by": 3, "was_cancelled": True, "result": [choice("similar")]},
                ],
                "drafts": [{"result": [choice("similar")]}],
                "predictions": [{"model_version": "m1", "score": 0.8, "result": [choice("exactly_similar")]}],
            }
        ]
    },
    "label studio min": {
        "a.json": [
            {**TEXTS, "id": 1, "topic": "rain", "sim": label, "annotator": by, "annotation_id": 9}
            for by, label in PEOPLE
        ]
    },
    "doccano": {
        f"{by}.jsonl": {"id": 1, "text": "Rain fell.\nIt rained.", "label": [label], "Comments": []}
        for by, label in PEOPLE
    },
    "argilla": {
        "a.json": [
            {
                "fields": TEXTS,
                "suggestions": {"sim": {"value": "exactly_similar", "agent": "m1"}},
                "responses": {"sim": [{"value": label, "user_id": by} for by, label in PEOPLE]},
            }
        ]
    },
    "argilla flat": {
        "a.jsonl": {
            **TEXTS,
            "sim.responses": ["similar", "not_similar", "similar"],
            "sim.responses.users": ["ann", "bob", "cat"],
            "sim.responses.status": ["submitted", "submitted", "draft"],
            "sim.suggestion": "exactly_similar",
            "sim.suggestion.agent": "m1",
        }
    },
    "potato": {
        "annotations.json": [
            {"instance_id": "p1", "user_id": by, "labels": {"sim": {label: "on"}}} for by, label in PEOPLE
        ],
        "items.jsonl": {"id": "p1", "text": list(TEXTS.values())},
    },
    "potato csv": {
        "annotations.csv": "instance_id,user_id,sim.similar,sim.not_similar\np1,ann,1,\np1,bob,,2\n",
        "items.jsonl": {"id": "p1", **TEXTS},
    },
    "potato state": {
        "ann/user_state.json": {
            "instance_id_to_label_to_value": {"p1": [[{"schema": "sim", "name": "similar"}, "3"]]}
        },
        "bob/user_state.json": {"instance_id_to_label_to_value": {"p1": {"sim": {"not_similar": True}}}},
        "items.jsonl": {"id": "p1", **TEXTS},
    },
}


def read(files, columns=None, **options):
    sources = [Source(n, (d if isinstance(d, str) else json.dumps(d)).encode()) for n, d in files.items()]
    return read_pairs(
        (s, ReadOptions(columns=columns or {}), PairOptions(FOUR_GRADES, **options)) for s in sources
    )


@pytest.mark.parametrize("tool", EXPORTS)
def test_every_export_says_who_gave_which_label(tool):
    readings = read(EXPORTS[tool])
    pairs = [pair for reading in readings for pair in reading.pairs]
    assert [reading.error for reading in readings if reading.error] == []
    assert {(pair.a.text, pair.b.text) for pair in pairs} == {tuple(TEXTS.values())}
    assert [(answer.by, answer.label) for pair in pairs for answer in pair.judgments] == PEOPLE


@pytest.mark.parametrize("tool", ["label studio", "argilla", "argilla flat"])
def test_predictions_are_kept_apart(tool):
    [pair] = read(EXPORTS[tool])[0].pairs
    assert [(answer.by, answer.label) for answer in pair.predictions] == [("m1", "exactly_similar")]


def test_a_whole_file_can_be_a_models():
    [pair] = read({"a.csv": "left,right,label\na,b,similar\n"}, model="m1")[0].pairs
    assert (pair.judgments, pair.predictions[0].by) == ([], "m1")


def test_our_judgments_export_keeps_everything():
    row = {
        "segment_a": "007",
        "segment_b": "7",
        "text_a": "A.",
        "text_b": "B.",
        "group": "g",
        "document_a": "d",
    }
    row |= {"annotator": "ann", "label": "similar", "comment": "Close.", "extra": True, "seconds": 2.5}
    [pair] = read({"a.jsonl": row | {"created": "2026-01-02T10:00:00Z"}})[0].pairs
    [answer] = pair.judgments
    assert (pair.a.segment_id, pair.a.document, pair.b.segment_id, pair.b.group) == ("007", "d", "7", "g")
    assert (answer.comment, answer.is_extra, answer.seconds, answer.created.hour) == ("Close.", True, 2.5, 10)


def test_an_export_of_several_campaigns_gives_only_the_one_named():
    files = {"a.csv": "left,right,label,campaign\na,b,similar,one\na,b,not_similar,two\n"}
    assert "'one', 'two'" in read(files)[0].error
    assert [pair.judgments[0].label for pair in read(files, campaign="two")[0].pairs] == ["not_similar"]


def test_a_gold_row_is_nobodys_judgment():
    [pair] = read({"a.csv": "segment_a,segment_b,label,decided_by\na,b,similar,adjudication\n"})[0].pairs
    assert (pair.judgments, pair.gold.label, pair.gold.decided_by) == ([], "similar", "adjudication")


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("no", "yes"), ("-1", "1")])
def test_labels_off_the_scale_need_a_mapping(no, yes):
    files = {"a.csv": f"left,right,label\na,b,{no}\na,c,{yes}\n"}
    assert "a.csv, line 2" in read(files)[0].error
    assert "--label" in read(files)[0].error
    pairs = read(files, labels={no: "not_similar", yes: "similar"})[0].pairs
    assert [pair.judgments[0].label for pair in pairs] == ["not_similar", "similar"]


def test_two_questions_on_the_scale_need_a_choice():
    results = [choice("similar"), choice("not_similar", question="style")]
    files = {"a.json": [{"data": TEXTS, "annotations": [{"completed_by": 4, "result": results}]}]}
    assert "--question" in read(files)[0].error
    [answer] = read(files, question="style")[0].pairs[0].judgments
    assert (answer.by, answer.label) == ("annotator-4", "not_similar")


def test_unknown_fields_need_a_mapping():
    files = {"a.json": [{"data": {"x": "A.", "y": "B.", "z": "C."}}]}
    assert "--column text_a=" in read(files)[0].error
    assert read(files, {"text_a": "x", "text_b": "z"})[0].pairs[0].b.text == "C."


@pytest.mark.parametrize("labels", [[], ["similar", "not_similar"]])
def test_no_choice_or_several_is_no_label(labels):
    [reading] = read({"ann.jsonl": {"text": "A. ||| B.", "label": labels}}, separator="|||")
    assert (reading.pairs[0].b.text, reading.pairs[0].judgments) == ("B.", [])
    assert len(reading.warnings) == bool(labels)


def test_potato_asks_for_its_input_file():
    assert "input file" in read({"a.csv": EXPORTS["potato csv"]["annotations.csv"]})[0].error


def test_argilla_without_statuses_gets_a_warning():
    assert "drafts may be among them" in read(EXPORTS["argilla"])[0].warnings[0]


def reshaped(value, rng):
    if rng.random() < 0.06:
        return rng.choice([None, 0, 1.5, True, "", "x", [], [None], [[]], {}, {"x": {}}])
    if isinstance(value, dict):
        return {key: reshaped(item, rng) for key, item in value.items() if rng.random() > 0.03}
    return [reshaped(item, rng) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_of_any_shape_gives_pairs_or_a_message(tool):
    rng = random.Random(0)
    for _ in range(300):
        for reading in read({name: reshaped(data, rng) for name, data in EXPORTS[tool].items()}):
            assert bool(reading.pairs) != bool(reading.error)
