"""Start a run, choose its threshold from the histogram, and see what it kept."""

from django.http import HttpRequest, HttpResponse

from alignment_engine.scoring.methods import METRICS
from alignment_engine.scoring.weights import WEIGHTS
from alignment_engine.text.languages import language_name
from annotation import access, charts
from annotation.access import Right
from annotation.models import Run
from annotation.pages.base import corpus_page, user_of
from annotation.services.corpora import corpora, search
from annotation.services.gold import pace
from annotation.services.runs import runs


def run_list(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    listed = corpus.runs.defer("inputs", "score_histogram").order_by("-pk")
    context = {
        "runs": [(run, runs.status(run)) for run in listed],
        "has_segments": corpus.segments.active().exists(),
        "modalities": search.values_of(corpus, "modality", 40),
        "languages": list(map(language_name, corpora.languages(corpus))),
        "choices": {"method": runs.METHODS, "weight": WEIGHTS, "metric": list(METRICS)},
    }
    return corpus_page(request, corpus, "runs/list.html", "runs", **context)


def run_page(request: HttpRequest, run: int) -> HttpResponse:
    shown = access.owned(user_of(request), Run, run, Right.RESEARCH)
    team_pace = pace.of(campaign__corpus=shown.corpus)
    context = {
        "run": shown,
        "job": runs.jobs_of(shown).order_by("pk").last(),
        "notes": runs.notes(shown),
        "pace": team_pace,
        "hours": team_pace.hours(shown.candidate_count),
        "bands": [(band, count, team_pace.hours(count)) for band, count in shown.bands.items()],
        "chart": charts.bars(
            "Candidates per band", dict(reversed(shown.bands.items())), "Band", "Candidates"
        ),
        "caps": sorted(map(int, shown.score_histogram["capped"])) if shown.score_histogram else [],
    }
    return corpus_page(request, shown.corpus, "runs/run.html", "runs", **context)
