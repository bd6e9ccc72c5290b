import csv
import hashlib
import io
import json
import sys
import zipfile
from dataclasses import replace
from urllib.parse import unquote

import pytest
import pytrec_eval
import yaml
from lxml import etree, html

from alignment_engine.agreement.report import agreement_report
from alignment_engine.blocks import Block
from alignment_engine.scales import FOUR_GRADES
from alignment_engine.writers.block_rows import block_row
from alignment_engine.writers.dataset import Dataset
from alignment_engine.writers.folders import save_folder, zipped
from alignment_engine.writers.formats import DATASET_FORMATS, FileFormat

TEXTS = ['=1 "quoted', "<script>&\x01", "tab\there\r\nthere", "東京 😀"]
IDS = ["a b", "a%20b", '"q"', "007"]
TEI = {"t": "http://www.tei-c.org/ns/1.0"}


def make_dataset(groups=3, **options):
    segments = [
        {
            "segment_id": f"{key}{g or ''}",
            "document": f"doc {g}.{n % 2}",
            "group": f"g{g}",
            "modality": "written",
        }
        | {"text": text, "start": n, "end": n + len(text)}
        for g in range(groups)
        for n, (key, text) in enumerate(zip(IDS, TEXTS, strict=True))
    ]
    gold = [
        {f"{name}_{side}": row[key] for side, row in (("a", a), ("b", b)) for name, key in names}
        | {"label": FOUR_GRADES[grade], "grade": grade, "aligned": grade > 0, "decided_by": "agreement"}
        | {"group": a["group"], "score": 0.5 if g else None}
        for names in [[("segment", "segment_id"), ("text", "text"), ("document", "document")]]
        for g in range(groups)
        for first, second, grade in [(0, 1, 3), (0, 3, 0), (1, 2, 1), (2, 3, 2)]
        for a, b in [(segments[4 * g + first], segments[4 * g + second])]
    ]
    labels = dict.fromkeys(FOUR_GRADES, groups)
    patterns = {(("a_1", grade), ("b&2", grade)): groups for grade in range(4)}
    study = {
        "corpus": {"name": "R&D <b>: 100%", "language": "en-GB", "description": "", "groups": groups}
        | {"modalities": {"written": {"documents": 2 * groups, "segments": 4 * groups}}},
        "campaign": {"name": "first", "created": "2026-01-02", "scale": list(FOUR_GRADES), "aligned_from": 1}
        | {"overlap": 2, "overlap_share": 1, "policy": "unanimous", "order": "bands"}
        | {"guidelines_version": 1, "highlight": False},
        "run": None,
        "bands": [{"band": "0.5-0.6", "candidates": 40, "labels": labels}],
        "labels": labels,
        "decided_by": {"agreement": len(gold)},
        "origins": {"band": len(gold)},
        "unsettled": {"open": 2, "disputed": 1},
        "annotators": [{"name": "a_1", "judgments": 12, "timed": 10, "seconds": 5400, "is_model": True}],
        "agreement": agreement_report(patterns, FOUR_GRADES),
        "recall": {"recall": 0.9, "low": 0.8, "high": 0.96, "size": 600, "drawn": "2026-01-03"}
        | {"judged": 600, "aligned": 7, "assumption": "It assumes right labels.", "is_complete": True}
        | {"found": 90, "found_since": 7, "left": 3, "left_low": 0, "left_high": 15},
        "release": {
            "number": 2,
            "created": "2026-01-04",
            "licence": "CC BY 4.0",
            "citation": "",
            "notes": "",
        },
    }
    judgments = [{**row, "annotator": "a_1", "created": "2026-01-02T10:00:00+00:00"} for row in gold]
    segments.sort(key=lambda row: row["document"])
    return Dataset(study, {"gold": gold, "segments": segments, "judgments": judgments}.get, **options)


def text_of(name, **options):
    return b"".join(DATASET_FORMATS[name].write(make_dataset(**options))).decode()


