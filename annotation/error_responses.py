"""Every error's response: `{code, message, details}` under /api/, and a page elsewhere."""

import logging
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation, TooManyFieldsSent, TooManyFilesSent
from django.db import InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from rest_framework import exceptions

from alignment_engine.errors import InputError
from annotation.errors import Forbidden, NotFound, Refused, Unavailable

logger = logging.getLogger(__name__)

_BUG = "The server met an error, which its log describes."
_TITLES = {403: "Not allowed", 404: "Not found", 500: "Something broke", 503: "Not available"}


def as_refusal(error: Exception) -> Refused | None:
    """The refusal that an expected error stands for, or None for a bug."""
    if isinstance(error, Refused):
        return error
    if isinstance(error, InputError):
        return Refused(str(error))
    if isinstance(error, RequestDataTooBig):
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        message = f"The request holds more than {limit // 2**20} MiB of text. Send long texts as files."
        return Refused(message, code="too_large", limit=limit)
    if isinstance(error, TooManyFilesSent):
        return _too_many("files", settings.DATA_UPLOAD_MAX_NUMBER_FILES)
    if isinstance(error, TooManyFieldsSent):
        return _too_many("fields", settings.DATA_UPLOAD_MAX_NUMBER_FIELDS)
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


def _too_many(what: str, limit: int) -> Refused:
    message = f"The request has more than {limit:,} {what}. Send them in several requests."
    return Refused(message, code="too_large", limit=limit)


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
    return _response(request.path, refusal)


def body_of(refusal: Refused) -> dict[str, Any]:
    return {"code": refusal.code, "message": str(refusal), "details": refusal.details}


def _response(path: str, refusal: Refused) -> HttpResponse:
    if not path.startswith("/api/v1/"):
        # Rendered without the request, because reading its user would need the database.
        context = {"title": _TITLES.get(refusal.status, "That did not work"), "message": str(refusal)}
        return HttpResponse(render_to_string("error.html", context), status=refusal.status)
    headers = {"WWW-Authenticate": "Token"} if refusal.status == 401 else {}
    return JsonResponse(body_of(refusal), status=refusal.status, headers=headers)


def response_for(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """The response to an expected error, or None for a bug."""
    refusal = as_refusal(error)
    return respond(request, refusal) if refusal else None


def api_failure(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    return response_for(context["request"], error)


def refused_by_server(path: str, status: int, cause: str) -> HttpResponse:
    """The response to a request that never reaches Django."""
    if status == 413:
        limit = settings.MAX_BODY_BYTES
        message = (
            f"The upload is larger than {limit / 2**30:g} GiB, the most that one request may hold. Send "
            "less at a time, or run `goldalign import` or `goldalign restore` on the server."
        )
        refusal = Refused(message, code="too_large", limit=limit)
    elif status == 500:
        refusal = Refused(_BUG, code="server_error")
    else:
        refusal = Refused(f"The request is malformed: {cause}.")
    refusal.status = status
    return _response(path, refusal)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if response := response_for(request, exception):
        return response
    message = "The request is malformed."
    if isinstance(exception, SuspiciousOperation) and "HTTP_HOST" in str(exception):
        message = "This server does not answer to that host name. Its admin can set GOLDALIGN_URL."
    return respond(request, Refused(message))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return respond(request, NotFound("There is nothing at this address."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return respond(request, Forbidden("The form has expired. Go back, reload the page and send it again."))


def server_error(request: HttpRequest) -> HttpResponse:
    refusal = Refused(_BUG, code="server_error")
    refusal.status = 500
    return respond(request, refusal)
