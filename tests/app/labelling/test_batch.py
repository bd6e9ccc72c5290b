"""Many judgments in one request give what each would give alone."""

import random
import uuid

import pytest
from django.db import DatabaseError, connection, transaction
from django.test.utils import CaptureQueriesContext

from annotation.models import Assignment, Campaign, Judgment, Pair, PairEvent, Participant, Tally
from annotation.services.campaigns import campaigns
from annotation.services.labelling import judgments
from annotation.services.labelling.judgments import MAX_BATCH_SIZE
from tests.cast import CrowdWorker, E, S, X, assert_sound

BATCH = "/api/v1/campaigns/pilot/judgments/batch"


def judgment(pair, label=None, **more):
    return {"pair": pair["id"], "label": label, "request_id": str(uuid.uuid4()), **more}


def statuses(response):
    return [result["status"] for result in response.json()["results"]]


def state():
    return [
        list(model.objects.order_by("pk").values_list(*fields.split()))
        for model, fields in (
            (Judgment, "request_id request_digest assignment action label comment marks revision"),
            (Assignment, "state seat label marks revision saw_others blind_label"),
            (Pair, "status label vacancy"),
            (PairEvent, "pair status label previous_label decided_by cause actor"),
            (Participant, "labelled skipped seconds timed"),
            (Tally, "band status label count"),
            (Campaign, "version last_vacancy"),
        )
    ]


def as_if_alone(person, bodies):
    """Send a batch, and check its results and what it stored against single requests."""
    with transaction.atomic():
        url = BATCH.removesuffix("/batch")
        alone = [person.client.post(url, body, content_type="application/json") for body in bodies]
        expected = state()
        transaction.set_rollback(True)
    results = person.post(BATCH, judgments=bodies).json()["results"]
    assert results == [{"status": one.status_code, **one.json()} for one in alone]
    assert state() == expected
    return results


@pytest.mark.parametrize("check_rate", [0, 0.1])
def test_random_batches_give_what_single_requests_give(corpus, run, admin, ann, bob, check_rate):
    campaign = campaigns.create(corpus=corpus, name="pilot", run=run, tags=["hard"], spans=True)
    admin.patch("campaigns/pilot/quality", check_rate=check_rate)
    bob.label(campaign, S, X)
    pairs, rng, bodies = [*ann.claim(campaign, 4), {"id": Pair.objects.first().pk}], random.Random(1), []
    kinds = [
        *({"label": label, "seconds": 2} for label in (S, X, "unknown", None)),
        *({"action": action} for action in ("skip", "undo", "undo")),
        *({"label": E, "revision": revision} for revision in (0, 1)),
        *({"label": S, "tags": [tag]} for tag in ("hard", "unknown")),
        *({"label": S, "spans": [{"side": "left", "start": 0, "end": end}]} for end in (3, 999)),
        *({"label": S, "comment": comment} for comment in ("é", "\0")),
        {"label": S, "lable": S},
    ]
    for _ in range(45):
        bodies.append(judgment(rng.choice(pairs), **rng.choice(kinds)))
        if rng.random() < 0.3:
            bodies.append(rng.choice(bodies) | rng.choice([{}, {}, {"comment": "other"}]))
    results = as_if_alone(ann, bodies[:30]) + as_if_alone(
        ann, [[1], judgment({"id": 999_999}, S), *bodies[25:]]
    )
    assert {result["status"] for result in results} == {200, 201, 400, 404, 409}
    assert_sound()


def test_second_labels_take_no_more_queries_for_being_more(campaign, ann, bob):
    ann.label(campaign, *[S] * 6)
    bodies, counts = [judgment(pair, S) for pair in bob.claim(campaign, 6)], []
    for some in (bodies[:2], bodies[2:]):
        with CaptureQueriesContext(connection) as queries:
            assert statuses(bob.post(BATCH, judgments=some)) == [201] * len(some)
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    assert Pair.objects.filter(status="gold").count() == 6
    assert_sound()


