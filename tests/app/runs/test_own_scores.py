"""Runs whose scores are a list: an imported file, or the method `best`."""

import io
import json
import zipfile
from itertools import combinations

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from alignment_engine.aligners.align import align
from annotation.models import Job, Run, RunPart, ScorePage
from annotation.services.campaigns import campaigns
from annotation.services.corpora import segments
from annotation.services.runs import listed_scores, runs
from annotation.services.server import backups, verification
from tests.cast import S, X, assert_sound, make_run, run_jobs, sides

# The first pair shares no word, so only the file can put it first.
RAW = {
    ("herald:3", "radio:3"): 8.0,
    ("post:4", "radio:2"): 5.123456789012,
    ("herald:1", "post:1"): 3.0,
    ("herald:2", "post:2"): -1.0,
    ("herald:4", "post:3"): -2.0,
}
FILE = "segment_a,segment_b,score\n" + "".join(f"{b},{a},{raw}\n" for (a, b), raw in RAW.items())


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(listed_scores, "_PAGE_SIZE", 2)
    monkeypatch.setattr(listed_scores, "_PAGES_PER_TRANSACTION", 2)


def upload(person, text=FILE, **fields):
    file = SimpleUploadedFile("mine.csv", text.encode())
    return person.client.post("/api/v1/corpora/storm/runs/scores", {"scores": file, **fields})


@pytest.fixture
def imported(admin):
    assert upload(admin).status_code == 201
    run_jobs()
    return Run.objects.get()


def command(*arguments):
    out, errors = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=errors)
    return out.getvalue(), errors.getvalue()


def test_the_command_gives_bands_states_its_mapping_and_keeps_the_raw_scores(corpus, tmp_path):
    (path := tmp_path / "mine.csv").write_text(FILE)
    counted, _ = command("candidates", "storm", "--scores", path, "--dry-run", "--json")
    assert not Run.objects.exists()
    made, said = command("candidates", "storm", "--scores", path, "--json")
    assert json.loads(counted)["bands"] == json.loads(made)["bands"]
    assert "-2 became 0, and 8 became 1" in said and "left 2 of 5 scored pairs" in said
    call_command("export", "storm", "--table", "candidates", "-o", str(tmp_path / "out.jsonl"))
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [tuple(row.values()) for row in rows] == [
        ("herald:3", "radio:3", 1, "0.9-1.0", 8),
        ("post:4", "radio:2", 0.71235, "0.7-0.8", 5.123456789012),
        ("herald:1", "post:1", 0.5, "0.5-0.6", 3),
    ]
    assert not RunPart.objects.exists()
    assert_sound()


def test_the_threshold_and_cap_can_be_chosen_from_the_histogram(admin):
    run = upload(admin, FILE + "herald:3,post:4,4\n", count_first="true").json()
    run_jobs()
    survey = admin.get(f"runs/{run['id']}").json()["survey"]
    assert (sum(survey["histogram"]), sum(survey["capped"]["1"])) == (6, 5)
    admin.post(f"runs/{run['id']}/confirm", threshold=0.1, per_segment=1)
    run_jobs()
    ready = admin.get(f"runs/{run['id']}").json()
    assert (ready["method"], ready["raw_range"], ready["candidate_count"]) == ("imported", [-2, 8], 4)
    assert "mine.csv" in admin.page(f"/runs/{run['id']}").text
    assert admin.get("corpora/storm/tables/candidates").json()["results"][0]["raw_score"] == 8


def test_a_small_faulty_file_leaves_no_run(admin):
    response = upload(admin, FILE + "herald:9,post:1,1\n")
    assert response.status_code == 400 and "mine.csv, line 7" in response.json()["message"]
    assert not Run.objects.exists()


def test_a_large_faulty_file_fails_its_job_and_is_not_kept(admin, monkeypatch):
    monkeypatch.setattr(runs, "_MAX_CHECKED_BYTES", 30)
    run = upload(admin, FILE + "herald:3,radio:3,7\n").json()
    assert RunPart.objects.count() > 1
    run_jobs()
    assert "mine.csv, line 7" in admin.get(f"jobs/{run['job']}").json()["error"]
    assert not RunPart.objects.exists()
    admin.post(f"jobs/{run['job']}/retry")
    run_jobs()
    assert "corrected file" in admin.get(f"jobs/{run['job']}").json()["error"]


