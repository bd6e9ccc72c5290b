import json
from importlib import import_module

import pytest
from django.apps import apps

from annotation.models import Pseudonym
from annotation.services.campaigns import campaigns
from annotation.services.exports import exports, releases
from annotation.services.server.database import known_migrations
from tests.cast import E, Person, X, run_jobs


@pytest.fixture
def trial(corpus, campaign, ann, bob):
    """Bob joins first, in a trial campaign. In the main one Ann labels first."""
    trial = campaigns.create(corpus=corpus, name="trial", run=campaign.run)
    bob.claim(trial)
    ann.label(campaign, E)
    bob.label(campaign, X)
    return trial


def pseudonyms_by_label(corpus):
    export = exports.prepare(corpus=corpus, table="judgments", pseudonyms=True)
    return {row["label"]: row["annotator"] for row in map(json.loads, b"".join(export.stream()).splitlines())}


def numbers_after_upgrade(corpus):
    Pseudonym.objects.all().delete()
    [name] = [name for name in known_migrations() if name.endswith("stored_pseudonyms")]
    return import_module(f"annotation.migrations.{name}").numbers_of(apps, corpus)


def test_pseudonyms_stay_when_a_campaign_is_removed(corpus, trial):
    assert pseudonyms_by_label(corpus) == {X: "annotator-1", E: "annotator-2"}
    campaigns.remove(campaign=trial, actor=None)
    assert pseudonyms_by_label(corpus) == {X: "annotator-1", E: "annotator-2"}


def test_someone_who_joins_after_a_download_was_asked_for_has_a_pseudonym_in_it(corpus, campaign, ann):
    export = exports.prepare(corpus=corpus, table="judgments", pseudonyms=True)
    ann.label(campaign, E)
    assert json.loads(b"".join(export.stream()))["annotator"] == "annotator-1"


def test_an_upgrade_numbers_people_in_order_of_joining(corpus, trial, ann, bob):
    assert numbers_after_upgrade(corpus) == {bob.user.pk: 1, ann.user.pk: 2}


def test_an_upgrade_keeps_the_pseudonyms_that_a_release_shows(corpus, campaign, trial, ann, bob):
    ann.label(campaign, E)
    bob.label(campaign, E)
    releases.start(campaign=campaign)
    run_jobs()
    campaigns.remove(campaign=trial, actor=None)
    cat = Person("cat", corpus, "annotator")
    cat.claim(campaign)
    assert numbers_after_upgrade(corpus) == {bob.user.pk: 1, ann.user.pk: 2, cat.user.pk: 3}