def test_a_write_that_fails_at_the_end_acknowledges_and_stores_nothing(campaign, ann):
    sent = [judgments.Submission(pair["id"], uuid.uuid4(), label=S) for pair in ann.claim(campaign, 2)]
    before = state()

    def full_disk(execute, sql, *more):
        if sql.startswith("INSERT INTO annotation_judgment"):
            raise DatabaseError("full")
        return execute(sql, *more)

    with connection.execute_wrapper(full_disk), pytest.raises(DatabaseError, match="full"):
        judgments.submit_all(campaign, ann.user, sent, lambda stored: stored)
    assert state() == before


def test_the_claim_follows_the_judgments_and_only_if_asked_for(campaign, ann):
    first, second, third = ann.claim(campaign, 3)
    assert ann.post(BATCH, judgments=[judgment(first, S)]).json()["pairs"] == []
    assert Assignment.objects.count() == 3
    answer = ann.post(BATCH, judgments=[judgment(second, S)], count=4).json()
    assert (len(answer["pairs"]), answer["pairs"][0], answer["progress"]["labelled"]) == (4, third, 2)
    assert ann.post(BATCH, judgments=[], count=4).json()["pairs"] == answer["pairs"]


def test_a_batch_that_is_wrong_as_a_whole_stores_nothing(campaign, ann):
    one = judgment(ann.claim(campaign)[0], S)
    for body in (
        {"judgments": [one] * (MAX_BATCH_SIZE + 1)},
        {"judgments": [one], "count": -1},
        {"judgments": one},
    ):
        assert ann.post(BATCH, **body).status_code == 400
    assert not Judgment.objects.exists()
    assert statuses(ann.post(BATCH, judgments=[one] * MAX_BATCH_SIZE)) == [201] + [200] * (MAX_BATCH_SIZE - 1)


def test_a_closed_campaign_goes_by_the_wait_of_each_judgment(campaign, admin, ann):
    [pair] = ann.label(campaign, S)
    [in_hand] = ann.claim(campaign)
    assert admin.patch("campaigns/pilot", is_open=False).status_code == 200
    waits = [{}, {"waited": 0}, {"waited": 600}, {"waited": "long"}]
    bodies = [*(judgment(pair, X, **wait) for wait in waits), judgment(in_hand, S)]
    assert statuses(ann.post(BATCH, judgments=bodies)) == [409, 409, 201, 400, 201]
    late = ann.client.post(
        BATCH, {"judgments": bodies}, "application/json", headers={"X-Goldalign-Waited": "600"}
    )
    assert statuses(late) == [201, 409, 200, 400, 200]


def test_each_training_answer_gets_the_feedback_of_its_moment(campaign, admin, ann):
    for other in ("post:1", "post:2"):
        body = {"segment_a": "herald:1", "segment_b": other, "label": E}
        assert admin.post("campaigns/pilot/known-pairs", purpose="training", **body).status_code == 201
    admin.patch("campaigns/pilot/quality", pass_mark=0.5)
    results = as_if_alone(ann, [judgment(pair, E) for pair in ann.claim(campaign, 2)])
    assert [(one["feedback"]["done"], one["feedback"]["passed"]) for one in results] == [(1, None), (2, True)]


def test_a_crowd_has_the_same_quota_and_skips(campaign, admin):
    link = admin.patch("campaigns/pilot/crowd", quota=2, code="DONE").json()["crowd"]["link"]
    worker = CrowdWorker(link, "abc123").enter()
    skips = [judgment(pair, action="skip") for pair in worker.claim(campaign, 9)]
    pairs = worker.post(BATCH, judgments=skips[:1], count=9).json()["pairs"]
    results = as_if_alone(worker, [judgment(pair, action="skip") for pair in pairs])
    assert [result.get("code") for result in results] == [None, "no_skips_left"]
    labels = [judgment(pair, S) for pair in worker.claim(campaign, 9)]
    assert worker.post(BATCH, judgments=labels, count=9).json()["pairs"] == []
    assert worker.code() == "DONE"
