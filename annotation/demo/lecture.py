"""The demo's recorded lecture and its slides, to be aligned by ear and eye. It has no labels yet."""

from django.conf import settings
from django.db import transaction

from annotation.demo import news
from annotation.models import Campaign, Corpus
from annotation.services.campaigns import campaigns
from annotation.services.corpora import corpora
from annotation.services.importing import local_files
from annotation.services.runs import runs

CORPUS, DOCUMENTS, PAIRS = "demo-lecture", "demo-lecture-documents", "demo-lecture-pairs"
_DESCRIPTION = "The talk on bees in a synthetic voice, with its slides. V plays a passage, and Z zooms."


def load() -> None:
    if Campaign.objects.filter(name__in=[DOCUMENTS, PAIRS]).exists():
        return
    folder = settings.FIXTURES / "demo"
    found = Corpus.objects.filter(name=CORPUS).first()
    corpus = found or corpora.create(name=CORPUS, description=_DESCRIPTION)
    paths = [*sorted((folder / "lecture").iterdir()), folder / "talk" / "slides.md"]
    local_files.import_paths(corpus=corpus, paths=paths)
    if not runs.ready(corpus).exists():
        runs.start(run=runs.prepare(corpus=corpus, threshold=0.1), count_first=False)
        news.finish_jobs(corpus)
    with transaction.atomic():
        campaigns.create(corpus=corpus, name=PAIRS, run=runs.latest(corpus), overlap=1)
        campaigns.create_on_documents(corpus=corpus, name=DOCUMENTS, left="speech", overlap=1)
