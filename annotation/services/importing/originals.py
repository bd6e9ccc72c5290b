"""The originals of one import. They are dealt with after its texts, which never depend on them."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property
from typing import IO, Any

from django.utils import timezone

from alignment_engine.errors import InputError
from alignment_engine.originals import file_names, pages, recordings
from alignment_engine.originals.file_names import Named
from alignment_engine.readers.sources import ZIP_ERRORS, Source
from annotation.errors import NotFound, Refused
from annotation.models import Corpus, Document, Original
from annotation.services.corpora import corpora, original_files
from annotation.services.corpora.original_files import RECORDING
from annotation.services.importing import import_options, joining, staging, transcription
from annotation.services.importing.import_options import Options
from annotation.services.importing.reports import Report, State

_DECK_ENDINGS = (".pptx", ".odp")
_MAYBE_DECK_ENDINGS = (*_DECK_ENDINGS, ".md", ".markdown", ".qmd", ".rmd")


def examine(name: str, stream: IO[bytes]) -> Report:
    """A recording's report before it is joined. One that cannot be played is left out, with the cause."""
    try:
        found = recordings.probe(stream, name)
    except InputError as error:
        return left_out(name, str(error))
    facts = {key: value for key, value in asdict(found).items() if key != "warnings"}
    facts |= {"size": stream.seek(0, io.SEEK_END), "digest": original_files.digest_of(stream)}
    return Report(name, State.WAITING, format=RECORDING, warnings=[*found.warnings], recording=facts)


def left_out(name: str, cause: str) -> Report:
    return Report(name, State.SKIPPED, "Left out.", format=RECORDING, warnings=[cause])


