"""The optional parts of an install, and what to say when one is missing."""

from importlib.util import find_spec

from alignment_engine.errors import InputError

# Each extra of pyproject.toml, with the modules that it brings.
EXTRAS = {
    "client": ("pandas",),
    "embeddings": ("huggingface_hub", "onnxruntime", "safetensors", "tokenizers"),
    "parquet": ("pyarrow",),
    "prolific": ("joserfc",),
    "s3": ("boto3", "storages"),
    "speech": ("faster_whisper",),
    "sso": ("authlib",),
}


def is_installed(extra: str) -> bool:
    return all(map(find_spec, EXTRAS[extra]))


def missing_message(extra: str, feature: str) -> str:
    return f'{feature} needs the {extra} extra. In goldalign\'s source folder, run: pip install ".[{extra}]"'


def require(extra: str, feature: str, error: type[Exception] = InputError) -> None:
    """Refuse `feature`, with the install command, when its extra is missing."""
    if not is_installed(extra):
        raise error(missing_message(extra, feature))
