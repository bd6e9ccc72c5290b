"""What every page shares: the frame around a corpus or a campaign, with the tabs that this person may use."""

from collections.abc import Sequence
from typing import Any, cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation import access
from annotation.models import Campaign, Corpus, User
from annotation.services import task_types
from annotation.services.task_types import Feature

# Route, title, and the right that it needs.
CORPUS_TABS = [
    ("corpus", "Overview", "enter"),
    ("documents", "Documents", "research"),
    ("import", "Import", "manage"),
    ("runs", "Runs", "research"),
    ("methods", "Methods", "research"),
    ("corpus-export", "Export", "research"),
    ("people", "People", "manage"),
    ("log", "Log", "manage"),
]
# The same, and the feature that the campaign's task must have.
CAMPAIGN_TABS = [
    ("campaign", "Overview", "enter", None),
    ("label", "Label", "label", None),
    ("history", "My labels", "label", None),
    ("compare", "Documents", "label", Feature.SIDE_BY_SIDE),
    ("guidelines", "Guidelines", "enter", None),
    ("adjudicate", "Adjudicate", "adjudicate", None),
    ("agreement", "Agreement", "research", None),
    ("recall", "Recall", "research", Feature.ORDERING),
    ("reader", "Reader", "research", Feature.READER),
    ("quality", "Quality", "manage", None),
    ("export", "Export", "research", None),
    ("campaign-settings", "Settings", "manage", None),
]
CROWD_TABS = [("label", "Label"), ("history", "My labels")]
QUALITY_SECTIONS = [
    ("quality", "Team", "manage", None),
    ("known-pairs", "Training and checks", "manage", None),
    ("crowd", "Crowd", "manage", None),
    ("other-campaigns", "Other campaigns", "research", Feature.COMPARISON),
    ("model-scores", "Models", "research", Feature.COMPARISON),
]


def user_of(request: HttpRequest) -> User:
    """The person who is logged in. The middleware has sent everyone else to the login page."""
    return cast(User, request.user)


def corpus_page(
    request: HttpRequest, corpus: Corpus, template: str, tab: str, **context: Any
) -> HttpResponse:
    can = access.rights(user_of(request), corpus.pk)
    tabs = [(route, title) for route, title, right in CORPUS_TABS if can[right]]
    frame = {"corpus": corpus, "can": can, "tabs": tabs, "tab": tab, "tab_owner": corpus.name}
    return render(request, template, {**frame, **context})


def campaign_page(
    request: HttpRequest, campaign: Campaign, template: str, tab: str, **context: Any
) -> HttpResponse:
    can = access.rights(user_of(request), campaign.corpus_id)
    task = task_types.of(campaign)
    tabs = _usable(CAMPAIGN_TABS, can, task)
    frame = {"corpus": campaign.corpus, "campaign": campaign, "can": can, "tabs": tabs, "tab": tab}
    frame |= {"task": task, "noun": task.noun, "tab_owner": campaign.name}
    models = campaign.participants.filter(annotator__is_model=True, is_set_aside=False)
    frame["models"] = list(models.values_list("annotator__username", flat=True))
    if user_of(request).is_crowd:
        frame |= {"tabs": CROWD_TABS, "models": [], "is_for_crowd": True}
    return render(request, template, {**frame, **context})


def quality_page(
    request: HttpRequest, campaign: Campaign, template: str, section: str, **context: Any
) -> HttpResponse:
    """A campaign's page under its Quality tab."""
    can = access.rights(user_of(request), campaign.corpus_id)
    sections = _usable(QUALITY_SECTIONS, can, task_types.of(campaign))
    context |= {"sections": sections, "section": section}
    return campaign_page(request, campaign, template, "quality", **context)


def _usable(
    tabs: Sequence[tuple[str, str, str, Feature | None]], can: dict[str, bool], task: task_types.TaskType
) -> list[tuple[str, str]]:
    return [tab[:2] for tab in tabs if can[tab[2]] and not (tab[3] and task.why_not(tab[3]))]


def number_in(request: HttpRequest, name: str, default: int = 0) -> int:
    """A whole number from the query string. A mangled link falls back to the default."""
    text = request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else default
