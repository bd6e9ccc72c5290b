import json
from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotation.models import Job, Pair
from annotation.services.campaigns import campaigns
from annotation.services.ordering import audits, estimates, recall
from tests.cast import S, X, make_run, run_jobs

SEGMENTS = b"segment_id,document,text\na,1,red fox runs\nb,2,a red fox ran\nc,2,blue sea\nd,1,green hill\n"
GOLD = b"segment_a,segment_b\na,b\n"


@pytest.fixture
def single(corpus):
    return campaigns.create(corpus=corpus, name="single", run=make_run(corpus, threshold=0.1), overlap=1)


def draw(admin, size):
    assert admin.post("campaigns/single/audits", size=size, seed=1).status_code == 202
    run_jobs()


def command(*arguments):
    out = StringIO()
    call_command(*arguments, stdout=out, stderr=StringIO())
    return out.getvalue()


def test_an_audit_of_everything_left_gives_the_exact_recall(single, admin, ann):
    ann.label(single, S, S, S, X)
    draw(admin, 600)
    assert estimates.best(single) is None
    ann.label(single, S, *[X] * 35)
    found = admin.get("campaigns/single/recall").json()
    estimate = found["estimate"]
    assert (estimate["recall"], estimate["low"], estimate["high"]) == (0.75, 0.75, 0.75)
    assert (estimate["missed"], estimate["found_since"], estimate["left"]) == (1, 1, 0)
    assert found["curve"][0] == [0, 0] and found["curve"][-1] == [40, 4]
    assert "75%" in admin.page("/campaigns/single/recall").text
    assert json.loads(command("audit", "single", "--json"))["estimate"] == estimate
    assert "Recall before the audit: 75%" in command("audit", "single")


def test_the_report_quotes_the_audit_and_what_was_found_since(single, admin, ann, tmp_path, monkeypatch):
    def report(name):
        command("export", single.corpus.name, "--format", "report", "-o", tmp_path / name)
        return (tmp_path / name / "report.html").read_text(encoding="utf-8")

    monkeypatch.setattr(estimates, "MIN_JUDGED", 2)
    ann.label(single, S, S, S, X)
    draw(admin, 600)
    ann.label(single, S, *[X] * 9)
    assert "provisional" in report("early")
    ann.label(single, *[X] * 26)
    text = report("late")
    assert "Estimated recall is 75%" in text and "provisional" not in text
    assert "3 before the draw and 1 since" in text and "still missing: 0 (0 to 0)" in text


def test_a_label_corrected_after_the_draw_moves_the_estimate(single, admin, ann):
    first, _ = ann.label(single, S, S)
    draw(admin, 600)
    ann.label(single, S, *[X] * 37)
    ann.judge(single, first, X)
    assert estimates.best(single)["recall"] == 0.5


def test_each_pair_keeps_its_selection_probability(single, admin, ann):
    judged = {frozenset((p["left"]["segment_id"], p["right"]["segment_id"])) for p in ann.label(single, S, S)}
    draw(admin, 12)
    (audit,) = admin.get("campaigns/single/audits").json()["results"]
    drawn = admin.get(f"campaigns/single/audits/{audit['audit']}/pairs").json()["results"]
    assert sum(1 / pair["probability"] for pair in drawn) == pytest.approx(38)
    assert judged.isdisjoint(frozenset((pair["segment_a"], pair["segment_b"])) for pair in drawn)


def test_audit_pairs_look_like_other_work_and_have_bands(single, admin, ann):
    draw(admin, 12)
    pairs = ann.claim(single, 6)
    assert {pair.origin for pair in Pair.objects.all()} == {"audit", "band"}
    assert len({tuple(pair) for pair in pairs}) == 1
    assert not Pair.objects.filter(band=None).exists()


def test_one_audit_runs_at_a_time_and_can_be_stopped(single, admin):
    draw(admin, 12)
    assert admin.post("campaigns/single/audits").status_code == 409
    assert "Stop the audit" in admin.page("/campaigns/single/recall").text
    assert admin.post("campaigns/single/audits/stop").status_code == 204
    assert "5 in the queue" in command("audit", "single", "--draw", "5")


def test_a_stopped_audit_gives_the_estimate_that_its_dialog_promises(single, admin, ann):
    draw(admin, 30)
    assert "it gives no estimate" in admin.page("/campaigns/single/recall").text
    ann.label(single, S, S, X, X, X, X)
    assert "it gives only a rough estimate" in admin.page("/campaigns/single/recall").text
    assert "appears once 50" in command("audit", "single")
    admin.post("campaigns/single/audits/stop")
    estimate = admin.get("campaigns/single/recall").json()["estimate"]
    assert (estimate["judged"], estimate["is_stopped"], estimate["is_complete"]) == (3, True, True)
    assert "It is rough" in admin.page("/campaigns/single/recall").text


