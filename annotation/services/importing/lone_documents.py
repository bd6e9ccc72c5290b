"""Warn of documents that would meet no other. That is known only once all of an import's files are read."""

from collections import Counter
from collections.abc import Iterable, Sequence

from django.db.models import Count

from alignment_engine.readers.tabular.rows import listing
from alignment_engine.records import Segment as Record
from annotation.models import Corpus, Document
from annotation.services.db.bulk import chunks
from annotation.services.importing.reports import Report, State

_MAX_GROUPS = 5000  # that a report lists
_ADVICE = "Pairs never cross groups. Check the group's spelling; Edit segments can correct it later."


def count_by_group(new: Iterable[Record]) -> dict[str, int]:
    counts = Counter(group for group, *_ in {(s.group, s.document, s.modality) for s in new})
    return dict(sorted(counts.items())[:_MAX_GROUPS])


def warn(corpus: Corpus, reports: Sequence[Report]) -> list[str]:
    """Bring the warning in each of these reports up to date, and return those that stand."""
    waiting = sum((Counter(r.groups) for r in reports if r.state == State.READY), Counter[str]())
    stored = Document.objects.filter(corpus=corpus.pk)
    totals = waiting.copy()
    for chunk in chunks({group for report in reports for group in report.groups}):
        totals.update(dict(stored.filter(group__in=chunk).values_list("group").annotate(Count("pk"))))
    is_first = stored.count() + waiting.total() < 2  # more will come, as one text is no study
    found = []
    for report in reports:
        report.warnings = [warning for warning in report.warnings if not warning.endswith(_ADVICE)]
        lone = [group for group in report.groups if totals[group] == 1]
        if lone and not is_first and report.state in (State.READY, State.IMPORTED):
            names = listing((repr(group) if group else "no group" for group in lone), 3)
            others = stored.exclude(group__in=["", *lone[:100]]).values_list("group", flat=True).distinct()
            known = listing(map(repr, others.order_by("group")[:_MAX_GROUPS]), 5)
            found.append(
                f"{report.name}: a document would meet no other, as it is alone in its group: {names}. "
                f"{f'The corpus also has: {known}. ' if known else ''}{_ADVICE}"
            )
            report.warnings.append(found[-1])
    return found
