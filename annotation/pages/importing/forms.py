"""The form for correcting what was detected in one file. `importing.js` sends it to the API."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms

from alignment_engine.readers.documents import WEB_FORMATS
from alignment_engine.readers.tabular.delimited import DELIMITERS
from alignment_engine.readers.tabular.rows import listing
from alignment_engine.segmentation.cutting import SEGMENTATIONS
from annotation.models import ImportFile
from annotation.services.campaigns.presets import Side
from annotation.services.importing import import_options
from annotation.services.importing.import_options import Options

_CUTS = {
    "auto": "The format's own units",
    "sentence": "Sentences",
    "slide": "Whole slides",
    "texttiling": "Topics (TextTiling)",
    "c99": "Topics (C99)",
}
CUTS = [(how, _CUTS.get(how, f"{how.capitalize()}s")) for how in SEGMENTATIONS]

_NO_COLUMN = "\u2205"  # `importing.js` sends this as an empty string
_SIDE_COLUMNS = ("text_a", "text_b", "segment_a", "segment_b")
_OFFERED_FOR_PAIRS = (*_SIDE_COLUMNS, "label", "annotator", "comment", "group", "item")
_MAX_CHOICES = 200

# The engine's readers name the command's flags. On a page they name its fields instead.
_FLAG = re.compile(
    r'(?:as in )?--(?P<name>[a-z-]+)(?: "(?P<quoted>[^"=]*)=[^"]*"| (?P<plain>\w+)=\w*| text\b)?'
)
_FIELD_FOR_FLAG = {
    "column": "the choice of columns",
    "encoding": "“Encoding”",
    "format": "“Format”",
    "prefix": "the prefix",
    "sheet": "“Sheet”",
    "no-header": "“The first row is not a header”",
    "whole-page": "“Keep the whole page”",
    "pairs": "“Ready-made pairs and labels”",
    "annotator": "“Labelled by”",
    "model": "“Or predicted by the model”",
    "question": "“Question”",
    "separator": "“Between the two texts”",
    "person": "“Rename annotators”",
    "label": "the fields below",
    "scale": "labels, in “Labels of a new campaign”",
    "grant-roles": "“Give these accounts a role”",
}


def in_page_words(message: str) -> str:
    def field(found: re.Match[str]) -> str:
        if found["name"] == "column" and (column := found["quoted"] or found["plain"]):
            name = f"“Column for {column}”"
        elif (name := _FIELD_FOR_FLAG.get(found["name"], "")) == "":
            return found[0]
        return f"in {name}" if found[0].startswith("as in") else name

    return _FLAG.sub(field, message).replace("” “", "” and “")


def _text(label: str, hint: str = "") -> forms.CharField:
    return forms.CharField(label=label, required=False, widget=forms.TextInput({"placeholder": hint}))


def _choice(label: str, choices: list[tuple[str, str]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=choices)


def _checkbox(label: str) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


def _as_choices(names: Any) -> list[tuple[str, str]]:
    return [(name, name[:60]) for name in list(names)[:_MAX_CHOICES]]


USES = [("work", "Someone's work"), ("gold", "Gold"), ("suggestions", "Suggestions")]


class BlockFileForm(forms.Form):
    def __init__(self, file: ImportFile) -> None:
        options = import_options.of_file(file)
        super().__init__(auto_id=False, initial=options)
        self.fields["use"] = _choice("Import as", USES)
        self.fields["annotator"] = _text("Labelled by", "As the file says")
        self.fields["documents"] = _text("Documents that beads count", "left, right")
        self.fields["documents"].widget.attrs["data-list"] = True
        self.initial["documents"] = ", ".join(options.get("documents", ()))
        self.fields["people"] = _text("Rename annotators", "theirs=ours, theirs=ours")
        self.initial["people"] = ", ".join(map("=".join, options.get("people", {}).items()))
        if outsiders := file.report.get("outsiders"):
            self.fields["grant_roles"] = _checkbox(f"Give these accounts a role: {listing(outsiders, 50)}")
        self.fields["alike"] = _checkbox("Do the same for every file of this format")


class FileForm(forms.Form):
    """Its fields depend on what was found in the file. An empty field leaves the matter to detection."""

    def __init__(self, file: ImportFile, scale: list[str] | None, sides: Sequence[Side] = ()) -> None:
        """`scale` is the campaign's, for a file of pairs. `sides` are those of the import's preset."""
        report, options, pairs = file.report, import_options.of_file(file), scale is not None
        super().__init__(
            auto_id=False, initial=options | {"prefix": options.get("prefix") or report.get("prefix")}
        )
        detected = {
            key: f"Detected: {report[key]}" if report.get(key) else "Detect"
            for key in ("format", "encoding", "modality")
        }
        if report.get("columns"):
            offered = _OFFERED_FOR_PAIRS if pairs else import_options.columns(pairs=False)
            self._add_columns(report, options, offered)
        formats = _as_choices(import_options.formats(pairs=pairs))
        self.fields["format"] = _choice("Format", [("", detected["format"]), *formats])
        self.fields["encoding"] = _text("Encoding", detected["encoding"])
        self.fields["encoding"].widget.attrs["list"] = "encodings"
        if not pairs:
            self.fields["segment"] = _choice("Cut into", CUTS)
            self.fields["language"] = _text("Language", "The corpus's")
        self.fields["modality"] = _text("Modality", detected["modality"])
        own = options["modality"] or report.get("modality")
        self.asks_side = not report.get("columns") and own in (side.modality for side in sides)
        if self.asks_side:
            self.fields["modality"] = _choice("This file is", [(side.modality, side.title) for side in sides])
            self.initial["modality"] = own
        self.fields["group"] = _text("Group", "None")
        self.fields["group"].widget.attrs["list"] = "groups"
        self.fields["prefix"] = _text("Prefix for ids", "None")
        if report.get("format", "") in ("", "csv", "tsv"):
            self.fields["delimiter"] = _choice("Separator", [("", "Detect"), *_as_choices(DELIMITERS)])
        if report.get("format", "") in ("", "xlsx", "xls", "ods"):
            self.fields["sheet"] = _text("Sheet", "All with these columns")
        if scale is not None:
            self._add_labels(report.get("found_labels", []), options, scale)
        if report.get("format", "") in ("", "csv", "tsv", "xlsx", "xls", "ods"):
            self.fields["no_header"] = _checkbox("The first row is not a header")
            self.initial["no_header"] = options.get("header") is False
        if report.get("format") in WEB_FORMATS:
            self.fields["whole_page"] = _checkbox("Keep the whole page")
        if outsiders := report.get("outsiders"):
            self.fields["grant_roles"] = _checkbox(f"Give these accounts a role: {listing(outsiders, 50)}")
        self.fields["alike"] = _checkbox("Do the same for every file of this format")

    def _add_columns(self, report: dict[str, Any], options: Options, offered: tuple[str, ...]) -> None:
        for column in offered:
            used = report["used_columns"].get(column)
            choices = [
                ("", f"Detected: {used[:60]}" if used else "Not found"),
                *_as_choices(report["columns"]),
                (_NO_COLUMN, "None"),
            ]
            self.fields[f"columns:{column}"] = _choice(f"Column for {column}", choices)
            if column in options.get("columns", {}):
                self.initial[f"columns:{column}"] = options["columns"][column] or _NO_COLUMN

    def _add_labels(self, found: list[str], options: Options, scale: list[str]) -> None:
        for label in found:
            choices = [("", "By its name"), *_as_choices(scale), (_NO_COLUMN, "Leave out")]
            self.fields[f"labels:{label}"] = _choice(f"“{label[:40]}” means", choices)
            if label in options.get("labels", {}):
                self.initial[f"labels:{label}"] = options["labels"][label] or _NO_COLUMN
        self.fields["annotator"] = _text("Labelled by", "As the file says")
        self.fields["model"] = _text("Or predicted by the model", "None")
        self.fields["question"] = _text("Question", "Detect")
        self.fields["separator"] = _text("Between the two texts", "A line break")
        self.fields["people"] = _text("Rename annotators", "theirs=ours, theirs=ours")
        self.initial["people"] = ", ".join(map("=".join, options.get("people", {}).items()))
