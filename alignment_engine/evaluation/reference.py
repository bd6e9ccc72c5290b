"""Gold as graded pairs, sources or topics, and the files that hold gold or a system's scores."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field

from alignment_engine.blocks import qualified_name
from alignment_engine.candidates.scope import group_members
from alignment_engine.errors import InputError
from alignment_engine.readers.alignments import table as block_table
from alignment_engine.readers.scores import ALIASES
from alignment_engine.readers.sources import PathLike
from alignment_engine.readers.tables import Row, Table, header_key, read_table
from alignment_engine.readers.tabular.rows import cell_text, listing
from alignment_engine.records import Segment
from alignment_engine.scales import BINARY, FOUR_GRADES

_SIDES = ("segment_a", "segment_b")
_SIDE_ALIASES = {side: ALIASES[side] for side in _SIDES}
# Each default scale, with the ways in which files spell it.
_SPELLINGS: list[tuple[Sequence[str], Sequence[str]]] = [
    *((BINARY, names) for names in (BINARY, ("0", "1"), ("no", "yes"), ("false", "true"))),
    *((FOUR_GRADES, names) for names in (FOUR_GRADES, ("0", "1", "2", "3"))),
]
_TRUTH_VALUES = {"true": True, "1": True, "false": False, "0": False}


@dataclass
class Reference:
    """What a method is scored against."""

    pairs: dict[tuple[str, str], int] = field(default_factory=dict)  # grade 0 is not aligned
    labels: Sequence[str] = BINARY
    judged_only: bool = False  # what is not listed is unknown, rather than not aligned
    settled: set[str] = field(default_factory=set)  # segments whose sources are all in `pairs`, if any
    faces: dict[str, frozenset[str]] = field(default_factory=dict)  # the documents that those were sought in
    topics: dict[str, list[str]] = field(default_factory=dict)
    origin: str = ""  # the method whose candidates were labelled, where that is on record
    warnings: list[str] = field(default_factory=list)

    def note_stale(self, count: int) -> None:
        if count:
            self.warnings.append(
                f"Gold labels left out, as a segment was excluded or replaced since: {count:,}."
            )

    def all_warnings(self) -> list[str]:
        """`warnings`, and one about the gold's origin if that is on record."""
        biased = (
            f"This gold was drawn from {self.origin}. That flatters the method and others like it: aligned "
            "pairs that it missed are missing from the gold too. An audit can estimate how many."
        )
        return [*self.warnings, biased] if self.origin else self.warnings

    def sources(self, segments: Sequence[Segment], modality: str) -> dict[str, set[str]]:
        """The sources of each judged segment of this modality. An empty set is "not in the paper"."""
        regions = [segment.segment_id for segment in segments if segment.modality == modality]
        found: dict[str, set[str]] = {region: set() for region in regions}
        judged = set(self.settled)
        for (a, b), grade in self.pairs.items():
            region, source = (a, b) if a in found else (b, a)
            if region in found and source not in found:
                judged.add(region)
                if grade:
                    found[region].add(source)
        return {region: found[region] for region in regions if region in judged or not self.judged_only}

    def was_open_to(self, settled: Segment, other: Segment) -> bool:
        """Whether `other` was among the choices for a segment whose sources are all known."""
        if (faced := self.faces.get(settled.segment_id)) is None:
            return other.modality != settled.modality
        return other.document in faced or qualified_name(other.document, other.group, other.modality) in faced

    def with_negatives(self, segments: Sequence[Segment]) -> dict[tuple[str, str], int]:
        """`pairs`, and grade 0 for each other pair of a segment whose sources are all known."""
        if not (self.judged_only and self.settled):
            return self.pairs
        members = group_members(segments)
        implied = {
            (region.segment_id, other.segment_id): 0
            for region in segments
            if region.segment_id in self.settled
            for other in map(segments.__getitem__, members[region.group])
            if self.was_open_to(region, other) and (other.segment_id, region.segment_id) not in self.pairs
        }
        return implied | self.pairs


