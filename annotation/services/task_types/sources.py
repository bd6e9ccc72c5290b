"""For each segment of one modality, such as a slide's region, choose the segments that it comes from."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from django.db.models import Exists, Max, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from alignment_engine.blocks import Block
from alignment_engine.scales import BINARY
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, Evaluation, Pair, Scheme, Segment
from annotation.models.corpora import SegmentQuerySet
from annotation.services.task_types import answer_segments
from annotation.services.task_types.agreement_tables import block_pairs, block_pairs_text
from annotation.services.task_types.choices import Answer, Choices, Setup, check_modalities

if TYPE_CHECKING:
    from alignment_engine.evaluation.reference import Reference

NAME = "sources"
DEFAULT_SOURCE = "slides"
NO_SOURCE = answer_segments.EMPTY  # the label of the empty answer, "not in the paper"


class Sources(Choices):
    widget = "sources"
    choices_heading = "With a source or not"
    evaluations = (Evaluation.Kind.ALIGNMENT, Evaluation.Kind.SWEEP, Evaluation.Kind.SLIDES)
    dataset_formats = ("huggingface", "qrels", "beir", "report")
    chooses_segments = True
    default_guidelines = (
        "For each region, choose the passages that its information comes from.\n\n"
        "- Choose several only when each adds something that the region says.\n"
        "- A shared topic is not enough: the passage must state or imply what the region says.\n"
        "- If no passage does, press 0."
    )

    @property
    def default_question(self) -> str:
        return "Which passages does this come from?"

    @property
    def no_source(self) -> str:
        return self.campaign.scheme.no_source or "Not in the paper"

    def asked(self) -> SegmentQuerySet:
        return _asked(self.campaign.corpus, self.options["source"], self.options["targets"])

    def outdated(self) -> list[int]:
        """Annotators are offered a document as soon as it is in their group."""
        in_use = Exists(Segment.objects.active().filter(document=OuterRef("pk")))
        documents = self.campaign.corpus.documents
        targets = documents.filter(in_use, modality__in=self.options["targets"])
        latest = dict(targets.values_list("group").annotate(at=Max(Coalesce("changed", "created"))))
        arrivals, began = {}, self.began()
        for pk, group, changed in documents.values_list("pk", "group", "changed"):
            if group in latest:
                arrivals[pk] = max(latest[group], changed or latest[group])
        return self.answered_before({pk: at for pk, at in arrivals.items() if at > began})

    def take_options(self, other: Campaign) -> None:
        super().take_options(other)
        if other.task_options != self.options:
            self.refuse_merge(other, "modalities to ask about or to choose from")

    def encode(self, pair: Pair, answer: Any) -> str:
        """An excluded or replaced segment is taken: the answer may have waited in a browser meanwhile."""
        chosen = self.checked_list(answer, 'segment ids, or [] for "not in the paper"')
        group = Segment.objects.values_list("document__group", flat=True).get(pk=pair.segment_a_id)
        row_ids = dict(_possible(self.campaign, group).filter(key__in=chosen).values_list("key", "pk"))
        if unknown := set(chosen) - set(row_ids):
            targets = " or ".join(self.options["targets"])
            raise Refused(
                f"{min(unknown)!r} cannot be a source. Choose {targets} segments of the same group."
            )
        return answer_segments.store(self.campaign, row_ids)

    def decode_all(self, labels: Collection[str]) -> dict[str, Any]:
        return {label: sorted(ids) for label, ids in answer_segments.read(self.campaign, labels).items()}

    def is_valid(self, label: str) -> bool:
        return label == answer_segments.digest(self.decode(label))

    def segments_in(self, answer: Any) -> list[str]:
        return answer

    def digest_in(self, label: str) -> str:
        return label

    def summary_label(self, label: str) -> str:
        return BINARY[label != NO_SOURCE]

    def yes_or_no_questions(self) -> dict[str, Callable[[Answer], bool]]:
        return {"Has a source": bool}

    def whole_answer_agreement(self, items: Sequence[dict[str, Answer]]) -> dict[str, Any]:
        """A segment and its sources are a block, so sharing some of the sources earns credit."""
        work = defaultdict(list)
        for number, item in enumerate(items):
            for annotator, answer in item.items():
                work[annotator].append(Block((str(number),), tuple(answer)))
        report = super().whole_answer_agreement(items)
        both = zip(report["pairs"], block_pairs(work, graded=False), strict=True)
        return report | {"pairs": [as_sets | as_blocks for as_sets, as_blocks in both]}

    def has_all_measures(self, report: dict[str, Any]) -> bool:
        return all("link_f1" in pair for pair in report["pairs"])

    def agreement_text(self, report: dict[str, Any]) -> str:
        text = super().agreement_text(report)
        return f"{text}\n\n{block_pairs_text(report['pairs'])}" if report["n"] else text

    def answer_lines(self, answer: Any) -> list[str]:
        chosen = Segment.objects.filter(corpus=self.campaign.corpus_id, key__in=answer).in_reading_order()
        return list(chosen.values_list("text", flat=True)) or ["No source"]

    def describe_answers(self) -> str:
        targets = " or ".join(self.options["targets"])
        return (
            f"Each label lists the ids of the {targets} segments that one segment comes from. "
            "An empty list means that it has no source."
        )

    def count_answers(self, gold: Iterable[tuple[list[str], int]]) -> dict[str, int]:
        counts = [0, 0, 0]
        for answer, count in gold:
            counts[min(len(answer), 2)] += count
        return dict(zip(("No source", "One source", "Several sources"), counts, strict=True))

    def add_gold(self, reference: "Reference", a: str, b: str | None, answer: Any) -> None:
        reference.settled.add(a)
        reference.pairs |= {(a, source): 1 for source in answer}

    def evaluation_options(self, kind: str) -> dict[str, Any]:
        return {"source": self.options["source"]} if kind == Evaluation.Kind.SLIDES else {}


def setup(corpus: Corpus, source: str = DEFAULT_SOURCE, targets: Sequence[str] = ()) -> Setup:
    """Ask for the sources of each `source` segment, among the `targets`: by default every other modality."""
    present = check_modalities(corpus, [source, *targets])
    targets = sorted(set(targets) or present - {source})
    if not targets or source in targets:
        raise Refused(
            f"The sources of {source!r} must be of another modality. Import a paper, or choose others."
        )
    asked = _asked(corpus, source, targets)
    if not asked.exists():
        raise Refused(f"No group holds both {source} and {' or '.join(targets)}. Import them into one group.")
    return Setup(NAME, Scheme(), {"source": source, "targets": targets}, asked)


def _asked(corpus: Corpus, source: str, targets: Sequence[str]) -> SegmentQuerySet:
    active = corpus.segments.all().active()
    groups = active.filter(document__modality__in=targets).values("document__group")
    return active.filter(document__modality=source, document__group__in=groups)


def offered(campaign: Campaign, group: str) -> QuerySet[Segment]:
    """The segments that an annotator chooses from, in reading order."""
    if campaign.task != NAME:
        raise Conflict(f"The campaign {campaign.name} labels {campaign.task}, so it offers no sources.")
    active = _possible(campaign, group).filter(state=Segment.State.ACTIVE)
    return active.order_by("document_id", "position", "pk")


def _possible(campaign: Campaign, group: str) -> QuerySet[Segment]:
    in_group = Segment.objects.filter(corpus=campaign.corpus_id, document__group=group)
    return in_group.filter(document__modality__in=campaign.task_options["targets"])
