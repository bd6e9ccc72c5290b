"""doccano's exports: a file for each member, who is named only by the file."""

from pathlib import PurePosixPath

from alignment_engine.readers.pairs.records import Answer, Item, PairOptions
from alignment_engine.readers.pairs.values import as_dict, as_list, as_texts
from alignment_engine.readers.tabular.rows import Row, Table, cell_text


def matches(table: Table) -> bool:
    if "text" not in table:
        return False
    if "annotator" in table:  # in doccano's own layout, that is only the examples' metadata
        return "label" in table and all(isinstance(row.cells.get("Comments"), list) for row in table.rows)
    keys = ("label", "labels", "annotations")
    listed = any(isinstance(row.value(key), list) for row in table.rows for key in keys)
    return listed or ("Comments" in table.columns and "label" in table)


def read(table: Table, options: PairOptions) -> list[Item]:
    member = options.annotator or PurePosixPath(table.name).stem
    if member == "all":
        table.warnings.append(
            f"{table.name} holds shared labels, so they all stand under the name 'all'. "
            "Name a person with --annotator."
        )
    for row in table.rows:
        # Older versions nest what newer ones put at the top level.
        for header, cell in (as_dict(row.value("meta")) | as_dict(row.value("metadata"))).items():
            if header not in table:
                table.add_column(header)
            row.cells.setdefault(table.header(header), cell)
    return [Item(row, _answers(row, member, not options.annotator)) for row in table.rows]


def _answers(row: Row, member: str, is_guessed: bool) -> list[Answer]:
    chosen: dict[str, list[str]] = {}
    labels = row.value("label") or row.value("labels")
    if values := as_texts(labels.split("#") if isinstance(labels, str) else labels):
        chosen[member] = values
    for annotation in map(as_dict, as_list(row.value("annotations"))):
        user = cell_text(annotation.get("user"))
        by = f"annotator-{user}" if user else member
        chosen.setdefault(by, []).extend(as_texts(annotation.get("label")))
    notes = [n.get("comment") if isinstance(n, dict) else n for n in as_list(row.value("comments"))]
    comment = "\n".join(text for text in as_texts(notes) if text != "[]")
    return [
        Answer(by, values, comment=comment, is_unsigned=is_guessed and by == member)
        for by, values in chosen.items()
        if values
    ]
