from benchopt import BaseSolver
from benchopt.stopping_criterion import NoCriterion

from benchmarks.peers import numpy_descent, step_size


class Solver(BaseSolver):
    name = "NumPy GD"
    stopping_criterion = NoCriterion(strategy="iteration")

    def set_objective(self, X, y, loss):
        self.problem = X, y, loss

    def run(self, index):
        steps = 32 * 2**index
        self.w = numpy_descent(*self.problem, steps, step_size(self.problem[2], steps))

    def get_next(self, index):
        return index + 1

    def get_result(self):
        return {"w": self.w}
