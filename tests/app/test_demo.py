import csv
from itertools import combinations
from pathlib import Path

import pytest

from alignment_engine import read_segments
from alignment_engine.agreement.ratings import FOUR_GRADES
from alignment_engine.agreement.report import agreement_report, count_patterns
from annotation.demo import lecture, talk
from annotation.demo.labels import ANNOTATORS, NewsLabels, talk_links, talk_topics
from annotation.models import Campaign, Segment
from annotation.services.corpora import segments

DEMO = Path(__file__).parents[2] / "fixtures" / "demo"


@pytest.fixture(scope="module")
def news():
    return read_segments(DEMO / "news")


def test_the_news_has_articles_and_timed_speech(news):
    assert len(news) >= 150
    assert {segment.modality for segment in news} == {"written", "speech"}
    assert all({"speaker", "start_time"} <= set(s.place) for s in news if s.modality == "speech")


def test_every_reading_names_exactly_one_segment(news):
    with (DEMO / "news-readings.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            assert sum(row["passage"] in segment.text for segment in news) == 1, row["passage"]


def test_the_two_annotators_use_every_label_and_sometimes_disagree(news):
    labels = NewsLabels(DEMO)
    pairs = [(a.text, b.text) for a, b in combinations(news[::2], 2)]
    rows = [(pair, name, labels.label(name, *pair)) for pair in pairs for name in ANNOTATORS]
    report = agreement_report(count_patterns(rows, FOUR_GRADES), FOUR_GRADES)
    assert 0.4 < report["pairs"][0]["kappa"]["value"] < 0.85
    assert all(all(counts.values()) for counts in report["label_counts"].values())
    comments = [text for pair in pairs if (text := labels.comment(ANNOTATORS[1], *pair))]
    assert len(comments) == len(set(comments)) > 0


def test_the_talk_has_links_and_a_topic_for_every_segment():
    segments = read_segments(DEMO / "talk")
    slides = {segment.segment_id for segment in segments if segment.modality == "slides"}
    links = talk_links(DEMO, segments)
    assert len({region for region, _, _ in links}) == len(links) > 20
    assert all(region in slides and passage not in slides for region, passage, _ in links)
    assert set(talk_topics(DEMO, segments)) == {segment.segment_id for segment in segments}


def test_the_talk_demo_has_gold_disputes_and_work_left(db):
    talk.load()
    talk.load()
    assert Campaign.objects.count() == 3
    for campaign in Campaign.objects.all():
        assert set(campaign.pairs.values_list("status", flat=True)) == {"gold", "disputed", "open"}
        assert not campaign.participants.filter(annotator__is_model=False).exists()


def test_every_segment_of_the_lecture_can_be_heard_or_seen(db):
    lecture.load()
    lecture.load()
    sides = segments.sides(Segment.objects.values_list("pk", flat=True)).values()
    assert {(side["modality"], side["original"]["kind"]) for side in sides} == {
        ("speech", "audio"),
        ("slides", "image"),
    }
    assert Campaign.objects.count() == 2
