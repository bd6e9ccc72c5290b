"""Upload a long video, and time labels while 50 players are paused in it. Then transcribe the demo's lecture.

The video is a real one of four seconds, with an MP4 padding box after it.
"""

import argparse
import json
import os
import re
import statistics
import tempfile
import time
import uuid
from contextlib import ExitStack, closing
from difflib import SequenceMatcher
from http.client import HTTPConnection
from pathlib import Path

from tests.media import CAPTIONS, LECTURE, encoded, whisper_tiny
from tests.servers import SeaweedFS
from tests.sites import Site, table

MEGABYTE, PLAYERS, LABELS = 2**20, 50, 40


def upload(site: Site, megabytes: int) -> None:
    head = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="talk.mp4"\r\n\r\n'
    head += encoded("mp4", "aac", "libx264") + (8 + megabytes * MEGABYTE).to_bytes(4) + b"free"
    tail = b"\r\n--edge--\r\n"

    batch = site.root.post("corpora/storm/imports")["id"]
    headers = {"Authorization": f"Token {site.root.token}"}
    headers["Content-Type"] = "multipart/form-data; boundary=edge"
    headers["Content-Length"] = str(len(head) + megabytes * MEGABYTE + len(tail))
    with closing(HTTPConnection("127.0.0.1", site.port)) as connection:
        connection.request(
            "POST", f"/api/v1/imports/{batch}/files", [head, *[bytes(MEGABYTE)] * megabytes, tail], headers
        )
        assert connection.getresponse().status == 204
    site.root.upload(f"imports/{batch}/files", [("files", "talk.vtt", CAPTIONS)])
    assert site.finish(site.root.post(f"imports/{batch}/store")["job"]["id"])["state"] == "done"


def label_seconds(site: Site) -> float:
    times = []
    for pair in site.root.post("campaigns/pilot/claim", count=LABELS)["pairs"]:
        began = time.perf_counter()
        site.root.post(
            "campaigns/pilot/judgments", pair=pair["id"], label="similar", request_id=str(uuid.uuid4())
        )
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def serve_video(site: Site, megabytes: int, stack: ExitStack) -> None:
    (site.folder / "texts.csv").write_text(table(60))
    site.run("import", "storm", "texts.csv")
    site.run("candidates", "storm", "--threshold", 0)
    site.run("campaign", "storm", "pilot")
    status = Path(f"/proc/{site.serve().child.pid}/status")

    def peak() -> int:
        return int(status.read_text().split("VmHWM:")[1].split()[0]) // 1024

    label_seconds(site)
    before = peak()
    upload(site, megabytes)
    [video] = site.root.get("corpora/storm/originals")["results"]
    alone = label_seconds(site)
    for player in range(PLAYERS):
        connection = stack.enter_context(closing(HTTPConnection("127.0.0.1", site.port)))
        start = player * video["size"] // PLAYERS
        headers = {"Authorization": f"Token {site.root.token}", "Range": f"bytes={start}-"}
        connection.request("GET", video["url"], headers=headers)
        assert connection.getresponse().status == 206
    print(f"A label with {PLAYERS} players paused, against none: {label_seconds(site) / alone:.2f}")
    print(f"The server's peak memory: {before} MB before, {peak()} MB after {video['size'] // MEGABYTE:,} MB")


def transcribe(site: Site) -> None:
    site.run("import", "bees", LECTURE / "lecture.mp3", "--no-transcribe")
    model, before = whisper_tiny(site.folder / "tiny"), os.times().children_user
    site.run("transcribe", "bees", "--model", model)
    seconds = os.times().children_user - before
    rows = map(json.loads, site.run("export", "bees", "--table", "segments").splitlines())
    heard = re.findall(r"\w+", " ".join(row["text"] for row in rows).lower())
    said = re.findall(r"[a-z]+", (LECTURE / "lecture.vtt").read_text().removeprefix("WEBVTT").lower())
    right = sum(
        block.size for block in SequenceMatcher(None, said, heard, autojunk=False).get_matching_blocks()
    )
    print(f"whisper-tiny: {right} of {len(said)} words right, in {seconds:.0f} CPU seconds with start-up")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2048)
    parser.add_argument(
        "--s3", action="store_true", help="keep the video in SeaweedFS, and transcribe nothing"
    )
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="goldalign-benchmark-")))
        variables = stack.enter_context(SeaweedFS(folder)).variables if options.s3 else {}
        site = stack.enter_context(Site(folder, **variables))
        serve_video(site, options.megabytes, stack)
        if not options.s3:
            transcribe(site)


if __name__ == "__main__":
    main()
