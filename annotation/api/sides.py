"""A segment as an annotator may see it. Its metadata may hold labels, so that stays out."""

from collections.abc import Iterable
from typing import Any

from rest_framework import serializers

from annotation.models import Segment

_FIELDS = ("segment_id", "text", "place", "document", "modality")


class Side(serializers.Serializer):
    segment_id = serializers.CharField()
    text = serializers.CharField()
    document = serializers.CharField()
    modality = serializers.CharField(allow_blank=True)
    place = serializers.DictField(help_text="Any of page, slide, region, speaker, times, line and offsets.")


def sides(row_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    rows = Segment.objects.filter(pk__in=set(row_ids))
    columns = rows.values_list("pk", "key", "text", "place", "document__name", "document__modality")
    return {pk: dict(zip(_FIELDS, values, strict=True)) for pk, *values in columns}
