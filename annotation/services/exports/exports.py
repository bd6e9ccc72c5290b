"""Exports of the live data or of a release, in every format. All refusals come before the first byte."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from alignment_engine.writers.columns import COLUMNS, SegmentColumns, columns_of, with_checksums
from alignment_engine.writers.dataset import Dataset, File, Row
from alignment_engine.writers.folders import save_file, save_folder, zipped
from alignment_engine.writers.formats import DATASET_FORMATS, FolderFormat
from alignment_engine.writers.tables import TABLE_FORMATS, write_table
from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Campaign, Corpus, Release, Run, User
from annotation.services import task_types
from annotation.services.db import paging
from annotation.services.db.snapshots import snapshot
from annotation.services.exports import campaign_facts, export_rows, releases
from annotation.services.exports.export_rows import Cursor
from annotation.services.gold import blindness, tallies
from annotation.services.runs import runs

TABLES = tuple(COLUMNS)
ARCHIVE = "release"  # a release's own files, byte for byte
FORMATS = (*TABLE_FORMATS, *DATASET_FORMATS, ARCHIVE)


@dataclass
class Export:
    """One file, or a folder of `files`. Nothing is read until it is asked for."""

    file_name: str
    content_type: str = "application/zip"
    content: Callable[[], Iterable[bytes]] | None = None
    files: Callable[[], Iterable[File]] | None = None
    warnings: list[str] = field(default_factory=list)

    def stream(self) -> Iterator[bytes]:
        """Yield the bytes of the file, or of the folder as a ZIP."""
        with snapshot():
            if self.files:
                yield from zipped(self.files())
            elif self.content:
                yield from self.content()

    def save(self, path: Path) -> None:
        if self.files and path.suffix.lower() != ".zip":
            with snapshot():
                save_folder(path, self.files())
        else:
            save_file(path, self.stream())


def prepare(
    *,
    corpus: Corpus,
    table: str = "gold",
    format: str = "jsonl",
    campaign: str = "",
    release: int | None = None,
    run: int | None = None,
    standoff: bool = False,
    pseudonyms: bool = False,
    both_ways: bool = False,
    actor: User | None = None,
) -> Export:
    _check(table, format, release, standoff)
    frozen = None if release is None else releases.numbered(corpus, release)
    if frozen and campaign not in ("", frozen.campaign.name):
        raise Refused(f"Release {release} is of the campaign {frozen.campaign.name}, not {campaign}.")
    chosen = [frozen.campaign] if frozen else campaign_facts.campaigns_named(corpus, campaign)
    warnings = []
    if format in DATASET_FORMATS:
        chosen = chosen if frozen else [campaign_facts.only_campaign(corpus, campaign)]
        _check_task(chosen[0], format)
        if format != "report" and not (frozen.gold_count if frozen else tallies.gold(chosen[0])):
            raise Conflict(f"{chosen[0].name} has no gold yet. Label or adjudicate some pairs first.")
    elif not chosen and table in ("gold", "judgments"):
        warnings.append(f"{corpus.name} has no campaign yet, so this table is empty.")
    elif len(chosen) > 1 and table in ("gold", "judgments"):
        names = ", ".join(one.name for one in chosen)
        warnings.append(
            f"This holds every campaign ({names}), so a pair may come twice. Name a campaign to pick one."
        )
    _record_shown(chosen, table, format, actor)

    stem = f"{corpus.name}-release-{release}" if frozen else campaign or corpus.name
    stem += "-standoff" * standoff
    if frozen and format == ARCHIVE:
        return Export(f"{stem}.zip", files=partial(releases.files, frozen))
    if format in TABLE_FORMATS:
        scored = _run(corpus, chosen if campaign else [], run) if table == "candidates" else None
        rows = _table_rows(corpus, chosen, scored, frozen, pseudonyms)
        known = TABLE_FORMATS[format]
        content = partial(_table_bytes, format, table, partial(rows, table), standoff)
        return Export(f"{stem}-{table}.{known.extension}", known.content_type, content, warnings=warnings)

    whole = DATASET_FORMATS[format]
    rows = _table_rows(corpus, chosen, None, frozen, pseudonyms=True)  # these formats are for publishing

    def dataset() -> Dataset:
        describe = campaign_facts.describe if format in ("huggingface", "report") else campaign_facts.outline
        return Dataset(releases.study(frozen) if frozen else describe(chosen[0]), rows, standoff, both_ways)

    if isinstance(whole, FolderFormat):
        return Export(f"{stem}-{format}.zip", files=lambda: whole.write(dataset()))
    return Export(f"{stem}.{whole.extension}", whole.content_type, lambda: whole.write(dataset()))


def page(
    *,
    corpus: Corpus,
    table: str,
    campaign: str = "",
    run: int | None = None,
    after: str = "",
    limit: int = paging.DEFAULT_PAGE_SIZE,
    actor: User | None = None,
) -> dict[str, Any]:
    """Some rows of a live table, and the `after` that gives the following ones."""
    if table not in TABLES:
        raise NotFound(f"There is no table {table!r}. Choose one of: {', '.join(TABLES)}.")
    chosen = campaign_facts.campaigns_named(corpus, campaign)
    scored = _run(corpus, chosen if campaign else [], run) if table == "candidates" else None
    _record_shown(chosen, table, "jsonl", actor)
    rows = _live_rows(table, corpus, chosen, scored, _parse_cursor(after), limit + 1)
    found = paging.first(rows, limit, key=lambda row: ".".join(map(str, row[0])))
    columns = [*COLUMNS[table], *["metadata"] * (table == "segments")]
    results = [{name: row.get(name) for name in columns} for _, row in found.rows]
    return {"results": results, "next": found.next}


def _check(table: str, format: str, release: int | None, standoff: bool) -> None:
    if table not in TABLES:
        raise Refused(f"There is no table {table!r}. Choose one of: {', '.join(TABLES)}.")
    if format not in FORMATS:
        raise Refused(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    if format not in TABLE_FORMATS and table != "gold":
        raise Refused(f"The format {format} is for the gold. For {table}, choose {', '.join(TABLE_FORMATS)}.")
    if standoff and (format == ARCHIVE or (format in DATASET_FORMATS and DATASET_FORMATS[format].needs_text)):
        raise Refused(f"The format {format} always holds text. For stand-off, choose a table, qrels or TEI.")
    if format == ARCHIVE and release is None:
        raise Refused("The format release needs a release's number.", option="release")
    if table == "candidates" and release is not None:
        raise Refused("A release holds no candidates. Export them without naming a release.")


def _check_task(campaign: Campaign, format: str) -> None:
    offered = task_types.of(campaign).dataset_formats
    if offered is not None and format not in offered:
        raise Refused(
            f"The format {format} needs graded pairs, and {campaign.name} asks for {campaign.task}. "
            f"Choose one of: {', '.join([*TABLE_FORMATS, *offered])}."
        )


def _record_shown(campaigns: list[Campaign], table: str, format: str, viewer: User | None) -> None:
    if table == "judgments" or format in ("huggingface", ARCHIVE):
        blindness.record_labels_shown(campaigns, viewer)
    elif table == "gold" and format != "report":
        blindness.record_gold_shown(campaigns, viewer)


def _run(corpus: Corpus, campaigns: list[Campaign], number: int | None) -> Run:
    if number is not None:
        if found := runs.ready(corpus).filter(pk=number).first():
            return found
        raise NotFound(f"{corpus.name} has no finished run {number}.")
    if not campaigns:
        return runs.latest(corpus)
    if campaigns[0].run is None:
        raise Conflict(f"{campaigns[0].name} was not made from a run, so it has no candidates.")
    return campaigns[0].run


def _parse_cursor(after: str) -> Cursor:
    parts = after.split(".") if after else ["0"] * 3
    if len(parts) != 3 or not all(part.isascii() and part.isdigit() and len(part) < 16 for part in parts):
        raise Refused("`after` must be the `next` of an earlier page.")
    return int(parts[0]), int(parts[1]), int(parts[2])


def _live_rows(
    table: str, corpus: Corpus, campaigns: list[Campaign], run: Run | None, after: Cursor, fetch: int
) -> export_rows.Rows:
    if run:
        return export_rows.run_candidates(run, after, fetch)
    if table == "segments":
        return export_rows.segments(corpus, after, fetch)
    return (export_rows.gold if table == "gold" else export_rows.judgments)(campaigns, after, fetch)


def _table_rows(
    corpus: Corpus, campaigns: list[Campaign], run: Run | None, frozen: Release | None, pseudonyms: bool
) -> Callable[[str], Iterator[Row]]:
    def live(table: str) -> Iterator[Row]:
        found = _live_rows(table, corpus, campaigns, run, export_rows.START, export_rows.FETCH_SIZE)
        rows = (row for _, row in found)
        return export_rows.pseudonymous(corpus, rows) if pseudonyms else rows

    return partial(releases.rows, frozen) if frozen else live


def _table_bytes(
    format: str, table: str, rows: Callable[[], Iterator[Row]], standoff: bool
) -> Iterator[bytes]:
    if standoff:
        return write_table(format, list(columns_of(table, standoff)), map(with_checksums, rows()))
    if table == "segments":
        columns = SegmentColumns(rows())
        return write_table(format, columns.names, map(columns.flat, rows()))
    return write_table(format, list(COLUMNS[table]), rows())
