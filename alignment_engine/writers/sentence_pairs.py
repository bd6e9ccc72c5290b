"""Gold in the layouts of the STS benchmark and the Microsoft Research Paraphrase corpus. Neither quotes."""

from collections.abc import Iterator
from itertools import chain, starmap

from alignment_engine.writers.cells import one_line
from alignment_engine.writers.dataset import Dataset, Row, encoded


def write_sts(dataset: Dataset) -> Iterator[bytes]:
    """Genre, file, year, id, a score from 0 to 5, and the two texts, with no header."""
    corpus, year = dataset.study["corpus"]["name"], dataset.study["campaign"]["created"][:4]

    def line(number: int, row: Row) -> str:
        file, score = row["group"] or corpus, f"{5 * dataset.grade_share(row):.3f}"
        return _line(corpus, file, year, f"{number:04}", score, row["text_a"], row["text_b"])

    return encoded(starmap(line, enumerate(dataset.rows("gold"), 1)))


def write_msrp(dataset: Dataset) -> Iterator[bytes]:
    """Quality is 1 for an aligned pair, and 0 for a judged negative."""
    lines = (
        _line(str(int(row["aligned"])), row["segment_a"], row["segment_b"], row["text_a"], row["text_b"])
        for row in dataset.rows("gold")
    )
    return encoded(chain([_line("Quality", "#1 ID", "#2 ID", "#1 String", "#2 String")], lines))


def _line(*cells: str) -> str:
    return "\t".join(map(one_line, cells))
