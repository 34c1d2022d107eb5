"""The decision stump of least weighted error, found exactly.

A stump's correlation Σ wᵢyᵢh(xᵢ) is the total of the signed weights less twice their sum below the
threshold. Each block of a sorted feature keeps the weight of either class, which gives that sum at
the block's ends and bounds it inside, so only blocks that could hold the best stump are scanned.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundbench.compiled import inline, kernel, prefetch
from boundbench.learning.columns import Indices, sort_columns
from boundbench.learning.interface import Flags
from boundbench.problems.inputs import Matrix, Vector, is_sparse

TIE = 1e-12  # stumps this close count as equal, so that rounding never decides: the first wins


class Stump(NamedTuple):
    """`sign` above the threshold and −`sign` elsewhere. A constant has the threshold −∞."""

    feature: int
    threshold: float
    sign: int

    def __call__(self, X: Matrix) -> NDArray[Any]:
        return np.where(feature_values(X, self.feature) > self.threshold, self.sign, -self.sign)


def feature_values(X: Matrix, feature: int) -> Vector:
    return X[:, [feature]].toarray().ravel() if is_sparse(X) else X[:, feature]


def stump_vote(stumps: dict[Stump, float], X: Matrix) -> Vector:
    """Σ weight · stump(x), as one step function for each feature."""
    steps: dict[int, list[tuple[float, float]]] = {}
    for stump, weight in sorted(stumps.items()):
        steps.setdefault(stump.feature, []).append((stump.threshold, stump.sign * weight))
    X = X.tocsc() if is_sparse(X) else X
    vote = np.zeros(X.shape[0])
    for feature, pairs in steps.items():
        thresholds, weights = np.transpose(pairs)
        passed = np.concatenate([[0], np.cumsum(weights)])
        vote += (2 * passed - passed[-1])[np.searchsorted(thresholds, feature_values(X, feature))]
    return vote


class StumpLearner:
    def __init__(self, X: Matrix, y: Vector) -> None:
        columns = sort_columns(X)
        blocks = len(columns.first_entry) - 1
        self._features = columns.features
        self._wrong = np.zeros(len(y), np.bool_)
        # Plain arguments reach a kernel several times faster than a NamedTuple of arrays.
        self._arrays = (
            *columns[1:],
            y > 0,
            self._wrong,
            np.empty(len(y) + 1, np.uint32),
            np.zeros((2, blocks)),
            np.empty((2, blocks)),
        )

    def fit(self, weights: Vector, scaled: tuple[float, float] | None) -> tuple[Stump, Flags]:
        column, threshold, sign = _fit(weights, *(scaled or (0.0, 0.0)), *self._arrays)
        feature = self._features.item(column) if column >= 0 else 0
        return Stump(feature, threshold, sign), self._wrong


@kernel
def _fit(
    weights: Vector,
    if_right: float,
    if_wrong: float,
    first_block: Indices,
    zero_block: Indices,
    first_entry: Indices,
    rows: Indices,
    values: Vector,
    row_start: Indices,
    row_blocks: Indices,
    positive: Flags,
    wrong: Flags,
    picked: Indices,
    sums: Vector,
    scratch: Vector,
) -> tuple[int, float, int]:
    totals = (
        _update(
            sums[0],
            False,
            weights,
            if_right,
            if_wrong,
            positive,
            wrong,
            picked,
            row_start,
            row_blocks,
        ),
        _update(
            sums[1],
            True,
            weights,
            if_right,
            if_wrong,
            positive,
            wrong,
            picked,
            row_start,
            row_blocks,
        ),
    )
    balance = totals[1] - totals[0]
    before, reach = scratch[0], scratch[1]
    floor = _bound_blocks(sums[0], sums[1], totals, first_block, zero_block, before, reach)

    best = max(abs(balance), floor - 3 * TIE)
    column, block, split, sign = -1, 0, 0, 1 if balance > TIE else -1
    for c in range(len(zero_block)):
        for b in range(first_block[c], first_block[c + 1]):
            if reach[b] <= best + TIE:
                continue
            at, end, correlation = np.int64(first_entry[b]), np.int64(first_entry[b + 1]), before[b]
            if at < end and values[at] < values[end - 1]:
                for k in range(at, end - 1):
                    correlation -= (4.0 * positive[rows[k]] - 2.0) * weights[rows[k]]
                    if abs(correlation) > best + TIE and values[k] < values[k + 1]:
                        best, sign = abs(correlation), 1 if correlation > 0 else -1
                        column, block, split = c, np.int64(b), k + 1
            if b + 1 < first_block[c + 1] and abs(before[b + 1]) > best + TIE:
                best, sign = abs(before[b + 1]), 1 if before[b + 1] > 0 else -1
                column, block, split = c, np.int64(b), end

    threshold, start, stop, listed_above = -np.inf, 0, 0, False
    if column >= 0:
        zeros = zero_block[column]
        low = 0.0 if block == zeros else values[split - 1]
        high = 0.0 if block + 1 == zeros and split == first_entry[block + 1] else values[split]
        middle = (low + high) / 2
        threshold = middle if middle < high else low  # adjacent floats have nothing between them
        start, stop = first_entry[first_block[column]], first_entry[first_block[column + 1]]
        listed_above = low >= 0 if zeros >= 0 else stop - split < split - start
        start, stop = (split, stop) if listed_above else (start, split)
    # Answer every row as if it lay on one side, then mend the rows listed on the other.
    answer = (sign > 0) != listed_above
    for i in range(len(wrong)):
        wrong[i] = positive[i] != answer
    for i in rows[start:stop]:
        wrong[i] ^= True
    return column, threshold, sign


@inline
def _update(
    sums: Vector,
    label: bool,
    weights: Vector,
    if_right: float,
    if_wrong: float,
    positive: Flags,
    wrong: Flags,
    picked: Indices,
    row_start: Indices,
    row_blocks: Indices,
) -> float:
    """Bring one class's block sums up to date, and return its whole weight.

    Its right and wrong rows were each scaled by one factor. So scale the sums by the factor of the
    larger group, and correct for the rows of the smaller. Factors of 0 ask for a fresh count.
    """
    members, mistakes, total = 0, 0, 0.0
    for i in range(len(weights)):
        member = positive[i] == label
        members += member
        mistakes += member & wrong[i]
        total += weights[i] * member
    smaller = 2 * mistakes < members
    scale, other = (if_right, if_wrong) if smaller else (if_wrong, if_right)
    fresh = scale == 0
    correction = 1.0 if fresh else 1 - scale / other
    for b in range(len(sums)):
        sums[b] *= scale
    count = np.uint64(0)
    for i in range(len(weights)):
        picked[count] = i
        count += np.uint64((positive[i] == label) & (fresh | (wrong[i] == smaller)))
    for at in range(count):
        prefetch(row_blocks, row_start[picked[min(at + 8, count - 1)]])
        i = picked[at]
        change = correction * weights[i]
        for k in range(row_start[i], row_start[i + 1]):
            sums[row_blocks[k]] += change
    return total


@inline
def _bound_blocks(
    minus: Vector,
    plus: Vector,
    totals: tuple[float, float],
    first_block: Indices,
    zero_block: Indices,
    before: Vector,
    reach: Vector,
) -> float:
    """Fill in the correlation before each block and the most inside it; return the best seen."""
    for c in range(len(zero_block)):
        start, stop, zeros = first_block[c], first_block[c + 1], zero_block[c]
        if zeros >= 0:
            rest_minus, rest_plus = totals
            minus[zeros] = plus[zeros] = 0.0
            for b in range(start, stop):
                rest_minus -= minus[b]
                rest_plus -= plus[b]
            minus[zeros], plus[zeros] = rest_minus, rest_plus
        correlation = totals[1] - totals[0]
        for b in range(start, stop):
            before[b] = correlation
            correlation += 2 * (minus[b] - plus[b])
    floor = 0.0
    for b in range(len(before)):
        reach[b] = max(before[b] + 2 * minus[b], 2 * plus[b] - before[b])
        floor = max(floor, abs(before[b]))
    return floor
