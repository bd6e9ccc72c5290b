"""A corpus's originals: their addresses, their pictures, and taking one out."""

from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction

from alignment_engine.writers.folders import save_file
from annotation.errors import NotFound
from annotation.models import Job, Original, User
from annotation.services import actions
from annotation.services.corpora import original_files


def address(pk: int, digest: str, page: int | None = None) -> str:
    """Browsers keep what they fetched, and after a restore the same id may be another file."""
    return f"/api/v1/originals/{pk}/{'file' if page is None else f'pages/{page}'}?v={digest[:12]}"


def shown(
    place: dict[str, Any], pk: int, kind: str, digest: str, seconds: float | None, pages: int | None
) -> dict[str, Any] | None:
    """The part of an original that a segment came from. With no times, it is the whole recording."""
    if kind != Original.Kind.PDF:
        start, end = place.get("start_time", 0.0), place.get("end_time", seconds)
        return {"kind": kind, "url": address(pk, digest), "start": start, "end": end}
    if not 1 <= place.get("page", 0) <= (pages or 0):
        return None
    return {"kind": "image", "url": address(pk, digest, place["page"]), "box": place.get("box", [0, 0, 1, 1])}


def picture(original: Original, page: int) -> Path:
    """A page's picture. It is drawn when first asked for, and then kept in the cache."""
    from alignment_engine.originals import pages  # PDFium is slow to load

    if not 1 <= page <= (original.pages or 0):
        raise NotFound(f"{original.name} has no page {page}.")
    folder = original_files.cache_folder(original.digest)
    if not (drawn := folder / f"{page}.webp").exists():
        pdf = original_files.path(original.digest) or folder / "copy.pdf"
        if not pdf.exists():
            save_file(pdf, original_files.chunks(original.digest))
        save_file(drawn, [pages.picture(pdf, page)])
    return drawn


@transaction.atomic
def remove(*, original: Original, actor: User | None) -> None:
    """Its documents, and their labels, stay."""
    Job.objects.filter(subject=original.subject).delete()
    actions.record(actor, original.corpus_id, f"Removed the original {original.name}")
    transaction.on_commit(partial(original_files.release, [original.digest]))
    original.delete()
