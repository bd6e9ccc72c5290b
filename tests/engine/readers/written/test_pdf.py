import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.written import pdf as reader

LEFT = [
    "The sea rises twice in every day,",
    "and those who sail from this har-",
    "bour know it.",
    "  A well-known rule says that one",
    "should leave on the ebb. The well-",
    "known exception is a gale, when in",
]
RIGHT = [
    "every port the boats stay at home.",
    "  Tables give the height of water",
    "for each hour of the year. They go",
    "back to the monks, who wrote down",
]


def column(x, lines):
    return [(x + 6 * (len(t) - len(t.lstrip())), 120 + 12 * n, 10, t.strip()) for n, t in enumerate(lines)]


def page(number, body):
    return [(50, 40, 9, "Journal of Tides"), *body, (300, 770, 9, str(number))]


@pytest.mark.parametrize("row_by_row", [False, True])
def test_two_columns_are_read_in_order_without_heads_or_hyphens(read, pdf, row_by_row):
    body = column(50, LEFT) + column(275, RIGHT)
    body = sorted(body, key=lambda line: line[1]) if row_by_row else body
    first = [(150, 85, 16, "On the Tides of Brest"), *body, (50, 700, 8, "A footnote.")]
    segments = read("pdf", pdf([page(1, first), page(2, column(50, ["what they saw. Few are left."]))]))
    assert [segment.text for segment in segments] == [
        "On the Tides of Brest",
        "The sea rises twice in every day, and those who sail from this harbour know it.",
        "A well-known rule says that one should leave on the ebb. The well-known exception is a gale, "
        "when in every port the boats stay at home.",
        "A footnote.",
        "Tables give the height of water for each hour of the year. They go back to the monks, who "
        "wrote down what they saw. Few are left.",
    ]


def test_a_sentence_has_its_own_page(read, pdf):
    content = pdf([column(50, RIGHT[1:]), column(50, ["what they saw. Few are left."])])
    assert [segment.place["page"] for segment in read("pdf", content, "sentence")] == [1, 1, 2]


def test_wide_pages_with_few_words_are_slides(read, pdf):
    slides = [
        [(50, 200, 30, "Tides"), (50, 260, 18, "Ana Lima")],
        [(50, 60, 30, "Causes"), (50, 150, 18, "- The moon pulls"), (72, 172, 18, "on the sea")],
        [(50, 60, 30, "Causes"), (50, 150, 18, "- The sun"), (400, 300, 9, "Orbit")],
    ]
    content = pdf([[*slide, (50, 580, 9, "Harbour school")] for slide in slides], (800, 600))
    assert [(s.place["slide"], s.place["region"], s.text) for s in read("pdf", content)] == [
        *((1, "front matter", "Tides"), (1, "front matter", "Ana Lima")),
        *((2, "heading", "Causes"), (2, "bullet", "The moon pulls on the sea")),
        *((3, "heading", "Causes"), (3, "bullet", "The sun"), (3, "diagram", "Orbit")),
    ]
    assert "slide" not in read("pdf-paper", content)[0].place


def test_asking_for_slides_makes_any_pdf_a_deck(read):
    assert [segment.place["slide"] for segment in read("pdf", method="slide")] == [1, 2]


def test_a_scan_says_so(read, pdf):
    with pytest.raises(InputError, match="scanned"):
        read("pdf", pdf([[], []]))


def test_pages_without_text_are_named(pdf):
    assert "no text: 2." in reader.read(pdf([column(50, LEFT), []]))[0].warnings[0]


def test_an_encrypted_pdf_says_so(read, pdf):
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>/ID[(a)(a)]"
    with pytest.raises(InputError, match="encrypted"):
        read("pdf", pdf([column(50, LEFT)], trailer=lock))


def test_a_cut_off_pdf_says_so(read, samples):
    with pytest.raises(InputError, match="damaged"):
        read("pdf", samples["pdf"][:60])
