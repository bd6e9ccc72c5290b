"""What the labels say about the pairs that have none yet."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from alignment_engine.arrays import Flags, Floats32, Integers
from alignment_engine.ranking.layout import MAX_DISTANCE, Layout, locate, ranges, sorted_unique
from alignment_engine.ranking.text_features import dots, unit_rows

_DISTANCES = np.arange(MAX_DISTANCE + 1, dtype=np.float32)
_NEARNESS = (np.maximum(_DISTANCES, 1) ** -0.5 * (_DISTANCES < MAX_DISTANCE)).astype(np.float32)
_SENTINEL = 2**61
# Steps from an aligned pair to the nearby pairs worth scoring, along the longer and the shorter document.
_ALONG_A = np.array([1, 2, 3, 5, 8, 0, 0, 1, 2, 3, 1, 2, 1])
_ALONG_B = np.array([0, 0, 0, 0, 0, 1, 2, 1, 2, 3, 2, 1, -1])
_MAX_PARTNERS = 24  # of one segment that are paired with each other, as their pairs grow quadratically


class _Density:
    """Marks on a number line, indexed to give their distance and density around any point."""

    def __init__(self, points: Integers, scales: tuple[int, ...]) -> None:
        self.points = np.r_[-_SENTINEL, np.sort(points), _SENTINEL]
        packed = np.r_[0, np.cumsum(np.minimum(np.diff(self.points), MAX_DISTANCE))]
        self._kernels = []
        for scale in scales:
            # An exponential kernel's sum at any point follows from its sum at the nearest mark on each side.
            x = packed / scale
            left = np.exp(np.logaddexp.accumulate(x) - x).astype(np.float32)
            right = np.exp(np.logaddexp.accumulate(-x[::-1])[::-1] + x).astype(np.float32)
            # Cut off early, as arithmetic on denormal numbers is slow.
            decay = np.exp((1 - _DISTANCES) / scale) * (12 * scale > _DISTANCES)
            self._kernels.append((left, right, decay))

    def around(self, points: Integers) -> tuple[Integers, Integers, list[tuple[Floats32, Floats32]]]:
        """The distances to the marks before and after each point, and the density on both sides per scale."""
        after = np.searchsorted(self.points, points, side="right")
        before = after - 1
        back = np.minimum(points - self.points.take(before), MAX_DISTANCE)
        ahead = np.minimum(self.points.take(after) - points, MAX_DISTANCE)
        densities = [
            (left.take(before) * decay.take(back), right.take(after) * decay.take(ahead))
            for left, right, decay in self._kernels
        ]
        return back, ahead, densities


class _LabelledPairs:
    """The pairs that share one label, seen from both of their segments.

    `columns` and `diagonals` are the scales, in segments, of their density in those two directions.
    """

    def __init__(
        self, layout: Layout, keys: Integers, columns: tuple[int, ...], diagonals: tuple[int, ...]
    ) -> None:
        place, span = layout.place, layout.span
        a, b = layout.split(keys)
        self.keys = keys
        self.x, self.y = np.r_[a, b], np.r_[b, a]
        entries = np.ones(len(self.x), dtype=np.float32), (self.x.astype(np.int32), self.y.astype(np.int32))
        self.matrix = sparse.csr_array(entries, shape=(layout.size, layout.size))
        self.degree = np.diff(self.matrix.indptr).astype(np.float32)
        self.columns = _Density(self.y * span + place[self.x], columns)
        self.diagonals = _Density((place[b] - place[a]) * span + place[a], diagonals)
        into = self.x * layout.size + layout.document[self.y]
        self._into = sorted_unique(into)
        self._counts = np.bincount(np.searchsorted(self._into, into), minlength=1).astype(np.float32)

    def into(self, keys: Integers) -> Floats32:
        """How many links a segment has into a document, for keys of segment * size + document."""
        index, there = locate(self._into, keys)
        return self._counts.take(index) * there


class LabelIndex:
    """An index of labels, given as keys and whether each is aligned."""

    def __init__(self, layout: Layout, words: sparse.csr_array, keys: Integers, aligned: Flags) -> None:
        self._layout = layout
        self._words = words
        self._aligned = _LabelledPairs(layout, keys[aligned], columns=(3, 12, 48), diagonals=(3, 12))
        self._rejected = _LabelledPairs(layout, keys[~aligned], columns=(3, 24), diagonals=(3,))
        self._partner_words = unit_rows(self._aligned.matrix @ words)
        anchors = layout.document[self._aligned.y] * layout.span + layout.place[self._aligned.x]
        order = np.lexsort((self._aligned.y, anchors))
        self._anchors = np.r_[-_SENTINEL, anchors[order], _SENTINEL]
        self._anchor_partners = np.r_[0, self._aligned.y[order], 0]

    def features(self, keys: Integers) -> dict[str, Floats32]:
        """Features of unlabelled pairs by name. A name ending in "a" or "b" takes that side as x."""
        a, b = self._layout.split(keys)
        features = self.segment_features(a, "a") | self.segment_features(b, "b")
        features.update((*self._diagonal(a, b), *self._triangles(a, b)))
        for side, x, y in (("a", a, b), ("b", b, a)):
            for name, values in (*self._partners(x, y), *self._column(x, y), *self._path(x, y)):
                features[f"{name} {side}"] = values
        return features

    def segment_features(self, x: Integers, side: str) -> dict[str, Floats32]:
        """The first of `features`. They read one side only, so they are cheap enough for the whole pool."""
        links = self._aligned.degree.take(x)
        return {
            f"linked {side}": np.minimum(links, 1),
            f"all links {side}": np.log1p(links),
            f"all rejections {side}": np.log1p(self._rejected.degree.take(x)),
        }

    def _partners(self, x: Integers, y: Integers) -> Iterator[tuple[str, Floats32]]:
        """The labels of x itself. A segment that has its partner in a document rarely has another there."""
        into = x * self._layout.size + self._layout.document.take(y)
        links, rejections = self._aligned.into(into), self._rejected.into(into)
        yield "links elsewhere", np.log1p(self._aligned.degree.take(x) - links)
        yield "rejections elsewhere", np.log1p(self._rejected.degree.take(x) - rejections)
        yield "taken", np.minimum(links, 1)
        yield "links", np.log(np.maximum(links, 1))
        yield "rejections", np.log1p(rejections)
        yield "rejections while free", np.log1p(rejections) * (links == 0)
        yield "like partners", 3 * np.sqrt(dots(self._partner_words, x, self._words, y))

    def _column(self, x: Integers, y: Integers) -> Iterator[tuple[str, Floats32]]:
        """The labels that y has with the neighbours of x."""
        points = y * self._layout.span + self._layout.place.take(x)
        back, ahead, densities = self._aligned.columns.around(points)
        yield "aligned adjacent", (back == 1).astype(np.float32) + (ahead == 1)
        for name, (left, right) in zip(("near", "around", "far"), densities, strict=True):
            yield f"aligned {name}", np.log1p(left + right)
        left, right = densities[0]
        yield "aligned on both sides", np.sqrt(np.minimum(left, right))
        back_rejected, ahead_rejected, densities = self._rejected.columns.around(points)
        yield "rejected adjacent", (back_rejected == 1).astype(np.float32) + (ahead_rejected == 1)
        for name, (left, right) in zip(("near", "around"), densities, strict=True):
            yield f"rejected {name}", np.log1p(left + right)
        unbroken = (back < back_rejected) * _NEARNESS.take(back)
        unbroken += (ahead < ahead_rejected) * _NEARNESS.take(ahead)
        yield "unbroken", unbroken.astype(np.float32)

    def _diagonal(self, a: Integers, b: Integers) -> Iterator[tuple[str, Floats32]]:
        """The labels of pairs that lie the same number of steps away on both sides."""
        place = self._layout.place
        points = (place.take(b) - place.take(a)) * self._layout.span + place.take(a)
        back, ahead, (near, far) = self._aligned.diagonals.around(points)
        yield "diagonal adjacent", (back == 1).astype(np.float32) + (ahead == 1)
        yield "diagonal near", np.log1p(near[0] + near[1])
        yield "diagonal far", np.log1p(far[0] + far[1])
        yield "diagonal on both sides", np.sqrt(np.minimum(*near))
        (near,) = self._rejected.diagonals.around(points)[2]
        yield "diagonal rejected", np.log1p(near[0] + near[1])

    def _path(self, x: Integers, y: Integers) -> Iterator[tuple[str, Floats32]]:
        """How the pair fits between the links into y's document that come just before and just after x."""
        points = self._layout.document.take(y) * self._layout.span + self._layout.place.take(x)
        before = np.searchsorted(self._anchors, points) - 1
        after = np.searchsorted(self._anchors, points, side="right")
        back = np.minimum(points - self._anchors.take(before), MAX_DISTANCE)
        ahead = np.minimum(self._anchors.take(after) - points, MAX_DISTANCE)
        # `rise` is how far y lies past the previous link's partner, and `rest` how far before the next one's.
        # With no link on one side, the document's end stands in for it.
        first = y - self._layout.offset.take(y)
        end = first + self._layout.length.take(y)
        rise = y - np.where(back < MAX_DISTANCE, self._anchor_partners.take(before), first - 1)
        rest = np.where(ahead < MAX_DISTANCE, self._anchor_partners.take(after), end) - y
        near_back, near_ahead = _NEARNESS.take(back), _NEARNESS.take(ahead)
        rise, rest = rise.astype(np.float32), rest.astype(np.float32)
        inside = (rise >= 0) & (rest >= 0) & ((back < MAX_DISTANCE) | (ahead < MAX_DISTANCE))
        yield "anchors", near_back + near_ahead
        yield "same partner", near_back * (rise == 0) + near_ahead * (rest == 0)
        yield "same partner twice", ((rise == 0) & (rest == 0)).astype(np.float32)
        yield "next partner", near_back * (rise == 1) + near_ahead * (rest == 1)
        yield "crossing", near_back * (rise < 0) + near_ahead * (rest < 0)
        yield "jump", (near_back * np.log1p(np.abs(rise)) + near_ahead * np.log1p(np.abs(rest))) / 2
        yield "inside", inside.astype(np.float32)
        yield "inside narrowly", inside / np.sqrt(np.maximum(rise + rest - 1, 1))
        yield "in a gap", (inside & (rise > 0) & (rest > 0)) / np.sqrt(np.maximum(rise + rest - 1, 1))

    def _triangles(self, a: Integers, b: Integers) -> Iterator[tuple[str, Floats32]]:
        """Third segments aligned with both sides, or aligned with one and rejected with the other."""
        aligned, rejected = self._aligned.matrix, self._rejected.matrix
        agree = dots(aligned, a, aligned, b)
        differ = dots(aligned, a, rejected, b) + dots(rejected, a, aligned, b)
        yield "common partners", np.log1p(agree)
        yield "split partners", np.log1p(differ)
        yield "common share", np.divide(agree, agree + differ + 0.5, dtype=np.float32)

    def suggestions(self) -> Integers:
        """Sorted keys of the pairs around aligned pairs, and of pairs with an aligned partner in common."""
        layout, aligned = self._layout, self._aligned
        a, b = layout.split(aligned.keys)
        xs = [layout.step(a, along_a) for along_a in (*_ALONG_A, *-_ALONG_A)]
        ys = [layout.step(b, along_b) for along_b in (*_ALONG_B, *-_ALONG_B)]
        partners = aligned.matrix.indices
        ends = np.repeat(aligned.matrix.indptr[1:], np.diff(aligned.matrix.indptr))
        starts = np.arange(len(partners)) + 1
        lengths = np.minimum(ends - starts, _MAX_PARTNERS)
        x = np.concatenate([*xs, np.repeat(partners, lengths)])
        y = np.concatenate([*ys, partners[ranges(starts, lengths)]])
        keep = (x >= 0) & (y >= 0) & layout.in_scope(x, y)
        return sorted_unique(layout.join(x[keep], y[keep]))
