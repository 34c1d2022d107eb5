import cvxpy as cp
from benchopt import BaseSolver

from benchmarks.peers import LAM, RADIUS


class Solver(BaseSolver):
    name = "CVXPY"
    sampling_strategy = "run_once"

    def set_objective(self, X, y, loss):
        self.problem = X, y, loss

    def run(self, _):
        X, y, loss = self.problem
        w = cp.Variable(X.shape[1])
        margins = (X * y[:, None]) @ w
        if loss == "squared":
            total = cp.sum_squares(1 - margins) / 2
        else:
            total = cp.sum(cp.pos(1 - margins) if loss == "hinge" else cp.logistic(-margins))
        value = total / len(y) + LAM * cp.sum_squares(w) / 2
        cp.Problem(cp.Minimize(value), [cp.norm(w) <= RADIUS]).solve("CLARABEL")
        self.w = w.value

    def get_result(self):
        return {"w": self.w}
