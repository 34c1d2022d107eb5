"""Instances on which the D·G/√T bounds are attained, so that a wrong solver cannot pass.

Each is an ordinary linear problem on the interval [−½, ½], started at ½, with D = G = 1. It
therefore runs through the same compiled code as real data.
"""

import numpy as np

from boundbench.problems.domains import Ball
from boundbench.problems.losses import Absolute
from boundbench.problems.mean_loss import MeanLoss
from boundbench.problems.penalties import NoPenalty
from boundbench.problems.problem import Oracle, Problem

KINK = -0.5 + 1e-9


def tight_instance(oracle: Oracle = "full") -> Problem:
    """The worst case for solvers of this oracle.

    Full gradients: |w − KINK|. A run walks down for √T steps, then bounces off the wall.
    Online: the same slopes come from an adversary who sees the point, then pushes it the other way.
    Sampled: slope +1 with probability 0.55, else −1: a drift of 0.1 hidden in noise.
    """
    if oracle == "sample":
        noise = np.array([0.55, 0.45])
        objective = MeanLoss(np.ones((2, 1)), np.array([-1.0, 1.0]), Absolute(), noise)
    else:
        objective = MeanLoss(np.ones((1, 1)), np.array([KINK]), Absolute())
    return Problem(objective, NoPenalty(), Ball(0.5), start=np.array([0.5]))
