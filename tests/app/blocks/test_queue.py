"""Stretches are handed out with exact overlap, and no answer is asked for twice."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Campaign
from tests.app.blocks.steps import ALL, gold, ids, lapse
from tests.cast import S, assert_sound, make_documents_campaign


def test_a_left_document_faces_the_other_modalities_and_goes_to_exactly_two(whole, ann, bob, cat):
    [document] = ann.claim_documents(whole, 5)
    assert ids(document["left"]) == ["radio:1", "radio:2", "radio:3"]
    assert ids(document["right"]) == [f"{name}:{n}" for name in ("herald", "post") for n in (1, 2, 3, 4)]
    assert ann.claim_documents(whole) == bob.claim_documents(whole) == [document]
    assert cat.claim_documents(whole) == []
    assert_sound()


def test_without_a_left_modality_earlier_documents_lead_later_ones(corpus, ann):
    call_command(
        "campaign",
        "storm",
        "all",
        "--task",
        "documents",
        "--tags",
        "a, b",
        stdout=StringIO(),
        stderr=StringIO(),
    )
    campaign = Campaign.objects.get()
    found = [(one["title"], len(one["right"])) for one in ann.claim_documents(campaign, 5)]
    assert (found, campaign.task_options["tags"]) == ([("herald", 7), ("post", 3)], ["a", "b"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--task", "documents", "--left", "slides"], "No document has the modality"),
        (["--task", "documents", "--stretch-size", "0"], "A stretch has 1 to"),
        (["--task", "documents", "--order", "adaptive"], "needs a campaign that was opened on a run"),
        (["--stretch-size", "5"], "--stretch-size goes with --task documents"),
    ],
)
def test_a_wrong_set_up_is_refused_with_its_cause(corpus, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("campaign", "storm", "all", *arguments)
    assert not Campaign.objects.exists()


def test_a_long_document_comes_in_stretches_with_context_and_true_counts(corpus, admin, ann):
    campaign = make_documents_campaign(corpus, left="written", stretch_size=3, overlap=1)
    [first] = ann.claim_documents(campaign)
    assert (first["title"], ids(first["left"])) == ("herald, part 1 of 2", ["herald:1", "herald:2"])
    assert ids(first["context"]) == ["herald:3", "herald:4"]
    assert admin.progress(campaign)["pairs_queued"] == 6
    assert len(ann.claim_documents(campaign, 9)) == 4 and admin.progress(campaign)["pairs_queued"] == 0
    assert_sound()


def test_an_unfinished_document_is_resumed_and_decides_nothing(corpus, ann):
    campaign = make_documents_campaign(corpus, overlap=1)
    [document] = ann.claim_documents(campaign)
    ann.post_blocks(campaign, document, *ALL)
    [resumed] = ann.claim_documents(campaign)
    assert [block["right"] for block in resumed["blocks"]] == [["herald:1", "post:1"], ["herald:2"], []]
    assert gold(campaign) == [] and not resumed["finished"]
    assert ann.post_blocks(campaign, document, finished=True).json()["finished"]
    assert gold(campaign) == ALL and ann.claim_documents(campaign) == []
    assert_sound()


def test_when_a_lease_ends_its_answers_count_and_only_the_rest_passes_on(corpus, ann, bob):
    campaign = make_documents_campaign(corpus, overlap=1)
    [document] = ann.claim_documents(campaign)
    ann.post_blocks(campaign, document, ALL[0])
    lapse(campaign)
    [rest] = bob.claim_documents(campaign)
    assert (ids(rest["left"]), ids(rest["context"]), rest["blocks"]) == (
        ["radio:2", "radio:3"],
        ["radio:1"],
        [],
    )
    bob.post_blocks(campaign, rest, *ALL[1:], finished=True)
    assert ann.post_blocks(campaign, document, ("radio:2", "post:2")).json()["extra"] == 1
    assert gold(campaign) == ALL
    assert_sound()


def test_an_unfinished_document_that_was_excluded_does_not_hold_up_the_next(corpus, admin, ann):
    campaign = make_documents_campaign(corpus, left="written")
    [first] = ann.claim_documents(campaign)
    ann.post_blocks(campaign, first, ("herald:1", "radio:1"))
    admin.post("corpora/storm/segments/exclude", segments=ids(first["left"]))
    assert [one["title"] for one in ann.claim_documents(campaign)] == ["post"]
    assert_sound()


def test_the_parts_of_a_split_passage_are_asked_about(corpus, admin, ann):
    campaign = make_documents_campaign(corpus, overlap=1)
    ann.align(campaign, *ALL)
    parts = admin.post("corpora/storm/segments/split", segment="radio:2", offsets=[7]).json()["segments"]
    [again] = ann.claim_documents(campaign)
    assert ids(again["left"]) == ["radio:1", *ids(parts), "radio:3"] and len(again["blocks"]) == 2
    assert_sound()


def test_a_trainee_gets_feedback_first_and_a_check_looks_like_work(whole, admin, ann):
    for purpose, segment in (("training", "radio:1"), ("check", "radio:2")):
        body = {"segment_a": segment, "label": ["herald:1"]}
        assert admin.post("campaigns/whole/known-pairs", purpose=purpose, **body).status_code == 201
    admin.patch("campaigns/whole/quality", pass_mark=0, check_rate=0.1)
    [lesson] = ann.claim_documents(whole)
    assert [(p["segment_id"], p["training"]) for p in lesson["left"]] == [("radio:1", True)]
    [feedback] = ann.post_blocks(whole, lesson, ("radio:1", "post:1")).json()["feedback"]
    assert (feedback["correct"], feedback["passed"]) == (False, True)
    assert feedback["label"] == {"right": ["herald:1"], "label": S, "tags": []}
    [work] = ann.claim_documents(whole)
    check, other = work["left"]
    assert (
        ids(work["left"]) == ["radio:2", "radio:3"] and check.keys() == other.keys() and not check["training"]
    )
    ann.post_blocks(whole, work, ("radio:2", "herald:1"), ("radio:3", ""), finished=True)
    assert admin.get("campaigns/whole/annotators/ann").json()["checks"]["correct"] == 1
    assert gold(whole) == [("radio:1", "herald:1"), ("radio:2", "herald:1")]
    for page in ("known-pairs", "quality", "annotators/ann", "gold-changes", "settings"):
        assert admin.page(f"/campaigns/whole/{page}").status_code == 200
    assert_sound()
