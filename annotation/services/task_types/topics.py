"""For each segment, choose its sub-topics from the campaign's list."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from alignment_engine.scales import BINARY
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, Evaluation, Pair, Scheme, User
from annotation.models.corpora import SegmentQuerySet
from annotation.services import actions
from annotation.services.db.locks import locked
from annotation.services.task_types.choices import Answer, Choices, Setup, check_modalities

if TYPE_CHECKING:
    from alignment_engine.evaluation.reference import Reference

NAME = "topics"


class Topics(Choices):
    widget = "topics"
    choices_heading = "Each topic, as yes or no"
    settings_template = "task_types/topics_settings.html"
    evaluations = (Evaluation.Kind.CLUSTERING,)
    dataset_formats = ("huggingface", "report")
    default_guidelines = (
        "Choose the sub-topic that each segment is mainly about. Its neighbours are shown only to help you "
        "understand it. If no sub-topic fits, skip the segment and say why in a comment."
    )

    @property
    def options(self) -> dict[str, Any]:
        return {"topics": listed(self.campaign), **self.campaign.task_options}

    @property
    def default_question(self) -> str:
        return f"Which sub-topic{'s' if self.options['several'] else ''} is this about?"

    def asked(self) -> SegmentQuerySet:
        return _asked(self.campaign.corpus, self.options.get("modalities", ()), self.options.get("group"))

    def take_options(self, other: Campaign) -> None:
        """It gets the topics of both, and asks about the segments of both."""
        own, theirs = self.campaign.task_options, other.task_options
        if own["several"] != theirs["several"]:
            self.refuse_merge(other, "rules on several topics per segment")
        names = list(dict.fromkeys(listed(self.campaign) + listed(other)))
        described = other.scheme.with_labels_of(Scheme.of_topics(names))
        self.campaign.scheme = self.campaign.scheme.with_labels_of(described)
        super().take_options(other)
        modalities = (
            {*own["modalities"], *theirs["modalities"]} if "modalities" in own.keys() & theirs else ()
        )
        group = own.get("group") if own.get("group") == theirs.get("group") else None
        self.campaign.task_options = _options(own["several"], sorted(modalities), group)

    def encode(self, pair: Pair, answer: Any) -> str:
        chosen, known, several = (
            self.checked_list(answer, "topics"),
            listed(self.campaign),
            self.options["several"],
        )
        if unknown := set(chosen) - set(known):
            raise Refused(f"Unknown topic {min(unknown)!r}. Choose from: {', '.join(known)}.")
        if not chosen or (len(chosen) > 1 and not several):
            raise Refused(f"Choose {'at least' if several else 'exactly'} one topic, or skip the segment.")
        return json.dumps(chosen, ensure_ascii=False)

    def decode_all(self, labels: Collection[str]) -> dict[str, Any]:
        return {label: json.loads(label) for label in labels}

    def is_valid(self, label: str) -> bool:
        return label.startswith("[") and set(json.loads(label)) <= set(listed(self.campaign))

    def summary_label(self, label: str) -> str:
        return BINARY[True]  # no answer is empty

    def yes_or_no_questions(self) -> dict[str, Callable[[Answer], bool]]:
        return {topic: frozenset([topic]).issubset for topic in listed(self.campaign)}

    def answer_lines(self, answer: Any) -> list[str]:
        return answer

    def describe_answers(self) -> str:
        return f"Each label lists one segment's sub-topics, from: {', '.join(listed(self.campaign))}."

    def count_answers(self, gold: Iterable[tuple[list[str], int]]) -> dict[str, int]:
        counts = dict.fromkeys(listed(self.campaign), 0)
        for answer, count in gold:
            for topic in answer:
                counts[topic] += count
        return counts

    def add_gold(self, reference: "Reference", a: str, b: str | None, answer: Any) -> None:
        reference.topics[a] = answer


def setup(
    corpus: Corpus,
    topics: Sequence[str],
    several: bool = True,
    modalities: Sequence[str] = (),
    group: str | None = None,
) -> Setup:
    """Ask for the sub-topics of each segment, or of those in some `modalities` or in one `group`."""
    check_modalities(corpus, modalities)
    asked = _asked(corpus, modalities, group)
    if not asked.exists():
        raise Refused(
            f"The corpus {corpus.name} has no such segments. Import some, or check the group's name."
        )
    return Setup(NAME, Scheme.of_topics(topics), _options(several, modalities, group), asked)


def _options(several: bool, modalities: Sequence[str], group: str | None) -> dict[str, Any]:
    options = {"several": several, "modalities": list(modalities) or None, "group": group}
    return {name: value for name, value in options.items() if value is not None}


def _asked(corpus: Corpus, modalities: Sequence[str], group: str | None) -> SegmentQuerySet:
    asked = corpus.segments.all().active()
    if modalities:
        asked = asked.filter(document__modality__in=modalities)
    return asked if group is None else asked.filter(document__group=group)


def listed(campaign: Campaign) -> list[str]:
    """The topics to choose from. A campaign of another type has none."""
    return campaign.scheme.names if campaign.task == NAME else []


def add(*, campaign: Campaign, topics: Sequence[str], actor: User | None) -> Campaign:
    """Topics are only ever added, so that every stored label keeps its meaning."""
    if campaign.task != NAME:
        raise Conflict(f"The campaign {campaign.name} labels {campaign.task}, so it has no topics.")
    with locked(campaign) as campaign:
        known = listed(campaign)
        if new := [name for name in dict.fromkeys(map(str.strip, topics)) if name and name not in known]:
            campaign.scheme = campaign.scheme.with_labels_of(Scheme.of_topics([*known, *new]))
            campaign.save(update_fields=["scheme_json"])
            campaign.version += 1
            actions.record(
                actor, campaign.corpus_id, f"In {campaign.name}, added the topics {', '.join(new)}"
            )
    return campaign
