"""Annotators' pseudonyms. Each is stored when it is first needed, and never changes within its corpus."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import Max, Min

from annotation.models import Corpus, Participant, Pseudonym


def lacking(corpus: Corpus) -> list[int]:
    """The row ids of the annotators who have none yet, in order of joining."""
    people = Participant.objects.filter(campaign__corpus=corpus).exclude(
        annotator__in=corpus.pseudonyms.values("user")
    )
    joined = people.values_list("annotator").annotate(first=Min("pk")).order_by("first")
    return [user_id for user_id, _ in joined]


def assign(corpus: Corpus) -> None:
    """Give one to each annotator who has none. It writes, so call it before a snapshot."""
    if not lacking(corpus):
        return
    with transaction.atomic():
        Corpus.objects.select_for_update(no_key=True).get(pk=corpus.pk)
        last = corpus.pseudonyms.aggregate(last=Max("number"))["last"] or 0
        Pseudonym.objects.bulk_create(
            Pseudonym(corpus=corpus, user_id=user_id, number=number)
            for number, user_id in enumerate(lacking(corpus), last + 1)
        )


def by_name(corpus: Corpus) -> dict[str, str]:
    stored = corpus.pseudonyms.values_list("user__username", "number")
    return {name: f"annotator-{number}" for name, number in stored}


def apply(corpus: Corpus, rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Rows of any table, with nothing that names a person. Comments often do, so they go."""
    names = by_name(corpus)
    for row in rows:
        if "annotator" in row:
            yield {**row, "annotator": names[row["annotator"]], "comment": ""}
        elif "adjudicator" in row:
            yield {**row, "adjudicator": None, "comment": None}
        else:
            yield row
