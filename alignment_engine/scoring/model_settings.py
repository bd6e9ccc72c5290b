"""An embedding model's own settings, from the files that Sentence Transformers saves.

Each setting is followed or refused. A model with none of these files gets mean pooling, as it does there.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import numpy as np

from alignment_engine.arrays import Floats32, Integers
from alignment_engine.errors import InputError, check_choice

MODULES_FILE = "modules.json"
POOLING_FILE = "1_Pooling/config.json"
_MODEL_FILE = "config_sentence_transformers.json"
_INPUT_FILE = "sentence_bert_config.json"
_TOKENIZER_CONFIG_FILE = "tokenizer_config.json"
SETTINGS_FILES = (MODULES_FILE, _MODEL_FILE, _INPUT_FILE, _TOKENIZER_CONFIG_FILE)  # and each module's config

_OPTIONS = ("prefix", "prompt", "pooling")
_DEFAULT_MAX_TOKENS = 256
_NO_LIMIT = 1_000_000  # a tokenizer with no limit is saved with a huge one

# One vector from a text's token states, and those tokens' positions from 1.
POOLINGS: dict[str, Callable[[Floats32, Integers], Floats32]] = {
    "cls": lambda states, positions: states[0],
    "max": lambda states, positions: states.max(axis=0),
    "mean": lambda states, positions: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states, positions: states.sum(axis=0) / np.sqrt(len(states)),
    "weightedmean": lambda states, positions: np.average(states, axis=0, weights=positions),
    "lasttoken": lambda states, positions: states[-1],
}
# Older configs have a flag for each, such as "pooling_mode_cls_token". Several are joined in this order.
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True)
class ModelSettings:
    prefix: str
    lower_case: bool
    max_tokens: int
    pooling: tuple[str, ...]
    pooling_is_chosen: bool  # by the user, so it overrules pooling that is built into the network
    pools_prefix: bool
    other_layers: tuple[str, ...]  # such as Dense; only the network itself can apply them
    dimensions: int | None  # vectors are cut to this length


def split_options(model: str) -> tuple[str, dict[str, str]]:
    """The name or folder, and the options after it, as in "NAME?prefix=query:"."""
    name, _, query = model.partition("?")
    options = dict(parse_qsl(query, keep_blank_values=True))
    for option in options:
        check_choice("model option", option, _OPTIONS)
    if "prefix" in options and "prompt" in options:
        raise InputError(f"The model {name} was given both a prefix and a prompt. Keep one of them.")
    return name, options


def read_settings(folder: Path, options: Mapping[str, str]) -> ModelSettings:
    try:
        return _read_settings(folder, options)
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(
            f"The settings of the model in {folder} are not as Sentence Transformers saves them ({error!r}). "
            "Fetch it again."
        ) from error


def _read_settings(folder: Path, options: Mapping[str, str]) -> ModelSettings:
    model, text_input = read_json(folder / _MODEL_FILE), read_json(folder / _INPUT_FILE)
    modules = [(m["type"].rpartition(".")[2], m["path"]) for m in read_json(folder / MODULES_FILE)]
    layers = [layer for layer, _ in modules]
    pooling_files = [folder / path / "config.json" for layer, path in modules if layer == "Pooling"]
    for path in pooling_files:
        if not path.is_file():
            raise InputError(f"The model's pooling settings, {path}, are missing. Fetch it again.")
    pooling = read_json(next(iter(pooling_files), folder / POOLING_FILE))
    if (similarity := model.get("similarity_fn_name") or "cosine") != "cosine" and "Normalize" not in layers:
        raise InputError(
            f"The model in {folder} is made for {similarity} similarity on vectors of any length, and scores "
            "here come from unit vectors. Choose a model that is made for cosine similarity."
        )
    max_tokens = text_input.get("max_seq_length")
    if modules and not max_tokens:  # newer versions save it with the tokenizer
        max_tokens = read_json(folder / _TOKENIZER_CONFIG_FILE).get("model_max_length")
    return ModelSettings(
        prefix=_prefix(model, options),
        lower_case=bool(text_input.get("do_lower_case")),
        max_tokens=max_tokens if max_tokens and max_tokens < _NO_LIMIT else _DEFAULT_MAX_TOKENS,
        pooling=_pooling_modes(options.get("pooling") or pooling.get("pooling_mode"), pooling),
        pooling_is_chosen=bool(options.get("pooling")),
        pools_prefix=pooling.get("include_prompt", True),
        other_layers=tuple(layer for layer in layers if layer not in ("Transformer", "Pooling", "Normalize")),
        dimensions=model.get("truncate_dim"),
    )


def _pooling_modes(named: str | list[str] | None, config: dict[str, Any]) -> tuple[str, ...]:
    if named:
        modes = [named] if isinstance(named, str) else named
    else:
        flags = [key for key, value in config.items() if key.startswith("pooling_mode_") and value]
        modes = [mode for flag, mode in _POOLING_FLAGS.items() if flag in flags]
        modes += [flag for flag in flags if flag not in _POOLING_FLAGS]
    for mode in modes:
        check_choice("pooling", mode, POOLINGS)
    return tuple(modes) or ("mean",)


def _prefix(model: dict[str, Any], options: Mapping[str, str]) -> str:
    if "prefix" in options:
        # Forms trim the space that ends "query: ".
        return options["prefix"] + " " * options["prefix"].endswith(":")
    prompts = model.get("prompts") or {}
    if not (name := options.get("prompt", model.get("default_prompt_name"))):
        return ""
    if name not in prompts:
        raise InputError(
            f"The model has no prompt {name!r}. Its prompts: {', '.join(prompts) or 'none'}. "
            "Name one of them, or give the text itself with ?prefix=."
        )
    return prompts[name]


def read_json(path: Path) -> Any:
    """The file's content, which is empty if there is no such file."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise InputError(f"The model's file {path} is damaged ({error}). Fetch it again.") from error
