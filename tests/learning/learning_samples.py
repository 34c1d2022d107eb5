"""Samples, and slow plain versions of what is tested."""

import numpy as np
from hypothesis import strategies as st

XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([-1, 1, 1, -1])


@st.composite
def samples(draw, most_rows=120):
    """Continuous or heavily tied features, with zeros, and both labels."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(2, most_rows)), draw(st.integers(1, 4))
    X = rng.normal(size=shape) * draw(st.sampled_from([0.5, 3, 1000])) + draw(st.integers(-2, 2))
    X = X.round() * (rng.random(shape) < draw(st.sampled_from([0.2, 0.9, 1])))
    y = rng.choice([-1.0, 1.0], shape[0])
    y[:2] = -1, 1
    return X, y


def majority_sample(rows, features=10, voters=3, seed=0):
    X = np.random.default_rng(seed).uniform(-1, 1, (rows, features))
    return X, np.sign(np.sign(X[:, :voters]).sum(axis=1))


def all_stumps(X):
    """The answers of every stump, constants and both signs included: one row each."""
    answers = [np.where(column >= value, 1.0, -1.0) for column in X.T for value in set(column)]
    return np.vstack([answers, np.negative(answers)])
