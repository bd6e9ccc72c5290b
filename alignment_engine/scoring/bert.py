"""Run a BERT encoder from its safetensors weights, for a model that is not published in ONNX."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import ndtr, softmax

from alignment_engine.arrays import Floats32, Integers

CONFIG_FILE = "config.json"
SAFETENSORS_FILE = "model.safetensors"


def is_bert(config: dict[str, Any]) -> bool:
    """Whether a model's config.json describes the network that `Bert` computes."""
    kinds = config.get("hidden_act", "gelu"), config.get("position_embedding_type", "absolute")
    return config.get("architectures") == ["BertModel"] and kinds == ("gelu", "absolute")


class Bert:
    """Devlin and others (2019), with the weights named as the Transformers library saves them."""

    inputs, outputs = ["input_ids", "attention_mask"], ["last_hidden_state"]

    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        from safetensors.numpy import load_file

        self._weights = {name: w.astype(np.float32, copy=False) for name, w in load_file(weights).items()}
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self.max_tokens = len(self._weights["embeddings.position_embeddings.weight"])

    def run(self, output: str, ids: Integers, mask: Integers) -> Floats32:
        """The last layer's states, [text, token, dimension], of padded token ids."""
        words, places, types = (
            self._weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        states = self._normalise("embeddings", words[ids] + places[: ids.shape[1]] + types[0])
        padding = np.where(mask, 0, -1e9).astype(np.float32)[:, None, None, :]
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._attend(f"{layer}.attention.self", states, padding)
            states += self._dense(f"{layer}.attention.output.dense", attended)
            states = self._normalise(f"{layer}.attention.output", states)
            inner = self._dense(f"{layer}.intermediate.dense", states)
            states += self._dense(f"{layer}.output.dense", inner * ndtr(inner))
            states = self._normalise(f"{layer}.output", states)
        return states

    def _attend(self, name: str, states: Floats32, padding: Floats32) -> Floats32:
        query, key, value = (
            self._dense(f"{name}.{part}", states).reshape(*states.shape[:2], self._heads, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        attention = softmax(query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5 + padding, axis=-1)
        return (attention @ value).swapaxes(1, 2).reshape(states.shape)

    def _dense(self, name: str, inputs: Floats32) -> Floats32:
        outputs = inputs.reshape(-1, inputs.shape[-1]) @ self._weights[f"{name}.weight"].T
        return (outputs + self._weights[f"{name}.bias"]).reshape(*inputs.shape[:2], -1)

    def _normalise(self, name: str, states: Floats32) -> Floats32:
        centred = states - states.mean(axis=-1, keepdims=True)
        centred /= np.sqrt(np.square(centred).mean(axis=-1, keepdims=True) + self._epsilon)
        return centred * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
