from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Campaign, Corpus, Judgment
from tests.cast import E, S, X, make_topics_campaign


def progress(person):
    return person.get("campaigns/pilot/progress").json()


def test_progress_counts_gold_and_disputes_by_band(campaign, ann, bob, researcher):
    ann.label(campaign, E, S, X, X)
    bob.label(campaign, E, X, X)
    found = progress(researcher)
    assert [found[key] for key in ("judgments", "gold", "aligned", "disputed")] == [7, 2, 1, 1]
    assert sum(band["judged"] for band in found["bands"]) == 3
    assert found["hours_left"] == pytest.approx((80 - 7) * 21 / 3600)


def test_a_share_of_the_pairs_gets_the_overlap(admin, run, ann, bob):
    admin.post("corpora/storm/campaigns", name="pilot", overlap_share=0.25)
    campaign = Campaign.objects.get()
    ann.label(campaign, *[X] * 40)
    assert len(bob.claim(campaign, 40)) == pytest.approx(10, abs=2)
    assert progress(admin)["decided_by"]["single"] == pytest.approx(30, abs=2)


def test_a_new_policy_decides_earlier_pairs_anew(admin, campaign, ann, bob, cat):
    admin.patch("campaigns/pilot", overlap=3)
    for person, label in ((ann, S), (bob, S), (cat, X)):
        person.label(campaign, label)
    assert progress(admin)["disputed"] == 1
    assert admin.patch("campaigns/pilot", policy="majority").json()["overlap"] == 3
    assert progress(admin)["decided_by"] == {"majority": 1}


def test_a_team_uses_its_own_scale(admin, run, ann):
    admin.post(
        "corpora/storm/campaigns", name="pilot", scale=["no", "half", "full"], aligned_from=2, overlap=1
    )
    campaign = Campaign.objects.get()
    ann.label(campaign, "half", "full")
    assert "no, half, full" in ann.judge(campaign, ann.claim(campaign)[0], S).json()["message"]
    assert (progress(admin)["gold"], progress(admin)["aligned"]) == (2, 1)


def test_a_closed_campaign_hands_out_nothing_and_still_takes_a_label(admin, campaign, ann, bob):
    (pair,) = ann.claim(campaign)
    call_command("campaign", "storm", "pilot", "--change", "--close")
    assert bob.claim(campaign) == []
    assert ann.judge(campaign, pair, S).status_code == 201


def test_an_overlap_beyond_the_team_is_warned_of(campaign, ann, admin):
    assert "the team has 1 annotator." in progress(admin)["warning"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"name": "pilot"}, 409, "exists already"),
        ({"name": "a/b"}, 400, "slashes"),
        ({"name": ".."}, 400, "needs a name"),
        ({"name": "new", "scale": ["a", "a"]}, 400, "its own name"),
        ({"name": "new", "overlap": 0}, 400, "overlap"),
        ({"name": "new", "run": 999}, 404, "no run 999"),
    ],
)
def test_a_bad_campaign_is_refused_with_its_cause(admin, campaign, body, status, cause):
    response = admin.post("corpora/storm/campaigns", **body)
    assert (response.status_code, Campaign.objects.count()) == (status, 1)
    assert cause in response.json()["message"]


def test_the_command_needs_a_run(corpus):
    with pytest.raises(CommandError, match="goldalign candidates"):
        call_command("campaign", "storm", "pilot")


def test_labels_keep_their_campaign_and_corpus_from_being_removed(admin, campaign, ann):
    ann.label(campaign, S)
    assert admin.delete("campaigns/pilot").status_code == 409
    assert admin.delete("corpora/storm").status_code == 409
    assert Judgment.objects.count() == 1


def test_a_corpus_without_campaigns_can_be_removed(admin, run):
    assert admin.delete("corpora/storm").status_code == 204
    assert not Corpus.objects.exists()


def test_a_name_in_any_script_stays_text(admin, run):
    name = "<b>東京 50% ?#"
    assert admin.post("corpora/storm/campaigns", name=name).status_code == 201
    page = admin.page("/corpora/storm").content.decode()
    assert "&lt;b&gt;東京" in page
    assert "<b>" not in page
    assert admin.get("campaigns/%3Cb%3E%E6%9D%B1%E4%BA%AC%2050%25%20%3F%23").json()["name"] == name


def test_the_command_says_when_the_first_ranking_fails(run, tmp_path):
    with pytest.raises(CommandError, match=r"tokenizer\.json|model\.onnx"):
        call_command("campaign", "storm", "pilot", "--order", "adaptive", "--embeddings", str(tmp_path))


def test_the_lowest_aligned_grade_can_change(corpus, campaign, admin, ann):
    admin.patch("campaigns/pilot", overlap=1)
    ann.label(campaign, "nearly_similar", "similar")
    assert admin.patch("campaigns/pilot", aligned_from=2).json()["aligned_from"] == 2
    assert admin.progress(campaign)["aligned"] == 1
    assert admin.patch("campaigns/pilot", aligned_from=4).status_code == 400
    call_command("campaign", "storm", "pilot", "--change", "--aligned-from", "1", stdout=StringIO())
    assert admin.progress(campaign)["aligned"] == 2
    make_topics_campaign(corpus)
    assert "no grades" in admin.patch("campaigns/themes", aligned_from=2).json()["message"]
