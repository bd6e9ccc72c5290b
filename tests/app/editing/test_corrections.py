from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from annotation.models import Document
from tests.cast import S, assert_sound, run_jobs, sides


def command(*arguments):
    warnings = StringIO()
    call_command(*map(str, arguments), stdout=StringIO(), stderr=warnings)
    return warnings.getvalue()


def test_a_moved_document_keeps_its_labels_and_gets_no_pair_across_groups(campaign, ann, admin):
    [pair] = ann.label(campaign, S)
    post = Document.objects.get(name="post")
    answer = admin.patch(f"documents/{post.pk}", group=" other ", language="German").json()
    post.refresh_from_db()
    assert (post.group, post.modality, post.language) == ("other", "written", "de")
    assert "meets none" in answer["warnings"][0] and "1 of its started pairs" in answer["warnings"][1]
    assert b"meets none" in admin.page(f"/documents/{post.pk}/edit").content
    assert (
        admin.get("campaigns/pilot/extend").json()["message"]
        == "pilot does not yet follow the changes in 2 groups."
    )
    rest = list(map(sides, ann.claim(campaign, 50)))
    assert len(rest) == 12 and not any(key.startswith("post") for both in rest for key in both)
    assert campaign.pairs.get(pk=pair["id"]).assignments.get().label == S
    assert_sound()


def test_a_wrong_correction_changes_nothing(corpus):
    with pytest.raises(CommandError, match="Unknown language"):
        command("document", "storm", "post", "--group", "b", "--language", "Elvish")
    assert Document.objects.get(name="post").group == ""


def test_an_import_warns_of_a_document_that_meets_no_other(db, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(f"The text of {name}.")
    a, b, c = (tmp_path / f"{name}.txt" for name in "abc")
    assert command("import", "storm", a, b, "--group", "flood") == ""
    for flags in (["--dry-run"], []):
        warning = command("import", "storm", c, "--group", "Flood", *flags)
        assert "alone in its group: 'Flood'. The corpus also has: 'flood'" in warning
    assert command("document", "storm", Document.objects.latest("pk").name, "--group", "flood") == ""
    command("import", "storm", c, "--group", "Flood")
    assert Document.objects.count() == 3


def test_an_upload_offers_the_groups_and_warns_in_its_preview(corpus, admin):
    corpus.documents.update(group="flood")
    assert b'<option value="flood">' in admin.page("/corpora/storm/import").content
    batch = admin.post("corpora/storm/imports").json()["id"]
    for name, expected in (("a.txt", 1), ("b.txt", 0)):
        admin.client.post(
            f"/api/v1/imports/{batch}/files", {"files": SimpleUploadedFile(name, b"Rain fell.")}
        )
        admin.post(f"imports/{batch}/preview")
        run_jobs()
        assert admin.page(f"/imports/{batch}").content.count(b"would meet no other") == expected
