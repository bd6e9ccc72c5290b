"""The times at which labels were given, as spreadsheets and scripts write them."""

import re
import warnings
from datetime import UTC, datetime

from dateutil import parser

from alignment_engine.readers.pairs.values import as_time
from alignment_engine.readers.tabular.rows import Table

_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})([/.-])([0-9]{1,2})\2[0-9]{2}")  # in either order, before the year
_UNIX_TIME = re.compile(r"([0-9]{10})(?:\.?[0-9]{3}|\.[0-9]+)?")
_MAX_LENGTH = 60


def read_times(table: Table, column: str) -> dict[str, datetime]:
    """The time that each text in the column stands for, with a warning about those that are not clear.

    01/02/2024 is read only if another row, such as 15/02/2024, shows which number is the day.
    """
    rows = {row[column]: row for row in reversed(table.rows) if row[column]}
    dates = list(filter(None, map(_DAY_AND_MONTH.match, rows)))
    day_first = any(int(date[1]) > 12 or date[2] == "." for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)
    order = None if day_first == month_first else day_first
    times = {text: time for text in rows if (time := as_time(text) or _parse(text, order))}
    if unread := [text for text in rows if text not in times]:
        table.warnings.append(
            f"{rows[unread[-1]].where}: the time {unread[-1][:_MAX_LENGTH]!r} is not clear, and was not "
            "read. Such labels get the time of the import. To keep their own, write it as 2024-03-15 11:30."
        )
    return times


def _parse(text: str, day_first: bool | None) -> datetime | None:
    if unix := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    date = _DAY_AND_MONTH.match(text)
    if len(text) > _MAX_LENGTH or (date and day_first is None and int(date[1]) != int(date[3])):
        return None
    # The parser takes what a text lacks from a default, so two defaults show whether the date is whole.
    defaults = datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC)
    try:
        with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
            first, second = (
                parser.parse(text, default=d, dayfirst=bool(date and day_first)) for d in defaults
            )
        return first.astimezone(UTC) if first == second else None
    except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning):
        return None
