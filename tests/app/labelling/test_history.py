import uuid

from annotation.models import Judgment, Pair
from tests.cast import E, N, S, X

URL = "campaigns/pilot/history"


def labels(person, **query):
    return [pair["label"] for pair in person.get(URL, **query).json()["results"]]


def test_own_labels_come_newest_first_and_once_while_more_arrive(campaign, ann, bob):
    ann.label(campaign, E, S, N)
    bob.label(campaign, X, X)
    page = ann.get(URL, limit=2).json()
    ann.label(campaign, X)
    assert [pair["label"] for pair in page["results"]] + labels(ann, after=page["next"]) == [N, S, E]


def test_history_can_be_narrowed(campaign, ann):
    first, second, third, _ = ann.claim(campaign, 4)
    ann.judge(campaign, first, S, comment="unsure")
    ann.judge(campaign, second, action="skip")
    ann.judge(campaign, third, X)
    assert labels(ann) == [X, None, S]
    assert labels(ann, label=X) == [X]
    assert labels(ann, only="skipped") == [None]
    assert labels(ann, only="commented") == [S]


def test_a_check_pair_looks_like_work_and_training_is_left_out(campaign, ann):
    _, check, training = ann.label(campaign, S, S, S)
    before = ann.get(URL).json()["results"]
    Pair.objects.filter(pk=check["id"]).update(purpose=Pair.Purpose.CHECK)
    Pair.objects.filter(pk=training["id"]).update(purpose=Pair.Purpose.TRAINING)
    assert ann.get(URL).json()["results"] == before[1:]


def test_neighbours_are_shown_for_own_pairs_only(campaign, ann, bob, judge):
    (pair,) = ann.claim(campaign)
    path = f"campaigns/pilot/pairs/{pair['id']}/context"
    left = ann.get(path, count=2).json()["left"]
    assert (left["before"], [side["segment_id"] for side in left["after"]]) == ([], ["herald:2", "herald:3"])
    assert (bob.get(path).status_code, judge.get(path).status_code) == (404, 200)


def test_a_label_from_another_accounts_page_is_not_stored(campaign, ann, bob):
    (pair,) = ann.claim(campaign)
    bob.claim(campaign)
    response = bob.client.post(
        "/api/v1/campaigns/pilot/judgments",
        {"pair": pair["id"], "label": S, "request_id": str(uuid.uuid4())},
        content_type="application/json",
        headers={"X-Goldalign-Account": f"{ann.user.pk}-0"},
    )
    assert response.status_code == 401
    assert not Judgment.objects.exists()


def test_the_newest_label_comes_first_whatever_the_order_of_claiming(campaign, ann):
    pairs = ann.claim(campaign, 3)
    for index in (2, 0, 1):
        ann.judge(campaign, pairs[index], "similar")
    first = ann.get("campaigns/pilot/history", limit=2).json()
    rest = ann.get("campaigns/pilot/history", after=first["next"]).json()
    assert [row["id"] for row in first["results"] + rest["results"]] == [pairs[i]["id"] for i in (1, 0, 2)]
