"""Files of blocks into a campaign that aligns documents: as someone's work, as gold or as suggestions.

A file is stored in one transaction, whole or not at all.
"""

import posixpath
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import partial

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.readers.alignments.beads import UnnamedDocuments
from alignment_engine.readers.alignments.documents import Documents
from alignment_engine.readers.alignments.files import BlockReading, read_files, read_links
from alignment_engine.readers.pairs.records import Answer, ListedPair, PairReading, Side
from alignment_engine.readers.sources import Source
from alignment_engine.writers.beads import BEADS, IDS
from annotation.errors import Refused
from annotation.models import Campaign, User
from annotation.services.blocks import hints
from annotation.services.corpora import segments
from annotation.services.db import turns
from annotation.services.db.locks import locked
from annotation.services.importing import annotators, block_storage, import_options, staging, text_files
from annotation.services.importing.import_options import Options
from annotation.services.importing.label_plans import ADDED, GOLD_AUTHOR, OUTRANKED, PRESENT, REPLACED
from annotation.services.importing.label_storage import MAX_LABELS_AT_ONCE
from annotation.services.importing.reports import (
    SAMPLE_SIZE,
    Report,
    ReportHook,
    State,
    excerpt,
    warn_of_fates,
    with_noun,
)
from annotation.services.task_types import documents

Work = dict[str, list[Block]]  # by user name


def import_files(
    campaign: Campaign,
    files: Iterable[tuple[Source, Options]],
    *,
    store: bool,
    only: Container[int] | None,
    actor: User | None,
    record: Callable[[int, Report], object],
    progress: Callable[[float], object],
) -> Iterator[tuple[int, Report]]:
    """As `pair_files.import_files`. Of our export of beads, each list is read with the ids beside it."""
    listed, importer = list(files), _Importer(campaign, store, actor)
    ids = {posixpath.dirname(one.name): one for one, _ in listed if posixpath.basename(one.name) == IDS}
    for position, (source, options) in enumerate(listed):
        if only is not None and position not in only:
            continue
        folder, name = posixpath.split(source.name)
        is_beside_beads = (folder in ids and name != BEADS) or (ids and name == "README.md")
        if source.skipped or is_beside_beads:
            report = text_files.skipped(source.name)
            report.message = f"Left out, as {BEADS} has the blocks." if is_beside_beads else report.message
            record(position, report)
        else:
            sources = [source, ids[folder]] if folder in ids else [source]
            report = importer.import_file(sources, options, partial(record, position))
        progress((position + 1) / len(listed))
        yield position, report


