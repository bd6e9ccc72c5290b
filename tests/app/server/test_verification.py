import io
import json
import uuid

import pytest
from django.core.management import CommandError, call_command
from django.db.models import F

from annotation.models import (
    Assignment,
    Batch,
    Campaign,
    CandidatePage,
    Judgment,
    Pair,
    Participant,
    Run,
    Tally,
)
from annotation.services.labelling import adjudication
from annotation.services.server import verification
from tests.cast import E, S, X


@pytest.fixture
def study(campaign, ann, bob, judge):
    """Pairs that are agreed, disputed, adjudicated, half labelled and held."""
    pairs = ann.label(campaign, E, S, S, X)
    bob.label(campaign, E, X, X)
    ann.claim(campaign)
    adjudication.submit(
        campaign=campaign, adjudicator=judge.user, pair_id=pairs[2]["id"], label=S, request_id=uuid.uuid4()
    )


def test_sound_data_passes_by_command_and_by_api(study, root, admin):
    out = io.StringIO()
    call_command("verify", "--json", stdout=out)
    expected = {
        "ok": True,
        "problems": [],
        "warnings": [],
        "checked": {"campaigns": 1, "runs": 1, "pairs": 5, "judgments": 7},
    }
    assert json.loads(out.getvalue()) == root.get("verify").json() == expected
    assert admin.get("verify").status_code == 403


DAMAGE = {
    "lacks a revision": lambda: Judgment.objects.filter(label=E).delete(),
    "differs from its latest judgment": lambda: Judgment.objects.filter(label=E).update(label=S),
    "but its labels make it 'disputed'": lambda: Pair.objects.filter(status="disputed").update(status="gold"),
    "latest adjudication": lambda: Pair.objects.update(adjudication=None),
    "free seat, but no vacancy": lambda: Pair.objects.update(vacancy=None),
    "free seat and an extra label": lambda: Assignment.objects.filter(label=E).update(seat=None),
    "held without a seat": lambda: Assignment.objects.filter(state="held").update(seat=None),
    "has a lease": lambda: Assignment.objects.update(lease_ends=None),
    "bob will never be offered": lambda: Participant.objects.update(cursor=5),
    "tallies differ": lambda: Tally.objects.update(count=F("count") + 1),
    "totals of ann": lambda: Participant.objects.update(labelled=1),
    "counts 9 pairs, but has 5": lambda: Campaign.objects.update(pair_count=9),
    "beyond the frontier": lambda: Batch.objects.update(frontier=F("start")),
    "holds 0 of 40": lambda: CandidatePage.objects.all().delete(),
    "counts per band": lambda: Run.objects.update(band_counts=[4] * 10),
    "no job will finish it": lambda: Run.objects.update(state="scoring"),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_is_found_and_named(study, words):
    DAMAGE[words]()
    assert words in "\n".join(verification.report()["problems"])


def test_the_command_lists_the_problems_and_fails(study):
    DAMAGE["tallies differ"]()
    out = io.StringIO()
    with pytest.raises(CommandError, match="breaks its rules"):
        call_command("verify", stdout=out)
    assert out.getvalue() == "Campaign pilot: its tallies differ from its pairs.\n"
