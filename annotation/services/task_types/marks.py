"""A label's *marks*: the tags and evidence spans that go with it on a pair.

They are kept beside the label and never in it, so they make no dispute and change no kappa. Stored marks are
{"tags": [...], "spans": [[side, start, end], ...]}, where a side is "a" or "b" as in `Pair`. A key is absent
where its author was not asked, which differs from choosing none.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from alignment_engine.agreement.spans import Span, majority, merged
from annotation.errors import Refused
from annotation.models import Campaign, Pair
from annotation.services.corpora import segments
from annotation.services.task_types import tags as tag_lists

Marks = dict[str, list[Any]]

MAX_SPANS = 100
SIDES = ("left", "right")


def kinds(campaign: Campaign) -> list[str]:
    """Which of "tags" and "spans" the campaign asks for. A block's tags are part of its label instead."""
    return [
        kind for kind in ("tags", "spans") if campaign.task == "pairs" and campaign.task_options.get(kind)
    ]


def with_options(campaign: Campaign, tags: Sequence[str] = (), spans: bool | None = None) -> dict[str, Any]:
    """Its `task_options` with these added. None is taken away, as a label in an outbox may have it."""
    options = dict(campaign.task_options)
    if names := tag_lists.checked_names([*tag_lists.of(campaign), *tags]):
        if campaign.task not in ("pairs", "documents"):
            raise Refused(f"The campaign {campaign.name} labels {campaign.task}, so it takes no tags.")
        options["tags"] = names
    if spans and campaign.task != "pairs":
        raise Refused(f"The campaign {campaign.name} labels {campaign.task}, so it takes no spans.")
    if spans is False and options.get("spans"):
        raise Refused(f"Labels in {campaign.name} may have spans, so they stay on. Nobody has to mark any.")
    return options | ({"spans": True} if spans else {})


def encode(
    campaign: Campaign, pair: Pair, tags: Sequence[str] | None, spans: Sequence[Mapping[str, Any]] | None
) -> Marks | None:
    """Check the marks as the API takes them. Spans that overlap or touch become one."""
    asked, marks = kinds(campaign), {}
    for kind, given in (("tags", tags), ("spans", spans)):
        if given and kind not in asked:
            raise Refused(f"The campaign {campaign.name} takes no {kind} beside a label.")
    if tags is not None and "tags" in asked:
        marks["tags"] = tag_lists.checked_choice(campaign, tags)
    if spans is not None and "spans" in asked:
        marks["spans"] = _checked_spans(pair, spans) if spans else []
    return marks or None


def _checked_spans(pair: Pair, spans: Sequence[Mapping[str, Any]]) -> list[Any]:
    texts = dict(zip(SIDES, (side["text"] for side in segments.sides_in_order(pair.sides)), strict=True))
    check_spans([(s["side"], texts[s["side"]], s["start"], s["end"], s.get("text")) for s in spans])
    by_side: dict[str, list[Span]] = {"a": [], "b": []}
    for span in spans:
        by_side[_stored_sides(pair)[span["side"]]].append((span["start"], span["end"]))
    return _listed({side: merged(found) for side, found in by_side.items()})


def check_spans(spans: Sequence[tuple[Any, ...]]) -> None:
    """Each is a side's name, its text, a start, an end, and the words that should be there or None."""
    if len(spans) > MAX_SPANS:
        raise Refused(f"The label has {len(spans):,} spans. The most is {MAX_SPANS}.")
    for side, text, start, end, words in spans:
        where = f"The span {start} to {end} on the {side}"
        if not 0 <= start < end <= len(text):
            raise Refused(f"{where} is not inside that text, which has {len(text):,} code points.")
        if words not in (None, text[start:end]):
            raise Refused(f"{where} reads {text[start:end][:100]!r}. Offsets count code points, from 0.")


def decode(campaign: Campaign, pair: Pair, marks: Marks | None, sided: Mapping[str, Any]) -> dict[str, Any]:
    """The API's `tags` and `spans`, as far as the campaign has them. `sided` has the pair's two sides."""
    shown: dict[str, Any] = {kind: (marks or {}).get(kind) for kind in kinds(campaign)}
    if shown.get("spans"):
        shown["spans"] = [
            {"side": side, "start": start, "end": end, "text": sided[side]["text"][start:end]}
            for side, stored in _stored_sides(pair).items()
            for start, end in on_side(marks, stored)
        ]
    return shown


def on_side(marks: Marks | None, side: str) -> list[Span]:
    return [(start, end) for own, start, end in (marks or {}).get("spans", ()) if own == side]


def of_gold(ruled: Marks | None, supporters: Iterable[Marks | None]) -> Marks:
    """The marks of a gold pair, from its ruling and from the counted labels that equal the gold.

    What the adjudicator set holds. Otherwise a tag needs more than half of those who were asked for tags, and
    a character more than half of those who marked anything in its text.
    """
    given = [marks for marks in supporters if marks]
    tagged = [marks["tags"] for marks in given if "tags" in marks]
    votes = Counter(tag for chosen in tagged for tag in chosen)
    spans = {side: majority([found for marks in given if (found := on_side(marks, side))]) for side in "ab"}
    voted = {"tags": sorted(tag for tag in votes if 2 * votes[tag] > len(tagged)), "spans": _listed(spans)}
    return voted | (ruled or {})


def are_valid(campaign: Campaign, pair: Pair, marks: Marks) -> bool:
    """Whether `encode` could have returned these."""
    side_of = {stored: side for side, stored in _stored_sides(pair).items()}
    try:
        spans = [{"side": side_of[s], "start": start, "end": end} for s, start, end in marks.get("spans", ())]
        return encode(campaign, pair, marks.get("tags"), spans if "spans" in marks else None) == marks
    except (Refused, KeyError, TypeError, ValueError):
        return False


def _stored_sides(pair: Pair) -> dict[str, str]:
    return dict(zip(SIDES, "ba" if pair.is_flipped else "ab", strict=True))


def _listed(by_side: Mapping[str, Sequence[Span]]) -> list[Any]:
    return [[side, start, end] for side, spans in by_side.items() for start, end in spans]
