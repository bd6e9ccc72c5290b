"""Finding the two texts of a pair among a row's fields."""

from alignment_engine.errors import InputError
from alignment_engine.readers.options import ReadOptions
from alignment_engine.readers.pairs.records import PairOptions, Side
from alignment_engine.readers.tabular.rows import Row, Table, cell_text

TEXT_HEADERS = (
    ("text_a", "text_b"),
    ("left", "right"),
    ("text1", "text2"),
    ("sentence1", "sentence2"),
    ("sentence_a", "sentence_b"),
    ("question1", "question2"),
    ("premise", "hypothesis"),
    ("anchor", "positive"),
    ("source", "target"),
    ("#1 String", "#2 String"),
)
ID_HEADERS = (
    ("segment_a", "segment_b"),
    ("id_a", "id_b"),
    ("id1", "id2"),
    ("qid1", "qid2"),
    ("#1 ID", "#2 ID"),
)


def find_sides(table: Table, options: ReadOptions, pair_options: PairOptions, *, shown_only: bool) -> None:
    """Give the names text_a, text_b, segment_a and segment_b to the columns that hold those.

    `shown_only` says that the columns are just the fields that an annotator was shown.
    """
    for ours, known in ((("text_a", "text_b"), TEXT_HEADERS), (("segment_a", "segment_b"), ID_HEADERS)):
        found = next((pair for pair in known if all(header in table for header in pair)), None)
        if found and not any(column in options.columns for column in ours):
            for column, header in zip(ours, found, strict=True):
                table.assign(column, table.header(header))
    if ("text_a" in table) != ("text_b" in table) and "text" in table:
        table.assign("text_b" if "text_a" in table else "text_a", table.header("text"))
    if all(f"text_{side}" in table or f"segment_{side}" in table for side in "ab"):
        return
    if shown_only and len(table.columns) == 2 and not options.columns and not pair_options.separator:
        table.assign("text_a", table.columns[0])
        table.assign("text_b", table.columns[1])
    elif "text" not in table:
        raise InputError(
            f"{table.name}: it is not clear where the two texts are. "
            f"The fields are {table.describe_columns()}. "
            "Choose them with --column text_a=NAME --column text_b=NAME, or give the ids of imported "
            "segments as segment_a and segment_b."
        )


def read_sides(row: Row, options: ReadOptions, pair_options: PairOptions) -> tuple[Side, Side]:
    if any(f"text_{side}" in row.table or f"segment_{side}" in row.table for side in "ab"):
        texts = [row["text_a"], row["text_b"]]
    else:
        texts = _split_shared_field(row, pair_options.separator)
    a, b = (
        Side(
            options.prefix + row[f"segment_{side}"] if row[f"segment_{side}"] else "",
            text,
            options.prefix + row[f"document_{side}"] if row[f"document_{side}"] else "",
            row["group"] or options.group,
            row[f"modality_{side}"] or options.modality,
        )
        for side, text in zip("ab", texts, strict=True)
    )
    return a, b


def _split_shared_field(row: Row, separator: str) -> list[str]:
    both = row.value("text")
    if isinstance(both, dict | list):
        parts = list(both.values() if isinstance(both, dict) else both)
    else:
        parts = cell_text(both).split(separator.replace("\\n", "\n").replace("\\t", "\t") or "\n")
    texts = [text for part in parts if (text := cell_text(part))]
    if len(texts) != 2:
        raise InputError(
            f"{row.where}: the text has {len(texts)} part{'s' * (len(texts) != 1)}, and a pair needs two. "
            "Say what stands between them with --separator, or which field holds the second with "
            "--column text_b=NAME."
        )
    return texts
