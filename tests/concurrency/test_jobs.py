"""What becomes of a job whose worker is slow, dead or absent."""

from datetime import timedelta

import pytest
from django.db import OperationalError
from django.test import Client
from django.utils import timezone

from annotation.models import CandidateList, Job, Run, Worker
from annotation.services.jobs import jobs, workers
from annotation.services.runs import candidates, runs
from annotation.services.server import verification
from tests.cast import run_jobs

PAST = timezone.now() - timedelta(seconds=20)


@pytest.fixture
def job(corpus):
    runs.start(run=runs.prepare(corpus=corpus, threshold=0), count_first=False)
    yield Job.objects.get()
    assert verification.report()["problems"] == []


def while_writing(monkeypatch, event):
    """Let `event` happen once, when the candidates are written but the run is not yet ready."""
    fill = candidates.fill

    def interrupted(*arguments):
        monkeypatch.setattr(candidates, "fill", fill)
        fill(*arguments)
        event()

    monkeypatch.setattr(candidates, "fill", interrupted)


def test_the_status_says_when_no_worker_has_been_heard_of(job, admin):
    assert "No worker is running" in admin.get(f"jobs/{job.pk}").json()["warning"]
    workers.beat()
    assert admin.get(f"jobs/{job.pk}").json()["warning"] == ""
    assert Client().get("/healthz/workers").json() == {"status": "ok", "database": "ok", "workers": 1}
    Worker.objects.update(seen=PAST)
    assert "No worker is running" in admin.get(f"jobs/{job.pk}").json()["warning"]
    assert [Client().get(path).status_code for path in ("/healthz", "/healthz/workers")] == [200, 503]


def test_a_worker_that_was_thought_dead_cannot_finish_over_its_successor(job, monkeypatch):
    def overtake():
        Job.objects.update(lease_ends=PAST)
        assert jobs.execute(job.pk)

    while_writing(monkeypatch, overtake)
    jobs.execute(job.pk)
    assert Job.objects.values_list("state", "attempt").get() == ("done", 2)
    assert Run.objects.get().candidates == CandidateList.objects.get()


def test_a_cancelled_run_leaves_no_candidates_and_can_be_tried_again(job, admin, monkeypatch):
    while_writing(monkeypatch, lambda: admin.post(f"jobs/{job.pk}/cancel"))
    run_jobs()
    assert (Run.objects.get().state, CandidateList.objects.count()) == ("scoring", 0)
    assert admin.post(f"jobs/{job.pk}/retry").json()["state"] == "queued"
    run_jobs()
    assert Run.objects.get().candidate_count == 40


def test_a_job_that_keeps_killing_its_worker_fails_visibly_and_can_be_tried_again(job, admin):
    Job.objects.update(state="running", attempt=jobs.MAX_ATTEMPTS, lease_ends=PAST)
    jobs.execute(job.pk)
    status = admin.get(f"jobs/{job.pk}").json()
    assert status["state"] == "failed" and "worker died" in status["error"]
    admin.post(f"jobs/{job.pk}/retry")
    run_jobs()
    assert Run.objects.get().state == "ready"


def test_a_passing_database_fault_costs_one_attempt(job, monkeypatch):
    def fail():
        raise OperationalError("disk I/O error")

    while_writing(monkeypatch, fail)
    run_jobs()
    assert Job.objects.values_list("state", "attempt").get() == ("done", 2)
    assert CandidateList.objects.count() == 1
