"""The default task: grade how similar two segments are."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from alignment_engine.agreement.report import Pattern, agreement_report
from alignment_engine.agreement.wording import in_words, report_text
from alignment_engine.candidates.bands import band_name
from alignment_engine.scales import DESCRIPTIONS
from annotation.errors import Refused
from annotation.models import Evaluation, Pair, Scheme
from annotation.services.task_types.base import Feature, TaskType

if TYPE_CHECKING:
    from alignment_engine.evaluation.reference import Reference

MAX_SMALL_TEAM = 10  # annotator pairs grow with its square, and each is resampled


class Pairs(TaskType):
    sides = 2
    widget = "scale"
    agreement_template = "agreement/graded.html"
    features = frozenset(Feature)
    evaluations = (Evaluation.Kind.ALIGNMENT, Evaluation.Kind.SWEEP, Evaluation.Kind.SLIDES)

    @property
    def default_question(self) -> str:
        if set(self.campaign.scheme.names) <= set(DESCRIPTIONS):
            return "How much of their main information do these two texts share?"
        return "Which label fits these two texts?"

    def encode(self, pair: Pair, answer: Any) -> str:
        if not self.is_valid(answer):
            raise Refused(f"Unknown label {answer!r}. Choose one of: {', '.join(self.campaign.scale)}.")
        return answer

    def decode_all(self, labels: Collection[str]) -> dict[str, Any]:
        return {label: label for label in labels}

    def is_valid(self, label: str) -> bool:
        return label in self.campaign.scale

    def check_example(self, number: int, example: dict[str, Any]) -> None:
        if not example.get("right"):
            raise Refused(f"Example {number} has only one text. Give both.")
        if not self.is_valid(example["label"]):
            raise Refused(
                f"Example {number} has the unknown label {example['label']!r}. "
                f"Choose one of: {', '.join(self.campaign.scale)}."
            )

    @property
    def summary_scheme(self) -> Scheme:
        return self.campaign.scheme

    def summary_label(self, label: str) -> str:
        return label

    def measure_agreement(self, names: Mapping[str, str], *, by_band: bool) -> dict[str, Any]:
        """The engine's report, and under "bands" the same for each band from the top.

        Pairs with no score come last, as the band None. A large team's bands leave out the annotator pairs.
        """
        scale, aligned_from = self.campaign.scale, self.campaign.scheme.aligned_from
        grades = {label: grade for grade, label in enumerate(scale)}
        patterns: dict[int | None, Counter[Pattern]] = defaultdict(Counter)
        for band, labels in self.blind_labels(names):
            patterns[band][tuple(sorted((name, grades[label]) for name, label in labels.items()))] += 1
        whole = agreement_report(sum(patterns.values(), Counter()), scale, aligned_from)
        if not by_band:
            return whole
        by_pair = len(whole["annotators"]) <= MAX_SMALL_TEAM
        bands = [
            {
                "band": None if band is None else band_name(band),
                **agreement_report(patterns[band], scale, aligned_from, by_pair=by_pair),
            }
            for band in sorted(patterns, key=lambda band: 1 if band is None else -band)
        ]
        return {**whole, "bands": bands}

    def agreement_text(self, report: dict[str, Any]) -> str:
        lines = [report_text(report)]
        if report["bands"]:
            lines += ["", "Krippendorff's alpha, ordinal, per band"]
        for band in report["bands"]:
            lines.append(f"  {band['band'] or 'No band'}  {in_words('alpha_ordinal', band['alpha_ordinal'])}")
        return "\n".join(lines)

    def answer_lines(self, answer: Any) -> list[str]:
        words = answer.replace("_", " ")
        return [words[:1].upper() + words[1:]]

    def add_gold(self, reference: "Reference", a: str, b: str | None, answer: Any) -> None:
        if not reference.pairs:
            reference.labels = ["not aligned", *self.campaign.aligned_labels]
        reference.pairs[a, b or a] = reference.labels.index(answer) if answer in reference.labels else 0
