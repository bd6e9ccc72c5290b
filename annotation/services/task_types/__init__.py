"""What a campaign asks its annotators. No code outside this package asks which type a campaign is."""

from annotation.models import Campaign
from annotation.services.task_types.base import Feature, TaskType
from annotation.services.task_types.documents import Documents
from annotation.services.task_types.pairs import Pairs
from annotation.services.task_types.sources import Sources
from annotation.services.task_types.topics import Topics

TASK_TYPES: dict[str, type[TaskType]] = {
    "pairs": Pairs,
    "sources": Sources,
    "topics": Topics,
    "documents": Documents,
}


def of(campaign: Campaign) -> TaskType:
    return TASK_TYPES[campaign.task](campaign)


def having(feature: Feature) -> list[str]:
    """The names of the types that have this feature, for `task__in`."""
    return [name for name, task in TASK_TYPES.items() if feature in task.features]


def scoring(kind: str) -> list[str]:
    """The names of the types whose gold can score this kind of evaluation."""
    return [name for name, task in TASK_TYPES.items() if kind in task.evaluations]