def test_a_job_that_broke_off_halfway_starts_afresh(admin, monkeypatch):
    write = listed_scores._write
    with monkeypatch.context() as patch:
        patch.setattr(listed_scores, "_write", lambda *arguments: write(*arguments) / 0)
        run = upload(admin).json()
        run_jobs()
    assert Job.objects.get().state == "failed" and ScorePage.objects.exists()
    admin.post(f"jobs/{run['job']}/retry")
    run_jobs()
    assert Run.objects.get().candidate_count == 3
    assert_sound()


def test_the_adaptive_order_starts_from_the_scores_and_an_audit_reaches_every_pair(imported, admin, ann):
    campaign = campaigns.create(corpus=imported.corpus, name="own", run=imported, order="adaptive", overlap=1)
    run_jobs()
    first = ann.label(campaign, S, S, S, S)
    assert frozenset(("herald:3", "radio:3")) in map(sides, first)
    assert set(campaign.pairs.values_list("origin", flat=True)) == {"adaptive"}
    assert admin.post("campaigns/own/audits", size=600).status_code == 202
    run_jobs()
    ann.label(campaign, *[X] * 36)
    assert ann.claim(campaign) == []
    assert admin.get("campaigns/own/recall").json()["estimate"]["recall"] == 1
    scores = campaign.pairs.exclude(score=None).values_list("segment_a__key", "segment_b__key", "score")
    assert {(a, b): score for a, b, score in scores} == {k: round((r + 2) / 10, 5) for k, r in RAW.items()}
    report = admin.get("corpora/storm/export", format="report", campaign="own")
    files = zipfile.ZipFile(io.BytesIO(b"".join(report.streaming_content)))
    assert any(b"imported mine.csv" in files.read(name) for name in files.namelist())
    assert_sound()


def test_a_pair_that_a_person_adds_gets_its_listed_score_even_below_the_threshold(imported, ann):
    campaign = campaigns.create(corpus=imported.corpus, name="own", run=imported)
    for left, right in (("post:2", "herald:2"), ("post:2", "herald:1")):
        assert ann.link(campaign, left, right, S).status_code == 201
    assert list(campaign.pairs.order_by("pk").values_list("score", "band")) == [(0.1, 1), (None, None)]


def test_listed_scores_survive_a_backup_and_are_verified(imported, settings, tmp_path):
    settings.HOME = tmp_path
    before = list(listed_scores.best_pairs(imported, 5))
    backups.restore(file=io.BytesIO(b"".join(backups.stream())), name="b.zip", replace=True)
    assert list(listed_scores.best_pairs(Run.objects.get(), 5)) == before and len(before) == 5
    ScorePage.objects.order_by("first_key").first().delete()
    assert "holds 3 of its 5 listed scores" in verification.report()["problems"][0]


@pytest.mark.parametrize("scope", ["cross-document", "cross-modality", "all"])
def test_the_method_best_gives_the_aligners_chances(corpus, admin, scope):
    run = make_run(corpus, method="best", threshold=0, scope=scope)
    assert run.candidate_count == run.pair_count
    rows = admin.get("corpora/storm/tables/candidates").json()["results"]
    found = {(row["segment_a"], row["segment_b"]): row["score"] for row in rows if row["score"] >= 0.05}
    links = align(list(segments.inputs(run).values()), "best", scope, threshold=0.05)
    assert found and found == pytest.approx({link[:2]: link.score for link in links}, abs=1e-5)


def test_a_campaign_on_best_scores_every_pair(corpus, ann):
    run = make_run(corpus, method="best")
    campaign = campaigns.create(corpus=corpus, name="own", run=run, order="adaptive", overlap=1)
    run_jobs()
    assert {"herald:1", "post:1"} in map(sides, ann.claim(campaign, 40)[:5])
    assert campaign.pairs.exclude(score=None).count() == 40


@pytest.mark.parametrize(
    "flags", list(combinations(["--method=best", "--weight=logtf", f"--scores={__file__}"], 2))
)
def test_options_that_do_not_apply_are_refused(corpus, flags):
    with pytest.raises(CommandError, match=r"no (method, )?weight"):
        command("candidates", "storm", *flags)
