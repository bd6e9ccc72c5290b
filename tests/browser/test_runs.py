from playwright.sync_api import expect

from annotation.models import Document
from tests.cast import run_jobs


def test_a_file_of_scores_becomes_a_run(visit, admin, tmp_path, accessibility_faults):
    page = visit(admin, "/corpora/storm/runs")
    page.get_by_text("Use your own model's scores").click()
    for row in ("herald:9,post:1,7", "herald:1,post:1,7"):
        (tmp_path / "mine.csv").write_text(f"segment_a,segment_b,score\n{row}\nherald:2,post:2,-1\n")
        page.get_by_label("File of scores").set_input_files(tmp_path / "mine.csv")
        page.get_by_role("button", name="Read the scores").click()
        if row.startswith("herald:9"):
            expect(page.get_by_role("alert")).to_contain_text("line 2: there is no segment 'herald:9'")
            assert accessibility_faults(page) == []
    page.wait_for_url("**/runs/*")
    run_jobs()
    expect(page.get_by_text("-1 became 0, and 7 became 1")).to_be_visible()
    page.get_by_role("button", name="Keep these candidates").click()
    expect(page.locator("[data-job]")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("link", name="Open a campaign on this run")).to_be_visible()


def test_each_side_is_shown_in_its_documents_language_and_direction(visit, campaign, ann):
    Document.objects.filter(name="post").update(language="he")
    page = visit(ann, "/campaigns/pilot/label")
    expect(page.locator("#work .text[lang=he]").first).to_have_attribute("dir", "rtl")
    expect(page.locator("#work .text[lang=en]").first).to_have_attribute("dir", "auto")
