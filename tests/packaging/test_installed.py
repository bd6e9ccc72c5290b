"""Installed outside the checkout, goldalign runs the main job with its pages and its demo."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.cast import need
from tests.servers import says
from tests.sites import Annotator, Site, table

ROOT = Path(__file__).parents[2]
SOURCES = (
    "pyproject.toml",
    "README.md",
    ".gitignore",
    "alignment_engine",
    "annotation",
    "frontend",
    "fixtures",
)


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
    (built,) = folder.glob("*.whl")
    packages = {
        name.partition("/")[0] for name in zipfile.ZipFile(built).namelist() if ".dist-info" not in name
    }
    assert packages == {"alignment_engine", "annotation", "goldalign"}
    return built


def git_url(folder):
    git, clone = need(shutil.which("git"), "git"), folder / "clone"
    clone.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, clone / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for step in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Copy"]):
        run(git, "-C", clone, *step)
    return f"git+{clone.as_uri()}"


class InstalledSite(Site):
    def command(self, *arguments):
        return [str(self.folder / "venv/bin/goldalign"), *map(str, arguments)]


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_the_job(source, tmp_path):
    # The new environment borrows this one's dependencies, and not its link to the checkout.
    venv.create(tmp_path / "venv", symlinks=True)
    python = tmp_path / "venv/bin/python"
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        source(tmp_path),
    )
    assert run(python, "-I", "-c", "import annotation; print(annotation.__file__)").startswith(str(packages))
    loaded = run(python, "-I", "-c", "import goldalign, sys; print(goldalign.__file__, *sys.modules)").split()
    assert loaded[0].startswith(str(packages)) and not {"django", "annotation"} & set(loaded)
    assert (packages / "goldalign/py.typed").exists()

    with InstalledSite(tmp_path) as site:
        site.start("serve", "--demo", "--port", site.port, is_ready=says("is serving"))
        assets = re.findall(r'"(/static/[^"]+)"', site.root.get("/login").decode())
        assert len(assets) > 3
        assert all(site.root.get(asset) for asset in assets)
        assert site.root.get("campaigns/demo-pilot/progress")["disputed"] > 0

        assert site.finish(site.upload("mine", {"mine.csv": table(8)}))["state"] == "done"
        site.ready(site.root.post("corpora/mine/runs", threshold=0)["id"])
        site.root.post("corpora/mine/campaigns", name="mine")
        for client in site.team("mine", 2):
            Annotator(client, "mine").run()
        gold = [json.loads(line) for line in site.run("export", "mine", "--table", "gold").splitlines()]
        assert [row["decided_by"] for row in gold] == ["agreement"] * 24
