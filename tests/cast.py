"""People and a small corpus, for tests to share."""

import os
import re
import uuid
from urllib.parse import urlsplit

import pytest
from django.test import Client

from annotation.models import Document, Job, Pair, Segment
from annotation.services.accounts import people
from annotation.services.campaigns import campaigns
from annotation.services.corpora import corpora
from annotation.services.jobs import jobs
from annotation.services.runs import runs
from annotation.services.server import verification
from annotation.services.task_types import sources, topics

PASSWORD = "plenty of rain"
E, S, N, X = "exactly_similar", "similar", "nearly_similar", "not_similar"

STORM = {
    ("herald", "written"): [
        "The storm flooded the harbour on Monday night.",
        "Rescue crews pulled four sailors from the harbour.",
        "The mayor promised money for a new sea wall.",
        "Schools stay closed until Friday because of the storm.",
    ],
    ("post", "written"): [
        "The storm flooded the harbour on Monday night.",
        "Four sailors were rescued by crews during the storm.",
        "A new sea wall will cost nine million, the mayor said.",
        "Power was cut to two thousand homes on Monday.",
    ],
    ("radio", "speech"): [
        "Well the harbour is flooded after last night's storm.",
        "We hear that the crews got all four sailors out.",
        "And schools are closed, so keep the children at home.",
    ],
}


def need(found, what):
    """Outside CI, skip the test when a program is absent. In CI nothing may be skipped."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found


def make_corpus(name="storm", documents=STORM, language="en"):
    corpus = corpora.create(name=name, language=language)
    for (title, modality), texts in documents.items():
        add_document(corpus, title, texts, modality=modality)
    return corpus


def add_document(corpus, name, texts, group="", modality="written"):
    document = Document.objects.create(corpus=corpus, name=name, group=group, modality=modality)
    Segment.objects.bulk_create(
        Segment(corpus=corpus, document=document, key=f"{name}:{i + 1}", position=i, text=text)
        for i, text in enumerate(texts)
    )
    return document


def run_jobs():
    """Run every waiting job in this process, and any that they queue."""
    while waiting := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        jobs.execute(waiting.pk)


def make_run(corpus, **parameters):
    run = runs.start(run=runs.prepare(corpus=corpus, **parameters), count_first=False)
    jobs.wait(runs.jobs_of(run))
    run.refresh_from_db()
    return run


class Person:
    """A user with a token. Paths that do not start with a slash are under /api/v1/."""

    def __init__(self, name, corpus=None, *roles, **flags):
        self.name = name
        self.user = people.create(username=name, password=PASSWORD, **flags)
        for role in roles:
            people.grant(user=self.user, corpus=corpus, role=role, actor=None)
        self.token = people.issue_token(user=self.user, name="tests", actor=None)[1]
        self.client = Client(headers={"Authorization": f"Token {self.token}"})

    def send(self, method, path, /, **body):
        path = path if path.startswith("/") else f"/api/v1/{path}"
        if method == "get":
            return self.client.get(path, body or None)
        return getattr(self.client, method)(path, body, content_type="application/json")

    def get(self, path, /, **query):
        return self.send("get", path, **query)

    def post(self, path, /, **body):
        return self.send("post", path, **body)

    def patch(self, path, /, **body):
        return self.send("patch", path, **body)

    def delete(self, path, /):
        return self.send("delete", path)

    def page(self, path):
        """GET a page, logged in as in a browser."""
        browser = Client()
        browser.force_login(self.user)
        return browser.get(path)

    def claim(self, campaign, count=1):
        response = self.post(f"campaigns/{campaign.name}/claim", count=count)
        assert response.status_code == 200, response.content
        return response.json()["pairs"]

    def judge(self, campaign, pair, label=None, **more):
        body = {"pair": pair["id"], "label": label, "request_id": str(uuid.uuid4()), **more}
        return self.post(f"campaigns/{campaign.name}/judgments", **body)

    def rule(self, campaign, pair, label, **more):
        body = {"pair": pair["id"], "label": label, "request_id": str(uuid.uuid4()), **more}
        return self.post(f"campaigns/{campaign.name}/adjudications", **body)

    def link(self, campaign, left, right, label, **more):
        body = {"left": [left], "right": [right], "label": label, "request_id": str(uuid.uuid4()), **more}
        return self.post(f"campaigns/{campaign.name}/links", **body)

    def claim_documents(self, campaign, count=1):
        response = self.post(f"campaigns/{campaign.name}/claim", count=count)
        assert response.status_code == 200, response.content
        return response.json()["documents"]

    def post_blocks(self, campaign, document, *blocks, route="blocks", **more):
        """A block is its left and right ids, each with spaces between, or else as the API takes it."""
        listed = [b if isinstance(b, dict) else {"left": b[0].split(), "right": b[1].split()} for b in blocks]
        body = {"document": document["id"], "blocks": listed, "request_id": str(uuid.uuid4()), **more}
        return self.post(f"campaigns/{campaign.name}/{route}", **body)

    def align(self, campaign, *blocks):
        """Finish the next document with these blocks, and return it."""
        [document] = self.claim_documents(campaign)
        response = self.post_blocks(campaign, document, *blocks, finished=True)
        assert response.status_code == 201, response.content
        return document

    def progress(self, campaign):
        return self.get(f"campaigns/{campaign.name}/progress").json()

    def label(self, campaign, *labels):
        """Give these labels to the next pairs, and return the pairs."""
        pairs = self.claim(campaign, len(labels))
        for pair, label in zip(pairs, labels, strict=True):
            response = self.judge(campaign, pair, label)
            assert response.status_code == 201, response.content
        return pairs


class CrowdWorker(Person):
    """Someone with a browser, a crowd's link and an id from a platform."""

    def __init__(self, link, platform_id, **query):
        self.client, self.path = Client(), urlsplit(link).path
        self.query = {"PROLIFIC_PID": platform_id, **query}

    def arrive(self):
        return self.client.get(self.path, self.query, follow=True)

    def press(self, step):
        return self.client.post(self.path, {"step": step}, follow=True)

    def enter(self):
        self.arrive()
        self.press("agree")
        assert self.press("start").request["PATH_INFO"].endswith("/label")
        return self

    def code(self):
        """The code on the page that the label page leaves for, if there is one."""
        found = re.search('<code id="code">(.*?)<', self.client.get(self.path).text)
        return found and found[1]


def make_sources_campaign(corpus, name="origins", **rules):
    """For each of the three spoken segments, choose among the eight written ones."""
    return campaigns.create_on_segments(
        corpus=corpus, name=name, setup=sources.setup(corpus, "speech"), **rules
    )


def make_topics_campaign(corpus, name="themes", names=("storm", "rescue", "money"), several=True, **rules):
    setup = topics.setup(corpus, names, several)
    return campaigns.create_on_segments(corpus=corpus, name=name, setup=setup, **rules)


def make_documents_campaign(corpus, name="whole", left="speech", **rules):
    """The three spoken segments face the eight written ones."""
    return campaigns.create_on_documents(corpus=corpus, name=name, left=left, **rules)


def outcomes():
    """Each pair's status and gold label."""
    return list(Pair.objects.order_by("pk").values_list("status", "label"))


def sides(pair):
    return frozenset(pair[side]["segment_id"] for side in ("left", "right"))


def assert_sound():
    assert verification.report()["problems"] == []
