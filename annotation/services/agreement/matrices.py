"""Two sets of labels on the same pairs, side by side."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from alignment_engine.agreement.coefficients import two_raters
from annotation.models import Scheme

Cells = Counter[tuple[str, str]]  # how many pairs got the first label from one and the second from the other


def matrix(cells: Cells, rows: Sequence[str], columns: Sequence[str]) -> dict[str, Any]:
    counts = [{"label": row, "counts": [cells[row, column] for column in columns]} for row in rows]
    return {"columns": list(columns), "rows": counts}


def agreement(cells: Cells, scale: Sequence[str] = ()) -> dict[str, Any]:
    """Raw agreement and Cohen's kappa, and with an ordered `scale` the linear one. None where undefined."""
    found: dict[str, Any] = {"n": cells.total(), "raw": None, "kappa": None, "kappa_linear": None}
    if not found["n"]:
        return found
    found["raw"] = sum(count for (a, b), count in cells.items() if a == b) / found["n"]
    if scale:
        first, second = (np.array([scale.index(cell[side]) for cell in cells]) for side in (0, 1))
        values = two_raters(np.array([list(cells.values())], dtype=float), first, second, len(scale))
        for name in ("kappa", "kappa_linear"):
            value = float(values[name][0])
            found[name] = None if math.isnan(value) else value
    return found


def on_labels(cells: Cells, scheme: Scheme) -> dict[str, Any]:
    """Labels that have no order get no linear kappa."""
    found = agreement(cells, scheme.names)
    return found if scheme.is_ordered else found | {"kappa_linear": None}


def on_alignment(cells: Cells, first: Collection[str], second: Collection[str]) -> dict[str, Any]:
    """Agreement on aligned or not, given each side's aligned labels. It needs no common scale."""
    merged: Cells = Counter()
    for (a, b), count in cells.items():
        merged["yes" if a in first else "no", "yes" if b in second else "no"] += count
    return {
        **agreement(merged, ("no", "yes")),
        "both": merged["yes", "yes"],
        "only_first": merged["yes", "no"],
        "only_second": merged["no", "yes"],
    }
