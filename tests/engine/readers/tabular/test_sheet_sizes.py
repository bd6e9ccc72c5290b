import datetime
import io
import re

import openpyxl
import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.files import ReadOptions, read_source
from alignment_engine.readers.sources import Source
from tests.engine.readers.file_bytes import unzipped, zipped

SHEET = "xl/worksheets/sheet1.xml"


def xlsx(**cells):
    book = openpyxl.Workbook()
    for row in (
        ["document", None, "text", "day"],
        ["Pöst", None, "One & all.", datetime.date(2026, 3, 1)],
        [],
    ):
        book.active.append(row)
    book.active.append([None, None, "Two.", 7])
    book.active.merge_cells("A2:A4")
    for place, value in cells.items():
        book.active[place] = value
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(*rows):
    names = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'
        for repeats, cells in [(1, cell("text")), *rows]
    )
    content = (
        f"<office:document-content {names}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    media_type = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": media_type, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def cell(text="", repeats=1):
    value = f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>' if text else "/>"
    return f'<table:table-cell table:number-columns-repeated="{repeats}"{value}'


def read(data, name, **options):
    return read_source(Source(name, data), ReadOptions(**options)).segments


@pytest.mark.parametrize("place", ["XFD1048576", "AU1000000", "XFD3000"])
def test_a_far_stray_cell_changes_nothing_about_the_real_ones(place):
    clean, stray = read(xlsx(), "a.xlsx"), read(xlsx(**{place: "x"}), "a.xlsx")
    assert [(s.document, s.text, s.place, s.metadata["day"]) for s in stray] == [
        (s.document, s.text, s.place, s.metadata["day"]) for s in clean
    ]
    assert [(s.document, s.place["line"]) for s in stray] == [("Pöst", 2), ("Pöst", 4)]


def test_a_far_row_keeps_its_number_and_columns_keep_theirs():
    segments = read(xlsx(C900000="Far."), "a.xlsx", header=False, columns={"text": "column 3"})
    assert (segments[-1].text, segments[-1].place["line"]) == ("Far.", 900_000)


def test_cells_need_not_name_their_places():
    parts = unzipped(xlsx(A1048576="Far", B1048576=0, C1048576="Far."))
    parts[SHEET] = re.sub(rb' r="[A-Z]1048576"', b"", parts[SHEET])
    segments = read(zipped(parts), "a.xlsx")
    assert [(s.text, s.place["line"]) for s in segments][1:] == [("Two.", 4), ("Far.", 1_048_576)]


def test_cells_that_are_scattered_too_widely_are_refused():
    diagonal = {f"{openpyxl.utils.get_column_letter(n)}{n}": 1 for n in range(10, 2500)}
    with pytest.raises(InputError, match=r"a\.xlsx spans 6,\d+,\d+ cells, over the limit of 5,000,000"):
        read(xlsx(**diagonal), "a.xlsx")


@pytest.mark.parametrize(
    "rows",
    [
        [(90_000, cell("x", 1000))],
        [(40_000, cell("x", 1000))],
        [(90_000, cell()), (1, cell("", 999) + cell("x"))],
        [(100_000, cell("x" * 20_000))],
        [(1, cell('<text:s text:c="2000000000"/>'))],
    ],
)
def test_a_tiny_ods_that_unfolds_to_gigabytes_is_refused(rows):
    with pytest.raises(InputError, match=r"a\.ods .* over the limit"):
        read(ods(*rows), "a.ods")


def test_the_empty_rest_that_libreoffice_saves_does_not_count():
    data = ods((2, cell("One.") + cell("", 16_383)), (1_048_573, cell("", 16_384)))
    assert [segment.text for segment in read(data, "a.ods")] == ["One.", "One."]
