"""Files of blocks come in as someone's work, as gold or as suggestions, whole or not at all."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Document, Hint, Judgment, User
from annotation.services.importing import local_files
from tests.app.blocks.steps import ALL, gold, ids, table
from tests.app.importing.test_uploads import reports, upload
from tests.cast import E, Person, assert_sound, make_documents_campaign, run_jobs

BLOCKS = "left,right\nradio:1,herald:1|post:1\nradio:2,herald:2\nradio:3,\n"


@pytest.fixture
def bring(whole, tmp_path):
    def bring(text, store=True, **options):
        (tmp_path / "file.txt").write_text(text)
        paths = [tmp_path / "file.txt"]
        [report] = local_files.import_paths(
            corpus=whole.corpus, paths=paths, options=options, campaign="whole", store=store
        )
        return report

    return bring


def command(*arguments):
    call_command(*map(str, arguments), stdout=StringIO(), stderr=StringIO())


def hints():
    return sorted(Hint.objects.values_list("left__key", "right__key"))


@pytest.mark.parametrize(
    ("option", "name"), [("tmx", "a.tmx"), ("beads", "a"), ("beads", "a.zip"), ("csv", "a.csv")]
)
@pytest.mark.parametrize("use", [["--as", "gold"], ["--annotator", "dora"]])
def test_an_export_comes_back_as_the_same_blocks(corpus, ann, admin, tmp_path, option, name, use):
    Document.objects.filter(name="post").update(name="radio")  # a namesake of the left one
    first, second = (
        make_documents_campaign(corpus, n, overlap=1, tags=["split"]) for n in ("first", "second")
    )
    ann.align(
        first,
        {"left": ["radio:1", "radio:3"], "right": ["post:1"], "label": E, "tags": ["split"]},
        ("radio:2", ""),
    )
    path = tmp_path / name
    command("export", "storm", "--campaign", "first", "--table", "blocks", "--format", option, "-o", path)
    command("import", "storm", path, "--blocks", "second", *use)
    kept = ["left", "right", *["label", "tags"] * (option != "beads")]
    before, after = (table(admin, "blocks", campaign=n) for n in ("first", "second"))
    assert [[row[c] for c in kept] for row in before] == [[row[c] for c in kept] for row in after]
    assert admin.progress(second)["pairs_queued"] == 0 and ann.claim_documents(second) == []
    assert_sound()


def test_imported_work_takes_a_seat_and_meets_the_teams(whole, bring, ann, bob):
    assert bring(BLOCKS, store=False, annotator="dora").message == "Will add 3 judgments."
    assert not Judgment.objects.exists() and not User.objects.filter(username="dora").exists()
    assert bring(BLOCKS, annotator="dora").state == "imported" and gold(whole) == []
    assert bring(BLOCKS, annotator="dora").state == "duplicate"
    ann.align(whole, *ALL)
    assert gold(whole) == ALL and bob.claim_documents(whole) == []
    assert_sound()


def test_a_second_file_says_what_it_replaces_and_spares_what_was_given_here(whole, bring, ann):
    whole.overlap = 1
    whole.save()
    bring("left,right\nradio:1 radio:2,post:1\n", annotator="dora")
    apart = "left,right\nradio:1,post:1\nradio:2,post:1\n"
    assert (
        "will replace labels that were imported before: 2 of dora"
        in bring(apart, False, annotator="dora").warnings[0]
    )
    assert "says nothing of 1 passage" in bring(apart, annotator="dora").warnings[-1]
    assert ids(ann.align(whole, ("radio:3", "post:4"))["left"]) == ["radio:3"]
    for options in ({"annotator": "ann"}, {"use": "gold"}):
        assert "had no effect" in bring("left,right\nradio:3,\n", **options).warnings[0]
    assert gold(whole) == [("radio:1", "post:1"), ("radio:2", "post:1"), ("radio:3", "post:4")]
    assert_sound()


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (BLOCKS, {}, "does not say whose work"),
        (BLOCKS + "post:1,radio:1\n", {"annotator": "dora"}, "line 5"),
        (
            "left,right,label\nradio:1,post:1,similar\nradio:2,post:2,not_similar\n",
            {"use": "gold"},
            "cannot have",
        ),
        ("left,right,annotator\nradio:1,post:1,x\nradio:1,post:2,y\n", {"use": "gold"}, "several people"),
        ("left,right,annotator\nradio:1,post:1,x\nradio:1,post:2,X\n", {}, "one person"),
        ("[0]:[1]\n", {"use": "gold"}, "Name the right document"),
        ("segment_a,segment_b\nradio:1,post:1\n", {"annotator": "dora"}, "loose links"),
        ("segment_a,segment_b\nherald:1,post:1\n", {"use": "suggestions"}, "None of these links"),
    ],
)
def test_a_wrong_file_is_refused_whole(whole, bring, text, options, cause):
    report = bring(text, **options)
    assert report.state == "refused" and cause in report.message
    assert not (whole.pairs.exists() or hints() or User.objects.exists())


def test_a_bead_list_points_at_the_option_that_it_needs(bring):
    assert bring("[0]:[1]\n", use="gold").option == "documents"


def test_blocks_open_no_campaign(corpus, tmp_path):
    (tmp_path / "a.csv").write_text(BLOCKS)
    with pytest.raises(CommandError, match="none named 'hole'"):
        command("import", "storm", tmp_path / "a.csv", "--blocks", "hole")


def test_an_account_gets_no_access_unless_that_is_confirmed(whole, bring):
    outsider = Person("olga").user
    assert bring(BLOCKS, annotator="olga").outsiders == ["olga"] and not outsider.memberships.exists()
    bring(BLOCKS, annotator="olga", grant_roles=True)
    assert outsider.memberships.exists()


def test_links_either_way_round_become_suggestions(whole, bring, ann):
    text = "segment_a,segment_b,score\npost:4,radio:1,0.9\nradio:2,post:3,0.8\nherald:1,post:1,1\n"
    assert "left out 1 link" in bring(text, use="suggestions").warnings[0]
    assert hints() == [("radio:1", "post:4"), ("radio:2", "post:3")] and not whole.pairs.exists()
    report = bring("[0]:[1]\n[1]:[]\n", use="suggestions", documents=["radio", "herald", "post"])
    assert (report.replaced, hints()) == ({"suggested_links": 2}, [("radio:1", "herald:2")])


def test_an_upload_is_corrected_on_its_page(whole, admin):
    assert b"Import as" in admin.page("/corpora/storm/import?blocks").content
    url = upload(admin, {"a.csv": BLOCKS.encode()}, campaign="whole")
    [file] = reports(admin, url, "preview")
    assert file["option"] == "annotator" and b"Import as" in admin.page(f"/{url}").content
    admin.patch(
        f"{url}/files/{file['id']}", options={"use": "gold", "annotator": "", "documents": [], "people": {}}
    )
    assert reports(admin, url, "store")[0]["message"] == "Added 3 gold passages." and gold(whole) == ALL


def test_an_alignment_is_offered_as_suggestions(whole, admin):
    number = admin.post("corpora/storm/alignments", method="vsm", threshold=0.1).json()["id"]
    assert admin.post(f"evaluations/{number}/suggest", campaign="whole").status_code == 409
    run_jobs()
    assert b"as suggestions" in admin.page(f"/evaluations/{number}").content
    counts = admin.post(f"evaluations/{number}/suggest", campaign="whole").json()
    assert counts["added"] == len(hints()) > 0 and counts["left_out"] and ("radio:1", "herald:1") in hints()


def test_model_labelled_blocks_enter_only_as_suggestions(bring):
    marked = "left,right,by_model\nradio:1,herald:1,true\n"
    assert "model-labelled" in bring(marked, use="gold").message
    Person("bot", is_model=True)
    assert "bot is a model" in bring(BLOCKS, annotator="bot").message
    assert not Judgment.objects.exists()
    bring(marked, use="suggestions")
    assert hints() == [("radio:1", "herald:1")]
