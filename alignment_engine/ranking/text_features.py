"""What the texts alone say about a pair: sparse unit vectors per segment, and features from their cosines."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import regex
from scipy import sparse

from alignment_engine.arrays import Floats32, Integers, slices
from alignment_engine.ranking.given_scores import NO_SCORES, GivenScores
from alignment_engine.ranking.layout import Layout, sorted_unique
from alignment_engine.scoring.cross_lingual import CrossLingual
from alignment_engine.scoring.weights import count_terms

_NOT_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_GRAM_LENGTH = 4
_MAX_GRAMS = 12_000_000  # beyond this a corpus keeps a fixed share of its n-grams, chosen by hash
_GIST_TERMS = 24
_CONTEXT_REACH = 5
_ENTRY_BATCH_SIZE = 2_000_000


@dataclass(frozen=True)
class TextVectors:
    """A row per position of the layout. No column is shared between groups."""

    words: sparse.csr_array
    grams: sparse.csr_array
    gist: sparse.csr_array  # the heaviest words, so that most features cost the same for long texts
    context: sparse.csr_array  # the gists of the segments around this one
    embeddings: Floats32  # no columns when there is no model
    characters: Floats32
    given: GivenScores
    across: CrossLingual | None


def build_text_vectors(
    layout: Layout,
    texts: Sequence[str],
    language: str | Sequence[str],
    embeddings: Floats32,
    given: GivenScores = NO_SCORES,
    across: CrossLingual | None = None,
) -> TextVectors:
    words = _weigh(count_terms(texts, language), layout)
    characters = np.array([len(text) for text in texts], dtype=np.float32)
    grams = _weigh(_count_grams(texts), layout)
    gist = words.copy()
    gist.data[row_ranks(gist) >= _GIST_TERMS] = 0
    gist.eliminate_zeros()
    return TextVectors(
        words, grams, unit_rows(gist), _context(gist, layout), embeddings, characters, given, across
    )


def _count_grams(texts: Sequence[str]) -> sparse.csr_array:
    """Hashed character n-grams, which match compounds, misspellings and scripts with no stemmer."""
    share = 1 + sum(map(len, texts)) // _MAX_GRAMS
    blocks = [sparse.csr_array((0, 2**30), dtype=np.float32)]
    for batch in slices(len(texts), 5000):
        plain = [
            f" {_NOT_WORD.sub(' ', unicodedata.normalize('NFKC', text).casefold()).strip()} "
            for text in texts[batch]
        ]
        points = np.frombuffer(("".join(plain) + " " * _GRAM_LENGTH).encode("utf-32-le"), dtype=np.uint32)
        owner = np.repeat(np.arange(len(plain) + 1, dtype=np.int32), [*map(len, plain), _GRAM_LENGTH])
        count = len(points) - _GRAM_LENGTH
        hashes = np.zeros(count, dtype=np.uint64)
        for shift in range(_GRAM_LENGTH):
            hashes = (hashes + points[shift : shift + count]) * np.uint64(0x9E3779B97F4A7C15)
        column = (hashes >> np.uint64(34)).astype(np.int32)
        keep = (owner[:count] == owner[_GRAM_LENGTH - 1 : -1]) & (column % share == 0)
        entries = (np.ones(keep.sum(), dtype=np.float32), (owner[:count][keep], column[keep]))
        blocks.append(sparse.csr_array(entries, shape=(len(plain), 2**30)))
    return sparse.vstack(blocks, format="csr")


def _weigh(counts: sparse.csr_array, layout: Layout) -> sparse.csr_array:
    """Unit rows of binary idf weights. A small group says little about rarity, so the corpus counts too."""
    group = np.repeat(layout.group, np.diff(counts.indptr))
    keys = counts.indices.astype(np.int64) * max(layout.size, 1) + group
    vocabulary = sorted_unique(keys)
    columns = np.searchsorted(vocabulary, keys).astype(np.int32)
    term, term_group = layout.split(vocabulary)
    in_group = np.bincount(columns, minlength=len(vocabulary))
    term = np.searchsorted(sorted_unique(term), term)
    in_corpus = np.bincount(term, in_group)[term]
    group_size = np.bincount(layout.group)[term_group]
    idf = np.sqrt(np.log1p(group_size / in_group) * np.log1p(layout.size / in_corpus))
    entries = (idf.astype(np.float32)[columns], columns, counts.indptr.astype(np.int32))
    return unit_rows(sparse.csr_array(entries, shape=(layout.size, max(len(vocabulary), 1))))


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to length 1, in place."""
    matrix.sort_indices()
    sizes = np.diff(matrix.indptr)
    filled = np.flatnonzero(sizes)
    matrix.data /= np.repeat(np.sqrt(np.add.reduceat(matrix.data**2, matrix.indptr[filled])), sizes[filled])
    return matrix


def row_ranks(matrix: sparse.csr_array) -> Integers:
    """Each stored value's rank in its row, from 0 for the largest. Values lie between 0 and 4."""
    sizes = np.diff(matrix.indptr)
    order = np.argsort(np.repeat(np.arange(len(sizes)) * 8.0, sizes) - matrix.data, kind="stable")
    ranks = np.empty(matrix.nnz, dtype=np.int64)
    ranks[order] = np.arange(matrix.nnz) - np.repeat(matrix.indptr[:-1], sizes)
    return ranks


