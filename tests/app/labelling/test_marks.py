"""Tags and evidence spans beside a pair's label."""

import hashlib
import json
import uuid
import zipfile
from io import BytesIO, StringIO

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Assignment, Campaign, Judgment
from annotation.services.campaigns import campaigns
from annotation.services.server import verification
from tests.cast import S, X, assert_sound, make_corpus, make_run, run_jobs

SOURCE, CLAIM = "👩‍👩‍👧 fled the 🌊 flood at dawn.", "A 🌊 flood came."


@pytest.fixture
def corpus(db):
    """The left text is the later row, so the one pair is stored the other way round."""
    return make_corpus(documents={("claim", "summary"): [CLAIM], ("source", "written"): [SOURCE]})


@pytest.fixture
def claims(corpus):
    run = make_run(corpus, threshold=0)
    return campaigns.create(
        corpus=corpus, name="claims", run=run, left="written", tags=["hard", "loose"], spans=True
    )


def span(words, side="left"):
    start = (SOURCE if side == "left" else CLAIM).index(words)
    return {"side": side, "start": start, "end": start + len(words)}


def mark(person, campaign, label, **marks):
    [pair] = person.claim(campaign) or person.get(f"campaigns/{campaign.name}/history").json()["results"]
    response = person.judge(campaign, pair, label, **marks)
    assert response.status_code == 201, response.content
    return pair


def export(person, **query):
    return b"".join(person.get("corpora/storm/export", **{"campaign": "claims", **query}).streaming_content)


def rows(person, table="gold", **query):
    return [json.loads(line) for line in export(person, table=table, **query).splitlines()]


def own(person):
    [row] = person.get("campaigns/claims/history").json()["results"]
    return row["tags"], row["spans"] and [one["text"] for one in row["spans"]]


def test_offsets_are_code_points_of_the_side_that_was_shown(claims, admin, ann):
    mark(ann, claims, S, tags=["hard"], spans=[span("🌊 flood", "right"), span("🌊 fl"), span("flood")])
    assert own(ann) == (["hard"], ["🌊 flood", "🌊 flood"])
    [row] = rows(admin, "judgments")
    assert (row["segment_a"], row["spans_a"], row["spans_b"]) == ("source:1", [[15, 22]], [[2, 9]])
    assert (row["tags"], row["evidence_a"]) == (["hard"], ["🌊 flood"])
    assert "flood" not in export(admin, table="judgments", standoff=True).decode()
    assert_sound()


def test_different_marks_make_no_dispute_and_the_gold_has_what_most_marked(claims, admin, ann, bob):
    mark(ann, claims, S, tags=["hard", "loose"], spans=[span("the 🌊 flood"), span("came", "right")])
    mark(bob, claims, S, tags=["hard"], spans=[span("flood at dawn")])
    [row] = rows(admin)
    assert (row["decided_by"], row["tags"]) == ("agreement", ["hard"])
    assert (row["evidence_a"], row["evidence_b"]) == (["flood"], ["came"])
    report = admin.get("campaigns/claims/agreement").json()
    assert [(tag["tag"], tag["raw_agreement"]["value"]) for tag in report["tags"]] == [
        ("hard", 1),
        ("loose", 0),
    ]
    assert report["spans"][0]["span_f1"]["value"] == pytest.approx(2 * 5 / (11 + 4 + 13))
    assert "Character F1" in admin.page("/campaigns/claims/agreement").text
    call_command("agreement", "claims", stdout=(out := StringIO()))
    assert "Character F1" in out.getvalue() and "loose" in out.getvalue()


