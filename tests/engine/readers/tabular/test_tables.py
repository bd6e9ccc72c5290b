import csv
import io
import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_engine.errors import InputError
from alignment_engine.readers.files import ReadOptions, read_source
from alignment_engine.readers.sources import Source
from alignment_engine.readers.tables import read_table
from alignment_engine.writers.xlsx import write_xlsx

HEADER = ["segment_id", "document", "text", "year"]
ROWS = [
    ["007", "Post", "Café opens, at last; “finally”.", "2021"],
    ["7", "Post", 'She said "no".\nThen she left.', "2022"],
    ["NA", "Radio", "The river rose.", "2023"],
]


def read(data, name="news.csv", **options):
    return read_source(Source(name, data.encode() if isinstance(data, str) else data), ReadOptions(**options))


def texts(data, name="news.csv", **options):
    return [segment.text for segment in read(data, name, **options).segments]


def delimited(rows=(HEADER, *ROWS), **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
FORMS = {
    "clean.csv": delimited(),
    "bom.csv": delimited().encode("utf-8-sig"),
    "utf16.csv": delimited().encode("utf-16"),
    "utf16-no-bom.csv": delimited().encode("utf-16-be"),
    "windows.csv": delimited().encode("cp1252"),
    "semicolons.csv": delimited(delimiter=";"),
    "tabs.csv": delimited(delimiter="\t"),
    "pipes.csv": delimited(delimiter="|"),
    "unicode-text.txt": delimited(delimiter="\t").encode("utf-16"),
    "no-ending": delimited(),
    "really-csv.xls": delimited(),
    "crlf.csv": delimited().replace("\n", "\r\n"),
    "cr.csv": delimited().replace("\n", "\r"),
    "sep.csv": "sep=;\n" + delimited(delimiter=";"),
    "title.csv": "Flood corpus; draft, May\n\n" + delimited(),
    "titled-text.csv": "Text\n" + delimited(),
    "keyed.json": json.dumps({row[0]: dict(zip(HEADER[1:], row[1:], strict=True)) for row in ROWS}),
    "padded-title.csv": "Flood corpus,,,\n,,,\n" + delimited(),
    "empty-rows.csv": delimited([HEADER, [], ROWS[0], [""] * 4, *ROWS[1:], []]),
    "headers.csv": delimited([["Segment-ID", "DOCUMENT", " Text ", "year"], *ROWS]),
    "trailing-separator.csv": delimited([[*row, ""] for row in (HEADER, *ROWS)]),
    "concatenated.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "lines.jsonl": "\n".join(map(json.dumps, OBJECTS)),
    "lines.txt": "\n".join(map(json.dumps, OBJECTS)),
    "list.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"version": 2, "rows": OBJECTS}),
    "columns.json": json.dumps({h: {str(n): row[h] for n, row in enumerate(OBJECTS)} for h in HEADER}),
    "lists.json": json.dumps({h: [row[h] for row in OBJECTS] for h in HEADER}),
    "split.json": json.dumps({"columns": HEADER, "data": ROWS}),
    "sheet.xlsx": saved(
        workbook(About=[["Notes"]], Data=[["Title"], [], HEADER, ROWS[0], [7, *ROWS[1][1:3], 2022], ROWS[2]])
    ),
    "really-xlsx.csv": saved(workbook(Data=[HEADER, *ROWS])),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_way_of_saving_a_table_gives_the_same_segments(name):
    segments = read(FORMS[name], name).segments
    assert [[s.segment_id, s.document, s.text, s.metadata["year"]] for s in segments] == ROWS


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text(' ab,;|\t"\né😀\u2028', min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_whatever_the_csv_module_writes_is_read_back(cells, delimiter, alone):
    rows = [["text"], *([c] for c in cells)] if alone else [["n", "text"], *enumerate(cells)]
    reading = read(delimited(rows, delimiter=delimiter))
    ambiguous = delimiter == "\t" and any("closes on a later line" in warning for warning in reading.warnings)
    assert ambiguous or [segment.text for segment in reading.segments] == [cell.strip() for cell in cells]


def test_quotes_in_an_unquoted_tsv_do_not_join_rows():
    lines = ['"It is late, he said.', "Nobody moved.", 'We must go."', '"Yes"']
    assert texts("n\ttext\n" + "".join(f"1\t{line}\n" for line in lines), "a.tsv") == lines


def test_a_single_column_needs_no_quotes_around_commas():
    assert texts('text\nRain, then sun.\n"Stop," she said.\n') == ["Rain, then sun.", '"Stop," she said.']


def test_an_empty_text_is_left_out_with_a_warning_that_names_its_line():
    reading = read('{"text": "One."}\n\n{"text": ""}\n{"Text": "Two."}\n', "a.jsonl")
    assert [segment.text for segment in reading.segments] == ["One.", "Two."]
    assert reading.warnings == ["a.jsonl, line 3: the text is empty, so the row was left out."]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "n,text\n1,One.\n2,Two, too.\n3,Three.\n", "has 3 cells"),
        ("a.csv", "n,text\n1,One.\n2\n3,Three.\n", "has 1 cell"),
        ("a.csv", 'n,text\n1,One.\n2,"Two.\n3,Three.\n', "not closed"),
        ("a.csv", 'n,text\n1,One.\n2,"Two.\n3,"Three."\n', "not closed"),
        ("a.csv", 'text\nOne.\n"Two.\nThree.\n', "not closed"),
        ("a.tsv", "n\ttext\n1\tOne.\n2\tTwo.\tToo.\n3\tThree.\n", "has 3 cells"),
        ("a.csv", "segment_id,text\n1,One.\n1,Two.\n", "already used on line 2"),
        ("a.jsonl", '{"text": "One."}\n\n{"text": "Two."\n{"text": "Three."}\n', "not valid JSON"),
        ("a.jsonl", '{"text": "One."}\n\n{"text": "Two.\n{"text": "Three."}\n', "not valid JSON"),
        ("a.jsonl", '{"text": "One."}\n\n[1, 2]\n', "must be an object"),
        ("a.jsonl", '{"text": "One."}\n\n{"text": ["Two."]}\n', "holds a list"),
        ("a.jsonl", '{"text": "One."}\n\n{"text": "Two.", "text": "Too."}\n', "two values"),
        ("a.jsonl", '{"text": "One."}\n\n{"text": "Two.", "x": ' + "[" * 9000 + "]" * 9000 + "}", "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_row_refuses_the_file_with_its_line_and_cause(name, data, cause):
    with pytest.raises(InputError, match=f"{name}, line 3: .*{cause}"):
        read(data, name)


def test_a_huge_cell_and_a_long_file_name_are_imported_whole():
    text, name = "word " * 39_999 + "final", "n" * 196 + ".csv"
    [segment] = read(f"n,text\n1,{text}\n", name).segments
    assert segment.text == text
    assert segment.segment_id.startswith(name)


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.csv", "text\nRain\0 fell.\n"), ("a.jsonl", r'{"text": "Rain\u0000 fell.", "x": {"\ud83d": NaN}}')],
)
def test_nul_and_half_characters_are_repaired_with_a_warning(name, data):
    reading = read(data, name)
    assert reading.segments[0].text == "Rain fell."
    assert "NUL" in reading.warnings[0]
    assert json.dumps(reading.segments[0].metadata, ensure_ascii=False, allow_nan=False).encode()


def test_a_table_with_no_text_column_names_its_columns_and_the_option():
    data = "id,sentence,kind\n1,Rain fell all day.,text\n2,It stopped.,text\n"
    with pytest.raises(InputError, match=r"no text column.*'id', 'sentence', 'kind'.*text=sentence"):
        read(data)
    assert texts(data, columns={"text": "Sentence"}) == ["Rain fell all day.", "It stopped."]


def test_a_table_with_no_header_is_read_by_position():
    assert texts("1,One.\n2,Two.\n", header=False, columns={"text": "2"}) == ["One.", "Two."]


def test_made_ids_start_with_the_document_and_avoid_the_users_own():
    reading = read("segment_id,document,text\n,Post,One.\nPost:1,Post,Two.\n")
    assert [segment.segment_id for segment in reading.segments] == ["Post:2", "Post:1"]
    assert reading.made_ids == {"Post:2"}


def test_without_a_document_column_each_row_is_its_own_document():
    assert len({segment.document for segment in read("text\nOne.\nTwo.\n").segments}) == 2


def test_rows_are_cut_only_when_asked():
    data = "segment_id,text,year\na,Rain fell. It stopped.,2021\nb,Sun shone.,2022\n"
    segments = read(data, segment="sentence").segments
    assert [(s.segment_id, s.document, s.text) for s in segments] == [
        ("a:1", "a", "Rain fell."),
        ("a:2", "a", "It stopped."),
        ("b", "b", "Sun shone."),
    ]
    assert segments[1].place == {"line": 2, "start": 11, "end": 22}
    assert segments[1].metadata == {"year": "2021", "source_id": "a"}


def test_a_table_can_give_each_rows_place():
    [segment] = read("text,Speaker,start time,slide,region\nOne.,Ana,1.5,x,Europe\n").segments
    assert segment.place == {"line": 2, "speaker": "Ana", "start_time": 1.5}
    assert segment.metadata["region"] == "Europe"


def test_groups_that_differ_only_in_case_get_a_warning():
    assert "'flood' and 'Flood'" in read("group,text\nflood,One.\nFlood,Two.\n").warnings[0]


def test_a_merged_cell_counts_for_each_of_its_rows():
    book = workbook(Data=[["document", "text"], ["Post", "One."], [None, "Two."]])
    book["Data"].merge_cells("A2:A3")
    assert [segment.document for segment in read(saved(book), "a.xlsx").segments] == ["Post", "Post"]


def test_every_sheet_with_text_is_read_unless_one_is_chosen():
    data = saved(workbook(May=[["text"], ["One."]], June=[["Text"], ["Two."]]))
    assert texts(data, "a.xlsx") == ["One.", "Two."]
    assert texts(data, "a.xlsx", sheet="June") == ["Two."]


def test_our_own_exports_come_back_as_they_were():
    long = "word " * 20_000 + "end"
    assert texts(b"".join(write_xlsx(["text"], [{"text": long}])), "a.xlsx") == [long]
    assert texts("n,text\n1,'=SUM(A1)\n2,'Tis so.\n") == ["=SUM(A1)", "'Tis so."]


def test_read_table_finds_columns_by_any_spelling_or_alias():
    table = read_table(
        b"Study 2\nItem;Rater\np1; ann \n", ["item", "annotator"], aliases={"annotator": ["rater"]}
    )
    assert [(row["item"], row["annotator"], row.line) for row in table.rows] == [("p1", "ann", 3)]


def test_read_table_names_the_missing_column():
    with pytest.raises(InputError, match=r"r\.csv has no 'label' column"):
        read_table(b"item,grade\np1,2\n", ["item", "label"], name="r.csv")
