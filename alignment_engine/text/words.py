"""Split into words, normalise, fold case, drop function words and stem."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import chain

import regex

from alignment_engine.text import unspaced
from alignment_engine.text.languages import check_language, fold, function_words, stemmer

_MAX_CACHED_CHUNKS = 300_000
_MAX_CACHED_CHUNK_LENGTH = 40
_ENGLISH_CLITIC = re.compile(r"'(?:s|ll|re|ve|d|m)$")


@cache
def _word_pattern(language: str) -> regex.Pattern[str]:
    letter = rf"[[\p{{L}}\p{{N}}]--{unspaced.LETTER}]"
    inside = rf"[{letter}\p{{M}}\u00ad\u200c\u200d\u2060]"
    joiners = [r"(?<=\d)[.,](?=\d)", r"(?<=\p{Hebrew})[\"״׳](?=\p{Hebrew})", "(?<=l)·(?=l)"]
    if language not in ("fr", "it", "ca", "ga"):  # there, l'eau is two words
        joiners.append(r"['’](?=\p{L})")
    return regex.compile(rf"{letter}{inside}*(?:(?:{'|'.join(joiners)}){inside}+)*|{unspaced.RUN}", regex.V1)


def _find_terms(text: str, language: str) -> Iterator[tuple[int, int, str]]:
    stop_words, stem = function_words(language), stemmer(language)
    for match in _word_pattern(language).finditer(text):
        start, end = match.span()
        if match.lastgroup:
            for first, last, term in unspaced.run_terms(match[0], match.lastgroup):
                yield start + first, start + last, term
            continue
        word = fold(match[0], language)
        if "'" in word and language == "en":
            word = _ENGLISH_CLITIC.sub("", word)
        elif language == "tr":  # an apostrophe separates a name from its endings
            word = word.partition("'")[0]
        if word and word not in stop_words:
            yield start, end, stem(word)


@cache
def _cached_terms(language: str) -> Callable[[str], tuple[str, ...]]:
    """A function from a chunk of text between spaces to its terms, so that a known word costs one lookup."""
    stop_words, stem = function_words(language), stemmer(language)

    def read(chunk: str) -> tuple[str, ...]:
        if chunk.isascii() and chunk.isalpha():  # one word, so the pattern has nothing to find
            word = fold(chunk, language)
            return () if word in stop_words else (stem(word),)
        return tuple(term for *_, term in _find_terms(chunk, language))

    return lru_cache(_MAX_CACHED_CHUNKS)(read)


def terms(text: str, language: str = "en") -> list[str]:
    """The stemmed content words of `text`, in order."""
    language, chunks = check_language(language), text.split()
    if max(map(len, chunks), default=0) > _MAX_CACHED_CHUNK_LENGTH:  # as in Chinese; these would fill memory
        return [term for *_, term in _find_terms(text, language)]
    return list(chain.from_iterable(map(_cached_terms(language), chunks)))


class TermNumbers(dict[str, tuple[int, ...]]):
    """From a chunk of text between spaces to its terms' numbers, which `number_of` gives out."""

    def __init__(self, language: str, number_of: Callable[[str], int]) -> None:
        self._language, self._number_of = check_language(language), number_of
        self._terms = _cached_terms(self._language)

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        if len(chunk) > _MAX_CACHED_CHUNK_LENGTH:
            return tuple(map(self._number_of, terms(chunk, self._language)))
        self[chunk] = numbers = tuple(map(self._number_of, self._terms(chunk)))
        return numbers


def term_spans(text: str, language: str = "en") -> list[tuple[int, int, str]]:
    """Each term with its start and end in `text`, in code points, ordered by start.

    In Chinese, Japanese and Thai, neighbouring spans overlap.
    """
    return list(_find_terms(text, check_language(language)))


def words(text: str, language: str = "en") -> list[str]:
    """Every word of `text` as written, function words included.

    Where a script has no spaces, two characters count as one word.
    """
    found = []
    for match in _word_pattern(check_language(language)).finditer(text):
        if match.lastgroup:
            found += unspaced.run_words(match[0], match.lastgroup)
        else:
            found.append(match[0])
    return found
