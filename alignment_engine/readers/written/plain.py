"""Plain text."""

import re

from alignment_engine.readers.records import Block, Document


def read(text: str) -> list[Document]:
    found = re.finditer(r"\S[^\n]*(?:\n[^\S\n]*\S[^\n]*)*", text)
    return [
        Document(
            [Block(" ".join(m[0].split()), {"start": m.start(), "end": m.end()}) for m in found], "written"
        )
    ]
