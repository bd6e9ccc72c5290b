"""The server's half of the browser's outbox."""

from typing import Any

from rest_framework import exceptions
from rest_framework.request import Request

from annotation.api.base import Endpoint
from annotation.errors import Refused


class OutboxEndpoint(Endpoint):
    """Refuses a page that was opened under another login, or its waiting labels would change author."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        account = request.headers.get("X-Goldalign-Account")
        if account is not None and account.partition("-")[0] != str(self.user.pk):
            raise exceptions.NotAuthenticated("Someone else has logged in on this browser. Log in again.")

    @property
    def waited(self) -> float:
        """The seconds since the key was pressed. A header, so that a resend has the same body."""
        try:
            return max(0.0, float(self.request.headers.get("X-Goldalign-Waited", 0)))
        except ValueError:
            raise Refused("The header X-Goldalign-Waited must be a number of seconds.") from None
