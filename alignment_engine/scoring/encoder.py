"""Run a sentence encoder, as its settings ask."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from alignment_engine.arrays import Floats32, Integers
from alignment_engine.errors import InputError
from alignment_engine.scoring.bert import CONFIG_FILE, SAFETENSORS_FILE, Bert
from alignment_engine.scoring.model_settings import POOLINGS, ModelSettings, read_json

_INPUTS = ("input_ids", "attention_mask", "token_type_ids")
_WHOLE_MODEL_OUTPUT = "sentence_embedding"  # of a network that was exported with all its layers
_TOKEN_OUTPUTS = ("token_embeddings", "last_hidden_state")


class _OnnxNetwork:
    def __init__(self, path: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(str(path), providers=["CPUExecutionProvider"])
        self.inputs = [item.name for item in self._session.get_inputs()]
        self.outputs = [item.name for item in self._session.get_outputs()]

    def run(self, output: str, ids: Integers, mask: Integers) -> Floats32:
        inputs = dict(zip(_INPUTS, (ids, mask, np.zeros_like(ids)), strict=True))
        return self._session.run([output], {name: inputs[name] for name in self.inputs})[0]


class Encoder:
    def __init__(self, network: Path, tokenizer: Path, settings: ModelSettings) -> None:
        self._settings, self._folder = settings, tokenizer.parent
        self._network: _OnnxNetwork | Bert
        try:
            config, max_tokens = read_json(tokenizer), settings.max_tokens
            if network.name == SAFETENSORS_FILE:
                self._network = Bert(network, read_json(network.with_name(CONFIG_FILE)))
                max_tokens = min(max_tokens, self._network.max_tokens)
            else:
                self._network = _OnnxNetwork(network)
            self._tokenizer = _load_tokenizer(config, max_tokens)
        except Exception as error:  # the libraries raise plain Exception
            raise self._refusal(f"cannot be loaded ({error}). Fetch it again.") from error
        if unknown := set(self._network.inputs) - set(_INPUTS):
            raise self._refusal(f"asks for {min(unknown)!r}. Use a sentence encoder.")
        self._first_pooled = 0
        if settings.prefix and not settings.pools_prefix:
            prefix = self._token_ids("")
            special = {token["id"] for token in config.get("added_tokens", ()) if token["special"]}
            self._first_pooled = len(prefix) - (prefix[-1] in special)  # a closing token is not the prefix's
        self._needs_tokens = bool(self._first_pooled or settings.pooling_is_chosen)
        self._output = self._choose_output(self._network.outputs)

    def encode(self, texts: Sequence[str]) -> Floats32:
        """A unit vector per text, or zeros for a blank one."""
        tokens = [self._token_ids(text) for text in texts]
        ids, mask = np.zeros((2, len(texts), max(1, *map(len, tokens))), dtype=np.int64)
        for row, token_ids in enumerate(tokens):
            ids[row, : len(token_ids)], mask[row, : len(token_ids)] = token_ids, 1
        states = self._network.run(self._output, ids, mask)
        if states.ndim == 3:
            states = np.array([self._pool(row, len(own)) for row, own in zip(states, tokens, strict=True)])
        elif self._needs_tokens:
            raise self._refusal("has its pooling built in, which cannot be changed or skip a prefix.")
        states = states[:, : self._settings.dimensions] * np.array([[bool(text.strip())] for text in texts])
        return (states / np.maximum(np.linalg.norm(states, axis=1, keepdims=True), 1e-12)).astype(np.float32)

    def _choose_output(self, outputs: list[str]) -> str:
        layers = self._settings.other_layers
        if _WHOLE_MODEL_OUTPUT in outputs and (layers or not self._needs_tokens):
            return _WHOLE_MODEL_OUTPUT
        if layers:
            raise self._refusal(
                f"has a {layers[0]} layer that its ONNX file lacks. Export it to ONNX with all its layers "
                f"and the output {_WHOLE_MODEL_OUTPUT}, or choose another model."
            )
        output = next((name for name in _TOKEN_OUTPUTS if name in outputs), outputs[0])
        if output == "logits":
            raise self._refusal("gives 'logits', as a classifier does. Use a sentence encoder.")
        return output

    def _token_ids(self, text: str) -> list[int]:
        text = (self._settings.prefix + text).encode(errors="replace").decode()
        return self._tokenizer.encode(text.lower() if self._settings.lower_case else text).ids

    def _pool(self, states: Floats32, length: int) -> Floats32:
        """One vector from a padded row of states, of which the first `length` are the text's."""
        own = np.arange(self._first_pooled, length)
        if not len(own):
            return np.zeros(states.shape[1] * len(self._settings.pooling), dtype=np.float32)
        return np.concatenate([POOLINGS[mode](states[own], own + 1) for mode in self._settings.pooling])

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"The model in {self._folder} {cause}")


def _load_tokenizer(config: dict[str, Any], max_tokens: int) -> Any:
    from tokenizers import Tokenizer

    # A model ships with whatever padding and truncation it was last saved with. Replacing them in the
    # JSON works both before and after tokenizers 1.0, whose methods differ.
    truncation = {"direction": "Right", "max_length": max_tokens, "strategy": "LongestFirst", "stride": 0}
    tokenizer: Any = Tokenizer.from_str(json.dumps(config | {"padding": None, "truncation": truncation}))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