def read_gold(
    source: PathLike | bytes,
    ids: set[str],
    *,
    name: str | None = None,
    scale: Sequence[str] = (),
    retired: Set[str] = frozenset(),
) -> Reference:
    """Read pairs, with or without a `label`. An empty `segment_b` says that `segment_a` has no source.

    A campaign's export is read as the campaign would be: what it does not list is unknown, it says itself
    which labels are aligned, and its labels may be lists of sources. `retired` has the ids of segments that
    were excluded or replaced. Gold about those is left out. A table of blocks is read too.
    """
    aliases = {**_SIDE_ALIASES, "label": ("gold_label", "grade", "quality")}
    try:
        table = read_table(source, _SIDES, optional=("label",), aliases=aliases, name=name)
    except InputError as error:
        try:
            table = read_table(source, block_table.REQUIRED, optional=block_table.OPTIONAL, name=name)
        except InputError:
            raise error from None
        return _read_blocks(table, ids, retired)
    gold = Reference(judged_only="decided_by" in table, warnings=table.warnings)
    graded, stale = [], 0
    for row in table.rows:
        chosen = _list_in(row, "label") if row["segment_b"] in ("", row["segment_a"]) else None
        if not retired.isdisjoint([row["segment_a"], row["segment_b"], *(chosen or ())]):
            stale += 1
            continue
        a = _checked_id(row, row["segment_a"], ids)
        if chosen is not None or not row["segment_b"]:
            gold.settled.add(a)
            gold.pairs |= {(a, _checked_id(row, other, ids)): 1 for other in chosen or ()}
        else:
            graded.append(row)
    gold.note_stale(stale)
    if gold.judged_only and (faced := {row["segment_a"]: row for row in graded if _faces(row)}):
        gold.faces = {key: _faces(row) for key, row in faced.items()}
        gold.settled.update(faced)
        gold.warnings.append(
            f"{table.name} lacks the passages that have no counterpart, so a wrong link from one counts as "
            "unjudged. The table blocks has them, and scores exactly as its campaign does."
        )
    if graded and not scale and all(column in table for column in ("decided_by", "grade", "aligned")):
        gold.labels, grades = _exported_grades(graded)
    else:
        gold.labels, grades = _grades(table, graded, scale)
    for row, grade in zip(graded, grades, strict=True):
        a, b = sorted((row["segment_a"], _checked_id(row, row["segment_b"], ids)))
        if gold.pairs.setdefault((a, b), grade) != grade:
            raise InputError(f"{row.where}: {a} and {b} have another label further up. Keep one of them.")
    if not gold.pairs and not gold.settled:
        raise InputError(f"{table.name} lists no pairs of today's segments. Check that it is the right file.")
    return gold


def _read_blocks(table: Table, ids: set[str], retired: Set[str]) -> Reference:
    """Each left segment is settled. Our export also says which documents it faced, and what is aligned."""
    gold = Reference(judged_only=True, warnings=table.warnings)
    linked = [row for row in table.rows if block_table.ids_in(row, "right", ids)]
    grades = [1] * len(linked)
    if "grade" in table and "aligned" in table:
        gold.labels, grades = _exported_grades(linked)
    grade_of, known, stale = dict(zip(map(id, linked), grades, strict=True)), ids | retired, 0
    for row in table.rows:
        left, right = (block_table.ids_in(row, side, known) for side in block_table.REQUIRED)
        faces = _faces(row)
        for key in left:
            if not retired.isdisjoint([key, *right]):
                stale += 1
                continue
            if key in gold.settled:
                raise InputError(f"{row.where}: {key} is in another block further up. Keep one of them.")
            gold.settled.add(_checked_id(row, key, ids))
            gold.pairs |= {(key, _checked_id(row, other, ids)): grade_of[id(row)] for other in right}
            if faces:
                gold.faces[key] = faces
    gold.note_stale(stale)
    if not gold.settled:
        raise InputError(
            f"{table.name} lists no blocks of today's segments. Check that it is the right file."
        )
    return gold


def _faces(row: Row) -> frozenset[str]:
    return frozenset(_list_in(row, "faces") or ())


def _exported_grades(rows: list[Row]) -> tuple[Sequence[str], list[int]]:
    """The labels and each row's grade, where every label that an export calls not aligned is grade 0."""
    meanings: dict[str, tuple[int, bool]] = {}
    for row in rows:
        if not row["grade"].isdecimal() or row["aligned"].lower() not in _TRUTH_VALUES:
            raise InputError(f"{row.where}: 'grade' must be a whole number, and 'aligned' true or false.")
        meaning = int(row["grade"]), _TRUTH_VALUES[row["aligned"].lower()]
        if meanings.setdefault(row["label"], meaning) != meaning:
            raise InputError(
                f"{row.where}: the label {row['label'][:60]!r} has another 'grade' or 'aligned' further up. "
                "Make them agree, or give the scale, lowest first."
            )
    aligned = [label for label in sorted(meanings, key=meanings.__getitem__) if meanings[label][1]]
    grades = {label: grade for grade, label in enumerate(aligned, 1)}
    return ["not aligned", *aligned], [grades.get(row["label"], 0) for row in rows]


