"""Plain text: a paragraph to a line, or hard-wrapped, or a transcript with speakers' names."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import regex

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.speech import transcript
from alignment_engine.readers.written.lines import LIST_MARK, SENTENCE_END, lines_of, unwrap, vocabulary_of
from alignment_engine.segmentation.blocks import stripped

_WIDEST_WRAP = 135
_RULE = regex.compile(r"[\s\-=_*#~+.·•\x1a]*")


def read(text: str) -> list[Document]:
    """A transcript if speakers' names lead its lines, and prose otherwise."""
    lines = lines_of(text)
    if transcript.is_transcript(lines):
        return [Document(transcript.turns_of(lines), "speech")]
    return [Document(paragraphs_of(lines), "written")]


def read_prose(text: str) -> list[Document]:
    return [Document(paragraphs_of(lines_of(text)), "written")]


def paragraphs_of(lines: list[Block], *, wrapped: bool = False) -> list[Block]:
    """Paragraphs, parted by blank lines, indents, list marks, or a line that stops short."""
    runs = [list(run) for blank, run in groupby(lines, lambda x: bool(_RULE.fullmatch(x.text))) if not blank]
    width = _wrap_width(runs)
    if wrapped and width is None:
        width = min(max((len(line.text) for line in lines), default=0), 80)
    broken = any(line.text.endswith("-") for line in lines)
    vocabulary = vocabulary_of("\n".join(line.text for line in lines)) if broken else set()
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
    unfinished = sum(not SENTENCE_END.search(line[-6:]) for line, _ in full)
    # A list of titles has no full stops either, but each of its lines starts with a capital.
    running_on = sum(not following[:1].isupper() for _, following in full)
    ended = any(SENTENCE_END.search(line.text[-6:]) for run in runs for line in run)
    filled = sum(len(line) + 1 + len(following.partition(" ")[0]) >= width for line, following in pairs)
    wrapped = unfinished >= 0.5 * len(full) and running_on >= 0.3 * len(full)
    return width if wrapped and width <= _WIDEST_WRAP and (ended or filled >= 0.8 * len(pairs) >= 3) else None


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
        return ended or not (ragged and (text[0].islower() or previous.endswith(",")))
    if not listing and _indent(line) > _indent(previous) and (ended or not text[0].islower()):
        return True
    if text[0].islower():
        return False
    next_word = text.split(maxsplit=1)[0] if " " in text else text[0]
    had_room = len(previous) + 1 + len(next_word) < 0.9 * width
    return not ragged and had_room and (ended or len(previous) < 0.6 * width)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
