"""The lecture in plain NumPy, sharing no code with the package."""

import numpy as np

LOSSES = {
    "hinge": (lambda z, y: np.maximum(0, 1 - y * z), lambda z, y: np.where(y * z < 1, -y, 0.0)),
    "squared_hinge": (
        lambda z, y: np.maximum(0, 1 - y * z) ** 2,
        lambda z, y: np.where(y * z < 1, 2 * (z - y), 0.0),
    ),
    "logistic": (
        lambda z, y: np.logaddexp(0, -y * z),
        lambda z, y: -y * np.exp(-np.logaddexp(0, y * z)),
    ),
    "squared": (lambda z, y: (z - y) ** 2 / 2, lambda z, y: z - y),
    "absolute": (lambda z, y: abs(z - y), lambda z, y: np.sign(z - y)),
}
PENALTIES = {
    "none": (lambda w: 0.0, lambda w: 0 * w),
    "l2": (np.linalg.norm, lambda w: w / np.linalg.norm(w) if w.any() else 0 * w),
    "squared_l2": (lambda w: w @ w / 2, lambda w: w),
    "l1": (lambda w: abs(w).sum(), np.sign),
}


def onto_simplex(w, radius):
    ranked = np.sort(w)[::-1]
    levels = (np.cumsum(ranked) - radius) / np.arange(1, w.size + 1)
    return np.maximum(w - levels[ranked > levels][-1], 0)


PROJECTIONS = {
    "ball": lambda w, radius: w / max(1, np.linalg.norm(w) / radius),
    "box": lambda w, radius: np.clip(w, -radius, radius),
    "l1_ball": lambda w, radius: (
        w if abs(w).sum() <= radius else np.sign(w) * onto_simplex(abs(w), radius)
    ),
    "simplex": onto_simplex,
}


def descend(X, y, batches, step, *, loss, radius, penalty="none", lam=0.0, domain="ball"):
    """Step t uses the rows batches[t]. Returns the iterates, the losses paid and the gradients."""
    (value, slope), (size, pull) = LOSSES[loss], PENALTIES[penalty]
    w = PROJECTIONS[domain](np.zeros(X.shape[1]), radius)
    points, paid, gradients = [w], [], []
    for t, rows in enumerate(batches, start=1):
        z = X[rows] @ w
        paid.append(value(z, y[rows]).mean() + lam * size(w))
        gradients.append(slope(z, y[rows]) @ X[rows] / z.size + lam * pull(w))
        w = PROJECTIONS[domain](w - step(t, gradients) * gradients[-1], radius)
        points.append(w)
    return np.array(points), np.array(paid), np.array(gradients)


def batches(oracle, rows, steps, seed):
    if oracle == "full":
        return [slice(None)] * steps
    if oracle == "stream":
        return (np.arange(steps) % rows)[:, None]
    return np.random.default_rng(seed).integers(rows, size=(steps, 1))


def sample(loss, rows=70, features=6, seed=0, density=0.6):
    """Continuous random data with some zeros, so that it is worth storing sparsely too."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features)) * (rng.random((rows, features)) < density)
    y = X @ rng.normal(size=features) + rng.normal(size=rows)
    if loss not in ("squared", "absolute"):
        y = np.sign(y)
        y[:2] = -1, 1
    return X, y
