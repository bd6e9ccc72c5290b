"""A folder that the `datasets` library loads and the Hugging Face Hub accepts."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from alignment_engine import extras
from alignment_engine.writers.cells import as_json, utf8
from alignment_engine.writers.columns import (
    BLOCK_COLUMNS,
    EXTRA_COLUMNS,
    TEXT_COLUMNS,
    columns_of,
    with_checksums,
)
from alignment_engine.writers.croissant import croissant
from alignment_engine.writers.dataset import Dataset, File, Row
from alignment_engine.writers.folders import checksum_file, checksummed
from alignment_engine.writers.markup import ReportTable, Section, as_markdown
from alignment_engine.writers.parquet import write_parquet
from alignment_engine.writers.splits import SHARES, Splits
from alignment_engine.writers.study import item_of, study_sections
from alignment_engine.writers.tables import write_table

_FEATURES = {
    str: "dtype: string",
    int: "dtype: int64",
    float: "dtype: float64",
    bool: "dtype: bool",
    list: "sequence: string",
}
_SCORED = "sentence-transformers"
_TYPES_GUESSED = (
    "The Hugging Face folder has only JSON Lines, "
    "whose loaders may change an id or a text that looks like a number or a date."
)


class _Config(NamedTuple):
    columns: Mapping[str, type]
    stems: dict[str, str]  # each split's path, without an extension
    about: str


def lack_of_parquet() -> str:
    """What to tell whoever exports the folder, if it will have no Parquet files."""
    if extras.is_installed("parquet"):
        return ""
    return f"{_TYPES_GUESSED} {extras.missing_message('parquet', 'Adding Parquet, which states the types,')}"


def write_huggingface(dataset: Dataset) -> Iterator[File]:
    """Each table is JSON Lines to read by eye or script and, with that extra, Parquet for the loaders."""
    has_parquet = extras.is_installed("parquet")
    splits = _splits(dataset)
    configs = _configs(dataset, splits)
    digests: dict[str, str] = {}
    yield from checksummed(_data_files(dataset, splits, configs, has_parquet), digests)
    tables = {_loaded(stem, has_parquet): c.columns for c in configs.values() for stem in c.stems.values()}
    about = [
        ("README.md", [utf8(_card(dataset, configs, splits, digests, has_parquet))]),
        ("croissant.json", [utf8(json.dumps(croissant(dataset, tables, digests), indent=2) + "\n")]),
        dataset.labels_file(),
    ]
    yield from checksummed(about, digests)
    yield checksum_file(digests)


def _splits(dataset: Dataset) -> Splits:
    if dataset.choices and dataset.choices["are_segments"]:
        documents = {row["segment_id"]: row["document"] for row in dataset.rows("segments")}
        return Splits(dataset.rows("gold"), documents)
    return Splits(dataset.rows("gold"))


def _configs(dataset: Dataset, splits: Splits) -> dict[str, _Config]:
    about_gold = f"The gold: each {item_of(dataset.study)}'s final label and how it was decided"
    about_gold += "." if dataset.choices else ", judged negatives included."
    if dataset.sides is not None:
        about_gold = "The gold links: each left segment with each of its counterparts, and their block."
    configs = {
        "default": _Config(
            _columns(dataset, "gold"),
            {split: f"gold/{split}" for split in splits.sizes},
            about_gold,
        )
    }
    if _is_scored(dataset):
        configs[_SCORED] = _Config(
            {"sentence1": str, "sentence2": str, "score": float},
            {split: f"{_SCORED}/{split}" for split in splits.sizes},
            f"The same pairs, with the grade divided by {len(dataset.scale) - 1} as the score.",
        )
    if dataset.sides is not None:
        used = {split for split, _ in _split_blocks(dataset, splits)}
        configs["blocks"] = _Config(
            columns_of("blocks", dataset.standoff),
            {split: f"blocks/{split}" for split in SHARES if split in used},
            "The gold blocks, split like the pairs. An empty side means no counterpart.",
        )
    for table, about in (("judgments", "Each annotator's own label."), ("segments", "Every segment.")):
        if next(iter(dataset.rows(table)), None):  # `datasets` cannot load an empty file
            configs[table] = _Config(
                _columns(dataset, table), {"train": f"{table}/all"}, f"{about} Not split."
            )
    return {name: config for name, config in configs.items() if config.stems}


def _split_blocks(dataset: Dataset, splits: Splits) -> Iterator[tuple[str, Row]]:
    split_of = {row["segment_id"]: splits.of_segment(row) for row in dataset.rows("segments")}
    return ((split_of[(row["left"] or row["right"])[0]], row) for row in dataset.rows("blocks"))


def _is_scored(dataset: Dataset) -> bool:
    return bool(dataset.scale) and not dataset.standoff and not dataset.choices


def _columns(dataset: Dataset, table: str) -> dict[str, type]:
    lists = ("label", "blind_label") if dataset.choices else ()
    columns = columns_of(table, dataset.standoff)
    if dataset.sides is not None:
        columns = columns | BLOCK_COLUMNS.get(table, {})
    for name in dataset.study.get("extra_columns", ()) if table in ("gold", "judgments") else ():
        if not (dataset.standoff and name in TEXT_COLUMNS):
            columns = columns | {name: EXTRA_COLUMNS[name]}
    return {name: list if name in lists else kind for name, kind in columns.items()}


def _loaded(stem: str, has_parquet: bool) -> str:
    """The file that loaders are pointed at."""
    return f"parquet/{stem}.parquet" if has_parquet else f"{stem}.jsonl"


def _data_files(
    dataset: Dataset, splits: Splits, configs: dict[str, _Config], has_parquet: bool
) -> Iterator[File]:
    for name, config in configs.items():
        for split, stem in config.stems.items():
            rows = partial(_rows, dataset, splits, name, split)
            yield f"{stem}.jsonl", write_table("jsonl", list(config.columns), rows())
            if has_parquet:
                yield _loaded(stem, has_parquet), write_parquet(config.columns, rows())


def _rows(dataset: Dataset, splits: Splits, config: str, split: str) -> Iterator[Row]:
    rows: Iterable[Row]
    if config == "blocks":
        rows = (row for found, row in _split_blocks(dataset, splits) if found == split)
    elif config in ("default", _SCORED):
        rows = (row for row in dataset.rows("gold") if splits.of(row) == split)
    else:
        rows = dataset.rows(config)
    for row in rows:
        if config == _SCORED:
            yield {"sentence1": row["text_a"], "sentence2": row["text_b"], "score": dataset.grade_share(row)}
        else:
            yield with_checksums(row) if dataset.standoff else row


def _card(
    dataset: Dataset, configs: dict[str, _Config], splits: Splits, digests: dict[str, str], has_parquet: bool
) -> str:
    about_splits = "All the gold is in train: any division would put one group or document in two splits."
    if len(splits.sizes) > 1:
        sizes = ", ".join(f"{name} {size:,}" for name, size in splits.sizes.items())
        about_splits = (
            f"Rows per split: {sizes}. No group, document or segment is in two splits. "
            "The splits are drawn anew for each release, so do not mix releases."
        )
    contents = [[name, config.about] for name, config in configs.items()]
    configurations = ReportTable("configs", "Configurations", ["Name", "Content"], contents)
    checksums = ReportTable("checksums", "Checksums", ["File", "SHA-256"], list(map(list, digests.items())))
    files = Section("Files", [configurations, about_splits, checksums])
    if not has_parquet:
        files.parts.append(_TYPES_GUESSED)
    if dataset.standoff:
        files.parts.append(
            "This copy is stand-off: it has ids, offsets and checksums of the texts, but no text."
        )
    # JSON values are valid YAML, and no name can break out of them.
    header = [f"{key}: {as_json(value)}" for key, value in _card_metadata(dataset).items()]
    paths, types = ["configs:"], ["dataset_info:"]
    for name, config in configs.items():
        paths.append(f"- config_name: {name}\n  data_files:")
        for split, stem in config.stems.items():
            paths.append(f"  - {{split: {split}, path: {_loaded(stem, has_parquet)}}}")
        types.append(f"- config_name: {name}\n  features:")
        types += [f"  - {{name: {column}, {_FEATURES[t]}}}" for column, t in config.columns.items()]
    body = as_markdown(dataset.title, [*study_sections(dataset.study), files])
    return "\n".join(["---", *header, *paths, *types, "---", "", body])


def _card_metadata(dataset: Dataset) -> dict[str, Any]:
    licence = (dataset.study.get("release") or {}).get("licence", "")
    # The Hub takes only short ids such as cc-by-4.0. The card's text has the licence as it was given.
    short = licence.lower().replace(" ", "-")
    is_known = re.fullmatch(r"mit|apache-2\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|odbl|odc-by|pddl", short)
    corpus = dataset.study["corpus"]
    tags = [*corpus.get("languages", [corpus["language"]]), *filter(None, dataset.languages.values())]
    languages = list(dict.fromkeys(re.split("[-_]", tag)[0].lower() for tag in tags))
    return {
        "pretty_name": dataset.title,
        "language": languages,
        "license": short if is_known else "other" if licence else "unknown",
        "multilinguality": ["monolingual" if len(languages) == 1 else "multilingual"],
        "task_categories": [_task_category(dataset)],
        "tags": ["goldalign", _SCORED] if _is_scored(dataset) else ["goldalign"],
    }


def _task_category(dataset: Dataset) -> str:
    if not dataset.choices:
        return "sentence-similarity" if dataset.scale else "text-classification"
    return "text-retrieval" if dataset.choices["are_segments"] else "text-classification"
