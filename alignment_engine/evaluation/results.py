"""What an evaluation gives. Results are stored as JSON, so their keys stay."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

Result = dict[str, Any]
# By name, the function that turns a result into rows, and the columns to show. The first is the main table.
ResultTables = dict[str, tuple[Callable[[Result], Iterable[Result]], Sequence[str]]]
