"""From a corpus and a preset to a campaign: whether they fit, the scoring, the hours, and opening it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import Count, Min, Q

from alignment_engine import defaults, extras
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.scoring import cross_lingual
from alignment_engine.text.guessing import mismarked
from alignment_engine.text.languages import language_name
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, Document, Run, Scheme, Segment, User
from annotation.services.campaigns import campaigns
from annotation.services.campaigns.presets import Preset
from annotation.services.corpora import corpora, documents, segments
from annotation.services.gold import pace
from annotation.services.runs import runs
from annotation.services.task_types import documents as documents_task
from annotation.services.task_types.choices import check_modalities

_NO_DOCUMENTS = "There is no text in this corpus yet. Import some files first."
_NO_PARTNER = (
    "Passages are compared across documents, and no document here has another beside it. "
    "Add at least one more on the same topic, in the same group if you use groups."
)
_LISTED = "Ready-made pairs open their campaign when they are imported. Import them with this preset."
_RUN_DEFAULTS = {
    "weight": defaults.DEFAULT_WEIGHT,
    "metric": defaults.DEFAULT_METRIC,
    "scope": defaults.DEFAULT_SCOPE,
    "threshold": defaults.DEFAULT_THRESHOLD,
    "per_segment": None,
    "min_words": 0,
    "modalities": [],
}
_LANGUAGE_SAMPLE_SIZE = 2000  # segments
_MAX_NAME_STEM = 80  # characters, which leaves room for a number


@dataclass
class Plan:
    """What a preset would open on the corpus as it is now."""

    name: str  # one that is free
    overlap: int
    pace: pace.Pace
    problem: str = ""  # why nothing can be opened, and what to do
    notes: list[str] = field(default_factory=list)
    items: int | None = None  # pairs, or passages on the left; None until they are scored
    run: Run | None = None
    order: str = Campaign.Order.BANDS
    left: str = ""
    modalities: list[str] = field(default_factory=list)  # that could be on the left

    @property
    def hours(self) -> float | None:
        """Of all annotators together."""
        return None if self.items is None else self.pace.hours(self.items * self.overlap)


def free_name(corpus: Corpus) -> str:
    stem = corpus.name[:_MAX_NAME_STEM]
    taken = set(Campaign.with_staged.filter(name__startswith=stem).values_list("name", flat=True))
    return next(name for number in count(1) if (name := f"{stem}-{number}") not in taken)


def misfit(preset: Preset, placed: Iterable[tuple[str, str]]) -> str:
    """Why documents with these groups and modalities do not fit the preset. Empty if they do."""
    groups: dict[str, list[str]] = defaultdict(list)
    for group, modality in placed:
        groups[group].append(modality)
    if not groups:
        return _NO_DOCUMENTS
    # Where the order tells the sides apart, any two documents will do.
    needs_modalities = preset.sides and preset.left_by != "order"
    if any(len(set(found) if needs_modalities else found) > 1 for found in groups.values()):
        return ""
    return preset.one_sided or _NO_PARTNER


def placed(corpus: Corpus) -> Iterator[tuple[str, str]]:
    in_use = corpus.documents.filter(pk__in=corpus.segments.active().values("document"))
    return in_use.values_list("group", "modality").iterator()


def plan(corpus: Corpus, preset: Preset, *, left: str | None = None, overlap: int | None = None) -> Plan:
    task = documents_task.NAME if preset.work == "documents" else "pairs"
    team_pace = pace.of(campaign__corpus=corpus, campaign__task=task)
    found = Plan(free_name(corpus), preset.overlap if overlap is None else overlap, team_pace)
    found.problem = _LISTED if preset.work == "listed" else misfit(preset, placed(corpus))
    if found.problem:
        return found
    if preset.work == "documents":
        _plan_documents(found, corpus, preset, left)
    elif run := current_run(corpus, preset):
        found.run, found.notes = run, list(run.notes)
        if run.state == Run.State.READY:
            found.items = run.candidate_count or run.pair_count
            found.order = Campaign.Order.BANDS if run.candidate_count else Campaign.Order.ADAPTIVE
    return found


def _plan_documents(found: Plan, corpus: Corpus, preset: Preset, left: str | None) -> None:
    sizes = Counter(dict(corpus.segments.active().values_list("document").annotate(Count("pk"))))
    found.modalities = _possible_lefts(corpus, preset)
    found.left = next(iter(found.modalities), "") if left is None else left
    check_modalities(corpus, [found.left] if found.left else [])
    facing = documents_task.facing(corpus.pk, found.left)
    found.items = sum(sizes[int(one.left)] for one in facing)
    if not facing:
        found.problem = preset.one_sided
        return
    met = {int(pk) for one in facing for pk in (one.left, *one.right)}
    if unmet := sorted(sizes.keys() - met):
        names = Document.objects.filter(pk__in=unmet[:3]).order_by("pk").values_list("name", flat=True)
        more = f" and {len(unmet) - 3:,} more" * (len(unmet) > 3)
        found.notes.append(
            f"Left out, with no partner: {listing(names)}{more}. Check the names, or add the partners."
        )
    found.notes += _language_notes(corpus)


def _possible_lefts(corpus: Corpus, preset: Preset) -> list[str]:
    """The modalities that meet another in some group, the likeliest left one first."""
    groups: dict[str, set[str]] = defaultdict(set)
    for group, modality in placed(corpus):
        groups[group].add(modality)
    meeting = {modality for found in groups.values() if len(found) > 1 for modality in found if modality}
    is_foreign = ~Q(document__language__in=["", corpus.language])
    totals = corpus.segments.active().values_list("document__modality")
    rows = totals.annotate(Count("pk"), Min("document"), foreign=Count("pk", filter=is_foreign))
    sides = preset.sides if preset.left_by == "format" else preset.sides[:1]

    def rank(row: tuple[Any, ...]) -> tuple[int, bool, int]:
        modality, size, first, foreign = row
        named = (n for n, side in enumerate(sides) if modality in (side.modality, *side.words.split()))
        return next(named, len(sides)), bool(foreign), size if preset.left_by == "size" else first

    return [row[0] for row in sorted(rows, key=rank) if row[0] in meeting]


def _language_notes(corpus: Corpus) -> Iterator[str]:
    if len(languages := corpora.languages(corpus)) > 1:
        if extras.is_installed("embeddings"):
            yield (
                f"{cross_lingual.describe(languages)}, so a multilingual model makes the suggestions. "
                "The server fetches it once, which delays the first document."
            )
        else:
            yield (
                f"{cross_lingual.describe(languages)}. People can align them all the same, but the "
                f"suggestions will be poor. {extras.missing_message('embeddings', 'A multilingual model')}"
            )
    sample = corpus.segments.active().in_reading_order()[:_LANGUAGE_SAMPLE_SIZE]
    if wrong := mismarked(list(segments.records(sample).values()), corpus.language):
        segment, guess = wrong
        yield (
            f"{segment.document} looks like {language_name(guess)}, but is marked "
            f"{language_name(segment.language or corpus.language)}, which makes for poor suggestions. "
            "Correct its language under Documents, Edit segments."
        )


def current_run(corpus: Corpus, preset: Preset) -> Run | None:
    """The preset's run over the corpus as it is now, finished or not."""
    wanted = _RUN_DEFAULTS | dict(preset.run)
    row_ids = Segment.objects.active().filter(corpus=corpus).in_reading_order().values_list("pk", flat=True)
    inputs = segments.pack_ids(list(row_ids))
    scored = corpus.runs.filter(state__in=[Run.State.SCORING, Run.State.READY])
    for run in scored.defer("inputs", "score_histogram", "group_pairs").order_by("-pk"):
        is_crossed = run.model and len(corpora.languages(corpus)) > 1  # then the default is embeddings
        if (
            (run.method == defaults.DEFAULT_METHOD or is_crossed or "method" in wanted)
            and all(getattr(run, name) == value for name, value in wanted.items())
            and bytes(run.inputs) == inputs
            and not corpus.documents.filter(changed__gt=run.created).exists()
        ):
            return run
    return None