def _grades(table: Table, rows: list[Row], scale: Sequence[str]) -> tuple[Sequence[str], list[int]]:
    if "label" not in table:
        if len(table.columns) > len(_SIDES):
            table.warnings.append(
                f"{table.name} has no label column, so every pair in it counts as aligned. "
                f"If one of {table.describe_columns()} holds labels, name it 'label'."
            )
        return BINARY, [1] * len(rows)
    given = [header_key(row["label"]) if row["label"][:1] != "-" else row["label"] for row in rows]
    uses = Counter(given)
    choices = [(scale, scale)] if scale else _SPELLINGS
    labels, names = max(choices, key=lambda choice: sum(uses[header_key(name)] for name in choice[1]))
    grades = {header_key(name): grade for grade, name in enumerate(names)}
    for row, label in zip(rows, given, strict=True):
        if label not in grades:
            raise InputError(
                f"{row.where}: the label {row['label'][:60]!r} is not on the scale "
                f"{', '.join(names if scale or set(given) & set(grades) else FOUR_GRADES)}. "
                "Correct it, or give your own scale, lowest first."
            )
    return labels, [grades[label] for label in given]


def read_topics(
    source: PathLike | bytes, ids: set[str], *, name: str | None = None, retired: Set[str] = frozenset()
) -> Reference:
    """Read `segment_id` and `topic`. A segment with several has several rows, or a JSON list."""
    aliases = {"segment_id": ("segment_a", "id"), "topic": ("topics", "label", "class")}
    table = read_table(source, ("segment_id", "topic"), aliases=aliases, name=name)
    gold = Reference(warnings=table.warnings)
    current = [row for row in table.rows if row["segment_id"] not in retired]
    gold.note_stale(len(table.rows) - len(current))
    for row in current:
        topics = _list_in(row, "topic")
        for topic in filter(None, [row["topic"]] if topics is None else topics):
            gold.topics.setdefault(_checked_id(row, row["segment_id"], ids), []).append(topic)
    if not gold.topics:
        raise InputError(f"{table.name} gives no segment a topic. Check that it is the right file.")
    return gold


def topics_in_metadata(segments: Iterable[Segment]) -> dict[str, list[str]]:
    """Each segment's topics, from the `topic` column of the segments' own table, if it had one."""
    found = {}
    for segment in segments:
        value = next((cell for key, cell in segment.metadata.items() if header_key(key) == "topic"), None)
        if topics := list(filter(None, map(cell_text, value if isinstance(value, list) else [value]))):
            found[segment.segment_id] = topics
    return found


def read_scores(
    source: PathLike | bytes, ids: set[str], *, name: str | None = None
) -> dict[tuple[str, str], float]:
    """Read a system's `segment_a`, `segment_b` and `score`, as the `align` command prints them."""
    table = read_table(source, (*_SIDES, "score"), aliases=ALIASES, name=name)
    scores: dict[tuple[str, str], float] = {}
    for row in table.rows:
        score = math.nan
        with suppress(ValueError):
            score = float(row["score"].replace(",", "."))
        if not math.isfinite(score):
            raise InputError(f"{row.where}: the score is {row['score'][:40]!r}. Give a finite number.")
        pair = _checked_id(row, row["segment_a"], ids), _checked_id(row, row["segment_b"], ids)
        scores[pair] = max(score, scores.get(pair, score))
    if not scores:
        raise InputError(f"{table.name} holds no scores. Check that it is the right file.")
    return scores


def _list_in(row: Row, column: str) -> list[str] | None:
    value = row.value(column)
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return [cell_text(item) for item in value] if isinstance(value, list) else None


def _checked_id(row: Row, segment_id: str, ids: set[str]) -> str:
    if segment_id not in ids:
        raise InputError(
            f"{row.where}: there is no segment {segment_id[:80]!r}. "
            f"Use the segments' own ids, such as {listing(map(repr, sorted(ids)[:2]))}."
        )
    return segment_id
