"""A campaign's agreement report: on request while that is quick, and as a job beyond."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Count, Q
from django.utils import timezone

from alignment_engine.errors import InputError
from alignment_engine.readers.limits import MEGABYTE, megabytes
from annotation.errors import Refused
from annotation.models import AgreementReport, Assignment, Campaign, Job, Pair
from annotation.services import task_types
from annotation.services.agreement import model_agreement
from annotation.services.db import locks
from annotation.services.db.snapshots import snapshot
from annotation.services.gold import reapply
from annotation.services.jobs import jobs
from annotation.services.task_types.pairs import MAX_SMALL_TEAM

MAX_LABELS_ON_REQUEST = 20_000
MAX_UPLOAD_BYTES = 10 * MEGABYTE
# While people label, every report is out of date at once. Without a pause, looking would keep a worker busy.
MIN_REPORT_INTERVAL = timedelta(minutes=10)


class Latest(NamedTuple):
    stored: AgreementReport | None
    is_current: bool
    job: Job | None  # the one that is making a newer report, or failed to


def report(campaign: Campaign) -> dict[str, Any]:
    reapply.finish(campaign)
    with snapshot():
        reapply.require_applied(Campaign.objects.get(pk=campaign.pk))
        measured = task_types.of(campaign).measure_agreement({}, by_band=True)
        measured |= model_agreement.report(campaign)
        return {"campaign": campaign.name, **measured, "left_out": _left_out(campaign)}


def _left_out(campaign: Campaign) -> dict[str, int]:
    """The stored labels that no figure of agreement uses, by reason."""
    given = campaign.assignments.filter(state=Assignment.State.LABELLED)
    is_work = Q(pair__purpose=Pair.Purpose.WORK)
    return given.filter(Q(seat=None) | Q(blind_label="")).aggregate(
        not_blind=Count("pk", filter=Q(seat__isnull=False, suggested_by="")),
        assisted=Count("pk", filter=Q(seat__isnull=False) & ~Q(suggested_by="")),
        extra=Count("pk", filter=is_work & Q(seat=None, is_set_aside=False)),
        set_aside=Count("pk", filter=is_work & Q(is_set_aside=True)),
        check_answers=Count("pk", filter=Q(pair__purpose=Pair.Purpose.CHECK, is_set_aside=False)),
    )


def upload_report(
    *, file: UploadedFile, scale: str, columns: Mapping[str, str] | None = None, raters: Sequence[str] = ()
) -> dict[str, Any]:
    """The report of a ratings file. `scale` is its labels with commas between, or empty."""
    from alignment_engine.agreement.ratings import ratings_report  # loads the table readers

    if (file.size or 0) > MAX_UPLOAD_BYTES:
        raise Refused(
            f"{file.name} is larger than {megabytes(MAX_UPLOAD_BYTES)}. Use `goldalign agreement --file`."
        )
    labels = scale.split(",") if scale.strip() else None
    return ratings_report(file.read(), labels, name=file.name, quick=True, columns=columns, raters=raters)


def upload_headers(*, file: UploadedFile) -> list[str]:
    """A ratings file's columns, to choose from. A file that cannot be read has none."""
    from alignment_engine.agreement.ratings import read_ratings

    file.seek(0)
    try:
        return read_ratings(file.read(), file.name).columns if (file.size or 0) <= MAX_UPLOAD_BYTES else []
    except InputError:
        return []


def latest(*, campaign: Campaign, at_once: bool = False) -> Latest:
    """The stored report, renewed if need be. `at_once` starts a large campaign's job without the pause."""
    reapply.finish(campaign, bounded=True)
    stored = AgreementReport.objects.filter(campaign=campaign).first()
    if stored and not ("models" in stored.report and task_types.of(campaign).has_all_measures(stored.report)):
        stored = None
    if stored and stored.version == campaign.version:
        return Latest(stored, True, None)
    labelled = campaign.participants.filter(labelled__gt=0).values_list("labelled", flat=True)
    if len(labelled) <= MAX_SMALL_TEAM and sum(labelled) <= MAX_LABELS_ON_REQUEST:
        made = AgreementReport(campaign=campaign, version=campaign.version, report=report(campaign))
        with locks.unless_busy():
            made = _store(campaign, made.report)
        return Latest(made, True, None)
    job = jobs.of(compute, campaign.subject).last()
    if job and (job.is_unfinished or (job.state != Job.State.DONE and not at_once)):
        return Latest(stored, False, job)
    if stored and not at_once and timezone.now() < stored.created + MIN_REPORT_INTERVAL:
        return Latest(stored, False, None)
    job = jobs.enqueue(
        compute,
        corpus_id=campaign.corpus_id,
        title=f"Measuring agreement in {campaign.name}",
        subject=campaign.subject,
        once=True,
        campaign_id=campaign.pk,
    )
    return Latest(stored, False, job)


def compute(work: jobs.Work, campaign_id: int) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    made = report(campaign)
    with work.finishing():
        _store(campaign, made)


def _store(campaign: Campaign, made: dict[str, Any]) -> AgreementReport:
    """The version was read before the labels, so a label that came in between leaves the report stale."""
    values = {"version": campaign.version, "report": made, "created": timezone.now()}
    return AgreementReport.objects.update_or_create(campaign=campaign, defaults=values)[0]
