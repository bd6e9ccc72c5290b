"""What the import endpoints take and give."""

from typing import Any

from rest_framework import serializers

from alignment_engine.segmentation.cutting import SEGMENTATIONS
from annotation.api.jobs import JobStatus
from annotation.models import Campaign, ImportFile
from annotation.services.campaigns import campaigns, presets
from annotation.services.importing.import_options import USES


def _text(help_text: str, *, trim: bool = True) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, max_length=200, trim_whitespace=trim, help_text=help_text
    )


def _mapping(help_text: str) -> serializers.DictField:
    return serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, help_text=help_text
    )


class ImportOptions(serializers.Serializer):
    preset = serializers.ChoiceField(
        list(presets.PRESETS), required=False, help_text="Fills in each file's cut, group and modality."
    )
    segment = serializers.ChoiceField(SEGMENTATIONS, required=False)
    modality = _text("Where a table's own column gives none.")
    language = _text("The documents' own, where a table's column gives none. Default: the corpus's.")
    group = _text("Where a table's own column gives none.")
    whole_page = serializers.BooleanField(
        required=False, help_text="Keep a web page's menus and teasers too."
    )
    group_by_folder = serializers.BooleanField(required=False)
    group_by_name = serializers.BooleanField(
        required=False, help_text="original/X.txt and simple/X.txt form group X. A folder is a modality."
    )
    transcribe = serializers.BooleanField(
        required=False, help_text="False keeps a recording with no transcript for one that comes later."
    )
    prefix = _text("Put before every id and document name.")
    format = _text("In place of the detected format.")
    encoding = _text("In place of the detected encoding.")
    columns = _mapping("Our column names to the file's headers or positions. An empty one uses no column.")
    header = serializers.BooleanField(required=False, help_text="False if a table's first row is data.")
    delimiter = _text("tab, comma, semicolon, pipe, or one character.", trim=False)
    sheet = _text("The one sheet to read.", trim=False)
    labels = _mapping("Pairs: the file's labels to the campaign's. An empty one drops that label.")
    people = _mapping("Pairs: the file's annotators to user names.")
    annotator = _text("Pairs: who gave the labels, if the file does not say.")
    model = _text("Pairs: the labels are this model's predictions.")
    grant_roles = serializers.BooleanField(
        required=False, help_text="Pairs: give a role to the existing accounts that the file names."
    )
    use = serializers.ChoiceField(USES, required=False, help_text="Blocks: what they become. Default: work.")
    documents = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Blocks: the left document that a bead list counts, then the right ones.",
    )
    question = _text("Pairs: which of an export's questions to take.")
    separator = _text("Pairs: what stands between two texts in one field.", trim=False)
    scale = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Of a new campaign."
    )
    aligned_from = serializers.IntegerField(
        min_value=1, required=False, help_text="A new campaign's lowest aligned grade. The lowest label is 0."
    )
    unordered = serializers.BooleanField(required=False, help_text="A new campaign's labels have no order.")
    fixed_sides = serializers.BooleanField(
        required=False, help_text="In a new campaign, a row's first text is always the left one."
    )
    overlap = serializers.IntegerField(
        min_value=1, max_value=campaigns.MAX_OVERLAP, required=False, help_text="Of a new campaign."
    )
    policy = serializers.ChoiceField(Campaign.Policy.values, required=False, help_text="Of a new campaign.")

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if isinstance(data, dict) and (unknown := set(data) - set(self.fields)):
            message = f"There is no such option. The options are: {', '.join(self.fields)}."
            raise serializers.ValidationError({min(unknown): [message]})
        return super().to_internal_value(data)


class NewImport(serializers.Serializer):
    campaign = serializers.CharField(default="", allow_blank=True, help_text="For files of pairs or blocks.")
    options = ImportOptions(required=False)


class ImportCorrection(serializers.Serializer):
    options = ImportOptions()


class FileCorrection(ImportCorrection):
    alike = serializers.BooleanField(
        default=False, help_text="Also for the other files in this format. Their own groups and names stay."
    )


class Upload(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(), required=False)
    names = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Paths in a folder, one for each file."
    )
    too_large = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Names of files that were not sent, for the report.",
    )


class ImportStatus(serializers.Serializer):
    id = serializers.IntegerField()
    corpus = serializers.CharField()
    campaign = serializers.CharField(allow_blank=True)
    options = serializers.DictField()
    files = serializers.DictField(child=serializers.IntegerField(), help_text="How many are in each state.")
    job = JobStatus(allow_null=True)


class FileReport(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField()
    state = serializers.ChoiceField(ImportFile.State.values)
    options = serializers.DictField()
    message = serializers.CharField(allow_blank=True)
    format = serializers.CharField(allow_blank=True)
    encoding = serializers.CharField(allow_blank=True)
    modality = serializers.CharField(allow_blank=True)
    columns = serializers.ListField(child=serializers.CharField(allow_blank=True))
    used_columns = serializers.DictField(child=serializers.CharField())
    found_labels = serializers.ListField(child=serializers.CharField())
    added = serializers.DictField(child=serializers.IntegerField(), help_text="In a preview, what would be.")
    replaced = serializers.DictField(child=serializers.IntegerField(), help_text="Labels imported before.")
    outsiders = serializers.ListField(
        child=serializers.CharField(), help_text="Accounts that the file names, with no role in the corpus."
    )
    present = serializers.IntegerField(help_text="Segments or labels that were there before.")
    prefix = serializers.CharField(allow_blank=True, help_text="One that would resolve a clash of ids.")
    option = serializers.CharField(allow_blank=True, help_text="One that would help a refused file.")
    warnings = serializers.ListField(child=serializers.CharField())
    sample = serializers.ListField(child=serializers.DictField(), help_text="The first segments or pairs.")
    recording = serializers.DictField(help_text="Of a recording: its kind, seconds, size and checksum.")


class ImportedPrediction(serializers.Serializer):
    segment_a = serializers.CharField(source="segment_a.key")
    segment_b = serializers.CharField(source="segment_b.key")
    model = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    score = serializers.FloatField(allow_null=True)
    confidence = serializers.FloatField(allow_null=True, help_text="This and the rest: from an endpoint.")
    prompt = serializers.CharField(
        allow_blank=True, help_text="The last message. See `models` for the others."
    )
    reply = serializers.CharField(allow_blank=True)
    served_by = serializers.CharField(allow_blank=True)
    problem = serializers.CharField(allow_blank=True, help_text="Why there is no label.")
    tokens = serializers.IntegerField(allow_null=True)
