"""Plain text: a paragraph to a line, or hard-wrapped, or a transcript with speakers' names."""

from functools import partial
from itertools import groupby, pairwise

import regex

from alignment_engine.readers.speech import transcript
from alignment_engine.readers.written.lines import LIST_MARK, ends_sentence, split_lines
from alignment_engine.readers.written.unwrapping import find_words, group_lines, unwrap
from alignment_engine.segmentation.blocks import Block, ParsedDocument, stripped

_MAX_WRAP_WIDTH = 135
# Lines take far more memory than their text, so a long file is read about this many characters at a time.
_CHUNK_LENGTH = 200_000
_BLANK_LINE = regex.compile(r"\n\r?\n")
_BLANK_OR_RULED = regex.compile(r"\s*+(?:[-=_*#~+·•]\s*+){3,}+|[\s\x1a]*+")


def read(text: str, prose: bool = False) -> list[ParsedDocument]:
    """Read a text as a transcript if speakers' names lead its lines, unless it is known to be `prose`."""
    if not prose and transcript.is_transcript(split_lines(text[:_CHUNK_LENGTH])):
        return transcript.read(text)
    blocks: list[Block] = []
    offset = 0
    while offset < len(text):
        gap = _BLANK_LINE.search(text, offset + _CHUNK_LENGTH)
        end = gap.end() if gap and len(text) - gap.end() > _CHUNK_LENGTH else len(text)
        blocks += find_paragraphs(split_lines(text[offset:end], offset))
        offset = end
    return [ParsedDocument(blocks, "written")]


def find_paragraphs(lines: list[Block], *, wrapped: bool = False) -> list[Block]:
    """Split lines into paragraphs at blank lines, indents, list marks and short lines."""
    groups = groupby(lines, lambda line: _BLANK_OR_RULED.fullmatch(line.text) is None)
    runs = [list(run) for has_text, run in groups if has_text]
    width = _wrap_width(runs)
    if wrapped and width is None:
        width = min(max((len(line.text) for line in lines), default=0), 80)
    broken = any(line.text.endswith("-") for line in lines)
    vocabulary = find_words(line.text for line in lines) if broken else set()
    paragraphs = []
    for run in runs:
        ragged = len(runs) > 1 and len(run) <= 25  # blank lines end these paragraphs, not short lines
        paragraphs += group_lines(run, partial(_starts_paragraph, width=width, ragged=ragged))
    return [unwrap(list(map(stripped, paragraph)), vocabulary, hyphenated=False) for paragraph in paragraphs]


def _wrap_width(runs: list[list[Block]]) -> int | None:
    """The column at which lines were wrapped, or None if each line stands alone."""
    pairs = [(a.text, b.text.lstrip()) for run in runs for a, b in pairwise(run)]
    if not pairs:
        return None
    lengths = sorted(len(line) for line, _ in pairs)
    width = lengths[len(lengths) * 9 // 10]
    full = [(line, following) for line, following in pairs if len(line) >= 0.75 * width]
    unfinished = [(line, following) for line, following in pairs if not ends_sentence(line)]
    # Wrapping breaks a sentence only where the next word does not fit.
    with_next_word = (len(line) + 1 + len(following.partition(" ")[0]) for line, following in unfinished)
    forced = sum(length >= 0.9 * width for length in with_next_word)
    # A list of titles has no full stops either, but each of its lines starts with a capital.
    running_on = [line for line, following in unfinished if not following[:1].isupper()]
    long_running_on = sum(len(line) >= 0.6 * width for line in running_on)
    if width > _MAX_WRAP_WIDTH or forced < 0.4 * len(full) or long_running_on < 0.6 * len(running_on):
        return None
    if not any(ends_sentence(line.text) for run in runs for line in run):
        return width if min(forced, len(running_on)) >= 0.8 * len(pairs) >= 3 else None
    mostly_forced = forced >= max(0.8 * len(full), 0.5 * len(pairs), 2) and width >= 50
    return width if mostly_forced or long_running_on >= max(0.3 * len(full), 0.15 * len(pairs)) else None


def _starts_paragraph(paragraph: list[Block], following: Block, width: int | None, ragged: bool) -> bool:
    first, previous, line = paragraph[0].text, paragraph[-1].text, following.text
    text = line.lstrip()
    ended = ends_sentence(previous)
    in_list = LIST_MARK.match(first.lstrip())
    if LIST_MARK.match(text) and (ended or in_list or previous.endswith(":") or width is None):
        return True
    if width is None:
        runs_on = text[0].islower() or previous.endswith(",") or 55 <= len(previous) <= _MAX_WRAP_WIDTH
        return ended or not (ragged and runs_on)
    # An indent on a paragraph's second line may only be a hanging one.
    hanging = first is previous and not ended and text[0].islower()
    if not in_list and not hanging and _indent(line) > _indent(previous) + (0 if ended else 1):
        return True
    if text[0].islower():
        return False
    next_word = text.split(maxsplit=1)[0] if " " in text else text[0]
    had_room = len(previous) + 1 + len(next_word) < 0.9 * width
    return not ragged and had_room and (ended or len(previous) < 0.6 * width)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())
