"""The server's backup page."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotation import access
from annotation.pages.base import user_of


@login_required
def backup(request: HttpRequest) -> HttpResponse:
    access.server_admin(user_of(request))
    return render(request, "server/backup.html")


urlpatterns = [path("server/backup", backup, name="backup")]
