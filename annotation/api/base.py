"""What every endpoint shares."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, cast

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.models import User
from annotation.services.db import paging
from annotation.services.db.paging import MAX_ROW_ID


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
        min_value=0, max_value=MAX_ROW_ID, default=0, help_text="The last `next`."
    )
    limit = serializers.IntegerField(
        min_value=1, max_value=paging.MAX_PAGE_SIZE, default=paging.DEFAULT_PAGE_SIZE
    )


def page_body(page: paging.Page[Any], show: Callable[[list[Any]], Any]) -> dict[str, Any]:
    return {"results": show(page.rows), "next": page.next}


def page_of(
    rows: QuerySet[Any], query: Mapping[str, Any], show: Callable[[list[Any]], Any]
) -> dict[str, Any]:
    """The page that a `PageQuery` asks for, in the order of row ids."""
    return page_body(paging.by_row_id(rows, query["after"], query["limit"]), show)


@cache
def paged(item: type[serializers.BaseSerializer]) -> type[serializers.Serializer]:
    """The shape of `page_body`'s result, for the schema."""
    fields = {"results": item(many=True), "next": serializers.IntegerField(allow_null=True)}
    return type(f"{item.__name__.removesuffix('Serializer')}Page", (serializers.Serializer,), fields)
