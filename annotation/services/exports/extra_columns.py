"""What rows of gold and judgments gain in some campaigns: tags, spans, and the texts of chosen segments."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from annotation.models import Assignment, Campaign, Pair, Segment
from annotation.services import task_types
from annotation.services.db.bulk import chunks
from annotation.services.task_types import marks

Page = Mapping[int, dict[str, Any]]  # rows by their row ids

_MARK_COLUMNS = {"tags": ["tags"], "spans": ["spans_a", "spans_b", "evidence_a", "evidence_b"]}


def names(campaign: Campaign) -> list[str]:
    found = [name for kind in marks.kinds(campaign) for name in _MARK_COLUMNS[kind]]
    return found + ["source_texts"] * task_types.of(campaign).chooses_segments


def add_to_gold(campaign: Campaign, page: Page) -> None:
    """The rows' labels must be decoded, as for judgments."""
    _add_source_texts(campaign, page)
    for chunk in chunks(page) if marks.kinds(campaign) else ():
        supporters = defaultdict(list)
        counted = Assignment.objects.counted().filter(pair__in=chunk)
        for pk, label, own in counted.values_list("pair", "label", "marks"):
            if label == page[pk]["label"]:
                supporters[pk].append(own)
        for pk, ruled, *sides in Pair.objects.filter(pk__in=chunk).values_list(
            "pk", "adjudication__marks", "is_flipped", "segment_a__text", "segment_b__text"
        ):
            is_ruled = page[pk]["decided_by"] == "adjudication"
            page[pk] |= _columns(campaign, marks.of_gold(ruled if is_ruled else None, supporters[pk]), *sides)


def add_to_judgments(campaign: Campaign, page: Page) -> None:
    _add_source_texts(campaign, page)
    for chunk in chunks(page) if marks.kinds(campaign) else ():
        for pk, own, *sides in Assignment.objects.filter(pk__in=chunk, marks__isnull=False).values_list(
            "pk", "marks", "pair__is_flipped", "pair__segment_a__text", "pair__segment_b__text"
        ):
            page[pk] |= _columns(campaign, own, *sides)


def _columns(campaign: Campaign, own: Any, *sides: Any) -> dict[str, Any]:
    is_flipped, *texts = sides
    found = {"tags": own.get("tags")}
    columns = "ba" if is_flipped and task_types.of(campaign).has_fixed_sides else "ab"
    for side, column, text in zip("ab", columns, texts, strict=True) if "spans" in own else ():
        spans = marks.on_side(own, side)
        found[f"spans_{column}"] = list(map(list, spans))
        found[f"evidence_{column}"] = [text[start:end] for start, end in spans]
    return found


def _add_source_texts(campaign: Campaign, page: Page) -> None:
    if task_types.of(campaign).chooses_segments:
        stored = Segment.objects.filter(corpus=campaign.corpus_id).values_list("key", "text")
        keys = {key for row in page.values() for key in row["label"]}
        texts = {key: text for chunk in chunks(keys) for key, text in stored.filter(key__in=chunk)}
        for row in page.values():
            row["source_texts"] = [texts[key] for key in row["label"]]
