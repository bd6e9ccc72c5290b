"""From import to exported gold, on both set-ups, and as scripts would do it."""

import csv
import io
import json
import uuid

from tests.cast import STORM, E, S, X
from tests.servers import until
from tests.sites import Client

STORM_CSV = "document,modality,text\n" + "".join(
    f'{document},{modality},"{text}"\n' for (document, modality), texts in STORM.items() for text in texts
)


def label(client, campaign, labels):
    pairs = client.post(f"campaigns/{campaign}/claim", count=len(labels))["pairs"]
    for pair, given in zip(pairs, labels, strict=True):
        body = {"pair": pair["id"], "label": given, "request_id": str(uuid.uuid4())}
        assert [client.send("POST", f"campaigns/{campaign}/judgments", body)[0] for _ in "12"] == [201, 200]
    return pairs


def test_by_commands(site):
    (site.folder / "storm.csv").write_text(STORM_CSV)
    site.run("import", "storm", "storm.csv")
    assert json.loads(site.run("candidates", "storm", "--threshold", 0, "--json"))["candidates"] == 40
    site.run("campaign", "storm", "pilot")
    for name, labels in (("ann", [S, S, X, X]), ("bob", [S, X, X, X])):
        token = site.run("user", name, "--corpus", "storm", "--role", "annotator", "--token")
        label(Client(site.port, token.strip()), "pilot", labels)
    [report] = json.loads(site.run("agreement", "pilot", "--json"))["pairs"]
    assert (report["kappa"]["value"], report["kappa"]["n"]) == (0.5, 4)
    gold = [json.loads(line) for line in site.run("export", "storm", "--table", "gold").splitlines()]
    assert [(row["label"], row["decided_by"]) for row in gold] == [
        (given, "agreement") for given in (S, X, X)
    ]
    assert gold[0]["text_a"] == gold[0]["text_b"] == "The storm flooded the harbour on Monday night."
    assert site.run("verify").startswith("No problems.")


def test_by_http(site):
    assert site.finish(site.upload("flood", {"storm.csv": STORM_CSV}))["state"] == "done"
    run = site.root.post("corpora/flood/runs", count_first=True)
    site.finish(run["job"])
    assert sum(site.root.get(f"runs/{run['id']}")["survey"]["histogram"]) == 40
    site.root.post(f"runs/{run['id']}/confirm", threshold=0)
    assert site.ready(run["id"])["candidate_count"] == 40
    site.root.post("corpora/flood/campaigns", name="main", order="adaptive")
    ann, bob = site.team("flood", 2)
    pairs = label(ann, "main", [E, S])
    label(bob, "main", [E, X])
    site.root.post("campaigns/main/adjudications", pair=pairs[1]["id"], label=S, request_id=str(uuid.uuid4()))
    gold = csv.DictReader(io.StringIO(site.root.get("corpora/flood/export?format=csv").decode("utf-8-sig")))
    assert [(row["label"], row["decided_by"]) for row in gold] == [(E, "agreement"), (S, "adjudication")]
    assert site.finish(site.root.post("corpora/flood/releases")["id"])["result"]["number"] == 1
    assert site.root.get("verify")["problems"] == []
    assert site.sql("SELECT kind, error FROM annotation_job WHERE state = 'failed'") == []


def test_health_checks_need_no_login_and_see_the_worker(site):
    stranger = Client(site.port, "")
    until(lambda: stranger.send("GET", "/healthz/workers")[0] == 200)
    assert stranger.get("/healthz") == {"status": "ok", "database": "ok", "workers": 1}
    assert "is running" in site.run("worker", "--check")
