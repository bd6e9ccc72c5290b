"""Open a campaign that aligns whole documents. Its editor is the label page's widget."""

from django.db.models import Min
from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.pages.base import corpus_page, user_of
from annotation.services.blocks import stretches


def new(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    modalities = (
        corpus.documents.values_list("modality", flat=True).annotate(first=Min("pk")).order_by("first")
    )
    context = {"modalities": list(modalities), "usual": stretches.DEFAULT_SIZE, "most": stretches.MAX_SIZE}
    return corpus_page(request, corpus, "blocks/new.html", "corpus", **context)
