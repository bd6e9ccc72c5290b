"""Train, validation and test splits that share no group and no document."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping

from alignment_engine.writers.cells import utf8
from alignment_engine.writers.dataset import Row

SHARES = {"train": 0.8, "test": 0.1, "validation": 0.1}

_Node = tuple[str, str]  # "document" or "group", and its name


class Splits:
    """Documents that a group or a gold pair connects stay together. If all are connected, all are `train`."""

    def __init__(self, gold: Iterable[Row], documents: Mapping[str, str] | None = None) -> None:
        """Where labels list segments, give each segment's document in `documents`."""
        from scipy.cluster.hierarchy import DisjointSet  # slow to import, and only this export needs it

        connected, pairs = DisjointSet(), Counter[_Node]()
        for row in gold:
            document = ("document", row["document_a"])
            pairs[document] += 1
            listed = [("document", documents[key]) for key in row["label"]] if documents else []
            for node in (document, ("document", row["document_b"]), ("group", row["group"]), *listed):
                if node != ("group", ""):
                    connected.add(node)
                    connected.merge(document, node)
        components = [(sum(pairs[node] for node in nodes), nodes) for nodes in connected.subsets()]
        # A hash breaks ties, as names often follow a date or a topic.
        components.sort(key=lambda entry: (-entry[0], hashlib.sha256(utf8(min(entry[1])[1])).digest()))

        # Largest component first, each to the split that lacks most. No split is left empty.
        self._split_of: dict[_Node, str] = {}
        sizes, total = dict.fromkeys(list(SHARES)[: len(components)], 0), pairs.total()
        for done, (size, nodes) in enumerate(components):
            empty = [name for name in sizes if not sizes[name]]
            choices = empty if len(empty) == len(components) - done else list(sizes)
            split = max(choices, key=lambda name: SHARES[name] * total - sizes[name])
            self._split_of |= dict.fromkeys(nodes, split)
            sizes[split] += size
        self.sizes = {name: sizes[name] for name in ("train", "validation", "test") if name in sizes}

    def of_segment(self, row: Row) -> str:
        """The split of a row of segments. It is train where no gold row decides."""
        by_group = self._split_of.get(("group", row["group"]), "train")
        return self._split_of.get(("document", row["document"]), by_group)

    def of(self, row: Row) -> str:
        """The split of a gold row."""
        return self._split_of["document", row["document_a"]]
