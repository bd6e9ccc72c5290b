"""Originals in a real S3 server, and a real speech model whose worker is killed."""

import json
import os
import re
import shutil
from contextlib import ExitStack

import pytest
import requests

from tests.cast import need
from tests.media import CAPTIONS, DEMO, LECTURE, wav, whisper_tiny
from tests.servers import Redis, SeaweedFS, seaweedfs_program, until
from tests.sites import Site

# With windows this short, the lecture has several checkpoints.
SHORT_WINDOWS = """
from alignment_engine.originals import transcription
from django.core.management import call_command
transcription.WINDOW_SECONDS = 20
call_command(*{arguments!r})
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return whisper_tiny(tmp_path_factory.mktemp("model") / "tiny")


def exported(site, corpus):
    return [json.loads(line) for line in site.run("export", corpus, "--table", "segments").splitlines()]


def words(text):
    return re.findall(r"[a-z]+", text.lower())


def test_a_killed_transcription_goes_on_and_gives_timed_segments_that_are_marked(tmp_path, model):
    need(os.name == "posix", "A POSIX system")
    with Site(tmp_path, GOLDALIGN_WHISPER_MODEL=str(model), GOLDALIGN_JOB_LEASE="1") as site:

        def command(*arguments):
            return "shell", "--no-imports", "-c", SHORT_WINDOWS.format(arguments=arguments)

        def checkpoint():
            return json.loads(site.sql("SELECT checkpoint FROM annotation_job")[0][0])

        site.run("import", "bees", LECTURE / "lecture.mp3", "--no-transcribe")
        has_job = lambda process: site.sql("SELECT 1 FROM annotation_job")  # noqa: E731
        first = site.start(*command("transcribe", "bees"), is_ready=has_job)
        until(checkpoint, explain=site.logs)
        first.kill()
        saved = checkpoint()
        assert 0 < saved["until"] < 45 and site.sql("SELECT 1 FROM annotation_segment") == []
        saved["cues"][0]["text"] = "Heard before the kill."
        site.sql("UPDATE annotation_job SET checkpoint = '{}'".format(json.dumps(saved).replace("'", "''")))
        site.run(*command("transcribe", "bees"))
        rows = exported(site, "bees")
    assert rows[0]["text"].startswith("Heard before the kill.")
    assert {(row["transcribed_by"], row["original_file"]) for row in rows} == {
        ("faster-whisper tiny", "lecture.mp3")
    }
    times = [time for row in rows for time in (row["start_time"], row["end_time"])]
    assert times == sorted(times) and times[-1] == pytest.approx(49.7, abs=1)
    said = words(" ".join((LECTURE / "lecture.vtt").read_text().split("\n\n")[2:]))
    heard = words(" ".join(row["text"] for row in rows[1:]))
    assert len(set(said) & set(heard)) > 0.8 * len(set(said)) and len(heard) < 1.1 * len(said)
    [curve] = [row for row in rows if "curve" in row["text"]]
    assert curve["start_time"] == pytest.approx(27.1, abs=1)


def test_a_web_server_and_a_worker_share_only_the_bucket(tmp_path, postgres, model):
    need(seaweedfs_program(), "SeaweedFS")
    need(shutil.which("redis-server"), "Redis")
    (tmp_path / "s3").mkdir()
    with ExitStack() as stack:
        s3, redis = stack.enter_context(SeaweedFS(tmp_path / "s3")), stack.enter_context(Redis(tmp_path))
        variables = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url, **s3.variables}
        site = stack.enter_context(Site(tmp_path, **variables))
        site.serve()
        site.work(GOLDALIGN_WHISPER_MODEL=str(model))
        session = stack.enter_context(requests.Session())
        session.trust_env = False
        session.headers["Authorization"] = f"Token {site.root.token}"

        def get(path, **headers):
            return session.get(f"http://127.0.0.1:{site.port}{path}", headers=headers)

        long = wav(700)  # uploaded in several parts
        files = {
            "talk.wav": long,
            "talk.vtt": CAPTIONS.encode(),
            "lone.mp3": (LECTURE / "lecture.mp3").read_bytes()[:20_000],
        }
        files |= {
            path.name: path.read_bytes() for path in (DEMO / "talk" / "slides.md", LECTURE / "slides.pdf")
        }
        site.root.post("corpora", name="bees")
        batch = site.root.post("corpora/bees/imports")["id"]
        address = f"http://127.0.0.1:{site.port}/api/v1/imports/{batch}/files"
        assert session.post(address, files=[("files", item) for item in files.items()]).status_code == 204
        assert site.finish(site.root.post(f"imports/{batch}/store")["job"]["id"])["state"] == "done"
        listed = {one["name"]: one for one in site.root.get("corpora/bees/originals")["results"]}
        assert site.finish(listed["lone.mp3"]["job"]["id"])["error"] == ""
        assert "morning" in site.root.get("corpora/bees/segments?q=morning")["results"][0]["text"]
        assert len(list(s3.bucket.objects.filter(Prefix="kept/"))) == 3
        assert not (tmp_path / "home" / "originals").exists()

        url = listed["talk.wav"]["url"]
        assert get(url).content == long
        part = get(url, Range="bytes=9000000-")
        assert part.status_code == 206 and part.content == long[9_000_000 : 9_000_000 + 2**21]
        assert get(url, Range="bytes=99000000-").status_code == 416
        assert get(f"/api/v1/originals/{listed['slides.pdf']['id']}/pages/5").content[8:12] == b"WEBP"

        (tmp_path / "all.zip").write_bytes(get("/api/v1/backup").content)
        s3.bucket.objects.all().delete()
        assert "missing from the storage" in get(url, Range="bytes=0-1").json()["message"]
        assert "talk.wav is missing" in site.attempt("verify").stdout
        site.run("restore", tmp_path / "all.zip", "--replace")
        assert get(url, Range="bytes=-9").content == long[-9:]

        s3.kill()
        failed = get(url, Range="bytes=0-1")
        assert (failed.status_code, failed.json()["code"]) == (503, "storage_failed")
