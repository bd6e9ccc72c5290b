"""Documents in languages of their own, from the import to the screen."""

import io
import json
import sys

import pytest
from django.core.management import CommandError, call_command

from annotation.models import Corpus, Document, Run, Segment
from annotation.services.campaigns import campaigns
from annotation.services.editing import segment_edits
from tests.cast import Person, assert_sound, make_documents_campaign, run_jobs, sides
from tests.tiny_models import parallel_rows

GOLD = {frozenset((f"en{number}", f"de{number}")) for number in range(10)}
TABLE = "segment_id,text,document,language\n" + "".join(f"{','.join(row)}\n" for row in parallel_rows(10))


def command(*arguments):
    out, errors = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=errors)
    return out.getvalue(), errors.getvalue()


@pytest.fixture
def bring(db, tmp_path):
    def bring(text, *flags, name="texts.csv", corpus="two"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        errors = io.StringIO()
        try:
            call_command("import", corpus, str(tmp_path / name), *flags, stdout=io.StringIO(), stderr=errors)
        except CommandError:
            raise CommandError(errors.getvalue()) from None
        return Corpus.objects.get(name=corpus)

    return bring


def languages(corpus):
    return dict(corpus.documents.values_list("name", "language"))


def test_a_column_or_the_option_gives_a_document_its_language_and_an_export_keeps_it(bring, tmp_path):
    bring("document,text,Language\na,One,\na,Eins,de-AT\nb,Two,\nc,하나,Korean\n")
    bring("Un", "--language", "French", name="d.txt")
    corpus = bring("One", "--language", "en", name="e.txt")
    assert corpus.language == "en"
    assert languages(corpus) == {"a": "de", "b": "", "c": "ko", "d.txt": "fr", "e.txt": ""}
    command("export", "two", "--table", "segments", "--format", "csv", "-o", tmp_path / "out.csv")
    assert languages(bring((tmp_path / "out.csv").read_text(), corpus="copy")) == languages(corpus)


def test_a_translation_memory_names_its_own_languages(bring):
    unit = '<tuv xml:lang="en-GB"><seg>Rain</seg></tuv><tuv xml:lang="de"><seg>Regen</seg></tuv>'
    corpus = bring(f'<tmx version="1.4"><header/><body><tu>{unit}</tu></body></tmx>', name="memory.tmx")
    assert sorted(languages(corpus).values()) == ["de", "en"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b,Qapla,klingon\n", "line 2: Unknown language 'klingon'"),
        ("b,One,en\nb,Eins,de\n", "line 3: the document 'b' is in de here, but in en on line 2"),
        ("a,Un,fr\n", "adds text in fr to the document 'a', which is in de"),
    ],
)
def test_a_language_that_cannot_be_right_is_refused(bring, rows, message):
    bring("document,text,language\na,Eins,de\n", name="first.csv")
    with pytest.raises(CommandError, match=message):
        bring("document,text,language\n" + rows)
    assert Segment.objects.count() == 1


def test_a_document_is_cut_into_its_own_languages_sentences(bring):
    text = "Sie kam am 3. Oktober an. Es regnete."
    bring(f"document,text,language\nde,{text},de\nen,{text},\n", "--segment", "sentence")
    bring(text, "--language", "de", "--segment", "sentence", name="file.txt")
    counts = {document.name: document.segments.count() for document in Document.objects.all()}
    assert counts["de"] == counts["file.txt"] == 2 < counts["en"]
    assert (
        len(segment_edits.cut_again(document=Document.objects.get(name="de"), how="sentence", actor=None))
        == 2
    )


def test_annotators_and_readers_get_each_sides_language_and_direction(bring):
    corpus = bring("document,text,language\na,Rain,\nb,Django REST مطر,ar\n")
    command("candidates", "two", "--method", "svsm", "--threshold", "0")
    campaign = campaigns.create(corpus=corpus, name="pilot", run=Run.objects.get())
    admin = Person("ada", corpus, "admin")
    [pair] = admin.claim(campaign)
    assert "language" not in pair["left"]
    assert (pair["right"]["language"], pair["right"]["direction"]) == ("ar", "rtl")
    assert 'dir="rtl" lang="ar"' in admin.page(f"/documents/{Document.objects.get(name='b').pk}").text


@pytest.mark.parametrize("flags", [(), ("--method", "embeddings"), ("--method", "best")])
def test_runs_and_the_adaptive_order_use_the_multilingual_model(bring, multilingual_model, flags):
    corpus = bring(TABLE)
    _, said = command("candidates", "two", *flags)
    assert f"German and English, which share few words, so the embedding model {multilingual_model}" in said
    admin = Person("ada", corpus, "admin")
    rows = sorted(admin.get("corpora/two/tables/candidates").json()["results"], key=lambda row: -row["score"])
    assert {frozenset((row["segment_a"], row["segment_b"])) for row in rows[:10]} == GOLD
    campaign = campaigns.create(corpus=corpus, name="pilot", run=Run.objects.get(), order="adaptive")
    run_jobs()
    assert set(map(sides, admin.claim(campaign, 10))) == GOLD
    served = campaign.pairs.filter(origin="adaptive").values_list("score", flat=True)
    assert sorted(served) == pytest.approx(sorted(row["score"] for row in rows[:10]), abs=2e-5)
    assert_sound()


def test_the_api_and_the_form_choose_the_method_unless_one_is_named(bring, multilingual_model):
    admin = Person("ada", bring(TABLE), "admin")
    methods = [
        admin.post("corpora/two/runs", **body).json() for body in ({}, {"method": ""}, {"method": "svsm"})
    ]
    assert [run["method"] for run in methods] == ["embeddings", "embeddings", "svsm"]
    assert "svsm compares words" in methods[2]["notes"][0]
    assert "To suit the languages" in admin.page("/corpora/two/runs").text


def test_the_editors_suggestions_use_it_too(bring, multilingual_model):
    corpus = bring(TABLE)
    ann = Person("ann", corpus, "annotator")
    [document] = ann.claim_documents(make_documents_campaign(corpus, left=""))
    found = ann.get(f"campaigns/whole/own-documents/{document['id']}/suggestions").json()["results"]
    assert len({frozenset((one["segment_id"], one["shortlist"][0])) for one in found} & GOLD) >= 9


def test_without_the_extra_a_run_says_why_and_what_to_do(bring, monkeypatch):
    bring(TABLE)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(CommandError, match=r"German and English.*pip install.*choose the method svsm"):
        command("candidates", "two")
    assert not Run.objects.exists()


def test_unmarked_languages_give_no_candidates_and_a_hint(bring):
    bring(TABLE, "--column", "language=")
    made, said = command("candidates", "two", "--json")
    assert json.loads(made)["candidates"] == 0
    assert "'de' is marked English, but looks like German" in said and "No pair reached the threshold" in said
