"""Kill each process in the middle of each kind of work, fail the disk, and deliver a job twice."""

import os
import signal
import sqlite3
import subprocess
import sys
import uuid
from collections import Counter
from contextlib import contextmanager, suppress
from http.client import HTTPException

import pytest

from tests.cast import S, need
from tests.servers import until
from tests.sites import Annotator, table

CANDIDATES = 60_000  # of the corpus "storm"; they are written in two transactions

each_victim = pytest.mark.parametrize(
    ("site", "victim"),
    [
        *(("embedded", victim) for victim in ("web", "worker")),
        *(("production", victim) for victim in ("web", "worker", "redis", "postgres")),
    ],
    indirect=["site"],
    scope="module",
)


@pytest.fixture(scope="module")
def storm(site):
    """The id of a finished run."""
    site.finish(site.upload("storm", {"storm.csv": table(400)}))
    return site.ready(site.root.post("corpora/storm/runs", threshold=0)["id"])["id"]


@pytest.fixture(scope="module")
def team(site, storm):
    return site.team("storm", 3)


@pytest.fixture
def campaign(site, storm):
    return site.root.post("corpora/storm/campaigns", name=uuid.uuid4().hex, run=storm)["name"]


@pytest.fixture(autouse=True)
def ends_clean(site):
    yield
    assert site.root.get("verify")["problems"] == []


def crash(site, victim):
    """SIGKILL it, and start it again as a supervisor would."""
    if victim in site.parts:
        site.parts[victim].kill()
        site.parts[victim].start()
    else:  # the embedded worker, which the server itself starts again
        os.kill(until(lambda: embedded_worker(site)), signal.SIGKILL)


def embedded_worker(site):
    """The id of the process that our server has started and that has said it is alive."""
    for (name,) in site.sql("SELECT name FROM annotation_worker ORDER BY seen DESC"):
        pid = int(name.rpartition(":")[2])
        with suppress(ProcessLookupError):
            if os.getpgid(pid) == site.parts["web"].child.pid:
                return pid
    return None


@contextmanager
def stalling(site, table, condition):
    """Make the first attempt of a job hang inside its transaction, at the insert of such a row.

    Yields a function that waits until it does.
    """
    condition += " AND EXISTS (SELECT 1 FROM annotation_job WHERE state = 'running' AND attempt = 1)"
    trigger = f"CREATE TRIGGER stall BEFORE INSERT ON {table}"
    if not site.database_url:
        for_ever = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
        site.sql(f"{trigger} WHEN {condition} BEGIN SELECT ({for_ever}); END")
        yield lambda: until(lambda: is_write_locked(site))
        site.sql("DROP TRIGGER stall")
        return
    site.sql(
        "CREATE OR REPLACE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN IF {condition} THEN PERFORM pg_advisory_xact_lock(7); END IF; RETURN NEW; END $$"
    )
    site.sql(f"{trigger} FOR EACH ROW EXECUTE FUNCTION stall()")
    with site.connect() as holder:
        holder.execute("SELECT pg_advisory_lock(7)")
        waiting = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
        yield lambda: until(lambda: site.sql(waiting), explain=site.logs)
    site.sql(f"DROP TRIGGER stall ON {table}")


def is_write_locked(site):
    with site.connect(seconds=1.5) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


@each_victim
def test_every_acknowledged_label_survives_exactly_once(site, victim, team, campaign):
    annotators = [Annotator(client, campaign) for client in team]

    def each_labels_more():
        goals = {annotator: len(annotator.acknowledged) + 5 for annotator in annotators}
        until(lambda: all(a.error or len(a.acknowledged) >= goal for a, goal in goals.items()))

    for annotator in annotators:
        annotator.start()
    each_labels_more()
    crash(site, victim)
    each_labels_more()
    for annotator in annotators:
        annotator.finish()

    stored = site.sql(
        "SELECT j.request_id, a.pair_id, j.label FROM annotation_judgment j "
        "JOIN annotation_assignment a ON a.id = j.assignment_id "
        f"JOIN annotation_campaign c ON c.id = a.campaign_id WHERE c.name = '{campaign}'"
    )
    acknowledged = [(request, *sent) for a in annotators for request, sent in a.acknowledged.items()]
    assert sorted((uuid.UUID(str(request)), *sent) for request, *sent in stored) == sorted(acknowledged)
    assert max(Counter(pair for _, pair, _ in stored).values()) == 2
    assert any(annotator.resent for annotator in annotators) == (victim in ("web", "postgres"))


@each_victim
def test_an_import_resumes_and_never_shows_half_a_file(site, victim):
    corpus = f"import-{victim}"
    count = (
        "SELECT count(*), count(DISTINCT key) FROM annotation_segment "
        f"WHERE corpus_id = (SELECT id FROM annotation_corpus WHERE name = '{corpus}')"
    )
    with stalling(site, "annotation_segment", "NEW.key = 'b30'") as stalled:
        job = site.upload(corpus, {f"{name}.csv": table(50, prefix=name) for name in "abc"})
        stalled()
        assert site.sql(count) == [(50, 50)]
        crash(site, victim)
    assert site.finish(job)["state"] == "done"
    assert site.sql(count) == [(150, 150)]


