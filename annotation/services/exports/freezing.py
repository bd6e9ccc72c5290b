"""The job that makes a release. However often it is stopped and asked for again, one release results."""

import json
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from alignment_engine.writers.cells import utf8
from alignment_engine.writers.columns import COLUMNS
from alignment_engine.writers.dataset import File
from alignment_engine.writers.folders import checksummed
from alignment_engine.writers.tables import write_table
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, Guidelines, Job, Release, ReleaseChunk
from annotation.services import task_types
from annotation.services.campaigns import wording
from annotation.services.exports import campaign_facts, export_rows, label_tables, live_data, pseudonyms
from annotation.services.gold import tallies
from annotation.services.jobs import jobs

STUDY = "study.json"

_CHUNK_BYTES = 2**20  # one short write, which labelling does not notice

_Chunk = tuple[str, int, int]  # its file's name, its number, and its compressed size


def freeze(work: jobs.Work, campaign_id: int, about: dict[str, Any], is_awaited: bool = False) -> Any:
    """Store the files under a draft, and number it. `is_awaited` says that a command waits to report it."""
    _remove_abandoned_drafts(work.job)
    if result := _result_of_repeat(work.job):
        return result
    if work.job.attempt > 1 and _later_jobs(work.job).exists():  # killed, then repeated with other options
        jobs.cancel(row=work.job, actor=None)
        raise jobs.Stopped
    campaign = Campaign.objects.filter(pk=campaign_id).first()
    if campaign is None:
        raise Refused("The campaign was removed before its release was made.")
    live_data.apply_pending_rules([campaign], actor=None)
    names = about["has_names"]
    draft = Release(corpus=campaign.corpus, campaign=campaign, is_reported=not is_awaited, **about)
    # A snapshot cannot write, so the files wait on disk. This file has no name, so no kill leaves it behind.
    with tempfile.TemporaryFile() as scratch:
        with live_data.reading(campaign.corpus, [campaign], pseudonymous=not names):
            require_gold(campaign)
            draft.created = timezone.now()
            draft.gold_count, draft.aligned_count = tallies.gold(campaign), tallies.aligned(campaign)
            chunks = _compress(checksummed(_current_files(campaign, names), draft.checksums), scratch)
        try:
            with transaction.atomic():
                draft.save()
                work.save_checkpoint(draft=draft.pk)
            _store(work, draft, chunks, scratch)
            _number(work, draft, about)
        finally:
            Release.objects.filter(pk=draft.pk, number=None).delete()
    return None


def require_gold(campaign: Campaign) -> None:
    if not tallies.gold(campaign):
        noun = task_types.of(campaign).noun
        raise Conflict(f"{campaign.name} has no gold yet. Label or adjudicate some {noun}s first.")


def _remove_abandoned_drafts(job: Job) -> None:
    """Delete what killed jobs left. Drafts are read before jobs, so that no draft's job is missed."""
    drafts = Release.objects.filter(corpus=job.corpus_id, number=None)
    found = set(drafts.values_list("pk", flat=True))
    others = jobs.of(freeze, job.subject).filter(state__in=Job.UNFINISHED).exclude(pk=job.pk)
    drafts.filter(pk__in=found - {other.checkpoint.get("draft") for other in others}).delete()


def _result_of_repeat(job: Job) -> dict[str, int] | None:
    """If the same release was asked for again and made before this job got to it, that one is its result."""
    repeats = (later for later in _later_jobs(job) if later.arguments["about"] == job.arguments["about"])
    return next((repeat.result for repeat in repeats), None)


def _later_jobs(job: Job) -> QuerySet[Job]:
    """Those that began after this one, and have released the same campaign."""
    done = jobs.of(freeze, job.subject).filter(pk__gt=job.pk, state=Job.State.DONE)
    return done.filter(arguments__campaign_id=job.arguments["campaign_id"])


def _current_files(campaign: Campaign, names: bool) -> Iterator[File]:
    offsets = ["start_a", "end_a", "start_b", "end_b"]  # for a stand-off copy
    for table in ("gold", "judgments", *["blocks"] * task_types.of(campaign).has_blocks):
        rows: Iterator[dict[str, Any]] = (row for _, row in label_tables.rows(table, [campaign]))
        columns = [
            *COLUMNS[table],
            *offsets * (table == "gold"),
            *label_tables.more_columns(table, [campaign]),
        ]
        shown = rows if names else pseudonyms.apply(campaign.corpus, rows)
        yield f"{table}.jsonl", write_table("jsonl", columns, shown)
    segments = (row for _, row in export_rows.segments(campaign.corpus))
    yield "segments.jsonl", write_table("jsonl", [*COLUMNS["segments"], "metadata"], segments)
    facts = campaign_facts.describe(campaign, names=names)
    yield STUDY, [utf8(json.dumps(facts, ensure_ascii=False, indent=1) + "\n")]
    versions = (_as_row(campaign, version) for version in campaign.guidelines.order_by("version"))
    yield (
        "guidelines.jsonl",
        write_table("jsonl", ["version", "text", "examples", "question", "labels"], versions),
    )


def _as_row(campaign: Campaign, version: Guidelines) -> dict[str, Any]:
    question, scheme = wording.as_of(campaign, version)
    return vars(version) | {"question": question, "labels": scheme.to_json()["labels"]}


def _compress(files: Iterable[File], scratch: IO[bytes]) -> list[_Chunk]:
    """Write the files' chunks to `scratch`, one after another."""
    return [
        (name, number, scratch.write(zlib.compress(data)))
        for name, pieces in files
        for number, data in enumerate(_joined(pieces))
    ]


def _joined(pieces: Iterable[bytes]) -> Iterator[bytearray]:
    """Chunks of about `_CHUNK_BYTES`. Pieces end with whole lines, so each chunk can be parsed alone."""
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= _CHUNK_BYTES:
            yield chunk
            chunk = bytearray()
    if chunk:
        yield chunk


def _store(work: jobs.Work, draft: Release, chunks: list[_Chunk], scratch: IO[bytes]) -> None:
    scratch.seek(0)
    for done, (name, number, size) in enumerate(chunks):
        work.progress(0.5 + done / len(chunks) / 2)
        ReleaseChunk.objects.create(release=draft, file=name, number=number, data=scratch.read(size))


@transaction.atomic
def _number(work: jobs.Work, draft: Release, about: dict[str, Any]) -> None:
    """Finish the job. The draft gets the next number, unless the release that it asked for exists by now."""
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=draft.corpus_id)
    numbered = corpus.releases.exclude(number=None)
    # A worker carries on when the command that waited for it is killed.
    unreported = numbered.filter(campaign=draft.campaign, is_reported=False, **about)
    same = [{"number": release.number} for release in unreported if release.checksums == draft.checksums]
    existing = same[0] if same else _result_of_repeat(work.job)
    number = (numbered.aggregate(last=Max("number"))["last"] or 0) + 1
    with work.finishing(existing or {"number": number}):
        if not existing:
            draft.number = number
            draft.save(update_fields=["number"])
