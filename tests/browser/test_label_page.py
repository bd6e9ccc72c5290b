from playwright.sync_api import expect

from annotation.models import Judgment
from tests.cast import E, S, X


def stored():
    return list(Judgment.objects.order_by("pk").values_list("action", "label", "revision"))


def test_keys_label_skip_undo_and_comment(visit, campaign, ann, serious_faults):
    page = visit(ann, "/campaigns/pilot/label")
    expect(page.locator("#left .text")).to_have_text("The storm flooded the harbour on Monday night.")
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert not serious_faults(page)
    for key in "4su":
        page.keyboard.press(key)
    page.keyboard.type("c1 number differs\n31")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert stored() == [("label", E, 1), ("skip", "", 1), ("undo", "", 2), ("label", S, 3), ("label", X, 1)]
    assert Judgment.objects.get(label=S).comment == "1 number differs"
    assert not Judgment.objects.filter(seconds=None).exists()
    expect(page.locator("#counts")).to_contain_text("3 labelled by you")
    page.keyboard.press("l")
    expect(page.locator(".pair-row").first).to_be_visible()
    page.keyboard.press("3")
