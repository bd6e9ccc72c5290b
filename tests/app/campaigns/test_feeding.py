from io import StringIO

import pytest
from django.core.management import call_command

from annotation.models import Campaign, Scheme
from annotation.services.campaigns import campaigns
from tests.cast import E, N, S, X


@pytest.fixture
def screening(corpus, run):
    return campaigns.create(
        corpus=corpus, name="screen", run=run, scheme=Scheme.of_scale(["no", "yes"]), overlap=1
    )


def test_a_screening_feeds_each_yes_once_and_the_two_compare(screening, admin, ann, bob):
    ann.label(screening, "yes", "no", "yes")
    assert admin.post("campaigns/screen/feed", target="grade").json()["added"] == 2
    grading = Campaign.objects.get(name="grade")
    bob.label(grading, E)
    ann.label(screening, "yes")
    fed = admin.post("campaigns/screen/feed", target="grade").json()
    assert (fed["is_new"], fed["added"], fed["present"]) == (False, 1, 2)
    bob.label(grading, X, N)
    assert bob.claim(grading) == []
    assert [p.score for p in grading.pairs.order_by("pk")] == [
        p.score for p in screening.pairs.filter(label="yes").order_by("pk")
    ]
    compared = admin.get("campaigns/screen/compare/grade").json()
    assert (compared["shared"], compared["alignment"]["only_first"], compared["labels"]) == (3, 1, None)
    assert compared["matrix"]["rows"][1] == {"label": "yes", "counts": [1, 1, 0, 1]}
    (differing,) = admin.get("campaigns/screen/compare/grade/pairs").json()["results"]
    assert (differing["label"], differing["other"]) == ("yes", X)
    assert "Gold in both" in admin.page("/campaigns/screen/other-campaigns?with=grade").text


def test_undecided_yeses_are_fed_only_when_asked(campaign, admin, ann):
    ann.label(campaign, S, X)
    assert admin.post("campaigns/pilot/feed", target="next").json()["added"] == 0
    out = StringIO()
    call_command("feed", "pilot", "next", "--yeses", "any", stdout=out)
    assert "Queued 1 " in out.getvalue()
    assert admin.post("campaigns/pilot/feed", target="pilot").status_code == 400
