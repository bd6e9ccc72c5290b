"""A campaign's agreement report: on request while that is quick, and as a job beyond."""

from collections import Counter, defaultdict
from datetime import timedelta
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from alignment_engine.agreement.report import Pattern, agreement_report
from alignment_engine.candidates.bands import band_name
from alignment_engine.readers.limits import MEGABYTE, megabytes
from annotation.errors import Refused
from annotation.models import AgreementReport, Assignment, Campaign, Job
from annotation.services.operation import jobs

MOST_LABELS_ON_REQUEST = 20_000
LARGEST_UPLOAD = 10 * MEGABYTE
LARGEST_SMALL_TEAM = 10  # annotator pairs grow with its square, and each is resampled
# While people label, every report is out of date at once. Without a pause, looking would keep a worker busy.
PAUSE = timedelta(minutes=10)


class Latest(NamedTuple):
    stored: AgreementReport | None
    is_current: bool
    job: Job | None  # the one that is making a newer report, or failed to


def patterns(campaign: Campaign) -> Counter[Pattern]:
    """How many pairs show each ((user name, grade), ...), by the labels given before seeing any other."""
    return _pooled(_patterns_by_band(campaign))


def _patterns_by_band(campaign: Campaign) -> dict[int | None, Counter[Pattern]]:
    grades = {label: grade for grade, label in enumerate(campaign.scale)}
    given = Assignment.objects.counted().filter(campaign=campaign).exclude(blind_label="").order_by("pair_id")
    rows = given.values_list("pair_id", "pair__band", "annotator__username", "blind_label")
    found: dict[int | None, Counter[Pattern]] = defaultdict(Counter)
    for (_, band), labels in groupby(rows.iterator(chunk_size=5000), itemgetter(0, 1)):
        found[band][tuple(sorted((name, grades[label]) for _, _, name, label in labels))] += 1
    return found


def _pooled(by_band: dict[int | None, Counter[Pattern]]) -> Counter[Pattern]:
    return sum(by_band.values(), Counter())


def report(campaign: Campaign) -> dict[str, Any]:
    """The engine's report, and under "bands" the same for each band from the top.

    Pairs with no score come last, as the band None. A large team's bands leave out the annotator pairs.
    """
    if campaign.task != Campaign.Task.PAIRS:
        from annotation.services.quality import topic_agreement  # loads the clustering scores

        return topic_agreement.report(campaign)
    by_band = _patterns_by_band(campaign)
    whole = agreement_report(_pooled(by_band), campaign.scale, campaign.aligned_from)
    by_pair = len(whole["annotators"]) <= LARGEST_SMALL_TEAM
    bands = [
        {
            "band": None if band is None else band_name(band),
            **agreement_report(by_band[band], campaign.scale, campaign.aligned_from, by_pair=by_pair),
        }
        for band in sorted(by_band, key=lambda band: 1 if band is None else -band)
    ]
    return {"campaign": campaign.name, **whole, "bands": bands}


def upload_report(*, file: UploadedFile, scale: str) -> dict[str, Any]:
    """The report of a ratings file. `scale` is its labels with commas between, or empty."""
    from alignment_engine.agreement.ratings import ratings_report  # loads the table readers

    if (file.size or 0) > LARGEST_UPLOAD:
        raise Refused(
            f"{file.name} is larger than {megabytes(LARGEST_UPLOAD)}. Use `goldalign agreement --file`."
        )
    labels = scale.split(",") if scale.strip() else None
    return ratings_report(file.read(), labels, name=file.name, quick=True)


def latest(*, campaign: Campaign, at_once: bool = False) -> Latest:
    """The stored report, renewed if need be. `at_once` starts a large campaign's job without the pause."""
    stored = AgreementReport.objects.filter(campaign=campaign).first()
    if stored and stored.version == campaign.version:
        return Latest(stored, True, None)
    labelled = campaign.participants.filter(labelled__gt=0).values_list("labelled", flat=True)
    if len(labelled) <= LARGEST_SMALL_TEAM and sum(labelled) <= MOST_LABELS_ON_REQUEST:
        return Latest(_store(campaign, report(campaign)), True, None)
    job = Job.objects.filter(kind=jobs.kind_of(compute), subject=campaign.subject).order_by("pk").last()
    if job and (job.is_unfinished or (job.state != Job.State.DONE and not at_once)):
        return Latest(stored, False, job)
    if stored and not at_once and timezone.now() < stored.created + PAUSE:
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


@jobs.job
def compute(work: jobs.Work, campaign_id: int) -> None:
    campaign = Campaign.objects.get(pk=campaign_id)
    made = report(campaign)
    with work.finishing():
        _store(campaign, made)


def _store(campaign: Campaign, made: dict[str, Any]) -> AgreementReport:
    """The version was read before the labels, so a label that came in between leaves the report stale."""
    values = {"version": campaign.version, "report": made, "created": timezone.now()}
    return AgreementReport.objects.update_or_create(campaign=campaign, defaults=values)[0]
