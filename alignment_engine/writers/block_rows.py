"""A block as a row of the `blocks` table, and what the writers of block formats read from those rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from alignment_engine.blocks import Block, qualified_name
from alignment_engine.errors import InputError
from alignment_engine.writers.dataset import Dataset, Row


def block_row(block: Block, texts: Mapping[str, str], decided_by: str) -> dict[str, Any]:
    """`texts` is each segment's text by its id. Give each side of the block in reading order."""
    return {
        "left": list(block.left),
        "right": list(block.right),
        "text_left": " ".join(texts[key] for key in block.left),
        "text_right": " ".join(texts[key] for key in block.right),
        "shape": block.shape,
        "label": block.label,
        "tags": list(block.tags),
        "decided_by": decided_by,
    }


class GoldBlocks:
    """A data set's blocks, with the segments that they name. Blocks and their sides are in reading order."""

    def __init__(self, dataset: Dataset) -> None:
        if dataset.sides is None:
            raise InputError("This format needs blocks. Export a campaign that aligns documents.")
        self._dataset, self.sides = dataset, dataset.sides
        names = {name for left, rights in self.sides.items() for name in (left, *rights)}
        self.segments: dict[str, Row] = {}
        for row in dataset.rows("segments"):
            name = qualified_name(row["document"], row["group"], row["modality"])
            kept = {
                column: row[column] for column in ("document", "modality", "text", "state") if column in row
            }
            self.segments[row["segment_id"]] = kept | {"document": name} if name in names else kept
        self.active: dict[str, list[str]] = defaultdict(list)  # each document's ids
        for key, row in self.segments.items():
            if row.get("state", "active") == "active":
                self.active[row["document"]].append(key)
        order = {key: number for number, key in enumerate(self.segments)}
        self.rows: list[Row] = [
            {**row, **{side: sorted(row[side], key=order.__getitem__) for side in ("left", "right")}}
            for row in dataset.rows("blocks")
        ]
        self.rows.sort(key=lambda row: order[(row["left"] or row["right"])[0]])

    def is_aligned(self, row: Row) -> bool:
        """False with no counterpart, and for a grade that the campaign does not count as aligned."""
        unaligned = self._dataset.scale[: self._dataset.study["campaign"]["aligned_from"]]
        return bool(row["left"] and row["right"]) and row["label"] not in unaligned

    def document(self, key: str) -> str:
        return self.segments[key]["document"]

    def language(self, key: str) -> str:
        language = self._dataset.languages.get(self.document(key)) or self.segments[key].get("language")
        return (language or self._dataset.study["corpus"]["language"]).replace("_", "-")

    def by_language(self, keys: Sequence[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for key in keys:
            found[self.language(key)].append(key)
        return found

    def text(self, keys: Sequence[str]) -> str:
        return " ".join(self.segments[key]["text"] for key in keys)

    def notes(self) -> Iterator[str]:
        """What a reader who expects a whole, orderly translation must know of this gold."""
        place = {key: (name, n) for name, keys in self.active.items() for n, key in enumerate(keys)}

        def has_gap(keys: Sequence[str]) -> bool:
            places = [place[key] for key in keys if key in place]
            return any(a == b and n > m + 1 for (a, m), (b, n) in pairwise(places))

        answered = {key for row in self.rows for key in row["left"]}
        aligned = [row for row in self.rows if self.is_aligned(row)]
        uses = Counter(key for row in aligned for key in row["right"])
        counts = {
            "Left segments with no gold yet, which may well have a counterpart": sum(
                key not in answered for name in self.sides for key in self.active[name]
            ),
            "Blocks that join segments which are not adjacent": sum(
                has_gap(row["left"]) or has_gap(row["right"]) for row in aligned
            ),
            "Blocks that join several right documents": sum(
                len(set(map(self.document, row["right"]))) > 1 for row in aligned
            ),
            "Right segments that are in several blocks": sum(count > 1 for count in uses.values()),
        }
        return (f"{what}: {count:,}." for what, count in counts.items() if count)
