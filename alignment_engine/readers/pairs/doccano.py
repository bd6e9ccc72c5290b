"""doccano's exports: a file for each member, who is named only by the file."""

from pathlib import PurePosixPath

from alignment_engine.readers.pairs.records import Answer, Item, PairOptions, mapping, sequence, texts
from alignment_engine.readers.tabular.rows import Row, Table, cell_text


def matches(table: Table) -> bool:
    if "text" not in table or "annotator" in table:
        return False
    listed = any(
        isinstance(row.value(key), list) for row in table.rows for key in ("label", "labels", "annotations")
    )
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
        for header, cell in (mapping(row.value("meta")) | mapping(row.value("metadata"))).items():
            if header not in table:
                table.add_column(header)
            row.cells.setdefault(table.header(header), cell)
    return [Item(row, _answers(row, member)) for row in table.rows]


def _answers(row: Row, member: str) -> list[Answer]:
    chosen: dict[str, list[str]] = {}
    labels = row.value("label") or row.value("labels")
    if values := texts(labels.split("#") if isinstance(labels, str) else labels):
        chosen[member] = values
    for annotation in map(mapping, sequence(row.value("annotations"))):
        user = cell_text(annotation.get("user"))
        chosen.setdefault(f"annotator-{user}" if user else member, []).extend(texts(annotation.get("label")))
    notes = (
        note.get("comment") if isinstance(note, dict) else note for note in sequence(row.value("comments"))
    )
    comment = "\n".join(text for text in texts(list(notes)) if text != "[]")
    return [Answer(by, values, comment=comment) for by, values in chosen.items() if values]
