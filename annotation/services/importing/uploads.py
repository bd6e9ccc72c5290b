"""Import through the browser or the API: upload, preview, correct, store. Workers do the reading."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial
from io import SEEK_END
from typing import IO, Any

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from alignment_engine.originals.recordings import too_large as too_large_a_recording
from alignment_engine.readers import limits
from alignment_engine.readers.sources import (
    Source,
    clean_name,
    in_folder,
    is_not_text,
    is_recording,
    is_system_file,
    too_large,
    unpack,
)
from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Corpus, Import, ImportFile, Job, UploadPiece, User
from annotation.services.corpora import original_files
from annotation.services.db import turns
from annotation.services.importing import (
    import_options,
    layouts,
    local_files,
    lone_documents,
    originals,
    pair_files,
    target_campaign,
    text_files,
)
from annotation.services.importing.import_options import Options
from annotation.services.importing.reports import Report, State, with_noun
from annotation.services.jobs import jobs
from annotation.services.names import checked_name

UPLOAD_LIFETIME = timedelta(days=7)  # how long a file waits to be imported or corrected

_PIECE_BYTES = 4 * limits.MEGABYTE


def begin(*, corpus: Corpus, options: Options, campaign: str = "", actor: User | None) -> Import:
    options = import_options.checked(options, pairs=bool(campaign))
    if campaign:
        campaign = checked_name(campaign, "campaign")
        target_campaign.find(corpus=corpus, name=campaign, options=options)
    _delete(UploadPiece.objects.filter(file__batch__created__lt=timezone.now() - UPLOAD_LIFETIME))
    _expire_recordings()
    return Import.objects.create(corpus=corpus, campaign=campaign, options=options, actor=actor)


def add(*, import_: Import, name: str, stream: IO[bytes] | None) -> None:
    """Keep one uploaded file, or each file in an archive. With no `stream`, it was too large to send."""
    name = clean_name(name).strip("/ ") or "file"
    if is_system_file(name):
        return
    size = stream.seek(0, SEEK_END) if stream else 0
    if is_recording(name) and not import_.campaign:
        opened: Any = stream and partial(nullcontext, stream)
        whole = Source(name, error="" if stream else too_large_a_recording(name), skipped=True, open=opened)
    elif is_not_text(name):
        whole, size = Source(name, skipped=True), 0
    elif stream is None or size > limits.MAX_FILE_BYTES:
        whole = Source(name, error=too_large(name))
    else:
        stream.seek(0)
        whole = Source(name, stream.read())
    sources = unpack(whole, alone="/" not in name)
    for source in in_folder(sources, name) if layouts.keeps_folders(import_.options) else sources:
        if source.skipped and is_recording(source.name) and not import_.campaign:
            _add_recording(import_, source)
            continue
        digest = text_files.digest(source)
        if ImportFile.objects.filter(digest=digest, batch=import_, name=source.name).exists():
            continue
        file = ImportFile(batch=import_, name=source.name, size=len(source.data))
        if source.skipped or source.error:
            refused = Report(source.name, State.REFUSED, source.error)
            report = text_files.skipped(source.name) if source.skipped else refused
            file.state, file.report = report.state, asdict(report)
            file.size = size if source.name == name else 0
        turns.run(_keeping(file, source.data, digest))


def _add_recording(import_: Import, source: Source) -> None:
    """It goes straight to the storage of originals, which workers share, and never whole into memory."""

    def add_row(report: Report) -> None:
        own = {key: report.recording.get(key, empty) for key, empty in (("digest", ""), ("size", 0))}
        if not import_.files.filter(name=source.name, **own).exists():
            import_.files.create(name=source.name, state=report.state, report=asdict(report), **own)

    if not (report := originals.receive(source, add_row)).recording:
        add_row(report)


def _expire_recordings() -> None:
    old = list(original_files.waiting_uploads().filter(batch__created__lt=timezone.now() - UPLOAD_LIFETIME))
    for file in old:
        file.state, file.report = State.REFUSED, asdict(_gone(file))
        file.save(update_fields=["state", "report"])
    original_files.release(file.digest for file in old)


def _gone(file: ImportFile) -> Report:
    return Report(file.name, State.REFUSED, f"The upload of {file.name} is no longer kept. Import it again.")


def _keeping(file: ImportFile, data: bytes, digest: str) -> turns.Steps:
    """A file counts as refused until its last piece is in, so one that was cut short is never read."""
    state, report = file.state, file.report
    cut_short = Report(file.name, State.REFUSED, f"{file.name} did not arrive whole. Add it again.")
    file.state, file.report = cut_short.state, asdict(cut_short)
    file.save()
    for start in range(0, len(data), _PIECE_BYTES):
        UploadPiece.objects.create(file=file, data=data[start : start + _PIECE_BYTES])
        yield
    file.state, file.report, file.digest = state, report, digest
    file.save()


def _delete(pieces: QuerySet[UploadPiece]) -> None:
    turns.run(turns.deleting(pieces, size=1))


def file_of(import_: Import, file_id: int) -> ImportFile:
    if (file := import_.files.filter(pk=file_id).first()) is None:
        raise NotFound(f"Import {import_.pk} has no file {file_id}.")
    return file


def latest_job(import_: Import) -> Job | None:
    return Job.objects.filter(subject=import_.subject).order_by("pk").last()


def counts(import_: Import) -> Counter[str]:
    return Counter(dict(import_.files.values_list("state").annotate(Count("pk"))))


def correctable(import_: Import) -> QuerySet[ImportFile]:
    return _kept(import_).filter(state__in=ImportFile.PENDING)


def _kept(import_: Import) -> QuerySet[ImportFile]:
    """The files whose bytes are here."""
    return import_.files.filter(pk__in=UploadPiece.objects.values("file")).exclude(digest="")


def correct(
    *, import_: Import, options: Options, file: ImportFile | None = None, alike: bool = False
) -> None:
    """Replace the options of the import, or the corrections to one file or to all files in its format."""
    options = import_options.checked(options, pairs=bool(import_.campaign))
    with _locked_while_idle(import_):
        files = correctable(import_)
        if file is None:
            if import_.campaign:
                target_campaign.find(corpus=import_.corpus, name=import_.campaign, options=options)
            # Imported files keep the options that they had, by which a second copy is recognised.
            for done in import_.files.filter(state=State.IMPORTED):
                done.options = dict.fromkeys(options) | import_.options | done.options
                done.save(update_fields=["options"])
            import_.options = options
            import_.save(update_fields=["options"])
            files.update(state=State.WAITING)
            return
        if shared := [name for name in import_options.CAMPAIGN_OPTIONS if name in options]:
            raise Refused(f"The option {shared[0]!r} belongs to the whole import, not to one file.")
        if not files.filter(pk=file.pk).exists():
            raise Conflict(f"{file.name} is imported already, or its upload is gone. Add it again.")
        if "group" in options and import_.options.get("group_by_folder"):
            options = {"group_by_folder": False} | options  # or the folder would outrank the file's own group
        same = files.filter(report__format=file.report.get("format", "")) if alike else files.none()
        for other in same.exclude(pk=file.pk).defer("report"):
            other.options, other.state = _passed_on(options, file, other), State.WAITING
            other.save(update_fields=["options", "state"])
        files.filter(pk=file.pk).update(options=options, state=State.WAITING)


def _passed_on(options: Options, corrected: ImportFile, other: ImportFile) -> Options:
    """The options of another file, once it is read like the corrected one.

    What describes a file passes on only if this correction changed it, and only to a file that has none.
    """
    before, own = import_options.of_file(corrected), import_options.of_file(other)
    passed = dict(other.options)
    for name, value in options.items():
        is_changed = (value or None) != (before.get(name) or None)
        if name in import_options.DESCRIBING_OPTIONS:
            is_own = own.get(name) and own[name] != other.batch.options.get(name)
            if is_changed and not is_own and name != "group_by_folder":
                passed[name] = value
        elif isinstance(value, dict) and not is_changed:
            passed[name] = own.get(name, {}) | value
        elif is_changed or value not in ("", "auto", True):
            passed[name] = value
    return passed


def drop_file(*, import_: Import, file: ImportFile) -> None:
    with _locked_while_idle(import_):
        transaction.on_commit(partial(original_files.release, original_files.uploaded(pk=file.pk)))
        if not import_.files.filter(pk=file.pk).exclude(state=State.IMPORTED).delete()[0]:
            raise Conflict(f"{file.name} is imported already. Remove its documents instead.")


def discard(*, import_: Import) -> None:
    """Throw away the files that are not imported, and the import itself if none is."""
    with _locked_while_idle(import_):
        transaction.on_commit(partial(original_files.release, original_files.uploaded(batch=import_)))
        import_.files.exclude(state=State.IMPORTED).delete()
        UploadPiece.objects.filter(file__batch=import_).delete()
        if not import_.files.exists():
            Job.objects.filter(subject=import_.subject).delete()
            import_.delete()


def start(*, import_: Import, store: bool, actor: User | None) -> Job:
    """Queue the preview of the waiting files, or with `store` the import of all that are not refused."""
    with _locked_while_idle(import_):
        if not import_.files.exists():
            raise Refused("This import has no files. Add one first.")
        if import_.options.get("preset") and not import_.campaign:
            _apply_preset(import_)
        number = import_.files.filter(state__in=_due(store)).count()
        title = f"{'Importing' if store else 'Reading'} {with_noun(number, 'files')}"
        arguments: Options = {
            "import_id": import_.pk,
            "store": store,
            "actor_id": actor.pk if actor else None,
        }
        return jobs.enqueue(
            process, corpus_id=import_.corpus_id, title=title, subject=import_.subject, **arguments
        )


def _apply_preset(import_: Import) -> None:
    """Give the preset's options to the files that have none of their own yet."""
    files = list(import_.files.filter(state__in=_due(True)).defer("report").order_by("pk"))
    own = layouts.own_options(import_.corpus, {file.name: file.size for file in files}, import_.options)
    new = [file for file in files if not file.options and file.name in own]
    for file in new:
        file.options = own[file.name]
    ImportFile.objects.bulk_update(new, ["options"], batch_size=200)


