import json
from dataclasses import replace

import pytest

from alignment_engine import InputError, Segment
from alignment_engine.aligners.slide_evaluation import evaluate_slides
from alignment_engine.evaluation.slides import Slides

SEGMENTS = [
    Segment("title", "", "deck", metadata={"Region": "Frontmatter"}),
    *(Segment(f"b{number}", "", "deck", place={"region": "bullet"}) for number in range(4)),
    Segment("loose", "", "deck"),
    Segment("unjudged", "", "deck"),
    *(Segment(f"p{number}", "", "article") for number in range(3)),
]
GOLD = {"title": {"p0"}, "b0": {"p1", "p2"}, "b1": {"p1"}, "b2": set(), "b3": {"p2"}, "loose": set()}
LINKS = {
    "first": [("title", "p0", 1), ("p2", "b0", 1), ("b1", "p0", 1), ("b2", "p0", 1), ("unjudged", "p0", 1)],
    "second": [("b0", "p1", 1), ("b1", "p1", 1), ("b2", "p1", 1)],
}


def test_accuracy_and_errors_by_region_type():
    first = json.loads(json.dumps(evaluate_slides(SEGMENTS, LINKS, GOLD)))["aligners"][0]
    assert (first["raw_accuracy"], first["alignable_accuracy"]) == (3 / 6, 2 / 4)
    assert first["errors"] == {"BR": 1, "NR": 1, "ER": 1}
    assert [
        (row["region"], row["raw_accuracy"], row["alignable_accuracy"]) for row in first["by_region"]
    ] == [
        ("front matter", 1, 1),
        ("bullet", 1 / 4, 1 / 3),
        ("untyped", 1, None),
    ]


def test_error_reduction_counts_errors_fixed_and_introduced():
    change = evaluate_slides(SEGMENTS, LINKS, GOLD)["error_reduction"][0]
    assert (change["from"], change["to"], change["introduced"]) == ("first", "second", 1)
    assert [change[kind]["reduction"] for kind in ("BR", "NR", "ER", "overall")] == [1, 0, 0, 1 / 3]


def test_no_gold_gives_no_accuracy():
    assert evaluate_slides(SEGMENTS, LINKS, {})["aligners"][0]["raw_accuracy"] is None


def test_two_links_for_a_region_are_refused():
    with pytest.raises(InputError, match="'b0' more than once"):
        evaluate_slides(SEGMENTS, {"vsm": [("b0", "p0", 1), ("b0", "p1", 1)]}, GOLD)


def test_gold_of_another_corpus_is_refused():
    with pytest.raises(InputError, match="'p9'"):
        evaluate_slides(SEGMENTS, LINKS, {"b0": {"p9"}})


def test_each_deck_has_its_own_figures():
    segments = [replace(s, document="other") if s.segment_id in ("b1", "b2") else s for s in SEGMENTS]
    report = evaluate_slides(segments, LINKS, GOLD)
    assert [deck["deck"] for deck in report["decks"]] == ["deck", "other"]
    for deck in report["decks"]:
        own = {s.segment_id for s in segments if s.document == deck["deck"]}
        alone = evaluate_slides(segments, LINKS, {key: GOLD[key] for key in GOLD if key in own})
        assert (deck["aligners"], deck["error_reduction"]) == (alone["aligners"], alone["error_reduction"])
    other = report["decks"][1]
    assert other["aligners"][0]["errors"] == {"BR": 1, "NR": 1, "ER": 0}
    assert other["error_reduction"][0]["overall"] == {"errors": 2, "fixed": 1, "reduction": 0.5}
    assert [row["deck"] for row in Slides.tables["decks"][0](report)] == ["deck", "deck", "other", "other"]
