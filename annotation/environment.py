"""Turn environment variables into the home folder, the database and the secret key."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured


def home() -> Path:
    named = os.environ.get("GOLDALIGN_HOME")
    folder = Path(named).expanduser().absolute() if named else platformdirs.user_data_path("goldalign", False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from error
    return folder


def _unusable(folder: Path, error: OSError) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"The home folder {folder} cannot be used: {error.strerror}. Set GOLDALIGN_HOME to a writable one."
    )


def bundled(name: str) -> Path:
    """`frontend` or `fixtures`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    shipped = package / "bundled" / name
    return shipped if shipped.is_dir() else package.parent / name


def database(folder: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL")
    if not url:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(folder / "goldalign.sqlite3"),
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A deferred transaction fails at once when it must upgrade to writing; this one waits.
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                # FULL: an acknowledged label survives a power cut.
                "init_command": "PRAGMA synchronous=FULL",
            },
        }
    form = "postgresql://USER:PASSWORD@HOST:PORT/NAME"
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(f"DATABASE_URL must look like {form}. Unset it to use SQLite.")
    try:
        config = dict[str, Any](dj_database_url.parse(url, conn_max_age=600))
    except ValueError:
        # The cause is left out because it may quote the password.
        raise ImproperlyConfigured(f"DATABASE_URL cannot be read. It must look like {form}.") from None
    config.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
    return config


def public_url() -> SplitResult | None:
    text = os.environ.get("GOLDALIGN_URL")
    if not text:
        return None
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/"):
        raise ImproperlyConfigured(f"GOLDALIGN_URL must look like https://gold.example.org, not {text!r}.")
    return url


def secret_key(folder: Path) -> str:
    """The key that signs logins. It is made on first use, readable by its owner alone."""
    if named := os.environ.get("GOLDALIGN_SECRET_KEY"):
        return named
    path = folder / "secret-key"
    try:
        if not path.exists():
            draft = folder / f"secret-key.{secrets.token_hex(8)}"
            draft.touch(mode=0o600)
            draft.write_text(secrets.token_urlsafe(48))
            # Of several processes that start together, all end up reading one whole key.
            if path.exists():
                draft.unlink()
            else:
                draft.replace(path)
        return path.read_text().strip()
    except OSError as error:
        raise _unusable(folder, error) from error
