"""Plots as inline SVG. They need no script, and `charts.css` colours them for light and dark."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

Point = tuple[float, float]
WIDTH, HEIGHT = 560, 260
_TOP, _RIGHT, _BOTTOM = 14, 20, 44


class Interval(NamedTuple):
    name: str
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    step: float
    first: float  # the pixel of `low`
    last: float

    def __call__(self, value: float) -> float:
        return round(self.first + (value - self.low) / (self.high - self.low) * (self.last - self.first), 1)

    def ticks(self) -> list[float]:
        return [self.low + i * self.step for i in range(round((self.high - self.low) / self.step) + 1)]


def _axis(low: float, high: float, first: float, last: float) -> _Axis:
    span = high - low or 1
    unit = 10 ** math.floor(math.log10(span / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= span / 5 - 1e-12)
    return _Axis(
        math.floor(low / step + 1e-9) * step, math.ceil((low + span) / step - 1e-9) * step, step, first, last
    )


def _short(value: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e4, "k")):
        if abs(value) >= size:
            return f"{value / (1e3 if suffix == 'k' else size):g}{suffix}"
    return f"{round(value, 6) + 0:,g}"


def _text(x: float, y: float, words: str, anchor: str = "middle") -> SafeString:
    return format_html('<text x="{}" y="{}" text-anchor="{}">{}</text>', x, y, anchor, words)


def _line(kind: str, x1: float, y1: float, x2: float, y2: float) -> SafeString:
    return format_html('<line class="{}" x1="{}" y1="{}" x2="{}" y2="{}"/>', kind, x1, y1, x2, y2)


def _svg(title: str, parts: Sequence[SafeString], height: float = HEIGHT) -> SafeString:
    template = '<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>'
    return format_html(template, WIDTH, height, title, mark_safe("".join(parts)))


def _y_frame(y: _Axis, left: float, title: str) -> list[SafeString]:
    upright = '<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>'
    parts = [format_html(upright, (y.first + y.last) / 2, title)]
    for tick in y.ticks():
        parts.append(_line("grid", left, y(tick), WIDTH - _RIGHT, y(tick)))
        parts.append(_text(left - 6, y(tick) + 4, _short(tick), "end"))
    return parts


def lines(
    title: str, series: Mapping[str, Sequence[Point]], x_title: str, y_title: str, *, y_max: float = 0
) -> SafeString:
    """Up to six lines, told apart by dashes as well as colour. Several get a legend."""
    points = [point for line in series.values() for point in line] or [(0, 0)]
    xs, ys = zip(*points, strict=True)
    x = _axis(min(0, *xs), max(xs), 62, WIDTH - _RIGHT)
    y = _axis(min(0, *ys), max(y_max, *ys), HEIGHT - _BOTTOM, _TOP)
    parts = [*_y_frame(y, 62, y_title), _text((x.first + x.last) / 2, HEIGHT - 6, x_title)]
    parts += [_text(x(tick), y.first + 18, _short(tick)) for tick in x.ticks()]
    for number, (name, line) in enumerate(series.items()):
        kind = f"series series-{number % 6}"
        path = " ".join(f"{x(a)},{y(b)}" for a, b in line)
        parts.append(format_html('<polyline class="{}" points="{}"/>', kind, path))
        if len(line) <= 20:
            dot = '<circle class="dot series-{}" cx="{}" cy="{}" r="3"/>'
            parts += [format_html(dot, number % 6, x(a), y(b)) for a, b in line]
        if len(series) > 1:
            left, top = 62 + number % 2 * 250, HEIGHT + 12 + number // 2 * 20
            parts += [_line(kind, left, top, left + 28, top), _text(left + 34, top + 4, name[:34], "start")]
    return _svg(title, parts, HEIGHT + (4 + 20 * math.ceil(len(series) / 2) if len(series) > 1 else 0))


def bars(
    title: str, values: Mapping[str, float], x_title: str, y_title: str, *, y_max: float = 0
) -> SafeString:
    y = _axis(0, max(y_max, *values.values(), 0), HEIGHT - _BOTTOM, _TOP + 8)
    slot = (WIDTH - _RIGHT - 62) / max(len(values), 1)
    parts = [*_y_frame(y, 62, y_title), _text((62 + WIDTH - _RIGHT) / 2, HEIGHT - 6, x_title)]
    for number, (name, value) in enumerate(values.items()):
        middle, width = round(62 + (number + 0.5) * slot, 1), round(min(0.7 * slot, 70), 1)
        shape = '<rect class="bar" x="{}" y="{}" width="{}" height="{}"/>'
        parts.append(format_html(shape, middle - width / 2, y(value), width, round(y.first - y(value), 1)))
        if len(values) <= 12:
            rounded = float(f"{value:.3g}") if value < 1000 else round(value)
            parts.append(_text(middle, y(value) - 4, _short(rounded)))
        if number % math.ceil(len(values) / 12) == 0:
            parts.append(_text(middle, y.first + 18, name[: max(int(slot / 6), 7)]))
    return _svg(title, parts)


def intervals(title: str, rows: Sequence[Interval], x_title: str) -> SafeString:
    """A dot with its interval per row, on a scale that ends at 1."""
    bottom = _TOP + 28 * len(rows)
    x = _axis(min(0, *(row.low or row.value or 0 for row in rows), 0), 1, 170, WIDTH - _RIGHT)
    parts = [_text((x.first + x.last) / 2, bottom + 38, x_title)]
    for tick in x.ticks():
        parts += [_line("grid", x(tick), _TOP, x(tick), bottom), _text(x(tick), bottom + 18, _short(tick))]
    for number, (name, value, low, high) in enumerate(rows):
        middle = _TOP + 28 * number + 14
        parts.append(_text(x.first - 10, middle + 4, name[:26], "end"))
        if value is None:
            parts.append(_text(x.first + 6, middle + 4, "undefined", "start"))
            continue
        if low is not None and high is not None:
            parts.append(_line("series series-0", x(low), middle, x(high), middle))
        parts.append(format_html('<circle class="dot series-0" cx="{}" cy="{}" r="4.5"/>', x(value), middle))
    return _svg(title, parts, bottom + _BOTTOM)
