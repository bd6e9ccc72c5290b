"""Gold blocks as line-parallel files, as Moses and most translation tools read them."""

from collections import defaultdict
from collections.abc import Iterator

from alignment_engine.writers.block_rows import GoldBlocks
from alignment_engine.writers.cells import as_json, file_stem, one_line
from alignment_engine.writers.dataset import Dataset, File, encoded


def write_parallel(dataset: Dataset) -> Iterator[File]:
    """Each pair of languages gets a folder, where there are several."""
    gold = GoldBlocks(dataset)
    aligned = [row for row in gold.rows if gold.is_aligned(row)]
    lines = defaultdict(list)
    for row in aligned:
        source = gold.language(row["left"][0])
        for target, right in gold.by_language(row["right"]).items():
            line = {"left": row["left"], "right": right, "label": row["label"], "tags": row["tags"]}
            lines[file_stem(f"{source}_{target}")].append(line)
    for languages, blocks in lines.items():
        folder = f"{languages}/" if len(lines) > 1 else ""
        for side in ("left", "right"):
            yield f"{folder}{side}.txt", encoded([one_line(gold.text(block[side])) for block in blocks])
        yield f"{folder}blocks.jsonl", encoded(map(as_json, blocks))
    about = [
        one_line(dataset.title),
        "Line n of left.txt aligns with line n of right.txt. Line n of blocks.jsonl has their ids and label.",
        f"Languages, left then right: {', '.join(lines) or 'none'}.",
        f"Blocks left out because they have no counterpart: {len(gold.rows) - len(aligned):,}.",
        *gold.notes(),
    ]
    yield "README.md", encoded(about, end="\n\n")
