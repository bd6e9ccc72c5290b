"""What can be exported. The pages offer by the same rules that a request is refused by."""

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from alignment_engine.writers.columns import COLUMNS
from alignment_engine.writers.dataset import aligned_labels
from alignment_engine.writers.formats import DATASET_FORMATS
from alignment_engine.writers.tables import TABLE_FORMATS
from annotation.errors import Conflict, Refused
from annotation.models import Campaign, Corpus, Release
from annotation.services import task_types
from annotation.services.exports import releases
from annotation.services.gold import tallies
from annotation.services.runs import runs

TABLES = tuple(COLUMNS)
ARCHIVE = "release"  # a release's own files, byte for byte
FORMATS = (*TABLE_FORMATS, *DATASET_FORMATS, ARCHIVE)


def tables(corpus: Corpus, campaign: Campaign | None, frozen: Release | None = None) -> list[str]:
    if campaign is None:
        return ["segments", *["candidates"] * runs.ready(corpus).exists()]
    has_candidates = frozen is None and campaign.run_id is not None
    return [
        *["blocks"] * task_types.of(campaign).has_blocks,
        "gold",
        "judgments",
        "segments",
        *["candidates"] * has_candidates,
    ]


def dataset_formats(campaign: Campaign, frozen: Release | None = None) -> list[str]:
    return [format for format in DATASET_FORMATS if not _refusal(format, campaign, frozen)]


def needs_blocks(table: str, format: str) -> bool:
    return table == "blocks" or (format in DATASET_FORMATS and DATASET_FORMATS[format].needs_blocks)


def with_blocks(corpus: Corpus, campaigns: list[Campaign]) -> list[Campaign]:
    """Those of the campaigns that have blocks. There must be one."""
    if found := [campaign for campaign in campaigns if task_types.of(campaign).has_blocks]:
        return found
    cause = f"no campaign of {corpus.name} does"
    if len(campaigns) == 1:
        cause = f"{campaigns[0].name} asks for {campaigns[0].task}"
    raise Refused(
        f"This export needs blocks. Only a campaign that aligns documents has them, and {cause}. "
        "Export the table gold instead."
    )


def check_dataset(format: str, campaign: Campaign, frozen: Release | None, both_ways: bool = False) -> None:
    if both_ways and task_types.of(campaign).has_fixed_sides:
        raise Refused(
            f"The sides of {campaign.name} are fixed, so its labels hold one way only.", option="both_ways"
        )
    if refusal := _refusal(format, campaign, frozen):
        raise refusal


def _refusal(format: str, campaign: Campaign, frozen: Release | None) -> Refused | None:
    task = task_types.of(campaign)
    if DATASET_FORMATS[format].needs_blocks and not task.has_blocks:
        return Refused(
            f"The format {format} needs blocks, and {campaign.name} asks for {campaign.task}. "
            "Export a campaign that aligns documents, or choose another format."
        )
    offered = task.dataset_formats
    if offered is not None and format not in offered:
        return Refused(
            f"The format {format} needs graded pairs, and {campaign.name} asks for {campaign.task}. "
            f"Choose one of: {', '.join([*TABLE_FORMATS, *offered])}."
        )
    if format == "sts" and not task.summary_scheme.is_ordered:
        return Refused(f"The format sts needs grades, and the labels of {campaign.name} have no order.")
    is_binary = format == "msrp" or DATASET_FORMATS[format].needs_aligned
    if is_binary and frozen and not aligned_labels(releases.study(frozen)):
        return Refused(
            f"No label of release {frozen.number} counts as aligned, so it has no {format} export."
        )
    if is_binary and not frozen and (reason := task.why_no_alignment(f"{format} export")):
        return Refused(reason)
    if format != "report" and not (frozen.gold_count if frozen else tallies.gold(campaign)):
        return Conflict(f"{campaign.name} has no gold yet. Label or adjudicate some {task.noun}s first.")
    needs_aligned = DATASET_FORMATS[format].needs_aligned
    if needs_aligned and not (frozen.aligned_count if frozen else tallies.aligned(campaign)):
        return Conflict(f"Nothing in this gold is aligned, so {format} would be empty. Choose a table.")
    return None


def check_options(table: str, format: str, release: int | None, standoff: bool, url: str) -> None:
    if table not in TABLES:
        raise Refused(f"There is no table {table!r}. Choose one of: {', '.join(TABLES)}.")
    if format not in FORMATS:
        raise Refused(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    if format not in TABLE_FORMATS and table not in ("gold", "blocks"):
        raise Refused(f"The format {format} is for the gold. For {table}, choose {', '.join(TABLE_FORMATS)}.")
    if standoff and (format == ARCHIVE or (format in DATASET_FORMATS and DATASET_FORMATS[format].needs_text)):
        raise Refused(f"The format {format} always holds text. For stand-off, choose a table, qrels or TEI.")
    if format == ARCHIVE and release is None:
        raise Refused("The format release needs a release's number.", option="release")
    if table == "candidates" and release is not None:
        raise Refused("A release holds no candidates. Export them without naming a release.")
    if url:
        try:
            URLValidator(["http", "https"])(url)
        except ValidationError:
            raise Refused(
                f"{url!r} is no web address. Give one that starts with https://.", option="url"
            ) from None
