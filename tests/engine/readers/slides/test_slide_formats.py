import base64
import io

from alignment_engine.readers.documents import read_documents
from tests.engine.readers.conftest import build_odf


def regions(segments):
    return [(segment.place["slide"], segment.place["region"], segment.text) for segment in segments]


def test_pptx_follows_the_decks_order_into_groups_and_tables(read):
    assert regions(read("pptx")) == [
        *((1, "front matter", "Tides"), (1, "front matter", "Ana Lima")),
        *((2, "outline", "Agenda"), (2, "outline", "Why")),
        *((3, "heading", "Causes"), (3, "bullet", "The moon"), (3, "bullet", "The sun")),
        *((3, "diagram", "Orbit"), (3, "diagram", "Port | Height")),
    ]


def test_odp_counts_empty_slides_and_leaves_out_notes_and_footers(read):
    assert regions(read("odp")) == [
        (2, "heading", "Causes"),
        (2, "bullet", "The moon"),
        (2, "diagram", "Orbit"),
    ]


def test_markdown_with_rules_between_short_parts_is_a_deck(read, samples):
    assert regions(read("markdown", samples["markdown-slides"])) == [
        *((1, "front matter", "Tides"), (1, "front matter", "Ana Lima")),
        *((2, "outline", "Outline"), (2, "outline", "Causes")),
        *((3, "heading", "Causes"), (3, "bullet", "The moon"), (3, "bullet", "The sun")),
        (3, "diagram", "Orbit of the moon"),
    ]


def test_headings_over_bullets_are_slides(read):
    text = "% Tides\n\n" + "".join(f"## Part {n}\n\n- One point\n\n" for n in range(4))
    assert [segment.place["slide"] for segment in read("markdown", text, "slide")] == [1, 2, 3, 4, 5]
    assert read("markdown", text)[-1].place["slide"] == 5


def test_headings_over_sentences_are_a_paper_unless_asked(read):
    text = "".join(f"## Part {n}\n\nThe sea rises twice a day.\n\n" for n in range(5))
    assert "slide" not in read("markdown", text)[-1].place
    assert read("markdown", text, "region")[-1].place["slide"] == 5


def test_a_deck_may_declare_itself(read):
    assert regions(read("markdown", "---\nmarp: true\n---\n# Tides\n![bg left](sea.png)")) == [
        (1, "heading", "Tides")
    ]


def test_pictures_give_their_alt_text_or_a_mark():
    import pptx

    deck = pptx.Presentation()
    pixel = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")
    for alt_text in ("A map of the bay\n\nDescription automatically generated", "IMG_1.png", None):
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        if alt_text:
            shapes.add_picture(io.BytesIO(pixel), 0, 0)._element.nvPicPr.cNvPr.set("descr", alt_text)
    text = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame
    text.text = "About 10"
    exponent = text.paragraphs[0].add_run()
    exponent.text = "6"
    exponent._r.get_or_add_rPr().set("baseline", "30000")
    deck.save(buffer := io.BytesIO())
    [document] = read_documents("pptx", buffer.getvalue())
    assert [(block.place["slide"], block.text) for block in document.blocks] == [
        *((1, "A map of the bay"), (2, "[Picture]"), (4, "About 10⁶"))
    ]
    assert document.warnings[0].endswith(": 2.")


def test_odp_and_markdown_keep_slides_that_are_only_a_picture(read):
    frames = ("<draw:image/><text:desc>A buoy</text:desc>", "<draw:image/>")
    pages = "".join(f"<draw:page><draw:frame>{frame}</draw:frame></draw:page>" for frame in frames)
    assert regions(read("odp", build_odf("presentation", pages))) == [
        *((1, "front matter", "A buoy"), (2, "diagram", "[Picture]"))
    ]
    assert regions(read("markdown-slides", "# Tides\n\n---\n\n![](sea.png)"))[-1] == (
        2,
        "diagram",
        "[Picture]",
    )


def test_the_steps_of_one_slide_give_each_region_once(read, pdf):
    def slide(title, *points):
        return [(50, 60, 30, title), *((50, 150 + 40 * n, 18, f"- {p}") for n, p in enumerate(points))]

    pages = [
        slide("Causes", "The moon pulls the sea"),
        slide("Causes", "The moon pulls the sea", "Guess"),
        slide("Causes", "The moon pulls the sea", "The sun"),
        slide("Causes", "The wind"),
    ]
    found = [(s.place["slide"], s.place["page"], s.text) for s in read("pdf", pdf(pages, (800, 600)))]
    assert found == [
        *((1, 3, "Causes"), (1, 2, "Guess"), (1, 3, "The moon pulls the sea"), (1, 3, "The sun")),
        *((2, 4, "Causes"), (2, 4, "The wind")),
    ]
