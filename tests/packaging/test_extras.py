"""Without an extra, its feature gives the install command."""

import io
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from alignment_engine import InputError, extras
from alignment_engine.readers.scores import open_scores

ROOT = Path(__file__).parents[2]


def test_every_extra_for_users_is_known_and_in_the_manual():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(declared) - {"lint", "test"} == set(extras.EXTRAS)
    manual = (ROOT / "docs/deployment.md").read_text("utf-8")
    assert all(f"`{extra}`" in manual for extra in extras.EXTRAS)


def test_parquet_scores_are_refused_with_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r'own.parquet is Parquet.*pip install "\.\[parquet\]"'):
        open_scores(io.BytesIO(b"PAR1"), "own.parquet")


def test_the_client_imports_and_gives_the_command_for_a_frame():
    code = "import sys; sys.modules['pandas'] = None; sys.path[:0] = ['annotation/client']; import goldalign"
    code += "; print(goldalign.connect.__name__); goldalign.Server(None, False).table('storm', 'gold')"
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "connect\n"
    assert done.stderr.endswith('pip install ".[client]"\n')
