"""TEI, written or spoken, alone or as a teiCorpus."""

from collections.abc import Iterator

from alignment_engine.readers.speech.turns import Cue, join_cues, parse_seconds, speech_place
from alignment_engine.readers.written.lines import table_row
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.readers.written.xml_trees import Element, attribute, parse
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import Block, ParsedDocument, with_offsets

_PARAGRAPHS = {"p", "ab", "head", "lg", "item", "note", "bibl", "biblStruct", "titlePart", "byline"}
_PARAGRAPHS |= {"dateline", "div", "sp", "u", "opener", "closer", "trailer", "figDesc"}
# What editors and annotators say about the text, and readings that they rejected.
_NOT_TEXT = {"teiHeader", "timeline", "spanGrp", "interpGrp", "fw", "del", "rdg", "speaker", "desc", "fs"}
_NOT_TEXT |= {"incident", "kinesic", "vocal", "gap", "stage", "listPerson", "binaryObject"}
_UNCORRECTED = ("sic", "orig", "abbr")
_SPACED = {"l", "s", "seg", "lb", "pb", "cb", "pause", "forename", "surname", "author", "label"}


def read(text: str) -> list[ParsedDocument]:
    root = parse(text, "TEI")
    members = [member for member in root.iter("TEI", "TEI.2") if member.find("text") is not None] or [root]
    corpus_speakers = _speakers(root.find("teiHeader"))
    documents = [_document(member, corpus_speakers) for member in members]
    if len(members) > 1:
        for member, document in zip(members, documents, strict=True):
            document.name = attribute(member, "id") or member.get("n", "")
    return documents


def _document(member: Element, corpus_speakers: dict[str, str]) -> ParsedDocument:
    title = member.find("teiHeader/fileDesc/titleStmt/title")
    metadata = {} if title is None else {"title": " ".join("".join(title.itertext()).split())}
    body = member.find("text")
    if body is None:
        return ParsedDocument([], "written")
    if body.find(".//u") is not None:
        turns = join_cues(_utterances(body, corpus_speakers, _speakers(member)), whole_turns=True)
        return ParsedDocument(turns, "speech", metadata=metadata)
    reader = _ParagraphReader()
    for part in (*member.iterfind("teiHeader/profileDesc/abstract"), body):
        reader.walk(part)
        reader.end_paragraph()
    return ParsedDocument(with_offsets(reader.blocks), "written", metadata=metadata)


class _ParagraphReader:
    """Collects the paragraphs of the elements that it walks."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.pieces: list[str] = []
        self.notes: list[Element] = []
        self.place: Place = {}  # the current page and speaker
        self.start_place: Place = {}  # where the paragraph began
        self.mid_word = False  # the next text continues the last word

    def add(self, text: str | None) -> None:
        text = (text or "").lstrip() if self.mid_word else text
        if text and (self.pieces or text.strip()):
            if not self.pieces:
                self.start_place = self.place.copy()
            self.pieces.append(text)
            self.mid_word = False

    def join_to_next(self, hyphens: str = "") -> None:
        while self.pieces and not self.pieces[-1].strip():
            self.pieces.pop()
        if self.pieces:
            self.pieces[-1] = self.pieces[-1].rstrip().rstrip(hyphens)
        self.mid_word = True

    def end_paragraph(self) -> None:
        if self.pieces:
            self.blocks.append(Block("".join(self.pieces), self.start_place))
        self.pieces, notes, self.notes = [], self.notes, []
        for note in notes:
            self.walk(note)

    def walk(self, element: Element) -> None:
        tag = element.tag
        if tag in _NOT_TEXT or (tag in _UNCORRECTED and element.getparent().tag == "choice"):
            return
        if tag == "note" and self.pieces:  # a footnote follows its paragraph
            self.notes.append(element)
            return
        if tag == "row":
            self.end_paragraph()
            rows = table_row([_texts(cell) for cell in element])
            self.blocks += [Block(row, self.place.copy()) for row in rows]
            return
        self._open(element)
        is_raised = "sup" in (element.get("rend") or element.get("rendition", ""))
        self.add(raised(element.text or "") if is_raised and tag == "hi" else element.text)
        for child in element:
            self.walk(child)
            self.add(child.tail)
        if tag in _PARAGRAPHS:
            self.end_paragraph()
        if tag == "sp":
            self.place.pop("speaker", None)

    def _open(self, element: Element) -> None:
        tag, number = element.tag, element.get("n", "")
        if tag in _PARAGRAPHS:
            self.end_paragraph()
        if tag == "pb" and number.isdecimal() and len(number) < 7:
            self.place["page"] = int(number)
        if tag == "sp":
            speaker = element.findtext("speaker") or element.get("who", "").lstrip("#")
            self.place |= speech_place(speaker=speaker)
        if element.get("break") == "no":
            self.join_to_next("-¬")
        elif tag in ("c", "pc") and (element.text or "").strip() in (".", ",", ";", ":", "!", "?", ")"):
            self.join_to_next()
            self.mid_word = False
        elif tag in _SPACED or (tag == "w" and _follows_word(element)):
            self.add(" ")


def _follows_word(word: Element) -> bool:
    """Whether a space belongs before `word`, in a file that writes none between its tokens."""
    before = word.getprevious()
    if before is None or before.tail or before.get("join") in ("right", "both") or word.get("join") == "left":
        return False
    return before.tag in ("w", "pc", "c") and not (word.text or "").startswith(("'", "’", "n't"))


def _texts(element: Element) -> list[str]:
    reader = _ParagraphReader()
    reader.walk(element)
    reader.end_paragraph()
    return [" ".join(block.text.split()) for block in reader.blocks]


def _speakers(scope: Element | None) -> dict[str, str]:
    names = {}
    for person in () if scope is None else scope.iter("person"):
        name = person.find("persName")
        for code in (attribute(person, "id"), *(alt.get("type") for alt in person.iter("alt"))):
            if code and name is not None:
                names[code] = " ".join(" ".join(name.itertext()).split())
    return names


def _times(body: Element) -> dict[str, float]:
    times: dict[str, float] = {}
    for timeline in body.getparent().iter("timeline"):
        unit = {"ms": 0.001, "min": 60}.get(timeline.get("unit", "s"), 1)
        for point in timeline.iter("when"):
            interval = parse_seconds(point.get("interval"))
            since = times.get(point.get("since", "").lstrip("#"), 0)
            time = point.get("absolute") if interval is None else since + interval * unit
            times[attribute(point, "id")] = parse_seconds(time) or 0.0
    times.pop("", None)
    return times


def _utterances(body: Element, corpus_speakers: dict[str, str], names: dict[str, str]) -> Iterator[Cue]:
    times = _times(body)
    for utterance in body.iter("u"):
        if next(utterance.iterancestors("u"), None) is not None:
            continue
        parent = utterance.getparent()
        references = (utterance.get(key) or parent.get(key, "") for key in ("who", "start", "end"))
        who, start, end = (reference.lstrip("#") for reference in references)
        for note in list(utterance.iter("note")):
            note.clear(keep_tail=True)
        speaker = names.get(who) or corpus_speakers.get(who) or who
        place = speech_place(times.get(start), times.get(end), speaker)
        yield Cue(Block(" ".join(_texts(utterance)), place), new_turn=not who)
