from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from workbench.api import Training, WordFeatures
from workbench_plugins.evaluators import Knn, Wmd
from workbench_plugins.evaluators.wmd import _lower_bound, _transport


def least_cost(costs, supply, demand):
    n, m = costs.shape
    sums = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    return linprog(costs.ravel(), A_eq=sums, b_eq=np.concatenate([supply, demand])).fun


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
def test_knn_votes_as_scikit_learn_does(problem, form, distance):
    train, test, _ = problem(3, sparse=False)
    rng = np.random.default_rng(0)
    x, test = (form(rows + rng.random(rows.shape, np.float32)) for rows in (train.features, test))
    knn = Knn(k=7, distance=distance)
    knn.fit(replace(train, features=x))
    oracle = KNeighborsClassifier(7, weights="distance", metric=distance).fit(x, train.labels)

    apart = np.abs(knn.predict_proba(test) - oracle.predict_proba(test)).max(axis=1)
    assert (apart < 0.01).mean() > 0.995


def test_knn_takes_many_neighbours_where_labels_are_noisy(problem, run):
    Knn().fit(problem(rows=1500, signal=0.2)[0])

    assert run.recorded["knn.k"] >= 15


@given(st.integers(1, 12), st.integers(1, 12), st.booleans(), st.integers(0, 10**6))
def test_transport_solves_the_linear_programme(n, m, ties, seed):
    rng = np.random.default_rng(seed)
    costs = (rng.integers(0, 3, (n, m)) if ties else rng.random((n, m))).astype(np.float32)
    supply, demand = (counts / counts.sum() for counts in (rng.integers(1, 4, k) for k in (n, m)))
    expected = least_cost(costs, supply, demand)

    assert _transport()(supply, demand, costs) == pytest.approx(expected, abs=1e-6)
    assert _lower_bound(supply, demand, costs) <= expected + 1e-6


def test_pruning_leaves_the_true_neighbours():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(40, 5)).astype(np.float32)
    counts = rng.poisson(0.2, (34, 40)).astype(np.float32)
    counts[:, 0] += counts.sum(axis=1) == 0
    docs = WordFeatures(csr_array(counts), vectors)
    rows, distances = Wmd().nearest(docs[:30], docs[30:], 3)

    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    shares = [(unit[row > 0], row[row > 0] / row.sum()) for row in counts.astype(float)]
    expected = np.array(
        [[least_cost(cdist(a, b), p, q) for a, p in shares[:30]] for b, q in shares[30:]]
    )
    np.testing.assert_array_equal(rows, expected.argsort(axis=1)[:, :3])
    np.testing.assert_allclose(distances, np.sort(expected, axis=1)[:, :3], atol=1e-5)


def test_wmd_matches_documents_that_share_no_word():
    # Words 0 to 2 are alike, as are 3 and 4. The last document of each side is empty.
    vectors = np.array([[1, 0], [1, 0.1], [1, 0.2], [0, 1], [0.1, 1]], np.float32)
    words = np.eye(6, 5, dtype=np.float32)
    known, queries = (
        WordFeatures(csr_array(words[at]), vectors) for at in ([0, 1, 3, 5], [2, 4, 5])
    )
    wmd = Wmd()
    wmd.fit(Training(known, np.array([1, 1, 0, 1], np.int32), 2, np.full(4, -1, np.int8)))

    assert wmd.predict_proba(queries).argmax(axis=1).tolist() == [1, 0, 1]


def test_long_documents_keep_their_most_frequent_words():
    docs = WordFeatures(csr_array(np.array([[3, 1, 0], [3, 0, 1]], np.float32)), np.eye(3))
    whole, cut = (Wmd(max_words=most).nearest(docs[:1], docs[1:], 1)[1] for most in (2, 1))

    assert (whole.item(), cut.item()) == pytest.approx((np.sqrt(2) / 4, 0))
