"""One file of texts into a corpus, whole or not at all."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from alignment_engine.errors import InputError
from alignment_engine.readers.documents import WEB_FORMATS
from alignment_engine.readers.files import read_source
from alignment_engine.readers.partners import Partners
from alignment_engine.readers.reading import Reading
from alignment_engine.readers.sources import Source
from alignment_engine.readers.table_segments import MissingText
from alignment_engine.text.guessing import mismarked
from alignment_engine.text.languages import language_name
from annotation.errors import Refused
from annotation.models import Corpus, Document, ImportFile
from annotation.services.campaigns import presets
from annotation.services.db.bulk import chunks
from annotation.services.db.turns import Steps
from annotation.services.importing import lone_documents, plans, staging
from annotation.services.importing.import_options import Options, placed, read_options
from annotation.services.importing.reports import SAMPLE_SIZE, Report, ReportHook, State, excerpt
from annotation.services.importing.segment_storage import SegmentWriter

logger = logging.getLogger(__name__)

# With any of these changed, the same bytes give other documents.
_IDENTIFYING_OPTIONS = ("prefix", "columns", "sheet", "encoding", "format")


def digest(source: Source) -> str:
    return hashlib.sha256(source.data).hexdigest()


def skipped(name: str) -> Report:
    return Report(name, State.SKIPPED, "Left out, as it is not a text.")


def read(
    *, corpus: Corpus, source: Source, options: Options, import_id: int = 0, partners: Partners | None = None
) -> Reading | Report:
    """The file's segments, or the report of a file that has none to give."""
    if source.skipped:
        return skipped(source.name)
    earlier_imports = list(_earlier_imports(corpus, source, options, import_id))
    earlier = next(iter(earlier_imports), None)
    is_whole = any(_is_still_whole(corpus, file) for file in earlier_imports)
    earlier_cut = earlier and ((earlier.batch.options | earlier.options).get("segment") or "auto")
    if earlier and earlier_cut != options.get("segment", "auto"):
        message = "Already imported, and cut another way. To change that, cut its documents again."
        return Report(
            source.name, State.DUPLICATE, message, warnings=plans.removal_warnings(corpus, earlier.name)
        )
    try:
        # Under its earlier name, a renamed copy meets the documents that it made then.
        named = replace(source, name=earlier.name) if earlier else source
        _, group, modality = placed(source.name, options)
        given = {"group": group, "modality": modality, "group_by_folder": False}
        reading = read_source(named, read_options(corpus.language, options | given))
        if language := _other_language(corpus, reading, options):
            reading = read_source(
                named, read_options(corpus.language, options | given | {"language": language})
            )
            reading.warnings.append(
                f"{source.name} looks like {language_name(language)}, so it is read as that. "
                "If that is wrong, give its language."
            )
        if partners and not earlier and any(segment.group == group for segment in reading.segments):
            reading.warnings += partners.warnings(source.name, group, modality)
        if is_whole:
            reading.stored_documents = {segment.document for segment in reading.segments}
        elif earlier and len(reading.uncut) > 1:
            stored = corpus.documents.filter(source=earlier.name)
            reading.stored_documents = set(stored.values_list("name", flat=True))
        return reading
    except InputError as error:
        if is_whole:  # an earlier version accepted it
            return Report(source.name, State.DUPLICATE, "Already imported, so nothing was added.")
        if isinstance(error, MissingText):
            return Report(
                source.name, State.REFUSED, str(error), error.format, error.encoding, columns=error.columns
            )
        return Report(source.name, State.REFUSED, str(error))
    except Exception as error:  # a fault in a format's library must not stop the other files
        logger.info("Reading %s failed", source.name, exc_info=True)
        message = (
            f"{source.name} could not be read ({type(error).__name__}). Save it again, or as plain text."
        )
        return Report(source.name, State.REFUSED, message)


def _other_language(corpus: Corpus, reading: Reading, options: Options) -> str:
    """The language that most of a document seems to be in, where a preset expects translations."""
    if not (options.get("preset") and presets.named(options["preset"]).detects_language):
        return ""
    if options.get("language") or reading.columns or any(s.language for s in reading.segments):
        return ""
    found = mismarked(reading.segments, corpus.language, min_share=0.5)
    return found[1] if found else ""


