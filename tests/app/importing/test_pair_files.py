import json
import uuid

import pytest

from annotation.errors import Conflict, Refused
from annotation.models import (
    Assignment,
    Campaign,
    Corpus,
    Judgment,
    Membership,
    Pair,
    Prediction,
    Segment,
    User,
)
from annotation.services.accounts import people
from annotation.services.labelling import judgments, queue

pytestmark = pytest.mark.django_db

LABELS = """text_a,text_b,annotator,label,comment
Rain fell.,It rained.,ana,similar,Close.
It rained.,Rain fell.,ben,similar,
Rain fell.,Sun shone.,ana,not_similar,
Rain fell.,Sun shone.,ben,nearly_similar,
Sun shone.,Sun shone.,ana,exactly_similar,
"""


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
    assert "1 label of the file had no effect" in report.warnings[0]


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


def test_a_name_is_one_person_in_any_letter_case(bring):
    people.create(username="Ana")
    [report] = bring({"a.csv": LABELS.replace("ben", "Ben", 1)})
    assert warned(report, "'Ben' and 'ben' count as one person")
    assert (report.outsiders, members()) == (["Ana"], {"Ben"})
    assert set(Assignment.objects.values_list("annotator__username", flat=True)) == {"Ana", "Ben"}
    assert bring({"a.csv": LABELS})[0].state == "duplicate"


def test_two_spellings_on_one_pair_are_not_merged_unasked(bring):
    files = {"a.csv": LABELS.replace("ben", "Ana")}
    [report] = bring(files)
    assert (report.state, report.option, User.objects.count()) == ("refused", "people", 0)
    assert bring(files, people={"Ana": "ana2"})[0].added["judgments"] == 5


def test_names_that_differ_only_in_a_full_stop_get_a_warning(bring):
    [report] = bring({"a.csv": LABELS.replace("ben", "ben.", 1)}, store=False)
    assert warned(report, "'ben' and 'ben.' count as two people")


def warned(report, words):
    return any(words in warning for warning in report.warnings)


def test_the_preview_of_an_imported_file_promises_nothing(bring):
    files = {"a.csv": LABELS, "list.csv": "left,right\nOne.,Two.\n"}
    bring(files)
    assert {report.message for report in bring(files, store=False)} == {
        "Already imported, so nothing will be added."
    }


GRADED = """text_a,text_b,label,decided_by,grade,aligned
One.,Two.,nearly_similar,agreement,1,false
One.,Three.,similar,known,2,true
"""


def test_the_aligned_cut_travels_with_the_file(bring):
    bring({"gold.csv": GRADED})
    assert Campaign.objects.get().aligned_labels == ["similar", "exactly_similar"]
    assert outcomes() == [("gold", "nearly_similar", "adjudication"), ("gold", "similar", "adjudication")]


def test_a_scale_of_ones_own_takes_the_cut_that_is_given(bring):
    bring({"a.csv": "left,right,label\nOne.,Two.,part\n"}, scale=["no", "part", "all"], aligned_from=2)
    assert Campaign.objects.get().aligned_labels == ["all"]


def test_a_campaign_keeps_its_cut_and_a_file_that_differs_says_so(bring):
    bring({"a.csv": LABELS})
    [report] = bring({"gold.csv": GRADED})
    assert warned(report, "counts nearly_similar as not aligned, but pilot")
    with pytest.raises(Conflict, match="aligned from nearly_similar"):
        bring({"gold.csv": GRADED}, aligned_from=2)
    assert Campaign.objects.get().scheme.aligned_from == 1


def labels_file(label):
    return f"left,right,label\nOne.,Two.,{label}\n"


@pytest.mark.parametrize("store", [False, True])
def test_two_peoples_files_of_one_name_replace_nothing(bring, store):
    bring({"labels.csv": labels_file("similar")})
    [report] = bring({"labels.csv": labels_file("not_similar")}, store=store)
    assert (report.state, report.option) == ("refused", "annotator")
    assert "would replace 1 label" in report.message
    assert list(Judgment.objects.values_list("label", flat=True)) == ["similar"]


@pytest.mark.parametrize("store", [False, True])
def test_nor_do_they_in_one_import(bring, store):
    files = {"ana/labels.csv": labels_file("similar"), "ben/labels.csv": labels_file("not_similar")}
    assert [report.state == "refused" for report in bring(files, store=store)] == [False, True]


