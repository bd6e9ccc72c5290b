"""What a probe can call. Requests go through the whole application, from its middleware to its commit."""

import json
import time
import uuid
from functools import cache
from typing import Any

import numpy as np
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.test import Client, RequestFactory
from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import urls
from annotation.api.base import Endpoint
from annotation.models import LoginFailure, User
from annotation.services.accounts import people
from annotation.services.db import raw_sql
from annotation.services.server import verification
from benchmarks.server import study

_headers: dict[str, dict[str, str]] = {}


class Bare(Endpoint):
    """The yardstick: an authenticated request that inserts one small row."""

    def post(self, request: Request) -> Response:
        return Response({"id": LoginFailure.objects.create(username=request.data["name"]).pk}, status=201)


@cache
def _application() -> Any:
    urls.urlpatterns.insert(0, path("bare", Bare.as_view()))
    return get_wsgi_application()


def build(candidates: int, labelled: int, labellers: int) -> None:
    """The campaign "large", where the first `labellers` of ann and bob have labelled that many pairs."""
    campaign = study.open_campaign(candidates)
    team: list[User] = []
    for name, role in (("ann", "annotator"), ("bob", "annotator"), ("ada", "admin")):
        team.append(people.create(username=name))
        people.grant(user=team[-1], corpus=campaign.corpus, role=role, actor=None)
        browser = Client()
        browser.force_login(team[-1])
        _headers[name] = {
            "Authorization": f"Token {people.issue_token(user=team[-1], name='benchmark', actor=None)[1]}",
            "Cookie": browser.cookies.output(attrs=[], header="", sep=";").strip(),
            "Host": "localhost",
        }
    if labelled:
        study.label(campaign, labelled, team[:labellers])
    if connection.vendor == "postgresql":
        raw_sql.execute("VACUUM ANALYZE")  # as autovacuum would have while the labels came in


def _clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.thread_time()])


def send(name: str, url: str, body: dict[str, Any] | None = None) -> tuple[np.ndarray, bytes]:
    """The seconds, by the clock and of CPU, that a POST of `body` or a GET took, and the response."""
    factory, application, statuses = RequestFactory(headers=_headers[name]), _application(), []
    environ = (factory.post(url, body, "application/json") if body else factory.get(url)).environ
    start = _clocks()
    response = application(environ, lambda status, headers: statuses.append(status))
    content = b"".join(response)
    response.close()
    seconds = _clocks() - start
    assert statuses[0].startswith("2"), (url, statuses, content[:300])
    return seconds, content


def get(name: str, url: str) -> np.ndarray:
    return send(name, url)[0]


def label_rounds(count: int) -> list[tuple[np.ndarray, ...]]:
    """Seconds for a bare request, for ann's claim and label of a new pair, and for bob's of a vacancy."""
    return [(send("ann", "/bare", {"name": "ann"})[0], _label("ann"), _label("bob")) for _ in range(count)]


def _label(name: str) -> np.ndarray:
    claiming, claimed = send(name, "/api/v1/campaigns/large/claim", {"count": 1})
    body = {
        "pair": json.loads(claimed)["pairs"][0]["id"],
        "label": "similar",
        "request_id": str(uuid.uuid4()),
    }
    return claiming + send(name, "/api/v1/campaigns/large/judgments", body)[0]


def batch_rounds(count: int, size: int) -> list[list[np.ndarray]]:
    """Seconds for `size` labels by ann on new pairs, and for bob's second labels on them."""
    # To check a login beside the token would add to each request, and so flatter the ratio.
    for name in ("ann", "bob"):
        _headers[name].pop("Cookie", None)
    return [[_in_four_ways(name, size) for name in ("ann", "bob")] for _ in range(count)]


def _in_four_ways(name: str, size: int) -> np.ndarray:
    """One at a time and as a batch, with their claims; then the same two without."""
    api = "/api/v1/campaigns/large"

    def labels(claimed: bytes) -> list[dict[str, Any]]:
        held = json.loads(claimed)["pairs"]
        assert len(held) == size
        return [{"pair": pair["id"], "label": "similar", "request_id": str(uuid.uuid4())} for pair in held]

    def batch(claimed: bytes, count: int) -> tuple[np.ndarray, bytes]:
        seconds, answer = send(name, f"{api}/judgments/batch", {"judgments": labels(claimed), "count": count})
        assert [result["status"] for result in json.loads(answer)["results"]] == [201] * size
        return seconds, answer

    one_by_one = sum(_label(name) for _ in range(size))
    claimed = send(name, f"{api}/claim", {"count": size})[1]
    singles = sum(send(name, f"{api}/judgments", body)[0] for body in labels(claimed))
    with_claim, claimed = batch(send(name, f"{api}/claim", {"count": size})[1], size)
    return np.array([one_by_one, with_claim, singles, batch(claimed, 0)[0]])


def problems() -> list[str]:
    return verification.report()["problems"]
