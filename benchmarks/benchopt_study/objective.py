"""The whole-study benchmark as a benchopt user would write it."""

import numpy as np
from benchopt import BaseObjective

from benchmarks.peers import LAM, RADIUS


class Objective(BaseObjective):
    name = "linear model"
    parameters = {"loss": ["hinge", "squared", "logistic"]}  # noqa: RUF012

    def set_data(self, X, y):
        self.X, self.y = X, y

    def evaluate_result(self, w):
        w = w / max(1, np.linalg.norm(w) / RADIUS)
        z, y = self.X @ w, self.y
        if self.loss == "squared":
            losses = (z - y) ** 2 / 2
        else:
            losses = np.maximum(0, 1 - y * z) if self.loss == "hinge" else np.logaddexp(0, -y * z)
        return {"value": losses.mean() + LAM * w @ w / 2}

    def get_one_result(self):
        return {"w": np.zeros(self.X.shape[1])}

    def get_objective(self):
        return {"X": self.X, "y": self.y, "loss": self.loss}
