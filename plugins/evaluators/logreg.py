"""Logistic regression."""

import warnings

import numpy as np
from numpy.typing import NDArray

from workbench.api import Rows

from .linear import Linear, Planes, Solver


class Logreg(Linear):
    """Logistic regression, with its regularisation chosen on training rows.

    scikit-learn's multinomial model, which minimises |W|^2 / 2 + C * (summed cross-entropy).
    """

    name = "logreg"
    citation = "Cox (1958), The Regression Analysis of Binary Sequences"
    first_guess = 5.0

    def solver(self, rows: Rows, weights: NDArray[np.float32], spread: float) -> Solver:
        from sklearn.linear_model import LogisticRegression

        model = LogisticRegression(solver="newton-cg", warm_start=True)

        def solve(C: float) -> Planes:
            model.C = C
            with warnings.catch_warnings():
                # In float32 the line search gives up once it is within rounding of the optimum.
                warnings.filterwarnings("ignore", ".*[Ll]ine [Ss]earch")
                model.fit(rows.features, rows.labels, sample_weight=weights[rows.labels])
            return model.coef_.T.copy(), model.intercept_.copy()

        return solve
