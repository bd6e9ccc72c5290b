"""A table as Parquet. Readers of JSON guess each column's type, and turn `001` into 1. Parquet states it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from alignment_engine.writers.cells import as_text, utf8
from alignment_engine.writers.dataset import Row
from alignment_engine.writers.folders import UnseekableBuffer

ROW_GROUP_SIZE = 10_000


def write_parquet(columns: Mapping[str, type], rows: Iterable[Row]) -> Iterator[bytes]:
    """Stream the file. A column of the type `list` holds lists of strings."""
    import pyarrow as pa  # slow to import, and only this format needs it
    import pyarrow.parquet as pq

    types = {
        str: pa.string(),
        int: pa.int64(),
        float: pa.float64(),
        bool: pa.bool_(),
        list: pa.list_(pa.string()),
    }
    schema = pa.schema({name: types[kind] for name, kind in columns.items()})
    buffer, rows = UnseekableBuffer(), iter(rows)
    with pq.ParquetWriter(buffer, schema) as writer:
        while group := list(islice(rows, ROW_GROUP_SIZE)):
            cells = {name: [_cell(row.get(name), kind) for row in group] for name, kind in columns.items()}
            writer.write_table(pa.table(cells, schema=schema))
            yield buffer.take()
    yield buffer.take()


def _cell(value: Any, kind: type) -> Any:
    return utf8(as_text(value)) if kind is str and value is not None else value
