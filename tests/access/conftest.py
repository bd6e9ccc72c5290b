"""One of everything, so that every route has something to answer about."""

from contextlib import contextmanager

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from annotation.models import Audit, Invitation, Job, Token
from tests.cast import E, S, X, run_jobs

REMARK = "a remark for the adjudicator"


@contextmanager
def undone(method):
    """Take back what a request changed. A GET runs bare, since a backup needs its own transaction."""
    if method.lower() == "get":
        yield
        return
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture
def world(transactional_db, campaign, run, admin, ann, bob):
    """A path parameter's value, by the word before it or by its name. Ann holds a pair that Bob labelled."""

    def made(response):
        assert response.status_code < 300, response.content
        run_jobs()
        return response.content and response.json()

    for person in (admin, bob):
        person.label(campaign, E, S, X)
    (pair,) = bob.claim(campaign)
    made(bob.judge(campaign, pair, S, comment=REMARK))
    assert ann.claim(campaign)[0]["id"] == pair["id"]
    made(admin.post("corpora/storm/releases", campaign="pilot"))
    made(admin.post("campaigns/pilot/audits", size=10))
    made(admin.post("corpora/storm/invitations"))
    batch = made(admin.post("corpora/storm/imports"))["id"]
    upload = {"files": SimpleUploadedFile("note.txt", b"Rain fell.")}
    made(admin.client.post(f"/api/v1/imports/{batch}/files", upload))
    document = campaign.corpus.documents.first().pk
    values = {
        "corpora": "storm",
        "campaigns": "pilot",
        "run": run.pk,
        "job": Job.objects.first().pk,
        "pair": pair["id"],
        "pairs": pair["id"],
        "documents": document,
        "imports": batch,
        "file": admin.get(f"imports/{batch}/files").json()["results"][0]["id"],
        "evaluation": made(admin.post("corpora/storm/alignments", method="vsm"))["id"],
        "audit": Audit.objects.get().pk,
        "invitation": Invitation.objects.get().pk,
        "token": Token.objects.get(user=bob.user).pk,
        "username": "bob",
        "number": 1,
        "other": 1,
        "tables": "segments",
        "secret": "unknown",
        "compare": "pilot",
        "known": made(admin.post("campaigns/pilot/known-pairs/pick", purpose="check", count=1))["results"][0][
            "id"
        ],
    }
    return lambda before, name: values.get(before) or values[name]