def test_a_ruling_takes_the_marks_of_its_side_unless_it_has_its_own(claims, admin, ann, bob, judge):
    pair = mark(ann, claims, S, tags=["hard"], spans=[span("flood")])
    mark(bob, claims, X, tags=["loose"], spans=[span("dawn")])
    [case] = judge.get("campaigns/claims/adjudications").json()["results"]
    assert [one["spans"][0]["text"] for one in case["judgments"]] == ["flood", "dawn"]
    request = {"request_id": str(uuid.uuid4()), "spans": [span("fled")]}
    for marks, expected in (({}, ["flood"]), (request, ["fled"]), ({"spans": []}, [])):
        assert judge.rule(claims, pair, S, **marks).status_code == 201
        assert [(row["tags"], row["evidence_a"]) for row in rows(admin)] == [(["hard"], expected)]
    assert judge.rule(claims, pair, S, **request).status_code == 200
    assert judge.rule(claims, pair, S, **request | {"spans": []}).status_code == 409
    assert '<q dir="auto">fled</q>' in admin.page(f"/campaigns/claims/pairs/{pair['id']}").text


def test_marks_stay_with_a_new_label_and_go_with_an_undo(claims, ann):
    pair = mark(ann, claims, S, tags=["hard"], spans=[span("flood")])
    ann.link(claims, "source:1", "claim:1", X)
    assert own(ann) == (["hard"], ["flood"])
    mark(ann, claims, X, tags=[])
    assert own(ann) == ([], ["flood"])
    ann.judge(claims, pair, action="undo")
    mark(ann, claims, S)
    assert own(ann) == (None, None)
    assert_sound()


def test_marks_that_change_after_a_look_stay_out_of_agreement(claims, admin, bob):
    mark(admin, claims, S, spans=[span("dawn")])
    mark(bob, claims, S, spans=[span("flood")])
    rows(admin, "judgments")
    mark(admin, claims, S, spans=[span("flood")])
    assert admin.get("campaigns/claims/agreement").json()["spans"][0]["span_f1"]["value"] == 0


def test_a_request_keeps_the_digest_of_version_0_1_and_marks_are_part_of_a_new_one(claims, ann):
    request = {"request_id": str(uuid.uuid4()), "comment": "", "revision": 0}
    pair = mark(ann, claims, S, **request)
    body = (claims.pk, ann.user.pk, pair["id"], "label", S, "", 0)
    assert Judgment.objects.get().request_digest == hashlib.sha256(ascii(body).encode()).hexdigest()[:32]
    assert ann.judge(claims, pair, S, **request, tags=["hard"]).status_code == 409
    request = {"request_id": str(uuid.uuid4()), "spans": [span("flood")]}
    assert [ann.judge(claims, pair, S, **request).status_code for _ in range(2)] == [201, 200]


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        ({"tags": ["easy"]}, "Unknown tag 'easy'"),
        ({"spans": [{"side": "right", "start": 2, "end": 16}]}, "has 15 code points"),
        ({"spans": [{"side": "left", "start": 3, "end": 3}]}, "not inside"),
        ({"spans": [{"side": "left", "start": -2, "end": 3}]}, "not inside"),
        ({"spans": [{"side": "right", "start": 5, "end": 10, "text": "flood"}]}, "count code points"),
        ({"spans": [{"side": "middle", "start": 0, "end": 1}]}, "middle"),
        ({"label": None, "action": "skip", "tags": ["hard"]}, "takes no tags"),
    ],
)
def test_marks_that_do_not_fit_are_refused(claims, ann, marks, cause):
    response = ann.judge(claims, ann.claim(claims)[0], **{"label": S, **marks})
    assert response.status_code == 400 and cause in response.text
    assert not Judgment.objects.exists()


def test_a_campaign_gains_marks_later_and_never_loses_them(campaign, admin, ann):
    [pair] = ann.claim(campaign)
    assert "takes no tags" in ann.judge(campaign, pair, S, tags=["hard"]).json()["message"]
    call_command(
        "campaign",
        "storm",
        "pilot",
        "--change",
        "--tags",
        "hard",
        "--spans",
        stdout=StringIO(),
        stderr=StringIO(),
    )
    shown = admin.patch("campaigns/pilot", tags=["loose"]).json()
    assert (shown["tags"], shown["spans"]) == (["hard", "loose"], True)
    assert "stay on" in admin.patch("campaigns/pilot", spans=False).json()["message"]


