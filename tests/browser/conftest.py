"""A real browser against a live server. A script error or a refused resource fails the test.

Every test runs in Chromium. On SQLite, those marked `also_firefox` run in Firefox too.
"""

import os
import shutil
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.core.signals import request_finished, request_started
from django.db import connection
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.cast import need
from tests.servers import until

NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
# On top of what Playwright turns off, which includes updates, Safe Browsing and the health report.
FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "browser.topsites.contile.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.url": "data:,",
    "network.captive-portal-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.server": "data:,",
    "toolkit.telemetry.unified": False,
}
TIMEOUT = 30_000  # milliseconds; only a failing test waits that long, however busy the machine

expect.set_options(timeout=TIMEOUT)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("also_firefox") and connection.vendor == "sqlite":
        metafunc.parametrize("browser", ["chromium", "firefox"], indirect=True)


def find_program(title, *names):
    return need(next(filter(None, map(shutil.which, names)), None), title)


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def chromium(playwright):
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = find_program("Chromium", *names)
    return playwright.chromium.launch(executable_path=program, args=NO_BACKGROUND_TRAFFIC)


@pytest.fixture(scope="session")
def firefox(playwright):
    """The system's own build, which this channel drives over WebDriver BiDi."""
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=find_program("Firefox", os.environ.get("FIREFOX", "firefox-esr"), "firefox"),
        firefox_user_prefs=FIREFOX_PREFERENCES,
        # Firefox then stops before it would connect to another machine, and obeys `services.settings.server`.
        env={**os.environ, "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
    )


@pytest.fixture
def browser(request):
    return request.getfixturevalue(getattr(request, "param", "chromium"))


class Gate:
    """Keeps a closed page's last requests from the tables while they are emptied, which could deadlock."""

    def __init__(self, port):
        self.port, self.is_open, self.inside = str(port), False, set()

    def enter(self, environ, **signal):
        if environ.get("SERVER_PORT") != self.port:
            return
        self.inside.add(threading.current_thread())
        if not self.is_open:
            self.leave()
            raise ConnectionAbortedError  # which the server passes over in silence

    def leave(self, **signal):
        self.inside.discard(threading.current_thread())

    def close(self):
        self.is_open = False
        until(lambda: not any(thread.is_alive() for thread in list(self.inside)))


@pytest.fixture(scope="session")
def gate(live_server):
    gate = Gate(live_server.thread.port)
    request_started.connect(gate.enter)
    request_finished.connect(gate.leave)
    return gate


@pytest.fixture
def visit(browser, live_server, transactional_db, gate):
    """visit(person, path) gives a page at 1366x768, logged in as that person or as nobody."""
    contexts, problems, gate.is_open = [], [], True

    def open_page(person, path, **options):
        context = browser.new_context(
            **{"viewport": {"width": 1366, "height": 768}, "base_url": live_server.url, **options}
        )
        contexts.append(context)
        if person:
            client = Client()
            client.force_login(person.user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda note: "Content Security Policy" in note.text and problems.append(note.text))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    gate.close()
    assert not problems


@pytest.fixture
def accessibility_faults():
    """accessibility_faults(page) lists what axe finds serious or critical."""

    def check(page):
        found = Axe().run(page).response["violations"]
        return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]

    return check
