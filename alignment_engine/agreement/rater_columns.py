"""Which columns of a table hold raters' labels, and which cells hold no rating."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from alignment_engine.errors import InputError
from alignment_engine.readers.tabular.rows import Table, cell_text, listing

LabelKey = float | str

_NUMBER = re.compile(r"[+-]?[0-9]{1,15}([.,][0-9]+)?([eE][+-]?[0-9]{1,2})?")
# What R, pandas and spreadsheets write for a missing value, the last in any language.
_MISSING = re.compile(r"|[-–—]|<?na>?|n/a|n\.a\.?|nan|null|#[\w/.]+[!?]?(?<!\d)", re.IGNORECASE)
_MISSING_AMONG_NUMBERS = {"?", ".", "none", "missing", "skip", "skipped"}
_SIGN = re.compile(r"[+±]+|\+/-|--+")
_ID_HEADER = re.compile(
    r"(?i:(?:.*[\s_.-])?(?:id|idx|index)\d?|id[\s_.-].*|unnamed: \d+|#|n[or]\.?|number|row|key)"
    r"|column \d+|\w*[a-z]I[Dd]"
)
_OTHER_HEADER = re.compile(
    r"(?:.*[\s_.-])?(?:notes?|comments?|remarks?)(?:[\s_.-].*)?"
    r"|(?:text|sentence|segment|question|document|modality)[\s_.-]?[ab12]?|left|right|source|target|premise"
    r"|hypothesis|group|campaign|batch|topic|date|time|timestamp|seconds|score|band"
    r"|(?:gold|majority|consensus|final|adjudicated)(?:[\s_.-]?(?:label|vote))?"
    r"|mean|average|avg|median|sum|total|(?:dis)?agree(?:ment)?\??|match|diff(?:erence)?",
    re.IGNORECASE,
)
_MAX_LABEL_WORDS = 5


def label_key(label: str) -> LabelKey:
    """What two spellings of one label share: `2` and `2.0`, or `Not similar` and `not_similar`."""
    label = unicodedata.normalize("NFKC", label).replace("−", "-")
    if _NUMBER.fullmatch(label):
        return float(label.replace(",", "."))
    return re.sub(r"(?<=\w)[ -](?=\w)", "_", label.casefold())


def missing_marks(cells: Iterable[str], scale: Collection[LabelKey]) -> set[str]:
    """Those of `cells` that mean "no rating". Nothing on the `scale` does, and nor does a - beside a +."""
    used = set(cells)
    marks = {cell for cell in used if _MISSING.fullmatch(cell)}
    if not scale and any(map(_SIGN.fullmatch, used)):
        marks -= {"-", "–", "—"}
    doubtful = {cell for cell in used if cell.lower() in _MISSING_AMONG_NUMBERS}
    if (rest := used - marks - doubtful) and all(isinstance(label_key(cell), float) for cell in rest):
        marks |= doubtful
    return {mark for mark in marks if label_key(mark) not in scale}


def find_raters(table: Table, scale: Collection[LabelKey]) -> list[str]:
    """The columns that hold ratings. One that might or might not is refused, rather than guessed at."""
    labels: dict[str, Counter[LabelKey]] = {}
    for column in table.columns:
        if column != table.header("item") and not _is_named_otherwise(column):
            cells = Counter(cell_text(row.cells.get(column)) for row in table.rows)
            marks = missing_marks(cells, scale)
            counts = labels[column] = Counter()
            for cell in cells.keys() - marks:
                counts[label_key(cell)] += cells[cell]
            if not counts or (counts.keys().isdisjoint(scale) and _is_prose(cells.keys() - marks)):
                del labels[column]
    users = Counter(key for counts in labels.values() for key in counts)
    for position, column in enumerate(list(labels)):
        if len(labels) > 2 and _holds_ids(table, column, labels[column], users, is_first=not position):
            users -= Counter(labels.pop(column).keys())
    numbering = [
        c for c in list(labels)[:1] if len(labels) > 2 and len(table.rows) > 4 and _counts_up(table, c)
    ]
    if unclear := numbering or _misfits(labels, users, scale):
        raise InputError(
            f"{table.name}: it is not clear that {listing(map(repr, unclear))} holds ratings like the other "
            f"columns. Of {table.describe_columns()}, choose the raters' with --raters."
        )
    return list(labels)


def _is_named_otherwise(column: str) -> bool:
    return bool(_ID_HEADER.fullmatch(column) or _OTHER_HEADER.fullmatch(column))


def _is_prose(cells: Collection[str]) -> bool:
    long = sum(len(cell.split()) > _MAX_LABEL_WORDS or cell.endswith(("。", "！", "？")) for cell in cells)
    sentences = sum(" " in cell and cell.endswith((".", "!", "?")) for cell in cells)
    return 2 * max(long, sentences) > len(cells)


def _holds_ids(
    table: Table, column: str, own: Counter[LabelKey], users: Counter[LabelKey], *, is_first: bool
) -> bool:
    """Whether a column's cells all differ, and count the rows or are not the labels of the others."""
    if len(own) < len(table.rows):
        return False
    unshared = sum(users[key] == 1 for key in own)
    is_foreign = is_first and 2 * unshared > len(own)
    return is_foreign or (unshared > 1 and _counts_up(table, column))


def _counts_up(table: Table, column: str) -> bool:
    keys = [label_key(cell_text(row.cells.get(column))) for row in table.rows]
    return len(keys) > 3 and isinstance(keys[0], float) and keys == [keys[0] + n for n in range(len(keys))]


def _misfits(
    labels: dict[str, Counter[LabelKey]], users: Counter[LabelKey], scale: Collection[LabelKey]
) -> list[str]:
    """The columns whose cells are mostly not on the scale that the others share."""
    if scale:
        return [column for column, own in labels.items() if own.keys().isdisjoint(scale)][
            : max(len(labels) - 2, 0)
        ]
    if len(labels) < 3:  # two raters may have no label in common, but both use numbers or neither does
        kinds = {any(isinstance(key, float) for key in own) for own in labels.values()}
        return list(labels)[:1] if len(kinds) > 1 else []
    commonest = users.most_common(1)[0][0]
    shared = {key for own in labels.values() if commonest in own for key in own if users[key] > 1}
    grades = [key for key in shared if isinstance(key, float) and key.is_integer()]
    low, high = (min(grades) - 1, max(grades) + 1) if grades else (0, -1)

    def fits(key: LabelKey) -> bool:
        return key in shared or (isinstance(key, float) and key.is_integer() and low <= key <= high)

    return [column for column, own in labels.items() if 2 * sum(own[k] for k in own if fits(k)) < own.total()]
