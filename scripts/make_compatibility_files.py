"""Store a small labelled database and its backup, which every later version must still open.

    python -m scripts.make_compatibility_files tests/compatibility/0.1

Run it once for each released version that changes a stored format. Never rewrite a released version's files.
"""

import gzip
import json
import os
import sqlite3
import sys
import tempfile
import uuid
from contextlib import closing
from pathlib import Path
from typing import Any

import django

TEXTS = {
    "herald": ["The storm flooded the harbour on Monday.", "Crews rescued four sailors from the harbour."],
    "post": [
        "On Monday the storm flooded the harbour.",
        "=Four sailors were rescued, 東京 says.",
    ],
}
LABELS = {
    "ann": ["exactly_similar", "similar", "not_similar", "nearly_similar"],
    "bob": ["exactly_similar", "similar", "not_similar", "not_similar"],
}


def main(target: Path) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GOLDALIGN_HOME=home, DJANGO_SETTINGS_MODULE="annotation.settings")
        os.environ.update(DATABASE_URL="", REDIS_URL="")
        django.setup()
        from annotation.services.operation import backups, database

        database.prepare()
        expected = json.dumps(label_a_corpus(), ensure_ascii=False, indent=1)
        target.mkdir(parents=True, exist_ok=True)
        (target / "expected.json").write_text(expected + "\n", "utf-8")
        (target / "backup.zip").write_bytes(b"".join(backups.stream()))
        with closing(sqlite3.connect(Path(home, "goldalign.sqlite3"))) as source:
            source.execute("VACUUM INTO ?", [copy := str(Path(home, "copy"))])
        (target / "goldalign.sqlite3.gz").write_bytes(gzip.compress(Path(copy).read_bytes(), mtime=0))


def label_a_corpus() -> dict[str, Any]:
    """Make the data, and return what the commands must say about it."""
    # Models can be imported only once Django knows where its home is.
    from annotation.models import Document, Job, Segment
    from annotation.services.accounts import people
    from annotation.services.labelling import adjudication, campaigns, judgments, queue
    from annotation.services.operation import jobs
    from annotation.services.publishing import exports, releases
    from annotation.services.scores import runs
    from annotation.services.texts import corpora

    corpus = corpora.create(name="storm")
    for name, texts in TEXTS.items():
        document = Document.objects.create(corpus=corpus, name=name, modality="written")
        for position, text in enumerate(texts):
            key = f"{name}:{position + 1}"
            Segment.objects.create(corpus=corpus, document=document, key=key, position=position, text=text)
    runs.start(run=runs.prepare(corpus=corpus, threshold=0), count_first=False)
    jobs.wait(Job.objects.all())
    campaign = campaigns.create(corpus=corpus, name="pilot", run=runs.latest(corpus), guidelines="Read both.")
    for name, labels in LABELS.items():
        user = people.create(username=name, is_model=True)
        people.grant(user=user, corpus=corpus, role="annotator", actor=None)
        for held, label in zip(queue.claim(campaign=campaign, annotator=user, count=4), labels, strict=True):
            for given in ("similar", label):  # so that there are revisions
                judgments.submit(
                    campaign=campaign,
                    annotator=user,
                    pair_id=held.pair_id,
                    request_id=uuid.uuid4(),
                    label=given,
                    comment=f"{name} says {given}",
                    seconds=4.5,
                )
    adjudication.submit(
        campaign=campaign,
        adjudicator=people.create(username="jude", is_model=True),
        pair_id=campaign.pairs.get(status="disputed").pk,
        label="nearly_similar",
        request_id=uuid.uuid4(),
    )
    releases.start(campaign=campaign, licence="CC0 1.0")
    jobs.wait(Job.objects.all())
    files = {name: b"".join(exports.prepare(corpus=corpus, table=name).stream()) for name in exports.TABLES}
    tables = {table: list(map(json.loads, data.splitlines())) for table, data in files.items()}
    return {"tables": tables, "release": releases.summary(releases.numbered(corpus, 1))}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
