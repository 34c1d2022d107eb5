import numpy as np

import boundbench as bb


def descend(problem, steps, scale=1.0):
    c, point, total = problem.constants, problem.start, 0
    for _ in range(steps):
        total = total + point
        point = problem.project(point - scale * c.D / (c.G * steps**0.5) * problem.gradient(point))
    return total / steps


@bb.solver(bound=lambda c, steps: c.D * c.G / steps)
def boastful(problem, steps, rng):
    return descend(problem, steps)


@bb.solver
def tunable(problem, steps, rng, scale=1.0):
    return descend(problem, steps, scale)


@bb.solver
def labelled(problem, steps, rng, label=""):
    return descend(problem, steps, 1 / len(label))


@bb.solver
def crashing(problem, steps, rng):
    raise ValueError("<script>alert(1)</script> #panic() $x_$ =1+1 λέξη é")


@bb.solver
def lost(problem, steps, rng):
    return problem.start * np.nan
