"""Delete what the ordering of pairs no longer needs. All of it can be computed again, or has no reader."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from annotation.models import Campaign
from annotation.services.runs import candidates

_MAX_FILES_PER_CORPUS = 4  # each exclusion of a segment makes a new one, of about 2 kB a segment
_MAX_IDLE_SECONDS = 30 * 24 * 3600


def ranker_folder(corpus_id: int) -> Path:
    return settings.CACHE / "ranker" / str(corpus_id)


def prune() -> None:
    """Call it outside any lock, as a long candidate list is deleted in many transactions."""
    candidates.remove_unused()
    prune_cache()


def prune_cache() -> None:
    """Keep the files that were used lately, and a ranker's only while an open campaign could use them."""
    ranked = Campaign.objects.filter(is_open=True, run__isnull=False).values_list("corpus_id", flat=True)
    in_use = set(map(ranker_folder, ranked))
    for folder in set(settings.CACHE.glob("ranker/*")) - in_use:
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):  # another worker may be pruning, or reading
        for folder in in_use:
            for path in sorted(folder.glob("*.npz"), key=_last_used)[:-_MAX_FILES_PER_CORPUS]:
                path.unlink()
        for path in [*settings.CACHE.glob("ranker/*/*"), *settings.CACHE.glob("embeddings-*.sqlite")]:
            if _last_used(path) < time.time() - _MAX_IDLE_SECONDS:
                path.unlink()


def _last_used(path: Path) -> float:
    return path.stat().st_mtime  # the engine touches a file whenever it reads it
