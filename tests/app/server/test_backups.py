import hashlib
import io
import json
import shutil
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from annotation import migrations
from annotation.errors import Conflict, Refused
from annotation.models import AdminAction, Corpus, Judgment
from annotation.services.accounts import identities
from annotation.services.blocks import hints
from annotation.services.corpora import corpora
from annotation.services.exports import releases
from annotation.services.model_runs import endpoints, model_runs
from annotation.services.server import archives, backups, database
from tests.app.blocks.steps import gold
from tests.cast import CrowdWorker, Person, assert_sound, make_documents_campaign, run_jobs


@pytest.fixture(autouse=True)
def home(settings, tmp_path):
    settings.HOME = tmp_path


def backup():
    return b"".join(backups.stream())


def restore(data, replace=True):
    return backups.restore(file=io.BytesIO(data), name="b.zip", replace=replace)


def everything():
    return {
        model.__name__: list(model._base_manager.order_by("pk").values())
        for model in archives.tables(apps)
        if model is not AdminAction
    }


def edited(data, edit):
    """A well-formed archive after `edit(files, manifest)`."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files["manifest.json"])
    edit(files, manifest)
    with zipfile.ZipFile(result := io.BytesIO(), "w") as copy:
        for name, content in (files | {"manifest.json": json.dumps(manifest)}).items():
            copy.writestr(name, content)
    return result.getvalue()


def test_a_restore_brings_back_every_row_and_work_goes_on(study):
    release = study.release()
    data, before = backup(), everything()
    study.label("olga", 0, "not_similar")
    corpora.create(name="later")
    restore(data)
    assert everything() == before
    assert list(releases.problems()) == []
    assert study.release().checksums == release.checksums
    assert study.label("olga", 0, "nearly_similar").judgment.revision == 2


def test_a_restore_keeps_a_crowd_and_single_sign_on(campaign, admin):
    link = admin.patch("campaigns/pilot/crowd", quota=1, code="DONE").json()["crowd"]["link"]
    worker = CrowdWorker(link, "p1").enter()
    worker.label(campaign, "similar")
    assert worker.code() == "DONE"
    identities.link(user=admin.user, claims=identities.Claims("https://login.example.org", "1"))
    data, before = backup(), everything()
    restore(data)
    assert everything() == before
    assert "DONE" in CrowdWorker(link, "p1").arrive().text


def test_a_restore_keeps_blocks_suggestions_and_an_unfinished_document(corpus, ann, bob):
    campaign, joined = make_documents_campaign(corpus), ("radio:1 radio:2", "post:1")
    hints.add(campaign=campaign, links=[("radio:3", "post:4")], origin="a test", actor=None)
    ann.align(campaign, joined, ("radio:3", ""))
    [document] = bob.claim_documents(campaign)
    bob.post_blocks(campaign, document, joined)
    data, before, resumed = backup(), everything(), bob.claim_documents(campaign)
    assert all(before[name] for name in ("Stretch", "BlockPost", "BlockPart", "Hint"))
    bob.post_blocks(campaign, document, ("radio:1", ""))
    restore(data)
    assert everything() == before and bob.claim_documents(campaign) == resumed
    bob.post_blocks(campaign, document, ("radio:3", ""), finished=True, revision=1)
    assert gold(campaign) == [joined, ("radio:3", "")]
    assert_sound()


def test_a_restore_keeps_endpoints_prompts_and_replies(campaign, chat):
    endpoint = endpoints.add(name="local", url=chat.url, key_variable="GOLDALIGN_MODEL_KEY", actor=None)
    model_runs.start(campaign=campaign, name="m", endpoint=endpoint, model="stub", trial=True, actor=None)
    run_jobs()
    data, before = backup(), everything()
    assert all(before[name] for name in ("ChatEndpoint", "ModelSetup", "Prediction"))
    restore(data)
    assert everything() == before
    assert_sound()


def test_existing_data_is_replaced_only_when_asked_and_is_saved_first(study):
    data = backup()
    corpora.create(name="later")
    with pytest.raises(Conflict, match="replace everything"):
        restore(data, replace=False)
    assert Corpus.objects.count() == 2
    saved = restore(data).earlier_data.read_bytes()
    assert Corpus.objects.count() == 1
    assert restore(saved).corpora == 2


def drop_a_label(files, manifest):
    path = "tables/annotation_judgment.jsonl"
    files[path] = files[path].split(b"\n", 1)[1]


def drop_the_people(files, manifest):
    path = "tables/annotation_user.jsonl"
    files[path] = b""
    manifest["tables"][path]["sha256"] = hashlib.sha256(b"").hexdigest()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: b"", "not a goldalign backup"),
        (lambda data: edited(data, drop_a_label), "does not match its checksum"),
        (lambda data: edited(data, lambda files, _: files.pop("tables/annotation_pair.jsonl")), "missing"),
        (lambda data: edited(data, lambda _, manifest: manifest["tables"].popitem()), "tables are not those"),
        (lambda data: edited(data, lambda _, manifest: manifest["migrations"].clear()), "incomplete"),
        (lambda data: edited(data, drop_the_people), "break the database's rules"),
        (lambda data: edited(data, lambda _, manifest: manifest["migrations"].append("9999_x")), "newer"),
        (lambda data: edited(data, lambda _, manifest: manifest.update(goldalign_backup=2)), "newer"),
    ],
)
def test_a_damaged_archive_is_refused_and_changes_nothing(study, damage, message):
    data = damage(backup())
    study.label("olga", 0, "not_similar")
    before = everything()
    with pytest.raises(Refused, match=message):
        restore(data)
    assert everything() == before


def test_a_wrong_byte_anywhere_is_refused_or_harmless(study):
    data, refused = backup(), 0
    for position in range(0, len(data), 37):
        flipped = data[:position] + bytes([data[position] ^ 0x55]) + data[position + 1 :]
        try:
            archives.Archive(io.BytesIO(flipped), "b.zip")
        except Refused:
            refused += 1
        else:
            original, other = zipfile.ZipFile(io.BytesIO(data)), zipfile.ZipFile(io.BytesIO(flipped))
            assert all(original.read(name) == other.read(name) for name in original.namelist())
    assert refused > len(data) / 37 / 2


@pytest.mark.django_db(transaction=True)
def test_people_keep_labelling_during_a_backup_which_shows_one_moment(study):
    def label():
        study.label("olga", 0, "not_similar")
        connection.close()

    stream, count = backups.stream(), Judgment.objects.count()
    first = next(stream)
    thread = threading.Thread(target=label)
    thread.start()
    thread.join(10)
    assert not thread.is_alive()
    data = first + b"".join(stream)
    assert Judgment.objects.count() == count + 1
    assert restore(data).judgments == count


LATER = """
from django.db import migrations

