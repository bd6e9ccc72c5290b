import json
from io import StringIO

import pytest
from django.core.management import call_command

from annotation.errors import Conflict, Refused
from annotation.models import Assignment, Document, Judgment, Scheme
from annotation.services.agreement import agreement
from annotation.services.blocks import gold_blocks
from annotation.services.campaigns import campaigns, lacks, merging, team
from annotation.services.exports import exports, releases
from annotation.services.training import known_answers
from tests.cast import (
    E,
    S,
    X,
    add_document,
    assert_sound,
    make_documents_campaign,
    make_run,
    make_sources_campaign,
    make_topics_campaign,
    run_jobs,
    sides,
)


@pytest.fixture
def second(corpus, run):
    return campaigns.create(corpus=corpus, name="second", run=run)


def merge(source, target):
    out = StringIO()
    call_command("merge", source.name, target.name, "--json", stdout=out)
    source.refresh_from_db()
    target.refresh_from_db()
    assert_sound()
    return json.loads(out.getvalue())


def table(corpus, name, **options):
    return list(
        map(json.loads, b"".join(exports.prepare(corpus=corpus, table=name, **options).stream()).splitlines())
    )


def outcomes(campaign):
    return list(campaign.work_pairs.order_by("pk").values_list("status", "label"))


def test_two_campaigns_give_one_gold_and_conflicts_go_to_adjudication(campaign, second, ann, bob, cat, admin):
    corpus = campaign.corpus
    for person in (ann, bob):
        person.label(campaign, S, S, S)
    for person in (ann, cat):
        person.label(second, S, X, S, E)
    ann.judge(second, ann.get("campaigns/second/history").json()["results"][1], S, comment="Still sure")
    admin.post("corpora/storm/releases", campaign="second")
    run_jobs()
    frozen, rows = table(corpus, "gold", release=1), table(corpus, "gold", campaign="second")
    given = Judgment.objects.count()

    assert merge(second, campaign) == {"pairs": 4, "gold": 3, "disputed": 1, "run": campaign.run_id}
    assert outcomes(campaign) == [("gold", S), ("disputed", ""), ("gold", S), ("gold", E)]
    assert Judgment.objects.filter(assignment__campaign=campaign).count() == given
    gold = table(corpus, "gold")
    assert len(gold) == 3 and gold[-1] == rows[-1] | {"campaign": "pilot"}
    assert table(corpus, "gold", release=1) == frozen and not list(releases.problems())
    assert admin.progress(campaign)["pairs_queued"] == 36 and ann.claim(second) == []
    assert admin.patch("campaigns/second", is_open=True).status_code == 409
    assert admin.post("corpora/storm/releases").status_code == 202
    assert b"was merged into" in admin.page("/campaigns/second").content


def test_a_majority_or_a_change_of_mind_does_not_settle_a_conflict(campaign, second, ann, bob, cat, judge):
    campaigns.change(campaign=campaign, actor=None, policy="majority")
    campaigns.change(campaign=second, actor=None, overlap=1)
    first, again, _ = ann.label(campaign, S, S, S)
    bob.label(campaign, S, X)
    cat.label(second, X)
    ann.label(second, X)
    bob.label(second, S, E)
    merge(second, campaign)
    assert outcomes(campaign) == [("disputed", ""), ("disputed", ""), ("gold", S), ("gold", E)]
    assert "merged" in judge.get("campaigns/pilot/adjudications").json()["results"][0]["review"]
    assert Assignment.objects.get(pair=again["id"], annotator=ann.user).blind_label == S
    judge.rule(campaign, first, X)
    merge(second, campaign)
    assert outcomes(campaign)[0] == ("gold", X)


def test_rulings_and_known_answers_come_along(campaign, second, ann, bob, judge):
    for one, labels in ((campaign, [S, S, None]), (second, [S, E, E])):
        bob.label(one, X, X, X)
        for pair, label in zip(ann.label(one, S, S, S), labels, strict=True):
            judge.rule(one, pair, label)
    known = {"purpose": "check", "segment_a": "herald:3", "actor": None}
    known_answers.add(campaign=campaign, segment_b="radio:2", label=X, **known)
    known_answers.add(campaign=second, segment_b="radio:2", label=S, **known)
    known_answers.add(campaign=second, segment_b="radio:3", label=X, **known)
    merge(second, campaign)
    assert outcomes(campaign) == [("gold", S), ("disputed", ""), ("gold", E), ("disputed", ""), ("gold", X)]


