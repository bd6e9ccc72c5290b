import ast
import io
import re
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.utils import timezone

from annotation.models import Import, Job, Judgment, Membership, Segment, UploadPiece
from annotation.pages.importing.forms import in_page_words
from annotation.services.accounts import people
from annotation.services.importing import uploads
from annotation.services.jobs import jobs
from tests.cast import run_jobs

TABLE = b"id,Body\n1,Rain fell.\n2,<script>alert(1)</script>\n"


def upload(person, files, **body):
    url = f"imports/{person.post('corpora/storm/imports', **body).json()['id']}"
    sent = {"files": [SimpleUploadedFile("f", data) for data in files.values()], "names": list(files)}
    assert person.client.post(f"/api/v1/{url}/files", sent).status_code == 204
    return url


def reports(person, url, step):
    assert person.post(f"{url}/{step}").status_code == 202
    run_jobs()
    assert person.get(url).json()["job"]["state"] == "done"
    return person.get(f"{url}/files").json()["results"]


def added():
    return list(Segment.objects.exclude(document__source="").order_by("pk").values_list("key", flat=True))


def test_a_preview_is_corrected_before_anything_is_stored(admin):
    url = upload(admin, {"a.csv": TABLE, "day/b.txt": b"Sun shone."})
    table, text = reports(admin, url, "preview")
    assert (table["state"], table["columns"]) == ("refused", ["id", "Body"])
    assert "choose it, in “Column for text”." in admin.page(f"/{url}").content.decode()
    assert (text["format"], text["encoding"], text["sample"][0]["text"]) == ("text", "utf-8", "Sun shone.")
    admin.patch(f"{url}/files/{table['id']}", options={"columns": {"text": "Body", "segment_id": "id"}})
    assert [file["state"] for file in reports(admin, url, "preview")] == ["ready", "ready"]
    assert b"<script>alert" not in admin.page(f"/{url}").content
    assert added() == []
    reports(admin, url, "store")
    assert added() == ["1", "2", "day/b.txt:1"]
    assert not UploadPiece.objects.exists()


def test_a_refused_file_can_be_corrected_after_the_others_are_in(admin):
    url = upload(admin, {"a.csv": TABLE, "b.txt": b"Sun shone.", "c.csv": TABLE + b"3,More.\n"})
    first, *_ = reports(admin, url, "store")
    admin.patch(f"{url}/files/{first['id']}", options={"columns": {"text": "Body"}}, alike=True)
    assert {file["state"] for file in reports(admin, url, "store")} == {"imported"}
    assert len(added()) == 6


def test_a_zip_gets_a_report_for_each_file(admin):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in {
            "a.txt": "One.",
            "b.doc": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
            "c.png": "x",
        }.items():
            archive.writestr(name, data)
    url = upload(admin, {"all.zip": stream.getvalue(), "cut.zip": stream.getvalue()[:50], "empty.txt": b""})
    assert [file["state"] for file in reports(admin, url, "store")] == [
        "imported",
        "refused",
        "skipped",
        "refused",
        "refused",
    ]
    assert admin.page(f"/{url}").status_code == admin.page("/corpora/storm/import").status_code == 200


def test_the_job_waits_for_a_worker_and_runs_once(admin):
    url = upload(admin, {"a.txt": b"One."})
    job = admin.post(f"{url}/store").json()["job"]
    assert "No worker is running" in job["warning"]
    assert admin.post(f"{url}/store").status_code == 409
    assert [jobs.execute(job["id"]) for _ in range(2)] == [True, False]
    assert added() == ["a.txt:1"]


def test_a_job_cancelled_while_it_reads_stores_nothing(admin, monkeypatch):
    url = upload(admin, {"a.txt": b"One."})
    monkeypatch.setattr(jobs.Work, "progress", lambda work, share: Job.objects.update(state="cancelled"))
    admin.post(f"{url}/store")
    run_jobs()
    assert added() == []


def test_an_old_upload_is_cleared_and_says_so(admin):
    url = upload(admin, {"a.txt": b"One."})
    Import.objects.update(created=timezone.now() - uploads.UPLOAD_LIFETIME - timedelta(hours=1))
    admin.post("corpora/storm/imports")
    assert "Add it again" in reports(admin, url, "store")[0]["message"]


def test_labels_are_mapped_in_the_preview(admin):
    url = upload(admin, {"zoe.csv": b"segment_a,segment_b,label\nherald:1,post:1,yes\n"}, campaign="old")
    [file] = reports(admin, url, "preview")
    assert (file["state"], file["found_labels"]) == ("refused", ["yes"])
    assert b"labels:yes" in admin.page(f"/{url}").content
    admin.patch(url, options={"labels": {"yes": "similar"}})
    reports(admin, url, "store")
    assert list(Judgment.objects.values_list("assignment__annotator__username", "label")) == [
        ("zoe", "similar")
    ]


def test_labels_cannot_be_put_under_a_strangers_name(admin, outsider):
    url = upload(admin, {"otto.csv": b"segment_a,segment_b,label\nherald:1,post:1,similar\n"}, campaign="old")
    assert "no role in this corpus" in reports(admin, url, "store")[0]["message"]
    assert not Judgment.objects.exists()


