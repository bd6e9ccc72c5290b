import goldalign
import pytest

from tests.sites import Site


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server for all of these tests, which each use a corpus of their own."""
    with Site(tmp_path_factory.mktemp("client")) as site:
        site.serve()
        site.url = f"http://127.0.0.1:{site.port}"
        yield site


@pytest.fixture
def server(site):
    return goldalign.connect(site.url, site.root.token, progress=False)
