"""Import files from this machine's disk, as a command does. `uploads` serves the browser and API."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from django.db import transaction

from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.readers.partners import Partners
from alignment_engine.readers.sources import PathLike, Source, is_recording, walk
from alignment_engine.text import check_language
from annotation.errors import Refused
from annotation.models import Corpus, Import, ImportFile, User
from annotation.services import actions
from annotation.services.importing import (
    import_options,
    layouts,
    lone_documents,
    originals,
    pair_files,
    staging,
    text_files,
)
from annotation.services.importing.import_options import Options
from annotation.services.importing.reports import Report, State, with_noun
from annotation.services.names import checked_name


def corpus_for(*, name: str, language: str | None) -> Corpus:
    """The corpus of that name. A new one is saved only with its first file, so a refusal leaves nothing."""
    name = checked_name(name, "corpus")
    corpus = Corpus.objects.filter(name=name).first()
    if corpus is None:
        return Corpus(pk=staging.UNSAVED, name=name, language=check_language(language or DEFAULT_LANGUAGE))
    return corpus


def import_paths(
    *,
    corpus: Corpus,
    paths: Sequence[PathLike],
    options: Options | None = None,
    campaign: str = "",
    store: bool = True,
    on_report: Callable[[Report], object] = lambda report: None,
    on_warning: Callable[[str], object] = lambda warning: None,
) -> list[Report]:
    """A report for each file. With a `campaign`, the files hold ready-made pairs for it."""
    options = import_options.checked(options or {}, pairs=bool(campaign))
    campaign = campaign and checked_name(campaign, "campaign")
    files: list[ImportFile] = []
    by_name = options.get("group_by_name", False)
    with_folders, own = layouts.keeps_folders(options), {}
    if options.get("preset") and not campaign:
        own = layouts.own_options(corpus, dict(_sizes(paths, with_folders)), options)

    def sources() -> Iterator[Source]:
        for source in walk(paths, with_folders=with_folders, recordings=not campaign):
            digest = text_files.digest(source)
            files.append(ImportFile(name=source.name, size=len(source.data), digest=digest))
            files[-1].options = own.get(source.name, {})
            yield source

    if campaign:
        requests = ((source, options) for source in sources())
        results = pair_files.import_files(corpus, campaign, requests, options, store=store)
    else:
        named = (
            (source.name, options)
            for source in walk(paths, with_folders=True, recordings=True)
            if source.data
        )
        partners = text_files.find_partners(corpus, named) if by_name else None
        kept = originals.Originals(corpus, store, lambda: _names(paths, with_folders))
        results = _import_texts(kept, sources(), lambda name: options | own.get(name, {}), partners)
    reports, positions = [], []
    for position, report in results:
        positions.append(position)
        reports.append(report)
        on_report(report)
    if all(report.state == State.SKIPPED for report in reports):
        raise Refused(f"There is no file with text in {', '.join(map(str, paths))}.")
    if not by_name:  # there, each file was told of its partner
        for warning in lone_documents.warn(corpus, reports):
            on_warning(warning)
    for position, report in zip(positions, reports, strict=True):
        files[position].state, files[position].report = report.state, asdict(report)
    if store and any(report.state == State.IMPORTED for report in reports):
        with transaction.atomic():
            import_ = Import.objects.create(corpus=corpus, campaign=campaign, options=options)
            for file in files:
                file.batch = import_
            ImportFile.objects.bulk_create(files, batch_size=200)
            record_action(import_, reports, actor=None)
    return reports


def record_action(import_: Import, reports: Sequence[Report], *, actor: User | None) -> None:
    if names := [report.name for report in reports if report.state == State.IMPORTED]:
        what = names[0] if len(names) == 1 else with_noun(len(names), "files")
        where = import_.campaign and f" into {import_.campaign}"
        actions.record(actor, import_.corpus_id, f"Imported {what}{where}")


def _reread(paths: Sequence[PathLike], with_folders: bool) -> Iterator[Source]:
    rereadable = [path for path in map(Path, paths) if path.is_file() or path.is_dir()]  # no pipes
    return walk(rereadable, with_folders=with_folders, recordings=True)


def _names(paths: Sequence[PathLike], with_folders: bool) -> Iterator[str]:
    return (source.name for source in _reread(paths, with_folders))


def _sizes(paths: Sequence[PathLike], with_folders: bool) -> Iterator[tuple[str, int]]:
    """Of the texts and recordings."""
    for source in _reread(paths, with_folders):
        if source.data or is_recording(source.name):
            yield source.name, len(source.data)


def _import_texts(
    kept: originals.Originals,
    sources: Iterator[Source],
    options_of: Callable[[str], Options],
    partners: Partners | None,
) -> Iterator[tuple[int, Report]]:
    """Each file's position and report. Those of originals come last."""

    def import_text(source: Source) -> Report:
        options = options_of(source.name)
        if pictures := kept.as_pictures(source, options):
            return pictures
        found = text_files.read(corpus=kept.corpus, source=source, options=options, partners=partners)
        if not isinstance(found, Report):
            found = text_files.import_file(kept.corpus, source.name, found, store=kept.store)
            kept.keep_pages(source, options, found)
        return found

    pdfs, recordings = {}, {}
    add = (lambda report: kept.add_recording(report, options_of(report.name))) if kept.store else None
    for position, source in enumerate(sources):
        if source.skipped and is_recording(source.name):
            recordings[position] = originals.receive(source, add), options_of(source.name)
        elif kept.waits_for_deck(source.name):
            pdfs[position] = source
        else:
            yield position, import_text(source)
    yield from ((position, import_text(source)) for position, source in pdfs.items())
    yield from zip(recordings, list(kept.finish(list(recordings.values()))), strict=True)
