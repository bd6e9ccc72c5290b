"""The editor of blocks, by keyboard, mouse and touch, and offline."""

import pytest
from playwright.sync_api import expect

from annotation.models import BlockPart, Judgment
from annotation.services.blocks import gold_blocks
from tests.browser.steps import fits_window, press, wait_for_guard, wait_until_saved
from tests.cast import E, N, Person, S, assert_sound, make_corpus, make_documents_campaign

WORDS = "apple brook cloud dune ember fern grove heron iris juniper kelp lark moss nettle oak pebble"
ORIGINAL = [f"The {word} was seen near the {word} house in {word} street." for word in WORDS.split()]
SIMPLE = [f"A {word} is at the {word} house." for word in WORDS.split()]


@pytest.fixture
def corpus(db):
    return make_corpus(documents={("a", "original"): ORIGINAL, ("b", "simple"): SIMPLE})


@pytest.fixture
def whole(corpus):
    return make_documents_campaign(corpus, left="original", overlap=1, tags=["split"])


def open_editor(visit, person, tab="label", **options):
    page = visit(person, f"/campaigns/whole/{tab}", **options)
    expect(page.locator("#left [role=listbox]")).to_be_focused()
    return settled(page)


def settled(page):
    wait_until_saved(page)
    expect(page.locator("body[data-suggesting]")).to_have_count(0)
    page.wait_for_timeout(260)  # a press within 250 ms of a new suggestion takes the old one
    return page


def gold(campaign):
    found = (one.block for one in gold_blocks.among(campaign, campaign.pairs.all()))
    return {" ".join(block.left): (" ".join(block.right), block.label, *block.tags) for block in found}


@pytest.mark.also_firefox
def test_a_document_is_aligned_by_keyboard(visit, accessibility_faults, whole, ann):
    page = open_editor(visit, ann)
    expect(page.locator("#left-0 .accept")).to_have_text("→ 1?")
    expect(page.locator("#partners button")).to_have_count(5)
    assert fits_window(page) and not accessibility_faults(page)
    assert page.locator("#left-11").bounding_box()["y"] + 25 < page.locator("#partners").bounding_box()["y"]
    press(page, "Enter j 0 0 u")
    expect(page.locator("#left .cursor")).to_contain_text("dune")
    press(page, "g q f")
    page.keyboard.type("KELP")
    press(page, "Enter Shift+ArrowDown Enter k ArrowDown ArrowDown f")
    page.keyboard.type("#3")
    press(page, "Enter Enter c")
    page.keyboard.type("unsure")
    press(page, "Enter s")
    for _ in range(2):
        press(settled(page), "a")
    expect(page.locator("#counts")).to_have_text("16 of 16 passages")
    assert gold(whole) == {}
    press(page, "Enter")
    expect(page.locator("#message")).to_contain_text("Nothing to label right now")
    assert list(gold(whole).items())[:4] == [
        ("a:1 a:2", ("b:1", S)),
        ("a:3", ("", None)),
        ("a:4", ("b:11 b:12", E, "split")),
        ("a:5 a:7", ("b:3", S)),
    ]
    assert Judgment.objects.get(comment="unsure").action == "skip"
    assert [part.suggestion for part in BlockPart.objects.order_by("pair")[:2]] == ["accepted", "changed"]
    assert_sound()


def test_work_done_offline_is_kept_and_a_reload_resumes_it(visit, whole, ann):
    page = open_editor(visit, ann)
    page.context.route("**/blocks", lambda route: route.abort())
    press(page, "Enter 0 Enter")
    expect(page.locator("#saving")).to_have_text("3 unsaved")
    page.reload()
    expect(page.locator("#counts")).to_have_text("3 of 16 passages")
    expect(page.locator("#left .cursor")).to_contain_text("dune")
    page.context.unroute("**/blocks")
    wait_until_saved(page)
    assert Judgment.objects.count() == 3


def test_a_refused_block_is_shown_and_costs_no_other(visit, whole, admin, ann):
    page = open_editor(visit, ann)
    page.context.set_offline(True)
    press(page, "Enter Enter Enter")
    admin.post("corpora/storm/segments/exclude", segments=["b:1"])
    page.context.set_offline(False)
    expect(page.locator("#refusals")).to_contain_text("'b:1' has been excluded")
    expect(page.locator("#counts")).to_have_text("2 of 16 passages")
    assert Judgment.objects.count() == 2


def test_touch_accepts_a_run_and_builds_a_block(visit, whole, ann):
    page = open_editor(visit, ann, has_touch=True, viewport={"width": 820, "height": 1180})
    for target in ("#left-3 .accept", "#right-8", "#right-10", f"[value={N}]", "[data-action=accept]"):
        wait_for_guard(page)
        page.tap(target)
    wait_until_saved(page)
    page.tap("[data-action=pause]")
    expect(page.locator("#message")).to_contain_text("Paused")
    ann.post("campaigns/whole/give-back")
    assert gold(whole) == {**{f"a:{n}": (f"b:{n}", S) for n in (1, 2, 3, 4)}, "a:5": ("b:9 b:11", N)}


def test_the_adjudicator_jumps_between_differences_and_the_reader_shows_the_gold(
    visit, accessibility_faults, corpus, ann, bob, judge, researcher
):
    whole = make_documents_campaign(corpus, left="original")
    usual = {f"a:{n}": f"b:{n}" for n in range(1, 17)}
    ann.align(whole, *usual.items())
    bob.align(whole, *(usual | {"a:3": "b:2", "a:15": ""}).items())
    page = open_editor(visit, judge, "adjudicate")
    expect(page.locator("#partners button")).to_contain_text(["ann: → 3", "bob: → 2"])
    expect(page.locator("#connectors [class*=opinion]")).to_have_count(2)
    assert not accessibility_faults(page)
    press(page, "1 u 2")
    expect(page.locator("#left .cursor")).to_contain_text("oak")
    press(page, "2 Enter")
    expect(page.locator("#message")).to_contain_text("That was the last document")
    wait_until_saved(page)
    assert (gold(whole)["a:2 a:3"], gold(whole)["a:15"]) == (("b:2", S), ("", None))

    page = visit(researcher, "/campaigns/whole/reader")
    expect(page.locator("#left-2 .note")).to_have_text("→ 2")
    page = open_editor(visit, ann, "history")
    press(page, "0")
    wait_until_saved(page)
    assert "a:1" not in gold(whole)


def test_arabic_runs_right_to_left(visit, db):
    texts = {("a", "original"): ["NASA أطلقت صاروخا جديدا اليوم"], ("b", "simple"): ["أطلقت صاروخا"]}
    corpus = make_corpus("arabic", texts, "ar")
    make_documents_campaign(corpus, left="original")
    page = open_editor(visit, Person("amal", corpus, "annotator"))
    expect(page.locator("#left-0 .text")).to_have_attribute("dir", "rtl")
