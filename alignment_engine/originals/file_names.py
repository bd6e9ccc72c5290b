"""Which text a recording or a PDF belongs to, by the names of their files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from alignment_engine.readers.sources import is_recording

_COPY = re.compile(r" \([0-9]+\)$")  # what a document's name gets when another has it
_LANGUAGE = re.compile(r"\.[a-z]{2,3}(?:[-_][a-z0-9]{2,4})?$")


@dataclass(frozen=True)
class Named:
    """A text or an original."""

    name: str
    group: str = ""
    is_new: bool = False  # it came with this import
    is_joined: bool = False

    @cached_property
    def folders(self) -> tuple[str, ...]:
        return PurePosixPath(self.name.casefold()).parts[:-1]


def stem(name: str) -> str:
    return PurePosixPath(name.casefold()).stem


def stems(name: str) -> set[str]:
    """The stems that a text answers to. Tools write `talk.en.vtt` and `talk.mp4.json` for `talk.mp4`."""
    path = PurePosixPath(_COPY.sub("", name.casefold()))
    short = stem(path.stem) if is_recording(path.stem) else _LANGUAGE.sub("", path.stem)
    return {path.name, path.stem, short}


def pair_up(originals: Sequence[Named], texts: Sequence[Named]) -> tuple[dict[int, int], dict[int, str]]:
    """For texts that have no original, the position of theirs; and why some originals were given to none.

    Of several with one stem, the nearest is taken. Where two are as near, none is, since hearing the wrong
    recording misleads. An original with no reason and no text has no transcript.
    """
    by_stem: dict[str, list[int]] = defaultdict(list)
    by_folder: dict[tuple[str, ...], list[int]] = defaultdict(list)  # every folder may have an audio.wav
    for position, text in enumerate(texts):
        for one in stems(text.name):
            by_stem[one].append(position)
            by_folder[*text.folders, one].append(position)
    offers: dict[int, list[int]] = defaultdict(list)
    reasons = {}
    for position, original in enumerate(originals):
        own = stem(original.name)
        beside = [at for at in by_folder[*original.folders, own] if _may_join(original, texts[at])]
        namesakes = beside or ([] if original.is_joined else by_stem[own])
        nearness = {at: _nearness(original, texts[at]) for at in namesakes if _may_join(original, texts[at])}
        best = max(nearness.values(), default=None)
        nearest = [at for at, near in nearness.items() if near == best]
        if len({(texts[at].folders, texts[at].group, _copy(texts[at])) for at in nearest}) > 1:
            names = " and ".join(texts[at].name for at in nearest[:2])
            reasons[position] = f"{names} both have its name. Import it in its text's folder or group."
        elif nearest and all(texts[at].is_joined for at in nearest):
            if texts[nearest[0]].folders == original.folders:
                reasons[position] = f"{texts[nearest[0]].name} has another. To replace that, remove it first."
        else:
            for at in nearest:
                offers[at].append(position)
    pairs = {}
    for at, offered in offers.items():
        if texts[at].is_joined:
            continue
        first, *rest = sorted(offered, key=lambda one: _nearness(originals[one], texts[at]), reverse=True)
        near = _nearness(originals[first], texts[at])
        rivals = [one for one in rest if _nearness(originals[one], texts[at]) == near]
        if all(originals[one].folders == originals[first].folders for one in rivals):
            pairs[at] = first
            reasons |= dict.fromkeys(rivals, f"{texts[at].name} has {originals[first].name} instead.")
        else:
            reason = f"Several files have the name of {texts[at].name}. Remove all but the right one."
            reasons |= dict.fromkeys([first, *rivals], reason)
    return pairs, {position: reasons[position] for position in reasons.keys() - pairs.values()}


def _copy(text: Named) -> str:
    return "".join(_COPY.findall(text.name))


def _may_join(original: Named, text: Named) -> bool:
    if original.is_joined:  # then only another transcript beside its first, such as talk.srt after talk.vtt
        return (text.folders, text.group) == (original.folders, original.group) and not _copy(text)
    return original.group in ("", text.group)


def _nearness(original: Named, text: Named) -> tuple[int, ...]:
    return (
        original.folders == text.folders,
        len({*original.folders} & {*text.folders}),
        not text.is_joined,
        original.is_new == text.is_new,
        not original.is_joined,
    )
