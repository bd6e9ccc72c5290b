import io
import json
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from alignment_engine import read_segments
from alignment_engine.agreement.ratings import ratings_report
from alignment_engine.writers.tables import TABLE_FORMATS
from annotation.errors import Refused
from annotation.models import Scheme, Segment
from annotation.services.campaigns import campaigns
from annotation.services.exports import campaign_facts, export_rows, exports
from tests.cast import make_run


def exported(study, **options):
    return b"".join(exports.prepare(corpus=study.corpus, **options).stream())


def rows(study, table, **options):
    return [json.loads(line) for line in exported(study, table=table, **options).splitlines()]


def test_a_pair_with_three_labels_is_one_gold_row_and_three_judgments(study):
    first, *others = rows(study, "gold")
    sides = (first["segment_a"], first["segment_b"])
    own = [row for row in rows(study, "judgments") if (row["segment_a"], row["segment_b"]) == sides]
    assert [(row["annotator"], row["label"], row["seconds"]) for row in own] == [
        (name, "similar", 10) for name in ("olga", "piet", "quin")
    ]
    assert (first["label"], first["grade"], first["decided_by"]) == ("similar", 2, "agreement")
    assert first["text_a"] == Segment.objects.get(key=first["segment_a"]).text
    assert sides not in [(row["segment_a"], row["segment_b"]) for row in others]


def test_gold_holds_negatives_and_a_dispute_only_once_it_is_settled(study):
    assert [row["aligned"] for row in rows(study, "gold")] == [True, False, True, True, True]
    study.adjudicate(5, "similar")
    settled = rows(study, "gold")[5]
    assert (settled["decided_by"], settled["adjudicator"], settled["comment"]) == (
        "adjudication",
        "judge",
        "Olga is right",
    )


def test_judgments_are_the_current_labels(study):
    study.label("olga", 0, "not_similar", seconds=2)
    study.label("olga", 1, None, action="undo")
    own = [row for row in rows(study, "judgments") if row["annotator"] == "olga"]
    assert len(own) == 5
    assert (own[0]["label"], own[0]["revision"], own[0]["seconds"]) == ("not_similar", 2, 12)


def test_what_counts_as_aligned_travels_with_every_file(corpus, ann):
    scheme = Scheme.of_scale(aligned_from=2)
    campaign = campaigns.create(corpus=corpus, name="strict", run=make_run(corpus), scheme=scheme, overlap=1)
    ann.label(campaign, "nearly_similar", "similar")
    for table in ("gold", "judgments"):
        assert [(row["grade"], row["aligned"]) for row in rows(campaign, table)] == [(1, False), (2, True)]
    for name in ("huggingface", "beir"):
        meaning = json.loads(zipfile.ZipFile(io.BytesIO(exported(campaign, format=name))).read("labels.json"))
        assert (meaning["aligned_from"], meaning["aligned"]) == (2, ["similar", "exactly_similar"])
    assert b"Aligned means similar or exactly_similar" in exported(campaign, format="tei")


def test_candidates_name_their_pairs_as_the_judgments_do(study):
    candidates, judgments = (
        {(row["segment_a"], row["segment_b"]) for row in rows(study, table)}
        for table in ("candidates", "judgments")
    )
    assert candidates == judgments
    assert all(
        float(row["band"][:3]) <= row["score"] <= float(row["band"][4:]) for row in rows(study, "candidates")
    )


@pytest.mark.parametrize("name", TABLE_FORMATS)
def test_segments_come_back_with_their_ids_texts_and_extra_columns(study, name, tmp_path):
    exports.prepare(corpus=study.corpus, table="segments", format=name).save(path := tmp_path / f"s.{name}")
    again = read_segments(path)
    assert [(s.segment_id, s.text) for s in again] == list(
        Segment.objects.order_by("pk").values_list("key", "text")
    )
    assert (again[0].metadata["Source"], again[0].metadata["page"]) == ("wire", "iv")


def test_an_excluded_segment_stays_only_while_a_pair_points_at_it(study):
    labelled = Segment.objects.get(key="7")
    Segment.objects.create(
        corpus=study.corpus, document=labelled.document, key="junk", position=1, text="Menu"
    )
    Segment.objects.filter(key__in=["7", "junk"]).update(state="excluded")
    assert [row["segment_id"] for row in rows(study, "segments") if row["state"] != "active"] == ["7"]


