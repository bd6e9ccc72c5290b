"""Ratings files: one row per rating, or one row per item and a column per rater."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import comb
from typing import Any, NamedTuple

from alignment_engine.agreement.rater_columns import LabelKey, find_raters, label_key, missing_marks
from alignment_engine.agreement.report import Pattern, agreement_report, count_patterns
from alignment_engine.errors import InputError
from alignment_engine.readers.sources import PathLike
from alignment_engine.readers.tables import Row, Table, header_key, read_table
from alignment_engine.readers.tabular.rows import cell_text, listing
from alignment_engine.scales import BINARY, FOUR_GRADES

_ALIASES = {
    "item": ["item_id", "pair", "pair_id", "instance_id", "task", "unit", "subject", "id"],
    "annotator": ["annotator_id", "rater", "coder", "judge", "user", "user_id", "worker", "worker_id"],
    "label": ["rating", "grade", "judgment", "category"],
}
_OPTIONAL_COLUMNS = ("segment_a", "segment_b", "campaign", "revision", "counted", "blind_label")
_TOTALS = ("total", "sum", "mean", "average")
_MAX_LABELS = 101
_MAX_QUICK_ANNOTATORS = 50
_MAX_QUICK_STEPS = 2_000_000
_COLUMNS_ADVICE = "Give the columns item, annotator and label, or an item column and one column per rater."


class _Rating(NamedTuple):
    item: tuple[str, ...]
    annotator: str
    label: str
    row: Row


def ratings_report(
    source: PathLike | bytes,
    scale: Sequence[str] | None = None,
    *,
    name: str | None = None,
    quick: bool = False,
    columns: Mapping[str, str] | None = None,
    raters: Sequence[str] = (),
) -> dict[str, Any]:
    """The agreement report of a ratings file, with "warnings" about how it was read.

    Without a `scale`, numbers and goldalign's own labels order themselves. Other labels get no order, and
    so no weighted statistics. Every label above the lowest counts as aligned. With `quick`, for a web
    request, a file that would take long is refused. `columns` gives the headers of the item, the annotator
    and the label. Where each rater has a column instead, `raters` gives those.
    """
    table = read_ratings(source, name)
    _assign_columns(table, columns or {}, raters)
    labels = [label.strip() for label in scale or []]
    known = {label_key(label) for label in labels}
    if scale and (len(labels) < 2 or "" in labels or len(known) < len(labels)):
        raise InputError(
            f"The scale {','.join(scale)!r} must name two or more labels, each once, lowest first."
        )
    is_long = not raters and ("annotator" in table or "label" in table)
    found = list(_long_ratings(table)) if is_long else _wide_ratings(table, raters, known)
    ratings = _latest_revisions(_without_missing(found, known, table))
    if not ratings:
        raise InputError(f"{table.name} holds no ratings. {_COLUMNS_ADVICE}")
    _warn_of_lookalikes({rating.annotator for rating in ratings}, table)
    ordered = True
    if not labels:
        labels, ordered = _infer_scale({rating.label for rating in ratings}, table)
    spelling = {label_key(label): label for label in labels}
    for rating in ratings:
        if label_key(rating.label) not in spelling:
            raise InputError(
                f"{rating.row.where}: the label {rating.label!r} is not on the scale {','.join(labels)}. "
                "Correct it, or add it to the scale."
            )
    patterns = count_patterns(((r.item, r.annotator, spelling[label_key(r.label)]) for r in ratings), labels)
    if quick:
        _check_quick(patterns, len({rating.annotator for rating in ratings}), len(labels), table)
    aligned_from = 1 if ordered and len(labels) > 1 else None
    report = agreement_report(patterns, labels, aligned_from, ordered=ordered or len(labels) <= 2)
    return {**report, "warnings": table.warnings}


def read_ratings(source: PathLike | bytes, name: str | None = None) -> Table:
    table = read_table(source, optional=(*_ALIASES, *_OPTIONAL_COLUMNS), aliases=_ALIASES, name=name)
    # The header may hold raters' names alone, so look for none of ours.
    return table if table.rows else read_table(source, name=name)


def _assign_columns(table: Table, columns: Mapping[str, str], raters: Sequence[str]) -> None:
    if unknown := sorted(columns.keys() - _ALIASES.keys()):
        raise InputError(f"Unknown column {unknown[0]!r}. Choose from: {', '.join(_ALIASES)}.")
    if raters and (columns.get("annotator") or columns.get("label")):
        raise InputError("Choose either a column for each rater, or the columns for annotator and label.")
    for column, header in {c: _header(table, name) for c, name in columns.items() if name}.items():
        table.assign(column, header)


def _check_quick(patterns: Iterable[Pattern], annotators: int, labels: int, table: Table) -> None:
    """Refuse a large file. Every two annotators get a matrix of labels, and are compared on each pattern."""
    steps = comb(annotators, 2) * labels**2 + sum(comb(len(pattern), 2) for pattern in patterns)
    if annotators > _MAX_QUICK_ANNOTATORS or steps > _MAX_QUICK_STEPS:
        raise InputError(
            f"{table.name} has {annotators:,} annotators and {labels} labels, which is too much to measure "
            "here. Use `goldalign agreement --file`."
        )


def _warn_of_lookalikes(annotators: set[str], table: Table) -> None:
    first: dict[str, str] = {}
    for name in sorted(annotators):
        bare = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
        if first.setdefault(bare, name) != name:
            table.warnings.append(
                f"{table.name}: {first[bare]!r} and {name!r} were taken as two annotators. "
                "If they are one person, spell the name one way."
            )


def _item(table: Table, row: Row) -> tuple[str, ...]:
    by_pair = "segment_a" in table and "segment_b" in table
    names = sorted([row["segment_a"], row["segment_b"]]) if by_pair else [row["item"]]
    if not all(names):
        raise InputError(f"{row.where}: the row does not say which item it rates. Fill that in.")
    return (row["campaign"], *names)


def _long_ratings(table: Table) -> Iterator[_Rating]:
    needed = ("annotator", "label", "segment_b" if "segment_a" in table else "item")
    if missing := [column for column in needed if column not in table]:
        raise InputError(
            f"{table.name} has no {missing[0]!r} column. It has {table.describe_columns()}. {_COLUMNS_ADVICE}"
        )
    uncounted = 0
    for row in table.rows:
        if row["counted"].lower() in ("false", "0"):
            uncounted += 1
        elif not row["annotator"]:
            raise InputError(f"{row.where}: the annotator is empty. Fill it in, or remove the row.")
        else:
            label = row["blind_label"] if "blind_label" in table else row["label"]
            yield _Rating(_item(table, row), row["annotator"], label, row)
    if uncounted:
        table.warnings.append(
            f"{table.name}: {uncounted:,} rows are marked as not counted, and were left out."
        )


def _wide_ratings(table: Table, chosen: Sequence[str], scale: Collection[LabelKey]) -> list[_Rating]:
    if table.rows and any(cell_text(cell).casefold() in _TOTALS for cell in _leading_cells(table)):
        table.warnings.append(f"{table.rows.pop().where} looks like a row of totals, and was left out.")
    raters = list(dict.fromkeys(_header(table, name) for name in chosen)) or find_raters(table, scale)
    if len(raters) < 2:
        has = f"Its columns are {table.describe_columns()}" if table.columns else "It is empty"
        raise InputError(f"{table.name} has no ratings by two raters. {has}. {_COLUMNS_ADVICE}")
    if not chosen:
        others = listing(column for column in table.columns if column not in (*raters, table.header("item")))
        table.warnings.append(
            f"{table.name} was read as one column per rater: {', '.join(raters)}."
            + (f" These were not taken for raters: {others}." if others else "")
        )
    named = table.header("item") not in ("", *raters) or ("segment_a" in table and "segment_b" in table)
    items = (_item(table, row) if named else (str(number),) for number, row in enumerate(table.rows))
    return [
        _Rating(item, rater, row[rater], row)
        for item, row in zip(items, table.rows, strict=True)
        for rater in raters
    ]


def _leading_cells(table: Table) -> list[Any]:
    """The cells in which the last row would say that it holds totals."""
    return [table.rows[-1].value(column) for column in ("item", table.columns[0])]


def _header(table: Table, name: str) -> str:
    if name not in table:
        raise InputError(f"{table.name} has no column {name!r}. Its columns are {table.describe_columns()}.")
    return next(
        (column for column in table.columns if header_key(column) == header_key(name)), table.header(name)
    )


def _without_missing(ratings: list[_Rating], scale: Collection[LabelKey], table: Table) -> list[_Rating]:
    marks = missing_marks((rating.label for rating in ratings), scale)
    if written := sorted(marks - {""}):
        table.warnings.append(
            f"{table.name}: {listing(map(repr, written))} was read as no rating. "
            "If it is a label, give the scale."
        )
    ratings = [rating for rating in ratings if rating.label not in marks]
    words = [rating for rating in ratings if isinstance(label_key(rating.label), str)]
    # Beside + and -, a 0 is a label like any other.
    has_numbers = len({label_key(r.label) for r in ratings} - {label_key(r.label) for r in words}) > 1
    if not scale and has_numbers and 0 < 4 * len(words) <= len(ratings):
        raise InputError(
            f"{words[0].row.where}: {words[0].label[:60]!r} stands among numbers. If it means no rating, "
            "empty the cell. If it is a label, give the scale."
        )
    return ratings


def _latest_revisions(ratings: list[_Rating]) -> list[_Rating]:
    """Each annotator's highest revision for each item. Row order never decides."""
    latest: dict[tuple[tuple[str, ...], str], _Rating] = {}
    for rating in sorted(ratings, key=_revision, reverse=True):
        kept = latest.setdefault((rating.item, rating.annotator), rating)
        if _revision(kept) == _revision(rating) and label_key(kept.label) != label_key(rating.label):
            raise InputError(
                f"{rating.row.where}: {rating.annotator} rates this item {rating.label!r} here, but "
                f"{kept.label!r} at {kept.row.where}. Keep one row, or number them in a 'revision' column."
            )
    return list(latest.values())


