"""Suggestions follow an annotator's own answers, and nobody else's."""

import io

from annotation.services.blocks import signals, suggestions
from annotation.services.runs import runs
from tests.cast import make_corpus, make_documents_campaign, run_jobs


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


def test_they_follow_imported_scores_where_one_stands_out(whole, corpus, ann):
    [document] = ann.claim_documents(whole)
    before = suggested(ann, document)
    rights = [f"{name}:{number}" for name in ("herald", "post") for number in range(1, 5)]
    rows = [f"radio:1,{key},{0.9 if key == 'post:3' else 0.6}" for key in rights] + ["radio:3,post:4,0.1"]
    file = io.BytesIO("\n".join(["segment_a,segment_b,score", *rows]).encode())
    run = runs.start(run=runs.prepare(corpus=corpus, scores_file="mine.csv"), count_first=False, file=file)
    run_jobs()
    after = suggested(ann, document)
    assert after["radio:1"][0] == ["post:3"] != before["radio:1"][0]
    run.refresh_from_db()
    keys = corpus.segments.values_list("pk", "key")
    left, right = (dict(keys.filter(document__modality=kind)) for kind in ("speech", "written"))
    hints = signals.hints(run, left, right)
    assert {a for a, _ in hints} == {"radio:1"}  # radio:3 stays below the threshold
    assert [b for (_, b), strength in hints.items() if strength >= 0.5] == ["post:3"] and len(hints) == 5