def test_releases_and_data_sets_keep_marks(claims, admin, ann, load_dataset, tmp_path):
    admin.patch("campaigns/claims", overlap=1, question="Does the source support the claim?")
    for words in ("flood", "dawn"):
        mark(ann, claims, S, tags=["hard"], spans=[span(words)])
        admin.post("corpora/storm/releases", campaign="claims")
        run_jobs()
    assert [row["evidence_a"] for row in rows(admin, release=1)] == [["flood"]]
    call_command("release", "storm", "--diff", "1", "2", stdout=(out := StringIO()), stderr=out)
    assert "1 have other tags or spans" in out.getvalue()
    zipfile.ZipFile(BytesIO(export(admin, format="huggingface", release=1))).extractall(tmp_path / "set")
    [card] = (tmp_path / "set").rglob("README.md")
    assert "Does the source support the claim?" in card.read_text() and "sides are fixed" in card.read_text()
    [row] = load_dataset(card.parent)["train"]
    assert (row["text_a"], row["tags"], json.loads(row["spans_a"])) == (SOURCE, ["hard"], [[17, 22]])


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_an_import_reads_exported_marks_back(claims, admin, ann, bob, judge, tmp_path, format):
    pair = mark(ann, claims, S, tags=["hard"], spans=[span("🌊 flood"), span("came", "right")])
    mark(bob, claims, X, tags=[], spans=[])
    judge.rule(claims, pair, S, tags=["loose"])
    paths = [tmp_path / f"{table}.{format}" for table in ("judgments", "gold")]
    for path in paths:
        path.write_bytes(export(admin, table=path.stem, format=format))
    for _ in range(2):
        words = ("--pairs", "copy", "--fixed-sides")
        call_command("import", "storm", *map(str, paths), *words, stdout=StringIO(), stderr=StringIO())
    for table in ("judgments", "gold"):
        before, after = (
            [[row[name] for name in ("segment_a", "tags", "spans_a", "evidence_b")] for row in found]
            for found in (rows(admin, table), rows(admin, table, campaign="copy"))
        )
        assert before == after
    assert Judgment.objects.count() == 4
    assert_sound()


@pytest.mark.parametrize(
    ("cells", "cause"),
    [(',"[[0, 99]]"', "not inside"), (",0-5", "must be a list"), ('"[""easy""]",', "Unknown tag")],
)
def test_an_import_refuses_marks_that_do_not_fit(claims, tmp_path, cells, cause):
    (path := tmp_path / "mine.csv").write_text(
        f"segment_a,segment_b,annotator,label,tags,spans_a\nsource:1,claim:1,zoe,similar,{cells}\n"
    )
    with pytest.raises(CommandError) as refusal:
        call_command(
            "import", "storm", str(path), "--pairs", "claims", stdout=(out := StringIO()), stderr=out
        )
    assert cause in f"{refusal.value} {out.getvalue()}" and not Judgment.objects.exists()


def test_a_merge_brings_marks_along(claims, admin, ann):
    mark(ann, claims, S, tags=["hard"], spans=[span("flood")])
    campaigns.create(corpus=claims.corpus, name="all", run=claims.run, left="written", overlap=1)
    call_command("merge", "claims", "all", stdout=StringIO(), stderr=StringIO())
    assert [(row["tags"], row["evidence_a"]) for row in rows(admin, campaign="all")] == [
        (["hard"], ["flood"])
    ]
    assert Campaign.objects.get(name="all").assignments.get().blind_marks
    assert_sound()


def test_verify_finds_a_span_outside_its_text(claims, ann):
    mark(ann, claims, S, spans=[span("flood")])
    for model in (Assignment, Judgment):
        model.objects.update(marks={"spans": [["a", 0, 99]]})
    assert "tags or spans that do not fit" in " ".join(map(str, verification.report()["problems"]))
