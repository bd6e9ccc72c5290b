"""A closed campaign is read-only, apart from labels that were on their way."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import Campaign
from tests.cast import E, S, X, outcomes


@pytest.fixture
def pair(campaign, admin, ann, bob):
    [pair] = ann.label(campaign, S)
    bob.label(campaign, S)
    return pair


def close(admin, seconds_ago=0):
    admin.patch("campaigns/pilot", is_open=False)
    Campaign.objects.update(closed=timezone.now() - timedelta(seconds=seconds_ago))


@pytest.mark.parametrize("change", [{"label": X}, {"action": "undo"}, {"action": "skip"}])
def test_a_label_cannot_change_until_the_campaign_reopens(campaign, pair, admin, ann, change):
    close(admin)
    refused = ann.judge(campaign, pair, **change)
    assert (refused.status_code, refused.json()["code"]) == (409, "campaign_closed")
    assert ann.link(campaign, pair["left"]["segment_id"], pair["right"]["segment_id"], X).status_code == 409
    assert outcomes() == [("gold", S)]
    admin.patch("campaigns/pilot", is_open=True)
    assert ann.judge(campaign, pair, **change).status_code == 201


@pytest.mark.parametrize(("waited", "status"), [("600", 201), ("30", 409), ("soon", 400)])
def test_a_change_from_before_the_closing_is_stored(campaign, pair, admin, ann, waited, status):
    close(admin, seconds_ago=60)
    ann.client.defaults["HTTP_X_GOLDALIGN_WAITED"] = waited
    assert ann.judge(campaign, pair, X).status_code == status


def test_a_pair_in_hand_can_be_answered_but_no_link_added_long_after(campaign, admin, ann):
    [held] = ann.claim(campaign)
    close(admin, seconds_ago=86400)
    assert ann.judge(campaign, held, E).status_code == 201
    assert ann.link(campaign, "herald:4", "radio:1", E).json()["code"] == "campaign_closed"
