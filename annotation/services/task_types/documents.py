"""Read a left document from top to bottom, and say for each passage what it answers to on the right.

A passage is a question on one segment. Its answer is `{"right", "label", "tags"}`: its block's right side,
grade and tags. So people agree on a passage whichever other passages they put in its block; `BlockPart` keeps
that.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from alignment_engine.blocks import Block, qualified_name
from alignment_engine.records import Segment as Record
from alignment_engine.suggestions.sides import FacingDocuments, facing_documents
from annotation.errors import Conflict, Refused
from annotation.models import BlockPart, Campaign, Document, Evaluation, Pair, Scheme, Segment, User
from annotation.models.corpora import SegmentQuerySet
from annotation.services import actions
from annotation.services.db.bulk import chunks
from annotation.services.db.locks import locked
from annotation.services.task_types import answer_segments
from annotation.services.task_types import tags as tag_lists
from annotation.services.task_types.agreement_tables import block_pairs, block_pairs_text
from annotation.services.task_types.base import Feature, TaskType
from annotation.services.task_types.pairs import Pairs

if TYPE_CHECKING:
    from alignment_engine.evaluation.reference import Reference

NAME = "documents"
MAX_RIGHT = 1000  # segments on the right of one block

Suggestion = BlockPart.Suggestion


class Documents(TaskType):
    sides = 1
    noun = "passage"
    widget = "blocks"
    agreement_template = "blocks/agreement.html"
    settings_template = "blocks/settings.html"
    features = frozenset({Feature.READER})
    evaluations = (Evaluation.Kind.ALIGNMENT, Evaluation.Kind.SWEEP, Evaluation.Kind.SLIDES)
    dataset_formats = ("huggingface", "qrels", "beir", "tmx", "parallel", "beads", "report")
    has_blocks = True
    default_guidelines = (
        "Read the left document from the top. For each passage, choose the passages on the right that say "
        "the same thing.\n\n"
        "- Choose several when the passage is split over them.\n"
        '- A shared topic is not enough. If nothing says the same, choose "No counterpart".\n'
        "- A suggestion is a guess. Read both sides before you accept it."
    )

    @property
    def default_question(self) -> str:
        return "Which passages on the right say the same as this one on the left?"

    @property
    def grades(self) -> list[str]:
        """Those that a block can have. The lowest label stands for "no counterpart"."""
        return self.campaign.scale[1:]

    @property
    def default_grade(self) -> str:
        aligned = self.campaign.aligned_labels
        return aligned[(len(aligned) - 1) // 2]

    @cached_property
    def document_names(self) -> dict[int, str]:
        """By row id, a name that no other document of the corpus has."""
        rows = list(self.campaign.corpus.documents.values_list("pk", "name", "group", "modality"))
        uses = Counter(name for _, name, *_ in rows)
        return {pk: qualified_name(name, *rest) if uses[name] > 1 else name for pk, name, *rest in rows}

    @cached_property
    def faced_names(self) -> dict[int, list[str]]:
        """By a left document's row id, the names of those that it faces."""
        faced = self.campaign.stretches.order_by("pk").values_list("document", "right")
        return {left: [self.document_names[pk] for pk in right] for left, right in faced}

    @property
    def sides_by_name(self) -> dict[str, list[str]]:
        return {self.document_names[left]: right for left, right in self.faced_names.items()}

    def widget_settings(self) -> dict[str, Any]:
        return {
            "grades": self.grades,
            "defaultGrade": self.default_grade,
            "tagKeys": tag_lists.with_keys(self.campaign),
        }

    # Growing

    def faced(self) -> dict[int, list[int]]:
        """What each left document faces now, by row ids."""
        return dict(self.campaign.stretches.order_by("pk").values_list("document", "right"))

    def started(self) -> set[int]:
        """The left documents that anyone has been given. "No counterpart" is about what they face now."""
        return set(self.campaign.pairs.values_list("segment_a__document", flat=True).distinct())

    def wanted(self, *, review: bool = False) -> dict[int, list[int]]:
        """What each left document should face. A started one stays as it is, except for a `review`.

        Without a left modality, a new document leads the started ones instead, so that every two still meet.
        """
        left, faced = self.options["left"], self.faced()
        wanted = {document: faced[document] for document in self.started() & faced.keys()}
        frozen = set(wanted)
        for one in facing(self.campaign.corpus_id, left):
            document = int(one.left)
            for other in map(int, one.right):
                if other in wanted.get(document, ()) or (not left and document in wanted.get(other, ())):
                    continue
                if document in frozen and not left and other not in frozen:
                    wanted[other] = [*wanted.get(other, ()), document]
                elif review or document not in frozen:
                    wanted[document] = [*wanted.get(document, ()), other]
        return {document: sorted(right) for document, right in sorted(wanted.items())}

    def asked(self) -> SegmentQuerySet:
        lefts = self.campaign.stretches.values("document")
        return Segment.objects.active().filter(document__in=lefts)

    def outdated(self) -> list[int]:
        began, now = self.began(), timezone.now()
        documents = self.campaign.corpus.documents
        if not documents.filter(Q(created__gt=began) | Q(changed__gt=began)).exists():
            return []
        changed = dict(documents.filter(changed__gt=began).values_list("pk", "changed"))
        faced, arrivals = self.faced(), {}
        for document, right in self.wanted(review=True).items():
            if set(right) - set(faced.get(document, right)):
                arrivals[document] = now
            elif times := list(filter(None, map(changed.get, right))):
                arrivals[document] = max(times)
        return self.answered_before(arrivals)

    def take_options(self, other: Campaign) -> None:
        super().take_options(other)
        if other.task_options["left"] != self.options["left"]:
            self.refuse_merge(other, "left sides")
        theirs, own = Documents(other), self.faced()
        faced = theirs.faced()
        for document in sorted(theirs.started() & self.started()):
            if set(faced.get(document, ())) != set(own.get(document, ())):
                raise Refused(
                    f"{Document.objects.get(pk=document).name} faces other documents in {other.name} than in "
                    f'{self.campaign.name}, so "no counterpart" does not mean the same. Extend both with a '
                    "review first."
                )
        tags = tag_lists.checked_names([*self.options["tags"], *other.task_options["tags"]])
        self.campaign.task_options = self.options | {"tags": tags}

    # Answers

    def encode(self, pair: Pair, answer: Any) -> str:
        """A list of ids stands for a block with the default grade."""
        answer = {"right": answer} if isinstance(answer, list) else answer
        if not isinstance(answer, dict) or "right" not in answer or set(answer) - {"right", "label", "tags"}:
            raise Refused(
                f'In {self.campaign.name}, a label is {{"right": [ids], "label": ..., "tags": [...]}}.'
            )
        document = Segment.objects.filter(pk=pair.segment_a_id).values("document")
        faced = self.campaign.stretches.filter(document__in=document).values_list("right", flat=True).first()
        if faced is None:
            raise Refused(f"That segment is not in a left document of {self.campaign.name}.")
        return self.encode_block(faced, **answer)

    def encode_block(self, faced: Sequence[int], right: Any, label: Any = None, tags: Any = ()) -> str:
        """The label of each passage in a block, whose left document faces the documents `faced`."""
        encoded = self.label_of(right, label, tags)
        found = usable_segments(self.campaign, right)
        if foreign := [key for key, segment in found.items() if segment.document_id not in faced]:
            raise Refused(
                f"The segment {foreign[0]!r} is not on the right of this document.", code="foreign_segment"
            )
        answer_segments.store(self.campaign, {key: segment.pk for key, segment in found.items()})
        return encoded

    def label_of(self, right: Any, label: Any, tags: Any) -> str:
        """What `encode_block` would return. The segments are not checked, and nothing is written."""
        if not (_is_texts(right) and _is_texts(tags)):
            raise Refused("A block's right side and its tags must be lists of texts.")
        if len(right) > MAX_RIGHT:
            raise Refused(f"A block has {len(right):,} segments on the right. The most is {MAX_RIGHT:,}.")
        tags = tag_lists.checked_choice(self.campaign, tags)
        if label is not None and label not in (self.grades if right else self.campaign.scale):
            raise Refused(
                f"A block cannot have the label {label!r}. Choose one of: {', '.join(self.grades)}."
            )
        digest = answer_segments.digest(set(right))
        grade = (label or self.default_grade) if right else ""
        return json.dumps([grade, tags, digest], ensure_ascii=False)

    def decode_all(self, labels: Collection[str]) -> dict[str, Any]:
        parts = {label: json.loads(label) for label in labels}
        named = answer_segments.read(self.campaign, {digest for *_, digest in parts.values()})
        return {
            label: {"right": named[digest], "label": grade or None, "tags": tags}
            for label, (grade, tags, digest) in parts.items()
        }

    def is_valid(self, label: str) -> bool:
        answer = self.decode(label)
        is_whole = json.loads(label)[2] == answer_segments.digest(answer["right"])
        return is_whole and answer["label"] in (self.grades if answer["right"] else [None])

    def segments_in(self, answer: Any) -> list[str]:
        return answer["right"] if isinstance(answer, dict) else []  # an exported row has a grade alone

    def digest_in(self, label: str) -> str:
        return json.loads(label)[2]

    def check_example(self, number: int, example: dict[str, Any]) -> None:
        Pairs(self.campaign).check_example(number, example)

    # Counts and agreement

    @property
    def summary_scheme(self) -> Scheme:
        return self.campaign.scheme

    @property
    def label_scheme(self) -> Scheme:
        return Scheme()

    def summary_label(self, label: str) -> str:
        return json.loads(label)[0] or self.campaign.scale[0]

    def measure_agreement(self, names: Mapping[str, str], *, by_band: bool) -> dict[str, Any]:
        """Suggestions raise agreement by themselves, so passages where anyone saw one are also measured
        apart.
        """
        columns = (
            "pair_id",
            "annotator__username",
            "blind_label",
            "block_part__block",
            "block_part__suggestion",
        )
        rows = list(self.blind_assignments().values_list(*columns))
        answers = self.decode_all({row[2] for row in rows})
        passages = defaultdict(list)
        for pair, name, label, block, _ in rows:
            passages[names.get(name, name), label, block or -pair].append(str(pair))
        work = defaultdict(list)
        for (name, label, _), left in passages.items():
            answer = answers[label]
            work[name].append(
                Block(tuple(left), tuple(answer["right"]), answer["label"], tuple(answer["tags"]))
            )
        given = Counter(str(row[0]) for row in rows)
        suggested = {str(row[0]) for row in rows if row[4] in (Suggestion.ACCEPTED, Suggestion.CHANGED)}
        shown = Counter(row[4] for row in rows)
        pairs = block_pairs(work)

        def part(only: set[str]) -> dict[str, Any]:
            n = sum(given[passage] > 1 for passage in only)
            return {
                "n": n,
                "pairs": pairs if len(only) == len(given) else block_pairs(work, only=only) if n else [],
            }

        return {
            "task": NAME,
            "annotators": sorted(work),
            "items": len(given),
            "judgments": len(rows),
            **part(set(given)),
            "with_suggestions": part(suggested),
            "without_suggestions": part(set(given) - suggested),
            "suggestions": {"accepted": shown[Suggestion.ACCEPTED], "changed": shown[Suggestion.CHANGED]},
        }

    def agreement_text(self, report: dict[str, Any]) -> str:
        parts = {"With suggestions": report["with_suggestions"], "Without": report["without_suggestions"]}
        text = block_pairs_text(report["pairs"])
        if all(part["n"] for part in parts.values()):
            return "\n\n".join(
                [text, *(f"{title}\n{block_pairs_text(p['pairs'])}" for title, p in parts.items())]
            )
        return (
            f"{text}\n\nSuggestions were shown, which raises agreement."
            if parts["With suggestions"]["n"]
            else text
        )

    # Exports and evaluations

    def answer_lines(self, answer: Any) -> list[str]:
        """In the changes between releases, an answer also names the other passages of its block."""
        if isinstance(answer, str):
            return Pairs(self.campaign).answer_lines(answer)
        others = answer.get("with")
        return [self.answer_in_words(answer), *([f"In a block with {', '.join(others)}"] if others else [])]

    def answer_in_words(self, answer: Any) -> str:
        about = ", ".join(filter(None, [(answer["label"] or "").replace("_", " "), *answer["tags"]]))
        return (", ".join(answer["right"]) or "No counterpart") + (f" ({about})" if about else "")

    def study_facts(self, gold: Iterable[tuple[Any, int]]) -> dict[str, Any]:
        own = self.campaign.corpus.documents.exclude(language="").values_list("pk", "language")
        facts = {name: self.options[name] for name in ("left", "suggestion_share")}
        languages = {self.document_names[pk]: language for pk, language in own}
        return {"blocks": {**facts, "sides": self.sides_by_name, "languages": languages}}

    def add_gold(self, reference: "Reference", a: str, b: str | None, answer: Any) -> None:
        aligned = self.campaign.aligned_labels
        reference.labels = ["not aligned", *aligned]
        reference.settled.add(a)
        reference.faces[a] = self._faced_by_passage[a]
        grade = aligned.index(answer["label"]) + 1 if answer["label"] in aligned else 0
        reference.pairs |= {(a, right): grade for right in answer["right"]}

    @cached_property
    def _faced_by_passage(self) -> dict[str, frozenset[str]]:
        faced = {left: frozenset(names) for left, names in self.faced_names.items()}
        left = self.campaign.corpus.segments.filter(document__in=self.campaign.stretches.values("document"))
        return {key: faced[document] for key, document in left.values_list("key", "document")}

    def evaluation_options(self, kind: str) -> dict[str, Any]:
        left = self.options["left"]
        return {"source": left} if left and kind == Evaluation.Kind.SLIDES else {}


