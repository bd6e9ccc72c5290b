from io import StringIO

import pytest
from django.core.management import call_command

from annotation.models import Campaign, Judgment
from tests.cast import S, make_documents_campaign, make_sources_campaign, make_topics_campaign

QUESTION = "Do <both> tell of one event?"


def test_every_task_shows_its_question_on_every_page(corpus, campaign, admin):
    others = [make(corpus) for make in (make_sources_campaign, make_topics_campaign, make_documents_campaign)]
    for each in (campaign, *others):
        default = admin.get(f"campaigns/{each.name}").json()["question"]
        assert default.endswith("?")
        assert default in admin.page(f"/campaigns/{each.name}/label").text
        admin.patch(f"campaigns/{each.name}", question=QUESTION)
        for page in ("label", "history", "adjudicate", "guidelines", "settings"):
            assert "Do &lt;both&gt; tell of one event?" in admin.page(f"/campaigns/{each.name}/{page}").text
        assert admin.patch(f"campaigns/{each.name}", question="").json()["question"] == default


def test_the_command_words_a_campaign_and_other_changes_keep_that(run, admin):
    words = ["--question", QUESTION, "--describe", "yes=One event, x = y.", "--scale", "no,maybe,yes"]
    call_command("campaign", "storm", "own", *words, stdout=StringIO(), stderr=StringIO())
    shown = admin.patch("campaigns/own", aligned_from=2, descriptions={"no": "Two\nevents."}).json()
    assert shown["question"] == QUESTION
    assert shown["labels"] == [
        {"name": "no", "description": "Two events.", "aligned": False},
        {"name": "maybe", "description": "", "aligned": False},
        {"name": "yes", "description": "One event, x = y.", "aligned": True},
    ]


def test_new_wording_is_a_new_version_of_the_guidelines(campaign, admin, ann):
    ann.label(campaign, S)
    for _ in range(2):
        assert admin.patch("campaigns/pilot", question=QUESTION).json()["guidelines_version"] == 2
    ann.label(campaign, S)
    assert [one.guidelines_version for one in Judgment.objects.order_by("pk")] == [1, 2]


def test_topics_and_sources_have_wording_too(corpus, admin):
    make_topics_campaign(corpus, descriptions={"money": "Costs and aid."})
    admin.post("campaigns/themes/topics", topics=["schools"])
    assert "Costs and aid." in admin.page("/campaigns/themes/label").text
    make_sources_campaign(corpus, no_source="Not in the news")
    page = admin.page("/campaigns/origins/label").text
    assert "Not in the news" in page and "Not in the paper" not in page


@pytest.mark.parametrize(
    ("wording", "cause"),
    [
        ({"descriptions": {"simlar": "x"}}, "no label 'simlar'"),
        ({"question": "x" * 501}, "The most is 500"),
        ({"side_names": {"left": "Source"}}, "not fixed"),
        ({"no_source": "None"}, "no such answer"),
    ],
)
def test_wording_that_does_not_fit_is_refused(campaign, admin, wording, cause):
    assert cause in admin.patch("campaigns/pilot", **wording).json()["message"]
    assert Campaign.objects.get().scheme == campaign.scheme


def test_an_earlier_version_of_the_guidelines_keeps_its_wording(campaign, admin):
    for words in ("First?", "Second?", "Third?"):
        admin.patch("campaigns/pilot", question=words, descriptions={S: f"For {words}"})
    page = admin.page("/campaigns/pilot/guidelines?version=3").text
    assert "For Second?" in page and "Third?" not in page
