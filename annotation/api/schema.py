"""The OpenAPI description."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from drf_spectacular.authentication import SessionScheme, TokenScheme
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class Error(serializers.Serializer):
    code = serializers.CharField()
    message = serializers.CharField()
    details = serializers.DictField()


class Token(TokenScheme):
    target_class = "annotation.api.authentication.TokenAuthentication"


class Login(SessionScheme):
    target_class = "annotation.api.authentication.LoginAuthentication"


class Schema(AutoSchema):
    """Names each operation after its view, groups them by module, and adds the one error shape."""

    def get_operation_id(self) -> str:
        return f"{self.method.lower()}{type(self.view).__name__.removesuffix('View')}"

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]

    def get_request_serializer(self) -> Any:
        return None  # a view that takes a body says so with `extend_schema`

    def get_response_serializers(self) -> Any:
        return {204: None}  # and so does one that returns a body

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        refusal = {**self._get_response_for_code(Error, "4XX"), "description": "Refused. Nothing was stored."}
        return {**super()._get_response_bodies(direction), "4XX": refusal}


@login_not_required
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(SchemaGenerator().get_schema(public=True))
