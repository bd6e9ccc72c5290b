from annotation.models import Judgment
from annotation.templatetags.display import markdown
from tests.cast import S, X

EXAMPLE = {"left": "<script>a</script>", "right": "b", "label": S, "reason": "Both say so."}


def test_each_edit_of_the_guidelines_is_a_version_that_judgments_record(campaign, admin, ann):
    ann.label(campaign, X)
    assert (
        admin.post("campaigns/pilot/guidelines", text="Be **strict**.", examples=[EXAMPLE]).status_code == 201
    )
    assert admin.post("campaigns/pilot/guidelines", text="Be **strict**.").status_code == 200
    ann.label(campaign, X)
    assert [j.guidelines_version for j in Judgment.objects.order_by("pk")] == [1, 2]
    assert ann.get("campaigns/pilot/guidelines").json()["examples"] == [EXAMPLE]
    page = ann.page("/campaigns/pilot/guidelines").text
    assert "<strong>strict</strong>" in page and "&lt;script&gt;a" in page and "Publish" not in page
    assert "strict" not in ann.page("/campaigns/pilot/guidelines?version=1").text
    assert ann.page("/campaigns/pilot/guidelines?version=99999999999").status_code == 404


def test_guidelines_refuse_a_stale_edit_a_strange_label_and_an_annotator(campaign, admin, ann):
    admin.post("campaigns/pilot/guidelines", text="One", replaces=1)
    assert admin.post("campaigns/pilot/guidelines", text="Two", replaces=1).status_code == 409
    assert admin.post("campaigns/pilot/guidelines", examples=[{**EXAMPLE, "label": "so"}]).status_code == 400
    assert ann.post("campaigns/pilot/guidelines", text="Mine").status_code == 403
    assert [v["text"] for v in ann.get("campaigns/pilot/guidelines/versions").json()["results"]] == [
        "",
        "One",
    ]


def test_guidelines_cannot_run_or_fetch_anything():
    page = markdown("**Bold** <script>x</script> [a](javascript:alert(1)) ![b](/b.png)")
    assert "<strong>Bold</strong>" in page
    assert not any(part in page for part in ("<script", 'href="javascript', "<img"))
