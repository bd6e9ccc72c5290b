"""The API reference, drawn by a bundled Swagger UI."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def api_docs(request: HttpRequest) -> HttpResponse:
    return render(request, "server/api_docs.html")
