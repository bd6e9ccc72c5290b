import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotation.models import Judgment, Pair, Segment, Unblinding
from annotation.services.campaigns import campaigns
from annotation.services.gold import link_scores
from annotation.services.labelling import side_by_side
from annotation.services.runs import candidates
from tests.cast import E, N, S, X, make_run, run_jobs


@pytest.fixture
def campaign(corpus):
    """Only the one identical pair is queued."""
    return campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus, threshold=0.999))


def link(person, left, right, label=S, **more):
    body = {"left": left.split(), "right": right.split(), "label": label, "request_id": str(uuid.uuid4())}
    return person.post("campaigns/pilot/links", **{**body, **more})


def seen(person, route="links", **query):
    view = person.get(f"campaigns/pilot/{route}", **{"left": "herald:1", "right": "radio:1", **query}).json()
    return [(found["segment_a"], found["segment_b"], found["label"]) for found in view["links"]]


def test_an_added_pair_goes_to_another_annotator_whatever_the_overlap_share(campaign, ann, bob):
    campaigns.change(campaign=campaign, actor=None, overlap_share=0.01)
    ann.label(campaign, E)
    assert link(ann, "radio:2", "herald:2").status_code == 201
    added = bob.label(campaign, E, S)[1]
    assert (added["left"]["segment_id"], added["right"]["segment_id"]) == ("radio:2", "herald:2")
    pair = Pair.objects.get(pk=added["id"])
    assert (pair.origin, pair.lot, pair.label, pair.decided_by) == ("person", 0, S, "agreement")
    assert Judgment.objects.get(assignment__pair=pair, assignment__annotator=ann.user).view == "document"


def test_a_range_is_stored_once_and_its_id_serves_nothing_else(campaign, ann):
    request = {"request_id": str(uuid.uuid4()), "revision": 0}
    first, again = (link(ann, "herald:1 herald:2", "radio:1 radio:2", **request) for _ in range(2))
    assert (first.status_code, again.status_code, first.json()) == (201, 200, again.json())
    for left, right, label in [
        ("herald:1", "radio:1", S),
        ("herald:1 herald:2 herald:3", "radio:1 radio:2", S),
        ("herald:1 herald:3", "radio:1 radio:2", S),
        ("herald:1 herald:2", "radio:1 radio:2", E),
    ]:
        assert link(ann, left, right, label, **request).json()["code"] == "request_id_reused"
    assert Judgment.objects.count() == Pair.objects.count() == 4


@pytest.mark.django_db(transaction=True)
def test_one_link_sent_twice_at_once_by_two_people_is_one_pair(campaign, ann, bob):
    ids = {ann: str(uuid.uuid4()), bob: str(uuid.uuid4())}

    def send(person):
        try:
            return link(person, "herald:2", "radio:2", request_id=ids[person]).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(send, [ann, bob, ann, bob])) == [200, 200, 201, 201]
    assert (Judgment.objects.count(), Pair.objects.get().decided_by) == (2, "agreement")


def test_only_being_an_extra_tells_that_others_had_the_pair(campaign, ann, bob, cat):
    first = link(ann, "herald:2", "radio:2", E)
    link(bob, "herald:2", "radio:2", E)
    assert seen(cat) == []
    assert '"links": []' in cat.page("/campaigns/pilot/compare?left=herald:2").text
    third = link(cat, "herald:2", "radio:2", E)
    assert third.content == first.content.replace(b'"extra":false', b'"extra":true')
    assert cat.get("campaigns/pilot/links").content == ann.get("campaigns/pilot/links").content
    assert Pair.objects.get().assignments.counted().count() == 2


def test_a_queued_pair_that_was_added_is_not_served_again(campaign, ann):
    link(ann, "post:1", "herald:1", E)
    assert ann.claim(campaign) == []


def test_a_held_pair_is_labelled_in_its_seat(campaign, ann):
    [held] = ann.claim(campaign)
    link(ann, "herald:1", "post:1", E, revision=0)
    assert Pair.objects.get(pk=held["id"]).assignments.counted().get().label == E


def test_a_delayed_label_never_overwrites_a_newer_one(campaign, ann):
    link(ann, "herald:2", "radio:2", S, revision=0)
    link(ann, "herald:2", "radio:2", X, revision=1)
    stale = link(ann, "herald:2", "radio:1 radio:2", N, revision=1)
    assert (stale.status_code, stale.json()["details"]["revision"]) == (409, 2)
    assert seen(ann) == [("herald:2", "radio:2", X)] and Pair.objects.count() == 1
    assert link(ann, "herald:2", "radio:1 radio:2", N, revision=2).status_code == 201


