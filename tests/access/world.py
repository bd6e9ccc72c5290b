"""One of everything and a person in each role, so that every route has something real to answer about."""

import re
from contextlib import contextmanager
from copy import deepcopy

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client

from annotation.models import Audit, Invitation, Job, Token
from annotation.services.importing import local_files
from tests.cast import CrowdWorker, E, Person, S, X, run_jobs
from tests.media import LECTURE

REMARK = "a remark for the adjudicator"
# Routes that are not for "pilot", the campaign of pairs.
CAMPAIGN_OF_ROUTE = {"question": "sources", "offered-sources": "sources", "topics": "topics"}
CAMPAIGN_OF_ROUTE |= dict.fromkeys(
    ("blocks", "own-documents", "own-document", "suggestions", "document-rules"), "whole"
)
CAMPAIGN_OF_ROUTE |= dict.fromkeys(("document-cases", "document-case", "block-rulings"), "whole")
CAMPAIGN_OF_ROUTE |= dict.fromkeys(("gold-documents", "gold-document"), "whole")
QUERY_OF_ROUTE = dict.fromkeys(("links", "gold-links"), "?left=herald:1&right=post:1")
QUERY_OF_ROUTE["crowd-entrance"] = "?id=a-newcomer"
QUERY_OF_ROUTE["pairs"] = "?segment=herald:1"


@contextmanager
def rolled_back(method):
    """Take back what a request changed. A GET is left alone, since a backup needs its own transaction."""
    if method.lower() == "get":
        yield
        return
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def succeed(response):
    """Check that the request succeeded, run the jobs that it started, and return its JSON."""
    assert response.status_code < 300, response.content
    run_jobs()
    return response.content and response.json()


class World:
    """In each of its campaigns, the annotator holds a pair that Bob has labelled, with REMARK as comment."""

    def __init__(self, pilot, root, admin, annotator, bob, outsider):
        corpus = pilot.corpus
        self.people = {"root": root, "admin": admin, "annotator": annotator, "outsider": outsider}
        self.people |= {role: Person(f"an-{role}", corpus, role) for role in ("researcher", "adjudicator")}
        self.clients = {role: Client() for role in ("nobody", *self.people)}
        for role, person in self.people.items():
            self.clients[role].force_login(person.user)

        for person in (admin, bob):
            person.label(pilot, E, S, X)
        succeed(admin.post("corpora/storm/sources-campaigns", name="sources", source="speech"))
        succeed(admin.post("corpora/storm/topics-campaigns", name="topics", topics=["damage", "rescue"]))
        self.held_pairs, self.participants = {}, {}
        for name, label in {"pilot": S, "sources": ["herald:1"], "topics": ["rescue"]}.items():
            campaign = corpus.campaigns.get(name=name)
            [pair] = bob.claim(campaign)
            succeed(bob.judge(campaign, pair, label, comment=REMARK))
            link = succeed(admin.patch(f"campaigns/{name}/crowd", quota=5, code="DONE"))["crowd"]["link"]
            participant = self.participants[name] = CrowdWorker(link, f"worker-{name}").enter()
            assert participant.claim(campaign)[0]["id"] == pair["id"]
            succeed(participant.post(f"campaigns/{name}/give-back"))
            assert annotator.claim(campaign)[0]["id"] == pair["id"]
            self.held_pairs[name] = pair["id"]

        succeed(admin.post("corpora/storm/documents-campaigns", name="whole", left="speech", overlap=4))
        whole = corpus.campaigns.get(name="whole")
        [document], *_ = [person.claim_documents(whole) for person in (bob, annotator, admin, root)]
        succeed(bob.post_blocks(whole, document, {"left": ["radio:1"], "right": [], "comment": REMARK}))
        self.held_pairs["whole"] = whole.pairs.earliest("pk").pk

        succeed(admin.post("corpora/storm/campaigns", name="repeat", overlap=1))
        bob.label(corpus.campaigns.get(name="repeat"), X)
        succeed(admin.post("corpora/storm/releases", campaign="pilot"))
        succeed(admin.post("campaigns/pilot/audits", size=10))
        invitation = succeed(admin.post("corpora/storm/invitations"))
        batch = succeed(admin.post("corpora/storm/imports"))["id"]
        upload = {"files": SimpleUploadedFile("note.txt", b"Rain fell.")}
        succeed(admin.client.post(f"/api/v1/imports/{batch}/files", upload))
        known = succeed(admin.post("campaigns/pilot/known-pairs/pick", purpose="check", count=1))
        local_files.import_paths(corpus=corpus, paths=[LECTURE / "slides.pdf"], options={"group": "apart"})
        # A participant gets only the originals of their own texts.
        corpus.documents.update(original=corpus.originals.get())
        # A path parameter's value, under the word before the parameter.
        self.values = {
            "corpora": "storm",
            "crowd": self.participants["pilot"].path.rpartition("/")[2],
            "compare": "repeat",
            **dict.fromkeys(("own-documents", "document-cases", "gold-documents"), document["id"]),
            "runs": pilot.run_id,
            "jobs": Job.objects.earliest("pk").pk,
            "documents": corpus.documents.earliest("pk").pk,
            "originals": corpus.originals.get().pk,
            "imports": batch,
            "files": admin.get(f"imports/{batch}/files").json()["results"][0]["id"],
            "evaluations": succeed(admin.post("corpora/storm/alignments", method="vsm"))["id"],
            "audits": Audit.objects.get().pk,
            "invitations": Invitation.objects.get().pk,
            "join": invitation["link"].rpartition("/")[2],
            "known-pairs": known["results"][0]["id"],
            **dict.fromkeys(("users", "people", "annotators"), "bob"),
            **dict.fromkeys(("releases", "diff", "pages"), 1),
        }

    def parameters(self, route, role, campaign=None):
        """The values of the route's path parameters, in order."""
        campaign = campaign or CAMPAIGN_OF_ROUTE.get(route.name, "pilot")
        values = self.values | {
            "campaigns": campaign,
            **dict.fromkeys(("pairs", "questions"), self.held_pairs[campaign]),
            "tables": "links" if route.name == "evaluation-table" else "judgments",
            "tokens": Token.objects.get(user=self.people.get(role, self.people["root"]).user).pk,
        }
        return [values[word] for word in re.findall(r"([\w-]+)/<", route.pattern)]

    def path(self, route, role, campaign=None):
        path = re.sub("<.*?>", "{}", route.pattern).format(*self.parameters(route, role, campaign))
        return path + QUERY_OF_ROUTE.get(route.name, "")

    def client(self, route, role, campaign):
        if role != "participant":
            return self.clients[role]
        campaign = campaign or CAMPAIGN_OF_ROUTE.get(route.name, "pilot")
        return self.participants.get(campaign, self.participants["pilot"]).client

    def request(self, route, role, campaign=None):
        """Call the route in this role, logged in as in a browser. Returns the response and its body."""
        client, method = self.client(route, role, campaign), route.method
        cookies = deepcopy(client.cookies)
        with rolled_back(method):
            path = self.path(route, role, campaign)
            response = client.generic(method, path, "" if method == "get" else "{}", "application/json")
            body = b"".join(response.streaming_content) if response.streaming else response.content
        client.cookies = cookies  # in case the route logged the person out
        return response, body
