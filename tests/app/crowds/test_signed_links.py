import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from joserfc import jwt
from joserfc.jwk import KeySet, OctKey, RSAKey

from annotation.models import CrowdMember
from annotation.services.crowds import prolific
from tests.cast import CrowdWorker

PID, STUDY, SESSION = "a" * 24, "b" * 24, "c" * 24
KEY, FORGED = (RSAKey.generate_key(2048, {"kid": "first"}) for _ in range(2))


class KeyHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(KeySet(self.server.keys).as_dict(private=False)).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def key_server(settings, monkeypatch):
    monkeypatch.setattr(prolific, "_keys", prolific._Keys())
    with HTTPServer(("127.0.0.1", 0), KeyHandler) as server:
        server.keys, server.status, server.requests = [KEY], 200, 0
        settings.PROLIFIC_KEYS_URL = f"http://127.0.0.1:{server.server_port}/jwks.json"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def link(campaign, admin, key_server):
    made = admin.patch("campaigns/pilot/crowd", quota=1, code="DONE", signed_study=STUDY)
    return made.json()["crowd"]["link"]


def token(link, key=KEY, alg="RS256", pid=PID, study=STUDY, **changes):
    claims = {"iss": prolific.ISSUER, "aud": link, "sub": SESSION, "exp": int(time.time()) + 120}
    claims["prolific"] = {"PROLIFIC_PID": pid, "STUDY_ID": study, "SESSION_ID": SESSION}
    claims = {name: value for name, value in (claims | changes).items() if value is not None}
    return jwt.encode({"alg": alg, "kid": key.kid}, claims, key)


def test_the_token_says_who_arrives_and_the_keys_are_fetched_once(link, key_server):
    CrowdWorker(link, "typed-over", prolific_token=token(link)).enter()
    CrowdWorker(link, "d" * 24, prolific_token=token(link, pid="d" * 24)).enter()
    stored = CrowdMember.objects.order_by("pk").values_list("platform_id", "session_id", "is_signed")
    assert list(stored) == [(PID, SESSION, True), ("d" * 24, SESSION, True)]
    assert key_server.requests == 1


def test_only_a_current_token_for_this_study_and_link_gets_in(link, key_server):
    refused = [
        *("", "nonsense", "a.b.c", "é.é.é", "e30.e30.", "W10.W10.W10"),
        token(link, FORGED),
        token(link, RSAKey.generate_key(2048, {"kid": "unknown"})),
        token(link, OctKey.generate_key(256, {"kid": "first"}), "HS256"),
        token(link, exp=int(time.time()) - 300),
        token(link, exp=None),
        token(link, iss="someone else"),
        token(link, aud="http://testserver/crowd/another"),
        token(link, study="e" * 24),
        token(link, prolific="text"),
    ]
    for bad in refused:
        worker = CrowdWorker(link, PID, prolific_token=bad)
        assert worker.arrive().status_code == 403, bad
        assert worker.press("agree").status_code == 400
    assert not CrowdMember.objects.exists()


def test_coming_back_needs_the_same_browser_or_a_new_token(link):
    worker = CrowdWorker(link, PID, prolific_token=token(link)).enter()
    worker.query["prolific_token"] = token(link, exp=1)
    assert worker.arrive().status_code == 200
    assert CrowdWorker(link, PID).arrive().status_code == 403
    back = CrowdWorker(link, PID, prolific_token=token(link))
    back.arrive()
    assert back.post("campaigns/pilot/claim").status_code == 200


def test_a_key_server_that_fails_lets_nobody_in_and_a_new_key_is_learnt(link, key_server, monkeypatch):
    monkeypatch.setattr(prolific, "_KEYS_MIN_AGE", 0)
    key_server.status = 500
    worker = CrowdWorker(link, PID, prolific_token=token(link))
    assert worker.arrive().status_code == 503
    key_server.status = 200
    assert worker.arrive().status_code == 200
    key_server.keys = [RSAKey.generate_key(2048, {"kid": "second"})]
    assert CrowdWorker(link, PID, prolific_token=token(link, key_server.keys[0])).arrive().status_code == 200


def test_an_unsigned_link_asks_no_key_server_and_its_visitors_cannot_enrol_once_it_is_signed(
    link, admin, key_server
):
    admin.patch("campaigns/pilot/crowd", signed_study="")
    worker = CrowdWorker(link, PID, prolific_token=token(link))
    assert worker.arrive().status_code == 200 and key_server.requests == 0
    admin.patch("campaigns/pilot/crowd", signed_study=STUDY)
    assert worker.press("agree").status_code == 403
