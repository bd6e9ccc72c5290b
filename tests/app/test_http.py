"""What holds for every request: the error shape, CSRF, the content security policy, TLS."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotation import downloads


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


def test_too_many_files_or_too_much_text_gets_the_limit(admin, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES, settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2, 2**20
    route = f"/api/v1/imports/{admin.post('corpora/storm/imports').json()['id']}/files"
    files = [SimpleUploadedFile(f"{name}.txt", b"Rain fell.") for name in "abc"]
    assert "more than 2 files" in admin.client.post(route, {"files": files}).json()["message"]
    assert "more than 1 MiB" in admin.post("corpora/storm/campaigns", name="x" * 2**20).json()["message"]


@pytest.mark.parametrize(
    ("headers", "status", "content_range", "body"),
    [
        ({}, 200, None, b"0123456789"),
        ({"Range": "bytes=0-0"}, 206, "bytes 0-0/10", b"0"),
        ({"Range": "bytes=2-4"}, 206, "bytes 2-4/10", b"234"),
        ({"Range": "bytes=7-"}, 206, "bytes 7-9/10", b"789"),
        ({"Range": "bytes=7-99"}, 206, "bytes 7-9/10", b"789"),
        ({"Range": "bytes=-2"}, 206, "bytes 8-9/10", b"89"),
        ({"Range": "bytes=-99"}, 206, "bytes 0-9/10", b"0123456789"),
        ({"Range": "bytes=10-"}, 416, "bytes */10", b""),
        ({"Range": "bytes=-0"}, 416, "bytes */10", b""),
        ({"Range": "bytes=4-2"}, 200, None, b"0123456789"),
        ({"Range": "bytes=0-1,4-5"}, 200, None, b"0123456789"),
        ({"Range": "bytes=2-4", "If-Range": '"an older file"'}, 200, None, b"0123456789"),
    ],
)
def test_a_stored_file_is_sent_whole_or_in_part(rf, tmp_path, headers, status, content_range, body):
    (tmp_path / "talk.wav").write_bytes(b"0123456789")
    response = downloads.stored_file(rf.get("/", headers=headers), tmp_path / "talk.wav", "audio/wav")
    assert (response.status_code, response.get("Content-Range")) == (status, content_range)
    assert (response.getvalue(), int(response.get("Content-Length", 0))) == (body, len(body))
