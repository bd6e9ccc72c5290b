"""The demo's news event, part of the way through a campaign."""

import json
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction

from annotation.demo import annotators
from annotation.demo.labels import ANNOTATORS, NewsLabels
from annotation.models import Campaign, Corpus, Evaluation, Job, Segment
from annotation.services.campaigns import campaigns, guidelines
from annotation.services.corpora import corpora
from annotation.services.evaluations import evaluations
from annotation.services.exports import releases
from annotation.services.importing import local_files
from annotation.services.jobs import jobs
from annotation.services.ordering import audits
from annotation.services.runs import runs

CORPUS, CAMPAIGN = "demo-news", "demo-pilot"
_DESCRIPTION = (
    "An invented story about a whale in a harbour, in articles and broadcasts. Its labels are model-labelled."
)
_PAIRS_BEFORE_AUDIT, _AUDIT_SIZE = 150, 100
_EXTRA_PAIRS = 30  # the first annotator's lead, so that a visitor's first labels complete some pairs


def load() -> None:
    """Load the demo once. A load that was interrupted before its campaign existed goes on next time."""
    if Campaign.objects.filter(name=CAMPAIGN).exists():
        return
    folder = settings.FIXTURES / "demo"
    found = Corpus.objects.filter(name=CORPUS).first()
    corpus = found or corpora.create(name=CORPUS, description=_DESCRIPTION)
    local_files.import_paths(corpus=corpus, paths=[folder / "news"])
    if not runs.ready(corpus).exists():
        runs.start(run=runs.prepare(corpus=corpus, per_segment=5), count_first=False)
        finish_jobs(corpus)
    labels = NewsLabels(folder)
    with transaction.atomic():
        text = (folder / "guidelines.md").read_text(encoding="utf-8")
        campaign = campaigns.create(corpus=corpus, name=CAMPAIGN, run=runs.latest(corpus), guidelines=text)
        examples = json.loads((folder / "examples.json").read_text(encoding="utf-8"))
        guidelines.publish(campaign=campaign, examples=examples, actor=None)
        _label(campaign, labels, _PAIRS_BEFORE_AUDIT, ANNOTATORS)
        audits.start(campaign=campaign, size=_AUDIT_SIZE, seed=0, actor=None)
    finish_jobs(corpus)
    with transaction.atomic():
        _label(campaign, labels, 2 * _AUDIT_SIZE, ANNOTATORS)  # an audit supplies every other pair
        _label(campaign, labels, _EXTRA_PAIRS, ANNOTATORS[:1])
        # The server's worker does these two while the visitor signs up.
        releases.start(campaign=campaign, notes="The demo. Its labels are model-labelled.")
        evaluations.start(corpus=corpus, kind=Evaluation.Kind.SWEEP, options={}, campaign=campaign)


def _label(campaign: Campaign, labels: NewsLabels, count: int, names: tuple[str, ...]) -> None:
    def answer(name: str, left: Segment, right: Segment) -> dict[str, Any]:
        asked = (name, left.text, right.text)
        return {"label": labels.label(*asked), "comment": labels.comment(*asked)}

    for name in names:
        annotators.label(campaign, name, count, partial(answer, name))


def finish_jobs(corpus: Corpus) -> None:
    """Run the corpus's jobs in this process, since no worker may be running yet."""
    while waiting := jobs.available().filter(corpus=corpus).first():
        jobs.execute(waiting.pk)
    jobs.wait(corpus.jobs.filter(state__in=Job.UNFINISHED))
