"""Replay an uploaded gold file under each order."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction

from alignment_engine.errors import InputError
from alignment_engine.text import check_language
from annotation.errors import Refused
from annotation.models import Corpus, Job, Replay
from annotation.services.jobs import jobs

MAX_FILE_BYTES = 100 * 2**20


@transaction.atomic
def start(*, corpus: Corpus, name: str, segments: bytes, gold: bytes, **options: Any) -> Replay:
    """`options` are those of the engine's `replay`: orders, language, scope, error_rate and seed."""
    if max(len(segments), len(gold)) > MAX_FILE_BYTES:
        raise Refused("A file is larger than 100 MB. Use the command `goldalign replay` for it.")
    options["language"] = check_language(options.get("language") or corpus.language)
    replay = Replay.objects.create(corpus=corpus, name=name, segments=segments, gold=gold, options=options)
    jobs.enqueue(
        play, corpus_id=corpus.pk, title=f"Replaying {name}", subject=replay.subject, replay_id=replay.pk
    )
    return replay


def job_of(replay: Replay) -> Job | None:
    return Job.objects.filter(subject=replay.subject).order_by("pk").last()


def play(work: jobs.Work, replay_id: int) -> None:
    from alignment_engine.ranking.replay import read_folder, replay

    stored = Replay.objects.get(pk=replay_id)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "segments.csv").write_bytes(stored.segments)
        Path(folder, "gold.csv").write_bytes(stored.gold)
        try:
            segments, gold = read_folder(folder, stored.options["language"])
        except InputError as error:
            raise Refused(str(error).replace(str(Path(folder, "_"))[:-1], "")) from error
    result = replay(
        segments, gold, **stored.options, progress=lambda _, found: work.progress(0.95 * found / len(gold))
    )
    with work.finishing():
        Replay.objects.filter(pk=replay_id).update(result=asdict(result), segments=b"", gold=b"")
