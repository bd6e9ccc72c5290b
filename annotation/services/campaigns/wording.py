"""A campaign's wording: its question, and what its labels and sides are said to mean."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from annotation.errors import Refused
from annotation.models import Campaign, Guidelines, Scheme, User
from annotation.services import actions, task_types

FIELDS = ("question", "descriptions", "side_names", "no_source")
MAX_QUESTION, MAX_DESCRIPTION, MAX_NAME = 500, 500, 40  # characters


def take(rules: dict[str, Any]) -> dict[str, Any]:
    """Move the fields of the wording out of `rules`."""
    return {name: rules.pop(name) for name in FIELDS if name in rules}


def reworded(
    campaign: Campaign,
    *,
    question: str | None = None,
    descriptions: Mapping[str, str] | None = None,
    side_names: Mapping[str, str] | None = None,
    no_source: str | None = None,
) -> Scheme:
    """The campaign's scheme with this wording. What is not given stays, and an empty text is the default."""
    scheme, task = campaign.scheme, task_types.of(campaign)
    if question is not None:
        scheme = replace(scheme, question=_one_line(question, "The question", MAX_QUESTION))
    if descriptions:
        scheme = _described(scheme, descriptions)
    for side, name in (side_names or {}).items():
        if side not in ("left", "right"):
            raise Refused(f"There is no side {side[:40]!r}. Name the left and the right.")
        if name.strip() and not task.has_fixed_sides:
            raise Refused(f"The sides of {campaign.name} are not fixed, so they cannot have names.")
        named: dict[str, Any] = {f"{side}_name": _one_line(name, "A side's name", MAX_NAME)}
        scheme = replace(scheme, **named)
    if no_source is not None:
        if no_source.strip() and not task.no_source:
            raise Refused(f"The campaign {campaign.name} labels {campaign.task}, so it has no such answer.")
        scheme = replace(scheme, no_source=_one_line(no_source, "The answer for no source", MAX_NAME))
    return scheme


def change(campaign: Campaign, actor: User | None, **wording: Any) -> None:
    """New wording is a new version of the guidelines, so annotators are told, and each label records which
    wording it answered. The campaign must be locked.
    """
    scheme = reworded(campaign, **wording)
    if scheme == campaign.scheme:
        return
    last = campaign.guidelines.get(version=campaign.guidelines_version)
    campaign.guidelines.filter(scheme_json__isnull=True).update(scheme_json=campaign.scheme_json)
    campaign.scheme = scheme
    campaign.guidelines_version += 1
    campaign.save(update_fields=["scheme_json", "guidelines_version"])
    Guidelines.objects.create(
        campaign=campaign, version=campaign.guidelines_version, text=last.text, examples=last.examples
    )
    actions.record(
        actor,
        campaign.corpus_id,
        f"In {campaign.name}, changed the wording, as version {campaign.guidelines_version} of the "
        f"guidelines. It asks: {task_types.of(campaign).question}",
    )


def as_of(campaign: Campaign, version: Guidelines) -> tuple[str, Scheme]:
    """The question and the labels as they were worded under a version of the guidelines."""
    then = copy(campaign)
    then.scheme_json = version.scheme_json or campaign.scheme_json
    return task_types.of(then).question, then.scheme


def _described(scheme: Scheme, descriptions: Mapping[str, str]) -> Scheme:
    if unknown := [name for name in descriptions if name not in scheme.names]:
        known = ", ".join(scheme.names) or "none"
        raise Refused(f"There is no label {unknown[0][:100]!r} to describe. The labels are: {known}.")
    texts = {
        name: _one_line(text, f"The description of {name}", MAX_DESCRIPTION)
        for name, text in descriptions.items()
    }
    labels = (replace(one, description=texts.get(one.name, one.description)) for one in scheme.labels)
    return replace(scheme, labels=tuple(labels))


def _one_line(text: str, what: str, limit: int) -> str:
    line = " ".join(text.split())
    if len(line) > limit:
        raise Refused(
            f"{what} has {len(line):,} characters. The most is {limit}; the rest fits the guidelines."
        )
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in line):
        raise Refused(f"{what} holds a character that is not text. Type it again.")
    return line
