import json
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest

from alignment_engine.errors import InputError
from alignment_engine.scoring.embeddings import embed

WORDS = ["[UNK]", "fox", "hen", "ran"]


def field(number, value):
    """One protobuf field. It is all that writing a small ONNX file takes."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + varint(n // 128)

    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def lookup_network(table):
    """A network whose state for each token is that token's row of `table`."""
    node = field(1, "table") + field(1, "input_ids") + field(2, "states") + field(4, "Gather")
    weights = field(1, len(table)) + field(1, table.shape[1]) + field(2, 1) + field(8, "table")
    graph = field(1, node) + field(2, "lookup") + field(5, weights + field(9, table.astype("<f4").tobytes()))
    for number, name, kind in ((11, "input_ids", 7), (12, "states", 1)):
        graph += field(number, field(1, name) + field(2, field(1, field(1, kind))))
    return field(1, 8) + field(7, graph) + field(8, field(2, 13))


@pytest.fixture
def model(tmp_path):
    """Each word is its own axis. Like many real ones, the tokenizer was saved with padding and truncation."""
    pytest.importorskip("onnxruntime")
    folder = tmp_path / "model"
    folder.mkdir()
    (folder / "model.onnx").write_bytes(lookup_network(np.eye(4)))
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {"direction": "Right", "max_length": 2, "strategy": "LongestFirst", "stride": 0},
        "padding": {
            "strategy": {"Fixed": 8},
            "direction": "Right",
            "pad_id": 0,
            "pad_type_id": 0,
            "pad_token": "[UNK]",
        },
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {w: n for n, w in enumerate(WORDS)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def test_a_vector_is_the_unit_mean_of_all_its_tokens_and_no_padding(model):
    third = 3**-0.5
    expected = np.array([[0, third, third, third], [0, 1, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0]])
    assert embed(["fox hen ran", "fox", " ", "fox"], model) == pytest.approx(expected)


def test_a_long_text_is_cut(model):
    assert embed(["fox " * 256 + "hen"], model).tolist() == [[0, 1, 0, 0]]


def test_a_model_may_ask_for_its_first_token(model):
    (model / "1_Pooling").mkdir()
    (model / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert embed(["hen ran"], model).tolist() == [[0, 0, 1, 0]]


def test_only_new_texts_are_encoded(model, tmp_path):
    embed(["fox"], model, tmp_path / "cache")
    (file,) = (tmp_path / "cache").iterdir()
    with closing(sqlite3.connect(file)) as cache, cache:
        cache.execute("UPDATE vectors SET vector = ?", (np.array([1, 0, 0, 0], "<f4").tobytes(),))
    assert embed(["hen", "fox"], model, tmp_path / "cache").tolist() == [[0, 0, 1, 0], [1, 0, 0, 0]]


def test_a_changed_model_does_not_get_the_old_vectors(model, tmp_path):
    embed(["fox"], model, tmp_path / "cache")
    (model / "model.onnx").write_bytes(lookup_network(np.ones((4, 1))))
    assert embed(["fox"], model, tmp_path / "cache").tolist() == [[1]]


def test_a_broken_or_empty_folder_is_refused(model):
    (model / "model.onnx").write_text("not a network")
    with pytest.raises(InputError, match="cannot be loaded"):
        embed(["fox"], model)
    with pytest.raises(InputError, match="holds no model"):
        embed(["fox"], model.parent)


def test_a_mistyped_folder_is_refused(model):
    with pytest.raises(InputError, match="is not a folder"):
        embed(["fox"], model / "missing")


def test_a_missing_extra_prints_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(InputError, match=r'pip install "\.\[embeddings\]"'):
        embed(["fox"])
