"""Sentence embeddings from a model, given by its name on the Hugging Face Hub or by a folder."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from alignment_engine import extras
from alignment_engine.arrays import Floats32, slices
from alignment_engine.errors import InputError
from alignment_engine.scoring.bert import CONFIG_FILE, SAFETENSORS_FILE, is_bert
from alignment_engine.scoring.encoder import Encoder
from alignment_engine.scoring.model_settings import (
    MODULES_FILE,
    POOLING_FILE,
    SETTINGS_FILES,
    ModelSettings,
    read_json,
    read_settings,
    split_options,
)

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_ONNX_FILE = "onnx/model.onnx"  # full precision: the 8-bit variants move scores by up to 0.08
_WEIGHTS_FILE = "onnx/model.onnx_data"  # only a network over 2 GB has it
_TOKENIZER_FILE = "tokenizer.json"
_BATCH_SIZE = 32


def check_installed() -> None:
    """Refuse, with the install command, when the extra is missing."""
    extras.require("embeddings", "An embedding model")


def embed(
    texts: Sequence[str], model: str | Path = DEFAULT_MODEL, cache_dir: str | Path | None = None
) -> Floats32:
    """A unit vector per text, or zeros for a blank one. `cache_dir` keeps each text's vector per model.

    `model` may end in options: `?prefix=query:`, `?prompt=NAME` for a prompt of its own, or `?pooling=cls`.
    """
    check_installed()
    name, options = split_options(str(model))
    folder = _model_folder(name or DEFAULT_MODEL)
    settings = read_settings(folder, options)
    if not len(texts):
        return np.zeros((0, 0), dtype=np.float32)
    digests = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
    with closing(_open_cache(folder, settings, cache_dir)) as cache:
        vectors = {}
        for text, digest in digests.items():
            if row := cache.execute("SELECT vector FROM vectors WHERE text = ?", (digest,)).fetchone():
                vectors[text] = np.frombuffer(row[0], dtype="<f4")
        # Texts of one length share a batch, so little time goes on padding.
        missing = sorted((text for text in digests if text not in vectors), key=len)
        for batch in _encode(folder, settings, missing) if missing else ():
            vectors |= batch
            with cache:
                rows = [(digests[text], vector.astype("<f4").tobytes()) for text, vector in batch.items()]
                cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
    return np.array([vectors[text] for text in texts], dtype=np.float32)


def _model_folder(model: str) -> Path:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        if folder.is_absolute() or model.startswith("."):
            raise InputError(f"The model {model} is not a folder. Check the path, or name a Hub model.")
        return _download(model)
    if not (_network_path(folder).is_file() and (folder / _TOKENIZER_FILE).is_file()):
        raise InputError(
            f"{model} holds no model. It needs {_TOKENIZER_FILE}, and model.onnx or {_ONNX_FILE}, "
            f"or else a BERT encoder's {SAFETENSORS_FILE} and {CONFIG_FILE}."
        )
    return folder


def _download(name: str) -> Path:
    """The model's folder in the Hub's cache. The network comes last, so a folder that has it is whole."""
    from huggingface_hub import hf_hub_download, list_repo_files

    for network in (_ONNX_FILE, SAFETENSORS_FILE):
        with suppress(OSError, ValueError):
            folder = Path(hf_hub_download(name, network, local_files_only=True)).parents[network.count("/")]
            # Version 0.1 fetched a model's pooling settings, but not its other ones.
            lacks_settings = (folder / POOLING_FILE).is_file() and not (folder / MODULES_FILE).is_file()
            if (
                (folder / _TOKENIZER_FILE).is_file()
                and _network_path(folder).is_file()
                and not lacks_settings
            ):
                return folder
    advice = f"a folder or a Hub model that has {_ONNX_FILE}, such as {DEFAULT_MODEL}."
    try:
        listed = list_repo_files(name)
        network = _ONNX_FILE if _ONNX_FILE in listed else SAFETENSORS_FILE
        needed = {network, _TOKENIZER_FILE, *[CONFIG_FILE] * (network == SAFETENSORS_FILE)}
        if needed <= set(listed) and (
            network == _ONNX_FILE or is_bert(read_json(Path(hf_hub_download(name, CONFIG_FILE))))
        ):
            for file in listed:
                if file in (*SETTINGS_FILES, _TOKENIZER_FILE, _WEIGHTS_FILE) or file.endswith("/config.json"):
                    hf_hub_download(name, file)
            return Path(hf_hub_download(name, network)).parents[network.count("/")]
    except Exception as error:  # the client's own errors and its HTTP library's share no base
        raise InputError(
            f"The model {name!r} is not a folder, and could not be downloaded ({type(error).__name__}). "
            f"Check the connection, and name {advice}"
        ) from error
    raise InputError(f"The model {name!r} is not published in ONNX, nor is it a BERT. Name {advice}")


def _network_path(folder: Path) -> Path:
    """The model's ONNX file, or its plain weights if it has none and is a BERT."""
    if (folder / "model.onnx").is_file():
        return folder / "model.onnx"
    if not (folder / _ONNX_FILE).is_file() and is_bert(read_json(folder / CONFIG_FILE)):
        return folder / SAFETENSORS_FILE
    return folder / _ONNX_FILE


def _open_cache(folder: Path, settings: ModelSettings, cache_dir: str | Path | None) -> sqlite3.Connection:
    path: str | Path = ":memory:"
    if cache_dir is not None:
        files = [_network_path(folder), folder / _TOKENIZER_FILE]
        stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]
        digest = hashlib.sha256(repr([stamps, settings]).encode()).hexdigest()
        path = Path(cache_dir) / f"embeddings-{digest[:16]}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()  # so that whoever prunes the folder sees that it is in use
    cache = sqlite3.connect(path, timeout=60)
    try:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    except sqlite3.DatabaseError as error:
        cache.close()
        raise InputError(f"The cache {path} cannot be used ({error}). Delete it and try again.") from error
    return cache


def _encode(folder: Path, settings: ModelSettings, texts: list[str]) -> Iterator[dict[str, Floats32]]:
    encoder = Encoder(_network_path(folder), folder / _TOKENIZER_FILE, settings)
    for batch in slices(len(texts), _BATCH_SIZE):
        yield dict(zip(texts[batch], encoder.encode(texts[batch]), strict=True))
