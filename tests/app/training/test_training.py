from io import StringIO

import pytest
from django.core.management import call_command

from annotation.models import Assignment, Judgment, Pair
from annotation.services.campaigns import campaigns
from tests.cast import E, S, X

KNOWN = "campaigns/pilot/known-pairs"


def add(admin, purpose, a, b, label, **more):
    return admin.post(KNOWN, purpose=purpose, segment_a=a, segment_b=b, label=label, **more)


def ids(pair):
    return frozenset(pair[side]["segment_id"] for side in ("left", "right"))


def verify():
    call_command("verify", stdout=StringIO())


@pytest.fixture
def trained(campaign, admin):
    add(admin, "training", "herald:1", "post:1", E, explanation="Word for word.")
    add(admin, "training", "herald:3", "radio:2", X)
    assert admin.patch("campaigns/pilot/quality", pass_mark=1).status_code == 200
    return campaign


def answer(person, campaign, *labels):
    pairs = person.claim(campaign, 5)
    assert [pair["training"] for pair in pairs] == [True] * len(labels)
    return [
        person.judge(campaign, p, label).json()["feedback"] for p, label in zip(pairs, labels, strict=True)
    ]


def test_training_comes_first_with_feedback_and_then_the_work(trained, ann, bob):
    first, last = answer(ann, trained, E, X)
    assert first == {
        "correct": True,
        "label": E,
        "explanation": "Word for word.",
        "done": 1,
        "total": 2,
        "passed": None,
    }
    assert last["passed"] is True
    answer(bob, trained, E, X)
    assert not Assignment.objects.counted().exists()
    work = ann.claim(trained, 100)
    assert len(work) == 38 and not any(pair["training"] for pair in work)
    verify()


def test_a_failed_round_blocks_work_until_an_admin_allows_a_retry(trained, admin, ann):
    assert answer(ann, trained, S, X)[-1]["passed"] is False
    assert ann.claim(trained) == []
    assert ann.get("campaigns/pilot/training").json()["state"] == "failed"
    assert "Train again" in admin.page("/campaigns/pilot/quality").text
    assert admin.post("campaigns/pilot/annotators/ann/training", decision="retry").json()["round"] == 2
    verify()
    assert answer(ann, trained, E, X)[-1]["passed"] is True
    assert Judgment.objects.filter(label=S).count() == 1
    verify()


def test_copying_the_feedback_or_skipping_does_not_pass(trained, ann):
    first, second = ann.claim(trained, 2)
    ann.judge(trained, first, S)
    assert ann.judge(trained, first, E).json()["feedback"]["correct"] is False
    assert ann.judge(trained, second, action="skip").json()["feedback"]["passed"] is False


def test_an_admin_can_let_someone_pass(trained, admin, ann):
    ann.claim(trained, 2)
    assert admin.post("campaigns/pilot/annotators/ann/training", decision="pass").json()["state"] == "waived"
    assert [pair["training"] for pair in ann.claim(trained, 2)] == [False, False]


def test_a_later_training_pair_does_not_stop_those_who_passed(trained, admin, ann):
    answer(ann, trained, E, X)
    ann.label(trained, X)
    add(admin, "training", "herald:4", "radio:2", X)
    assert not ann.claim(trained)[0]["training"]


def test_training_pairs_that_were_given_back_come_again(trained, ann):
    ann.claim(trained, 2)
    ann.post("campaigns/pilot/give-back")
    assert answer(ann, trained, E, X)[-1]["passed"]


