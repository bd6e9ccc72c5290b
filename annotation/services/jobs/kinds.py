"""The kinds of job. Rows store the names on the left, so those never change; the functions may move.

Each is `function(work, **arguments)`, under `annotation.services`. What it returns is stored as the result.
"""

from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string

KINDS = {
    "scoring.count_part": "runs.scoring.count_part",
    "scoring.gather_counts": "runs.scoring.gather_counts",
    "scoring.score_part": "runs.scoring.score_part",
    "scoring.gather_candidates": "runs.scoring.gather_candidates",
    "adaptive.rerank": "ordering.adaptive.rerank",
    "audits.draw": "ordering.audits.draw",
    "recall.refresh": "ordering.recall.refresh",
    "replays.play": "ordering.replays.play",
    "link_scores.fill": "gold.link_scores.fill",
    "campaigns.settle_rest": "gold.reapply.continue_reapplying",
    "extending.extend": "campaigns.extending.extend",
    "merging.merge": "campaigns.merging.merge",
    "agreement.compute": "agreement.agreement.compute",
    "evaluations.evaluate": "evaluations.evaluations.evaluate",
    "model_runs.label": "model_runs.model_runs.label",
    "uploads.process": "importing.uploads.process",
    "recordings.transcribe": "importing.transcription.transcribe",
    "releases.freeze": "exports.freezing.freeze",
}
_PACKAGE = "annotation.services."
_BY_FUNCTION = {_PACKAGE + path: kind for kind, path in KINDS.items()}


def kind_of(function: Callable[..., Any]) -> str:
    return _BY_FUNCTION[f"{function.__module__}.{function.__name__}"]


def function_of(kind: str) -> Callable[..., Any]:
    return import_string(_PACKAGE + KINDS[kind])
