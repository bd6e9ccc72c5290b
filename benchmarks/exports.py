"""Exports in flat memory, and pages at a flat cost: a thousand judgments against a million.

    python -m benchmarks.exports [--judgments 1000000]

The data is synthetic and lives in a scratch SQLite database. Each command runs in its own process.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import uuid
from itertools import combinations, islice
from pathlib import Path

import django

COMMANDS = [
    "export scale --table judgments -o OUT",
    "export scale --table gold --format csv -o OUT",
    "release scale",
    "backup OUT",
]
SEGMENTS = 2000
STEP = 5000  # pairs written at once


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judgments", type=int, default=1_000_000)
    parser.add_argument("--fill", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fill:
        django.setup()
        fill(options.judgments // 2)
        time_pages(options.judgments)
        return
    for judgments in (1000, options.judgments):
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(GOLDALIGN_HOME=home, DJANGO_SETTINGS_MODULE="annotation.settings")
            os.environ.update(DATABASE_URL="", REDIS_URL="")
            print(f"{judgments:,} judgments", flush=True)
            # Filled by a child, since a process starts with its parent's peak memory.
            subprocess.run(
                [sys.executable, "-m", "benchmarks.exports", "--fill", f"--judgments={judgments}"], check=True
            )
            for command in COMMANDS:
                words = [str(Path(home, "out")) if word == "OUT" else word for word in command.split()]
                child = subprocess.Popen(
                    [sys.executable, "manage.py", *words],
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                _, status, used = os.wait4(child.pid, 0)
                seconds = used.ru_utime + used.ru_stime
                if status:
                    sys.exit(f"{command} failed")
                print(
                    f"  {command:<48}{seconds:7.1f} CPU s{used.ru_maxrss / 1024:6.0f} MB",
                    flush=True,
                )


def fill(pairs: int) -> None:
    from annotation.models import Assignment, Document, Judgment, Pair, Participant, Segment
    from annotation.services import campaigns, corpora, database, people

    database.prepare()
    corpus = corpora.create(name="scale")
    document = Document.objects.create(corpus=corpus, name="all")
    segments = Segment.objects.bulk_create(
        Segment(
            corpus=corpus, document=document, key=f"s{n}", position=n, text=f"Word {n} and some more. " * 6
        )
        for n in range(SEGMENTS)
    )
    campaign = campaigns.create(corpus=corpus, name="scale", run=None)
    team = [people.create(username=name, is_model=True) for name in ("a", "b")]
    Participant.objects.bulk_create(
        Participant(campaign=campaign, annotator=user, labelled=pairs) for user in team
    )
    sides = combinations(segments, 2)
    for start in range(0, pairs, STEP):
        gold = {"campaign": campaign, "origin": "list", "status": "gold", "decided_by": "agreement"}
        stored = Pair.objects.bulk_create(
            Pair(segment_a=a, segment_b=b, label=campaign.scale[b.pk % 4], **gold)
            for a, b in islice(sides, min(STEP, pairs - start))
        )
        labelled = {"campaign": campaign, "state": "labelled", "revision": 1}
        assignments = Assignment.objects.bulk_create(
            Assignment(
                pair=pair, annotator=user, seat=seat, label=pair.label, blind_label=pair.label, **labelled
            )
            for pair in stored
            for seat, user in enumerate(team)
        )
        Judgment.objects.bulk_create(
            Judgment(
                assignment=one,
                revision=1,
                label=one.label,
                guidelines_version=1,
                request_id=uuid.UUID(int=one.pk),
            )
            for one in assignments
        )


def time_pages(judgments: int) -> None:
    from annotation.services import corpora, exports

    corpus = corpora.named("scale")

    def cost(after: str) -> float:
        start = time.process_time()
        exports.page(corpus=corpus, table="judgments", after=after)
        return time.process_time() - start

    # Both places have a full fetch of rows ahead of them.
    first, last = (min(cost(after) for _ in range(9)) for after in ("", f"0.1.{judgments - 1000}"))
    print(f"  the last page costs {last / first:.2f} times the first", flush=True)


if __name__ == "__main__":
    main()
