"""The notebook in the docs runs as it stands, against a real server."""

import os
import zipfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tests.sites import Annotator

ROOT = Path(__file__).parents[2]


def test_the_notebook_runs_a_whole_study(site, server, tmp_path, monkeypatch):
    monkeypatch.setenv("GOLDALIGN_URL", site.url)
    monkeypatch.setenv("GOLDALIGN_TOKEN", site.root.token)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT), str(ROOT / "annotation/client")]))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))

    def label_once_invited(cell, **_):
        if "server.invite" in cell.source:
            assert "/join/" in cell.outputs[0].text
            for client in site.team("storm", 2):
                Annotator(client, "pilot").run()

    notebook = nbformat.read(ROOT / "docs/study.ipynb", as_version=4)
    client = NotebookClient(notebook, timeout=300, on_cell_executed=label_once_invited)
    client.execute(cwd=str(tmp_path))

    gold = server.table("storm", "gold", release=1)
    assert len(gold) == 9 and set(gold.segment_a) == {"001", "002", "003"} and gold.score.notna().all()
    assert "README.md" in {Path(name).name for name in zipfile.ZipFile(tmp_path / "storm.zip").namelist()}
