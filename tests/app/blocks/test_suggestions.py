"""Suggestions follow an annotator's own answers, and nobody else's."""

from annotation.services.blocks import suggestions
from tests.cast import make_corpus, make_documents_campaign


def suggested(person, document):
    found = person.get(f"campaigns/whole/own-documents/{document['id']}/suggestions").json()["results"]
    return {one["segment_id"]: (one["counterparts"], one["shortlist"]) for one in found}


def test_they_learn_from_own_answers_forget_an_undo_and_ignore_a_teammate(whole, ann, bob):
    [document], _ = ann.claim_documents(whole), bob.claim_documents(whole)
    at_first = suggested(ann, document)
    assert len(at_first) == 3 and all(len(shortlist) == 5 for _, shortlist in at_first.values())
    ann.post_blocks(whole, document, ("radio:1", "post:3 post:4"))
    assert suggested(ann, document)["radio:1"][0] == ["post:3", "post:4"]
    assert suggested(bob, document) == at_first
    ann.post_blocks(whole, document, {"left": ["radio:1"], "action": "undo"})
    assert suggested(ann, document) == at_first


def test_an_excluded_segment_is_not_suggested_even_if_an_answer_names_it(whole, admin, ann):
    [document] = ann.claim_documents(whole)
    ann.post_blocks(whole, document, ("radio:1", "herald:1"))
    assert "herald:1" in suggested(ann, document)["radio:1"][1]
    admin.post("corpora/storm/segments/exclude", segments=["herald:1"])
    assert not any("herald:1" in shortlist for _, shortlist in suggested(ann, document).values())


def test_an_admin_turns_them_off(whole, admin, ann):
    [document] = ann.claim_documents(whole)
    changed = admin.patch("campaigns/whole/document-rules", suggestion_share=0, tags=["new"]).json()
    assert changed == {"suggestion_share": 0, "tags": ["split", "loose", "new"]}
    assert suggested(ann, document) == {}


def test_a_share_is_drawn_for_each_stretch(db):
    corpus = make_corpus(documents={("a", "speech"): ["Rain."] * 200, ("b", "written"): ["Rain."]})
    campaign = make_documents_campaign(corpus, stretch_size=1, suggestion_share=0.5)
    assert 50 < sum(suggestions.are_on(campaign, stretch) for stretch in campaign.stretches.all()) < 150
