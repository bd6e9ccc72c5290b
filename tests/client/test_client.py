import io
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import goldalign
import numpy as np
import pandas as pd
import pytest

from alignment_engine.readers.scores import open_scores
from tests.servers import free_port

IDS = ["007", "7", "NA", "1e3"]
SEGMENTS = pd.DataFrame(
    {
        "segment_id": IDS,
        "document": ["a", "a", "b", "b"],
        "text": ["The whale\u2028left.", "NA", 'At dawn the "whale"\nleft.', "東京"],
        "weight": [0.5, np.nan, 2, 3],
    }
)
SCORES = pd.DataFrame({"segment_a": ["007", 7], "segment_b": ["NA", "1e3"], "score": [0.9, 0.4]})


@pytest.fixture
def lossy(site):
    """A proxy before our own server. It passes every request on, and loses the first answer to each."""
    seen = Counter()

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            kind = self.headers.get("Content-Type", "application/json")
            with site.root.open(self.command, self.path, body, kind) as response:
                data = response.read()
            seen[self.command, self.path] += 1
            is_first = seen[self.command, self.path] == 1
            self.send_response(response.status)
            self.send_header("Content-Length", str(len(data) + is_first))
            if not is_first or self.command == "GET":  # a read is cut short, and a write gets no answer
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_POST = do_DELETE = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield goldalign.connect(f"http://127.0.0.1:{proxy.server_port}", site.root.token, progress=False)
        proxy.shutdown()


def test_frames_come_back_as_they_went(site, capsys):
    server = goldalign.connect(site.url + "/", site.root.token + "\n")
    assert server.import_segments("whale é", SEGMENTS.set_index("segment_id"))["added"]["segments"] == 4
    assert "100%" in capsys.readouterr().err
    server.import_segments("whale é", SEGMENTS)
    pd.testing.assert_frame_equal(server.table("whale é", "segments")[SEGMENTS.columns], SEGMENTS)
    gold = server.table("whale é", "gold")
    assert gold.empty and "label" in gold
    with pytest.warns(UserWarning, match="4 became 0, and 9 became 1"):
        server.create_run("whale é", SCORES.assign(score=[9, 4]), threshold=0)
    candidates = server.table("whale é", "candidates")
    assert candidates[["segment_a", "score", "raw_score"]].values.tolist() == [["007", 1, 9], ["7", 0, 4]]


def test_scores_reach_the_server_with_every_digit():
    scores = [1.2345678901234567e-14, 0.1 + 0.2]
    sent = goldalign.frames.scores_file(SCORES.assign(score=scores))
    rows = list(open_scores(io.BytesIO(sent), "scores.jsonl.gz").rows)
    assert [float(score) for *_, score in rows] == scores
    assert [a for _, a, *_ in rows] == ["007", "7"]


def test_a_refusal_raises_the_servers_message_and_leaves_nothing(site, server):
    with pytest.raises(goldalign.Error, match="no text column"):
        server.import_segments("faults", SEGMENTS.drop(columns="text"))
    server.import_segments("faults", SEGMENTS)
    with pytest.raises(goldalign.Error, match="line 2: the score is ''"):
        server.create_run("faults", SCORES.assign(score=[1, np.nan]))
    assert server.request("GET", "corpora/faults/runs")["results"] == []
    with pytest.raises(goldalign.Error, match="treshold: There is no such field") as raised:
        server.create_run("faults", treshold=0.5)
    assert (raised.value.status, raised.value.code) == (400, "invalid")
    with pytest.raises(goldalign.Error) as raised:
        goldalign.connect(site.url, "wrong")
    assert raised.value.status == 401
    with pytest.raises(goldalign.Unreachable, match="did not answer"):
        goldalign.connect(f"http://127.0.0.1:{free_port()}", "token", retry_seconds=0.3)


def test_lost_answers_do_nothing_twice(lossy, server):
    assert lossy.import_segments("lossy", SEGMENTS)["added"]["segments"] == 4
    with pytest.raises(goldalign.Unreachable, match="may have been carried out"):
        lossy.create_run("lossy", SCORES)
    (run,) = server.request("GET", "corpora/lossy/runs")["results"]
    lossy.wait(run["job"])
    assert lossy.create_campaign("lossy", "once", overlap=1)["overlap"] == 1
    with pytest.raises(goldalign.Error, match="exists already"):
        lossy.create_campaign("lossy", "once")
    claimed = lossy.claim("once")
    assert claimed.segment_a.tolist() == ["007", "7"]
    assert lossy.judge("once", claimed.pair[0], "similar")["revision"] == 1
    assert lossy.progress("once")["judgments"] == 1
    assert lossy.table("lossy", "gold").label.tolist() == ["similar"]
    agreement = lossy.agreement("once").set_index("statistic")
    assert np.isnan(agreement.value["alpha_ordinal"]) and agreement.reason["alpha_ordinal"]
