"""Arabic and Hebrew in a PDF. Their stored order varies from word to word, so it is taken from the page."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from alignment_engine.readers.written.pdf_glyphs import Glyphs, Span, joined
from alignment_engine.readers.written.unwrapping import group_lines

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")

# In these, each character of a line stands for its class: R or L for a letter, N for a digit.
_LEFT_TO_RIGHT_RUN = regex.compile(r"L(?:[^R]*L)?N*|N(?:[.,:/-]?N)*")
_RIGHT_TO_LEFT_RUN = regex.compile(r"R(?:[^L]*R)?")
_NUMBER_INSIDE_RUN = regex.compile(r"(?<=R[^L]*)N(?:[.,:/-]?N)*(?=[^L]*R)")
_PRESENTATION_FORM = regex.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
_LEADING = regex.compile(r"(?<!\S)[)\]}»](?=\w)")
_TRAILING = regex.compile(r"(?<=\S)[(\[{«](?!\w)")
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")


class _Cluster(NamedTuple):
    """A glyph with the marks on it. A ligature has several letters."""

    span: Span
    word: int  # which of PDFium's words it is in


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def phrases(glyphs: Glyphs, words: list[list[int]], *, on_such_a_page: bool) -> Iterator[Span]:
    """The words of one line in reading order. A wide gap, as between columns, starts another span."""
    clusters = _clusters(glyphs, words)
    parts = group_lines(clusters, lambda part, cluster: _gap(part[-1], cluster) > 0.8)
    backwards = on_such_a_page or is_right_to_left("".join(cluster.span.text for cluster in clusters))
    for part in reversed(parts) if backwards else parts:
        texts = [part[0].span.text]
        for before, cluster in pairwise(part):
            # PDFium misplaces the spaces next to brackets, so its words count only as a hint.
            is_apart = _gap(before, cluster) > (0.22 if before.word == cluster.word else 0.12)
            texts += [" "] * is_apart + [cluster.span.text]
        spans = sorted((cluster.span for cluster in part), key=lambda span: -span.size)
        yield joined(spans, _reading_order(texts, backwards))


def _gap(before: _Cluster, after: _Cluster) -> float:
    return (after.span.left - before.span.right) / after.span.size


def _clusters(glyphs: Glyphs, words: list[list[int]]) -> list[_Cluster]:
    """From left to right."""
    clusters, marks = [], []
    for number, word in enumerate(words):
        for _, group in groupby(word, lambda index: round(glyphs.measure(index).origin, 1)):
            indices = list(group)
            letters = _ligature(glyphs, indices)
            span = joined([glyphs.measure(index) for index in indices], letters)
            span.right = max(map(glyphs.ink_right, indices))
            if all(map(unicodedata.combining, letters)):
                marks.append(span)
            else:
                clusters.append(_Cluster(replace(span, left=min(span.left, span.origin)), number))
    for mark in marks if clusters else ():
        middle = (mark.left + mark.right) / 2
        base = min((c.span for c in clusters), key=lambda span: max(span.left - middle, middle - span.right))
        base.text += mark.text
    return sorted(clusters, key=lambda cluster: cluster.span.left + cluster.span.right)


def _ligature(glyphs: Glyphs, indices: list[int]) -> str:
    """One glyph's letters in reading order, and then its marks. PDFium turns some ligatures round."""
    text = "".join(glyphs.letters[index] for index in indices)
    if RIGHT_TO_LEFT.search(text) and not text.startswith(("ل", "الله")):
        first, last = glyphs.measure(indices[0]), glyphs.measure(indices[-1])
        text = text if first.left > last.left else text[::-1]
    text = _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]).strip(), text)
    return "".join(sorted(text, key=lambda character: unicodedata.combining(character) > 0))


def _reading_order(texts: list[str], backwards: bool) -> str:
    if backwards:
        texts = _reversed_runs(texts, _LEFT_TO_RIGHT_RUN)[::-1]
    else:
        texts = _reversed_runs(_reversed_runs(texts, _NUMBER_INSIDE_RUN), _RIGHT_TO_LEFT_RUN)
    # Files differ in whether a bracket is stored as it looks or as it is meant, so its place decides.
    text = _LEADING.sub(_mirrored, "".join(texts))
    return _TRAILING.sub(_mirrored, text)


def _mirrored(bracket: regex.Match[str]) -> str:
    return bracket[0].translate(_MIRRORED)


def _reversed_runs(texts: list[str], run: regex.Pattern[str]) -> list[str]:
    result = list(texts)
    for found in run.finditer("".join(map(_bidi_class, texts))):
        result[found.start() : found.end()] = reversed(texts[found.start() : found.end()])
    return result


def _bidi_class(text: str) -> str:
    first = text[0]
    return (
        "N"
        if first.isdigit()
        else first
        if not first.isalpha()
        else "R"
        if RIGHT_TO_LEFT.match(first)
        else "L"
    )