def _revision(rating: _Rating) -> float:
    revision = label_key(rating.row["revision"] or "0")
    if isinstance(revision, str):
        raise InputError(f"{rating.row.where}: the revision {revision!r} is not a number. Correct it.")
    return revision


def _infer_scale(used: set[str], table: Table) -> tuple[list[str], bool]:
    """The scale that the labels imply, and whether its order is known."""
    spelling = {label_key(label): label for label in sorted(used, reverse=True)}
    if len(spelling) > _MAX_LABELS:
        raise InputError(
            f"{table.name} has {len(spelling):,} different labels, but the limit is {_MAX_LABELS}. "
            f"Check that no column of texts or ids was read as ratings. {_COLUMNS_ADVICE}"
        )
    for scale in (FOUR_GRADES, BINARY):
        if set(spelling) <= set(scale):
            return list(scale), True
    numbers = sorted(key for key in spelling if isinstance(key, float))
    if len(numbers) < len(spelling):
        labels = sorted(spelling.values())
        if len(labels) > 2:
            table.warnings.append(
                f"The order of the labels {', '.join(labels)} is not known, so weighted kappa and ordinal "
                "alpha are left out. To get them, give the scale, lowest first, as in no,maybe,yes."
            )
        return labels, False
    if all(number.is_integer() for number in numbers) and numbers[-1] - numbers[0] < _MAX_LABELS:
        return [str(grade) for grade in range(int(numbers[0]), int(numbers[-1]) + 1)], True
    labels = [spelling[number] for number in numbers]
    if len({round(high - low, 9) for low, high in pairwise(numbers)}) > 1:
        table.warnings.append(
            f"The labels {', '.join(labels)} were taken as equal steps. If the scale has grades that nobody "
            "used, give the whole scale, lowest first."
        )
    return labels, True
