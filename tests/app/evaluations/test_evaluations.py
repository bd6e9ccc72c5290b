import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from alignment_engine import machine
from annotation.models import Evaluation, EvaluationFile, Job, Scheme, Segment
from annotation.services.campaigns import campaigns
from tests.cast import STORM, E, N, Person, S, X, run_jobs

GOLD = "segment_a,segment_b\nherald:1,post:1\nherald:2,post:2\nradio:1,herald:1\nradio:3,herald:4\n"
PERFECT = GOLD.replace("\n", ",0.9\n").replace("b,0.9", "b,score")
FEW = {"methods": ["vsm", "svsm"], "weights": ["tf"], "metrics": ["cosine"]}


def upload(text, name="gold.csv"):
    return SimpleUploadedFile(name, text.encode())


def send(person, what, **form):
    return person.client.post(f"/api/v1/corpora/storm/{what}", form)


def finish(person, response):
    assert response.status_code == 202, response.content
    run_jobs()
    found = person.get(f"evaluations/{response.json()['id']}").json()
    assert found["job"]["state"] == "done", found["job"]
    return found


def table(person, found, name):
    response = person.get(f"evaluations/{found['id']}/tables/{name}")
    return list(csv.DictReader(io.StringIO(b"".join(response).decode("utf-8-sig"))))


def command(*arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


@pytest.fixture
def files(tmp_path):
    with (tmp_path / "segments.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["segment_id", "document", "modality", "text", "topic"])
        for (name, modality), texts in STORM.items():
            for i, text in enumerate(texts, 1):
                writer.writerow([f"{name}:{i}", name, modality, text, "sea" if "sailors" in text else "land"])
    (tmp_path / "gold.csv").write_text(GOLD)
    return tmp_path / "segments.csv", tmp_path / "gold.csv"


# These take no `db` fixture, so touching the database would fail them.
def test_align_prints_only_csv_and_scores_it_on_stderr(files):
    out, err = command("align", files[0], "--method", "vsm", "--threshold", 1, "--gold", files[1])
    assert out == "segment_a,segment_b,score\nherald:1,post:1,1.0\n"
    assert "Precision 1.000, recall 0.250, F 0.400" in err


def test_align_gives_each_source_at_most_one_link(files):
    out, _ = command("align", files[0], "--source", "speech")
    linked = [row["segment_a"] for row in csv.DictReader(io.StringIO(out))]
    assert linked and len(set(linked)) == len(linked) and all(key.startswith("radio") for key in linked)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["align", "--method", "magic"], "Unknown method"),
        (["align", "--source", "film"], "speech, written"),
        (["align", "--method", "slides-b", "--wordnet", "nowhere"], "apt install wordnet"),
        (["align", "--corpus", "storm"], "either files"),
        (["align", "--gold", "missing.csv"], "missing.csv cannot be used"),
        (["sweep"], "no gold"),
        (["cluster", "-k", 99], "cannot make 99"),
    ],
)
def test_commands_refuse_with_a_reason(files, arguments, message):
    with pytest.raises(CommandError, match=message):
        command(arguments[0], files[0], *arguments[1:])


def test_sweep_ranks_the_output_of_align_beside_the_methods(files, tmp_path):
    (tmp_path / "mine.csv").write_text(command("align", files[0], "--method", "vsm", "--threshold", 0)[0])
    options = ["--methods=vsm", "--weights=tf", "--metrics=cosine", "--scores", tmp_path / "mine.csv"]
    first, second = json.loads(command("sweep", files[0], "--gold", files[1], *options, "--json")[0])[
        "results"
    ]
    assert (first["name"], second["name"]) == ("mine.csv", "vsm tf cosine")
    assert first["overall"]["best"] == second["overall"]["best"]


def test_cluster_scores_against_the_topic_column(files):
    out, err = command("cluster", files[0], "--algorithm", "average")
    assert {row["cluster"] for row in csv.DictReader(io.StringIO(out))} == {"1", "2"}
    assert "bcubed" in err


def test_slides_leaves_out_the_aligners_that_lack_wordnet(files):
    out, err = command("slides", files[0], "--gold", files[1], "--source", "speech", "--wordnet", "nowhere")
    assert "slides-c" in out and "slides-b" not in out
    assert "Left out: slides-b, slides-d" in err


