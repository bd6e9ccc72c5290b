"""A TMX translation memory as text: a document for each language, without the links between them."""

from collections import Counter, defaultdict

from alignment_engine.readers.alignments.tmx import parse_tmx, variant_language, variant_text
from alignment_engine.segmentation.blocks import Block, ParsedDocument, with_offsets


def read(text: str) -> list[ParsedDocument]:
    sides: dict[tuple[str, int], list[Block]] = defaultdict(list)
    for unit in parse_tmx(text).iter("tu"):
        seen: Counter[str] = Counter()  # both sides of a simplified text have one language
        for variant in unit.iterfind("tuv"):
            language = variant_language(variant)
            sides[language, seen[language]].append(Block(variant_text(variant)))
            seen[language] += 1
    documents = [
        ParsedDocument(with_offsets(blocks), "written", metadata={"tmx_language": language})
        for (language, _), blocks in sides.items()
    ]
    if len(documents) > 1:
        documents[0].warnings.append("Each language became a document. The links between them were not read.")
    return documents
