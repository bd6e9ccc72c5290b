"""A label that was given after its author could see another on that pair stays out of kappa."""

import pytest

from tests.cast import Person, S, X


@pytest.fixture
def both(corpus):
    return Person("ria", corpus, "annotator", "researcher")


def download(person, table):
    response = person.get("corpora/storm/export", table=table, campaign="pilot")
    assert response.status_code == 200 and response.getvalue() is not None


def agreement(person):
    return person.get("campaigns/pilot/agreement").json()


def test_first_labels_after_an_export_of_the_judgments_are_not_blind(campaign, ann, both):
    ann.label(campaign, S, X)
    download(both, "judgments")
    ann.label(campaign, S)
    both.label(campaign, S, X, S)
    report = agreement(both)
    assert (report["n"], report["left_out"]["not_blind"]) == (1, 2)
    assert both.progress(campaign)["gold"] == 3
    assert b"2 given after seeing another" in both.page("/campaigns/pilot/agreement").content


def test_a_revision_after_a_download_of_the_gold_is_not_blind(campaign, ann, both, judge):
    ruled, disputed = ann.label(campaign, S, S)
    both.label(campaign, X, X)
    judge.rule(campaign, ruled, S)
    download(both, "gold")
    for pair in (ruled, disputed):
        both.judge(campaign, pair, S)
    own = campaign.assignments.filter(annotator=both.user).order_by("pk")
    assert list(own.values_list("blind_label", flat=True)) == [X, S]


def test_an_adjudicator_who_later_joins_the_team_is_not_blind_on_what_they_saw(
    campaign, admin, ann, bob, judge
):
    [seen] = ann.label(campaign, S)
    bob.claim(campaign)
    bob.judge(campaign, seen, action="skip")
    ann.label(campaign, S)
    judge.get("campaigns/pilot/adjudications", list="skipped")
    admin.send("put", "corpora/storm/people/jude", roles=["annotator"])
    judge.label(campaign, S, S)
    own = campaign.assignments.filter(annotator=judge.user).order_by("pk")
    assert list(own.values_list("blind_label", flat=True)) == ["", S]
