"""A corpus's people and log, and the server's."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation import access
from annotation.access import Right
from annotation.models import AdminAction, Job, Role, User
from annotation.pages.base import corpus_page, number_in, user_of
from annotation.services.accounts import invitations, people
from annotation.services.db import paging
from annotation.services.jobs import workers

_ENTRIES = 50


def _entries(request: HttpRequest, actions: QuerySet[AdminAction]) -> dict[str, Any]:
    if before := number_in(request, "before"):
        actions = actions.filter(pk__lt=before)
    page = paging.first(actions.select_related("actor", "corpus").order_by("-pk"), _ENTRIES)
    return {"entries": page.rows, "before": page.next}


def members(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    waiting = invitations.usable().filter(corpus=corpus).order_by("pk")
    context = {"members": people.members(corpus).items(), "roles": Role.values, "invitations": waiting}
    return corpus_page(request, corpus, "accounts/members.html", "people", **context)


def log(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    return corpus_page(request, corpus, "accounts/log.html", "log", **_entries(request, corpus.actions.all()))


def server(request: HttpRequest) -> HttpResponse:
    access.server_admin(user_of(request))
    troubled = Job.objects.filter(state__in=[Job.State.FAILED, *Job.UNFINISHED]).defer("result")
    context = {
        "accounts": User.objects.order_by("username"),
        "workers": workers.alive(),
        "no_worker": workers.missing_message(),
        "jobs": troubled.select_related("corpus").order_by("-pk")[:20],
        **_entries(request, AdminAction.objects.all()),
    }
    return render(request, "server/server.html", context)
