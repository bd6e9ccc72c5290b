"""Seeded mixes of every operation on a small corpus, compared with a naive model after each step."""

import pytest
from django.db import connection

from tests.stateful.documents import DocumentStudy
from tests.stateful.exploring import explore
from tests.stateful.growing import GrowingStudy
from tests.stateful.machine import Study
from tests.stateful.marks import Claims, MarkedStudy
from tests.stateful.tasks import Documents, Pairs, Sources, Topics

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("task", "machine"), [(Pairs, GrowingStudy), (Documents, DocumentStudy)])
def test_the_product_agrees_with_the_model(task, machine):
    explore(task(), 3 if connection.vendor == "sqlite" else 2, machine)


@pytest.mark.one_database
@pytest.mark.parametrize(
    ("task", "machine", "examples"),
    [(Pairs, Study, 2), (Sources, GrowingStudy, 2), (Topics, Study, 2), (Claims, MarkedStudy, 3)],
)
def test_so_it_does_for_the_other_kinds_of_campaign(task, machine, examples):
    explore(task(), examples, machine)
