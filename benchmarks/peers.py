"""What users run today, set to minimise the same objective as boundbench does."""

import numpy as np

LAM, RADIUS = 1e-4, 10  # of the penalty lam/2·‖w‖², and of the ball
LOSSES = {"hinge": "hinge", "squared": "squared_error", "logistic": "log_loss"}


def step_size(loss, steps):
    """D/(G√T) for one unit row at a time."""
    G = (RADIUS + 1 if loss == "squared" else 1) + LAM * RADIUS
    return 2 * RADIUS / (G * steps**0.5)


def sgd_horizons(rows):
    """Eight horizons up to a million steps, in whole passes, as scikit-learn needs."""
    return [rows * max(10**6 // rows >> 7 - k, k + 1) for k in range(8)]


def averaged_sgd(X, y, loss, steps, size, seed=0):
    """scikit-learn gets our constant step, which is also its cheapest schedule."""
    from sklearn.linear_model import SGDClassifier

    model = SGDClassifier(
        LOSSES[loss],
        alpha=LAM,
        average=True,
        fit_intercept=False,
        learning_rate="constant",
        eta0=size,
        max_iter=steps // len(y),
        tol=None,
        random_state=seed,
    )
    return model.fit(X, y).coef_[0]


def numpy_descent(X, y, loss, steps, size):
    w, total = np.zeros((2, X.shape[1]))
    for _ in range(steps):
        total += w
        z = X @ w
        if loss == "squared":
            slopes = z - y
        else:
            slopes = -y * (y * z < 1) if loss == "hinge" else -y / (1 + np.exp(y * z))
        w -= size * (slopes @ X / len(y) + LAM * w)
        w /= max(1, np.linalg.norm(w) / RADIUS)
    return total / steps
