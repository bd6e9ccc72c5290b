"""The shapes of the tags and evidence spans that go with a label."""

from rest_framework import serializers

from annotation.services.task_types import marks


class Span(serializers.Serializer):
    side = serializers.ChoiceField(marks.SIDES)
    start = serializers.IntegerField(help_text="In code points, from 0.")
    end = serializers.IntegerField(help_text="The first code point after it.")
    text = serializers.CharField(
        required=False, trim_whitespace=False, help_text="If you send it, the offsets are checked against it."
    )


class Marked(serializers.Serializer):
    tags = serializers.ListField(
        child=serializers.CharField(), required=False, allow_null=True, max_length=1000
    )
    spans = serializers.ListField(child=Span(), required=False, allow_null=True, max_length=marks.MAX_SPANS)
