"""Turn environment variables into the home folder, the database, the storage and the secret key."""

import os
import re
import secrets
import sqlite3
import ssl
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured

from alignment_engine import extras

MAX_WAL_BYTES = 8 * 2**20  # SQLite's write-ahead log is cut back to this
NO_CHECKPOINTS = "PRAGMA wal_autocheckpoint=0"  # `services.db.checkpoints` then makes them
HSTS_SCOPES = ("host", "subdomains", "preload", "off")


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


def has_wal_reset_bug(version: tuple[int, ...]) -> bool:
    """Whether this SQLite can lose commits in a checkpoint. 3.51.3 and two older branches have the fix."""
    return not (version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45))


def database(folder: Path) -> dict[str, Any]:
    url = os.environ.get("DATABASE_URL")
    if not url:
        # FULL: an acknowledged label survives a power cut.
        pragmas = ["PRAGMA synchronous=FULL", f"PRAGMA journal_size_limit={MAX_WAL_BYTES}"]
        if has_wal_reset_bug(sqlite3.sqlite_version_info):
            pragmas.append(NO_CHECKPOINTS)
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": str(folder / "goldalign.sqlite3"),
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A deferred transaction fails at once when it must upgrade to writing; this one waits.
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": "; ".join(pragmas),
            },
        }
    form = "postgresql://USER:PASSWORD@HOST:PORT/NAME"
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(f"DATABASE_URL must look like {form}. Unset it to use SQLite.")
    try:
        config = dict[str, Any](dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True))
    except ValueError:
        # The cause is left out because it may quote the password.
        raise ImproperlyConfigured(f"DATABASE_URL cannot be read. It must look like {form}.") from None
    if not config.get("NAME"):
        raise ImproperlyConfigured(f"DATABASE_URL names no database. It must look like {form}.")
    # Only the queries under `raw_sql.prepared` are ever prepared.
    config["OPTIONS"] = {"connect_timeout": 5, "prepare_threshold": 5, **config.get("OPTIONS", {})}
    return config


def storage(folder: Path) -> dict[str, Any]:
    """Django's setting for where originals are kept."""
    url = urlsplit(os.environ.get("GOLDALIGN_STORAGE", ""))
    if not url.geturl():
        options: dict[str, Any] = {"location": folder / "originals"}
        return {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": options}
    if url.scheme != "s3" or not url.netloc or "@" in url.netloc:
        raise ImproperlyConfigured(
            "GOLDALIGN_STORAGE must look like s3://BUCKET/FOLDER. Unset it to use the home folder."
        )
    extras.require("s3", "Storage on S3", ImproperlyConfigured)
    key, secret = os.environ.get("AWS_ACCESS_KEY_ID"), os.environ.get("AWS_SECRET_ACCESS_KEY")
    if not (key and secret):  # boto3 would go looking for them on the network
        raise ImproperlyConfigured("GOLDALIGN_STORAGE needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY too.")
    from botocore.config import Config

    # Not every S3-compatible server takes the checksums that boto3 adds by default. We check our own.
    checksums = dict.fromkeys(
        ("request_checksum_calculation", "response_checksum_validation"), "when_required"
    )
    options = {
        "bucket_name": url.netloc,
        "location": url.path.strip("/"),
        "endpoint_url": os.environ.get("AWS_ENDPOINT_URL") or None,
        "region_name": os.environ.get("AWS_DEFAULT_REGION") or None,
        "access_key": key,
        "secret_key": secret,
        "client_config": Config(connect_timeout=5, retries={"mode": "standard"}, **checksums),
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


def redis_url() -> str:
    url = os.environ.get("REDIS_URL", "")
    if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
        raise ImproperlyConfigured(
            "REDIS_URL must look like redis://HOST:PORT/0. Unset it, and `serve` runs the jobs itself."
        )
    return _checking_certificate(url) if url.startswith("rediss://") else url


def _checking_certificate(url: str) -> str:
    """Add the options without which Celery accepts any certificate. Those in the address itself stay."""
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    if named := os.environ.get("GOLDALIGN_REDIS_CA"):
        options["ssl_ca_certs"] = str(Path(named).expanduser().absolute())
        try:
            ssl.create_default_context(cafile=options["ssl_ca_certs"])
        except OSError as error:
            raise ImproperlyConfigured(
                f"GOLDALIGN_REDIS_CA names {named}, which cannot be used: {error.strerror}. "
                "Name the PEM file of the authority that signed Redis's certificate."
            ) from error
    address, _, query = url.partition("?")
    options |= parse_qsl(query)
    levels = ("required", "optional", "none", "CERT_REQUIRED", "CERT_OPTIONAL", "CERT_NONE")
    if options["ssl_cert_reqs"] not in levels:  # Celery would take a misspelling for "none"
        raise ImproperlyConfigured("In REDIS_URL, ssl_cert_reqs must be required or none. Or leave it out.")
    return f"{address}?{urlencode(options)}"


def hsts() -> str:
    """Which hosts browsers are told to reach by TLS alone."""
    scope = os.environ.get("GOLDALIGN_HSTS") or HSTS_SCOPES[0]
    if scope not in HSTS_SCOPES:
        raise ImproperlyConfigured(f"GOLDALIGN_HSTS must be one of {', '.join(HSTS_SCOPES)}, not {scope!r}.")
    return scope


def public_url() -> SplitResult | None:
    text = os.environ.get("GOLDALIGN_URL")
    if not text:
        return None
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/"):
        raise ImproperlyConfigured(f"GOLDALIGN_URL must look like https://gold.example.org, not {text!r}.")
    return url


def trusted_url(variable: str) -> str:
    """The address of a service whose word decides who gets in, or "" if the variable is unset."""
    text = os.environ.get(variable, "").strip()
    if text and not re.match(r"https://[^/\s]|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/|$)", text):
        raise ImproperlyConfigured(
            f"{variable} must start with https://, or be on this machine, not {text!r}."
        )
    return text


class OpenIDProvider(NamedTuple):
    issuer: str
    client_id: str
    client_secret: str
    name: str  # on the buttons


def openid_provider() -> OpenIDProvider | None:
    names = [f"GOLDALIGN_OIDC_{part}" for part in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")]
    missing = [name for name in names if not os.environ.get(name, "").strip()]
    if missing == names:
        return None
    if missing:
        raise ImproperlyConfigured(f"Single sign-on also needs {' and '.join(missing)}.")
    extras.require("sso", "Single sign-on", ImproperlyConfigured)
    issuer = trusted_url(names[0]).removesuffix("/.well-known/openid-configuration")
    title = os.environ.get("GOLDALIGN_OIDC_NAME") or "single sign-on"
    return OpenIDProvider(issuer, os.environ[names[1]].strip(), os.environ[names[2]].strip(), title)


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
            try:
                path.hardlink_to(draft)
            except OSError:
                if not path.exists():  # this file system has no links
                    draft.replace(path)
            draft.unlink(missing_ok=True)
        return path.read_text().strip()
    except OSError as error:
        raise _unusable(folder, error) from error
