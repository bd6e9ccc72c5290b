"""Gold as TEI P5: the segments by document, and the pairs as links between them."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from urllib.parse import quote

from alignment_engine.writers.cells import xml_attribute, xml_safe, xml_text
from alignment_engine.writers.dataset import Dataset, Row, encoded
from alignment_engine.writers.study import about_labels, caveat

# `_x` starts an escape, so a literal one is escaped too. Two ids then never become one.
_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9._-]|_(?=x)")


def write_tei(dataset: Dataset) -> Iterator[bytes]:
    return encoded(_lines(dataset))


def _lines(dataset: Dataset) -> Iterator[str]:
    corpus = dataset.study["corpus"]
    licence = (dataset.study.get("release") or {}).get("licence") or "No licence is stated."
    yield f"""<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
<teiHeader>
  <fileDesc>
    <titleStmt><title>{xml_text(dataset.title)}</title></titleStmt>
    <publicationStmt><p>{xml_text(licence)}</p></publicationStmt>
    <sourceDesc><p>{xml_text(corpus["description"] or corpus["name"])}</p></sourceDesc>
  </fileDesc>
  <encodingDesc>
    <p>{xml_text(about_labels(dataset.study))} {caveat(dataset.study)}</p>
  </encodingDesc>
</teiHeader>
<text xml:lang={xml_attribute(corpus["language"])}>
<body>"""
    for document, rows in groupby(dataset.rows("segments"), lambda row: row["document"]):
        for position, row in enumerate(rows):
            if position == 0:
                kind = f" subtype={xml_attribute(_token(row['modality']))}" if row["modality"] else ""
                own = f" xml:lang={xml_attribute(row['language'])}" if row.get("language") else ""
                yield f'<div type="document"{kind}{own} n={xml_attribute(document)}>'
            yield _segment(row, dataset.standoff)
        yield "</div>"
    yield "</body>\n</text>\n<standOff>"
    for aligned, kind in ((True, "alignment"), (False, "judged-not-aligned"), (None, "judged")):
        links = (_link(row) for row in dataset.rows("gold") if row["aligned"] == aligned)
        if first := next(links, None):  # TEI forbids an empty group
            yield from chain([f'<linkGrp type="{kind}">', first], links, ["</linkGrp>"])
    yield "</standOff>\n</TEI>"


def _link(row: Row) -> str:
    target = f"#{_xml_id(row['segment_a'])} #{_xml_id(row['segment_b'])}"
    label = xml_attribute(_token(row["label"]))
    return f'  <link type={label} subtype="{row["decided_by"]}" target="{target}"/>'


def _segment(row: Row, standoff: bool) -> str:
    start = f'  <ab xml:id="{_xml_id(row["segment_id"])}" n={xml_attribute(row["segment_id"])}'
    if not standoff:
        return f"{start}>{xml_text(row['text'])}</ab>"
    if row.get("start") is None:
        return f"{start}/>"
    # RFC 5147's way of pointing at the characters of a plain text.
    return f'{start} source="{quote(xml_safe(row["document"]))}#char={row["start"]},{row["end"]}"/>'


def _xml_id(segment_id: str) -> str:
    return "s" + _NOT_IN_NAME.sub(lambda match: f"_x{ord(match[0]):X}_", segment_id)


def _token(text: str) -> str:
    return "_".join(text.split())
