"""What must hold after every step of `machine.Study`."""

import json

import pytest
from django.db import transaction

from tests.cast import assert_sound, sides
from tests.stateful.model import kappa

LISTS = ("disputed", "skipped", "stuck", "withdrawn")


def check(study):
    exports_equal_the_model(study)
    counts_equal_the_model(study)
    kappa_equals_the_model(study)
    no_question_waits_unseen(study)
    gold_changes_only_for_a_cause(study)
    annotators_see_only_their_own(study)
    assert_sound()


def table(study, name, **query):
    response = study.admin.get("corpora/storm/export", table=name, campaign="study", **query)
    assert response.status_code == 200, response.content
    return [json.loads(line) for line in b"".join(response.streaming_content).splitlines()]


def exports_equal_the_model(study):
    """So does the last release, as the model was then. Every id resolves within its own export."""
    sources = [({}, study.model.gold())]
    sources += [({"release": number}, gold) for number, gold in list(study.releases.items())[-1:]]
    for source, expected in sources:
        gold, judged = (
            study.task.rows(table(study, name, **source)) for name in (study.task.gold_table, "judgments")
        )
        assert {key: (label, row["decided_by"]) for key, label, row in gold} == expected
        assert len(gold) == len(expected)
        named = {segment for key, label, _ in gold + judged for segment in key | study.task.named(label)}
        assert named <= {row["segment_id"] for row in table(study, "segments", **source)}
        if not source:
            found = {(key, row["annotator"]): (label, row["standing"]) for key, label, row in judged}
            assert found == study.model.judgments()


def counts_equal_the_model(study):
    model, progress = study.model, study.admin.progress(study.campaign)
    gold = model.gold()
    checks = [(n, label) for (n, _, purpose), label in model.check_labels.items() if purpose == "check"]
    expected = {
        "gold": len(gold),
        "aligned": sum(study.task.is_aligned(label) for label, _ in gold.values()),
        "disputed": len(model.having("disputed")),
        "withdrawn": sum(not key <= model.active for key in model.having("open")),
        "pairs_started": len(model.questions),
        "judgments": sum(name not in model.set_aside for _, name in model.judgments()),
        "check_answers": sum(label is not None and name not in model.set_aside for name, label in checks),
    }
    for shown in (progress, study.admin.page("/campaigns/study").context["summary"]):
        assert {name: shown[name] for name in expected} == expected


def kappa_equals_the_model(study):
    report = study.admin.get("campaigns/study/agreement").json()
    name, rated = study.task.kappa
    found = {tuple(pair["annotators"]): pair[name] for pair in report["pairs"] if pair[name]["n"]}
    shared = study.model.blind_pairs()
    assert {two: figure["n"] for two, figure in found.items()} == {two: len(shared[two]) for two in shared}
    for two, figure in found.items():
        if len(shared[two]) > 1:
            assert figure["value"] == pytest.approx(kappa([(rated(a), rated(b)) for a, b in shared[two]]))


def no_question_waits_unseen(study):
    """Each started one is gold, is in a list that the overview counts, or can be handed to a member."""
    waiting, progress = (
        set(study.model.questions) - study.model.having("gold"),
        study.admin.progress(study.campaign),
    )
    for name in LISTS:
        listed = study.admin.get("campaigns/study/adjudications", list=name).json()["results"]
        assert progress[name] == len(listed)
        waiting -= set(map(sides, listed))
    if not waiting:
        return
    with transaction.atomic():  # a trial, which is then taken back
        study.campaign.assignments.exclude(lease_ends=None).update(lease_ends=study.campaign.created)
        study.manage("patch", "campaigns/study/quality", pass_mark=None, check_rate=0)
        for name in sorted(study.model.members):
            waiting -= {key for key, _ in study.task.claim(study.team[name], study.campaign, 50)}
            study.team[name].post("campaigns/study/give-back")
        waiting -= set(map(sides, study.admin.get("campaigns/study/adjudications").json()["results"]))
        gold = study.campaign.gold_pairs.values_list("segment_a__key", "segment_b__key")
        waiting -= {frozenset(filter(None, key)) for key in gold}  # an extra label took a seat that came free
        transaction.set_rollback(True)
    assert not waiting


def gold_changes_only_for_a_cause(study):
    gold = {key: label for key, (label, _) in study.model.gold().items()}
    changed = {key for key, label in study.last_gold.items() if gold.get(key) != label}
    listed = study.admin.get("campaigns/study/gold-changes", limit=1000).json()["results"]
    new = {sides(change["pair"]): change for change in listed[: len(listed) - study.changes_seen]}
    assert changed <= set(new)
    for key in changed:
        history = study.admin.get(f"campaigns/study/pairs/{new[key]['pair']['id']}/history").json()["history"]
        last = [entry for entry in history if entry["kind"] == "status"][-1]
        assert study.task.label(last["label"]) == gold.get(key) and (
            last["by"] or last["cause"] in ("import", "lease")
        )
    study.last_gold, study.changes_seen = gold, len(listed)


def annotators_see_only_their_own(study):
    """A check looks like work in their history, and what would show others' labels is closed to them."""
    for name in study.model.members - {"cat"}:
        person, model = study.team[name], study.model
        shown = person.get("campaigns/study/history").json()["results"]
        own = [
            (key, q.entries[name].label)
            for key, q in model.questions.items()
            if name in q.entries and q.entries[name].state in ("labelled", "skipped")
        ]
        own += [
            (key, label)
            for (n, key, purpose), label in model.check_labels.items()
            if (n, purpose) == (name, "check")
        ]
        assert {(sides(pair), study.task.label(pair["label"])) for pair in shown} == set(own)
        questions_look_alike(shown)
        for address in (
            "campaigns/study/adjudications",
            "campaigns/study/gold-changes",
            "corpora/storm/export",
        ):
            assert person.get(address).status_code == 403


def questions_look_alike(shown):
    assert len({tuple(pair) for pair in shown}) <= 1
    assert not any({"score", "band", "origin", "purpose", "status"} & set(pair) for pair in shown)
