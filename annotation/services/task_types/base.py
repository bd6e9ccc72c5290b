"""What every task type must say about its questions and answers.

An *answer* is a JSON value, as the API and exports give it. A *label* is the text that is stored for it.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from enum import StrEnum
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

from django.db.models import OuterRef, QuerySet, Subquery

from annotation.errors import Refused
from annotation.models import Assignment, Campaign, Judgment, Pair, Scheme
from annotation.models.corpora import SegmentQuerySet
from annotation.services.db.bulk import chunks

if TYPE_CHECKING:
    from alignment_engine.evaluation.reference import Reference

RatedPair = tuple[int | None, dict[str, str]]  # a pair's band, and its labels by annotator


class Feature(StrEnum):
    """A part of the product that only some types can use, in the words of its refusal."""

    ORDERING = "adaptive order, audits or recall"
    SIDE_BY_SIDE = "document view"
    READER = "reader"
    COMPARISON = "pairs to feed or compare"
    IMPORT = "import of pairs"


class TaskType(ABC):
    """One campaign's task."""

    sides: ClassVar[int]  # how many segments a question is about
    noun: ClassVar[str] = "pair"  # what pages call a question
    widget: ClassVar[str]  # in frontend/static/js/answers/ and frontend/templates/answers/
    agreement_template: ClassVar[str]
    settings_template: ClassVar[str] = ""  # a further section of the campaign's settings
    default_guidelines: ClassVar[str] = ""
    features: ClassVar[frozenset[Feature]] = frozenset()
    evaluations: ClassVar[tuple[str, ...]]  # the kinds that its gold can score
    dataset_formats: ClassVar[tuple[str, ...] | None] = None  # None: all that its gold can fill
    chooses_segments: ClassVar[bool] = False  # an answer is a list of their ids
    has_blocks: ClassVar[bool] = False  # its gold is blocks, which some formats need

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    def require(self, feature: Feature, refusal: type[Refused] = Refused) -> None:
        if reason := self.why_not(feature):
            raise refusal(reason)

    def why_not(self, feature: Feature) -> str:
        """Why this campaign lacks a feature, or nothing if it has it."""
        if feature in self.features:
            return ""
        return f"The campaign {self.campaign.name} labels {self.campaign.task}, so it has no {feature}."

    def require_alignment(self, what: str) -> None:
        """Refuse `what`, unless the gold says which pairs are aligned."""
        if reason := self.why_no_alignment(what):
            raise Refused(reason)

    def why_no_alignment(self, what: str) -> str:
        if self.summary_scheme.aligned_labels:
            return ""
        return (
            f"No label of {self.campaign.name} counts as aligned, so it has no {what}. "
            "Choose the aligned labels in its settings."
        )

    @property
    def queue_warning(self) -> str:
        return ""

    @property
    def options(self) -> dict[str, Any]:
        """What was chosen when the campaign opened."""
        return self.campaign.task_options

    @property
    @abstractmethod
    def default_question(self) -> str: ...

    @property
    def question(self) -> str:
        """What annotators are asked about each pair or segment."""
        return self.campaign.scheme.question or self.default_question

    @property
    def has_fixed_sides(self) -> bool:
        """Whether a pair's label depends on which text is on the left."""
        return False

    @property
    def no_source(self) -> str:
        """The words for the empty answer, where a campaign can choose them."""
        return ""

    def widget_settings(self) -> dict[str, Any]:
        """What the widget's template and script are given."""
        return {}

    # Growing

    def asked(self) -> SegmentQuerySet | None:
        """The segments that should each have a question by now. None where a run or a list gives pairs."""
        return None

    def outdated(self) -> list[int]:
        """The row ids of gold questions whose answer could not consider all that their group has now."""
        return []

    def answered_before(self, arrivals: Mapping[int, datetime]) -> list[int]:
        """The gold questions that nobody has answered or ruled on since the time given for their document."""
        found = []
        for chunk in chunks(arrivals):
            judged = Judgment.objects.filter(assignment__pair=OuterRef("pk"), assignment__seat__isnull=False)
            rows = self.campaign.gold_pairs.filter(segment_a__document__in=chunk, is_withdrawn=False)
            for pk, document, first_gold, *times in rows.values_list(
                "pk",
                "segment_a__document",
                "first_gold",
                "adjudication__created",
                Subquery(judged.order_by("-created").values("created")[:1]),
            ):
                if max(filter(None, times), default=first_gold) < arrivals[document]:
                    found.append(pk)
        return found

    def began(self) -> datetime:
        """No answer is older than this."""
        others = (type(self)(merged).began() for merged in self.campaign.merged.all())
        return min([self.campaign.created, *others])

    def outdated_warning(self) -> str:
        """For whoever reads the gold."""
        if not (count := len(self.outdated())):
            return ""
        return (
            f"In {self.campaign.name}, {count:,} of the gold answers came before their group gained text. "
            "They say nothing about that text: a missing link to it is unjudged, not a negative."
        )

    def take_options(self, other: Campaign) -> None:
        """Make room for the answers of another campaign of this type, or refuse. It saves nothing."""
        if other.scale != self.campaign.scale:
            self.refuse_merge(other, "labels")
        if type(self)(other).question != self.question:
            raise Refused(
                f"{other.name} and {self.campaign.name} word their question differently. If they ask the "
                "same thing, give both one wording, and merge again."
            )

    def refuse_merge(self, other: Campaign, what: str) -> NoReturn:
        raise Refused(
            f"{other.name} and {self.campaign.name} have different {what}, so their answers do not mean the "
            "same and cannot be merged."
        )

    # Answers

    @abstractmethod
    def encode(self, pair: Pair, answer: Any) -> str:
        """Check an answer and return its label. Two answers agree exactly when their labels are equal."""

    @abstractmethod
    def decode_all(self, labels: Collection[str]) -> dict[str, Any]:
        """The answer behind each of these labels."""

    def decode(self, label: str) -> Any:
        """The answer behind a label, or None where no label was given."""
        return self.decode_all([label])[label] if label else None

    @abstractmethod
    def is_valid(self, label: str) -> bool:
        """Whether `encode` could have returned this."""

    def segments_in(self, answer: Any) -> list[str]:
        """The ids of the segments that an answer names."""
        return []

    def digest_in(self, label: str) -> str:
        """The part of a label under which its `AnswerSegment` rows are stored, if it has any."""
        return ""

    def check_example(self, number: int, example: dict[str, Any]) -> None:  # noqa: B027
        """Refuse a worked example of the guidelines that does not fit the task."""

    # Counts and agreement

    @property
    @abstractmethod
    def summary_scheme(self) -> Scheme:
        """The labels under which gold is counted."""

    @property
    def label_scheme(self) -> Scheme:
        """The stored labels themselves. There are none where an answer is more than a grade."""
        return self.campaign.scheme

    @property
    def has_labels(self) -> bool:
        """Whether an answer has one label of the campaign's scheme."""
        return self.campaign.scheme.is_ordered or bool(self.label_scheme.labels)

    @abstractmethod
    def summary_label(self, label: str) -> str:
        """The label of `summary_scheme` that a stored one is counted under."""

    @abstractmethod
    def measure_agreement(self, names: Mapping[str, str], *, by_band: bool) -> dict[str, Any]:
        """Agreement on `blind_assignments`. `names` has pseudonyms for any annotators that need one."""

    def blind_assignments(self) -> QuerySet[Assignment]:
        """The counted labels whose authors gave one before they saw any other, pair by pair."""
        counted = Assignment.objects.counted().filter(campaign=self.campaign)
        return counted.exclude(blind_label="").order_by("pair_id")

    def blind_labels(self, names: Mapping[str, str]) -> Iterator[RatedPair]:
        rows = self.blind_assignments().values_list(
            "pair_id", "pair__band", "annotator__username", "blind_label"
        )
        for (_, band), labels in groupby(rows.iterator(chunk_size=5000), itemgetter(0, 1)):
            yield band, {names.get(name, name): label for _, _, name, label in labels}

    def has_all_measures(self, report: dict[str, Any]) -> bool:
        """False for a stored report from a version that measured less."""
        return True

    @abstractmethod
    def agreement_text(self, report: dict[str, Any]) -> str:
        """The result of `measure_agreement`, for a terminal."""

    # Exports

    @abstractmethod
    def answer_lines(self, answer: Any) -> list[str]:
        """An answer in words, for a cell of a table."""

    def answer_in_words(self, answer: Any) -> str:
        """An answer on one line, with ids for the segments that it names."""
        return (", ".join(answer) or "None") if isinstance(answer, list) else self.answer_lines(answer)[0]

    def study_facts(self, gold: Iterable[tuple[Any, int]]) -> dict[str, Any]:
        """What this type adds to the facts of a report or data set, given each gold answer and its count."""
        return {}

    # Evaluations

    @abstractmethod
    def add_gold(self, reference: "Reference", a: str, b: str | None, answer: Any) -> None:
        """Enter one gold answer, on the segments with these ids, in what methods are scored against."""

    def evaluation_options(self, kind: str) -> dict[str, Any]:
        """The options of an evaluation that follow from the campaign."""
        return {}
