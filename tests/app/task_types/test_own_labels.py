"""Labels that have no order, and fixed sides."""

import json
import zipfile
from io import BytesIO, StringIO

import pytest
from django.core.management import CommandError, call_command
from sklearn.metrics import cohen_kappa_score

from annotation.models import Campaign, Pair
from tests.cast import S, assert_sound, make_run, run_jobs

LABELS = ["supports", "neither", "contradicts"]


def command(*words):
    out, err = StringIO(), StringIO()
    call_command(*words, stdout=out, stderr=err)
    return out.getvalue() + err.getvalue()


def open_claims(admin, **options):
    response = admin.post("corpora/storm/campaigns", name="claims", **{"labels": LABELS, **options})
    assert response.status_code == 201, response.content
    return Campaign.objects.get(name="claims")


def export(person, **query):
    response = person.get("corpora/storm/export", campaign="claims", **query)
    assert response.status_code == 200, response.content
    return b"".join(response.streaming_content)


def rows(person, table="gold", **query):
    return [json.loads(line) for line in export(person, table=table, **query).splitlines()]


def ids(pair):
    return pair["left"]["segment_id"], pair["right"]["segment_id"]


def test_unordered_labels_get_nominal_statistics_only(run, admin, ann, bob):
    claims = open_claims(admin, aligned=["supports", "contradicts"])
    first, second = ([LABELS[int(n)] for n in digits] for digits in ("00112201", "02112001"))
    ann.label(claims, *first)
    bob.label(claims, *second)
    report = admin.get("campaigns/claims/agreement").json()
    assert report["pairs"][0]["kappa"]["value"] == pytest.approx(cohen_kappa_score(first, second))
    for undefined in (report["alpha_ordinal"], report["pairs"][0]["kappa_linear"]):
        assert (undefined["value"], undefined["reason"]) == (None, "These labels have no order.")
    assert report["binary"]["pairs"][0]["kappa"]["value"] == 1
    for text in (command("agreement", "claims"), admin.page("/campaigns/claims/agreement").text):
        assert "nominal" in text and "ordinal" not in text and "quadratic" not in text
    figures = admin.get("campaigns/claims/annotators/ann").json()["agreement"]
    assert figures["kappa"] is not None and figures["kappa_linear"] is None
    assert {(row["label"], row["grade"], row["aligned"]) for row in rows(admin)} == {
        (label, None, label != "neither") for label in LABELS
    }
    assert {line.split()[-1] for line in export(admin, format="qrels").splitlines()} <= {b"0", b"1"}
    assert_sound()


def test_labels_that_say_nothing_of_alignment_refuse_what_needs_that(campaign, admin, ann):
    claims = open_claims(admin, overlap=1)
    ann.label(claims, *LABELS)
    for response in (
        admin.patch("campaigns/claims", order="adaptive"),
        admin.post("campaigns/claims/audits", size=5),
        admin.post("campaigns/claims/feed", target="pilot"),
        admin.get("campaigns/claims/compare/pilot"),
        admin.post("corpora/storm/alignments", campaign="claims"),
        admin.get("corpora/storm/export", campaign="claims", format="qrels"),
        admin.get("corpora/storm/export", campaign="claims", format="msrp"),
        ann.link(claims, "herald:1", "post:2", "supports"),
    ):
        assert "No label of claims counts as aligned" in response.json()["message"]
    assert "no order" in admin.get("corpora/storm/export", campaign="claims", format="sts").json()["message"]
    assert [row["aligned"] for row in rows(admin)] == [None] * 3
    assert export(admin, format="tei").count(b"<link ") == 3
    for route in ("", "/settings", "/guidelines", "/export", "/label", "/quality"):
        assert admin.page(f"/campaigns/claims{route}").status_code == 200
    admin.post("corpora/storm/releases", campaign="claims")
    run_jobs()
    folder = zipfile.ZipFile(BytesIO(export(admin, format="huggingface", release=1)))
    [card] = (folder.read(name).decode() for name in folder.namelist() if name.endswith("README.md"))
    assert "which have no order" in card and "sentence-transformers" not in card

    assert admin.patch("campaigns/claims", aligned=["supports"], order="adaptive").status_code == 200
    assert admin.progress(claims)["aligned"] == 1
    assert "Keep one" in admin.patch("campaigns/claims", aligned=[]).json()["message"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--labels a,b --aligned a,b", "Leave at least one out"),
        ("--labels a,b --aligned c", "not one of the labels"),
        ("--labels a,b --scale binary", "no order"),
        ("--aligned similar", "goes with --labels"),
        ("--labels a,b --task documents", "are grades"),
        ("--left slides", "No document has the modality"),
        ("--side-names Source,Claim", "not fixed"),
        ("--left speech --order adaptive", "do not fit its fixed sides"),
    ],
)
def test_options_that_contradict_each_other_are_refused(run, words, cause):
    with pytest.raises(CommandError, match=cause):
        command("campaign", "storm", "claims", *words.split())
    assert not Campaign.objects.exists()


