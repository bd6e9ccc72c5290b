"""The rows of one campaign's gold and judgments, a pair or an answer to each.

There may be millions, so they are read in plain SQL. The values that many rows have in common come as one
JSON text, and the columns that follow from those are worked out once for each such text.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import repeat
from operator import itemgetter
from typing import Any

from alignment_engine.candidates.bands import band_name
from annotation.models import Adjudication, Assignment, Campaign, Document, Judgment, Pair, Segment, User
from annotation.services import task_types
from annotation.services.db import bulk, raw_sql
from annotation.services.db.raw_sql import table
from annotation.services.exports import extra_columns
from annotation.services.exports.export_rows import FETCH_SIZE, START, Cursor, Rows, label_columns
from annotation.services.gold import model_accounts

_MAX_CACHED = 10_000  # so that memory stays flat

_SHARED_BY_GOLD = {
    **{name: f"pair.{name}" for name in ("label", "decided_by", "origin", "band")},
    "adjudicator": "adjudicator.username",
    "comment": "ruling.comment",
}
_SHARED_BY_JUDGMENTS = {
    **{name: f"own.{name}" for name in ("annotator_id", "label", "blind_label", "comment", "revision")},
    **{name: f"own.{name}" for name in ("is_set_aside", "suggested_by", "suggested_label")},
    "counted": "own.seat IS NOT NULL",
    "origin": "pair.origin",
    "band": "pair.band",
    "view": 'latest."view"',
    "guidelines_version": "latest.guidelines_version",
}
_SIDE_COLUMNS = ("segment", "text", "document", "modality", "start", "end")
_GOLD_SIDES = [f"{name}_{side}" for side in "ab" for name in _SIDE_COLUMNS]


def gold(
    campaign: Campaign, after: Cursor = START, fetch: int = FETCH_SIZE, only: Sequence[int] = ()
) -> Rows:
    """`only` has the row ids of the pairs, if not all are wanted."""
    a, b = _sides(campaign)
    # A pair may point at a ruling that was withdrawn.
    query = f"""
        SELECT pair.id, {raw_sql.json_array(_SHARED_BY_GOLD.values())},
            {a}, {b}, pair.segment_a_id, pair.score
        FROM {table(Pair)} pair
        LEFT JOIN {table(Adjudication)} ruling
            ON ruling.id = pair.adjudication_id AND pair.decided_by = 'adjudication'
        LEFT JOIN {table(User)} adjudicator ON adjudicator.id = ruling.adjudicator_id
        WHERE pair.status = 'gold' AND pair.purpose = 'work'
    """
    shared, sides = _Cache(partial(_gold_columns, campaign)), _Cache(_segments)
    has_models = User.objects.filter(is_model=True).exists()
    for found in _pages(query, "pair", campaign, after, fetch, only):
        columns = shared.get(map(itemgetter(1), found))
        segments = sides.get(pk for row in found for pk in row[2:4])
        page = {}
        for pk, common, left, right, first, score in found:
            row = page[pk] = columns[common].copy()
            row.update(zip(_GOLD_SIDES, segments[left][1] + segments[right][1], strict=True))
            row["group"], row["score"] = segments[first][0], score
        for pk in model_accounts.gold_among(list(page)) if has_models else ():
            page[pk]["by_model"] = True
        extra_columns.add_to_gold(campaign, page)
        yield from _with_cursors(campaign, page)


def _gold_columns(campaign: Campaign, texts: Collection[str]) -> dict[str, dict[str, Any]]:
    found = _shared_columns(campaign, _SHARED_BY_GOLD, texts, labels=["label"])
    own = dict.fromkeys([*_GOLD_SIDES, "group", "score"])
    return {text: row | own | {"by_model": False} for text, row in found.items()}


def _segments(row_ids: Collection[int]) -> Iterator[tuple[int, tuple[str, tuple[Any, ...]]]]:
    """Each one's row id, with its group and its `_SIDE_COLUMNS`."""
    for chunk in bulk.chunks(row_ids):
        for pk, group, *side, stored in raw_sql.fetch(
            f'SELECT segment.id, "group", "key", segment.text, document.name, modality, place '
            f"FROM {table(Segment)} segment JOIN {table(Document)} document ON document.id = document_id "
            f"WHERE segment.id IN ({raw_sql.placeholders(chunk)})",
            *chunk,
        ):
            place = json.loads(stored)
            yield pk, (group, (*side, place.get("start"), place.get("end")))


