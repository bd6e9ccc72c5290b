import gzip
import json
import random

import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.files import ReadOptions, read_source
from alignment_engine.readers.sources import Source, unpack
from alignment_engine.writers.xlsx import write_xlsx
from tests.engine.readers.file_bytes import damaged, unzipped, zipped

CSV = 'segment_id,document,text\n1,Post,"Café opens, ""at last""."\n2,Post,"Two\nlines."\n'
ROWS = [{"segment_id": 1, "text": "Café 😀", "tags": ["a", {"b": 1.5}]}, {"text": "Rain fell."}]
SAMPLES = {
    "a.csv": CSV.encode(),
    "a.txt": CSV.replace(",", "\t").encode("utf-16"),
    "one.csv": b'text\n"One, two."\nThree.\n',
    "a.json": json.dumps({"rows": ROWS}).encode(),
    "a.jsonl": "\n".join(map(json.dumps, ROWS)).encode(),
    "a.xlsx": b"".join(write_xlsx(["segment_id", "text"], ROWS)),
    "a.zip": zipped({"a.csv": CSV, "inner.zip": zipped({"b.txt": "Rain fell."})}),
    "a.csv.gz": gzip.compress(CSV.encode(), mtime=0),
}


def check(name, data):
    for source in unpack(Source(name, data)):
        try:
            segments = read_source(source, ReadOptions()).segments
        except InputError as error:
            assert source.name in str(error)
        else:
            stored = [[s.segment_id, s.text, s.document, s.metadata] for s in segments]
            assert b"\\u0000" not in json.dumps(stored, ensure_ascii=False, allow_nan=False).encode()
            assert len({segment.segment_id for segment in segments}) == len(segments) > 0


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_storable_segments_or_a_message(name):
    rng = random.Random(0)
    for _ in range(300):
        check(name, damaged(SAMPLES[name], rng))


def test_a_damaged_part_of_a_workbook_gives_segments_or_a_message():
    rng = random.Random(0)
    parts = unzipped(SAMPLES["a.xlsx"])
    for _ in range(200):
        part = rng.choice(["xl/worksheets/sheet1.xml", "xl/workbook.xml"])
        check("a.xlsx", zipped(parts | {part: damaged(parts[part], rng)}))