def test_uploaded_scores_stand_in_the_sweeps_table(researcher):
    response = send(researcher, "sweeps", gold=upload(GOLD), scores=upload(PERFECT, "=<b>ours.csv"), **FEW)
    assert EvaluationFile.objects.count() == 2
    assert researcher.get(f"evaluations/{response.json()['id']}/tables/ranking").status_code == 409
    assert b"data-job" in researcher.page(f"/evaluations/{response.json()['id']}").content
    found = finish(researcher, response)
    ranking = table(researcher, found, "ranking")
    assert [len(ranking), ranking[0]["method"], ranking[0]["f"]] == [3, "'=<b>ours.csv", "1.0"]
    assert {row["modalities"] for row in table(researcher, found, "thresholds")} > {"speech / written"}
    assert len(table(researcher, found, "curves")) == 3 * 101
    assert not EvaluationFile.objects.exists()
    for query in ("", "?method=1", "?part=2&order=map", "?part=99&method=x&order=y"):
        assert b"=&lt;b&gt;ours.csv" in researcher.page(f"/evaluations/{found['id']}{query}").content


def test_a_campaigns_gold_counts_judged_pairs_and_names_its_origin(corpus, run, ann, researcher):
    campaign = campaigns.create(
        corpus=corpus, name="solo", run=run, overlap=1, scheme=Scheme.of_scale(aligned_from=3)
    )
    assert "no gold yet" in researcher.post("corpora/storm/sweeps", campaign="solo").json()["message"]
    *_, last = ann.label(campaign, E, S, X, X)
    result = finish(researcher, researcher.post("corpora/storm/sweeps", campaign="solo", **FEW))["result"]
    assert (result["pairs"], result["aligned"]) == (4, 1)
    assert "drawn from the highest-scoring candidates of svsm tf cosine" in result["warnings"][0]

    Segment.objects.filter(key=last["right"]["segment_id"]).update(state="excluded")
    out, err = command("sweep", "--campaign=solo", "--weights=tf", "--unlisted=not-aligned", "--json")
    assert json.loads(out)["pairs"] > 4
    assert "excluded or replaced" in err


@pytest.mark.parametrize(
    ("what", "form", "message"),
    [
        ("sweeps", {}, "no gold"),
        ("sweeps", {"gold": "segment_a,segment_b\nherald:1,nobody\n"}, "gold.csv, line 2"),
        ("sweeps", {"gold": GOLD, "methods": ""}, "nothing to evaluate"),
        ("sweeps", {"gold": GOLD, "weights": "heavy"}, "Unknown weight"),
        ("slide-evaluations", {"gold": GOLD}, "'slides' must be one of"),
        ("alignments", {"method": "slides-a", "threshold": "inf"}, ""),
        ("alignments", {"weight": "logtf"}, "takes no weight"),
        ("clusterings", {}, "how many clusters"),
        ("clusterings", {"k": 2, "sigma": 0}, "Sigma"),
        ("clusterings", {"k": 2, "group": "nowhere"}, "no group"),
    ],
)
def test_a_bad_request_queues_nothing(researcher, what, form, message):
    response = send(researcher, what, **{k: upload(v) if k == "gold" else v for k, v in form.items()})
    assert response.status_code == 400
    assert message in response.json()["message"]
    assert not Evaluation.objects.exists() and not Job.objects.exists()


@pytest.mark.parametrize(("what", "form"), [("sweeps", {}), ("alignments", {}), ("clusterings", {"k": 2})])
def test_what_cannot_fit_is_refused_before_it_starts(researcher, monkeypatch, what, form):
    monkeypatch.setattr(machine, "memory_limit", lambda: 1000)
    gold = {"gold": upload(GOLD)} if what == "sweeps" else {}
    assert "memory" in send(researcher, what, **form, **gold).json()["message"]
    assert not Job.objects.exists()


