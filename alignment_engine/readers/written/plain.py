"""Plain text: a paragraph to a line, or hard-wrapped, or a transcript with speakers' names."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.speech import transcript
from alignment_engine.readers.written.lines import LIST_MARK, SENTENCE_END, lines_of, unwrap, vocabulary_of
from alignment_engine.segmentation.blocks import stripped

_WIDEST_WRAP = 135
# Lines take far more memory than their text, so a long file is read about this many characters at a time.
_STRETCH = 200_000
_BLANK_LINE = regex.compile(r"\n\r?\n")
_RULE = regex.compile(r"\s*+(?:[-=_*#~+·•]\s*+){3,}+|[\s\x1a]*+")


def read(text: str) -> list[Document]:
    """A transcript if speakers' names lead its lines, and prose otherwise."""
    if transcript.is_transcript(lines_of(text[:_STRETCH])):
        return transcript.read(text)
    return read_prose(text)


def read_prose(text: str) -> list[Document]:
    blocks: list[Block] = []
    at = 0
    while at < len(text):
        gap = _BLANK_LINE.search(text, at + _STRETCH)
        end = gap.end() if gap and len(text) - gap.end() > _STRETCH else len(text)
        blocks += paragraphs_of(lines_of(text[at:end], at))
        at = end
    return [Document(blocks, "written")]


def paragraphs_of(lines: list[Block], *, wrapped: bool = False) -> list[Block]:
    """Paragraphs, parted by blank lines, indents, list marks, or a line that stops short."""
    runs = [list(run) for blank, run in groupby(lines, lambda x: bool(_RULE.fullmatch(x.text))) if not blank]
    width = _wrap_width(runs)
    if wrapped and width is None:
        width = min(max((len(line.text) for line in lines), default=0), 80)
    broken = any(line.text.endswith("-") for line in lines)
    vocabulary = vocabulary_of(line.text for line in lines) if broken else set()
    return [
        unwrap([stripped(line) for line in paragraph], vocabulary, hyphenated=False)
        for run in runs
        # Where blank lines part the paragraphs, a line that stops short is only ragged.
        for paragraph in _split(run, width, ragged=len(runs) > 1 and len(run) <= 25)
    ]


def _wrap_width(runs: list[list[Block]]) -> int | None:
    """The column at which lines were wrapped, or None if each line stands alone."""
    pairs = [(a.text, b.text.lstrip()) for run in runs for a, b in pairwise(run)]
    if not pairs:
        return None
    lengths = sorted(len(line) for line, _ in pairs)
    width = lengths[len(lengths) * 9 // 10]
    full = [(line, following) for line, following in pairs if len(line) >= 0.75 * width]
    unfinished = [(line, following) for line, following in pairs if not SENTENCE_END.search(line[-6:])]
    # Wrapping breaks a sentence only where the next word does not fit.
    forced = sum(
        len(line) + 1 + len(following.partition(" ")[0]) >= 0.9 * width for line, following in unfinished
    )
    # A list of titles has no full stops either, but each of its lines starts with a capital.
    running_on = [line for line, following in unfinished if not following[:1].isupper()]
    long_running_on = sum(len(line) >= 0.6 * width for line in running_on)
    if width > _WIDEST_WRAP or forced < 0.4 * len(full) or long_running_on < 0.6 * len(running_on):
        return None
    if not any(SENTENCE_END.search(line.text[-6:]) for run in runs for line in run):
        return width if min(forced, len(running_on)) >= 0.8 * len(pairs) >= 3 else None
    mostly_forced = forced >= max(0.8 * len(full), 0.5 * len(pairs), 2) and width >= 50
    return width if mostly_forced or long_running_on >= max(0.3 * len(full), 0.15 * len(pairs)) else None


def _split(run: list[Block], width: int | None, *, ragged: bool) -> Iterator[list[Block]]:
    paragraph = [run[0]]
    for previous, line in pairwise(run):
        if _starts_paragraph(paragraph[0].text, previous.text, line.text, width, ragged):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _starts_paragraph(first: str, previous: str, line: str, width: int | None, ragged: bool) -> bool:
    text = line.lstrip()
    ended = bool(SENTENCE_END.search(previous[-6:]))
    listing = LIST_MARK.match(first.lstrip())
    if LIST_MARK.match(text) and (ended or listing or previous.endswith(":") or width is None):
        return True
    if width is None:
        runs_on = text[0].islower() or previous.endswith(",") or 55 <= len(previous) <= _WIDEST_WRAP
        return ended or not (ragged and runs_on)
    # An indent on a paragraph's second line may only be a hanging one.
    hanging = first is previous and not ended and text[0].islower()
    if not listing and not hanging and _indent(line) > _indent(previous) + (0 if ended else 1):
        return True
    if text[0].islower():
        return False
    next_word = text.split(maxsplit=1)[0] if " " in text else text[0]
    had_room = len(previous) + 1 + len(next_word) < 0.9 * width
    return not ragged and had_room and (ended or len(previous) < 0.6 * width)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
