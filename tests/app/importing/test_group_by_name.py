import io

import pytest
from django.core.management import call_command

from annotation.models import Document
from tests.app.importing.test_uploads import reports, upload
from tests.engine.readers.file_bytes import zipped

FILES = {"original/a.txt": b"Unchanged.", "original/b.txt": b"Alone.", "simple/a.txt": b"Unchanged."}
PLACED = {("a", "original"), ("b", "original"), ("a", "simple")}


def placed():
    return set(Document.objects.exclude(source="").values_list("group", "modality"))


def run(folder, *paths):
    for name, data in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    said = io.StringIO()
    call_command("import", "new", *(folder / p for p in paths), "--group-by-name", stdout=said, stderr=said)
    return said.getvalue()


@pytest.mark.django_db
def test_the_command_pairs_files_and_warns_of_one_left_over(tmp_path):
    said = run(tmp_path, ".")
    assert placed() == PLACED
    assert said.count("has no partner") == 1 and "original/b.txt has no partner" in said
    assert run(tmp_path, "original", "simple").count("Already imported") == 3


@pytest.mark.django_db
def test_a_partner_may_come_later_and_may_have_the_same_text(tmp_path):
    assert run(tmp_path, "original").count("has no partner") == 2
    assert "Warning" not in run(tmp_path, "simple")
    assert placed() == PLACED


@pytest.mark.parametrize(
    "files",
    [
        FILES,
        {"all.zip": zipped({f"top/{name}": data for name, data in FILES.items()})},
        {"original.zip": zipped({"a.txt": b"A.", "b.txt": b"B."}), "simple.zip": zipped({"a.txt": b"A."})},
    ],
)
def test_uploads_are_paired_too(admin, files):
    url = upload(admin, files, options={"group_by_name": True})
    for step in ("preview", "store"):
        assert ["no partner" in str(file["warnings"]) for file in reports(admin, url, step)] == [0, 1, 0]
    assert placed() == PLACED


def test_a_misnamed_file_is_given_its_group_and_keeps_its_modality(admin):
    url = upload(admin, {"original/a.txt": b"One.", "simple/A.txt": b"Two."}, options={"group_by_name": True})
    _, second = reports(admin, url, "preview")
    admin.patch(f"{url}/files/{second['id']}", options={"group": "a"})
    assert [file["warnings"] for file in reports(admin, url, "store")] == [[], []]
    assert placed() == {("a", "original"), ("a", "simple")}


@pytest.mark.parametrize("other", [{"group": "all"}, {"group_by_folder": True}])
def test_a_second_way_of_grouping_is_refused(admin, other):
    response = admin.post("corpora/storm/imports", options={"group_by_name": True, **other})
    assert (response.status_code, "grouped by name" in response.json()["message"]) == (400, True)
