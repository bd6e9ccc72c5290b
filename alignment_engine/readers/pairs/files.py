"""Files of pairs, from a table or another tool, with who labelled what."""

from collections.abc import Iterable
from dataclasses import replace

from alignment_engine.candidates.bands import band_name, band_of
from alignment_engine.errors import InputError
from alignment_engine.readers.detection import TABLE_FORMATS, detect
from alignment_engine.readers.options import ReadOptions
from alignment_engine.readers.pairs import argilla, doccano, label_studio, plain, potato
from alignment_engine.readers.pairs.records import Item, ListedPair, PairOptions, PairReading, Side
from alignment_engine.readers.pairs.scale import keep_one_question, map_labels
from alignment_engine.readers.pairs.sides import ID_HEADERS, TEXT_HEADERS, find_sides, read_sides
from alignment_engine.readers.pairs.values import as_number
from alignment_engine.readers.reading import limit_warnings
from alignment_engine.readers.sources import Source
from alignment_engine.readers.tables import parse_table
from alignment_engine.readers.tabular.rows import Row, Table, cell_text, header_key, listing

# Raise this whenever the same file may give other labels, so that importing it again changes none.
READER_VERSION = 1
# A table that matches none of these is a plain table of pairs.
PAIR_FORMATS = {"label-studio": label_studio, "argilla": argilla, "potato": potato, "doccano": doccano}
PAIR_COLUMNS = (
    *("text_a", "text_b", "segment_a", "segment_b", "label", "annotator", "comment"),
    *("group", "document_a", "document_b", "modality_a", "modality_b", "text", "item"),
    *("prediction", "model", "seconds", "created"),
)

_OTHER_HEADERS = (*(h for pair in (*TEXT_HEADERS, *ID_HEADERS) for h in pair), "instance_id", "user_id")

PairFile = tuple[Source, ReadOptions, PairOptions]
SidesByItem = dict[str, tuple[Side, Side]]  # by the item's id in its tool


def read_pairs(files: Iterable[PairFile]) -> list[PairReading]:
    """Read each file. They are read together because Potato keeps its labels and its texts apart."""
    readings = []
    waiting: list[tuple[PairReading, list[Item], PairOptions]] = []
    sides_by_item: SidesByItem = {}
    for source, options, pair_options in files:
        readings.append(reading := PairReading(source.name))
        if source.skipped:
            continue
        try:
            items = _read_items(source, reading, options, pair_options)
            if reading.format == "potato":
                waiting.append((reading, items, pair_options))
                continue
            item_sides = [read_sides(item.fields, options, pair_options) for item in items]
            item_ids = (cell_text(item.fields.value("item")) for item in items)
            sides_by_item.update(zip(item_ids, item_sides, strict=True))
            _add_pairs(reading, items, item_sides, pair_options)
        except InputError as error:
            reading.error = str(error)
    for reading, items, pair_options in waiting:
        try:
            _add_pairs(reading, items, [_potato_sides(item, sides_by_item) for item in items], pair_options)
        except InputError as error:
            reading.error = str(error)
    return readings


def _read_items(
    source: Source, reading: PairReading, options: ReadOptions, pair_options: PairOptions
) -> list[Item]:
    table = _read_table(source, options)
    reading.encoding, reading.columns, reading.warnings = table.encoding, table.columns, table.warnings
    # A chosen column may be nested inside a tool's export, so a missing one is refused only further down.
    present = {c: h for c, h in options.columns.items() if not h or h in table or h.isdecimal()}
    replace(options, columns=present).assign_columns(table)
    tool = options.format if options.format in PAIR_FORMATS else None
    if options.format not in TABLE_FORMATS and table.rows:
        tool = tool or next((name for name, known in PAIR_FORMATS.items() if known.matches(table)), None)
    reading.format = tool or table.format
    items = (PAIR_FORMATS[tool] if tool else plain).read(table, pair_options) if table.rows else []
    fields = items[0].fields.table if items else table
    reading.columns = fields.columns
    if tool != "potato" and fields.columns:
        options.assign_columns(fields)
        fields.assign_first("item", ("id", "instance_id", "pair_id"))
        find_sides(fields, options, pair_options, shown_only=fields is not table)
        reading.used_columns = {column: fields.header(column) for column in PAIR_COLUMNS if column in fields}
    shown = set(reading.used_columns.values()) - {fields.header("label")}
    for item in items if fields is table else ():
        item.answers = [answer for answer in item.answers if answer.question not in shown]
    return items


