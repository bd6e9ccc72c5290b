"""Open campaigns and change their rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Batch, Campaign, Corpus, Guidelines, Job, Origin, Run, Scheme, User
from annotation.services import actions, task_types
from annotation.services.blocks import stretches
from annotation.services.campaigns import wording
from annotation.services.db.locks import locked
from annotation.services.gold import batches, reapply
from annotation.services.gold.events import Cause, Change
from annotation.services.names import checked_name
from annotation.services.ordering import adaptive, pruning
from annotation.services.runs import candidates, languages
from annotation.services.task_types import documents, marks
from annotation.services.task_types import fixed_sides as sides
from annotation.services.task_types import tags as tag_lists
from annotation.services.task_types.choices import Setup, check_modalities

MAX_OVERLAP = 100
_GOLD_RULES = {"overlap", "overlap_share", "policy"}


def create(
    *,
    corpus: Corpus,
    name: str,
    run: Run | None,
    scheme: Scheme | None = None,
    guidelines: str = "",
    left: str = "",
    fixed_sides: bool = False,
    tags: Sequence[str] = (),
    spans: bool | None = None,
    actor: User | None = None,
    **rules: Any,
) -> Campaign:
    """Open a campaign. `rules` are fields of `Campaign` or its wording. With no run, its queue is empty."""
    words = wording.take(rules)
    campaign = Campaign(corpus=corpus, name=checked_name(name, "campaign"), run=run, **rules)
    campaign.task_options |= sides.options_for(corpus, run, left, fixed_sides)
    campaign.task_options = marks.with_options(campaign, tags, spans)
    campaign.scheme = scheme or Scheme.of_scale()
    campaign.scheme = wording.reworded(campaign, **words)
    campaign.closed = None if campaign.is_open else timezone.now()
    if run and not campaign.embeddings:
        campaign.embeddings = languages.ranking_model(run)
    _check_rules(campaign)
    if run and run.state != Run.State.READY:
        raise Conflict(f"Run {run.pk} has no candidates yet. Wait until it is ready.")
    if run and not run.candidate_count and campaign.order == Campaign.Order.BANDS:
        raise Refused(f"Run {run.pk} kept no candidates. Lower its threshold, or choose the adaptive order.")
    with transaction.atomic():
        try:
            with transaction.atomic():
                campaign.save()
        except IntegrityError:
            raise Conflict(
                f"A campaign named {campaign.name!r} exists already. Choose another name."
            ) from None
        Guidelines.objects.create(
            campaign=campaign, version=1, text=guidelines or task_types.of(campaign).default_guidelines
        )
        if run:
            batches.append_bands(campaign, run)
        if campaign.order == Campaign.Order.ADAPTIVE:
            adaptive.order_changed(campaign)
        if not campaign.is_staged:  # an import records that when it is done
            actions.record(actor, corpus.pk, f"Opened the campaign {campaign.name}")
    return campaign


@transaction.atomic
def create_on_segments(*, corpus: Corpus, setup: Setup, **rest: Any) -> Campaign:
    """Open a campaign that asks a question about each of some segments. `rest` is as for `create`."""
    campaign = create(
        corpus=corpus, run=None, task=setup.task, scheme=setup.scheme, task_options=setup.options, **rest
    )
    row_ids = list(setup.asked.in_reading_order().values_list("pk", flat=True))
    with locked(campaign) as held:
        batches.append(held, Origin.LIST, candidates.pack(row_ids, row_ids, np.nan))
    return campaign


@transaction.atomic
def create_on_documents(
    *,
    corpus: Corpus,
    left: str = "",
    tags: Sequence[str] = (),
    stretch_size: int = stretches.DEFAULT_SIZE,
    suggestion_share: float = 1.0,
    **rest: Any,
) -> Campaign:
    """Open a campaign that aligns whole documents. `left` is a modality, and `rest` is as for `create`."""
    if not 1 <= stretch_size <= stretches.MAX_SIZE:
        raise Refused(f"A stretch has 1 to {stretches.MAX_SIZE:,} passages, not {stretch_size:,}.")
    check_modalities(corpus, [left] if left else [])
    options: dict[str, Any] = {
        "left": left,
        "tags": tag_lists.checked_names(tags),
        "stretch_size": stretch_size,
    }
    options["suggestion_share"] = documents.checked_share(suggestion_share)
    campaign = create(corpus=corpus, run=None, task=documents.NAME, task_options=options, **rest)
    with locked(campaign) as held:
        if not stretches.add_documents(held):
            wanted = f"a document of the modality {left} and one of another" if left else "two documents"
            raise Refused(
                f"No group of {corpus.name} holds {wanted}. Import those that belong together as one group."
            )
    return campaign


def _check_rules(campaign: Campaign) -> None:
    if not 1 <= campaign.overlap <= MAX_OVERLAP:
        raise Refused(f"The overlap is {campaign.overlap}. Choose 1 to {MAX_OVERLAP} annotators per pair.")
    if not 0 <= campaign.overlap_share <= 1:
        raise Refused(f"The overlap share is {campaign.overlap_share}. Choose a number from 0 to 1.")
    if not 1 <= campaign.lease_seconds <= 30 * 86400:
        raise Refused(f"The lease is {campaign.lease_seconds} seconds. Choose from 1 second to 30 days.")
    if campaign.order == Campaign.Order.ADAPTIVE and campaign.run_id is None:
        raise Refused(
            "The adaptive order needs a campaign that was opened on a run. Your own scores can make one."
        )


def named(name: str) -> Campaign:
    """For commands, which need no authorisation."""
    campaign = Campaign.objects.filter(name=checked_name(name, "campaign")).first()
    if campaign is None:
        known = ", ".join(Campaign.objects.order_by("name").values_list("name", flat=True)[:20])
        hint = f"The campaigns are: {known}." if known else "Open one with `goldalign campaign`."
        raise NotFound(f"There is no campaign named {name!r}. {hint}")
    return campaign


def change(
    *,
    campaign: Campaign,
    actor: User | None,
    aligned_from: int | None = None,
    aligned: Sequence[str] | None = None,
    **rules: Any,
) -> Campaign:
    """Change rules. Whatever is given, an earlier change that was interrupted goes on."""
    with locked(campaign) as campaign:
        wording.change(campaign, actor, **wording.take(rules))
        _add_marks(campaign, rules.pop("tags", ()), rules.pop("spans", None), actor)
        if aligned_from is not None:
            _move_cut(campaign, aligned_from, actor)
        changed = {name: value for name, value in rules.items() if getattr(campaign, name) != value}
        for name, value in changed.items():
            setattr(campaign, name, value)
        _check_rules(campaign)
        if campaign.is_open and campaign.merged_into:
            raise Conflict(f"{campaign.name} was merged into {campaign.merged_into.name}. Label there.")
        if "is_open" in changed:
            campaign.closed = None if campaign.is_open else timezone.now()
        if "neighbours" in changed and campaign.assignments.exclude(label="").exists():
            campaign.neighbours_changed = timezone.now()
        campaign.save(update_fields=[*changed, "closed", "neighbours_changed"])
        described = ", ".join(f"{name.replace('_', ' ')} to {value}" for name, value in changed.items())
        if _GOLD_RULES.isdisjoint(changed):
            reapply.resume(campaign)
        else:
            reapply.start(campaign, Change.by(actor, Cause.RULES, f"set {described}"))
        if aligned is not None:
            _choose_aligned(campaign, aligned, actor)
        if "order" in changed or "embeddings" in changed:
            adaptive.order_changed(campaign)
        if changed:
            actions.record(actor, campaign.corpus_id, f"In {campaign.name}, set {described}")
    return campaign


def _add_marks(campaign: Campaign, tags: Sequence[str], spans: bool | None, actor: User | None) -> None:
    if (options := marks.with_options(campaign, tags, spans)) == campaign.task_options:
        return
    new = [f"the tag {tag}" for tag in options.get("tags", ()) if tag not in tag_lists.of(campaign)]
    new += ["evidence spans"] * (options.get("spans") != campaign.task_options.get("spans"))
    campaign.task_options = options
    campaign.save(update_fields=["task_options"])
    campaign.version += 1
    actions.record(actor, campaign.corpus_id, f"In {campaign.name}, added {', '.join(new)}")


def _move_cut(campaign: Campaign, aligned_from: int, actor: User | None) -> None:
    """Change which grades count as aligned. No label changes, so no pair needs a refresh."""
    if aligned_from == task_types.of(campaign).summary_scheme.aligned_from:
        return
    if not campaign.scale:
        raise Refused(f"The answers in {campaign.name} have no grades, so there is no lowest aligned one.")
    campaign.scheme = campaign.scheme.with_labels_of(Scheme.of_scale(campaign.scale, aligned_from))
    campaign.save(update_fields=["scheme_json"])
    campaign.version += 1
    adaptive.labels_changed(campaign)
    words = f"In {campaign.name}, made {campaign.scale[aligned_from]} the lowest aligned label"
    actions.record(actor, campaign.corpus_id, words)


def _choose_aligned(campaign: Campaign, aligned: Sequence[str], actor: User | None) -> None:
    """The same for labels that have no order."""
    if task_types.of(campaign).summary_scheme.is_ordered:
        raise Refused(f"Only labels that have no order are aligned one by one, and {campaign.name} has none.")
    scheme = campaign.scheme.with_labels_of(Scheme.of_labels(campaign.scheme.names, aligned))
    if scheme == campaign.scheme:
        return
    is_needed = campaign.order == Campaign.Order.ADAPTIVE or campaign.audits.exists()
    if is_needed and not scheme.aligned_labels:
        raise Refused(f"The adaptive order or an audit of {campaign.name} needs an aligned label. Keep one.")
    campaign.scheme = scheme
    campaign.save(update_fields=["scheme_json"])
    campaign.version += 1
    adaptive.labels_changed(campaign)
    words = f"In {campaign.name}, counted as aligned: {', '.join(scheme.aligned_labels) or 'no label'}"
    actions.record(actor, campaign.corpus_id, words)


def remove(*, campaign: Campaign, actor: User | None) -> None:
    """Only a campaign that nobody has worked in can go."""
    with locked(campaign) as held:
        if held.assignments.filter(revision__gt=0).exists() or held.pairs.exclude(adjudication=None).exists():
            raise Conflict(f"The campaign {held.name} holds labels, so it stays. You can close it instead.")
        if source := held.merged.first():
            raise Conflict(
                f"{source.name} was merged into {held.name}, so it stays. You can close it instead."
            )
        held.assignments.all().delete()
        held.pairs.all().delete()
        Batch.objects.filter(campaign=held).delete()
        Job.objects.filter(subject=held.subject).delete()
        actions.record(actor, held.corpus_id, f"Removed the campaign {held.name}")
        held.delete()
    pruning.prune()
