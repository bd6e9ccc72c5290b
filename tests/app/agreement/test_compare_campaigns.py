import pytest

from annotation.services.campaigns import campaigns
from tests.cast import E, N, S, X


def test_campaigns_on_one_scale_compare_by_label(corpus, run, admin, ann):
    for name, labels in (("a", (E, S, N, X)), ("b", (S, E, X, N))):
        ann.label(campaigns.create(corpus=corpus, name=name, run=run, overlap=1), *labels)
    assert admin.get("campaigns/a/compare/b").json()["labels"]["kappa_linear"] == pytest.approx(0.2)
    assert len(admin.get("campaigns/a/compare/b/pairs").json()["results"]) == 4
