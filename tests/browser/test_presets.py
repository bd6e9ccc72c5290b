"""From the home page to an invitation link with each preset, and on to a first label."""

from urllib.parse import urlsplit

import pytest
from django.conf import settings
from playwright.sync_api import expect

from annotation.models import Campaign, Import, Invitation, Judgment, Run
from annotation.services.campaigns.presets import PRESETS
from tests.browser.steps import press
from tests.cast import PASSWORD, assert_sound, run_jobs

FILES = {
    "passages": "demo/news",
    "versions": "tutorials/lighthouse",
    "talk": "demo/talk",
    "summary": "tutorials/bridge",
    "pairs": "tutorials/pairs.csv",
}
MACHINERY = ("band", "modality", "lease", "svsm", "cosine", " run ", "threshold")


def run_awaited_job(page):
    expect(page.locator("[data-job]")).to_be_visible()
    run_jobs()


def click(page, name):
    button = page.get_by_role("button", name=name)
    expect(button).to_be_visible()
    page.wait_for_load_state()
    assert [
        word for word in MACHINERY if word in page.inner_text("main").lower().replace("release", "")
    ] == []
    button.click()


@pytest.mark.parametrize("preset", PRESETS)
def test_five_screens_lead_to_a_link_and_the_link_to_a_label(visit, root, preset):
    page, screens = visit(root, "/"), ["/"]
    page.on("framenavigated", lambda frame: screens.append(urlsplit(frame.url).path))
    expect(page.get_by_label(PRESETS["passages"].title)).to_be_checked()
    page.get_by_label(PRESETS[preset].title).check()
    page.get_by_role("textbox", name="Name").fill("study")
    click(page, "Create the corpus")
    page.wait_for_url("**/import?*")
    path = settings.FIXTURES / FILES[preset]
    page.set_input_files("#folder" if path.is_dir() else "#files", path)
    run_awaited_job(page)
    if preset == "pairs":
        expect(page.locator("#hours")).to_have_text("4 min")  # 6 pairs, twice, at 21 s
    click(page, "Import")
    run_awaited_job(page)
    if preset == "passages":
        expect(page.get_by_text("Finding the likely pairs")).to_be_visible()
        run_jobs()
    if preset != "pairs":
        expect(page.locator("#hours")).to_be_visible()
        assert not Campaign.objects.exists()
        click(page, "Open the campaign")
    click(page, "Make a link")
    link = page.get_by_label("Copy this now").input_value()
    assert len(set(screens)) <= 5, screens

    guest = visit(None, link)
    guest.get_by_label("Name").fill("ann")
    guest.get_by_label("Password").fill(PASSWORD)
    guest.get_by_role("button", name="Create the account").click()
    guest.get_by_role("link", name="Label study-1").click()
    has_blocks = PRESETS[preset].work == "documents"
    expect(guest.locator("#partners button" if has_blocks else "#work").first).to_be_visible()
    with guest.expect_response(lambda r: r.url.endswith(("/blocks", "/judgments")) and r.status == 201):
        press(guest, "0" if has_blocks else "3")
    assert Judgment.objects.count() == 1
    assert Campaign.objects.get().guidelines.get().text == PRESETS[preset].guidelines
    assert_sound()


def test_a_further_campaign_survives_reload_back_and_double_clicks(
    visit, admin, campaign, accessibility_faults
):
    page = visit(admin, "/")
    page.get_by_text("New campaign").click()
    click(page, "Set up storm")
    expect(page.locator("[data-job]")).to_be_visible()
    page.reload()
    run_awaited_job(page)
    page.get_by_text("More options").click()
    before = page.inner_text("#hours")
    page.get_by_label("People on each pair").fill("20")
    expect(page.locator("#hours")).not_to_have_text(before)
    page.get_by_label("Name of the campaign").fill("pilot")
    page.get_by_role("button", name="Open the campaign").click()
    expect(page.get_by_role("alert")).to_contain_text("'pilot' exists already. Choose another name.")
    assert not accessibility_faults(page)
    page.get_by_label("Name of the campaign").fill("second")
    page.get_by_role("button", name="Open the campaign").dblclick()
    page.wait_for_url("**/people?*")
    page.get_by_role("button", name="Make a link").dblclick()
    expect(page.get_by_label("Copy this now")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("second exists already")).to_be_visible()
    assert (Run.objects.count(), Invitation.objects.count(), Import.objects.count()) == (2, 1, 0)
    assert list(Campaign.objects.order_by("pk").values_list("name", "overlap")) == [
        ("pilot", 2),
        ("second", 20),
    ]
