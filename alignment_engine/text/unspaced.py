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
    return ["".join(characters[at : at + 2]) for at in range(0, len(characters), 2)]


def run_terms(run: str, script: str) -> Iterator[tuple[int, int, str]]:
    """The terms of a run of one script, with their offsets in it."""
    if script == "katakana":
        yield 0, len(run), fold(run, "ja")
        return
    language = _LANGUAGE_OF_SCRIPT[script]
    dropped = function_words(language)
    found = [(match.start(), match.end(), _folded(match[0])) for match in _CHARACTER.finditer(run)]
    grammar = _grammar([character for _, _, character in found], dropped)
    # One Han character is often a whole word. One kana or Thai letter is only a sound.
    if script == "han" or (script == "thai" and len(found) == 1):
        singles = [single for at, single in enumerate(found) if at not in grammar]
    else:
        singles = []
    if script == "han":  # most of its function words also make up other words, as 都 does 首都
        grammar = {at for at in grammar if found[at][2] in "的了" or not grammar.isdisjoint((at - 1, at + 1))}
    pairs = [
        (first[0], second[1], first[2] + second[2])
        for at, (first, second) in enumerate(pairwise(found))
        if at not in grammar and at + 1 not in grammar
    ]
    yield from sorted(singles + pairs)


@cache
def _folded(character: str) -> str:
    return fold(character, "und")


def _grammar(characters: list[str], dropped: frozenset[str]) -> set[int]:
    """The positions that function words cover, taking the longest match first."""
    covered: set[int] = set()
    at = 0
    while at < len(characters):
        sizes = range(min(4, len(characters) - at), 0, -1)
        size = next((n for n in sizes if "".join(characters[at : at + n]) in dropped), 0)
        covered.update(range(at, at + size))
        at += size or 1
    return covered
