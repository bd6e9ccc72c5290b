"""Array types, and the array operations that several packages need."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Matrix = Any  # a dense array or a sparse.csr_array


def codes(names: Iterable[Hashable]) -> NDArray[np.int32]:
    """Number the distinct names in order of first appearance."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(name, len(seen)) for name in names], dtype=np.int32)


def slices(length: int, size: int) -> Iterator[slice]:
    """Cut a sequence of this length into batches of `size`."""
    return (slice(start, min(start + size, length)) for start in range(0, length, size))
