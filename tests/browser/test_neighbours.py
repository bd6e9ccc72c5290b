"""The dimmed passages around a pair."""

import pytest
from playwright.sync_api import expect

from annotation.services.campaigns import campaigns
from tests.browser.steps import fits_window, press, wait_for_pair, wait_until_saved
from tests.cast import Person, make_corpus, make_run

LABEL = "/campaigns/pilot/label"
PASSAGE_TOPS = "passages => passages.map((one) => one.offsetTop - one.parentElement.offsetTop)"


@pytest.mark.also_firefox
def test_the_passage_stays_in_one_place_between_its_neighbours(visit, campaign, ann, accessibility_faults):
    page = wait_for_pair(visit(ann, LABEL))
    expect(page.locator("#left .source")).to_contain_text("passage 1 of 4")
    expect(page.locator("#left .neighbours.after p").first).to_be_in_viewport(ratio=1)
    neighbour = page.locator("#left .neighbours p").first.text_content()
    assert neighbour not in page.locator("main").aria_snapshot()
    assert not accessibility_faults(page)
    page.context.set_offline(True)
    tops, earlier = set(), 0
    for _ in range(6):
        tops.update(page.locator("#sides .text").evaluate_all(PASSAGE_TOPS))
        earlier += page.locator(".neighbours.before p").count()
        press(page, "1")
    assert max(tops) - min(tops) <= 1  # offsets are rounded to whole pixels
    assert earlier and fits_window(page)
    page.context.set_offline(False)
    wait_until_saved(page)


@pytest.mark.also_firefox
def test_a_long_passage_takes_their_room_and_they_hold_no_evidence(visit, db):
    arabic = "NASA أطلقت الصاروخ صباح اليوم"
    texts = {("a", ""): ["Wind. " * 200, "Rain fell " * 34, "Sun."], ("b", ""): ["Rain fell.", arabic]}
    corpus = make_corpus(documents=texts)
    campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus), spans=True, fixed_sides=True)
    ann = Person("ann", corpus, "annotator")
    page = wait_for_pair(visit(ann, LABEL))
    for part in page.locator("#sides .text, #scale").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    neighbour = page.locator("#right .neighbours span")
    expect(neighbour).to_have_css("direction", "rtl")
    neighbour.dblclick()
    press(page, "m 3")
    wait_until_saved(page)
    assert not page.evaluate("getSelection().toString()")
    assert ann.get("campaigns/pilot/history").json()["results"][0]["spans"] == []


def test_an_admin_turns_them_off(visit, campaign, admin, ann):
    settings = visit(admin, "/campaigns/pilot/settings")
    settings.get_by_label("Show neighbouring passages").uncheck()
    settings.get_by_role("button", name="Save", exact=True).click()
    settings.wait_for_url("**/campaigns/pilot")
    page = wait_for_pair(visit(ann, LABEL))
    expect(page.locator("#left .source")).to_have_text("herald · written")
    expect(page.locator(".neighbours")).to_have_count(0)
