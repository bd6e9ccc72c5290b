"""What a file of pairs would change in a campaign. Nothing here writes, so a preview and an import agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, Self

from alignment_engine.readers.pairs.records import Answer
from annotation.models import Assignment, Campaign, Judgment, Origin, Pair, Prediction, User
from annotation.services.db.bulk import chunks
from annotation.services.gold import batches, pairs
from annotation.services.importing import imported_marks, side_matching

# What becomes of one label in the file.
ADDED = "added"
REPLACED = "replaced"  # it takes the place of one that was imported before
PRESENT = "present"
OUTRANKED = "outranked"  # by one that was given on this server, or by an adjudicator's ruling

IMPORT_VIEW = "import"  # `Judgment.view`
GOLD_AUTHOR = "imported-gold"  # stands in for an adjudicator whom the file does not name

_NOT_BY_VOTE = ("adjudication", "known")  # such gold does not follow from the labels, so it becomes a ruling

_ANSWER_FIELDS = [field.name for field in fields(Answer) if field.name not in ("by", "values")]


@dataclass(slots=True)
class PairLabels:
    """All that one file says about one pair."""

    left: str
    right: str
    judgments: dict[str, Answer] = field(default_factory=dict)  # by user name
    predictions: dict[str, Answer] = field(default_factory=dict)  # by model
    gold: Answer | None = None
    score: float | None = None
    origin: str = Origin.LIST

    @property
    def size(self) -> int:
        return len(self.judgments) + len(self.predictions) + (self.gold is not None)

    def to_json(self) -> list[Any]:
        groups = (self.judgments, self.predictions, {self.gold.by: self.gold} if self.gold else {})
        answers = ({by: _to_json(a) for by, a in group.items()} for group in groups)
        return [self.left, self.right, *answers, self.score, self.origin]

    @classmethod
    def from_json(cls, stored: list[Any]) -> Self:
        left, right, *groups = stored[:5]
        judgments, predictions, gold = (
            {by: _from_json(by, a) for by, a in group.items()} for group in groups
        )
        return cls(left, right, judgments, predictions, next(iter(gold.values()), None), *stored[5:])


def _to_json(answer: Answer) -> dict[str, Any]:
    values = {name: value for name in _ANSWER_FIELDS if (value := getattr(answer, name)) not in (None, "")}
    return values | ({"created": answer.created.isoformat()} if answer.created else {})


def _from_json(by: str, stored: dict[str, Any]) -> Answer:
    answer = Answer(by, [], **stored)
    return replace(answer, created=datetime.fromisoformat(stored["created"])) if answer.created else answer


@dataclass(slots=True)
class LabelPlan:
    changing: list[PairLabels] = field(default_factory=list)  # the pairs with a label to store
    queued: list[PairLabels] = field(default_factory=list)  # new pairs that nobody has labelled
    new_pairs: int = 0
    fates: Counter[tuple[str, str]] = field(default_factory=Counter)  # by fate and kind of label
    replaced: Counter[str] = field(default_factory=Counter)  # by the name of the person or model


class StoredPairs:
    """What a campaign holds on some listed pairs."""

    def __init__(self, campaign: Campaign, listed: Sequence[PairLabels]) -> None:
        keys = {key for pair in listed for key in (pair.left, pair.right)}
        self.row_id = side_matching.row_ids(campaign.corpus_id, keys)
        names = {name for pair in listed for name in pair.judgments}
        names |= {GOLD_AUTHOR, *(pair.gold.by for pair in listed if pair.gold)}
        self.users = User.objects.in_bulk(names, field_name="username")
        wanted = set(filter(None, map(self.key_of, listed)))
        self.pairs = pairs.find_all(campaign, wanted)
        self.assignments = pairs.assignments_by_pair(self.pairs.values())
        given_here = Judgment.objects.exclude(view=IMPORT_VIEW).values_list("assignment", flat=True)
        ids = (assignment.pk for group in self.assignments.values() for assignment in group)
        self._given_here = {pk for chunk in chunks(ids) for pk in given_here.filter(assignment__in=chunk)}
        predicted = {key for pair in listed if pair.predictions and (key := self.key_of(pair))}
        self.predictions: dict[tuple[pairs.Key | None, str], Prediction] = {
            ((row.segment_a_id, row.segment_b_id), row.model): row
            for row in campaign.predictions.filter(
                segment_a__in={a for a, _ in predicted}, segment_b__in={b for _, b in predicted}
            )
        }

    def key_of(self, listed: PairLabels) -> pairs.Key | None:
        """None if a segment is not stored yet."""
        left, right = self.row_id.get(listed.left), self.row_id.get(listed.right)
        return pairs.key(left, right) if left and right else None

    def pair_of(self, listed: PairLabels) -> Pair | None:
        key = self.key_of(listed)
        return self.pairs.get(key) if key else None

    def assignment_of(self, pair: Pair | None, name: str) -> Assignment | None:
        if pair is None or name not in self.users:
            return None
        return next((a for a in self.assignments[pair.pk] if a.annotator_id == self.users[name].pk), None)

    def is_imported(self, assignment: Assignment | None) -> bool:
        return assignment is not None and assignment.pk not in self._given_here

    def fate_of_judgment(self, pair: Pair | None, name: str, answer: Answer) -> str:
        earlier = self.assignment_of(pair, name)
        if earlier is None or not earlier.revision:
            return ADDED
        if (earlier.label, earlier.comment) == (answer.label, answer.comment) and self._has_marks(
            earlier.marks, pair, answer
        ):
            return PRESENT
        return OUTRANKED if earlier.pk in self._given_here else REPLACED

    def marks_of(self, pair: Pair | None, answer: Answer) -> dict[str, Any] | None:
        return imported_marks.stored_form(answer, pair, self.row_id) if pair else None

    def _has_marks(self, stored: dict[str, Any] | None, pair: Pair | None, answer: Answer) -> bool:
        given = self.marks_of(pair, answer) or {}
        return all((stored or {}).get(kind, []) == given[kind] for kind in given)

    def fate_of_gold(self, pair: Pair | None, answer: Answer) -> str:
        if pair is None:
            return ADDED
        needs_ruling = answer.decided_by in _NOT_BY_VOTE and pair.decided_by not in _NOT_BY_VOTE
        if pair.label == answer.label and not needs_ruling:
            return PRESENT
        stand_in = self.users.get(GOLD_AUTHOR)
        is_ruled = pair.adjudication and not (stand_in and pair.adjudication.adjudicator_id == stand_in.pk)
        if is_ruled or pair.known_label or any(a.pk in self._given_here for a in self.assignments[pair.pk]):
            return OUTRANKED
        earlier = pair.ruling.label if pair.ruling else pair.label
        return ADDED if earlier in ("", answer.label) else REPLACED

    def fate_of_prediction(self, listed: PairLabels, model: str, answer: Answer) -> str:
        if (earlier := self.predictions.get((self.key_of(listed), model))) is None:
            return ADDED
        return PRESENT if (earlier.label, earlier.score) == (answer.label, answer.score) else REPLACED


def by_pair(matched: side_matching.Matched, names: dict[str, str], warnings: list[str]) -> list[PairLabels]:
    """Gather the rows of each pair. `names` gives the user name for each person in the file."""
    found: dict[frozenset[str], PairLabels] = {}
    revised = []
    for listed, a, b in matched.pairs:
        pair = found.setdefault(frozenset((a, b)), PairLabels(a, b))
        pair.score = listed.score if pair.score is None else pair.score
        pair.origin = listed.origin if listed.origin in Origin.values else pair.origin
        for answer in listed.judgments:
            earlier = pair.judgments.setdefault(names[answer.by], answer)
            if earlier.label != answer.label:
                revised.append(
                    f"{listed.where}: {answer.by} labelled this pair twice. The later label counts."
                )
            if not (earlier.created and answer.created and answer.created < earlier.created):
                pair.judgments[names[answer.by]] = answer
        pair.predictions |= {answer.by[:150]: answer for answer in listed.predictions}
        if listed.gold:
            pair.gold = replace(listed.gold, by=names[listed.gold.by])
    warnings += revised[:20]
    return list(found.values())


def plan(campaign: Campaign, listed: Iterable[PairLabels]) -> LabelPlan:
    """The campaign is unsaved if the file opens it."""
    result = LabelPlan()
    known = batches.known_keys(campaign) if campaign.pk else set()
    for chunk in chunks(listed):
        stored = StoredPairs(campaign, chunk) if campaign.pk else None
        for pair in chunk:
            fates = _fates(pair, stored)
            result.fates.update((fate, kind) for fate, kind, _ in fates)
            result.replaced.update(name for fate, _, name in fates if fate == REPLACED)
            is_placed = stored is not None and gains_place(stored.pair_of(pair), pair)
            if is_placed or any(fate in (ADDED, REPLACED) for fate, _, _ in fates):
                result.changing.append(pair)
            if stored is None or stored.key_of(pair) not in known:
                result.new_pairs += 1
                if not (pair.judgments or pair.gold):
                    result.queued.append(pair)
    return result


def gains_place(pair: Pair | None, listed: PairLabels) -> bool:
    """Whether this file has a score or origin that an earlier one lacked, as older judgments tables do."""
    is_bare = pair is not None and (pair.origin, pair.batch_id, pair.score) == (Origin.LIST, None, None)
    return is_bare and (listed.origin, listed.score) != (Origin.LIST, None)


def _fates(listed: PairLabels, stored: StoredPairs | None) -> list[tuple[str, str, str]]:
    """Each label's fate, kind and author."""
    pair = stored.pair_of(listed) if stored else None
    fates = [
        (stored.fate_of_judgment(pair, name, answer) if stored else ADDED, "judgments", name)
        for name, answer in listed.judgments.items()
    ]
    fates += [
        (stored.fate_of_prediction(listed, model, answer) if stored else ADDED, "predictions", model)
        for model, answer in listed.predictions.items()
    ]
    if listed.gold:
        fates.append((stored.fate_of_gold(pair, listed.gold) if stored else ADDED, "gold_labels", "the gold"))
    return fates
