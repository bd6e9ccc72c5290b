"""A corpus's recordings and PDFs, with the documents that have them."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from alignment_engine.originals.recordings import clock
from annotation import access
from annotation.access import Right
from annotation.models import Job, Original
from annotation.pages.base import corpus_page, number_in, user_of
from annotation.services.db import paging
from annotation.services.importing import joining, transcription

_PAGE_SIZE = 50
_SHOWN_JOBS = 5  # each asks the server for its progress


def original_list(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    page = paging.by_row_id(corpus.originals.all(), number_in(request, "after"), _PAGE_SIZE)
    unfinished = corpus.jobs.filter(subject__startswith="original:", state__in=Job.UNFINISHED)
    context = {
        "rows": list(map(_row, page.rows)),
        "later": page.next,
        "jobs": unfinished.defer("checkpoint").order_by("pk")[:_SHOWN_JOBS],
    }
    return corpus_page(request, corpus, "corpora/originals.html", "documents", **context)


def _row(original: Original) -> dict[str, Any]:
    lacks_times = original.kind != Original.Kind.PDF and not joining.transcripts(original).exists()
    return {
        "original": original,
        "length": clock(original.seconds) if original.seconds else "",
        "documents": original.documents.order_by("pk")[:3],
        "lacks_times": lacks_times,
        "job": transcription.latest_job(original) if lacks_times else None,
    }
