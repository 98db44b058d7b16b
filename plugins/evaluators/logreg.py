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
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression

        # L-BFGS spends its time on its own history when there are many coefficients.
        method = "lbfgs" if isinstance(rows.features, np.ndarray) else "newton-cg"
        model = LogisticRegression(solver=method, warm_start=True, max_iter=1000)
        each = None if (weights == 1).all() else weights[rows.labels]

        def solve(C: float) -> Planes:
            model.C = C
            with warnings.catch_warnings(), config_context(assume_finite=True):
                # In float32 the line search gives up once it is within rounding of the optimum.
                warnings.filterwarnings("ignore", ".*[Ll]ine [Ss]earch")
                warnings.simplefilter("ignore", ConvergenceWarning)
                model.fit(rows.features, rows.labels, sample_weight=each)
            if model.n_iter_.max() >= model.max_iter:
                self.warn(f"did not converge at C={C:.3g}. Scale the features, or lower C.")
            return model.coef_.T.copy(), model.intercept_.copy()

        return solve
