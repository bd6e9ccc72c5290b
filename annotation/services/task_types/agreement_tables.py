"""Agreement as tables for a terminal, and the measures of blocks in a report's pairs of annotators."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from alignment_engine.agreement.blocks import MEASURES, measures_in, pairwise_block_agreement
from alignment_engine.blocks import Block
from alignment_engine.writers.tables import terminal_table


def block_pairs(
    work: Mapping[str, Iterable[Block]], *, graded: bool = True, only: Container[str] | None = None
) -> list[dict[str, Any]]:
    """A report's "pairs", from each annotator's blocks. `agreement/blocks.html` shows them."""
    pairs = pairwise_block_agreement(work, only=only)
    return [{key: pair[key] for key in pair if graded or key != "grade_kappa"} for pair in pairs]


def block_pairs_text(pairs: Sequence[Mapping[str, Any]]) -> str:
    """The result of `block_pairs`, for a terminal."""
    tables = [
        text_table(
            [f"{' and '.join(pair['annotators'])}, on {pair['n']:,} segments", "Value (95% interval)"],
            [[MEASURES[key], pair[key]] for key in measures_in(pair)],
        )
        for pair in pairs
        if pair["n"]
    ]
    return "\n\n".join(tables) or "No segment was answered by two annotators."


def text_table(columns: list[str], rows: list[list[Any]]) -> str:
    """A cell may be a statistic."""
    return terminal_table(columns, (dict(zip(columns, map(_cell_text, row), strict=True)) for row in rows))


def _cell_text(cell: Any) -> Any:
    if not isinstance(cell, dict):
        return cell
    if cell["value"] is None:
        return f"undefined: {cell['reason']}"
    interval = "" if cell["low"] is None else f" ({cell['low']:.3f} to {cell['high']:.3f})"
    return f"{cell['value']:.3f}{interval}"
