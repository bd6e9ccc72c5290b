import gc
from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from alignment_engine.defaults import DEFAULT_LANGUAGE
from alignment_engine.segmentation.cutting import SEGMENTATIONS
from alignment_engine.text import check_language
from annotation.errors import Refused
from annotation.management import base, transcribing
from annotation.models import Campaign, Corpus
from annotation.services.campaigns.presets import PRESETS
from annotation.services.importing import import_options, joining, local_files, transcription
from annotation.services.importing.reports import Report, State, with_noun


class Command(base.Command):
    help = "Import files, folders or ZIPs into a corpus, which is created if it is new."
    reports = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpus", metavar="CORPUS")
        parser.add_argument("paths", nargs="+", metavar="PATH")
        parser.add_argument(
            "--language",
            help=f"of these documents, and of the corpus if it is new (default: {DEFAULT_LANGUAGE})",
        )
        parser.add_argument("--preset", choices=PRESETS, help="fill in each file's cut, group and modality")
        parser.add_argument("--modality", metavar="NAME", help="such as written, speech or slides")
        parser.add_argument("--group", metavar="NAME", help="the documents' topic; pairs never cross groups")
        parser.add_argument(
            "--whole-page", action="store_true", help="keep all of a web page, not just its article"
        )
        parser.add_argument("--group-by-folder", action="store_true", help="make each subfolder a group")
        parser.add_argument(
            "--group-by-name",
            action="store_true",
            help="original/X.txt and simple/X.txt form group X; a folder's name is its modality",
        )
        parser.add_argument("--encoding", metavar="NAME", help="in place of the detected one")
        parser.add_argument("--format", metavar="NAME", help="in place of the detected one")
        parser.add_argument("--segment", choices=SEGMENTATIONS, default="auto", help="how to cut the texts")
        parser.add_argument("--prefix", help="put this before every id and document name")
        parser.add_argument(
            "--dry-run", action="store_true", help="show what was detected, and store nothing"
        )
        parser.add_argument(
            "--no-transcribe",
            dest="transcribe",
            action="store_false",
            default=None,
            help="keep a recording with no transcript for one that comes later",
        )
        tables = parser.add_argument_group("tables")
        tables.add_argument(
            "--column",
            dest="columns",
            action="append",
            default=[],
            metavar="OURS=THEIRS",
            help="as in text=Body",
        )
        tables.add_argument(
            "--no-header", dest="header", action="store_false", default=None, help="row 1 is data"
        )
        tables.add_argument("--delimiter", help="tab, comma, semicolon, pipe, or one character")
        tables.add_argument("--sheet", metavar="NAME", help="read only this sheet")
        pairs = parser.add_argument_group("ready-made pairs")
        pairs.add_argument(
            "--pairs", default="", metavar="CAMPAIGN", help="the files hold pairs for this campaign"
        )
        pairs.add_argument(
            "--label",
            dest="labels",
            action="append",
            default=[],
            metavar="THEIRS=OURS",
            help="as in yes=similar",
        )
        pairs.add_argument(
            "--person",
            dest="people",
            action="append",
            default=[],
            metavar="THEIRS=OURS",
            help="rename an annotator",
        )
        pairs.add_argument(
            "--annotator", metavar="NAME", help="who gave the labels, if the file does not say"
        )
        pairs.add_argument("--model", metavar="NAME", help="the labels are this model's predictions")
        pairs.add_argument(
            "--grant-roles", action="store_true", help="give a role to existing accounts that the files name"
        )
        pairs.add_argument("--question", metavar="NAME", help="which of an export's questions to take")
        pairs.add_argument("--separator", help="what stands between two texts in one field")
        pairs.add_argument("--scale", default="", metavar="LOWEST,...,HIGHEST", help="of a new campaign")
        pairs.add_argument(
            "--aligned-from",
            type=int,
            metavar="GRADE",
            help="a new campaign's lowest aligned grade (default: as the files say, or 1)",
        )
        pairs.add_argument("--unordered", action="store_true", help="the labels of --scale have no order")
        pairs.add_argument(
            "--fixed-sides", action="store_true", help="in a new campaign, a row's first text is the left one"
        )
        pairs.add_argument("--overlap", type=int, help="of a new campaign (default: from the labels)")
        pairs.add_argument("--policy", choices=Campaign.Policy.values, help="for a new campaign's gold")
        blocks = parser.add_argument_group("blocks: bead lists, TMX, or a table with left and right")
        blocks.add_argument(
            "--blocks", default="", metavar="CAMPAIGN", help="the files hold blocks for this campaign"
        )
        blocks.add_argument("--as", dest="use", choices=import_options.USES, help="default work")
        blocks.add_argument(
            "--document",
            dest="documents",
            action="append",
            default=[],
            metavar="NAME",
            help="the left document that a bead list counts; repeat it for the right ones",
        )

    def handle(self, *args: Any, **given: Any) -> None:
        gc.set_threshold(100_000)  # the collector would keep walking the segments, which hold no cycles
        options = {name: given[name] for name in import_options.OPTIONS}
        for name in ("columns", "labels", "people"):
            options[name] = base.assignments(given[name], self.flags[name])
        options["scale"] = list(map(str.strip, given["scale"].split(","))) if given["scale"].strip() else []
        if given["blocks"]:
            if given["pairs"]:
                raise Refused("Give --pairs or --blocks, not both.")
            options["use"] = options["use"] or "work"
        corpus = local_files.corpus_for(name=given["corpus"], language=given["language"])
        if given["language"] and check_language(given["language"]) == corpus.language:
            options["language"] = None
        reports = local_files.import_paths(
            corpus=corpus,
            paths=given["paths"],
            options=options,
            campaign=given["pairs"] or given["blocks"],
            store=not given["dry_run"],
            on_report=lambda report: self._show(report, preview=given["dry_run"]),
            on_warning=lambda warning: self.say(f"Warning: {warning}"),
        )
        if not given["dry_run"]:
            self._transcribe(corpus, [report.name for report in reports if report.recording])
        if self.as_json:
            self.report({"files": [asdict(report) for report in reports]}, "")
        if refused := sum(report.state == State.REFUSED for report in reports):
            others = " The others went through." if refused < len(reports) and not given["dry_run"] else ""
            raise Refused(f"Nothing was stored from {with_noun(refused, 'refused files')}.{others}")

    def _transcribe(self, corpus: Corpus, names: list[str]) -> None:
        """A failure is only a warning, since the recording is kept."""
        for original in (one for name in names for one in corpus.originals.filter(name=name)):
            job = transcription.latest_job(original)
            if job and job.is_unfinished and not joining.transcripts(original).exists():
                try:
                    transcribing.follow(self, job)
                    self.say(f"Transcribed {original.name}")
                except Refused as error:
                    self.say(f"Warning: {error}\nThen run `goldalign transcribe`, or import its transcript.")

    def _show(self, report: Report, *, preview: bool) -> None:
        for warning in report.warnings:
            self.say(f"Warning: {warning}")
        if report.state == State.REFUSED:
            self.say(f"Refused: {self.with_flag(report.message, report.option)}")
        elif not self.as_json:
            detected = ", ".join(filter(None, (report.format, report.encoding, report.modality)))
            self.stdout.write(f"{report.name}{detected and f' ({detected})'}: {report.message}")
            for row in report.sample if preview else ():
                parts = [row["segment_id"], row["text"]] if "text" in row else [row["left"], row["right"]]
                self.stdout.write("    " + "  |  ".join(" ".join(part.split())[:120] for part in parts))
