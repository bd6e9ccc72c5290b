"""The table of evaluations, as commands and jobs run them.

Each is a dataclass of its options. Those are stored, so their names stay. Its `check` refuses what is wrong
or too large without doing the work, `run` gives a result, and `tables` says how to list that result.
"""

from collections.abc import Iterator, Sequence

from alignment_engine.errors import InputError
from alignment_engine.evaluation.alignment import Alignment
from alignment_engine.evaluation.clustering import Clustering
from alignment_engine.evaluation.results import Result
from alignment_engine.evaluation.slides import Slides
from alignment_engine.evaluation.sweep import Sweep

KINDS: dict[str, type[Alignment | Sweep | Slides | Clustering]] = {
    "alignment": Alignment,
    "sweep": Sweep,
    "slides": Slides,
    "clustering": Clustering,
}
TABLES = {kind: evaluation.tables for kind, evaluation in KINDS.items()}


def flat(kind: str, name: str, result: Result) -> tuple[Sequence[str], Iterator[Result]]:
    """The columns and rows of one of a result's tables."""
    if name not in TABLES[kind]:
        raise InputError(f"There is no table {name!r} here. Choose one of: {', '.join(TABLES[kind])}.")
    rows, columns = TABLES[kind][name]
    return columns, ({column: row[column] for column in columns} for row in rows(result))
