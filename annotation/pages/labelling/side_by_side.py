"""Two documents side by side: with an annotator's own links, or as a reader over the gold."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation import access
from annotation.access import Right
from annotation.api.labelling.side_by_side import shown
from annotation.models import Campaign, Segment
from annotation.pages.base import campaign_page, user_of
from annotation.services.labelling import links, side_by_side


def compare(request: HttpRequest, name: str) -> HttpResponse:
    user = user_of(request)
    campaign = access.campaign(user, name, Right.LABEL)
    view = side_by_side.own(campaign=campaign, annotator=user, **_query(request))
    if not campaign.is_open:
        problem = "This campaign is closed."
    elif links.is_set_aside(campaign, user):
        problem = "Your labels here are set aside, so you cannot add links."
    elif not links.may_work(campaign, user):
        problem = "Finish the training round on the Label page before you add links."
    else:
        problem = links.scope_problem(campaign, view.left.anchor.document, view.right.anchor.document)
    return _page(request, campaign, view, "compare", problem=problem, can_add=not problem)


def reader(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    view = side_by_side.gold(campaign=campaign, user=user_of(request), **_query(request))
    return _page(request, campaign, view, "reader")


def _query(request: HttpRequest) -> dict[str, Any]:
    query = request.GET
    return {"left": query.get("left", ""), "right": query.get("right", ""), "group": query.get("group")}


def _page(
    request: HttpRequest, campaign: Campaign, view: side_by_side.View, tab: str, **context: Any
) -> HttpResponse:
    group = view.left.anchor.document.group
    listed = side_by_side.choices(campaign, group)
    data = shown(view, campaign.aligned_labels)
    return campaign_page(
        request,
        campaign,
        f"side_by_side/{tab}.html",
        tab,
        group=group,
        groups=side_by_side.groups(campaign),
        panes=[
            {"side": side, "options": _options(listed, window.anchor), **data[side]}
            for side, window in (("left", view.left), ("right", view.right))
        ],
        has_links=bool(view.links),
        scale=[(label.name, label.description) for label in campaign.scheme.labels],
        data={
            **data,
            "api": reverse("api:links", args=[campaign.name]),
            "aligned": campaign.aligned_labels,
            "maxPairs": links.MAX_PAIRS,
        },
        **context,
    )


def _options(listed: list[tuple[Any, str]], anchor: Segment) -> list[tuple[Any, str]]:
    """The documents to choose from. The shown one keeps its place, and is there even past the limit."""
    return list((dict(listed) | {anchor.document: anchor.key}).items())
