"""PDFs as a browser prints them, which is how most pages in Arabic, Hebrew or Hindi are saved."""

from alignment_engine.readers.documents import read_documents

PARAGRAPHS = {
    "rtl": [
        "عاد الصيادون إلى الميناء في عام 2021 (بعد العاصفة) مع شركة Blue Sea ولا يزال البحر هادئا.",
        "הדייגים חזרו לנמל עם 12 סירות (כולן שלמות) בבוקר.",
    ],
    "ltr": ["मछुआरे तूफान के बाद बंदरगाह लौटे और स्थिति सामान्य हो गई।", "The boat is called ים כחול in Haifa."],
}
PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


def test_every_script_is_read_in_its_own_order(admin, visit):
    page = visit(admin, "/ratings").context.new_page()
    for direction, paragraphs in PARAGRAPHS.items():
        for paragraph in paragraphs:
            page.set_content(f'<p dir="{direction}" style="margin: 5em; font: 13px sans-serif">{paragraph}')
            assert [block.text for block in read_documents("pdf", page.pdf())[0].blocks] == [paragraph]


def test_a_slides_picture_gives_its_alt_text(admin, visit):
    page = visit(admin, "/ratings").context.new_page()
    page.set_content(f'<h1 style="break-after: page">Tides</h1><img alt="A buoy" width="99" src="{PIXEL}">')
    [deck] = read_documents("pdf", page.pdf(landscape=True, tagged=True))
    assert [(block.place["slide"], block.text) for block in deck.blocks] == [(1, "Tides"), (2, "A buoy")]
