import uuid

import pytest
from django.core.management import call_command

from annotation.models import Adjudication, Assignment, Pair
from annotation.services.accounts import people
from tests.cast import E, N, S, X

URL = "campaigns/pilot/adjudications"


@pytest.fixture
def disputes(campaign, ann, bob):
    """The first and third pairs are disputed."""
    pairs = ann.label(campaign, E, S, N)
    bob.label(campaign, S, S, X)
    return pairs


def rule(person, case, label, **more):
    body = {"pair": case["id"], "basis": case["basis"], "revision": case["revision"], "label": label}
    return person.post(URL, **{**body, "request_id": str(uuid.uuid4()), **more})


def cases(person, **query):
    return person.get(URL, **query).json()["results"]


def test_disputes_come_in_pages_with_everyones_labels(disputes, judge):
    page = judge.get(URL, limit=1).json()
    (first,) = page["results"]
    assert [(j["annotator"], j["label"]) for j in first["judgments"]] == [("ann", E), ("bob", S)]
    assert page["total"] == 2
    assert [case["id"] for case in cases(judge, after=page["next"])] == [disputes[2]["id"]]


def test_a_ruling_makes_gold_and_can_be_withdrawn(disputes, judge):
    assert rule(judge, cases(judge)[0], N, comment="implied").json()["status"] == "gold"
    (settled,) = cases(judge, list="settled")
    assert settled["ruling"] == {
        "adjudicator": "jude",
        "label": N,
        "comment": "implied",
        "stands": True,
        "is_known": False,
    }
    assert rule(judge, settled, None).json()["status"] == "disputed"
    assert cases(judge, list="settled") == []


def test_a_resent_ruling_is_stored_once(disputes, judge):
    case, request_id = cases(judge)[0], str(uuid.uuid4())
    statuses = [rule(judge, case, label, request_id=request_id).status_code for label in (S, S, X)]
    assert statuses == [201, 200, 409]
    assert Adjudication.objects.get().label == S


def test_a_late_ruling_replaces_no_newer_one(disputes, judge, admin):
    case = cases(judge)[0]
    rule(admin, case, E)
    refusal = rule(judge, case, S).json()
    assert (refusal["code"], refusal["details"]) == ("stale_revision", {"label": E, "revision": 1})
    assert Pair.objects.get(pk=case["id"]).label == E


def test_a_ruling_on_labels_that_have_changed_is_refused(campaign, disputes, judge, bob):
    case = cases(judge)[0]
    bob.judge(campaign, case, X)
    assert rule(judge, case, S).json()["code"] == "labels_changed"
    assert not Adjudication.objects.exists()


def test_a_label_changed_after_a_ruling_reopens_the_dispute(campaign, disputes, judge, bob):
    rule(judge, cases(judge)[0], S)
    bob.judge(campaign, disputes[0], E)
    assert cases(judge)[0]["ruling"]["stands"] is False


def test_a_skipped_pair_can_be_settled(campaign, ann, bob, judge):
    (pair,) = ann.label(campaign, S)
    bob.judge(campaign, bob.claim(campaign)[0], action="skip", comment="garbled")
    (case,) = cases(judge, list="skipped")
    assert case["judgments"][1] == {"annotator": "bob", "label": None, "comment": "garbled", "counted": False}
    rule(judge, case, S)
    assert Pair.objects.get(pk=pair["id"]).decided_by == "adjudication"


def test_an_annotator_who_adjudicates_keeps_their_blind_label(corpus, campaign, disputes, ann):
    people.grant(user=ann.user, corpus=corpus, role="adjudicator", actor=None)
    cases(ann)
    ann.judge(campaign, disputes[0], S)
    own = Assignment.objects.get(pair=disputes[0]["id"], annotator=ann.user)
    assert (own.label, own.blind_label) == (S, E)


def test_a_label_given_after_reading_the_skipped_list_is_not_blind(campaign, ann, bob, admin):
    (pair,) = ann.label(campaign, S)
    bob.judge(campaign, bob.claim(campaign)[0], action="skip")
    cases(admin, list="skipped")
    call_command("verify")
    assert admin.label(campaign, S)[0]["id"] == pair["id"]
    assert Assignment.objects.get(annotator=admin.user).blind_label == ""


def test_only_adjudicators_see_disputes(disputes, ann, researcher, outsider):
    assert [person.get(URL).status_code for person in (ann, researcher, outsider)] == [403, 403, 404]
    assert ann.page("/campaigns/pilot/adjudicate").status_code == 403
