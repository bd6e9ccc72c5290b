from playwright.sync_api import expect

from annotation.models import Campaign, Document, Segment
from tests.app.blocks.steps import gold
from tests.cast import make_documents_campaign, run_jobs


def run_awaited_job(page):
    """Run the job that the page is waiting for."""
    expect(page.get_by_text("No worker is running")).to_be_visible()
    run_jobs()
    expect(page.locator("[data-job]")).to_have_count(0)


def test_a_folder_is_previewed_corrected_imported_and_edited(admin, visit, accessibility_faults, tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "day/news.txt").write_text("😀 Rain fell. It stopped.\n\nSun shone.", encoding="utf-8")
    (tmp_path / "table.csv").write_bytes("Body;Year\nCafé opens.;2021\n".encode("cp1252"))
    page = visit(admin, "/corpora/storm/import")
    assert not accessibility_faults(page)
    page.set_input_files("#folder", tmp_path)
    run_awaited_job(page)
    table = page.locator(".file", has_text="table.csv")
    table.get_by_label("Column for text").select_option("Body")
    assert not accessibility_faults(page)
    table.get_by_role("button", name="Read it again").click()
    run_awaited_job(page)
    expect(table.locator(".sample")).to_contain_text("Café opens.")
    assert not Document.objects.exclude(source="").exists()
    page.get_by_role("button", name="Import 2 files").click()
    run_awaited_job(page)
    expect(page.get_by_role("heading", name="Import report")).to_be_visible()

    document = Document.objects.get(name="day/news.txt")
    page.goto(f"/documents/{document.pk}/edit")
    page.get_by_role("button", name="Split day/news.txt:1").click()
    for key in [*["ArrowRight"] * 12, "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("li .text")).to_have_text(["😀 Rain fell.", "It stopped.", "Sun shone."])
    page.get_by_label("It stopped.").check()
    page.get_by_label("Sun shone.").check()
    assert not accessibility_faults(page)
    page.get_by_role("button", name="Merge").click()
    expect(page.locator("li .text")).to_have_text(["😀 Rain fell.", "It stopped. Sun shone."])


def test_dropped_pairs_open_a_campaign(admin, visit):
    page = visit(admin, "/corpora/storm/import?pairs")
    page.locator("[name=campaign]").fill("old")
    page.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["left,right,label\\nOne.,Two.,yes"], "zoe.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    run_awaited_job(page)
    page.get_by_label("“yes” means").select_option("similar")
    page.get_by_role("button", name="Read it again").click()
    run_awaited_job(page)
    expect(page.locator(".sample")).to_contain_text("zoe: Similar")
    page.get_by_role("button", name="Import 1 file").click()
    run_awaited_job(page)
    assert Segment.objects.filter(text="Two.", corpus__campaigns__name="old").exists()


def upload(page, folder, files):
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    page.set_input_files("#files", [folder / name for name in files])
    run_awaited_job(page)


def test_what_the_forms_show_is_what_is_stored(admin, visit, tmp_path):
    page = visit(admin, "/corpora/storm/import")
    page.get_by_label("Group", exact=True).fill("all")
    upload(page, tmp_path, {"a.txt": "One.", "b.txt": "Two.", "c.txt": "Three.", "d.txt": "Four."})

    def correct(name, group):
        card = page.locator(".file", has_text=name)
        card.locator("summary", has_text="Correct").click()
        card.get_by_label("Group").fill(group)
        return card

    correct("a.txt", "flood")
    correct("b.txt", "fire").get_by_role("button", name="Read it again").click()
    run_awaited_job(page)
    correct("c.txt", "")
    page.locator(".file", has_text="d.txt").get_by_role("button", name="Leave this file out").click()
    run_awaited_job(page)
    correct("b.txt", "drought")
    page.get_by_role("button", name="Import 3 files").click()
    run_awaited_job(page)
    stored = dict(Document.objects.exclude(source="").values_list("name", "group"))
    assert stored == {"a.txt": "flood", "b.txt": "drought", "c.txt": ""}


def test_a_yes_or_no_file_gets_its_own_labels_in_the_preview(admin, visit, accessibility_faults, tmp_path):
    page = visit(admin, "/corpora/storm/import?pairs")
    page.locator("[name=campaign]").fill("old")
    upload(page, tmp_path, {"zoe.csv": "left,right,label\nOne.,Two.,yes\nOne.,Three.,maybe\n"})
    assert not accessibility_faults(page)
    page.get_by_label("Labels of a new campaign").fill("no, maybe, yes")
    page.get_by_label("Its lowest aligned grade").fill("2")
    page.get_by_role("button", name="Read the files again").click()
    run_awaited_job(page)
    page.get_by_role("button", name="Import 1 file").click()
    run_awaited_job(page)
    assert Campaign.objects.get(name="old").aligned_labels == ["yes"]


def test_folders_are_paired_by_name_even_when_chosen_one_at_a_time(admin, visit, tmp_path):
    for side, warnings in (("original", 1), ("simple", 0)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "flood.txt").write_text(f"The {side} text.", encoding="utf-8")
        page = visit(admin, "/corpora/storm/import")
        page.get_by_label("Pair files by name").check()
        page.set_input_files("#folder", tmp_path / side)
        run_awaited_job(page)
        expect(page.get_by_text("has no partner")).to_have_count(warnings)
        page.get_by_role("button", name="Import 1 file").click()
        run_awaited_job(page)
    modalities = Document.objects.filter(group="flood").values_list("modality", flat=True)
    assert sorted(modalities) == ["original", "simple"]


def test_a_web_page_can_be_kept_whole(admin, visit, tmp_path):
    (tmp_path / "page.html").write_text("<nav>Subscribe</nav><main><p>Rain fell.</p></main>")
    page = visit(admin, "/corpora/storm/import")
    page.set_input_files("#folder", tmp_path)
    run_awaited_job(page)
    expect(page.locator(".file .warning")).to_contain_text("use “Keep the whole page”")
    page.get_by_text("Correct", exact=True).click()
    page.locator(".file").get_by_label("Keep the whole page").check()
    page.get_by_role("button", name="Read it again").click()
    run_awaited_job(page)
    expect(page.locator(".sample")).to_contain_text("Subscribe")


def test_a_bead_list_is_told_its_documents_and_becomes_gold(corpus, admin, visit, tmp_path):
    campaign = make_documents_campaign(corpus)
    (tmp_path / "radio.beads").write_text("[0]:[0]\n[1, 2]:[1]\n")
    page = visit(admin, "/corpora/storm/import?blocks")
    page.get_by_label("Import as").select_option("gold")
    page.set_input_files("#files", tmp_path / "radio.beads")
    run_awaited_job(page)
    page.get_by_label("Documents that beads count").fill("radio, post")
    page.get_by_role("button", name="Read it again").click()
    run_awaited_job(page)
    expect(page.locator(".sample")).to_contain_text("Four sailors were rescued")
    page.get_by_role("button", name="Import 1 file").click()
    run_awaited_job(page)
    assert gold(campaign) == [("radio:1", "post:1"), ("radio:2 radio:3", "post:2")]
