import pytest

from tests.cast import Person


@pytest.fixture
def researcher(study):
    return Person("rea", study.corpus, "researcher")
