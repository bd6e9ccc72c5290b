import hashlib
import io
import zipfile

import pytest

from annotation.errors import Conflict, Refused
from annotation.models import Release, Scheme
from annotation.services.campaigns import campaigns
from annotation.services.db.locks import locked
from annotation.services.exports import exports, freezing, release_diff, releases
from annotation.services.jobs import jobs
from annotation.services.labelling import judgments
from tests.cast import run_jobs


def exported(study, **options):
    return b"".join(exports.prepare(corpus=study.corpus, **options).stream())


@pytest.mark.parametrize("name", ["xlsx", "huggingface", "release"])
def test_a_release_exports_the_same_bytes_after_labels_change(study, name):
    study.release()
    before = exported(study, release=1, format=name)
    study.adjudicate(5, "similar")
    study.label("olga", 0, "not_similar")
    assert exported(study, release=1, format=name) == before != b""


@pytest.mark.parametrize("standoff", [False, True])
@pytest.mark.parametrize("table", ["gold", "judgments", "segments"])
def test_a_fresh_release_holds_what_the_live_export_does(study, table, standoff):
    study.release()
    options = {"table": table, "standoff": standoff}
    assert exported(study, release=1, **options) == exported(study, pseudonyms=True, **options)


def test_the_files_match_their_checksums(study):
    release = study.release()
    archive = zipfile.ZipFile(io.BytesIO(exported(study, release=1, format="release")))
    assert {
        name: hashlib.sha256(archive.read(name)).hexdigest() for name in release.checksums
    } == release.checksums
    assert hashlib.sha256(archive.read("SHA256SUMS")).hexdigest() == releases.summary(release)["checksum"]
    assert releases.summary(study.release())["checksum"] == releases.summary(release)["checksum"]


def test_annotators_are_pseudonymous_unless_names_are_asked_for(study):
    study.adjudicate(5, "similar")
    hidden, named = (
        b"".join(b"".join(chunks) for _, chunks in releases.files(study.release(names=names))).lower()
        for names in (False, True)
    )
    assert b"annotator-3" in hidden
    assert not any(name in hidden for name in (b"olga", b"piet", b'"judge"'))
    assert b"piet will disagree" in named


def test_the_diff_lists_added_removed_and_relabelled_pairs(study):
    first = study.release()
    study.adjudicate(5, "similar")
    study.label("olga", 0, "not_similar")
    study.adjudicate(1, "nearly_similar")
    diff = release_diff.diff(first, study.release(), viewer=None)
    assert (diff["old"], diff["new"]) == (1, 2)
    assert diff["counts"] == {"added": 1, "removed": 1, "changed": 1, "unchanged": 3}
    assert [
        (diff[kind][0]["before"], diff[kind][0]["after"]) for kind in ("added", "removed", "changed")
    ] == [
        (None, "similar"),
        ("similar", None),
        ("not_similar", "nearly_similar"),
    ]


def test_a_release_that_fails_midway_is_not_shown_and_uses_no_number(study, monkeypatch):
    def full_disk(*arguments):
        raise OSError("No space left on device")

    job = releases.start(campaign=study.campaign)
    with monkeypatch.context() as patch:
        patch.setattr(freezing, "_store", full_disk)
        jobs.execute(job.pk)
    assert not releases.listed(study.corpus)
    jobs.retry(row=job, actor=None)
    jobs.execute(job.pk)
    assert [release.number for release in Release.objects.all()] == [1]


def test_a_damaged_release_is_noticed(study):
    release = study.release()
    assert list(releases.problems()) == []
    release.chunks.filter(file="gold.jsonl").delete()
    assert "gold.jsonl of release 1 is damaged" in next(releases.problems())
    with pytest.raises(Conflict, match="damaged"):
        exported(study, release=1)


def test_a_campaign_with_no_gold_cannot_be_released(study):
    with pytest.raises(Conflict, match="no gold yet"):
        releases.start(campaign=campaigns.create(corpus=study.corpus, name="empty", run=None))


def test_a_campaign_of_sources_is_released_and_exported_as_lists_and_qrels(study):
    study.campaign = campaigns.create(
        corpus=study.corpus,
        name="sources",
        run=None,
        task="sources",
        scheme=Scheme(),
        task_options={"targets": ["written"]},
        overlap=1,
    )
    with locked(study.campaign) as campaign:
        for key, sources in (("007", ["7", "NA"]), ("7", [])):
            region = study.corpus.segments.get(key=key)
            pair = campaign.pairs.create(segment_a=region, origin="list")
            judgments.import_label(campaign, pair, study.people["olga"], sources)
    release = study.release()
    assert (release.gold_count, release.aligned_count) == (2, 1)
    assert [row["label"] for row in releases.rows(release, "gold")] == [["7", "NA"], []]
    assert exported(study, release=1, format="qrels") == b"007 0 7 1\n007 0 NA 1\n"
    with pytest.raises(Refused, match="needs graded pairs"):
        exported(study, release=1, format="sts")


def test_a_researcher_makes_and_compares_releases(study, researcher):
    for _ in range(2):
        job = researcher.post("corpora/whale/releases", licence="CC0 1.0").json()
        run_jobs()
        study.adjudicate(5, "similar")
    assert researcher.get(f"jobs/{job['id']}").json()["result"] == {"number": 2}
    assert [one["gold"] for one in researcher.get("corpora/whale/releases").json()["results"]] == [6, 5]
    assert researcher.get("corpora/whale/releases/1/diff/2").json()["counts"]["added"] == 1
