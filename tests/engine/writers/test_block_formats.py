import ast
import io
import json
import zipfile
from dataclasses import replace

import pyarrow.parquet
import pytest
from translate.storage.tmx import tmxfile

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.writers.columns import COLUMNS
from alignment_engine.writers.parquet import write_parquet
from tests.engine.block_corpus import BLOCKS, block_dataset, block_rows, exported

PAIRS = [
    ('=1 "quoted tab\there\r\nthere\u2028too', "Four."),
    ("<b>&amp;\x01]]>", "One. Two,\nthree."),
    ("東京 😀", "One. A note."),
    ("Rain fell.", "It rained."),
    ("It stopped.", "It rained."),
    ("Sun.", "Sunny."),
]


def files_of(format, dataset):
    archive = zipfile.ZipFile(io.BytesIO(exported(format, dataset)))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def beads_in(text):
    return [tuple(map(ast.literal_eval, line.split(":"))) for line in text.splitlines()]


def test_translate_toolkit_reads_the_tmx():
    data = exported("tmx", block_dataset(BLOCKS[::-1]))
    units = tmxfile.parsestring(data).units
    assert [(u.source, u.target) for u in units] == [(a.replace("\x01", "\ufffd"), b) for a, b in PAIRS]
    assert (units[0].gettarget("de-x-simple"), units[2].gettarget("de-x-right")) == ("Four.", "One. A note.")
    for note in (
        "may well have a counterpart: 1.",
        "not adjacent: 1.",
        "documents: 1.",
        "several blocks: 2.",
    ):
        assert note.encode() in data


def test_counterparts_in_two_languages_are_never_joined():
    dataset = block_dataset(languages={"notes/a": "fr_CA"})
    unit = tmxfile.parsestring(exported("tmx", dataset)).units[2]
    assert (unit.gettarget("de-x-simple"), unit.gettarget("fr-CA")) == ("One.", "A note.")
    files = files_of("parallel", dataset)
    assert (files["de_fr-CA/left.txt"], files["de_fr-CA/right.txt"]) == ("東京 😀\n", "A note.\n")
    assert files["de_de/right.txt"].splitlines()[2] == "One."


def test_parallel_lines_stay_parallel(tmp_path, load_dataset):
    files = files_of("parallel", block_dataset())
    for side, texts in zip(("left", "right"), zip(*PAIRS, strict=True), strict=True):
        expected = [" ".join(text.split()) for text in texts]
        (tmp_path / side).mkdir()
        (tmp_path / side / "train.txt").write_text(files[f"{side}.txt"], "utf-8")
        assert list(load_dataset(tmp_path / side)["train"]["text"]) == expected
        assert files[f"{side}.txt"].splitlines() == expected
    assert json.loads(files["blocks.jsonl"].splitlines()[3])["left"] == ["../b:0"]
    assert "no counterpart: 1." in files["README.md"]


def test_a_block_graded_as_not_aligned_is_no_translation():
    dataset = block_dataset([BLOCKS[4], replace(BLOCKS[6], label="not_similar")])
    assert len(tmxfile.parsestring(exported("tmx", dataset)).units) == 1
    assert files_of("parallel", dataset)["left.txt"] == "Rain fell.\n"
    assert files_of("beads", dataset)["1-b/beads.txt"] == "[0]:[1]\n[2]:[]\n"


def test_beads_count_the_lines_beside_them():
    files = files_of("beads", block_dataset([*BLOCKS]))
    first = [([0, 2], [2]), ([1], [0, 1]), ([3], [0, 4]), ([4], [])]
    assert beads_in(files["1-original-a/beads.txt"]) == first
    assert files["1-original-a/right.txt"].splitlines() == [
        "One.",
        "Two, three.",
        "Four.",
        "Spare.",
        "A note.",
    ]
    assert len(files["1-original-a/left.txt"].splitlines()) == 6
    # "Spare." may yet be the counterpart of "Open.", which has no gold.
    assert beads_in(files["1-original-a/partition.txt"]) == [([0, 2], [2]), ([1, 3], [0, 1, 4]), ([4], [])]
    assert beads_in(files["2-b/partition.txt"]) == [([], [0]), ([0, 1], [1]), ([2], [2])]
    assert "nobody judged: 2." in files["README.md"]


def test_beads_leave_out_an_excluded_segment_and_say_so():
    dataset = block_dataset(BLOCKS[4:])
    next(row for row in dataset.rows("segments") if row["segment_id"] == "../b:0")["state"] = "excluded"
    files = files_of("beads", dataset)
    assert (files["1-b/left.txt"], files["1-b/beads.txt"]) == ("It stopped.\nSun.\n", "[0]:[1]\n[1]:[2]\n")
    assert "excluded or replaced: 1." in files["README.md"]


@pytest.mark.parametrize("format", ["tmx", "parallel", "beads"])
def test_a_data_set_without_blocks_is_refused(format):
    with pytest.raises(InputError, match="needs blocks"):
        exported(format, block_dataset(sides=None))


def test_lists_survive_parquet():
    rows = block_rows([*BLOCKS, Block((), ("notes/a:0",))])
    data = b"".join(write_parquet(COLUMNS["blocks"], rows))
    assert pyarrow.parquet.read_table(io.BytesIO(data), columns=list(rows[0])).to_pylist() == rows
    assert set(rows[0]) <= set(COLUMNS["blocks"])
