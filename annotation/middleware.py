"""What every request needs: a login, a content security policy, no caching, and refusals as pages."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse

from annotation import access, error_responses
from annotation.errors import Forbidden, Refused

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "media-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Guard:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # PostgreSQL cannot even look up a text that holds NUL.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            response = error_responses.respond(
                request, Refused("The address holds a NUL character. Remove it.")
            )
        else:
            response = self.get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return error_responses.response_for(request, error)


class LoginRequired(LoginRequiredMiddleware):
    """Guards the pages. The API's views are exempt, since they check tokens and logins themselves.

    It also keeps a member of a crowd, who can have no token, to the routes of their work.
    """

    def process_view(self, request: HttpRequest, *view: Any) -> Any:
        try:
            route = request.resolver_match.view_name if request.resolver_match else ""
            if route not in access.CROWD_ROUTES and getattr(request.user, "is_crowd", False):
                return error_responses.respond(request, Forbidden(access.NOT_FOR_CROWDS))
            return super().process_view(request, *view)
        except (OperationalError, InterfaceError) as error:
            # Finding the user needs the database, and Django passes only a view's own errors to `Guard`.
            return error_responses.response_for(request, error)
