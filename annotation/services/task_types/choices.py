"""What the tasks share that ask about one segment, and take a list of choices as their answer."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, ClassVar, NamedTuple

from alignment_engine.agreement.sets import set_agreement
from alignment_engine.agreement.verdict import verdict
from alignment_engine.scales import BINARY
from annotation.errors import Refused
from annotation.models import Corpus, Scheme
from annotation.models.corpora import SegmentQuerySet
from annotation.models.schemes import MAX_CHOICES
from annotation.services.task_types.agreement_tables import text_table
from annotation.services.task_types.base import TaskType

Answer = frozenset[str]


class Setup(NamedTuple):
    """All that a new campaign of such a task needs."""

    task: str
    scheme: Scheme
    options: dict[str, Any]
    asked: SegmentQuerySet  # the segments that get a question


def check_modalities(corpus: Corpus, wanted: Sequence[str]) -> set[str]:
    """Refuse a modality that no document has, and return all that the corpus has."""
    present = set(corpus.documents.values_list("modality", flat=True).distinct())
    if unknown := set(wanted) - present:
        known = ", ".join(sorted(filter(None, present))) or "none"
        raise Refused(f"No document has the modality {min(unknown)!r}. The modalities are: {known}.")
    return present


class Choices(TaskType):
    sides = 1
    noun = "segment"
    agreement_template = "agreement/choices.html"
    choices_heading: ClassVar[str]  # above the agreement on each of `yes_or_no_questions`

    def widget_settings(self) -> dict[str, Any]:
        return {"several": self.options.get("several", True)}

    def checked_list(self, answer: Any, of_what: str) -> list[str]:
        """The answer's choices, sorted and each once."""
        if not isinstance(answer, list) or not all(isinstance(item, str) for item in answer):
            raise Refused(f"In {self.campaign.name}, a label is a list of {of_what}.")
        chosen = sorted(set(answer))
        if len(chosen) > MAX_CHOICES:
            raise Refused(f"The label lists {len(chosen):,} choices. Choose at most {MAX_CHOICES}.")
        return chosen

    @property
    def summary_scheme(self) -> Scheme:
        """An answer counts as aligned unless it is empty."""
        return Scheme.of_scale(BINARY)

    @property
    def label_scheme(self) -> Scheme:
        return Scheme()

    @abstractmethod
    def yes_or_no_questions(self) -> dict[str, Callable[[Answer], bool]]:
        """What else to measure agreement on, beside the whole answer."""

    def whole_answer_agreement(self, items: Sequence[dict[str, Answer]]) -> dict[str, Any]:
        """The statistics of the team and of its pairs, given each segment's answers by annotator."""
        return set_agreement(items)

    def measure_agreement(self, names: Mapping[str, str], *, by_band: bool) -> dict[str, Any]:
        labels = [given for _, given in self.blind_labels(names)]
        answers = self.decode_all({label for given in labels for label in given.values()})
        items = [{name: frozenset(answers[label]) for name, label in given.items()} for given in labels]
        shared = [item for item in items if len(item) > 1]
        choices = []
        for choice, holds in self.yes_or_no_questions().items():
            replies = [{name: holds(answer) for name, answer in item.items()} for item in shared]
            team = set_agreement(replies, by_pair=False)
            figures = {key: team[key] for key in ("raw_agreement", "fleiss_kappa", "alpha_nominal")}
            choices.append({"choice": choice, "chosen": sum(sum(r.values()) for r in replies), **figures})
        compared = [both for item in shared for both in combinations(item.values(), 2)]
        partly = sum(a == b or not a.isdisjoint(b) for a, b in compared)
        topics = set(self.campaign.scheme.names)
        confused = Counter(tuple(sorted((x, y))) for a, b in compared for x in topics & a - b for y in b - a)
        return {
            "task": self.campaign.task,
            "items": len(items),
            "judgments": sum(map(len, items)),
            **self.whole_answer_agreement(items),
            "partial_agreement": partly / len(compared) if compared else None,
            "choices": choices,
            "confused": [
                {"topics": list(topics), "count": count}
                for topics, count in sorted(confused.items(), key=lambda entry: (-entry[1], entry[0]))[:10]
            ],
        }

    @abstractmethod
    def describe_answers(self) -> str:
        """What a label is, for the reader of a data set."""

    @abstractmethod
    def count_answers(self, gold: Iterable[tuple[list[str], int]]) -> dict[str, int]:
        """The rows of the report's table of the gold."""

    def study_facts(self, gold: Iterable[tuple[Any, int]]) -> dict[str, Any]:
        about = {"description": self.describe_answers(), "are_segments": self.chooses_segments}
        return {"choices": {**about, "counts": self.count_answers(gold)}}

    def agreement_text(self, report: dict[str, Any]) -> str:
        if not report["n"]:
            return report["alpha_nominal"]["reason"]
        team = [["Raw agreement", report["raw_agreement"]], ["Fleiss's kappa", report["fleiss_kappa"]]]
        team.append(["Krippendorff's alpha", report["alpha_nominal"]])
        pairs = [[" and ".join(row["annotators"]), row["n"], row["kappa"]] for row in report["pairs"]]
        choices = [[row["choice"], row["chosen"], row["fleiss_kappa"]] for row in report["choices"]]
        return "\n\n".join(
            [
                verdict(report, "segments").text,
                f"{report['n']:,} segments have two answers or more. Answers agree when they list the same "
                f"{report['task']}, and {report['partial_agreement']:.0%} agree at least in part.",
                text_table(["Team", "Value (95% interval)"], team),
                text_table(["Annotators", "Segments", "Cohen's kappa"], pairs),
                text_table(["Choice", "Chosen", "Fleiss's kappa"], choices),
            ]
        )
