"""What `campaign` and `ask` share: the flags for a campaign's rules, and finding the campaign to change."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from alignment_engine.readers.decoding import decode
from annotation.errors import Conflict
from annotation.management import base
from annotation.models import Campaign, Corpus
from annotation.models.campaigns import DEFAULT_OVERLAP
from annotation.services.campaigns import campaigns

RULES = ("overlap", "overlap_share", "policy")


def add(parser: CommandParser, unit: str) -> None:
    """Add the flags. `unit` is what the campaign asks about, such as "pair"."""
    parser.add_argument("corpus")
    parser.add_argument("name")
    parser.add_argument("--overlap", type=int, help=f"annotators per {unit} (default {DEFAULT_OVERLAP})")
    parser.add_argument(
        "--overlap-share", type=float, help=f"the share of {unit}s that get it (default 1); others get one"
    )
    parser.add_argument("--policy", choices=Campaign.Policy.values, help="for gold (default unanimous)")
    parser.add_argument("--guidelines", type=Path, metavar="FILE", help="Markdown")
    parser.add_argument("--question", metavar="TEXT", help=f"shown above every {unit}")
    parser.add_argument(
        "--describe", action="append", default=[], metavar="LABEL=TEXT", help="what it means; may be repeated"
    )
    parser.add_argument("--no-source", metavar="TEXT", help="the empty answer in a campaign of sources")


def given(options: dict[str, Any], rules: tuple[str, ...] = RULES) -> dict[str, Any]:
    """The rules, wording and guidelines that were given, as arguments for the `campaigns` service."""
    found = {rule: options[rule] for rule in (*rules, "question", "no_source") if options[rule] is not None}
    if options["describe"]:
        found["descriptions"] = base.assignments(options["describe"], "--describe")
    if path := options["guidelines"]:
        found["guidelines"] = decode(path.read_bytes(), path.name).text
    return found


def existing(corpus: Corpus, name: str) -> Campaign:
    campaign = campaigns.named(name)
    if campaign.corpus != corpus:
        raise Conflict(f"The campaign {name} belongs to the corpus {campaign.corpus}, not {corpus}.")
    return campaign
