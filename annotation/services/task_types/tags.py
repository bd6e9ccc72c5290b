"""A campaign's tags, which a pair or a block may have beside its label. They are only ever added."""

from collections.abc import Iterable
from itertools import zip_longest

from annotation.errors import Refused
from annotation.models import Campaign

MAX_TAGS = 20
_KEYS = "QWERTYIO"


def of(campaign: Campaign) -> list[str]:
    return campaign.task_options.get("tags", [])


def with_keys(campaign: Campaign) -> list[tuple[str, str]]:
    """Each tag and its key. Those past the eighth have none."""
    names = of(campaign)
    return list(zip_longest(names, _KEYS[: len(names)], fillvalue=""))


def checked_names(tags: Iterable[str]) -> list[str]:
    """A campaign's list of tags."""
    names = list(dict.fromkeys(filter(None, map(str.strip, tags))))
    if len(names) > MAX_TAGS:
        raise Refused(f"A campaign takes at most {MAX_TAGS} tags. This one has {len(names)}.")
    for name in names:
        if len(name) > 40 or not name.isprintable():
            raise Refused(f"The tag {name[:40]!r} cannot be used. Give each a name of 1 to 40 characters.")
    return names


def checked_choice(campaign: Campaign, tags: Iterable[str]) -> list[str]:
    """An answer's tags, sorted and each once."""
    chosen = sorted(set(tags))
    if unknown := [tag for tag in chosen if tag not in of(campaign)]:
        known = ", ".join(of(campaign)) or "none"
        raise Refused(f"Unknown tag {unknown[0][:100]!r}. The campaign's tags are: {known}.")
    return chosen
