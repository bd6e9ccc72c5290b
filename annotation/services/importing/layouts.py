"""Read from files' names which belong together, and which side each is on, for a preset with sides.

The result is each file's own options, so the preview shows every guess and a person can correct it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePosixPath

from alignment_engine.readers.sources import is_recording
from alignment_engine.text.languages import LANGUAGES
from annotation.models import Corpus, Document
from annotation.services.campaigns import presets
from annotation.services.campaigns.presets import Preset, Side
from annotation.services.importing.import_options import Options

# Tables bring their own segments, groups and modalities.
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".jsonl", ".ndjson")
_WORD = re.compile(r"[^\W\d_]+")


@dataclass
class _File:
    name: str
    size: int
    parts: list[str]  # its folders, and then its stem
    modality: str = ""
    group: str = ""
    language: str = ""


def keeps_folders(options: Options) -> bool:
    """Whether the name of the folder or ZIP that was chosen is part of its files' names."""
    return bool(options.get("group_by_name") or (options.get("preset") and _preset(options).sides))


def _preset(options: Options) -> Preset:
    return presets.named(options["preset"])


def own_options(corpus: Corpus, sizes: Mapping[str, int], options: Options) -> dict[str, Options]:
    """What the import's preset adds for each of these files, by name. Options that were given outrank it."""
    preset = _preset(options)
    texts = {name: size for name, size in sizes.items() if not name.lower().endswith(_TABLE_SUFFIXES)}
    cut = {"segment": preset.segment} if options.get("segment", "auto") == "auto" else {}
    found: dict[str, Options] = {name: dict(cut) for name in texts}
    if not (preset.sides and texts) or options.get("group_by_name"):
        return found
    # Until there is a campaign, new files may be the partners that earlier ones lacked.
    has_campaign = Corpus.objects.filter(pk=corpus.pk, campaigns__isnull=False).exists()
    earlier = Document.objects.filter(corpus=corpus.pk).exclude(source="").order_by("pk")
    stored = {
        source: (group, modality)
        for source, group, modality in earlier.values_list("source", "group", "modality").iterator()
        if (source in texts or not has_campaign) and not source.lower().endswith(_TABLE_SUFFIXES)
    }
    files = _arranged(preset, dict.fromkeys(stored, 0) | texts, stored, names_group=has_campaign)
    groups = {file.group: stored[file.name][0] for file in files if file.name in stored}
    for file in files:
        own = {"group": groups.get(file.group, file.group), "language": file.language}
        if preset.left_by != "format":
            own["modality"] = file.modality
        if options.get("group_by_folder"):
            del own["group"]
        if file.name in found:
            found[file.name] |= {key: value for key, value in own.items() if value and not options.get(key)}
    return found


def _arranged(
    preset: Preset, sizes: Mapping[str, int], stored: Mapping[str, tuple[str, str]], *, names_group: bool
) -> list[_File]:
    files = [_File(name, size, _parts(name)) for name, size in sizes.items()]
    _drop_shared_folders(preset, files)
    texts = [file for file in files if not is_recording(file.name)] or files
    if _folders_are_sides(preset, texts):
        are_languages = all(file.parts[-2] in LANGUAGES for file in texts)
        for file in files:
            file.modality, file.group = "".join(file.parts[-2:-1]), file.parts[-1]
            file.language = file.modality if are_languages else ""
        return files
    for file in files:
        _read_name(preset, file)
        if file.name in stored and stored[file.name][1] in (side.modality for side in preset.sides):
            file.modality = stored[file.name][1]
    if _is_one_group(preset, texts):
        for file in files:
            file.group = texts[0].parts[-1] if names_group else ""
    groups = defaultdict(list)
    for file in files:
        groups[file.group].append(file)
    for members in groups.values():
        _fill_sides(preset, members)
    return files


def _parts(name: str) -> list[str]:
    path = PurePosixPath(name)
    return [*(re.sub(r"(?i)\.zip$", "", folder) for folder in path.parent.parts), path.stem.strip()]


def _side(preset: Preset, part: str, *, exactly: bool) -> Side | None:
    """The one side that this folder's or file's name speaks of. `exactly`: and of nothing else."""
    words = _WORD.findall(part.lower())
    found = [side for side in preset.sides if set(words) & set(side.words.split())]
    return found[0] if len(found) == 1 and not (exactly and len(words) > 1) else None


def _drop_shared_folders(preset: Preset, files: Sequence[_File]) -> None:
    """A folder that holds every file says nothing, unless it is all that names their side."""
    levels = zip(*(file.parts[:-1] for file in files), strict=False)
    shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    inner = (part for file in files for part in file.parts[len(shared) :])
    is_a_side = shared and _side(preset, shared[-1], exactly=True)
    is_kept = bool(is_a_side) and not any(_side(preset, part, exactly=True) for part in inner)
    for file in files:
        del file.parts[: len(shared) - is_kept]


def _folders_are_sides(preset: Preset, files: Sequence[_File]) -> bool:
    """As in en/a.txt and de/a.txt: the names repeat across folders, and no name says which side it is."""
    if preset.left_by == "format" or any(len(file.parts) < 2 for file in files):
        return False
    if any(_side(preset, part, exactly=part == f.parts[-1]) for f in files for part in f.parts):
        return False
    return len({file.parts[-1] for file in files}) < len({tuple(file.parts) for file in files})


def _read_name(preset: Preset, file: _File) -> None:
    """One part of the path may name the side. The outermost of the rest names the group."""
    parts, inward = list(file.parts), range(len(file.parts))
    tries = [(n, True) for n in reversed(inward)] + [(n, False) for n in inward]
    for position, exactly in tries:
        if side := _side(preset, parts[position], exactly=exactly):
            file.modality = side.modality
            rest = re.sub(
                rf"(?i)(?<![^\W\d_])({'|'.join(side.words.split())})(?![^\W\d_])", "", parts[position]
            )
            is_folder_of_side = position < len(parts) - 1 and preset.left_by != "format"
            parts[position] = "" if is_folder_of_side and not exactly else rest.strip(" ._-")
            break
    file.group = next(filter(None, parts), "")


def _is_one_group(preset: Preset, files: Sequence[_File]) -> bool:
    shared = sum(size > 1 for size in Counter(file.group for file in files).values())
    if preset.left_by == "format":
        return shared < 2
    if lefts := sum(file.modality == preset.sides[0].modality for file in files):
        return lefts == 1 and shared < 2
    return len(files) <= 2 or (preset.left_by == "size" and shared < 2)


def _fill_sides(preset: Preset, members: Sequence[_File]) -> None:
    """Give a side to the files of one group whose names say none."""
    left, right = preset.sides[0].modality, preset.sides[-1].modality
    unnamed = [file for file in members if not file.modality]
    if unnamed and not any(file.modality == left for file in members):
        (min(unnamed, key=lambda file: file.size) if preset.left_by == "size" else unnamed[0]).modality = left
    for file in unnamed:
        file.modality = file.modality or right
