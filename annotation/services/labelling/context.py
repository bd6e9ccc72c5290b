"""The segments around those that a question is about, and their places in their documents."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from annotation import access
from annotation.errors import NotFound
from annotation.models import Campaign, Document, Pair, Segment, StagedImport, User
from annotation.services import task_types
from annotation.services.corpora import segments
from annotation.services.db import bulk, paging, raw_sql
from annotation.services.gold import aliases
from annotation.services.labelling import judgments, likely_sources

_NEIGHBOURS = 2  # in each direction
_MAX_ON_A_SLIDE = 40
_MAX_EXCERPT = 240  # characters
_MAX_WORD = 30  # characters; some scripts have no spaces to cut at
_SIDES = ("left", "right")


@dataclass(frozen=True, slots=True)
class _Surroundings:
    position: dict[str, int] | None  # none for a segment that was excluded or replaced
    before: list[int]  # row ids, in reading order
    after: list[int]


_ALONE = _Surroundings(None, [], [])


def add_neighbours(campaign: Campaign, pairs: Sequence[dict[str, Any]]) -> None:
    """Give `neighbours` to each of these described pairs, if the campaign shows them."""
    if not campaign.neighbours or task_types.of(campaign).sides != 2:
        return
    keys = {pair[side]["segment_id"] for pair in pairs for side in _SIDES}
    # The pieces that replaced a segment lie where it lay, and would only repeat it.
    found = {key: one for key, one in _surroundings(campaign, keys, _NEIGHBOURS).items() if one.position}
    texts = _texts({pk for one in found.values() for pk in (*one.before, *one.after)})

    def described(key: str) -> dict[str, Any]:
        around = found.get(key, _ALONE)
        return {
            "position": around.position,
            "before": [_excerpt(*texts[pk], keep_end=True) for pk in around.before],
            "after": [_excerpt(*texts[pk], keep_end=False) for pk in around.after],
        }

    for pair in pairs:
        pair["neighbours"] = {side: described(pair[side]["segment_id"]) for side in _SIDES}


def of_pair(*, campaign: Campaign, user: User, pair_id: int, count: int) -> dict[str, Any]:
    """`count` whole segments before and after each side, whether or not the campaign shows them unasked."""
    pair = _visible_pair(campaign, user, pair_id)
    keys = [side["segment_id"] for side in segments.sides_in_order(pair.sides)]
    found, described = _surroundings(campaign, keys, count), {}
    for side, key in zip(_SIDES, keys, strict=True):
        around = found.get(key, _ALONE)
        before, after = map(segments.sides_in_order, (around.before, around.after))
        described[side] = {"segment_id": key, "before": before, "after": after}
    return described


def of_segment(*, campaign: Campaign, user: User, pair_id: int) -> dict[str, Any]:
    """For a question on one segment: its group, and itself with the rest of its slide or its neighbours."""
    pair = _visible_pair(campaign, user, pair_id)
    if pair.segment_b_id is not None:
        raise NotFound(f"The campaign {campaign.name} has no question {pair_id} about a single segment.")
    segment, around = pair.segment_a, _ALONE
    slide = segment.place.get("slide")
    if campaign.neighbours:
        count = _MAX_ON_A_SLIDE if slide else _NEIGHBOURS
        around = _surroundings(campaign, [segment.key], count).get(segment.key, _ALONE)
    shown = segments.sides_in_order([*around.before, segment.pk, *around.after])
    likeliest = likely_sources.of(campaign, segment) if task_types.of(campaign).chooses_segments else []
    return {
        "group": segment.document.group,
        "surroundings": [one for one in shown if not slide or one["place"].get("slide") == slide],
        "position": around.position,
        "likeliest": likeliest,
    }


def _visible_pair(campaign: Campaign, user: User, pair_id: int) -> Pair:
    """An annotator may ask about their own pairs only."""
    can = access.rights(user, campaign.corpus_id)
    if (can["adjudicate"] or can["research"]) and (pair := aliases.find(campaign, pair_id)):
        return pair
    return judgments.own_assignment(campaign, user, pair_id)[0].pair


def _surroundings(campaign: Campaign, keys: Iterable[str], count: int) -> dict[str, _Surroundings]:
    """By segment id. Left out are segments that are alone in their document, or in one that has no order."""
    segment, active = raw_sql.table(Segment), Segment.State.ACTIVE.value
    others = (
        f"FROM {segment} n WHERE n.document_id = s.document_id AND n.id <> s.id AND n.state = '{active}' "
        f"AND n.id <= COALESCE(i.last_segment, {paging.MAX_ROW_ID})"
    )
    directions = [
        (f"{others} AND n.position < s.position", "DESC"),
        (f"{others} AND n.position >= s.position", "ASC"),
    ]
    columns = [f"(SELECT COUNT(*) {rows})" for rows, _ in directions] + [
        f"(SELECT n.id {rows} ORDER BY n.position {order} LIMIT 1 OFFSET {distance})"
        for rows, order in directions
        for distance in range(count)
    ]
    found = {}
    for chunk in bulk.chunks(keys):
        for key, state, earlier, later, *nearest in raw_sql.fetch(
            f"SELECT s.key, s.state, {', '.join(columns)} FROM {segment} s "
            f"JOIN {raw_sql.table(Document)} d ON d.id = s.document_id AND d.is_ordered "
            f"LEFT JOIN {raw_sql.table(StagedImport)} i ON i.corpus_id = s.corpus_id AND NOT i.is_published "
            f"WHERE s.corpus_id = %s AND s.key IN ({raw_sql.placeholders(chunk)})",
            campaign.corpus_id,
            *chunk,
        ):
            if earlier or later:
                position = {"number": earlier + 1, "total": earlier + 1 + later} if state == active else None
                before, after = nearest[:count][:earlier], nearest[count:][:later]
                found[key] = _Surroundings(position, before[::-1], after)
    return found


def _texts(row_ids: Iterable[int]) -> dict[int, tuple[str, str]]:
    """Each segment's text and speaker."""
    return {
        pk: (text, json.loads(place).get("speaker", ""))
        for chunk in bulk.chunks(row_ids)
        for pk, text, place in raw_sql.fetch(
            f"SELECT id, text, place FROM {raw_sql.table(Segment)} "
            f"WHERE id IN ({raw_sql.placeholders(chunk)})",
            *chunk,
        )
    }


def _excerpt(text: str, speaker: str, *, keep_end: bool) -> dict[str, str]:
    """A neighbour on one line. Of a long one, only the part that is nearest to the segment."""
    text = " ".join(text.split())
    if len(text) > _MAX_EXCERPT and keep_end:
        text = text[-_MAX_EXCERPT:]
        text = "…" + text[text.find(" ", 0, _MAX_WORD) + 1 :]
    elif len(text) > _MAX_EXCERPT:
        space = text.rfind(" ", _MAX_EXCERPT - _MAX_WORD, _MAX_EXCERPT)
        text = text[: space if space > 0 else _MAX_EXCERPT] + "…"
    return {"text": text, "speaker": speaker}
