"""What a file would add to a corpus. Nothing here writes, so a preview and an import agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePosixPath

from django.db.models import Exists, OuterRef
from django.utils.text import slugify

from alignment_engine.readers.reading import Reading
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.records import Segment as Record
from alignment_engine.segmentation.blocks import ParsedDocument
from annotation.errors import Conflict, Refused
from annotation.models import Corpus, Document, Segment
from annotation.services.corpora.segment_ids import with_fresh_ids
from annotation.services.db.bulk import chunks

# Ids and names are indexed, and a PostgreSQL index entry holds about 2,700 bytes.
MAX_NAME_LENGTH = 600


@dataclass(slots=True)
class Plan:
    """What one file adds to a corpus."""

    new: list[Record] = field(default_factory=list)  # with their final ids and document names
    present: int = 0  # segments of the file that the corpus has already
    uncut: dict[str, ParsedDocument] = field(default_factory=dict)  # by final name
    uncut_rows: list[Record] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_ordered: bool = True  # whether the new segments come in reading order


def plan(*, corpus: Corpus, reading: Reading) -> Plan:
    """Leave out what is there already, and give the rest names and ids that nothing else has."""
    check_names(reading.name, (n for s in reading.segments for n in (s.segment_id, s.group, s.modality)))
    check_names(reading.name, (reading.name, *(segment.document for segment in reading.segments)))
    result = Plan()
    unknown = [segment for segment in reading.segments if segment.document not in reading.stored_documents]
    own = [segment for segment in unknown if segment.segment_id not in reading.made_ids]
    made: dict[str, list[Record]] = defaultdict(list)
    for segment in unknown:
        if segment.segment_id in reading.made_ids:
            made[segment.document].append(segment)
    present = present_ids(corpus, reading.name, {segment.segment_id: segment.text for segment in own})
    find_present = _present_documents if reading.uncut else _present_rows
    present.update(find_present(corpus, reading, made))
    present.update(s.segment_id for s in reading.segments if s.document in reading.stored_documents)
    new = [segment for segment in reading.segments if segment.segment_id not in present]
    result.present = len(present)
    if present:
        names = {segment.document for segment in reading.segments if segment.segment_id in present}
        result.warnings += removal_warnings(corpus, reading.name, names)

    documents = list(dict.fromkeys(segment.document for segment in new))
    taken = names_in_use(corpus, documents)
    clashing = [name for name in taken if name in reading.made_documents or name in reading.uncut]
    renamed = free_names(corpus, clashing, documents)
    if renamed and reading.uncut:
        result.warnings.append(
            f"{reading.name}: the corpus has another text called {next(iter(renamed))!r}, "
            f"so this one is {next(iter(renamed.values()))!r}."
        )
    if continued := [name for name in taken if name not in renamed]:
        _check_languages(corpus, reading.name, new, continued)
        result.warnings.append(
            f"{reading.name} adds to documents that were there before: {listing(map(repr, continued), 3)}. "
            "If they are different documents, import it with a prefix."
        )
    result.new = with_fresh_ids(corpus, renamed_documents(new, renamed), reading.made_ids)
    result.uncut = {
        renamed.get(name, name): reading.uncut[name] for name in documents if name in reading.uncut
    }
    lines = {(s.document, s.place.get("line")) for s in new} if reading.uncut_rows else set()
    rows = [row for row in reading.uncut_rows if (row.document, row.place.get("line")) in lines]
    result.uncut_rows = renamed_documents(rows, renamed)
    return result


def _check_languages(corpus: Corpus, file_name: str, new: list[Record], continued: list[str]) -> None:
    """Refuse to continue a document in another language than its own."""
    named = {(s.document, s.group, s.modality): s.language for s in new if s.language}
    for names in chunks(continued if named else ()):
        for document in Document.objects.filter(corpus=corpus, name__in=names):
            own = document.language or corpus.language
            if (other := named.get((document.name, document.group, document.modality), own)) != own:
                raise Refused(
                    f"{file_name} adds text in {other} to the document {document.name!r}, which is in {own}. "
                    "If it is another document, import it with a prefix.",
                    option="prefix",
                )


def removal_warnings(corpus: Corpus, file_name: str, names: Iterable[str] = ()) -> list[str]:
    """Say which of the file's documents were removed, since importing them again does not restore them."""
    segments = Segment.objects.filter(document=OuterRef("pk"))
    removed = Document.objects.filter(
        Exists(segments.filter(state=Segment.State.EXCLUDED)), ~Exists(segments.active()), corpus=corpus
    ).values_list("name", flat=True)
    found = {
        *removed.filter(source=file_name),
        *(n for c in chunks(names) for n in removed.filter(name__in=c)),
    }
    if not found:
        return []
    return [
        f"{file_name}: {listing(map(repr, sorted(found)), 3)} {'was' if len(found) == 1 else 'were'} removed "
        "from the corpus, and an import does not undo that. Choose Restore, under Edit segments on the "
        "document's page."
    ]


