"""Recordings and PDFs: joined, served, exported, backed up and checked."""

import io
import json
import sys
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.core.management.base import CommandError
from django.test import Client

from annotation import downloads
from annotation.errors import Refused
from annotation.models import Corpus, Document, Import, Job, Original, Segment
from annotation.services.campaigns import campaigns
from annotation.services.corpora import corpora, segments
from annotation.services.editing import segment_edits
from annotation.services.importing import local_files
from annotation.services.jobs import jobs
from annotation.services.server import backups, verification
from tests.cast import make_run, run_jobs
from tests.engine.readers.conftest import build_pdf
from tests.engine.readers.file_bytes import zipped
from tests.media import CAPTIONS, encoded, pptx, wav

SLIDES = [("Storms", "A talk on walls"), ("The wall", "It fell on Monday")]
DECK_PDF = build_pdf([[(80, 90, 40, title), (80, 300, 24, line)] for title, line in SLIDES], (800, 600))
PAPER_PDF = build_pdf([[(60, 100, 11, "The storm came at night.")], [(60, 400, 11, "Then the wall fell.")]])


@pytest.fixture(autouse=True)
def folder(settings, tmp_path):
    """The storage's."""
    settings.HOME, settings.CACHE = tmp_path, tmp_path / "cache"
    own = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "kept"}}
    settings.STORAGES = settings.STORAGES | {"default": own}
    return tmp_path / "kept"


@pytest.fixture
def corpus(db):
    return corpora.create(name="storm")


@pytest.fixture(params=["command", "upload"])
def either(request, by_command, by_upload):
    return by_command if request.param == "command" else by_upload


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture
def by_command(corpus, tmp_path_factory):
    def bring(files, **options):
        root = tmp_path_factory.mktemp("files")
        for name, content in files.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_bytes(as_bytes(content))
        reports = local_files.import_paths(corpus=corpus, paths=[root], options=options)
        return {
            report.name: (report.state, " ".join([report.message, *report.warnings])) for report in reports
        }

    return bring


def upload(admin, files, **options):
    batch = admin.post("corpora/storm/imports", options=options).json()["id"]
    for name, content in files.items():
        sent = {"names": name, "files": SimpleUploadedFile("file", as_bytes(content))}
        assert admin.client.post(f"/api/v1/imports/{batch}/files", sent).status_code == 204
    return batch


@pytest.fixture
def by_upload(admin):
    def bring(files, **options):
        batch, before = upload(admin, files, **options), Original.objects.count()
        for step in ("preview", "store"):
            assert Original.objects.count() == before
            job = admin.post(f"imports/{batch}/{step}").json()["job"]["id"]
            jobs.execute(job)
            assert Job.objects.get(pk=job).error == ""
        assert admin.page(f"/imports/{batch}").status_code == 200
        reports = admin.get(f"imports/{batch}/files").json()["results"]
        return {r["name"]: (r["state"], " ".join([r["message"], *r["warnings"]])) for r in reports}

    return bring


def shown(key):
    [side] = segments.sides([Segment.objects.get(key=key).pk]).values()
    return side.get("original")


def joins():
    return dict(Document.objects.values_list("name", "original__name"))


