"""Record a released version's data and interface, which every later version must keep working.

    git worktree add ../released COMMIT
    .venv/bin/python -m scripts.make_compatibility_files ../released tests/compatibility/VERSION-full

The checkout's own server makes the data, through its commands and its API (see `compatibility_study`).
Run this once for each release, and never rewrite a released version's files. It writes:

    goldalign.sqlite3.gz    a database in which every table has rows, and a job of every kind waits
    backup.zip              a backup of that database
    recorded.json           what the server answered about it, and the labels that browsers still held
    interface.txt           the commands, routes, pages, Python names and browser storage keys
"""

import gzip
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

from scripts.compatibility_study import CAMPAIGNS, PASSWORD, Study
from tests.compatibility import answers
from tests.sites import Site, Visitor

TABLES = ("segments", "candidates", "judgments", "gold")
DATASET_FORMATS = ("huggingface", "qrels", "beir", "sts", "msrp", "tei", "report")
CAMPAIGN_PAGES = (
    "agreement adjudicate annotators/ann choose export guidelines history known-pairs label predictions "
    "quality reader recall settings settle"
)


def main(checkout: Path, target: Path) -> None:
    target.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder), PYTHONPATH=str(checkout)) as site:
        site.manage = checkout / "manage.py"
        study = Study(site)
        study.build()
        site.run("backup", target / "backup.zip")
        site.sql(f"VACUUM INTO '{folder}/copy'")
        database = gzip.compress(Path(folder, "copy").read_bytes(), mtime=0)
        (target / "goldalign.sqlite3.gz").write_bytes(database)
        (target / "recorded.json").write_text(as_json(record(site, study)), "utf-8")
        (target / "interface.txt").write_bytes(describe_interface(site))


def record(site: Site, study: Study) -> dict[str, Any]:
    """What the server says about the stored data once it has run the waiting jobs."""
    waiting = site.sql("SELECT id, kind FROM annotation_job WHERE state = 'queued'")
    requests, addresses = list(stable_requests(site)), list(page_addresses(site))
    site.serve()
    answers.wait_for_jobs(site)
    visitor = Visitor(site.port)
    assert visitor.log_in("root", PASSWORD)
    return {
        "password": PASSWORD,
        "tokens": {name: client.token for name, client in study.clients.items()},
        "waiting_jobs": [{"id": job, "kind": kind} for job, kind in waiting],
        "answers": [
            {"user": user, "path": path, "answer": answers.fetch(study.clients[user], path)}
            for user, path in requests
        ],
        # Not every page and format exists for every type of campaign.
        "pages": [address for address in addresses if visitor.fetch(address)[0] == 200],
        "outbox": [send(study, request, 200) for request in study.sent]
        + [send(study, request, 201) for request in study.unsent],
    }


def send(study: Study, request: dict[str, Any], status: int) -> dict[str, Any]:
    given, answer = study.clients[request["user"]].send("POST", request["path"], request["body"])
    assert given == status, (request, given, answer)
    return {**request, "status": status, "answer": answer}


def stable_requests(site: Site) -> Iterator[tuple[str, str]]:
    """Who asks for what. Nothing here depends on the date or on what a waiting job computes."""
    for campaign, corpus in CAMPAIGNS.items():
        tables = TABLES if corpus == "storm" else ("judgments", "gold")
        yield from (("root", f"corpora/{corpus}/export?campaign={campaign}&table={t}") for t in tables)
        for part in ("", "/agreement", "/progress", "/guidelines", "/known-pairs", "/predictions", "/audits"):
            yield "root", f"campaigns/{campaign}{part}"
        for name in ("disputed", "skipped", "settled"):
            yield "jude", f"campaigns/{campaign}/adjudications?list={name}"
        for user in ("ann", "cat"):
            yield user, f"campaigns/{campaign}/history"
            yield user, f"campaigns/{campaign}/training"
    yield "root", "corpora/talk/export?table=segments"
    for table, standoff in product(TABLES, ("false", "true")):
        yield "root", f"corpora/storm/export?campaign=pilot&table={table}&standoff={standoff}&format=csv"
    for corpus, number in releases(site):
        yield "root", f"corpora/{corpus}/releases/{number}"
        yield "root", f"corpora/{corpus}/export?release={number}&format=release"
        yield "root", f"corpora/{corpus}/export?release={number}&table=gold"
    for (evaluation,) in site.sql("SELECT id FROM annotation_evaluation WHERE result IS NOT NULL"):
        yield "root", f"evaluations/{evaluation}"


def page_addresses(site: Site) -> Iterator[str]:
    """The pages and downloads that show stored JSON, or that people have bookmarked."""
    for campaign in CAMPAIGNS:
        yield f"/campaigns/{campaign}"
        yield from (f"/campaigns/{campaign}/{page}" for page in CAMPAIGN_PAGES.split())
    for corpus in ("storm", "talk"):
        yield from (f"/corpora/{corpus}{page}" for page in ("", "/log", "/methods", "/replays", "/runs"))
    for table in ("evaluation", "import", "run", "document"):
        yield from (f"/{table}s/{row_id}" for (row_id,) in site.sql(f"SELECT id FROM annotation_{table}"))
    for corpus, number in releases(site):
        yield f"/corpora/{corpus}/releases/{number}"
        yield from (f"/api/v1/corpora/{corpus}/export?release={number}&format={f}" for f in DATASET_FORMATS)


def releases(site: Site) -> list[tuple[str, int]]:
    return site.sql(
        "SELECT name, number FROM annotation_release JOIN annotation_corpus c ON c.id = corpus_id"
    )


def describe_interface(site: Site) -> bytes:
    command = [sys.executable, "-P", Path(answers.__file__).with_name("interface.py")]
    environment = site.environment | {"DJANGO_SETTINGS_MODULE": "annotation.settings"}
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout


def as_json(recorded: dict[str, Any]) -> str:
    """One line for each item of a list, so that the file is small and can be searched."""

    def lines(value: Any) -> str:
        if not isinstance(value, list):
            return json.dumps(value)
        return "[\n" + ",\n".join(json.dumps(item, ensure_ascii=False) for item in value) + "\n]"

    return "{\n" + ",\n".join(f'"{key}": {lines(value)}' for key, value in recorded.items()) + "\n}\n"


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
