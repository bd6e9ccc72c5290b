"""Pairs that an adaptive campaign needs through the HTTP API, against the replay of the same corpus.

python -m benchmarks.adaptive_campaign DATA [--corpus fables] [--overlap 1] [--claim 5]
"""

import argparse
import os
import sys
import tempfile
import time
import uuid
import warnings
from io import StringIO
from pathlib import Path

import django

from alignment_engine.ranking.layout import Pair
from alignment_engine.ranking.replay import RECALLS, read_folder, replay

TARGET = 1.2


def drive(folder: Path, language: str, gold: list[Pair], overlap: int, claim: int) -> dict[int, int]:
    """The pairs shown until each recall. Every re-rank finishes before the next claim, as for a person."""
    from django.core.management import call_command
    from django.test import Client

    from annotation.models import Job
    from annotation.services.jobs import jobs

    def command(*arguments: str) -> str:
        out = StringIO()
        call_command(*arguments, stdout=out, stderr=StringIO())
        return out.getvalue().strip()

    command("import", "corpus", str(folder / "segments.csv"), "--language", language)
    command("candidates", "corpus")
    command("campaign", "corpus", "study", "--order", "adaptive", "--overlap", str(overlap))
    team = []
    for number in range(overlap):
        token = command("user", f"oracle{number}", "--corpus", "corpus", "--role", "annotator", "--token")
        team.append(Client(headers={"Authorization": f"Token {token}", "Host": "localhost"}))

    aligned = set(map(frozenset, gold))
    shown: dict[frozenset[str], bool] = {}
    reranks, seconds = 0, 0.0
    while 100 * sum(shown.values()) < max(RECALLS) * len(aligned):
        for client in team:
            claimed = client.post("/api/v1/campaigns/study/claim", {"count": claim}, "application/json")
            if not claimed.json()["pairs"]:
                sys.exit("A claim came back empty while gold pairs remained.")
            for pair in claimed.json()["pairs"]:
                sides = frozenset(pair[side]["segment_id"] for side in ("left", "right"))
                shown[sides] = sides in aligned
                label = "similar" if shown[sides] else "not_similar"
                body = {"pair": pair["id"], "label": label, "request_id": str(uuid.uuid4())}
                if (
                    client.post("/api/v1/campaigns/study/judgments", body, "application/json").status_code
                    != 201
                ):
                    sys.exit("A judgment was refused.")
            if waiting := list(jobs.available().values_list("pk", flat=True)):
                start = time.process_time()
                jobs.wait(Job.objects.filter(pk__in=waiting))
                reranks, seconds = reranks + len(waiting), seconds + time.process_time() - start
    print(f"{reranks} re-ranks took {seconds / max(reranks, 1):.2f} CPU seconds each.", file=sys.stderr)
    found_at = [place for place, is_gold in enumerate(shown.values(), 1) if is_gold]
    return {recall: found_at[-(-recall * len(aligned) // 100) - 1] for recall in RECALLS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--corpus", default="fables", help="a folder under DATA/alignments")
    parser.add_argument("--language", default="en")
    parser.add_argument("--overlap", type=int, default=1)
    parser.add_argument("--claim", type=int, default=5, help="pairs per claim")
    arguments = parser.parse_args()

    folder = arguments.data / "alignments" / arguments.corpus
    with warnings.catch_warnings(action="ignore"):  # the public texts have a few garbled characters
        segments, gold = read_folder(folder, arguments.language)
    replayed = replay(segments, gold, orders=["adaptive"], language=arguments.language).judgments["adaptive"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        for name in ("DATABASE_URL", "REDIS_URL", "GOLDALIGN_URL"):
            os.environ.pop(name, None)
        os.environ.update(GOLDALIGN_HOME=home, DJANGO_SETTINGS_MODULE="annotation.settings")
        django.setup()
        driven = drive(folder, arguments.language, gold, arguments.overlap, arguments.claim)

    print("| Recall | Replay | Campaign | Ratio |\n|---|---|---|---|")
    for recall in RECALLS:
        ratio = driven[recall] / replayed[recall]
        print(f"| {recall}% | {replayed[recall]:,} | {driven[recall]:,} | {ratio:.2f} |")
    if ratio > TARGET:
        sys.exit(f"The campaign needed more than {TARGET} times the replay's pairs.")


if __name__ == "__main__":
    main()
