"""Compare the gold of two releases."""

from collections.abc import Iterator
from typing import Any

from alignment_engine.writers.dataset import Row, aligned_labels
from annotation.models import Release, User
from annotation.services import task_types
from annotation.services.exports.releases import rows, study
from annotation.services.gold import blindness


def diff(old: Release, new: Release, limit: int | None = None, *, viewer: User | None) -> dict[str, Any]:
    """The gold pairs that were added, removed or relabelled. `limit` caps each list, but not its count."""
    blindness.record_gold_shown({old.campaign, new.campaign}, viewer)
    before, marked, remarked = {}, {}, 0
    for row in _gold(old):
        before[_pair(row)] = row["label"]
        if any(_marks(row)):
            marked[_pair(row)] = _marks(row)
    counts = dict.fromkeys(("added", "removed", "changed", "unchanged"), 0)
    lists: dict[str, list[dict[str, Any]]] = {"added": [], "removed": [], "changed": []}

    def record_change(kind: str, row: Row, was: Any, now: Any) -> None:
        counts[kind] += 1
        if kind in lists and (limit is None or counts[kind] <= limit):
            pair = {name: row[name] for name in ("segment_a", "segment_b", "text_a", "text_b")}
            lists[kind].append({**pair, "before": was, "after": now})

    for row in _gold(new):
        was = before.pop(_pair(row), None)
        kind = "added" if was is None else "unchanged" if was == row["label"] else "changed"
        record_change(kind, row, was, row["label"])
        remarked += kind == "unchanged" and _marks(row) != marked.get(_pair(row), _marks({}))
    for row in _gold(old) if before else ():
        if _pair(row) in before:
            record_change("removed", row, row["label"], None)
    sides = max(task_types.of(release.campaign).sides for release in (old, new))
    note = f"Of the unchanged pairs, {remarked:,} have other tags or spans." if remarked else ""
    about = {
        "old": old.number,
        "new": new.number,
        "sides": sides,
        "warning": f"{_warning(old, new)} {note}".strip(),
    }
    return {**about, "counts": counts, **lists}


def _gold(release: Release) -> Iterator[Row]:
    """Blocks are compared passage by passage, so that a change of grouping, tag or "no counterpart" shows."""
    if not task_types.of(release.campaign).has_blocks:
        yield from rows(release, "gold")
        return
    for row in rows(release, "blocks"):
        answer = {name: row[name] for name in ("right", "label", "tags")}
        texts = {"text_a": row["text_left"], "text_b": row["text_right"]}
        for key in row["left"]:
            others = [other for other in row["left"] if other != key]
            yield {"segment_a": key, "segment_b": key, **texts, "label": answer | {"with": others}}


def _warning(old: Release, new: Release) -> str:
    """A difference between the two that the lists of pairs do not show."""
    if old.campaign != new.campaign:
        return f"These releases are of different campaigns: {old.campaign.name} and {new.campaign.name}."
    before, after = (aligned_labels(study(release)) for release in (old, new))
    if before == after:
        return ""
    if study(new)["campaign"]["scale"]:
        return f"The lowest label that counts as aligned went from {before[0]} to {after[0]}."
    return f"The aligned labels went from {', '.join(before) or 'none'} to {', '.join(after) or 'none'}."


def _marks(row: Row) -> list[Any]:
    return [row.get(name) or [] for name in ("tags", "spans_a", "spans_b")]


def _pair(row: Row) -> tuple[str, str]:
    return row["segment_a"], row["segment_b"]
