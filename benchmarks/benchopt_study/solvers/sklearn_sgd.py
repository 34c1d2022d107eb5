from benchopt import BaseSolver
from benchopt.stopping_criterion import NoCriterion

from benchmarks.peers import averaged_sgd, sgd_horizons, step_size


class Solver(BaseSolver):
    name = "scikit-learn SGD"
    parameters = {"repeat": list(range(20))}  # noqa: RUF012
    stopping_criterion = NoCriterion(strategy="iteration")

    def set_objective(self, X, y, loss):
        self.problem = X, y, loss

    def run(self, index):
        _, y, loss = self.problem
        steps = sgd_horizons(len(y))[index]
        self.w = averaged_sgd(*self.problem, steps, step_size(loss, steps), self.repeat)

    def get_next(self, index):
        return index + 1

    def get_result(self):
        return {"w": self.w}
