"""A real Chromium against a live server. A script error or a refused resource fails the test."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.cast import need

NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
TIMEOUT = 30_000  # milliseconds; only a failing test waits that long, however busy the machine

expect.set_options(timeout=TIMEOUT)


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = need(next(filter(None, map(shutil.which, names)), None), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=NO_BACKGROUND_TRAFFIC)


@pytest.fixture
def visit(browser, live_server):
    """visit(person, path) gives a page at 1366x768, logged in as that person or as nobody."""
    contexts, problems = [], []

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
    assert not problems


@pytest.fixture
def accessibility_faults():
    """accessibility_faults(page) lists what axe finds serious or critical."""

    def check(page):
        found = Axe().run(page).response["violations"]
        return [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]

    return check
