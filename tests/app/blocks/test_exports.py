"""Blocks go out in every table and format that is offered, live and frozen."""

import ast
import json
from io import StringIO

import pyarrow.parquet as pq
import pytest
import pytrec_eval
from django.core.management import CommandError, call_command
from translate.storage import tmx

from annotation.models import Document, Job
from annotation.services.exports import offers
from tests.app.blocks.steps import ALL, table
from tests.cast import E, S, X, assert_sound, make_documents_campaign, make_sources_campaign, run_jobs

JOINED = {"left": ["radio:1", "radio:2"], "right": ["herald:1", "post:1"], "label": E, "tags": ["split"]}
with_a_job = pytest.mark.django_db(transaction=True)  # whose lease is renewed from another connection


@pytest.fixture
def done(whole, ann, bob):
    ann.align(whole, JOINED | {"suggestion": "accepted"}, ALL[2])
    bob.align(whole, JOINED, ALL[2])
    return whole


def export(*arguments):
    call_command("export", "storm", *map(str, arguments), stderr=StringIO())


def release(admin):
    job = admin.post("corpora/storm/releases", campaign="whole").json()["id"]
    run_jobs()
    assert Job.objects.values_list("state", "error").get(pk=job) == ("done", "")


def test_the_three_tables(done, admin):
    joined, alone = table(admin, "blocks")
    assert JOINED.items() <= joined.items() and joined["faces"] == ["herald", "post"]
    assert (joined["shape"], joined["decided_by"], joined["aligned"]) == ("2:2", "agreement", True)
    assert (alone["right"], alone["text_right"], alone["shape"], alone["label"]) == ([], "", "1:0", None)
    gold = table(admin, "gold")
    assert [(row["segment_a"], row["segment_b"], row["label"], row["block"]) for row in gold] == [
        (left, right, E, joined["block"]) for left in JOINED["left"] for right in JOINED["right"]
    ]
    assert (gold[1]["document_b"], gold[1]["modality_a"], gold[1]["grade"]) == ("post", "speech", 3)
    own = [row for row in table(admin, "judgments") if row["annotator"] == "ann"]
    assert [(r["segment_b"], r["label"], r["blind_label"], r["suggestion"], r["tags"]) for r in own[3:]] == [
        ("post:1", E, E, "accepted", ["split"]),
        (None, X, X, "none", []),
    ]
    assert len(own) == 5 and len({row["block"] for row in own}) == 2


@pytest.mark.parametrize("name", ["blocks", "gold", "judgments"])
def test_pages_add_up_to_the_table_in_a_corpus_of_several_kinds(done, corpus, admin, ann, name):
    ann.label(make_sources_campaign(corpus, overlap=1), ["post:1"], [])
    other = make_documents_campaign(corpus, "other", left="written", overlap=1)
    for title in ("herald", "post"):
        ann.align(other, (f"{title}:1 {title}:2", "radio:1"), (f"{title}:3 {title}:4", ""))
    rows, query = [], {"limit": 1}
    while query.get("after", True):
        page = admin.get(f"corpora/storm/tables/{name}", **query).json()
        rows, query["after"] = rows + page["results"], page["next"]
    assert rows == table(admin, name)
    assert {row["campaign"] for row in rows} == {"whole", "other", *["origins"] * (name != "blocks")}


def test_a_campaign_without_blocks_says_so(corpus, admin):
    make_sources_campaign(corpus)
    for arguments in (["--table", "blocks"], ["--format", "tmx"]):
        with pytest.raises(CommandError, match="origins asks for sources"):
            export(*arguments)
    assert admin.get("corpora/storm/tables/blocks").status_code == 400
    assert "blocks" not in admin.page("/campaigns/origins/export").context["tables"]


