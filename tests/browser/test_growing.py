from playwright.sync_api import expect

from annotation.services.campaigns import campaigns
from tests.cast import S, X, add_document, run_jobs


def test_an_admin_corrects_extends_and_merges(visit, campaign, run, admin, ann, bob):
    second = campaigns.create(corpus=campaign.corpus, name="second", run=run, overlap=1)
    ann.label(campaign, S)
    bob.label(campaign, S)
    ann.label(second, X)
    wire = add_document(campaign.corpus, "wire", ["The harbour flooded."], group="typo")

    page = visit(admin, f"/documents/{wire.pk}/edit")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_text("Correct its group, modality or language").click()
    page.get_by_label("Group").fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("so it meets none")).to_have_count(0)

    page.goto("/campaigns/pilot")
    page.get_by_role("button", name="Extend the campaign").click()
    expect(page.get_by_text("Extending pilot")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("50 not yet started")).to_be_visible()

    page.goto("/campaigns/pilot/settings")
    page.get_by_role("button", name="Merge second").click()
    expect(page.get_by_text("Merging second into pilot")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("1 disputed or skipped pair")).to_be_visible()
    page.get_by_role("main").get_by_role("link", name="Adjudicate").click()
    expect(page.locator("#opinions")).to_contain_text("The campaigns that were merged disagree")