def process(work: jobs.Work, import_id: int, store: bool, actor_id: int | None) -> None:
    import_ = Import.objects.select_related("corpus").get(pk=import_id)
    actor = User.objects.filter(pk=actor_id).first() if actor_id else None
    reports = list((_process_pairs if import_.campaign else _process_texts)(work, import_, store, actor))
    if not (import_.campaign or import_.options.get("group_by_name")):
        _warn_of_lone_documents(work, import_)
    with work.finishing():
        local_files.record_action(import_, reports, actor=actor)
    # A file of labels that was refused may still need the file that holds its texts.
    if store and not (import_.campaign and import_.files.filter(state=State.REFUSED).exists()):
        _delete(UploadPiece.objects.filter(file__batch=import_).exclude(file__state__in=ImportFile.PENDING))


def _warn_of_lone_documents(work: jobs.Work, import_: Import) -> None:
    files = list(import_.files.filter(state__in=[State.READY, State.IMPORTED]).order_by("pk"))
    reports = [Report(**file.report) for file in files]
    lone_documents.warn(import_.corpus, reports)
    for file, report in zip(files, reports, strict=True):
        if report.warnings != file.report["warnings"]:
            _save_report(work, file, report)


def _process_texts(work: jobs.Work, import_: Import, store: bool, actor: User | None) -> Iterator[Report]:
    files = list(import_.files.filter(state__in=_due(store)).defer("report").order_by("pk"))
    usable = import_.files.filter(state__in=_due(True)).values_list("name", "options")
    partners = None
    if import_.options.get("group_by_name"):
        partners = text_files.find_partners(import_.corpus, ((n, import_.options | own) for n, own in usable))
    names = import_.files.values_list("name", flat=True)
    kept = originals.Originals(import_.corpus, store, names.all, import_.created)
    recordings = list(
        original_files.waiting_uploads().filter(batch=import_, state__in=_due(store)).order_by("pk")
    )
    files = sorted({*files} - {*recordings}, key=lambda file: (kept.waits_for_deck(file.name), file.pk))
    for done, file in enumerate(files):
        work.progress(done / len(files))
        corpus, options, source = import_.corpus, import_.options | file.options, _source(file)
        found = kept.as_pictures(source, options) or text_files.read(
            corpus=corpus, source=source, options=options, import_id=import_.pk, partners=partners
        )
        work.progress((done + 0.5) / len(files))
        record = partial(_save_report, work, file)
        if isinstance(found, Report):
            record(found)
        else:
            found = text_files.import_file(
                corpus,
                file.name,
                found,
                store=store,
                record=record,
                progress=lambda share: work.progress((done + (1 + share) / 2) / len(files)),  # noqa: B023
            )
            if kept.keep_pages(source, options, found):
                record(found)
        yield found
    yield from _process_recordings(work, kept, recordings)


