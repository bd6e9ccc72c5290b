"""Gold blocks as Vecalign's bead lists: `[0, 1]:[2]` aligns the first two left lines with the third right."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from alignment_engine.blocks import Block, joined
from alignment_engine.writers.block_rows import GoldBlocks
from alignment_engine.writers.cells import file_stem, one_line
from alignment_engine.writers.dataset import Dataset, File, encoded, json_file

BEADS, IDS = "beads.txt", "ids.json"

_ABOUT = (
    "Each folder holds a left document in left.txt, and all that it faces in right.txt, a segment per line. "
    "ids.json names the documents and each line's segment.",
    "beads.txt has a line per gold block, in the order of left.txt. Lines count from 0. Beads may cross, and "
    "a right line may be in several.",
    "partition.txt joins the beads that share a line. Where all of left.txt has gold, it also lists the "
    "right lines that have no counterpart.",
)


def write_beads(dataset: Dataset) -> Iterator[File]:
    """A folder for each left document that has gold."""
    gold = GoldBlocks(dataset)
    by_document = defaultdict(list)
    for row in gold.rows:
        if row["left"]:
            block = Block(tuple(row["left"]), tuple(row["right"]) if gold.is_aligned(row) else ())
            by_document[gold.document(block.left[0])].append(block)
    implied = left_out = 0
    for number, (name, blocks) in enumerate(by_document.items(), 1):
        left, right = gold.active[name], [key for other in gold.sides[name] for key in gold.active[other]]
        lines = {key: line for keys in (left, right) for line, key in enumerate(keys)}
        beads = [block for block in blocks if all(key in lines for key in block.left + block.right)]
        partition = _partition(beads, left, right, lines)
        left_out += len(blocks) - len(beads)
        implied += _count_links(partition) - _count_links(beads)

        folder = f"{number:0{len(str(len(by_document)))}}-{file_stem(name)}"
        for side, keys in (("left", left), ("right", right)):
            yield f"{folder}/{side}.txt", encoded([one_line(gold.text([key])) for key in keys])
        for file, listed in ((BEADS, beads), ("partition.txt", partition)):
            yield f"{folder}/{file}", encoded([_bead(block, lines) for block in listed])
        ids = {"documents": [name, *gold.sides[name]], "left": left, "right": right}
        yield f"{folder}/{IDS}", [json_file(ids)]
    about = [one_line(dataset.title), *_ABOUT, *gold.notes()]
    about.append(f"Links that partition.txt implies and nobody judged: {implied:,}.")
    if left_out:
        about.append(f"Blocks left out because a segment was since excluded or replaced: {left_out:,}.")
    yield "README.md", encoded(about, end="\n\n")


def _partition(
    beads: Sequence[Block], left: Sequence[str], right: Sequence[str], lines: dict[str, int]
) -> list[Block]:
    """Each line in one bead, and a line with no counterpart in its own, as sentence aligners give them."""
    partition = joined([bead for bead in beads if bead.right])
    partition += [Block((key,), ()) for bead in beads if not bead.right for key in bead.left]
    partition.sort(key=lambda bead: lines[bead.left[0]])
    if sum(len(bead.left) for bead in beads) < len(left):
        return partition
    linked = {key for bead in beads for key in bead.right}
    unlinked = [key for key in reversed(right) if key not in linked]
    ordered = []
    for bead in partition:
        first = min((lines[key] for key in bead.right), default=0)
        while unlinked and lines[unlinked[-1]] < first:
            ordered.append(Block((), (unlinked.pop(),)))
        ordered.append(bead)
    return ordered + [Block((), (key,)) for key in reversed(unlinked)]


def _count_links(blocks: Sequence[Block]) -> int:
    return sum(len(block.left) * len(block.right) for block in blocks)


def _bead(block: Block, lines: dict[str, int]) -> str:
    return ":".join(str(sorted(lines[key] for key in side)) for side in (block.left, block.right))
