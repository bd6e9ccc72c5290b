"""No field, id or position tells a check from work."""

import pytest

from annotation.models import Pair
from tests.cast import X, assert_sound, sides

HIDDEN = {frozenset((f"herald:{i}", f"radio:{j}")) for i in (1, 2, 3, 4) for j in (1, 2, 3)}


@pytest.fixture
def checked(campaign, admin):
    for a, b in HIDDEN:
        admin.post("campaigns/pilot/known-pairs", purpose="check", segment_a=a, segment_b=b, label=X)
    admin.patch("campaigns/pilot/quality", check_rate=0.5)
    return campaign


def test_neither_the_stage_nor_the_id_gives_a_check_away(checked, ann):
    stages, ids = [], {True: [], False: []}
    for _ in range(30):
        reply = ann.post("campaigns/pilot/claim", count=1).json()
        [pair] = reply["pairs"]
        stages.append(reply["progress"]["stage"])
        ids[sides(pair) in HIDDEN].append(pair["id"])
        assert ann.judge(checked, pair, X).json()["pair"] == pair["id"]
    assert stages == [None] * 10 + [stages[10]] * 10 + [stages[20]] * 10 and stages[10] != stages[20]
    assert len(ids[True]) > 4 and min(ids[True] + ids[False]) >= 2**48
    assert ids[False] != sorted(ids[False])
    assert_sound()


def test_checks_come_among_the_work_and_keep_their_places(checked, ann):
    pairs = ann.claim(checked, 24)
    is_check = [sides(pair) in HIDDEN for pair in pairs]
    assert any(is_check[:8]) and any(is_check[8:16]) and any(is_check[16:])
    assert ann.claim(checked, 24) == pairs


def test_an_annotator_cannot_reach_their_pairs_by_row_id(checked, ann, judge):
    pairs = ann.claim(checked, 8)
    for row_id in Pair.objects.values_list("pk", flat=True):
        assert ann.get(f"campaigns/pilot/pairs/{row_id}/context").status_code == 404
        assert ann.judge(checked, {"id": row_id}, X).status_code == 404
    assert {ann.get(f"campaigns/pilot/pairs/{pair['id']}/context").status_code for pair in pairs} == {200}
    work = next(pair for pair in pairs if sides(pair) not in HIDDEN)
    assert judge.rule(checked, work, X).json() == {"pair": work["id"], "label": X, "status": "gold"}


def test_a_pair_that_was_held_before_checks_began_keeps_its_id(campaign, admin, ann, bob):
    [pair] = ann.claim(campaign)
    admin.patch("campaigns/pilot/quality", check_rate=0.5)
    [same] = bob.claim(campaign)
    assert sides(same) == sides(pair) and same["id"] != pair["id"]
    assert ann.claim(campaign) == [pair] and ann.judge(campaign, pair, X).status_code == 201


def test_every_count_of_judgments_leaves_checks_out(checked, admin, ann, bob):
    checks = sum(sides(pair) in HIDDEN for one in (ann, bob) for pair in one.label(checked, *[X] * 15))
    progress, report = admin.progress(checked), admin.get("campaigns/pilot/agreement").json()
    rows = admin.get("corpora/storm/tables/judgments", campaign="pilot").json()["results"]
    assert progress["judgments"] == report["judgments"] == len(rows) == 30 - checks
    assert progress["check_answers"] == report["left_out"]["check_answers"] == checks > 0
    assert ann.post("campaigns/pilot/claim").json()["progress"]["labelled"] == 15
