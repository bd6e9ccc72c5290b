"""Start, confirm and remove runs. `scoring` holds their jobs."""

import io
import math
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from itertools import chain
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from alignment_engine import defaults
from alignment_engine.candidates.scope import count_pairs, group_members, sides
from alignment_engine.candidates.search import Plan, check_plan
from alignment_engine.errors import check_choice
from alignment_engine.records import Segment as Record
from alignment_engine.scoring import methods
from alignment_engine.scoring.cross_lingual import crossed_languages
from alignment_engine.scoring.methods import Method
from alignment_engine.text import words
from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Corpus, Job, Run, User
from annotation.services import actions
from annotation.services.corpora import segments
from annotation.services.jobs import jobs
from annotation.services.runs import candidates, languages, score_files, scoring

METHODS = (*methods.METHODS, Run.BEST)
PARAMETERS = (
    "method",
    "model",
    "weight",
    "metric",
    "scope",
    "modalities",
    "threshold",
    "per_segment",
    "min_words",
    "seed",
)
_MIN_PAIRS_TO_SPLIT = 50_000_000  # pairs
_PAIRS_PER_PART = 250_000_000
_MAX_PARTS = 16
_MAX_CHECKED_BYTES = 2**20
_PACKED_SIGNATURES = (b"\x1f\x8b", b"PK", b"PAR1")  # gzip, a spreadsheet and Parquet may be far larger inside


def prepare(
    *,
    corpus: Corpus,
    method: str = "",
    weight: str = defaults.DEFAULT_WEIGHT,
    metric: str = defaults.DEFAULT_METRIC,
    model: str = "",
    scope: str = defaults.DEFAULT_SCOPE,
    modalities: Sequence[str] = (),
    min_words: int = 0,
    threshold: float = defaults.DEFAULT_THRESHOLD,
    per_segment: int | None = None,
    seed: int = 0,
    scores_file: str = "",
) -> Run:
    """An unsaved run over the corpus as it is now, or a refusal that says why it cannot work.

    With no `method` it is svsm, or embeddings where pairs cross languages.
    With the name of a `scores_file`, the scores are imported, and `start` needs the file.
    """
    chosen = _choose(corpus, modalities, min_words)
    records = list(chosen.values())
    crossed = crossed_languages(records, corpus.language, scope)
    method = method or (languages.EMBEDDINGS if crossed and not scores_file else defaults.DEFAULT_METHOD)
    if method == Run.BEST and model and not crossed:
        raise Refused("The method best takes a model only across languages. Leave it out.")
    model = languages.model_for(method, model, crossed)
    scorer = _scorer(method, weight, metric, model, scores_file)
    if scorer is None:
        method, weight, metric = Run.IMPORTED if scores_file else method, "", ""
    plan = Plan(scorer or Method(), scope, threshold, per_segment, corpus.language, seed)
    group_pairs = pairs_by_group(records, scope)
    pair_count = sum(group_pairs.values())
    if not pair_count:
        kind = {"cross-document": "documents", "cross-modality": "modalities", "all": "segments"}[scope]
        raise Refused(
            f"No pair is in the scope {scope}: no group holds two {kind}. "
            "Import more, or choose a wider scope."
        )
    check_plan(records, plan)
    run = Run(
        corpus=corpus,
        method=method,
        weight=weight,
        metric=metric,
        model=model,
        scope=scope,
        modalities=list(modalities),
        min_words=min_words,
        threshold=threshold,
        per_segment=per_segment,
        seed=seed,
        inputs=segments.pack_ids(chosen),
        segment_count=len(chosen),
        pair_count=pair_count,
        group_pairs=group_pairs,
        parts=_parts(pair_count) if scorer else 1,
        scores_file=scores_file,
    )
    run.notes = list(languages.notes(run, records, crossed))
    return run


def pairs_by_group(records: Sequence[Record], scope: str) -> dict[str, int]:
    groups = group_members(records).items()
    return {group: count_pairs(sides([records[i] for i in members], scope)) for group, members in groups}


def _scorer(method: str, weight: str, metric: str, model: str, scores_file: str) -> Method | None:
    """The method that scores each pair, or None where the scores come as a list."""
    has_options = (weight, metric) != (defaults.DEFAULT_WEIGHT, defaults.DEFAULT_METRIC)
    if scores_file:
        if has_options or model or method != defaults.DEFAULT_METHOD:
            raise Refused("Imported scores take no method, weight, metric or model. Leave those out.")
        return None
    check_choice("method", method, METHODS)
    if method != Run.BEST:
        return Method(method, weight, metric, model)
    if has_options:
        raise Refused("The method best takes no weight or metric. Leave those out.")
    return None


def _parts(pair_count: int) -> int:
    """How many jobs share the run. Each prepares the texts anew, so only large runs on Celery split."""
    if not settings.REDIS_URL or pair_count < _MIN_PAIRS_TO_SPLIT:
        return 1
    return min(2 * math.ceil(pair_count / (2 * _PAIRS_PER_PART)), _MAX_PARTS)


def _choose(corpus: Corpus, modalities: Sequence[str], min_words: int) -> dict[int, Record]:
    if min_words < 0:
        raise Refused(f"The least number of words is {min_words}. Choose 0 or more.")
    chosen = segments.records(corpus.segments.active().in_reading_order())
    if not chosen:
        raise Refused(f"The corpus {corpus.name} has no segments yet. Import some files first.")
    known = {record.modality for record in chosen.values()}
    if unknown := set(modalities) - known:
        listed = ", ".join(sorted(filter(None, known))) or "none"
        raise Refused(f"No document has the modality {min(unknown)!r}. The modalities are: {listed}.")
    if modalities:
        chosen = {pk: record for pk, record in chosen.items() if record.modality in modalities}
    if min_words:
        lengths = {pk: len(words(r.text, r.language or corpus.language)) for pk, r in chosen.items()}
        chosen = {pk: record for pk, record in chosen.items() if lengths[pk] >= min_words}
        if not chosen:
            raise Refused(f"No segment has {min_words} words or more. Lower the least number of words.")
    return chosen


