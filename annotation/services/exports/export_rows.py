"""The rows of the exported tables.

Each row comes with a cursor, from which a later call can go on. Rows are fetched by key and never by
offset, so the last page costs what the first does, and no row comes twice while labels arrive.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from alignment_engine.candidates.bands import band_name, band_of
from annotation.models import (
    AnswerSegment,
    Assignment,
    Campaign,
    Corpus,
    Judgment,
    Pair,
    Run,
    Scheme,
    Segment,
)
from annotation.services import task_types
from annotation.services.exports import extra_columns
from annotation.services.gold import model_accounts
from annotation.services.runs import candidates, listed_scores

Cursor = tuple[int, ...]
Rows = Iterator[tuple[Cursor, dict[str, Any]]]

START: Cursor = (0, 0, 0)
FETCH_SIZE = 1000  # rows per query

_SIDES = {
    f"{name}_{side}": f"segment_{side}__{field}"
    for name, field in [
        ("segment", "key"),
        ("text", "text"),
        ("document", "document__name"),
        ("modality", "document__modality"),
        ("place", "place"),
    ]
    for side in "ab"
}
_GOLD = {
    **_SIDES,
    "group": "segment_a__document__group",
    "adjudicator": "adjudication__adjudicator__username",
    "comment": "adjudication__comment",
    **{name: name for name in ("label", "decided_by", "origin", "score", "band")},
}
_JUDGMENTS = {
    "segment_a": "pair__segment_a__key",
    "segment_b": "pair__segment_b__key",
    "annotator": "annotator__username",
    "by_model": "annotator__is_model",
    **{name: f"pair__{name}" for name in ("origin", "score", "band")},
    **{name: name for name in ("label", "blind_label", "comment", "revision", "seat", "is_set_aside")},
    **{name: name for name in ("suggested_by", "suggested_label")},
}


def exported_segments(corpus: Corpus) -> QuerySet[Segment]:
    """The active segments, and those that were excluded or replaced but that a pair or an answer names."""
    as_a, as_b = (
        Exists(Pair.objects.filter(**{side: OuterRef("pk")})) for side in ("segment_a", "segment_b")
    )
    in_answer = Exists(AnswerSegment.objects.filter(segment=OuterRef("pk")))
    return corpus.segments.filter(Q(state=Segment.State.ACTIVE) | as_a | as_b | in_answer)


def segments(corpus: Corpus, after: Cursor = START, fetch: int = FETCH_SIZE) -> Rows:
    query = exported_segments(corpus).order_by("document_id", "position", "pk")
    names = {"group": F("document__group"), "modality": F("document__modality"), "name": F("document__name")}
    names["original_file"] = F("document__original__name")
    fields = (
        "pk",
        "document_id",
        "position",
        "key",
        "text",
        "state",
        "place",
        "metadata",
        "document__language",
    )
    while True:
        document, position, pk = after[:3]
        later = Q(document_id__gt=document) | Q(position__gt=position) | Q(position=position, pk__gt=pk)
        page = list(query.filter(later, document_id__gte=document).values(*fields, **names)[:fetch])
        for row in page:
            after = (row["document_id"], row["position"], row["pk"])
            own = {
                name: row[name]
                for name in ("group", "modality", "text", "state", "metadata", "original_file")
            }
            if row["document__language"]:
                own["language"] = row["document__language"]
            yield after, {**row["place"], "segment_id": row["key"], "document": row["name"], **own}
        if len(page) < fetch:
            return


def run_candidates(run: Run, after: Cursor = START, fetch: int = FETCH_SIZE) -> Rows:
    if run.candidates is None:
        return
    keys: dict[int, str] = {}
    imported = listed_scores.ScoreFinder(run) if run.scores_file else None
    for start in range(after[2], run.candidates.length, fetch):
        page = candidates.read(run.candidates.pk, start, min(start + fetch, run.candidates.length))
        if unknown := {pk for pair in page for pk in (pair.left, pair.right)} - keys.keys():
            keys.update(Segment.objects.filter(pk__in=unknown).values_list("pk", "key"))
        bands = band_of([pair.score or 0 for pair in page]).tolist()
        raw = imported.raw([p.left for p in page], [p.right for p in page]).tolist() if imported else []
        for pair, band, raw_score in zip_longest(page, bands, raw):
            a, b = sorted((pair.left, pair.right))  # as the sides of a labelled pair are
            row = {"segment_a": keys[a], "segment_b": keys[b], "score": pair.score, "band": band_name(band)}
            yield (0, 0, pair.position + 1), row | {"raw_score": raw_score} if imported else row


def gold(
    campaigns: Sequence[Campaign], after: Cursor = START, fetch: int = FETCH_SIZE, only: Sequence[int] = ()
) -> Rows:
    """`only` has the row ids of one campaign's pairs, if not all are wanted."""
    query = Pair.objects.filter(status=Pair.Status.GOLD, purpose=Pair.Purpose.WORK)
    for campaign, page in _pages(query, _GOLD, campaigns, after, fetch, only):
        scheme = campaign.scheme
        answers = task_types.of(campaign).decode_all({row["label"] for row in page.values()})
        by_model = model_accounts.gold_among(list(page))
        for pk, row in page.items():
            row["by_model"] = pk in by_model
            if row["decided_by"] != "adjudication":  # the pair may point at a ruling that was withdrawn
                row["adjudicator"] = row["comment"] = None
            for side in "ab":
                place = row.pop(f"place_{side}")
                row[f"start_{side}"], row[f"end_{side}"] = place.get("start"), place.get("end")
            row.update(
                label_columns(answers[row["label"]], scheme),
                label=answers[row["label"]],
                band=None if row["band"] is None else band_name(row["band"]),
                campaign=campaign.name,
            )
        extra_columns.add_to_gold(campaign, page)
        yield from (((0, campaign.pk, pk), row) for pk, row in page.items())