def _process_recordings(
    work: jobs.Work, kept: originals.Originals, files: list[ImportFile]
) -> Iterator[Report]:
    due = []
    for file in files:
        report, options = (
            replace(Report(**file.report), state=State.WAITING),
            file.batch.options | file.options,
        )
        if not original_files.exists(file.digest):  # backups leave out those that wait
            report = _gone(file)
        elif kept.store:
            kept.add_recording(report, options)
        due.append((report, options))
    for file, report in zip(files, list(kept.finish(due)), strict=True):
        _save_report(work, file, report)
        yield report


def _process_pairs(work: jobs.Work, import_: Import, store: bool, actor: User | None) -> Iterator[Report]:
    files = list(_kept(import_).order_by("pk"))
    sources = ((_source(file), import_.options | file.options) for file in files)
    # A preview looks at refused files again, since one file can supply what another lacked.
    states = _due(True) if store else ImportFile.PENDING
    wanted = {n for n, file in enumerate(files) if file.state in states}
    results = pair_files.import_files(
        import_.corpus,
        import_.campaign,
        sources,
        import_.options,
        store=store,
        only=wanted,
        actor=actor,
        record=lambda position, report: _save_report(work, files[position], report),
        progress=work.progress,
    )
    yield from (report for _, report in results)
    for file in import_.files.filter(state__in=_due(store)).exclude(pk__in=[file.pk for file in files]):
        _save_report(
            work, file, Report(file.name, State.REFUSED, _source(file).error or f"{file.name} is empty.")
        )


@transaction.atomic
def _save_report(work: jobs.Work, file: ImportFile, report: Report) -> None:
    work.save_checkpoint(file=file.pk)  # stops a worker whose job was cancelled or passed to another
    file.state, file.report = report.state, asdict(report)
    file.save(update_fields=["state", "report"])


def _due(store: bool) -> list[str]:
    """The states of the files that an import, or a preview, has yet to read."""
    return [State.WAITING, State.READY] if store else [State.WAITING]


def _source(file: ImportFile) -> Source:
    data = b"".join(file.pieces.order_by("pk").values_list("data", flat=True).iterator(4))
    if len(data) != file.size:
        return Source(
            file.name, error=f"{file.name} waited for more than {UPLOAD_LIFETIME.days} days. Add it again."
        )
    return Source(file.name, data)


@contextmanager
def _locked_while_idle(import_: Import) -> Iterator[None]:
    with transaction.atomic():
        Import.objects.select_for_update(no_key=True).get(pk=import_.pk)
        if Job.objects.filter(subject=import_.subject, state__in=Job.UNFINISHED).exists():
            raise Conflict("This import is being worked on. Wait for that, or cancel it.", code="busy")
        yield
