"""A campaign's agreement report, and the same for a ratings file."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from alignment_engine.errors import InputError
from annotation import access
from annotation.access import Right
from annotation.errors import Refused
from annotation.pages.agreement import layout
from annotation.pages.base import campaign_page, user_of
from annotation.services import task_types
from annotation.services.agreement import agreement

_MAX_HEADERS = 100
_LEFT_OUT = {
    "not_blind": "given after seeing another's label",
    "assisted": "given with a model's suggestion in view",
    "extra": "beyond the overlap",
    "set_aside": "set aside",
    "check_answers": "on check pairs",
}


def campaign_report(request: HttpRequest, name: str) -> HttpResponse:
    campaign = access.campaign(user_of(request), name, Right.RESEARCH)
    latest = agreement.latest(campaign=campaign)
    report = latest.stored.report if latest.stored else {}
    context: dict[str, Any] = {"latest": latest, "report": report}
    left_out = report.get("left_out", {})
    context["left_out"] = [
        f"{left_out[key]:,} {words}" for key, words in _LEFT_OUT.items() if left_out.get(key)
    ]
    if report and task_types.of(campaign).label_scheme.names:
        bands = {band["band"] or layout.NO_BAND: band for band in report["bands"]}
        chosen = request.GET.get("band", "")
        context["band"] = chosen if chosen in bands else ""
        context["shown"] = layout.lay_out(bands.get(chosen, report), unit="pairs")
    elif report.get("n") and not task_types.of(campaign).has_blocks:
        context["lead"] = layout.lead(report, unit="segments")
    return campaign_page(request, campaign, "agreement/campaign.html", "agreement", **context)


def ratings(request: HttpRequest) -> HttpResponse:
    """Report on an uploaded ratings file. Nothing is stored, so the form posts to this page."""
    columns = {column: request.POST.get(column, "") for column in ("item", "annotator", "label")}
    raters = request.POST.getlist("raters")
    context: dict[str, Any] = {"scale": request.POST.get("scale", ""), "columns": columns, "raters": raters}
    context["is_chosen"] = any([*raters, *columns.values()])
    if file := request.FILES.get("file"):
        try:
            report = agreement.upload_report(
                file=file, scale=context["scale"], columns=columns, raters=raters
            )
            context |= {"name": file.name, "warnings": report["warnings"]}
            context["shown"] = layout.lay_out(report, unit="items")
        except (Refused, InputError) as error:
            context["problem"] = str(error).replace("with --raters", "under “Choose columns”")
        context["headers"] = agreement.upload_headers(file=file)[:_MAX_HEADERS]
    elif request.method == "POST":
        context["problem"] = "No file arrived. Choose one that holds ratings."
    return render(request, "agreement/ratings.html", context, status=400 if "problem" in context else 200)
