"""The facts about a campaign that its report, data card and releases state."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from alignment_engine.candidates.bands import band_name
from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Assignment, Campaign, Corpus, Pair, Run, Segment
from annotation.services import task_types
from annotation.services.campaigns import lacks
from annotation.services.corpora import corpora
from annotation.services.exports import export_rows, extra_columns, label_tables, pseudonyms
from annotation.services.ordering import estimates
from annotation.services.runs import runs

_RULES = ("name", "overlap", "overlap_share", "policy", "order", "highlight")


def campaigns_named(corpus: Corpus, name: str) -> list[Campaign]:
    """The corpus's campaign of that name, or with no name all but those that another has absorbed."""
    every = list(corpus.campaigns.order_by("pk"))
    named = [
        campaign for campaign in every if (campaign.name == name if name else not lacks.is_absorbed(campaign))
    ]
    if name and not named:
        others = ", ".join(campaign.name for campaign in every) or "none"
        raise NotFound(f"{corpus.name} has no campaign named {name!r}. Its campaigns: {others}.")
    return named


def only_campaign(corpus: Corpus, name: str) -> Campaign:
    """The named campaign, or the only one. A data set needs one scale and one label per pair."""
    return only_one(corpus, campaigns_named(corpus, name))


def only_one(corpus: Corpus, campaigns: list[Campaign]) -> Campaign:
    if not campaigns:
        raise Conflict(f"{corpus.name} has no campaign yet. Open one and label some pairs first.")
    if len(campaigns) > 1:
        names = ", ".join(campaign.name for campaign in campaigns)
        raise Refused(f"{corpus.name} has several campaigns. Choose one: {names}.", option="campaign")
    return campaigns[0]


def outline(campaign: Campaign) -> dict[str, Any]:
    """The facts that every data set needs: the corpus, the campaign's rules, and what its labels are."""
    task = task_types.of(campaign)
    corpus, scheme = campaign.corpus, task.summary_scheme
    about: dict[str, Any] = {
        "name": corpus.name,
        "language": corpus.language,
        "description": corpus.description,
    }
    if (languages := corpora.languages(corpus)) != [corpus.language]:
        about["languages"] = languages
    return {
        "corpus": about,
        "campaign": {
            **{rule: getattr(campaign, rule) for rule in (*_RULES, "task", "guidelines_version")},
            "scale": scheme.scale,
            "aligned_from": scheme.aligned_from if scheme.is_ordered else None,
            "question": task.question,
            "labels": campaign.scheme.to_json()["labels"],
            "created": campaign.created.date().isoformat(),
            **({} if task.has_blocks else _neighbours(campaign)),
        },
        "extra_columns": extra_columns.names(campaign),
        **task.study_facts(_gold_answers(campaign)),
    }


def _neighbours(campaign: Campaign) -> dict[str, Any]:
    changed = campaign.neighbours_changed
    return {"neighbours": campaign.neighbours, "neighbours_changed": changed and changed.date().isoformat()}


def _gold_answers(campaign: Campaign) -> Iterator[tuple[Any, int]]:
    counts = dict(campaign.gold_pairs.values_list("label").annotate(count=Count("pk")))
    answers = task_types.of(campaign).decode_all(counts)
    yield from ((answers[label], count) for label, count in counts.items())


def describe(campaign: Campaign, *, names: bool = False) -> dict[str, Any]:
    """Gather all the facts. Call it inside `live_data.reading`, so that the figures fit the rows."""
    study = outline(campaign)
    study["corpus"] |= _sizes(campaign.corpus)
    if "blocks" in study:
        study["blocks"] |= _block_counts(campaign)
    alias = {} if names else pseudonyms.by_name(campaign.corpus)
    people = campaign.participants.filter(labelled__gt=0, is_set_aside=False).select_related("annotator")
    return {
        **study,
        "run": _run(campaign.run) if campaign.run else None,
        **_counts(campaign),
        "annotators": [
            {
                "name": alias.get(person.annotator.username, person.annotator.username),
                "judgments": person.judgments,
                "timed": person.timed,
                "seconds": round(person.seconds, 1),
                "is_model": person.annotator.is_model,
            }
            for person in people.order_by("pk")
        ],
        "assisted": campaign.assignments.all().counted().exclude(suggested_by="").count(),
        "check_answers": sum(person.check_answers for person in people),
        "agreement": task_types.of(campaign).measure_agreement(alias, by_band=False),
        "recall": estimates.best(campaign),
        **_growth(campaign),
    }


