"""Load the demo through the real importer, scorer and queue. A load that was cut short goes on next time."""

import uuid
from collections.abc import Callable

from django.conf import settings
from django.db import transaction

from annotation.demo_labels import ANNOTATORS, NewsLabels
from annotation.models import Campaign, Corpus, Job, Role, Run, User
from annotation.services import campaigns, corpora, imports, jobs, judgments, people, queue, runs

CORPUS, CAMPAIGN = "demo-news", "demo-pilot"
_DESCRIPTION = (
    "An invented story about a whale in a harbour, in articles and broadcasts. Its labels are model-labelled."
)
# The first annotator is ahead, so a visitor's first labels complete some pairs.
_LABELLED = dict(zip(ANNOTATORS, (330, 300), strict=True))


def load(say: Callable[[str], object] = lambda message: None) -> None:
    if Campaign.objects.filter(name=CAMPAIGN).exists():
        return
    say("Loading the demo.")
    folder = settings.FIXTURES / "demo"
    corpus = Corpus.objects.filter(name=CORPUS).first() or corpora.create(
        name=CORPUS, description=_DESCRIPTION
    )
    imports.import_paths(corpus=corpus, paths=[folder / "news"])
    if not corpus.runs.filter(state=Run.State.READY).exists():
        runs.start(run=runs.prepare(corpus=corpus, per_segment=5), count_first=False)
        _finish_jobs(corpus)
    with transaction.atomic():
        guidelines = (folder / "guidelines.md").read_text(encoding="utf-8")
        campaign = campaigns.create(
            corpus=corpus, name=CAMPAIGN, run=runs.latest(corpus), guidelines=guidelines
        )
        readings = NewsLabels(folder)
        for name, count in _LABELLED.items():
            annotator = people.find_or_create(name, is_model=True)
            people.grant(user=annotator, corpus=corpus, role=Role.ANNOTATOR, actor=None)
            _label(campaign, annotator, readings, count)


def _label(campaign: Campaign, annotator: User, readings: NewsLabels, count: int) -> None:
    texts = dict(campaign.corpus.segments.values_list("pk", "text"))
    for held in queue.claim(campaign=campaign, annotator=annotator, count=count):
        left, right = (texts[side] for side in held.pair.sides)
        judgments.submit(
            campaign=campaign,
            annotator=annotator,
            pair_id=held.pair_id,
            request_id=uuid.uuid4(),
            label=readings.label(annotator.username, left, right),
            comment=readings.comment(annotator.username, left, right),
        )


def _finish_jobs(corpus: Corpus) -> None:
    """In this process, since no worker need be running yet."""
    while waiting := jobs.available().filter(corpus=corpus).first():
        jobs.execute(waiting.pk)
    jobs.wait(corpus.jobs.filter(state__in=Job.UNFINISHED))
