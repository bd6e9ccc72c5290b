"""The languages that text can be in, and each one's spelling rules, function words and stemmer."""

import threading
import tomllib
import unicodedata
from collections.abc import Callable
from functools import cache
from importlib.resources import files

import regex
import Stemmer

from alignment_engine.errors import InputError

# Where Snowball has a stemmer, its name is the language's.
LANGUAGES_WITH_RULES = {
    "en": "English",
    "ar": "Arabic",
    "hy": "Armenian",
    "eu": "Basque",
    "ca": "Catalan",
    "zh": "Chinese",
    "cs": "Czech",
    "da": "Danish",
    "nl": "Dutch",
    "eo": "Esperanto",
    "et": "Estonian",
    "fi": "Finnish",
    "fr": "French",
    "de": "German",
    "el": "Greek",
    "he": "Hebrew",
    "hi": "Hindi",
    "hu": "Hungarian",
    "id": "Indonesian",
    "ga": "Irish",
    "it": "Italian",
    "ja": "Japanese",
    "lt": "Lithuanian",
    "ne": "Nepali",
    "no": "Norwegian",
    "fa": "Persian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "sr": "Serbian",
    "st": "Sesotho",
    "es": "Spanish",
    "sv": "Swedish",
    "ta": "Tamil",
    "th": "Thai",
    "tr": "Turkish",
    "yi": "Yiddish",
}


@cache
def _read_table(name: str) -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


LANGUAGES = LANGUAGES_WITH_RULES | _read_table("other_languages.toml") | {"und": "Other"}

_CODES = {name.lower(): code for code, name in LANGUAGES.items()} | {"nb": "no", "nn": "no", "iw": "he"}
# ISO 639-2 and 639-3 spell these languages in three letters. Any other such code stands for itself.
_THREE_LETTER_CODES = dict(
    pair.split("=")
    for pair in (  # noqa: SIM905
        "eng=en ara=ar arb=ar hye=hy arm=hy eus=eu baq=eu cat=ca zho=zh chi=zh cmn=zh ces=cs cze=cs dan=da "
        "nld=nl dut=nl epo=eo est=et fin=fi fra=fr fre=fr deu=de ger=de ell=el gre=el heb=he hin=hi hun=hu "
        "ind=id gle=ga ita=it jpn=ja kor=ko lit=lt nep=ne nor=no nob=no nno=no fas=fa per=fa pes=fa pol=pl "
        "por=pt ron=ro rum=ro rus=ru srp=sr sot=st spa=es swe=sv tam=ta tha=th tur=tr urd=ur yid=yi"
    ).split()
)
_RIGHT_TO_LEFT = {"ar", "ckb", "dv", "fa", "he", "ps", "ur", "yi"}
_IN_EITHER_DIRECTION = {"az", "ha", "kk", "ks", "ku", "ms", "pa", "sd", "ug", "uz"}
_SPELLINGS = str.maketrans("’ʼ״׳şţ", "''\"'șț")
# Invisible joiners, and the vowel points that Hebrew and Arabic writers add or leave out at will.
_OPTIONAL_MARKS = regex.compile(r"[\p{Cf}\p{Variation_Selector}\u0640\u064b-\u065f\u0670\u0591-\u05c7]")
_DIGIT = regex.compile(r"\p{Nd}")
_HEBREW_PREFIXES = regex.compile(r"^[והבלמשכ]+(?=...)")


def check_language(language: str) -> str:
    """The supported code that `language` names: `de`, `DE`, `de-AT` and `German` all give `de`."""
    if language in LANGUAGES:
        return language
    name = str(language).strip().lower().replace("_", "-").partition("-")[0]
    code = _CODES.get(name) or _THREE_LETTER_CODES.get(name, name)
    if code not in LANGUAGES and not regex.fullmatch("[a-z]{3}", code):
        raise InputError(
            f"Unknown language {language!r}. Give its ISO code or English name, as in ko or Korean. "
            "For a language with no code, give und: it keeps every word as it is."
        )
    return code


def language_name(language: str) -> str:
    return LANGUAGES.get(language, language)


def direction_of(language: str) -> str:
    """Either "ltr" or "rtl", or empty where the language's code does not tell its script."""
    if language in _RIGHT_TO_LEFT:
        return "rtl"
    return "ltr" if len(language) == 2 and language not in _IN_EITHER_DIRECTION else ""


def fold(word: str, language: str) -> str:
    """The one spelling under which all the ways to type `word` are counted."""
    if language == "tr":
        dotted = unicodedata.normalize("NFKC", word).replace("I", "ı").replace("İ", "i")
        return _OPTIONAL_MARKS.sub("", dotted.casefold()).replace("’", "'")
    if word.isascii():
        return word.lower()
    word = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word).casefold())
    word = _OPTIONAL_MARKS.sub("", word).translate(_SPELLINGS)
    if language == "fa":
        word = word.replace("ي", "ی").replace("ك", "ک")
    return _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], digit[0])), word)


@cache
def function_words(language: str) -> frozenset[str]:
    """The folded words that carry grammar and no topic."""
    lists = _read_table("function_words.toml")
    return frozenset(fold(word, language) for word in lists.get(language, "").split())


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """A thread-safe function from a folded word to its stem."""
    if language == "he":
        # A prefix looks like a first letter. Dropping both gives a word one stem with or without prefixes.
        return lambda word: _HEBREW_PREFIXES.sub("", word)
    name = language_name(language).lower()
    if name not in Stemmer.algorithms():
        return str
    snowball, lock = Stemmer.Stemmer(name, 0), threading.Lock()

    def stem(word: str) -> str:
        with lock:
            return snowball.stemWord(word) or word

    return stem
