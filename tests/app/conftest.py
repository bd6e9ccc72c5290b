"""A small labelled study, made through the real services."""

import uuid
from dataclasses import dataclass

import pytest

from annotation.models import Campaign, Corpus, Document, Pair, Segment, User
from annotation.services.accounts import people
from annotation.services.campaigns import campaigns
from annotation.services.corpora import corpora
from annotation.services.exports import releases
from annotation.services.jobs import jobs
from annotation.services.labelling import adjudication, judgments, queue
from tests.cast import make_run

TEXTS = {
    "007": "=The whale left the harbour at dawn.",
    "7": "At dawn the whale left <script>東京</script> harbour.",
    "NA": "The whale\tleft\nthe harbour.",
}


@dataclass
class Study:
    corpus: Corpus
    campaign: Campaign
    people: dict[str, User]
    pairs: list[Pair]

    def label(self, name, pair, label, **more):
        return judgments.submit(
            campaign=self.campaign,
            annotator=self.people[name],
            pair_id=self.pairs[pair].pk,
            request_id=uuid.uuid4(),
            label=label,
            **more,
        )

    def adjudicate(self, pair, label):
        adjudication.submit(
            campaign=self.campaign,
            adjudicator=self.people["judge"],
            pair_id=self.pairs[pair].pk,
            label=label,
            comment="Olga is right",
            request_id=uuid.uuid4(),
        )

    def release(self, **about):
        job = releases.start(campaign=self.campaign, **about)
        jobs.execute(job.pk)
        job.refresh_from_db()
        assert job.error == ""
        return releases.numbered(self.corpus, job.result["number"])


@pytest.fixture
def study(db):
    """Two groups of three segments, so six pairs, each with three labels. The last is disputed."""
    corpus = corpora.create(name="whale")
    for group in ("", "b"):
        for key, text in TEXTS.items():
            document = Document.objects.create(
                corpus=corpus, name=f"doc {key}{group}", group=group or "a", modality="written"
            )
            place = {"start": 5, "end": 5 + len(text)}
            extra = {"Source": "wire", "page": "iv"}
            Segment.objects.create(
                corpus=corpus,
                document=document,
                key=key + group,
                position=0,
                text=text,
                place=place,
                metadata=extra,
            )
    campaign = campaigns.create(corpus=corpus, name="first", run=make_run(corpus), overlap=3)
    roles = {"olga": "annotator", "piet": "annotator", "quin": "annotator", "judge": "adjudicator"}
    team = {name: people.create(username=name) for name in roles}
    for name, role in roles.items():
        people.grant(user=team[name], corpus=corpus, role=role, actor=None)
        if role == "annotator":
            queue.claim(campaign=campaign, annotator=team[name], count=6)
    study = Study(corpus, campaign, team, list(campaign.pairs.order_by("pk")))
    for pair, label in enumerate(["similar", "not_similar", "exactly_similar", "similar", "nearly_similar"]):
        for name in ("olga", "piet", "quin"):
            study.label(name, pair, label, seconds=10)
    study.label("olga", 5, "similar", comment="Piet will disagree")
    study.label("piet", 5, "not_similar")
    study.label("quin", 5, "similar")
    return study
