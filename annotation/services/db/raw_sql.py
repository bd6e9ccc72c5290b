"""Plain SQL for the queries of every claim and label. Building one in the ORM costs ten times running it.

Values travel only as parameters. The SQL around them is always written in the source.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import count
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Model
from django.db.models.base import ModelState

from annotation.services.db import bulk, write_buffer
from annotation.services.db.write_buffer import Write

M = TypeVar("M", bound=Model)

_is_preparing = ContextVar("is_preparing", default=False)
_batch: ContextVar["_Batch | None"] = ContextVar("batch", default=None)

_RESERVED_IDS = 200  # taken from a PostgreSQL sequence at a time
# These fields store a value of this type as it is.
_PLAIN_TYPES = {
    models.CharField: str,
    models.TextField: str,
    models.BooleanField: bool,
    models.FloatField: float,
    models.IntegerField: int,
    models.ForeignKey: int,
}


@contextmanager
def prepared() -> Iterator[None]:
    """Let PostgreSQL keep the plans of these queries, as planning is half of its work on them.

    Not for bulk writes: a plan that was made for a small table is kept until the table is next analysed.
    """
    token = _is_preparing.set(True)
    try:
        yield
    finally:
        _is_preparing.reset(token)


def _cursor(database: Any) -> Any:
    if database.vendor == "sqlite" or not _is_preparing.get():
        return database.cursor()
    database.ensure_connection()
    driver = database.connection
    usual, driver.cursor_factory = (
        driver.cursor_factory,
        database.Database.Cursor,
    )  # which binds on the server
    try:
        return database.cursor()
    finally:
        driver.cursor_factory = usual


def table(model: type[Model]) -> str:
    return model._meta.db_table


def placeholders(items: Collection[Any]) -> str:
    """Placeholders for `IN (...)`. With no items, nothing matches."""
    return ", ".join(["%s"] * len(items)) or "NULL"


def json_array(expressions: Iterable[str]) -> str:
    """SQL for these values as one JSON text. SQLite gives a boolean as 0 or 1."""
    is_sqlite = connections[DEFAULT_DB_ALIAS].vendor == "sqlite"
    return ("json_array({})" if is_sqlite else "json_build_array({})::text").format(", ".join(expressions))


def iso_time(column: str) -> str:
    """SQL for a time as `datetime.isoformat` writes it in UTC."""
    if connections[DEFAULT_DB_ALIAS].vendor == "sqlite":  # where Django stores `str(time)`, with no zone
        return f"replace({column}, ' ', 'T') || '+00:00'"
    text = f"""to_char({column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US')"""
    return f"replace({text}, '.000000', '') || '+00:00'"


def db_value(model: type[Model], name: str, value: Any) -> Any:
    """A time or a UUID, as a parameter that this field can be compared with."""
    field: Any = model._meta.get_field(name)
    return field.get_db_prep_value(value, connections[DEFAULT_DB_ALIAS])


def fetch(sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
    with _cursor(connections[DEFAULT_DB_ALIAS]) as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def execute(sql: str, *parameters: Any) -> None:
    with _cursor(connections[DEFAULT_DB_ALIAS]) as cursor:
        cursor.execute(sql, parameters)


def write(model: type[Model], sql: str, *parameters: Any) -> None:
    """Like `execute`, for a statement that touches only this table, and so can wait in `buffered_writes`."""
    _write(model, Write(sql, parameters))


def _write(model: type[Model], statement: Write) -> None:
    if buffer := write_buffer.current.get():
        buffer.add(table(model), statement)
    else:
        execute(statement.sql, *statement.parameters)


def buffered_writes() -> AbstractContextManager[None]:
    """Hold back each `write`, `append` and `update` until the next query. Use it inside a transaction."""
    return write_buffer.holding(_execute_each)


def _execute_each(sql: str, rows: list[Sequence[Any]]) -> None:
    with _cursor(connections[DEFAULT_DB_ALIAS]) as cursor:
        if len(rows) == 1:
            cursor.execute(sql, rows[0])
        else:
            cursor.executemany(sql, rows)


def select(model: type[M], where: str, *parameters: Any) -> list[M]:
    """Whole rows. `where` may go on to order, limit or lock them."""
    database = connections[DEFAULT_DB_ALIAS]
    start, names, converters = _reading(model, database.vendor)
    found = []
    for row in map(list, fetch(start + where, *parameters)):
        for index, convert, column in converters:
            if row[index] is not None:
                row[index] = convert(row[index], column, database)
        # As unpickling does it. `from_db` takes five times as long, for signals that nothing listens to.
        loaded, state = model.__new__(model), ModelState()
        state.adding, state.db = False, DEFAULT_DB_ALIAS
        vars(loaded).update(zip(names, row, strict=True), _state=state)
        found.append(loaded)
    return found


def by_id(model: type[M], row_ids: Collection[int]) -> dict[int, M]:
    return (
        {row.pk: row for row in select(model, f"id IN ({placeholders(row_ids)})", *row_ids)}
        if row_ids
        else {}
    )


def insert(row: M) -> M:
    """Save a new row. Any rows that it points at were saved before they were assigned to it."""
    if batch := _batch.get():
        return batch.add(row)
    sql, values, database = _inserting(type(row)), _values(row), connections[DEFAULT_DB_ALIAS]
    with _cursor(database) as cursor:
        if database.vendor == "sqlite":  # RETURNING needs a newer one than some systems have
            row.pk = cursor.execute(sql, values).lastrowid
        else:
            row.pk = cursor.execute(f"{sql} RETURNING id", values).fetchone()[0]
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def append(row: Model) -> None:
    """Like `insert`, for a row whose id is not needed, and which so can wait in `buffered_writes`."""
    if write_buffer.current.get() and not _batch.get():
        _write(type(row), Write(_inserting(type(row)), _values(row)))
    else:
        insert(row)


def update(row: Model, *names: str) -> None:
    if (batch := _batch.get()) and batch.holds(row):
        return
    _write(type(row), Write(_updating(type(row), names), [*_values(row, names), row.pk], row.pk))


@contextmanager
def batched_inserts() -> Iterator[None]:
    """Hold back the rows given to `insert`, and write each table's at once, as they stand at the end.

    They have their row ids at once, but no query finds them before the end. Use it inside a transaction.
    """
    token = _batch.set(batch := _Batch())
    try:
        yield
    finally:
        _batch.reset(token)
    batch.write()


class _Batch:
    def __init__(self) -> None:
        self._rows: dict[type[Model], dict[int, Model]] = defaultdict(dict)
        self._ids: dict[type[Model], Iterator[int]] = {}

    def add(self, row: M) -> M:
        model = type(row)
        if model not in self._ids:
            self._ids[model] = _unused_ids(model)
        row.pk = next(self._ids[model])
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        self._rows[model][row.pk] = row
        return row

    def holds(self, row: Model) -> bool:
        return self._rows[type(row)].get(row.pk) is row

    def write(self) -> None:
        for model, rows in self._rows.items():
            if rows:
                fields = _fields(model, ())
                values = [[pk, *_values(row)] for pk, row in rows.items()]
                bulk.insert(model, ["id", *(field.column for field in fields)], values)


def _unused_ids(model: type[Model]) -> Iterator[int]:
    if connections[DEFAULT_DB_ALIAS].vendor == "sqlite":  # our transaction is its only writer
        used = fetch("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", table(model))[0][0]
        yield from count((used or 0) + 1)
    reserve = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
    while True:
        yield from (row_id for (row_id,) in fetch(reserve, table(model), _RESERVED_IDS))


def _values(row: Model, names: tuple[str, ...] = ()) -> list[Any]:
    """Those of `_fields`, ready for the driver."""
    values, database = [], connections[DEFAULT_DB_ALIAS]
    for field, plain_type in _with_plain_types(type(row), names):
        value = getattr(row, field.attname)
        is_ready = value is None or type(value) is plain_type
        values.append(value if is_ready else field.get_db_prep_save(value, database))
    return values


@cache
def _with_plain_types(model: type[Model], names: tuple[str, ...]) -> list[tuple[Any, type | None]]:
    return [
        (field, next((plain for kind, plain in _PLAIN_TYPES.items() if isinstance(field, kind)), None))
        for field in _fields(model, names)
    ]


@cache
def _inserting(model: type[Model]) -> str:
    columns = [f'"{field.column}"' for field in _fields(model, ())]
    return f"INSERT INTO {table(model)} ({', '.join(columns)}) VALUES ({placeholders(columns)})"


@cache
def _updating(model: type[Model], names: tuple[str, ...]) -> str:
    changes = ", ".join(f'"{field.column}" = %s' for field in _fields(model, names))
    return f"UPDATE {table(model)} SET {changes} WHERE id = %s"


@cache
def _fields(model: type[Model], names: tuple[str, ...]) -> list[Any]:
    """The named fields, or else all but the row id."""
    every = [field for field in model._meta.concrete_fields if not field.primary_key]
    return [model._meta.get_field(name) for name in names] or every


@cache
def _reading(model: type[Model], vendor: str) -> tuple[str, list[str], list[tuple[int, Any, Any]]]:
    """The start of a SELECT, its columns' attributes, and what turns their stored values into Python's."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    columns: list[Any] = [field.get_col(table(model)) for field in model._meta.concrete_fields]
    converters = [
        (index, convert, column)
        for index, column in enumerate(columns)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]
    names = ", ".join(f'"{column.target.column}"' for column in columns)
    return f"SELECT {names} FROM {table(model)} WHERE ", [c.target.attname for c in columns], converters
