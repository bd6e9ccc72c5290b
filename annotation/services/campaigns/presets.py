"""Presets: the jobs that people come with, each with every choice from the files to the campaign.

A new one is an entry in `PRESETS`. `importing/layouts.py` applies it to files, and `set_up.py` to a corpus.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from alignment_engine.errors import check_choice
from alignment_engine.scales import BINARY, FOUR_GRADES
from annotation.models.campaigns import DEFAULT_OVERLAP


@dataclass(frozen=True)
class Side:
    """A part that a document plays. A file or folder with one of the `words` in its name plays it."""

    modality: str
    title: str
    words: str


@dataclass(frozen=True)
class Preset:
    title: str
    summary: str
    files: str  # what to bring
    # Where the work comes from: the candidates of a run, whole documents, or the pairs that files list.
    work: Literal["run", "documents", "listed"]
    guidelines: str
    question: str = ""  # empty: the task type's own
    scale: tuple[str, ...] = tuple(FOUR_GRADES)
    tags: tuple[str, ...] = ()
    overlap: int = DEFAULT_OVERLAP
    segment: str = "auto"
    run: Mapping[str, Any] = field(default_factory=dict)  # what differs from the defaults of `runs.prepare`
    sides: tuple[Side, ...] = ()  # the likeliest left side first
    # Which file is the left one where no name says so. With "format", each keeps its detected modality.
    left_by: Literal["order", "size", "format"] = "format"
    detects_language: bool = False
    one_sided: str = ""  # what to do when no document has a partner of another modality


DEFAULT = "passages"
PRESETS = {
    DEFAULT: Preset(
        title="Similar passages across articles and broadcasts",
        summary="We find the likely pairs of passages. People give each pair one of four grades.",
        files="Bring two or more articles or transcripts on the same events, or a table with a text column.",
        work="run",
        guidelines=(
            "Two passages are aligned when they share at least one **main** piece of information.\n\n"
            "- A shared name, place or topic is not enough.\n"
            "- Ignore wording, hesitations and who is speaking.\n"
            "- If you cannot decide, leave a comment or skip the pair."
        ),
    ),
    "versions": Preset(
        title="A text and its simplification or translation",
        summary="People read both side by side, and confirm or correct a suggested match for each sentence.",
        files=(
            "Bring the two files. For many texts, bring two folders with the same file names, "
            "such as original/a.txt and simple/a.txt."
        ),
        work="documents",
        question="Which sentences on the right say what this one says?",
        guidelines=(
            "For each sentence on the left, choose the sentences on the right that carry its content.\n\n"
            "- Choose several when it was split, and join sentences on the left that were merged.\n"
            "- *Exactly similar*: nothing is lost or added. *Similar*: only details are. "
            "*Nearly similar*: only a part is left.\n"
            '- If it was left out, choose "No counterpart".\n'
            "- A suggestion is a guess. Read both sides before you accept it."
        ),
        segment="sentence",
        sides=(
            Side("original", "The original", "original originals orig source sources src complex standard"),
            Side(
                "version",
                "A simplification or translation",
                "simple simplified simplification simplifications plain easy "
                "translation translations translated target tgt",
            ),
        ),
        left_by="order",
        detects_language=True,
        one_sided=(
            "No original has a simplification or translation beside it. Add the missing file. With many "
            "texts, give both versions the same file name, such as original/a.txt and simple/a.txt."
        ),
    ),
    "talk": Preset(
        title="A talk, its slides and its paper",
        summary="People follow the talk or the slides, and say where each passage is found in the others.",
        files=(
            "Bring at least two of a transcript, the slides and the paper. A recording joins the transcript "
            "of the same name. For several talks, give each a folder."
        ),
        work="documents",
        question="Which passages on the right present the same point as this one?",
        guidelines=(
            "For each passage on the left, choose the passages on the right that present the same point.\n\n"
            "- A bullet and the paragraph that it shortens are the same point. A shared topic is not.\n"
            '- Greetings, outlines and asides usually have "No counterpart".\n'
            "- A suggestion is a guess. Read both sides before you accept it."
        ),
        scale=tuple(BINARY),
        sides=(
            Side("speech", "The talk", "talk talks speech transcript transcripts captions lecture lectures"),
            Side("slides", "The slides", "slides slide deck decks presentation presentations"),
            Side("written", "The paper", "paper papers article articles"),
        ),
        one_sided=(
            "This needs at least two of a transcript, slides and a paper, and these files are all of one "
            "kind. Add the missing one. If a file was taken for the wrong kind, correct that."
        ),
    ),
    "summary": Preset(
        title="A summary or answer and its sources",
        summary="For each sentence of the summary, people pick the source sentences that support it.",
        files=(
            'Bring the sources, and a file with "summary" or "answer" in its name. '
            "For several summaries, give each a folder with its sources."
        ),
        work="documents",
        question="Which sentences of the sources support this one?",
        guidelines=(
            "For each sentence on the left, choose the source sentences that a reader needs to verify it.\n\n"
            "- Go by the sources alone, not by what you know.\n"
            "- If they back only some of it, add the tag *partly*.\n"
            '- If they do not back it, or contradict it, choose "No counterpart".\n'
            "- A suggestion is a guess. Read both sides before you accept it."
        ),
        scale=("unsupported", "supported"),
        tags=("partly",),
        segment="sentence",
        sides=(
            Side("summary", "The summary or answer", "summary summaries answer answers abstract abstracts"),
            Side("source", "A source", "source sources"),
        ),
        left_by="size",
        one_sided=(
            'No summary has a source beside it. Add the missing files, with "summary" or "answer" in the '
            "summary's name. With several summaries, put each in a folder with its sources."
        ),
    ),
    "pairs": Preset(
        title="Ready-made pairs",
        summary="You have a table of pairs. Its labels are kept, and people grade the pairs that lack one.",
        files=(
            "Bring a table with the columns text_a and text_b, and label if you have labels. "
            "Exports from Label Studio, doccano, Argilla and Potato work too."
        ),
        work="listed",
        guidelines=(
            "Read both texts, and choose the label that fits them best.\n\n"
            "- Judge what the texts say, not how they are worded.\n"
            "- If you cannot decide, leave a comment or skip the pair."
        ),
    ),
}


def named(name: str) -> Preset:
    check_choice("preset", name, tuple(PRESETS))
    return PRESETS[name]
