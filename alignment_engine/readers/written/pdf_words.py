"""From a PDF page's characters to its words."""

import re
from collections.abc import Iterator

import regex

from alignment_engine.readers.decoding import repair
from alignment_engine.readers.written import pdf_right_to_left
from alignment_engine.readers.written.pdf_glyphs import LINE_END_HYPHEN, Glyphs, Span, joined
from alignment_engine.readers.written.pdf_right_to_left import RIGHT_TO_LEFT, is_right_to_left
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.readers.written.unwrapping import group_lines

_PLAIN_LETTERS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", LINE_END_HYPHEN: "-"}
)
_SYLLABIC = re.compile("[\u0900-\u109f\u1780-\u17ff]")  # the scripts of India and South-East Asia
_MAY_BE_RAISED = frozenset("0123456789−*∗†‡")
_NOTE_MARK = re.compile(r"(?:\d{1,3}|[*∗†‡§]{1,2})(?:[,–-] ?(?:\d{1,3}|[*∗†‡§])?)*")
# A raised number is an exponent after a digit, a bracket or a short word such as "km" or "sin".
_TAKES_NOTES = regex.compile(r"(?:\p{L}{4}|[.,;:!?\"”’]|\p{L}{4}\))$")
_MAX_RAISED_LENGTH = 16

Word = list[int]  # the indices of its characters


def read_words(glyphs: Glyphs) -> list[Span]:
    """The words in the order in which they were drawn, without the marks of footnotes."""
    text = "".join(glyphs.letters)
    removed = glyphs.attach_accents()
    if _SYLLABIC.search(text):
        removed |= glyphs.drop_repeats()
    words = _split(glyphs, removed)
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return _with_superscripts([span for word in words for span in _spans(glyphs, word)])
    spans: list[Span] = []
    backwards = is_right_to_left(text)
    for line in group_lines(words, lambda line, word: not _is_level(glyphs, line[0][0], word[0], 0.6)):
        if any(RIGHT_TO_LEFT.match(glyphs.letters[index]) for word in line for index in word):
            spans += pdf_right_to_left.phrases(glyphs, line, on_such_a_page=backwards)
        else:
            spans += _with_superscripts([span for word in line for span in _spans(glyphs, word)])
    for span in spans:
        span.text = repair(span.text).translate(_PLAIN_LETTERS)
    return spans


def _is_level(glyphs: Glyphs, first: int, second: int, ems: float) -> bool:
    a, b = glyphs.measure(first), glyphs.measure(second)
    return abs(a.y - b.y) < ems * max(a.size, b.size)


def _split(glyphs: Glyphs, removed: set[int]) -> list[Word]:
    """Split at spaces, except for those that PDFium wrongly sees around an accent or after a syllable."""
    words: list[Word] = []
    end = -2  # of the last word, unless a hyphen closed it
    for index, letter in enumerate(glyphs.letters):
        if letter <= " " or letter.isspace():
            continue
        if end == index - 1 or (end >= 0 and _is_false_gap(glyphs, end, index, removed)):
            words[-1].append(index)
        else:
            words.append([index])
        end = -2 if letter == LINE_END_HYPHEN else index
    return words


def _is_false_gap(glyphs: Glyphs, end: int, start: int, removed: set[int]) -> bool:
    between = range(end + 1, start)
    is_syllable = _SYLLABIC.match(glyphs.letters[end])
    if not is_syllable and removed.isdisjoint(between):
        return False
    if not all(index in removed or glyphs.is_generated(index) for index in between):
        return False
    after = glyphs.measure(start)
    gap = min(after.left, after.origin) - (
        glyphs.ink_right(end) if is_syllable else glyphs.measure(end).right
    )
    return -after.size < gap < 0.14 * after.size and _is_level(glyphs, end, start, 0.5)


def _spans(glyphs: Glyphs, word: Word) -> Iterator[Span]:
    """The word, in pieces if a number in it is raised or lowered."""
    letters = [glyphs.letters[index] for index in word]
    start = 0
    for end in (len(word),) if _MAY_BE_RAISED.isdisjoint(letters) else range(1, len(word) + 1):
        if end == len(word) or not _is_level(glyphs, word[end - 1], word[end], 0.15):
            # Characters beyond the basic plane arrive in halves.
            text = "".join(letters[start:end])
            text = text if text.isascii() else repair(text).translate(_PLAIN_LETTERS)
            span = joined([glyphs.measure(word[start]), glyphs.measure(word[end - 1])], text)
            span.is_attached = start > 0
            yield span
            start = end


def _with_superscripts(spans: list[Span]) -> list[Span]:
    """Put each word together again, with its exponent and the punctuation after that."""
    words: list[Span] = []
    follows_raised = False
    for span in spans:
        before = words[-1] if words else span
        gap, rise = (span.left - before.right) / before.size, (before.y - span.y) / before.size
        is_raised = span.size < 0.9 * before.size and 0.2 < rise < 0.7 and -0.2 < gap < 0.25
        is_raised = is_raised and len(span.text) <= _MAX_RAISED_LENGTH
        if is_raised and _NOTE_MARK.fullmatch(span.text) and _TAKES_NOTES.search(before.text[-6:]):
            before.right = span.right
        elif is_raised:
            words[-1] = joined([before, span], before.text + raised(span.text))
        elif span.is_attached or (follows_raised and abs(rise) < 0.1 and -0.2 < gap < 0.12):
            words[-1] = joined([before, span], before.text + span.text)
        else:
            words.append(span)
        follows_raised = is_raised
    return words
