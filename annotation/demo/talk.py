"""The demo's paper and slides, with a campaign of sources and one of topics."""

from collections.abc import Mapping

from django.conf import settings
from django.db import transaction

from annotation.demo import annotators
from annotation.demo.readings import ANNOTATORS, talk_links, talk_topics
from annotation.models import Campaign, Corpus
from annotation.services.importing import imports
from annotation.services.labelling import choices
from annotation.services.texts import corpora, segments

CORPUS, SOURCES, TOPICS = "demo-talk", "demo-sources", "demo-topics"
_DESCRIPTION = "An invented paper on bees, and its slides. Its labels are model-labelled."
# The first annotator is the more generous, and gives these passages a second topic.
_SECOND_TOPICS = {
    "We show that a cheap microphone": "results",
    "Why swarms matter": "problem",
    "What we heard": "results",
    "Where we go from here": "outlook",
}
_LEFT_UNDONE = 5  # by the second annotator, so that a visitor has something to label


def load() -> None:
    if Campaign.objects.filter(name__in=[SOURCES, TOPICS]).exists():
        return
    folder = settings.FIXTURES / "demo"
    corpus = Corpus.objects.filter(name=CORPUS).first() or corpora.create(
        name=CORPUS, description=_DESCRIPTION
    )
    for name in ("paper", "slides"):
        imports.import_paths(
            corpus=corpus, paths=[folder / "talk" / f"{name}.md"], options={"modality": name}
        )
    records = list(segments.records(corpus.segments.all().active().in_reading_order()).values())
    links, topics = talk_links(folder, records), talk_topics(folder, records)
    with transaction.atomic():
        by_sources = choices.open_sources(corpus=corpus, name=SOURCES)
        by_topics = choices.open_topics(
            corpus=corpus, name=TOPICS, topics=list(dict.fromkeys(topics.values()))
        )
        for name, is_generous in zip(ANNOTATORS, (True, False), strict=True):
            sources: dict[str, list[str]] = {r.segment_id: [] for r in records if r.modality == "slides"}
            for region, source, label in links:
                if is_generous or label != "nearly_similar":
                    sources[region].append(source)
            second = _SECOND_TOPICS.items() if is_generous else ()
            given = {
                r.segment_id: [topics[r.segment_id], *(topic for words, topic in second if words in r.text)]
                for r in records
            }
            for campaign, answers in ((by_sources, sources), (by_topics, given)):
                _label(campaign, name, answers, len(answers) - (0 if is_generous else _LEFT_UNDONE))


def _label(campaign: Campaign, name: str, answers: Mapping[str, list[str]], count: int) -> None:
    annotators.label(campaign, name, count, lambda segment, _: {"label": answers[segment.key]})
