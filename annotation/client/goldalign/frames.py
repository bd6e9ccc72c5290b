"""Data frames to files and back. An id stays a string both ways, so "007", "7" and "NA" remain three ids."""

import gzip
import json
from typing import Any

from alignment_engine import extras
from alignment_engine.writers.columns import COLUMNS

from .connection import Error

extras.require("client", "A data frame", ImportError)

import pandas as pd  # noqa: E402

_SCORE_COLUMNS = ["segment_a", "segment_b", "score"]
_SIDES, _SIDE_KEYS = ("left", "right"), ("segment_id", "text")


def segments_file(frame: pd.DataFrame) -> bytes:
    """JSON Lines, so a refusal's line is the row's position from 1."""
    if frame.empty:
        raise Error("The frame has no rows.", "invalid")
    options: dict[str, Any] = {"date_format": "iso", "double_precision": 15, "default_handler": str}
    return _with_index(frame).to_json(orient="records", lines=True, **options).encode()


def scores_file(frame: pd.DataFrame) -> bytes:
    """Gzipped JSON Lines, which a server reads without an extra."""
    frame = _with_index(frame)
    if set(_SCORE_COLUMNS) <= set(frame.columns):
        frame = frame[_SCORE_COLUMNS]
    # pandas cuts a JSON number to 15 decimals. As text, it keeps every digit.
    fractions = [name for name, column in frame.items() if column.dtype.kind == "f" and (column % 1).any()]
    frame = frame.astype(dict.fromkeys(fractions, "string"))
    lines = frame.to_json(orient="records", lines=True, default_handler=str)
    return gzip.compress(lines.encode(), compresslevel=1)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its named index levels as columns."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def table_frame(table: str, lines: bytes) -> pd.DataFrame:
    rows = [json.loads(line) for line in lines.split(b"\n") if line]
    columns = COLUMNS.get(table, {})
    frame = pd.DataFrame(rows, columns=None if rows else list(columns))
    numbers = [name for name, kind in columns.items() if kind is float and name in frame]
    # A segment's own columns may hold anything under any name.
    return frame if table == "segments" else frame.astype(dict.fromkeys(numbers, float))


def agreement_frame(report: dict[str, Any]) -> pd.DataFrame:
    rows = [
        {"statistic": name, "annotator_a": a, "annotator_b": b, **figures}
        for part in (report, *report.get("pairs", ()))
        for a, b in [part["annotators"] if part is not report else (None, None)]
        for name, figures in part.items()
        if isinstance(figures, dict) and "value" in figures
    ]
    columns = ["statistic", "annotator_a", "annotator_b", "value", "low", "high", "n", "reason"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(("value", "low", "high"), float))


def pairs_frame(pairs: list[dict[str, Any]]) -> pd.DataFrame:
    rows = [
        [pair["id"], *((pair.get(side) or {}).get(key) for key in _SIDE_KEYS for side in _SIDES)]
        for pair in pairs
    ]
    return pd.DataFrame(rows, columns=["pair", "segment_a", "segment_b", "text_a", "text_b"])


def progress_series(campaign: str, figures: dict[str, Any]) -> "pd.Series[Any]":
    return pd.Series(figures, name=campaign)
