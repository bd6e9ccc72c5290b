"""The results of `kinds` as flat tables, for terminals and downloads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from alignment_engine.errors import InputError
from alignment_engine.writers.cells import one_line

Result = dict[str, Any]
Cells = Iterator[Sequence[Any]]

_COUNTS = ("threshold", "retrieved", "found", "precision", "recall", "f")
_ERRORS = ("BR", "NR", "ER")
_ACCURACY = ("regions", "alignable", "raw_accuracy", "alignable_accuracy")
CLUSTER_SCORES = ("f", "ari", "v", "vi", "nvi", "bcubed", "maf")


class Flat(NamedTuple):
    columns: Sequence[str]
    cells: Callable[[Result], Cells]


def _links(result: Result) -> Cells:
    return ((a, b, round(score, 6)) for a, b, score in result["links"])


def _ranking(result: Result) -> Cells:
    for rank, row in enumerate(result["results"], 1):
        table = row["overall"]
        yield (
            rank,
            row["name"],
            *map(table["best"].get, _COUNTS),
            row["map"],
            table["rdr"],
            table["rdr_relative"],
        )


def parts(row: Result) -> list[tuple[str, str, Result]]:
    """One method's tables, each with its label or its modality pair, or neither for the overall one."""
    return [
        ("", "", row["overall"]),
        *((table["label"], "", table) for table in row["labels"]),
        *(
            ("", " / ".join(name or "none" for name in table["modalities"]), table)
            for table in row["modalities"]
        ),
    ]


def _thresholds(result: Result) -> Cells:
    for row in result["results"]:
        for label, modalities, table in parts(row):
            for counts in table["rows"]:
                yield (
                    row["name"],
                    label,
                    modalities,
                    *map(counts.get, _COUNTS),
                    table["rdr"],
                    table["rdr_relative"],
                )


def _curves(result: Result) -> Cells:
    for row in result["results"]:
        for step, counts in enumerate(zip(*(row["curve"][name] for name in _COUNTS[1:]), strict=True)):
            yield row["name"], step / 100, *counts


def _tally(row: Result) -> list[Any]:
    return [*map(row.get, _ACCURACY), *map(row["errors"].get, _ERRORS)]


def _accuracy(result: Result) -> Cells:
    return ((row["aligner"], *_tally(row)) for row in result["aligners"])


def _region_types(result: Result) -> Cells:
    return ((row["aligner"], p["region"], *_tally(p)) for row in result["aligners"] for p in row["by_region"])


def _reduction(result: Result) -> Cells:
    for row in result["error_reduction"]:
        yield (
            row["from"],
            row["to"],
            *(row[name]["reduction"] for name in ("overall", *_ERRORS)),
            row["introduced"],
        )


def outcome(link: str | None, gold: Sequence[str]) -> str:
    if link is None:
        return "ER" if gold else "correct"
    return "correct" if link in gold else "BR" if gold else "NR"


def _regions(result: Result) -> Cells:
    for row in result["regions"]:
        for name, link in row["links"].items():
            yield row["region"], name, link, row["gold"], outcome(link, row["gold"])


def _members(result: Result) -> Cells:
    for cluster in result["clusters"]:
        for member in cluster["members"]:
            topics = result["topics"].get(member["segment_id"])
            yield member["segment_id"], cluster["cluster"], round(member["membership"], 6), topics


def _cluster_scores(result: Result) -> Cells:
    if result["scores"]:
        yield result["algorithm"], result["method"], result["k"], *map(result["scores"].get, CLUSTER_SCORES)


# The first table of a kind is its main one.
TABLES = {
    "alignment": {"links": Flat(("segment_a", "segment_b", "score"), _links)},
    "sweep": {
        "ranking": Flat(("rank", "method", *_COUNTS, "map", "rdr", "rdr_relative"), _ranking),
        "thresholds": Flat(("method", "label", "modalities", *_COUNTS, "rdr", "rdr_relative"), _thresholds),
        "curves": Flat(("method", *_COUNTS), _curves),
    },
    "slides": {
        "accuracy": Flat(("aligner", *_ACCURACY, *_ERRORS), _accuracy),
        "region-types": Flat(("aligner", "region_type", *_ACCURACY, *_ERRORS), _region_types),
        "error-reduction": Flat(("from", "to", "overall", *_ERRORS, "introduced"), _reduction),
        "regions": Flat(("segment_id", "aligner", "link", "gold", "outcome"), _regions),
    },
    "clustering": {
        "clusters": Flat(("segment_id", "cluster", "membership", "topics"), _members),
        "scores": Flat(("algorithm", "method", "k", *CLUSTER_SCORES), _cluster_scores),
    },
}


def flat(kind: str, name: str, result: Result) -> tuple[Sequence[str], Iterator[dict[str, Any]]]:
    """A table's columns and rows."""
    if name not in TABLES[kind]:
        raise InputError(f"There is no table {name!r} here. Choose one of: {', '.join(TABLES[kind])}.")
    columns, cells = TABLES[kind][name]
    return columns, (dict(zip(columns, row, strict=True)) for row in cells(result))


def as_text(columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> str:
    """Aligned columns for a terminal, with numbers to the right."""

    def shown(value: Any) -> str:
        return "-" if value is None else f"{value:.3f}" if isinstance(value, float) else one_line(str(value))

    rows = list(rows)
    lines = [list(columns), *([shown(row[column]) for column in columns] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    sides = ["<" if rows and isinstance(rows[0][column], str) else ">" for column in columns]
    return "\n".join(
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths, strict=True)
        ).rstrip()
        for line in lines
    )
