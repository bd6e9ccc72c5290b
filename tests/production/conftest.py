"""Both set-ups as real processes: `embedded` is SQLite, and `production` is PostgreSQL, Redis and Celery."""

import os
import shutil
from contextlib import ExitStack

import pytest

from tests.cast import need
from tests.servers import Redis
from tests.sites import Site


@pytest.fixture(scope="module", params=["embedded", "production"])
def site(request, tmp_path_factory):
    """A running site. `site.parts` holds its processes by name."""
    need(os.name == "posix", "A POSIX system")
    folder, parts = tmp_path_factory.mktemp(request.param), {}
    variables = {"GOLDALIGN_JOB_LEASE": "3"}
    with ExitStack() as stack:
        if request.param == "production":
            need(shutil.which("redis-server"), "Redis")
            parts = {
                "postgres": request.getfixturevalue("postgres"),
                "redis": stack.enter_context(Redis(folder)),
            }
            variables |= {"DATABASE_URL": parts["postgres"].new_database(), "REDIS_URL": parts["redis"].url}
        site = stack.enter_context(Site(folder, **variables))
        site.parts = parts | {"web": site.serve()}
        if request.param == "production":
            site.parts["worker"] = site.work()
        yield site
