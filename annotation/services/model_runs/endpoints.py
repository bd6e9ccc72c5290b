"""The addresses that texts may be sent to. Only a server admin, or the command line, names one."""

import re
from urllib.parse import urlsplit

from django.db import IntegrityError, transaction

from annotation.errors import Conflict, NotFound, Refused
from annotation.models import ChatEndpoint, User
from annotation.services import actions
from annotation.services.names import checked_name

DEFAULT_KEY_VARIABLE = "GOLDALIGN_MODEL_KEY"
# Any other variable could be one of the server's own secrets.
_KEY_VARIABLE = re.compile(rf"{DEFAULT_KEY_VARIABLE}(_[A-Z0-9_]{{1,60}})?|[A-Z][A-Z0-9_]{{0,60}}_API_KEY")


def unsaved(url: str, key_variable: str = DEFAULT_KEY_VARIABLE) -> ChatEndpoint:
    """No refusal repeats its input, which may be a key in the wrong place."""
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not url.isprintable() or " " in url.strip():
        raise Refused("The endpoint must be a base address, such as http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise Refused(
            f"The address is stored, so it takes no login or query. Put a key in {DEFAULT_KEY_VARIABLE}."
        )
    if not _KEY_VARIABLE.fullmatch(key_variable):
        raise Refused(
            f"Give the name of an environment variable, not the key: {DEFAULT_KEY_VARIABLE}, "
            f"{DEFAULT_KEY_VARIABLE}_NAME or NAME_API_KEY."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
    return ChatEndpoint(url=f"{parts.scheme}://{parts.netloc}{path}", key_variable=key_variable)


def add(*, name: str, url: str, key_variable: str, actor: User | None) -> ChatEndpoint:
    endpoint = unsaved(url, key_variable)
    endpoint.name = checked_name(name, "endpoint")
    try:
        with transaction.atomic():
            endpoint.save()
            actions.record(actor, None, f"Added the endpoint {endpoint.name} at {endpoint.url}")
    except IntegrityError:
        raise Conflict(f"An endpoint named {endpoint.name!r} exists already.") from None
    return endpoint


def named(name: str) -> ChatEndpoint:
    if (found := ChatEndpoint.objects.filter(name=name).first()) is None:
        raise NotFound("There is no endpoint of that name. A server admin adds them on the Server page.")
    return found


@transaction.atomic
def remove(*, name: str, actor: User | None) -> None:
    """A job that uses it stops before its next pair."""
    named(name).delete()
    actions.record(actor, None, f"Removed the endpoint {name}")
