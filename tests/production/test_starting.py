"""What a command does when its database is absent, damaged, older or newer."""

import os
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

from annotation.environment import MAX_WAL_BYTES, has_wal_reset_bug
from tests.cast import need
from tests.servers import until
from tests.sites import MANAGE, Site, table

NEXT_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("annotation", "{last}")]
    operations = [migrations.RunSQL("UPDATE annotation_user SET username = 'upgraded'")]
"""


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        (
            "DATABASE_URL",
            "postgresql://gold:hunter2@127.0.0.1:{port}/gold",
            "DATABASE_URL names cannot be used",
        ),
        ("DATABASE_URL", "mysql://gold:hunter2@127.0.0.1:{port}/gold", "DATABASE_URL must look like"),
        ("REDIS_URL", "127.0.0.1:{port}", "REDIS_URL must look like"),
    ],
)
def test_a_bad_address_is_refused_and_no_database_takes_its_place(tmp_path, variable, value, words):
    with socket.socket() as silent:  # holds the port, and takes no connection
        silent.bind(("127.0.0.1", 0))
        site = Site(tmp_path, **{variable: value.format(port=silent.getsockname()[1])})
        message = site.refusal("serve", "--port", site.port, timeout=60)
    assert words in message and "hunter2" not in message
    assert not site.database_file.exists()


def test_a_file_that_is_no_database_is_refused_and_left_alone(tmp_path):
    site = Site(tmp_path)
    site.database_file.parent.mkdir()
    site.database_file.write_text("my notes " * 1000)
    assert "cannot be opened" in site.refusal("verify")
    assert site.database_file.read_text() == "my notes " * 1000


def test_an_upgrade_keeps_a_copy_and_the_older_version_then_refuses(tmp_path):
    later = tmp_path / "later"
    shutil.copytree(MANAGE.parent / "annotation", later / "annotation")
    shutil.copytree(MANAGE.parent / "alignment_engine", later / "alignment_engine")
    last = max((later / "annotation" / "migrations").glob("0*.py"))
    last.with_name("9999_later.py").write_text(NEXT_MIGRATION.format(last=last.stem))

    site = Site(tmp_path)
    site.run("user", "ann")
    site.manage = shutil.copy(MANAGE, later)
    upgrade = site.attempt("verify")
    [copy] = (tmp_path / "home" / "backups").iterdir()
    assert upgrade.returncode == 0 and str(copy) in upgrade.stderr
    with closing(sqlite3.connect(copy)) as before:
        assert before.execute("SELECT username FROM annotation_user").fetchall() == [("ann",)]

    site.manage = MANAGE
    assert "newer goldalign" in site.refusal("user", "bob")
    assert site.sql("SELECT username FROM annotation_user") == [("upgraded",)]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_first_commands_that_start_together_all_succeed(tmp_path, database, request):
    url = request.getfixturevalue("postgres").new_database() if database == "postgresql" else ""
    site = Site(tmp_path, DATABASE_URL=url)
    started = [subprocess.Popen(site.command("user", name), env=site.environment) for name in "abc"]
    assert [process.wait() for process in started] == [0, 0, 0]
    assert site.sql("SELECT count(*) FROM annotation_user") == [(3,)]


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


def test_the_embedded_worker_shares_a_relative_home_trims_the_log_and_ends_with_the_server(tmp_path):
    need(os.name == "posix" and shutil.which("ps"), "ps")
    with Site(tmp_path, GOLDALIGN_HOME="home") as site:
        web = site.serve()
        assert site.finish(site.upload("large", {"large.csv": table(1400)}))["state"] == "done"
        assert (
            site.ready(site.root.post("corpora/large/runs", threshold=0)["id"])["candidate_count"] == 735_000
        )
        until(lambda: (tmp_path / "home" / "goldalign.sqlite3-wal").stat().st_size <= MAX_WAL_BYTES)
        [(name,)] = site.sql("SELECT name FROM annotation_worker")
        worker = int(name.rpartition(":")[2])
        assert is_running(worker)
        web.child.terminate()
        assert web.child.wait() == 0
        until(lambda: not is_running(worker))


def test_the_versions_of_sqlite_that_need_our_own_checkpoints():
    affected = [(3, 40, 1), (3, 44, 5), (3, 45, 0), (3, 50, 6), (3, 51, 2)]
    fixed = [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]
    assert list(filter(has_wal_reset_bug, affected + fixed)) == affected
