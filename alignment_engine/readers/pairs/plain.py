"""A table of pairs: a team's own list, a published corpus, or our judgments and gold exports."""

import re
from pathlib import PurePosixPath

from alignment_engine.errors import InputError
from alignment_engine.readers.pairs.marks import add_marks, has_marks
from alignment_engine.readers.pairs.records import Answer, Item, PairOptions
from alignment_engine.readers.pairs.times import read_times
from alignment_engine.readers.pairs.values import as_flag, as_number, as_texts, is_true
from alignment_engine.readers.tabular.rows import Row, Table, listing

_ALIASES = {
    "label": ("gold_label", "quality", "is_duplicate"),
    "annotator": ("rater", "user", "username", "coder"),
    "comment": ("comments", "note", "notes"),
    "prediction": ("predicted_label",),
}
_TIME_HEADERS = ("created_at", "labelled_at", "labeled_at", "annotated_at", "timestamp")
# One column for each person, as in a spreadsheet that was passed around.
_PERSON_COLUMN = re.compile(
    r"label[\s_.-]+(?P<name>\S.*)|(?P<numbered>(?:annotator|rater|coder)[\s_-]*\d+)", re.I
)


def read(table: Table, options: PairOptions) -> list[Item]:
    for column, others in _ALIASES.items():
        table.assign_first(column, others)
    matches = [] if "label" in table else filter(None, map(_PERSON_COLUMN.fullmatch, table.columns))
    people = {match.string: match["name"] or match["numbered"] for match in matches}  # by header
    default = options.annotator or options.model
    is_unsigned = not (default or any(c in table for c in ("annotator", "model", "decided_by")))
    if "label" in table and is_unsigned:
        default = PurePosixPath(table.name).stem
        table.warnings.append(
            f"{table.name} does not say who gave its labels, so they stand under the name {default!r}. "
            "Name a person with --annotator, or a model with --model."
        )
    if not (people or "label" in table or "prediction" in table) and len(table.columns) > 2:
        table.warnings.append(
            f"{table.name} was read as pairs with no labels. If one of its columns "
            f"({listing(table.columns)}) holds them, choose it with --column label=NAME."
            + (" To order pairs by its scores, start a run from this file instead." * ("score" in table))
        )
    is_marked = has_marks(table)
    table.assign_first("created", _TIME_HEADERS if "annotator" in table else ())
    times = read_times(table, "created")
    items = []
    for row in _rows_of_campaign(table, options.campaign):
        answers = [Answer(name, [row[header]]) for header, name in people.items() if row[header]]
        if values := as_texts(row.value("label")):
            answers.append(_answer(row, values, default, is_unsigned))
            if is_marked:
                add_marks(answers[-1], row)
        for answer in answers:
            answer.created = times.get(row["created"])
        if row["prediction"]:
            answers.append(Answer(row["model"] or "model", [row["prediction"]], is_prediction=True))
        items.append(Item(row, answers))
    return items


def _rows_of_campaign(table: Table, campaign: str) -> list[Row]:
    """The rows of `campaign`. A corpus's export holds all its campaigns, whose labels must not be mixed."""
    names = list(dict.fromkeys(row["campaign"] for row in table.rows))
    if len(names) < 2:
        return table.rows
    if campaign not in names:
        raise InputError(
            f"{table.name} holds the campaigns {listing(map(repr, names))}. Import it once for each, under "
            "that name, or export one campaign at a time."
        )
    table.warnings.append(f"{table.name} holds several campaigns. Only the rows of {campaign!r} were read.")
    return [row for row in table.rows if row["campaign"] == campaign]


def _answer(row: Row, values: list[str], default: str, is_unsigned: bool) -> Answer:
    model = "" if "prediction" in row.table or row["annotator"] else row["model"]
    by = row["annotator"] or model or row["adjudicator"] or default
    if not by and not row["decided_by"]:
        raise InputError(
            f"{row.where}: this label has no annotator. Fill it in, or name one with --annotator."
        )
    return Answer(
        by,
        values,
        is_prediction=bool(model),
        decided_by=row["decided_by"],
        is_extra=is_true(row["extra"]) or row["standing"] == "extra",
        is_set_aside=row["standing"] == "set_aside",
        by_model=is_true(row["by_model"]),
        blind_label=row["blind_label"],
        is_unblinded="blind_label" in row.table and not row["blind_label"],
        is_aligned=as_flag(row["aligned"]),
        is_unsigned=is_unsigned,
        comment="\n".join(as_texts(row.value("comment"))),
        seconds=as_number(row["seconds"]),
        score=as_number(row["score"]) if model else None,
    )
