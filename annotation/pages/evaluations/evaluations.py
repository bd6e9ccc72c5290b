"""The Methods tab: start an evaluation, and read its result."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from alignment_engine.aligners.align import ALIGNERS
from alignment_engine.candidates.scope import SCOPES
from alignment_engine.evaluation.kinds import KINDS, TABLES
from alignment_engine.evaluation.sweep import THESIS_METRICS
from alignment_engine.scoring.methods import METHODS
from alignment_engine.scoring.metrics import METRICS
from alignment_engine.scoring.weights import WEIGHTS
from annotation import access
from annotation.access import Right
from annotation.models import Evaluation, Job
from annotation.pages.base import corpus_page, user_of
from annotation.pages.evaluations import results
from annotation.services import task_types
from annotation.services.corpora import search
from annotation.services.evaluations import evaluations

_OPTIONS_IN_TITLE = ("algorithm", "method", "weight", "metric", "model")
# A kind's title, its API route and what it answers.
_FORMS = {
    "sweep": (
        "Rank methods",
        "api:sweeps",
        "Which of 225 scoring methods, or your own, best finds the gold?",
    ),
    "alignment": ("Align automatically", "api:alignments", "Link segments with no labels and no threshold."),
    "slides": ("Compare slide aligners", "api:slide-evaluations", "Which finds each slide region's source?"),
    "clustering": ("Cluster", "api:clusterings", "Sort the segments into sub-topics, and browse them."),
}


def methods(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    rows = corpus.evaluations.defer("result").select_related("author").order_by("-pk")
    page = Paginator(rows, 50).get_page(request.GET.get("page"))
    subjects = [row.subject for row in page]
    states = dict(Job.objects.filter(subject__in=subjects).values_list("subject", "state"))
    context = {
        "starts": [(kind, title, question) for kind, (title, _, question) in _FORMS.items()],
        "page": page,
        "rows": [(row, states.get(row.subject, "")) for row in page],
        "has_segments": corpus.segments.exists(),
    }
    return corpus_page(request, corpus, "evaluations/list.html", "methods", **context)


def new_evaluation(request: HttpRequest, name: str, kind: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    title, route, question = _FORMS[kind]
    campaigns = list(corpus.campaigns.filter(task__in=task_types.scoring(kind)).order_by("-pk"))
    # A campaign that was made for this kind of evaluation comes first.
    campaigns.sort(key=lambda campaign: not task_types.of(campaign).evaluation_options(kind))
    context = {
        "kind": kind,
        "title": title,
        "route": route,
        "next": reverse("evaluation", args=[0]).removesuffix("0") + "{id}",
        "question": question,
        "campaigns": campaigns,
        "modalities": search.values_of(corpus, "modality"),
        "groups": search.values_of(corpus, "group"),
        "aligners": ALIGNERS,
        "methods": METHODS,
        "weights": WEIGHTS,
        "metrics": METRICS,
        "default_metrics": THESIS_METRICS,
        "scopes": SCOPES,
    }
    return corpus_page(request, corpus, f"evaluations/new_{kind}.html", "methods", **context)


def evaluation(request: HttpRequest, evaluation: int) -> HttpResponse:
    found = access.owned(user_of(request), Evaluation, evaluation, Right.RESEARCH)
    result = evaluations.result_for(found, user_of(request))
    defaults = vars(KINDS[found.kind]())
    context: dict[str, Any] = {
        "evaluation": found,
        "result": result,
        "tables": [(name, name.replace("-", " ")) for name in TABLES[found.kind]],
        "options": [
            (name, value)
            for name, value in found.options.items()
            if value != defaults.get(name) and not isinstance(value, list) and name not in _OPTIONS_IN_TITLE
        ],
    }
    if result is None:
        context["job"] = evaluations.jobs_of(found).last()
        return corpus_page(request, found.corpus, "evaluations/result.html", "methods", **context)
    context |= results.VIEWS[found.kind](found, result, request.GET)
    return corpus_page(request, found.corpus, f"evaluations/{found.kind}.html", "methods", **context)
