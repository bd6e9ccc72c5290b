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
