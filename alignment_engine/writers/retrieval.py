"""Gold as relevance judgments: TREC qrels and BEIR.

Scorers take every grade above 0 as relevant, so a pair that is not aligned is 0 whatever its grade. They give
a query with nothing relevant the score 0, so such queries are left out. Unjudged pairs are absent. Where the
labels have no order, every aligned pair is 1.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote

from alignment_engine.writers.cells import as_json
from alignment_engine.writers.dataset import Dataset, File, encoded

_NOT_IN_TREC_ID = re.compile(r"[\s%\x00-\x1f]")


def write_qrels(dataset: Dataset) -> Iterator[bytes]:
    """`query 0 document grade`. Whitespace in an id is percent-encoded, since it separates the fields."""
    return encoded(
        f"{_trec_id(query)} 0 {_trec_id(document)} {grade}" for query, document, grade in _qrels(dataset)
    )


def write_beir(dataset: Dataset) -> Iterator[File]:
    """Every segment is a document, and all the gold is the `test` split."""
    queries = _queries(dataset)
    documents = (
        {"_id": row["segment_id"], "title": "", "text": row["text"]} for row in dataset.rows("segments")
    )
    yield "corpus.jsonl", encoded(map(as_json, documents))
    query_rows = (row for row in dataset.rows("segments") if row["segment_id"] in queries)
    yield (
        "queries.jsonl",
        encoded(as_json({"_id": row["segment_id"], "text": row["text"]}) for row in query_rows),
    )
    yield "qrels/test.tsv", encoded(_beir_lines(dataset))
    yield dataset.labels_file()


def _queries(dataset: Dataset) -> set[str]:
    return {query for query, _, grade in _judged(dataset) if grade}


def _qrels(dataset: Dataset) -> Iterator[tuple[str, str, int]]:
    queries = _queries(dataset)
    yield from (judged for judged in _judged(dataset) if judged[0] in queries)


def _judged(dataset: Dataset) -> Iterator[tuple[str, str, int]]:
    for row in dataset.rows("gold"):
        if dataset.choices:  # the label lists the relevant segments
            graded = dict.fromkeys(row["label"], 1)
        else:
            graded = {row["segment_b"]: (row["grade"] or 1) if row["aligned"] else 0}
        for other, grade in graded.items():
            yield row["segment_a"], other, grade
            if dataset.both_ways:
                yield other, row["segment_a"], grade


def _trec_id(segment_id: str) -> str:
    return _NOT_IN_TREC_ID.sub(lambda match: quote(match[0]), segment_id)


def _beir_lines(dataset: Dataset) -> Iterator[str]:
    yield "query-id\tcorpus-id\tscore"  # BEIR always skips the first line
    for query, document, grade in _qrels(dataset):
        yield f"{_quoted(query)}\t{_quoted(document)}\t{grade}"


def _quoted(segment_id: str) -> str:
    return '"' + segment_id.replace('"', '""') + '"' if re.search(r'["\t\r\n]', segment_id) else segment_id
