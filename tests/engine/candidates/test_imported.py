import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest

from alignment_engine import InputError, Segment
from alignment_engine.candidates import listed
from alignment_engine.candidates.bands import join
from alignment_engine.candidates.caps import smallest_cap
from alignment_engine.candidates.imported import ImportedScores
from alignment_engine.readers import scores

IDS = ["007", "7", "NA", "=é", "far"]
SEGMENTS = [Segment(key, "text", key[-1], "other" if key == "far" else "") for key in IDS]
HEADER = "segment_a,segment_b,score\n"
CLEAN = HEADER + "007,NA,0.5\nNA,7,-2\n=é,7,1.25\n"
FRAME = pd.read_csv(io.StringIO(CLEAN), dtype={"segment_a": str, "segment_b": str}, keep_default_na=False)


@pytest.fixture(params=["whole", "streamed"])
def read(request, tmp_path, monkeypatch):
    """A function from a file to its raw scores by pair, their range, and the notes."""

    def read(data, segments=SEGMENTS, scope="cross-document"):
        data = data.encode() if isinstance(data, str) else data
        if request.param == "streamed":
            size = len(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
            monkeypatch.setattr(scores, "MAX_WHOLE_BYTES", max(size - 1, 0))
        imported = ImportedScores(scores.open_scores(io.BytesIO(data), "s.csv"), segments, ["gone"], scope)
        with listed.sorter_of(len(segments), tmp_path) as sorter:
            records = np.concatenate(list(imported.sorted_by(sorter)))
        assert (np.diff(records["key"]) > 0).all()
        found = {divmod(key, len(segments)): raw for key, raw in records.tolist()}
        return found, sorter.raw_range, imported.notes

    return read


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n,,\r\n",
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ", ").replace("=é", "'=é"),
        "My scores\n" + CLEAN.replace("segment_a,segment_b,score", "Segment A,SEGMENT-B,Similarity"),
        CLEAN + CLEAN,
        CLEAN + "NA,007,0.50000006\n",
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode(), mtime=0),
        FRAME.to_csv(),
        FRAME.to_json(orient="records", lines=True),
        FRAME.to_json(orient="records", indent=1),
        FRAME.to_parquet(),
    ],
    ids=range(14),
)
def test_a_file_reads_the_same_however_it_was_saved(read, data):
    assert read(data) == ({(0, 2): 0.5, (1, 2): -2, (1, 3): 1.25}, (-2, 1.25), [])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("07,NA,1\n", "line 5: there is no segment '07'"),
        ("007,=é,high\n007,x,1\n", "line 5: the score is 'high'.* line 6: there is no segment 'x'"),
        *((f"007,=é,{score}\n", f"line 5: the score is '{score}'") for score in ("nan", "-inf", "", "1_0")),
        ("\nNA,007,0.6\n", "line 6: '007' and 'NA' have the score 0.6 here, but 0.5 on line 2"),
        ("007,=é,0,5\n", "line 5: this row has 4 cells"),
        ("007,=é\n", "line 5: this row has 2 cells"),
        ('"007,=é,1\n7,NA,1\n', "line 5: .*quote"),
    ],
)
def test_a_faulty_row_is_refused_by_its_line(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN + rows)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "is empty"),
        (HEADER + "\n\n", "holds no score"),
        ("a,b,score\n7,NA,1\n7,NA,1\n", "segment_a"),
        (HEADER + "7,007,1\n\n", "holds no score.*share a document"),
        (2 * (json.dumps({"segment_a": 7, "segment_b": "NA", "score": True}) + "\n"), "line 1: the score is"),
        (FRAME.to_parquet()[:-20], "damaged Parquet"),
    ],
    ids=range(6),
)
def test_a_file_with_nothing_to_use_says_why(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_a_packed_file_that_is_cut_short_is_refused():
    with pytest.raises(InputError, match="cut short"):
        scores.open_scores(io.BytesIO(gzip.compress(CLEAN.encode())[:-9]), "s.csv.gz")


def test_pairs_out_of_scope_are_counted_and_do_not_stretch_the_range(read):
    found, raw_range, notes = read(HEADER + "7,NA,1.0000001\n7,7,9\nNA,NA,9\n7,007,9\nfar,7,9\ngone,7,9\n")
    assert (list(found), raw_range, len(notes)) == ([(1, 2)], None, 4)
    assert "Left out 2 rows of s.csv, first on line 3: a segment is paired with itself." in notes


@pytest.mark.parametrize(
    ("raw", "raw_range", "expected"),
    [
        ([0.123456, 1.0000001], None, [0.12346, 1]),
        ([-3, 0, 7], (-3, 7), [0, 0.3, 1]),
        ([5, 5], (5, 5), [1, 1]),
        ([-1.7e308, 0, 1.7e308], (-1.7e308, 1.7e308), [0, 0.5, 1]),
    ],
)
def test_the_mapping(raw, raw_range, expected):
    assert listed.mapped(np.array(raw, dtype=float), raw_range).tolist() == expected


@pytest.mark.parametrize("seed", range(5))
def test_sorting_and_capping_in_small_batches_is_exact(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(listed, "BATCH_SIZE", 7)
    rng, size = np.random.default_rng(seed), 25
    truth = rng.integers(0, 11, (size, size)) / 10
    a, b = np.array([rng.choice(size, 2, replace=False) for _ in range(300)]).T
    low, high = np.minimum(a, b), np.maximum(a, b)
    with listed.sorter_of(size, tmp_path) as sorter:
        for part in np.array_split(np.arange(300), 4):
            sorter.add(a[part], b[part], truth[low[part], high[part]])
        chunks = [listed.as_scored(records, size, None) for records in sorter.in_order()]
    whole = join(chunks)
    assert list(zip(*whole, strict=True)) == sorted(set(zip(low, high, truth[low, high], strict=True)))
    expected = whole.take((smallest_cap(whole) <= 3) & (whole.score >= 0.4))
    kept = join(listed.cut(chunks, size, 0.4, 3))
    assert sorted(zip(*kept, strict=True)) == list(zip(*expected, strict=True))
