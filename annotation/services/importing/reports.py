"""What became, or would become, of one file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from alignment_engine.readers.tabular.rows import listing
from annotation.errors import Refused
from annotation.models import ImportFile

State = ImportFile.State

SAMPLE_SIZE = 5
_SAMPLE_LENGTH = 400


@dataclass(slots=True)
class Report:
    name: str
    state: str
    message: str = ""  # one sentence for a person; for a refused file, the cause
    format: str = ""
    encoding: str = ""
    modality: str = ""
    columns: list[str] = field(default_factory=list)
    used_columns: dict[str, str] = field(default_factory=dict)
    found_labels: list[str] = field(default_factory=list)
    added: dict[str, int] = field(default_factory=dict)  # documents, segments, pairs, judgments and so on
    replaced: dict[str, int] = field(default_factory=dict)  # labels that were imported before, by kind
    outsiders: list[str] = field(default_factory=list)  # accounts that it names, with no role in the corpus
    groups: dict[str, int] = field(default_factory=dict)  # how many documents it adds to each
    present: int = 0  # segments or labels that were there before
    prefix: str = ""  # one that would resolve a clash of ids
    option: str = ""  # for a refused file, an option that would help
    warnings: list[str] = field(default_factory=list)
    sample: list[dict[str, Any]] = field(default_factory=list)
    labels_needed: int = 0  # from people, to finish the pairs of all the import's files in a new campaign
    reader_version: int = 0  # for a file of pairs
    recording: dict[str, Any] = field(default_factory=dict)  # the kind, length, size and checksum of one

    def refuse(self, error: Refused) -> "Report":
        if self.state != State.REFUSED:  # its warnings tell of an import that has now failed
            self.warnings = []
        self.state, self.message = State.REFUSED, str(error)
        self.added, self.replaced = {}, {}
        self.prefix, self.option = error.details.get("prefix", ""), error.details.get("option", "")
        return self

    def conclude(self, *, stored: bool, unit: str) -> "Report":
        """Set the state and the message from the counts. `unit` is what `present` counts."""
        if not any((*self.added.values(), *self.replaced.values())):
            self.state = State.DUPLICATE if stored else State.READY
            self.message = (
                self.message or f"Already imported, so nothing {'was' if stored else 'will be'} added."
            )
            return self
        self.state = State.IMPORTED if stored else State.READY
        sentences = [
            f"{verb} {listed}."
            for verb, counts in [
                ("Replaced" if stored else "Will replace", self.replaced),
                ("Added" if stored else "Will add", self.added),
            ]
            if (listed := ", ".join(with_noun(number, noun) for noun, number in counts.items() if number))
        ]
        self.message = " ".join(sentences)
        if self.present:
            verb = "was" if self.present == 1 else "were"
            self.message += f" {with_noun(self.present, unit)} {verb} already imported."
        return self


ReportHook = Callable[[Report], object]


def warn_of_fates(report: Report, replaced: Counter[str], outranked: int, *, stored: bool) -> None:
    """`replaced` counts labels by whose they are."""
    if replaced:
        whose = listing(f"{number:,} of {name}" for name, number in replaced.most_common())
        report.warnings.insert(
            0,
            f"{report.name} {'replaced' if stored else 'will replace'} labels that were imported before: "
            f"{whose}. A person's earlier labels stay in the history.",
        )
    if outranked:
        report.warnings.insert(
            0,
            f"{report.name}: {with_noun(outranked, 'labels')} of the file {'had' if stored else 'will have'} "
            "no effect. An import never overrides an adjudicator's ruling, or what was given on this server.",
        )


def with_noun(number: int, plural: str) -> str:
    noun = plural.replace("_", " ")
    return f"{number:,} {noun.removesuffix('s') if number == 1 else noun}"


def excerpt(text: str) -> str:
    return text if len(text) <= _SAMPLE_LENGTH else f"{text[:_SAMPLE_LENGTH]}…"
