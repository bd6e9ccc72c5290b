"""LDC and TREC SGML: many documents to a file, unclosed tags, and paragraphs or speaker turns."""

import re
from collections.abc import Iterator

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.speech.turns import Cue, join_cues, seconds, timed
from alignment_engine.readers.written.lines import lines_of
from alignment_engine.readers.written.plain import paragraphs_of
from alignment_engine.readers.written.tags import Tag, tokens
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import join, placed, slice_of, stripped

_DOCUMENTS = {"doc", "reuters"}
_HEADLINES = {"headline", "head", "hl", "title", "ti", "ttl"}
_BODIES = {"text", "txt", "lp", "leadpara", "turn", "post"}
_PARAGRAPHS = {"p", "seg", "s", "section", "quote", "body"}
# Fields that hold facts about a document. Within a body they end at the next tag, closed or not.
_FIELDS = {"docno", "docid", "doctype", "date", "date_time", "datetime", "dateline", "byline", "speaker"}
_FIELDS |= {"poster", "postdate", "annotation", "comment", "dochdr"}
_INLINE = re.compile(r"[be]_\w+|enamex|timex\d?|numex|[abiu]|em|strong|span|font|su[bp]|mention|entity")
_SPOKEN_MARKS = re.compile(r"(?<!\S)(?:[{\[][A-Za-z_/]+(?!\S)|[%^](?=\w))")

Token = Tag | Block


def read(text: str) -> list[Document]:
    documents = [_document(tokens_of_one) for tokens_of_one in _divide(text)]
    return [document for document in documents if document.blocks or document.name]


def _divide(text: str) -> Iterator[list[Token]]:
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


def _document(found: list[Token]) -> Document:
    names = {token.name for token in found if isinstance(token, Tag)}
    own = found[0].attributes if found and isinstance(found[0], Tag) else {}
    fields: dict[str, str] = {}
    blocks: list[Block] = []
    cues: list[Cue] = []
    turn: Place = {}
    in_body = everything = names.isdisjoint(_BODIES)
    in_headline = new_turn = False
    for tag, pieces in _stretches(found, everything):
        if tag.name not in _PARAGRAPHS:
            in_headline = tag.name in _HEADLINES and not tag.closing
        if tag.name in _BODIES:
            in_body = not tag.closing or everything or tag.name in ("turn", "post")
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
            if tag.source == "closed" or not in_body:
                continue
            text = slice_of(text, text.text.index(value) + len(value), len(text.text))
        if in_body and "turn" in names and not in_headline:
            cues.append(Cue(placed(_spoken(text), turn), new_turn))
            new_turn = False
        elif in_headline or (in_body and tag.name in ("p", "seg", "s") and not tag.closing):
            blocks.append(_one_paragraph(text))
        elif in_body:
            blocks += _paragraphs(text)
    name = (
        fields.pop("docno", "")
        or own.get("id")
        or own.get("docid")
        or own.get("newid")
        or fields.get("docid", "")
    )
    metadata = {
        key: fields[key] for key in fields.keys() - {"speaker", "annotation", "comment", "docid", "dochdr"}
    }
    blocks = [block for block in blocks if block.text] + join_cues(cues, whole_turns=True)
    return Document(blocks, "speech" if cues else "written", name, dict(sorted(metadata.items())))


def _stretches(found: list[Token], everything: bool) -> Iterator[tuple[Tag, list[Block]]]:
    """Each structural tag with the text after it. Other tags, such as those around names, part nothing."""
    structure = _HEADLINES | _BODIES | _PARAGRAPHS | _FIELDS
    tag, pieces = Tag("", False, ""), []
    in_body = everything
    for token in found:
        if isinstance(token, Block):
            pieces.append(token)
        elif _INLINE.fullmatch(token.name):
            continue
        elif token.name not in structure and in_body and not everything:
            if pieces and not token.closing and not pieces[-1].text[-1:].isspace():
                end = pieces[-1].place["end"]
                pieces.append(Block(" ", {"start": end, "end": end}))
        else:
            closed = tag.name in _FIELDS and token.closing and token.name == tag.name
            yield tag._replace(source="closed") if closed else tag, pieces
            tag, pieces = token, []
            if token.name in _BODIES:
                in_body = not token.closing or everything
    yield tag, pieces


def _turn_place(tag: Tag) -> Place:
    given = tag.attributes
    start, end = (seconds(given.get(f"{edge}time") or given.get(edge)) for edge in ("start", "end"))
    return timed(start, end, given.get("speaker") or given.get("spkr", ""))


def _spoken(text: Block) -> Block:
    """`text` on one line, with spaces in place of the marks for noises and hesitations."""
    words = _SPOKEN_MARKS.sub(lambda mark: " " * len(mark[0]), text.text)
    return _one_paragraph(Block(words, text.place, text.parts))


def _one_paragraph(text: Block) -> Block:
    lines = [
        slice_of(text, line.place["start"], line.place["end"]) for line in lines_of(text.text) if line.text
    ]
    return join([stripped(line) for line in lines]) if lines else Block("")


def _paragraphs(text: Block) -> list[Block]:
    # Found in the text without its tags, which would make lines seem longer than they were wrapped.
    spans = (
        (paragraph.place["start"], paragraph.place["end"])
        for paragraph in paragraphs_of(lines_of(text.text), wrapped=True)
    )
    return [_one_paragraph(slice_of(text, *span)) for span in spans]
