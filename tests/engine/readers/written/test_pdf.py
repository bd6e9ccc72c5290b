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


FULL = [
    "The keeper of the light wrote down",
    "the height of each tide in a book,",
    "and in stormy weather he noted the",
]
REST = ["force of the wind as well, so that", "we can compare the two records and", "see how far they agree."]
WHOLE = " ".join(FULL + REST)
CELLS = [("Harbour", "High", "Low"), ("north quay", "7.1", "1.2"), ("south quay", "6.4", "0.9")]


def at(x, y, lines, size=10):
    return [(x, y + 12 * n, size, text) for n, text in enumerate(lines)]


@pytest.mark.parametrize(
    ("between", "own_segments"),
    [
        ([(290, 745, 10, "88"), *at(200, 765, ["Proceedings of the Tide Workshop", "Brest, 2020"], 8)], 0),
        (at(50, 750, ["Copyright 2020 by the Tide Society"]), 0),
        (at(50, 750, ["This work was paid for by the port"]), 1),
        (
            [
                *(
                    (50 + 90 * x, 735 + 12 * y, 10, c)
                    for y, row in enumerate(CELLS)
                    for x, c in enumerate(row)
                ),
                (50, 785, 10, "Table 2: Heights in metres"),
            ],
            2,
        ),
        ([(60 + 40 * n, 740, 10, f"0.{n}") for n in range(4)], 1),
    ],
    ids=["page number", "copyright", "note", "table", "axis"],
)
def test_nothing_at_the_foot_of_a_column_enters_a_sentence(texts, pdf, between, own_segments):
    found = texts("pdf", pdf([[*at(50, 690, FULL), *between], at(50, 100, REST)]))
    assert (found[0], len(found)) == (WHOLE, 1 + own_segments)


@pytest.mark.parametrize(("x", "step"), [(25, 1), (280, 1), (25, 5)])
def test_line_numbers_are_left_out(texts, pdf, x, step):
    lines = at(50, 100, (FULL + REST) * 4)
    numbers = [(x, y, 8, str(n)) for n, (_, y, _, _) in enumerate(lines, 1) if n % step == 0]
    drawn = sorted([*numbers, *lines], key=lambda line: (line[1], line[0]))
    assert texts("pdf", pdf([drawn])) == [WHOLE] * 4


def test_a_table_keeps_the_numbers_of_its_rows(texts, pdf):
    rows = [(x, 200 + 12 * n, 10, t) for n in range(1, 7) for x, t in ((60, str(n)), (120, "spring tide"))]
    assert "6 spring tide" in " ".join(texts("pdf", pdf([[*at(50, 100, FULL + REST), *rows]])))


def test_an_exponent_is_raised_and_a_footnote_mark_left_out(texts, pdf):
    line = [(50, 100, 10, "It held 10"), (110, 96, 7, "6"), (120, 100, 10, "litres."), (162, 96, 7, "2")]
    content = pdf([[*line, (172, 100, 10, "It broke.")]])
    assert texts("pdf", content, "sentence") == ["It held 10⁶ litres.", "It broke."]


def test_an_accent_that_is_drawn_apart_joins_its_letter(texts, pdf):
    # In the font's standard encoding, \310 is a diaeresis and \302 an acute accent.
    content = pdf([[(50, 100, 10, "Koln and Re"), (56, 100, 10, r"\310"), (110, 100, 10, r"\302")]])
    assert texts("pdf", content) == ["Köln and Ré"]


@pytest.mark.parametrize(("rotate", "box"), [(0, [0.1, 0.24, 0.44, 0.255]), (90, [0.745, 0.1, 0.76, 0.44])])
def test_a_segment_has_its_box_on_the_page_as_shown(read, pdf, rotate, box):
    [segment] = read("pdf-paper", pdf([at(60, 200, FULL[:1])], rotate=rotate))
    assert segment.place["box"] == pytest.approx(box, abs=0.005)


def test_a_sentence_has_the_box_of_its_own_lines(read, pdf):
    lines = ["The tide came in. The keeper wrote", "down its height in a book, and the", "wind too."]
    first, second = (s.place["box"] for s in read("pdf", pdf([at(50, 100, lines)]), "sentence"))
    assert second[:3] == first[:3] and second[3] == pytest.approx(first[3] + 24 / 800)


def test_a_list_of_contents_keeps_its_numbers(texts, pdf):
    contents = at(50, 100, [f"{n} The tides of the northern harbours" for n in range(1, 6)])
    assert "3 The tides" in " ".join(texts("pdf", pdf([contents, *[at(50, 100, FULL + REST)] * 5])))


def test_a_short_last_word_on_the_next_page_ends_its_sentence(texts, pdf):
    assert texts("pdf", pdf([at(50, 690, FULL), at(50, 100, ["sea."])])) == [" ".join([*FULL, "sea."])]
