"""Read request bodies, and refuse what no database could store."""

import json
from collections.abc import Iterable, Mapping
from typing import IO, Any

from rest_framework import negotiation, parsers, renderers
from rest_framework.exceptions import ParseError
from rest_framework.request import Request

_TOO_DEEP = "The JSON is nested too deeply."


class StrictJSONParser(parsers.JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return self.check(super().parse(stream, media_type, parser_context))
        except RecursionError:
            raise ParseError(_TOO_DEEP) from None

    def check(self, data: Any) -> dict[str, Any]:
        return checked_body(data)


class BatchParser(StrictJSONParser):
    """Leaves the items of a batch to `checked_body`, so that a bad one costs no other."""

    def check(self, data: Any) -> dict[str, Any]:
        return data if isinstance(data, dict) else checked_body(data)


def checked_body(data: Any) -> dict[str, Any]:
    try:
        _check(data)
    except RecursionError:
        raise ParseError(_TOO_DEEP) from None
    if not isinstance(data, dict):
        raise ParseError(f"The body must be a JSON object, not {json.dumps(data)[:40]}.")
    return data


def _check(value: Any) -> None:
    if isinstance(value, str):
        if "\0" in value or value != value.encode(errors="replace").decode():
            raise ParseError("A text holds a NUL character or half of a surrogate pair. Remove it.")
    elif isinstance(value, float) and abs(value) == float("inf"):
        raise ParseError("A number is too large.")
    elif isinstance(value, dict):
        _check([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            _check(item)


class IgnoreAccept(negotiation.DefaultContentNegotiation):
    """A route has one representation, and `?format=` belongs to exports."""

    def select_renderer(
        self, request: Request, renderers: Iterable[renderers.BaseRenderer], format_suffix: str | None = None
    ) -> tuple[renderers.BaseRenderer, str]:
        first = next(iter(renderers))
        return first, first.media_type
