"""Slow readers, slow senders and a long write hold up nobody else. The server runs in this process."""

import json
import shutil
import socket
import threading
import uuid
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, IncompleteRead
from types import SimpleNamespace

import pytest
from django.core.wsgi import get_wsgi_application
from django.db import connection, transaction
from django.test import Client
from django.urls import path
from waitress import wasyncore
from waitress.buffers import ReadOnlyFileBasedBuffer

from annotation import downloads, urls, web_server
from annotation.models import Campaign, Judgment
from annotation.services.db.snapshots import snapshot
from tests.cast import S
from tests.servers import until

MANY = web_server.READ_THREADS + web_server.WRITE_THREADS + 2
MEGABYTE, LARGE = 2**20, 24  # more megabytes than waitress and the system would hold for a client
RECORDING = bytes(range(256)) * 4096 * LARGE


class Routes:
    """Ours, a large file that is made under a snapshot as an export is, and one on disk."""

    def __init__(self, folder):
        self.made, self.recording = [], folder / "talk.wav"
        self.urlpatterns = [path("large", self.large), path("talk", self.talk), *urls.urlpatterns]

    def large(self, request):
        def chunks():
            with snapshot():
                yield from [b"x" * MEGABYTE] * LARGE
            self.made.append(True)

        return downloads.download(chunks(), "large.txt", "text/plain")

    def talk(self, request):
        return downloads.stored_file(request, self.recording, "audio/wav")


class Server:
    def __init__(self, routes, stack):
        self.routes, self.stack = routes, stack
        listener = socket.create_server(("127.0.0.1", 0))
        self.port = listener.getsockname()[1]
        self.waitress = web_server.create(get_wsgi_application(), listener)

    def start(self, person, method, address, body=None, **headers):
        """Send a request, and leave the answer unread."""
        if method == "GET":
            headers["Cookie"] = f"goldalign_login={person.session}"
        else:
            headers |= {"Authorization": f"Token {person.token}", "Content-Type": "application/json"}
        client = self.stack.enter_context(closing(HTTPConnection("127.0.0.1", self.port, timeout=15)))
        client.request(method, address, body, headers)
        return client

    def open(self, *request, **headers):
        return self.stack.enter_context(self.start(*request, **headers).getresponse())

    def answers_pages(self, person):
        pages = ["/healthz", "/", "/static/js/lib/api.js", "/campaigns/pilot", "/campaigns/pilot/label"]
        return [self.open(person, "GET", page).status for page in pages] == [200] * len(pages)

    def pass_time(self, seconds):
        """Have the server look for silent connections as it would after so long, and wait until it has."""
        for client in list(self.waitress.active_channels.values()):
            client.last_activity -= seconds
        self.waitress.next_channel_cleanup = 0
        self.waitress.pull_trigger()
        until(lambda: self.waitress.next_channel_cleanup and not self.waitress.trigger.thunks)


@pytest.fixture
def server(transactional_db, settings, tmp_path, campaign, admin, ann):
    for person in (admin, ann):
        browser = Client()
        browser.force_login(person.user)
        person.session = browser.session.session_key
    settings.ROOT_URLCONF = routes = Routes(tmp_path)
    with ExitStack() as stack:
        running = Server(routes, stack)
        loop = threading.Thread(target=running.waitress.run, daemon=True)
        loop.start()
        yield running
    until(lambda: not running.waitress.active_channels, 10)
    running.waitress.trigger.pull_trigger(lambda: wasyncore.close_all(running.waitress._map))
    loop.join()
    running.waitress.task_dispatcher.shutdown()


def label(pair):
    return json.dumps({"pair": pair["id"], "label": S, "request_id": str(uuid.uuid4())})


def test_paused_downloads_hold_no_thread_and_no_snapshot_and_end_whole(server, admin, ann):
    paused = [server.start(admin, "GET", "/large") for _ in range(MANY)]
    until(lambda: len(server.routes.made) == MANY, 30)
    assert server.answers_pages(ann)
    assert len(server.open(ann, "GET", "/large").read()) == LARGE * MEGABYTE
    assert len(paused[0].getresponse().read()) == LARGE * MEGABYTE
    until(lambda: len(server.waitress.task_dispatcher.readers.threads) == web_server.READ_THREADS)


