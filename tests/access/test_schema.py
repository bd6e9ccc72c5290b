"""Requests that schemathesis derives from our own OpenAPI description never break the server."""

import re

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.access.routes import routes
from tests.access.world import rolled_back

EXAMPLES = 6  # per operation


@pytest.fixture
def schema(transactional_db):
    """The application is called in this process, where it must leave the test's transaction open.

    Django's test client undoes that, so ask for this fixture last.
    """
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/schema", get_wsgi_application())
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_the_description_is_valid_and_has_the_fixed_routes(schema):
    schema.validate()
    assert {"/api/v1/campaigns/{name}/claim", "/api/v1/campaigns/{name}/judgments"} <= set(schema)


def test_no_generated_request_gives_a_server_error(world, root, schema):
    by_path = {re.sub(r"<\w+:\w+>", "*", route.pattern): route for route in routes()}

    def probe(operation):
        values = world.parameters(by_path[re.sub(r"{\w+}", "*", operation.path)], "root")
        known = dict(zip(re.findall(r"{(\w+)}", operation.path), values, strict=True))

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.one_of(operation.as_strategy(mode, path_parameters=known) for mode in GenerationMode))
        def check(case):
            with rolled_back(operation.method):
                response = case.call(headers={"Authorization": f"Token {root.token}"})
            assert response.status_code < 500, (operation.label, response.text)

        check()

    for operation in schema.get_all_operations():
        probe(operation.ok())
