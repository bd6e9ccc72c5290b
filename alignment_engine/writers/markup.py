"""A short document of paragraphs, tables and bar charts, as Markdown, HTML or LaTeX."""

import re
from html import escape
from typing import NamedTuple

from alignment_engine.writers.cells import one_line, xml_safe


class ReportTable(NamedTuple):
    name: str  # of its file, and its LaTeX label
    caption: str
    header: list[str]
    rows: list[list[str]]

    def is_numeric(self, column: int) -> bool:
        return column > 0 and all(re.fullmatch(r"[-–0-9.,%() to]*", row[column]) for row in self.rows)


class Bar(NamedTuple):
    label: str
    value: float
    shown: str
    interval: tuple[float, float] | None = None


class Chart(NamedTuple):
    name: str
    caption: str
    bars: list[Bar]
    maximum: float  # the value of a full bar

    def share(self, value: float) -> float:
        return min(max(value / self.maximum, 0), 1) if self.maximum else 0


Part = str | ReportTable | Chart  # a string is a paragraph


class Section(NamedTuple):
    title: str
    parts: list[Part]


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def as_markdown(title: str, sections: list[Section]) -> str:
    """The document as Markdown, less its charts. Each of those repeats the figures of a table."""
    blocks = [f"# {_markdown(title)}"]
    for section in sections:
        blocks.append(f"## {section.title}")
        for part in section.parts:
            if isinstance(part, str):
                blocks.append(_markdown(part))
            elif isinstance(part, ReportTable):
                rule = ["--:" if part.is_numeric(column) else "---" for column in range(len(part.header))]
                rows = [map(_markdown, part.header), rule, *(map(_markdown, row) for row in part.rows)]
                blocks += [f"**{_markdown(part.caption)}**", "\n".join(f"| {' | '.join(r)} |" for r in rows)]
    return "\n\n".join(blocks) + "\n"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]|]|\b_|_\b|^[#+-](?=\s|#)", r"\\\g<0>", escape(one_line(text), quote=False))


_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1d2327 }
body { max-width: 50rem; margin: 3rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; font-size: 1.25rem }
table { border-collapse: collapse; margin: 1.5rem 0; min-width: 60%; font-size: .92rem; break-inside: avoid }
caption, figcaption { text-align: start; font-weight: 600; margin-bottom: .4rem; font-size: .92rem }
th, td { padding: .3rem .7rem; text-align: start; vertical-align: top; border-bottom: 1px solid #d9dee2 }
th { border-bottom-color: #1d2327 }
.number { text-align: end; font-variant-numeric: tabular-nums }
td.number { white-space: nowrap }
figure { margin: 1.5rem 0; break-inside: avoid }
svg { max-width: 100%; height: auto }
"""


def as_html(title: str, sections: list[Section]) -> str:
    """One page that needs no other file."""
    blocks = [f"<h1>{escape(title)}</h1>"]
    for section in sections:
        blocks.append(f"<h2>{escape(section.title)}</h2>")
        for part in section.parts:
            if isinstance(part, str):
                blocks.append(f"<p>{escape(part)}</p>")
            elif isinstance(part, ReportTable):
                blocks.append(_html_table(part))
            else:
                caption = f"<figcaption>{escape(part.caption)}</figcaption>"
                blocks.append(f"<figure>{caption}{as_svg(part)}</figure>")
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    start = f'<!doctype html>\n<html lang="en"><head>{head}</head><body>'
    return "\n".join([start, *blocks, "</body></html>\n"])


def _html_table(table: ReportTable) -> str:
    classes = [' class="number"' if table.is_numeric(column) else "" for column in range(len(table.header))]

    def row(tag: str, cells: list[str]) -> str:
        tags = (f"<{tag}{kind}>{escape(cell)}</{tag}>" for kind, cell in zip(classes, cells, strict=True))
        return f"<tr>{''.join(tags)}</tr>"

    body = "".join(row("td", cells) for cells in table.rows)
    return f"<table><caption>{escape(table.caption)}</caption>{row('th', table.header)}{body}</table>"


def as_svg(chart: Chart) -> str:
    left, width, step = 20 + 7 * max(len(bar.label[:40]) for bar in chart.bars), 380, 26
    shapes = []
    for index, bar in enumerate(chart.bars):
        middle = index * step + step // 2
        label = escape(xml_safe(bar.label[:40]))
        shapes += [
            f'<text x="{left - 10}" y="{middle + 4}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{middle - 8}" width="{width}" height="16" fill="#eef1f3"/>',
            f'<rect x="{left}" y="{middle - 8}" width="{width * chart.share(bar.value):.1f}" height="16" '
            'fill="#5b9bb5"/>',
            f'<text x="{left + width + 10}" y="{middle + 4}">{escape(bar.shown)}</text>',
        ]
        if bar.interval:
            low, high = (f"{left + width * chart.share(edge):.1f}" for edge in bar.interval)
            whisker = f"M{low} {middle - 4}v8m0 -4H{high}m0 -4v8"
            shapes.append(f'<path d="{whisker}" fill="none" stroke="#1d2327" stroke-width="1.5"/>')
    size = (left + width + 130, step * len(chart.bars))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{size[0]}" height="{size[1]}" '
        f'viewBox="0 0 {size[0]} {size[1]}" font-family="sans-serif" font-size="13" fill="#1d2327">'
        f"<title>{escape(chart.caption)}</title>{''.join(shapes)}</svg>"
    )


_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "–": "--",
}


def as_latex(title: str, sections: list[Section]) -> str:
    """A whole article. It needs only the booktabs and geometry packages."""
    blocks = [
        "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n\\usepackage{booktabs}",
        f"\\title{{{_latex(title)}}}\n\\author{{}}\n\\date{{}}\n\\begin{{document}}\n\\maketitle",
    ]
    for section in sections:
        blocks.append(f"\\section*{{{_latex(section.title)}}}")
        for part in section.parts:
            if isinstance(part, str):
                blocks.append(_latex(part))
            else:
                blocks.append(latex_table(part) if isinstance(part, ReportTable) else _latex_chart(part))
    return "\n\n".join([*blocks, "\\end{document}\n"])


def latex_table(table: ReportTable) -> str:
    def kind(column: int) -> str:
        is_long = any(len(row[column]) > 60 for row in table.rows)
        return "r" if table.is_numeric(column) else r"p{0.6\linewidth}" if is_long else "l"

    header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in [table.header, *table.rows])
    columns = "".join(map(kind, range(len(table.header))))
    return _latex_float("table", table, columns, [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"])


def _latex_chart(chart: Chart) -> str:
    rows = [
        rf"{_latex(bar.label)} & \rule{{{7 * chart.share(bar.value):.2f}cm}}{{1.5ex}} {_latex(bar.shown)} \\"
        for bar in chart.bars
    ]
    return _latex_float("figure", chart, "rl", rows)


def _latex_float(kind: str, part: ReportTable | Chart, columns: str, rows: list[str]) -> str:
    lines = [
        rf"\begin{{{kind}}}[!ht]",
        r"\centering\small",
        rf"\begin{{tabular}}{{{columns}}}",
        *rows,
        r"\end{tabular}",
        rf"\caption{{{_latex(part.caption)}}}",
        rf"\label{{{kind[:3]}:{part.name}}}",
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines)


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in one_line(text) if character >= " ")
