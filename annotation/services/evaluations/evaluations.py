"""Alignments, sweeps, slide evaluations and clusterings of a stored corpus, run as jobs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from alignment_engine.evaluation.kinds import KINDS
from alignment_engine.evaluation.results import Result
from alignment_engine.evaluation.uploads import Inputs, NamedFile, inputs_from
from annotation.errors import Conflict, Forbidden, Refused
from annotation.models import Campaign, Corpus, Evaluation, EvaluationFile, Job, Segment, User
from annotation.services import actions, task_types
from annotation.services.blocks import hints
from annotation.services.corpora import segments
from annotation.services.evaluations import references
from annotation.services.gold import blindness
from annotation.services.jobs import jobs

MAX_LINKS = 500_000  # a result is one row, and its page loads all of it


def start(
    *,
    corpus: Corpus,
    kind: str,
    options: Mapping[str, Any],
    campaign: Campaign | None = None,
    gold: NamedFile | None = None,
    scores: Sequence[NamedFile] = (),
    unlisted: str | None = None,
    scale: Sequence[str] = (),
    actor: User | None = None,
) -> Evaluation:
    """Check everything, then queue the job. `unlisted` is "unknown" or "not-aligned"; else the gold says."""
    known = [field.name for field in fields(KINDS[kind])]
    if unknown := set(options) - set(known):
        raise Refused(
            f"The option {min(unknown)!r} does not apply to a {kind}. Its options: {', '.join(known)}."
        )
    if campaign:
        _check_campaign(campaign, corpus, kind, has_file=gold is not None)
        options = {**task_types.of(campaign).evaluation_options(kind), **options}
    plan = KINDS[kind](**options)
    evaluation = Evaluation(
        corpus=corpus,
        kind=kind,
        options=asdict(plan),
        campaign=campaign,
        gold_name=campaign.name if campaign else gold.name if gold else "",
        scale=list(scale),
        author=actor,
    )
    inputs = _inputs(evaluation, gold, scores, unlisted)
    plan.check(inputs)
    evaluation.title = str(plan)
    evaluation.judged_only = bool(inputs.gold and inputs.gold.judged_only)
    with transaction.atomic():
        evaluation.save()
        for file in filter(None, [gold, *scores]):
            EvaluationFile.objects.create(
                evaluation=evaluation, is_gold=file is gold, name=file.name, data=file.data
            )
        jobs.enqueue(
            evaluate,
            corpus_id=corpus.pk,
            title=evaluation.title,
            subject=evaluation.subject,
            evaluation_id=evaluation.pk,
        )
    return evaluation


def _check_campaign(campaign: Campaign, corpus: Corpus, kind: str, *, has_file: bool) -> None:
    if has_file:
        raise Refused("Both a campaign and a gold file were given. Choose one of them.")
    if campaign.corpus_id != corpus.pk:
        raise Conflict(f"The campaign {campaign.name} is not on the corpus {corpus.name}.")
    if campaign.task not in task_types.scoring(kind):
        wanted = " or ".join(task_types.scoring(kind))
        raise Refused(
            f"The campaign {campaign.name} labels {campaign.task}. Choose one that labels {wanted}."
        )
    task_types.of(campaign).require_alignment("gold to score methods against")


def _inputs(
    evaluation: Evaluation, gold: NamedFile | None, scores: Sequence[NamedFile], unlisted: str | None
) -> Inputs:
    corpus = evaluation.corpus
    stored = corpus.segments.all().active().in_reading_order()
    records = list(segments.records(stored, places=evaluation.kind != Evaluation.Kind.SWEEP).values())
    if not records:
        raise Refused(f"The corpus {corpus.name} has no segments. Import documents first.")
    ids = {record.segment_id for record in records}
    retired = set(corpus.segments.exclude(state=Segment.State.ACTIVE).values_list("key", flat=True))
    inputs = inputs_from(
        evaluation.kind,
        records,
        corpus.language,
        gold,
        scores,
        evaluation.scale,
        unlisted=unlisted,
        retired=retired,
    )
    inputs.cache_dir = settings.CACHE
    if evaluation.campaign:
        inputs.gold = references.of_campaign(evaluation.campaign, ids)
        inputs.gold.judged_only = unlisted != "not-aligned"
    return inputs


def evaluate(work: jobs.Work, evaluation_id: int) -> None:
    evaluation = Evaluation.objects.filter(pk=evaluation_id).first()
    if evaluation is None:
        return
    files = [(row.is_gold, NamedFile(row.name, bytes(row.data))) for row in evaluation.files.order_by("pk")]
    gold = next((file for is_gold, file in files if is_gold), None)
    scores = [file for is_gold, file in files if not is_gold]
    inputs = _inputs(evaluation, gold, scores, "unknown" if evaluation.judged_only else "not-aligned")
    plan = KINDS[evaluation.kind](**evaluation.options)
    plan.check(inputs)  # the worker may have less memory than the server
    result = plan.run(inputs, work.progress)
    if len(result.get("links", ())) > MAX_LINKS:
        raise Refused(
            f"It made {len(result['links']):,} links, and at most {MAX_LINKS:,} are stored. "
            "Raise the threshold, or run `goldalign align` on an export of the segments."
        )
    with work.finishing({"evaluation": evaluation.pk}):
        Evaluation.objects.filter(pk=evaluation.pk).update(
            result=result, summary=_summary(evaluation.kind, result)
        )
        evaluation.files.all().delete()


def _summary(kind: str, result: Result) -> str:
    if kind == Evaluation.Kind.SWEEP:
        first = result["results"][0]
        return f"{first['name']} leads, F {first['overall']['best']['f']:.3f}"
    if kind == Evaluation.Kind.SLIDES:
        first = max(result["aligners"], key=lambda row: row["correct"])
        return f"{first['aligner']} leads, raw accuracy {first['raw_accuracy']:.0%}"
    made = "links" if kind == Evaluation.Kind.ALIGNMENT else "clusters"
    return f"{len(result[made]):,} {made}" + (f", F {result['scores']['f']:.3f}" if result["scores"] else "")


def result_for(evaluation: Evaluation, viewer: User) -> Result | None:
    shows_gold = evaluation.kind in (Evaluation.Kind.SLIDES, Evaluation.Kind.CLUSTERING)
    if evaluation.campaign and shows_gold:
        blindness.record_gold_shown([evaluation.campaign], viewer)
    return evaluation.result


def use_as_suggestions(*, evaluation: Evaluation, campaign: Campaign, actor: User | None) -> hints.Plan:
    if campaign.corpus_id != evaluation.corpus_id:
        raise Conflict(f"The campaign {campaign.name} is not on the corpus {evaluation.corpus.name}.")
    if not (links := (evaluation.result or {}).get("links")):
        raise Conflict("Only a finished alignment has links to suggest, and this has none.")
    pairs = [(a, b) for a, b, _ in links]
    return hints.add(campaign=campaign, links=pairs, origin=evaluation.title, actor=actor)


def jobs_of(evaluation: Evaluation) -> QuerySet[Job]:
    return Job.objects.filter(subject=evaluation.subject)


@transaction.atomic
def remove(*, evaluation: Evaluation, actor: User | None, is_admin: bool = False) -> None:
    """Remove an evaluation. Its job then finds its row gone, and stops."""
    if actor and evaluation.author_id != actor.pk and not is_admin:
        raise Forbidden("Only the person who started this, or an admin, may remove it.")
    jobs_of(evaluation).delete()
    actions.record(actor, evaluation.corpus_id, f"Removed: {evaluation.title}")
    evaluation.delete()
