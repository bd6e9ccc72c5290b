"""The parts of a study's report that only a campaign of whole documents has."""

from collections.abc import Iterator, Mapping
from typing import Any

from alignment_engine.writers.markup import Bar, Chart, Part, ReportTable, plural

_MAX_SHAPES = 12


def method_text(blocks: Mapping[str, Any]) -> str:
    sides = "Each document faced the later ones of its group."
    if blocks["left"]:
        sides = f"Each document of the modality {blocks['left']} faced the other modalities of its group."
    return (
        f"Annotators aligned whole documents, of which {len(blocks['sides']):,} stood on the left. {sides} "
        "Every left passage got its counterparts, or none. Suggestions were last set to show on "
        f"{blocks['suggestion_share']:.0%} of the documents."
    )


def gold_parts(study: Mapping[str, Any]) -> Iterator[Part]:
    blocks, scale = study["blocks"], study["campaign"]["scale"]
    shapes = sorted(blocks["shapes"].items(), key=lambda entry: (-entry[1], entry[0]))
    total = sum(count for _, count in shapes)
    if rest := sum(count for _, count in shapes[_MAX_SHAPES:]):
        shapes[_MAX_SHAPES:] = [("Others", rest)]
    yield (
        f"The gold passages form {plural(total, 'block')}, with {plural(blocks['links'], 'link')}. A shape "
        "counts a block's segments on the left and on the right, so 1:0 is a passage with no counterpart."
    )
    rows = [[shape, f"{n:,}", f"{n / total:.0%}"] for shape, n in shapes]
    yield ReportTable("shapes", "Gold blocks by shape", ["Shape", "Blocks", "Share"], rows)
    bars = [Bar(shape, n, f"{n:,}") for shape, n in shapes]
    yield Chart("shapes", "Gold blocks by shape", bars, max(n for _, n in shapes))
    rows = [[name if name != scale[0] else "No counterpart", f"{study['labels'][name]:,}"] for name in scale]
    yield ReportTable("labels", "Gold passages by grade", ["Grade", "Passages"], rows[::-1])
    if blocks["tags"]:
        rows = [[tag, f"{n:,}"] for tag, n in blocks["tags"].items()]
        yield ReportTable("tags", "Gold blocks by tag", ["Tag", "Blocks"], rows)


def limits_text(study: Mapping[str, Any]) -> str:
    return (
        f"{sum(study['decided_by'].values()):,} of the {study['blocks']['passages']:,} left passages have "
        "gold. Documents were handed out in order, so an unfinished gold is no random sample of the corpus. "
        "Where suggestions were shown, the gold may favour methods like the one that made them."
    )
