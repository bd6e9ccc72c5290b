"""From a PDF's words to lines in reading order."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from alignment_engine.readers.written.pdf_glyphs import Span, enclosing


def main_size(spans: Iterable[Span]) -> float:
    """The font size that most characters have."""
    sizes: Counter[float] = Counter()
    for span in spans:
        sizes[span.size] += len(span.text)
    return max(sizes, key=sizes.__getitem__, default=1)


def merge_spans(spans: list[Span], max_gap: float) -> list[Span]:
    """Join spans of one line, with its subscripts and superscripts, that are under `max_gap` ems apart."""
    runs: list[list[Span]] = []
    anchor = None  # the run's largest text
    for span in spans:
        if anchor:
            size, previous = max(anchor.size, span.size), runs[-1][-1]
            gap = max(span.left - previous.right, previous.left - span.right)
            if abs(span.y - anchor.y) < 0.62 * size and gap < max_gap * size:
                runs[-1].append(span)
                anchor = span if span.size > anchor.size else anchor
                continue
        runs.append([span])
        anchor = span
    return [_one_span(run) for run in runs]


def _one_span(run: list[Span]) -> Span:
    text, largest = " ".join(span.text for span in run), max(span.size for span in run)
    # Subscripts and small capitals can outnumber the letters of a line's own size.
    share = sum(len(s.text) for s in run if s.size == largest) / sum(len(s.text) for s in run)
    size = largest if share > 0.3 else main_size(run)
    y = max((span for span in run if span.size == size), key=lambda span: len(span.text)).y
    left, right = min(span.left for span in run), max(span.right for span in run)
    has_cells = any(b.left - a.right > 1.6 * size for a, b in pairwise(run))
    return Span(text, left, right, y, size, enclosing(run), has_cells=has_cells)


def order_lines(phrases: list[Span]) -> list[Span]:
    """A page's lines. Two columns are read one after the other, even where they were drawn row by row."""
    gutter = _gutter(phrases)
    if gutter is None:
        return merge_spans(phrases, 8)
    across = sorted(span.y for span in phrases if span.left < gutter < span.right)
    columns: dict[tuple[int, int], list[Span]] = {}
    for span in phrases:
        band = bisect_left(across, span.y - span.size / 2)
        beside_wide = band < len(across) and across[band] < span.y + span.size / 2
        columns.setdefault((band, 2 if beside_wide else int(span.left >= gutter)), []).append(span)
    return [line for key in sorted(columns) for line in merge_spans(columns[key], 8)]


def _gutter(phrases: list[Span]) -> float | None:
    """The x between two columns: near the middle, crossed by few lines, with prose on both sides."""
    long = [span for span in phrases if len(span.text) >= 20]
    if len(long) < 6:
        return None
    left, right = min(span.left for span in long), max(span.right for span in long)
    shares = sorted(range(70, 150), key=lambda share: abs(share - 100))  # in 200ths, from the middle out
    places = (left + (right - left) * share / 200 for share in shares)
    gutter = min(places, key=lambda x: sum(span.left < x < span.right for span in phrases))
    crossings = sum(span.left < gutter < span.right for span in phrases)
    sides = sum(span.right <= gutter for span in long), sum(span.left >= gutter for span in long)
    return gutter if min(sides) >= 3 and crossings < sum(sides) else None
