"""Leave out the rows of a file whose two texts stand the other way round than the campaign has them."""

from collections.abc import Iterator

from alignment_engine.readers.reading import limit_warnings
from annotation.models import Campaign
from annotation.services.db.bulk import chunks
from annotation.services.gold import pairs
from annotation.services.importing import side_matching
from annotation.services.task_types import fixed_sides
from annotation.services.task_types.fixed_sides import Place

_LATER = 2**63  # than any stored document


def leave_out(campaign: Campaign, matched: side_matching.Matched, name: str) -> None:
    """A label on the other order answers another question. A row with no label is turned when handed out."""
    if not fixed_sides.rule_of(campaign):
        return
    problems = list(_problems(campaign, matched))
    rows = list(zip(matched.pairs, problems, strict=True))
    if warnings := [f"{row[0].where}: the pair was left out. {problem}" for row, problem in rows if problem]:
        first = f"{name}: {len(warnings):,} of {len(rows):,} pairs do not fit the sides of {campaign.name}."
        matched.plan.warnings[:0] = limit_warnings([first, *warnings], name)
        matched.pairs = [row for row, problem in rows if not problem]


def _problems(campaign: Campaign, matched: side_matching.Matched) -> Iterator[str]:
    row_id = side_matching.row_ids(campaign.corpus_id, {key for _, *sides in matched.pairs for key in sides})
    stored = fixed_sides.places(row_id.values())
    place = {key: stored[pk] for key, pk in row_id.items()}
    documents: dict[str, int] = {}
    for position, new in enumerate(matched.plan.new):
        number = documents.setdefault(new.document, _LATER + len(documents))
        place[new.segment_id] = Place(new.modality, number, position)
    key_of = {pk: key for key, pk in row_id.items()}
    known = {pairs.key(row_id[a], row_id[b]) for _, a, b in matched.pairs if a in row_id and b in row_id}
    settled = {
        (key_of[pair.sides[0]], key_of[pair.sides[1]])
        for chunk in (chunks(known) if campaign.pk else ())
        for pair in pairs.find_all(campaign, set(chunk)).values()
    }
    is_listed = fixed_sides.rule_of(campaign) == fixed_sides.Rule.LISTED
    for listed, a, b in matched.pairs:
        is_labelled = listed.judgments or listed.gold or listed.predictions
        if not (is_labelled or is_listed) and fixed_sides.fits(campaign, place[b], place[a]):
            yield ""
        elif problem := fixed_sides.problem(campaign, place[a], place[b]):
            yield f"{problem} Check the order of the file's columns, and the modalities."
        elif (b, a) in settled:
            yield "These two texts are a pair already, in the other order. Give that order its own campaign."
        else:
            settled.add((a, b))
            yield ""
