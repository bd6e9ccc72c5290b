import re

from django.utils.html import strip_tags

from tests.app.blocks.steps import ALL


def test_pages_speak_of_passages_and_offer_no_field_without_effect(whole, admin, ann):
    ann.align(whole, *ALL)
    history = f"pairs/{whole.pairs.first().pk}"
    for name in (
        "",
        "settings",
        "quality",
        "annotators/ann",
        "known-pairs",
        "gold-changes",
        "export",
        history,
    ):
        response = admin.page(f"/campaigns/whole/{name}".rstrip("/"))
        html = response.content.decode()
        text = strip_tags(html).replace("from loose pairs", "").replace("side of a pair", "")
        assert response.status_code == 200 and "passage" in text, name
        assert not re.findall(r".{20}\bpairs?\b", text, re.I | re.S) and 'name="highlight"' not in html
    assert b"assumed from another task" in admin.page("/campaigns/whole").content
