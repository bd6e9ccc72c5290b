"""Blocks are stored whole or not at all, exactly once, and make gold where people agree."""

import uuid

import pytest

from annotation.models import BlockPost, Judgment
from tests.app.blocks.steps import ALL, gold
from tests.cast import E, S, X, assert_sound, make_documents_campaign


@pytest.fixture
def document(whole, ann):
    return ann.claim_documents(whole)[0]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (("radio:2", "nowhere:1"), "no segment 'nowhere:1'"),
        (("radio:2", "radio:3"), "not on the right"),
        (("herald:1", "post:1"), "not on the left"),
        (("radio:2", "post:4"), "has been excluded"),
        (("radio:1 radio:2", ""), "named twice"),
        (("", ""), "no segment on either side"),
        ({"left": ["radio:2"], "right": ["post:1"], "label": X}, "cannot have the label"),
        ({"left": ["radio:2"], "right": ["post:1"], "tags": ["new"]}, "Unknown tag"),
        ({"left": ["radio:2"], "rigth": []}, "no such field"),
        ({"left": ["radio:2"]}, "Give the counterparts"),
    ],
)
def test_one_wrong_block_refuses_them_all(whole, document, admin, ann, block, cause):
    admin.post("corpora/storm/segments/exclude", segments=["post:4"])
    refused = ann.post_blocks(whole, document, ALL[0], block)
    assert refused.status_code == 400 and cause in str(refused.json())
    assert not Judgment.objects.exists() and not BlockPost.objects.exists()


def test_finishing_is_refused_while_a_passage_is_in_no_block(whole, document, ann):
    refused = ann.post_blocks(whole, document, *ALL[:2], finished=True).json()
    assert (refused["code"], refused["details"]["segments"]) == ("unfinished", ["radio:3"])
    assert not Judgment.objects.exists()


def test_a_document_that_was_not_given_takes_no_blocks_and_is_not_shown(whole, document, bob):
    assert bob.post_blocks(whole, document, *ALL).status_code == 404
    for route in ("", "/suggestions"):
        assert bob.get(f"campaigns/whole/own-documents/{document['id']}{route}").status_code == 404


def test_a_resend_is_stored_once_and_a_stale_revision_never(whole, document, ann):
    same = {"request_id": str(uuid.uuid4()), "revision": 0}
    assert [ann.post_blocks(whole, document, ALL[0], **same).status_code for _ in range(2)] == [201, 200]
    assert ann.post_blocks(whole, document, ALL[1], **same).json()["code"] == "request_id_reused"
    stale = ann.post_blocks(whole, document, ALL[1], revision=0).json()
    assert (stale["code"], stale["details"]["revision"]) == ("stale_revision", 1)
    late, other = ({"left": [left], "right": [], "revision": 0} for left in ("radio:1", "radio:2"))
    assert ann.post_blocks(whole, document, late).status_code == 409
    assert ann.post_blocks(whole, document, other).status_code == 201
    assert Judgment.objects.count() == 2


def test_a_block_replaces_only_its_own_passages_and_can_join_another(corpus, ann):
    campaign = make_documents_campaign(corpus, overlap=1)
    document = ann.align(campaign, ("radio:1 radio:3", "post:1"), ("radio:2", "post:1"))
    assert gold(campaign) == [("radio:1 radio:3", "post:1"), ("radio:2", "post:1")]
    ann.post_blocks(campaign, document, {"left": ["radio:3"], "right": ["post:1"], "joins": ["radio:2"]})
    assert gold(campaign) == [("radio:1", "post:1"), ("radio:2 radio:3", "post:1")]
    ann.post_blocks(campaign, document, {"left": ["radio:2"], "action": "undo"})
    assert gold(campaign) == [("radio:1", "post:1"), ("radio:3", "post:1")]
    assert ann.claim_documents(campaign)[0]["id"] == document["id"]
    assert_sound()


def test_a_closed_campaign_takes_what_is_in_hand_but_no_change(whole, document, admin, ann):
    ann.post_blocks(whole, document, ALL[0])
    admin.patch("campaigns/whole", is_open=False)
    assert ann.post_blocks(whole, document, ("radio:1", "")).json()["code"] == "campaign_closed"
    assert ann.post_blocks(whole, document, *ALL[1:], finished=True).status_code == 201


def test_agreed_passages_are_gold_and_the_adjudicator_settles_the_rest(whole, ann, bob, judge):
    ann.align(whole, ("radio:1 radio:2", "herald:1"), {"left": ["radio:3"], "right": ["post:1"], "label": E})
    document = bob.align(whole, ("radio:1", "herald:1"), ("radio:2", ""), ("radio:3", "post:1"))
    assert gold(whole) == [("radio:1", "herald:1")]
    assert judge.get("campaigns/whole/document-cases").json()["results"][0]["count"] == 2
    _, second, third = judge.get(f"campaigns/whole/document-cases/{document['id']}").json()["left"]
    assert [one["label"]["label"] for one in third["judgments"]] == [E, S] and second["is_listed"]

    ruling = {"left": ["radio:2"], "right": ["herald:1"], "joins": ["radio:1"], "revision": 0}
    same = {"route": "block-rulings", "request_id": str(uuid.uuid4())}
    unseen = {"left": ["radio:3"], "right": [], "basis": [second["basis"]]}
    assert judge.post_blocks(whole, document, ruling, unseen, **same).json()["code"] == "labels_changed"
    assert gold(whole) == [("radio:1", "herald:1")]
    assert [judge.post_blocks(whole, document, ruling, **same).status_code for _ in range(2)] == [201, 200]
    assert gold(whole) == [("radio:1 radio:2", "herald:1")]
    assert (
        judge.post_blocks(whole, document, ruling, route="block-rulings").json()["code"] == "stale_revision"
    )
    judge.post_blocks(whole, document, {"left": ["radio:2"], "action": "undo"}, route="block-rulings")
    assert gold(whole) == [("radio:1", "herald:1")]
    assert_sound()


def test_agreement_is_reported_apart_where_suggestions_were_shown(whole, ann, bob, researcher):
    ann.align(whole, {"left": ["radio:1"], "right": ["herald:1"], "suggestion": "accepted"}, *ALL[1:])
    bob.align(whole, *ALL)
    report = researcher.get("campaigns/whole/agreement").json()
    parts = (report, report["with_suggestions"], report["without_suggestions"])
    assert [part["pairs"][0]["link_f1"]["value"] for part in parts] == pytest.approx([0.8, 2 / 3, 1])
    assert report["pairs"][0]["block_f1"]["value"] == 0.5
    assert b"Without suggestions" in researcher.page("/campaigns/whole/agreement").content
