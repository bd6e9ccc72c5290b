"""A campaign's gold, in the form that the engine scores against."""

from alignment_engine.evaluation.reference import Reference
from annotation.errors import Refused
from annotation.models import Campaign, Origin
from annotation.services import task_types
from annotation.services.gold import model_accounts, reapply, tallies


def of_campaign(campaign: Campaign, ids: set[str]) -> Reference:
    """The gold about the segments in `ids`. Gold about any other is left out, with a warning."""
    reapply.finish(campaign)
    task = task_types.of(campaign)
    gold, stale = Reference(judged_only=True, origin=_origin(campaign)), 0
    decided = list(campaign.gold_pairs.values_list("segment_a__key", "segment_b__key", "label"))
    answers = task.decode_all({label for *_, label in decided})
    for a, b, label in decided:
        if ids.issuperset([a, b or a, *task.segments_in(answers[label])]):
            task.add_gold(gold, a, b, answers[label])
        else:
            stale += 1
    if not (gold.pairs or gold.settled or gold.topics):
        raise Refused(
            f"The campaign {campaign.name} has no gold yet. Finish or adjudicate some labels first."
        )
    gold.note_stale(stale)
    gold.warnings += filter(None, [task.outdated_warning()])
    if model_accounts.gold(campaign.gold_pairs).exists():
        gold.warnings.append(f"The gold of {campaign.name} is model-labelled, wholly or in part.")
    return gold


def _origin(campaign: Campaign) -> str:
    run = campaign.run
    if run is None:
        return ""
    method = run.method_name
    if campaign.pairs.filter(origin=Origin.ADAPTIVE).exists():
        return f"the adaptive order, which starts from the scores of {method} and others"
    # A campaign that has judged every pair in scope owes nothing to the method that ordered them.
    return "" if tallies.gold(campaign) >= run.pair_count else f"the highest-scoring candidates of {method}"
