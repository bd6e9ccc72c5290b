"""Any file of blocks, as blocks of the corpus's segment ids."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from alignment_engine.blocks import Block
from alignment_engine.errors import InputError
from alignment_engine.readers import limits, scores
from alignment_engine.readers.alignments import beads, table, tmx
from alignment_engine.readers.alignments.documents import Documents, FoundBlock
from alignment_engine.readers.detection import TABLE_FORMATS, detect
from alignment_engine.readers.reading import limit_warnings
from alignment_engine.readers.sources import ZIP_SIGNATURES, PathLike, Source, unpack, walk
from alignment_engine.readers.tables import read_table
from alignment_engine.readers.tabular.grid import TableHints
from alignment_engine.readers.tabular.rows import header_key, listing
from alignment_engine.records import Segment
from alignment_engine.writers.beads import BEADS, IDS

_HINTS = TableHints(frozenset(map(header_key, table.REQUIRED + table.OPTIONAL)))


@dataclass(slots=True)
class BlockReading:
    format: str = ""  # "beads", "tmx", or a table's
    work: dict[str, list[Block]] = field(default_factory=dict)  # by annotator, or "" if the file names none
    warnings: list[str] = field(default_factory=list)
    by_model: bool = False  # the file says that a model had a part in some block


def read_blocks(
    source: PathLike | Source,
    segments: Iterable[Segment],
    sides: Mapping[str, Sequence[str]],
    *,
    documents: Sequence[str] = (),
    labels: Collection[str] | None = None,
    tags: Collection[str] | None = None,
) -> BlockReading:
    """Read a bead list, a TMX file, a table of blocks, or the folder or ZIP of our `beads` export.

    `segments` are the active ones, in reading order. `sides` gives each left document's name with those of
    the right documents that it faces. `documents` is the left document that the file is about, then any right
    ones; a bead list needs it unless there is only one pair. Given `labels` or `tags`, others are refused.

    Each annotator's blocks come in reading order, with no left segment in two. Those with no left side, which
    sentence aligners write, come last.
    """
    known = Documents(segments, sides, documents)
    files = list(unpack(source) if isinstance(source, Source) else walk([source]))
    name = source.name if isinstance(source, Source) else str(source)
    return read_files(name, files, known, labels, tags)


def read_files(
    name: str,
    files: list[Source],
    known: Documents,
    labels: Collection[str] | None = None,
    tags: Collection[str] | None = None,
) -> BlockReading:
    """`read_blocks` for a caller that has unpacked its files, and reads many about the same documents."""
    reading = BlockReading()
    work: dict[str, list[Block]] = defaultdict(list)
    holders: dict[tuple[str, str], FoundBlock] = {}
    with limits.within_memory(name):
        for where, block, annotator, by_model in _found(name, files, known, reading):
            reading.by_model |= by_model
            block = _with_known_names(where, known.checked(where, block), labels, tags)
            found = FoundBlock(where, block, annotator)
            for key in block.left:
                if (first := holders.setdefault((annotator, key), found)).block != block:
                    raise InputError(
                        f"{where}: the left segment {key!r} is already in another block ({first.where}). "
                        "Put all its counterparts in one block."
                    )
            if block.left and first is not found:
                reading.warnings.append(f"{where} repeats an earlier block, and was left out.")
            else:
                work[annotator].append(block)
    if not work:
        raise InputError(f"{name} holds no block. Check that it is the right file.")
    for annotator, blocks in work.items():
        reading.work[annotator] = sorted(
            blocks, key=lambda b: (not b.left, known.order[(b.left or b.right)[0]])
        )
    reading.warnings = limit_warnings(reading.warnings, name)
    return reading


def read_links(file: Source) -> BlockReading | None:
    """A table of `segment_a` and `segment_b`, as `align` prints it, with an unchecked 1:1 block for each row.

    It is None for any other file.
    """
    sides = ("segment_a", "segment_b")
    aliases = {side: scores.ALIASES[side] for side in sides}
    head = header_key(file.data[:8192].replace(b"\0", b"").decode("latin-1"))
    is_named = any(header_key(name) in head for name in (sides[0], *aliases[sides[0]]))
    if not is_named and not file.data.startswith(ZIP_SIGNATURES):  # which a spreadsheet does
        return None
    try:
        rows = read_table(file.data, sides, aliases=aliases, name=file.name)
    except InputError:
        return None
    links = [Block((row[sides[0]],), (row[sides[1]],)) for row in rows.rows if row[sides[1]]]
    return BlockReading(rows.format, {"": links}, rows.warnings)


def _found(name: str, files: list[Source], known: Documents, reading: BlockReading) -> Iterator[FoundBlock]:
    if len(files) == 1:
        yield from _found_in_file(files[0], known, reading)
        return
    by_name = {file.name: file for file in files}
    lists = [file for file in files if posixpath.basename(file.name) == BEADS]
    if not lists or not all(file.name.removesuffix(BEADS) + IDS in by_name for file in lists):
        raise InputError(f"{name} holds {len(files):,} files, and is no export of beads. Give one file.")
    reading.format = "beads"
    for file in lists:
        ids = by_name[file.name.removesuffix(BEADS) + IDS]
        text = detect(file, _HINTS).text if file.data or file.error else ""
        yield from beads.read_beads(file.name, text, known, [], beads.exported_lines(ids.name, ids.data))


def _found_in_file(file: Source, known: Documents, reading: BlockReading) -> Iterator[FoundBlock]:
    content = detect(file, _HINTS)
    if tmx.looks_like_tmx(content.text):
        reading.format, reading.warnings = "tmx", content.warnings
        return tmx.read_tmx(file.name, content.text, known, reading.warnings)
    if beads.looks_like_beads(content.text) and not _has_header(content.text):
        reading.format, reading.warnings = "beads", content.warnings
        return beads.read_beads(file.name, content.text, known, reading.warnings)
    if content.format not in TABLE_FORMATS:
        raise InputError(
            f"{file.name} is not a bead list, a TMX file, or a table with the columns left and right."
        )
    rows = read_table(
        file.data, table.REQUIRED, optional=table.OPTIONAL, aliases=table.ALIASES, name=file.name
    )
    reading.format, reading.warnings = rows.format, rows.warnings
    return table.table_blocks(rows, known)


def _has_header(text: str) -> bool:
    """A table's rows of numeric ids look like beads, but its lists hold ids and not positions."""
    lines = (line.casefold() for line in text[:4096].split("\n") if not line.startswith("#"))
    return any(all(column in line for column in table.REQUIRED) for line in lines)


def _with_known_names(
    where: str, block: Block, labels: Collection[str] | None, tags: Collection[str] | None
) -> Block:
    def spelled(kind: str, given: str, names: Collection[str] | None) -> str:
        if names is None or given in names:
            return given
        alike = [name for name in names if header_key(name) == header_key(given)]
        if len(alike) != 1:
            raise InputError(
                f"{where}: unknown {kind} {given!r}. The {kind}s are: {listing(names) or 'none'}."
            )
        return alike[0]

    label = block.label and spelled("label", block.label, labels)
    return replace(block, label=label, tags=tuple(dict.fromkeys(spelled("tag", t, tags) for t in block.tags)))
