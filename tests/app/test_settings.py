import os
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from annotation import environment

CHECK_AND_FETCH = """
from django.core.management import call_command
from django.test import Client
call_command("check", "--deploy", "--fail-level", "{level}")
print(Client(HTTP_HOST="gold.example.org").get("/", secure=True).get("Strict-Transport-Security"))
"""


@pytest.mark.parametrize(
    ("scope", "header"),
    [
        ("", "max-age=31536000"),
        ("subdomains", "max-age=31536000; includeSubDomains"),
        ("preload", "max-age=31536000; includeSubDomains; preload"),
        ("off", "None"),
    ],
)
def test_behind_tls_the_deployment_check_is_clean_and_hsts_covers_what_was_asked(tmp_path, scope, header):
    variables = {**os.environ, "GOLDALIGN_HOME": str(tmp_path), "GOLDALIGN_URL": "https://gold.example.org"}
    variables["GOLDALIGN_HSTS"] = scope
    del variables["DJANGO_ALLOW_ASYNC_UNSAFE"]  # the tests set it for Playwright
    script = CHECK_AND_FETCH.format(level="ERROR" if scope == "off" else "WARNING")
    command = [sys.executable, "manage.py", "shell", "--no-imports", "-c", script]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, [header]), done.stderr


def test_a_misspelt_hsts_scope_is_refused(monkeypatch):
    monkeypatch.setenv("GOLDALIGN_HSTS", "subdomain")
    with pytest.raises(ImproperlyConfigured, match="one of host, subdomains, preload, off"):
        environment.hsts()


def test_options_in_the_address_of_redis_stay(monkeypatch):
    monkeypatch.setenv("REDIS_URL", "rediss://:p%3Fw@redis/0?ssl_cert_reqs=none&ssl_certfile=me.pem")
    expected = "rediss://:p%3Fw@redis/0?ssl_cert_reqs=none&ssl_check_hostname=true&ssl_certfile=me.pem"
    assert environment.redis_url() == expected


@pytest.mark.parametrize(
    ("query", "authority", "words"),
    [
        ("?ssl_cert_reqs=require", "", "must be required or none"),
        ("", "missing.pem", "No such file"),
        ("", "manage.py", "Name the PEM file"),
    ],
)
def test_tls_settings_for_redis_that_cannot_work_are_refused(monkeypatch, query, authority, words):
    monkeypatch.setenv("REDIS_URL", f"rediss://redis/0{query}")
    monkeypatch.setenv("GOLDALIGN_REDIS_CA", authority)
    with pytest.raises(ImproperlyConfigured, match=words):
        environment.redis_url()
