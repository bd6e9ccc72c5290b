"""Freeze a campaign's gold as a numbered release, read it back, and compare two."""

import hashlib
import json
import tempfile
import zlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from alignment_engine.writers.cells import utf8
from alignment_engine.writers.columns import COLUMNS
from alignment_engine.writers.dataset import File, Row
from alignment_engine.writers.folders import checksum_file, checksummed, save_folder
from alignment_engine.writers.tables import write_table
from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Campaign, Corpus, Job, Release, ReleaseChunk, User
from annotation.services import actions
from annotation.services.db.snapshots import snapshot
from annotation.services.exports import campaign_facts, export_rows
from annotation.services.gold import blindness, tallies
from annotation.services.jobs import jobs

_CHUNK_BYTES = 2**20  # one short write, which labelling does not notice
_STUDY = "study.json"


@transaction.atomic
def start(
    *,
    campaign: Campaign,
    notes: str = "",
    licence: str = "",
    citation: str = "",
    names: bool = False,
    actor: User | None = None,
) -> Job:
    """Queue a release. The job's result holds its number."""
    if not tallies.gold(campaign):
        raise Conflict(f"{campaign.name} has no gold yet. Label or adjudicate some pairs first.")
    actions.record(actor, campaign.corpus_id, f"Made a release of {campaign.name}" + " with names" * names)
    about = {"notes": notes.strip(), "licence": licence.strip(), "citation": citation.strip()}
    return jobs.enqueue(
        freeze,
        corpus_id=campaign.corpus_id,
        title=f"Release of {campaign.name}",
        subject=subject(campaign.corpus),
        campaign_id=campaign.pk,
        about={**about, "has_names": names},
    )


def subject(corpus: Corpus) -> str:
    return f"releases:{corpus.pk}"


def freeze(work: jobs.Work, campaign_id: int, about: dict[str, Any]) -> None:
    # The files go to disk first, since a snapshot cannot write and must not wait for writes.
    with tempfile.TemporaryDirectory() as scratch:
        folder, checksums = Path(scratch, "release"), dict[str, str]()
        with snapshot():
            campaign = Campaign.objects.filter(pk=campaign_id).first()
            if campaign is None:
                raise Refused("The campaign was removed before its release was made.")
            created = timezone.now()
            counts = tallies.gold(campaign), tallies.aligned(campaign)
            facts = campaign_facts.describe(campaign, names=about["has_names"])
            save_folder(folder, checksummed(_current_files(campaign, facts, about["has_names"]), checksums))
        with transaction.atomic():
            Release.objects.filter(pk=work.job.checkpoint.get("draft"), number=None).delete()
            release = Release.objects.create(
                corpus_id=campaign.corpus_id, campaign=campaign, created=created, **about
            )
            work.save_checkpoint(draft=release.pk)
        for done, name in enumerate(checksums):
            work.progress(0.5 + done / len(checksums) / 2)
            _store(release, folder / name)
    release.checksums = checksums
    release.gold_count, release.aligned_count = counts
    with transaction.atomic():
        corpus = Corpus.objects.select_for_update(no_key=True).get(pk=campaign.corpus_id)
        release.number = (corpus.releases.aggregate(last=Max("number"))["last"] or 0) + 1
        with work.finishing({"number": release.number}):
            release.save()


def _current_files(campaign: Campaign, facts: dict[str, Any], names: bool) -> Iterator[File]:
    gold: Iterator[dict[str, Any]] = (row for _, row in export_rows.gold([campaign]))
    judgments: Iterator[dict[str, Any]] = (row for _, row in export_rows.judgments([campaign]))
    segments = (row for _, row in export_rows.segments(campaign.corpus))
    if not names:
        gold, judgments = (export_rows.pseudonymous(campaign.corpus, rows) for rows in (gold, judgments))
    offsets = ["start_a", "end_a", "start_b", "end_b"]  # for a stand-off copy
    yield "gold.jsonl", write_table("jsonl", [*COLUMNS["gold"], *offsets], gold)
    yield "judgments.jsonl", write_table("jsonl", list(COLUMNS["judgments"]), judgments)
    yield "segments.jsonl", write_table("jsonl", [*COLUMNS["segments"], "metadata"], segments)
    yield _STUDY, [utf8(json.dumps(facts, ensure_ascii=False, indent=1) + "\n")]
    versions = campaign.guidelines.order_by("version").values("version", "text", "examples")
    yield "guidelines.jsonl", write_table("jsonl", ["version", "text", "examples"], versions)


