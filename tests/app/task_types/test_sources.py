import io
import uuid
import zipfile

import pytest
from django.core.management import call_command

from annotation.models import AgreementReport, Campaign, Document, Judgment, Segment
from annotation.services.exports import exports
from tests.app.task_types.evaluating import gold_file, result_of
from tests.cast import STORM, make_sources_campaign


@pytest.fixture
def sources(corpus):
    return make_sources_campaign(corpus)


def test_regions_come_in_reading_order_with_their_surroundings_and_possible_sources(sources, ann):
    pairs = ann.claim(sources, 9)
    assert [pair["left"]["segment_id"] for pair in pairs] == ["radio:1", "radio:2", "radio:3"]
    question = ann.get(f"campaigns/origins/questions/{pairs[1]['id']}").json()
    assert [side["segment_id"] for side in question["surroundings"]] == ["radio:1", "radio:2", "radio:3"]
    offered = ann.get("campaigns/origins/sources", group=question["group"]).json()["results"]
    assert [side["modality"] for side in offered] == ["written"] * 8


def test_sources_become_gold_that_scores_aligners(sources, ann, bob, judge, researcher):
    ann.label(sources, ["herald:1", "post:1"], ["herald:2"], [])
    bob.label(sources, ["post:1", "herald:1", "post:1"], ["post:2"], [])
    [case] = judge.get("campaigns/origins/adjudications").json()["results"]
    ruling = {"pair": case["id"], "label": ["post:2", "herald:2"], "request_id": str(uuid.uuid4())}
    assert judge.post("campaigns/origins/adjudications", **ruling).status_code == 201

    direct = result_of(researcher, "slide-evaluations", campaign="origins", aligners="best")
    assert [row["gold"] for row in direct["regions"]] == [["herald:1", "post:1"], ["herald:2", "post:2"], []]
    form = {"gold": gold_file(researcher, sources), "aligners": "best", "source": "speech"}
    assert result_of(researcher, "slide-evaluations", **form)["aligners"] == direct["aligners"]
    swept = result_of(researcher, "sweeps", campaign="origins", methods="vsm", weights="tf")
    assert (swept["pairs"], swept["aligned"]) == (3 * 8, 4)


def test_sharing_some_sources_earns_credit_in_every_report(corpus, sources, ann, bob, researcher):
    ann.label(sources, ["herald:1", "herald:2", "post:1"], ["post:2"], [])
    bob.label(sources, ["herald:1", "herald:2", "post:2"], ["post:2"], [])
    report = researcher.get("campaigns/origins/agreement").json()
    [pair] = report["pairs"]
    keys = ("raw_agreement", "link_f1", "block_f1", "lax_block_f1", "counterpart_kappa")
    assert [pair[key]["value"] for key in keys] == pytest.approx([2 / 3, 0.75, 0.5, 1, 1])
    assert "grade_kappa" not in pair

    del pair["link_f1"]  # as an earlier version stored it
    AgreementReport.objects.update(report=report)
    page = researcher.page("/campaigns/origins/agreement").content.decode()
    call_command("agreement", "origins", stdout=(out := io.StringIO()))
    archive = b"".join(exports.prepare(corpus=corpus, format="report").stream())
    for shown in (page, out.getvalue(), zipfile.ZipFile(io.BytesIO(archive)).read("report.html").decode()):
        assert "0.75" in shown.partition("Link F1")[2]
        assert "Kappa, grade" not in shown


@pytest.mark.parametrize("label", ["herald:1", [1], ["radio:2"], ["nobody"], ["far:1"], {"herald:1": 1}])
def test_a_source_must_be_of_another_modality_in_the_group(corpus, sources, ann, label):
    far = Document.objects.create(corpus=corpus, name="far", group="other", modality="written")
    Segment.objects.create(corpus=corpus, document=far, key="far:1", position=0, text="Elsewhere.")
    assert ann.judge(sources, ann.claim(sources)[0], label).status_code == 400
    assert not Judgment.objects.exists()


def test_a_source_that_was_excluded_meanwhile_is_still_taken(sources, ann):
    [pair] = ann.claim(sources)
    Segment.objects.filter(key="post:1").update(state="excluded")
    assert ann.judge(sources, pair, ["post:1"]).json()["label"] == ["post:1"]


def test_an_unknown_modality_opens_nothing(admin):
    response = admin.post("corpora/storm/sources-campaigns", name="s")
    assert "speech, written" in response.json()["message"]
    assert not Campaign.objects.exists()


def test_sources_come_likeliest_first_and_are_exported_with_their_text(corpus, admin, ann):
    origins = make_sources_campaign(corpus, "ranked", overlap=1)
    _, second = ann.label(origins, [], ["herald:2", "post:2"])
    likeliest = ann.get(f"campaigns/ranked/questions/{second['id']}").json()["likeliest"]
    assert set(likeliest[:2]) == {"herald:2", "post:2"} and "post:4" not in likeliest
    for table in ("gold", "judgments"):
        rows = admin.get(f"corpora/storm/tables/{table}", campaign="ranked").json()["results"]
        texts = [STORM[name, "written"][1] for name in ("herald", "post")]
        assert [row["source_texts"] for row in rows] == [[], texts]
