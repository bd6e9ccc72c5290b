"""What every endpoint shares."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, cast

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation import access
from annotation.models import Campaign, Corpus, User
from annotation.services.db import paging
from annotation.services.db.paging import DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, MAX_ROW_ID


class Endpoint(APIView):
    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def corpus(self, name: str, right: access.Right) -> Corpus:
        return access.corpus(self.user, name, right)

    def campaign(self, name: str, right: access.Right) -> Campaign:
        return access.campaign(self.user, name, right)

    def owned(self, model: type[access.M], pk: int, right: access.Right) -> access.M:
        return access.owned(self.user, model, pk, right)

    def body(self, serializer: type[serializers.Serializer], *, partial: bool = False) -> dict[str, Any]:
        return validated(serializer, cast(Mapping[str, Any], self.request.data), partial=partial)

    def query(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        return _validator(serializer, False).run_validation(self.request.query_params.dict())

    def page(self, rows: QuerySet[Any], serializer: type[serializers.Serializer]) -> Response:
        """The page that the query string asks for, in the order of row ids."""
        return self.page_with(rows, lambda found: serializer(found, many=True).data)

    def page_with(self, rows: QuerySet[Any], show: Callable[[list[Any]], Any]) -> Response:
        """The same, for rows that a function describes."""
        return Response(page_body(paging.by_row_id(rows, **self.query(PageQuery)), show))


def validated(
    serializer: type[serializers.Serializer], data: Mapping[str, Any], *, partial: bool = False
) -> dict[str, Any]:
    """A validated body. An unknown key is refused, or a misspelt option would pass as a default."""
    validator = _validator(serializer, partial)
    if unknown := set(data) - set(validator.fields):
        known = ", ".join(validator.fields) or "none"
        raise serializers.ValidationError(
            {min(unknown): [f"There is no such field. The fields are: {known}."]}
        )
    return validator.run_validation(data)


@cache
def _validator(serializer: type[serializers.Serializer], partial: bool) -> serializers.Serializer:
    """One serializer for all requests: building its fields is slow, and `run_validation` keeps no state."""
    return serializer(partial=partial)


class RowId(serializers.IntegerField):
    """The id of a stored row. A larger number would overflow in the database."""

    def __init__(self, min_value: int = 1, **options: Any) -> None:
        super().__init__(min_value=min_value, max_value=MAX_ROW_ID, **options)


class PageQuery(serializers.Serializer):
    after = RowId(min_value=0, default=0, help_text="The last `next`.")
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=DEFAULT_PAGE_SIZE)


def page_body(page: paging.Page[Any], show: Callable[[list[Any]], Any]) -> dict[str, Any]:
    return {"results": show(page.rows), "next": page.next}


@cache
def paged(item: type[serializers.BaseSerializer]) -> type[serializers.Serializer]:
    """The shape of `page_body`'s result, for the schema."""
    fields = {"results": item(many=True), "next": serializers.IntegerField(allow_null=True)}
    return type(f"{item.__name__.removesuffix('Serializer')}Page", (serializers.Serializer,), fields)