def of(campaign: Campaign) -> Documents:
    """The campaign's task, for what only this type has."""
    if campaign.task != NAME:
        raise Conflict(f"The campaign {campaign.name} labels {campaign.task}, so it has no blocks.")
    return Documents(campaign)


def facing(corpus_id: int, left: str) -> list[FacingDocuments]:
    """Documents are named by their row ids."""
    in_use = Document.objects.filter(Exists(Segment.objects.active().filter(document=OuterRef("pk"))))
    rows = in_use.filter(corpus=corpus_id).order_by("pk").values_list("pk", "group", "modality")
    records = [Record("", "", str(pk), group, modality) for pk, group, modality in rows]
    if left and not {left} < {record.modality for record in records}:
        return []
    return facing_documents(records, left or None)


def change(
    *, campaign: Campaign, actor: User | None, tags: Sequence[str] = (), suggestion_share: float | None = None
) -> Campaign:
    """Tags are only ever added, so that every stored label keeps its meaning."""
    with locked(campaign) as campaign:
        old = of(campaign).options
        new: dict[str, Any] = {"tags": tag_lists.checked_names([*old["tags"], *tags])}
        if suggestion_share is not None:
            new["suggestion_share"] = checked_share(suggestion_share)
        campaign.task_options = old | new
        campaign.save(update_fields=["task_options"])
        for name in (name for name in new if new[name] != old[name]):
            actions.record(
                actor, campaign.corpus_id, f"In {campaign.name}, set {name.replace('_', ' ')} to {new[name]}"
            )
    return campaign


def checked_share(share: float) -> float:
    if not 0 <= share <= 1:
        raise Refused(f"The share of documents with suggestions is {share}. Choose a number from 0 to 1.")
    return share


def usable_segments(campaign: Campaign, segment_ids: Sequence[str]) -> dict[str, Segment]:
    """These segments by id, in the order given. One that is unknown or out of use is refused."""
    stored = Segment.objects.filter(corpus=campaign.corpus_id).only("key", "state", "document", "position")
    found = {one.key: one for chunk in chunks(set(segment_ids)) for one in stored.filter(key__in=chunk)}
    for key in segment_ids:
        if key not in found:
            raise Refused(f"The corpus has no segment {key[:200]!r}.", code="foreign_segment")
        if found[key].state != Segment.State.ACTIVE:
            raise Refused(
                f"The segment {key!r} has been {found[key].state}. Align what the document has now.",
                code="segment_not_in_use",
            )
    return {key: found[key] for key in segment_ids}


def _is_texts(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(
        isinstance(item, str) and "\0" not in item for item in value
    )
