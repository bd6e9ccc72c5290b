import io
import json

import pytest
from django.db import connection

from annotation.models import Unblinding
from annotation.services.accounts import people
from annotation.services.exports import exports, offers
from tests.cast import Person


@pytest.mark.parametrize("name", [name for name in exports.FORMATS if not offers.needs_blocks("gold", name)])
def test_every_format_downloads(study, researcher, name):
    study.release()
    response = researcher.get("corpora/whale/export", format=name, release=1)
    assert response["Content-Disposition"].startswith('attachment; filename="whale-release-1')
    assert len(b"".join(response)) > 50


def test_a_refused_download_is_an_error_and_not_a_broken_file(study, researcher):
    response = researcher.get("corpora/whale/export", format="sts", standoff="true")
    assert (response.status_code, response.json()["code"]) == (400, "invalid")
    assert researcher.get("corpora/whale/tables/gold", after="x").status_code == 400
    assert researcher.get(f"corpora/whale/releases/{10**30}").status_code == 404


def test_a_table_comes_in_pages(study, researcher):
    first = researcher.get("corpora/whale/tables/gold", limit=3).json()
    rest = researcher.get("corpora/whale/tables/gold", after=first["next"]).json()
    assert (len(first["results"]), len(rest["results"]), rest["next"]) == (3, 2, None)


def test_annotators_can_fetch_no_export(study):
    study.release()
    annotator = Person("ann", study.corpus, "annotator", "adjudicator")
    for path in ("export", "tables/judgments", "releases", "releases/1", "releases/1/diff/1"):
        assert annotator.get(f"corpora/whale/{path}").status_code == 403
    assert annotator.post("corpora/whale/releases").status_code == 403


def test_a_researcher_who_labels_is_no_longer_blind_after_an_export(study):
    olga = study.people["olga"]
    people.grant(user=olga, corpus=study.corpus, role="researcher", actor=None)
    exports.prepare(corpus=study.corpus, table="judgments", actor=olga)
    study.label("olga", 5, "not_similar")
    rows = map(
        json.loads, io.BytesIO(b"".join(exports.prepare(corpus=study.corpus, table="judgments").stream()))
    )
    revised = next(row for row in rows if row["revision"] == 2)
    assert (revised["label"], revised["blind_label"]) == ("not_similar", "similar")
    assert Unblinding.objects.filter(scope="labels").count() == 1


def test_the_pages_offer_what_there_is_to_export(study, researcher):
    study.release(notes="<script>alert(1)</script>")
    assert b"Release 1" in researcher.page("/campaigns/first/export").content
    assert b"&lt;script&gt;alert" in researcher.page("/corpora/whale/releases/1").content
    refused = researcher.page("/corpora/whale/export/file?format=sts&standoff=on")
    assert (refused.status_code, refused["Content-Type"]) == (400, "text/html; charset=utf-8")


@pytest.mark.django_db(transaction=True)
def test_an_abandoned_download_leaves_no_transaction_open(study, researcher):
    response = researcher.get("corpora/whale/export", format="huggingface")
    next(iter(response))
    assert connection.in_atomic_block
    response.close()
    assert not connection.in_atomic_block
    assert study.label("olga", 0, "not_similar").is_new