def _read_table(source: Source, options: ReadOptions) -> Table:
    hints = options.layout(PAIR_COLUMNS)
    hints = replace(hints, wanted=hints.wanted | set(map(header_key, _OTHER_HEADERS)))
    given = None if options.format in PAIR_FORMATS else options.format
    content = detect(source, hints, options.encoding, given)
    if content.format not in (*TABLE_FORMATS, "text"):
        raise InputError(f"{source.name} is not a table of pairs. Give CSV, TSV, XLSX, JSON or JSON Lines.")
    return parse_table(content, hints)


def _potato_sides(item: Item, sides_by_item: SidesByItem) -> tuple[Side, Side]:
    key = item.fields["instance_id"]
    if not key or key not in sides_by_item:
        raise InputError(
            f"{item.fields.where}: Potato's export has no texts, and no other file has the item {key!r}. "
            "Import it together with Potato's input file. If that calls its ids otherwise, use "
            "--column item=NAME."
        )
    return sides_by_item[key]


def _add_pairs(
    reading: PairReading, items: list[Item], item_sides: list[tuple[Side, Side]], options: PairOptions
) -> None:
    """Fill `reading` with the items' pairs, with their answers turned into labels on the scale."""
    warnings = reading.warnings
    keep_one_question(items, reading.name, options, warnings)
    first_seen: dict[str, str] = {}
    for item in items:
        for answer in item.answers:
            for value in filter(None, (*answer.values, answer.blind_label)):
                first_seen.setdefault(value, item.fields.where)
    reading.found_labels = sorted(first_seen)[:50]
    lowest = min((answer.lowest_number for item in items for answer in item.answers), default=0)
    labels = map_labels(first_seen, reading.name, options, warnings, lowest)
    pairs = []
    for item, (a, b) in zip(items, item_sides, strict=True):
        pair = ListedPair(item.fields.where, a, b)
        if not all(side.text or side.segment_id for side in (a, b)):
            warnings.append(f"{pair.where}: one text is empty, so the pair was left out.")
            continue
        if "band" in item.fields.table:  # elsewhere, a score is a model's confidence or a label
            pair.score, pair.origin = _score_in_band(item.fields), item.fields["origin"]
        for answer in item.answers:
            chosen = {labels[value] for value in answer.values} - {""}
            if len(chosen) > 1:
                warnings.append(
                    f"{pair.where}: {answer.by} chose several labels ({listing(answer.values)}), so none "
                    "was taken."
                )
            elif chosen:
                answer.label = chosen.pop()
                answer.blind_label = answer.blind_label and labels[answer.blind_label]
                if answer.is_aligned is not None:
                    reading.aligned.add((answer.label, answer.is_aligned))
                if options.model:
                    answer.by, answer.is_prediction = options.model, True
                if answer.is_prediction:
                    pair.predictions.append(answer)
                elif answer.decided_by:
                    pair.gold = answer
                else:
                    pair.judgments.append(answer)
                    if answer.is_unsigned:
                        reading.guessed_name = answer.by
        pairs.append(pair)
    if not pairs:
        raise InputError(f"{reading.name} holds no pairs. Check that it is the right file.")
    if unblinded := sum(answer.is_unblinded for pair in pairs for answer in pair.judgments):
        warnings.append(
            f"{reading.name}: labels with an empty blind_label stay out of kappa. It has {unblinded:,}."
        )
    reading.pairs, reading.warnings = pairs, limit_warnings(warnings, reading.name)


def _score_in_band(row: Row) -> float | None:
    """The row's score, if its band bears it out."""
    score = as_number(row["score"])
    is_ours = score is not None and 0 <= score <= 1 and band_name(int(band_of([score])[0])) == row["band"]
    return score if is_ours else None
