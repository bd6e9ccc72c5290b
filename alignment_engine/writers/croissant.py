"""Croissant 1.0 metadata for a folder of Parquet or JSON Lines files."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from alignment_engine.writers.dataset import Dataset
from alignment_engine.writers.study import about_labels, caveat

_TYPES = {str: "sc:Text", int: "sc:Integer", float: "sc:Float", bool: "sc:Boolean", list: "sc:Text"}
_MEDIA_TYPES = {"parquet": "application/x-parquet", "jsonl": "application/jsonlines"}
_CROISSANT_TERMS = (
    "citeAs column extract field fileObject fileProperty fileSet format includes isLiveDataset jsonPath "
    "key md5 parentField path recordSet references regex repeated replace samplingRate separator "
    "source subField transform equivalentProperty"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS.split()},
}


def croissant(
    dataset: Dataset, tables: Mapping[str, Mapping[str, type]], digests: Mapping[str, str]
) -> dict[str, Any]:
    """One record set per file. `tables` gives the columns, and `digests` the SHA-256, of each path."""
    study = dataset.study
    corpus, release = study["corpus"], study.get("release")
    about = corpus["description"] or f"Labelled text segments from {corpus['name']}."
    published = {"datePublished": datetime.now(UTC).date().isoformat(), "license": "unknown"}
    if release:
        published = {
            "version": f"{release['number']}.0.0",
            "datePublished": release["created"][:10],
            "license": release["licence"] or "unknown",
            "citeAs": release["citation"],
        }
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": corpus["name"],
        "description": f"{about} {about_labels(study)} {caveat(study)}",
        # Croissant requires both. Until the data set has a page of its own, the card beside this file is one.
        "url": dataset.url or "README.md",
        "creator": {"@type": "sc:Organization", "name": dataset.creator or f"The {corpus['name']} team"},
        "inLanguage": corpus.get("languages", corpus["language"]),
        **{key: value for key, value in published.items() if value},
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": path,
                "name": path,
                "contentUrl": path,
                "encodingFormat": _MEDIA_TYPES[path.rpartition(".")[2]],
                "sha256": digests[path],
            }
            for path in tables
        ],
        "recordSet": [_record_set(path, columns) for path, columns in tables.items()],
    }


def _record_set(path: str, columns: Mapping[str, type]) -> dict[str, Any]:
    name = path.removeprefix("parquet/").rpartition(".")[0].removesuffix("/all").replace("/", "-")
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{column}",
            "name": column,
            "dataType": _TYPES[kind],
            **({"repeated": True} if kind is list else {}),
            "source": {"fileObject": {"@id": path}, "extract": {"column": column}},
        }
        for column, kind in columns.items()
    ]
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}
