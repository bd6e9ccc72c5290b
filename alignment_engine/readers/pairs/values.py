"""Take a value of an expected type from another tool's export. One of another type counts as absent."""

from datetime import UTC, datetime
from math import isfinite
from typing import Any

from alignment_engine.readers.tabular.rows import cell_text


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if value in (None, "") else [value]


def as_texts(value: Any) -> list[str]:
    return [text for item in as_list(value) if (text := cell_text(item))]


def is_true(value: Any) -> bool:
    return cell_text(value).lower() in ("true", "1", "yes")


def as_flag(value: Any) -> bool | None:
    return True if is_true(value) else False if cell_text(value).lower() in ("false", "0", "no") else None


def as_number(value: Any) -> float | None:
    try:
        found = float(cell_text(value).replace(",", "."))
    except ValueError:
        return None
    return found if isfinite(found) else None


def as_time(value: Any) -> datetime | None:
    """An ISO time, taken as UTC unless it says otherwise. Other spellings are ambiguous, so give None."""
    try:
        found = datetime.fromisoformat(cell_text(value))
        return found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