def judgments(
    campaigns: Sequence[Campaign], after: Cursor = START, fetch: int = FETCH_SIZE, only: Sequence[int] = ()
) -> Rows:
    """Current labels on the campaign's own pairs. Answers to training and check pairs are not data."""
    query = Assignment.objects.filter(state=Assignment.State.LABELLED, pair__purpose=Pair.Purpose.WORK)
    for campaign, page in _pages(query, _JUDGMENTS, campaigns, after, fetch, only):
        history = Judgment.objects.filter(assignment__in=list(page)).order_by("assignment_id", "revision")
        for pk, revision, seconds, view, version, created in history.values_list(
            "assignment_id", "revision", "seconds", "view", "guidelines_version", "created"
        ):
            row = page[pk]
            if revision <= row["revision"]:  # a newer one may have come since the page was read
                row.update(view=view, guidelines_version=version, created=created.isoformat())
                if seconds is not None:
                    row["seconds"] = round(row.get("seconds", 0) + seconds, 3)
        given = {row[name] for row in page.values() for name in ("label", "blind_label") if row[name]}
        answers = task_types.of(campaign).decode_all(given)
        scheme = campaign.scheme
        for row in page.values():
            row.update({name: row[name] or None for name in ("suggested_by", "suggested_label")})
            is_counted, is_set_aside = row.pop("seat") is not None, row.pop("is_set_aside")
            row.update(
                label_columns(answers[row["label"]], scheme),
                label=answers[row["label"]],
                blind_label=answers.get(row["blind_label"]),
                band=None if row["band"] is None else band_name(row["band"]),
                counted=is_counted,
                standing="counted" if is_counted else "set_aside" if is_set_aside else "extra",
                campaign=campaign.name,
            )
        extra_columns.add_to_judgments(campaign, page)
        yield from (((0, campaign.pk, pk), row) for pk, row in page.items())


def label_columns(answer: Any, scheme: Scheme) -> dict[str, Any]:
    """Labels that have no order have no grade, but may be aligned or not."""
    if not scheme.is_ordered and (aligned := scheme.aligned_labels):
        return {"grade": None, "aligned": answer in aligned}
    return grade_columns(answer, scheme.scale, scheme.aligned_from)


def grade_columns(answer: Any, scale: Sequence[str], aligned_from: int) -> dict[str, Any]:
    """An answer's `grade` and `aligned`. Both are empty for one that is not on a scale."""
    if answer not in scale:
        return {"grade": None, "aligned": None}
    grade = scale.index(answer)
    return {"grade": grade, "aligned": grade >= aligned_from}


def _other_side(column: str) -> str:
    stem, _, side = column.rpartition("_")
    return {"a": f"{stem}_b", "b": f"{stem}_a"}.get(side, column)


def _pages(
    query: QuerySet[Any],
    fields: Mapping[str, str],
    campaigns: Sequence[Campaign],
    after: Cursor,
    fetch: int,
    only: Sequence[int],
) -> Iterator[tuple[Campaign, dict[int, dict[str, Any]]]]:
    for campaign in sorted(campaigns, key=lambda campaign: campaign.pk):
        if campaign.pk < after[1]:
            continue
        last = after[2] if campaign.pk == after[1] else 0
        paths = list(fields.values())
        if task_types.of(campaign).sides == 1:  # every row has both sides' columns
            paths = [path.replace("segment_b", "segment_a") for path in paths]
        flipped = "is_flipped" if query.model is Pair else "pair__is_flipped"
        # With both conditions, SQLite would walk all of the campaign's rows for those few.
        wanted = query.filter(Q(pk__in=only) if only else Q(campaign=campaign))
        own = wanted.order_by("pk").values_list("pk", flipped, *paths)
        # Where the sides are fixed, side a is the left one.
        turned = list(map(_other_side, fields) if task_types.of(campaign).has_fixed_sides else fields)
        while page := list(own.filter(pk__gt=last)[:fetch]):
            yield (
                campaign,
                {
                    pk: dict(zip(turned if is_flipped else fields, values, strict=True))
                    for pk, is_flipped, *values in page
                },
            )
            if len(page) < fetch:
                break
            last = page[-1][0]
