"""Exports of campaigns whose labels are lists, live and released."""

import hashlib
import io
import json
import zipfile
import zlib

import pytest
from django.core.management import call_command
from lxml import html

from alignment_engine.writers.formats import DATASET_FORMATS
from annotation.models import Release
from annotation.services.campaigns import campaigns
from annotation.services.editing import segment_edits
from annotation.services.exports import exports, offers, releases
from tests.cast import Person, X, make_run, make_sources_campaign, make_topics_campaign, run_jobs


@pytest.fixture
def researcher(corpus):
    return Person("rea", corpus, "researcher")


@pytest.fixture
def sources(corpus, ann, bob):
    """Of the chosen sources, one has since been split and one excluded."""
    campaign = make_sources_campaign(corpus)
    for person in (ann, bob):
        person.label(campaign, ["herald:1", "post:1"], ["herald:2"], [])
    segment_edits.split(segment=corpus.segments.get(key="herald:1"), offsets=[10], actor=None)
    segment_edits.set_excluded(segments=[corpus.segments.get(key="herald:2")], excluded=True, actor=None)
    return campaign


@pytest.fixture
def topics(corpus, ann, bob):
    campaign = make_topics_campaign(corpus)
    ann.label(campaign, ["storm"], ["storm", "rescue"], ["money"])
    bob.label(campaign, ["storm"], ["storm", "rescue"], ["rescue"])
    return campaign


def release(campaign):
    releases.start(campaign=campaign)
    run_jobs()
    return releases.listed(campaign.corpus).first()


def exported(campaign, **options):
    return b"".join(exports.prepare(corpus=campaign.corpus, campaign=campaign.name, **options).stream())


def folder(campaign, format, **options):
    archive = zipfile.ZipFile(io.BytesIO(exported(campaign, format=format, **options)))
    return {name: archive.read(name) for name in archive.namelist()}


def lines(data):
    return [json.loads(line) for line in data.splitlines()]


def rewrite(frozen, name, values):
    data = "".join(json.dumps(value) + "\n" for value in values).encode()
    frozen.chunks.filter(file=name).update(data=zlib.compress(data))
    frozen.checksums[name] = hashlib.sha256(data).hexdigest()
    frozen.save()


def drop_edited_segments(frozen):
    rewrite(
        frozen, "segments.jsonl", [r for r in releases.rows(frozen, "segments") if r["state"] == "active"]
    )


def as_first_format(frozen):
    """Take out what version 0.1 did not freeze."""
    frozen.format_version = Release.FIRST_FORMAT
    drop_edited_segments(frozen)
    rewrite(frozen, "study.json", [{key: releases.study(frozen)[key] for key in ("corpus", "campaign")}])
    return frozen


@pytest.mark.parametrize("state", ["live", "released", "first format"])
def test_every_id_resolves_after_a_chosen_source_is_edited(sources, state):
    options = {} if state == "live" else {"release": release(sources).number}
    if state == "first format":
        as_first_format(Release.objects.get())
    chosen = {"herald:1", "herald:2", "post:1"}
    hub, beir = (folder(sources, name, **options) for name in ("huggingface", "beir"))
    assert {key for row in lines(hub["gold/train.jsonl"]) for key in row["label"]} == chosen
    assert chosen <= {row["segment_id"] for row in lines(hub["segments/all.jsonl"])}
    assert {line.split("\t")[1] for line in beir["qrels/test.tsv"].decode().splitlines()[1:]} == chosen
    assert chosen <= {row["_id"] for row in lines(beir["corpus.jsonl"])}
    assert chosen <= {row["segment_id"] for row in lines(exported(sources, table="segments", **options))}
    assert list(releases.problems()) == []


def test_a_release_whose_ids_do_not_resolve_is_a_problem(sources):
    drop_edited_segments(release(sources))
    assert list(releases.problems()) == [
        "storm: Release 1 names segments that it does not hold: herald:1, herald:2."
    ]
    assert list(releases.warnings()) == []


def test_in_the_first_format_that_is_a_warning_and_the_frozen_files_stay(sources):
    frozen = as_first_format(release(sources))
    [warning] = releases.warnings()
    assert "herald:1, herald:2" in warning
    assert "herald:1" in exports.prepare(corpus=sources.corpus, release=1, format="release").warnings[0]
    files = folder(sources, "release", release=1)
    assert hashlib.sha256(files["segments.jsonl"]).hexdigest() == frozen.checksums["segments.jsonl"]


