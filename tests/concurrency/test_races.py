"""Requests that arrive together, each on its own thread and connection."""

import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection

from annotation.errors import Conflict
from annotation.models import Adjudication, Assignment, CandidateList, Job, Judgment, Pair, Run
from annotation.services.campaigns import campaigns
from annotation.services.gold import rulings
from annotation.services.jobs import jobs
from annotation.services.labelling import adjudication, judgments, queue
from annotation.services.runs import candidates, runs
from annotation.services.server import verification
from tests.cast import Person, S, X, make_corpus, make_run, run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def ends_clean(transactional_db):
    yield
    assert verification.report()["problems"] == []


def at_once(*calls):
    """Each call's result, or the conflict that it raised."""
    gate = threading.Barrier(len(calls))

    def attempt(call):
        try:
            connection.ensure_connection()
            gate.wait()
            return call()
        except Conflict as conflict:
            return conflict
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(attempt, calls))


def submit(campaign, person, pair_id, label, **more):
    more.setdefault("request_id", uuid.uuid4())
    return judgments.submit(campaign=campaign, annotator=person.user, pair_id=pair_id, label=label, **more)


def label_everything(campaign, person):
    while pairs := person.claim(campaign):
        assert person.judge(campaign, pairs[0], S).status_code == 201


def test_one_submit_sent_many_times_at_once_is_one_judgment(campaign, ann):
    first, second = ann.claim(campaign, 2)
    send = partial(submit, campaign, ann, first["id"], S, request_id=uuid.uuid4())
    assert sorted(stored.is_new for stored in at_once(*[send] * 6)) == [False] * 5 + [True]
    assert Judgment.objects.count() == 1
    assert ann.claim(campaign) == [second]


def test_of_two_tabs_that_replace_one_revision_only_one_does(campaign, ann):
    [pair] = ann.claim(campaign)
    results = at_once(*(partial(submit, campaign, ann, pair["id"], label, revision=0) for label in (S, X)))
    assert sum(isinstance(result, Conflict) for result in results) == Judgment.objects.count() == 1


def test_one_request_id_in_two_campaigns_is_stored_once(campaign, corpus, run, ann):
    both = [campaign, campaigns.create(corpus=corpus, name="other", run=run)]
    request_id = uuid.uuid4()
    results = at_once(
        *(partial(submit, c, ann, ann.claim(c)[0]["id"], S, request_id=request_id) for c in both)
    )
    assert sum(isinstance(result, Conflict) for result in results) == Judgment.objects.count() == 1


def test_one_person_claiming_from_many_tabs_holds_one_set_of_pairs(campaign, ann):
    claims = at_once(*[partial(queue.claim, campaign=campaign, annotator=ann.user, count=3)] * 6)
    assert len({tuple(held.pair_id for held in claim) for claim in claims}) == 1
    assert Assignment.objects.count() == 3


def test_twenty_annotators_give_each_of_ten_pairs_exactly_two_labels():
    corpus = make_corpus("small", {("a", "written"): ["rain"] * 2, ("b", "written"): ["rain"] * 5})
    campaign = campaigns.create(corpus=corpus, name="rush", run=make_run(corpus, threshold=0))
    team = [Person(f"person{number}", corpus, "annotator") for number in range(20)]
    at_once(*(partial(label_everything, campaign, person) for person in team))
    given = set(Judgment.objects.values_list("assignment__pair", "assignment__annotator"))
    assert list(Counter(pair for pair, _ in given).values()) == [2] * 10
    assert Judgment.objects.count() == 20


def test_the_overlap_can_rise_and_verify_can_run_while_people_label(campaign, ann, bob, cat):
    work = [partial(label_everything, campaign, person) for person in (ann, bob, cat)]
    *_, reports = at_once(
        *work,
        partial(campaigns.change, campaign=campaign, actor=None, overlap=3),
        lambda: [verification.report()["problems"] for _ in range(5)],
    )
    assert reports == [[]] * 5
    at_once(*work)
    assert (Judgment.objects.count(), Pair.objects.filter(status="gold").count()) == (120, 40)


def test_an_adjudication_never_stands_on_labels_that_changed_meanwhile(campaign, ann, bob, judge):
    pairs = ann.label(campaign, *[S] * 5)
    bob.label(campaign, *[X] * 5)
    for pair in pairs:
        rule = partial(adjudication.submit, campaign=campaign, adjudicator=judge.user, pair_id=pair["id"])
        basis = rulings.basis_of(campaign, Assignment.objects.filter(pair=pair["id"]))
        at_once(
            partial(rule, label=X, request_id=uuid.uuid4(), basis=basis),
            partial(submit, campaign, bob, pair["id"], S),
        )
    assert not Pair.objects.filter(decided_by="adjudication").exists()
    assert Pair.objects.filter(status="disputed").count() == Adjudication.objects.count()


def test_a_job_delivered_to_many_workers_runs_once(corpus):
    runs.start(run=runs.prepare(corpus=corpus, threshold=0), count_first=False)
    assert sum(at_once(*[partial(jobs.execute, Job.objects.get().pk)] * 4)) == 1
    assert (Job.objects.get().attempt, CandidateList.objects.get().length) == (1, 40)


def test_parts_that_finish_together_are_gathered_once_into_the_same_list(corpus):
    whole = make_run(corpus, threshold=0)
    split = runs.prepare(corpus=corpus, threshold=0)
    split.parts = 4
    runs.start(run=split, count_first=False)
    at_once(*(partial(jobs.execute, job.pk) for job in runs.jobs_of(split)))
    run_jobs()
    assert runs.jobs_of(split).count() == 5
    lists = [Run.objects.get(pk=run.pk).candidates_id for run in (whole, split)]
    assert candidates.read(lists[0], 0, 40) == candidates.read(lists[1], 0, 40)
