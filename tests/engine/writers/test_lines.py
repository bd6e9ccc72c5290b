"""Encoding a column at a time gives the bytes that encoding each row gives."""

import csv
import io
import random
from datetime import date

import pytest

from alignment_engine.writers.cells import as_json, as_text, escape_formula, utf8
from alignment_engine.writers.tables import write_table

KINDS = [
    ["", "a", "b c", "é東", "-1"],
    ["", "a,b", 'say "a"', "a\tb", "a\nb", "a\rb", "=1", "'=1", "\u2028", "\ud800", "\\", "a"],
    [0, 1, -7, 10**20],
    [0.0, -0.0, 1.0, 1e-7, 1e22, float("nan"), float("inf")],
    [True, False],
    [1, 1.0, True, "1"],
    [["a", "b"], [], {"a": 1}, date(2020, 1, 2)],
]


def row_by_row(format, columns, rows):
    if format == "jsonl":
        return utf8("".join(as_json({name: row.get(name) for name in columns}) + "\n" for row in rows))
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter="," if format == "csv" else "\t")
    for line in [columns, *(map(row.get, columns) for row in rows)]:
        writer.writerow(escape_formula(cell) if isinstance(cell, str) else as_text(cell) for cell in line)
    return utf8(text.getvalue())


@pytest.mark.parametrize("format", ["jsonl", "csv", "tsv"])
def test_random_tables_have_the_bytes_of_their_rows(format):
    rng = random.Random(1)
    for length in [*[0, 1, 2, 3, 9] * 80, 500, 1001]:
        pools = {
            name: rng.choices(rng.choice(KINDS), k=rng.randint(1, 6)) + [None] * rng.randint(0, 1)
            for name in rng.sample(["a", "b,", "=c", "é"], rng.randint(1, 4))
        }
        rows = [
            {name: rng.choice(pool) for name, pool in pools.items() if rng.random() < 0.95}
            for _ in range(length)
        ]
        assert b"".join(write_table(format, list(pools), rows)) == row_by_row(format, list(pools), rows)
