"""Which documents are read against which, in batches of bounded size."""

from collections.abc import Iterator, Sequence

import numpy as np

from alignment_engine.aligners.chains import Chains
from alignment_engine.arrays import Integers, codes
from alignment_engine.candidates.scope import sides
from alignment_engine.machine import require_memory
from alignment_engine.records import Segment

BATCH_BYTES = 2**29


def _bytes_needed(length: Integers, width: Integers) -> Integers:
    """The memory for a pair of documents, read both ways: its cells, states and tables of moves."""
    return 160 * length * width + 800 * (length + width) + 3_000


class Documents:
    """The documents of a corpus. One that mixes modalities counts as one document for each."""

    def __init__(self, segments: Sequence[Segment], scope: str, source: str | None) -> None:
        document = codes((segment.group, segment.document) for segment in segments)
        if source is not None or scope == "cross-modality":
            # A table with no document column makes each row a document, yet its rows may be in order.
            document[np.bincount(document)[document] == 1] = -1
        numbers = codes((s.group, name, s.modality) for s, name in zip(segments, document, strict=True))
        self.members = np.argsort(numbers, kind="stable")
        self.sizes = np.bincount(numbers)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self._heads = [segments[position] for position in self.members[self.starts]]  # one per document
        self._scope, self.one_way = scope, source is not None
        self._sides = sides(self._heads, scope)
        self._is_source = np.array([segment.modality == source for segment in self._heads])
        groups = codes(segment.group for segment in self._heads)
        self._groups = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])

    def check_fits(self) -> None:
        """Refuse a pair of documents that is too large. Their number does not matter."""
        for document, partners in self._partners():
            largest = partners[self.sizes[partners].argmax()]
            names = [f"{self._heads[d].document!r} ({self.sizes[d]:,} segments)" for d in (document, largest)]
            require_memory(
                float(_bytes_needed(self.sizes[document], self.sizes[largest])),
                f"Aligning {' with '.join(names)} by the method best",
                "Split them into smaller groups, such as chapters, or use the method vsm.",
            )

    def batches(self) -> Iterator["DocumentBatch"]:
        """Every pair of documents in scope, once. Batches are of like size, as each is fitted on its own."""
        total = sum(
            _bytes_needed(self.sizes[one], self.sizes[others]).sum() for one, others in self._partners()
        )
        if not total:
            return
        budget = total // (1 + total // BATCH_BYTES) + 1
        pending: list[Integers] = []
        used, current = 0, 0
        for document, partners in self._partners():
            costs = _bytes_needed(self.sizes[document], self.sizes[partners])
            numbers = (used + np.cumsum(costs) - costs // 2) // budget
            used += costs.sum()
            for number in np.unique(numbers):
                if number != current and pending:
                    yield DocumentBatch(self, *np.concatenate(pending, axis=1))
                    pending = []
                current = number
                pending.append(np.stack(np.broadcast_arrays(document, partners[numbers == number])))
        yield DocumentBatch(self, *np.concatenate(pending, axis=1))

    def _partners(self) -> Iterator[tuple[int, Integers]]:
        for group in self._groups:
            for place, document in enumerate(group):
                if self.one_way:
                    partners = group[~self._is_source[group] & self._is_source[document]]
                else:
                    partners = group[place + (self.sizes[document] == 1) :]
                if self._scope != "all":
                    partners = partners[self._sides[partners] != self._sides[document]]
                if len(partners):
                    yield document, partners


class DocumentBatch:
    """Chains for some pairs of documents, and the segments that each cell stands for."""

    def __init__(self, documents: Documents, first: Integers, second: Integers) -> None:
        pairs = len(first)
        if not documents.one_way:
            first, second = np.concatenate([first, second]), np.concatenate([second, first])
        order = np.argsort(-documents.sizes[first], kind="stable")
        first, second = first[order], second[order]
        self.chains = chains = Chains(documents.sizes[first], documents.sizes[second])

        counts = np.diff(chains.offsets)
        step = np.arange(len(counts)).repeat(counts)
        self.state = np.arange(len(step)) - chains.offsets[step]
        self.chain = chains.chain[self.state]
        position = chains.position[self.state]
        self.sources = documents.members[documents.starts[first][self.chain] + step]
        self.targets = documents.members[documents.starts[second][self.chain] + position]
        # One cell for each pair of segments, and the cell of the same pair read the other way.
        self.forward = self.backward = np.empty(0, dtype=np.intp)
        if not documents.one_way:
            own = (first != second)[self.chain] | (self.sources < self.targets)
            self.forward = np.flatnonzero((order < pairs)[self.chain] & own)
            reverse_chain = np.argsort(order)[(order + pairs) % (2 * pairs)][self.chain[self.forward]]
            self.backward = (
                chains.offsets[position[self.forward]] + chains.edges[reverse_chain] + step[self.forward]
            )
