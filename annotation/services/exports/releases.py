"""Ask for a release, and list, read and check those that are frozen."""

import hashlib
import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from alignment_engine.writers.cells import utf8
from alignment_engine.writers.dataset import File, Row
from alignment_engine.writers.folders import checksum_file
from annotation.errors import Conflict, NotFound
from annotation.models import Campaign, Corpus, Job, Release, User
from annotation.services import actions, task_types
from annotation.services.exports import live_data
from annotation.services.exports.freezing import STUDY, freeze, require_gold
from annotation.services.jobs import jobs

_MAX_IDS_SHOWN = 5


def start(
    *,
    campaign: Campaign,
    notes: str = "",
    licence: str = "",
    citation: str = "",
    names: bool = False,
    is_awaited: bool = False,
    actor: User | None = None,
) -> Job:
    """Queue a release. The job's result holds its number.

    With `is_awaited`, call `mark_reported` on the result. Until then, a repeat gives the same release.
    """
    live_data.apply_pending_rules([campaign], actor)
    require_gold(campaign)
    about = {"notes": notes.strip(), "licence": licence.strip(), "citation": citation.strip()}
    with transaction.atomic():
        actions.record(
            actor, campaign.corpus_id, f"Made a release of {campaign.name}" + " with names" * names
        )
        return jobs.enqueue(
            freeze,
            corpus_id=campaign.corpus_id,
            title=f"Release of {campaign.name}",
            subject=subject(campaign.corpus),
            campaign_id=campaign.pk,
            about={**about, "has_names": names},
            is_awaited=is_awaited,
        )


def subject(corpus: Corpus) -> str:
    return f"releases:{corpus.pk}"


def mark_reported(release: Release) -> None:
    """The command that waited for it has shown it. Asking again now means a further release."""
    Release.objects.filter(pk=release.pk).update(is_reported=True)


def listed(corpus: Corpus) -> QuerySet[Release]:
    return corpus.releases.exclude(number=None).select_related("campaign", "corpus").order_by("-number")


def numbered(corpus: Corpus, number: int) -> Release:
    if found := listed(corpus).filter(number=number).first():
        return found
    latest = listed(corpus).first()
    hint = f"Its latest is {latest.number}." if latest else "It has none yet."
    raise NotFound(f"{corpus.name} has no release {number}. {hint}")


def previous(release: Release) -> Release | None:
    """The same campaign's release before this one."""
    return listed(release.corpus).filter(campaign=release.campaign, number__lt=release.number).first()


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
    return {**json.loads(b"".join(content(release, STUDY))), "release": summary(release)}


def files(release: Release) -> Iterator[File]:
    yield from ((name, content(release, name)) for name in sorted(release.checksums))
    yield checksum_file(release.checksums)
    yield "release.json", [utf8(json.dumps(summary(release), ensure_ascii=False, indent=1) + "\n")]


def missing_ids(release: Release) -> set[str]:
    """The segment ids that the release's gold, judgments or blocks name, and its segments lack."""
    if release.format_version == Release.FIRST_FORMAT and not release.campaign.answer_segments.exists():
        return set()  # that format left out only segments that an answer names
    task, named = task_types.of(release.campaign), set[str]()
    for row in chain(rows(release, "gold"), rows(release, "judgments")):
        named.update((row["segment_a"], row["segment_b"] or row["segment_a"]), task.segments_in(row["label"]))
        if row.get("blind_label"):
            named.update(task.segments_in(row["blind_label"]))
    for row in rows(release, "blocks") if task.has_blocks else ():
        named.update(row["left"], row["right"])
    named.difference_update(row["segment_id"] for row in rows(release, "segments"))
    return named


def known_gap(release: Release) -> str:
    """What to tell the user of a release of the first format that lacks segments. Empty for any other."""
    if release.format_version > Release.FIRST_FORMAT or not (lack := _lack(release)):
        return ""
    return (
        f"{lack} Its frozen files stay as they are, and every other format adds what is missing. "
        "Make a new release for a whole copy."
    )


def _lack(release: Release) -> str:
    missing = sorted(missing_ids(release))
    shown = ", ".join(missing[:_MAX_IDS_SHOWN])
    if len(missing) > _MAX_IDS_SHOWN:
        shown += f" and {len(missing) - _MAX_IDS_SHOWN:,} more"
    return f"Release {release.number} names segments that it does not hold: {shown}." if missing else ""


def problems() -> Iterator[str]:
    """For `goldalign verify`: each file that does not match its checksum, and ids that do not resolve."""
    for release in _all():
        found = list(_damage(release))
        if not found and release.format_version > Release.FIRST_FORMAT:
            found = [_lack(release)]
        yield from (f"{release.corpus.name}: {problem}" for problem in found if problem)


def warnings() -> Iterator[str]:
    """For `goldalign verify`: what an earlier version froze wrongly. It cannot be mended."""
    for release in _all().filter(format_version=Release.FIRST_FORMAT):
        with suppress(Conflict):  # damage is among the `problems`
            if gap := known_gap(release):
                yield f"{release.corpus.name}: {gap}"


def _all() -> QuerySet[Release]:
    return Release.objects.exclude(number=None).select_related("campaign", "corpus").order_by("pk")


def _damage(release: Release) -> Iterator[str]:
    for name in release.checksums:
        try:
            sum(map(len, content(release, name)))
        except Conflict as error:
            yield str(error)
