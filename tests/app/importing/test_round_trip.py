import uuid

import pytest
from django.core.management import call_command

from annotation.models import Assignment, Campaign, Pair, Participant, Segment
from annotation.services.agreement import agreement
from annotation.services.campaigns import campaigns
from annotation.services.editing import segment_edits
from annotation.services.exports import exports
from annotation.services.gold import blindness
from annotation.services.importing import local_files
from annotation.services.labelling import adjudication
from annotation.services.server import verification
from annotation.services.training import known_answers
from tests.cast import E, N, S, X


def state():
    """All that must survive a move, whichever way round a pair's sides are stored."""
    campaign = Campaign.objects.get()
    sides = {pair.pk: frozenset((pair.segment_a.key, pair.segment_b.key)) for pair in Pair.objects.all()}
    labels = {
        (
            sides[a.pair_id],
            a.annotator.username,
            a.label,
            a.blind_label,
            a.comment,
            a.seat is None,
        )
        for a in Assignment.objects.filter(state="labelled")
    }
    gold = {(sides[pair.pk], pair.label, pair.decided_by) for pair in Pair.objects.filter(status="gold")}
    places = {
        (sides[p.pk], p.score, p.band, p.origin) for p in Pair.objects.filter(assignments__state="labelled")
    }
    texts = list(Segment.objects.active().in_reading_order().values_list("key", "text", "document__modality"))
    report = agreement.report(campaign)
    kappas = [
        (sorted(pair["annotators"]), pair["kappa"]["value"], pair["kappa"]["n"]) for pair in report["pairs"]
    ]
    return labels, gold, texts, kappas, report["alpha_ordinal"]["value"], places


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("format", "share"), [("jsonl", 1), ("csv", 0.7), ("xlsx", 1)])
def test_an_export_gives_the_same_campaign_on_an_empty_server(
    campaign, ann, bob, cat, judge, tmp_path, format, share
):
    campaigns.change(campaign=campaign, actor=None, overlap_share=share)
    [doubted] = cat.label(campaign, X)
    Participant.objects.filter(annotator=cat.user).update(is_set_aside=True)
    Assignment.objects.filter(pair=doubted["id"], annotator=cat.user).update(is_set_aside=True, seat=None)
    campaigns.change(campaign=campaign, actor=None, policy="majority")
    first, *_ = ann.label(campaign, E, S, S, N, X, X, S, X, N)
    bob.label(campaign, E, S, N, X, X)
    ann.judge(campaign, first, E, comment='=1+1, "so"\n東京')
    disputed = Pair.objects.filter(status="disputed").earliest("pk")
    blindness.record_pairs_shown(campaign, ann.user, [disputed])
    ann.judge(campaign, {"id": disputed.pk}, E)
    adjudication.submit(
        campaign=campaign, adjudicator=judge.user, pair_id=disputed.pk, label=S, request_id=uuid.uuid4()
    )
    segment_edits.split(segment=disputed.segment_a, offsets=[10], actor=None)
    before = state()
    assert {"agreement", "adjudication"} <= {row[2] for row in before[1]}
    paths = [tmp_path / f"{table}.{format}" for table in ("segments", "gold", "judgments")]
    for path in paths:
        exports.prepare(corpus=campaign.corpus, table=path.stem, format=format).save(path)

    call_command("flush", interactive=False)
    corpus = local_files.corpus_for(name="moved", language=None)
    local_files.import_paths(corpus=corpus, paths=paths[:1])
    local_files.import_paths(corpus=corpus, paths=paths[1:], campaign="pilot")
    assert state() == before
    assert not verification.report()["problems"]
    assert {r.state for r in local_files.import_paths(corpus=corpus, paths=paths[1:], campaign="pilot")} == {
        "duplicate"
    }


def exported(campaign, folder, format):
    paths = [folder / f"{table}.{format}" for table in ("judgments", "gold")]
    for path in paths:
        exports.prepare(corpus=campaign.corpus, table=path.stem, format=format).save(path)
    return paths


def gold_of(campaign):
    return {(pair.sides, pair.label) for pair in campaign.gold_pairs}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_the_cut_known_answers_and_blindness_travel(campaign, ann, bob, tmp_path, format):
    campaigns.change(campaign=campaign, actor=None, aligned_from=2)
    sides = {"segment_a": "herald:2", "segment_b": "post:4"}
    known_answers.add(campaign=campaign, purpose="check", label=S, actor=None, **sides)
    ann.label(campaign, N, S)
    blindness.record_pairs_shown(campaign, bob.user, [Pair.objects.filter(status="open").latest("pk")])
    bob.label(campaign, N, S)
    paths = exported(campaign, tmp_path, format)
    again = local_files.import_paths(corpus=campaign.corpus, paths=paths, campaign=campaign.name)
    assert [report.state for report in again] == ["duplicate", "duplicate"]

    local_files.import_paths(corpus=campaign.corpus, paths=paths, campaign="copy")
    copy = Campaign.objects.get(name="copy")
    assert (copy.aligned_labels, gold_of(copy)) == ([S, E], gold_of(campaign))
    assert sorted(pair.decided_by for pair in copy.gold_pairs) == ["adjudication", "agreement", "agreement"]
    assert [agreement.report(c)["pairs"][0]["kappa"]["n"] for c in (campaign, copy)] == [1, 1]
    assert not verification.report()["problems"]


def test_a_gold_table_gives_the_score_that_an_older_judgments_table_lacks(corpus, tmp_path):
    judgments, gold = tmp_path / "judgments.csv", tmp_path / "gold.csv"
    judgments.write_text("segment_a,segment_b,annotator,label,score\nherald:1,post:1,ann,similar,0.2\n")
    gold.write_text(
        "segment_a,segment_b,label,decided_by,origin,score,band\n"
        "herald:1,post:1,similar,single,audit,0.75,0.7-0.8\n"
    )
    for path, expected in ((judgments, (None, None, "list")), (gold, (0.75, 7, "audit"))):
        local_files.import_paths(corpus=corpus, paths=[path], campaign="copy")
        assert Pair.objects.values_list("score", "band", "origin").get() == expected
    assert not verification.report()["problems"]
