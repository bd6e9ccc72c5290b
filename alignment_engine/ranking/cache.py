"""The text-only preparation, kept in a file of plain arrays so that a job need not repeat it."""

import hashlib
import json
import warnings
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Floats32
from alignment_engine.ranking.given_scores import GivenScores
from alignment_engine.ranking.layout import Layout
from alignment_engine.ranking.pool import Pool, build_pool
from alignment_engine.ranking.text_features import TextVectors, build_text_vectors
from alignment_engine.scoring.cross_lingual import CrossLingual
from alignment_engine.writers.folders import draft_beside

_VERSION = 2  # raise it whenever text_features.py or pool.py would give other numbers
_MATRICES = ("words", "grams", "gist", "context")
_PARTS = ("data", "indices", "indptr", "shape")


class Inputs(NamedTuple):
    """The arguments of `build_text_vectors` after the layout, and in its order."""

    texts: Sequence[str]
    languages: Sequence[str]
    embeddings: Floats32
    given: GivenScores
    across: CrossLingual | None


def prepare(layout: Layout, inputs: Inputs, depth: int, folder: Path | None) -> tuple[TextVectors, Pool]:
    """Build the text vectors and the pool, or load them from `folder`. A damaged file is made again."""
    path = folder / f"{_fingerprint(layout, inputs, depth)}.npz" if folder else None
    if path:
        with suppress(OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
            loaded = _load(path, inputs)
            with suppress(OSError):
                path.touch()  # so that whoever prunes the folder sees that it is in use
            return loaded
    vectors = build_text_vectors(layout, *inputs)
    pool = build_pool(layout, vectors, depth)
    if path:
        try:
            _save(path, vectors, pool)
        except OSError as error:
            warnings.warn(f"The ranker's cache in {folder} was not written ({error}).", stacklevel=2)
    return vectors, pool


def _fingerprint(layout: Layout, inputs: Inputs, depth: int) -> str:
    digest = hashlib.sha256(json.dumps([_VERSION, inputs.languages, depth, inputs.texts]).encode())
    given = inputs.given
    for array in (layout.group, layout.document, layout.side, inputs.embeddings, given.keys, given.values):
        digest.update(array.tobytes())
    return digest.hexdigest()[:32]


def _load(path: Path, inputs: Inputs) -> tuple[TextVectors, Pool]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        matrices = {}
        for name in _MATRICES:
            data, indices, indptr, shape = (stored[f"{name}_{part}"] for part in _PARTS)
            matrices[name] = sparse.csr_array((data, indices, indptr), shape=tuple(shape))
        vectors = TextVectors(
            **matrices,
            embeddings=inputs.embeddings,
            characters=stored["characters"],
            given=inputs.given,
            across=inputs.across,
        )
        return vectors, Pool(stored["keys"], stored["features"], stored["best"])


def _save(path: Path, vectors: TextVectors, pool: Pool) -> None:
    arrays = {f"{name}_{p}": getattr(getattr(vectors, name), p) for name in _MATRICES for p in _PARTS}
    with draft_beside(path) as draft:  # as another job may be reading
        draft.touch(0o600)
        with draft.open("wb") as file:
            np.savez(file, characters=vectors.characters, **vars(pool), **arrays)
        draft.replace(path)
