"""Find documents and segments by their words, whatever the letter case, alike on both databases.

SQLite folds only ASCII, and PostgreSQL folds by its locale. So a query becomes a regular expression that
spells out each letter's forms, and the same expression then marks the matches.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Left

from annotation.errors import NotFound, Refused
from annotation.models import Corpus, Document, Segment
from annotation.services.db import paging

MAX_QUERY_LENGTH = 200
_LAST_CASED_CODE_POINT = 0x1E943
_TERM = re.compile(r'["“„]([^"“”]+)["“”]|(\S+)')


def documents(*, corpus: Corpus, q: str = "", group: str = "", modality: str = "") -> QuerySet[Document]:
    """Those whose name holds every term of `q`. An empty filter lets all through."""
    return described(_filtered(corpus, group, modality).filter(_contains_terms("name", q)))


def values_of(corpus: Corpus, field: str, limit: int = 1000) -> list[str]:
    """The groups or the modalities that the corpus's documents name, in order."""
    named = corpus.documents.exclude(**{field: ""}).order_by(field)
    return list(named.values_list(field, flat=True).distinct()[:limit])


def described(found: QuerySet[Document]) -> QuerySet[Document]:
    """Add `segment_count` and `opening`, as subqueries so that only the rows of one page pay for them."""
    own = Segment.objects.active().filter(document=OuterRef("pk"))
    return found.annotate(
        segment_count=Coalesce(Subquery(own.values("document").annotate(n=Count("pk")).values("n")), 0),
        opening=Subquery(own.order_by("position").values_list(Left("text", 100))[:1]),
    )


def segments(*, corpus: Corpus, q: str = "", group: str = "", modality: str = "") -> QuerySet[Segment]:
    """Those whose text holds every term of `q`, unless an edit replaced them, and the one whose id it is."""
    found = Segment.objects.filter(corpus=corpus).select_related("document")
    if group or modality:
        found = found.filter(document__in=_filtered(corpus, group, modality))
    return found.filter((_contains_terms("text", q) & ~Q(state=Segment.State.REPLACED)) | Q(key=q.strip()))


def matches(text: str, q: str) -> list[tuple[int, int]]:
    """Where the terms of `q` stand in `text`, in code points, in order and never overlapping."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(hit.span() for term in _expressions(q) for hit in re.finditer(term, text)):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def from_segment(segments: QuerySet[Segment], first: Segment) -> QuerySet[Segment]:
    """Of one document's segments, `first` and those after it, in reading order."""
    later = segments.filter(position__gte=first.position).exclude(position=first.position, pk__lt=first.pk)
    return later.order_by("position", "pk")


def before_segment(segments: QuerySet[Segment], first: Segment) -> QuerySet[Segment]:
    """Of one document's segments, those before `first`, nearest first."""
    earlier = segments.filter(position__lte=first.position).exclude(position=first.position, pk__gte=first.pk)
    return earlier.order_by("-position", "-pk")


def _filtered(corpus: Corpus, group: str, modality: str) -> QuerySet[Document]:
    wanted = {"group": group, "modality": modality}
    return corpus.documents.filter(**{field: value for field, value in wanted.items() if value})


def _contains_terms(field: str, q: str) -> Q:
    return Q(*((f"{field}__regex", term) for term in _expressions(q)))


def _expressions(q: str) -> list[str]:
    """A pattern for each word or quoted phrase, in the syntax that Python and PostgreSQL share."""
    if len(q) > MAX_QUERY_LENGTH:
        raise Refused(f"The search has {len(q):,} characters. Shorten it to {MAX_QUERY_LENGTH}.")
    terms = ((phrase or word).split() for phrase, word in _TERM.findall(_fold(q)))
    return [r"\s+".join(map(_spellings, words)) for words in terms if words]


def _fold(text: str) -> str:
    # Turkish pairs I with ı and İ with i, so all four are one letter here.
    folded = unicodedata.normalize("NFC", text).replace("İ", "i").casefold()
    return unicodedata.normalize("NFC", folded).replace("ı", "i").replace("’", "'")


def _spellings(word: str) -> str:
    """A pattern for the word in any letter case. Some letters fold to several, as ß does to ss."""
    forms, parts = _case_variants(), []
    while word:
        piece = next((word[:size] for size in (3, 2) if word[:size] in forms), word[0])
        choices = {piece, *forms.get(piece, [])}
        choices |= {unicodedata.normalize("NFD", choice) for choice in choices}
        escaped = sorted(map(re.escape, choices - {piece} if len(piece) > 1 else choices), reverse=True)
        if len(piece) > 1:
            escaped.append("".join(map(_spellings, piece)))
        parts.append(f"(?:{'|'.join(escaped)})")
        word = word[len(piece) :]
    return "".join(parts)


@cache
def _case_variants() -> dict[str, list[str]]:
    """The other characters that fold to each text."""
    forms = defaultdict(list)
    for character in map(chr, range(_LAST_CASED_CODE_POINT + 1)):
        if character.casefold() != character or character in "ı’":
            forms[_fold(character)].append(character)
    return dict(forms)


def page_of_document(document: Document, after: int, limit: int) -> paging.Page[Segment]:
    """The document's segments in reading order, past the row id `after`. Replaced ones are left out."""
    rows: QuerySet[Segment] = document.segments.exclude(state=Segment.State.REPLACED).in_reading_order()
    if after:
        if (last := document.segments.filter(pk=after).first()) is None:
            raise NotFound("`after` is not in this document. Pass the `next` of the page before.")
        rows = from_segment(rows, last).exclude(pk=last.pk)
    return paging.first(rows, limit)
