import io
import random
import zipfile
from dataclasses import replace

import pytest
from translate.storage.tmx import tmxfile

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.readers.alignments.files import read_blocks
from alignment_engine.readers.sources import Source
from alignment_engine.records import Segment
from alignment_engine.scales import FOUR_GRADES
from alignment_engine.writers.columns import COLUMNS
from alignment_engine.writers.tables import TABLE_FORMATS, write_table
from tests.engine.block_corpus import BLOCKS, SEGMENTS, SIDES, block_dataset, block_rows, exported

LEFT = ["Yes.", "It rained.", "We left.", "Yes.", "The end."]
RIGHT = ["Ja.", "Es regnete,", "und wir gingen.", "Ja.", "Ende."]
PAIR = [
    Segment(f"{name}{number}", text, name)
    for name, texts in (("e", LEFT), ("d", RIGHT))
    for number, text in enumerate(texts)
]


def read(data, segments=PAIR, sides={"e": ["d"]}, name="file", **options):  # noqa: B006
    return read_blocks(
        Source(name, data.encode() if isinstance(data, str) else data), segments, sides, **options
    )


def sides_of(reading):
    return [f"{' '.join(block.left)}:{' '.join(block.right)}" for block in reading.work[""]]


def written(format, blocks, segments, sides):
    if format in TABLE_FORMATS:
        return b"".join(write_table(format, list(COLUMNS["blocks"]), block_rows(blocks, segments)))
    return exported(format, block_dataset(blocks, segments, sides, languages={"notes/a": "fr"}))


def random_gold(seed):
    rng = random.Random(seed)
    marks = ["", "=", "'", '"', " x", ",", "|", "\t", "\x02", "[", "\\", "é", "\uffff", "<a>", "\n", "0"]
    segments = [
        Segment(f"{rng.choice(marks)}{number}{name}", "".join(rng.choices(marks, k=4)) + "w", name)
        for name in "lrs"
        for number in range(6)
    ]
    ids = [segment.segment_id for segment in segments]
    owners = [rng.randrange(4) for _ in range(6)]
    blocks = [
        Block(
            tuple(key for key, owner in zip(ids, owners, strict=False) if owner == number),
            tuple(key for key in ids[6:] if rng.random() < 0.15),
            rng.choice([None, *FOUR_GRADES[1:]]),
            tuple(rng.sample(marks[1:], rng.randrange(3))),
        )
        for number in dict.fromkeys(owners)
    ]
    return blocks, segments, {"l": ["r", "s"]}


@pytest.mark.parametrize("format", [*TABLE_FORMATS, "tmx", "beads"])
def test_what_we_write_reads_back_the_same(format):
    for blocks, segments, sides in [(BLOCKS, SEGMENTS, SIDES), *map(random_gold, range(15))]:
        reading = read(written(format, blocks, segments, sides), segments, sides)
        expected = [Block(block.left, block.right) for block in blocks] if format == "beads" else blocks
        assert (reading.work, reading.warnings) == ({"": expected}, [])


def test_exported_beads_read_from_a_folder_or_one_at_a_time(tmp_path):
    zipfile.ZipFile(io.BytesIO(exported("beads", block_dataset()))).extractall(tmp_path)
    whole = read_blocks(tmp_path, SEGMENTS, SIDES).work[""]
    names = ["original/a", "simple/a", "notes/a"]
    one = read_blocks(tmp_path / "1-original-a/beads.txt", SEGMENTS, SIDES, documents=names).work[""]
    assert (len(whole), one) == (7, whole[:4])


@pytest.mark.parametrize(
    "text",
    [
        "[0]:[0]:0.1\n[]:[3]:0.0\n[1, 2]:[1, 2]:0.25\n[3]:[]:0\n",
        "\ufeff# by hand\r\n[3] : []\r\n\r\n[2,1]:[1 2]\r\n[0]:[0]\r\n[]:[3]",
        "([0], [0])\n([1, 2], [1, 2])\n([3], [])\n([], [3])\n",
        "[0]\t[0]\n[1, 2]\t[1, 2]\n[3]\t[]\n[]\t[3]\n",
    ],
)
def test_beads_as_aligners_and_people_write_them(text):
    assert sides_of(read(text)) == ["e0:d0", "e1 e2:d1 d2", "e3:", ":d3"]


def test_beads_need_their_documents_named_where_there_is_a_choice():
    with pytest.raises(InputError, match="Name the left document"):
        read("[0]:[0]", SEGMENTS, SIDES)
    with pytest.raises(InputError, match="Name the right document"):
        read("[0]:[0]", SEGMENTS, SIDES, documents=["original/a"])
    with pytest.raises(InputError, match="does not face 'simple/b'"):
        read("[0]:[0]", SEGMENTS, SIDES, documents=["original/a", "simple/b"])
    reading = read("[0]:[0]\n[1]:[]", SEGMENTS, SIDES, documents=["original/a", "notes/a"])
    assert sides_of(reading) == ["original/a:0:notes/a:0"]
    assert "line 2 was left out" in reading.warnings[0]


