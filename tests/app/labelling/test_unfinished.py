"""A started pair that the queue cannot finish is in a counted list."""

from tests.cast import S, X, outcomes


def listed(judge, which):
    page = judge.get("campaigns/pilot/adjudications", list=which).json()
    assert page["total"] == len(page["results"])
    return [case["id"] for case in page["results"]]


def test_removing_one_of_two_annotators_warns_and_lists_what_they_leave(campaign, admin, ann, bob, judge):
    bob.label(campaign, S)
    bob.post("campaigns/pilot/give-back")
    done, stuck = ann.label(campaign, S, X)
    ann.judge(campaign, done, action="undo")
    assert admin.progress(campaign)["warning"] == "" and listed(judge, "stuck") == []
    assert admin.send("put", "corpora/storm/people/bob", roles=[]).status_code < 300
    progress = admin.progress(campaign)
    assert "the team has 1 annotator." in progress["warning"] and progress["stuck"] == 1
    assert listed(judge, "stuck") == [stuck["id"]]  # Ann can still finish the pair that Bob labelled
    assert b"?list=stuck" in judge.page("/campaigns/pilot").content
    judge.rule(campaign, stuck, X)
    assert outcomes()[1] == ("gold", X) and admin.progress(campaign)["stuck"] == 0


def test_someone_who_failed_the_training_does_not_count_as_team(campaign, admin, ann, bob):
    admin.post(
        "campaigns/pilot/known-pairs", purpose="training", segment_a="herald:1", segment_b="post:1", label=S
    )
    admin.patch("campaigns/pilot/quality", pass_mark=1)
    bob.label(campaign, X)
    assert "the team has 1 annotator." in admin.progress(campaign)["warning"]


def test_skipped_pairs_are_counted_and_linked(campaign, admin, ann, bob, judge):
    [pair] = ann.claim(campaign)
    ann.judge(campaign, pair, action="skip")
    assert listed(judge, "skipped") == [pair["id"]] and admin.progress(campaign)["skipped"] == 1
    assert b'?list=skipped">Adjudicate 1<' in judge.page("/campaigns/pilot").content


def test_closing_lists_the_pairs_that_were_under_way(campaign, admin, ann, bob, judge):
    [pair] = ann.label(campaign, S)
    admin.patch("campaigns/pilot", is_open=False)
    assert listed(judge, "stuck") == [pair["id"]]
