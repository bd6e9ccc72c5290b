"""What a campaign has found and missed, and replays of a gold file."""

from datetime import datetime

from django.http import HttpRequest, HttpResponse

from alignment_engine.candidates.scope import SCOPES
from annotation import access, charts
from annotation.access import Right
from annotation.errors import NotFound
from annotation.models import Job, Ranking
from annotation.pages.base import campaign_page, corpus_page, user_of
from annotation.services import task_types
from annotation.services.gold import pace
from annotation.services.ordering import adaptive, audits, estimates, recall, replays


def recall_page(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    task_types.of(campaign).require(task_types.Feature.ORDERING, NotFound)
    report = recall.report(campaign)
    drawing = audits.jobs_of(campaign).order_by("pk").last()
    ranked = adaptive.jobs_of(campaign).exclude(state__in=Job.UNFINISHED).order_by("pk").last()
    series = {"Found": report["curve"]}
    if estimate := report["estimate"]:
        total = estimate["found"] + estimate["missed"]
        series["All aligned pairs, estimated"] = [(0, total), (report["judgments"], total)]
    yields = [(spent, 100 * share) for spent, share in report["yields"]]
    context = {
        "report": report,
        "as_of": report["as_of"] and datetime.fromisoformat(report["as_of"]),
        "hours_per_hundred": 100 * (report["hours_per_find"] or 0),
        "found_chart": charts.lines(
            "Aligned pairs found against judgments spent", series, "Judgments", "Aligned pairs"
        ),
        "yield_chart": charts.lines(
            "Yield against judgments spent", {"Yield": yields}, "Judgments", "% aligned", y_max=10
        ),
        "audit": estimates.latest_status(campaign),
        "audits": [{**row, "drawn": datetime.fromisoformat(row["drawn"])} for row in report["audits"]],
        "job": drawing if drawing and drawing.state not in (Job.State.DONE, Job.State.CANCELLED) else None,
        "size": audits.DEFAULT_SIZE,
        "largest": audits.MAX_SIZE,
        "enough": estimates.MIN_JUDGED,
        "audit_hours": pace.of(campaign=campaign).hours(audits.DEFAULT_SIZE * pace.labels_per_pair(campaign)),
        "ranking": Ranking.objects.filter(campaign=campaign).first(),
        "ranking_error": ranked.error if ranked else "",
    }
    return campaign_page(request, campaign, "ordering/recall.html", "recall", **context)


def replays_page(request: HttpRequest, name: str) -> HttpResponse:
    from alignment_engine.ranking.replay import RECALLS

    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    shown = [
        {
            "name": replay.name,
            "options": replay.options,
            "result": replay.result,
            "job": replays.job_of(replay),
            "rows": [
                (order, [counts[str(level)] for level in RECALLS])
                for order, counts in sorted((replay.result or {}).get("judgments", {}).items())
            ],
        }
        for replay in corpus.replays.defer("segments", "gold").order_by("-pk")[:10]
    ]
    context = {"replays": shown, "scopes": SCOPES, "recalls": RECALLS}
    return corpus_page(request, corpus, "ordering/replays.html", "methods", **context)
