"""A corpus's people, and its log of what admins did."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.models import AdminAction, Role
from annotation.pages.base import corpus_page, number_in, user_of
from annotation.services.accounts import invitations, people
from annotation.services.db import paging

_LOG_PAGE_SIZE = 50
_TEAM_SIZE = 5  # how many may use the link that ends a set-up, unless the admin says otherwise
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")


def log_page(request: HttpRequest, actions: QuerySet[AdminAction]) -> dict[str, Any]:
    """One page of the log, newest first."""
    if before := number_in(request, "before"):
        actions = actions.filter(pk__lt=before)
    page = paging.first(actions.select_related("actor", "corpus").order_by("-pk"), _LOG_PAGE_SIZE)
    return {"entries": page.rows, "before": page.next}


def members(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    waiting = invitations.usable().filter(corpus=corpus).order_by("pk")
    context: dict[str, Any] = {
        "members": people.members(corpus).items(),
        "roles": Role.values,
        "invitations": waiting,
        "is_local": urlsplit(settings.PUBLIC_URL or request.build_absolute_uri()).hostname in _LOCAL_HOSTS,
    }
    if opened := corpus.campaigns.filter(name=request.GET.get("campaign", "")).first():
        context |= {"opened": opened, "uses": max(_TEAM_SIZE, opened.overlap)}
        return corpus_page(request, corpus, "accounts/invite.html", "people", **context)
    return corpus_page(request, corpus, "accounts/members.html", "people", **context)


def log(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    return corpus_page(request, corpus, "accounts/log.html", "log", **log_page(request, corpus.actions.all()))
