"""The gold, judgments and blocks of any campaigns. Where passages form blocks, a row is a link or a block.

Those rows are made a left document at a time. Their cursors are places in the text, so they hold while labels
arrive.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter, itemgetter
from typing import Any

from django.db.models import QuerySet

from alignment_engine.writers.block_rows import block_row
from alignment_engine.writers.columns import BLOCK_COLUMNS
from annotation.models import Assignment, Campaign, Pair, Segment
from annotation.services import task_types
from annotation.services.blocks import gold_blocks, stretches
from annotation.services.db import bulk
from annotation.services.exports import export_rows, extra_columns, label_rows
from annotation.services.exports.export_rows import FETCH_SIZE, START, Cursor, Rows
from annotation.services.gold import model_accounts
from annotation.services.task_types import documents

TABLES = ("gold", "judgments", "blocks")


def more_columns(table: str, campaigns: Sequence[Campaign], extra: Sequence[str] | None = None) -> list[str]:
    """Those that a table gains from its campaigns. A release names the `extra` ones that it was made with."""
    has_blocks = any(task_types.of(campaign).has_blocks for campaign in campaigns)
    if table not in BLOCK_COLUMNS:
        return []
    if extra is None:
        extra = [name for campaign in campaigns for name in extra_columns.names(campaign)]
    return list(dict.fromkeys([*(BLOCK_COLUMNS[table] if has_blocks else ()), *extra]))


def rows(table: str, campaigns: Sequence[Campaign], after: Cursor = START, fetch: int = FETCH_SIZE) -> Rows:
    for campaign in sorted(campaigns, key=attrgetter("pk")):
        if task_types.of(campaign).has_blocks:
            yield from _by_document(table, campaign, after)
        else:
            yield from {"gold": label_rows.gold, "judgments": label_rows.judgments}[table](
                campaign, after, fetch
            )


def _by_document(table: str, campaign: Campaign, after: Cursor) -> Rows:
    faced = documents.of(campaign).faced_names if table != "judgments" else {}
    for document in sorted(set(campaign.stretches.values_list("document", flat=True))):
        if (campaign.pk, document) < after[1:3]:
            continue
        more = {"faces": faced[document]} if faced else {}
        found = _MAKERS[table](campaign, stretches.questions_of_document(campaign, document))
        for place, row in sorted(found, key=itemgetter(0)):
            if (cursor := (0, campaign.pk, *place)) > after:
                yield cursor, row | more


def _blocks(campaign: Campaign, questions: QuerySet[Pair]) -> Rows:
    found = gold_blocks.among(campaign, questions)
    segments = _segments(campaign, (key for one in found for key in one.block.left + one.block.right))
    texts = {key: segment.text for key, segment in segments.items()}
    by_model = set(model_accounts.gold(questions).values_list("pk", flat=True))
    for block, decided_by, pairs in found:
        first = segments[block.left[0]]
        more = {"block": pairs[0].pk, "campaign": campaign.name, "document": first.document.name}
        more["by_model"] = any(pair.pk in by_model for pair in pairs)
        yield _place(first), block_row(block, texts, decided_by) | more | _grade(campaign, block.label)


def _gold(campaign: Campaign, questions: QuerySet[Pair]) -> Rows:
    found = gold_blocks.among(campaign, questions)
    numbers = {pair.pk: one.pairs[0].pk for one in found for pair in one.pairs if one.block.right}
    segments = _segments(campaign, (key for one in found for key in one.block.left + one.block.right))
    for chunk in bulk.chunks(numbers):
        for (*_, pk), row in label_rows.gold(campaign, only=chunk):
            answer = row["label"]
            row.update(_grade(campaign, answer["label"]), label=answer["label"], tags=answer["tags"])
            for right in map(segments.__getitem__, answer["right"]):
                side = {
                    "segment_b": right.key,
                    "text_b": right.text,
                    "document_b": right.document.name,
                    "modality_b": right.document.modality,
                    "start_b": right.place.get("start"),
                    "end_b": right.place.get("end"),
                }
                yield (
                    (*_place(segments[row["segment_a"]]), *_place(right)),
                    row | side | {"block": numbers[pk]},
                )


def _judgments(campaign: Campaign, questions: QuerySet[Pair]) -> Rows:
    """A passage's seconds are shared among its rows, so that they still add up."""
    given = Assignment.objects.filter(pair__in=questions.values("pk"))
    columns = ("pk", "block_part__block", "block_part__suggestion", "lease_ends")
    parts = {pk: rest for pk, *rest in given.values_list(*columns)}
    found = [
        (cursor[-1], row)
        for chunk in bulk.chunks(sorted(parts))
        for cursor, row in label_rows.judgments(campaign, only=chunk)
    ]
    segments = _segments(campaign, (key for _, r in found for key in (r["segment_a"], *r["label"]["right"])))
    lowest, numbers = campaign.scale[0], dict[tuple[int, str], int]()
    for pk, row in found:
        (tie, suggestion, lease), answer, blind = parts[pk], row["label"], row["blind_label"]
        rights, seconds = answer["right"] or [None], row.get("seconds")
        row.update(
            _grade(campaign, answer["label"]),
            label=answer["label"] or lowest,
            block=numbers.setdefault((tie or -pk, str(answer)), pk),
            tags=answer["tags"],
            suggestion=suggestion or "none",
            finished=lease is None,
            seconds=seconds and round(seconds / len(rights), 3),
        )
        for key in rights:
            was_linked = blind and blind["right"] and (key is None or key in blind["right"])
            link = {"segment_b": key, "blind_label": blind["label"] if was_linked else blind and lowest}
            right = _place(segments[key]) if key else ()
            yield (*_place(segments[row["segment_a"]]), pk, *right), row | link


_MAKERS: dict[str, Callable[[Campaign, QuerySet[Pair]], Iterator[tuple[Cursor, dict[str, Any]]]]] = {
    "blocks": _blocks,
    "gold": _gold,
    "judgments": _judgments,
}


def _grade(campaign: Campaign, label: str | None) -> dict[str, Any]:
    scale = campaign.scale
    return export_rows.grade_columns(label or scale[0], scale, campaign.scheme.aligned_from)


def _segments(campaign: Campaign, keys: Iterable[str]) -> dict[str, Segment]:
    stored = Segment.objects.filter(corpus=campaign.corpus_id).select_related("document")
    stored = stored.defer("metadata", "document__metadata")
    return {one.key: one for chunk in bulk.chunks(set(keys)) for one in stored.filter(key__in=chunk)}


def _place(segment: Segment) -> Cursor:
    return segment.document_id, segment.position, segment.pk