def _growth(campaign: Campaign) -> dict[str, Any]:
    """What only a campaign that has grown has to say."""
    earlier = Run.objects.filter(pk__in=campaign.batches.values("run")).exclude(pk=campaign.run_id or 0)
    facts = {
        "earlier_runs": list(map(_run, earlier.order_by("pk"))),
        "merged": sorted(campaign.merged.values_list("name", flat=True)),
        "unmerged": lacks.unmerged_warning(campaign),
        "outdated": task_types.of(campaign).outdated_warning(),
    }
    return {name: value for name, value in facts.items() if value}


def _sizes(corpus: Corpus) -> dict[str, Any]:
    segments = export_rows.exported_segments(corpus)
    counts = {"documents": Count("document", distinct=True), "segments": Count("pk")}
    by_modality = {
        row.pop("document__modality"): row for row in segments.values("document__modality").annotate(**counts)
    }
    return {
        "groups": segments.values("document__group").distinct().count(),
        "modalities": dict(sorted(by_modality.items())),
    }


def _block_counts(campaign: Campaign) -> dict[str, Any]:
    shapes, tags, links = Counter[str](), Counter[str](), 0
    for _, row in label_tables.rows("blocks", [campaign]):
        shapes[row["shape"]] += 1
        tags.update(row["tags"])
        links += len(row["left"]) * len(row["right"])
    left = campaign.corpus.segments.filter(document__in=campaign.stretches.values("document"))
    has_gold = Exists(campaign.gold_pairs.filter(segment_a=OuterRef("pk")))
    return {
        "shapes": dict(sorted(shapes.items())),
        "tags": dict(sorted(tags.items())),
        "links": links,
        "passages": left.filter(Q(state=Segment.State.ACTIVE) | has_gold).count(),
    }


def _run(run: Run) -> dict[str, Any]:
    parameters = {name: getattr(run, name) for name in runs.PARAMETERS}
    if run.scores_file:
        parameters |= {"scores_file": run.scores_file, "raw_range": run.raw_range}
    return {**parameters, "pairs": run.pair_count, "candidates": run.candidate_count}


def _counts(campaign: Campaign) -> dict[str, Any]:
    task, pairs = task_types.of(campaign), campaign.work_pairs
    scale = task.summary_scheme.names
    gold = pairs.filter(status=Pair.Status.GOLD).values_list("band", "label", "decided_by", "origin")
    bands: dict[int | None, Counter[str]] = defaultdict(Counter)
    decided_by: Counter[str] = Counter()
    origins: Counter[str] = Counter()
    for band, label, how, origin, count in gold.annotate(count=Count("pk")):
        bands[band][task.summary_label(label)] += count
        decided_by[how] += count
        origins[origin] += count
    candidates: dict[int | None, int] = dict(enumerate(campaign.candidates_per_band))
    shown = set(bands) | {band for band, count in candidates.items() if count}
    has_label = Exists(Assignment.objects.counted().filter(pair=OuterRef("pk")))
    return {
        "bands": [
            {
                "band": None if band is None else band_name(band),
                "candidates": candidates.get(band),
                "labels": {label: bands[band][label] for label in scale},
            }
            for band in sorted(shown, key=lambda band: 1 if band is None else -band)
        ],
        "labels": {label: sum(counts[label] for counts in bands.values()) for label in scale},
        "decided_by": dict(sorted(decided_by.items())),
        "origins": dict(sorted(origins.items())),
        "unsettled": {
            "open": pairs.filter(has_label, status=Pair.Status.OPEN).count(),
            "disputed": pairs.filter(status=Pair.Status.DISPUTED).count(),
        },
    }
