"""A file is stored whole or not at all, in many transactions, and nobody sees it half done."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.apps import apps
from django.db import connection

from annotation import access
from annotation.errors import Conflict, NotFound
from annotation.models import Assignment, Campaign, Corpus, Document, Segment, StagedImport, User
from annotation.services.agreement import agreement
from annotation.services.db import raw_sql, turns
from annotation.services.editing import segment_edits
from annotation.services.importing import label_storage, staging
from annotation.services.labelling import judgments, queue
from annotation.services.server import database, verification

pytestmark = pytest.mark.django_db(transaction=True)

SIZE = 600  # more than one step takes
FIRST = {"first.csv": "left,right,annotator,label\nLeft 0.,Right 0.,ana,similar\n"}
TEXTS = {"texts.csv": "document,text\n" + "".join(f"d{n // 2},Text {n}.\n" for n in range(SIZE))}
LABELS = {
    "labels.csv": "left,right,annotator,label,prediction,created\n"
    + "".join(f"Left {n}.,Right {n}.,ben,similar,similar,2020-01-02T03:04:05\n" for n in range(SIZE))
}
GOLD = {
    "gold.csv": "left,right,label,decided_by\n"
    + "".join(f"Left {n}.,Right {n}.,similar,adjudication\n" for n in range(SIZE))
}


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def every_step_commits(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)
    monkeypatch.setattr(label_storage, "MAX_LABELS_AT_ONCE", 10)


@pytest.fixture
def between_transactions(monkeypatch):
    """Give it a function to call wherever a long write lets others in."""
    monkeypatch.setattr(turns, "_let_others_in", lambda: None)
    return lambda function: monkeypatch.setattr(turns, "_let_others_in", function)


def row_counts():
    models = apps.get_app_config("annotation").get_models()
    return {model.__name__: count for model in models if (count := model._base_manager.count())}


def visible():
    return [model.objects.count() for model in (Corpus, Campaign, Document, Segment)]


def elsewhere(function):
    """Call it on another connection."""

    def call():
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(call).result()


def kill_when(condition, monkeypatch, between_transactions):
    """Stop an import as a kill would, with no chance to clean up."""

    def check():
        if condition():
            between_transactions(lambda: None)
            raise Killed

    monkeypatch.setattr(staging, "_take_back", lambda *arguments: None)
    between_transactions(check)
    return pytest.raises(Killed)


@pytest.mark.parametrize(("files", "campaign"), [(TEXTS, ""), (LABELS, "main")], ids=["texts", "labels"])
def test_nobody_sees_a_part_of_a_file(bring, root, between_transactions, files, campaign):
    bring(FIRST)
    before, staged = visible(), []

    def look():
        staging.clear_abandoned()  # as a worker does, and it must leave a live import alone
        assert visible() == before
        with pytest.raises(NotFound):
            access.campaign(root.user, "main", access.Right.MANAGE)
        with pytest.raises(Conflict, match="being imported"):
            segment_edits.split(segment=Segment.objects.earliest("pk"), offsets=[4], actor=None)
        staged.append(Segment.with_staged.count())

    between_transactions(lambda: elsewhere(look))
    assert bring(files, campaign=campaign)[0].state == "imported"
    assert len(set(staged)) > 2
    assert Segment.objects.count() == staged[-1]
    assert not verification.report()["problems"]


@pytest.mark.parametrize(
    ("earlier", "files", "campaign", "model"),
    [
        ({}, TEXTS, "", "Segment"),
        ({}, LABELS, "pilot", "Prediction"),
        ({}, GOLD, "pilot", "Adjudication"),
        (FIRST, LABELS, "pilot", "WaitingLabels"),
    ],
    ids=["texts", "labels", "gold", "old campaign"],
)
def test_the_next_command_removes_what_a_killed_import_left(
    bring, monkeypatch, between_transactions, earlier, files, campaign, model
):
    if earlier:
        bring(earlier)
    counts, seen = row_counts(), visible()
    with kill_when(lambda: model in row_counts(), monkeypatch, between_transactions):
        bring(files, campaign=campaign)
    assert visible() == seen
    database.prepare()
    assert row_counts() == counts


def test_a_killed_import_can_be_repeated_at_once(bring, monkeypatch, between_transactions):
    with kill_when(lambda: "Judgment" in row_counts(), monkeypatch, between_transactions):
        bring(LABELS)
    assert bring(LABELS)[0].added["judgments"] == Assignment.objects.count() == SIZE


def test_published_labels_enter_after_a_kill_and_results_wait_for_them(
    bring, monkeypatch, between_transactions
):
    bring(FIRST, overlap=2)
    campaign = Campaign.objects.get()
    with kill_when(lambda: Assignment.objects.count() > 1, monkeypatch, between_transactions):
        bring(LABELS)
    with pytest.raises(Conflict, match="still entering"):
        agreement.report(campaign)
    cat = User.objects.create(username="cat")
    [held] = queue.claim(campaign=campaign, annotator=cat, count=1)
    judgments.submit(
        campaign=campaign, annotator=cat, pair_id=held.pair_id, label="similar", request_id=uuid.uuid4()
    )
    staging.clear_abandoned()
    assert Assignment.objects.filter(first_labelled__year=2020).count() == SIZE
    assert campaign.gold_pairs.count() == 2
    assert not StagedImport.objects.exists()
    assert not verification.report()["problems"]


@pytest.fixture
def nearly_full_disk():
    """Call it to leave room for a few more pages of the database. Only SQLite can be given a size."""

    def limit(pages=90):
        raw_sql.fetch(f"PRAGMA max_page_count = {raw_sql.fetch('PRAGMA page_count')[0][0] + pages}")

    yield limit
    connection.close()


@pytest.mark.one_database
@pytest.mark.parametrize("at_once", [10, 10_000])
@pytest.mark.parametrize("earlier", [{}, FIRST], ids=["new", "old"])
def test_a_full_disk_leaves_nothing_and_is_named(bring, monkeypatch, nearly_full_disk, earlier, at_once):
    monkeypatch.setattr(label_storage, "MAX_LABELS_AT_ONCE", at_once)
    if earlier:
        bring(earlier)
    counts = row_counts()
    raw_sql.execute("VACUUM")
    nearly_full_disk()
    [report] = bring(LABELS)
    assert (report.state, report.added, report.warnings) == ("refused", {}, [])
    assert "disk is full" in report.message
    assert row_counts() == counts


@pytest.mark.one_database
def test_a_disk_that_fills_after_publishing_only_delays_the_labels(
    bring, between_transactions, nearly_full_disk
):
    def fill_the_disk():
        if StagedImport.objects.filter(is_published=True).exists():
            between_transactions(lambda: None)
            raw_sql.execute("VACUUM")
            nearly_full_disk(pages=0)

    bring(FIRST)
    between_transactions(fill_the_disk)
    [report] = bring(LABELS)
    assert report.state == "imported"
    assert "have yet to enter pilot: the database's disk is full" in report.warnings[-1]
    connection.close()  # which lifts the limit
    staging.clear_abandoned()
    assert Assignment.objects.count() == SIZE + 1