def describe(apps, editor):
    apps.get_model("annotation", "Corpus").objects.update(description="upgraded")

class Migration(migrations.Migration):
    dependencies = [("annotation", "{last}")]
    operations = [migrations.RunPython(describe)]
"""


def test_a_backup_of_an_older_version_is_migrated_on_the_way_in(study, tmp_path, settings, monkeypatch):
    data, known = backup(), database.known_migrations()
    folder = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "later_migrations")
    (folder / "9000_later.py").write_text(LATER.format(last=max(known)))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "later_migrations", raising=False)
    monkeypatch.setattr(database, "known_migrations", lambda: known | {"9000_later"})
    settings.MIGRATION_MODULES = {"annotation": "later_migrations"}
    assert restore(data).judgments == 18
    assert Corpus.objects.get().description == "upgraded"


def test_only_a_server_admin_backs_up_and_restores(study, root):
    def restore(person, **more):
        return person.client.post("/api/v1/restore", {"file": SimpleUploadedFile("b.zip", data), **more})

    admin = Person("ada", study.corpus, "admin")
    data = b"".join(root.get("backup"))
    corpora.create(name="later")
    assert admin.get("backup").status_code == restore(admin, replace="true").status_code == 403
    assert restore(root).json()["code"] == "not_empty"
    assert restore(root, replace="true").json()["judgments"] == 18
    assert [corpus.name for corpus in Corpus.objects.all()] == ["whale"]