def test_the_left_modality_is_on_the_left_on_screen_and_in_the_export(run, admin, ann):
    assert "passed over" in command("campaign", "storm", "claims", "--left", "speech", "--overlap", "1")
    claims = Campaign.objects.get()
    shown = ann.label(claims, *[S] * 24)
    assert not ann.claim(claims)
    assert {(p["left"]["modality"], p["right"]["modality"]) for p in shown} == {("speech", "written")}
    for table in ("gold", "judgments"):
        assert [(row["segment_a"], row["segment_b"]) for row in rows(admin, table)] == list(map(ids, shown))
    assert [(row["text_a"], row["modality_b"]) for row in rows(admin)] == [
        (pair["left"]["text"], "written") for pair in shown
    ]
    refused = admin.get("corpora/storm/export", campaign="claims", format="qrels", both_ways=True)
    assert "one way only" in refused.json()["message"]


def test_links_known_pairs_and_the_adaptive_order_keep_the_sides(corpus, admin, ann):
    make_run(corpus, threshold=0, scope="cross-modality")
    claims = open_claims(admin, left="speech", aligned=["supports"], order="adaptive")
    run_jobs()
    assert {pair["left"]["modality"] for pair in ann.claim(claims, 5)} == {"speech"}
    assert "speech on the left" in ann.link(claims, "post:4", "radio:3", "supports").json()["message"]
    assert ann.link(claims, "radio:3", "post:4", "supports").status_code == 201
    view = ann.get("campaigns/claims/links", left="post:4", right="radio:3").json()
    assert view["left"]["document"] == "radio"
    known = {"purpose": "check", "label": "neither", "segment_a": "post:3", "segment_b": "radio:3"}
    assert "speech on the left" in admin.post("campaigns/claims/known-pairs", **known).json()["message"]


def test_without_a_modality_the_earlier_document_is_on_the_left(run, admin, ann):
    shown = ann.claim(open_claims(admin, fixed_sides=True), 40)
    assert len(shown) == 40 and all(left < right for left, right in map(ids, shown))


def test_campaigns_are_merged_only_with_the_same_labels_and_sides(run, admin):
    open_claims(admin, left="speech")
    for name, options in (("loose", {"labels": LABELS}), ("other", {"labels": ["a", "b"], "left": "speech"})):
        admin.post("corpora/storm/campaigns", name=name, **options)
        with pytest.raises(CommandError, match="cannot be merged"):
            command("merge", name, "claims")


def test_an_imported_label_is_never_turned_around(run, admin, ann, tmp_path):
    claims = open_claims(admin, left="speech", overlap=1)
    (path := tmp_path / "mine.csv").write_text(
        "segment_a,segment_b,annotator,label\n"
        "radio:1,post:1,zoe,supports\npost:2,radio:2,zoe,supports\npost:3,radio:3,,\n"
    )
    assert "1 of 3 pairs do not fit the sides" in command("import", "storm", str(path), "--pairs", "claims")
    assert [(row["segment_a"], row["segment_b"]) for row in rows(admin)] == [("radio:1", "post:1")]
    assert ids(ann.claim(claims)[0]) == ("radio:3", "post:3")


def test_an_import_opens_such_a_campaign_with_the_sides_of_its_rows(admin, tmp_path):
    (path := tmp_path / "nli.csv").write_text(
        "premise,hypothesis,annotator,label\n"
        "It rains.,It is wet.,zoe,supports\nIt pours.,It rains.,zoe,supports\n"
        "It is wet.,It rains.,zoe,neither\n"
    )
    words = ("--pairs", "claims", "--scale", ",".join(LABELS), "--unordered", "--fixed-sides")
    assert "in the other order" in command("import", "storm", str(path), *words)
    assert [(row["text_a"], row["text_b"], row["label"]) for row in rows(admin)] == [
        ("It rains.", "It is wet.", "supports"),
        ("It pours.", "It rains.", "supports"),
    ]
    path.write_text("premise,hypothesis,annotator,label\nIt rains.,It pours.,yan,neither\n")
    with pytest.raises(CommandError):
        command("import", "storm", str(path), "--pairs", "claims")
    path.write_text("premise,hypothesis,annotator,label\nA.,B.,yan,0\nA.,C.,yan,2\n")
    with pytest.raises(CommandError):  # a number is no grade here
        command("import", "storm", str(path), "--pairs", "claims")
    assert Pair.objects.count() == 2
