import uuid

from playwright.sync_api import expect

from annotation.models import Judgment
from annotation.services.labelling import links
from tests.browser.steps import press, wait_until_saved
from tests.cast import E, S


def test_a_range_is_added_by_keyboard_and_survives_a_lost_connection(
    visit, accessibility_faults, campaign, ann
):
    page = visit(ann, "/campaigns/pilot/compare?left=herald:1&right=radio:1")
    expect(page.locator("#left [role=listbox]")).to_be_focused()
    page.context.route("**/links", lambda route: route.abort())
    press(page, "ArrowDown ArrowRight Shift+ArrowDown 3")
    expect(page.locator("#saving")).to_have_text("1 unsaved")
    page.reload()
    expect(page.locator("#link-count")).to_contain_text("2 links")
    assert not Judgment.objects.exists()
    assert not accessibility_faults(page)
    page.context.unroute("**/links")
    page.reload()
    expect(page.locator("#saving")).to_have_text("All saved")
    press(page, "n 1")
    expect(page.locator("#link-count")).to_contain_text("1 link ")
    expect(page.locator("#saving")).to_have_text("All saved")
    stored = Judgment.objects.order_by("pk").values_list("assignment__pair__segment_b__key", "label")
    assert list(stored) == [("radio:1", S), ("radio:2", S), ("radio:1", "not_similar")]


def test_a_range_by_touch_stays_on_its_side(visit, campaign, ann):
    page = visit(ann, "/campaigns/pilot/compare", has_touch=True, viewport={"width": 820, "height": 1180})
    for target in ("#left-1", "[data-action=range]", "#left-2", "#right-3", "[value=similar]"):
        page.tap(target)
    expect(page.locator("#status")).to_have_text("Similar for herald:2 to herald:3 and post:4.")
    expect(page.locator("#saving")).to_have_text("All saved")


def test_the_reader_jumps_from_a_passage_to_its_speech(
    visit, accessibility_faults, campaign, ann, bob, researcher
):
    for person in (ann, bob):
        for left, right in (("herald:1", "post:1"), ("herald:4", "radio:3")):
            sides = {"left": [left], "right": [right], "request_id": uuid.uuid4()}
            links.add(campaign=campaign, annotator=person.user, label=S, **sides)
    page = visit(researcher, "/campaigns/pilot/reader")
    expect(page.locator("#connectors path")).to_have_count(1)
    press(page, "n Enter")
    expect(page.locator("#right [aria-selected=true]")).to_contain_text("keep the children at home")
    expect(page.locator("#right [role=listbox]")).to_be_focused()
    for path in ("", "/campaigns/pilot/agreement", "/corpora/storm/documents?q=post"):
        page.goto(path or page.url)
        assert not accessibility_faults(page), path


def own_links(person):
    found = person.get("campaigns/pilot/links", left="herald:1", right="radio:1").json()["links"]
    return [link["label"] for link in found]


def test_a_range_says_how_many_labels_it_changed_and_is_undone(visit, campaign, ann):
    page = visit(ann, "/campaigns/pilot/compare?left=herald:1&right=radio:1")
    expect(page.locator("#left [role=listbox]")).to_be_focused()
    press(page, "4 ArrowRight ArrowDown 3 Home Shift+End 3")
    expect(page.locator("#status .alert")).to_contain_text("This changed 1 earlier label; U undoes it.")
    press(page, "u")
    expect(page.locator("#link-count")).to_contain_text("2 links")
    wait_until_saved(page)
    assert own_links(ann) == [E, S, None]
    press(page, "u u")
    wait_until_saved(page)
    assert own_links(ann) == [None] * 3


def test_the_undo_of_a_refused_link_leaves_the_newer_label(visit, campaign, ann):
    page = visit(ann, "/campaigns/pilot/compare?left=herald:1&right=radio:1")
    expect(page.locator("#left [role=listbox]")).to_be_focused()
    page.context.set_offline(True)
    press(page, "3 u")
    sides = {"left": ["herald:1"], "right": ["radio:1"], "request_id": uuid.uuid4()}
    links.add(campaign=campaign, annotator=ann.user, label=E, **sides)
    page.context.set_offline(False)
    expect(page.locator("#saving")).to_have_text("1 refused")
    assert own_links(ann) == [E]


def test_a_link_on_a_full_pair_is_shown_as_an_extra(visit, campaign, admin, ann, bob):
    for other in (admin, bob):
        other.label(campaign, E)
    page = visit(ann, "/campaigns/pilot/compare?left=herald:1&right=post:1")
    expect(page.locator("#left [role=listbox]")).to_be_focused()
    press(page, "3")
    expect(page.locator("#extras")).to_contain_text("1 label kept as extra")
    page.goto("/campaigns/pilot/history")
    expect(page.locator(".row-answer")).to_contain_text("Extra")