def stored(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_a_recording_joins_its_transcript_and_a_claim_carries_it(either, corpus, ann):
    reports = either({"talk.wav": wav(), "talk.vtt": CAPTIONS, "news.txt": "The storm came."})
    assert reports["talk.wav"] == ("imported", "Audio, 0:04. It plays with talk.vtt.")
    campaign = campaigns.create(corpus=corpus, name="pilot", run=make_run(corpus))
    [pair] = ann.claim(campaign)
    speech, written = sorted((pair["left"], pair["right"]), key=lambda side: side["modality"])
    assert "original" not in written
    assert speech["original"] | {"url": ""} == {"kind": "audio", "url": "", "start": 1.0, "end": 2.0}
    assert b"".join(ann.get(speech["original"]["url"])) == wav()
    assert either({"talk.wav": wav(), "talk.vtt": CAPTIONS})["talk.wav"][0] == "duplicate"
    assert either({"again/talk.wav": wav()})["again/talk.wav"][0] == "duplicate"
    assert Original.objects.count() == 1


@pytest.mark.parametrize("order", [1, -1])
def test_either_may_come_later(either, order):
    for files in [{"talk.webm": encoded("webm", "libopus", "libvpx")}, {"text/talk.vtt": CAPTIONS}][::order]:
        either(files)
    run_jobs()  # a transcription that waited has nothing left to do
    assert joins() == {"text/talk.vtt": "talk.webm"} and shown("text/talk.vtt:2")["kind"] == "video"
    assert not Job.objects.exclude(state="done").exists()


def test_a_zip_carries_recordings(either):
    either({"all.zip": zipped({"talk.wav": wav(), "talk.vtt": CAPTIONS})})
    assert shown(Segment.objects.earliest("pk").key)["end"] == 2


def test_namesakes_keep_their_own_recordings_and_none_is_replaced(by_command, ann):
    other = CAPTIONS.replace("storm", "flood")
    by_command({"talk.vtt": CAPTIONS, "talk.wav": wav()}, group="a")
    by_command({"talk.vtt": other}, group="b")
    assert shown("talk.vtt (2):1") is None
    by_command({"talk.wav": wav(pitch=880)}, group="b")
    assert "has another" in by_command({"talk.wav": wav(pitch=220)}, group="a")["talk.wav"][1]
    heard = [b"".join(ann.get(shown(key)["url"])) for key in ("talk.vtt:1", "talk.vtt (2):1")]
    assert heard == [wav(), wav(pitch=880)]


def test_a_table_joins_by_document_and_a_turn_with_no_end_runs_to_the_next(by_command):
    table = "segment_id,document,text,start_time\na,talk,One.,0.5\nb,talk,Two.,3\nc,other,Three.,1\n"
    by_command({"all.csv": table, "talk.wav": wav()})
    assert [(shown(key)["start"], shown(key)["end"]) for key in "ab"] == [(0.5, 3), (3, 4)]
    assert shown("c") is None


def test_a_text_that_does_not_fit_its_recording_is_pointed_out(by_command):
    reports = by_command({"a.wav": wav(1), "a.vtt": CAPTIONS, "b.wav": wav(), "b.txt": "The storm came."})
    assert "Check that they belong together" in reports["a.wav"][1]
    assert "no times" in reports["b.wav"][1] and shown("b.txt:1")["end"] == 4


def test_a_broken_recording_names_its_cause_and_the_text_imports(either, folder):
    reports = either({"talk.mp4": b"<script>alert(1)</script>", "talk.vtt": CAPTIONS})
    assert reports["talk.mp4"][0] == "skipped" and "not sound or video" in reports["talk.mp4"][1]
    assert joins() == {"talk.vtt": None} and not stored(folder)


def test_a_lone_recording_is_kept_and_the_missing_extra_is_named(db, tmp_path, monkeypatch, root):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    (tmp_path / "talk.wav").write_bytes(wav())
    call_command("import", "new", tmp_path / "talk.wav", "--dry-run", stdout=io.StringIO())
    assert not Corpus.objects.exists()
    call_command("import", "new", tmp_path / "talk.wav", stdout=io.StringIO(), stderr=(said := io.StringIO()))
    assert 'pip install ".[speech]"' in said.getvalue()
    assert b"pip install &quot;.[speech]&quot;" in root.page("/corpora/new/originals").content
    with pytest.raises(CommandError, match="needs the speech extra"):
        call_command("transcribe", "new")
    assert root.get("corpora/new/originals").json()["results"][0]["job"]["state"] == "failed"


def test_a_pdf_shows_its_own_pages(either, ann):
    either({"paper.pdf": PAPER_PDF})
    last = Segment.objects.latest("pk")
    original = shown(last.key)
    assert original["kind"] == "image" and f"/pages/{last.place['page']}?" in original["url"]
    picture = ann.get(original["url"])
    assert picture["Content-Type"] == "image/webp" and b"".join(picture)[8:12] == b"WEBP"
    assert "max-age" in picture["Cache-Control"] and "private" in picture["Cache-Control"]
    assert ann.get(f"originals/{last.document.original_id}/pages/3").status_code == 404
    Original.objects.all().delete()  # as if it was imported before originals were kept
    assert either({"paper.pdf": PAPER_PDF})["paper.pdf"][0] == "duplicate"
    assert joins() == {"paper.pdf": "paper.pdf"}


@pytest.mark.parametrize(
    "steps", [["deck.pdf deck.pptx"], ["deck.pptx", "deck.pdf"], ["deck.pdf", "deck.pptx"]]
)
def test_a_pptx_takes_its_pictures_from_a_pdf(either, steps):
    files = {"deck.pptx": pptx(*SLIDES), "deck.pdf": DECK_PDF}
    for names in steps:
        either({name: files[name] for name in names.split()})
    assert ("deck.pdf" in joins()) == (steps[0] == "deck.pdf")
    original = shown("deck.pptx:4")
    assert "/pages/2?" in original["url"] and original["box"] == pytest.approx(
        [0.1, 0.47, 0.4, 0.51], abs=0.02
    )
    assert {state for state, _ in either(files).values()} == {"duplicate"}
    deck = Document.objects.get(name="deck.pptx")
    segment_edits.cut_again(document=deck, how="slide", actor=None)
    assert shown(deck.segments.active().latest("pk").key)["url"] == original["url"]


def test_a_paper_with_a_decks_name_stays_a_text(by_command):
    by_command({"talk.pptx": pptx(*SLIDES), "talk.pdf": PAPER_PDF, "talk.wav": wav(), "talk.vtt": CAPTIONS})
    assert joins() == {"talk.pptx": None, "talk.pdf": "talk.pdf", "talk.vtt": "talk.wav"}


def test_a_deck_takes_the_pdf_in_its_own_folder(by_command):
    other = build_pdf([[(80, 90, 40, "Bees")], [(80, 90, 40, "Honey")]], (800, 600))
    by_command({"a/deck.pdf": other, "b/deck.pptx": pptx(*SLIDES), "b/deck.pdf": DECK_PDF})
    assert joins() == {"a/deck.pdf": "a/deck.pdf", "b/deck.pptx": "b/deck.pdf"}


def test_only_members_get_it_in_parts_and_never_as_active_content(by_command, ann, outsider, monkeypatch):
    by_command({"talk.wav": wav(), "talk.vtt": CAPTIONS, "paper.pdf": PAPER_PDF})
    url = shown("talk.vtt:1")["url"]
    assert (outsider.get(url).status_code, Client().get(url).status_code) == (404, 401)
    monkeypatch.setattr(downloads, "MAX_PART_BYTES", 1000)
    for wanted, part in {"4-11": slice(4, 12), "-3": slice(-3, None), "50-": slice(50, 1050)}.items():
        response = ann.client.get(url, headers={"Range": f"bytes={wanted}"})
        assert (response.status_code, b"".join(response)) == (206, wav()[part])
    assert response["Content-Type"] == "audio/wav" and response["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in response["Content-Security-Policy"]
    pdf = ann.get(f"originals/{Original.objects.get(kind='pdf').pk}/file")
    assert b"".join(pdf) == PAPER_PDF and pdf["Content-Type"] == "application/octet-stream"
    assert pdf["Content-Disposition"].startswith("attachment")


def test_exports_give_the_file_times_page_and_box(by_command, tmp_path):
    by_command({"talk.wav": wav(), "talk.vtt": CAPTIONS, "deck.pptx": pptx(*SLIDES), "deck.pdf": DECK_PDF})
    call_command("export", "storm", "--table", "segments", "-o", path := tmp_path / "segments.jsonl")
    rows = {row["segment_id"]: row for row in map(json.loads, path.read_text().splitlines())}
    speech, slide = rows["talk.vtt:2"], rows["deck.pptx:4"]
    assert (speech["original_file"], speech["start_time"], speech["end_time"]) == ("talk.wav", 2.5, 3.5)
    assert (slide["original_file"], slide["page"], slide["box"]) == (
        "deck.pdf",
        2,
        shown("deck.pptx:4")["box"],
    )


def test_files_go_when_nothing_has_them(by_command, admin, root, folder, django_capture_on_commit_callbacks):
    def delete(path):
        with django_capture_on_commit_callbacks(execute=True):
            assert root.delete(path).status_code == 204
        return len(stored(folder))

    by_command({"a.wav": wav(), "a.vtt": CAPTIONS, "b.wav": wav(), "b.vtt": CAPTIONS, "paper.pdf": PAPER_PDF})
    batch = upload(admin, {"c.wav": wav(1), "d.wav": wav()})
    assert delete(f"imports/{batch}") == 2
    upload(admin, {"c.wav": wav(1)})
    Import.objects.update(created=Import.objects.latest("pk").created - timedelta(days=8))
    upload(admin, {"e.wav": wav(2)})
    assert [delete(f"originals/{one.pk}") for one in Original.objects.filter(kind="audio")] == [3, 2]
    assert shown("a.vtt:1") is None
    assert delete("corpora/storm") == 0


def restore(data):
    return backups.restore(file=io.BytesIO(data), name="b.zip", replace=True)


def test_a_backup_carries_them_and_verify_checks_them(by_command, ann, folder, caplog):
    files = {"talk.wav": wav(), "talk.vtt": CAPTIONS, "paper.pdf": PAPER_PDF}
    by_command(files)
    data, (first, second) = b"".join(backups.stream()), stored(folder)
    assert verification.report()["checked"]["originals"] == 2
    for mend in (lambda: restore(data), lambda: by_command(files)):
        first.unlink()
        second.write_bytes(second.read_bytes()[::-1])
        problems = " ".join(verification.report()["problems"])
        assert "is missing" in problems and "is damaged" in problems
        partial = zipfile.ZipFile(io.BytesIO(b"".join(backups.stream())))
        assert json.loads(partial.read("manifest.json"))["originals"] == [] and "backup lacks" in caplog.text
        mend()
        assert verification.report()["ok"]
    assert b"".join(ann.get(shown("talk.vtt:1")["url"])) == wav()


def test_a_backup_with_a_damaged_original_is_refused(by_command):
    by_command({"talk.wav": wav(), "talk.vtt": CAPTIONS})
    data = b"".join(backups.stream())
    with pytest.raises(Refused, match=r"originals/\w+ is missing or cannot be read"):
        restore(data.replace(b"WAVEfmt", b"WAVEfmx"))
