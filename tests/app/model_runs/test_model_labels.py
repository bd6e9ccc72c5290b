import json

import pytest
from django.core.management import call_command

from annotation.models import Campaign, Pair, Prediction, User
from annotation.services.campaigns import campaigns
from annotation.services.exports import campaign_facts, exports
from annotation.services.importing import local_files
from annotation.services.ordering import rankers
from annotation.services.runs import candidates
from tests.cast import E, N, Person, S, X, assert_sound, outcomes


def predict(campaign, *given, model="m"):
    """Each is a label, or a label and other fields, for the next candidate of the run."""
    listed = candidates.read(campaign.run.candidates_id, 0, len(given))
    for one, (_, left, right, _) in zip(given, listed, strict=True):
        label, more = (one, {}) if isinstance(one, str) else one
        sides = {"segment_a_id": min(left, right), "segment_b_id": max(left, right)}
        Prediction.objects.create(campaign=campaign, model=model, label=label, **sides, **more)


def table(person, name):
    response = person.get("corpora/storm/export", table=name, campaign="pilot")
    return [json.loads(line) for line in b"".join(response.streaming_content).splitlines()]


def test_a_model_is_measured_on_disputed_pairs_too(campaign, ann, bob, researcher, capsys):
    ann.label(campaign, S, S, S, X, X, X)
    bob.label(campaign, S, S, X, X, X, X)
    predict(campaign, S, S, X, X, X, X)
    call_command("agreement", "pilot", "--json")
    report = json.loads(capsys.readouterr().out)
    found = [(r["model"], r["annotator"], r["kappa"]["value"], r["kappa"]["n"]) for r in report["models"]]
    assert found == [("m", "ann", pytest.approx(2 / 3), 6), ("m", "bob", 1, 6)]
    assert report["models"][1]["people_kappa"]["value"] == report["pairs"][0]["kappa"]["value"]
    assert report["annotators"] == ["ann", "bob"] and report["model_tests"][0]["passed"] is None
    call_command("agreement", "pilot")
    assert "With ann  0.67" in capsys.readouterr().out
    assert "0.67" in researcher.page("/campaigns/pilot/predictions").text


def test_a_models_account_takes_no_seat_and_gives_no_ruling(campaign, corpus, ann):
    bot = Person("bot", corpus, "annotator", "adjudicator", is_model=True)
    [pair] = ann.label(campaign, S)
    refused = [
        bot.post("campaigns/pilot/claim"),
        bot.link(campaign, pair["left"]["segment_id"], pair["right"]["segment_id"], S),
        bot.rule(campaign, pair, S),
    ]
    assert [response.json()["code"] for response in refused] == ["model_account"] * 3
    assert outcomes() == [("open", "")]


def test_declaring_an_annotator_a_model_takes_its_labels_out_of_the_gold(campaign, ann, bob, root):
    ann.label(campaign, S, X, X)
    bob.label(campaign, S, X, S)
    assert root.patch("users/bob", is_model=True).json()["is_model"]
    assert outcomes() == [("open", "")] * 3
    [row] = root.get("campaigns/pilot/agreement").json()["models"]
    assert (row["model"], row["annotator"], row["kappa"]["n"]) == ("bob", "ann", 3)
    assert root.patch("campaigns/pilot/annotators/bob", is_set_aside=False).status_code == 403
    assert_sound()


@pytest.mark.django_db(transaction=True)
def test_gold_that_models_made_is_marked_and_does_not_move_as_gold(
    campaign, ann, bob, cat, judge, admin, tmp_path
):
    ann.label(campaign, S, X, X)
    _, disputed = bob.label(campaign, S, S)
    cat.label(campaign, X)
    judge.rule(campaign, disputed, X)
    Campaign.objects.update(seats_models=True)
    User.objects.filter(username="bob").update(is_model=True)
    assert [row["by_model"] for row in table(admin, "gold")] == [True, False, False]
    paths = [tmp_path / f"{name}.csv" for name in ("segments", "gold", "judgments")]
    for path in paths:
        exports.prepare(corpus=campaign.corpus, table=path.stem, format="csv").save(path)
    call_command("flush", interactive=False)
    corpus = local_files.corpus_for(name="moved", language=None)
    local_files.import_paths(corpus=corpus, paths=paths[:1])
    local_files.import_paths(corpus=corpus, paths=paths[1:], campaign="pilot")
    assert sorted(outcomes()) == [("gold", X), ("gold", X), ("open", "")]
    assert list(Prediction.objects.values_list("model", "label")) == [("bob", S)] * 2
    assert not User.objects.filter(username="bob").exists()
    assert_sound()


def test_confident_disagreements_form_a_list_until_they_are_ruled_on(campaign, ann, bob, judge):
    for person in (ann, bob):
        pairs = person.label(campaign, S, S, S, S, X, X, S)
    sure, unsure = {"score": 0.95, "confidence": 0.9}, {"score": 0.6, "confidence": 0.4}
    predict(campaign, (S, sure), (N, sure), (N, unsure), (X, {"score": 0.1}), E, (S, unsure), "")

    def doubted():
        return judge.get("campaigns/pilot/adjudications", list="doubted").json()["results"]

    listed = doubted()
    assert [case["id"] for case in listed] == [pairs[n]["id"] for n in (1, 3, 4)]
    assert listed[0]["judgments"][-1]["annotator"] == "m (model)"
    assert judge.rule(campaign, listed[0], S, basis=listed[0]["basis"]).status_code == 201
    assert len(doubted()) == 2 and Pair.objects.filter(status="gold").count() == 7


def test_suggestions_are_recorded_leave_a_share_blind_and_stay_out_of_kappa(campaign, ann, bob, admin):
    predict(campaign, *[S] * 40)
    assert "suggestion" not in ann.claim(campaign)[0]
    assert admin.post("campaigns/pilot/models/suggest", model="m", blind_share=0).status_code == 400
    assert admin.post("campaigns/pilot/models/suggest", model="m", blind_share=0.5).status_code == 200
    first, second = (["suggestion" in pair for pair in one.label(campaign, *[S] * 40)] for one in (ann, bob))
    assert not first[0] and first[1:] == second[1:] and 0 < sum(first) < 39
    assisted = sum(first + second)
    report = admin.get("campaigns/pilot/agreement").json()
    assert report["pairs"][0]["kappa"]["n"] == report["models"][1]["kappa"]["n"] == 40 - sum(second)
    assert (report["left_out"]["assisted"], report["left_out"]["not_blind"]) == (assisted, 0)
    [row] = report["assisted"]
    assert (row["labels"], row["followed"], row["blind_same"]) == (assisted, assisted, 80 - 2 * sum(second))
    assert sum(row["suggested_by"] == "m" for row in table(admin, "judgments")) == assisted
    assert campaign_facts.describe(campaign)["assisted"] == assisted
    assert_sound()


def test_a_model_that_labels_bear_out_moves_the_order(campaign, ann):
    campaigns.change(campaign=campaign, actor=None, overlap=1)
    labels = [S, X] * 12
    ann.label(campaign, *labels)

    def best():
        with rankers.fitted_ranker(campaign) as fitted:
            return {frozenset(map(int, pair)) for pair in fitted.prepared.ranker.propose(3)}

    before = best()
    predict(campaign, *[S, S, X, X] * 6, *[S] * 13, X, X, X, model="useless")
    assert best() == before
    predict(campaign, *labels, *[X] * 13, S, S, S)
    favoured = set(
        map(frozenset, Prediction.objects.order_by("-pk").values_list("segment_a", "segment_b")[:3])
    )
    assert best() == favoured != before
