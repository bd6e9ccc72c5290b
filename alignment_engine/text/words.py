"""Normalise, fold case, split into words, drop function words and stem."""

import unicodedata

import regex
import Stemmer

from alignment_engine.errors import InputError

LANGUAGES = {"en": "English", "de": "German"}

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’]\p{L}+)*")
_FUNCTION_WORDS = {
    "en": "a an the and or but if of at by for with to from in on as is are was were be been it this that "
    "he she they we you i his her their our your its not no do does did have has had will would",
    "de": "der die das den dem des ein eine einen einem einer und oder aber in im an auf zu von mit für "
    "ist sind war es er sie wir ich nicht sich auch als wie dass",
}


def check_language(language: str) -> str:
    """The supported code that `language` names."""
    if language not in LANGUAGES:
        raise InputError(f"Unknown language {language!r}. Choose one of: {', '.join(LANGUAGES)}.")
    return language


def term_spans(text: str, language: str = "en") -> list[tuple[int, int, str]]:
    """Each term with its start and end in `text`, in code points."""
    stemmer = Stemmer.Stemmer(check_language(language))
    dropped = set(_FUNCTION_WORDS[language].split())
    found = ((m.span(), unicodedata.normalize("NFKC", m[0]).casefold()) for m in _WORD.finditer(text))
    return [(*span, stemmer.stemWord(word)) for span, word in found if word not in dropped]


def terms(text: str, language: str = "en") -> list[str]:
    """The stemmed content words of `text`, in order."""
    return [term for _, _, term in term_spans(text, language)]
