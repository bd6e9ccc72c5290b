"""The tags and spans of imported labels: checked when a file is planned, and then put in the stored form."""

from collections.abc import Iterator, Sequence
from typing import Any

from alignment_engine.agreement.spans import merged
from alignment_engine.readers.pairs.records import Answer, ListedPair, PairReading
from annotation.errors import Refused
from annotation.models import Campaign, Pair, Segment
from annotation.services.db.bulk import chunks
from annotation.services.importing import side_matching
from annotation.services.task_types import marks, tags


def rules_for(readings: Sequence[PairReading]) -> dict[str, Any]:
    """What a new campaign needs in order to hold these files' marks."""
    answers = [answer for reading in readings for pair in reading.pairs for answer in _answers(pair)]
    names = sorted({tag for answer in answers for tag in answer.tags or ()})
    return {"tags": names, "spans": any(answer.spans is not None for answer in answers)}


def check(campaign: Campaign, matched: side_matching.Matched, name: str) -> None:
    """Each span's side becomes its segment's id. Marks of a kind that the campaign lacks are left out."""
    marked = [
        (listed, answer, {"a": a, "b": b})
        for listed, a, b in matched.pairs
        for answer in _answers(listed)
        if answer.tags is not None or answer.spans is not None
    ]
    for kind in {"tags", "spans"} - set(marks.kinds(campaign)):
        if any(getattr(answer, kind) for _, answer, _ in marked):
            warning = f"{name} has {kind}, which {campaign.name} does not take, so they were left out."
            matched.plan.warnings.insert(0, f"{warning} Add them in its settings, and import the file again.")
        for _, answer, _ in marked:
            setattr(answer, kind, None)
    stored = Segment.objects.filter(corpus=campaign.corpus_id).values_list("key", "text")
    wanted = {key for _, answer, ids in marked if answer.spans for key in ids.values()}
    texts = {key: text for chunk in chunks(wanted) for key, text in stored.filter(key__in=chunk)}
    texts |= {new.segment_id: new.text for new in matched.plan.new}
    for listed, answer, ids in marked:
        try:
            answer.tags = answer.tags and tags.checked_choice(campaign, answer.tags)
            if answer.spans:
                side_names = dict(zip("ab", marks.SIDES, strict=True))
                marks.check_spans([(side_names[s], texts[ids[s]], *rest) for s, *rest in answer.spans])
                answer.spans = [[ids[side], start, end] for side, start, end, _ in answer.spans]
        except Refused as error:
            raise Refused(f"{listed.where}: {error}") from None


def stored_form(answer: Answer, pair: Pair, row_id: dict[str, int]) -> marks.Marks | None:
    found: marks.Marks = {} if answer.tags is None else {"tags": answer.tags}
    if answer.spans is not None:
        found["spans"] = [
            [side, *span]
            for side, pk in (("a", pair.segment_a_id), ("b", pair.segment_b_id))
            for span in merged((start, end) for key, start, end in answer.spans if row_id[key] == pk)
        ]
    return found or None


def _answers(pair: ListedPair) -> Iterator[Answer]:
    yield from pair.judgments
    yield from filter(None, [pair.gold])
