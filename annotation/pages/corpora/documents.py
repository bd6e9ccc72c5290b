"""Browse and search a corpus, and read one document."""

import unicodedata
from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from alignment_engine.text.languages import direction_of, language_name
from annotation import access
from annotation.access import Right
from annotation.models import Corpus, Document, Segment
from annotation.pages.base import corpus_page, number_in, user_of
from annotation.services import task_types
from annotation.services.corpora import search
from annotation.services.db import paging

_PAGE_SIZE = 50
SEGMENTS_PER_PAGE = 200
_MAX_NAME_MATCHES = 10  # documents above a search's segments
_CONTEXT_SEGMENTS = 20  # segments above the one that a link names
_MAX_CHOICES = 300
_EXCERPT_LENGTH = 600


def browse(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    filters = {key: request.GET.get(key, "") for key in ("group", "modality")}
    q = filters["q"] = request.GET.get("q", "").strip()
    after = number_in(request, "after")
    documents = search.documents(corpus=corpus, **filters)
    page = paging.by_row_id(search.segments(corpus=corpus, **filters) if q else documents, after, _PAGE_SIZE)
    named = documents.order_by("pk")[: 0 if after else _MAX_NAME_MATCHES] if q else page.rows
    found = page.rows if q else []
    context = {
        "is_empty": not corpus.documents.exists(),
        "filters": filters,
        "facets": [facet for key in ("group", "modality") if (facet := _facet(corpus, key, filters[key]))],
        "documents": [(document, _marked(document.name, q)) for document in named],
        "segments": [(row, _paragraph(_excerpt(row.text, q), q, row.document, corpus)) for row in found],
        "after": after,
        "next": page.next,
    }
    return corpus_page(request, corpus, "corpora/documents.html", "documents", **context)


def _facet(corpus: Corpus, key: str, chosen: str) -> tuple[str, list[str], str, bool] | None:
    choices = search.values_of(corpus, key, _MAX_CHOICES + 1)
    return (key, choices, chosen, len(choices) > _MAX_CHOICES) if choices else None


def _excerpt(text: str, q: str) -> str:
    if len(text) <= _EXCERPT_LENGTH:
        return text
    first = next(iter(search.matches(text, q)), (0, 0))[0]
    start = max(0, min(first - _EXCERPT_LENGTH // 3, len(text) - _EXCERPT_LENGTH))
    return (
        "…" * (start > 0)
        + text[start : start + _EXCERPT_LENGTH]
        + "…" * (start + _EXCERPT_LENGTH < len(text))
    )


def _paragraph(text: str, q: str, document: Document, corpus: Corpus) -> SafeString:
    """Mark up a text in its language's direction, or that of most letters: "auto" follows the first word."""
    kinds = Counter(map(unicodedata.bidirectional, text[:_EXCERPT_LENGTH]))
    direction = direction_of(document.language) or (
        "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "auto"
    )
    template = '<p class="text" dir="{}" lang="{}">{}</p>'
    return format_html(template, direction, document.language or corpus.language, _marked(text, q))


def _marked(text: str, q: str) -> SafeString:
    pieces, done = [], 0
    for start, end in search.matches(text, q):
        pieces.append((text[done:start], text[start:end]))
        done = end
    return format_html("{}{}", format_html_join("", "{}<mark>{}</mark>", pieces), text[done:])


def document(request: HttpRequest, pk: int) -> HttpResponse:
    """`segment` is an id to show with a little before it, and `start` the row id that a page begins with."""
    access.owned(user_of(request), Document, pk, Right.RESEARCH)
    document = search.described(Document.objects.all()).get(pk=pk)
    key, q = request.GET.get("segment", ""), request.GET.get("q", "")
    chosen = document.segments.filter(corpus=document.corpus_id, key=key).first()
    replaced = document.segments.filter(state=Segment.State.REPLACED).exclude(key=key)
    current = document.segments.exclude(pk__in=replaced).in_reading_order()
    first = current.filter(pk=number_in(request, "start")).first()
    if chosen:
        first = [chosen, *search.before_segment(current, chosen)[:_CONTEXT_SEGMENTS]][-1]
    rows = list((search.from_segment(current, first) if first else current)[: SEGMENTS_PER_PAGE + 1])
    earlier = list(search.before_segment(current, first).only("pk")[:SEGMENTS_PER_PAGE]) if first else []
    tasks = task_types.having(task_types.Feature.SIDE_BY_SIDE)
    alike = document.corpus.campaigns.filter(task__in=tasks).order_by("-pk")
    campaigns = [one.name for one in alike if not task_types.of(one).why_not(task_types.Feature.READER)]
    context: dict[str, Any] = {
        "document": document,
        "language": language_name(document.language),
        "entries": list(document.metadata.items()),
        "segments": [
            (s, _paragraph(s.text, q, document, document.corpus), list(s.metadata.items()))
            for s in rows[:SEGMENTS_PER_PAGE]
        ],
        "chosen": chosen,
        "anchor": chosen or next(iter(rows), None),
        "earlier": earlier[-1] if earlier else None,
        "later": rows[-1] if len(rows) > SEGMENTS_PER_PAGE else None,
        "readers": campaigns[:3] if rows else [],
    }
    return corpus_page(request, document.corpus, "corpora/document.html", "documents", **context)