def test_exported_judgments_give_the_campaigns_own_agreement(study):
    from_file = ratings_report(
        exported(study, table="judgments", format="csv", pseudonyms=True), name="j.csv"
    )
    assert from_file["pairs"] == campaign_facts.describe(study.campaign)["agreement"]["pairs"]


@pytest.mark.parametrize("table", [name for name in exports.TABLES if name != "blocks"])
def test_stand_off_has_offsets_and_no_text(study, table):
    assert b"whale" not in exported(study, table=table, standoff=True)
    assert b"disagree" not in exported(study, table=table, standoff=True)
    assert rows(study, "gold", standoff=True)[0]["start_a"] == 5


@pytest.mark.parametrize("name", ["huggingface", "report", "beir"])
def test_what_is_made_for_publishing_names_nobody(study, name):
    study.adjudicate(5, "similar")
    archive = zipfile.ZipFile(io.BytesIO(exported(study, format=name)))
    everything = b"".join(map(archive.read, archive.namelist())).lower()
    assert b"whale" in everything
    assert not any(person.encode() in everything for person in ("olga", "piet", "quin"))


def test_the_report_counts_what_the_tables_hold(study):
    facts = json.loads(zipfile.ZipFile(io.BytesIO(exported(study, format="report"))).read("report.json"))
    assert facts["labels"] == {"not_similar": 1, "nearly_similar": 1, "similar": 2, "exactly_similar": 1}
    assert facts["unsettled"] == {"open": 0, "disputed": 1}
    assert sum(band["candidates"] for band in facts["bands"]) == 6
    assert [person["seconds"] for person in facts["annotators"]] == [50, 50, 50]


@pytest.mark.parametrize("table", [name for name in exports.TABLES if name != "blocks"])
def test_pages_give_each_row_once_at_the_same_cost(study, table, monkeypatch):
    monkeypatch.setattr(export_rows, "FETCH_SIZE", 4)
    whole = [
        (row.get("segment_id"), row.get("segment_a"), row.get("segment_b"), row.get("annotator"))
        for row in rows(study, table)
    ]
    seen, after, costs = [], "", []
    while after is not None:
        with CaptureQueriesContext(connection) as queries:
            page = exports.page(corpus=study.corpus, table=table, after=after, limit=2)
        seen += [
            (r.get("segment_id"), r.get("segment_a"), r.get("segment_b"), r.get("annotator"))
            for r in page["results"]
        ]
        after = page["next"]
        costs.append(len(queries))
        assert not any("OFFSET" in query["sql"] for query in queries)
        study.label("olga", 0, "similar", comment=f"while on {after}")
    assert seen == whole
    assert max(costs) <= costs[0] + 1


def test_several_campaigns_share_a_table_but_not_a_data_set(study):
    campaigns.create(corpus=study.corpus, name="second", run=study.campaign.run)
    assert "first, second" in exports.prepare(corpus=study.corpus).warnings[0]
    assert rows(study, "gold", campaign="second") == []
    with pytest.raises(Refused, match="Choose one"):
        exports.prepare(corpus=study.corpus, format="qrels")
    with pytest.raises(Refused, match="no gold yet"):
        exports.prepare(corpus=study.corpus, format="qrels", campaign="second")
    assert exported(study, format="report", campaign="second")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "pdf"}, "no format 'pdf'"),
        ({"table": "people"}, "no table 'people'"),
        ({"table": "segments", "format": "qrels"}, "is for the gold"),
        ({"format": "sts", "standoff": True}, "always holds text"),
        ({"campaign": "other"}, "Its campaigns: first"),
        ({"format": "huggingface", "url": "my page"}, "no web address"),
        ({"release": 1}, "none yet"),
        ({"format": "release"}, "needs a release"),
        ({"table": "candidates", "run": 999_999}, "no finished run"),
    ],
)
def test_a_bad_request_is_refused_before_anything_is_written(study, options, message):
    with pytest.raises(Refused, match=message):
        exports.prepare(corpus=study.corpus, **options)


def test_gold_with_no_campaign_is_empty_and_says_why(corpus):
    export = exports.prepare(corpus=corpus, table="gold")
    assert b"".join(export.stream()) == b""
    assert "no campaign yet" in export.warnings[0]
