"""A stored run's vectors in two dimensions. This runs plugin code, so a child process does it."""

import numpy as np

from workbench.analysis.report.contents import Projection
from workbench.catalog.manifest import Manifest
from workbench.experiment import preparation
from workbench.experiment.cache import Cache
from workbench.experiment.features import Featurizer
from workbench.experiment.journal import Journal
from workbench.experiment.plan import Plan
from workbench.experiment.tokens import Tokens
from workbench.workspace import Workspace

_POINTS = 600


def projection(plan: Plan) -> Projection:
    """A sample of the first fold's test documents, on their two principal components."""
    workspace = Workspace.locate()
    manifest, cache = Manifest.load(workspace), Cache(workspace)
    keys, journal = preparation.local_keys(cache), Journal(plan.seed, lambda *_: None)
    data, split = preparation.reload_fold(plan, 0, manifest)
    with journal.active():
        tokens = Tokens(data, manifest.chain(plan.preprocessor.spec), cache, keys, journal)
        vectorizer = manifest.choose("vectorizer", plan.vectorizer.spec)
        features = Featurizer(tokens, cache, keys, journal).features(vectorizer, split).test
    shown = np.sort(np.random.default_rng(0).permutation(features.shape[0])[:_POINTS])
    classes, labels = data["target"].card.classes, data["target"].labels[split.test.rows[shown]]
    points, shares = principal_components(features[shown])
    return Projection(points.tolist(), [classes[label] for label in labels], shares.tolist())


def principal_components(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two coordinates a row, and each one's share of the variance.

    From the rows' inner products, so that sparse rows of any width stay sparse.
    """
    rows = rows.astype(np.float64)
    products = rows @ rows.T
    products = products.toarray() if hasattr(products, "toarray") else products
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances, directions = np.linalg.eigh(products)
    top = np.resize(np.arange(len(variances))[::-1], 2)
    variances = variances.clip(0)
    return directions[:, top] * np.sqrt(variances[top]), variances[top] / (variances.sum() or 1)