def score(*, corpus: Corpus, preset: Preset, actor: User | None) -> Run:
    """Start the preset's run, unless the corpus has it already."""
    if preset.work != "run":
        raise Refused("This preset needs no scoring. Open its campaign.")
    if problem := misfit(preset, placed(corpus)):
        raise Refused(problem)
    if run := current_run(corpus, preset):
        return run
    prepared = runs.prepare(corpus=corpus, **preset.run)
    with transaction.atomic():
        documents.lock(corpus)  # so that two requests at once start one run
        return current_run(corpus, preset) or runs.start(run=prepared, count_first=False, actor=actor)


def open_campaign(
    *,
    corpus: Corpus,
    preset: Preset,
    name: str,
    left: str | None = None,
    actor: User | None = None,
    **given: Any,
) -> Campaign:
    """`given` is as for `campaigns.create`, and outranks the preset."""
    found = plan(corpus, preset, left=left)
    if found.problem:
        raise Refused(found.problem)
    own = {"scheme": Scheme.of_scale(preset.scale), "tags": preset.tags, "overlap": preset.overlap}
    rules = {**own, "question": preset.question, "guidelines": preset.guidelines, **given}
    if preset.work == "documents":
        return campaigns.create_on_documents(corpus=corpus, name=name, left=found.left, actor=actor, **rules)
    if found.items is None:
        raise Conflict("The texts as they are now have not been scored yet. Reload, and wait for that.")
    rules = {"order": found.order, **rules}
    return campaigns.create(corpus=corpus, name=name, run=found.run, left=left or "", actor=actor, **rules)
