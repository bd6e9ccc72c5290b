"""The default task: give two segments one label, such as a grade of how similar they are."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from alignment_engine.agreement.report import Pattern, agreement_report
from alignment_engine.agreement.terminal import report_text
from alignment_engine.agreement.wording import MEANINGS, in_words
from alignment_engine.candidates.bands import band_name
from alignment_engine.scales import DESCRIPTIONS
from annotation.errors import Refused
from annotation.models import Campaign, Evaluation, Pair, Scheme
from annotation.services.task_types import fixed_sides, mark_agreement, marks, tags
from annotation.services.task_types.base import Feature, TaskType

if TYPE_CHECKING:
    from alignment_engine.evaluation.reference import Reference

MAX_SMALL_TEAM = 10  # annotator pairs grow with its square, and each is resampled
_NEED_ALIGNMENT = (Feature.ORDERING, Feature.SIDE_BY_SIDE, Feature.READER)


class Pairs(TaskType):
    sides = 2
    widget = "scale"
    agreement_template = "agreement/graded.html"
    settings_template = "campaigns/marks_settings.html"
    features = frozenset(Feature)
    evaluations = (Evaluation.Kind.ALIGNMENT, Evaluation.Kind.SWEEP, Evaluation.Kind.SLIDES)

    @property
    def default_question(self) -> str:
        if set(self.campaign.scheme.names) <= set(DESCRIPTIONS):
            return "How much of their main information do these two texts share?"
        return "Which label fits these two texts?"

    @property
    def has_fixed_sides(self) -> bool:
        return fixed_sides.rule_of(self.campaign) is not None

    def why_not(self, feature: Feature) -> str:
        name = self.campaign.name
        if feature in _NEED_ALIGNMENT and (reason := self.why_no_alignment(feature)):
            return reason
        if feature == Feature.ORDERING and fixed_sides.scope_has_misfits(self.campaign):
            return (
                f"The run of {name} has pairs that do not fit its fixed sides, so it has no {feature}. "
                f"Use a cross-modality run over {self.options['left']} and one other modality."
            )
        if feature == Feature.SIDE_BY_SIDE and fixed_sides.rule_of(self.campaign) == fixed_sides.Rule.LISTED:
            return f"Only a list says which text is on the left in {name}, so it has no {feature}."
        return ""

    @property
    def queue_warning(self) -> str:
        if not fixed_sides.scope_has_misfits(self.campaign):
            return ""
        return (
            f"Candidates that have {self.options['left']} on both sides or on neither are passed over, so "
            "less work is left than is counted. A cross-modality run over two modalities has none."
        )

    def widget_settings(self) -> dict[str, Any]:
        return {
            "negative": self.campaign.scheme.negative,
            "hasFixedSides": self.has_fixed_sides,
            "tagKeys": tags.with_keys(self.campaign),
            "hasSpans": "spans" in marks.kinds(self.campaign),
            "maxSpans": marks.MAX_SPANS,
        }

    def take_options(self, other: Campaign) -> None:
        if set(other.scheme.names) != set(self.campaign.scheme.names):
            self.refuse_merge(other, "labels")
        if not fixed_sides.are_alike(other, self.campaign) or fixed_sides.any_differ(other, self.campaign):
            self.refuse_merge(other, "texts on the left")
        super().take_options(other)
        self.campaign.task_options = marks.with_options(
            self.campaign, tags.of(other), other.task_options.get("spans")
        )

    def encode(self, pair: Pair, answer: Any) -> str:
        if not self.is_valid(answer):
            raise Refused(
                f"Unknown label {answer!r}. Choose one of: {', '.join(self.campaign.scheme.names)}."
            )
        return answer

    def decode_all(self, labels: Collection[str]) -> dict[str, Any]:
        return {label: label for label in labels}

    def is_valid(self, label: str) -> bool:
        return label in self.campaign.scheme.names

    def check_example(self, number: int, example: dict[str, Any]) -> None:
        if not example.get("right"):
            raise Refused(f"Example {number} has only one text. Give both.")
        if not self.is_valid(example["label"]):
            raise Refused(
                f"Example {number} has the unknown label {example['label']!r}. "
                f"Choose one of: {', '.join(self.campaign.scheme.names)}."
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
        scheme = self.campaign.scheme
        scale = sorted(scheme.names, key=scheme.aligned_labels.__contains__)  # the aligned ones come last
        aligned_from = len(scale) - len(scheme.aligned_labels) if scheme.aligned_labels else None
        measure = partial(
            agreement_report, scale=scale, aligned_from=aligned_from, nominal=not scheme.is_ordered
        )
        grades = {label: grade for grade, label in enumerate(scale)}
        patterns: dict[int | None, Counter[Pattern]] = defaultdict(Counter)
        for band, labels in self.blind_labels(names):
            patterns[band][tuple(sorted((name, grades[label]) for name, label in labels.items()))] += 1
        whole = measure(sum(patterns.values(), Counter()))
        whole |= mark_agreement.measure(self, names)
        if not by_band:
            return whole
        by_pair = len(whole["annotators"]) <= MAX_SMALL_TEAM
        bands = [
            {
                "band": None if band is None else band_name(band),
                **measure(patterns[band], by_pair=by_pair),
            }
            for band in sorted(patterns, key=lambda band: 1 if band is None else -band)
        ]
        return {**whole, "bands": bands}

    def agreement_text(self, report: dict[str, Any]) -> str:
        lines = [report_text(report)]
        key = "alpha_ordinal" if self.campaign.scheme.is_ordered else "alpha_nominal"
        if report["bands"]:
            lines += ["", f"{MEANINGS[key].title}, per band"]
        for band in report["bands"]:
            lines.append(f"  {band['band'] or 'No band'}  {in_words(key, band[key])}")
        return "\n\n".join(["\n".join(lines), *mark_agreement.tables(report)])

    def answer_lines(self, answer: Any) -> list[str]:
        words = answer.replace("_", " ")
        return [words[:1].upper() + words[1:]]

    def study_facts(self, gold: Iterable[tuple[Any, int]]) -> dict[str, Any]:
        if not self.has_fixed_sides:
            return {}
        scheme = self.campaign.scheme
        left = fixed_sides.in_words(self.campaign)
        return {"fixed_sides": {"left": left, "left_name": scheme.left_name, "right_name": scheme.right_name}}

    def add_gold(self, reference: "Reference", a: str, b: str | None, answer: Any) -> None:
        if not self.campaign.scheme.is_ordered:  # no aligned label is higher than another
            reference.labels = ["not aligned", "aligned"]
            reference.pairs[a, b or a] = int(answer in self.campaign.aligned_labels)
            return
        if not reference.pairs:
            reference.labels = ["not aligned", *self.campaign.aligned_labels]
        reference.pairs[a, b or a] = reference.labels.index(answer) if answer in reference.labels else 0
