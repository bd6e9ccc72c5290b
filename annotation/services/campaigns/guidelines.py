"""A campaign's guidelines. An edit adds a version, and each judgment records the one in force."""

from collections.abc import Sequence
from typing import Any

from annotation.errors import Conflict, NotFound
from annotation.models import Campaign, Guidelines, User
from annotation.services import actions, task_types
from annotation.services.db.locks import locked


def version(campaign: Campaign, number: int | None = None) -> Guidelines:
    """The one in force, unless a `number` is given."""
    found = campaign.guidelines.filter(version=number or campaign.guidelines_version).first()
    if found is None:
        raise NotFound(f"The guidelines have versions 1 to {campaign.guidelines_version}, and no {number}.")
    return found


def publish(
    *,
    campaign: Campaign,
    text: str | None = None,
    examples: Sequence[dict[str, Any]] | None = None,
    replaces: int | None = None,
    actor: User | None,
) -> Guidelines:
    """What is not given stays as it is. `replaces` is the version that the editor started from."""
    with locked(campaign) as campaign:
        last = version(campaign)
        text = last.text if text is None else text
        examples = last.examples if examples is None else _checked(campaign, examples)
        if (text, examples) == (last.text, last.examples):
            return last
        if replaces is not None and replaces != last.version:
            raise Conflict(
                f"Version {last.version} was published meanwhile. Copy your text, and reload to see it.",
                code="stale_version",
                version=last.version,
            )
        campaign.guidelines_version += 1
        campaign.save(update_fields=["guidelines_version"])
        words = f"In {campaign.name}, published version {campaign.guidelines_version} of the guidelines"
        actions.record(actor, campaign.corpus_id, words)
        return Guidelines.objects.create(
            campaign=campaign, version=campaign.guidelines_version, text=text, examples=examples
        )


def _checked(campaign: Campaign, examples: Sequence[dict[str, Any]]) -> list[dict[str, str]]:
    for number, example in enumerate(examples, 1):
        task_types.of(campaign).check_example(number, example)
    return [
        {key: example.get(key, "") for key in ("left", "right", "label", "reason")} for example in examples
    ]