def test_a_named_persons_corrections_are_reported_as_replaced(bring):
    bring({"labels.csv": labels_file("similar")}, annotator="ana")
    corrected = {"labels.csv": labels_file("not_similar")}
    [preview], [report] = (bring(corrected, store=store, annotator="ana") for store in (False, True))
    assert (preview.message, report.message) == ("Will replace 1 judgment.", "Replaced 1 judgment.")
    assert warned(preview, "1 of ana")
    assert outcomes() == [("gold", "not_similar", "single")]


def test_a_label_that_was_not_blind_stays_out_of_kappa(bring):
    bring({"a.csv": "left,right,annotator,label,blind_label\nOne.,Two.,ana,similar,\n"})
    assert list(Assignment.objects.values_list("label", "blind_label")) == [("similar", "")]


@pytest.mark.parametrize("state", ["excluded", "replaced"])
def test_a_listed_pair_is_served_or_named(bring, state):
    bring({"s.csv": "segment_id,text\n1,One.\n2,Two.\n3,Three.\n4,Two.\n"}, campaign="")
    Segment.objects.filter(key__in=["2", "3"]).update(state=state)
    [report] = bring({"p.csv": "left,right\nOne.,Two.\nOne.,Three.\nFive.,Three.\n"})
    assert report.message == "Added 1 pair."
    assert warned(report, "line 3: the pair was left out, because the segment '3'")
    assert claimed("ana") == [("One.", "Two.")]


def test_labels_on_an_excluded_segment_are_kept_once(bring):
    bring({"s.csv": "segment_id,text\n1,One.\n2,Two.\n3,Two.\n"}, campaign="")
    bring({"ana.csv": labels_file("similar")})
    Segment.objects.filter(key="2").update(state="excluded")
    [report] = bring({"ana.csv": labels_file("similar")})
    assert (report.state, Pair.objects.count()) == ("duplicate", 1)
    assert warned(report, "excluded or replaced: '2'")


def members():
    return set(Membership.objects.values_list("user__username", flat=True))


def test_an_account_that_exists_gets_a_role_only_when_that_is_confirmed(bring):
    people.create(username="ana")
    [report] = bring({"a.csv": LABELS})
    assert (members(), report.outsiders, Judgment.objects.count()) == ({"ben"}, ["ana"], 5)
    assert warned(report, "no access unless you confirm")
    bring({"a.csv": LABELS}, grant_roles=True)
    assert members() == {"ana", "ben"}


def gold_file(label, adjudicator=""):
    return {"gold.csv": f"left,right,label,decided_by,adjudicator\nOne.,Two.,{label},known,{adjudicator}\n"}


def test_known_gold_becomes_a_ruling_even_where_the_labels_agree(bring):
    bring({"ana.csv": labels_file("similar")} | gold_file("similar"))
    assert outcomes() == [("gold", "similar", "adjudication")]


def test_corrected_gold_replaces_imported_gold_and_says_so(bring):
    bring(gold_file("similar"))
    [preview], [report] = (bring(gold_file("not_similar"), store=store) for store in (False, True))
    assert (preview.message, report.message) == ("Will replace 1 gold label.", "Replaced 1 gold label.")
    assert outcomes() == [("gold", "not_similar", "adjudication")]


def test_an_adjudicators_ruling_outranks_a_gold_file(bring):
    bring(gold_file("similar", "judy"))
    [report] = bring(gold_file("not_similar"))
    assert warned(report, "1 label of the file had no effect")
    assert outcomes() == [("gold", "similar", "adjudication")]


def test_imported_gold_stays_when_people_agree_with_it(bring):
    bring(gold_file("similar"), overlap=2)
    bring({"ana.csv": labels_file("similar")})
    assert (outcomes(), claimed("ben")) == ([("gold", "similar", "adjudication")], [])


@pytest.mark.parametrize("grade", [0, 4])
def test_a_cut_outside_the_scale_is_refused(bring, grade):
    with pytest.raises(Refused, match="from 1 to 3"):
        bring({"a.csv": LABELS}, aligned_from=grade)
    assert not Corpus.with_staged.exists()
