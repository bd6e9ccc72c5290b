import numpy as np
import pytest

from alignment_engine.candidates import screening, svsm, tiles
from alignment_engine.candidates.bands import TICKS, lowest_tick
from alignment_engine.candidates.scope import SCOPES
from alignment_engine.candidates.search import Plan, combine, score_part
from alignment_engine.records import Segment
from alignment_engine.scoring.methods import Method, similarity
from alignment_engine.scoring.weights import WEIGHTS, count_terms, weigh
from benchmarks.svsm import generate

# Twins of rare words alone, which the axes cannot see, and texts with no terms.
ODD_TEXTS = ["zebra quagga", "quagga zebra", "", "the"]


def screen_for(texts, weight, threshold):
    return screening.screen_of(svsm.SvsmStrips(weigh(count_terms(texts), weight)), lowest_tick(threshold))


def assert_same_as_whole_tiles(segments, plan, parts=1):
    screened = combine((c for part in range(parts) for c in score_part(segments, plan, part, parts)), plan)
    whole = combine(score_part(segments, plan, histogram=np.zeros(100, dtype=np.int64)), plan)
    assert len(whole.a) > 3
    for ours, theirs in zip(screened, whole, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@pytest.fixture
def small_screen(monkeypatch):
    """Every step of a large run, on a hundred texts, however many pairs pass the bound."""
    monkeypatch.setattr(tiles, "STRIP_WIDTH", 8)
    monkeypatch.setattr(tiles, "TILE_HEIGHT", 32)
    monkeypatch.setattr(svsm, "HEAD_TERMS", 20)
    for name, value in {"_AXES": 16, "_PARTS": 7, "_MAX_SAMPLE_SHARE": 1, "_MAX_BATCH_SHARE": 1}.items():
        monkeypatch.setattr(screening, name, value)


def awkward_texts(seed):
    """Some words always come together, and for even seeds one is in every text, so entropy weighs it 0."""
    texts = generate(90, terms=seed % 5, vocabulary=150, seed=seed)
    texts = [f"{text} new york city" if i % 3 else text for i, text in enumerate(texts)]
    return [text + " always" * (1 - seed % 2) for text in [*texts, *texts[:9], *ODD_TEXTS]]


@pytest.mark.parametrize(
    ("weight", "threshold", "cap"),
    [("tf", 0.8, None), ("logtf*gfidf", 0.85, 2), ("bintf*entropy", 0.85, None), ("tf", 1.0, None)],
)
def test_the_bound_loses_no_pair_and_changes_no_digit(weight, threshold, cap):
    texts = generate(2200, terms=8, vocabulary=3000, seed=len(weight))
    texts += [*texts[:30], *ODD_TEXTS]
    assert screen_for(texts, weight, threshold)
    segments = [Segment(str(i), text, str(i // 3)) for i, text in enumerate(texts)]
    assert_same_as_whole_tiles(segments, Plan(Method("svsm", weight), "all", threshold, cap))


@pytest.mark.parametrize(("seed", "weight"), list(enumerate(WEIGHTS)))
def test_no_score_is_above_its_bound(small_screen, seed, weight):
    texts = awkward_texts(seed)
    bounds = screen_for(texts, weight, 0.5).bounds
    assert (bounds @ bounds.T >= TICKS * similarity(texts, weight=weight)).all()


@pytest.mark.parametrize(("seed", "weight"), list(enumerate(WEIGHTS)))
def test_screening_changes_nothing_in_any_scope_cap_or_split(small_screen, monkeypatch, seed, weight):
    # The tails go the sparse way, the dense way, or each strip its own. Some batches fall back on tiles.
    monkeypatch.setattr(svsm, "_SPARSE_STEP_COST", (0, 1000, 15, 30)[seed % 4])
    monkeypatch.setattr(screening, "_MAX_BATCH_SHARE", (1, 1, 0.3)[seed % 3])
    texts, threshold = awkward_texts(seed), (0.3, 0.7, 0.9, 0.95, 1)[seed % 5]
    assert screen_for(texts, weight, threshold)
    segments = [Segment(str(i), text, f"d{i % 7}", modality=f"m{i // 50}") for i, text in enumerate(texts)]
    plan = Plan(Method("svsm", weight), SCOPES[seed // 5], threshold, (None, 2)[seed // 2 % 2])
    assert_same_as_whole_tiles(segments, plan, parts=1 + seed % 3)


def test_a_low_threshold_or_a_group_with_no_terms_is_not_screened():
    assert not screen_for(generate(2100, terms=8), "tf", 0.05)
    assert not screen_for(["the"] * 2100, "tf", 0.9)
    assert not screen_for(["fox"] * 2100, "tf*entropy", 0.9)