@with_a_job
def test_all_that_the_pages_offer_downloads(done, admin):
    release(admin)
    for path, source in (("/campaigns/whole/export", {}), ("/corpora/storm/releases/1", {"release": 1})):
        page = admin.page(path).context
        assert {"tmx", "parallel", "beads"} <= set(page["dataset_formats"])
        asked = [{"format": name} for name in page["dataset_formats"]]
        asked += [{"table": name, "format": "xlsx"} for name in page["tables"]]
        for query in asked:
            assert len(b"".join(admin.get("corpora/storm/export", **query, **source))) > 50
    for name in set(offers.DATASET_FORMATS) - set(page["dataset_formats"]):
        assert admin.get("corpora/storm/export", format=name).status_code == 400


def test_a_path_may_name_a_file_or_a_folder(done, tmp_path):
    Document.objects.filter(name="post").update(name="radio", language="de")  # a namesake of the left one
    export("--format", "tmx", "-o", f"{tmp_path}/new/")
    [unit] = tmx.tmxfile.parsefile(str(tmp_path / "new" / "storm.tmx")).units
    assert unit.source.startswith("Well the harbour") and len(unit.getlanguageNodes()) == 3
    export("--format", "beads", "-o", tmp_path / "one.txt")
    lines = (tmp_path / "one.txt").read_text().splitlines()
    assert [list(map(ast.literal_eval, line.split(":"))) for line in lines] == [[[0, 1], [0, 4]], [[2], []]]
    export("--format", "parallel", "-o", tmp_path / "lines")
    assert (
        tmp_path / "lines/en_de/right.txt"
    ).read_text() == "The storm flooded the harbour on Monday night.\n"


def test_the_data_set_is_worded_for_blocks_and_names_nobody(done, tmp_path):
    export("--format", "huggingface", "--standoff", "-o", tmp_path / "hub")
    blocks = pq.read_table(tmp_path / "hub/parquet/blocks/train.parquet").to_pylist()
    assert [row["left"] for row in blocks] == [JOINED["left"], ["radio:3"]]
    texts = "".join(path.read_text() for path in (tmp_path / "hub").rglob("*.jsonl"))
    assert "harbour" not in texts and '"ann"' not in texts and '"annotator-1"' in texts
    card = (tmp_path / "hub/README.md").read_text()
    for words in ("3 gold passages", "2 blocks, with 4 links", "Agreement without suggestions", "| 2:2 |"):
        assert words in card
    export("--format", "qrels", "-o", tmp_path / "qrels")
    qrels = pytrec_eval.parse_qrel((tmp_path / "qrels").read_text().splitlines())
    perfect = dict.fromkeys(JOINED["left"], dict.fromkeys(JOINED["right"], 1.0))
    scores = pytrec_eval.RelevanceEvaluator(qrels, {"map"}).evaluate(perfect)
    assert scores == {query: {"map": 1.0} for query in qrels}


@with_a_job
def test_releases_differ_by_grouping_tag_and_no_counterpart(corpus, admin, ann):
    campaign = make_documents_campaign(corpus, overlap=1, tags=["split"])
    document = ann.align(campaign, ("radio:1 radio:2", "post:1"), ALL[2])
    release(admin)
    tagged = {"left": ["radio:3"], "right": [], "tags": ["split"]}
    for number, (blocks, changed) in enumerate(
        [([("radio:1", "post:1")], 2), ([tagged], 1), ([("radio:3", "post:4")], 1)], 1
    ):
        ann.post_blocks(campaign, document, *blocks)
        release(admin)
        diff = admin.get(f"corpora/storm/releases/{number}/diff/{number + 1}").json()
        assert (diff["counts"]["changed"], diff["counts"]["unchanged"]) == (changed, 3 - changed)
    assert diff["changed"][0]["after"] == {"right": ["post:4"], "label": S, "tags": [], "with": []}
    assert b"In a block with radio:2" in admin.page("/corpora/storm/releases/2").content
    admin.post("corpora/storm/segments/exclude", segments=["radio:3", "post:4"])
    release(admin)
    assert json.dumps(table(admin, "blocks", release=5)) == json.dumps(table(admin, "blocks"))
    assert_sound()