def folder_of(name, folder, **options):
    data = b"".join(zipped(DATASET_FORMATS[name].write(make_dataset(**options))))
    zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
    return folder


def test_qrels_load_in_trec_eval_with_negatives_as_zero():
    qrels = pytrec_eval.parse_qrel(io.StringIO(text_of("qrels", groups=1)))
    assert qrels == {"a%20b": {"a%2520b": 3, "007": 0}, "a%2520b": {'"q"': 1}, '"q"': {"007": 2}}
    scores = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate({"a%20b": {"007": 2.0, "a%2520b": 1.0}})
    assert scores["a%20b"]["map"] == 0.5


def test_qrels_can_hold_each_pair_both_ways():
    qrels = pytrec_eval.parse_qrel(io.StringIO(text_of("qrels", groups=1, both_ways=True)))
    assert qrels["007"] == {"a%20b": 0, '"q"': 2}


@pytest.mark.parametrize("both_ways", [False, True])
@pytest.mark.parametrize("aligned_from", [1, 2, 3])
def test_a_perfect_ranking_scores_1_on_qrels_and_beir(aligned_from, both_ways):
    dataset = make_dataset(groups=1, both_ways=both_ways)
    perfect = {key: {} for key in IDS}
    for row in dataset.rows("gold"):
        row["aligned"] = row["grade"] >= aligned_from
        for query, document in [("segment_a", "segment_b"), ("segment_b", "segment_a")][: 1 + both_ways]:
            perfect[row[query]][row[document]] = float(row["aligned"])
    trec = pytrec_eval.parse_qrel(io.StringIO(b"".join(DATASET_FORMATS["qrels"].write(dataset)).decode()))
    trec = {unquote(query): {unquote(key): n for key, n in grades.items()} for query, grades in trec.items()}
    files = {name: b"".join(chunks).decode() for name, chunks in DATASET_FORMATS["beir"].write(dataset)}
    beir = {json.loads(line)["_id"]: {} for line in files["queries.jsonl"].splitlines()}
    for query, document, grade in list(csv.reader(io.StringIO(files["qrels/test.tsv"]), delimiter="\t"))[1:]:
        beir[query][document] = int(grade)
    assert beir == trec
    scores = pytrec_eval.RelevanceEvaluator(trec, {"map"}).evaluate(perfect)
    assert {query: score["map"] for query, score in scores.items()} == {
        query: 1.0 for query, ranking in perfect.items() if any(ranking.values())
    }


def test_beir_has_every_query_and_document_that_its_qrels_name(tmp_path):
    folder_of("beir", tmp_path, groups=1)
    corpus, queries = (
        {row["_id"]: row["text"] for row in map(json.loads, (tmp_path / name).read_bytes().splitlines())}
        for name in ("corpus.jsonl", "queries.jsonl")
    )
    header, *rows = csv.reader(io.StringIO((tmp_path / "qrels/test.tsv").read_text("utf-8")), delimiter="\t")
    assert header == ["query-id", "corpus-id", "score"]
    assert corpus == dict(zip(IDS, TEXTS, strict=True))
    assert {row[0] for row in rows} == set(queries)
    assert [row[1:] for row in rows] == [["a%20b", "3"], ["007", "0"], ['"q"', "1"], ["007", "2"]]


def test_sts_is_seven_unquoted_columns_with_scores_to_five():
    rows = [line.split("\t") for line in text_of("sts", groups=1).splitlines()]
    assert [row[4] for row in rows] == ["5.000", "0.000", "1.667", "3.333"]
    assert (rows[0][5], rows[3][5:]) == ('=1 "quoted', ["tab here there", "東京 😀"])


def test_msrp_calls_every_aligned_grade_a_paraphrase():
    rows = [line.split("\t") for line in text_of("msrp", groups=1).splitlines()]
    assert [row[0] for row in rows] == ["Quality", "1", "0", "1", "1"]
    assert {len(row) for row in rows} == {5}