def receive(source: Source, on_stored: Callable[[Report], object] | None) -> Report:
    """Examine a recording and, given `on_stored`, store it and have that add the row which names it."""
    if source.open is None:
        cause = f"{source.name} is not a plain file, or its ZIP is too large. Import it by itself."
        return left_out(source.name, source.error or cause)
    try:
        with source.open() as stream:
            report = examine(source.name, stream)
            if report.recording and on_stored:
                with original_files.keeping(stream, report.recording["digest"]):
                    on_stored(report)
    except Refused as error:
        return Report(source.name, State.REFUSED, f"{source.name} was not kept. {error}", RECORDING)
    except (*ZIP_ERRORS, NotImplementedError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged inside its archive"
        return left_out(source.name, f"{source.name} cannot be read: {cause}.")
    return report


@dataclass
class Originals:
    corpus: Corpus
    store: bool
    list_names: Callable[[], Iterable[str]]  # of all the import's files; called only if needed
    since: datetime = field(default_factory=timezone.now)
    _arrived: dict[tuple[str, str], Original] = field(default_factory=dict)

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        """The import's files by stem."""
        found: dict[str, list[str]] = {}
        for name in self.list_names():
            for stem in file_names.stems(name):
                found.setdefault(stem, []).append(name)
        return found

    def _beside(self, name: str, endings: tuple[str, ...]) -> list[str]:
        return [one for one in self._names.get(file_names.stem(name), []) if one.lower().endswith(endings)]

    def waits_for_deck(self, name: str) -> bool:
        """Whether this is a PDF that must come after the texts, since it may hold the pictures of one."""
        return name.lower().endswith(".pdf") and bool(self._beside(name, _MAYBE_DECK_ENDINGS))

    def as_pictures(self, source: Source, options: Options) -> Report | None:
        """Give a PDF to the deck of its name, whose text it only repeats. None if it is a text of its own."""
        if not source.name.lower().endswith(".pdf") or not source.data:
            return None
        report = Report(source.name, State.IMPORTED if self.store else State.READY, format="pictures")
        named = Named(source.name, options.get("group") or "", is_new=True)
        try:
            decks = joining.decks_for(self.corpus, named, self.since)
            # A deck with a PDF in its own folder takes no other.
            rivals = {Named(name).folders for name in self._beside(source.name, (".pdf",))} - {named.folders}
            decks = [deck for deck in decks if Named(deck.source).folders not in rivals]
            located = [(deck, found) for deck in decks if (found := joining.locate(deck, source.data))]
            names = [deck.name for deck, _ in located]
            if located and self.store:
                original = self._keep_pdf(source, options)
                for deck, places in located:
                    joining.join_deck(deck, original, places)
            elif not located and (earlier := self._shown_decks(source)):
                if self.store:
                    self._keep_pdf(source, options, earlier[0].original)
                report.state = State.DUPLICATE if self.store else State.READY
                report.message = f"Already imported, as the pictures of {earlier[0].name}."
                return report
        except InputError:  # reading it as a text names the cause
            return None
        except Refused as error:
            return report.refuse(error)
        if names:
            report.message = f"{'Gives' if self.store else 'Will give'} {', '.join(names)} its pictures."
        elif not self.store and (arriving := self._beside(source.name, _DECK_ENDINGS)):
            report.message = f"Will give {arriving[0]} its pictures, or if it shows other slides, be a text."
        return report if report.message else None

    def _shown_decks(self, source: Source) -> list[Document]:
        digest = original_files.digest_of(io.BytesIO(source.data))
        shown = Document.objects.filter(corpus=self.corpus.pk, original__digest=digest)
        stem = file_names.stem(source.name)
        decks = [one for one in shown if not one.source.lower().endswith(".pdf")]
        return [deck for deck in decks if stem in file_names.stems(deck.source)]

    def keep_pages(self, source: Source, options: Options, report: Report) -> bool:
        """Keep a PDF whose text is imported, now or earlier. True if that failed, and the report says so."""
        is_stored = report.state in (State.IMPORTED, State.DUPLICATE)
        if not (is_stored and report.format.startswith("pdf") and report.sample):
            return False
        own = self.corpus.documents.filter(name=report.sample[0]["document"], source__gt="")
        if report.state == State.DUPLICATE:
            digest = original_files.digest_of(io.BytesIO(source.data))
            same = self.corpus.documents.filter(original__digest=digest)
            # With namesakes, the report does not tell which of them this file is.
            if same.exists() or self.corpus.documents.filter(source__in=own.values("source")).count() > 1:
                own = same
        try:
            if document := own.first():
                is_same = document.original and document.original.size == len(source.data)
                if not document.original or is_same:
                    kept = self._keep_pdf(source, options, document.original)
                    own.filter(original=None).update(original=kept)
        except (Refused, InputError) as error:
            report.warnings.append(f"The pages of {source.name} cannot be shown. {error} Import it again.")
            return True
        return False

    def _keep_pdf(self, source: Source, options: Options, earlier: Original | None = None) -> Original:
        stream = io.BytesIO(source.data)
        digest, count = original_files.digest_of(stream), pages.page_count(source.data)
        if earlier and earlier.digest != digest:
            return earlier
        with original_files.keeping(stream, digest):
            facts = {"kind": Original.Kind.PDF, "content_type": "application/pdf", "size": len(source.data)}
            return earlier or self._row(source.name, options, {**facts, "digest": digest, "pages": count})

    def add_recording(self, report: Report, options: Options) -> None:
        """Add the row of a recording that is in the storage."""
        if self.corpus.pk == staging.UNSAVED:
            found = Corpus.objects.filter(name=self.corpus.name).first()
            self.corpus.pk = (
                found or corpora.create(name=self.corpus.name, language=self.corpus.language)
            ).pk
            self.corpus.is_staged = False
        original = self._row(report.name, options, report.recording)
        self._arrived[original.name, original.digest] = original

    def _row(self, name: str, options: Options, facts: dict[str, Any]) -> Original:
        _, group, modality = import_options.placed(name, options)
        kept = {key: options[key] for key in ("segment", "prefix", "language") if options.get(key)}
        key = {"name": name, "group": options.get("group") or "", "digest": facts["digest"]}
        values = facts | key | {"options": kept | {"group": group, "modality": modality}}
        return self.corpus.originals.filter(**key).first() or self.corpus.originals.create(**values)

    def finish(self, reports: Sequence[tuple[Report, Options]]) -> Iterator[Report]:
        """Join all that can be, and say what became, or would become, of each of these recordings."""
        reasons: dict[int, str] = {}
        if self.store and self.corpus.pk != staging.UNSAVED:
            arrived = {original.pk for original in self._arrived.values()}
            reasons = joining.join_recordings(self.corpus, self.since, arrived)
            self._join_new_decks()
        for report, options in reports:
            if report.state == State.WAITING and self.store:
                original = self._arrived[report.name, report.recording["digest"]]
                self._conclude(report, original, reasons.get(original.pk, ""), options)
            elif report.state == State.WAITING:
                fate = (
                    "kept for one that comes later" if options.get("transcribe") is False else "transcribed"
                )
                report.state = State.READY
                report.message = (
                    f"{_summary(report)} It joins the transcript of its name. With none, it is {fate}."
                )
            yield report

    def _join_new_decks(self) -> None:
        earlier = self.corpus.originals.filter(kind=Original.Kind.PDF, created__lt=self.since)
        stems = joining.new_deck_names(self.corpus, self.since) if earlier.exists() else set()
        for pdf in earlier.order_by("-pk") if stems else ():
            if file_names.stem(pdf.name) in stems:
                # `verify` reports a file that is lost or damaged.
                with suppress(NotFound, InputError), original_files.on_disk(pdf.digest) as path:
                    for deck in joining.decks_for(self.corpus, Named(pdf.name, pdf.group), self.since):
                        if places := joining.locate(deck, path):
                            joining.join_deck(deck, pdf, places)

    def _conclude(self, report: Report, original: Original, reason: str, options: Options) -> None:
        is_new = original.created >= self.since
        report.state = State.IMPORTED if is_new else State.DUPLICATE
        twin = self.corpus.originals.filter(digest=original.digest, created__lt=self.since).first()
        if names := list(dict.fromkeys(original.documents.values_list("source", flat=True))):
            fate = f"It plays with {', '.join(names[:3])}."
            report.warnings += _mismatches(original, names[0])
        elif is_new and twin and file_names.stem(twin.name) == file_names.stem(original.name):
            original.delete()
            report.state, fate = State.DUPLICATE, f"Already imported as {twin.name}."
        elif reason:
            fate = "It is kept, with no text."
            report.warnings.append(f"{report.name} was joined to no text: {reason}")
        elif options.get("transcribe") is False:
            fate = "It is kept for its transcript."
        else:
            transcription.start(original=original, unless_joined=True)
            fate = "It has no transcript, so a job makes one."
        report.message = f"{_summary(report)} {fate}"
        if report.state == State.IMPORTED:
            report.added = {"recordings": 1}


def _summary(report: Report) -> str:
    seconds = report.recording["seconds"]
    return f"{report.recording['kind'].capitalize()}{f', {recordings.clock(seconds)}' if seconds else ''}."


def _mismatches(original: Original, text: str) -> list[str]:
    documents = list(joining.transcripts(original).order_by("-pk")[:1])
    if not documents:
        return [f"{text} has no times, so each of its segments plays all of {original.name}."]
    last = documents[0].segments.filter(place__has_key="start_time").order_by("position").last()
    if last and original.seconds and (start := last.place["start_time"]) > original.seconds:
        times = f"at {recordings.clock(original.seconds)}, but {text} goes on past {recordings.clock(start)}"
        return [f"{original.name} ends {times}. Check that they belong together."]
    return []
