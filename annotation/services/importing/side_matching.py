"""Match the texts of ready-made pairs to a corpus's segments, and plan new segments for the rest."""

from collections import defaultdict
from dataclasses import dataclass, replace
from unicodedata import normalize

from alignment_engine.readers.pairs.records import ListedPair, PairReading, Side
from alignment_engine.readers.reading import limit_warnings
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.records import Segment as Record
from annotation.errors import Refused
from annotation.models import Campaign, Corpus, Segment
from annotation.services.corpora import segment_ids
from annotation.services.db.bulk import chunks
from annotation.services.importing import plans
from annotation.services.importing.plans import Plan


@dataclass(slots=True)
class Matched:
    plan: Plan
    pairs: list[tuple[ListedPair, str, str]]  # each with the ids of its two segments


def match(*, corpus: Corpus, campaign: Campaign, reading: PairReading) -> Matched:
    """Find each side's segment. One with no id is matched by text, so that people's files share pairs."""
    matcher = _Matcher(corpus, campaign, reading)
    found, warnings = [], []
    for number, pair in enumerate(reading.pairs, 1):
        is_labelled = bool(pair.judgments or pair.gold or pair.predictions)
        if pair.a.segment_id and pair.a.segment_id == pair.b.segment_id:
            warnings.append(f"{pair.where}: both sides are one segment, so the pair was left out.")
        elif not is_labelled and (reason := matcher.why_not_served(pair)):
            warnings.append(f"{pair.where}: the pair was left out, because {reason}")
        else:
            found.append((pair, *matcher.match_sides(pair, number, is_labelled)))
    if left_out := len(warnings):
        warnings.insert(0, f"{reading.name}: {left_out:,} of {len(reading.pairs):,} pairs cannot be used.")
    if unused := [key for _, a, b in found for key in {a, b} & matcher.unused.keys()]:
        warnings.insert(
            0,
            f"{reading.name} has labels on segments that were excluded or replaced: "
            f"{listing(map(repr, dict.fromkeys(unused)), 3)}. Nobody else will be given those pairs.",
        )
    matcher.plan.warnings = limit_warnings(warnings, reading.name)
    new = list(matcher.new.values())
    plans.check_names(reading.name, (n for s in new for n in (s.segment_id, s.document, s.group, s.modality)))
    made = [segment.document for segment in new if segment.segment_id == segment.document in matcher.made]
    names = plans.free_names(corpus, plans.names_in_use(corpus, made), made)
    matcher.plan.new = segment_ids.with_fresh_ids(corpus, plans.renamed_documents(new, names), matcher.made)
    final = {old.segment_id: segment.segment_id for old, segment in zip(new, matcher.plan.new, strict=True)}
    return Matched(matcher.plan, [(pair, final.get(a, a), final.get(b, b)) for pair, a, b in found])


def row_ids(corpus_id: int, segment_ids: set[str]) -> dict[str, int]:
    stored = Segment.with_staged.filter(corpus=corpus_id).values_list("key", "pk")
    return {key: pk for keys in chunks(segment_ids) for key, pk in stored.filter(key__in=keys)}


class _Matcher:
    def __init__(self, corpus: Corpus, campaign: Campaign, reading: PairReading) -> None:
        self.name = reading.name
        self.plan = Plan(is_ordered=False)
        self.new: dict[str, Record] = {}
        self.made: set[str] = set()  # stand-in ids, until the new segments are numbered
        self.group_of: dict[str, str] = {}
        self.by_text: dict[str, list[str]] = defaultdict(list)
        unused = Segment.objects.filter(corpus=corpus).exclude(state=Segment.State.ACTIVE)
        self.unused: dict[str, str] = dict(unused.values_list("key", "state"))
        self.in_pairs = {  # of the unused ones
            key
            for side in ("segment_a", "segment_b")
            if campaign.pk and self.unused
            for key in campaign.pairs.filter(**{f"{side}__in": unused}).values_list(f"{side}__key", flat=True)
        }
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

    def why_not_served(self, pair: ListedPair) -> str:
        """Why annotators would never be given this pair, or nothing if they would."""
        for side in (pair.a, pair.b):
            if (keys := self._choices(side)) and all(key in self.unused for key in keys):
                if self.unused[keys[0]] == Segment.State.EXCLUDED:
                    return f"the segment {keys[0]!r} is excluded. Restore it, and import the file again."
                return (
                    f"the segment {keys[0]!r} was replaced by an edit. Use the segments that took its place."
                )
        return ""

    def match_sides(self, pair: ListedPair, number: int, is_labelled: bool) -> tuple[str, str]:
        lefts, rights = (self._in_order(self._choices(side), is_labelled) for side in (pair.a, pair.b))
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

    def _in_order(self, keys: list[str], is_labelled: bool) -> list[str]:
        """Segments in use come first, but labels go where the campaign has labels on that text already."""
        if is_labelled:
            return sorted(keys, key=lambda key: key in self.unused and key not in self.in_pairs)
        return [key for key in keys if key not in self.unused]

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
