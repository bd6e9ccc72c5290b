"""The passages around a pair, and the campaign's rule that shows them."""

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from alignment_engine.writers.study import _neighbours as method_sentence
from annotation.models import Campaign, Segment, StagedImport
from annotation.services.campaigns import campaigns, feeding
from annotation.services.exports import campaign_facts
from annotation.services.labelling import context
from tests.cast import N, Person, S, make_corpus, make_sources_campaign

ALONE = {"position": None, "before": [], "after": []}


def claim(person, name="pilot", count=1):
    return person.post(f"campaigns/{name}/claim", count=count, neighbours=True).json()["pairs"]


def around(campaign, key):
    """A segment's number, its document's length, and the texts before and after it."""
    pair = {"left": {"segment_id": key}, "right": {"segment_id": key}}
    context.add_neighbours(campaign, [pair])
    found = pair["neighbours"]["left"]
    texts = [[one["text"] for one in found[where]] for where in ("before", "after")]
    return *(found["position"] or {}).values(), *texts


def on_texts(texts):
    corpus = make_corpus(documents={("a", ""): texts, ("b", ""): ["Alone."]})
    return campaigns.create(corpus=corpus, name="pilot", run=None)


def test_they_come_in_reading_order_from_the_segments_in_use(db):
    campaign = on_texts(list("ABCDEFGH"))
    assert around(campaign, "a:1") == (1, 8, [], ["B", "C"])
    assert around(campaign, "a:4") == (4, 8, ["B", "C"], ["E", "F"])
    assert around(campaign, "b:1") == ([], [])
    Segment.objects.filter(text="C").update(state="excluded")
    Segment.objects.filter(text="E").update(state="replaced")
    assert around(campaign, "a:4") == (3, 6, ["A", "B"], ["F", "G"])
    assert around(campaign, "a:5") == ([], [])
    StagedImport.objects.create(
        corpus=campaign.corpus, last_document=10**9, last_segment=Segment.objects.get(text="F").pk
    )
    assert around(campaign, "a:4") == (3, 4, ["A", "B"], ["F"])


@pytest.mark.parametrize("word", ["harbour ", "雨"])
def test_a_long_neighbour_keeps_the_part_nearest_to_the_passage(db, word):
    long = f"Start {word * 500}end."
    *_, (before,), (after,) = around(on_texts([long, "Middle.", long]), "a:2")
    assert before.startswith(f"…{word}") and before.endswith("end.")
    assert after.startswith("Start") and after.endswith(f"{word.strip()}…")
    assert max(len(before), len(after)) < 250


def test_they_are_sent_only_on_request_and_where_the_campaign_shows_them(campaign, ann, admin):
    assert "neighbours" not in ann.claim(campaign)[0]
    (pair,) = claim(ann)
    assert pair["neighbours"]["left"]["position"]["number"] == 1
    assert admin.patch("campaigns/pilot", neighbours=False).json()["neighbours"] is False
    assert admin.patch("campaigns/pilot", highlight=True).json()["neighbours"] is False
    assert "neighbours" not in claim(ann)[0]
    assert ann.get(f"campaigns/pilot/pairs/{pair['id']}/context").json()["left"]["after"]
    call_command("campaign", "storm", "pilot", "--change", "--neighbours")
    assert claim(ann) == [pair | {"shared": claim(ann)[0]["shared"]}]


def test_any_number_of_pairs_takes_two_queries(campaign, ann):
    pairs = ann.claim(campaign, 40)
    with CaptureQueriesContext(connection) as queries:
        context.add_neighbours(campaign, pairs)
    assert len(queries) == 2
    assert all(pair["neighbours"]["right"]["position"] for pair in pairs)


def test_an_adjudicator_sees_what_the_annotators_saw(campaign, ann, bob, judge):
    (pair,) = claim(ann)
    ann.label(campaign, S)
    bob.label(campaign, N)
    (case,) = judge.get("campaigns/pilot/adjudications", neighbours="true").json()["results"]
    assert case["neighbours"] == pair["neighbours"]


def test_the_rows_of_a_file_of_pairs_are_not_neighbours(db, tmp_path):
    rows = [f"Claim {n}.,Source {n}.,claims,sources" for n in range(3)]
    (tmp_path / "pairs.csv").write_text("\n".join(["text_a,text_b,document_a,document_b", *rows]))
    call_command("import", "listed", str(tmp_path / "pairs.csv"), "--pairs", "pilot")
    campaign = Campaign.objects.get()
    ann = Person("ann", campaign.corpus, "annotator")
    pairs = claim(ann, count=3)
    assert [pair["neighbours"] for pair in pairs] == [{"left": ALONE, "right": ALONE}] * 3
    assert pairs[0]["left"]["document"] in ("claims", "sources")
    assert not ann.get(f"campaigns/pilot/pairs/{pairs[0]['id']}/context").json()["left"]["after"]


def test_imported_labels_are_not_said_to_have_had_neighbours(db, tmp_path):
    (tmp_path / "pairs.csv").write_text("text_a,text_b,annotator,label\nRain.,It rained.,zoe,similar")
    call_command("import", "listed", str(tmp_path / "pairs.csv"), "--pairs", "pilot")
    assert not Campaign.objects.get().neighbours


def test_a_question_on_one_segment_follows_the_rule(corpus, ann):
    campaign = make_sources_campaign(corpus)
    path = f"campaigns/origins/questions/{ann.claim(campaign)[0]['id']}"
    assert ann.get(path).json()["position"]["number"] == 1
    campaigns.change(campaign=campaign, actor=None, neighbours=False)
    question = ann.get(path).json()
    assert (len(question["surroundings"]), question["position"]) == (1, None)


def test_reports_record_the_rule_and_a_change_during_labelling(campaign, ann):
    def sentence():
        return method_sentence(campaign_facts.outline(Campaign.objects.get(name="pilot"))["campaign"])

    assert sentence() == "The label page showed each passage between its neighbours."
    campaign = campaigns.change(campaign=campaign, actor=None, neighbours=False)
    assert sentence() == "The label page showed each passage alone."
    feeding.feed(source=campaign, target="second", actor=None)
    assert not Campaign.objects.get(name="second").neighbours
    ann.label(campaign, S)
    campaigns.change(campaign=campaign, actor=None, neighbours=True)
    assert sentence().endswith("between its neighbours. That changed during labelling.")
