import os

import pytest

from annotation.models import CandidateList
from annotation.services.campaigns import campaigns
from annotation.services.ordering import pruning
from tests.cast import run_jobs


@pytest.fixture
def adaptive(corpus, run, settings, tmp_path):
    settings.CACHE = tmp_path
    campaign = campaigns.create(corpus=corpus, name="trial", run=run, order="adaptive")
    run_jobs()
    return campaign


def test_a_removed_campaign_leaves_no_lists_and_no_cache(adaptive, admin, run, tmp_path):
    assert (CandidateList.objects.count(), len(list(tmp_path.glob("ranker/*/*.npz")))) == (2, 1)
    assert admin.delete("campaigns/trial").status_code == 204
    assert CandidateList.objects.get() == run.candidates
    assert not list(tmp_path.glob("ranker/*"))


def test_only_what_is_in_use_stays(adaptive, tmp_path):
    (in_use,) = tmp_path.glob("ranker/*/*.npz")
    for idle in (in_use.with_name("old.npz"), tmp_path / "embeddings-0.sqlite"):
        idle.touch()
        os.utime(idle, (0, 0))
    pruning.prune()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [in_use]
    assert CandidateList.objects.count() == 2