def _context(gist: sparse.csr_array, layout: Layout) -> sparse.csr_array:
    distances = np.r_[-_CONTEXT_REACH:0, 1 : _CONTEXT_REACH + 1]
    rows, distance = np.repeat(np.arange(layout.size), len(distances)), np.tile(distances, layout.size)
    columns = layout.step(rows, distance)
    keep = columns >= 0
    weights = np.abs(distance[keep]).astype(np.float32) ** -0.5
    places = (rows[keep].astype(np.int32), columns[keep].astype(np.int32))
    return unit_rows(sparse.csr_array((weights, places), shape=(layout.size, layout.size)) @ gist)


def dots(left: sparse.csr_array, a: Integers, right: sparse.csr_array, b: Integers) -> Floats32:
    """Row a of `left` times row b of `right`, for each pair, in bounded memory. Row -1 is empty."""
    result = np.zeros(len(a), dtype=np.float32)
    left_sizes, right_sizes = left.indptr[a + 1] - left.indptr[a], right.indptr[b + 1] - right.indptr[b]
    some = np.flatnonzero((left_sizes > 0) & (right_sizes > 0))
    if not len(some):
        return result
    work = np.cumsum((left_sizes + right_sizes)[some]) // _ENTRY_BATCH_SIZE
    edges = np.r_[0, np.flatnonzero(np.diff(work)) + 1, len(some)]
    for start, end in pairwise(edges):
        part = some[start:end]
        x, y = left[a[part]], right[b[part]]
        x.has_canonical_format = y.has_canonical_format = True
        result[part] = x.multiply(y).sum(axis=1)
    return result


def cosines(vectors: TextVectors, a: Integers, b: Integers) -> tuple[Floats32, Floats32]:
    """The cosines on words and on character n-grams."""
    words, grams = dots(vectors.words, a, vectors.words, b), dots(vectors.grams, a, vectors.grams, b)
    return vectors.across.in_place_of(a, b, words, grams) if vectors.across else (words, grams)


def _embedding_cosines(embeddings: Floats32, a: Integers, b: Integers) -> Floats32:
    result = np.zeros(len(a), dtype=np.float32)
    for part in slices(len(a) if embeddings.size else 0, 4096):
        result[part] = np.einsum("ij,ij->i", embeddings[a[part]], embeddings[b[part]])
    return result


def text_features(
    layout: Layout, vectors: TextVectors, best: Floats32, keys: Integers
) -> dict[str, Floats32]:
    """Features of pairs by name, each scaled to about the same range. `best` is as in `Pool`."""
    a, b = layout.split(keys)
    words, grams = cosines(vectors, a, b)
    similarity = (words + grams) / 2
    place = ((layout.offset + 0.5) / layout.length).astype(np.float32)
    ordered = np.minimum(layout.length[b] - 1, 4) / 4
    drift = np.abs(place[a] - place[b])
    size = np.log1p(vectors.characters) - 4
    same_document = layout.document[a] == layout.document[b]

    def along(distance: int) -> Floats32:
        x, y = layout.step(a, distance), layout.step(b, distance)
        return np.sqrt(dots(vectors.gist, x, vectors.gist, y) * ((x != b) & (y != a)))

    before, after = along(-1), along(1)
    apart = ~same_document | (b - a > _CONTEXT_REACH)  # or a context would hold the other segment itself
    features = {
        "words": 3 * words,
        "grams": 3 * grams,
        "root words": 3 * np.sqrt(words),
        "root grams": 3 * np.sqrt(grams),
        "embedding": 3 * _embedding_cosines(vectors.embeddings, a, b),
        "diagonal": 2 * (before + after),
        "both diagonals": 2 * np.minimum(before, after),
        "context a": 3 * np.sqrt(dots(vectors.context, a, vectors.gist, b)) * apart,
        "context b": 3 * np.sqrt(dots(vectors.gist, a, vectors.context, b)) * apart,
        "contexts": 3 * np.sqrt(dots(vectors.context, a, vectors.context, b)) * apart,
        "drift": 3 * drift * ordered,
        "little drift": np.exp(-10 * drift) * ordered,
        "both first": (layout.offset[a] == 0) & (layout.offset[b] == 0),
        "both last": (layout.offset[a] == layout.length[a] - 1) & (layout.offset[b] == layout.length[b] - 1),
        "size gap": np.abs(size[a] - size[b]),
        "same document": same_document,
        "nearby": same_document / (b - a),
        **vectors.given.features(keys),
    }
    for name, side in (("a", a), ("b", b)):
        features[f"share of best {name}"] = np.minimum((similarity + 0.01) / (best[0, side] + 0.01), 1) ** 2
        features[f"margin {name}"] = 3 * (similarity - best[1, side])
        features[f"size {name}"] = size[side]
        features[f"short {name}"] = np.minimum(size[side] + 0.5, 0)
        features[f"document {name}"] = np.log(layout.length[side]) / 2 - 1.5
    return {name: values.astype(np.float32) for name, values in features.items()}