def test_each_kind_has_a_form_and_a_result_page(researcher):
    aligned = finish(researcher, send(researcher, "alignments", gold=upload(GOLD), source="speech"))
    assert aligned["result"]["accuracy"]["regions"] == 3
    topics = upload("segment_id,topic\nherald:1,storm\nherald:2,rescue\n")
    clusters = finish(researcher, send(researcher, "clusterings", gold=topics, algorithm="spectral"))
    assert len(table(researcher, clusters, "clusters")) == 11
    form = {"gold": upload(GOLD), "source": "speech", "aligners": "best", "scores": upload(PERFECT, "ours")}
    slides = finish(researcher, send(researcher, "slide-evaluations", **form))
    assert table(researcher, slides, "accuracy")[-1]["raw_accuracy"] == "1.0"
    for found, query in ((aligned, "order=score&page=9"), (clusters, "cluster=2"), (slides, "aligner=best")):
        assert researcher.page(f"/evaluations/{found['id']}?{query}").status_code == 200
        assert found["summary"].encode() in researcher.page("/corpora/storm/methods").content
    assert b"Cluster 2, most typical" in researcher.page(f"/evaluations/{clusters['id']}?cluster=2").content
    for kind in Evaluation.Kind.values:
        assert b"data-api" in researcher.page(f"/corpora/storm/methods/{kind}").content


def test_the_slide_report_has_a_row_for_each_deck(researcher):
    gold = upload("segment_a,segment_b\nherald:1,radio:1\nherald:2,\npost:1,radio:1\npost:2,radio:2\n")
    found = finish(
        researcher, send(researcher, "slide-evaluations", gold=gold, source="written", aligners="best")
    )
    rows = table(researcher, found, "decks")
    assert [row["deck"] for row in rows] == ["herald", "post"]
    assert sum(int(row["regions"]) for row in rows) == found["result"]["aligners"][0]["regions"]
    assert "By deck" in researcher.page(f"/evaluations/{found['id']}").text


def test_only_researchers_see_results_and_only_authors_or_admins_remove_them(
    corpus, researcher, ann, outsider, admin
):
    path = f"evaluations/{send(researcher, 'alignments', method='vsm').json()['id']}"
    assert [person.get(path).status_code for person in (ann, outsider)] == [403, 404]
    assert send(ann, "alignments", method="vsm").status_code == 403
    assert Person("other", corpus, "researcher").delete(path).status_code == 403
    assert Evaluation.objects.exists()
    assert admin.delete(path).status_code == 204
    assert not Evaluation.objects.exists() and not Job.objects.exists()


@pytest.mark.parametrize(
    ("scheme", "labels"),
    [
        (Scheme.of_scale(), [E, X, S, N, X, S]),
        (Scheme.of_scale(aligned_from=2), [E, X, S, N, X, S]),
        (Scheme.of_scale(["far", "near", "same"], 2), ["same", "far", "near", "same", "far", "same"]),
    ],
)
@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx"])
def test_a_campaigns_export_scores_as_the_campaign_does(corpus, run, ann, researcher, scheme, labels, format):
    campaign = campaigns.create(corpus=corpus, name="solo", run=run, overlap=1, scheme=scheme)
    *_, last = ann.label(campaign, *labels)
    exported = b"".join(researcher.get("corpora/storm/export", table="gold", campaign="solo", format=format))
    Segment.objects.filter(key=last["right"]["segment_id"]).update(state="excluded")
    named, uploaded = (
        finish(researcher, send(researcher, "sweeps", **gold, **FEW))["result"]
        for gold in ({"campaign": "solo"}, {"gold": SimpleUploadedFile(f"gold.{format}", exported)})
    )
    assert uploaded["pairs"] == named["pairs"] < 6
    assert [row["overall"] for row in uploaded["results"]] == [row["overall"] for row in named["results"]]
    assert "excluded or replaced" in uploaded["warnings"][0]


def test_a_gold_file_that_lists_negatives_gets_a_warning_about_what_it_does_not_list(files):
    files[1].write_text("segment_a,segment_b,label\nherald:1,post:1,1\nherald:2,post:1,0\n")
    arguments = ("align", files[0], "--method", "vsm", "--gold", files[1])
    assert "If nobody judged those" in command(*arguments)[1]
    assert "If nobody judged those" not in command(*arguments, "--unlisted", "unknown")[1]
