"""What it costs to add one group to a campaign on 100, as a share of the first run. Start-up is left aside.

python -m benchmarks.extending DATA [--groups 100] [--segments 300] [--threshold 0.3] [--labels 1000]
"""

import argparse
import csv
import os
import statistics
import sys
import tempfile
import time
import uuid
from io import StringIO
from itertools import cycle, islice
from pathlib import Path

import django
from django.core.management import call_command

from benchmarks.ranking import corpora

MAX_SHARE = 0.05
_DOCUMENTS = 3  # in a group
_ROUNDS = 5


def timed(*arguments: object) -> tuple[float, float]:
    """A command's seconds on the clock, and of CPU."""
    began, used = time.perf_counter(), time.process_time()
    call_command(*map(str, arguments), stdout=StringIO(), stderr=StringIO())
    return time.perf_counter() - began, time.process_time() - used


def measure(texts: list[str], groups: int, size: int, threshold: float, labels: int, folder: Path) -> float:
    from annotation.services.accounts import people
    from annotation.services.campaigns import campaigns
    from annotation.services.labelling import judgments, queue

    supply = cycle(texts)

    def add(corpus: str, numbers: range) -> None:
        with (path := folder / f"{corpus}{numbers.start}.csv").open(
            "w", encoding="utf-8", newline=""
        ) as file:
            writer = csv.writer(file)
            writer.writerow(["segment_id", "document", "group", "text"])
            for group in numbers:
                for n, text in enumerate(islice(supply, size)):
                    writer.writerow([f"{group}:{n}", f"{group}-{n * _DOCUMENTS // size}", group, text])
        timed("import", corpus, path)

    add("warm", range(1))  # so that neither side pays for loading modules
    timed("candidates", "warm")
    add("study", range(groups))
    first = timed("candidates", "study", "--threshold", threshold)
    timed("campaign", "study", "pilot", "--overlap", 1)
    campaign, annotator = campaigns.named("pilot"), people.create(username="ann")
    for held in queue.claim(campaign=campaign, annotator=annotator, count=labels):
        judgments.submit(
            campaign=campaign,
            annotator=annotator,
            pair_id=held.pair_id,
            request_id=uuid.uuid4(),
            label="similar",
        )
    rounds = []
    for group in range(groups, groups + _ROUNDS):
        add("study", range(group, group + 1))
        rounds.append(timed("extend", "pilot"))
    print(f"{groups * size:,} segments, {campaign.run and campaign.run.candidate_count:,} candidates")
    shares = []
    for name, whole, parts in zip(("Clock", "CPU"), first, zip(*rounds, strict=True), strict=True):
        shares.append((part := statistics.median(parts)) / whole)
        print(f"{name}: first run {whole:.2f} s, one more group {part:.3f} s, {shares[-1]:.1%}")
    return shares[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--groups", type=int, default=100)
    parser.add_argument("--segments", type=int, default=300, help="in a group")
    parser.add_argument("--threshold", type=float, default=0.3)
    parser.add_argument("--labels", type=int, default=1000)
    given = parser.parse_args()
    english = (segments for _, language, segments, _ in corpora(given.data) if language == "en")
    texts = [segment.text for segments in english for segment in segments]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(GOLDALIGN_HOME=folder, DJANGO_SETTINGS_MODULE="annotation.settings")
        django.setup()
        share = measure(texts, given.groups, given.segments, given.threshold, given.labels, Path(folder))
    if share > MAX_SHARE:
        sys.exit(f"The target of {MAX_SHARE:.0%} was missed.")


if __name__ == "__main__":
    main()
