"""Count the labelings that a class really gives a small point set, and search for shattered sets.

A labeling is an integer with one bit for each point. Each comes from an explicit concept.
"""

from itertools import combinations, product

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from boundbench.compiled.jit import kernel

Integers = NDArray[np.int64]
GRID = 10**4  # points have whole coordinates up to this size, so that a witness is exact as text


def stump_answers(points: Integers) -> NDArray[np.bool_]:
    """One row for each stump x_j ≥ value."""
    return (points.T[:, None, :] >= points.T[:, :, None]).reshape(-1, len(points))


def halfspace_answers(points: Integers) -> NDArray[np.bool_]:
    """Pass a plane through each d points, and tilt it to put those on either side in every way.

    In general position that gives every labeling. Elsewhere it may miss some, but invents none.
    """
    size, features = points.shape
    lifted = np.column_stack([points / GRID, np.ones(size)])
    held = min(size, features)
    through = lifted[list(combinations(range(size), held))]
    sides = np.array(list(product((-1.0, 1.0), repeat=held))).T
    left, spread, right = np.linalg.svd(through)
    tilts = right[:, :held].mT @ (left.mT @ sides / np.maximum(spread, 1e-9)[:, :, None])
    tilts /= np.abs(tilts).sum(axis=1, keepdims=True)
    normals = right[:, -1, :, None]
    heights = np.abs(lifted @ normals)
    room = np.where(heights > 1e-10, heights, 1).min(axis=1, keepdims=True)
    answers = (lifted @ (normals + room / 2 * tilts)).mT.reshape(-1, size)
    return answers[np.abs(answers).min(axis=1) > 1e-14] > 0  # no sign is left to rounding


ANSWERS = {"halfspace": halfspace_answers, "stump": stump_answers}


def count_labelings(points: Integers, concept: str, combine: str = "single", k: int = 1) -> int:
    bits = 1 << np.arange(len(points))
    found = ANSWERS[concept](points) @ bits
    labelings = np.union1d(found, bits.sum() - found)
    needed = k if combine == "and" else k // 2 + 1
    return _count_votes(labelings, k, needed, len(points))


@kernel
def _count_votes(labelings: Integers, k: int, needed: int, size: int) -> int:
    """How many labelings say "at least `needed` of k", over every multiset of k labelings."""
    seen = np.zeros(1 << size, np.bool_)
    at_least = np.zeros((k, needed + 1), np.int64)  # [i, j]: points with j votes from the first i
    at_least[:, 0] = (1 << size) - 1
    chosen = np.zeros(k, np.int64)  # chosen[i + 1] is voter i; they never decrease
    depth = 1
    while depth > 0:
        for i in range(depth, k):
            chosen[i] = chosen[depth]
            for j in range(1, needed + 1):
                at_least[i, j] = at_least[i - 1, j] | at_least[i - 1, j - 1] & labelings[chosen[i]]
        for last in labelings[chosen[k - 1] :]:
            seen[at_least[k - 1, needed] | at_least[k - 1, needed - 1] & last] = True
        depth = k - 1
        while depth > 0 and chosen[depth] == len(labelings) - 1:
            depth -= 1
        chosen[depth] += 1
    return int(seen.sum())


def search(
    concept: str,
    combine: str,
    k: int,
    shape: tuple[int, int],
    trials: int,
    most: int,
    rng: Generator,
) -> tuple[int, Integers]:
    """The most labelings found on a set of this shape, and that set. `most` cannot be beaten.

    Starts from points on a sphere or in a cube, then moves one point at a time and keeps any move
    that loses nothing.
    """
    best = -1
    witness: Integers = np.zeros(shape, np.int64)
    for trial in range(trials):
        drawn = rng.uniform(-1, 1, shape)
        if trial % 2 == 0 and shape[1] > 1:
            drawn /= np.linalg.norm(drawn, axis=1, keepdims=True)
        points = np.rint(GRID * drawn).astype(np.int64)
        if trial > trials // 10:
            moved = np.arange(shape[0]) == rng.integers(shape[0])
            points = np.where(moved[:, None], points, witness)
        if (found := count_labelings(points, concept, combine, k)) >= best:
            best, witness = found, points
        if best >= most:
            break
    return best, witness
