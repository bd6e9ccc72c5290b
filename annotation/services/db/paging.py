"""Pages by key, never by offset: each row comes once while others are added, and every page is as quick."""

from collections.abc import Callable, Iterable
from itertools import islice
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

from django.db.models import QuerySet

T = TypeVar("T")

DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE = 100, 1000
MAX_ROW_ID = 2**63 - 1


class Page(NamedTuple, Generic[T]):
    rows: list[T]
    next: Any  # the last row's key, or None on the last page


def first(rows: Iterable[T], limit: int, key: Callable[[T], Any] = attrgetter("pk")) -> Page[T]:
    """The first `limit` of rows that are in order already."""
    found = list(rows[: limit + 1] if isinstance(rows, QuerySet) else islice(rows, limit + 1))
    return Page(found[:limit], key(found[limit - 1]) if len(found) > limit else None)


def by_row_id(rows: QuerySet[Any], after: int, limit: int) -> Page[Any]:
    return first(rows.filter(pk__gt=after).order_by("pk"), limit)
