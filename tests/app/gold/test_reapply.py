"""A change of rules or team that stops halfway is recorded, goes on, and never passes for the truth."""

from io import StringIO

import pytest
from django.core.management import call_command

from annotation.models import Assignment, Job
from annotation.services.campaigns import campaigns
from annotation.services.db import bulk
from annotation.services.jobs import jobs
from annotation.services.server import verification
from tests.cast import S, X, assert_sound, outcomes, run_jobs


@pytest.fixture
def halfway(campaign, ann, bob, monkeypatch):
    """Forty gold pairs. A higher overlap has reopened twelve, and then its job was cancelled."""
    for person in (ann, bob):
        person.label(campaign, *[S] * 40)
    monkeypatch.setattr(bulk, "CHUNK_SIZE", 2)
    campaigns.change(campaign=campaign, actor=None, overlap=3)
    jobs.cancel(row=Job.objects.latest("pk"), actor=None)
    assert outcomes().count(("gold", S)) == 28
    return campaign


def test_the_same_command_again_finishes_the_change(halfway):
    call_command(
        "campaign", "storm", "pilot", "--change", "--overlap", "3", stdout=StringIO(), stderr=StringIO()
    )
    assert outcomes() == [("open", "")] * 40
    assert_sound()


def test_the_overview_and_verify_say_that_it_is_pending(halfway, admin):
    assert admin.progress(halfway)["rules_pending"]
    assert b"Go on applying it" in admin.page("/campaigns/pilot").content
    report = verification.report()
    assert report["ok"] and "not yet applied" in report["warnings"][0]
    admin.patch("campaigns/pilot")
    run_jobs()
    assert not admin.progress(halfway)["rules_pending"] and admin.progress(halfway)["gold"] == 0


def test_a_report_refuses_while_much_is_left_and_has_a_job_do_the_rest(halfway, researcher):
    refused = researcher.get("campaigns/pilot/agreement")
    assert (refused.status_code, refused.json()["code"]) == (409, "rules_pending")
    run_jobs()
    assert researcher.get("campaigns/pilot/agreement").status_code == 200
    assert outcomes() == [("open", "")] * 40


def test_a_label_that_arrives_meanwhile_meets_the_new_rules(campaign, ann, bob, monkeypatch):
    pairs = ann.label(campaign, *[S] * 40)
    bob.claim(campaign, 40)
    monkeypatch.setattr(bulk, "CHUNK_SIZE", 2)
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    assert bob.judge(campaign, pairs[-1], X).json()["extra"] is True
    assert bob.claim(campaign, 5) == []
    assert outcomes() == [("gold", S)] * 40


def test_a_lower_overlap_counts_one_of_three_held_labels(campaign, ann, bob, cat):
    campaigns.change(campaign=campaign, actor=None, overlap=3)
    pairs, *_ = [person.claim(campaign, 5) for person in (ann, bob, cat)]
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    for person, label in ((cat, X), (ann, S), (bob, X)):
        assert [person.judge(campaign, p, label).json()["extra"] for p in pairs] == [person is not ann] * 5
    assert Assignment.objects.counted().count() == 5 and outcomes() == [("gold", S)] * 5
    assert_sound()


@pytest.mark.parametrize(
    "address", ["corpora/storm/export", "corpora/storm/tables/gold", "campaigns/pilot/recall"]
)
def test_nothing_reads_gold_that_is_partly_under_the_old_rules(halfway, researcher, address):
    assert researcher.get(address).json()["code"] == "rules_pending"
    run_jobs()
    assert researcher.get(address).status_code == 200


def test_a_command_finishes_the_change_before_it_exports(halfway, tmp_path):
    call_command("export", "storm", "--table", "gold", "-o", str(tmp_path / "gold.jsonl"), stderr=StringIO())
    assert (tmp_path / "gold.jsonl").read_text() == ""