def foreign_tmx(*pairs):
    memory = tmxfile()
    for source, target in pairs:
        memory.addtranslation(source, "en", target, "de")
    return bytes(memory)


@pytest.mark.parametrize("step", [1, -1])
def test_another_tools_tmx_is_matched_by_text_whichever_side_is_its_source(step):
    pairs = [("It rained . We left .", "Es\u00a0regnete, und wir gingen."), ("Yes.", "Ja."), ("The end.", "")]
    reading = read(foreign_tmx(*(pair[::step] for pair in pairs)))
    assert sides_of(reading) == ["e1 e2:d1 d2", "e3:d3", "e4:"]
    assert "placed by the file's order" in reading.warnings[0]


def test_inline_codes_are_no_text_and_no_entity_is_fetched(tmp_path):
    (tmp_path / "other").write_text("Ende.")
    body = (
        '<tmx><header srclang="EN"/><body><tu><tuv lang="de"><seg>{}</seg></tuv><tuv lang="en"><seg>'
        "The <bpt>&lt;b></bpt><hi>end</hi><ept>&lt;/b></ept>.</seg></tuv></tu></body></tmx>"
    )
    doctype = '<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">'
    assert sides_of(read((doctype + body.format("Ende.")).encode("utf-16"))) == ["e4:d4"]
    with pytest.raises(InputError, match="broken"):
        read(f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{(tmp_path / "other").as_uri()}">]>' + body.format("&x;"))


@pytest.mark.parametrize("format", ["tmx", "csv"])
def test_ids_that_now_name_other_texts_are_refused(format):
    recut = [replace(s, text="It") if s.segment_id == "simple/b:1" else s for s in SEGMENTS]
    with pytest.raises(InputError, match=r"line \d+: the file has 'It rained.' for simple/b:1"):
        read(written(format, BLOCKS, SEGMENTS, SIDES), recut, SIDES)


@pytest.mark.parametrize("cell", ["d1|d2", "d1, d2", "d2 d1", "['d1', 'd2']", "['d1' 'd2']", '["d1","d2"]'])
def test_a_table_gives_each_annotators_work(cell):
    rows = f"Rater\tLeft\tRight\tLabel\tTags\nann\te1\t{cell}\tExactly similar\ta; b\nbob\te1\t\t\t\n"
    assert read(rows, labels=FOUR_GRADES).work == {
        "ann": [Block(("e1",), ("d1", "d2"), "exactly_similar", ("a", "b"))],
        "bob": [Block(("e1",), ())],
    }


def test_lists_of_numeric_ids_under_a_header_are_not_positions():
    segments = [Segment("1", "a", "e"), Segment("0", "b", "e"), Segment("2", "c", "d")]
    assert sides_of(read("left,right\n[0],[2]\n", segments)) == ["0:2"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("[0]:[0]\n[5]:[1]", "line 2: there is no left segment 5. That side has 5, counted from 0"),
        ("[0]:[0]\n[1]:[-1]", "line 2: '[1]:[-1]' is no bead"),
        ("[0]:[0]\n[0, 1]:[1]", "line 2: the left segment 'e0' is already in another block (file, line 1)"),
        ("[]:[]", "line 1: both sides are empty"),
        ("left,right\ne0,d0|d9", "line 2: the corpus has no segment 'd9'"),
        ("left,right\nd0,e0", "line 2: 'd0' is in d, which is no left document"),
        ("left,right\ne0,e1", "line 2: 'e1' is in e, which e does not face"),
        ("left,right\ne0|d0,d1", "line 2: the left side joins e and d"),
        ("left,right\ne0,[d0", "line 2: right is '[d0'. Write a list"),
        ("left,right,label\ne0,d0,fine", "line 2: unknown label 'fine'"),
        ("left,right,annotator\ne0,d0,ann\ne1,d1,", "line 3: the annotator is missing"),
        ("<tmx><body/></tmx>", "holds no block"),
        ("Dear reader.", "not a bead list, a TMX file, or a table"),
        ("<tmx><body>", "file: The XML of this TMX file is broken"),
        (foreign_tmx(("It rained.", "Es")), "'Es' is no segment, or run of whole segments, of a right"),
        (foreign_tmx(("Yes.", "Ende.")), "stands in 2 places, as at 'e0' and at 'e3'"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(data, message):
    with pytest.raises(InputError) as refusal:
        read(data, labels=FOUR_GRADES)
    assert message in str(refusal.value)