def test_every_audit_stays_visible_and_the_one_with_most_labels_is_quoted(single, admin, ann, tmp_path):
    ann.label(single, S, S)
    for size in (8, 1):
        draw(admin, size)
        ann.label(single, *[X] * 2 * size)
    draw(admin, 5)
    admin.post("campaigns/single/audits/stop")
    listed = admin.get("campaigns/single/audits").json()["results"]
    assert [(audit["judged"], audit["is_quoted"]) for audit in listed] == [(8, True), (1, False), (0, False)]
    assert [audit["reason"] for audit in listed] == [None, None, "None of its pairs has a label."]
    for figures in (
        admin.get("campaigns/single/recall").json(),
        json.loads(command("audit", "single", "--json")),
    ):
        assert (figures["estimate"], figures["audits"]) == (listed[0]["estimate"], listed)
    for text in (admin.page("/campaigns/single/recall").text, command("audit", "single")):
        assert "None of its pairs has a label." in text
    command("export", single.corpus.name, "--format", "report", "-o", tmp_path / "report")
    report = (tmp_path / "report/report.html").read_text(encoding="utf-8")
    assert "8 were judged" in report and "It is rough" in report


def test_a_small_audit_of_everything_left_beats_a_larger_sample(single, admin, ann):
    for size in (25, 600):
        draw(admin, size)
        for pair in ann.claim(single, 40):
            ann.judge(single, pair, X)
    sample, rest = estimates.of_all(single)
    assert sample["judged"] > rest["judged"] == rest["population"]
    assert (rest["is_quoted"], rest["estimate"]["caution"]) == (True, "")


def test_a_skipped_pair_holds_up_no_audit_and_counts_once_someone_labels_it(single, admin, ann, bob):
    ann.label(single, S, S)
    draw(admin, 600)
    (skipped,) = ann.claim(single)
    ann.judge(single, skipped, action="skip")
    ann.label(single, *[X] * 37)
    estimate = estimates.best(single)
    assert (estimate["is_complete"], estimate["judged"], estimate["left_out"]) == (True, 37, 1)
    assert "under way" not in admin.page("/campaigns/single/recall").text.lower()
    bob.label(single, S)
    estimate = estimates.best(single)
    assert (estimate["recall"], estimate["left_out"]) == (2 / 3, 0)


def test_an_audit_with_nothing_left_to_draw_says_so(campaign, ann):
    ann.claim(campaign, 40)
    with pytest.raises(CommandError, match="nothing to audit"):
        command("audit", "pilot", "--draw")


def test_only_admins_draw_and_annotators_see_nothing(single, admin, ann, researcher, outsider):
    assert researcher.post("campaigns/single/audits").status_code == 403
    assert admin.post("campaigns/single/audits", size=0).status_code == 400
    assert researcher.page("/campaigns/single/recall").status_code == 200
    for path in ("recall", "audits", "audits/1/pairs"):
        assert ann.get(f"campaigns/single/{path}").status_code == 403
        assert outsider.get(f"campaigns/single/{path}").status_code == 404
    assert not audits.jobs_of(single).exists()


def test_a_large_campaign_is_counted_by_a_job(single, ann, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(recall, "_MAX_PAIRS_ON_REQUEST", 1)
    ann.label(single, S, X)
    single.refresh_from_db()
    assert not recall.report(single)["is_current"]
    run_jobs()
    with django_assert_num_queries(4):
        report = recall.report(single)
    assert (report["is_current"], report["found"], report["recent_yield"]) == (True, 1, 0.5)


def test_replay_needs_no_database(tmp_path):
    (tmp_path / "segments.csv").write_bytes(SEGMENTS)
    with pytest.raises(CommandError, match=r"has no gold\.csv"):
        command("replay", str(tmp_path))
    (tmp_path / "gold.csv").write_bytes(GOLD)
    result = json.loads(command("replay", str(tmp_path), "--json", "--error-rate", "0.1"))
    assert (result["pairs"], result["judgments"]["adaptive"]["95"], result["judgments"]["bands"]["95"]) == (
        4,
        1,
        1,
    )
    assert "adaptive" not in command("replay", str(tmp_path), "--order", "bands")


@pytest.mark.parametrize(("gold", "error"), [(GOLD, ""), (GOLD + b"a,z\n", "gold.csv, line 3")])
def test_an_uploaded_replay_gives_its_table_or_the_line_at_fault(researcher, gold, error):
    files = {"segments": SimpleUploadedFile("s.csv", SEGMENTS), "gold": SimpleUploadedFile("g.csv", gold)}
    started = researcher.client.post("/api/v1/corpora/storm/replays", files)
    assert started.status_code == 202, started.content
    run_jobs()
    assert Job.objects.get(pk=started.json()["job"]).error.partition(":")[0] == error
    assert ("95% recall" in researcher.page("/corpora/storm/replays").text) == (not error)
