"""The export pages of a corpus and a campaign, and a release's page."""

from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse

from alignment_engine.writers.formats import DATASET_FORMATS
from alignment_engine.writers.tables import TABLE_FORMATS
from annotation import access
from annotation.access import Right
from annotation.downloads import download
from annotation.models import Campaign, Corpus, Job, Pair
from annotation.pages.base import campaign_page, corpus_page, number_in, user_of
from annotation.services.exports import exports, releases

_FORMATS = {"table_formats": TABLE_FORMATS, "dataset_formats": DATASET_FORMATS}
_MAX_CHANGES = 50


def _overview(corpus: Corpus, campaigns: list[Campaign]) -> dict[str, Any]:
    job = Job.objects.filter(subject=releases.subject(corpus)).order_by("pk").last()
    has_gold = {"tallies__status": Pair.Status.GOLD, "tallies__count__gt": 0}
    with_gold = corpus.campaigns.filter(pk__in=[campaign.pk for campaign in campaigns], **has_gold).distinct()
    return {
        **_FORMATS,
        "campaigns": campaigns,
        "releasable": list(with_gold.order_by("-pk")),
        "releases": [releases.summary(one) for one in releases.listed(corpus).filter(campaign__in=campaigns)],
        "job": job if job and job.state not in (Job.State.DONE, Job.State.CANCELLED) else None,
    }


def corpus_export(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    context = _overview(corpus, list(corpus.campaigns.order_by("-pk")))
    return corpus_page(request, corpus, "exports/export.html", "corpus-export", **context)


def campaign_export(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    context = _overview(campaign.corpus, [campaign])
    return campaign_page(request, campaign, "exports/export.html", "export", **context)


def release(request: HttpRequest, name: str, number: int) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    shown = releases.numbered(corpus, number)
    since = number_in(request, "since", number - 1)
    older = releases.numbered(corpus, since) if since else None
    diff = older and releases.diff(older, shown, _MAX_CHANGES, viewer=user_of(request))
    kinds = [("changed", "Relabelled"), ("added", "Added"), ("removed", "Removed")]
    context = {
        **_FORMATS,
        "release": releases.summary(shown),
        "others": releases.listed(corpus).exclude(number=number).values_list("number", flat=True),
        "diff": diff,
        "changes": [(title, diff["counts"][kind], diff[kind]) for kind, title in kinds] if diff else [],
    }
    return corpus_page(request, corpus, "exports/release.html", "corpus-export", **context)


def export_file(request: HttpRequest, name: str) -> StreamingHttpResponse:
    """The API's export, except that a refusal is a page."""
    user = user_of(request)
    options: dict[str, Any] = {
        key: request.GET[key] for key in ("table", "format", "campaign") if key in request.GET
    }
    options |= {flag: flag in request.GET for flag in ("standoff", "pseudonyms", "both_ways")}
    corpus = access.corpus(user, name, Right.RESEARCH)
    export = exports.prepare(
        corpus=corpus, release=number_in(request, "release") or None, actor=user, **options
    )
    return download(export.stream(), export.file_name, export.content_type)
