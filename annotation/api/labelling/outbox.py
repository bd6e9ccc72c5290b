"""The server's half of the browser's outbox."""

from typing import Any

from rest_framework import exceptions
from rest_framework.request import Request

from annotation.api.base import Endpoint


class OutboxEndpoint(Endpoint):
    """Refuses a page that was opened under another login, or its waiting labels would change author."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        account = request.headers.get("X-Goldalign-Account")
        if account is not None and account.partition("-")[0] != str(self.user.pk):
            raise exceptions.NotAuthenticated("Someone else has logged in on this browser. Log in again.")
