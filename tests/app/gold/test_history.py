from tests.cast import E, S, X, make_sources_campaign


def test_a_pair_tells_who_labelled_and_ruled_and_what_changed_its_status(campaign, admin, ann, bob, judge):
    [pair] = ann.label(campaign, S)
    bob.label(campaign, S)
    bob.judge(campaign, pair, X, comment="<b>On second thoughts</b>")
    judge.rule(campaign, pair, E)
    history = admin.get(f"campaigns/pilot/pairs/{pair['id']}/history").json()["history"]
    assert [(entry["kind"], entry["by"], entry.get("status"), entry["label"]) for entry in history] == [
        ("label", "ann", None, S),
        ("label", "bob", None, S),
        ("status", "bob", "gold", S),
        ("label", "bob", None, X),
        ("status", "bob", "disputed", None),
        ("ruling", "jude", None, E),
        ("status", "jude", "gold", E),
    ]
    page = admin.page(f"/campaigns/pilot/pairs/{pair['id']}").content
    assert b"&lt;b&gt;On second" in page and b"A ruling by" in page


def test_lost_gold_is_listed_with_its_cause_newest_first(campaign, admin, ann, bob, researcher):
    first, second = ann.label(campaign, S, E)
    bob.label(campaign, S, E)
    ann.judge(campaign, second, action="undo")
    admin.patch("campaigns/pilot", overlap=3)
    changes = researcher.get("campaigns/pilot/gold-changes").json()["results"]
    assert [(c["pair"]["id"], c["previous_label"], c["cause"], c["by"], c["detail"]) for c in changes] == [
        (first["id"], S, "rules", "ada", "set overlap to 3"),
        (second["id"], E, "judgment", "ann", ""),
    ]
    assert b"2 lost or replaced" in researcher.page("/campaigns/pilot").content
    assert b"set overlap to 3" in researcher.page("/campaigns/pilot/gold-changes").content


def test_a_question_is_found_by_its_segment(corpus, ann, researcher):
    sources = make_sources_campaign(corpus, overlap=1)
    [question] = ann.label(sources, ["herald:1", "post:1"])
    [found] = researcher.get("campaigns/origins/pairs", segment="radio:1").json()["results"]
    assert (found["id"], found["label"]) == (question["id"], ["herald:1", "post:1"])
    assert b"herald:1, post:1" in researcher.page(f"/campaigns/origins/pairs/{found['id']}").content
    assert b"has no segment" in researcher.page("/campaigns/origins/gold-changes?segment=nothing").content
