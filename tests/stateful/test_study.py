"""Seeded mixes of every operation on a small corpus, compared with a naive model after each step.

For a long run, set STUDY_EXAMPLES to some hundreds, and STUDY_SEED to any number.
"""

import os

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import run_state_machine_as_test

from annotation.services.gold import gold, reapply
from tests.stateful.documents import DocumentStudy
from tests.stateful.growing import GrowingStudy
from tests.stateful.machine import Study
from tests.stateful.marks import Claims, MarkedStudy
from tests.stateful.tasks import Documents, Pairs, Sources, Topics

pytestmark = pytest.mark.django_db


def explore(task, examples, machine=Study):
    options = settings(
        max_examples=int(os.environ.get("STUDY_EXAMPLES", examples)),
        stateful_step_count=25,
        phases=[Phase.generate],  # a step is too slow for shrinking
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    seeded = seed(int(os.environ.get("STUDY_SEED", 0)))(lambda: machine(task))
    run_state_machine_as_test(seeded, settings=options)


@pytest.mark.parametrize(("task", "examples"), [(Pairs, 8), (Sources, 3), (Topics, 3)])
def test_the_product_agrees_with_the_model(task, examples):
    explore(task(), examples)


def test_a_documents_campaign_agrees_with_the_model():
    explore(Documents(), 4, DocumentStudy)


@pytest.mark.parametrize(("task", "examples"), [(Pairs, 2), (Sources, 2)])
def test_so_it_does_when_the_campaign_is_extended_and_merged(task, examples):
    explore(task(), examples, GrowingStudy)


def test_own_labels_with_fixed_sides_and_marks_agree_with_the_model():
    explore(Claims(), 3, MarkedStudy)


def test_it_catches_a_ruling_that_lapses_with_any_new_label(monkeypatch):
    monkeypatch.setattr(
        gold, "stands", lambda ruling, counted: all(str(a.annotator_id) in ruling.seen for a in counted)
    )
    with pytest.raises(AssertionError):
        explore(Pairs(), 50)


def test_it_catches_gold_that_is_read_while_a_change_of_rules_is_half_applied(monkeypatch):
    monkeypatch.setattr(reapply, "finish", lambda campaign, bounded=False: None)
    monkeypatch.setattr(reapply, "require_applied", lambda campaign: None)
    with pytest.raises(AssertionError):
        explore(Pairs(), 50)
