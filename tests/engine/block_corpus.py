"""A small corpus with awkward texts, and gold blocks of every kind."""

from dataclasses import asdict

from alignment_engine.blocks import Block
from alignment_engine.records import Segment
from alignment_engine.scales import FOUR_GRADES
from alignment_engine.writers.block_rows import block_row
from alignment_engine.writers.dataset import Dataset
from alignment_engine.writers.folders import zipped
from alignment_engine.writers.formats import DATASET_FORMATS, FileFormat

TEXTS = {
    "original/a": [
        '=1 "quoted',
        "<b>&amp;\x01]]>",
        "tab\there\r\nthere\u2028too",
        "東京 😀",
        "Alone.",
        "Open.",
    ],
    "simple/a": ["One.", "Two,\nthree.", "Four.", "Spare."],
    "notes/a": ["A note."],
    "../b": ["Rain fell.", "It stopped.", "Sun."],
    "simple/b": ["Unused.", "It rained.", "Sunny."],
}
SEGMENTS = [
    Segment(f"{name}:{number}", text, name, name[-1], name.partition("/")[0])
    for name, texts in TEXTS.items()
    for number, text in enumerate(texts)
]
SIDES = {"original/a": ["simple/a", "notes/a"], "../b": ["simple/b"]}
BLOCKS = [
    Block(("original/a:0", "original/a:2"), ("simple/a:2",), "similar", ("split, twice", "<tag>")),
    Block(("original/a:1",), ("simple/a:0", "simple/a:1"), "exactly_similar"),
    Block(("original/a:3",), ("simple/a:0", "notes/a:0"), "similar"),
    Block(("original/a:4",), (), None, ("aside",)),
    Block(("../b:0",), ("simple/b:1",), "similar"),
    Block(("../b:1",), ("simple/b:1",), "nearly_similar"),
    Block(("../b:2",), ("simple/b:2",), "similar"),
]


def block_rows(blocks=BLOCKS, segments=SEGMENTS):
    texts = {segment.segment_id: segment.text for segment in segments}
    return [block_row(block, texts, "agreement") for block in blocks]


def block_dataset(blocks=BLOCKS, segments=SEGMENTS, sides=SIDES, **options):
    study = {
        "corpus": {"name": "R&D", "language": "de"},
        "campaign": {"scale": list(FOUR_GRADES), "aligned_from": 1},
    }
    tables = {"blocks": block_rows(blocks, segments), "segments": list(map(asdict, segments))}
    return Dataset(study, tables.get, sides=sides, **options)


def exported(format, dataset):
    """The file's bytes, or a folder's as a ZIP."""
    known = DATASET_FORMATS[format]
    return b"".join(known.write(dataset) if isinstance(known, FileFormat) else zipped(known.write(dataset)))
