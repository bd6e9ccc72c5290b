"""A campaign's progress, and what to do next."""

from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation import access, charts
from annotation.access import Right
from annotation.models import Campaign, Job
from annotation.pages.base import campaign_page, user_of
from annotation.services import task_types
from annotation.services.campaigns import lacks, next_steps, progress
from annotation.services.labelling import own_progress
from annotation.services.ordering import recall
from annotation.templatetags.display import label

MAX_STEPS = 3
# A step's heading, its button's words and route, and the right that the button needs.
STEPS = {
    "invite": ("Invite annotators", "Invite people", "people", "manage"),
    "measure": ("Check the agreement", "See the agreement", "agreement", "research"),
    "clarify": ("Make the guidelines clearer", "See the agreement", "agreement", "research"),
    "adjudicate": ("Settle the disputes", "Adjudicate", "adjudicate", "adjudicate"),
    "audit": ("Find out what is missing", "Plan an audit", "recall", "manage"),
    "label": ("Let the team label", "Label some yourself", "label", "label"),
    "export": ("Export the gold", "Export", "export", "research"),
    "open": ("Open the campaign", "Go to the settings", "campaign-settings", "manage"),
    "import": ("Import more text", "Import files", "import", "manage"),
}
_CORPUS_ROUTES = ("people", "import")


def overview(request: HttpRequest, name: str) -> HttpResponse:
    user = user_of(request)
    campaign = access.campaign(user, name, Right.ENTER)
    summary = progress.summary(campaign)
    by_label = {label(name): count for name, count in summary["labels"].items()}
    counted = f"Gold {task_types.of(campaign).noun}s"
    job = Job.objects.filter(subject=campaign.subject, is_quick=False).order_by("pk").last()
    is_merging = campaign.merged.filter(merged_answers=None).exists()
    is_changing = summary["rules_pending"] or is_merging
    can = access.rights(user, campaign.corpus_id)
    has_steps = can["research"] and not is_changing and not (job and job.is_unfinished)
    context = {
        "summary": summary,
        "steps": _steps(campaign, summary, can) if has_steps else [],
        "to_adjudicate": summary["disputed"] + summary["skipped"],
        "estimate": recall.report(campaign)["estimate"]
        if campaign.audits.exists() and not is_changing
        else None,
        "own": own_progress.of(campaign, user.pk, []),
        "lack": partial(lacks.of, campaign),  # annotators' pages never call it
        "team": campaign.participants.select_related("annotator").order_by("annotator__username"),
        "chart": charts.bars(f"{counted} per label", by_label, "Label", counted),
        "job": job if job and job.state != Job.State.DONE else None,
    }
    return campaign_page(request, campaign, "campaigns/overview.html", "campaign", **context)


def _steps(campaign: Campaign, summary: dict[str, Any], can: dict[str, bool]) -> list[dict[str, Any]]:
    shown = []
    for step in next_steps.of(campaign, summary)[:MAX_STEPS]:
        heading, button, route, right = STEPS[step.action]
        owner = campaign.corpus if route in _CORPUS_ROUTES else campaign
        url = reverse(route, args=[owner.name]) if can[right] else ""
        shown.append({"heading": heading, "reason": step.reason, "button": button, "url": url})
    return shown