class _Importer:
    def __init__(self, campaign: Campaign, store: bool, actor: User | None) -> None:
        self.campaign, self.store, self.actor = campaign, store, actor
        self.task = documents.of(campaign)
        active = campaign.corpus.segments.all().active().in_reading_order()
        owners, names = dict(active.values_list("pk", "document")), self.task.document_names
        records = segments.records(active.filter(pk__lte=max(owners, default=0)))
        self.records = [
            replace(one, document=names[owners[pk]]) for pk, one in records.items() if pk in owners
        ]
        self.known = Documents(self.records, self.task.sides_by_name)

    def import_file(self, sources: list[Source], options: Options, record: ReportHook) -> Report:
        report = Report(sources[0].name, State.REFUSED)
        try:
            import_options.check_for_blocks(options)
            reading = self._read(sources, options, report)
            if options.get("use") == "suggestions":
                self._write(report, record, annotators.Named({}), partial(self._suggest, reading, report))
            else:
                work, named = self._authors(reading, options, report)
                self._write(report, record, named, partial(self._answer, work, report))
        except Refused as error:
            record(report.refuse(error))
        except InputError as error:
            option = "documents" if isinstance(error, UnnamedDocuments) else ""
            record(report.refuse(Refused(str(error), option=option)))
        return report

    def _read(self, sources: list[Source], options: Options, report: Report) -> BlockReading:
        chosen = options.get("documents")
        known = Documents(self.records, self.task.sides_by_name, chosen) if chosen else self.known
        is_hint = options.get("use") == "suggestions"
        if reading := read_links(sources[0]):
            if not is_hint:
                raise Refused(
                    f"{report.name} lists loose links, which say nothing of blocks or of passages with no "
                    "counterpart. Import it as suggestions, or bring a table of blocks.",
                    option="use",
                )
        elif is_hint:
            reading = read_files(report.name, sources, known)
        else:
            reading = read_files(report.name, sources, known, self.campaign.scale, self.task.options["tags"])
        if reading.by_model and not is_hint:
            raise Refused(
                f"{report.name} holds model-labelled blocks. Import it as suggestions.", option="use"
            )
        report.format, report.warnings = reading.format, list(reading.warnings)
        first = [(by, block) for by, blocks in reading.work.items() for block in blocks[:SAMPLE_SIZE]]
        report.sample = [
            {
                "left": self._text(block.left),
                "right": self._text(block.right),
                "labels": [{"by": by or block.shape, "label": block.label, "is_prediction": False}]
                if block.label
                else [],
            }
            for by, block in first[:SAMPLE_SIZE]
        ]
        return reading

    def _text(self, keys: Iterable[str]) -> str:
        known = self.known.segments
        return excerpt(" ".join(known[key].text if key in known else key for key in keys)) or "No counterpart"

    def _authors(
        self, reading: BlockReading, options: Options, report: Report
    ) -> tuple[Work, annotators.Named]:
        is_gold, given = options.get("use") == "gold", options.get("annotator")
        if is_gold and len(reading.work) > 1:
            raise Refused(f"{report.name} holds several people's blocks, so it is no gold.", option="use")
        if not is_gold and "" in reading.work and not given:
            raise Refused(
                f"{report.name} does not say whose work it is. Name the annotator, or import it as gold or "
                "as suggestions.",
                option="annotator",
            )
        work = {"" if is_gold else by or str(given): blocks for by, blocks in reading.work.items()}
        as_pairs = PairReading(report.name)
        for by, blocks in work.items():
            sides = (Side(key) for block in blocks for key in block.left)
            as_pairs.pairs += (ListedPair(report.name, side, side, [Answer(by, [])]) for side in sides)
        if not as_pairs.pairs:
            raise Refused(f"{report.name} has no block with a left side. Are the sides swapped?")
        named = annotators.find(self.campaign.corpus, as_pairs, options, self.actor)
        if not is_gold and GOLD_AUTHOR in named.user_names.values():
            raise Refused(
                f"The name {GOLD_AUTHOR} stands for imported gold. Choose another.", option="annotator"
            )
        report.outsiders, report.warnings[:0] = named.outsiders, named.warnings
        merged: Work = {}
        for by in named.user_names:
            merged.setdefault(named.user_names[by], []).extend(work[by])
        for name, blocks in merged.items():
            if twice := [key for key, n in Counter(k for b in blocks for k in b.left).items() if n > 1]:
                raise Refused(
                    f"{report.name}: {name} would have two blocks on {twice[0]!r}.", option="people"
                )
        return merged, named

    def _write(
        self, report: Report, record: ReportHook, named: annotators.Named, apply: Callable[[Campaign], None]
    ) -> None:
        if not self.store:
            apply(self.campaign)
            record(report)
            return
        with staging.staged(self.campaign.corpus, report.name) as staged:

            def steps() -> turns.Steps:
                yield from annotators.creating(named, staged)
                with locked(self.campaign) as held:
                    apply(held)
                annotators.grant_roles(named, staged, self.actor)
                staging.publish(staged)
                record(report)

            staging.write(staged, turns.as_one(steps()))

    def _suggest(self, reading: BlockReading, report: Report, campaign: Campaign) -> None:
        blocks = [block for listed in reading.work.values() for block in listed]
        if (size := sum(len(block.left) * len(block.right) for block in blocks)) > hints.MAX_LINKS:
            raise Refused(f"{report.name} has {size:,} links, and the most is {hints.MAX_LINKS:,}. Split it.")
        unlinked = (key for block in blocks if not block.right for key in block.left)
        plan = hints.plan(campaign, {link for block in blocks for link in block.links}, unlinked)
        if plan.unusable:
            report.warnings.append(
                f"{report.name}: left out {with_noun(plan.unusable, 'links')} between documents that do not "
                "face each other, or to segments that the corpus does not have in use."
            )
        if not self.task.options["suggestion_share"]:
            report.warnings.append(f"Suggestions are off in {campaign.name}. Turn them on in its settings.")
        if self.store:
            hints.store(campaign, plan)
        report.added, report.present = {"suggested_links": len(plan.new)}, plan.present
        report.replaced = {"suggested_links": len(plan.dropped)} if plan.dropped else {}
        report.conclude(stored=self.store, unit="links")

    def _answer(self, work: Work, report: Report, campaign: Campaign) -> None:
        try:
            plans = [block_storage.plan(campaign, name, blocks) for name, blocks in work.items()]
        except Refused as error:
            raise Refused(f"{report.name}: {error}") from None
        counts = sum((plan.counts for plan in plans), Counter[str]())
        if (size := counts[ADDED] + counts[REPLACED]) > MAX_LABELS_AT_ONCE:
            raise Refused(
                f"{report.name} has {size:,} answers to store, and the most in one file is "
                f"{MAX_LABELS_AT_ONCE:,}. Split it by document or by annotator, and import the parts."
            )
        for plan in plans if self.store else ():
            block_storage.store(campaign, plan)
        self._warn_of_gaps(plans, report)
        if not campaign.is_open:
            report.warnings.append(f"{campaign.name} is closed. Imported blocks still change its gold.")
        replaced = Counter(
            {"the gold" if p.name == GOLD_AUTHOR else p.name: p.counts[REPLACED] for p in plans}
        )
        warn_of_fates(report, +replaced, counts[OUTRANKED], stored=self.store)
        kind = "gold_passages" if GOLD_AUTHOR in work else "judgments"
        report.added, report.present = {kind: counts[ADDED]}, counts[PRESENT]
        report.replaced = {kind: counts[REPLACED]} if counts[REPLACED] else {}
        report.conclude(stored=self.store, unit="labels")

    def _warn_of_gaps(self, plans: list[block_storage.Plan], report: Report) -> None:
        """TMX and many aligners leave out what has no counterpart, and that must not be guessed."""
        known, gaps = self.known, 0
        for plan in plans:
            names = {known.segments[key].document for key in plan.fates}
            gaps += sum(len(known.ids[name]) for name in names) - len(plan.fates)
        if gaps:
            report.warnings.append(
                f"{report.name} says nothing of {with_noun(gaps, 'passages')} in its left documents. Only a "
                "block with an empty right side means that there is no counterpart."
            )
