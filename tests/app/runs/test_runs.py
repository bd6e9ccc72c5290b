import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from alignment_engine import similarity
from alignment_engine.candidates import queue_order
from annotation.models import CandidateList, CandidatePage, Job, Run, RunPart
from annotation.services.jobs import jobs, workers
from annotation.services.runs import candidates, runs, scoring
from tests.cast import make_corpus, make_run, run_jobs


def stored(run):
    return candidates.read(run.candidates_id, 0, run.candidates.length)


def test_candidates_are_the_pairs_at_the_threshold_from_the_top_band_down(corpus):
    segments = list(corpus.segments.in_reading_order())
    scores = similarity([segment.text for segment in segments])
    expected = {
        (a.pk, b.pk): scores[i, j]
        for i, a in enumerate(segments)
        for j, b in enumerate(segments)
        if i < j and a.document_id != b.document_id and scores[i, j] >= 0.3
    }
    found = stored(make_run(corpus))
    assert {tuple(sorted(c[1:3])): c.score for c in found} == pytest.approx(expected, abs=1e-4)
    bands = [min(int(c.score * 10), 9) for c in found]
    assert bands == sorted(bands, reverse=True)


@pytest.mark.parametrize(
    ("parameters", "pairs"),
    [
        ({"scope": "all"}, 55),
        ({"scope": "cross-modality"}, 24),
        ({"modalities": ["written"]}, 16),
        ({"min_words": 10}, 2),
    ],
)
def test_the_scope_decides_which_pairs_are_scored(corpus, parameters, pairs):
    run = make_run(corpus, threshold=0, **parameters)
    assert run.pair_count == run.candidate_count == pairs


def test_nothing_is_written_until_the_counted_run_is_confirmed(admin):
    run = admin.post("corpora/storm/runs", count_first=True).json()
    run_jobs()
    counted = admin.get(f"runs/{run['id']}").json()
    assert (counted["state"], sum(counted["survey"]["histogram"])) == ("counted", 40)
    assert not CandidatePage.objects.exists()

    assert admin.post(f"runs/{run['id']}/confirm", threshold=0.45, per_segment=1).status_code == 200
    assert admin.post(f"runs/{run['id']}/confirm").status_code == 409
    run_jobs()
    ready = admin.get(f"runs/{run['id']}").json()
    assert ready["candidate_count"] == sum(counted["survey"]["capped"]["1"][45:]) > 0
    assert list(ready["bands"])[-1] == "0.4-0.5"


@pytest.mark.parametrize("cap", [None, 2])
def test_a_run_in_parts_and_small_pieces_gives_the_same_candidates(db, cap, monkeypatch):
    rng = np.random.default_rng(0)
    words = [f"w{i}" for i in range(300)]
    corpus = make_corpus(
        documents={(f"d{d}", ""): [" ".join(rng.choice(words, 6)) for _ in range(70)] for d in range(4)}
    )
    whole = stored(make_run(corpus, per_segment=cap))
    monkeypatch.setattr(queue_order, "BATCH_SIZE", 100)
    monkeypatch.setattr(candidates, "_RECORDS_PER_TRANSACTION", candidates.PAGE_SIZE)
    monkeypatch.setattr(scoring, "_PIECE_BYTES", 1000)
    split = runs.prepare(corpus=corpus, per_segment=cap)
    split.parts = 3
    jobs.wait(runs.jobs_of(runs.start(run=split, count_first=False)))
    split.refresh_from_db()
    assert stored(split) == whole
    assert split.candidate_count > candidates.PAGE_SIZE
    assert not RunPart.objects.exists()


def test_a_cancelled_run_shows_no_candidates_and_can_be_tried_again(admin):
    run = admin.post("corpora/storm/runs").json()
    assert admin.post(f"jobs/{run['job']}/cancel").json()["state"] == "cancelled"
    assert not jobs.execute(run["job"])
    assert admin.get(f"runs/{run['id']}").json()["status"] == "cancelled"
    assert ">cancelled<" in admin.page("/corpora/storm/runs").text
    assert admin.post("corpora/storm/campaigns", name="early").status_code == 400
    admin.post(f"jobs/{run['job']}/retry")
    run_jobs()
    assert admin.get(f"runs/{run['id']}").json()["state"] == "ready"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"threshold": 2}, "threshold"),
        ({"treshold": 0.5}, "no such field"),
        ({"weight": "tfidf"}, "tf*idf"),
        ({"modalities": ["film"]}, "speech, written"),
        ({"modalities": ["speech"]}, "no group holds two documents"),
        ({"min_words": 99}, "99 words"),
    ],
)
def test_a_bad_run_is_refused_with_its_cause(admin, body, cause):
    response = admin.post("corpora/storm/runs", **body)
    assert response.status_code == 400
    assert cause in response.json()["message"]
    assert not Run.objects.exists()


def test_a_run_too_large_to_label_is_refused_and_leaves_nothing(corpus, monkeypatch):
    monkeypatch.setattr(scoring, "MAX_CANDIDATES", 5)
    with pytest.raises(CommandError, match="cap the pairs per segment"):
        call_command("candidates", "storm")
    assert not Run.objects.exists()
    assert not CandidateList.objects.exists()


def test_a_dry_run_counts_the_same_and_writes_nothing(corpus, capsys):
    call_command("candidates", "storm", "--dry-run", "--json", "--per-segment", "2")
    counted = json.loads(capsys.readouterr().out)
    assert not Run.objects.exists()
    assert not Job.objects.exists()
    assert counted["bands"] == make_run(corpus, per_segment=2).bands
    assert counted["hours"] == pytest.approx(counted["candidates"] * 21 / 3600)


def test_a_run_stays_while_a_campaign_uses_it(admin, campaign, run):
    assert admin.delete(f"runs/{run.pk}").status_code == 409
    assert runs.jobs_of(run).exists()
    assert admin.delete("campaigns/pilot").status_code == 204
    assert admin.delete(f"runs/{run.pk}").status_code == 204
    assert not CandidatePage.objects.exists()


def test_a_job_that_has_just_finished_shows_its_result(run):
    read_before = Job.objects.get()
    Job.objects.update(result={"number": 1})
    assert workers.status(read_before)["result"] == {"number": 1}


def test_a_failed_run_is_listed_as_failed(admin, monkeypatch):
    monkeypatch.setattr(scoring, "MAX_CANDIDATES", 5)
    admin.post("corpora/storm/runs")
    assert ">scoring<" in admin.page("/corpora/storm/runs").text
    run_jobs()
    assert ">failed<" in admin.page("/corpora/storm/runs").text


def test_a_list_stays_while_its_job_may_fill_it_and_goes_with_the_run(admin, corpus, run):
    started = admin.post("corpora/storm/runs").json()
    begun = candidates.write(corpus.pk, candidates.pack([1], [2], [0.5]))
    Job.objects.filter(pk=started["job"]).update(state="running", checkpoint={"list": begun.pk})
    candidates.remove_unused()
    assert CandidateList.objects.count() == 2
    admin.delete(f"runs/{started['id']}")
    assert CandidateList.objects.get() == run.candidates
