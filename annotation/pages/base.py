"""What every page shares: the frame around a corpus or a campaign, with the tabs that this person may use."""

from typing import Any, cast

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation import access
from annotation.models import Campaign, Corpus, User

PAIRS = (Campaign.Task.PAIRS,)
ANY_TASK = tuple(Campaign.Task)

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
# The same, and the tasks that have it.
CAMPAIGN_TABS = [
    ("campaign", "Overview", "enter", ANY_TASK),
    ("label", "Label", "label", ANY_TASK),
    ("history", "My labels", "label", ANY_TASK),
    ("compare", "Documents", "label", PAIRS),
    ("guidelines", "Guidelines", "enter", ANY_TASK),
    ("adjudicate", "Adjudicate", "adjudicate", ANY_TASK),
    ("agreement", "Agreement", "research", ANY_TASK),
    ("recall", "Recall", "research", PAIRS),
    ("reader", "Reader", "research", PAIRS),
    ("quality", "Quality", "manage", ANY_TASK),
    ("export", "Export", "research", ANY_TASK),
    ("campaign-settings", "Settings", "manage", ANY_TASK),
]


def user_of(request: HttpRequest) -> User:
    """For views behind `login_required`."""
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
    tabs = [
        (route, title)
        for route, title, right, tasks in CAMPAIGN_TABS
        if can[right] and campaign.task in tasks
    ]
    frame = {"corpus": campaign.corpus, "campaign": campaign, "can": can, "tabs": tabs, "tab": tab}
    frame["tab_owner"] = campaign.name
    frame["models"] = list(
        campaign.participants.filter(annotator__is_model=True).values_list("annotator__username", flat=True)
    )
    return render(request, template, {**frame, **context})


def number_in(request: HttpRequest, name: str, default: int = 0) -> int:
    """A whole number from the query string. A mangled link falls back to the default."""
    text = request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else default
