"""The export pages of a corpus and a campaign, and a release's page."""

from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse

from alignment_engine.writers.formats import DATASET_FORMATS
from alignment_engine.writers.huggingface import lack_of_parquet
from alignment_engine.writers.tables import TABLE_FORMATS
from annotation import access
from annotation.access import Right
from annotation.downloads import download
from annotation.models import Campaign, Corpus, Job, Release
from annotation.pages.base import campaign_page, corpus_page, number_in, user_of
from annotation.services import task_types
from annotation.services.exports import exports, offers, release_diff, releases
from annotation.services.gold import tallies

_MAX_CHANGES = 50
_CHANGE_TITLES = {"changed": "Relabelled", "added": "Added", "removed": "Removed"}


def _downloads(corpus: Corpus, campaign: Campaign | None, frozen: Release | None = None) -> dict[str, Any]:
    formats = offers.dataset_formats(campaign, frozen) if campaign else []
    return {
        "exported": campaign,
        "noun": task_types.of(campaign).noun if campaign else "pair",
        "tables": offers.tables(corpus, campaign, frozen),
        "table_formats": TABLE_FORMATS,
        "dataset_formats": {name: DATASET_FORMATS[name] for name in formats},
        "lack_of_parquet": lack_of_parquet() if "huggingface" in formats else "",
    }


def _releases(corpus: Corpus, campaigns: list[Campaign]) -> dict[str, Any]:
    job = Job.objects.filter(subject=releases.subject(corpus)).order_by("pk").last()
    return {
        "releasable": [campaign for campaign in campaigns if tallies.gold(campaign)],
        "releases": [releases.summary(one) for one in releases.listed(corpus).filter(campaign__in=campaigns)],
        "job": job if job and job.state not in (Job.State.DONE, Job.State.CANCELLED) else None,
    }


def corpus_export(request: HttpRequest, name: str) -> HttpResponse:
    """The downloads are of one campaign at a time, since what can be exported depends on it."""
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    campaigns = list(corpus.campaigns.order_by("-pk"))
    context = _releases(corpus, campaigns)
    asked = [campaign for campaign in campaigns if campaign.name == request.GET.get("campaign")]
    shown = next(iter(asked or context["releasable"] or campaigns), None)
    context |= _downloads(corpus, shown)
    return corpus_page(
        request, corpus, "exports/export.html", "corpus-export", campaigns=campaigns, **context
    )


def campaign_export(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    context = _releases(campaign.corpus, [campaign]) | _downloads(campaign.corpus, campaign)
    return campaign_page(request, campaign, "exports/export.html", "export", **context)


def release(request: HttpRequest, name: str, number: int) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.RESEARCH)
    shown = releases.numbered(corpus, number)
    since = number_in(request, "since")
    older = releases.numbered(corpus, since) if since else releases.previous(shown)
    context = {
        **_downloads(corpus, shown.campaign, shown),
        "release": releases.summary(shown),
        "gap": releases.known_gap(shown),
        "others": releases.listed(corpus).exclude(number=number),
    }
    if older:
        diff = release_diff.diff(older, shown, _MAX_CHANGES, viewer=user_of(request))
        changes = [
            (title, diff["counts"][kind], [_readable(row, older, shown) for row in diff[kind]])
            for kind, title in _CHANGE_TITLES.items()
        ]
        context |= {"diff": diff, "changes": changes}
    return corpus_page(request, corpus, "exports/release.html", "corpus-export", **context)


def _readable(change: dict[str, Any], old: Release, new: Release) -> dict[str, Any]:
    """Add the lines that show each of a change's two answers."""
    answers = [
        [] if answer is None else task_types.of(release.campaign).answer_lines(answer)
        for release, answer in ((old, change["before"]), (new, change["after"]))
    ]
    return {**change, "answers": answers}


def export_file(request: HttpRequest, name: str) -> StreamingHttpResponse:
    """The API's export, except that a refusal is a page."""
    user = user_of(request)
    options: dict[str, Any] = {
        key: request.GET[key]
        for key in ("table", "format", "campaign", "creator", "url")
        if key in request.GET
    }
    options |= {flag: flag in request.GET for flag in ("standoff", "pseudonyms", "both_ways")}
    corpus = access.corpus(user, name, Right.RESEARCH)
    export = exports.prepare(
        corpus=corpus, release=number_in(request, "release") or None, actor=user, **options
    )
    return download(export.stream(), export.file_name, export.content_type)
