"""The fixed cast: an admin, three annotators, an adjudicator, a researcher and an outsider."""

import os

import pytest

from annotation.services.labelling import campaigns
from tests.cast import Person, make_corpus, make_run, need
from tests.servers import Postgres, postgres_programs


@pytest.fixture(scope="session")
def postgres():
    need(os.name == "posix" and postgres_programs(), "PostgreSQL")
    with Postgres() as server:
        yield server


@pytest.fixture
def corpus(db):
    return make_corpus()


@pytest.fixture
def run(corpus):
    """All 40 cross-document pairs."""
    return make_run(corpus, threshold=0)


@pytest.fixture
def campaign(corpus, run):
    return campaigns.create(corpus=corpus, name="pilot", run=run)


@pytest.fixture
def root(db):
    return Person("root", is_server_admin=True)


@pytest.fixture
def admin(corpus):
    return Person("ada", corpus, "admin")


@pytest.fixture
def ann(corpus):
    return Person("ann", corpus, "annotator")


@pytest.fixture
def bob(corpus):
    return Person("bob", corpus, "annotator")


@pytest.fixture
def cat(corpus):
    return Person("cat", corpus, "annotator")


@pytest.fixture
def judge(corpus):
    return Person("jude", corpus, "adjudicator")


@pytest.fixture
def researcher(corpus):
    return Person("rea", corpus, "researcher")


@pytest.fixture
def outsider(db):
    return Person("otto", make_corpus("elsewhere", {}), "admin")
