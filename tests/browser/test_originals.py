"""Hearing and seeing the original on every labelling screen."""

import pytest
from playwright.sync_api import expect

from annotation.models import Judgment
from annotation.services.campaigns import campaigns
from annotation.services.corpora import corpora, original_files
from annotation.services.importing import local_files
from annotation.services.task_types import sources
from tests.browser.steps import fits_window, press, wait_for_pair, wait_until_saved
from tests.cast import S, X, make_documents_campaign, make_run, run_jobs
from tests.media import CAPTIONS, DEMO, LECTURE, encoded, wav
from tests.servers import until

# Each stretch that was played, as [from, to].
LISTEN = """
window.heard = [];
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  const start = this.currentTime;
  this.addEventListener("pause", () => heard.push([start, this.currentTime]), { once: true });
  return play.call(this);
};
0"""


@pytest.fixture
def corpus(db, tmp_path):
    (tmp_path / "talk.wav").write_bytes(wav(20))
    captions = CAPTIONS.replace("The storm came", "Swarms matter").replace("The wall fell", "Swarms hum")
    (tmp_path / "talk.vtt").write_text(captions)
    corpus = corpora.create(name="storm")
    local_files.import_paths(
        corpus=corpus, paths=[*tmp_path.iterdir(), DEMO / "talk" / "slides.md", LECTURE / "slides.pdf"]
    )
    return corpus


@pytest.fixture
def run(corpus):
    return make_run(corpus, threshold=0.1)


def listening(page):
    page.evaluate(LISTEN)
    return wait_for_pair(page)


def heard(page, count):
    until(lambda: len(page.evaluate("heard")) >= count, 30, lambda: page.inner_text("#status"))
    return page.evaluate("heard")[count - 1]


def test_a_pair_is_heard_and_seen_and_a_label_does_not_wait(visit, accessibility_faults, campaign, ann):
    page = listening(visit(ann, "/campaigns/pilot/label"))
    first, *later = ann.claim(campaign, 8)
    speech, slide = (first[side]["original"] for side in ("left", "right"))
    expect(page.locator("#right .loaded .outline")).to_be_in_viewport()
    image, outline = (page.locator(f"#right {part}").bounding_box() for part in ("img", ".outline"))
    assert (outline["x"] - image["x"]) / image["width"] == pytest.approx(slide["box"][0], abs=0.01)
    assert (outline["y"] - image["y"]) / image["height"] == pytest.approx(slide["box"][1], abs=0.02)
    assert fits_window(page) and not accessibility_faults(page)
    press(page, "v")
    start, end = heard(page, 1)
    assert start == speech["start"] and speech["end"] - 0.05 < end < speech["end"] + 0.4
    press(page, "z +")
    expect(page.locator("#zoom .loaded .outline")).to_be_in_viewport()
    assert page.locator("#zoom img").bounding_box()["width"] > 1366
    press(page, "z Shift+V")
    expect(page.locator("[data-action=play]")).to_have_attribute("aria-pressed", "true")
    ahead = next(url for pair in later if (url := pair["right"]["original"]["url"]) != slide["url"])
    assert page.evaluate("(url) => performance.getEntriesByName(location.origin + url).length", ahead)
    held = []
    page.route("**/originals/**", lambda route: held.append(route))  # from now on, no original arrives
    press(page, "3 v 1")
    wait_until_saved(page)
    assert heard(page, 2)[0] == 0 and Judgment.objects.count() == 2
    for route in held:
        route.continue_()
    page.unroute_all(behavior="ignoreErrors")
    press(page, "l")
    expect(page.locator(".pair-row .original").first).to_be_visible()


def test_history_and_adjudication_have_them_and_a_lost_file_is_explained(visit, campaign, ann, bob, judge):
    ann.label(campaign, S, S)
    bob.label(campaign, X, X)
    for person, tab in ((ann, "history"), (judge, "adjudicate")):
        page = listening(visit(person, f"/campaigns/pilot/{tab}"))
        expect(page.locator(".outline:visible").first).to_be_in_viewport()
        page.locator(".original > button:visible").last.click()
        assert heard(page, 1)[0] in (1, 2.5)
    original_files.path(campaign.corpus.originals.get(kind="audio").digest).unlink()
    page = wait_for_pair(visit(judge, "/campaigns/pilot/adjudicate"))
    press(page, "v")
    expect(page.locator("#status")).to_contain_text("missing from the storage")


def test_a_slide_and_its_spoken_sources(visit, accessibility_faults, corpus, ann):
    campaigns.create_on_segments(corpus=corpus, name="origins", setup=sources.setup(corpus, "slides"))
    page = listening(visit(ann, "/campaigns/origins/label"))
    expect(page.locator("#segment .loaded .outline")).to_be_in_viewport()
    expect(page.locator("#segment [aria-current=true]")).to_be_in_viewport()
    press(page, "j v")
    assert heard(page, 1)[0] == 2.5 and fits_window(page) and not accessibility_faults(page)


def test_the_editor_and_the_document_view_follow_the_cursor(visit, accessibility_faults, campaign, ann):
    make_documents_campaign(campaign.corpus, left="slides", overlap=1)
    page = listening(visit(ann, "/campaigns/whole/label"))
    expect(page.locator("#originals img")).to_have_attribute("alt", "Slide 1 of slides.md")
    press(page, "ArrowDown ArrowDown")
    expect(page.locator("#originals img")).to_have_attribute("alt", "Slide 2 of slides.md")
    expect(page.locator("#originals .loaded .outline")).to_be_in_viewport()
    whole, line = (page.locator(part).bounding_box()["height"] for part in ("#left .passages", "#left-2"))
    assert whole / line >= 12
    assert fits_window(page) and not accessibility_faults(page)
    expect(page.locator("#partners button").first).to_be_visible()
    press(page, "ArrowRight Home Shift+ArrowDown v")
    start, end = heard(page, 1)
    assert start == 1 and end > 3.4
    page = visit(ann, "/campaigns/pilot/compare?left=talk.vtt:1&right=slides.md:18")
    page.evaluate(LISTEN)
    expect(page.locator("#originals img")).to_have_attribute("alt", "Slide 5 of slides.md")
    press(page, "v")
    assert heard(page, 1)[0] == 1


def test_a_video_is_uploaded_whole_and_shown(visit, admin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("video")
    (folder / "film.webm").write_bytes(encoded("webm", "libopus", "libvpx"))
    (folder / "film.vtt").write_text(CAPTIONS.replace("The storm came", "Swarms hum"))
    page = visit(admin, "/corpora/storm/import")
    page.set_input_files("#files", sorted(folder.iterdir()))
    page.wait_for_url("**/imports/*")
    run_jobs()
    expect(page.get_by_text("Video, 0:04.")).to_be_visible()
    with page.expect_response("**/store"):
        page.get_by_role("button", name="Import 2 files").click()
    run_jobs()
    page.get_by_role("link", name="See the recordings").click()
    expect(page.get_by_role("row", name="film.webm")).to_contain_text("film.vtt")
    corpus = corpora.named("storm")
    corpus.segments.filter(document__name="slides.md").update(state="excluded")
    campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus, threshold=0.99))
    page = listening(visit(admin, "/campaigns/pilot/label"))
    press(page, "v v")  # both sides have a recording
    assert [heard(page, count)[0] for count in (1, 2)] == [2.5, 1]
    expect(page.locator("#right video")).to_be_in_viewport()
    assert page.locator("#right video").evaluate("(video) => video.videoWidth") == 160
