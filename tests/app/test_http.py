"""What holds for every request: the error shape, CSRF, the content security policy, TLS."""

import pytest
from django.test import Client


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "JSON parse error"),
        ("[1]", "must be a JSON object"),
        ('{"count": "many"}', "count: A valid integer"),
        ('{"count": NaN}', "JSON parse error"),
        ('{"count": "\\u0000"}', "NUL"),
        ('{"count": "\\ud83d"}', "surrogate"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_body_gets_its_cause(campaign, ann, body, cause):
    response = ann.client.post("/api/v1/campaigns/pilot/claim", body, content_type="application/json")
    assert (response.status_code, set(response.json())) == (400, {"code", "message", "details"})
    assert cause in response.json()["message"]


@pytest.mark.parametrize(
    ("path", "status"),
    [("nowhere", 404), ("campaigns/pilot/claim", 405), ("corpora/a%00", 400), ("runs/" + "9" * 30, 404)],
)
def test_every_error_has_one_shape(campaign, ann, path, status):
    response = ann.get(path)
    assert (response.status_code, set(response.json())) == (status, {"code", "message", "details"})


def test_a_browser_needs_the_csrf_token(campaign, ann):
    browser = Client(enforce_csrf_checks=True)
    assert browser.post("/login", {"username": "ann"}).status_code == 403
    browser.force_login(ann.user)
    claim = {"path": "/api/v1/campaigns/pilot/claim", "data": {}, "content_type": "application/json"}
    assert browser.post(**claim).status_code == 401
    token = browser.get("/").cookies["goldalign_csrf"].value
    assert browser.post(**claim, headers={"X-CSRFToken": token}).status_code == 200


def test_pages_allow_only_our_own_scripts(db):
    policy = Client().get("/login").headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy
