"""Where sentences start and end."""

import re

from alignment_engine.text.languages import check_language

# The splitter slows down on very long paragraphs, so it sees this many characters at a time.
_WINDOW = 5_000
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# sentencex 1.0 crashes where a space outside ASCII, such as a no-break space, precedes a full stop.
_WIDE_SPACE = re.compile(r"[^\S\x00-\x7f]")
# Thai has no full stop. A space ends a sentence, but also a clause or a name, so short stretches run on.
_THAI_GAP = re.compile(r"(?<=[ก-๎])(?<![ๆฯ])\s+(?=[ก-ฮเ-ไ])")
_SHORTEST_THAI_SENTENCE = 12


def sentence_spans(text: str, language: str = "en") -> list[tuple[int, int]]:
    """Each sentence's start and end in `text`, in code points, without the space around it."""
    language = check_language(language)
    starts = _starts(_WIDE_SPACE.sub(" ", _LONE_SURROGATE.sub("\ufffd", text)), language)
    spans = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        sentence = text[start:end]
        for gap in _THAI_GAP.finditer(text, start, end):
            if min(gap.start() - start, end - gap.end()) >= _SHORTEST_THAI_SENTENCE:
                spans.append((start + len(sentence) - len(sentence.lstrip()), gap.start()))
                start, sentence = gap.end(), ""
        sentence = text[start:end]
        if stripped := sentence.strip():
            start += len(sentence) - len(sentence.lstrip())
            spans.append((start, start + len(stripped)))
    return spans


def _starts(text: str, language: str) -> list[int]:
    import sentencex

    starts, at = [0], 0
    while at < len(text):
        found = sentencex.get_sentence_boundaries(language, text[at : at + _WINDOW])
        ahead = sorted({at + sentence["start_index"] for sentence in found} - {at})
        starts += ahead
        # The window's last sentence is unfinished, so the next window begins with it.
        at = ahead[-1] if ahead and at + _WINDOW < len(text) else at + _WINDOW
    return starts
