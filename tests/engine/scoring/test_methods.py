import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.decomposition import PCA, FastICA, TruncatedSVD
from sklearn.metrics.pairwise import cosine_similarity

from alignment_engine import InputError, machine, similarity
from alignment_engine.scoring import representations
from alignment_engine.scoring.methods import METRICS, Method, check_fits, fit
from alignment_engine.scoring.representations import REPRESENTATIONS
from alignment_engine.scoring.weights import WEIGHTS, count_terms, weigh

_RNG = np.random.default_rng(0)
TEXTS = [" ".join(f"w{word}" for word in _RNG.integers(60, size=_RNG.integers(2, 12))) for _ in range(25)]
W = weigh(count_terms(TEXTS), "tf*idf").toarray()
EVERY_METHOD = [(name, metric) for name in REPRESENTATIONS for metric in METRICS]


def assert_cosines(name, vectors):
    assert similarity(TEXTS, name, "tf*idf") == pytest.approx(cosine_similarity(vectors).clip(0), abs=1e-6)


@pytest.mark.parametrize(("name", "metric"), EVERY_METHOD)
def test_every_method_keeps_the_contract(name, metric):
    texts = [*TEXTS, TEXTS[0], "", "of the"]
    weight = WEIGHTS[EVERY_METHOD.index((name, metric)) % 15]
    scores = similarity(texts, name, weight, metric)
    assert scores.shape == (28, 28) and np.array_equal(scores, scores.T)
    assert scores.min() >= 0 and scores.max() <= 1 and scores[0, 1:25].max() < 0.999
    assert scores[0, 25] == pytest.approx(1, abs=1e-6)
    assert not scores[26:].any()
    scorer = fit(texts, Method(name, weight, metric))
    a, b = np.random.default_rng(1).integers(28, size=(2, 50))
    assert scorer.pairs(a, b) == pytest.approx(scores[a, b], abs=1e-6)
    assert scorer.block(a, b[:7]) == pytest.approx(scores[np.ix_(a, b[:7])], abs=1e-6)
    assert scorer.pairs([], []).shape == (0,) and scorer.block([], [1]).shape == (0, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "metric"), EVERY_METHOD)
def test_every_method_takes_tiny_and_empty_corpora(name, metric):
    for texts in (
        [],
        [""],
        ["fox"],
        ["", "the"],
        ["fox", "fox"],
        ["red fox", "red hen", "big"],
        ["x1 x2 x3"] * 3,
    ):
        for weight in ("tf", "tf*entropy"):
            scores = similarity(texts, name, weight, metric)
            assert scores.shape == (len(texts),) * 2 and ((scores >= 0) & (scores <= 1)).all()


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("cosine", 2 / 10**0.5),
        ("chord", 1 - (2 - 4 / 10**0.5) ** 0.5 / 2),
        ("jaccard", 2 / 5),
        ("dice", 4 / 7),
    ],
)
def test_metrics_follow_their_formulas(metric, expected):
    assert similarity(["fox fox hen", "fox owl"], "vsm", metric=metric)[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize(("name", "vectors"), [("vsm", W), ("svsm", (W > 0) @ W.T)])
def test_kullback_leibler_is_the_mean_divergence_with_back_off(name, vectors):
    epsilon = 0.1 / vectors.shape[1]
    beta = 1 - epsilon * (vectors == 0).sum(axis=1, keepdims=True)
    p = np.where(vectors > 0, beta * vectors / vectors.sum(axis=1, keepdims=True), epsilon)
    divergence = entropy(p[:, None], p[None], axis=2)
    scores = similarity(TEXTS, name, "tf*idf", "kullback-leibler")
    assert scores == pytest.approx(np.exp(-(divergence + divergence.T) / 2))


def test_svsm_links_texts_that_share_only_neighbours():
    texts = ["fox", "hen", "fox hen"]
    assert (similarity(texts)[0, 1], similarity(texts, "vsm")[0, 1]) == (0.5, 0)


def test_lsa_equals_scikit_learns_at_half_the_singular_values():
    values = np.linalg.svd(W, compute_uv=False)
    kept = int((values.cumsum() < values.sum() / 2).sum()) + 1
    assert_cosines("lsa", TruncatedSVD(kept, algorithm="arpack", random_state=0).fit_transform(W))


def test_a_large_lsa_is_randomised_and_capped(monkeypatch):
    monkeypatch.setattr(representations, "MAX_EXACT_SIZE", 5)
    monkeypatch.setattr(representations, "MAX_COMPONENTS", 15)
    assert_cosines("lsa", TruncatedSVD(15, algorithm="arpack", random_state=0).fit_transform(W))


def test_pca_equals_scikit_learns():
    assert_cosines("pca", PCA().fit_transform(W))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_ica_equals_projecting_on_scikit_learns_components():
    assert_cosines("ica", W @ FastICA(max_iter=20, random_state=0).fit_transform(W.T))


@pytest.mark.parametrize("bad", [{"method": "bm25"}, {"weight": "idf"}, {"metric": None}, {"language": "?"}])
def test_an_unknown_option_is_refused_by_name(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        similarity(TEXTS, **bad)


@pytest.mark.parametrize("texts", ["one text", ["fox", None]])
def test_anything_but_a_list_of_texts_is_refused(texts):
    with pytest.raises(InputError, match="string"):
        similarity(texts)


def test_a_method_that_cannot_fit_says_so_before_it_starts(monkeypatch):
    monkeypatch.setattr(machine, "memory_limit", lambda: 2 * 2**30)
    check_fits(Method(), 100_000)
    with pytest.raises(InputError, match=r"100,000 segments needs about .* GiB"):
        fit(["fox"] * 100_000, Method(metric="kullback-leibler"))
    with pytest.raises(InputError, match="full matrix"):
        similarity(["fox"] * 100_000)
