"""The start page, and a corpus's overview."""

from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from alignment_engine.text.languages import LANGUAGES, language_name
from annotation import access
from annotation.access import Right
from annotation.models import Campaign, Corpus, Pair, Role
from annotation.pages import crowds
from annotation.pages.base import corpus_page, user_of
from annotation.services.campaigns import presets
from annotation.services.corpora import corpora
from annotation.services.importing import preset_imports
from annotation.services.runs import runs


def _campaigns(corpus: Corpus) -> QuerySet[Campaign]:
    gold, disputed = (Q(tallies__status=status) for status in (Pair.Status.GOLD, Pair.Status.DISPUTED))
    totals = {
        "gold": Sum("tallies__count", filter=gold, default=0),
        "disputed": Sum("tallies__count", filter=disputed, default=0),
    }
    return corpus.campaigns.annotate(**totals).order_by("-is_open", "-pk")


def home(request: HttpRequest) -> HttpResponse:
    if user_of(request).is_crowd:
        return crowds.own_entrance(request)
    user = user_of(request)
    listed = []
    for corpus in access.corpora(user).order_by("name"):
        can = access.rights(user, corpus.pk)
        listed.append((corpus, can, _campaigns(corpus), can["manage"] and preset_imports.last_preset(corpus)))
    languages = sorted(LANGUAGES.items(), key=lambda language: language[1])
    context = {
        "listed": listed,
        "languages": languages,
        "presets": presets.PRESETS,
        "chosen": presets.DEFAULT,
    }
    return render(request, "corpora/home.html", context)


def corpus(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.ENTER)
    segments = corpus.segments.active()
    totals = segments.aggregate(
        segments=Count("pk"),
        documents=Count("document", distinct=True),
        groups=Count("document__group", distinct=True),
    )
    context = {
        "totals": totals,
        "language": ", ".join(map(language_name, corpora.languages(corpus))),
        "run": runs.ready(corpus).last(),
        "campaigns": _campaigns(corpus),
        "presets": presets.PRESETS,
        "chosen": preset_imports.last_preset(corpus),
        "has_team": corpus.memberships.filter(role=Role.ANNOTATOR).exists(),
    }
    return corpus_page(request, corpus, "corpora/corpus.html", "corpus", **context)
