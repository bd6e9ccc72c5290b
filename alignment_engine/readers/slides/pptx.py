"""PPTX, read from its XML so that groups, tables, SmartArt and charts' labels are all found."""

from collections.abc import Iterator

from alignment_engine.readers.slides.decks import Region, build_deck, picture, region
from alignment_engine.readers.written.lines import table_row
from alignment_engine.readers.written.superscripts import raised
from alignment_engine.readers.written.xml_trees import Element, Package, attribute
from alignment_engine.segmentation.blocks import ParsedDocument

_BOILERPLATE = ("dt", "ftr", "hdr", "sldNum")


def read(content: bytes) -> list[ParsedDocument]:
    package = Package(content, "PPTX")
    main = next(iter(package.related_parts("", "officeDocument")), "ppt/presentation.xml")
    related = package.relationships(main)
    # The list gives the order; the parts' names do not change when slides are moved.
    listed = package.part(main).iterfind("sldIdLst/sldId")
    ids = [value for slide in listed for key, value in slide.items() if key.endswith("}id")]
    if not related.keys() >= set(ids):
        raise package.damaged("a slide is missing")
    names = dict.fromkeys(related[slide_id][1] for slide_id in ids)
    return [build_deck([_slide(package, name, first=not index) for index, name in enumerate(names)])]


def _slide(package: Package, name: str, *, first: bool) -> list[Region]:
    slide = package.part(name)
    tree = slide.find("cSld/spTree")
    shapes = [] if tree is None else list(tree)
    related = package.relationships(name)
    # Shapes are stored in the order in which they were drawn. Placeholders come first, then top to bottom.
    shapes.sort(key=lambda shape: (0, 0) if _placeholder(shape) else (1, _top(shape)))
    regions = [found for shape in shapes for found in _regions(shape, package, related, first, grouped=False)]
    if slide.find("cSld/bg//blip") is not None:
        regions.append(picture(""))
    return sorted(regions, key=lambda found: found.kind not in ("heading", "front matter"))


def _placeholder(shape: Element) -> str:
    found = shape.find("*/nvPr/ph")
    return "" if found is None else found.get("type", "body")


def _top(shape: Element) -> int:
    top = attribute(shape.find(".//off"), "y")
    return int(top) if top.isdecimal() and len(top) < 15 else 0


def _regions(
    shape: Element, package: Package, related: dict[str, tuple[str, str]], first: bool, *, grouped: bool
) -> Iterator[Region]:
    properties = shape.find("*/cNvPr") if shape.tag in ("pic", "grpSp", "graphicFrame") else None
    if properties is not None:
        yield picture(properties.get("descr") or properties.get("title", ""))
    if shape.tag in ("grpSp", "AlternateContent", "Choice"):
        for member in shape:
            yield from _regions(member, package, related, first, grouped=grouped or shape.tag == "grpSp")
    elif shape.tag == "graphicFrame":
        for row in shape.iter("tr"):
            yield from (region("diagram", text) for text in table_row([_paragraphs(cell) for cell in row]))
        for graphic in shape.iter("chart", "relIds"):
            _, name = related.get(attribute(graphic, "id") or attribute(graphic, "dm"), ("", ""))
            if name in package.names:
                yield region("diagram", " | ".join(_labels(package.part(name))))
    elif shape.tag == "sp" and (role := _placeholder(shape)) not in _BOILERPLATE:
        paragraphs = _paragraphs(shape)
        geometry = attribute(shape.find("spPr/prstGeom"), "prst")
        drawn = geometry not in ("", "rect") or shape.find("style") is not None
        if role in ("title", "ctrTitle", "subTitle"):
            yield region("front matter" if first and role != "title" else "heading", " ".join(paragraphs))
        elif not role and (grouped or (drawn and not attribute(shape.find("nvSpPr/cNvSpPr"), "txBox"))):
            yield region("diagram", " ".join(paragraphs))
        else:
            yield from (region("item" if role else "bullet", text) for text in paragraphs)


def _paragraphs(shape: Element) -> list[str]:
    return ["".join(map(_run_text, paragraph.iter("t", "br"))) for paragraph in shape.iter("p")]


def _run_text(run: Element) -> str:
    if run.tag == "br":
        return " "
    height = attribute(run.getparent().find("rPr"), "baseline")
    return raised(run.text or "") if height.startswith(tuple("123456789")) else run.text or ""


def _labels(graphic: Element) -> list[str]:
    """The words of a chart or of SmartArt, without its numbers."""
    names = (value.text or "" for value in graphic.xpath(".//strCache//v | .//multiLvlStrCache//v"))
    return list(dict.fromkeys(text.strip() for text in (*_paragraphs(graphic), *names) if text.strip()))
