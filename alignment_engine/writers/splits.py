"""Train, validation and test splits that share no group and no document."""

import hashlib
from collections import Counter
from collections.abc import Iterable

from alignment_engine.writers.cells import utf8
from alignment_engine.writers.dataset import Row

SHARES = {"train": 0.8, "test": 0.1, "validation": 0.1}

_Node = tuple[str, str]


class Splits:
    """Whatever a group or a gold pair joins stays together. With only one such part, all is `train`."""

    def __init__(self, gold: Iterable[Row]) -> None:
        self._parent: dict[_Node, _Node] = {}
        by_document: Counter[_Node] = Counter()
        for row in gold:
            document = ("document", row["document_a"])
            by_document[document] += 1
            self._join(document, ("document", row["document_b"]))
            if row["group"]:
                self._join(document, ("group", row["group"]))
        parts: Counter[_Node] = Counter()
        for document, pairs in by_document.items():
            parts[self._root(document)] += pairs
        self._split_of: dict[_Node, str] = {}
        self.sizes = self._deal(parts)

    def of(self, row: Row) -> str:
        """The split of a gold row."""
        return self._split_of[self._root(("document", row["document_a"]))]

    def _deal(self, parts: Counter[_Node]) -> dict[str, int]:
        """Largest part first, each to the split that lacks most. No split is left empty."""
        sizes = dict.fromkeys(list(SHARES)[: len(parts)], 0)
        total = parts.total()
        # A hash breaks ties, as names often follow a date or a topic.
        order = sorted(parts, key=lambda part: (-parts[part], hashlib.sha256(utf8(part[1])).digest(), part))
        for dealt, part in enumerate(order):
            empty = [name for name, size in sizes.items() if not size]
            choices = empty if len(empty) == len(order) - dealt else list(sizes)
            name = max(choices, key=lambda name: SHARES[name] * total - sizes[name])
            self._split_of[part] = name
            sizes[name] += parts[part]
        return {name: sizes[name] for name in ("train", "validation", "test") if name in sizes}

    def _root(self, node: _Node) -> _Node:
        while (parent := self._parent.setdefault(node, node)) != node:
            self._parent[node] = self._parent[parent]
            node = parent
        return node

    def _join(self, a: _Node, b: _Node) -> None:
        first, second = sorted((self._root(a), self._root(b)))  # so that row order cannot matter
        self._parent[second] = first
