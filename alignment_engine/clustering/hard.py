"""Clusterings that put each segment in exactly one cluster, from a matrix of scores."""

import warnings

import numpy as np
import scipy

from alignment_engine.arrays import Floats, Integers


def agglomerate(scores: Floats, k: int, linkage: str) -> Integers:
    """Merge the closest clusters, by single, complete or average link on 1 - score, until k are left."""
    n = len(scores)
    distances = np.maximum(1 - scipy.spatial.distance.squareform(scores, checks=False), 0)
    merges = scipy.cluster.hierarchy.linkage(distances, linkage)
    # Short texts tie often, and a cut by height would then give fewer than k clusters.
    merges[:, 2] = np.arange(1, n)
    return scipy.cluster.hierarchy.fcluster(merges, n - k + 0.5, "distance").astype(np.intp) - 1


def spectral(scores: Floats, k: int, sigma: float, seed: int) -> Integers:
    """Ng, Jordan and Weiss's algorithm, with a Gaussian affinity between the rows of `scores`.

    scikit-learn's SpectralClustering does not scale the embedded rows to unit length, so it is not used.
    """
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.metrics.pairwise import euclidean_distances
    from sklearn.preprocessing import normalize

    n = len(scores)
    # Kept as logarithms until normalised: with long rows, every affinity of a segment can underflow.
    affinity = euclidean_distances(scores, squared=True)
    affinity /= -2 * sigma**2
    np.fill_diagonal(affinity, -np.inf)
    half_degree = np.array([scipy.special.logsumexp(row) for row in affinity]) / 2
    affinity -= half_degree
    affinity -= half_degree[:, None]
    np.exp(affinity, out=affinity)
    affinity[affinity < 1e-100] = 0  # subnormal numbers slow the solver many times over
    # The solvers for a few eigenvectors can return too few when many eigenvalues tie at 1.
    _, vectors = scipy.linalg.eigh(affinity, overwrite_a=True, driver="evd")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the caller reports empty clusters
        labels = KMeans(k, n_init=10, random_state=seed).fit_predict(normalize(vectors[:, n - k :]))
    return np.asarray(labels, dtype=np.intp)
