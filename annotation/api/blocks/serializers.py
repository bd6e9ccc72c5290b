"""The shapes of blocks and of the documents that they are on."""

from rest_framework import serializers

from annotation.api.base import RowId
from annotation.api.labelling.questions import Side
from annotation.models import BlockPart, Judgment
from annotation.services.blocks import stretches
from annotation.services.blocks.sent_blocks import SentBlock


def texts(**options: object) -> serializers.ListField:
    child = serializers.CharField(trim_whitespace=False)
    return serializers.ListField(child=child, max_length=2 * stretches.MAX_SIZE, **options)  # type: ignore[arg-type]


class Block(serializers.Serializer):
    left = texts()
    right = texts(help_text="Empty for no counterpart.")
    label = serializers.CharField(
        required=False, allow_null=True, help_text="Default: the middle aligned grade."
    )  # type: ignore[assignment]
    tags = texts(required=False)


class NewBlock(Block):
    right = texts(required=False, help_text="Empty for no counterpart. A skip and an undo have none.")
    action = serializers.ChoiceField(Judgment.Action.values, required=False)
    joins = texts(
        required=False, help_text="Further left segments of this block, which have this answer already."
    )
    comment = serializers.CharField(required=False, allow_blank=True, max_length=10_000)
    suggestion = serializers.ChoiceField(
        BlockPart.Suggestion.values,
        required=False,
        help_text="What became of a suggestion, if one was shown.",
    )
    revision = serializers.IntegerField(
        min_value=0, required=False, allow_null=True, help_text="The sum of its left segments' revisions."
    )
    basis = texts(required=False, help_text="In a ruling: each left segment's, as you saw it.")

    def to_internal_value(self, data: object) -> SentBlock:
        if isinstance(data, dict) and (unknown := set(data) - set(self.fields)):
            raise serializers.ValidationError({min(unknown): ["A block has no such field."]})
        values = super().to_internal_value(data)
        if "right" not in values and values.get("action", Judgment.Action.LABEL) == Judgment.Action.LABEL:
            raise serializers.ValidationError({"right": ["Give the counterparts, or [] for none."]})
        return SentBlock(**values)


class NewBlocks(serializers.Serializer):
    document = RowId()
    blocks = NewBlock(many=True, max_length=2 * stretches.MAX_SIZE, default=list)  # type: ignore[call-arg]
    request_id = serializers.UUIDField()
    revision = serializers.IntegerField(
        min_value=0,
        required=False,
        allow_null=True,
        help_text="The document's that this replaces. With it, the blocks' own are not checked.",
    )


class Passage(Side):
    row = serializers.IntegerField(help_text="Its place among `left` and `context`.")


class ShownStretch(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    left = Passage(many=True)
    context = Passage(many=True, help_text="Neighbours, and passages that need no answer here.")  # type: ignore[assignment]
    right = Side(many=True)
    blocks = Block(many=True)


class OwnPassage(Passage):
    revision = serializers.IntegerField()
    comment = serializers.CharField(allow_blank=True)
    skipped = serializers.BooleanField()
    training = serializers.BooleanField()


class OwnStretch(ShownStretch):
    left = OwnPassage(many=True)
    revision = serializers.IntegerField(help_text="How often you have posted on it.")
    finished = serializers.BooleanField()


class ListedStretch(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    count = serializers.IntegerField(required=False, help_text="Its passages in this list.")


class StretchList(serializers.Serializer):
    results = ListedStretch(many=True)
