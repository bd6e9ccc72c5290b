"""Import files from this machine's disk, as a command does. `uploads` serves the browser and API."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import asdict

from django.db import transaction

from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.readers.pairs.files import PairFile, read_pairs
from alignment_engine.readers.sources import PathLike, Source, walk
from alignment_engine.text import check_language
from annotation.errors import Conflict, Refused
from annotation.models import Corpus, Import, ImportFile, User
from annotation.services import actions
from annotation.services.corpora import corpora, documents
from annotation.services.importing import import_options, pair_files, text_files
from annotation.services.importing.import_options import Options
from annotation.services.importing.reports import Report, State, with_noun
from annotation.services.names import checked_name

_UNSAVED = 0  # a row id that nothing has, so that a corpus can be queried before it is created


def corpus_for(*, name: str, language: str | None) -> Corpus:
    """The corpus of that name. A new one is saved only with its first file, so a refusal leaves nothing."""
    name = checked_name(name, "corpus")
    corpus = Corpus.objects.filter(name=name).first()
    if corpus is None:
        return Corpus(pk=_UNSAVED, name=name, language=check_language(language or DEFAULT_LANGUAGE))
    if language and check_language(language) != corpus.language:
        raise Conflict(
            f"The corpus {name} is in the language {corpus.language!r}, and a corpus has only one. "
            "Name no language, or import into another corpus.",
            option="language",
        )
    return corpus


def import_paths(
    *,
    corpus: Corpus,
    paths: Sequence[PathLike],
    options: Options | None = None,
    campaign: str = "",
    store: bool = True,
    on_report: Callable[[Report], object] = lambda report: None,
) -> list[Report]:
    """A report for each file. With a `campaign`, the files hold ready-made pairs for it."""
    options = import_options.checked(options or {}, pairs=bool(campaign))
    campaign = campaign and checked_name(campaign, "campaign")
    files = []

    def sources() -> Iterator[Source]:
        for source in walk(paths):
            digest = text_files.digest(source)
            files.append(ImportFile(name=source.name, size=len(source.data), digest=digest))
            yield source

    if campaign:
        requests = ((source, options) for source in sources())
        results = import_pair_files(corpus, campaign, requests, options, store=store)
    else:
        results = enumerate(_import_texts(corpus, source, options, store) for source in sources())
    reports = []
    for position, report in results:
        files[position].state, files[position].report = report.state, asdict(report)
        reports.append(report)
        on_report(report)
    if all(report.state == State.SKIPPED for report in reports):
        raise Refused(f"There is no file with text in {', '.join(map(str, paths))}.")
    if store and any(report.state == State.IMPORTED for report in reports):
        with transaction.atomic():
            import_ = Import.objects.create(corpus=corpus, campaign=campaign, options=options)
            for file in files:
                file.batch = import_
            ImportFile.objects.bulk_create(files, batch_size=200)
            record_action(import_, reports, actor=None)
    return reports


def import_pair_files(
    corpus: Corpus,
    campaign: str,
    files: Iterable[tuple[Source, Options]],
    options: Options,
    *,
    store: bool,
    only: Container[int] | None = None,
    actor: User | None = None,
    progress: Callable[[float], object] = lambda share: None,
) -> Iterator[tuple[int, Report]]:
    """Each file's position and report. Gold comes last, as it rests on the judgments in the other files."""
    scale = pair_files.campaign_for(corpus=corpus, name=campaign, options=options).scale
    own_options = []

    def requests() -> Iterator[PairFile]:
        for source, own in files:
            own_options.append(own)
            reading = import_options.read_options(corpus.language, own)
            yield source, reading, import_options.pair_options(campaign, scale, own)

    readings = read_pairs(requests())
    rules = pair_files.rules_for(readings, options)
    order = sorted(range(len(readings)), key=lambda n: any(pair.gold for pair in readings[n].pairs))
    for done, position in enumerate(order):
        reading = readings[position]
        if only is not None and position not in only:
            continue
        if not (reading.pairs or reading.error):
            yield position, text_files.skipped(reading.name)
            continue
        is_new = store and not reading.error and _create_if_new(corpus)
        report = pair_files.import_file(
            corpus=corpus,
            campaign_name=campaign,
            reading=reading,
            options=own_options[position],
            rules=rules,
            store=store,
            actor=actor,
            progress=lambda share, done=done: progress((done + share) / len(order)),  # type: ignore[misc]
        )
        if is_new and report.state == State.REFUSED:
            _delete_if_empty(corpus)
        yield position, report


def record_action(import_: Import, reports: Sequence[Report], *, actor: User | None) -> None:
    if names := [report.name for report in reports if report.state == State.IMPORTED]:
        what = names[0] if len(names) == 1 else with_noun(len(names), "files")
        where = import_.campaign and f" into {import_.campaign}"
        actions.record(actor, import_.corpus_id, f"Imported {what}{where}")


def _import_texts(corpus: Corpus, source: Source, options: Options, store: bool) -> Report:
    reading = text_files.read(corpus=corpus, source=source, options=options)
    if isinstance(reading, Report):
        return reading
    is_new = store and _create_if_new(corpus)
    report = text_files.import_file(corpus, source.name, reading, store=store)
    if is_new and report.state == State.REFUSED:
        _delete_if_empty(corpus)
    return report


def _create_if_new(corpus: Corpus) -> bool:
    """Create the corpus if it is still unsaved, and say whether this call did."""
    if corpus.pk != _UNSAVED:
        return False
    try:
        corpus.pk, is_new = corpora.create(name=corpus.name, language=corpus.language).pk, True
    except Conflict:  # another command got there first
        corpus.pk, is_new = corpora.named(corpus.name).pk, False
    corpus.refresh_from_db()
    return is_new


@transaction.atomic
def _delete_if_empty(corpus: Corpus) -> None:
    documents.lock(corpus)
    if not corpus.documents.exists():
        corpus.actions.all().delete()
        corpus.delete()
        corpus.pk = _UNSAVED
