"""Give documents their originals: a transcript its recording, and a deck the PDF of its slides."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from alignment_engine.originals import file_names, pages
from alignment_engine.originals.file_names import Named
from alignment_engine.readers.sources import is_recording
from annotation.models import Corpus, Document, Original, Segment, SourceDocument
from annotation.services.db.bulk import chunks

Texts = dict[Named, list[int]]  # the row ids of each file's documents


def _has(*keys: str) -> Exists:
    return Exists(Segment.objects.filter(document=OuterRef("pk"), place__has_any_keys=keys))


def transcripts(original: Original) -> QuerySet[Document]:
    """Its documents that have times, a machine's included."""
    return original.documents.filter(_has("start_time"))


def join_recordings(corpus: Corpus, since: datetime, arrived: Collection[int]) -> dict[int, str]:
    """Join what can be, and say why some recordings were not. The import began at `since`."""
    stored = corpus.originals.exclude(kind=Original.Kind.PDF)
    recordings = list(stored.order_by("-kind", "pk"))  # a video goes before its sound alone
    found = _namesakes(corpus.documents.all(), [recording.name for recording in recordings])
    timed = Document.objects.filter(_has("start_time"))
    used = timed.filter(corpus=corpus, original__isnull=False).values_list("original", "source")
    joined = {pk for pk, source in used if not is_recording(source)} - {*arrived}
    reasons = _join(recordings, _texts(timed, found, since), arrived, joined)
    # A text with no times can only have the whole recording, so it gets one that no transcript wants.
    left = stored.filter(documents=None).exclude(pk__in=reasons).order_by("-kind", "pk")
    untimed = Document.objects.filter(~_has("start_time", "page", "slide"))
    return reasons | _join(list(left), _texts(untimed, found, since), arrived, set())


def decks_for(corpus: Corpus, pdf: Named, since: datetime) -> list[Document]:
    """The decks with no pictures that a PDF's name points to."""
    decks = Document.objects.filter(_has("slide")).exclude(source__iendswith=".pdf")
    # It is asked for every PDF, so the database narrows the search.
    stem = PurePosixPath(pdf.name).stem
    near = decks.filter(Q(source__icontains=stem) | Q(name__icontains=stem), corpus=corpus.pk)
    texts = _texts(decks, _namesakes(near, [pdf.name]), since)
    pairs, _ = file_names.pair_up([pdf], list(texts))
    ids = [pk for position, own in enumerate(texts.values()) if position in pairs for pk in own]
    return list(Document.objects.filter(pk__in=ids))


def locate(deck: Document, pdf: Path | bytes) -> dict[tuple[int, str], Any] | None:
    """The page and box of each of a deck's texts, cut or uncut, by slide and text. None for another's PDF."""
    own = deck.segments.order_by("position", "pk").values_list("place", "text")
    uncut = SourceDocument.objects.filter(document=deck).values_list("blocks", flat=True).first() or []
    texts = [*((block["place"], block["text"]) for block in uncut), *own]
    regions = list(dict.fromkeys((place["slide"], text) for place, text in texts if "slide" in place))
    places = pages.locate(pdf, regions)
    return None if places is None else dict(zip(regions, places, strict=True))


@transaction.atomic
def join_deck(deck: Document, original: Original, places: dict[tuple[int, str], Any]) -> None:
    def placed(place: dict[str, Any], text: str) -> dict[str, Any]:
        rest = {key: value for key, value in place.items() if key not in ("page", "box")}
        return rest | places.get((place.get("slide", 0), text), {})

    segments = list(deck.segments.all())
    for segment in segments:
        segment.place = placed(segment.place, segment.text)
    Segment.objects.bulk_update(segments, ["place"], batch_size=200)
    for source in SourceDocument.objects.filter(document=deck):  # so that cutting it again keeps them
        source.blocks = [block | {"place": placed(block["place"], block["text"])} for block in source.blocks]
        source.save(update_fields=["blocks"])
    Document.objects.filter(pk=deck.pk).update(original=original)


def new_deck_names(corpus: Corpus, since: datetime) -> set[str]:
    """The stems of the decks that came with this import and have no pictures."""
    new = corpus.documents.filter(_has("slide"), created__gte=since, original=None)
    return {one for names in new.values_list("name", "source") for n in names for one in file_names.stems(n)}


def _join(
    originals: Sequence[Original], texts: Texts, arrived: Collection[int], joined: Collection[int]
) -> dict[int, str]:
    named = [Named(one.name, one.group, one.pk in arrived, one.pk in joined) for one in originals]
    pairs, reasons = file_names.pair_up(named, list(texts))
    for position, ids in enumerate(texts.values()):
        for chunk in chunks(ids if position in pairs else ()):
            Document.objects.filter(pk__in=chunk, original=None).update(original=originals[pairs[position]])
    return {originals[position].pk: reason for position, reason in reasons.items()}


def _namesakes(among: QuerySet[Document], names: Iterable[str]) -> dict[int, str]:
    """The documents whose own name, or whose file's, has one of these stems; with that name."""
    wanted = set(map(file_names.stem, names))
    return dict(_named(among, wanted)) if wanted else {}


def _named(among: QuerySet[Document], wanted: set[str]) -> Iterator[tuple[int, str]]:
    rows = among.values_list("pk", "name", "source")
    for pk, name, source in rows.iterator(chunk_size=5000):
        if is_recording(source):  # a machine's transcript is made with its original
            continue
        if source and wanted & file_names.stems(source):
            yield pk, source + "".join(re.findall(rf"{re.escape(source)}( \([0-9]+\))$", name))
        elif wanted & file_names.stems(name):
            yield pk, name


def _texts(among: QuerySet[Document], names: dict[int, str], since: datetime) -> Texts:
    texts: Texts = defaultdict(list)
    for chunk in chunks(names):
        rows = among.filter(pk__in=chunk).order_by("pk").values_list("pk", "group", "created", "original")
        for pk, group, created, original in rows:
            texts[Named(names[pk], group, created >= since, original is not None)].append(pk)
    return texts
