"""Databases and backups of every released version, opened by the real commands in their own processes."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
VERSIONS = sorted(path.parent for path in HERE.glob("*/expected.json"))


@pytest.fixture
def goldalign(tmp_path):
    """Under the C locale, where Python's own streams are ASCII."""
    plain = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*arguments, fails=False, **variables):
        environment = {**os.environ, **plain, "GOLDALIGN_HOME": str(tmp_path), **variables}
        command = [sys.executable, HERE.parents[1] / "manage.py", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
        assert bool(done.returncode) == fails, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if fails else done.stdout

    return run


def check(goldalign, version, tables=("gold", "judgments"), **variables):
    """Later versions may add fields, but every old one keeps its value."""
    expected = json.loads((version / "expected.json").read_text("utf-8"))
    for table in tables:
        rows = map(json.loads, goldalign("export", "storm", "--table", table, **variables).splitlines())
        for row, old in zip(rows, expected["tables"][table], strict=True):
            assert row == row | old
    [release] = json.loads(goldalign("release", "storm", "--list", "--json", **variables))
    assert release == release | expected["release"]
    assert "東京" in goldalign("export", "storm", "--release", "1", "--format", "tei", **variables)
    report = json.loads(goldalign("agreement", "pilot", "--json", **variables))
    assert report["pairs"][0]["kappa"]["value"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_an_old_database_opens(goldalign, version, tmp_path):
    stored = gzip.decompress((version / "goldalign.sqlite3.gz").read_bytes())
    (tmp_path / "goldalign.sqlite3").write_bytes(stored)
    check(goldalign, version, tables=("gold", "judgments", "candidates", "segments"))


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_an_old_backup_restores_on_an_empty_server_and_only_there(goldalign, version):
    goldalign("restore", version / "backup.zip")
    check(goldalign, version)
    assert "--replace" in goldalign("restore", version / "backup.zip", fails=True)
