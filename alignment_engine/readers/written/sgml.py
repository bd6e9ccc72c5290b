"""LDC and TREC SGML: many documents to a file, unclosed tags, and paragraphs or speaker turns."""

import re
from collections.abc import Iterator
from itertools import pairwise

from alignment_engine.readers.speech.turns import Cue, join_cues, parse_seconds, speech_place
from alignment_engine.readers.written.lines import split_lines
from alignment_engine.readers.written.plain import find_paragraphs
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.readers.written.tags import Tag, tokens
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import Block, ParsedDocument, join, slice_of, stripped, with_place

_DOCUMENTS = {"doc", "reuters"}
_HEADLINES = {"headline", "head", "hl", "title", "ti", "ttl"}
_BODIES = {"text", "txt", "lp", "leadpara", "turn", "post"}
_PARAGRAPHS = {"p", "seg", "s", "section", "quote", "body"}
# Fields that hold facts about a document. Within a body they end at the next tag, closed or not.
_FIELDS = {"docno", "docid", "doctype", "date", "date_time", "datetime", "dateline", "byline", "speaker"}
_FIELDS |= {"poster", "postdate", "annotation", "comment", "dochdr"}
_NOT_METADATA = {"speaker", "annotation", "comment", "docid", "dochdr"}
_INLINE = re.compile(r"[be]_\w+|enamex|timex\d?|numex|[abiu]|em|strong|span|font|su[bp]|mention|entity")
_SPOKEN_MARKS = re.compile(r"(?<!\S)(?:[{\[][A-Za-z_/]+(?!\S)|[%^](?=\w))")

Token = Tag | Block


def read(text: str) -> list[ParsedDocument]:
    documents = map(_document, _split_documents(text))
    return [document for document in documents if document.blocks or document.name]


def _split_documents(text: str) -> Iterator[list[Token]]:
    found: list[Token] = []
    inside = seen = False
    for token in tokens(text):
        if isinstance(token, Tag) and token.name in _DOCUMENTS:
            if inside:
                yield found
            found, inside, seen = [], not token.closing, True
        found.append(token)
    if inside or not seen:
        yield found


def _document(found: list[Token]) -> ParsedDocument:
    tag_names = {token.name for token in found if isinstance(token, Tag)}
    attributes = found[0].attributes if found and isinstance(found[0], Tag) else {}
    fields: dict[str, str] = {}
    blocks: list[Block] = []
    cues: list[Cue] = []
    turn: Place = {}
    # With no tag that marks a body, as in XML of an unknown kind, all the text is read.
    in_body = all_is_body = tag_names.isdisjoint(_BODIES)
    in_headline = new_turn = False
    for tag, pieces, closed in _sections(found, all_is_body):
        if tag.name not in _PARAGRAPHS:
            in_headline = tag.name in _HEADLINES and not tag.closing
        if tag.name in _BODIES:
            in_body = not tag.closing or all_is_body or tag.name in ("turn", "post")
        if tag.name == "turn":
            turn, new_turn = _turn_place(tag), True
        text = join(pieces, "") if pieces else Block("")
        if not text.text.strip():
            continue
        if tag.name in _FIELDS and not tag.closing:
            # An unclosed field holds one line, and what follows belongs to the body.
            value = text.text.strip().splitlines()[0]
            fields.setdefault(tag.name, value.strip())
            if tag.name == "speaker":
                turn = turn | {"speaker": value.strip()}
            if closed or not in_body:
                continue
            text = slice_of(text, text.text.index(value) + len(value), len(text.text))
        if in_body and "turn" in tag_names and not in_headline:
            cues.append(Cue(with_place(_without_noise_marks(text), turn), new_turn))
            new_turn = False
        elif in_headline or (in_body and tag.name in ("p", "seg", "s") and not tag.closing):
            blocks.append(_one_paragraph(text))
        elif in_body:
            blocks += _paragraphs(text)
    names = (fields.pop("docno", ""), *map(attributes.get, ("id", "docid", "newid")), fields.get("docid"))
    metadata = {key: value for key, value in sorted(fields.items()) if key not in _NOT_METADATA}
    blocks = [block for block in blocks if block.text] + join_cues(cues, whole_turns=True)
    return ParsedDocument(blocks, "speech" if cues else "written", next(filter(None, names), ""), metadata)


def _sections(found: list[Token], all_is_body: bool) -> Iterator[tuple[Tag, list[Block], bool]]:
    """Each structural tag, the text up to the next one, and whether that next one closes it as a field."""
    structure = _HEADLINES | _BODIES | _PARAGRAPHS | _FIELDS
    tag, pieces = Tag("", {}), []
    in_body = all_is_body
    inline = _inline_names(found) - structure if all_is_body else set()
    is_raised = False
    for token in found:
        if isinstance(token, Block):
            pieces.append(Block(raised(token.text), token.place) if is_raised else token)
            continue
        is_raised = token.name in ("sup", "superscript") and not token.closing and not token.self_closing
        if token.name in inline or _INLINE.fullmatch(token.name):
            continue
        if token.name not in structure and in_body and not all_is_body:
            if pieces and not token.closing and not pieces[-1].text[-1:].isspace():
                end = pieces[-1].place["end"]
                pieces.append(Block(" ", {"start": end, "end": end}))
        else:
            closed = tag.name in _FIELDS and token.closing and token.name == tag.name
            yield tag, pieces, closed
            tag, pieces = token, []
            if token.name in _BODIES:
                in_body = not token.closing or all_is_body
    yield tag, pieces, False


def _inline_names(found: list[Token]) -> set[str]:
    """The elements that stand inside a sentence, as they open straight after text or close just before it."""
    closed = {token.name for token in found if isinstance(token, Tag) and token.closing}
    names = set()
    for first, second in pairwise(found):
        if isinstance(first, Block) and isinstance(second, Tag) and not second.closing and first.text.strip():
            names.add(second.name)
        elif isinstance(first, Tag) and first.closing and isinstance(second, Block) and second.text.strip():
            names.add(first.name)
    return names & closed


def _turn_place(tag: Tag) -> Place:
    get = tag.attributes.get
    start, end = (parse_seconds(get(f"{edge}time") or get(edge)) for edge in ("start", "end"))
    return speech_place(start, end, get("speaker") or get("spkr", ""))


def _without_noise_marks(text: Block) -> Block:
    """`text` on one line, with the marks for noises and hesitations blanked out."""
    words = _SPOKEN_MARKS.sub(lambda mark: " " * len(mark[0]), text.text)
    return _one_paragraph(Block(words, text.place, text.parts))


def _one_paragraph(text: Block) -> Block:
    places = [line.place for line in split_lines(text.text) if line.text]
    lines = [stripped(slice_of(text, place["start"], place["end"])) for place in places]
    return join(lines) if lines else Block("")


def _paragraphs(text: Block) -> list[Block]:
    # `text` has lost its tags, which would make lines seem longer than they were wrapped.
    places = (paragraph.place for paragraph in find_paragraphs(split_lines(text.text), wrapped=True))
    return [_one_paragraph(slice_of(text, place["start"], place["end"])) for place in places]
