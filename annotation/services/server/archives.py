"""The backup's format: a ZIP with a manifest, each table as JSON Lines of arrays, and the originals.

It holds values and no SQL, so it moves between SQLite and PostgreSQL.
"""

import base64
import hashlib
import json
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import IO, Any

from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connections, models
from django.utils import timezone

from alignment_engine.writers.dataset import File
from alignment_engine.writers.folders import checksummed
from annotation.errors import Refused
from annotation.services.db import bulk

FORMAT = 1
MANIFEST = "manifest.json"
ORIGINALS = "originals/"  # each is named by its checksum

Model = type[models.Model]

_TRANSIENT_MODELS = {"Worker", "LoginFailure"}  # they describe a running server, so backups omit them
_BATCH_BYTES = 2**20
# What `zipfile` raises for a file that is cut short or has wrong bytes in it.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, ValueError)


def tables(apps: Apps) -> list[Model]:
    """Our tables, each after those that it points at, as far as cycles allow."""
    ordered: list[Model] = []
    seen: set[Model] = set()

    def visit(model: Model) -> None:
        if model not in seen and model.__name__ not in _TRANSIENT_MODELS:
            seen.add(model)
            for field in model._meta.concrete_fields:
                if isinstance(field, models.ForeignKey):
                    visit(field.remote_field.model)
            ordered.append(model)

    # Pairs and adjudications point at each other. From this end, it is the indexed link that comes early.
    own = apps.get_app_config("annotation").get_models(include_auto_created=True)
    for model in sorted(own, key=lambda model: model.__name__):
        visit(model)
    return ordered


def dump(apps: Apps, migrations: Iterable[str], originals: Sequence[str] = ()) -> Iterator[File]:
    """The files of a backup, less the originals that it lists. Read them inside one snapshot."""
    digests: dict[str, str] = {}
    found = tables(apps)
    yield from checksummed(((_path(model), _lines(model)) for model in found), digests)
    manifest = {
        "goldalign_backup": FORMAT,
        "created": timezone.now().isoformat(),
        "migrations": sorted(migrations),
        "tables": {_path(m): {"columns": _columns(m), "sha256": digests[_path(m)]} for m in found},
        "originals": list(originals),
    }
    yield MANIFEST, [json.dumps(manifest, indent=1).encode()]


def _lines(model: Model) -> Iterator[bytes]:
    fields = model._meta.concrete_fields
    has_blobs = any(isinstance(field, models.BinaryField) for field in fields)
    rows = model._base_manager.order_by("pk").values_list(*(field.attname for field in fields))
    encode = json.JSONEncoder(default=_to_json, separators=(",", ":")).encode
    size = 10 if has_blobs else 1000
    for chunk in bulk.chunks(rows.iterator(chunk_size=size), size):
        yield "".join(encode(row) + "\n" for row in chunk).encode()


def _to_json(value: Any) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


class Archive:
    """A backup whose every byte has been checked."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        try:
            self._zip = zipfile.ZipFile(file)
            manifest = json.loads(self._zip.read(MANIFEST))
            version = manifest["goldalign_backup"]
        except (*_ZIP_ERRORS, TypeError):
            raise self._damaged("it is cut short, or is not a goldalign backup") from None
        if version != FORMAT:
            raise self.too_new()
        try:
            self.created = datetime.fromisoformat(manifest["created"])
            self.migrations = set(map(str, manifest["migrations"]))
            self._columns = {path: list(table["columns"]) for path, table in manifest["tables"].items()}
            digests = {path: table["sha256"] for path, table in manifest["tables"].items()}
            self.originals = list(map(str, manifest.get("originals", ())))
            digests |= {ORIGINALS + digest: digest for digest in self.originals}
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self._damaged("its manifest is incomplete") from None
        if not self.migrations:
            raise self._damaged("its manifest is incomplete")
        for path, expected in digests.items():
            if self._digest(path) != expected:
                raise self._damaged(f"{path} does not match its checksum")

    def _digest(self, path: str) -> str:
        try:
            with self._zip.open(path) as member:
                return hashlib.file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
        except _ZIP_ERRORS:
            raise self._damaged(f"{path} is missing or cannot be read") from None

    def open_original(self, digest: str) -> IO[bytes]:
        return self._zip.open(ORIGINALS + digest)

    def too_new(self) -> Refused:
        return Refused(f"{self.name} was made by a newer goldalign. Nothing was changed. Upgrade goldalign.")

    def _damaged(self, cause: str) -> Refused:
        message = f"{self.name} cannot be restored: {cause}. Nothing was changed. Use another copy."
        return Refused(message, code="damaged_archive")

    def load(self, apps: Apps) -> None:
        """Fill empty tables. Call it inside a transaction."""
        connection = connections["default"]
        found = tables(apps)
        if {_path(m): set(_columns(m)) for m in found} != {p: set(c) for p, c in self._columns.items()}:
            raise self._damaged("its tables are not those of its version")
        try:
            for model in found:
                self._load_table(model)
            connection.check_constraints()
        except (DataError, IntegrityError, ValidationError, OverflowError, TypeError, ValueError) as error:
            raise self._damaged(f"its rows break the database's rules ({str(error).strip()})") from None
        with connection.cursor() as cursor:
            for statement in connection.ops.sequence_reset_sql(no_style(), found):
                cursor.execute(statement)

    def _load_table(self, model: Model) -> None:
        columns = self._columns[_path(model)]
        by_column = {field.column: field for field in model._meta.concrete_fields}
        readers = [_reader(by_column[column]) for column in columns]
        with self._zip.open(_path(model)) as member:
            while lines := member.readlines(_BATCH_BYTES):
                rows = (
                    [v if v is None or not read else read(v) for read, v in zip(readers, row, strict=True)]
                    for row in map(json.loads, lines)
                )
                bulk.insert(model, columns, rows)


def _reader(field: models.Field) -> Callable[[Any], Any] | None:
    """From a JSON value to what the database driver takes. None where they are the same."""
    connection = connections["default"]
    if isinstance(field, models.BinaryField):
        return base64.b64decode
    if isinstance(field, models.JSONField):
        return json.dumps
    if isinstance(field, models.UUIDField):
        return lambda value: uuid.UUID(value).hex
    if isinstance(field, models.DateField):
        return lambda value: field.get_db_prep_save(field.to_python(value), connection)
    return None


def _path(model: Model) -> str:
    return f"tables/{model._meta.db_table}.jsonl"


def _columns(model: Model) -> list[str]:
    return [str(field.column) for field in model._meta.concrete_fields]
