"""Embedding models that are small enough to write in a test."""

import json
from itertools import combinations

import numpy as np

_ENGLISH = "dog tree river town bird night cloud road horse key window forest"
_GERMAN = "Hund Baum Fluss Stadt Vogel Nacht Wolke Weg Pferd Schlüssel Fenster Wald"
TRANSLATIONS = dict(zip(_ENGLISH.split(), _GERMAN.split(), strict=True))


def parallel_rows(count, seed=0):
    """Rows of id, text, document and language: English ones, then their translations, shuffled."""
    rng = np.random.default_rng(seed)
    triples = rng.permutation(list(combinations(TRANSLATIONS, 3)))[:count].tolist()
    english = [
        (f"en{n}", "The {} is with the {} and the {}".format(*words), "en", "en")
        for n, words in enumerate(triples)
    ]
    german = [
        (f"de{n}", "Der {} ist bei dem {} und dem {}".format(*map(TRANSLATIONS.get, triples[n])), "de", "de")
        for n in rng.permutation(count)
    ]
    return english + german


def field(number, value):
    """One protobuf field. It is all that writing a small ONNX file takes."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + varint(n // 128)

    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def lookup_network(table, pooled_as=None):
    """A network whose state for each token is that token's row of `table`. It may give their maximum."""
    node = field(1, "table") + field(1, "input_ids") + field(2, "states") + field(4, "Gather")
    weights = field(1, len(table)) + field(1, table.shape[1]) + field(2, 1) + field(8, "table")
    graph = field(1, node) + field(2, "lookup") + field(5, weights + field(9, table.astype("<f4").tobytes()))
    if pooled_as:
        axes, keep = field(1, "axes") + field(8, 1) + field(20, 7), field(1, "keepdims") + field(20, 2)
        node = field(1, "states") + field(2, pooled_as) + field(4, "ReduceMax")
        graph += field(1, node + field(5, axes) + field(5, keep + field(3, 0)))
    for number, name, kind in ((11, "input_ids", 7), (12, pooled_as or "states", 1)):
        graph += field(number, field(1, name) + field(2, field(1, field(1, kind))))
    return field(1, 8) + field(7, graph) + field(8, field(2, 13))


def write_tokenizer(folder, words):
    """The first word stands for every unknown one."""
    vocabulary = {word: number for number, word in enumerate(words)}
    model = {"type": "WordLevel", "unk_token": words[0], "vocab": vocabulary}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": model,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


def write_dictionary_model(folder, translations):
    """A multilingual model, in which a word and its translation share an axis."""
    folder.mkdir()
    write_tokenizer(folder, ["[UNK]", *translations, *translations.values()])
    axes = np.eye(len(translations))
    (folder / "model.onnx").write_bytes(lookup_network(np.vstack([0 * axes[:1], axes, axes])))
    return folder