def start(*, run: Run, count_first: bool, file: IO[bytes] | None = None, actor: User | None = None) -> Run:
    """Save a prepared run. With `count_first` it stops at the histogram, and waits for `confirm`."""
    if file is not None:
        _receive(run, file)
    with transaction.atomic():
        run.state = Run.State.COUNTING if count_first else Run.State.SCORING
        run.save(force_update=file is not None)
        _enqueue_parts(run, scoring.count_part if count_first else scoring.score_part)
        actions.record(actor, run.corpus_id, f"Started run {run.pk}")
    return run


def _receive(run: Run, file: IO[bytes]) -> None:
    """Save the run with its file. A small file is checked at once, so that a fault leaves no run behind."""
    head = file.read(_MAX_CHECKED_BYTES + 1)
    if len(head) <= _MAX_CHECKED_BYTES and not head.startswith(_PACKED_SIGNATURES):
        scoring.count_bands(copy(run), io.BytesIO(head))
    run.state = Run.State.UPLOADING
    run.save()
    try:
        score_files.receive(run, chain([head], iter(partial(file.read, _MAX_CHECKED_BYTES), b"")))
    except BaseException:
        score_files.remove(run)
        run.delete()
        raise


@transaction.atomic
def confirm(*, run: Run, actor: User | None, **cut: Any) -> Run:
    """Write the candidates of a counted run, with another `threshold` or `per_segment` if one is given."""
    run = Run.objects.select_for_update().get(pk=run.pk)
    if run.state != Run.State.COUNTED:
        raise Conflict(f"Run {run.pk} is {run.state}. Only a counted run waits to be confirmed.")
    threshold, per_segment = cut.get("threshold", run.threshold), cut.get("per_segment", run.per_segment)
    run.threshold, run.per_segment, run.state = threshold, per_segment, Run.State.SCORING
    scoring.plan_of(run)  # refuses a bad threshold or cap
    counts = run.score_histogram
    if histogram := counts["capped"].get(str(per_segment)) if per_segment else counts["histogram"]:
        scoring.check_count(sum(histogram[round(threshold * 100) :]))
    run.save(update_fields=["threshold", "per_segment", "state"])
    _enqueue_parts(run, scoring.score_part)
    actions.record(actor, run.corpus_id, f"Confirmed run {run.pk} at threshold {threshold}")
    return run


def _enqueue_parts(run: Run, function: Callable[..., Any]) -> None:
    title = f"{run.state.capitalize()} pairs for run {run.pk}"
    for part in range(run.parts):
        jobs.enqueue(
            function, corpus_id=run.corpus_id, title=title, subject=run.subject, run_id=run.pk, part=part
        )


def jobs_of(run: Run) -> QuerySet[Job]:
    return Job.objects.filter(subject=run.subject)


def status(run: Run) -> str:
    """The run's state, or "failed" or "cancelled" if its job has stopped short."""
    if run.state not in (Run.State.COUNTING, Run.State.SCORING):
        return run.state
    states = set(jobs_of(run).values_list("state", flat=True))
    return next((end.value for end in (Job.State.FAILED, Job.State.CANCELLED) if end in states), run.state)


def notes(run: Run) -> list[str]:
    """What whoever reads the run's result should know."""
    found = list(run.notes)
    below = (run.listed_count or 0) - run.candidate_count
    if run.method == Run.IMPORTED and run.state == Run.State.READY and below:
        found.append(
            f"The threshold of {run.threshold:g}{' and the cap' * bool(run.per_segment)} left {below:,} of "
            f"{run.listed_count:,} scored pairs out of the bands. The adaptive order can still reach them."
        )
    elif run.band_counts and not run.candidate_count:
        found.append(languages.NO_CANDIDATES)
    return found


def ready(corpus: Corpus) -> QuerySet[Run]:
    """The corpus's finished runs, oldest first. Their large fields load only when they are used."""
    return (
        corpus.runs.filter(state=Run.State.READY)
        .defer("inputs", "score_histogram", "group_pairs")
        .order_by("pk")
    )


def latest(corpus: Corpus) -> Run:
    if (run := ready(corpus).last()) is None:
        raise Refused(f"The corpus {corpus.name} has no candidates yet. Start a run: `goldalign candidates`.")
    return run


def numbered_or_latest(corpus: Corpus, number: int | None) -> Run:
    run = corpus.runs.filter(pk=number).first() if number else latest(corpus)
    if run is None:
        raise NotFound(f"The corpus {corpus.name} has no run {number}.")
    return run


def remove(*, run: Run, actor: User | None) -> None:
    with transaction.atomic():
        jobs_of(run).delete()  # a worker that loses its row stops
        run = Run.objects.select_for_update().get(pk=run.pk)
        if campaign := run.campaigns.first():
            raise Conflict(f"The campaign {campaign.name} uses run {run.pk}, so it stays.")
        if batch := run.batches.first():
            raise Conflict(f"The campaign {batch.campaign.name} has used run {run.pk}, so it stays.")
        actions.record(actor, run.corpus_id, f"Removed run {run.pk}")
        run.delete()
    candidates.remove_unused()
