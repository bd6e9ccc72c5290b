"""The overview says what to do next, and the tabs hold every page that a person may open."""

import re

import pytest

from annotation.models import Campaign
from annotation.services.campaigns import campaigns, next_steps, progress
from tests.cast import E, X, make_documents_campaign, make_sources_campaign, make_topics_campaign, run_jobs


def steps(campaign):
    campaign = Campaign.objects.get(pk=campaign.pk)
    return [step.action for step in next_steps.of(campaign, progress.summary(campaign))]


def links(person, path, name):
    nav = re.search(rf'<nav class="{name}".*?</nav>', person.page(path).text, re.S)
    return {title: url for url, title in re.findall(r'href="(.*?)".*?>(.*?)</a>', nav[0])} if nav else {}


def test_the_steps_follow_a_study_from_its_team_to_its_export(campaign, admin, request):
    assert steps(campaign) == ["invite", "label"]
    assert "No annotator has joined yet" in admin.page("/campaigns/pilot").text
    ann = request.getfixturevalue("ann")
    assert "the team has 1 annotator" in admin.page("/campaigns/pilot").text
    bob = request.getfixturevalue("bob")
    assert steps(campaign) == ["label"]
    ann.label(campaign, *[E, X] * 16)
    bob.label(campaign, *[E, E, X, X] * 8)
    assert steps(campaign) == ["measure", "adjudicate", "label", "export"]
    admin.page("/campaigns/pilot/agreement")
    assert steps(campaign)[0] == "clarify"
    assert "how “not similar” differs from “exactly similar”" in admin.page("/campaigns/pilot").text
    for person in (ann, bob):
        person.label(campaign, *[E] * 8)
    assert steps(campaign) == ["adjudicate", "audit", "export"]
    for pair in campaign.pairs.filter(status="disputed"):
        admin.rule(campaign, {"id": pair.pk}, E)
    admin.patch("campaigns/pilot", is_open=False)
    assert steps(campaign) == ["export"]


def test_an_adaptive_campaign_that_runs_dry_asks_for_an_audit(corpus, run, ann, monkeypatch):
    monkeypatch.setattr("annotation.services.ordering.recall.RECENT_PAIRS", 12)
    campaign = campaigns.create(corpus=corpus, name="pilot", run=run, order="adaptive", overlap=1)
    for labels, expected in (([E] * 3 + [X] * 9, "label"), ([X] * 3, "audit")):
        for label in labels:
            run_jobs()
            ann.label(campaign, label)
        assert steps(campaign)[0] == expected


@pytest.mark.parametrize("make", [make_documents_campaign, make_sources_campaign, make_topics_campaign])
def test_every_task_starts_with_its_team(corpus, make, admin):
    campaign = make(corpus)
    assert steps(campaign) == ["invite", "label"]
    admin.patch(f"campaigns/{campaign.name}", is_open=False)
    assert steps(campaign) == ["open"]


def test_a_step_has_a_button_only_for_those_who_may_take_it(campaign, admin, researcher):
    assert "Invite people" in admin.page("/campaigns/pilot").text
    page = researcher.page("/campaigns/pilot").text
    assert "Invite annotators" in page and "Invite people" not in page


def test_an_admin_has_six_tabs_that_lead_to_every_page(campaign, admin):
    tabs = links(admin, "/campaigns/pilot", "tabs")
    assert list(tabs) == ["Overview", "Label", "Adjudicate", "Quality", "Gold", "Settings"]
    found = {url for tab in tabs.values() for url in (tab, *links(admin, tab, "sections").values())}
    released = "label history compare guidelines adjudicate agreement recall reader quality export settings"
    assert {f"/campaigns/pilot/{page}" for page in released.split()} < found
    for url in found:
        assert admin.page(url).text.count('aria-current="page"') >= 1, url


def test_each_role_has_only_its_own_tabs(campaign, ann, judge, researcher):
    own = [list(links(person, "/campaigns/pilot", "tabs")) for person in (ann, judge, researcher)]
    assert own == [
        ["Overview", "Guidelines", "Label", "My labels", "Documents"],
        ["Overview", "Guidelines", "Adjudicate"],
        ["Overview", "Quality", "Gold"],
    ]
    assert not links(ann, "/campaigns/pilot/label", "sections")
