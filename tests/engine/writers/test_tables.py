import csv
import io
import itertools
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from alignment_engine import InputError, read_segments
from alignment_engine.writers import xlsx
from alignment_engine.writers.tables import TABLE_FORMATS, write_table

AWKWARD = [
    "=1+1",
    "+cmd",
    "- item",
    "@SUM(A1)",
    "a\tb",
    "a\nb",
    '"a", b',
    "<script>",
    "<r>x & y</r>",
    "東京",
    "007",
]


def written(name, texts):
    return b"".join(write_table(name, ["n", "text"], ({"n": n, "text": t} for n, t in enumerate(texts))))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8") | st.sampled_from("\u2028\x85\n"))))
def test_json_lines_hold_any_text_on_one_line_each(texts):
    assert [json.loads(line)["text"] for line in written("jsonl", texts).decode().splitlines()] == texts


@pytest.mark.parametrize(("name", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_formulas_are_escaped_and_other_text_is_untouched(name, delimiter):
    rows = csv.DictReader(io.StringIO(written(name, AWKWARD).decode(), newline=""), delimiter=delimiter)
    assert [row["text"] for row in rows] == [f"'{text}" for text in AWKWARD[:4]] + AWKWARD[4:]


def test_numbers_are_not_escaped():
    assert written("csv", [-0.5, "-1", None, True]) == b"n,text\r\n0,-0.5\r\n1,-1\r\n2,\r\n3,true\r\n"


def test_a_workbook_holds_text_and_never_a_formula():
    sheet = openpyxl.load_workbook(io.BytesIO(written("xlsx", AWKWARD))).worksheets[0]
    assert [(cell.value, cell.data_type) for cell in sheet["B"][1:]] == [(text, "s") for text in AWKWARD]
    assert sheet["A3"].value == 1


def test_control_characters_survive_in_a_workbook():
    texts = ["a\x01b", "a\r\nb", "_x0041_"]
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(written("xlsx", texts))).get_sheet_by_index(0)
    assert [row[1] for row in sheet.to_python()[1:]] == texts


def test_text_too_long_for_a_cell_continues_on_another_sheet():
    text = "word 😀 " * 30_000
    table, rest = openpyxl.load_workbook(io.BytesIO(written("xlsx", [text]))).worksheets
    assert table["B2"].value + "".join(cell.value for cell in rest["D"][1:]) == text
    assert [cell.value for cell in rest[2][:3]] == ["Table", 2, "text"]


def test_rows_too_many_for_a_sheet_continue_on_the_next(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_SHEET_ROWS", 3)
    sheets = openpyxl.load_workbook(io.BytesIO(written("xlsx", "abcde"))).worksheets
    assert [[cell.value for cell in sheet["B"]] for sheet in sheets] == [
        ["text", "a", "b"],
        ["text", "c", "d"],
        ["text", "e"],
    ]


@pytest.mark.parametrize("name", TABLE_FORMATS)
def test_half_an_emoji_is_written_as_the_replacement_character(name):
    assert written(name, ["a\ud83db"]) == written(name, ["a\ufffdb"])


@pytest.mark.parametrize("name", ["jsonl", "csv", "tsv"])
def test_bytes_come_before_the_rows_end(name):
    assert len(next(write_table(name, ["text"], itertools.repeat({"text": "again"})))) < 100_000


def test_an_unknown_format_is_refused_with_the_choices():
    with pytest.raises(InputError, match="jsonl, csv"):
        write_table("xls", [], [])


@pytest.mark.parametrize("name", TABLE_FORMATS)
def test_our_importer_gives_the_original_text_back(name, tmp_path):
    texts = [*AWKWARD, "'=quoted", "''-twice", "'tis", "-5", "'-5"]
    path = tmp_path / f"segments.{name}"
    path.write_bytes(written(name, texts))
    assert [segment.text for segment in read_segments(path)] == texts
