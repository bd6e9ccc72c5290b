"""Upload files, check and correct their preview, read the report, and edit a document's segments."""

import json
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import filesizeformat
from django.urls import reverse
from django.utils.http import urlencode

from alignment_engine.readers import limits
from alignment_engine.readers.sources import RECORDING_NAME
from alignment_engine.scales import FOUR_GRADES
from annotation import access
from annotation.access import Right
from annotation.models import Document, Import, ImportFile, Job, Segment
from annotation.pages.base import corpus_page, user_of
from annotation.pages.campaigns.set_up import preset_in
from annotation.pages.importing.forms import CUTS, USES, BlockFileForm, FileForm, in_page_words
from annotation.services import task_types
from annotation.services.campaigns import presets, set_up
from annotation.services.corpora import search
from annotation.services.corpora.original_files import RECORDING
from annotation.services.editing import corrections
from annotation.services.gold import pace
from annotation.services.importing import layouts, preset_imports, uploads

State = ImportFile.State

_STATES = {
    State.REFUSED: "Refused",
    State.WAITING: "Not read yet",
    State.READY: "Ready",
    State.IMPORTED: "Imported",
    State.DUPLICATE: "Already there",
    State.SKIPPED: "Left out",
}
_CODE_PAGES = ("windows-1252", "windows-1250", "windows-1251")
_ENCODINGS = ("utf-8", "utf-16", *_CODE_PAGES, "mac-roman", "shift-jis", "gb18030")
_CAMPAIGN_FIELDS = ("scale", "aligned_from", "unordered", "fixed_sides", "overlap")  # of campaign_fields.html
_FILES_PER_PAGE = 25
_SEGMENTS_PER_PAGE = 200


def new(request: HttpRequest, name: str) -> HttpResponse:
    corpus = access.corpus(user_of(request), name, Right.MANAGE)
    latest = list(corpus.imports.order_by("-pk").values_list("pk", flat=True)[:20])
    earlier = Import.objects.filter(pk__in=latest).annotate(
        first=Min("files__name"),
        total=Count("files"),
        imported=Count("files", filter=Q(files__state=State.IMPORTED)),
        refused=Count("files", filter=Q(files__state=State.REFUSED)),
        waiting=Count("files", filter=Q(files__state__in=[State.WAITING, State.READY])),
    )
    importable = corpus.campaigns.filter(task__in=task_types.having(task_types.Feature.IMPORT))
    with_blocks = [one.name for one in corpus.campaigns.order_by("-pk") if task_types.of(one).has_blocks]
    preset = presets.PRESETS.get(chosen := preset_in(request))
    context = {
        "chosen": chosen,
        "preset": preset,
        "keeps_folders": layouts.keeps_folders({"preset": chosen}),
        "free_name": set_up.free_name(corpus) if preset else "",
        "pairs": preset.work == "listed" if preset else "pairs" in request.GET,
        "blocks": "blocks" in request.GET and bool(with_blocks) and not preset,
        "block_campaigns": with_blocks,
        "uses": USES,
        "cuts": CUTS,
        "groups": search.values_of(corpus, "group"),
        "campaigns": importable.values_list("name", flat=True),
        "earlier": earlier.filter(total__gt=0).select_related("actor").order_by("-pk"),
        "limit": limits.MAX_FILE_BYTES,
        "recordings": RECORDING_NAME.pattern,
        "recording_limit": limits.MAX_RECORDING_BYTES,
        "recording_limit_text": limits.megabytes(limits.MAX_RECORDING_BYTES),
        "limit_text": limits.megabytes(limits.MAX_FILE_BYTES),
    }
    return corpus_page(request, corpus, "importing/new.html", "import", **context)


