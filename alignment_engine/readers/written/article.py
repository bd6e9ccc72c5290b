"""Tell a web page's article from the menus, adverts and teasers around it."""

import unicodedata
import warnings
from collections.abc import Sequence

with warnings.catch_warnings(action="ignore"):  # it asks for a proxy library, but nothing is fetched
    import trafilatura

_GRAM_LENGTH = 20  # letters
_MIN_LONG_LENGTH = 2 * _GRAM_LENGTH


def in_article(page: str, paragraphs: Sequence[str]) -> list[bool]:
    """Whether trafilatura keeps each of the page's paragraphs.

    Its own text is not used, as that has no offsets into the page and runs superscripts into their numbers.
    """
    article = trafilatura.extract(page, include_comments=False) or ""
    lines = list(filter(None, map(_letters, article.split("\n"))))
    whole, known = "".join(lines), _runs_of(lines)
    keys = list(map(_letters, paragraphs))
    # A long paragraph may differ by a link or a note that only one of the two left out.
    wanted = {gram for key in keys if key not in known for gram in _grams(key)}
    grams = (whole[i : i + _GRAM_LENGTH] for i in range(len(whole) if wanted else 0))
    found = wanted.intersection(grams)
    return [key in known or 3 * sum(g in found for g in _grams(key)) > 2 * len(_grams(key)) for key in keys]


def _letters(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    return "".join(filter(str.isalpha, text)) or "".join(filter(str.isalnum, text))


def _grams(key: str) -> list[str]:
    starts = range(0, len(key) - _GRAM_LENGTH + 1, _GRAM_LENGTH // 2) if len(key) >= _MIN_LONG_LENGTH else ()
    return [key[i : i + _GRAM_LENGTH] for i in starts]


def _runs_of(lines: list[str]) -> set[str]:
    """Each line, and each short run of lines, since a line break may cut a paragraph."""
    runs = set(lines)
    for first, run in enumerate(lines):
        for line in lines[first + 1 : first + 8]:
            run += line
            if len(run) >= _MIN_LONG_LENGTH:
                break
            runs.add(run)
    return runs
