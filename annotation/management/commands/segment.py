from argparse import ArgumentParser
from typing import Any

from alignment_engine.segmentation.cutting import SEGMENTATIONS
from annotation.errors import NotFound, Refused
from annotation.management import base
from annotation.models import Corpus, Document, Segment
from annotation.services.corpora import corpora
from annotation.services.editing import removal, segment_edits


class Command(base.Command):
    help = "Split, merge, exclude or restore segments; cut documents again or remove them. Labels survive."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpus", metavar="CORPUS")
        parser.add_argument("action", choices=["split", "merge", "exclude", "restore", "cut", "remove"])
        parser.add_argument(
            "names", nargs="+", metavar="NAME", help="segment ids; for cut and remove, documents"
        )
        parser.add_argument(
            "--before", action="append", default=[], metavar="WORDS", help="split before these"
        )
        parser.add_argument(
            "--at", action="append", default=[], type=int, metavar="N", help="split after N characters"
        )
        parser.add_argument("--segment", choices=SEGMENTATIONS, default="auto", help="how to cut again")
        parser.add_argument("--documents", action="store_true", help="with restore: the names are documents")

    def handle(self, *args: Any, **given: Any) -> None:
        corpus, action = corpora.named(given["corpus"]), given["action"]
        if action in ("cut", "remove") or (action == "restore" and given["documents"]):
            for document in _documents(corpus, given["names"]):
                self._edit_document(document, action, given["segment"])
            return
        segments = segment_edits.find(corpus, given["names"])
        if action == "merge":
            self._show(segment_edits.merge(segments=segments, actor=None))
        elif action != "split":
            self._show(
                segment_edits.set_excluded(segments=segments, excluded=action == "exclude", actor=None)
            )
        elif len(segments) > 1 or not (given["at"] or given["before"]):
            raise Refused("Name one segment to split, and say where with --before or --at.")
        else:
            offsets = given["at"] + [segment_edits.offset_of(segments[0], words) for words in given["before"]]
            self._show(segment_edits.split(segment=segments[0], offsets=offsets, actor=None))

    def _edit_document(self, document: Document, action: str, how: str) -> None:
        if action == "cut":
            self._show(segment_edits.cut_again(document=document, how=how, actor=None))
        elif action == "restore":
            removal.restore(document=document, actor=None)
            self.stdout.write(f"Restored {document.name}.")
        elif removal.remove(document=document, actor=None):
            self.stdout.write(f"Deleted {document.name}.")
        else:
            self.stdout.write(
                f"A run or a campaign may use {document.name}, so its segments were excluded instead."
            )

    def _show(self, segments: list[Segment]) -> None:
        for segment in segments:
            self.stdout.write(f"{segment.key}\t{segment.state}\t{' '.join(segment.text.split())[:80]}")


def _documents(corpus: Corpus, names: list[str]) -> list[Document]:
    found: list[Document] = []
    for name in dict.fromkeys(names):
        if not (named := list(corpus.documents.filter(name=name))):
            raise NotFound(f"The corpus {corpus.name} has no document {name!r}.")
        found += named
    return found
