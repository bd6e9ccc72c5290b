"""Where files are grouped by name, find those that the names do not pair up."""

from collections import defaultdict
from collections.abc import Iterable

from alignment_engine.readers.tabular.rows import listing

PlacedFile = tuple[str, str, str]  # a file's name, group and modality


class Partners:
    def __init__(self, files: Iterable[PlacedFile]) -> None:
        self._groups: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for name, group, modality in files:
            self._groups[group][modality].add(name)

    def warnings(self, name: str, group: str, modality: str) -> list[str]:
        if twins := sorted(self._groups[group].get(modality, set()) - {name}):
            return [
                f"{name} has the same group and modality as {listing(twins, 3)}. The folder that a file is "
                "directly in gives its modality. If they are on different topics, rename one."
            ]
        if self._groups[group].keys() <= {modality}:
            return [
                f"{name} has no partner: no file in another folder is called {group!r}, so it has nothing to "
                "align with. Check the names, letter case included."
            ]
        return []