@pytest.mark.parametrize(
    ("task", "counts"),
    [
        ("sources", {"No source": 1, "One source": 1, "Several sources": 1}),
        ("topics", {"storm": 2, "rescue": 1, "money": 0}),
    ],
)
def test_the_report_counts_answers_and_agreement_also_of_a_first_format_release(task, counts, request):
    campaign = request.getfixturevalue(task)
    live = folder(campaign, "report")
    as_first_format(release(campaign))
    facts, old = (json.loads(files["report.json"]) for files in (live, folder(campaign, "report", release=1)))
    assert facts["choices"]["counts"] == old["choices"]["counts"] == counts
    assert facts["agreement"]["pairs"] == old["agreement"]["pairs"]
    assert facts["annotators"] == old["annotators"]
    page = html.fromstring(live["report.html"]).text_content()
    assert "gold segments" in page and "annotator-1, annotator-2" in page
    assert "ligned" not in page


@pytest.mark.parametrize("task", ["sources", "topics"])
def test_lists_load_as_lists(task, request, tmp_path, load_dataset):
    import mlcroissant

    campaign = request.getfixturevalue(task)
    exports.prepare(corpus=campaign.corpus, format="huggingface").save(path := tmp_path / "gold")
    labels = sorted(row["label"] for row in lines(exported(campaign)))
    assert sorted(label for split in load_dataset(path).values() for label in split["label"]) == labels
    records = mlcroissant.Dataset(path / "croissant.json").records("judgments")
    assert [[item.decode() for item in row["judgments/label"]] for row in records] == [
        row["label"] for row in lines(exported(campaign, table="judgments"))
    ]


def offered_downloads(page):
    """Each form's query for every table or format that it offers, with all the options that it takes."""
    for form in html.fromstring(page.content).xpath("//form[contains(@action, 'export/file')]"):
        hidden = {field.name: field.value for field in form.xpath(".//input[@type='hidden']")}
        for table in form.xpath(".//select[@name='table']/option/@value"):
            yield {**hidden, "table": table, "format": "csv", "standoff": "on", "pseudonyms": "on"}
        for option in form.xpath(".//option[@data-options]"):
            flags = set(option.get("data-options").split()) & {"standoff", "both_ways"}
            yield {**hidden, "format": option.get("value"), **dict.fromkeys(flags, "on")}


def test_the_pages_offer_all_that_works_and_nothing_else(corpus, sources, topics, ann, researcher):
    negatives = campaigns.create(corpus=corpus, name="negatives", run=make_run(corpus), overlap=1)
    ann.label(negatives, X)
    expected = {
        sources: {"huggingface", "qrels", "beir", "report"},
        topics: {"huggingface", "report"},
        negatives: set(DATASET_FORMATS) - {"qrels", "beir", "tmx", "parallel", "beads"},
    }
    for campaign, formats in expected.items():
        assert set(offers.dataset_formats(campaign)) == formats
        for address in (f"export?campaign={campaign.name}", f"releases/{release(campaign).number}"):
            queries = list(offered_downloads(researcher.page(f"/corpora/storm/{address}")))
            assert {query["format"] for query in queries} == {"csv", *formats}
            for query in queries:
                response = researcher.get("corpora/storm/export", **query)
                assert response.status_code == 200, query
                assert b"".join(response)


def test_a_release_is_compared_with_its_own_campaigns_last(sources, topics, researcher):
    for campaign in (topics, sources, topics):
        release(campaign)
    second, third = (researcher.page(f"/corpora/storm/releases/{number}") for number in (2, 3))
    assert b"first release of" in second.content and b"Removed" not in second.content
    assert b"Changes from release 1" in third.content
    assert "different campaigns" in researcher.get("corpora/storm/releases/2/diff/3").json()["warning"]


def test_a_comparison_shows_a_region_once_and_its_sources_in_words(corpus, ann, researcher):
    campaign = make_sources_campaign(corpus, overlap=1)
    [region] = ann.label(campaign, [])
    release(campaign)
    ann.judge(campaign, region, ["post:4"])
    release(campaign)
    page = html.fromstring(researcher.page("/corpora/storm/releases/2").content)
    assert [cell.text_content() for cell in page.xpath("(//table)[last()]//td")] == [
        region["left"]["text"],
        "No source",
        "Power was cut to two thousand homes on Monday.",
    ]
    call_command("release", "storm", "--diff", "1", "2", stdout=(out := io.StringIO()))
    assert out.getvalue().splitlines()[0] == '~ radio:1  [] -> ["post:4"]'
