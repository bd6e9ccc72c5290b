import json
import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest
from scipy import special, stats

from alignment_engine.errors import InputError
from alignment_engine.scoring.embeddings import embed
from tests.tiny_models import lookup_network, write_tokenizer

WORDS = ["[UNK]", "fox", "hen", "ran"]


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


def save(model, name, settings):
    (model / name).parent.mkdir(exist_ok=True)
    (model / name).write_text(json.dumps(settings))


def save_modules(model, *layers, pooling=None):
    modules = [
        {"path": f"{n}_{layer}", "type": f"sentence_transformers.models.{layer}"}
        for n, layer in enumerate(layers)
    ]
    save(model, "modules.json", modules)
    save(model, f"{layers.index('Pooling')}_Pooling/config.json", pooling or {})


def points(model, text, direction, cache_dir=None):
    """Whether the text's vector has this direction, when a longer text pads its batch."""
    vector = embed([text, "fox " * 9], model, cache_dir)[0]
    return vector == pytest.approx(np.array(direction) / np.linalg.norm(direction))


@pytest.mark.parametrize(
    ("mode", "flag", "direction"),
    [
        ("cls", "cls_token", [0, 0, 1, 0]),
        ("max", "max_tokens", [0, 1, 1, 1]),
        ("mean", "mean_tokens", [0, 2, 1, 1]),
        ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens", [0, 2, 1, 1]),
        ("weightedmean", "weightedmean_tokens", [0, 2 + 3, 1, 4]),
        ("lasttoken", "lasttoken", [0, 0, 0, 1]),
    ],
)
def test_a_model_gets_its_own_pooling_in_either_spelling(model, mode, flag, direction):
    assert points(f"{model}?pooling={mode}", "hen fox fox ran", direction)
    for config in ({"pooling_mode": mode}, {"pooling_mode_mean_tokens": False, f"pooling_mode_{flag}": True}):
        save(model, "1_Pooling/config.json", config)
        assert points(model, "hen fox fox ran", direction)


def test_several_poolings_are_joined_and_found_wherever_the_model_keeps_them(model):
    save_modules(model, "Transformer", "Normalize", "Pooling", pooling={"pooling_mode": ["lasttoken", "cls"]})
    assert points(model, "fox hen", [0, 0, 1, 0, 0, 1, 0, 0])


def test_a_prefix_comes_from_the_default_prompt_a_named_one_or_the_user(model, tmp_path):
    prompts = {"query": "hen ", "passage": "ran "}
    save(model, "config_sentence_transformers.json", {"prompts": prompts, "default_prompt_name": "query"})
    assert points(model, "fox", [0, 1, 1, 0], tmp_path)
    assert points(f"{model}?prompt=passage", "fox", [0, 1, 0, 1], tmp_path)
    assert points(f"{model}?prefix=ran:", "fox", [1, 1, 0, 1], tmp_path)
    assert points(f"{model}?prefix=", "fox", [0, 1, 0, 0], tmp_path)
    save(model, "1_Pooling/config.json", {"include_prompt": False})
    assert points(model, "fox ran", [0, 1, 0, 1], tmp_path)


def test_case_length_and_dimensions_follow_the_model(model):
    save_modules(model, "Transformer", "Pooling")
    save(model, "sentence_bert_config.json", {"do_lower_case": True})
    save(model, "tokenizer_config.json", {"model_max_length": 3})
    save(model, "config_sentence_transformers.json", {"truncate_dim": 3})
    assert points(model, "FOX ran hen hen", [0, 1, 1])


def test_a_dense_layer_is_refused_unless_the_network_holds_it(model):
    save_modules(model, "Transformer", "Pooling", "Dense")
    with pytest.raises(InputError, match="Dense layer that its ONNX file lacks"):
        embed(["fox"], model)
    (model / "model.onnx").write_bytes(lookup_network(np.eye(4), pooled_as="sentence_embedding"))
    assert embed(["fox fox hen"], model)[0] == pytest.approx([0, 0.5**0.5, 0.5**0.5, 0])
    with pytest.raises(InputError, match="pooling built in"):
        embed(["fox"], f"{model}?pooling=cls")


