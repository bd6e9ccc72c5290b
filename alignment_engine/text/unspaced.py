"""Scripts that put no spaces between words: Chinese, Japanese, Thai and its neighbours.

Their terms are overlapping pairs of characters. That needs no dictionary, so scores are the same on
every machine, and it works inside a corpus of any language.
"""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import regex

from alignment_engine.text.languages import fold, function_words

_KATAKANA = r"[\p{Katakana}ーｰﾞﾟ]"
_SOUTHEAST_ASIAN = r"[[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&\p{L}]"
LETTER = rf"[\p{{Han}}\p{{Hiragana}}{_KATAKANA}{_SOUTHEAST_ASIAN}]"
RUN = (
    rf"(?P<han>\p{{Han}}[\p{{Han}}\p{{M}}]*)|(?P<hiragana>\p{{Hiragana}}[\p{{Hiragana}}\p{{M}}ー]*)"
    rf"|(?P<katakana>{_KATAKANA}[{_KATAKANA}\p{{M}}]*)|(?P<thai>{_SOUTHEAST_ASIAN}[{_SOUTHEAST_ASIAN}\p{{M}}]*)"
)
# A character with its marks. A Thai or Lao consonant also takes the vowels written before and after it.
_CHARACTER = regex.compile(r"[เ-ไເ-ໄ]?.[\p{M}ะาำະາຳ]*")
_LANGUAGE_OF_SCRIPT = {"han": "zh", "hiragana": "ja", "thai": "th"}


def run_words(run: str, script: str) -> list[str]:
    """`run` in pieces of two characters, which is about the length of a word."""
    if script == "katakana":
        return [run]
    characters = _CHARACTER.findall(run)
    return ["".join(characters[i : i + 2]) for i in range(0, len(characters), 2)]


def run_terms(run: str, script: str) -> Iterator[tuple[int, int, str]]:
    """The terms of a run of one script, with their offsets in it."""
    if script == "katakana":
        yield 0, len(run), fold(run, "ja")
        return
    stop_words = function_words(_LANGUAGE_OF_SCRIPT[script])
    found = [(match.start(), match.end(), _fold_character(match[0])) for match in _CHARACTER.finditer(run)]
    skipped = _function_word_positions([character for _, _, character in found], stop_words)
    # One Han character is often a whole word. One kana or Thai letter is only a sound.
    keeps_singles = script == "han" or (script == "thai" and len(found) == 1)
    singles = [single for i, single in enumerate(found) if keeps_singles and i not in skipped]
    if script == "han":  # a lone function word is often part of a content word, as 都 is of 首都
        skipped = {i for i in skipped if found[i][2] in "的了" or not skipped.isdisjoint((i - 1, i + 1))}
    pairs = [
        (first[0], second[1], first[2] + second[2])
        for i, (first, second) in enumerate(pairwise(found))
        if i not in skipped and i + 1 not in skipped
    ]
    yield from sorted(singles + pairs)


@cache
def _fold_character(character: str) -> str:
    return fold(character, "und")


def _function_word_positions(characters: list[str], stop_words: frozenset[str]) -> set[int]:
    """The positions that function words cover, taking the longest match first."""
    covered: set[int] = set()
    i = 0
    while i < len(characters):
        sizes = range(min(4, len(characters) - i), 0, -1)
        size = next((n for n in sizes if "".join(characters[i : i + n]) in stop_words), 0)
        covered.update(range(i, i + size))
        i += size or 1
    return covered
