"""The demo's paper and slides, with campaigns of sources, of topics and of whole documents."""

from collections.abc import Mapping

from django.conf import settings
from django.db import transaction

from annotation.demo import annotators
from annotation.demo.labels import ANNOTATORS, talk_links, talk_topics
from annotation.models import Campaign, Corpus
from annotation.services.blocks.sent_blocks import SentBlock
from annotation.services.campaigns import campaigns
from annotation.services.corpora import corpora, segments
from annotation.services.importing import local_files
from annotation.services.task_types.sources import setup as sources_setup
from annotation.services.task_types.topics import setup as topics_setup

CORPUS, SOURCES, TOPICS, DOCUMENTS = "demo-talk", "demo-sources", "demo-topics", "demo-documents"
_DESCRIPTION = "An invented paper on bees, and its slides. Its labels are model-labelled."
# The first annotator is the more generous, and gives these passages a second topic.
_SECOND_TOPICS = {
    "We show that a cheap microphone": "results",
    "Why swarms matter": "problem",
    "What we heard": "results",
    "Where we go from here": "outlook",
}
_STRETCH_SIZE = 25  # the second annotator leaves the last stretch to a visitor
_LEFT_UNDONE = 5  # by the second annotator, so that a visitor has something to label


def load() -> None:
    if Campaign.objects.filter(name__in=[SOURCES, TOPICS]).exists():
        return
    folder = settings.FIXTURES / "demo"
    found = Corpus.objects.filter(name=CORPUS).first()
    corpus = found or corpora.create(name=CORPUS, description=_DESCRIPTION)
    for name in ("paper", "slides"):
        path = folder / "talk" / f"{name}.md"
        local_files.import_paths(corpus=corpus, paths=[path], options={"modality": name})
    local_files.import_paths(corpus=corpus, paths=[folder / "lecture" / "slides.pdf"])
    records = list(segments.records(corpus.segments.all().active().in_reading_order()).values())
    links, topics = talk_links(folder, records), talk_topics(folder, records)
    with transaction.atomic():
        by_sources = campaigns.create_on_segments(corpus=corpus, name=SOURCES, setup=sources_setup(corpus))
        setup = topics_setup(corpus, list(dict.fromkeys(topics.values())))
        by_topics = campaigns.create_on_segments(corpus=corpus, name=TOPICS, setup=setup)
        by_documents = campaigns.create_on_documents(
            corpus=corpus, name=DOCUMENTS, left="slides", tags=["reworded"], stretch_size=_STRETCH_SIZE
        )
        for name, is_generous in zip(ANNOTATORS, (True, False), strict=True):
            sources: dict[str, list[str]] = {r.segment_id: [] for r in records if r.modality == "slides"}
            for region, source, label in links:
                if is_generous or label != "nearly_similar":
                    sources[region].append(source)
            grades = {region: label for region, _, label in links}
            blocks = {
                key: SentBlock([key], right, grades[key] if right else None) for key, right in sources.items()
            }
            annotators.align(by_documents, name, by_documents.stretches.count() - (not is_generous), blocks)
            second = _SECOND_TOPICS.items() if is_generous else ()
            given = {
                r.segment_id: [topics[r.segment_id], *(topic for words, topic in second if words in r.text)]
                for r in records
            }
            for campaign, answers in ((by_sources, sources), (by_topics, given)):
                _label(campaign, name, answers, len(answers) - (0 if is_generous else _LEFT_UNDONE))


def _label(campaign: Campaign, name: str, answers: Mapping[str, list[str]], count: int) -> None:
    annotators.label(campaign, name, count, lambda segment, _: {"label": answers[segment.key]})
