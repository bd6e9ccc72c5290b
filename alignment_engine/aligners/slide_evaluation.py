"""Accuracy and errors of aligners that give each slide region at most one source."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any

from alignment_engine.errors import InputError
from alignment_engine.records import REGION_TYPES, Segment

Gold = Mapping[str, Collection[str]]
Links = Iterable[tuple[str, str, float]]

ERRORS = {
    "BR": "linked, but a better region exists",
    "NR": "linked, but no region exists",
    "ER": "not linked, but a region exists",
}
UNTYPED = "untyped"


def region_type(segment: Segment) -> str:
    """From the segment's place, or else from a `region` column of its table."""
    columns = (value for name, value in segment.metadata.items() if name.strip().lower() == "region")
    name = str(segment.place.get("region") or next(columns, None) or "").strip().lower()
    letters = "".join(filter(str.isalpha, name))
    return next((known for known in REGION_TYPES if known.replace(" ", "") == letters), name or UNTYPED)


def evaluate_slides(segments: Sequence[Segment], links: Mapping[str, Links], gold: Gold) -> dict[str, Any]:
    """Compare aligners, given each one's links by name. The result is JSON-able.

    `gold` maps a slide region to its sources, or to none for "not in the paper". Other regions are not
    judged. A link is right when it names any of the sources. A share of nothing is None.
    """
    by_id = {segment.segment_id: segment for segment in segments}
    for region, sources in gold.items():
        for segment_id in (region, *sources):
            if segment_id not in by_id:
                raise InputError(
                    f"The gold names {segment_id!r}, which is not among the segments. "
                    "Use the gold and the segments of one corpus."
                )
    by_type: dict[str, list[str]] = {name: [] for name in REGION_TYPES}
    for region in gold:
        by_type.setdefault(region_type(by_id[region]), []).append(region)
    outcomes = {name: _outcomes(name, found, gold) for name, found in links.items()}
    return {
        "aligners": [
            {
                "aligner": name,
                **_tally(gold, outcome, gold),
                "by_region": [
                    {"region": kind, **_tally(regions, outcome, gold)}
                    for kind, regions in by_type.items()
                    if regions
                ],
            }
            for name, outcome in outcomes.items()
        ],
        "error_reduction": [
            {"from": first, "to": second, **_reduction(outcomes[first], outcomes[second])}
            for first, second in permutations(outcomes, 2)
        ],
    }


def _outcomes(name: str, links: Links, gold: Gold) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for a, b, _ in links:
        region, source = (a, b) if a in gold else (b, a)
        if region in gold and chosen.setdefault(region, source) != source:
            raise InputError(
                f"{name} links {region!r} more than once. Align with the slides' modality as the source."
            )
    outcomes = {}
    for region, sources in gold.items():
        if region not in chosen:
            outcomes[region] = "ER" if sources else "correct"
        elif chosen[region] in sources:
            outcomes[region] = "correct"
        else:
            outcomes[region] = "BR" if sources else "NR"
    return outcomes


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _tally(regions: Collection[str], outcomes: Mapping[str, str], gold: Gold) -> dict[str, Any]:
    counts = Counter(outcomes[region] for region in regions)
    alignable = sum(bool(gold[region]) for region in regions)
    return {
        "regions": len(regions),
        "alignable": alignable,
        "correct": counts["correct"],
        "raw_accuracy": _share(counts["correct"], len(regions)),
        "alignable_accuracy": _share(alignable - counts["BR"] - counts["ER"], alignable),
        "errors": {error: counts[error] for error in ERRORS},
    }


def _reduction(first: Mapping[str, str], second: Mapping[str, str]) -> dict[str, Any]:
    """The share of the first aligner's errors that the second gets right, and the errors that it adds."""
    made = Counter(outcome for outcome in first.values() if outcome != "correct")
    fixed = Counter(first[region] for region in first if first[region] != "correct" == second[region])
    counts = {error: (made[error], fixed[error]) for error in ERRORS}
    counts["overall"] = made.total(), fixed.total()
    return {
        **{
            name: {"errors": errors, "fixed": mended, "reduction": _share(mended, errors)}
            for name, (errors, mended) in counts.items()
        },
        "introduced": sum(first[region] == "correct" != second[region] for region in first),
    }
