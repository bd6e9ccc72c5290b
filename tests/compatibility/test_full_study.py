"""A released version's whole study, upgraded or restored on either database, works as it did then."""

import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.compatibility.answers import comparable, differences, fetch, wait_for_jobs
from tests.sites import Client, Site, Visitor

VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/recorded.json"))
# They are true of one server at one moment. Django's table of logins is left out too.
NOT_IN_BACKUPS = {"annotation_worker", "annotation_loginfailure"}

pytestmark = pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)


def unpack(version, path):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.decompress((version / "goldalign.sqlite3.gz").read_bytes()))
    return path


def tables(database):
    return [
        name
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        if name.startswith("annotation_")
    ]


def load_into_postgresql(site, file):
    """Give PostgreSQL the tables that the SQLite file's version had, and copy its rows into them."""
    with closing(sqlite3.connect(file)) as source:
        [(migration,)] = source.execute("SELECT max(name) FROM django_migrations WHERE app = 'annotation'")
        site.run("migrate", "annotation", migration)
        with site.connect() as target, target.transaction():
            target.execute("SET TIME ZONE 'UTC'")
            for table in tables(source):
                rows = source.execute(f"SELECT * FROM {table}")
                columns = ", ".join(f'"{column[0]}"' for column in rows.description)
                with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
                if '"id"' in columns:
                    target.execute(
                        f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}"
                    )


def check(site, version):
    """Start the server, which migrates the database, and compare all that it says with the record."""
    recorded = json.loads((version / "recorded.json").read_text("utf-8"))
    clients = {user: Client(site.port, token) for user, token in recorded["tokens"].items()}
    site.serve()
    wait_for_jobs(site)
    wrong = clients["root"].get("verify")["problems"]
    for job in recorded["waiting_jobs"]:
        wrong += differences({"state": "done"}, clients["root"].get(f"jobs/{job['id']}"), job["kind"])
    for old in recorded["answers"]:
        path = old["path"]
        then, now = old["answer"], fetch(clients[old["user"]], path)
        wrong += differences(comparable(path, then), comparable(path, now), path)
    for name in ("pilot", "sources", "topics"):
        known = clients["root"].get(f"campaigns/{name}/progress")["decided_by"].get("known")
        wrong += differences(2, known, f"the known pairs in the gold of {name}")
    # Models' accounts made this study.
    for source in ("campaign=pilot", "release=1"):
        gold = fetch(clients["root"], f"corpora/storm/export?{source}&table=gold")
        marks = {row["by_model"] for row in gold if row["decided_by"] == "agreement"}
        wrong += differences({True}, marks, f"by_model in the gold of {source}")
    visitor = Visitor(site.port)
    assert visitor.log_in("root", recorded["password"])
    for address in recorded["pages"]:
        wrong += differences(200, visitor.fetch(address)[0], address)
    for old in recorded["outbox"]:
        status, answer = clients[old["user"]].send("POST", old["path"], old["body"])
        wrong += differences([old["status"], old["answer"]], [status, answer], f"{old['path']} {old['body']}")
    wrong += clients["root"].get("verify")["problems"]
    assert not wrong, "\n".join([*wrong, site.logs()])


def test_every_table_has_rows(version, tmp_path):
    with closing(sqlite3.connect(unpack(version, tmp_path / "old.sqlite3"))) as database:
        names = tables(database)
        assert [name for name in names if not database.execute(f"SELECT 1 FROM {name}").fetchone()] == []
    with zipfile.ZipFile(version / "backup.zip") as backup:
        filled = {Path(member.filename).stem for member in backup.infolist() if member.file_size}
    assert set(names) - filled == NOT_IN_BACKUPS


def test_the_database_is_upgraded_on_sqlite(version, tmp_path):
    with Site(tmp_path) as site:
        unpack(version, site.database_file)
        check(site, version)


def test_the_database_is_upgraded_on_postgresql(version, tmp_path, postgres):
    with Site(tmp_path, DATABASE_URL=postgres.new_database()) as site:
        load_into_postgresql(site, unpack(version, tmp_path / "old.sqlite3"))
        check(site, version)


def test_the_backup_is_restored_on_sqlite(version, tmp_path):
    with Site(tmp_path) as site:
        site.run("restore", version / "backup.zip")
        check(site, version)


def test_the_backup_is_restored_on_postgresql(version, tmp_path, postgres):
    with Site(tmp_path, DATABASE_URL=postgres.new_database()) as site:
        site.run("restore", version / "backup.zip")
        check(site, version)
