import io
import textwrap
from email.message import EmailMessage

import pytest

from alignment_engine.errors import InputError
from alignment_engine.readers.documents import read_documents
from alignment_engine.readers.files import read_source
from alignment_engine.readers.options import ReadOptions
from alignment_engine.readers.sources import Source
from alignment_engine.readers.written import docx, plain, sgml, tei
from tests.engine.readers.file_bytes import zipped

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


def links(*titles):
    return "<ul>" + "".join(f'<li><a href="/{len(t)}">{t}</a></li>' for t in titles) + "</ul>"


NEWS_PAGE = (
    f'<html><body><div id="menu">{links("Weather", "Tides", "Subscribe")}</div><h1>High water</h1>'
    f'<div class="article-body"><p>{PROSE[0]}</p><div class="advertisement">Buy boots</div>'
    f"<h2>Old tables</h2><p>{PROSE[1]}</p><p>{PROSE[2]}</p></div>"
    f'<div class="related">{links("Nine ways to dry your boots before the next storm comes in")}</div>'
    f'<div id="comments"><p>I have lived by this harbour for years and never saw such a thing.</p></div>'
    "</body></html>"
)


def test_a_news_page_gives_its_article_and_says_what_it_left_out():
    [document] = read_documents("html", NEWS_PAGE)
    assert [block.text for block in document.blocks] == ["High water", PROSE[0], "Old tables", *PROSE[1:]]
    assert document.warnings[0].startswith("6 of 11 paragraphs")
    [whole] = read_documents("html", NEWS_PAGE, whole_page=True)
    assert (len(whole.blocks), whole.warnings) == (11, [])


def test_a_list_that_goes_on_from_the_text_is_kept(texts):
    points = ["The quay is closed.", "No boat sails."]
    page = f"<html><body><div><p>{PROSE[0]}</p><ul>{''.join(f'<li>{p}</li>' for p in points)}</ul></div>"
    assert texts("html", page) == [PROSE[0], *points]


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64", "8bit"])
def test_mhtml_is_read_as_the_page_inside_it(transfer):
    message = EmailMessage()
    message.set_content(NEWS_PAGE.replace("High", "Très high"), "html", "cp1252", transfer)
    message.add_related(b"GIF89a", "image", "gif")
    reading = read_source(Source("saved", message.as_bytes()), ReadOptions())
    assert [segment.text for segment in reading.segments][:2] == ["Très high water", PROSE[0]]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("html", "<p>It holds 10<sup>-6</sup> on the 2<sup>nd</sup> day.<sup><a href='#n'>1</a></sup>"),
        ("markdown", "It holds 10<sup>-6</sup> on the 2<sup>nd</sup> day."),
        ("sgml", "<para>It holds 10<sup>-6</sup> on the <ord>2<sup>nd</sup></ord> day.</para>"),
        ("tei", '<TEI><text><p>It holds 10<hi rend="sup">-6</hi> on the 2nd day.</p></text></TEI>'),
    ],
)
def test_a_superscript_keeps_its_value(texts, name, source):
    assert texts(name, source) == ["It holds 10⁻⁶ on the 2nd day."]


def test_a_word_processors_superscript_keeps_its_value(texts):
    import docx as python_docx

    document = python_docx.Document()
    document.add_paragraph("About 2").add_run("k").font.superscript = True
    document.save(buffer := io.BytesIO())
    assert texts("docx", buffer.getvalue()) == ["About 2^k"]
    style = '<style name="T"><text-properties text-position="super 58%"/></style>'
    body = '<body><p>About 10<span style-name="T">6</span></p></body>'
    content = f"<odt><automatic-styles>{style}</automatic-styles>{body}</odt>"
    assert texts("odt", zipped({"content.xml": content})) == ["About 10⁶"]


def test_jats_keeps_sentences_whole_and_reads_floats_after_them(texts):
    assert texts("jats") == [
        *("Tides of Brest", "We timed the tides."),
        *("Results", "The bay holds 10⁶ m³ (Okoro, 2019) at high water.", "The bay.", "Port | Height"),
    ]


def test_tmx_gives_a_document_for_each_language(samples):
    found = [[block.text for block in document.blocks] for document in read_documents("tmx", samples["tmx"])]
    assert found == [["The sea rises.", "It falls."], ["Die See steigt.", "Sie fällt."]]


def test_xml_under_any_name_is_not_stored_as_markup():
    source = Source("a.xlf", b'<?xml version="1.0"?><unit><source>The <g>sea</g> rises.</source></unit>')
    assert [segment.text for segment in read_source(source, ReadOptions()).segments] == ["The sea rises."]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("% draft\n\\documentclass{article}\nTides", "LaTeX"),
        ("[Script Info]\nTitle: Tides", "SubStation"),
        ("1\tThe sea, at six, rises.\n2\tIt falls.\n3\tIt rises.", "--no-header"),
    ],
)
def test_text_that_would_be_stored_with_its_markup_is_refused(text, advice):
    source = Source("a.txt", text.encode())
    with pytest.raises(InputError, match=advice):
        read_source(source, ReadOptions())
    assert read_source(source, ReadOptions(format="text")).segments


def test_a_table_with_no_header_may_have_bare_quotes_and_longer_rows():
    text = '1\t"Go, he said.\n2\tIt falls, slowly.\n3\tIt rises.\tsource'
    reading = read_source(Source("a.csv", text.encode()), ReadOptions(header=False, columns={"text": "2"}))
    assert [segment.text for segment in reading.segments] == [
        '"Go, he said.',
        "It falls, slowly.",
        "It rises.",
    ]
