"""How numbers, labels and places are written. Every template has these filters."""

import json
from typing import Any

from django import template
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

NONE = "–"


@register.filter
def number(value: float | None, decimals: int = 0) -> str:
    return NONE if value is None or value == "" else f"{value:,.{decimals}f}"


@register.filter
def percent(share: float | None, decimals: int = 0) -> str:
    return NONE if share is None or share == "" else f"{share:.{decimals}%}"


@register.filter
def hours(value: float) -> str:
    if value < 1:
        return f"{value * 60:.0f} min"
    return f"{value:,.{1 if value < 10 else 0}f} h"


@register.filter
def label(name: str) -> str:
    """`nearly_similar` as "Nearly similar"."""
    words = str(name).replace("_", " ")
    return words[:1].upper() + words[1:]


@register.filter
def in_words(task: Any, answer: Any) -> str:
    return "None" if answer is None else task.answer_in_words(answer)


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@register.filter
def place(where: dict[str, Any]) -> str:
    parts = [str(where["speaker"])] if where.get("speaker") else []
    if where.get("start_time") is not None:
        minutes, seconds = divmod(int(where["start_time"]), 60)
        parts.append(
            f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
        )
    parts += [f"{key} {where[key]}" for key in ("slide", "page") if where.get(key)]
    parts += ["machine transcript"] if where.get("transcribed_by") else []
    return " · ".join([*parts, *filter(None, [where.get("region")])])


@register.filter
def markdown(text: str) -> SafeString:
    """Raw HTML stays text, script links are dropped, and images are off because they would be fetched."""
    from markdown_it import MarkdownIt  # templates load in every process, and few render guidelines

    return mark_safe(MarkdownIt("js-default").disable("image").render(text))


@register.filter
def times(value: float, factor: float) -> str:
    """For a field that shows a share as a percentage."""
    return f"{value * factor:.10g}"