def test_tei_links_point_at_segments_that_keep_their_text():
    root = etree.fromstring(text_of("tei", groups=1).encode())
    segments = {f"#{ab.xpath('@xml:id')[0]}": ab for ab in root.iterfind(".//t:ab", TEI)}
    links = [
        (link.get("type"), *(segments[name].get("n") for name in link.get("target").split()))
        for link in root.iterfind(".//t:linkGrp[@type='alignment']/t:link", TEI)
    ]
    assert links == [
        ("exactly_similar", "a b", "a%20b"),
        ("nearly_similar", "a%20b", '"q"'),
        ("similar", '"q"', "007"),
    ]
    assert {ab.text for ab in segments.values()} == {text.replace("\x01", "\ufffd") for text in TEXTS}


def test_the_hugging_face_folder_loads_in_datasets(tmp_path, load_dataset):
    folder = folder_of("huggingface", tmp_path / "gold")
    gold = load_dataset(folder)
    assert {name: len(set(split["group"])) for name, split in gold.items()} == {
        "train": 1,
        "validation": 1,
        "test": 1,
    }
    scored = load_dataset(folder, "sentence-transformers")["test"]
    assert scored[0] == {"sentence1": TEXTS[0], "sentence2": TEXTS[1], "score": 1.0}
    assert load_dataset(folder, "judgments")["train"][0]["annotator"] == "a_1"
    assert "007" in load_dataset(folder, "segments")["train"]["segment_id"]


@pytest.mark.parametrize("standoff", [False, True])
def test_blocks_load_in_datasets_in_the_splits_of_their_pairs(standoff, tmp_path, load_dataset):
    pairs = make_dataset(standoff=standoff)
    texts = {row["segment_id"]: row["text"] for row in pairs.rows("segments")}
    blocks = [Block((f"a b{g}",), (f"a%20b{g}", f"007{g}"), "similar", ("x",)) for g in ("", 1, 2)]
    rows = [block_row(block, texts, "agreement") for block in (*blocks, Block(('"q"',), ()))]
    dataset = replace(pairs, rows=lambda table: rows if table == "blocks" else pairs.rows(table), sides={})
    save_folder(folder := tmp_path / "gold", DATASET_FORMATS["huggingface"].write(dataset))
    gold, loaded = load_dataset(folder), load_dataset(folder, "blocks")
    assert {name: split[0]["left"] for name, split in loaded.items()} == {
        name: [split[0]["segment_a"]] for name, split in gold.items()
    }
    found = [row for split in loaded.values() for row in split]
    assert len(found) == 4 and "block" in gold["train"].column_names
    own = [{column: row.get(column) for column in rows[0]} for row in found]
    assert all((row in rows) != standoff for row in own)
    assert all(("text_left_sha256" in row) == standoff for row in found)
    assert not standoff or "text_right" not in found[0]


def test_the_croissant_metadata_validates_and_yields_the_rows(tmp_path):
    import mlcroissant

    dataset = mlcroissant.Dataset(folder_of("huggingface", tmp_path, groups=1) / "croissant.json")
    assert not dataset.metadata.issues.errors
    rows = list(dataset.records("gold-train"))
    assert [(row["gold-train/text_a"].decode(), row["gold-train/grade"]) for row in rows[2:]] == [
        (TEXTS[1], 1),
        (TEXTS[2], 2),
    ]
    assert len(list(dataset.records("judgments"))) == len(list(dataset.records("segments"))) == 4


def test_without_the_parquet_extra_the_loaders_get_json_lines(tmp_path, load_dataset, monkeypatch):
    import mlcroissant

    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pyarrow", None)
        folder = folder_of("huggingface", tmp_path / "gold", groups=1)
    assert not list(folder.rglob("*.parquet"))
    assert "only JSON Lines" in (folder / "README.md").read_text("utf-8")
    assert load_dataset(folder)["train"][0]["text_a"] == TEXTS[0]
    assert len(list(mlcroissant.Dataset(folder / "croissant.json").records("gold-train"))) == 4


