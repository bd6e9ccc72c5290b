"""Which tests are slow, which run on PostgreSQL, and the corpus and people that most tests share."""

import os
from pathlib import Path

import pytest
from django.db import connection

from annotation.services.campaigns import campaigns
from tests.cast import Person, make_corpus, make_run, need
from tests.chat_stub import ChatStub
from tests.servers import Postgres, postgres_programs
from tests.tiny_models import TRANSLATIONS, write_dictionary_model

pytest.register_assert_rewrite("tests.stateful")

TESTS = Path(__file__).parent
SLOW_FOLDERS = {
    "access",
    "browser",
    "client",
    "compatibility",
    "concurrency",
    "packaging",
    "production",
    "stateful",
}
DATABASE_FIXTURES = {"db", "transactional_db", "live_server"}


@pytest.hookimpl(tryfirst=True)  # the marks must be there before `-m` selects by them
def pytest_collection_modifyitems(config, items):
    on_postgresql = connection.vendor == "postgresql"
    if on_postgresql:
        config.hook.pytest_deselected(items=[item for item in items if not is_repeated(item)])
        items[:] = filter(is_repeated, items)
    for item in items:
        if on_postgresql or any(item.path.is_relative_to(TESTS / name) for name in SLOW_FOLDERS):
            item.add_marker(pytest.mark.slow)


def is_repeated(item):
    """Whether it runs on PostgreSQL too. Of the slow browser tests, only those on saving labels do."""
    if item.path.parent.name == "browser" and item.path.name != "test_outbox.py":
        return False
    uses_database = item.get_closest_marker("django_db") or DATABASE_FIXTURES.intersection(item.fixturenames)
    return uses_database and not item.get_closest_marker("one_database")


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """pytest-django calls this before it creates the test database. Each process has a server of its own."""
    if connection.vendor == "postgresql":
        connection.settings_dict["PORT"] = request.getfixturevalue("postgres").port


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


@pytest.fixture
def chat():
    with ChatStub() as stub:
        yield stub


@pytest.fixture
def multilingual_model(tmp_path, monkeypatch):
    """A tiny English-German model as the default, so that nothing is downloaded."""
    pytest.importorskip("onnxruntime")
    folder = write_dictionary_model(tmp_path / "dictionary", TRANSLATIONS)
    monkeypatch.setenv("GOLDALIGN_MULTILINGUAL_MODEL", str(folder))
    return str(folder)


@pytest.fixture
def load_dataset(tmp_path, monkeypatch):
    import datasets

    # Set on the modules, which read the environment only once: later tests download a model.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)

    return lambda folder, *name: datasets.load_dataset(str(folder), *name, cache_dir=str(tmp_path / "cache"))
