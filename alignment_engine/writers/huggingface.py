"""A folder that the `datasets` library loads and the Hugging Face Hub accepts."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from alignment_engine.writers.cells import as_json, utf8
from alignment_engine.writers.columns import columns_of, with_checksums
from alignment_engine.writers.croissant import croissant
from alignment_engine.writers.dataset import Dataset, File, Row
from alignment_engine.writers.folders import checksum_file, checksummed
from alignment_engine.writers.markup import ReportTable, Section, as_markdown
from alignment_engine.writers.splits import Splits
from alignment_engine.writers.study import study_sections
from alignment_engine.writers.tables import write_table

_DTYPES = {str: "string", int: "int64", float: "float64", bool: "bool"}
_SCORED = "sentence-transformers"


class _Config(NamedTuple):
    columns: Mapping[str, type]
    paths: dict[str, str]  # by split
    about: str


def write_huggingface(dataset: Dataset) -> Iterator[File]:
    splits = Splits(dataset.rows("gold"))
    configs = _configs(dataset, splits)
    digests: dict[str, str] = {}
    data = (
        (path, write_table("jsonl", list(config.columns), _rows(dataset, splits, name, split)))
        for name, config in configs.items()
        for split, path in config.paths.items()
    )
    yield from checksummed(data, digests)
    tables = {path: config.columns for config in configs.values() for path in config.paths.values()}
    about = [
        ("README.md", [utf8(_card(dataset, configs, splits, digests))]),
        ("croissant.json", [utf8(json.dumps(croissant(dataset, tables, digests), indent=2) + "\n")]),
    ]
    yield from checksummed(about, digests)
    yield checksum_file(digests)


def _configs(dataset: Dataset, splits: Splits) -> dict[str, _Config]:
    configs = {
        "default": _Config(
            columns_of("gold", dataset.standoff),
            {split: f"gold/{split}.jsonl" for split in splits.sizes},
            "The gold: each pair's final label and how it was decided, judged negatives included.",
        )
    }
    if not dataset.standoff:
        configs[_SCORED] = _Config(
            {"sentence1": str, "sentence2": str, "score": float},
            {split: f"{_SCORED}/{split}.jsonl" for split in splits.sizes},
            f"The same pairs, with the grade divided by {len(dataset.scale) - 1} as the score.",
        )
    for table, about in (("judgments", "Each annotator's own label."), ("segments", "Every segment.")):
        if next(iter(dataset.rows(table)), None):  # `datasets` cannot load an empty file
            paths = {"train": f"{table}/all.jsonl"}
            configs[table] = _Config(columns_of(table, dataset.standoff), paths, f"{about} Not split.")
    return configs


def _rows(dataset: Dataset, splits: Splits, config: str, split: str) -> Iterator[Row]:
    is_gold = config in ("default", _SCORED)
    for row in dataset.rows("gold" if is_gold else config):
        if is_gold and splits.of(row) != split:
            continue
        if config == _SCORED:
            yield {"sentence1": row["text_a"], "sentence2": row["text_b"], "score": dataset.grade_share(row)}
        else:
            yield with_checksums(row) if dataset.standoff else row


def _card(dataset: Dataset, configs: dict[str, _Config], splits: Splits, digests: dict[str, str]) -> str:
    about_splits = "All the pairs are in train: any division would put one group or document in two splits."
    if len(splits.sizes) > 1:
        sizes = ", ".join(f"{name} {size:,}" for name, size in splits.sizes.items())
        about_splits = (
            f"Pairs per split: {sizes}. No group, document or segment is in two splits. "
            "The splits are drawn anew for each release, so do not mix releases."
        )
    contents = [[name, config.about] for name, config in configs.items()]
    configurations = ReportTable("configs", "Configurations", ["Name", "Content"], contents)
    checksums = ReportTable("checksums", "Checksums", ["File", "SHA-256"], list(map(list, digests.items())))
    files = Section("Files", [configurations, about_splits, checksums])
    if dataset.standoff:
        files.parts.append(
            "This copy is stand-off: it has ids, offsets and checksums of the texts, but no text."
        )
    # JSON values are valid YAML, and no name can break out of them.
    header = [f"{key}: {as_json(value)}" for key, value in _card_metadata(dataset).items()]
    # Declared types keep a column that is empty in one split from clashing with the others.
    paths, types = ["configs:"], ["dataset_info:"]
    for name, config in configs.items():
        paths.append(f"- config_name: {name}\n  data_files:")
        paths += [f"  - {{split: {split}, path: {path}}}" for split, path in config.paths.items()]
        types.append(f"- config_name: {name}\n  features:")
        types += [f"  - {{name: {column}, dtype: {_DTYPES[t]}}}" for column, t in config.columns.items()]
    body = as_markdown(dataset.title, [*study_sections(dataset.study), files])
    return "\n".join(["---", *header, *paths, *types, "---", "", body])


def _card_metadata(dataset: Dataset) -> dict[str, Any]:
    licence = (dataset.study.get("release") or {}).get("licence", "")
    # The Hub takes only short ids such as cc-by-4.0. The card's text has the licence as it was given.
    short = licence.lower().replace(" ", "-")
    is_known = re.fullmatch(r"mit|apache-2\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|odbl|odc-by|pddl", short)
    return {
        "pretty_name": dataset.title,
        "language": [re.split("[-_]", dataset.study["corpus"]["language"])[0].lower()],
        "license": short if is_known else "other" if licence else "unknown",
        "multilinguality": ["monolingual"],
        "task_categories": ["sentence-similarity"],
        "tags": ["goldalign"] if dataset.standoff else ["goldalign", _SCORED],
    }
