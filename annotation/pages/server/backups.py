"""The server's backup page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation import access
from annotation.pages.base import user_of


def backup(request: HttpRequest) -> HttpResponse:
    access.server_admin(user_of(request))
    return render(request, "server/backup.html")
