"""What a corpus has gained since a run, and the next run, which scores only the groups that changed.

A score depends on the texts of its own group alone, so the other groups' candidates can be copied.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from django.db import transaction

from alignment_engine import defaults
from alignment_engine.candidates.search import check_plan
from alignment_engine.records import Segment as Record
from alignment_engine.scoring.cross_lingual import crossed_languages
from alignment_engine.text import words
from annotation.models import Document, Run, Segment, User
from annotation.models.corpora import SegmentQuerySet
from annotation.services.corpora import segments
from annotation.services.db import bulk
from annotation.services.runs import languages, runs, scoring

_SAMPLE_SIZE = 40  # segments, from which a wrongly marked language is guessed


class Changes(NamedTuple):
    groups: set[str]
    segments: int  # that the run would take now, and does not have


@transaction.atomic
def mark_edited(corpus_id: int, groups: Iterable[str]) -> None:
    """Tell the corpus's runs that these groups are no longer what they scored. The corpus must be locked."""
    if edited := set(groups):
        for pk, known in Run.objects.filter(corpus=corpus_id).values_list("pk", "edited_groups"):
            if not edited.issubset(known):
                Run.objects.filter(pk=pk).update(edited_groups=sorted(edited.union(known)))


def changes(run: Run) -> Changes:
    """Imports show in the row ids, which only rise, and edits leave a mark. So it reads only what is new."""
    inputs = segments.input_ids(run)
    found = _eligible(run, Segment.objects.filter(pk__gt=int(inputs.max(initial=0))))
    for chunk in bulk.chunks(run.edited_groups):
        found |= _eligible(run, _of_groups(run, chunk))
    new = np.setdiff1d(np.fromiter(found, np.int64), inputs, assume_unique=True).tolist()
    return Changes({*run.edited_groups, *(found[pk] for pk in new)}, len(new))


def _of_groups(run: Run, groups: list[str]) -> SegmentQuerySet:
    return Segment.objects.filter(
        document__in=Document.objects.filter(corpus=run.corpus_id, group__in=groups)
    )


def _eligible(run: Run, among: SegmentQuerySet) -> dict[int, str]:
    """The group of each of these segments that the run's options admit."""
    # With the corpus named on the segment too, planners would walk all of its segments.
    active = among.active().filter(document__corpus=run.corpus_id)
    if run.modalities:
        active = active.filter(document__modality__in=run.modalities)
    if not run.min_words:
        return dict(active.values_list("pk", "document__group"))
    rows = active.values_list("pk", "document__group", "document__language", "text").iterator(5000)
    language = run.corpus.language
    return {pk: group for pk, group, own, text in rows if len(words(text, own or language)) >= run.min_words}


def latest_like(run: Run) -> Run:
    """The newest finished run with the same options, which may have done the work already.

    Imported scores cannot be computed here, so for those any newer file will do.
    """
    names = ("method",) if run.method == Run.IMPORTED else runs.PARAMETERS
    later = runs.ready(run.corpus).filter(pk__gt=run.pk).reverse()
    return next((new for new in later if all(getattr(new, n) == getattr(run, n) for n in names)), run)


def prepare(base: Run, groups: set[str]) -> Run:
    """An unsaved run like `base` over the corpus as it is now, where only these groups have changed."""
    options = {name: getattr(base, name) for name in runs.PARAMETERS}
    # The method best learns from the whole corpus, so any new text moves all of its scores.
    if base.is_listed or base.group_pairs is None or groups.issuperset(base.group_pairs):
        options["weight"] = base.weight or defaults.DEFAULT_WEIGHT
        options["metric"] = base.metric or defaults.DEFAULT_METRIC
        return runs.prepare(corpus=base.corpus, **options)
    chosen: dict[int, Record] = {}
    stale: list[int] = []
    for chunk in bulk.chunks(sorted(groups)):
        members = _of_groups(base, chunk)
        eligible = _eligible(base, members)
        found = segments.records(members.in_reading_order())
        chosen |= {pk: record for pk, record in found.items() if pk in eligible}
        stale += found
    if not groups.issuperset(now := changes(base).groups):  # an import has ended meanwhile
        return prepare(base, groups | now)
    records, inputs = list(chosen.values()), segments.input_ids(base)
    check_plan(records, scoring.plan_of(base))
    reused = inputs[~np.isin(inputs, stale)]
    group_pairs = {group: count for group, count in base.group_pairs.items() if group not in groups}
    group_pairs |= runs.pairs_by_group(records, base.scope)
    run = Run(
        corpus=base.corpus,
        base=base,
        reused_count=len(reused),
        inputs=reused.tobytes() + segments.pack_ids(chosen),
        segment_count=len(reused) + len(chosen),
        pair_count=sum(group_pairs.values()),
        group_pairs=group_pairs,
        **options,
    )
    sample = records[:: max(len(records) // _SAMPLE_SIZE, 1)]
    crossed = crossed_languages(records, base.corpus.language, base.scope)
    run.notes = list(languages.notes(run, sample, crossed))
    return run


def start(*, run: Run, actor: User | None) -> None:
    """Save a prepared run. A group that was edited while it was being prepared stays marked."""
    if run.base:
        marked = Run.objects.values_list("edited_groups", flat=True).get(pk=run.base.pk)
        run.edited_groups = sorted(set(marked) - set(run.base.edited_groups))
    runs.start(run=run, count_first=False, actor=actor)
