"""The comparison with the model can fail: it catches two faults of 0.1 when their fixes are undone."""

import pytest

from annotation.services.gold import gold, reapply
from tests.stateful.exploring import explore
from tests.stateful.tasks import Pairs

pytestmark = [pytest.mark.django_db, pytest.mark.one_database]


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
