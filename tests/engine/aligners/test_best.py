from dataclasses import replace

import numpy as np
import pytest

from alignment_engine import Segment
from alignment_engine.aligners import document_pairs
from alignment_engine.aligners.align import align


def sentences(count, seed):
    rng = np.random.default_rng(seed)
    vocabulary = ["".join(word) for word in rng.choice(list("bcdfghkmnprtvz"), (3000, 7))]
    return [" ".join(rng.choice(vocabulary, 8)) for _ in range(count)]


def retold(text, seed):
    return " ".join(text.split()[:5] + sentences(1, 1000 + seed)[0].split()[:3])


def document(name, texts):
    return [Segment(f"{name}{number}", text, name, modality=name) for number, text in enumerate(texts)]


def pairs(segments, **options):
    return {link[:2] for link in align(segments, **options)}


ORIGINAL = sentences(30, 0)
RETELLING = [retold(text, number) for number, text in enumerate(ORIGINAL)]
IN_ORDER = {(f"a{number}", f"b{number}") for number in range(30)}


@pytest.mark.parametrize("source", [None, "a"])
def test_neighbours_choose_between_identical_texts(source):
    a, b = list(ORIGINAL), list(RETELLING)
    a[20], b[20] = a[5], b[5]
    assert pairs(document("a", a) + document("b", b), source=source) == IN_ORDER


def test_order_is_not_assumed():
    order = np.random.default_rng(1).permutation(30)
    b = document("b", RETELLING)
    assert pairs(document("a", ORIGINAL) + [b[number] for number in order]) == IN_ORDER


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_segment_with_no_terms_follows_its_neighbours_only_in_ordered_documents(shuffled):
    a = document("a", [*ORIGINAL[:10], "And so it was.", *ORIGINAL[11:]])
    b = document("b", RETELLING)
    if shuffled:
        b = [b[number] for number in np.random.default_rng(1).permutation(30)]
    linked = {target for source, target in pairs(a + b, source="a") if source == "a10"}
    assert linked == (set() if shuffled else {"b10"})


@pytest.mark.parametrize("source", [None, "a"])
def test_insertions_stay_unaligned(source):
    a = document("a", ORIGINAL)
    for place, text in zip((0, 9, 17, 18), sentences(4, 7), strict=True):
        a.insert(place, Segment(f"new{place}", text, "a", modality="a"))
    assert pairs(a + document("b", RETELLING), source=source) == IN_ORDER


@pytest.mark.parametrize("source", [None, "a"])
def test_unrelated_documents_get_no_links(source):
    assert pairs(document("a", ORIGINAL) + document("b", sentences(30, 9)), source=source) == set()


def test_several_segments_may_share_a_target():
    halves = [" ".join(text.split()[start : start + 4]) for text in ORIGINAL for start in (0, 4)]
    expected = {(f"a{number}", f"b{number // 2}") for number in range(60)}
    assert pairs(document("a", halves) + document("b", ORIGINAL)) == expected


@pytest.mark.parametrize("options", [{}, {"source": "a"}, {"scope": "cross-modality"}])
def test_rows_that_are_each_a_document(options):
    segments = document("a", ORIGINAL) + document("b", RETELLING)
    assert pairs([replace(s, document=s.segment_id) for s in segments], **options) == IN_ORDER


def test_repeats_within_a_document_are_found_in_scope_all():
    segments = document("a", [*ORIGINAL, RETELLING[3]])
    assert pairs(segments, scope="all") == {("a3", "a30")}


def test_names_and_interleaving_do_not_matter():
    a, b = document("a", ORIGINAL), document("b", RETELLING)
    mixed = [replace(s, modality="speech") for both in zip(a, b, strict=True) for s in both]
    plain, other = align(a + b), align(mixed)
    assert [link[:2] for link in plain] == [link[:2] for link in other]
    assert [link.score for link in plain] == pytest.approx([link.score for link in other], abs=1e-4)


@pytest.mark.parametrize("source", [None, "a"])
def test_small_batches_find_the_same_links(source, monkeypatch):
    segments = document("a", ORIGINAL) + document("b", RETELLING[:15]) + document("c", RETELLING[15:])
    whole = pairs(segments, source=source)
    monkeypatch.setattr(document_pairs, "BATCH_BYTES", 50_000)
    assert len(list(document_pairs.Documents(segments, "cross-document", source).batches())) > 1
    assert pairs(segments, source=source) == whole
    assert len(whole) == 30


@pytest.mark.parametrize("source", [None, "a"])
def test_two_links_are_too_few_to_place_a_segment_by_context(source):
    a = document("a", [ORIGINAL[0], "And so it was.", ORIGINAL[1]])
    b = document("b", [RETELLING[0], RETELLING[1], RETELLING[2]])
    assert pairs(a + b, source=source) == {("a0", "b0"), ("a2", "b1")}
