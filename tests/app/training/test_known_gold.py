"""Training and check pairs enter the gold with their known answer."""

import pytest

from annotation.services.campaigns import campaigns
from tests.cast import E, S, X, assert_sound, make_topics_campaign, run_jobs, sides

KNOWN = "campaigns/pilot/known-pairs"


def gold(campaign):
    return sorted(campaign.gold_pairs.values_list("label", "decided_by"))


@pytest.fixture
def known(campaign, admin):
    return admin.post(KNOWN, purpose="training", segment_a="herald:1", segment_b="post:1", label=E).json()


def test_pairs_picked_from_a_pilot_are_not_missing_from_the_gold(corpus, run, campaign, admin, ann):
    earlier = campaigns.create(corpus=corpus, name="earlier", run=run, overlap=1)
    ann.label(earlier, E, S, S, X, X, X)
    for purpose in ("training", "check"):
        admin.post(f"{KNOWN}/pick", purpose=purpose, campaign="earlier", count=3)
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    ann.label(campaign, *[X] * 34)
    assert ann.claim(campaign) == []
    progress = admin.progress(campaign)
    assert (progress["gold"], progress["aligned"], progress["decided_by"]["known"]) == (40, 3, 6)
    assert progress["hours_left"] == 0 and not campaign.gold_pairs.filter(band=None)
    assert_sound()


def test_the_gold_follows_a_corrected_answer_and_a_withdrawn_one_becomes_work(campaign, known, admin, ann):
    run_jobs()
    assert campaign.gold_pairs.get().score == 1
    admin.patch(f"{KNOWN}/{known['id']}", label=S)
    assert gold(campaign) == [(S, "known")]
    admin.delete(f"{KNOWN}/{known['id']}")
    assert gold(campaign) == [] and admin.progress(campaign)["gold_changes"] == 2
    assert [sides(pair) for pair in ann.claim(campaign, 40)].count(sides(known)) == 1
    assert_sound()


def test_a_link_that_disagrees_with_the_known_answer_goes_to_an_adjudicator(campaign, known, ann, bob, judge):
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    ann.link(campaign, "herald:1", "post:1", X)
    [case] = judge.get("campaigns/pilot/adjudications").json()["results"]
    assert (case["ruling"]["label"], case["ruling"]["is_known"]) == (E, True)
    ann.link(campaign, "herald:1", "post:1", E)
    assert gold(campaign) == [(E, "known")]


def test_gold_that_the_team_made_stays_theirs(campaign, admin, ann, bob):
    for person in (ann, bob):
        person.label(campaign, S)
    admin.post(f"{KNOWN}/pick", purpose="check", count=1)
    assert gold(campaign) == [(S, "agreement")]
    campaigns.change(campaign=campaign, actor=None, overlap=3)
    assert gold(campaign) == [(S, "known")]
    assert_sound()


def test_a_known_topic_enters_the_gold_and_does_not_keep_an_unused_campaign(corpus, admin):
    topics = make_topics_campaign(corpus)
    body = {"segment_a": "radio:1", "segment_b": "radio:1", "label": ["storm"], "purpose": "check"}
    admin.post("campaigns/themes/known-pairs", **body)
    assert gold(topics) == [('["storm"]', "known")]
    assert admin.delete("campaigns/themes").status_code == 204