def report(request: HttpRequest, pk: int) -> HttpResponse:
    import_ = access.owned(user_of(request), Import, pk, Right.MANAGE)
    job, counts = uploads.latest_job(import_), uploads.counts(import_)
    preset = presets.PRESETS.get(import_.options.get("preset", ""))
    is_stored = counts[State.IMPORTED] + counts[State.DUPLICATE] and not (job and job.state != Job.State.DONE)
    # Refused texts are mentioned on the next page. For pairs there is no later chance.
    if preset and "onward" in request.GET and is_stored and not (import_.campaign and counts[State.REFUSED]):
        return redirect(_step_after(import_))
    state = request.GET.get("state", "")
    files = import_.files.filter(state=state) if counts[state] else import_.files.all()
    page = Paginator(files.order_by("pk"), _FILES_PER_PAGE).get_page(request.GET.get("page"))
    campaign = import_.corpus.campaigns.filter(name=import_.campaign).first()
    scale = campaign.scheme.names if campaign else import_.options.get("scale") or list(FOUR_GRADES)
    correctable = set(
        uploads.correctable(import_).filter(pk__in=[file.pk for file in page]).values_list("pk", flat=True)
    )
    for file in page:
        file.report["message"] = in_page_words(file.report.get("message", ""))
        file.report["warnings"] = list(map(in_page_words, file.report.get("warnings", [])))
    has_blocks = campaign is not None and task_types.of(campaign).has_blocks
    forms = {
        file.pk: BlockFileForm(file)
        if has_blocks
        else FileForm(file, scale if import_.campaign else None, preset.sides if preset else ())
        for file in page
        if file.pk in correctable
    }
    context: dict[str, Any] = {
        "import": import_,
        "items": "blocks" if has_blocks else "pairs" if import_.campaign else "segments",
        "job": job if job and job.state != Job.State.DONE else None,
        "busy": bool(job and job.is_unfinished),
        "due": counts[State.WAITING] + counts[State.READY],
        "stored": counts[State.IMPORTED] + counts[State.DUPLICATE],
        "refused": counts[State.REFUSED],
        "has_recordings": import_.files.filter(state=State.IMPORTED, report__format=RECORDING).exists(),
        "has_campaign": campaign is not None,
        "filters": [(value, title, counts[value]) for value, title in _STATES.items() if counts[value]],
        "state": state if counts[state] else "",
        "page": page,
        "files": [(file, _STATES[State(file.state)], _facts(file), forms.get(file.pk)) for file in page],
        "file_count": counts.total(),
        "opens_campaign": bool(import_.campaign)
        and campaign is None
        and uploads.correctable(import_).exists(),
        "kept_options": json.dumps({n: v for n, v in import_.options.items() if n not in _CAMPAIGN_FIELDS}),
        "encodings": _ENCODINGS,
        "groups": search.values_of(import_.corpus, "group"),
    }
    if preset:
        context |= {"preset": preset, **_foretold(import_)}
    return corpus_page(request, import_.corpus, "importing/report.html", "import", **context)


def _step_after(import_: Import) -> str:
    if import_.campaign:
        return f"{reverse('people', args=[import_.corpus.name])}?{urlencode({'campaign': import_.campaign})}"
    return f"{reverse('set-up', args=[import_.corpus.name])}?preset={import_.options['preset']}"


def _foretold(import_: Import) -> dict[str, Any]:
    """What a preset adds to the preview: the hours for pairs, and for texts whether they fit."""
    found: dict[str, Any] = {"chosen": import_.options["preset"], "step_after": _step_after(import_)}
    if not import_.campaign:
        return found | {"misfit": preset_imports.misfit(import_)}
    needed, team_pace = preset_imports.labels_needed(import_), pace.of(campaign__corpus=import_.corpus)
    return found | {"labels_needed": needed, "pace": team_pace, "hours": team_pace.hours(needed)}


def _facts(file: ImportFile) -> list[str]:
    """What is known of the file. The size of one that could not be opened may not be."""
    detected = [file.report.get(key, "") for key in ("format", "encoding", "modality")]
    return list(filter(None, [*detected, filesizeformat(file.size) if file.size else ""]))


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    """`segment` is the id of one to show, in place of a page number."""
    document = access.owned(user_of(request), Document, pk, Right.MANAGE)
    current = document.segments.exclude(state=Segment.State.REPLACED).order_by("position", "pk")
    number: int | str | None = request.GET.get("page")
    if chosen := document.segments.filter(corpus=document.corpus_id, key=request.GET.get("segment")).first():
        number = search.before_segment(current, chosen).count() // _SEGMENTS_PER_PAGE + 1
    page = Paginator(current, _SEGMENTS_PER_PAGE).get_page(number)
    return corpus_page(
        request,
        document.corpus,
        "corpora/segment_edits.html",
        "documents",
        document=document,
        page=page,
        chosen=chosen,
        groups=search.values_of(document.corpus, "group"),
        modalities=search.values_of(document.corpus, "modality"),
        is_alone=corrections.is_alone(document),
        # One more than the page holds, so that its last segment can be merged with the next.
        segments=current[max(page.start_index() - 1, 0) : page.end_index() + 1],
        has_excluded=current.filter(state=Segment.State.EXCLUDED).exists(),
        cuts=CUTS,
        base=reverse("api:split-segment", args=[document.corpus.name]).removesuffix("/split"),
    )
