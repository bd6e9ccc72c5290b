"""Accuracy and errors of aligners that give each slide region at most one source."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import permutations
from typing import Any

from alignment_engine.errors import InputError, check_ids
from alignment_engine.records import REGION_TYPES, Segment

Sources = Mapping[str, Collection[str]]
Links = Iterable[tuple[str, str, float]]

ERRORS = {
    "BR": "linked, but a better region exists",
    "NR": "linked, but no region exists",
    "ER": "not linked, but a region exists",
}
_UNTYPED = "untyped"


def _region_type(segment: Segment) -> str:
    """A slide region's type, from its place, or else from a `region` column of its table."""
    columns = (value for name, value in segment.metadata.items() if name.strip().lower() == "region")
    name = str(segment.place.get("region") or next(columns, None) or "").strip().lower()
    letters = "".join(filter(str.isalpha, name))
    return next((known for known in REGION_TYPES if known.replace(" ", "") == letters), name or _UNTYPED)


def outcome(link: str | None, sources: Collection[str]) -> str:
    """Whether a region's link is "correct", given its gold sources, or else which of the ERRORS it is."""
    if link is None:
        return "ER" if sources else "correct"
    return "correct" if link in sources else "BR" if sources else "NR"


def evaluate_slides(segments: Sequence[Segment], links: Mapping[str, Links], gold: Sources) -> dict[str, Any]:
    """Compare aligners, given each one's links by name. The result is JSON-able.

    `gold` maps a slide region to its sources, or to none for "not in the paper". Other regions are not
    judged. A link is right when it names any of the sources. A share of nothing is None.
    "decks" has the same figures for each document that has judged regions.
    """
    by_id = {segment.segment_id: segment for segment in segments}
    decks: dict[str, dict[str, Collection[str]]] = {segment.document: {} for segment in segments}
    for region, sources in gold.items():
        check_ids((region, *sources), by_id, "The gold")
        decks[by_id[region].document][region] = sources
    outcomes = {name: _outcomes(name, found, gold) for name, found in links.items()}
    if all(len(own) < 2 for own in decks.values()):  # a table that names no documents has one for each row
        decks = {}
    by_deck = [{"deck": deck, **_comparison(by_id, outcomes, own)} for deck, own in decks.items() if own]
    return _comparison(by_id, outcomes, gold) | {"decks": by_deck}


def _comparison(
    by_id: Mapping[str, Segment], all_outcomes: Mapping[str, Mapping[str, str]], gold: Sources
) -> dict[str, Any]:
    """Each aligner's figures on the regions of `gold`, and how the aligners' errors differ there."""
    by_type: dict[str, list[str]] = {name: [] for name in REGION_TYPES}
    for region in gold:
        by_type.setdefault(_region_type(by_id[region]), []).append(region)
    outcomes = {name: {region: own[region] for region in gold} for name, own in all_outcomes.items()}
    aligners = []
    for name, own in outcomes.items():
        by_region = [{"region": kind, **_tally(ids, own, gold)} for kind, ids in by_type.items() if ids]
        aligners.append({"aligner": name, **_tally(gold, own, gold), "by_region": by_region})
    reductions = [
        {"from": first, "to": second, **_reduction(outcomes[first], outcomes[second])}
        for first, second in permutations(outcomes, 2)
    ]
    return {"aligners": aligners, "error_reduction": reductions}


def _outcomes(name: str, links: Links, gold: Sources) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for a, b, _ in links:
        region, source = (a, b) if a in gold else (b, a)
        if region in gold and chosen.setdefault(region, source) != source:
            raise InputError(
                f"{name} links {region!r} more than once. Align with the slides' modality as the source."
            )
    return {region: outcome(chosen.get(region), sources) for region, sources in gold.items()}


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _tally(regions: Collection[str], outcomes: Mapping[str, str], gold: Sources) -> dict[str, Any]:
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
    made = Counter(error for error in first.values() if error != "correct")
    fixed = Counter(first[region] for region in first if first[region] != "correct" == second[region])
    made["overall"], fixed["overall"] = made.total(), fixed.total()
    reductions = {
        name: {"errors": made[name], "fixed": fixed[name], "reduction": _share(fixed[name], made[name])}
        for name in (*ERRORS, "overall")
    }
    return {**reductions, "introduced": sum(first[region] == "correct" != second[region] for region in first)}