def judgments(
    campaign: Campaign, after: Cursor = START, fetch: int = FETCH_SIZE, only: Sequence[int] = ()
) -> Rows:
    """Current labels on the campaign's own pairs. Answers to training and check pairs are not data.

    `only` has the row ids of the assignments, if not all are wanted.
    """
    a, b = _sides(campaign)
    # Without "+ 0", PostgreSQL may merge the judgments in from their very start, for each page.
    query = f"""
        SELECT own.id, {raw_sql.json_array(_SHARED_BY_JUDGMENTS.values())},
            a."key", b."key", pair.score, latest.seconds, {raw_sql.iso_time("latest.created")}
        FROM {table(Assignment)} own
        JOIN {table(Pair)} pair ON pair.id = own.pair_id
        LEFT JOIN {table(Judgment)} latest
            ON latest.assignment_id = own.id + 0 AND latest.revision = own.revision
        LEFT JOIN {table(Segment)} a ON a.id = {a}
        LEFT JOIN {table(Segment)} b ON b.id = {b}
        WHERE own.state = 'labelled' AND pair.purpose = 'work'
    """
    shared = _Cache(partial(_judgment_columns, campaign))
    for found in _pages(query, "own", campaign, after, fetch, only):
        columns = shared.get(map(itemgetter(1), found))
        page = {}
        for pk, common, left, right, score, seconds, created in found:
            row = page[pk] = columns[common].copy()
            row["segment_a"], row["segment_b"], row["score"] = left, right, score
            row["seconds"], row["created"] = seconds and round(seconds, 3), created
        _total_seconds({pk: row for pk, row in page.items() if row["revision"] > 1})
        extra_columns.add_to_judgments(campaign, page)
        yield from _with_cursors(campaign, page)


def _judgment_columns(campaign: Campaign, texts: Collection[str]) -> dict[str, dict[str, Any]]:
    found = _shared_columns(campaign, _SHARED_BY_JUDGMENTS, texts, labels=["label", "blind_label"])
    people = raw_sql.by_id(User, {row["annotator_id"] for row in found.values()})
    for row in found.values():
        person, is_set_aside = people[row.pop("annotator_id")], row.pop("is_set_aside")
        row.update(
            dict.fromkeys(("segment_a", "segment_b", "score", "seconds", "created")),
            annotator=person.username,
            by_model=person.is_model,
            counted=bool(row["counted"]),
            standing="counted" if row["counted"] else "set_aside" if is_set_aside else "extra",
            suggested_by=row["suggested_by"] or None,
            suggested_label=row["suggested_label"] or None,
        )
    return {text: dict(row.items()) for text, row in found.items()}  # with no gaps, a dict copies faster


def _total_seconds(revised: Mapping[int, dict[str, Any]]) -> None:
    """An answer that was changed took the time of all of its revisions."""
    for chunk in bulk.chunks(revised):
        totals: dict[int, float] = {}
        for pk, revision, seconds in raw_sql.fetch(
            f"SELECT assignment_id, revision, seconds FROM {table(Judgment)} WHERE seconds IS NOT NULL "
            f"AND assignment_id IN ({raw_sql.placeholders(chunk)}) ORDER BY assignment_id, revision",
            *chunk,
        ):
            if revision <= revised[pk]["revision"]:  # a newer one may have come since the page was read
                revised[pk]["seconds"] = totals[pk] = round(totals.get(pk, 0) + seconds, 3)


def _shared_columns(
    campaign: Campaign, names: Collection[str], texts: Collection[str], labels: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """Each JSON text's values by name, with answers in place of the `labels`, and what follows from them."""
    found = {text: dict(zip(names, json.loads(text), strict=True)) for text in texts}
    given = {row[name] for row in found.values() for name in labels if row[name]}
    answers, scheme = task_types.of(campaign).decode_all(given), campaign.scheme
    for row in found.values():
        row.update({name: answers[row[name]] if row[name] else None for name in labels})
        band = None if row["band"] is None else band_name(row["band"])
        row.update(label_columns(row["label"], scheme), band=band, campaign=campaign.name)
    return found


def _sides(campaign: Campaign) -> tuple[str, str]:
    """SQL for the row ids of sides a and b. Every row has both. Where they are fixed, a is the left one."""
    task, a, b = task_types.of(campaign), "pair.segment_a_id", "pair.segment_b_id"
    if task.sides == 1:
        return a, a
    either = "CASE WHEN pair.is_flipped THEN {} ELSE {} END".format
    return (either(b, a), either(a, b)) if task.has_fixed_sides else (a, b)


def _pages(
    query: str, alias: str, campaign: Campaign, after: Cursor, fetch: int, only: Sequence[int]
) -> Iterator[list[tuple[Any, ...]]]:
    """The query's rows in this campaign. Each begins with its row id in the table `alias`."""
    if campaign.pk < after[1]:
        return
    last = after[2] if campaign.pk == after[1] else 0
    # With both conditions, SQLite would walk all of the campaign's rows for those few.
    wanted = f"id IN ({raw_sql.placeholders(only)})" if only else "campaign_id = %s"
    query += f"AND {alias}.{wanted} AND {alias}.id > %s ORDER BY {alias}.id LIMIT %s"
    while found := raw_sql.fetch(query, *(only or [campaign.pk]), last, fetch):
        yield found
        if len(found) < fetch:
            return
        last = found[-1][0]


def _with_cursors(campaign: Campaign, page: Mapping[int, dict[str, Any]]) -> Rows:
    return zip(zip(repeat(0), repeat(campaign.pk), page), page.values(), strict=True)


class _Cache:
    """Values that are loaded many at a time, and kept for later pages."""

    def __init__(self, load: Callable[[set[Any]], Any]) -> None:
        self._load, self._known = load, dict[Any, Any]()

    def get(self, keys: Iterable[Any]) -> Mapping[Any, Any]:
        """A mapping that has at least these keys."""
        if len(self._known) > _MAX_CACHED:
            self._known = {}
        if missing := set(keys).difference(self._known):
            self._known.update(self._load(missing))
        return self._known
