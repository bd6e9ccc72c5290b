import random

import pytest

from annotation.errors import Conflict, Refused
from annotation.models import Assignment, Document, Pair, Segment
from annotation.services.editing import removal, segment_edits
from annotation.services.importing import local_files

pytestmark = pytest.mark.django_db

PARAGRAPHS = ["😀 Rain fell. The river rose.", "Yes. Yes.", "The bridge was closed."]
FILES = {
    "a.txt": "\n\n".join(PARAGRAPHS),
    "a.csv": "document,text\n" + "".join(f"a.txt,{p}\n" for p in PARAGRAPHS),
}


@pytest.fixture(params=FILES)
def document(request, tmp_path):
    path = tmp_path / request.param
    path.write_text(FILES[request.param], encoding="utf-8")
    local_files.import_paths(corpus=local_files.corpus_for(name="news", language=None), paths=[path])
    return Document.objects.get()


def active(document, field="text"):
    return list(document.segments.active().in_reading_order().values_list(field, flat=True))


def numbered(*numbers):
    return [Segment.objects.get(key=f"a.txt:{number}") for number in numbers]


def test_a_split_makes_new_ids_in_the_same_place(document):
    pieces = segment_edits.split(segment=numbered(1)[0], offsets=[12], actor=None)
    assert active(document) == ["😀 Rain fell.", "The river rose.", *PARAGRAPHS[1:]]
    assert [(p.key, p.place["start"], p.place["end"]) for p in pieces] == [
        ("a.txt:4", 0, 12),
        ("a.txt:5", 13, 28),
    ]


def test_merging_the_pieces_brings_the_old_segment_back(document):
    pieces = segment_edits.split(segment=numbered(1)[0], offsets=[4], actor=None)
    segment_edits.merge(segments=pieces, actor=None)
    assert active(document, "key") == ["a.txt:1", "a.txt:2", "a.txt:3"]


def test_only_neighbours_merge(document):
    with pytest.raises(Refused, match=":2 stands between"):
        segment_edits.merge(segments=numbered(1, 3), actor=None)
    segment_edits.set_excluded(segments=numbered(2), excluded=True, actor=None)
    segment_edits.merge(segments=numbered(3, 1), actor=None)
    assert active(document) == [f"{PARAGRAPHS[0]} {PARAGRAPHS[2]}"]


@pytest.mark.parametrize("offsets", [[], [0], [99], [-1], [12, 13]])
def test_a_split_needs_words_on_both_sides(document, offsets):
    with pytest.raises(Refused):
        segment_edits.split(segment=numbered(1)[0], offsets=offsets, actor=None)


def test_an_edit_from_a_stale_page_is_refused(document):
    [stale] = numbered(1)
    segment_edits.merge(segments=numbered(1, 2), actor=None)
    with pytest.raises(Conflict, match="replaced"):
        segment_edits.split(segment=stale, offsets=[12], actor=None)


def test_cutting_again_keeps_unchanged_segments_and_exclusions(document):
    segment_edits.set_excluded(segments=numbered(2), excluded=True, actor=None)
    segment_edits.cut_again(document=document, how="sentence", actor=None)
    assert active(document) == ["😀 Rain fell.", "The river rose.", PARAGRAPHS[2]]
    assert active(document, "key")[-1] == "a.txt:3"
    segment_edits.cut_again(document=document, how="auto", actor=None)
    assert active(document, "key") == ["a.txt:1", "a.txt:3"]


def test_labels_survive_every_edit(document, tmp_path):
    path = tmp_path / "ann.csv"
    path.write_text("segment_a,segment_b,label\na.txt:1,a.txt:3,similar\n")
    local_files.import_paths(corpus=document.corpus, paths=[path], campaign="pilot")
    segment_edits.merge(segments=numbered(2, 3), actor=None)
    segment_edits.cut_again(document=document, how="sentence", actor=None)
    assert not removal.remove(document=document, actor=None)
    pair = Pair.objects.get()
    assert (pair.segment_a.text, pair.segment_b.text, pair.label) == (PARAGRAPHS[0], PARAGRAPHS[2], "similar")
    assert (Assignment.objects.get().label, active(document)) == ("similar", [])
    removal.restore(document=document, actor=None)
    assert len(active(document)) == 5


def test_any_edits_keep_the_text_and_its_order_and_can_be_undone(document):
    rng = random.Random(0)
    for _ in range(30):
        segments = list(document.segments.active().in_reading_order())
        at = rng.randrange(len(segments))
        if rng.random() < 0.6 and len(segments[at].text) > 1:
            offset = rng.randrange(1, len(segments[at].text))
            segment_edits.split(segment=segments[at], offsets=[offset], actor=None)
        elif at:
            segment_edits.merge(segments=segments[at - 1 : at + 1], actor=None)
        assert "".join(active(document)).replace(" ", "") == "".join(PARAGRAPHS).replace(" ", "")
    segment_edits.cut_again(document=document, how="auto", actor=None)
    assert active(document, "key") == ["a.txt:1", "a.txt:2", "a.txt:3"]
