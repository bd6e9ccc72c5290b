"""What every response needs: a content security policy, no caching, and refusals as pages."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from annotation import error_responses
from annotation.errors import Refused

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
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
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        refusal = error_responses.as_refusal(error)
        return error_responses.respond(request, refusal) if refusal else None
