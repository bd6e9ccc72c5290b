"""Blocks: segments on the left that align, together, with segments on the right."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

Link = tuple[str, str]  # a left segment's id, and a right one's


@dataclass(frozen=True, slots=True)
class Block:
    """Each side holds segment ids. An empty side means that the other has no counterpart.

    In one person's work, a left segment is in one block at most. A right segment may be in many.
    """

    left: tuple[str, ...]
    right: tuple[str, ...]
    label: str | None = None
    tags: tuple[str, ...] = ()

    @property
    def shape(self) -> str:
        return f"{len(self.left)}:{len(self.right)}"

    @property
    def links(self) -> list[Link]:
        """Every left segment with every right one."""
        return list(product(self.left, self.right))


def qualified_name(document: str, group: str, modality: str) -> str:
    """What a document is called among those that face each other, if another of the corpus has its name."""
    return "/".join([group, modality, document])


def connected(members: Sequence[Iterable[Hashable]]) -> list[list[int]]:
    """Group the indices of collections that share a member, directly or through others, in first order."""
    parents = list(range(len(members)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    first_holder: dict[Hashable, int] = {}
    for index, held in enumerate(members):
        for member in held:
            parents[root(index)] = root(first_holder.setdefault(member, index))
    groups = defaultdict(list)
    for index in range(len(members)):
        groups[root(index)].append(index)
    return list(groups.values())


def joined(blocks: Sequence[Block]) -> list[Block]:
    """Join the blocks that share a segment on one side. That may imply links that none of them had."""
    sides = [[*product("l", block.left), *product("r", block.right)] for block in blocks]
    return [
        Block(
            tuple(dict.fromkeys(key for index in group for key in blocks[index].left)),
            tuple(dict.fromkeys(key for index in group for key in blocks[index].right)),
        )
        for group in connected(sides)
    ]
