"""Multinomial logistic regression that starts from given scores, which scikit-learn's can't."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from assertion.stats.arrays import Floats, Ints


def fit(features: "csr_array[np.float64]", labels: Ints, start: Floats, penalty: float) -> Floats:
    """The weights W that minimise the log loss of softmax(start + features @ W) + penalty * |W|² / 2.

    The penalty pulls the scores towards `start` rather than towards chance, so scant data changes little.
    """
    shape = features.shape[1], start.shape[1]
    truth = np.eye(shape[1])[labels]
    transposed = features.T.tocsr()

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = log_softmax(start + features @ flat.reshape(shape), axis=1)
        gradient = np.asarray(transposed @ (np.exp(logs) - truth)).ravel() + penalty * flat
        return float(penalty * np.square(flat).sum() / 2 - (logs * truth).sum()), gradient

    result = minimize(
        loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 100, "ftol": 1e-5, "maxcor": 5}
    )
    return result.x.reshape(shape)


def calibrate(odds: Floats, right: Ints) -> tuple[float, float]:
    """Platt scaling: the slope and intercept that turn a label's log-odds into the log-odds that it is right.

    They are pulled towards (1, 0), so that they stay finite where every label was right.
    """
    features = csr_array(np.column_stack([odds, np.ones_like(odds)]))
    weights = fit(features, right, np.column_stack([np.zeros_like(odds), odds]), penalty=4.0)
    slope, intercept = weights[:, 1] - weights[:, 0]
    return float(1 + slope), float(intercept)
