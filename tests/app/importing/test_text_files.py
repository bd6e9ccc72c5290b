import pytest

from annotation.errors import Refused
from annotation.models import Corpus, Document, Segment
from annotation.services.editing import removal
from annotation.services.importing import local_files

pytestmark = pytest.mark.django_db

ARTICLE = "Rain fell all night. The river rose.\n\nThe bridge was closed.\n"


@pytest.fixture
def bring(tmp_path):
    def bring(files, store=True, **options):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        corpus = local_files.corpus_for(name="news", language=None)
        paths = [tmp_path / name for name in files]
        return local_files.import_paths(corpus=corpus, paths=paths, options=options, store=store)

    return bring


def stored(*fields):
    return list(Segment.objects.in_reading_order().values_list(*fields, flat=len(fields) == 1))


def test_ids_texts_and_extra_columns_are_stored_as_given(bring):
    long = "word " * 39_999 + "final"
    bring({"n" * 196 + ".csv": f"segment_id,text,Year\n007,東京 😀,2021\n7,=1+1,\nNA,{long},2023\n"})
    assert stored("key", "text", "metadata") == [
        ("007", "東京 😀", {"Year": "2021"}),
        ("7", "=1+1", {"Year": ""}),
        ("NA", long, {"Year": "2023"}),
    ]


def test_nul_and_half_an_emoji_reach_the_database_repaired(bring):
    [report] = bring({"a.jsonl": r'{"text": "Rain\u0000 fell \ud83d.", "note": "\u0000\ud83d"}'})
    assert stored("text", "metadata") == [("Rain fell \ufffd.", {"note": "\ufffd"})]
    assert report.warnings


def test_a_bad_file_stores_nothing_and_does_not_stop_the_others(bring):
    reports = bring({"a.csv": "n,text\n1,One.\n2,Two, too.\n", "b.txt": ARTICLE})
    assert [report.state for report in reports] == ["refused", "imported"]
    assert stored("key") == ["b.txt:1", "b.txt:2"]


@pytest.mark.parametrize(
    "text", ["n,text\n1,One.\n2\n", f"segment_id,text\n{'x' * 700},One.\n"], ids=["row", "id"]
)
def test_a_refused_file_leaves_no_empty_corpus(bring, text):
    assert bring({"a.csv": text})[0].state == "refused"
    assert not Corpus.objects.exists()


def test_a_preview_stores_nothing(bring):
    [report] = bring({"a.txt": ARTICLE}, store=False)
    assert (report.message, report.sample[1]["text"]) == (
        "Will add 2 segments, 1 document.",
        "The bridge was closed.",
    )
    assert not Corpus.objects.exists()


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": ARTICLE},
        {"a.csv": "text\nYes.\nYes.\n"},
        {"a.csv": "document,text\nPost,Yes.\nPost,Yes.\n"},
        {"a.csv": "segment_id,text\n1,Yes.\n2,Yes.\n"},
    ],
)
@pytest.mark.parametrize("again", ["auto", "sentence"])
def test_the_same_file_twice_adds_nothing_and_says_so(bring, files, again):
    bring(files)
    [report] = bring(files, segment=again)
    assert (report.state, Segment.objects.count()) == ("duplicate", 2)
    assert report.message.startswith("Already imported")


def test_a_renamed_table_is_a_copy_but_two_articles_may_share_a_text(bring):
    bring({"a.csv": "text\nOne.\n", "post.txt": ARTICLE})
    reports = bring({"a (1).csv": "text\nOne.\n", "times.txt": ARTICLE})
    assert [report.state for report in reports] == ["duplicate", "imported"]


@pytest.mark.parametrize("header", ["document", "source"])
def test_a_table_that_has_grown_adds_only_its_new_rows(bring, header):
    bring({"a.csv": f"{header},text\nPost,One.\n"})
    [report] = bring({"a.csv": f"{header},text\nPost,Zero.\nPost,One.\n"})
    assert (stored("text"), report.present) == (["One.", "Zero."], 1)


def test_a_file_is_known_again_outside_its_folder_but_not_in_another_group(bring, tmp_path):
    (tmp_path / "flood").mkdir()
    (tmp_path / "flood/a.txt").write_text(ARTICLE)
    corpus = local_files.corpus_for(name="news", language=None)
    local_files.import_paths(corpus=corpus, paths=[tmp_path], options={"group_by_folder": True})
    assert [bring({"a.txt": ARTICLE}, group=group)[0].state for group in ("flood", "fire")] == [
        "duplicate",
        "imported",
    ]


def test_ids_that_clash_are_refused_with_a_prefix_that_works(bring):
    bring({"a.csv": "segment_id,text\n1,One.\n"})
    other = {"b.csv": "segment_id,text\n2,Two.\n1,Uno.\n"}
    [report] = bring(other)
    assert (report.state, report.prefix, stored("key")) == ("refused", "b-", ["1"])
    bring(other, prefix=report.prefix)
    assert stored("key") == ["1", "b-2", "b-1"]


def test_another_text_under_a_used_name_becomes_its_own_document(bring):
    bring({"a.txt": "One."})
    bring({"a.txt": "Two."})
    assert bring({"a.txt": "Two.\n"})[0].state == "duplicate"
    assert stored("key") == ["a.txt:1", "a.txt (2):1"]


def test_a_made_id_avoids_a_users_id_in_another_document(bring):
    bring({"a.csv": "segment_id,document,text\nb.txt:1,Post,One.\n", "b.txt": "Two."})
    assert stored("key") == ["b.txt:1", "b.txt:2"]


def test_the_ids_of_a_deleted_document_are_not_used_again(bring):
    bring({"a.txt": ARTICLE})
    assert removal.remove(document=Document.objects.get(), actor=None)
    bring({"a.txt": "Other."})
    assert stored("key") == ["a.txt:3"]


@pytest.mark.parametrize(
    "options", [{"encoding": "hex"}, {"format": "x"}, {"columns": {"x": "y"}}, {"model": "m"}]
)
def test_a_bad_option_is_refused_once(bring, options):
    with pytest.raises((Refused, ValueError)):
        bring({"a.txt": ARTICLE}, **options)


@pytest.mark.parametrize("files", [{"a.txt": ARTICLE}, {"a.csv": "segment_id,document,text\n1,Post,One.\n"}])
def test_importing_a_removed_document_again_points_to_restore(bring, files):
    bring(files)
    Segment.objects.update(state="excluded")
    [report] = bring(files, store=False)
    assert "Choose Restore" in report.warnings[0]
