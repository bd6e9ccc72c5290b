import pytest

from tests.cast import make_documents_campaign


@pytest.fixture
def whole(corpus):
    return make_documents_campaign(corpus, tags=["split", "loose"])
