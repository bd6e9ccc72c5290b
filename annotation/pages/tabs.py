"""The tabs of a corpus and of a campaign, and the pages under each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from annotation.services.task_types import Feature, TaskType

MAX_TABS = 6


class Page(NamedTuple):
    route: str
    title: str
    right: str  # as `access.rights` names it
    feature: Feature | None = None  # that the campaign's task must have


class Link(NamedTuple):
    route: str
    title: str
    is_current: bool


Tabs = Mapping[str, Sequence[Page]]

CORPUS: Tabs = {
    "Overview": [Page("corpus", "Overview", "enter")],
    "Documents": [Page("documents", "Documents", "research")],
    "Import": [Page("import", "Import", "manage")],
    "Scoring": [Page("runs", "Runs", "research"), Page("methods", "Methods", "research")],
    "Export": [Page("corpus-export", "Export", "research")],
    "People": [Page("people", "People", "manage"), Page("log", "Log", "manage")],
}
CAMPAIGN: Tabs = {
    "Overview": [Page("campaign", "Overview", "enter"), Page("guidelines", "Guidelines", "enter")],
    "Label": [
        Page("label", "Label", "label"),
        Page("history", "My labels", "label"),
        Page("compare", "Documents", "label", Feature.SIDE_BY_SIDE),
    ],
    "Adjudicate": [Page("adjudicate", "Adjudicate", "adjudicate")],
    "Quality": [
        Page("agreement", "Agreement", "research"),
        Page("recall", "Recall", "research", Feature.ORDERING),
        Page("quality", "Team", "manage"),
        Page("known-pairs", "Training and checks", "manage"),
        Page("model-scores", "Models", "research", Feature.COMPARISON),
        Page("other-campaigns", "Other campaigns", "research", Feature.COMPARISON),
    ],
    "Gold": [
        Page("export", "Export", "research"),
        Page("reader", "Reader", "research", Feature.READER),
        Page("gold-changes", "Changes", "research"),
    ],
    "Settings": [Page("campaign-settings", "Settings", "manage"), Page("crowd", "Crowd", "manage")],
}
CROWD: Tabs = {"Label": [Page("label", "Label", "label"), Page("history", "My labels", "label")]}


def links(
    tabs: Tabs, current: str, can: Mapping[str, bool], task: TaskType | None = None
) -> dict[str, list[Link]]:
    """The "tabs" that this person may use, and the "sections" of the one that holds the route `current`.

    Someone who has few pages, as an annotator does, gets a tab for each.
    """
    usable = {
        title: [
            Link(page.route, page.title, page.route == current)
            for page in pages
            if can[page.right] and not (task and page.feature and task.why_not(page.feature))
        ]
        for title, pages in tabs.items()
    }
    every = [link for pages in usable.values() for link in pages]
    if len(every) <= MAX_TABS:
        return {"tabs": every, "sections": []}
    sections = next((pages for pages in usable.values() if any(link.is_current for link in pages)), [])
    return {
        "tabs": [Link(pages[0].route, title, pages is sections) for title, pages in usable.items() if pages],
        "sections": sections if len(sections) > 1 else [],
    }
