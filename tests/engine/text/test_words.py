from concurrent.futures import ThreadPoolExecutor

import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_engine.errors import InputError
from alignment_engine.text import LANGUAGES, check_language, sentence_spans, term_spans, terms, words
from alignment_engine.text.languages import LANGUAGES_WITH_RULES, function_words

MIXED = st.text(st.characters() | st.sampled_from("ab .'\n1雨でタวเั́"), max_size=60)


def test_function_words_go_and_content_words_stay():
    assert terms("The research results aren't on fire, and it's Ana's") == [
        "research",
        "result",
        "fire",
        "ana",
    ]


@pytest.mark.parametrize("typed", ["CAFÉ FILES", "cafe\u0301 ﬁles", "ｃａｆé fi\u00adles"])
def test_every_way_to_type_a_word_gives_one_term(typed):
    assert terms(typed) == terms("café files")


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "die Straßen", "STRASSE"),
        ("fr", "l’école", "les écoles"),
        ("es", "los gatos", "gato"),
        ("ru", "в городах", "город"),
        ("tr", "İSTANBUL'da", "istanbul"),
        ("el", "ο δρόμος", "ΔΡΟΜΟΣ"),
        ("hi", "किताबें हैं", "किताब"),
        ("ar", "في الكِتَاب", "الكتاب"),
        ("he", "של הַבַּיִת", "ובבית"),
    ],
)
def test_forms_of_a_word_share_a_term(language, one, other):
    assert terms(one, language) == terms(other, language)
    assert len(terms(one, language)) == 1


@pytest.mark.parametrize("language", ["en", "zh", "ja", "th"])
@pytest.mark.parametrize(
    ("word", "sentence"),
    [
        ("首都", "北京是中国的首都。"),
        ("雨", "雨です。"),
        ("タワー", "東京タワーへ"),
        ("อากาศ", "วันนี้อากาศดีมาก"),
    ],
)
def test_unspaced_scripts_give_terms_in_any_language(language, word, sentence):
    assert set() < set(terms(word, language)) <= set(terms(sentence, language))


def test_words_are_counted_without_spaces_too():
    assert words("It's 3.5 km, 北京天气") == ["It's", "3.5", "km", "北京", "天气"]


def test_every_snowball_language_is_offered_with_function_words():
    assert {name for name in Stemmer.algorithms() if "porter" not in name} <= {
        n.lower() for n in LANGUAGES.values()
    }
    assert {code for code in LANGUAGES if len(function_words(code)) >= 25} == set(LANGUAGES_WITH_RULES)


def test_languages_go_by_code_region_or_name():
    assert {check_language(name) for name in ("de", "DE", "de_AT", "German")} == {"de"}
    with pytest.raises(InputError, match="'klingon'"):
        check_language("klingon")


def test_a_language_with_no_stemmer_keeps_its_words_whole():
    assert {check_language(name) for name in ("ko", "ko-KR", "Korean")} == {"ko"}
    assert terms("비가 많이 왔다.", "ko") == ["비가", "많이", "왔다"]
    assert terms("The Rivers", "sw") == ["the", "rivers"]


def test_every_language_can_be_cut_into_sentences():
    assert all(sentence_spans("Rain fell all night! Rivers rose.", code) for code in LANGUAGES)


def test_spans_count_code_points():
    assert term_spans("😀 Hi.\r\nBye.") == [(2, 4, "hi"), (7, 10, "bye")]


def test_threads_get_the_same_terms():
    texts = [f"walking{n}ers running{n}ly" for n in range(2000)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(terms, texts)) == [[term for *_, term in term_spans(text)] for text in texts]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["😀 Dr. Lee paid 3.50 for it.", "Why?"]),
        ("en", ["雨です。", "晴れです。"]),
        ("en", ["Okoro et al. [2] use Eq. (7) in Fig. 3.", "It left at 6 a.m. Friday.", "So did we."]),
        ("en", ["‘Where’s the boat?’ he asked.", "Nobody knew."]),
        ("en", ["The quay flooded.[3]", "It dried.¹²", "Boats left."]),
        ("en", ["the quay flooded .", "it dried.", "boats left"]),
        ("de", ["Der Hafen ist aus dem 18. Jahrhundert.", "Er wuchs."]),
        ("fr", ["M. Caron est parti.", "Il pleut."]),
        ("fi", ["Hän tuli 3. päivänä.", "Satoi."]),
        ("ja", ["雨です。", "晴れです。"]),
        ("hi", ["यह घर है।", "वह बड़ा है।"]),
        ("ar", ["كيف حالك؟", "أنا بخير."]),
        ("he", ["זה בית.", "הוא גדול."]),
        ("th", ["วันนี้อากาศดีมาก", "ฉันจะไปโรงเรียน"]),
    ],
)
def test_sentences(language, sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text, language)] == sentences


@pytest.mark.parametrize("space", ["\u00a0", "\u2009", "\u3000"])
def test_any_kind_of_space_may_precede_a_full_stop(space):
    assert sentence_spans(f"We took plan B{space}. It worked.") == sentence_spans(
        "We took plan B . It worked."
    )


def test_a_long_paragraph_has_all_its_sentences():
    assert len(sentence_spans("The tide came in late. " * 2000)) == 2000


@settings(derandomize=True, deadline=None, max_examples=200)
@given(MIXED, st.sampled_from(sorted(LANGUAGES)))
def test_the_cached_terms_are_those_of_the_spans(text, language):
    assert terms(text, language) == [term for *_, term in term_spans(text, language)]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(MIXED, st.sampled_from(sorted(LANGUAGES)))
def test_sentences_lose_and_repeat_nothing(text, language):
    found = "".join(text[start:end] for start, end in sentence_spans(text, language))
    assert "".join(found.split()) == "".join(text.split())
