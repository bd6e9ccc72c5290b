"""The shapes of a segment and a pair, as `services.labelling.questions` gives them."""

from rest_framework import serializers


class OriginalPart(serializers.Serializer):
    kind = serializers.ChoiceField(["audio", "video", "image"])
    url = serializers.CharField()
    start = serializers.FloatField(required=False, help_text="Seconds into a recording.")
    end = serializers.FloatField(required=False, allow_null=True, help_text="Null for a recording's own end.")
    box = serializers.ListField(
        child=serializers.FloatField(),
        required=False,
        help_text="Left, top, right, bottom: shares of a page.",
    )


class Side(serializers.Serializer):
    segment_id = serializers.CharField()
    text = serializers.CharField()
    document = serializers.CharField()
    modality = serializers.CharField(allow_blank=True)
    place = serializers.DictField(help_text="Any of page, slide, region, speaker, times, line and offsets.")
    language = serializers.CharField(required=False, help_text="If its document has its own.")
    direction = serializers.CharField(required=False, help_text="That language's: ltr, rtl or empty.")
    original = OriginalPart(required=False)


class Position(serializers.Serializer):
    number = serializers.IntegerField(help_text="From 1, among the document's segments that are in use.")
    total = serializers.IntegerField()


class Excerpt(serializers.Serializer):
    text = serializers.CharField(help_text="A long one is cut.")
    speaker = serializers.CharField(allow_blank=True)


class SideNeighbours(serializers.Serializer):
    position = Position(allow_null=True)
    before = Excerpt(many=True)
    after = Excerpt(many=True)


class PairNeighbours(serializers.Serializer):
    left = SideNeighbours()
    right = SideNeighbours()


class AsksForNeighbours(serializers.Serializer):
    neighbours = serializers.BooleanField(default=False, help_text="Add them, if the campaign shows them.")


class SidedPair(serializers.Serializer):
    id = serializers.IntegerField()
    left = Side()
    right = Side()
    shared = serializers.DictField(
        required=False, help_text="Per side, [start, end] of shared words in code points."
    )
    neighbours = PairNeighbours(required=False, help_text="On request, if the campaign shows them.")