def test_with_little_disk_downloads_wait_for_their_readers_and_others_carry_on(
    server, admin, ann, monkeypatch
):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=MEGABYTE))
    for _ in range(MANY):
        server.start(admin, "GET", "/large")
    assert server.answers_pages(ann)
    assert len(server.open(ann, "GET", "/large").read()) == LARGE * MEGABYTE
    assert len(server.routes.made) == 1


def test_a_download_survives_a_pause_but_is_dropped_when_abandoned(server, admin):
    resumed, abandoned = (server.open(admin, "GET", "/large") for _ in "12")
    until(lambda: len(server.routes.made) == 2)
    until(lambda: not any(client.requests for client in server.waitress.active_channels.values()))
    server.pass_time(web_server.MAX_PAUSE_SECONDS / 2)
    assert len(resumed.read()) == LARGE * MEGABYTE
    server.pass_time(web_server.MAX_PAUSE_SECONDS + 1)
    until(lambda: not server.waitress.active_channels, 10)
    with pytest.raises((IncompleteRead, ConnectionError)):
        abandoned.read()


def test_paused_recordings_are_sent_from_their_file_without_a_thread(server, ann):
    server.routes.recording.write_bytes(RECORDING)
    paused = [server.open(ann, "GET", "/talk", Range=f"bytes={start}-20000000") for start in range(MANY)]
    assert server.answers_pages(ann)
    clients = list(server.waitress.active_channels.values())
    assert sum(type(buffer) is ReadOnlyFileBasedBuffer for c in clients for buffer in c.outbufs) == MANY
    assert (paused[7].status, paused[7].read() == RECORDING[7:20_000_001]) == (206, True)


def test_unfinished_uploads_hold_no_thread(server, campaign, ann):
    [pair] = ann.claim(campaign)
    body, route = label(pair).encode(), "/api/v1/campaigns/pilot/judgments"
    length = {"Content-Length": str(len(body))}
    slow = [server.start(ann, "POST", route, body[:9], **length) for _ in range(MANY)]
    assert server.answers_pages(ann)
    assert server.open(ann, "POST", route, body).status == 201
    slow[0].send(body[9:])
    assert slow[0].getresponse().status == 200


@contextmanager
def long_write():
    """Hold SQLite's write lock. On PostgreSQL, hold what a label needs."""
    with transaction.atomic():
        list(Campaign.objects.select_for_update(no_key=True))
        yield


def test_pages_answer_while_labels_wait_for_a_long_write_and_no_label_is_lost(server, campaign, admin, ann):
    pairs = ann.claim(campaign, MANY)
    with long_write():
        labels = [server.start(ann, "POST", "/api/v1/campaigns/pilot/judgments", label(p)) for p in pairs]
        # This page records who has seen the gold, so it waits too.
        readers = [server.start(admin, "GET", "/campaigns/pilot/reader") for _ in range(MANY)]
        assert server.answers_pages(ann) and server.answers_pages(admin)
        if connection.vendor == "sqlite":
            assert server.open(admin, "GET", "/api/v1/campaigns/pilot/agreement").status == 200
        assert not Judgment.objects.exists()
    assert [client.getresponse().status for client in labels + readers] == [201] * MANY + [200] * MANY
    assert Judgment.objects.count() == MANY


@pytest.mark.parametrize("headers", [{}, {"Expect": "100-continue"}])
def test_a_body_over_the_limit_is_refused_at_once_with_the_limit(server, admin, headers):
    headers = {"Content-Length": str(5 * 2**30 + 1), **headers}
    # As most clients do, this one goes on sending before it reads.
    body = b"" if "Expect" in headers else RECORDING
    response = server.open(admin, "POST", "/api/v1/restore", body, **headers)
    error = json.load(response)
    assert (response.status, error["code"], error["details"]) == (413, "too_large", {"limit": 5 * 2**30})
    assert "larger than 5 GiB" in error["message"]


def test_what_the_server_cannot_parse_gets_our_error_page(server):
    with socket.create_connection(("127.0.0.1", server.port)) as client, client.makefile("rb") as answer:
        client.sendall(b"no request\r\nat all\r\n\r\n")
        assert b"<p>The request is malformed: Invalid header." in answer.read()