def test_annotators_cannot_see_predictions(admin, ann, researcher):
    url = upload(
        admin, {"a.csv": b"segment_a,segment_b,prediction\nherald:1,post:1,similar\n"}, campaign="old"
    )
    reports(admin, url, "store")
    assert researcher.get("campaigns/old/predictions").json()["results"][0]["label"] == "similar"
    assert ann.get("campaigns/old/predictions").status_code == 403


def test_only_an_admin_imports_or_edits(admin, researcher, outsider):
    url = upload(admin, {"a.txt": b"One."})
    paths = ["corpora/storm/imports", f"{url}/store", "corpora/storm/segments/merge"]
    paths.append(f"documents/{Segment.objects.earliest('pk').document_id}/remove")
    assert {researcher.post(path).status_code for path in paths} == {403}
    assert {outsider.post(path).status_code for path in paths} == {404}


@pytest.mark.parametrize("options", [{"segmnt": "sentence"}, {"encoding": "x"}, {"columns": {"x": "y"}}])
def test_a_bad_option_is_refused(admin, options):
    assert admin.post("corpora/storm/imports", options=options).status_code == 400
    assert not Import.objects.exists()


def test_the_commands_report_on_stdout_and_refuse_on_stderr(db, tmp_path, capsys):
    (tmp_path / "a.csv").write_bytes(TABLE)
    (tmp_path / "b.txt").write_text("Rain fell. Sun shone.")
    with pytest.raises(CommandError, match="1 refused file"):
        call_command("import", "news", str(tmp_path))
    output = capsys.readouterr()
    assert output.out == "b.txt (text, utf-8, written): Added 1 segment, 1 document.\n"
    assert "a.csv has no text column" in output.err
    call_command("segment", "news", "split", "b.txt:1", "--before", "Sun")
    assert capsys.readouterr().out == "b.txt:2\tactive\tRain fell.\nb.txt:3\tactive\tSun shone.\n"


def test_a_removed_member_comes_back_only_when_the_admin_confirms_it(admin, ann, campaign):
    ann.label(campaign, "similar")
    people.set_roles(user=ann.user, corpus=campaign.corpus, roles=set(), actor=None)
    files = {"ann.csv": b"segment_a,segment_b,label\nherald:2,post:4,similar\n"}
    url = upload(admin, files, campaign="pilot")
    assert reports(admin, url, "preview")[0]["outsiders"] == ["ann"]
    assert b'name="grant_roles"' in admin.page(f"/{url}").content
    assert reports(admin, url, "store")[0]["state"] == "imported"
    assert not Membership.objects.filter(user=ann.user).exists()
    reports(admin, upload(admin, files, campaign="pilot", options={"grant_roles": True}), "store")
    assert Membership.objects.get(user=ann.user).role == "annotator"


@pytest.mark.parametrize("change", [{"segment": "sentence"}, {"segment": "sentence", "group": "storm"}])
def test_doing_the_same_leaves_other_files_their_groups(admin, change):
    files = dict.fromkeys(["flood/a.txt", "fire/b.txt", "c.txt"], b"Rain fell. It stopped.")
    url = upload(admin, files, options={"group_by_folder": True})
    first, _, third = reports(admin, url, "preview")
    admin.patch(f"{url}/files/{third['id']}", options={"group": "drought"})
    admin.patch(f"{url}/files/{first['id']}", options={"group": "flood"} | change, alike=True)
    assert [
        (file["added"]["segments"], file["sample"][0]["group"]) for file in reports(admin, url, "store")
    ] == [
        (2, change.get("group", "flood")),
        (2, "fire"),
        (2, "drought"),
    ]


def test_a_broken_file_shows_its_size_and_can_be_left_out(admin):
    url = upload(admin, {"cut.zip": b"PK\x03\x04" + bytes(46)})
    [file] = reports(admin, url, "preview")
    page = admin.page(f"/{url}").content.decode()
    assert "50\xa0bytes" in page
    assert f'data-drop="/api/v1/{url}/files/{file["id"]}"' in page


def test_no_message_of_an_import_names_a_flag_on_a_page():
    root = Path(__file__).parents[3]
    folders = ("alignment_engine/readers", "annotation/services/importing")
    trees = [ast.parse(path.read_text("utf-8")) for name in folders for path in (root / name).rglob("*.py")]
    texts = [node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    flags = {
        flag for text in texts if isinstance(text, str) for flag in re.findall(r" (--[a-z][a-z-]+)", text)
    }
    assert "--scale" in flags
    assert [flag for flag in flags if "--" in in_page_words(flag)] == []


def test_editing_starts_at_the_segment_that_was_being_read(admin):
    reports(admin, upload(admin, {"a.txt": b"".join(b"Line %d.\n\n" % n for n in range(450))}), "store")
    document = Segment.objects.get(key="a.txt:430").document_id
    page = admin.page(f"/documents/{document}?segment=a.txt:430").content.decode()
    link = re.search(r'href="([^"#]+)#chosen">Edit segments', page)[1]
    assert b'value="a.txt:430"' in admin.page(link).content


def test_a_group_that_was_cleared_is_not_taken_from_the_folder(admin):
    url = upload(admin, {"flood/a.txt": b"Rain fell."}, options={"group_by_folder": True})
    [file] = reports(admin, url, "preview")
    admin.patch(f"{url}/files/{file['id']}", options={"group": ""})
    assert reports(admin, url, "store")[0]["sample"][0]["group"] == ""
