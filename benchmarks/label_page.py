"""The label page in Chromium, on a scratch server."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.management import call_command
from playwright.sync_api import Page, sync_playwright

MANAGE = Path(__file__).parent.parent / "manage.py"


def on_news(data: Path, campaign: str) -> list[list[str]]:
    """The commands for a campaign with the default settings on news-events (Cybulska & Vossen 2014)."""
    segments = str(data / "alignments/news-events/segments.csv")
    return [["import", "news", segments], ["candidates", "news"], ["campaign", "news", campaign]]


def _prepare(home: str, commands: list[list[str]], password: str) -> None:
    for name in ("DATABASE_URL", "REDIS_URL", "GOLDALIGN_URL"):
        os.environ.pop(name, None)
    os.environ.update(GOLDALIGN_HOME=home, DJANGO_SETTINGS_MODULE="annotation.settings")
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps an event loop running in this thread
    django.setup()
    from annotation.models import Corpus  # these need Django set up
    from annotation.services.accounts import people

    for command in commands:
        call_command(*command, stdout=sys.stderr)
    user = people.create(username="ann", password=password)
    people.grant(user=user, corpus=Corpus.objects.get(), role="annotator", actor=None)


@contextmanager
def logged_in(commands: list[list[str]]) -> Iterator[Page]:
    """An annotator's browser, on a server with the one corpus that these commands set up."""
    password = secrets.token_urlsafe()
    with tempfile.TemporaryDirectory() as home:
        _prepare(home, commands, password)
        command = [sys.executable, str(MANAGE), "serve", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                url = server.stdout.readline().split()[-1]
                with sync_playwright() as playwright:
                    browser = playwright.chromium.launch(
                        executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")),
                        args=["--disable-background-networking", "--disable-component-update"],
                    )
                    page = browser.new_page(base_url=url, viewport={"width": 1366, "height": 768})
                    page.goto("/login")
                    page.fill("[name=username]", "ann")
                    page.fill("[name=password]", password)
                    page.click("button.primary")
                    page.wait_for_url(f"{url}/")
                    yield page
            finally:
                server.terminate()


def wait_until_saved(page: Page) -> None:
    page.locator("#saving", has_text="All saved").wait_for(timeout=300_000)