def test_values_that_look_like_numbers_or_dates_come_back_unchanged(tmp_path, load_dataset):
    import mlcroissant

    dataset = make_dataset(groups=1, creator="Storm Lab", url="https://example.org/storm")
    for number, row in enumerate(dataset.rows("segments"), 1):
        row.update(segment_id=f"00{number}", document="2026-03-01", group="1e3", text=f"{number}.50")
    save_folder(folder := tmp_path / "gold", DATASET_FORMATS["huggingface"].write(dataset))
    described = mlcroissant.Dataset(folder / "croissant.json")
    for config, name, path in [
        ("segments", "segments", "segments/all"),
        ("default", "gold-train", "gold/train"),
    ]:
        written = [json.loads(line) for line in (folder / f"{path}.jsonl").read_bytes().splitlines()]
        assert list(load_dataset(folder, config)["train"]) == written
        assert [
            {key.split("/")[1]: v.decode() if isinstance(v, bytes) else v for key, v in row.items()}
            for row in described.records(name)
        ] == written
    assert load_dataset(folder, "segments")["train"]["segment_id"][0] == "001"
    assert (described.metadata.url, described.metadata.creators[0].name) == (dataset.url, "Storm Lab")


def test_croissant_has_what_its_specification_requires_even_for_a_working_copy():
    dataset = make_dataset()
    del dataset.study["release"]
    files = {name: b"".join(chunks) for name, chunks in DATASET_FORMATS["huggingface"].write(dataset)}
    described = json.loads(files["croissant.json"])
    assert all(
        described[key] for key in ("name", "description", "license", "url", "creator", "datePublished")
    )


def test_the_card_states_licence_and_limits_and_every_file_has_a_checksum(tmp_path):
    _, header, card = (folder_of("huggingface", tmp_path) / "README.md").read_text("utf-8").split("---\n", 2)
    about = yaml.safe_load(header)
    assert (about["license"], about["language"], about["pretty_name"]) == (
        "cc-by-4.0",
        ["en"],
        "R&D <b>: 100%, release 2",
    )
    assert "Unjudged pairs are not negatives" in card
    assert "<b>" not in card
    listed = dict(line.split("  ")[::-1] for line in (tmp_path / "SHA256SUMS").read_text().splitlines())
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "SHA256SUMS"]
    assert listed == {
        p.relative_to(tmp_path).as_posix(): hashlib.sha256(p.read_bytes()).hexdigest() for p in files
    }


@pytest.mark.parametrize("name", [name for name, known in DATASET_FORMATS.items() if not known.needs_text])
def test_stand_off_holds_no_text(name):
    known = DATASET_FORMATS[name]
    written = known.write(make_dataset(standoff=True))
    data = b"".join(written if isinstance(known, FileFormat) else (b"".join(chunks) for _, chunks in written))
    assert data
    assert not any(word.encode() in data for word in ("quoted", "東京", "tab\\there", "tab\there"))


def test_the_report_has_figures_tables_and_plain_warnings(tmp_path):
    page = html.fromstring((folder_of("report", tmp_path) / "report.html").read_bytes())
    for words in (
        "R&D <b>: 100%",
        "not negatives",
        "model-labelled",
        "1.50 hours",
        "recall is 90%",
        "3 labelled pairs",
    ):
        assert words in page.text_content()
    assert (
        len([etree.parse(path) for path in tmp_path.glob("figures/*.svg")])
        == len(page.findall(".//svg"))
        == 3
    )
    assert r"a\_1, b\&2 & 12 & 1.00 (1.00 to 1.00)" in (tmp_path / "tables/kappa.tex").read_text("utf-8")
