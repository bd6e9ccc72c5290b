"""Why a service refuses. `error_responses` makes a response of each, and a command an exit message."""

from typing import Any


class Refused(Exception):
    """The message says what was wrong, where, and what to do, in words that suit the browser too.

    The detail `option` names an option that would help. A command adds its flag to the message.
    """

    status = 400
    code = "invalid"

    def __init__(self, message: str, *, code: str | None = None, **details: Any) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.details = details


class Forbidden(Refused):
    status = 403
    code = "forbidden"


class NotFound(Refused):
    status = 404
    code = "not_found"


class Conflict(Refused):
    status = 409
    code = "conflict"


class Throttled(Refused):
    status = 429
    code = "throttled"


class Unavailable(Refused):
    status = 503
    code = "unavailable"
