import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.models import Segment
from annotation.pages.corpora import documents as pages
from annotation.services.corpora import search
from tests.cast import Person, make_corpus

TEXTS = [
    "ÉCOLE fermée",
    "Die Straße ist ÜBERFLUTET",
    "ШТОРМ затопил гавань",
    "ΟΔΟΣ",
    "İSTANBUL",
    unicodedata.normalize("NFD", "Café opens"),
    "العاصفة Storm أغرقت الميناء",
    "雨です。",
    "100% (a+b)* \\ <script>_",
    "😀 Hi.\r\nBye.",
    "the ﬁrst mayor’s wall",
]


def found(person, corpus="storm", **query):
    rows = person.get(f"corpora/{corpus}/segments", **query).json()["results"]
    return [row["segment_id"] for row in rows]


def test_search_ignores_case_in_every_script_and_takes_signs_as_text(db):
    person = Person("rea", make_corpus("world", {("d", ""): TEXTS}), "researcher")
    queries = ["école", "STRASSE überflutet", "шторм", "οδος", "istanbul", "CAFÉ", "الميناء", "雨"]
    queries += ["% (A+B)* \\ _", '"hi. bye"', "FIRST mayor's"]
    for number, q in enumerate(queries, 1):
        assert found(person, "world", q=q) == [f"d:{number}"], q
    assert found(person, "world", q=".*") == []
    assert person.get("corpora/world/segments", q="hi").json()["results"][0]["matches"] == [[2, 4]]
    assert 'dir="rtl"' in person.page("/corpora/world/documents?q=storm").text
    page = person.page("/corpora/world/documents?q=script").text
    assert "&lt;<mark>script</mark>&gt;" in page


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.text(
        st.characters(categories=["Lu", "Ll", "Nd", "Sm", "Ps"], max_codepoint=0x52F), min_size=1, max_size=8
    )
)
def test_a_word_finds_itself_in_any_case(word):
    for q in (word, word.upper(), word.lower()):
        assert search.matches(f" {word} ", q) == [(1, len(word) + 1)]


def test_all_words_must_occur_and_a_phrase_in_order(researcher):
    assert found(researcher, q="sailors harbour") == ["herald:2"]
    assert found(researcher, q='"wall sea"') == []
    assert found(researcher, q='"SEA wall"') == ["herald:3", "post:3"]
    assert found(researcher, q="radio:2") == ["radio:2"]


def test_group_and_modality_narrow_both_lists(corpus, researcher):
    corpus.documents.filter(name="post").update(group="later")
    assert found(researcher, q="sailors", modality="speech") == ["radio:2"]
    assert found(researcher, q="sailors", group="later") == ["post:2"]
    listed = researcher.get("corpora/storm/documents", modality="written", q="HER").json()["results"]
    assert [(row["name"], row["segment_count"]) for row in listed] == [("herald", 4)]


def test_replaced_segments_are_found_only_by_their_id(corpus, researcher):
    corpus.segments.filter(key="post:2").update(state=Segment.State.REPLACED)
    assert found(researcher, q="sailors") == ["herald:2", "radio:2"]
    assert "post:2" not in found(researcher)
    assert found(researcher, q="post:2") == ["post:2"]


def test_a_document_pages_in_reading_order(corpus, researcher):
    document = corpus.documents.get(name="herald")
    corpus.segments.filter(key="herald:1").update(position=9)
    seen, after = [], 0
    while after is not None:
        page = researcher.get(f"documents/{document.pk}/segments", limit=1, after=after).json()
        seen += [row["segment_id"] for row in page["results"]]
        after = page["next"]
    assert seen == ["herald:2", "herald:3", "herald:4", "herald:1"]


def test_the_pages_link_on_until_all_is_shown(corpus, researcher, monkeypatch):
    monkeypatch.setattr(pages, "_PAGE_SIZE", 2)
    monkeypatch.setattr(pages, "SEGMENTS_PER_PAGE", 3)

    def walk(path, query):
        seen = []
        while query is not None:
            page = researcher.page(path + query).text
            seen += re.findall(r"<bdi>(\w+:\d)</bdi>", page)
            link = re.search(r'rel="next" href="(.*?)"', page)
            query = link and link[1].replace("&amp;", "&")
        return seen

    assert walk("/corpora/storm/documents", "?q=sailors") == ["herald:2", "post:2", "radio:2"]
    assert walk(f"/documents/{corpus.documents.get(name='post').pk}", "") == [
        f"post:{i}" for i in (1, 2, 3, 4)
    ]


def test_a_document_shows_places_metadata_and_the_chosen_segment(corpus, researcher):
    segment = corpus.segments.get(key="radio:2")
    segment.place, segment.metadata = {"speaker": "Host", "start_time": 75}, {"items": "four"}
    segment.save()
    page = researcher.page(f"/documents/{segment.document_id}?segment=radio:2&q=CREWS").text
    for part in ("Host · 1:15", ">four</dd>", 'id="chosen"', "<mark>crews</mark>"):
        assert part in page


def test_a_long_text_is_cut_around_its_match(db):
    person = Person(
        "rea", make_corpus("long", {("d", ""): ["x " * 5000 + "needle" + " y" * 5000]}), "researcher"
    )
    page = person.page("/corpora/long/documents?q=needle").text
    assert "<mark>needle</mark>" in page and page.count("x ") < 200


@pytest.mark.parametrize("path", ["corpora/storm/documents", "documents/{pk}"])
def test_annotators_and_outsiders_cannot_browse(corpus, ann, outsider, path):
    path = path.format(pk=corpus.documents.first().pk)
    for person, status in ((ann, 403), (outsider, 404)):
        assert person.get(path).status_code == person.page(f"/{path}").status_code == status
