"""TEI, written or spoken, alone or as a teiCorpus."""

from collections.abc import Iterator

from alignment_engine.readers.records import Block, Document
from alignment_engine.readers.speech.turns import Cue, join_cues, seconds, timed
from alignment_engine.readers.written.lines import table_row
from alignment_engine.readers.written.xml_trees import Element, attribute, parse
from alignment_engine.records import Place
from alignment_engine.segmentation.blocks import laid_end_to_end

_PARAGRAPHS = {
    "p",
    "ab",
    "head",
    "lg",
    "item",
    "note",
    "bibl",
    "biblStruct",
    "titlePart",
    "byline",
    "dateline",
}
_PARAGRAPHS |= {"div", "sp", "u", "opener", "closer", "trailer", "figDesc"}
# What editors and annotators say about the text, and readings that they rejected.
_NOT_TEXT = {"teiHeader", "timeline", "spanGrp", "interpGrp", "fw", "del", "rdg", "speaker", "desc", "fs"}
_NOT_TEXT |= {"incident", "kinesic", "vocal", "gap", "stage", "listPerson", "binaryObject"}
_UNCORRECTED = ("sic", "orig", "abbr")
_SPACED = {"l", "s", "seg", "lb", "pb", "cb", "pause", "forename", "surname", "author", "label"}


def read(text: str) -> list[Document]:
    root = parse(text, "TEI")
    members = [member for member in root.iter("TEI", "TEI.2") if member.find("text") is not None] or [root]
    shared = _speakers(root.find("teiHeader"))
    documents = [_document(member, shared) for member in members]
    if len(members) > 1:
        for member, document in zip(members, documents, strict=True):
            document.name = attribute(member, "id") or member.get("n", "")
    return documents


def _document(member: Element, shared: dict[str, str]) -> Document:
    title = member.find("teiHeader/fileDesc/titleStmt/title")
    metadata = {} if title is None else {"title": " ".join("".join(title.itertext()).split())}
    body = member.find("text")
    if body is None:
        return Document([], "written")
    if body.find(".//u") is not None:
        turns = join_cues(_utterances(body, shared, _speakers(member)), whole_turns=True)
        return Document(turns, "speech", metadata=metadata)
    reader = _Paragraphs()
    for part in (*member.iterfind("teiHeader/profileDesc/abstract"), body):
        reader.walk(part)
        reader.end_paragraph()
    return Document(laid_end_to_end(reader.blocks), "written", metadata=metadata)


class _Paragraphs:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.pieces: list[str] = []
        self.notes: list[Element] = []
        self.place: Place = {}  # where the reading is now
        self.opening: Place = {}  # where the paragraph began
        self.glued = False

    def add(self, text: str | None) -> None:
        text = (text or "").lstrip() if self.glued else text
        if text and (self.pieces or text.strip()):
            if not self.pieces:
                self.opening = self.place.copy()
            self.pieces.append(text)
            self.glued = False

    def glue(self, hyphens: str = "") -> None:
        while self.pieces and not self.pieces[-1].strip():
            self.pieces.pop()
        if self.pieces:
            self.pieces[-1] = self.pieces[-1].rstrip().rstrip(hyphens)
        self.glued = True

    def end_paragraph(self) -> None:
        if self.pieces:
            self.blocks.append(Block("".join(self.pieces), self.opening))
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
            self.blocks += [
                Block(row, self.place.copy()) for row in table_row([_texts(cell) for cell in element])
            ]
            return
        self._open(element)
        self.add(element.text)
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
            self.place |= timed(None, None, element.findtext("speaker") or element.get("who", "").lstrip("#"))
        if element.get("break") == "no":
            self.glue("-¬")
        elif tag in ("c", "pc") and (element.text or "").strip() in (".", ",", ";", ":", "!", "?", ")"):
            self.glue()
            self.glued = False
        elif tag in _SPACED or (tag == "w" and _follows_word(element)):
            self.add(" ")


def _follows_word(word: Element) -> bool:
    """Whether a space is owed before `word`, in a file that writes none between its tokens."""
    before = word.getprevious()
    if before is None or before.tail or before.get("join") in ("right", "both") or word.get("join") == "left":
        return False
    return before.tag in ("w", "pc", "c") and not (word.text or "").startswith(("'", "’", "n't"))


def _texts(element: Element) -> list[str]:
    reader = _Paragraphs()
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
            interval = seconds(point.get("interval"))
            since = times.get(point.get("since", "").lstrip("#"), 0)
            time = seconds(point.get("absolute")) if interval is None else seconds(since + interval * unit)
            times[attribute(point, "id")] = time or 0.0
    times.pop("", None)
    return times


def _utterances(body: Element, shared: dict[str, str], names: dict[str, str]) -> Iterator[Cue]:
    times = _times(body)
    for utterance in body.iter("u"):
        if next(utterance.iterancestors("u"), None) is not None:
            continue
        parent = utterance.getparent()
        who, start, end = (
            (utterance.get(key) or parent.get(key, "")).lstrip("#") for key in ("who", "start", "end")
        )
        for note in list(utterance.iter("note")):
            note.clear(keep_tail=True)
        speaker = names.get(who) or shared.get(who) or who
        yield Cue(
            Block(" ".join(_texts(utterance)), timed(times.get(start), times.get(end), speaker)), not who
        )
