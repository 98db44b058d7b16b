"""A linear support vector machine."""

import warnings

import numpy as np
from numpy.typing import NDArray

from workbench.api import Rows, option

from .linear import Linear, Planes, Solver

_WIDEST_HESSIAN = 2048


class Svm(Linear):
    """A linear support vector machine, with its regularisation chosen on training rows.

    LIBLINEAR's model: for each class against the rest, and with a constant 1 appended to x, it
    minimises |w|^2 / 2 + C * sum max(0, 1 - y w.x)^2. Probabilities are a softmax of the margins,
    at the temperature that fits held-out training rows best.
    """

    name = "svm"
    citation = "Fan, Chang, Hsieh, Wang and Lin (2008), LIBLINEAR"
    first_guess = 0.5

    calibrate: bool = option(True, "With C given, still hold rows out to calibrate probabilities.")

    def calibrates_alone(self) -> bool:
        return self.calibrate

    def solver(self, rows: Rows, weights: NDArray[np.float32], spread: float) -> Solver:
        count, width = rows.features.shape
        # LIBLINEAR treats every matrix as sparse, and cannot start from its last solution.
        if isinstance(rows.features, np.ndarray) and width <= min(count, _WIDEST_HESSIAN):
            return _Newton(rows, weights)

        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        def solve(C: float) -> Planes:
            # The dual solver's passes grow with C |x|^2; the primal one's hardly do.
            dual = C * spread <= (50 if width > count else 5)
            model = LinearSVC(C=C, dual=dual, tol=0.03 if dual else 1e-4)
            model.random_state = self.seed % 2**32
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)
                model.fit(rows.features, rows.labels, sample_weight=weights[rows.labels])
            if model.n_iter_ >= model.max_iter:
                self.warn(f"did not converge at C={C:.3g}. Normalise the features, or lower C.")
            return model.coef_.T.astype(np.float32, order="C"), model.intercept_

        return solve


class _Newton:
    """The finite Newton method (Keerthi and DeCoste 2005), for dense rows."""

    def __init__(self, rows: Rows, weights: NDArray[np.float32]) -> None:
        # With rows and targets scaled by the roots of their weights, the loss is unweighted.
        self.roots = np.sqrt(weights[rows.labels])
        self.x = np.column_stack([rows.features, np.ones_like(self.roots)])
        self.x *= self.roots[:, None]
        self.labels = rows.labels
        self.classes = [1] if len(weights) == 2 else range(len(weights))
        self.planes = np.zeros((len(self.classes), self.x.shape[1]))

    def __call__(self, C: float) -> Planes:
        for plane, label in zip(self.planes, self.classes, strict=True):
            self._descend(plane, np.where(self.labels == label, self.roots, -self.roots), C)
        return self.planes[:, :-1].T.astype(np.float32, order="C"), self.planes[:, -1].copy()

    def _descend(self, w: NDArray[np.float64], targets: NDArray[np.float32], C: float) -> None:
        def objective(w: NDArray[np.float64], errors: NDArray[np.float64]) -> float:
            return w @ w / 2 + C * np.square(errors[errors * targets < 0]).sum()

        errors = (self.x @ w.astype(np.float32) - targets).astype(np.float64)
        for _ in range(100):
            inside = errors * targets < 0
            x = self.x[inside]
            gradient = w + 2 * C * (errors[inside].astype(np.float32) @ x)
            hessian = 2 * C * (x.T @ x).astype(np.float64)
            # The excess keeps it positive definite, despite float32 sums over collinear columns.
            np.fill_diagonal(hessian, 1 + (1 + 1e-5) * hessian.diagonal())
            step = -np.linalg.solve(hessian, gradient)
            change = self.x @ step.astype(np.float32)
            before, gain, size = objective(w, errors), -gradient @ step, 1.0
            while objective(w + size * step, errors + size * change) > before - size * gain / 4:
                size /= 2
                if size < 1e-6:
                    return
            w += size * step
            errors += size * change
            if gain < 1e-3 * before:  # convergence is quadratic, so far less than this is left
                return