def test_checks_look_like_work_come_at_their_rate_and_their_answers_make_no_gold(campaign, admin, ann):
    hidden = {frozenset((f"herald:{i}", f"radio:{j}")) for i in (1, 2, 3, 4) for j in (1, 2, 3)}
    for a, b in hidden:
        add(admin, "check", a, b, X)
    admin.patch("campaigns/pilot/quality", check_rate=0.25)
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    shapes, met = set(), []
    for number in range(1, 26):
        (pair,) = ann.claim(campaign)
        stored = ann.judge(campaign, pair, S if ids(pair) in hidden and not met else X).json()
        shapes.add((*pair, pair["training"], stored["extra"], stored["feedback"]))
        met += [number] * (ids(pair) in hidden)
    assert len(shapes) == 1 and 3 <= len(met) <= 13
    assert (
        Pair.objects.filter(decided_by="single").count()
        == Assignment.objects.counted().count()
        == 25 - len(met)
    )
    profile = admin.get("campaigns/pilot/annotators/ann").json()
    assert (profile["checks"]["answered"], profile["checks"]["correct"]) == (len(met), len(met) - 1)
    assert [(c["label"], c["expected"]) for c in profile["missed_checks"]] == [(S, X)]
    verify()


def test_gold_is_picked_across_labels_and_checks_only_those_who_have_not_met_it(
    campaign, admin, ann, bob, cat
):
    for person in (ann, bob):
        person.label(campaign, E, X, X, X, X)
    picked = admin.post(f"{KNOWN}/pick", purpose="check", count=2).json()["results"]
    assert {pair["label"] for pair in picked} == {E, X}
    admin.patch("campaigns/pilot/quality", check_rate=1)
    hidden = set(map(ids, picked))
    assert hidden.isdisjoint(map(ids, ann.claim(campaign, 10)))
    assert hidden <= set(map(ids, cat.claim(campaign, 10)))
    assert "None unseen" in admin.page("/campaigns/pilot/quality").text


def test_a_known_pair_can_be_corrected_and_withdrawn(trained, admin, ann):
    answer(ann, trained, S, S)
    first, second = (pair["id"] for pair in admin.get(KNOWN).json()["results"])
    assert admin.patch(f"{KNOWN}/{first}", label=S).json()["explanation"] == "Word for word."
    assert admin.delete(f"{KNOWN}/{second}").status_code == 204
    assert ann.get("campaigns/pilot/training").json()["state"] == "passed"
    assert Judgment.objects.count() == 2
    assert "Word for word." in admin.page("/campaigns/pilot/known-pairs").text


def test_bad_choices_are_refused_and_store_nothing(campaign, admin, ann):
    (held,) = ann.claim(campaign)
    assert add(admin, "check", *ids(held), E).status_code == 409
    assert add(admin, "check", "herald:2", "nowhere", E).status_code == 400
    assert add(admin, "check", "herald:2", "herald:2", E).status_code == 400
    assert add(admin, "check", "herald:2", "radio:3", "great").status_code == 400
    assert admin.post(f"{KNOWN}/pick", purpose="check").status_code == 409
    assert admin.patch("campaigns/pilot/quality", pass_mark=80).status_code == 400
    assert Pair.objects.count() == 1


def test_annotators_cannot_read_the_answers(trained, ann):
    for path in ("known-pairs", "quality", "annotators", "annotators/ann", "predictions/scores"):
        assert ann.get(f"campaigns/pilot/{path}").status_code == 403
    for path in ("known-pairs", "quality", "annotators/ann", "other-campaigns", "predictions"):
        assert ann.page(f"/campaigns/pilot/{path}").status_code == 403
    assert ann.post("campaigns/pilot/annotators/ann/training", decision="pass").status_code == 403


def test_picking_passes_over_pairs_in_use_undecided_here_or_excluded(corpus, run, campaign, admin, ann):
    earlier = campaigns.create(corpus=corpus, name="earlier", run=run, overlap=1)
    gold = set(map(ids, ann.label(earlier, *[X] * 8)))
    (held,) = ann.claim(campaign)
    gone = min(min(gold - {ids(held)}, key=sorted))
    admin.post("corpora/storm/segments/exclude", segments=[gone])
    picked = admin.post(f"{KNOWN}/pick", purpose="check", campaign="earlier").json()["results"]
    assert set(map(ids, picked)) == {pair for pair in gold if gone not in pair} - {ids(held)}
    assert admin.post(f"{KNOWN}/pick", purpose="training", campaign="earlier").status_code == 409
