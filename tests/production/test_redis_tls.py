"""`rediss://` against a real Redis whose certificate a private authority signed."""

import shutil
import subprocess

import pytest

from tests.cast import need
from tests.servers import Redis
from tests.sites import Site, table


def make_certificate(folder, name, *options):
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    command += ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    """Its certificate is for 127.0.0.1 alone."""
    need(shutil.which("redis-server") and shutil.which("openssl"), "Redis and OpenSSL")
    folder = tmp_path_factory.mktemp("tls")
    authority = make_certificate(folder, "authority", "-addext", "keyUsage=critical,keyCertSign")
    signed = ["-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "subjectAltName=IP:127.0.0.1"]
    with Redis(folder, make_certificate(folder, "redis", *signed), folder / "redis.key") as server:
        server.authority = str(authority)
        yield server


def test_a_worker_refuses_an_unknown_authority(redis, tmp_path):
    message = Site(tmp_path, REDIS_URL=redis.url).refusal("worker", timeout=60)
    assert "certificate is not trusted" in message and "GOLDALIGN_REDIS_CA" in message


def test_a_worker_refuses_a_certificate_for_another_host(redis, tmp_path):
    url = redis.url.replace("127.0.0.1", "localhost")
    site = Site(tmp_path, REDIS_URL=url, GOLDALIGN_REDIS_CA=redis.authority)
    assert "Hostname mismatch" in site.refusal("worker", timeout=60)


def test_jobs_run_once_the_authority_is_named(redis, tmp_path):
    (tmp_path / "storm.csv").write_text(table(8))
    with Site(tmp_path, REDIS_URL=redis.url, GOLDALIGN_REDIS_CA=redis.authority) as site:
        site.work()
        site.run("import", "storm", "storm.csv")
        assert site.sql("SELECT count(*) FROM annotation_segment") == [(8,)]
