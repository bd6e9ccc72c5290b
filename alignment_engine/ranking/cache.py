"""The text-only preparation, kept in a file of plain arrays so that a job need not repeat it."""

import hashlib
import json
import os
import tempfile
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from alignment_engine.ranking.layout import Floats, Layout
from alignment_engine.ranking.pool import Pool, build_pool
from alignment_engine.ranking.signals import Signals, read_signals

_VERSION = 2  # raise it whenever signals.py or pool.py would give other numbers
_MATRICES = ("words", "grams", "gist", "context")


def prepare(
    layout: Layout, texts: Sequence[str], language: str, embeddings: Floats, depth: int, folder: Path | None
) -> tuple[Signals, Pool]:
    """The signals and the pool, from `folder` when it has them. A damaged file is made again."""
    path = folder / f"{_fingerprint(layout, texts, language, embeddings, depth)}.npz" if folder else None
    if path:
        try:
            return _load(path, embeddings)
        except (OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
            pass
    signals = read_signals(layout, texts, language, embeddings)
    pool = build_pool(layout, signals, depth)
    if path:
        try:
            _save(path, signals, pool)
        except OSError as error:
            warnings.warn(f"The ranker's cache in {folder} was not written ({error}).", stacklevel=2)
    return signals, pool


def _fingerprint(layout: Layout, texts: Sequence[str], language: str, embeddings: Floats, depth: int) -> str:
    digest = hashlib.sha256(json.dumps([_VERSION, language, depth, list(texts)]).encode())
    for array in (layout.group, layout.document, layout.side, embeddings):
        digest.update(array.tobytes())
    return digest.hexdigest()[:32]


def _load(path: Path, embeddings: Floats) -> tuple[Signals, Pool]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        words, grams, gist, context = (
            sparse.csr_array(
                tuple(stored[f"{name}_{part}"] for part in ("data", "indices", "indptr")),
                shape=tuple(stored[f"{name}_shape"]),
            )
            for name in _MATRICES
        )
        signals = Signals(words, grams, gist, context, embeddings, stored["characters"])
        return signals, Pool(stored["keys"], stored["features"], stored["best"])


def _save(path: Path, signals: Signals, pool: Pool) -> None:
    arrays = vars(pool) | {
        f"{name}_{part}": getattr(getattr(signals, name), part)
        for name in _MATRICES
        for part in ("data", "indices", "indptr", "shape")
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(handle, "wb") as file:
            np.savez(file, characters=signals.characters, **arrays)
        Path(name).replace(path)  # in one step, as another job may be reading
    finally:
        Path(name).unlink(missing_ok=True)