def _store(release: Release, path: Path) -> None:
    with path.open("rb") as file:
        # Whole lines, so that each chunk can be parsed by itself.
        for number, lines in enumerate(iter(lambda: file.readlines(_CHUNK_BYTES), [])):
            data = zlib.compress(b"".join(lines))
            ReleaseChunk.objects.create(release=release, file=path.name, number=number, data=data)


def listed(corpus: Corpus) -> QuerySet[Release]:
    return corpus.releases.exclude(number=None).select_related("campaign", "corpus").order_by("-number")


def numbered(corpus: Corpus, number: int) -> Release:
    if found := listed(corpus).filter(number=number).first():
        return found
    latest = listed(corpus).first()
    hint = f"Its latest is {latest.number}." if latest else "It has none yet."
    raise NotFound(f"{corpus.name} has no release {number}. {hint}")


def summary(release: Release) -> dict[str, Any]:
    return {
        "number": release.number,
        "campaign": release.campaign.name,
        "created": release.created.isoformat(),
        "gold": release.gold_count,
        "aligned": release.aligned_count,
        "notes": release.notes,
        "licence": release.licence,
        "citation": release.citation,
        "names": release.has_names,
        "checksum": hashlib.sha256(b"".join(checksum_file(release.checksums)[1])).hexdigest(),
        "checksums": dict(sorted(release.checksums.items())),
    }


def content(release: Release, name: str) -> Iterator[bytes]:
    """A file as it was frozen. One that no longer matches its checksum ends in an error, never quietly."""
    damaged = Conflict(f"{name} of release {release.number} is damaged. Restore a backup.", code="damaged")
    digest = hashlib.sha256()
    for number in count():
        chunk = release.chunks.filter(file=name, number=number).values_list("data", flat=True).first()
        if chunk is None:
            break
        try:
            data = zlib.decompress(chunk)
        except zlib.error:
            raise damaged from None
        digest.update(data)
        yield data
    if digest.hexdigest() != release.checksums[name]:
        raise damaged


def rows(release: Release, table: str) -> Iterator[Row]:
    for chunk in content(release, f"{table}.jsonl"):
        yield from map(json.loads, chunk.splitlines())


def study(release: Release) -> dict[str, Any]:
    return {**json.loads(b"".join(content(release, _STUDY))), "release": summary(release)}


def files(release: Release) -> Iterator[File]:
    yield from ((name, content(release, name)) for name in sorted(release.checksums))
    yield checksum_file(release.checksums)
    yield "release.json", [utf8(json.dumps(summary(release), ensure_ascii=False, indent=1) + "\n")]


def problems() -> Iterator[str]:
    """For `goldalign verify`: every stored file that does not match its checksum."""
    for release in Release.objects.filter(number__isnull=False).select_related("corpus"):
        for name in release.checksums:
            try:
                sum(map(len, content(release, name)))
            except Conflict as error:
                yield f"{release.corpus.name}: {error}"


def diff(old: Release, new: Release, limit: int | None = None, *, viewer: User | None) -> dict[str, Any]:
    """The gold pairs that were added, removed or relabelled. `limit` caps each list, but not its count."""
    blindness.record_gold_shown({old.campaign, new.campaign}, viewer)
    before = {_pair(row): row["label"] for row in rows(old, "gold")}
    counts = dict.fromkeys(("added", "removed", "changed", "unchanged"), 0)
    lists: dict[str, list[dict[str, Any]]] = {"added": [], "removed": [], "changed": []}

    def record_change(kind: str, row: Row, was: Any, now: Any) -> None:
        counts[kind] += 1
        if kind in lists and (limit is None or counts[kind] <= limit):
            pair = {name: row[name] for name in ("segment_a", "segment_b", "text_a", "text_b")}
            lists[kind].append({**pair, "before": was, "after": now})

    for row in rows(new, "gold"):
        was = before.pop(_pair(row), None)
        kind = "added" if was is None else "unchanged" if was == row["label"] else "changed"
        record_change(kind, row, was, row["label"])
    for row in rows(old, "gold") if before else ():
        if _pair(row) in before:
            record_change("removed", row, row["label"], None)
    return {"old": old.number, "new": new.number, "counts": counts, **lists}


def _pair(row: Row) -> tuple[str, str]:
    return row["segment_a"], row["segment_b"]
