"""The columns of the exported tables, with their types."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from alignment_engine.writers.cells import utf8

COLUMNS: dict[str, dict[str, type]] = {
    "segments": {
        **dict.fromkeys(("segment_id", "document", "group", "modality", "text", "state"), str),
        **dict.fromkeys(("start", "end", "line", "page", "slide"), int),
        **dict.fromkeys(("region", "speaker"), str),
        **dict.fromkeys(("start_time", "end_time"), float),
        "language": str,
        **dict.fromkeys(("original_file", "box", "transcribed_by"), str),
    },
    "candidates": {"segment_a": str, "segment_b": str, "score": float, "band": str},
    "judgments": {
        **dict.fromkeys(("segment_a", "segment_b", "annotator", "label", "comment", "campaign"), str),
        "blind_label": str,
        "counted": bool,
        "standing": str,
        "by_model": bool,
        "revision": int,
        "seconds": float,
        "view": str,
        "guidelines_version": int,
        "created": str,
        "grade": int,
        "aligned": bool,
        "origin": str,
        "score": float,
        "band": str,
        "suggested_by": str,
        "suggested_label": str,
    },
    "gold": {
        **dict.fromkeys(("segment_a", "segment_b", "text_a", "text_b", "label", "decided_by"), str),
        "grade": int,
        "aligned": bool,
        **dict.fromkeys(("campaign", "group", "document_a", "document_b", "modality_a", "modality_b"), str),
        "origin": str,
        "score": float,
        "band": str,
        "adjudicator": str,
        "comment": str,
        "by_model": bool,
    },
    "blocks": {
        **dict.fromkeys(("left", "right"), list),
        **dict.fromkeys(("text_left", "text_right", "shape", "label"), str),
        "tags": list,
        "decided_by": str,
        "block": int,
        "grade": int,
        "aligned": bool,
        "campaign": str,
        "document": str,
        "faces": list,
        "by_model": bool,
    },
}
# What these tables gain where passages form blocks.
BLOCK_COLUMNS: dict[str, dict[str, type]] = {
    "gold": {"block": int, "tags": list, "faces": list},
    "judgments": {"block": int, "tags": list, "suggestion": str, "finished": bool},
}
# What both of them gain in other campaigns. Spans are [[start, end], ...], as JSON in a format with types.
EXTRA_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("tags", "evidence_a", "evidence_b", "source_texts"), list),
    **dict.fromkeys(("spans_a", "spans_b"), str),
}

TEXTS = ("text", "text_a", "text_b", "text_left", "text_right")
# Left out of a stand-off export. A comment may quote the text.
TEXT_COLUMNS = (*TEXTS, "comment", "speaker", "evidence_a", "evidence_b", "source_texts")
_OFFSET_COLUMNS = ("start_a", "end_a", "start_b", "end_b")


def columns_of(table: str, standoff: bool = False) -> dict[str, type]:
    """A table's columns. Stand-off, there are offsets and checksums in place of text."""
    if not standoff:
        return COLUMNS[table]
    columns = {name: kind for name, kind in COLUMNS[table].items() if name not in TEXT_COLUMNS}
    if table == "gold":
        columns |= dict.fromkeys(_OFFSET_COLUMNS, int)
    columns |= {f"{name}_sha256": str for name in COLUMNS[table] if name.startswith("text")}
    # These are newer than the checksums, which keep their places.
    newer = {"segments": ("language", "original_file", "box", "transcribed_by"), "gold": ("by_model",)}
    for name in newer.get(table, ()):
        columns[name] = columns.pop(name)
    return columns


def with_checksums(row: Mapping[str, Any]) -> dict[str, Any]:
    """Add each text's checksum, so that whoever holds the licensed source can check that theirs matches."""
    texts = [name for name in TEXTS if name in row]
    return {**row, **{f"{name}_sha256": hashlib.sha256(utf8(row[name])).hexdigest() for name in texts}}


class SegmentColumns:
    """Segments as their owner imported them: the places that some segment has, then the extra columns."""

    _ALWAYS = ("segment_id", "document", "group", "modality", "text")

    def __init__(self, rows: Iterable[Mapping[str, Any]]) -> None:
        used, extra = set(self._ALWAYS), set[str]()
        for row in rows:
            used.update(name for name, value in row.items() if value is not None and name != "state")
            if row["state"] != "active":
                used.add("state")
            extra.update(row["metadata"])
        used.discard("line")  # of the imported file, which this one replaces
        self._extra = {name: f"{name} (imported)" if name in self._ALWAYS else name for name in sorted(extra)}
        own = [name for name in COLUMNS["segments"] if name in used]
        self.names = list(dict.fromkeys([*own, *self._extra.values()]))

    def flat(self, row: Mapping[str, Any]) -> dict[str, Any]:
        flat = {**row, "metadata": None, "line": None}
        return flat | {self._extra[name]: value for name, value in row["metadata"].items()}