def import_file(
    corpus: Corpus,
    name: str,
    reading: Reading,
    *,
    store: bool,
    record: ReportHook = lambda report: None,
    progress: Callable[[float], object] = lambda share: None,
) -> Report:
    """Add what is new in the file, or with `store` off only say what that would be.

    `record` runs in the transaction that publishes, so a file is imported and reported, or neither.
    """
    report = Report(
        name, State.REFUSED, "", reading.format, reading.encoding, reading.modality, reading.columns
    )
    report.used_columns, report.warnings = reading.used_columns, list(reading.warnings)
    try:
        if store:
            _store(corpus, reading, report, record, progress)
        else:
            record(_describe(report, reading, plans.plan(corpus=corpus, reading=reading), stored=False))
    except Refused as error:
        record(report.refuse(error))
    return report


def _store(
    corpus: Corpus, reading: Reading, report: Report, record: ReportHook, progress: Callable[[float], object]
) -> None:
    with staging.staged(corpus, report.name) as staged:
        plan = plans.plan(corpus=corpus, reading=reading)
        writer = SegmentWriter(corpus, reading.name, plan)
        _describe(report, reading, plan, stored=True)

        def steps() -> Steps:
            yield from writer.steps(progress)
            writer.continue_sources()
            staging.publish(staged)
            record(report)

        staging.write(staged, steps())


def _describe(report: Report, reading: Reading, plan: plans.Plan, *, stored: bool) -> Report:
    report.added = {"segments": len(plan.new), "documents": len({s.document for s in plan.new})}
    report.groups = lone_documents.count_by_group(plan.new)
    report.present = plan.present
    report.warnings += plan.warnings
    report.sample = [
        {
            "segment_id": s.segment_id,
            "document": s.document,
            "group": s.group,
            "place": s.place,
            "text": excerpt(s.text),
        }
        for s in (plan.new or reading.segments)[:SAMPLE_SIZE]
    ]
    if not plan.new and report.name != reading.name:
        report.message = (
            f"Already imported as {reading.name}, so nothing {'was' if stored else 'will be'} added."
        )
    return report.conclude(stored=stored, unit="segments")


def _earlier_imports(
    corpus: Corpus, source: Source, options: Options, import_id: int
) -> Iterator[ImportFile]:
    """Imports of the same bytes. Two articles may share a text, so a document must share its name too."""
    same = ImportFile.objects.filter(digest=digest(source), state=State.IMPORTED, batch__corpus=corpus.pk)
    of_texts = same.filter(batch__campaign="").exclude(batch=import_id)
    for file in of_texts.select_related("batch").order_by("pk"):
        used = file.batch.options | file.options
        alike = all((used.get(key) or None) == (options.get(key) or None) for key in _IDENTIFYING_OPTIONS)
        if file.report.get("format") in WEB_FORMATS:
            alike = alike and bool(used.get("whole_page")) == bool(options.get("whole_page"))
        _, group, modality = placed(file.name, used)
        _, new_group, new_modality = placed(source.name, options)
        # A text that was left unchanged in its partner's folder is no copy of it.
        alike = (
            alike and group == new_group and (modality == new_modality or not options.get("group_by_name"))
        )
        is_copy = file.report["columns"] or PurePosixPath(file.name).name == PurePosixPath(source.name).name
        if alike and is_copy and corpus.documents.filter(source=file.name).exists():
            yield file


def _is_still_whole(corpus: Corpus, file: ImportFile) -> bool:
    """Whether no document of an import was deleted since. Ids are never reused, so its first ones tell it."""
    first_ids = {segment["segment_id"] for segment in file.report["sample"]}
    return corpus.documents.filter(source=file.name).count() >= file.report["added"][
        "documents"
    ] and corpus.segments.filter(key__in=first_ids).count() == len(first_ids)


def find_partners(corpus: Corpus, files: Iterable[tuple[str, Options]]) -> Partners:
    """The files of an import that groups them by name, among those that the corpus has already."""
    arriving = [placed(name, options) for name, options in files]
    groups = chunks({group for _, group, _ in arriving})
    stored = Document.objects.filter(corpus=corpus.pk).exclude(source="").distinct()
    known = stored.order_by().values_list("source", "group", "modality")
    return Partners([*arriving, *(row for chunk in groups for row in known.filter(group__in=chunk))])
