"""A crowd that arrives together."""

from collections import Counter
from functools import partial

from annotation.models import Assignment, CrowdMember
from tests.cast import CrowdWorker, S, assert_sound
from tests.concurrency.test_races import at_once


def take_part(campaign, link, platform_id):
    worker = CrowdWorker(link, platform_id)
    assert worker.arrive().status_code == worker.press("agree").status_code == 200
    if worker.code() is None:
        worker.press("start")
        while pairs := worker.claim(campaign, 3):
            assert {worker.judge(campaign, pair, S).status_code for pair in pairs} == {201}
    return worker.code()


def test_the_cap_the_quota_and_the_overlap_are_exact(transactional_db, campaign, admin):
    made = admin.patch("campaigns/pilot/crowd", quota=4, cap=8, code="DONE", no_work_code="FULL")
    link = made.json()["crowd"]["link"]
    codes = at_once(*(partial(take_part, campaign, link, f"p{number}") for number in range(11)))
    assert Counter(codes) == {"DONE": 8, "FULL": 3}
    counted = Assignment.objects.counted()
    assert set(Counter(counted.values_list("annotator", flat=True)).values()) == {4}
    per_pair = Counter(Counter(counted.values_list("pair", flat=True)).values())
    # Only the last person to claim can start pairs that nobody is left to finish.
    assert set(per_pair) <= {1, 2} and per_pair[1] <= 4 and per_pair[1] + 2 * per_pair[2] == 32
    assert_sound()


def test_one_id_in_several_browsers_is_one_participant(transactional_db, campaign, admin):
    link = admin.patch("campaigns/pilot/crowd", quota=2, code="DONE").json()["crowd"]["link"]
    held = at_once(*[lambda: CrowdWorker(link, "twin").enter().claim(campaign, 5)] * 4)
    assert CrowdMember.objects.count() == 1
    assert len({pair["id"] for pairs in held for pair in pairs}) == 2
