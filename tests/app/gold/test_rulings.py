"""A ruling holds until a new label disagrees with it."""

from annotation.models import Assignment
from tests.cast import E, S, X, assert_sound, outcomes


def skipped_and_ruled(campaign, ann, judge):
    [pair] = ann.claim(campaign)
    ann.judge(campaign, pair, action="skip")
    assert judge.rule(campaign, pair, S).status_code == 201
    return pair


def test_a_ruled_pair_leaves_the_queue(campaign, ann, bob, judge):
    pair = skipped_and_ruled(campaign, ann, judge)
    assert pair["id"] not in [held["id"] for held in bob.claim(campaign, 40)]
    judge.rule(campaign, pair, None)
    assert pair["id"] in [held["id"] for held in bob.claim(campaign, 40)]
    assert_sound()


def test_a_ruling_ends_the_leases_and_a_late_label_that_agrees_keeps_the_gold(campaign, ann, bob, judge):
    [pair] = bob.claim(campaign)
    skipped_and_ruled(campaign, ann, judge)
    assert not Assignment.objects.filter(state="held").exists()
    assert bob.judge(campaign, pair, S).json()["extra"] is False
    assert outcomes() == [("gold", S)]
    assert_sound()


def test_a_label_that_disagrees_reopens_the_pair_visibly(campaign, ann, judge, researcher):
    pair = skipped_and_ruled(campaign, ann, judge)
    ann.judge(campaign, pair, X)
    assert outcomes() == [("disputed", "")]
    [case] = judge.get("campaigns/pilot/adjudications").json()["results"]
    assert case["ruling"]["stands"] is False
    progress = researcher.progress(campaign)
    assert (progress["disputed"], progress["gold_changes"]) == (1, 1)


def test_labels_that_go_away_or_come_round_leave_a_ruling_standing(campaign, admin, ann, bob, judge):
    [pair] = ann.label(campaign, E)
    bob.label(campaign, X)
    judge.rule(campaign, pair, S)
    ann.judge(campaign, pair, S)
    ann.judge(campaign, pair, action="undo")
    assert admin.patch("campaigns/pilot/annotators/bob", is_set_aside=True).status_code == 200
    assert outcomes() == [("gold", S)]
    assert admin.progress(campaign)["gold_changes"] == 0
    assert_sound()
