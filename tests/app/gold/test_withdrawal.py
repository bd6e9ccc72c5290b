"""A pair whose segment is out of use is handed to nobody and does not become gold."""

import pytest

from annotation.models import Segment
from tests.cast import E, S, assert_sound, make_topics_campaign, outcomes, sides

EDITS = {
    "exclude": lambda segment: ("corpora/storm/segments/exclude", {"segments": [segment.key]}),
    "split": lambda segment: ("corpora/storm/segments/split", {"segment": segment.key, "offsets": [10]}),
    "remove": lambda segment: (f"documents/{segment.document_id}/remove", {}),
}


def edit(admin, how, key):
    path, body = EDITS[how](Segment.objects.get(key=key))
    response = admin.post(path, **body)
    assert response.status_code == 200, response.content


@pytest.mark.parametrize("how", EDITS)
def test_a_pair_that_was_given_back_is_not_handed_out_again(campaign, admin, ann, how):
    [pair] = ann.claim(campaign)
    ann.post("campaigns/pilot/give-back")
    gone = pair["left"]["segment_id"]
    edit(admin, how, gone)
    assert not any(gone in sides(held) for held in ann.claim(campaign, 40))
    assert admin.progress(campaign)["withdrawn"] == 1
    assert_sound()


def test_a_label_on_its_way_is_kept_and_counts_once_the_segment_is_restored(campaign, admin, ann, bob, judge):
    [pair] = ann.label(campaign, S)
    bob.claim(campaign)
    gone = pair["left"]["segment_id"]
    edit(admin, "exclude", gone)
    assert bob.judge(campaign, pair, S).json()["extra"] is True
    assert outcomes() == [("open", "")]
    [case] = judge.get("campaigns/pilot/adjudications", list="withdrawn").json()["results"]
    assert case["is_withdrawn"] and len(case["judgments"]) == 2
    assert b"withdrawn, as a segment was excluded" in admin.page("/campaigns/pilot").content
    admin.post("corpora/storm/segments/restore", segments=[gone])
    assert outcomes() == [("gold", S)]
    assert_sound()


def test_a_question_on_one_segment_is_withdrawn_too(corpus, admin, ann):
    topics = make_topics_campaign(corpus)
    [question] = ann.claim(topics)
    edit(admin, "exclude", question["left"]["segment_id"])
    assert question["id"] not in [held["id"] for held in ann.claim(topics, 20)]
    assert_sound()


def test_a_training_pair_that_lost_a_segment_is_no_longer_asked(campaign, admin, ann):
    for number in (1, 2):
        known = {"segment_a": f"herald:{number}", "segment_b": f"post:{number}", "label": E}
        admin.post("campaigns/pilot/known-pairs", purpose="training", **known)
    admin.patch("campaigns/pilot/quality", pass_mark=1)
    ann.claim(campaign, 2)
    edit(admin, "exclude", "herald:2")
    [lesson] = ann.claim(campaign, 5)
    assert ann.judge(campaign, lesson, E).json()["feedback"]["passed"]
    assert_sound()
