"""What a form shows is what is stored."""

from playwright.sync_api import expect

from annotation.models import Campaign


def test_an_own_scale_survives_going_away_and_back(visit, run, admin):
    page = visit(admin, "/corpora/storm/new-campaign")
    page.get_by_label("Name").fill("own")
    page.select_option("[name=scheme]", label="Our own ordered scale")
    page.get_by_label("Labels, lowest first").fill("no, partly, yes")
    page.get_by_role("link", name=f"run {run.pk}").click()
    page.go_back()
    expect(page.get_by_label("Labels, lowest first")).to_have_value("no, partly, yes")
    with page.expect_navigation():
        page.get_by_role("button", name="Open the campaign").click()
    assert Campaign.objects.get().scale == ["no", "partly", "yes"]


def test_topics_are_typed_one_per_line_and_need_a_modality(visit, admin):
    page = visit(admin, "/corpora/storm")
    page.get_by_role("link", name="topics of single segments").click()
    form = page.get_by_role("form", name="Sub-topics")
    form.locator("[name=name]").fill("themes")
    form.locator("[name=topics]").fill("storm damage\nrescue, money\n\n")
    for modality in ("written", "speech"):
        form.get_by_label(modality).uncheck()
    form.get_by_role("button").click()
    expect(form.get_by_role("alert")).to_have_text("Tick at least one modality to ask about.")
    assert not Campaign.objects.exists()
    form.get_by_label("speech").check()
    with page.expect_navigation():
        form.get_by_role("button").click()

    page.goto("/campaigns/themes/settings")
    page.get_by_label("Add sub-topics").fill("schools\npower")
    with page.expect_navigation():
        page.get_by_role("button", name="Add", exact=True).click()
    assert Campaign.objects.get().scheme.names == ["storm damage", "rescue", "money", "schools", "power"]
