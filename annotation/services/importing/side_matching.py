"""Match the texts of ready-made pairs to a corpus's segments, and plan new segments for the rest."""

from collections import defaultdict
from dataclasses import dataclass, replace
from unicodedata import normalize

from alignment_engine.readers.pairs.records import ListedPair, PairReading, Side
from alignment_engine.records import Segment as Record
from annotation.errors import Refused
from annotation.models import Corpus, Segment
from annotation.services.corpora import segment_ids
from annotation.services.corpora.documents import Plan
from annotation.services.db.bulk import chunks
from annotation.services.importing import plans


@dataclass(slots=True)
class Matched:
    plan: Plan
    pairs: list[tuple[ListedPair, str, str]]  # each with the ids of its two segments


def match(*, corpus: Corpus, reading: PairReading) -> Matched:
    """Find each side's segment. One with no id is matched by text, so that people's files share pairs."""
    matcher = _Matcher(corpus, reading)
    found = []
    for number, pair in enumerate(reading.pairs, 1):
        if pair.a.segment_id and pair.a.segment_id == pair.b.segment_id:
            matcher.plan.warnings.append(
                f"{pair.where}: both sides are one segment, so the pair was left out."
            )
        else:
            found.append((pair, *matcher.match_sides(pair, number)))
    new = list(matcher.new.values())
    plans.check_names(reading.name, (n for s in new for n in (s.segment_id, s.document, s.group, s.modality)))
    made = [segment.document for segment in new if segment.segment_id == segment.document in matcher.made]
    names = plans.free_names(corpus, plans.names_in_use(corpus, made), made)
    matcher.plan.new = segment_ids.with_fresh_ids(corpus, plans.renamed_documents(new, names), matcher.made)
    final = {old.segment_id: segment.segment_id for old, segment in zip(new, matcher.plan.new, strict=True)}
    return Matched(matcher.plan, [(pair, final.get(a, a), final.get(b, b)) for pair, a, b in found])


def row_ids(corpus: Corpus, segment_ids: set[str]) -> dict[str, int]:
    stored = Segment.objects.filter(corpus=corpus).values_list("key", "pk")
    return {key: pk for keys in chunks(segment_ids) for key, pk in stored.filter(key__in=keys)}


class _Matcher:
    def __init__(self, corpus: Corpus, reading: PairReading) -> None:
        self.name = reading.name
        self.plan = Plan()
        self.new: dict[str, Record] = {}
        self.made: set[str] = set()  # stand-in ids, until the new segments are numbered
        self.group_of: dict[str, str] = {}
        self.by_text: dict[str, list[str]] = defaultdict(list)
        sides = [(pair, side) for pair in reading.pairs for side in (pair.a, pair.b)]
        self._load_ids(corpus, [(pair, side) for pair, side in sides if side.segment_id])
        if wanted := {_normalised(side.text) for _, side in sides if not side.segment_id}:
            stored = Segment.objects.filter(corpus=corpus).order_by("pk")
            for key, text, group in stored.values_list("key", "text", "document__group").iterator(2000):
                if _normalised(text) in wanted:
                    self.by_text[_normalised(text)].append(key)
                    self.group_of[key] = group

    def _load_ids(self, corpus: Corpus, sides: list[tuple[ListedPair, Side]]) -> None:
        first: dict[str, Side] = {}
        for pair, side in sides:
            if side.text and _normalised(first.setdefault(side.segment_id, side).text) != _normalised(
                side.text
            ):
                raise Refused(
                    f"{pair.where}: the id {side.segment_id!r} stood for another text earlier in the file. "
                    "Correct it, or go by the texts alone: choose no column for segment_a and segment_b.",
                    option="columns",
                )
        plans.present_ids(corpus, self.name, {key: side.text for key, side in first.items()})
        stored = Segment.objects.filter(corpus=corpus).values_list("key", "document__group")
        for keys in chunks({side.segment_id for _, side in sides}):
            self.group_of |= stored.filter(key__in=keys)
        for pair, side in sides:
            if side.segment_id in self.group_of:
                continue
            if side.segment_id not in first:
                raise Refused(
                    f"{pair.where}: the corpus has no segment {side.segment_id!r}. "
                    "Import the segments first, "
                    "or give their texts in the columns text_a and text_b."
                )
            self._add(first[side.segment_id])

    def match_sides(self, pair: ListedPair, number: int) -> tuple[str, str]:
        lefts, rights = self._choices(pair.a), self._choices(pair.b)
        for a in lefts:
            for b in rights:
                if a != b and self.group_of[a] == self.group_of[b]:
                    return a, b
        if pair.a.segment_id and pair.b.segment_id:
            groups = " and ".join(repr(self.group_of[side.segment_id]) for side in (pair.a, pair.b))
            raise Refused(f"{pair.where}: its segments are in the groups {groups}. Pairs never cross groups.")
        given = pair.a.segment_id or pair.b.segment_id
        group = self.group_of[given] if given else pair.a.group
        a = self._in_group(pair.a, lefts, group, f"{self.name}#{number}a", pair.b.segment_id)
        return a, self._in_group(pair.b, rights, group, f"{self.name}#{number}b", a)

    def _choices(self, side: Side) -> list[str]:
        if side.segment_id:
            return [side.segment_id]
        return [key for key in self.by_text[_normalised(side.text)] if side.group in ("", self.group_of[key])]

    def _in_group(self, side: Side, choices: list[str], group: str, temporary_id: str, other: str) -> str:
        for key in choices:
            if key != other and self.group_of[key] == group:
                return key
        self.made.add(temporary_id)
        self.by_text[_normalised(side.text)].append(temporary_id)
        self._add(replace(side, segment_id=temporary_id, group=group))
        return temporary_id

    def _add(self, side: Side) -> None:
        key = side.segment_id
        self.new[key] = Record(key, side.text, side.document or key, side.group, side.modality or "written")
        self.group_of[key] = side.group


def _normalised(text: str) -> str:
    return " ".join(normalize("NFC", text).split())
