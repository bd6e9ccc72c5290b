"""What changed the gold, and one pair's history."""

from django.http import HttpRequest, HttpResponse

from annotation import access
from annotation.access import Right
from annotation.errors import NotFound
from annotation.pages.base import campaign_page, number_in, user_of
from annotation.services.gold import history

_PAGE_SIZE = 50


def changes(request: HttpRequest, name: str) -> HttpResponse:
    """The changes, or with `?segment=` that segment's pairs."""
    user = user_of(request)
    campaign = access.campaign(user, name, Right.RESEARCH)
    segment, after = request.GET.get("segment", "").strip(), number_in(request, "after")
    page, problem = None, ""
    if not segment:
        page = history.gold_changes(campaign=campaign, viewer=user, after=after, limit=_PAGE_SIZE)
    else:
        try:
            page = history.pairs_of_segment(
                campaign=campaign, viewer=user, segment=segment, after=after, limit=_PAGE_SIZE
            )
        except NotFound as error:
            problem = str(error)
    context = {"page": page, "segment": segment, "problem": problem}
    return campaign_page(request, campaign, "gold/changes.html", "gold-changes", **context)


def pair_history(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    pair = history.of_pair(campaign=campaign, viewer=user_of(request), pair_id=pk)
    return campaign_page(request, campaign, "gold/pair.html", "gold-changes", pair=pair)
