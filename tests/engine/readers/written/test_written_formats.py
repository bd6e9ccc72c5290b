import textwrap

import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.written import docx, plain, sgml, tei

PROSE = [
    "The sea rises twice a day, because the moon pulls on the water more than on the rock. " * 2
    + "So it is.",
    "Sailors in Brest have kept tables of it for centuries, and they trust them more than the radio.",
    "A spring tide comes at full moon, when the sun adds its own pull to that of the moon in the sky.",
]


def test_plain_text_is_unwrapped(texts):
    assert texts("text") == [
        "Tides",
        "The sea rises twice a day, because the moon pulls on the water more than on the rock. "
        "Sailors have kept well-known tables of it for centuries.",
        "- Spring tides come at full moon, when the sun adds its own pull.",
        "- Neap tides are weak.",
    ]


@pytest.mark.parametrize("width", [40, 60, 72, 1000])
@pytest.mark.parametrize(("indent", "gap"), [("", "\n\n"), ("    ", "\n"), ("\t", "\n")])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_paragraphs_are_the_same_however_they_are_wrapped(texts, width, indent, gap, ending):
    text = gap.join(textwrap.fill(paragraph, width, initial_indent=indent) for paragraph in PROSE)
    assert texts("text", text.replace("\n", ending)) == PROSE


@pytest.mark.parametrize(
    "lines",
    [
        ["The ferry left.", "Nobody saw it go.", "It rained."],
        ["Storm closes the port of Brest for the third time this winter", "The ferry stayed in."],
        ["Flood at the quay", "Ferry is late again", "Storm closes the port"],
        [
            "the ferry is late again",
            "rain",
            "we waited on the quay for three hours",
            "no news",
            "gulls",
            "cold tea",
        ],
    ],
)
def test_lines_that_stand_alone_stay_apart(texts, lines):
    assert texts("text", "\n".join(lines)) == lines


def test_a_long_file_keeps_its_paragraphs_and_offsets(read):
    text = "\n\n".join([textwrap.fill(paragraph, 60) for paragraph in PROSE] * 1200)
    segments = read("text", text)
    assert [segment.text for segment in segments] == PROSE * 1200
    assert text[segments[-1].place["start"] :] == textwrap.fill(PROSE[-1], 60)


def test_wrapped_japanese_gains_no_spaces(texts):
    assert texts("text", "今日は朝から雨が降って\nいましたが午後には晴れ\nました。") == [
        "今日は朝から雨が降っていましたが午後には晴れました。"
    ]


def test_prose_with_colons_is_not_a_transcript():
    text = "Note: bring boots.\n\nWarning: mud.\n\nNote: the tide turns at six.\n\nBrest: a port."
    assert plain.read(text)[0].kind == "written"


def test_markdown_loses_its_markup(texts):
    assert texts("markdown") == [
        *(
            "Tides",
            "Causes",
            "The moon pulls on the sea. So does the sun & more.",
            "Spring tides",
            "are strong",
        ),
        *("Port | Height", "Brest | 7 m", "Newton showed why."),
    ]


def test_html_gives_only_the_pages_own_text(texts):
    assert texts("html") == [
        *("Tides", "The café floods. It opens if depth < 2.", "One line", "Another", "Spring", "Neap"),
        "Port | Height",
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<p>R&D at AT&T. &# more</p>", "R&D at AT&T. &# more"),
        ("<p>If a<b then stop.</p>", "If a<b then stop."),
        ("<p title='a<b'\n>Rain<br/>fell", "Rain fell"),
        ("<![if !IE]><p>Rain<!-- <p>No --> fell<![endif]><![odd]>", "Rain fell"),
        ("<script>a = '</p>No'</script><script/><p>Rain<textarea><p>No</textarea>", "Rain"),
        ("<p><![CDATA[Rain <b>fell</b>]]></p>", "Rain fell"),
    ],
)
@pytest.mark.parametrize("name", ["html", "sgml"])
def test_markup_is_told_from_text(texts, name, source, text):
    assert " ".join(texts(name, source)) == text


def test_a_character_number_of_thousands_of_digits_keeps_the_text_around_it(texts):
    assert texts("html", f"<p>Rain &#{'9' * 5000};<p>Sun")[-1] == "Sun"


def test_html_with_a_main_part_gives_only_that(texts):
    assert texts("html", "<div>Sign in</div><main><p>Tides</main><div>Share</div>") == ["Tides"]


@pytest.mark.parametrize(
    ("name", "sentence", "source"),
    [
        ("html", "The café floods.", "The <b>caf&eacute;</b> floods."),
        ("markdown", "So does the sun & more.", "So\ndoes the sun &amp; more."),
        ("sgml", "Nobody was hurt.", "Nobody was hurt."),
        ("transcript", "The bar is too shallow before then.", "The bar is\ntoo shallow before then."),
    ],
)
def test_a_sentences_offsets_are_into_the_source(read, samples, name, sentence, source):
    (place,) = (segment.place for segment in read(name, method="sentence") if segment.text == sentence)
    assert samples[name][place["start"] : place["end"]] == source


def test_sgml_holds_many_documents_with_unclosed_tags(samples, texts):
    found = [(document.name, document.kind) for document in sgml.read(samples["sgml"])]
    assert found == [("NEWS-1", "written"), ("NEWS-2", "written"), ("TALK-1", "speech")]
    assert texts("sgml") == [
        *("Flood at the quay", "The sea rose over the quay at Brest on Monday, said Smith & Sons."),
        *("Nobody was hurt.", "Boats stayed in.", "The ferry ran.", "uh Good evening.", "Hello."),
    ]


def test_xml_of_no_known_kind_gives_each_elements_text(texts):
    assert texts("sgml", "<log><entry>High <b>water</b></entry><entry>Low</entry></log>") == [
        "High water",
        "Low",
    ]


def test_tei_gives_the_edited_text_with_pages(read):
    assert [(segment.text, segment.place["page"]) for segment in read("tei")] == [
        *(("Tides", 7), ("The sea rises by the harbour café.", 7), ("A note.", 7)),
        *(("Grey water grey sky", 8), ("It falls.", 8)),
    ]


def test_a_tei_corpus_names_its_documents():
    members = "".join(f'<TEI xml:id="{name}"><text><p>Hi</p></text></TEI>' for name in "ab")
    assert [document.name for document in tei.read(f"<teiCorpus>{members}</teiCorpus>")] == ["a", "b"]


def test_xml_never_reads_another_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    text = f'<!DOCTYPE TEI [<!ENTITY other SYSTEM "{other.as_uri()}">]><TEI><text><p>&other;</p></text></TEI>'
    with pytest.raises(InputError, match="other"):
        tei.read(text)


def test_docx_has_insertions_boxes_and_tables(texts):
    assert texts("docx") == ["Tides", "The sea rises.", "In a box", "Port | Height"]


def test_an_interview_in_a_word_processor_is_speech():
    document = docx.prose_or_transcript(["Ana: When?", "Ben: At noon.", "Ana: Good."])
    assert [block.place["speaker"] for block in document.blocks] == ["Ana", "Ben", "Ana"]


def test_odt_has_notes_lists_and_tables(texts):
    assert texts("odt") == ["Tides", "The sea rises.", "A note.", "Neap", "Port | Height"]