@each_victim
def test_a_run_resumes_and_is_never_shown_half_written(site, victim, storm):
    with stalling(site, "annotation_candidatepage", "NEW.number = 210") as stalled:
        run = site.root.post("corpora/storm/runs", threshold=0)
        stalled()
        shown = site.root.get(f"runs/{run['id']}")
        assert (shown["state"], shown["candidate_count"]) == ("scoring", 0)
        assert site.root.send("GET", f"corpora/storm/tables/candidates?run={run['id']}")[0] >= 400
        crash(site, victim)
    assert site.finish(run["job"])["state"] == "done"
    pages = (
        "SELECT p.data FROM annotation_candidatepage p JOIN annotation_run r ON r.candidates_id = p.list_id "
        "WHERE r.id = {} ORDER BY p.number"
    )
    assert site.sql(pages.format(run["id"])) == site.sql(pages.format(storm))
    lists = "SELECT count(*) FROM annotation_candidatelist UNION SELECT count(*) FROM annotation_run"
    assert len(site.sql(lists)) == 1  # the killed attempt's list is gone


@each_victim
def test_a_download_is_whole_or_breaks_off_and_a_release_resumes(site, victim, storm, team, campaign):
    for client in team[:2]:
        [pair] = client.post(f"campaigns/{campaign}/claim", count=1)["pairs"]
        client.post(f"campaigns/{campaign}/judgments", pair=pair["id"], label=S, request_id=str(uuid.uuid4()))
    before = site.root.get("corpora/storm/releases")["results"]
    with stalling(site, "annotation_releasechunk", "NEW.file LIKE 'judgments%'") as stalled:
        job = site.root.post("corpora/storm/releases", campaign=campaign)["id"]
        stalled()
        assert site.root.get("corpora/storm/releases")["results"] == before
        with site.root.open("GET", f"corpora/storm/export?table=candidates&run={storm}") as download:
            crash(site, victim)
            try:
                assert download.read().count(b"\n") == CANDIDATES
            except (HTTPException, OSError):
                assert victim in ("web", "postgres")
    assert site.finish(job)["result"]["number"] == len(before) + 1


def test_a_killed_export_leaves_no_file_under_its_name(site, storm):
    folder = site.folder / "exports"
    folder.mkdir()
    command = site.command("export", "storm", "--table", "candidates", "-o", folder / "all.jsonl")
    with subprocess.Popen(command, env=site.environment) as export:
        until(lambda: any(path.is_file() and path.stat().st_size for path in folder.rglob("*")))
        export.kill()
    assert not (folder / "all.jsonl").exists() or (folder / "all.jsonl").read_text().count("\n") == CANDIDATES


@contextmanager
def full_disk(pid):
    """The system refuses this process's writes to files."""
    import resource

    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)


@pytest.mark.parametrize("site", ["embedded"], indirect=True)
def test_a_label_that_the_disk_refuses_is_not_acknowledged_and_can_be_resent(site, team, campaign):
    need(sys.platform == "linux", "Linux")
    [pair] = team[0].post(f"campaigns/{campaign}/claim", count=1)["pairs"]
    body = {"pair": pair["id"], "label": S, "request_id": str(uuid.uuid4())}
    with full_disk(site.parts["web"].child.pid):
        status, error = team[0].send("POST", f"campaigns/{campaign}/judgments", body)
    assert (status, error["code"]) == (503, "unavailable")
    assert [team[0].send("POST", f"campaigns/{campaign}/judgments", body)[0] for _ in "12"] == [201, 200]


@pytest.mark.parametrize("site", ["embedded"], indirect=True)
def test_commands_that_run_out_of_disk_say_so_and_leave_nothing(site, storm):
    def small_disk():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (2**17, 2**17))

    (site.folder / "more.csv").write_text(table(3000, prefix="more"))
    assert "database" in site.refusal("import", "storm", "more.csv", preexec_fn=small_disk)
    assert site.sql("SELECT count(*) FROM annotation_segment WHERE key LIKE 'more%'") == [(0,)]
    export = ("export", "storm", "--table", "candidates", "-o", "full.jsonl")
    assert "too large" in site.refusal(*export, preexec_fn=small_disk)
    assert list(site.folder.glob("*full.jsonl*")) == []


@pytest.mark.parametrize("site", ["production"], indirect=True)
def test_a_job_waits_visibly_for_a_worker_and_runs_once_however_often_it_is_delivered(site, storm):
    site.parts["worker"].kill()
    run = site.root.post("corpora/storm/runs", threshold=0.5)
    send = f"from annotation import tasks; tasks.send({run['job']}); tasks.send({run['job']})"
    site.run("shell", "--no-imports", "-c", send)
    assert site.parts["redis"].queued() >= 3
    site.sql("UPDATE annotation_worker SET seen = seen - interval '15 seconds'")
    assert "No worker is running" in site.root.get(f"jobs/{run['job']}")["warning"]
    site.parts["worker"].start()
    assert site.finish(run["job"])["state"] == "done"
    until(lambda: not site.parts["redis"].queued())
    assert site.sql(f"SELECT attempt FROM annotation_job WHERE id = {run['job']}") == [(1,)]


@pytest.mark.parametrize("site", ["production"], indirect=True)
def test_a_job_that_was_queued_while_redis_was_down_runs_when_it_is_back(site, storm):
    site.parts["redis"].kill()
    run = site.root.post("corpora/storm/runs", threshold=0.5)
    site.parts["redis"].start()
    assert site.finish(run["job"])["state"] == "done"


@pytest.mark.parametrize("site", ["production"], indirect=True)
def test_the_health_check_follows_the_database_down_and_up(site):
    site.parts["postgres"].kill()
    try:
        until(lambda: site.root.send("GET", "/healthz")[0] == 503)
    finally:
        site.parts["postgres"].start()
    assert site.root.get("/healthz")["database"] == "ok"
