"""Exports of the live data or of a release, in every format. All refusals come before the first byte."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from alignment_engine.writers.columns import COLUMNS, TEXT_COLUMNS, SegmentColumns, columns_of, with_checksums
from alignment_engine.writers.dataset import Dataset, File, Row
from alignment_engine.writers.folders import save_file, save_folder, zipped
from alignment_engine.writers.formats import DATASET_FORMATS, FolderFormat
from alignment_engine.writers.huggingface import lack_of_parquet
from alignment_engine.writers.tables import TABLE_FORMATS, write_table
from annotation.errors import Conflict, NotFound, Refused
from annotation.models import Campaign, Corpus, Release, Run, User
from annotation.services import task_types
from annotation.services.campaigns import lacks
from annotation.services.db import paging
from annotation.services.db.snapshots import snapshot
from annotation.services.exports import (
    campaign_facts,
    export_rows,
    label_tables,
    live_data,
    offers,
    release_tables,
    releases,
)
from annotation.services.exports.export_rows import Cursor
from annotation.services.exports.pseudonyms import apply as with_pseudonyms
from annotation.services.gold import blindness
from annotation.services.runs import runs

TABLES, FORMATS = offers.TABLES, offers.FORMATS

_LABEL_TABLES = label_tables.TABLES
_TEXT_FILES = (".txt", ".beads", ".align", ".aln")
_MAX_CURSOR_PARTS = 9


@dataclass
class Export:
    """One file, or a folder of `files`. Nothing is read until it is asked for, and then inside `reading`."""

    file_name: str
    content_type: str = "application/zip"
    content: Callable[[], Iterable[bytes]] | None = None
    files: Callable[[], Iterable[File]] | None = None
    warnings: list[str] = field(default_factory=list)
    reading: Callable[[], AbstractContextManager[None]] = snapshot
    main_file: str = ""  # of `files`; see `FolderFormat`

    def stream(self) -> Iterator[bytes]:
        """Yield the bytes of the file, or of the folder as a ZIP."""
        with self.reading():
            if self.files:
                yield from zipped(self.files())
            elif self.content:
                yield from self.content()

    def save(self, path: Path) -> None:
        """A folder becomes a ZIP under such a name, and its one main file under the name of a text file."""
        if not self.files or path.suffix.lower() == ".zip":
            save_file(path, self.stream())
            return
        with self.reading():
            is_text = self.main_file and path.suffix.lower() in _TEXT_FILES and not path.is_dir()
            named = (chunks for name, chunks in self.files() if Path(name).name == self.main_file)
            if is_text and len(main := list(islice(named, 2))) == 1:
                save_file(path, main[0])
            else:
                save_folder(path, self.files())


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
    creator: str = "",
    url: str = "",
    actor: User | None = None,
) -> Export:
    offers.check_options(table, format, release, standoff, url)
    frozen = None if release is None else releases.numbered(corpus, release)
    chosen = _campaigns(corpus, campaign, table, format, frozen)
    live = chosen if table in _LABEL_TABLES and not frozen else []
    live_data.apply_pending_rules(live, actor)
    is_dataset = format in DATASET_FORMATS
    if is_dataset:
        offers.check_dataset(format, chosen[0], frozen, both_ways)
    scored = _run(corpus, chosen if campaign else [], run) if table == "candidates" else None
    _record_shown(chosen, table, format, actor)

    pseudonymous = pseudonyms or is_dataset  # data sets are for publishing
    rows = _table_rows(corpus, chosen, scored, frozen, pseudonymous)
    stem = f"{corpus.name}-release-{release}" if frozen else campaign or corpus.name
    stem += "-standoff" * standoff
    if frozen and format == offers.ARCHIVE:
        export = Export(f"{stem}.zip", files=partial(releases.files, frozen))
    elif is_dataset:
        describe = campaign_facts.describe if format in ("huggingface", "report") else campaign_facts.outline
        study = partial(release_tables.study, frozen) if frozen else partial(describe, chosen[0])
        export = _dataset(
            stem, format, lambda: _with_sides(Dataset(study(), rows, standoff, both_ways, creator, url))
        )
    else:
        known = TABLE_FORMATS[format]
        extra = releases.study(frozen).get("extra_columns", []) if frozen else None
        more = [*_run_columns(scored), *label_tables.more_columns(table, chosen, extra)]
        content = partial(_table_bytes, format, table, partial(rows, table), standoff, more)
        export = Export(f"{stem}-{table}.{known.extension}", known.content_type, content)
    if not frozen:
        export.reading = partial(live_data.reading, corpus, live, pseudonymous=pseudonymous)
    export.warnings = list(_warnings(corpus, chosen, table, frozen))
    if format == "huggingface" and (lack := lack_of_parquet()):
        export.warnings.append(lack)
    if format == "huggingface" and not (creator and url):
        export.warnings.append("Before you publish croissant.json, export it with a creator and a URL.")
    return export


def _campaigns(corpus: Corpus, name: str, table: str, format: str, frozen: Release | None) -> list[Campaign]:
    if frozen and name not in ("", frozen.campaign.name):
        raise Refused(f"Release {frozen.number} is of the campaign {frozen.campaign.name}, not {name}.")
    found = [frozen.campaign] if frozen else campaign_facts.campaigns_named(corpus, name)
    if offers.needs_blocks(table, format):
        found = offers.with_blocks(corpus, found)
    return [campaign_facts.only_one(corpus, found)] if format in DATASET_FORMATS else found


def _with_sides(dataset: Dataset) -> Dataset:
    blocks = dataset.study.get("blocks")
    return replace(dataset, sides=blocks["sides"], languages=blocks["languages"]) if blocks else dataset


def _dataset(stem: str, format: str, dataset: Callable[[], Dataset]) -> Export:
    known = DATASET_FORMATS[format]
    if isinstance(known, FolderFormat):
        return Export(f"{stem}-{format}.zip", files=lambda: known.write(dataset()), main_file=known.main_file)
    return Export(f"{stem}.{known.extension}", known.content_type, lambda: known.write(dataset()))


def _warnings(corpus: Corpus, campaigns: list[Campaign], table: str, frozen: Release | None) -> Iterator[str]:
    if frozen and (gap := releases.known_gap(frozen)):
        yield gap
    if table in _LABEL_TABLES and not campaigns:
        yield f"{corpus.name} has no campaign yet, so this table is empty."
    if table not in ("segments", "candidates") and not frozen:
        yield from filter(None, (task_types.of(campaign).outdated_warning() for campaign in campaigns))
        yield from filter(None, map(lacks.unmerged_warning, campaigns))
    if table in _LABEL_TABLES and len(campaigns) > 1:
        names = ", ".join(campaign.name for campaign in campaigns)
        yield f"This holds every campaign ({names}), so a pair may come twice. Name a campaign to pick one."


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
    chosen = _campaigns(corpus, campaign, table, "jsonl", None)
    scored = _run(corpus, chosen if campaign else [], run) if table == "candidates" else None
    live = chosen if table in _LABEL_TABLES else []
    live_data.apply_pending_rules(live, actor)
    _record_shown(chosen, table, "jsonl", actor)
    with live_data.reading(corpus, live):
        rows = _live_rows(table, corpus, chosen, scored, _parse_cursor(after), limit + 1)
        found = paging.first(rows, limit, key=lambda row: ".".join(map(str, row[0])))
    columns = [*COLUMNS[table], *["metadata"] * (table == "segments"), *_run_columns(scored)]
    columns += label_tables.more_columns(table, chosen)
    results = [{name: row.get(name) for name in columns} for _, row in found.rows]
    return {"results": results, "next": found.next}


def _record_shown(campaigns: list[Campaign], table: str, format: str, viewer: User | None) -> None:
    if table == "judgments" or format in ("huggingface", offers.ARCHIVE):
        blindness.record_labels_shown(campaigns, viewer)
    elif table in ("gold", "blocks") and format != "report":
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


def _run_columns(run: Run | None) -> list[str]:
    return ["raw_score"] if run and run.scores_file else []


def _parse_cursor(after: str) -> Cursor:
    parts = after.split(".") if after else ["0"] * 3
    are_numbers = all(part.isascii() and part.isdigit() and len(part) < 16 for part in parts)
    if not (are_numbers and 3 <= len(parts) <= _MAX_CURSOR_PARTS):
        raise Refused("`after` must be the `next` of an earlier page.")
    return tuple(map(int, parts))


def _live_rows(
    table: str, corpus: Corpus, campaigns: list[Campaign], run: Run | None, after: Cursor, fetch: int
) -> export_rows.Rows:
    if run:
        return export_rows.run_candidates(run, after, fetch)
    if table == "segments":
        return export_rows.segments(corpus, after, fetch)
    return label_tables.rows(table, campaigns, after, fetch)


def _table_rows(
    corpus: Corpus, campaigns: list[Campaign], run: Run | None, frozen: Release | None, pseudonyms: bool
) -> Callable[[str], Iterator[Row]]:
    def live(table: str) -> Iterator[Row]:
        found = _live_rows(table, corpus, campaigns, run, export_rows.START, export_rows.FETCH_SIZE)
        rows = map(itemgetter(1), found)
        return with_pseudonyms(corpus, rows) if pseudonyms else rows

    return partial(release_tables.rows, frozen) if frozen else live


def _table_bytes(
    format: str, table: str, rows: Callable[[], Iterator[Row]], standoff: bool, more: list[str]
) -> Iterator[bytes]:
    if standoff:
        more = [name for name in more if name not in TEXT_COLUMNS]
        return write_table(format, [*columns_of(table, standoff), *more], map(with_checksums, rows()))
    if table == "segments":
        columns = SegmentColumns(rows())
        return write_table(format, columns.names, map(columns.flat, rows()))
    return write_table(format, [*COLUMNS[table], *more], rows())
