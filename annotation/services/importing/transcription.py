"""Make a transcript for a recording that has none. The job goes on from where a killed worker left it."""

import json
from dataclasses import replace
from pathlib import PurePath

from django.conf import settings
from django.db import transaction

from alignment_engine.errors import InputError
from alignment_engine.originals import transcription as speech
from alignment_engine.readers.files import read_source
from alignment_engine.readers.reading import Reading
from alignment_engine.readers.sources import Source
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import with_place
from annotation.errors import Conflict, Refused
from annotation.models import Job, Original, User
from annotation.services import actions
from annotation.services.corpora import original_files
from annotation.services.importing import joining, text_files
from annotation.services.importing.import_options import read_options
from annotation.services.importing.reports import Report, State
from annotation.services.jobs import jobs


@transaction.atomic
def start(
    *, original: Original, model: str = "", unless_joined: bool = False, actor: User | None = None
) -> Job:
    """Queue the job, or return the one that is under way. With no `model`, the worker uses its own."""
    Original.objects.select_for_update(no_key=True).get(pk=original.pk)
    if original.kind == Original.Kind.PDF:
        raise Refused(f"{original.name} is no recording.")
    if is_transcribed(original):
        raise Conflict(f"{original.name} is transcribed already. To do it again, delete that document first.")
    latest = latest_job(original)
    if latest and latest.is_unfinished:
        return latest
    if not unless_joined:
        actions.record(actor, original.corpus_id, f"Asked for a transcript of {original.name}")
    job = jobs.enqueue(
        transcribe,
        corpus_id=original.corpus_id,
        title=f"Transcribing {original.name}",
        subject=original.subject,
        original_id=original.pk,
        model=model,
        unless_joined=unless_joined,
    )
    if latest and latest.state != Job.State.DONE:  # it failed or was cancelled, and what it heard still holds
        Job.objects.filter(pk=job.pk).update(checkpoint=latest.checkpoint)
    return job


def latest_job(original: Original) -> Job | None:
    return jobs.of(transcribe, original.subject).defer("checkpoint").last()


def is_transcribed(original: Original) -> bool:
    return original.documents.filter(source=original.name).exists()


def transcribe(work: jobs.Work, original_id: int, model: str, unless_joined: bool) -> None:
    original = Original.objects.select_related("corpus").get(pk=original_id)
    model = model or settings.WHISPER_MODEL or speech.DEFAULT_MODEL
    saved = work.job.checkpoint if work.job.checkpoint.get("model") == model else {}
    language = original.options.get("language") or original.corpus.language
    cues = saved.get("cues", [])

    def is_needless() -> bool:
        return is_transcribed(original) or (unless_joined and joining.transcripts(original).exists())

    if is_needless():
        return
    try:
        speech.check_installed()
        with original_files.on_disk(original.digest) as path:
            for step in speech.transcribe(path, model, language, saved.get("until", 0)):
                cues += step.cues
                work.save_checkpoint(model=model, cues=cues, until=step.until)
                work.progress(min(step.until / original.seconds, 1) if original.seconds else 0)
                if is_needless():
                    return
        if not any(map(str.isalnum, "".join(cue["text"] for cue in cues))):
            raise InputError("No speech was heard in it.")
    except InputError as error:
        raise Refused(f"{original.name} was not transcribed. {error}") from None

    def publish(report: Report) -> None:
        if report.state != State.REFUSED:
            with work.finishing():
                made = original.corpus.documents.filter(name=report.sample[0]["document"], original=None)
                made.update(original=original)
                actions.record(None, original.corpus_id, f"Transcribed {original.name}")

    reading = _reading(original, cues, f"faster-whisper {PurePath(model).name}")
    report = text_files.import_file(original.corpus, original.name, reading, store=True, record=publish)
    if report.state == State.REFUSED:
        raise Refused(report.message)


def _reading(original: Original, cues: list[dict[str, object]], machine: str) -> Reading:
    """The mark is in each place, so that it outlasts splitting, merging and cutting again."""
    options = read_options(original.corpus.language, original.options | {"format": "whisper"})
    source = Source(original.name, json.dumps({"segments": cues}).encode())
    reading, mark = read_source(source, options), Place(transcribed_by=machine)
    reading.segments = [replace(segment, place=segment.place | mark) for segment in reading.segments]
    for document in reading.uncut.values():
        document.blocks = [with_place(block, mark) for block in document.blocks]
    return reading
