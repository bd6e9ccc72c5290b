"""The server's own pages: accounts and jobs, backups, and the API reference."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation import access
from annotation.models import AdminAction, ChatEndpoint, Job, User
from annotation.pages.accounts.people import log_page
from annotation.pages.base import user_of
from annotation.services.jobs import workers


def server(request: HttpRequest) -> HttpResponse:
    access.server_admin(user_of(request))
    not_done = Job.objects.filter(state__in=[Job.State.FAILED, *Job.UNFINISHED]).defer("result")
    context = {
        "accounts": User.objects.filter(is_crowd=False).order_by("username"),
        "endpoints": ChatEndpoint.objects.order_by("name"),
        "workers": workers.alive(),
        "no_worker": workers.missing_message(),
        "jobs": not_done.select_related("corpus").order_by("-pk")[:20],
        **log_page(request, AdminAction.objects.all()),
    }
    return render(request, "server/server.html", context)


def backup(request: HttpRequest) -> HttpResponse:
    access.server_admin(user_of(request))
    return render(request, "server/backup.html")


def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "server/api_docs.html")
