"""What the labels say about the pairs that have none yet."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from alignment_engine.ranking.layout import FAR, Flags, Floats, Ints, Layout, distinct, locate, runs
from alignment_engine.ranking.signals import dots, unit_rows

_DISTANCES = np.arange(FAR + 1, dtype=np.float32)
_NEARNESS = (np.maximum(_DISTANCES, 1) ** -0.5 * (_DISTANCES < FAR)).astype(np.float32)
_EDGE = 2**61
# From an aligned pair to those that it suggests, along the longer and the shorter document, both ways.
_ALONG_A = np.array([1, 2, 3, 5, 8, 0, 0, 1, 2, 3, 1, 2, 1])
_ALONG_B = np.array([0, 0, 0, 0, 0, 1, 2, 1, 2, 3, 2, 1, -1])
_MOST_PARTNERS = 24  # of one segment that suggest new pairs, or a hub would suggest their square


class _Marks:
    """Marks on a number line, which answer how near and how dense they are around any point."""

    def __init__(self, points: Ints, scales: tuple[int, ...]) -> None:
        self.points = np.r_[-_EDGE, np.sort(points), _EDGE]
        packed = np.r_[0, np.cumsum(np.minimum(np.diff(self.points), FAR))]
        self._kernels = []
        for scale in scales:
            # An exponential kernel's sum at any point follows from its sum at the nearest mark on each side.
            x = packed / scale
            left = np.exp(np.logaddexp.accumulate(x) - x).astype(np.float32)
            right = np.exp(np.logaddexp.accumulate(-x[::-1])[::-1] + x).astype(np.float32)
            # Cut off early, as arithmetic on denormal numbers is slow.
            decay = np.exp((1 - _DISTANCES) / scale) * (12 * scale > _DISTANCES)
            self._kernels.append((left, right, decay))

    def around(self, points: Ints) -> tuple[Ints, Ints, list[tuple[Floats, Floats]]]:
        """The distances to the marks before and after each point, and the density on both sides per scale."""
        after = np.searchsorted(self.points, points, side="right")
        before = after - 1
        back = np.minimum(points - self.points.take(before), FAR)
        ahead = np.minimum(self.points.take(after) - points, FAR)
        densities = [
            (left.take(before) * decay.take(back), right.take(after) * decay.take(ahead))
            for left, right, decay in self._kernels
        ]
        return back, ahead, densities


class _Links:
    """The pairs that share one label, seen from both of their segments."""

    def __init__(
        self, layout: Layout, keys: Ints, column_scales: tuple[int, ...], diagonal_scales: tuple[int, ...]
    ) -> None:
        place, span = layout.place, layout.span
        a, b = layout.split(keys)
        self.keys = keys
        self.x, self.y = np.r_[a, b], np.r_[b, a]
        entries = np.ones(len(self.x), dtype=np.float32), (self.x.astype(np.int32), self.y.astype(np.int32))
        self.matrix = sparse.csr_array(entries, shape=(layout.size, layout.size))
        self.degree = np.diff(self.matrix.indptr).astype(np.float32)
        self.columns = _Marks(self.y * span + place[self.x], column_scales)
        self.diagonals = _Marks((place[b] - place[a]) * span + place[a], diagonal_scales)
        into = self.x * layout.size + layout.document[self.y]
        self._into = distinct(into)
        self._counts = np.bincount(np.searchsorted(self._into, into), minlength=1).astype(np.float32)

    def into(self, keys: Ints) -> Floats:
        """How many links a segment has into a document, for keys of segment * size + document."""
        index, there = locate(self._into, keys)
        return self._counts.take(index) * there


class Evidence:
    """An index of labels, given as keys and whether each is aligned."""

    def __init__(self, layout: Layout, words: sparse.csr_array, keys: Ints, aligned: Flags) -> None:
        self._layout = layout
        self._words = words
        self._yes = _Links(layout, keys[aligned], column_scales=(3, 12, 48), diagonal_scales=(3, 12))
        self._no = _Links(layout, keys[~aligned], column_scales=(3, 24), diagonal_scales=(3,))
        self._partner_words = unit_rows(self._yes.matrix @ words)
        anchors = layout.document[self._yes.y] * layout.span + layout.place[self._yes.x]
        order = np.lexsort((self._yes.y, anchors))
        self._anchors = np.r_[-_EDGE, anchors[order], _EDGE]
        self._anchor_partners = np.r_[0, self._yes.y[order], 0]

    def features(self, keys: Ints) -> dict[str, Floats]:
        """Features of unlabelled pairs by name. A name ending in "a" or "b" takes that side as x."""
        a, b = self._layout.split(keys)
        features = self.segment_features(a, "a") | self.segment_features(b, "b")
        features.update((*self._diagonal(a, b), *self._triangles(a, b)))
        for side, x, y in (("a", a, b), ("b", b, a)):
            for name, values in (*self._partners(x, y), *self._column(x, y), *self._path(x, y)):
                features[f"{name} {side}"] = values
        return features

    def segment_features(self, x: Ints, side: str) -> dict[str, Floats]:
        """The first of `features`. They read one side only, so they are cheap enough for the whole pool."""
        links = self._yes.degree.take(x)
        return {
            f"linked {side}": np.minimum(links, 1),
            f"all links {side}": np.log1p(links),
            f"all rejections {side}": np.log1p(self._no.degree.take(x)),
        }

    def _partners(self, x: Ints, y: Ints) -> Iterator[tuple[str, Floats]]:
        """The labels of x itself. A segment that has its partner in a document rarely has another there."""
        into = x * self._layout.size + self._layout.document.take(y)
        links, rejections = self._yes.into(into), self._no.into(into)
        yield "links elsewhere", np.log1p(self._yes.degree.take(x) - links)
        yield "rejections elsewhere", np.log1p(self._no.degree.take(x) - rejections)
        yield "taken", np.minimum(links, 1)
        yield "links", np.log(np.maximum(links, 1))
        yield "rejections", np.log1p(rejections)
        yield "rejections while free", np.log1p(rejections) * (links == 0)
        yield "like partners", 3 * np.sqrt(dots(self._partner_words, x, self._words, y))

    def _column(self, x: Ints, y: Ints) -> Iterator[tuple[str, Floats]]:
        """The labels that y has with the neighbours of x."""
        points = y * self._layout.span + self._layout.place.take(x)
        back, ahead, densities = self._yes.columns.around(points)
        yield "aligned adjacent", (back == 1).astype(np.float32) + (ahead == 1)
        for name, (left, right) in zip(("near", "around", "far"), densities, strict=True):
            yield f"aligned {name}", np.log1p(left + right)
        left, right = densities[0]
        yield "aligned on both sides", np.sqrt(np.minimum(left, right))
        back_no, ahead_no, densities = self._no.columns.around(points)
        yield "rejected adjacent", (back_no == 1).astype(np.float32) + (ahead_no == 1)
        for name, (left, right) in zip(("near", "around"), densities, strict=True):
            yield f"rejected {name}", np.log1p(left + right)
        unbroken = (back < back_no) * _NEARNESS.take(back) + (ahead < ahead_no) * _NEARNESS.take(ahead)
        yield "unbroken", unbroken.astype(np.float32)

    def _diagonal(self, a: Ints, b: Ints) -> Iterator[tuple[str, Floats]]:
        """The labels of pairs that lie the same number of steps away on both sides."""
        points = (
            self._layout.place.take(b) - self._layout.place.take(a)
        ) * self._layout.span + self._layout.place.take(a)
        back, ahead, (near, far) = self._yes.diagonals.around(points)
        yield "diagonal adjacent", (back == 1).astype(np.float32) + (ahead == 1)
        yield "diagonal near", np.log1p(near[0] + near[1])
        yield "diagonal far", np.log1p(far[0] + far[1])
        yield "diagonal on both sides", np.sqrt(np.minimum(*near))
        (near,) = self._no.diagonals.around(points)[2]
        yield "diagonal rejected", np.log1p(near[0] + near[1])

    def _path(self, x: Ints, y: Ints) -> Iterator[tuple[str, Floats]]:
        """How the pair fits between the links into y's document that come just before and just after x."""
        points = self._layout.document.take(y) * self._layout.span + self._layout.place.take(x)
        before = np.searchsorted(self._anchors, points) - 1
        after = np.searchsorted(self._anchors, points, side="right")
        back = np.minimum(points - self._anchors.take(before), FAR)
        ahead = np.minimum(self._anchors.take(after) - points, FAR)
        # With no link on one side, the document's end stands in for it.
        first = y - self._layout.offset.take(y)
        rise = y - np.where(back < FAR, self._anchor_partners.take(before), first - 1)
        rest = (
            np.where(ahead < FAR, self._anchor_partners.take(after), first + self._layout.length.take(y)) - y
        )
        near_back, near_ahead = _NEARNESS.take(back), _NEARNESS.take(ahead)
        rise, rest = rise.astype(np.float32), rest.astype(np.float32)
        inside = (rise >= 0) & (rest >= 0) & ((back < FAR) | (ahead < FAR))
        yield "anchors", near_back + near_ahead
        yield "same partner", near_back * (rise == 0) + near_ahead * (rest == 0)
        yield "same partner twice", ((rise == 0) & (rest == 0)).astype(np.float32)
        yield "next partner", near_back * (rise == 1) + near_ahead * (rest == 1)
        yield "crossing", near_back * (rise < 0) + near_ahead * (rest < 0)
        yield "jump", (near_back * np.log1p(np.abs(rise)) + near_ahead * np.log1p(np.abs(rest))) / 2
        yield "inside", inside.astype(np.float32)
        yield "inside narrowly", inside / np.sqrt(np.maximum(rise + rest - 1, 1))
        yield "in a gap", (inside & (rise > 0) & (rest > 0)) / np.sqrt(np.maximum(rise + rest - 1, 1))

    def _triangles(self, a: Ints, b: Ints) -> Iterator[tuple[str, Floats]]:
        """Third segments aligned with both sides, or aligned with one and rejected with the other."""
        yes, no = self._yes.matrix, self._no.matrix
        agree, differ = dots(yes, a, yes, b), dots(yes, a, no, b) + dots(no, a, yes, b)
        yield "common partners", np.log1p(agree)
        yield "split partners", np.log1p(differ)
        yield "common share", np.divide(agree, agree + differ + 0.5, dtype=np.float32)

    def suggestions(self) -> Ints:
        """Sorted keys of the pairs around aligned pairs, and of pairs with an aligned partner in common."""
        layout, yes = self._layout, self._yes
        a, b = layout.split(yes.keys)
        xs = [layout.step(a, along_a) for along_a in (*_ALONG_A, *-_ALONG_A)]
        ys = [layout.step(b, along_b) for along_b in (*_ALONG_B, *-_ALONG_B)]
        partners, ends = yes.matrix.indices, np.repeat(yes.matrix.indptr[1:], np.diff(yes.matrix.indptr))
        starts = np.arange(len(partners)) + 1
        lengths = np.minimum(ends - starts, _MOST_PARTNERS)
        x = np.concatenate([*xs, np.repeat(partners, lengths)])
        y = np.concatenate([*ys, partners[runs(starts, lengths)]])
        keep = (x >= 0) & (y >= 0) & layout.in_scope(x, y)
        return distinct(layout.join(x[keep], y[keep]))