def check_names(file_name: str, names: Iterable[str]) -> None:
    for name in names:
        if len(name) > MAX_NAME_LENGTH:
            raise Refused(
                f"{file_name}: the id or name that starts {name[:40]!r} is longer than {MAX_NAME_LENGTH} "
                "characters. Shorten it, or check that the columns are the right way round."
            )


def present_ids(corpus: Corpus, file_name: str, texts: dict[str, str]) -> set[str]:
    """Those of the user's ids that the corpus has. One that stands for another text refuses the file."""
    present, clashes = set(), []
    for keys in chunks(texts):
        for key, text in Segment.objects.filter(corpus=corpus, key__in=keys).values_list("key", "text"):
            present.add(key)
            if text.split() != texts[key].split():
                clashes.append(key)
    if clashes:
        prefix = _unused_prefix(corpus, file_name)
        which = "this id" if len(clashes) == 1 else "these ids"
        raise Conflict(
            f"{file_name}: the corpus already uses {which} for other text: {listing(map(repr, clashes), 3)}. "
            f"Import it with the prefix {prefix} to keep both.",
            option="prefix",
            code="id_clash",
            prefix=prefix,
        )
    return present


def _texts(documents: Iterable[int]) -> Iterator[tuple[int, str]]:
    """Every text that these documents have had, so that an edited document still counts as imported."""
    for chunk in chunks(documents):
        yield from Segment.objects.filter(document__in=chunk).values_list("document", "text")


def _present_documents(corpus: Corpus, reading: Reading, made: dict[str, list[Record]]) -> Iterator[str]:
    """The ids of segments that were imported before. A document counts only if all its texts are there."""
    about = Document.objects.filter(corpus=corpus).values_list("pk", "name", "group")
    rows = {
        *about.filter(source=reading.name),
        *(r for names in chunks(made) for r in about.filter(name__in=names)),
    }
    candidates: dict[tuple[str, str], list[int]] = defaultdict(list)
    for pk, name, group in rows:
        candidates[name if name in made else name.rpartition(" (")[0], group].append(pk)
    moved = about.filter(source=reading.name, changed__isnull=False)  # its group may have been corrected
    for pk, name, _ in moved:
        if name in made:
            candidates[name, made[name][0].group].append(pk)
    for name, segments in made.items():
        wanted = Counter(segment.text for segment in segments)
        for pk in candidates.get((name, segments[0].group), []):
            if wanted <= Counter(text for _, text in _texts([pk])):
                yield from (segment.segment_id for segment in segments)
                break


def _present_rows(corpus: Corpus, reading: Reading, made: dict[str, list[Record]]) -> Iterator[str]:
    """The ids of rows that were imported before, matched by text, since the table may have grown."""
    about = Document.objects.filter(corpus=corpus).values_list("pk", "name", "group", "source")
    # A row that is its own document is named by its position, which changes as rows are added.
    units: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for name, segments in made.items():
        for segment in segments:
            unit_name = name.rpartition("#")[0] + "#" if name in reading.made_documents else name
            units[unit_name, segment.group].append(segment)
    unit_of: dict[int, tuple[str, str]] = {}
    same_file = set()
    for pk, name, group, _ in about.filter(source=reading.name) if reading.made_documents else ():
        unit_of[pk] = name.rpartition("#")[0] + "#", group
        same_file.add(unit_of[pk])
    for names in chunks(made.keys() - reading.made_documents):
        for pk, name, group, source in about.filter(name__in=names):
            unit_of[pk] = name, group
            if source == reading.name:
                same_file.add(unit_of[pk])
    known: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for pk, text in _texts(unit_of):
        known[unit_of[pk]][text] += 1
    for unit in known.keys() & units.keys():
        found = []
        for segment in units[unit]:
            if known[unit][segment.text] > 0:
                known[unit][segment.text] -= 1
                found.append(segment.segment_id)
        # Another file that shares only a line or two, such as "Yes.", continues the document.
        if unit in same_file or len(found) * 2 > len(units[unit]):
            yield from found


def names_in_use(corpus: Corpus, names: Iterable[str]) -> list[str]:
    stored = Document.objects.filter(corpus=corpus).values_list("name", flat=True)
    return list(dict.fromkeys(name for chunk in chunks(names) for name in stored.filter(name__in=chunk)))


def free_names(corpus: Corpus, names: list[str], in_file: list[str]) -> dict[str, str]:
    free: dict[str, str] = {}
    for number in count(2):
        proposed = {name: f"{name} ({number})" for name in names if name not in free}
        if not proposed:
            break
        used = {*names_in_use(corpus, proposed.values()), *in_file}
        free |= {name: new_name for name, new_name in proposed.items() if new_name not in used}
    return free


def renamed_documents(segments: list[Record], names: dict[str, str]) -> list[Record]:
    return [replace(s, document=names[s.document]) if s.document in names else s for s in segments]


def _unused_prefix(corpus: Corpus, file_name: str) -> str:
    stem = slugify(PurePosixPath(file_name).stem)[:20] or "new"
    offers = (f"{stem}{number if number > 1 else ''}-" for number in count(1))
    return next(offer for offer in offers if not corpus.segments.filter(key__startswith=offer).exists())
