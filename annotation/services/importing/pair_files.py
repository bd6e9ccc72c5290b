"""Files of ready-made pairs into a campaign. Each is checked in full, and then stored whole or not at all."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field

from django.db import DatabaseError

from alignment_engine.readers.pairs.files import READER_VERSION, PairFile, read_pairs
from alignment_engine.readers.pairs.records import PairReading
from alignment_engine.readers.sources import Source
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, ImportFile, StagedImport, User
from annotation.models.accounts import folded
from annotation.services import actions, task_types
from annotation.services.campaigns import campaigns
from annotation.services.db import turns
from annotation.services.importing import (
    annotators,
    block_files,
    import_options,
    imported_marks,
    label_plans,
    label_storage,
    model_labels,
    side_matching,
    staging,
    target_campaign,
    text_files,
    wrong_sides,
)
from annotation.services.importing.import_options import Options
from annotation.services.importing.label_plans import ADDED, OUTRANKED, PRESENT, REPLACED, LabelPlan
from annotation.services.importing.reports import (
    SAMPLE_SIZE,
    Report,
    ReportHook,
    State,
    excerpt,
    warn_of_fates,
    with_noun,
)
from annotation.services.importing.segment_storage import SegmentWriter
from annotation.services.task_types import marks

_KINDS = ("judgments", "gold_labels", "predictions")


def import_files(
    corpus: Corpus,
    campaign: str,
    files: Iterable[tuple[Source, Options]],
    options: Options,
    *,
    store: bool,
    only: Container[int] | None = None,
    actor: User | None = None,
    record: Callable[[int, Report], object] = lambda position, report: None,
    progress: Callable[[float], object] = lambda share: None,
) -> Iterator[tuple[int, Report]]:
    """Each file's position and report. Gold comes last, as it rests on the judgments in the other files.

    For a file that is stored, `record` runs in the transaction that publishes it.
    """
    target = target_campaign.find(corpus=corpus, name=campaign, options=options)
    if task_types.of(target).has_blocks:
        yield from block_files.import_files(
            target, files, store=store, only=only, actor=actor, record=record, progress=progress
        )
        return
    scheme, own_options, digests = target.scheme, [], []

    def requests() -> Iterator[PairFile]:
        for source, own in files:
            own_options.append(own)
            digests.append(text_files.digest(source))
            reading = import_options.read_options(corpus.language, own)
            yield source, reading, import_options.pair_options(campaign, scheme, own)

    readings = read_pairs(requests())
    model_labels.set_apart(readings, own_options)
    importer = _Importer(corpus, campaign, target_campaign.rules_for(readings, scheme, options), store, actor)
    if options.get("preset") and not store:
        importer.labels_needed = target_campaign.labels_needed(readings, importer.rules["overlap"])
    order = sorted(range(len(readings)), key=lambda n: any(pair.gold for pair in readings[n].pairs))
    for done, position in enumerate(order):
        if only is not None and position not in only:
            continue
        if _was_read_by_older_version(corpus, campaign, digests[position], own_options[position]):
            message = (
                "Already imported by an earlier version, so nothing was changed. To have it read afresh, "
                "import it into a new campaign."
            )
            record(position, report := Report(readings[position].name, State.DUPLICATE, message))
            yield position, report
        else:
            report = importer.import_file(
                readings[position],
                own_options[position],
                lambda report: record(position, report),  # noqa: B023 (it is called before the loop goes on)
                lambda share: progress((done + share) / len(order)),  # noqa: B023
            )
            yield position, report


def _was_read_by_older_version(corpus: Corpus, campaign: str, digest: str, options: Options) -> bool:
    """Whether these bytes are in the campaign as older readers gave them. Their labels must not change."""
    same = ImportFile.objects.filter(digest=digest, state=State.IMPORTED, batch__corpus=corpus.pk)
    return any(
        file.report.get("reader_version", 0) < READER_VERSION
        and any(file.report["added"].get(kind) for kind in _KINDS)
        and _how_read(file.batch.options | file.options) == _how_read(options)
        for file in same.filter(batch__campaign=campaign).select_related("batch")
    )


def _how_read(options: Options) -> Options:
    ignored = ("grant_roles", "preset", *import_options.CAMPAIGN_OPTIONS)
    return {"header": options.get("header") is not False} | {
        name: value for name, value in options.items() if value and name not in ignored
    }


@dataclass(slots=True)
class _Planned:
    campaign: Campaign  # unsaved, if the file opens it
    named: annotators.Named
    matched: side_matching.Matched
    labels: LabelPlan


@dataclass(slots=True)
class _Importer:
    corpus: Corpus
    campaign: str
    rules: Options
    store: bool
    actor: User | None
    labels_needed: int = 0
    # The labels of earlier files that did not say who gave them, by user name and the pair's two sides.
    unsigned: dict[tuple[str, frozenset[str]], str] = field(default_factory=dict)

    def import_file(
        self, reading: PairReading, options: Options, record: ReportHook, progress: Callable[[float], object]
    ) -> Report:
        if not (reading.pairs or reading.error):
            record(report := text_files.skipped(reading.name))
            return report
        report = Report(reading.name, State.REFUSED, reading.error, reading.format, reading.encoding)
        report.columns, report.used_columns = reading.columns, reading.used_columns
        report.reader_version, report.labels_needed = READER_VERSION, self.labels_needed
        report.found_labels, report.warnings = reading.found_labels, list(reading.warnings)
        try:
            if reading.error:
                raise Refused(reading.error)
            if self.store:
                with staging.staged(self.corpus, reading.name) as staged:
                    self._store(staged, self._plan(reading, options, report), report, record, progress)
            else:
                self._plan(reading, options, report)
                record(report)
        except Refused as error:
            record(report.refuse(error))
        return report

    def _plan(self, reading: PairReading, options: Options, report: Report) -> _Planned:
        """Check the file against the corpus and the campaign, and fill in its report."""
        campaign = target_campaign.find(corpus=self.corpus, name=self.campaign, options=options)
        model_labels.check_names(campaign, reading)
        named = annotators.find(self.corpus, reading, options, self.actor)
        report.outsiders = named.outsiders
        matched = side_matching.match(corpus=self.corpus, campaign=campaign, reading=reading)
        wrong_sides.leave_out(campaign, matched, reading.name)
        if not campaign.pk:
            campaign.task_options = marks.with_options(campaign, self.rules["tags"], self.rules["spans"])
        imported_marks.check(campaign, matched, reading.name)
        if not matched.pairs:
            report.warnings[:0] = matched.plan.warnings
            raise Refused(f"{report.name}: every pair in it was left out. The warnings say why.")
        labels = label_plans.plan(campaign, label_plans.by_pair(matched, named.user_names, report.warnings))
        self._check_unsigned(reading, named, labels, options)
        notes = target_campaign.notes(campaign, reading, self.rules, stored=self.store)
        # A page folds away all but the first few, so those about access and gold come first.
        report.warnings[:0] = [*named.warnings, *notes, *matched.plan.warnings]
        planned = _Planned(campaign, named, matched, labels)
        _describe(report, planned, stored=self.store)
        return planned

    def _check_unsigned(
        self, reading: PairReading, named: annotators.Named, labels: LabelPlan, options: Options
    ) -> None:
        """Two people's files may well have one name. So a name that is only the file's replaces nothing."""
        if not reading.guessed_name or reading.guessed_name in options.get("people", {}):
            return
        name = named.user_names.get(reading.guessed_name, "")
        own = {
            (folded(name), pair.key): answer.label
            for pair in reading.pairs
            for answer in pair.judgments
            if answer.by == reading.guessed_name
        }
        in_earlier_files = sum(self.unsigned.get(key, label) != label for key, label in own.items())
        if replaced := max(labels.replaced[name], in_earlier_files):
            raise Conflict(
                f"{reading.name} does not say who gave its labels. Under the name {name!r} they would "
                f"replace {with_noun(replaced, 'labels')} from another file. Say who gave them. If that is "
                f"{name!r}, and this file corrects the other, give that name.",
                option="annotator",
            )
        self.unsigned |= own

    def _store(
        self,
        staged: StagedImport,
        planned: _Planned,
        report: Report,
        record: ReportHook,
        progress: Callable[[float], object],
    ) -> None:
        segments = SegmentWriter(self.corpus, report.name, planned.matched.plan)
        labels = label_storage.LabelWriter(staged, planned.labels)

        def steps() -> turns.Steps:
            yield from segments.steps(lambda share: progress(share / 4))
            yield from annotators.creating(planned.named, staged)
            staged.campaign = planned.campaign if planned.campaign.pk else self._open_campaign()
            staged.save(update_fields=["campaign"])
            yield from labels.steps(lambda share: progress((1 + 3 * share) / 4))
            labels.finish()
            segments.continue_sources()
            if not planned.campaign.pk:
                actions.record(self.actor, self.corpus.pk, f"Opened the campaign {self.campaign}")
            annotators.grant_roles(planned.named, staged, self.actor)
            staging.publish(staged)
            record(report)

        is_small = labels.is_small and len(planned.matched.plan.new) <= 2 * label_storage.MAX_LABELS_AT_ONCE
        staging.write(staged, turns.as_one(steps()) if is_small else steps())
        if staged.is_published:
            try:
                staging.write(staged, label_storage.storing_waiting(staged))
            except DatabaseError as error:
                report.warnings.append(
                    f"{report.name} is stored, but some of its labels have yet to enter {self.campaign}: "
                    f"{staging.disk_fault(error) or error}. They will once the database can write again. "
                    "Until then, the campaign gives no exports, releases or reports."
                )

    def _open_campaign(self) -> Campaign:
        return campaigns.create(
            corpus=self.corpus, name=self.campaign, run=None, is_staged=True, **self.rules
        )


def _describe(report: Report, planned: _Planned, *, stored: bool) -> None:
    labels, names = planned.labels, planned.named.user_names
    by_fate: Counter[str] = Counter()
    for (fate, _), number in labels.fates.items():
        by_fate[fate] += number
    added = {kind: labels.fates[ADDED, kind] for kind in _KINDS}
    report.added = {"pairs": labels.new_pairs, **added, "segments": len(planned.matched.plan.new)}
    report.replaced = {kind: number for kind in _KINDS if (number := labels.fates[REPLACED, kind])}
    report.present = by_fate[PRESENT]
    warn_of_fates(report, labels.replaced, by_fate[OUTRANKED], stored=stored)
    report.sample = [
        {
            "left": excerpt(pair.a.text) or a,
            "right": excerpt(pair.b.text) or b,
            "labels": [
                {"by": names.get(x.by, x.by), "label": x.label, "is_prediction": x.is_prediction}
                for x in (*pair.judgments, *pair.predictions, *filter(None, [pair.gold]))
            ],
        }
        for pair, a, b in planned.matched.pairs[:SAMPLE_SIZE]
    ]
    report.conclude(stored=stored, unit="labels")
