"""What an admin or a researcher should do next in a campaign."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django.template.defaultfilters import pluralize

from alignment_engine.agreement.verdict import verdict
from alignment_engine.agreement.wording import FEW_ITEMS, MEANINGS, figure
from annotation.models import AgreementReport, Campaign, Ranking
from annotation.services import task_types
from annotation.services.campaigns import team
from annotation.services.labelling import unfinished
from annotation.services.ordering import recall

Summary = Mapping[str, Any]  # from `progress.summary`

LOW_YIELD = 0.1  # of the latest pairs are aligned: the adaptive order is running dry


class Step(NamedTuple):
    action: str  # the overview has a heading and a link for each
    reason: str


def of(campaign: Campaign, summary: Summary) -> list[Step]:
    """The steps that apply, with those first that save the most hours."""
    if campaign.merged_into_id:
        return []
    has_work = campaign.is_open and (bool(summary["hours_left"]) or _is_ranking(campaign))
    steps = list(_while_labelling(campaign, summary)) if has_work else []
    noun = task_types.of(campaign).noun
    if waiting := summary["disputed"] + summary["skipped"]:
        reason = (
            f"{waiting:,} disputed or skipped {noun}{pluralize(waiting, ' is,s are')} not in the gold yet."
        )
        steps.append(Step("adjudicate", reason))
    if campaign.is_open and _needs_audit(campaign, summary, has_work):
        reason = (
            "A random sample of the unseen pairs says how many aligned ones are missing, and whether to stop."
        )
        steps.append(Step("audit", reason))
    if has_work:
        steps.append(Step("label", _work_left(campaign, summary)))
    if gold := summary["gold"]:
        state = " so far" if has_work else ", and the queue is empty" if campaign.is_open else ""
        reason = (
            f"{gold:,} {noun}{pluralize(gold, ' is,s are')} gold{state}. A release freezes a citable copy."
        )
        steps.append(Step("export", reason))
    if not steps and not campaign.is_open:
        steps.append(Step("open", "The campaign is closed, and has no gold."))
    return steps or [Step("import", "Nothing is left to hand out, and there is no gold.")]


def _is_ranking(campaign: Campaign) -> bool:
    """Whether the adaptive order has more pairs to offer."""
    is_adaptive = campaign.order == Campaign.Order.ADAPTIVE
    return is_adaptive and not Ranking.objects.filter(campaign=campaign).exclude(exhausted="").exists()


def _while_labelling(campaign: Campaign, summary: Summary) -> Iterator[Step]:
    is_empty = not unfinished.able_annotators(campaign) and not unfinished.expects_newcomers(campaign)
    if is_empty and not summary["judgments"]:
        yield Step("invite", "No annotator has joined yet.")
    elif warning := team.warning(campaign):
        yield Step("invite", warning)
    if campaign.overlap < 2 or not campaign.overlap_share:
        return
    # Measuring can take long, so this goes by the report that someone last looked at.
    stored = AgreementReport.objects.filter(campaign=campaign).first()
    report = stored.report if stored else {"n": 0}
    if report["n"] < FEW_ITEMS:
        if (summary["gold"] + summary["disputed"]) * campaign.overlap_share >= FEW_ITEMS and not (
            stored and stored.version == campaign.version
        ):
            yield Step(
                "measure", "There are enough answers to tell whether people read the guidelines alike."
            )
    elif "fleiss_kappa" in report and (found := verdict(report)).needs_action:
        value = f"{MEANINGS[found.key].title} was {figure(found.key, found.statistic['value'])}"
        yield Step("clarify", f"{value} when last measured. {found.advice}")


def _needs_audit(campaign: Campaign, summary: Summary, has_work: bool) -> bool:
    """An audit is worth its hours once the queue is empty, or an adaptive one runs dry."""
    task = task_types.of(campaign)
    if task.why_not(task_types.Feature.ORDERING) or not campaign.run_id or task.queue_warning:
        return False
    if not summary["aligned"] or campaign.audits.exists():
        return False
    if campaign.order == Campaign.Order.BANDS:
        return not has_work
    if not has_work or summary["gold"] < recall.RECENT_PAIRS:
        return False
    recent = recall.report(campaign)
    return recent["recent_found"] < LOW_YIELD * recent["recent_pairs"]


def _work_left(campaign: Campaign, summary: Summary) -> str:
    if not summary["judgments"]:
        return "Annotators find this campaign on their start page. Nobody has started."
    if campaign.order == Campaign.Order.ADAPTIVE:
        return "The likeliest pairs come first, and the order learns from each label."
    return "There is work left. Annotators find this campaign on their start page."
