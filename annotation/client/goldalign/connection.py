"""Requests to the API: the token, retries, and refusals as exceptions."""

import time
from typing import Any

import requests
from urllib3.exceptions import ConnectTimeoutError

_PASSING_STATUSES = (429, 502, 503, 504)
_FIRST_PAUSE, _MAX_PAUSE = 0.2, 5  # seconds


class Error(Exception):
    """A refusal or a failed job, in the server's own words. `status` is 0 unless it came as an HTTP error."""

    def __init__(self, message: str, code: str = "", status: int = 0, details: Any = None) -> None:
        super().__init__(message)
        self.message, self.code, self.status = message, code, status
        self.details: dict[str, Any] = details or {}
        self.was_repeated = False  # an earlier try may have been carried out


class Unreachable(Error):
    """No answer came from goldalign."""


class Connection:
    def __init__(self, url: str, token: str, retry_seconds: float, timeout: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise Error(f"The address {url!r} must start with http:// or https://.", "invalid")
        self.url = url.rstrip("/").removesuffix("/api/v1")
        self._token, self._retry_seconds, self._timeout = token.strip(), retry_seconds, timeout
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise Error("That is no token. Make one on your Account page.", "invalid")
        self._session = requests.Session()
        self._session.auth = self._authorise  # a mere header would lose to an entry in ~/.netrc

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Token {self._token}"
        return request

    def send(
        self, method: str, path: str, *, is_repeatable: bool, retry_seconds: float | None = None, **parts: Any
    ) -> requests.Response:
        """The whole answer. Unless it `is_repeatable`, a request goes again only if it never left."""
        patience = self._retry_seconds if retry_seconds is None else retry_seconds
        deadline, pause, may_have_arrived = None, _FIRST_PAUSE, False
        while True:
            try:
                response = self._session.request(
                    method, f"{self.url}/api/v1/{path}", timeout=self._timeout, allow_redirects=False, **parts
                )
            except requests.exceptions.SSLError as cause:
                raise Unreachable(f"{self.url} failed the TLS check: {cause}", "unreachable") from cause
            except requests.exceptions.InvalidJSONError as cause:
                raise Error(f"An option cannot be sent: {cause}", "invalid") from cause
            except requests.RequestException as cause:
                was_sent, is_passing = not _is_connect_failure(cause), True
                error: Error = Unreachable(f"{self.url} did not answer: {cause}.", "unreachable")
            else:
                if response.status_code < 300:
                    return response
                was_sent, is_passing = True, response.status_code in _PASSING_STATUSES
                error = self._refusal(response)
            error.was_repeated = may_have_arrived
            deadline = deadline or time.monotonic() + patience
            if was_sent and not is_repeatable and isinstance(error, Unreachable) and is_passing:
                advice = "It may have been carried out, so it was not sent again. Check before you repeat it."
                raise Unreachable(f"{error} {advice}", "unknown_outcome", error.status)
            if not is_passing or (was_sent and not is_repeatable) or time.monotonic() + pause > deadline:
                raise error
            time.sleep(pause)
            pause, may_have_arrived = min(2 * pause, _MAX_PAUSE), may_have_arrived or was_sent

    def _refusal(self, response: requests.Response) -> Error:
        status = response.status_code
        try:
            body = response.json()
            return Error(body["message"], body["code"], status, body["details"])
        except (ValueError, KeyError, TypeError):
            moved = response.headers.get("Location")
            advice = f"It points to {moved}." if moved else "Check that goldalign runs at this address."
            return Unreachable(
                f"{self.url} answered {status} {response.reason}. {advice}", "unreachable", status
            )


def _is_connect_failure(error: requests.RequestException) -> bool:
    # urllib3 counts a refused connection and an unknown host as kinds of this error.
    return isinstance(getattr(next(iter(error.args), None), "reason", None), ConnectTimeoutError)
