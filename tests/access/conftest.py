import pytest

from tests.access.world import World


@pytest.fixture
def world(transactional_db, campaign, root, admin, ann, bob, outsider):
    return World(campaign, root, admin, ann, bob, outsider)
