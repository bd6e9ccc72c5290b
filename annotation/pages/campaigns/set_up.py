"""The way from a preset to a campaign. Its one address leads to whichever step is next."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotation import access
from annotation.access import Right
from annotation.models import ImportFile, Job, Run
from annotation.pages.base import corpus_page, number_in, user_of
from annotation.services.campaigns import campaigns, presets, set_up
from annotation.services.gold.pace import LONG_HOURS
from annotation.services.importing import preset_imports
from annotation.services.runs import runs


def preset_in(request: HttpRequest) -> str:
    """The preset that the address names. A mangled link names none."""
    return name if (name := request.GET.get("preset", "")) in presets.PRESETS else ""


def next_step(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    chosen = preset_in(request) or preset_imports.last_preset(corpus)
    preset = presets.named(chosen)
    if waiting := preset_imports.unfinished(corpus, chosen):
        return redirect("import-report", waiting.pk)
    if preset.work == "listed" or not corpus.segments.active().exists():
        return redirect(f"{reverse('import', args=[corpus.name])}?preset={chosen}")
    left = request.GET.get("left")
    plan = set_up.plan(
        corpus,
        preset,
        left=left if left and corpus.documents.filter(modality=left).exists() else None,
        overlap=min(number_in(request, "overlap"), campaigns.MAX_OVERLAP) or None,
    )
    titles = {side.modality: side.title for side in preset.sides}
    last_import = preset_imports.latest(corpus)
    hours_each = (plan.hours or 0) / plan.overlap
    context = {
        "chosen": chosen,
        "preset": preset,
        "presets": presets.PRESETS,
        "plan": plan,
        "noun": "passage" if preset.work == "documents" else "pair",
        "hours_each": hours_each,
        "is_long": hours_each > LONG_HOURS,
        "lefts": [(modality, titles.get(modality, modality)) for modality in plan.modalities],
        "job": _scoring_job(plan.run),
        "last_campaign": corpus.campaigns.order_by("pk").last(),
        "last_import": last_import,
        "refused": last_import.files.filter(state=ImportFile.State.REFUSED).count() if last_import else 0,
    }
    return corpus_page(request, corpus, "campaigns/set_up.html", "corpus", **context)


def _scoring_job(run: Run | None) -> Job | None:
    if run is None or run.state == Run.State.READY:
        return None
    jobs = runs.jobs_of(run).order_by("pk")
    return jobs.exclude(state=Job.State.DONE).first() or jobs.last()
