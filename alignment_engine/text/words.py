"""Split into words, normalise, fold case, drop function words and stem."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

import regex

from alignment_engine.text import unspaced
from alignment_engine.text.languages import check_language, fold, function_words, stemmer

_CACHED_CHUNKS = 300_000
_LONGEST_CACHED_CHUNK = 40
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
    dropped, stem = function_words(language), stemmer(language)
    for match in _word_pattern(language).finditer(text):
        start, end = match.span()
        if match.lastgroup:
            for first, last, term in unspaced.run_terms(match[0], match.lastgroup):
                yield start + first, start + last, term
            continue
        word = fold(match[0], language)
        if "'" in word and language == "en":
            word = _ENGLISH_CLITIC.sub("", word)
        elif language == "tr":  # an apostrophe parts a name from its endings
            word = word.partition("'")[0]
        if word and word not in dropped:
            yield start, end, stem(word)


class _TermsOfChunks(dict[str, tuple[str, ...]]):
    """Remembers the terms of each stretch between spaces, so a known word costs one lookup."""

    def __init__(self, language: str) -> None:
        self.language = language

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        found = tuple(term for _, _, term in _find_terms(chunk, self.language))
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        if len(chunk) <= _LONGEST_CACHED_CHUNK:
            self[chunk] = found
        return found


_terms_of_chunks = cache(_TermsOfChunks)


def terms(text: str, language: str = "en") -> list[str]:
    """The stemmed content words of `text`, in order."""
    known = _terms_of_chunks(check_language(language))
    return list(chain.from_iterable(map(known.__getitem__, text.split())))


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
