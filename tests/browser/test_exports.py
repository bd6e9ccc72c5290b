import csv
import zipfile

from playwright.sync_api import expect

from annotation.models import Corpus
from annotation.services.corpora import corpora
from tests.cast import E, S, X, make_sources_campaign, run_jobs


def download(page, control):
    with page.expect_download() as started:
        control.click()
    return started.value.path()


def test_a_researcher_exports_releases_and_compares(
    visit, accessibility_faults, campaign, ann, bob, researcher
):
    def release():
        page.get_by_role("button", name="Freeze the release").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        run_jobs()

    for person in (ann, bob):
        person.label(campaign, E, S)
    page = visit(researcher, "/corpora/storm/export")
    gold = download(page, page.get_by_role("button", name="Download the table"))
    assert [row["label"] for row in csv.DictReader(gold.read_text("utf-8").splitlines())] == [E, S]
    page.get_by_label("Licence").fill("CC BY 4.0")
    release()
    expect(page.get_by_role("link", name="Release 1")).to_be_visible()
    assert not accessibility_faults(page)

    for person in (ann, bob):
        person.label(campaign, X)
    page.get_by_text("Make a release").click()
    release()
    expect(page.get_by_role("link", name="Release 2")).to_be_visible()
    page.get_by_role("link", name="Release 2").click()
    expect(page.get_by_role("cell", name="Not similar")).to_be_visible()
    folder = zipfile.ZipFile(download(page, page.get_by_role("button", name="Download", exact=True)))
    assert b'license: "cc-by-4.0"' in folder.read("README.md")
    assert not accessibility_faults(page)


def test_only_the_formats_and_options_that_work_are_shown(
    visit, accessibility_faults, corpus, campaign, ann, researcher
):
    ann.label(make_sources_campaign(corpus, overlap=1), ["post:1"])
    page = visit(researcher, f"/corpora/storm/export?campaign={campaign.name}")
    form = page.locator("#dataset")
    expect(form.get_by_role("option")).to_have_count(1)
    page.get_by_role("link", name="origins").click()
    expect(form.get_by_role("option")).to_have_count(4)
    form.get_by_label("Stand-off").check()
    form.get_by_label("Format").select_option("beir")
    expect(form.get_by_label("Stand-off")).to_be_hidden()
    expect(form.get_by_label("Both ways")).to_be_visible()
    assert "corpus.jsonl" in zipfile.ZipFile(download(page, form.get_by_role("button"))).namelist()
    assert not accessibility_faults(page)


def test_a_server_admin_backs_up_and_restores(visit, accessibility_faults, corpus, root):
    page = visit(root, "/server/backup")
    archive = download(page, page.get_by_role("link", name="Download a backup"))
    corpora.create(name="later")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Replace everything").check()
    page.get_by_label("Backup", exact=True).set_input_files(
        {"name": "b.zip", "mimeType": "", "buffer": b"PK"}
    )
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    assert not accessibility_faults(page)
    page.get_by_label("Backup", exact=True).set_input_files(archive)
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("button", name="Log in")).to_be_visible()
    assert [one.name for one in Corpus.objects.all()] == ["storm"]
