"""Sentence embeddings from an ONNX model, given by its name on the Hugging Face Hub or by a folder."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from alignment_engine.arrays import Floats32
from alignment_engine.errors import InputError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_ONNX_FILE = "onnx/model.onnx"  # full precision: the 8-bit variants move scores by up to 0.08
_TOKENIZER_FILE = "tokenizer.json"
_POOLING_FILE = "1_Pooling/config.json"
_LIMITS_FILE = "sentence_bert_config.json"
_DEFAULT_MAX_TOKENS = 256
_BATCH_SIZE = 32


def check_installed() -> None:
    """Refuse, with the install command, when the extra is missing."""
    if not all(find_spec(name) for name in ("onnxruntime", "tokenizers", "huggingface_hub")):
        raise InputError('Embeddings need an extra. Install it with: pip install ".[embeddings]"')


def embed(
    texts: Sequence[str], model: str | Path = DEFAULT_MODEL, cache_dir: str | Path | None = None
) -> Floats32:
    """A unit vector per text, or zeros for a blank one. `cache_dir` keeps each text's vector per model."""
    check_installed()
    folder = _model_folder(str(model) or DEFAULT_MODEL)
    if not len(texts):
        return np.zeros((0, 0), dtype=np.float32)
    digests = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
    with closing(_open_cache(folder, cache_dir)) as cache:
        vectors = {}
        for text, digest in digests.items():
            if row := cache.execute("SELECT vector FROM vectors WHERE text = ?", (digest,)).fetchone():
                vectors[text] = np.frombuffer(row[0], dtype="<f4")
        # Texts of one length share a batch, so little time goes on padding.
        missing = sorted((text for text in digests if text not in vectors), key=len)
        for batch in _encode(folder, missing) if missing else ():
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
    if not (_onnx_path(folder).is_file() and (folder / _TOKENIZER_FILE).is_file()):
        raise InputError(
            f"{model} holds no model. It needs {_TOKENIZER_FILE}, and model.onnx or {_ONNX_FILE}."
        )
    return folder


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    def fetch(offline: bool) -> Path:
        hf_hub_download(name, _ONNX_FILE, local_files_only=offline)
        return Path(hf_hub_download(name, _TOKENIZER_FILE, local_files_only=offline)).parent

    with suppress(OSError, ValueError):
        return fetch(offline=True)
    try:
        folder = fetch(offline=False)
    except Exception as error:  # the client's own errors and its HTTP library's share no base
        raise InputError(
            f"The model {name!r} is not a folder, and could not be downloaded ({type(error).__name__}). "
            f"Check the connection, and name a folder or a Hub model that has {_ONNX_FILE}, "
            f"such as {DEFAULT_MODEL}."
        ) from error
    for optional in (_POOLING_FILE, _LIMITS_FILE):
        with suppress(Exception):
            hf_hub_download(name, optional)
    return folder


def _onnx_path(folder: Path) -> Path:
    return folder / "model.onnx" if (folder / "model.onnx").is_file() else folder / _ONNX_FILE


def _open_cache(folder: Path, cache_dir: str | Path | None) -> sqlite3.Connection:
    path: str | Path = ":memory:"
    if cache_dir is not None:
        files = [_onnx_path(folder), folder / _TOKENIZER_FILE, folder / _POOLING_FILE, folder / _LIMITS_FILE]
        stamps = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
        path = Path(cache_dir) / f"embeddings-{hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]}.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
    cache = sqlite3.connect(path, timeout=60)
    try:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, vector BLOB NOT NULL)")
    except sqlite3.DatabaseError as error:
        cache.close()
        raise InputError(f"The cache {path} cannot be used ({error}). Delete it and try again.") from error
    return cache


def _read_json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


def _tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    # A model ships with whatever padding and truncation it was last saved with. Replacing them in the
    # JSON works both before and after tokenizers 1.0, whose methods differ.
    limit = _read_json(folder / _LIMITS_FILE).get("max_seq_length") or _DEFAULT_MAX_TOKENS
    truncation = {"direction": "Right", "max_length": limit, "strategy": "LongestFirst", "stride": 0}
    settings = _read_json(folder / _TOKENIZER_FILE) | {"padding": None, "truncation": truncation}
    tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _encode(folder: Path, texts: list[str]) -> Iterator[dict[str, Floats32]]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    try:
        tokenizer = _tokenizer(folder)
        session = onnxruntime.InferenceSession(str(_onnx_path(folder)), providers=["CPUExecutionProvider"])
        first_token = _read_json(folder / _POOLING_FILE).get("pooling_mode_cls_token", False)
    except Exception as error:  # both libraries raise plain Exception
        raise InputError(f"The model in {folder} cannot be loaded ({error}). Fetch it again.") from error
    outputs = [output.name for output in session.get_outputs()]
    output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
    for start in range(0, len(texts), _BATCH_SIZE):
        batch = texts[start : start + _BATCH_SIZE]
        tokens = [tokenizer.encode(text.encode(errors="replace").decode()).ids for text in batch]
        ids, mask = np.zeros((2, len(batch), max(1, *map(len, tokens))), dtype=np.int64)
        for row, token_ids in enumerate(tokens):
            ids[row, : len(token_ids)], mask[row, : len(token_ids)] = token_ids, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        if unknown := {item.name for item in session.get_inputs()} - inputs.keys():
            raise InputError(f"The model in {folder} asks for {min(unknown)!r}. Use a sentence encoder.")
        (states,) = session.run([output], {item.name: inputs[item.name] for item in session.get_inputs()})
        if states.ndim == 3:
            states = states[:, 0] if first_token else (states * mask[:, :, None]).sum(axis=1)
        states = states * np.array([[bool(text.strip())] for text in batch])
        vectors = states / np.maximum(np.linalg.norm(states, axis=1, keepdims=True), 1e-12)
        yield dict(zip(batch, vectors.astype(np.float32), strict=True))
