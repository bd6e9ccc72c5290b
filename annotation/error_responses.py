"""Every error's response: `{code, message, details}` under /api/, and a page elsewhere."""

import logging
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from rest_framework import exceptions

from alignment_engine.errors import InputError
from annotation.errors import Forbidden, NotFound, Refused, Unavailable

logger = logging.getLogger(__name__)

_TITLES = {403: "Not allowed", 404: "Not found", 500: "Something broke", 503: "Not available"}


def as_refusal(error: Exception) -> Refused | None:
    """The refusal that an expected error stands for, or None for a bug."""
    if isinstance(error, Refused):
        return error
    if isinstance(error, InputError):
        return Refused(str(error))
    if isinstance(error, RequestDataTooBig):
        return Refused("The request is too large. Send long texts as files.", code="too_large")
    if isinstance(error, exceptions.ValidationError):
        return Refused(" ".join(_sentences(error.detail)), fields=error.detail)
    if isinstance(error, exceptions.APIException):
        refusal = Refused(str(error.detail), code=error.default_code)
        refusal.status = error.status_code
        return refusal
    if isinstance(error, OperationalError | InterfaceError):
        logger.error("The database failed: %s", error)
        return Unavailable("The database did not take the request, so nothing was stored. Try again.")
    if isinstance(error, OSError):
        logger.error("A file operation failed: %s", error)
        return Unavailable(f"The server's disk failed: {error.strerror or error}. Nothing was stored.")
    return None


def _sentences(detail: Any, field: str = "") -> list[str]:
    if isinstance(detail, dict):
        named = ((field if key == "non_field_errors" else str(key), value) for key, value in detail.items())
        return [sentence for name, value in named for sentence in _sentences(value, name)]
    if isinstance(detail, list):
        return [sentence for value in detail for sentence in _sentences(value, field)]
    return [f"{field}: {detail}" if field else str(detail)]


def respond(request: HttpRequest, refusal: Refused) -> HttpResponse:
    if refusal.status == 503 and not connection.in_atomic_block:
        connection.close()  # the next request connects afresh
    if not request.path.startswith("/api/v1/"):
        # Rendered without the request, because reading its user would need the database.
        context = {"title": _TITLES.get(refusal.status, "That did not work"), "message": str(refusal)}
        return HttpResponse(render_to_string("error.html", context), status=refusal.status)
    body = {"code": refusal.code, "message": str(refusal), "details": refusal.details}
    headers = {"WWW-Authenticate": "Token"} if refusal.status == 401 else {}
    return JsonResponse(body, status=refusal.status, headers=headers)


def response_for(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """The response to an expected error, or None for a bug."""
    refusal = as_refusal(error)
    return respond(request, refusal) if refusal else None


def api_failure(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    return response_for(context["request"], error)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request is malformed."
    if isinstance(exception, SuspiciousOperation) and "HTTP_HOST" in str(exception):
        message = "This server does not answer to that host name. Its admin can set GOLDALIGN_URL."
    return respond(request, Refused(message))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return respond(request, NotFound("There is nothing at this address."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return respond(request, Forbidden("The form has expired. Go back, reload the page and send it again."))


def server_error(request: HttpRequest) -> HttpResponse:
    refusal = Refused("The server met an error, which its log describes.", code="server_error")
    refusal.status = 500
    return respond(request, refusal)
