import json
import uuid

import pytest

from annotation.models import Assignment, Campaign, Corpus, Judgment, Pair, Prediction, Segment, User
from annotation.services.accounts import people
from annotation.services.importing import local_files
from annotation.services.labelling import judgments, queue

pytestmark = pytest.mark.django_db

LABELS = """text_a,text_b,annotator,label,comment
Rain fell.,It rained.,ana,similar,Close.
It rained.,Rain fell.,ben,similar,
Rain fell.,Sun shone.,ana,not_similar,
Rain fell.,Sun shone.,ben,nearly_similar,
Sun shone.,Sun shone.,ana,exactly_similar,
"""


@pytest.fixture
def bring(tmp_path):
    def bring(files, campaign="pilot", store=True, **options):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        corpus = local_files.corpus_for(name="news", language=None)
        paths = [tmp_path / name for name in files]
        return local_files.import_paths(
            corpus=corpus, paths=paths, options=options, campaign=campaign, store=store
        )

    return bring


def outcomes():
    return list(Pair.objects.order_by("pk").values_list("status", "label", "decided_by"))


def claimed(name):
    held = queue.claim(campaign=Campaign.objects.get(), annotator=people.find_or_create(name), count=9)
    return [(a.pair.segment_a.text, a.pair.segment_b.text) for a in held]


def test_a_team_carries_on_where_it_left_off(bring):
    bring({"a.csv": LABELS})
    assert outcomes() == [("gold", "similar", "agreement"), ("disputed", "", ""), ("open", "", "")]
    assert (claimed("ana"), claimed("ben")) == ([], [("Sun shone.", "Sun shone.")])
    assert not User.objects.get(username="ana").has_usable_password()


def test_importing_labels_twice_adds_nothing(bring):
    bring({"a.csv": LABELS})
    [report] = bring({"b.csv": LABELS})
    assert (report.state, Judgment.objects.count(), Segment.objects.count()) == ("duplicate", 5, 4)


def test_a_label_given_here_outranks_the_file(bring):
    bring({"a.csv": LABELS})
    pair, ana = Pair.objects.earliest("pk"), User.objects.get(username="ana")
    judgments.submit(
        campaign=pair.campaign, annotator=ana, pair_id=pair.pk, label="not_similar", request_id=uuid.uuid4()
    )
    [report] = bring({"a.csv": LABELS})
    assert pair.assignments.get(annotator=ana).label == "not_similar"
    assert "outranked" in report.warnings[-1]


def test_a_list_of_ids_is_queued_once_in_its_own_order(bring):
    bring({"s.csv": "segment_id,text\n1,One.\n2,Two.\n3,Three.\n"}, campaign="")
    files = {"p.csv": "segment_a,segment_b\n2,3\n1,2\n3,2\n"}
    assert [bring(files)[0].state for _ in range(2)] == ["imported", "duplicate"]
    assert claimed("ana") == [("Two.", "Three."), ("One.", "Two.")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,9,similar", "no segment '9'"),
        ("1,3,similar", "never cross groups"),
        ("1,2,maybe", "not on the scale"),
    ],
)
def test_one_bad_row_stores_nothing(bring, row, cause):
    bring({"s.csv": "segment_id,group,text\n1,a,One.\n2,a,Two.\n3,b,Three.\n"}, campaign="")
    [report] = bring({"ana.csv": f"segment_a,segment_b,label\n1,2,similar\n{row}\n"})
    assert "ana.csv, line 3" in report.message
    assert cause in report.message
    assert not Campaign.objects.exists()
    assert not User.objects.exists()


def test_predictions_never_reach_agreement_or_gold(bring):
    bring({"a.csv": "left,right,label\nOne.,Two.,similar\n"}, model="m1", overlap=1)
    assert list(Prediction.objects.values_list("model", "label")) == [("m1", "similar")]
    assert not Assignment.objects.exists()
    assert claimed("ana") == [("One.", "Two.")]


def test_each_members_file_meets_in_one_pair(bring):
    row = json.dumps({"text": "One.\nTwo.", "label": ["yes"]})
    bring({"u1.jsonl": row, "ben.jsonl": row}, labels={"yes": "similar"}, people={"u1": "ana"})
    assert outcomes() == [("gold", "similar", "agreement")]
    assert set(User.objects.values_list("username", flat=True)) == {"ana", "ben"}


def test_gold_restores_adjudications_and_single_labels(bring):
    gold = """text_a,text_b,label,decided_by
Rain fell.,It rained.,similar,agreement
Rain fell.,Sun shone.,not_similar,adjudication
Sun shone.,Sun shone.,exactly_similar,single
"""
    bring({"gold.csv": gold, "judgments.csv": LABELS})
    assert [outcome[1:] for outcome in outcomes()] == [
        tuple(line.split(",")[2:]) for line in gold.splitlines()[1:]
    ]


def test_a_preview_of_pairs_stores_nothing(bring):
    [report] = bring({"a.csv": LABELS}, store=False)
    assert report.message == "Will add 3 pairs, 5 judgments, 4 segments."
    assert not Corpus.objects.exists()


def test_names_that_differ_only_in_case_get_a_warning(bring):
    [report] = bring({"a.csv": LABELS.replace("ben", "Ben", 1)}, store=False)
    assert "'Ben' and 'ben' count as two people" in report.warnings[-1]
