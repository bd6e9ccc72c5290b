"""The page that opens a campaign of sources or topics."""

from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.pages.base import corpus_page, user_of


def new_choice_campaign(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    named = corpus.documents.values_list
    context = {
        "modalities": sorted(named("modality", flat=True).distinct()),
        "groups": sorted(filter(None, named("group", flat=True).distinct()[:1000])),
    }
    return corpus_page(request, corpus, "task_types/new.html", "corpus", **context)
