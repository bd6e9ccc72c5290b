import pytest

from alignment_engine import InputError, Segment
from alignment_engine.suggestions.sides import facing_documents


def documents(*specs):
    return [Segment(str(number), "text", *spec.split()) for number, spec in enumerate(specs)]


def test_earlier_documents_lead_later_ones_in_their_group():
    segments = documents("b one", "x two", "a one", "b one", "c one", "alone three", "a two")
    assert facing_documents(segments) == [
        ("one", "b", ("a", "c")),
        ("one", "a", ("c",)),
        ("two", "x", ("a",)),
    ]


def test_a_left_modality_faces_only_other_modalities():
    segments = documents("deck g slides", "t1 g speech", "t2 g speech", "notes g paper", "t3 h speech")
    assert facing_documents(segments, "speech") == [
        ("g", "t1", ("deck", "notes")),
        ("g", "t2", ("deck", "notes")),
    ]


def test_an_unknown_left_modality_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'Speech'.*slides, speech"):
        facing_documents(documents("deck g slides", "talk g speech"), "Speech")


def test_the_only_modality_cannot_be_the_left():
    with pytest.raises(InputError, match="two or more"):
        facing_documents(documents("a g speech", "b g speech"), "speech")
