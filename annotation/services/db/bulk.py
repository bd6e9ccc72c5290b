"""Read and write many rows, a part at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

T = TypeVar("T")
M = TypeVar("M", bound=Model)

CHUNK_SIZE = 500  # databases limit a query's parameters


def chunks(items: Iterable[T], size: int = CHUNK_SIZE) -> Iterator[list[T]]:
    """Cut the items into lists that fit in one query."""
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def row_chunks(rows: QuerySet[M], after: int = 0) -> Iterator[list[M]]:
    """Read the rows past the row id `after`, with one query for each chunk."""
    while chunk := list(rows.filter(pk__gt=after).order_by("pk")[:CHUNK_SIZE]):
        yield chunk
        after = chunk[-1].pk


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert values that are ready for the driver. `bulk_create` takes three times as long."""
    quote = connection.ops.quote_name
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            for chunk in chunks(rows):
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(columns))})", chunk)
