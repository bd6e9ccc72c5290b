import io
import json
import os
import subprocess
import sys
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from annotation.models import AgreementReport, Job
from annotation.services import task_types
from annotation.services.agreement import agreement
from annotation.services.campaigns import campaigns
from annotation.services.gold import blindness
from tests.cast import E, N, Person, S, X, make_corpus, make_run, run_jobs

RATINGS = b"item,annotator,label\n1,a,no\n1,b,no\n2,a,yes\n2,b,maybe\n3,a,yes\n3,b,yes\n"


def command(*arguments):
    out = io.StringIO()
    call_command("agreement", *arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue()


def report(campaign):
    return json.loads(command(campaign.name, "--json"))


def kappas(campaign):
    pair = report(campaign)["pairs"][0]
    return [pair[key]["value"] for key in ("kappa", "kappa_linear", "kappa_quadratic")]


def test_weights_follow_the_scale_and_not_the_alphabet(campaign, ann, bob):
    ann.label(campaign, E, S, N, X)
    bob.label(campaign, S, E, X, N)
    assert kappas(campaign) == pytest.approx([-1 / 3, 0.2, 0.6])


def test_an_unused_grade_stays_in_the_scale(campaign, ann, bob):
    ann.label(campaign, E, S, X, X)
    bob.label(campaign, E, X, S, X)
    assert kappas(campaign)[1] == pytest.approx(3 / 11)


def test_one_label_throughout_leaves_kappa_undefined_with_the_reason(campaign, ann, bob, researcher):
    ann.label(campaign, X, X, X)
    bob.label(campaign, X, X, X)
    pair = report(campaign)["pairs"][0]
    assert (pair["raw_agreement"]["value"], pair["kappa"]["value"]) == (1, None)
    assert "Only one label" in pair["kappa"]["reason"]
    assert "Only one label" in researcher.page("/campaigns/pilot/agreement").text


def test_no_shared_pair_gives_no_coefficient(campaign, ann, bob, researcher):
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    ann.label(campaign, S, X)
    bob.label(campaign, S, X)
    kappa = report(campaign)["pairs"][0]["kappa"]
    assert (kappa["value"], kappa["n"]) == (None, 0)
    assert "raise the overlap" in researcher.page("/campaigns/pilot/agreement").text


def test_alpha_allows_missing_labels(campaign, ann, bob, cat):
    ann.label(campaign, E, X)
    first, second, third = bob.claim(campaign, 3)
    bob.judge(campaign, first, E)
    bob.judge(campaign, second, action="skip")
    bob.judge(campaign, third, S)
    for pair in cat.claim(campaign, 2):
        cat.judge(campaign, pair, X if pair["id"] == second["id"] else S)
    found = report(campaign)
    assert (found["alpha_nominal"]["value"], found["alpha_ordinal"]["value"], found["n"]) == (1, 1, 3)


def test_only_the_last_revision_counts(campaign, ann, bob):
    pairs = ann.label(campaign, S, X, X, X)
    ann.judge(campaign, pairs[1], N)
    ann.judge(campaign, pairs[1], S)
    bob.label(campaign, S, X, X, X)
    kappa = report(campaign)["pairs"][0]["kappa"]
    assert (kappa["value"], kappa["n"]) == (0.5, 4)


def test_groups_are_pooled_and_not_averaged(db):
    groups = {"one": ([S, X], [S, X]), "two": ([S] * 4 + [X] * 4, [S, S, X, X] * 2)}
    texts = {(f"{g}-a", ""): ["storm"] for g in groups}
    texts |= {(f"{g}-b", ""): [f"storm {i}" for i in range(len(groups[g][0]))] for g in groups}
    corpus = make_corpus("grouped", texts)
    for group in groups:
        corpus.documents.filter(name__startswith=group).update(group=group)
    campaign = campaigns.create(corpus=corpus, name="pooled", run=make_run(corpus, threshold=0))
    for turn, person in enumerate(Person(name, corpus, "annotator") for name in ("ann", "bob")):
        for pair in person.claim(campaign, 10):
            name, number = max(pair["left"]["segment_id"], pair["right"]["segment_id"]).split(":")
            person.judge(campaign, pair, groups[name[:3]][turn][int(number) - 1])
    assert kappas(campaign)[0] == pytest.approx(0.2)


def test_a_revision_after_seeing_others_stays_out(campaign, ann, bob):
    pairs = ann.label(campaign, S, X)
    bob.label(campaign, S, S)
    blindness.record_labels_shown([campaign], ann.user)
    ann.judge(campaign, pairs[1], S)
    assert [labels for _, labels in task_types.of(campaign).blind_labels({})] == [
        {"ann": S, "bob": S},
        {"ann": X, "bob": S},
    ]


def test_bands_come_from_the_top_and_add_up(campaign, ann, bob, researcher):
    ann.label(campaign, *[E, S, N, X] * 3)
    bob.label(campaign, *[E, S, X, X] * 3)
    bands = researcher.get("campaigns/pilot/agreement").json()["bands"]
    names = [band["band"] for band in bands]
    assert names[0] == "0.9-1.0" and names == sorted(names, reverse=True) and len(names) > 1
    assert sum(band["pairs"][0]["kappa"]["n"] for band in bands) == 12
    assert "0.9-1.0" in command("pilot")
    assert "Agreement: 0.9-1.0" in researcher.page("/campaigns/pilot/agreement?band=0.9-1.0").text


def test_the_report_is_kept_until_a_label_arrives(campaign, ann, bob, researcher):
    ann.label(campaign, S, X)
    bob.label(campaign, S)
    first = researcher.get("campaigns/pilot/agreement").json()
    assert researcher.get("campaigns/pilot/agreement").json() == first
    bob.label(campaign, X)
    assert (first["n"], researcher.get("campaigns/pilot/agreement").json()["n"]) == (1, 2)


def test_a_large_campaign_is_measured_by_a_job_with_pauses(campaign, ann, bob, researcher, monkeypatch):
    monkeypatch.setattr(agreement, "MAX_LABELS_ON_REQUEST", 1)
    path = "campaigns/pilot/agreement"
    ann.label(campaign, S, X, X)
    bob.label(campaign, S)
    waiting = researcher.get(path)
    assert waiting.status_code == 202 and researcher.get(path).json() == waiting.json()
    assert "Measuring agreement" in researcher.page(f"/{path}").text
    run_jobs()
    bob.label(campaign, X)
    stale = researcher.get(path).json()
    assert (stale["n"], stale["is_current"], stale["job"]) == (1, False, None)
    assert researcher.post(path).json()["job"]
    run_jobs()
    assert researcher.get(path).json()["n"] == 2
    bob.label(campaign, X)
    AgreementReport.objects.update(created=timezone.now() - timedelta(hours=1))
    assert researcher.get(path).json()["job"] == Job.objects.get(state="queued").pk


def test_annotators_and_outsiders_get_no_report(campaign, ann, outsider):
    for person, status in ((ann, 403), (outsider, 404)):
        assert person.get("campaigns/pilot/agreement").status_code == status
        assert person.page("/campaigns/pilot/agreement").status_code == status


def test_a_ratings_file_needs_no_database(tmp_path):
    (tmp_path / "r.csv").write_bytes(RATINGS)
    env = {**os.environ, "GOLDALIGN_HOME": str(tmp_path)}
    arguments = ["agreement", "--file", tmp_path / "r.csv", "--scale", "no,maybe,yes", "--json"]
    done = subprocess.run([sys.executable, "manage.py", *arguments], env=env, capture_output=True, check=True)
    assert json.loads(done.stdout)["pairs"][0]["kappa_linear"]["value"] == pytest.approx(2 / 3)
    assert not list(tmp_path.glob("*.sqlite3"))


def test_the_command_takes_a_files_raters_and_a_scale_that_starts_with_a_minus(tmp_path):
    (tmp_path / "r.csv").write_text("a,b,c\n-,-,x\n+,+,y\n")
    report = json.loads(command("--file", tmp_path / "r.csv", "--raters", "a,b", "--scale", "-,+", "--json"))
    assert (report["annotators"], report["scale"], report["n"]) == (["a", "b"], ["-", "+"], 2)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "either"),
        (["pilot", "--file", "r.csv"], "either"),
        (["pilot", "--scale", "a,b"], "its own scale"),
        (["nowhere"], "no campaign"),
        (["--file", "missing.csv"], "missing.csv"),
    ],
)
def test_the_command_says_what_is_wrong(db, arguments, words):
    with pytest.raises(CommandError, match=words):
        command(*arguments)


def test_an_uploaded_file_is_reported_or_refused(ann):
    browser = Client()
    browser.force_login(ann.user)

    def upload(client, path, scale, data=RATINGS):
        return client.post(path, {"file": SimpleUploadedFile("r.csv", data), "scale": scale})

    answer = upload(ann.client, "/api/v1/ratings", "no, maybe, yes").json()
    assert answer["pairs"][0]["kappa_linear"]["value"] == pytest.approx(2 / 3)
    assert "0.67" in upload(browser, "/ratings", "no, maybe, yes").text
    assert "is not known" in upload(browser, "/ratings", "").text
    assert "Only one label" in upload(browser, "/ratings", "", b"a,b\nyes,yes\nyes,yes\n").text
    for client, path in ((ann.client, "/api/v1/ratings"), (browser, "/ratings")):
        refused = upload(client, path, "no,yes")
        assert refused.status_code == 400 and "line 5" in refused.text
        assert upload(client, path, "", b"").status_code == 400
        crowd = b"item,annotator,label\n" + b"".join(b"1,w%d,yes\n" % number for number in range(999))
        assert "999 annotators" in upload(client, path, "", crowd).text
