"""The API reference, drawn by a bundled Swagger UI."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path


@login_required
def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "server/api_docs.html")


urlpatterns = [path("api/docs", api_docs, name="api-docs")]
