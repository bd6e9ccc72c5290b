import csv
import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotation.models import Assignment, Crowd, CrowdMember, Membership, Participant, User
from annotation.services.campaigns import campaigns
from annotation.services.server import verification
from tests.cast import (
    CrowdWorker,
    E,
    S,
    X,
    assert_sound,
    make_documents_campaign,
    make_sources_campaign,
    make_topics_campaign,
    run_jobs,
)

PID = "5f0c1a2b3c4d5e6f7a8b9c0d"
CODES = {"code": "DONE", "no_consent_code": "NO", "failed_training_code": "FAIL", "no_work_code": "EMPTY"}


def configure(admin, campaign="pilot", **settings):
    response = admin.patch(f"campaigns/{campaign}/crowd", **settings)
    assert response.status_code == 200, response.content
    return response.json()["crowd"]["link"]


def add_known(admin, purpose, a, b, label):
    body = {"purpose": purpose, "segment_a": a, "segment_b": b, "label": label}
    assert admin.post("campaigns/pilot/known-pairs", **body).status_code == 201


def table(admin):
    return admin.get("campaigns/pilot/crowd/participants").json()["results"]


def command(*arguments):
    out = io.StringIO()
    call_command("crowd", *arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue()


@pytest.fixture
def link(campaign, admin):
    return configure(admin, quota=3, **CODES)


@pytest.fixture
def trained(link, admin):
    add_known(admin, "training", "herald:1", "post:1", E)
    admin.patch("campaigns/pilot/quality", pass_mark=1)


def test_consent_guidelines_training_and_a_quota_with_checks_lead_to_the_code(campaign, link, trained, admin):
    add_known(admin, "check", "herald:3", "radio:2", X)
    admin.patch("campaigns/pilot/quality", check_rate=1)
    admin.post("campaigns/pilot/guidelines", text="Mind the **tide**.")
    worker = CrowdWorker(link, PID, STUDY_ID="study", SESSION_ID="session")
    assert "I agree to take part" in worker.arrive().text
    assert not User.objects.filter(is_crowd=True).exists()
    assert "<strong>tide</strong>" in worker.press("agree").text
    assert worker.post("campaigns/pilot/claim").status_code == 403
    worker.press("start")
    assert worker.label(campaign, E)[0]["training"]
    *first, last = worker.claim(campaign, 50)
    assert len(first) == 2
    for pair in first:
        worker.judge(campaign, pair, X)
    assert worker.code() is None and "DONE" not in worker.arrive().text
    worker.judge(campaign, last, X, seconds=4)
    assert worker.claim(campaign, 50) == []
    assert worker.code() == "DONE"
    assert "https://app.prolific.com/submissions/complete?cc=DONE" in worker.arrive().text
    [row] = table(admin)
    expected = {"platform_id": PID, "session_id": "session", "outcome": "completed", "labelled": 3}
    expected |= {"checks_answered": 1, "check_accuracy": 1, "seconds_per_judgment": 4, "is_signed": False}
    assert row.items() >= expected.items() and row["minutes"] is not None
    assert PID in admin.page("/campaigns/pilot/crowd").text
    file = b"".join(admin.page("/campaigns/pilot/crowd/participants.csv").streaming_content).decode()
    assert file == command("pilot", "--participants")
    assert next(csv.DictReader(io.StringIO(file)))["code"] == "DONE"
    assert_sound()


def test_an_undone_label_withholds_the_code_and_the_code_ends_changes(campaign, link):
    worker = CrowdWorker(link, PID).enter()
    pair, *_ = worker.label(campaign, S, S, S)
    worker.judge(campaign, pair, action="undo")
    assert worker.code() is None
    worker.judge(campaign, pair, X)
    assert worker.code() == "DONE"
    assert worker.judge(campaign, pair, action="undo").json()["code"] == "finished"
    assert_sound()
    Participant.objects.update(labelled=2)
    assert any("fewer labels than their quota" in line for line in verification.report()["problems"])


def test_skips_do_not_fill_the_quota_and_run_out(campaign, link):
    worker = CrowdWorker(link, PID).enter()
    for pair in worker.claim(campaign, 9):
        assert worker.judge(campaign, pair, action="skip").status_code == 201
    pairs = worker.claim(campaign, 9)
    assert len(pairs) == 3 and worker.code() is None
    assert worker.judge(campaign, pairs[0], action="skip").json()["code"] == "no_skips_left"


def test_declining_gives_its_code_and_no_account(link, admin):
    worker = CrowdWorker(link, PID)
    worker.arrive()
    worker.press("decline")
    worker.press("agree")
    assert worker.code() == "NO" and not User.objects.filter(is_crowd=True).exists()
    assert [row["outcome"] for row in table(admin)] == ["no_consent"]


def test_failed_training_cannot_be_restarted_except_by_an_admin(campaign, link, trained, admin):
    worker = CrowdWorker(link, PID).enter()
    [pair] = worker.label(campaign, X)
    worker.judge(campaign, pair, E)
    assert worker.code() == "FAIL"
    again = CrowdWorker(link, PID.upper(), SESSION_ID="another")
    again.arrive()
    again.press("agree")
    assert again.code() == "FAIL" and again.claim(campaign) == []
    worker.query["PROLIFIC_PID"] = "someone-else"
    assert worker.arrive().status_code == 403
    [row] = table(admin)
    response = admin.post(f"campaigns/pilot/annotators/{row['annotator']}/training", decision="retry")
    assert response.status_code < 300, response.content
    assert again.code() is None and again.claim(campaign)[0]["training"]


def test_someone_comes_back_in_another_browser_to_the_quota_they_agreed_to(campaign, link, admin):
    CrowdWorker(link, PID).enter().label(campaign, S)
    configure(admin, quota=10, is_open=False)
    back = CrowdWorker(link, PID)
    back.arrive()
    assert "1 of your 3 labels" in back.client.get("/", follow=True).text
    assert back.arrive().request["PATH_INFO"] == "/campaigns/pilot/label"
    back.label(campaign, S, S)
    assert back.code() == "DONE" and CrowdMember.objects.count() == 1


@pytest.mark.parametrize("change", [{"cap": 1}, {"is_open": False}])
def test_a_full_or_closed_link_gives_the_code_for_no_work_and_stores_nothing(link, admin, change):
    CrowdWorker(link, "first").enter()
    late = CrowdWorker(link, PID)
    late.arrive()
    configure(admin, **change)
    late.press("agree")
    assert late.code() == "EMPTY" and CrowdMember.objects.count() == 1


def test_when_the_work_runs_out_a_late_label_is_kept_and_can_still_complete(corpus, admin):
    campaign = make_sources_campaign(corpus, overlap=1)
    link = configure(admin, "origins", quota=2, **CODES)
    slow, quick = CrowdWorker(link, "slow").enter(), CrowdWorker(link, "quick").enter()
    unsent = slow.claim(campaign, 2)
    quick.label(campaign, ["herald:1"])
    Assignment.objects.exclude(lease_ends=None).update(lease_ends=timezone.now() - timedelta(seconds=1))
    CrowdWorker(link, "third").enter().label(campaign, [], [])
    assert quick.code() == slow.code() == "EMPTY"
    assert "EMPTY" in CrowdWorker(link, "newcomer").arrive().text
    assert slow.arrive().request["PATH_INFO"] == "/campaigns/origins/label"
    assert [slow.judge(campaign, pair, []).status_code for pair in unsent] == [201, 201]
    assert slow.code() == "DONE"
    assert_sound()


def test_topics_take_a_crowd_from_another_platform_and_documents_refuse_one(corpus, admin):
    campaign = make_topics_campaign(corpus)
    link = configure(admin, "themes", quota=1, id_parameter="participantId", **CODES)
    assert link.endswith("?participantId=")
    for name in ("participantId", "id"):
        worker = CrowdWorker(link, "", **{name: f"by-{name}"}).enter()
        worker.label(campaign, ["storm"])
        assert worker.code() == "DONE" and "prolific" not in worker.arrive().text.lower()
    make_documents_campaign(corpus)
    assert "whole documents" in admin.patch("campaigns/whole/crowd", quota=1, code="A").json()["message"]
    assert "cannot be cut into quotas" in admin.page("/campaigns/whole/crowd").text


@pytest.mark.parametrize("platform_id", ["", "{{%PROLIFIC_PID%}}", "=SUM(A1)", "a" * 101, "<b>", "a\nb"])
def test_an_address_without_a_proper_id_is_refused(link, platform_id):
    response = CrowdWorker(link, platform_id).arrive()
    assert response.status_code == 400 and "participant id" in response.text


@pytest.mark.parametrize(
    "settings",
    [{"quota": 0}, {"cap": 10**12}, {"code": "a b"}, {"no_work_code": "done"}, {"signed_study": "abc"}],
)
def test_bad_settings_change_nothing(link, admin, settings):
    before = list(Crowd.objects.values())
    assert admin.patch("campaigns/pilot/crowd", **settings).status_code == 400
    assert list(Crowd.objects.values()) == before


def test_the_command_prints_one_lasting_link(campaign, tmp_path):
    with pytest.raises(CommandError, match="--quota"):
        command("pilot")
    (consent := tmp_path / "consent.md").write_text("Données *privées*", encoding="utf-8-sig")
    [link] = command("pilot", "--quota", "5", "--code", "C0DE", "--consent", str(consent)).splitlines()
    assert link.endswith("&SESSION_ID={{%SESSION_ID%}}")
    assert "<p>Données <em>privées</em>" in CrowdWorker(link, PID).arrive().text
    status = json.loads(command("pilot", "--close", "--json"))
    assert (status["link"], status["is_open"], status["quota"]) == (link, False, 5)
    assert len({status[name] for name in CODES}) == 4


def test_a_participants_account_can_gain_no_role_password_or_token(link, admin, root):
    worker = CrowdWorker(link, PID).enter()
    name = table(admin)[0]["annotator"]
    for flags in (["--token"], ["--server-admin"], ["--corpus", "storm", "--role", "admin"], []):
        with pytest.raises(CommandError, match="crowd's link"):
            call_command("user", name, *flags)
    assert worker.client.post(admin.post("corpora/storm/invitations").json()["link"]).status_code == 400
    assert not Membership.objects.filter(user__is_crowd=True).exists()
    root.patch(f"users/{name}", is_active=False)
    assert worker.arrive().status_code == 403


def test_an_open_link_stands_for_a_team(campaign, link, admin):
    CrowdWorker(link, PID).enter().label(campaign, S)
    assert admin.progress(campaign)["warning"] == ""
    configure(admin, is_open=False)
    assert "the team has 1 annotator" in admin.progress(campaign)["warning"]


def test_a_campaign_without_labels_is_removed_with_its_link(campaign, link):
    worker = CrowdWorker(link, PID).enter()
    campaigns.remove(campaign=campaign, actor=None)
    assert worker.arrive().status_code == 404 and worker.client.get("/").status_code == 403


@pytest.mark.django_db(transaction=True)
def test_platform_ids_are_in_no_export_data_set_or_release(campaign, link, admin):
    for number in range(2):
        worker = CrowdWorker(link, f"{PID}{number}", STUDY_ID=PID, SESSION_ID=PID).enter()
        for pair in worker.claim(campaign, 3):
            worker.judge(campaign, pair, S, comment=f"I am {PID}" if number else "")
        assert worker.code() == "DONE"
    assert admin.post("corpora/storm/releases", campaign="pilot").status_code < 300
    run_jobs()

    def exported(**query):
        response = admin.get("corpora/storm/export", **query)
        assert response.status_code == 200, response.content
        data = b"".join(response.streaming_content)
        if not zipfile.is_zipfile(io.BytesIO(data)):
            return data
        archive = zipfile.ZipFile(io.BytesIO(data))
        return b"".join(map(archive.read, archive.namelist()))

    named = exported(table="judgments", campaign="pilot")
    assert named.count(b"crowd-") == 6 and named.count(PID.encode()) == 3  # only what they typed themselves
    tables = [{"table": name} for name in ("segments", "judgments", "gold")]
    for query in (*tables, {"format": "huggingface"}, {"format": "tei"}):
        for source in ({"release": 1}, {"campaign": "pilot", "pseudonyms": True}):
            assert PID.encode() not in exported(**query, **source)
