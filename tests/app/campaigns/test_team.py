from io import StringIO

from django.core.management import call_command

from annotation.models import Assignment, Judgment
from tests.cast import E, S, X, outcomes


def test_setting_aside_reopens_pairs_and_bringing_back_restores_them(campaign, admin, ann, bob):
    ann.label(campaign, E, S)
    bob.label(campaign, E, X)
    before = outcomes()
    assert admin.patch("campaigns/pilot/annotators/bob", is_set_aside=True).status_code == 200
    assert outcomes() == [("open", "")] * 2 and bob.claim(campaign) == []
    call_command("verify", stdout=StringIO())
    assert admin.patch("campaigns/pilot/annotators/bob", is_set_aside=False).status_code == 200
    assert outcomes() == before and Judgment.objects.count() == 4
    call_command("verify", stdout=StringIO())


def test_a_label_brought_back_to_a_full_pair_is_an_extra(campaign, admin, ann, bob, cat):
    ann.label(campaign, S)
    bob.label(campaign, X)
    admin.patch("campaigns/pilot/annotators/bob", is_set_aside=True)
    cat.label(campaign, S)
    admin.patch("campaigns/pilot/annotators/bob", is_set_aside=False)
    assert outcomes() == [("gold", S)]
    assert Assignment.objects.get(annotator=bob.user).label == X


def test_someone_who_is_set_aside_is_told_so_and_adds_no_links(campaign, admin, ann):
    ann.label(campaign, S)
    admin.patch("campaigns/pilot/annotators/ann", is_set_aside=True)
    assert ann.post("campaigns/pilot/claim").json()["is_set_aside"] is True
    refused = ann.link(campaign, "herald:4", "radio:1", S)
    assert (refused.status_code, refused.json()["code"], campaign.pairs.count()) == (403, "set_aside", 1)
