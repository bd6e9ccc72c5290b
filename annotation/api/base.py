"""What every endpoint shares."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar, cast

from django.db.models import Model, QuerySet
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.models import User

LARGEST_ID = 2**63 - 1
M = TypeVar("M", bound=Model)


class Endpoint(APIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def body(self, shape: type[serializers.Serializer], *, partial: bool = False) -> dict[str, Any]:
        """The validated body. An unknown key is refused, or a misspelt option would pass as a default."""
        data = cast(Mapping[str, Any], self.request.data)
        checker = _checker(shape, partial)
        if unknown := set(data) - set(checker.fields):
            known = ", ".join(checker.fields) or "none"
            raise serializers.ValidationError(
                {min(unknown): [f"There is no such field. The fields are: {known}."]}
            )
        return checker.run_validation(data)

    def query(self, shape: type[serializers.Serializer]) -> dict[str, Any]:
        return _checker(shape, False).run_validation(self.request.query_params.dict())

    def page(self, rows: QuerySet[Any], shape: type[serializers.Serializer]) -> Response:
        return Response(page_of(rows, self.query(PageQuery), lambda found: shape(found, many=True).data))


@cache
def _checker(shape: type[serializers.Serializer], partial: bool) -> serializers.Serializer:
    """Building a serializer's fields costs more than a query, and `run_validation` keeps no state."""
    return shape(partial=partial)


class PageQuery(serializers.Serializer):
    after = serializers.IntegerField(
        min_value=0, max_value=LARGEST_ID, default=0, help_text="The last `next`."
    )
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


def page_of(rows: QuerySet[M], query: Mapping[str, Any], show: Callable[[list[M]], Any]) -> dict[str, Any]:
    """Page by row id: each row comes once while others are added, and every page is equally quick."""
    found = list(rows.filter(pk__gt=query["after"]).order_by("pk")[: query["limit"] + 1])
    shown = found[: query["limit"]]
    return {"results": show(shown), "next": shown[-1].pk if len(found) > len(shown) else None}


@cache
def paged(item: type[serializers.BaseSerializer]) -> type[serializers.Serializer]:
    """The shape of `page_of`'s result, for the schema."""
    fields = {"results": item(many=True), "next": serializers.IntegerField(allow_null=True)}
    return type(f"{item.__name__.removesuffix('Serializer')}Page", (serializers.Serializer,), fields)
