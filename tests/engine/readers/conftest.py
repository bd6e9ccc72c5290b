"""A small file in each format, and a builder of PDFs."""

import io
from pathlib import Path

import pytest

from alignment_engine.readers.documents import read_documents
from alignment_engine.segmentation import cut
from tests.engine.readers.file_bytes import zipped

SAMPLES = Path(__file__).parent / "samples"


def build_pdf(pages, size=(600, 800), trailer="", rotate=0):
    """Each page is a list of (x, y from the top, font size, text)."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"]
    for page in pages:
        drawn = "\n".join(
            f"BT /F {points} Tf {x} {size[1] - y} Td ({text}) Tj ET" for x, y, points, text in page
        )
        objects.append(f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects[1] = (
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 {size[0]} {size[1]}]/Rotate {rotate}>>"
    )
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    count = len(objects) + 1
    end = f"trailer\n<</Size {count}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {count}\n{table}{end}".encode()


def build_odf(kind, body):
    names = " ".join(f'xmlns:{n}="urn:{n}"' for n in ("office", "text", "table", "draw", "presentation"))
    content = f"<office:document-content {names}><office:body>{body}</office:body></office:document-content>"
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return zipped({"mimetype": mimetype, "content.xml": content})


def build_docx():
    import docx
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    document = docx.Document()
    document.add_heading("Tides")
    paragraph = document.add_paragraph("The sea ")._p
    for xml in (
        "<w:del {}><w:r><w:delText>falls</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t>rises.</w:t></w:r></w:ins>",
        "<w:r {}><w:rPr><w:vanish/></w:rPr><w:t>Hidden</w:t></w:r>",
        "<w:r {}><w:pict><w:txbxContent><w:p><w:r><w:t>In a box</w:t></w:r></w:p>"
        "</w:txbxContent></w:pict></w:r>",
    ):
        paragraph.append(parse_xml(xml.format(nsdecls("w"))))
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Port", "Height"), strict=True):
        cell.text = text
    document.sections[0].header.paragraphs[0].text = "Running head"
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def build_pptx():
    import pptx

    deck = pptx.Presentation()
    for layout, title, body in (
        (0, "Tides", "Ana Lima"),
        (1, "Causes", "The moon\nThe sun"),
        (1, "Agenda", "Why"),
    ):
        slide = deck.slides.add_slide(deck.slide_layouts[layout])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    shapes = deck.slides[1].shapes
    shapes.add_group_shape().shapes.add_textbox(0, 10, 9, 9).text = "Orbit"
    table = shapes.add_table(1, 2, 0, 500, 90, 90).table
    table.cell(0, 0).text, table.cell(0, 1).text = "Port", "Height"
    order = deck.slides._sldIdLst
    order.insert(1, order[2])
    deck.save(buffer := io.BytesIO())
    return buffer.getvalue()


ODT = """<office:text><text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes>
<text:h>Tides</text:h>
<text:p>The<text:s/>sea<text:note><text:note-citation>1</text:note-citation><text:note-body>
<text:p>A note.</text:p>
</text:note-body></text:note> <text:span>rises</text:span>.<office:annotation><text:p>Check</text:p>
</office:annotation></text:p><text:list><text:list-item><text:p>Neap</text:p></text:list-item></text:list>
<table:table><table:table-row><table:table-cell><text:p>Port</text:p></table:table-cell><table:table-cell>
<text:p>Height</text:p></table:table-cell></table:table-row></table:table></office:text>"""
ODP = """<office:presentation><draw:page/><draw:page>
<draw:frame presentation:class="outline"><text:list><text:p>The moon</text:p></text:list></draw:frame>
<draw:frame presentation:class="title"><text:p>Causes</text:p></draw:frame>
<draw:custom-shape><text:p>Orbit</text:p></draw:custom-shape>
<draw:frame presentation:class="footer"><text:p>Spring term</text:p></draw:frame>
<presentation:notes><text:p>Speak slowly</text:p></presentation:notes></draw:page></office:presentation>"""


@pytest.fixture(scope="session")
def samples():
    """Each format's name with a file's content."""
    typed = {path.stem: path.read_text(encoding="utf-8") for path in SAMPLES.iterdir()}
    page = [(50, 60, 16, "Tides"), (50, 100, 10, "The sea rises twice a day and it"), (50, 112, 10, "falls.")]
    return typed | {
        "docx": build_docx(),
        "pptx": build_pptx(),
        "odt": build_odf("text", ODT),
        "odp": build_odf("presentation", ODP),
        "pdf": build_pdf([page, page[1:]]),
        "pdf-slides": build_pdf([page, page[1:]], (800, 600)),
    }


@pytest.fixture(scope="session")
def read(samples):
    """The segments of some content, or else of the format's sample."""

    def read(name, content=None, method="auto"):
        documents = read_documents(name, samples[name] if content is None else content, method)
        return [segment for document in documents for segment in cut(document, method)]

    return read


@pytest.fixture
def texts(read):
    return lambda *arguments, **options: [segment.text for segment in read(*arguments, **options)]


@pytest.fixture
def pdf():
    return build_pdf