def test_a_classifier_is_refused(model):
    (model / "model.onnx").write_bytes(lookup_network(np.eye(4), pooled_as="logits"))
    with pytest.raises(InputError, match="gives 'logits'"):
        embed(["fox"], model)


@pytest.mark.parametrize(
    ("name", "settings", "options", "cause"),
    [
        ("1_Pooling/config.json", {"pooling_mode": "attention"}, "", "Unknown pooling 'attention'"),
        ("1_Pooling/config.json", {"pooling_mode_median": True}, "", "pooling_mode_median"),
        ("config_sentence_transformers.json", {"similarity_fn_name": "dot"}, "", "made for dot similarity"),
        ("config_sentence_transformers.json", {"prompts": {"query": ""}}, "?prompt=q", "Its prompts: query"),
        ("modules.json", [{"path": "pool", "type": "Pooling"}], "", "are missing"),
        ("modules.json", ["Pooling"], "", "not as Sentence Transformers saves them"),
        ("modules.json", [], "?prefx=a", "Unknown model option 'prefx'"),
    ],
)
def test_a_setting_that_cannot_be_followed_is_refused(model, name, settings, options, cause):
    save(model, name, settings)
    with pytest.raises(InputError, match=cause):
        embed(["fox"], f"{model}{options}")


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


def test_a_bert_with_no_onnx_file_runs_from_its_weights(tmp_path):
    """Against one text at a time, written out from the paper's formulas."""
    save_file = pytest.importorskip("safetensors.numpy").save_file
    rng, layer, weights = np.random.default_rng(0), "encoder.layer.0", {}
    tables = {"word": 4, "position": 5, "token_type": 2}
    for kind, rows in tables.items():
        weights[f"embeddings.{kind}_embeddings.weight"] = rng.normal(size=(rows, 4))
    dense = [f"attention.self.{part}" for part in ("query", "key", "value")]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    norms = [f"{name}.LayerNorm" for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output")]
    for name in [*(f"{layer}.{name}" for name in dense), *norms]:
        weights[f"{name}.weight"] = rng.normal(size=4 if name in norms else (4, 4))
        weights[f"{name}.bias"] = rng.normal(size=4)
    save_file(weights, tmp_path / "model.safetensors")
    config = {"architectures": ["BertModel"], "num_hidden_layers": 1, "num_attention_heads": 2}
    (tmp_path / "config.json").write_text(json.dumps(config))
    write_tokenizer(tmp_path, WORDS)

    def linear(name, x):
        return x @ weights[f"{layer}.{name}.weight"].T + weights[f"{layer}.{name}.bias"]

    def norm(number, x):
        return stats.zscore(x, axis=1) * weights[f"{norms[number]}.weight"] + weights[f"{norms[number]}.bias"]

    def expected(ids):
        words, places, types = (weights[f"embeddings.{kind}_embeddings.weight"] for kind in tables)
        x = norm(0, words[ids] + places[: len(ids)] + types[0])
        heads = zip(*(np.hsplit(linear(name, x), 2) for name in dense[:3]), strict=True)
        attended = np.hstack([special.softmax(q @ k.T / 2**0.5, axis=1) @ v for q, k, v in heads])
        x = norm(1, x + linear(dense[3], attended))
        inner = linear(dense[4], x)
        mean = norm(2, x + linear(dense[5], inner * (1 + special.erf(inner / 2**0.5)) / 2)).mean(axis=0)
        return mean / np.linalg.norm(mean)

    found = embed(["hen fox", "fox hen ran " * 3], tmp_path)
    assert found == pytest.approx(np.array([expected([2, 1]), expected([1, 2, 3, 1, 2])]), abs=1e-4)