def test_a_label_that_was_on_its_way_is_not_lost(campaign, second, ann, admin):
    [pair] = ann.claim(second)
    merge(second, campaign)
    assert ann.judge(second, pair, S).status_code == 201
    assert lacks.of(campaign).unmerged == ["second"]
    assert "Merge again" in exports.prepare(corpus=campaign.corpus, campaign="pilot").warnings[0]
    assert b"Take them in" in admin.page("/campaigns/pilot").content
    merge(second, campaign)
    assert [row["label"] for row in table(campaign.corpus, "judgments")] == [S]
    assert sides(ann.claim(campaign)[0]) != sides(pair)


def test_half_merged_gold_cannot_be_read(campaign, second, ann, admin):
    ann.label(second, S)
    job = admin.post("campaigns/second/merge", target="pilot").json()["id"]
    admin.post(f"jobs/{job}/cancel")
    assert admin.get("corpora/storm/export", campaign="pilot").json()["code"] == "merge_pending"
    assert admin.page("/campaigns/pilot").status_code == 200
    assert merge(second, campaign)["pairs"] == 1


def test_the_work_goes_on_with_the_later_run(campaign, admin):
    add_document(campaign.corpus, "wire", ["The harbour flooded."])
    later = campaigns.create(corpus=campaign.corpus, name="later", run=make_run(campaign.corpus, threshold=0))
    assert b"Merge <bdi>later" in admin.page("/campaigns/pilot/settings").content
    assert merge(later, campaign)["run"] == later.run_id
    assert admin.progress(campaign)["pairs_queued"] == 51


def test_what_someone_saw_in_one_campaign_counts_in_the_other(campaign, second, ann, bob, admin):
    ann.label(second, S, S)
    bob.label(campaign, S)
    admin.get("corpora/storm/tables/judgments", campaign="second")
    admin.label(campaign, S)
    merge(second, campaign)
    admin.label(campaign, S)
    assert [pair["annotators"] for pair in agreement.report(campaign)["pairs"]] == [["ann", "bob"]]


def test_set_aside_labels_stay_aside(campaign, second, ann, bob):
    ann.label(second, S)
    for one in (campaign, second):
        bob.label(one, S)
    for person in (ann, bob):
        team.set_aside(campaign=second, annotator=person.user, aside=True, actor=None)
    with pytest.raises(Conflict, match="bob are set aside in second only"):
        merging.start(source=second, target=campaign, actor=None)
    team.set_aside(campaign=second, annotator=bob.user, aside=False, actor=None)
    merge(second, campaign)
    standings = {row["annotator"]: row["standing"] for row in table(campaign.corpus, "judgments")}
    assert standings == {"ann": "set_aside", "bob": "counted"}


def test_campaigns_that_ask_other_things_are_refused(campaign, corpus, run):
    binary = campaigns.create(corpus=corpus, name="binary", run=run, scheme=Scheme.of_scale(["no", "yes"]))
    for other in (campaign, binary, make_topics_campaign(corpus)):
        with pytest.raises(Refused):
            merging.start(source=other, target=campaign, actor=None)
        other.refresh_from_db()
        assert other.is_open


def test_sources_and_topics(corpus, ann, bob):
    first, second = (make_sources_campaign(corpus, name, overlap=1) for name in "ab")
    ann.label(first, ["post:1"])
    bob.label(second, [], ["herald:2", "post:2"])
    assert merge(second, first) == {"pairs": 2, "gold": 1, "disputed": 1, "run": None}
    assert table(corpus, "gold")[0]["label"] == ["herald:2", "post:2"]

    first, second = make_topics_campaign(corpus, "c"), make_topics_campaign(corpus, "d", ("sea", "land"))
    ann.label(second, ["sea"])
    merge(second, first)
    assert "sea" in first.scheme.names and bob.label(first, ["sea"]) and first.gold_pairs.count() == 1


def test_blocks_stay_whole(corpus, ann, bob):
    first, second = (make_documents_campaign(corpus, name) for name in "ab")
    ann.align(first, ("radio:1 radio:2", "herald:1"), ("radio:3", ""))
    bob.align(second, ("radio:1 radio:2", "herald:1"), ("radio:3", "herald:4"))
    assert merge(second, first)["disputed"] == 1
    [gold] = gold_blocks.of_document(first, Document.objects.get(name="radio").pk)
    assert gold.block.left == ("radio:1", "radio:2")

    add_document(corpus, "wire", ["The harbour flooded."])
    third = make_documents_campaign(corpus, "c")
    ann.claim_documents(third)
    with pytest.raises(Refused, match="radio faces other documents"):
        merging.start(source=third, target=first, actor=None)
