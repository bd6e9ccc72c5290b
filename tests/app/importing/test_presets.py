"""What a preset makes of files: their groups, sides, cut and language, and the preview's forecasts."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.errors import Refused
from annotation.models import Campaign, Corpus, Document, Segment
from annotation.services.campaigns.presets import PRESETS
from annotation.services.corpora import corpora
from annotation.services.importing import layouts
from tests.cast import run_jobs

GERMAN = "Der Hund ist nicht in dem Haus. Er schläft auf der Wiese und hat keine Angst. Das ist auch gut so."
ENGLISH = "The dog is not in the house. It sleeps on the lawn and has no fear. That is a good thing."

# A file's name, its group and its modality. The files get smaller from the first to the last.
LAYOUTS = [
    ("versions", "a.txt::original b.txt::version"),
    ("versions", "plain.txt::version story.txt::original"),
    ("versions", "t/original/a.txt:a:original t/original/b.txt:b:original t/simple/a.txt:a:version"),
    ("versions", "t/a-orig.txt:a:original t/a-easy.txt:a:version t/b-orig.txt:b:original t/b.txt:b:version"),
    ("versions", "old/a.txt:a:old old/simple-tools.txt:simple-tools:old new/a.txt:a:new"),
    ("versions", "original.zip/a.txt:a:original original.zip/b.txt:b:original simple.zip/b.txt:b:version"),
    ("versions", "x/source.md:x:original x/target.md:x:version y/source.md:y:original y/z.md:y:version"),
    ("summary", "long.txt::source middling.txt::source short.txt::summary"),
    ("summary", "summary/my-answer.txt::summary summary/sources/a.txt::source summary/sources/b.txt::source"),
    ("summary", "x/summary.txt:x:summary x/a.txt:x:source y/summary.txt:y:summary y/a.txt:y:source"),
    (
        "summary",
        "answers/1.txt:1:summary answers/2.txt:2:summary sources/1/a.txt:1:source sources/2.md:2:source",
    ),
    ("talk", "t/main_final.pdf:: t/slides.pdf:: t/keynote.vtt:: t/keynote.mp3::"),
    ("talk", "x/paper.pdf:x: x/slides.pdf:x: y/paper.pdf:y: y/talk.vtt:y: y/talk.mp3:y:"),
    ("talk", "papers/x.pdf:x: papers/y.pdf:y: slides/x.pptx:x: slides/y.pptx:y:"),
    ("passages", "articles/a.txt:: broadcasts/a.vtt::"),
]


@pytest.mark.parametrize(("preset", "layout"), LAYOUTS)
def test_names_tell_the_groups_and_sides(db, preset, layout):
    files = [file.split(":") for file in layout.split()]
    sizes = {name: 100 - position for position, (name, *_) in enumerate(files)}
    own = layouts.own_options(corpora.create(name="new"), sizes, {"preset": preset})
    assert [[name, found.get("group", ""), found.get("modality", "")] for name, found in own.items()] == files


def documents():
    rows = Document.objects.values_list("name", "group", "modality", "language")
    return {(name.rpartition("/")[2], *rest) for name, *rest in rows}


def test_a_translation_is_noticed_and_cut_into_sentences(db, bring):
    *_, report = bring({"a.txt": ENGLISH, "b.txt": GERMAN}, campaign="", preset="versions")
    assert documents() == {("a.txt", "", "original", ""), ("b.txt", "", "version", "de")}
    assert Segment.objects.count() == 6
    assert "looks like German" in report.warnings[-1]
    bring({"a.txt": ENGLISH, "b.txt": GERMAN}, campaign="", preset="versions")
    assert Segment.objects.count() == 6


def test_a_missing_partner_can_come_later(db, bring):
    bring({"z.txt": ENGLISH}, campaign="", preset="versions")
    bring({"a.txt": "The dog is out."}, campaign="", preset="versions")
    assert documents() == {("z.txt", "", "original", ""), ("a.txt", "", "version", "")}


def test_a_table_keeps_its_rows_and_given_options_outrank_the_preset(db, bring):
    bring({"t.csv": f"segment_id,text\n007,{ENGLISH}\n"}, campaign="", preset="summary")
    bring({"t/a.txt": GERMAN}, campaign="", preset="summary", segment="paragraph", modality="notes")
    assert list(Segment.objects.values_list("key", "document__modality").order_by("pk")) == [
        ("007", "written"),
        ("t/a.txt:1", "notes"),
    ]


@pytest.mark.parametrize(("preset", "campaign"), [("pairs", ""), ("talk", "pilot")])
def test_a_preset_for_the_other_kind_of_file_is_refused(db, bring, preset, campaign):
    with pytest.raises(Refused, match=f"The preset {preset} is for"):
        bring({"a.txt": ENGLISH}, campaign=campaign, preset=preset)
    assert not Corpus.objects.exists()


def preview(root, files, preset, campaign=""):
    root.post("corpora", name="new")
    begun = root.post("corpora/new/imports", campaign=campaign, options={"preset": preset}).json()["id"]
    uploads = [SimpleUploadedFile(name, text.encode()) for name, text in files.items()]
    root.client.post(f"/api/v1/imports/{begun}/files", {"files": uploads})
    root.post(f"imports/{begun}/preview")
    run_jobs()
    return root.page(f"/imports/{begun}")


@pytest.mark.parametrize(
    ("preset", "names", "advice"),
    [
        ("passages", "a.txt", "Add at least one more"),
        ("talk", "a.txt b.txt", "all of one kind"),
        ("versions", "a.txt b.txt c.txt", "the same file name"),
        ("summary", "summary.txt", "No summary has a source"),
    ],
)
def test_the_preview_says_when_files_do_not_fit(root, preset, names, advice):
    page = preview(root, dict.fromkeys(names.split(), ENGLISH), preset)
    assert advice in page.context["misfit"] and advice in page.text
    assert not Document.objects.exists()


def test_whoever_comes_back_is_led_to_the_waiting_preview(root):
    page = preview(root, {"a.txt": ENGLISH, "b.txt": GERMAN}, "versions")
    assert page.context["misfit"] == ""
    assert '<option value="versions" selected>' in root.page("/").text
    assert root.page("/corpora/new/set-up").url == page.request["PATH_INFO"]
    assert root.page("/corpora/new/set-up?preset=talk").url == "/corpora/new/import?preset=talk"


def test_the_hours_of_ready_made_pairs_count_the_labels_that_all_files_lack(root):
    head = "text_a,text_b,annotator,label\n"
    files = {
        "ann.csv": f"{head}a,b,ann,similar\nc,d,ann,similar\ne,f,,\n",
        "bob.csv": f"{head}a,b,bob,similar\ne,f,,\n",
    }
    page = preview(root, files, "pairs", campaign="listed")
    assert (page.context["labels_needed"], page.context["hours"]) == (3, 3 * 21 / 3600)
    root.post(f"imports/{page.context['import'].pk}/store")
    run_jobs()
    assert root.progress(Campaign.objects.get())["hours_left"] == page.context["hours"]


def test_a_file_for_another_preset_leads_back_to_the_question(root):
    page = preview(root, {"pairs.csv": "text_a,text_b\nOne text.,Another text.\n"}, "passages")
    assert "choose again what you are aligning" in page.text and PRESETS["passages"].files in page.text
