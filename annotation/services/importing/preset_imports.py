"""Imports that were begun with a preset: where a corpus's set-up stands, and what a preview foretells."""

from collections.abc import Iterator

from annotation.models import Corpus, Import, ImportFile
from annotation.services.campaigns import presets, set_up
from annotation.services.importing.reports import Report, State


def latest(corpus: Corpus) -> Import | None:
    return corpus.imports.filter(options__has_key="preset", files__isnull=False).order_by("pk").last()


def last_preset(corpus: Corpus) -> str:
    return found.options["preset"] if (found := latest(corpus)) else presets.DEFAULT


def unfinished(corpus: Corpus, preset: str) -> Import | None:
    """The import at which someone left off, if it was for this preset."""
    found = latest(corpus)
    if found is None or found.options["preset"] != preset:
        return None
    return found if found.files.filter(state__in=[State.WAITING, State.READY]).exists() else None


def _ready(import_: Import) -> Iterator[Report]:
    reports = import_.files.filter(state=ImportFile.State.READY).values_list("report", flat=True)
    return (Report(**report) for report in reports.iterator())


def misfit(import_: Import) -> str:
    """Why the corpus would not fit the preset with the previewed texts in it. Empty if it may."""
    placed = list(set_up.placed(import_.corpus))
    for report in _ready(import_):
        if report.columns or report.recording:  # a table's modalities and a transcript are known only later
            return ""
        placed += [(group, report.modality) for group, count in report.groups.items() for _ in range(count)]
    return set_up.misfit(presets.named(import_.options["preset"]), placed) if placed else ""


def labels_needed(import_: Import) -> int:
    """How many labels people would have to add to the previewed pairs."""
    return max((report.labels_needed for report in _ready(import_)), default=0)