@pytest.mark.parametrize(
    ("left", "right", "label", "words"),
    [
        ("herald:1", "herald:2", S, "different documents"),
        ("herald:1", "herald:1", S, "named twice"),
        ("herald:1", "radio:1 post:1", S, "different groups"),
        ("herald:1", "radio:9", S, "radio:9"),
        ("herald:1", "radio:1", "great", "Unknown label"),
        ("a " * 11, "b " * 10, S, "110 pairs"),
    ],
)
def test_a_refused_link_stores_nothing(corpus, campaign, ann, left, right, label, words):
    corpus.documents.filter(name="post").update(group="other")
    assert words in link(ann, left, right, label).json()["message"]
    campaign.refresh_from_db()
    assert (Pair.objects.count(), campaign.pair_count) == (0, 0)


def test_a_label_that_arrives_after_closing_and_an_edit_is_kept(corpus, campaign, ann):
    campaigns.change(campaign=campaign, actor=None, is_open=False)
    corpus.segments.filter(key="radio:2").update(state=Segment.State.REPLACED)
    assert link(ann, "herald:2", "radio:2").status_code == 201
    assert "This campaign is closed" in ann.page("/campaigns/pilot/compare").text


@pytest.mark.parametrize("largest", [500, 2])
def test_an_added_pair_gets_its_runs_score_at_once_or_by_a_job(
    corpus, campaign, ann, bob, monkeypatch, largest
):
    monkeypatch.setattr(link_scores, "MAX_GROUP_ON_REQUEST", largest)
    for person in (ann, bob):
        link(person, "herald:2", "radio:2")
    assert (Pair.objects.get().score is None) == (largest == 2)
    run_jobs()
    pair = Pair.objects.get()
    everything = candidates.read(make_run(corpus, threshold=0).candidates_id, 0, 40)
    [score] = [found.score for found in everything if {found.left, found.right} == set(pair.sides)]
    assert (pair.score, pair.band) == (pytest.approx(score, abs=2e-5), int(score * 10))
    assert list(campaign.tallies.filter(count__gt=0).values_list("band", "count")) == [(pair.band, 1)]


def test_the_reader_shows_aligned_gold_and_finds_the_matching_document(campaign, ann, bob, researcher):
    for person, disputed in ((ann, S), (bob, X)):
        link(person, "herald:2", "radio:2 post:2")
        link(person, "herald:4", "radio:3")
        link(person, "herald:3", "radio:1", X)
        link(person, "herald:1", "radio:1", disputed)
    assert seen(researcher, "gold-links") == [
        ("herald:2", "post:2", S),
        ("herald:2", "radio:2", S),
        ("herald:4", "radio:3", S),
    ]
    view = researcher.get("campaigns/pilot/gold-links", left="herald:4").json()
    assert (view["right"]["segment_id"], view["others"][0]["segment_id"]) == ("radio:3", "post:2")
    assert (
        researcher.get("campaigns/pilot/gold-links", left="herald:3").json()["right"]["document"] == "radio"
    )


def test_reading_the_gold_is_noted_as_a_look(campaign, admin):
    link(admin, "herald:2", "radio:2")
    assert admin.page("/campaigns/pilot/reader").status_code == 200
    assert Unblinding.objects.get().scope == "gold"


def test_a_long_document_comes_in_parts_without_metadata(corpus, campaign, ann, monkeypatch):
    monkeypatch.setattr(side_by_side, "WINDOW_SIZE", 2)
    corpus.segments.update(metadata={"label": "secret"})
    answer = ann.get("campaigns/pilot/links", left="herald:3", right="radio:1")
    left, right = answer.json()["left"], answer.json()["right"]
    assert [side["segment_id"] for side in left["segments"]] == ["herald:2", "herald:3"]
    assert (left["earlier"], left["later"], right["earlier"]) == ("herald:1", "herald:4", None)
    assert "secret" not in answer.text


def test_each_view_needs_its_role(campaign, ann, researcher, outsider):
    assert ann.get("campaigns/pilot/gold-links").status_code == 403
    assert ann.page("/campaigns/pilot/reader").status_code == 403
    assert link(researcher, "herald:1", "radio:1").status_code == 403
    assert outsider.page("/campaigns/pilot/compare").status_code == 404


def test_training_comes_first_and_its_answer_stays_out_of_kappa(campaign, admin, ann):
    known = {"segment_a": "herald:2", "segment_b": "radio:2", "label": S, "purpose": "training"}
    assert admin.post("campaigns/pilot/known-pairs", **known).status_code == 201
    campaigns.change(campaign=campaign, actor=None, pass_mark=1)
    assert link(ann, "herald:4", "radio:3").json()["code"] == "not_trained"
    ann.label(campaign, S)
    assert link(ann, "herald:4", "radio:3").status_code == 201
    assert link(ann, "herald:2", "radio:2", revision=1).status_code == 201
    counted = campaign.assignments.counted().order_by("pk")
    assert list(counted.values_list("pair__origin", "blind_label")) == [("person", S), ("known", "")]
