"""Ways to minimise g·s + s·(H + t·I)·s/2 + l1·‖w + s‖₁ over the step s.

H is Σ weight·x·xᵀ over the rows x. For a free intercept the rows are first `centred` on their
weighted mean, which eliminates the intercept from the model.
"""

from abc import ABC, abstractmethod
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import lapack

from boundbench.compiled.jit import kernel
from boundbench.problems.inputs import Indices, Matrix, Vector, is_sparse
from boundbench.problems.rows import add_row, as_rows, dot
from boundbench.reference.gram import column_gram
from boundbench.reference.lasso import cholesky, step_on_gram
from boundbench.reference.scales import column_squares

MOST_COLUMNS = 3000  # of a Hessian that is stored
_DAMPING = 1e-13  # of the diagonal: above the Gram matrix's rounding error
_RANK = 1e-13  # smaller singular values count as 0
_BLOCK = 1 << 18  # numbers made dense at a time
_PRODUCTS = 300  # in one solve by conjugate gradients
_SAMPLED_PRODUCTS = 30  # the same with a sampled Hessian; beyond them the whole one is cheaper
_STALE = 3  # products in the last solve, above which the Hessian is sampled anew
_STALE_DIAGONAL = 10  # the same for the diagonal, which otherwise is only rescaled


class Hessian(ABC):
    """None of the exact ways depends on the scales of the columns."""

    residual = 0.0  # how far the last step is from optimal, as the norm of a gradient
    complete = True  # whether that is likely to hold for columns that were left out, too

    def __init__(self, X: Matrix, centred: bool) -> None:
        self.X, self.centred = X, centred

    @abstractmethod
    def reweigh(self, weights: Vector) -> None: ...

    @abstractmethod
    def step(self, w: Vector, gradient: Vector, l1: float, t: float, tolerance: float) -> Vector:
        """An iterative way stops at a residual of `tolerance`."""

    def root(self, t: float) -> Matrix:
        """R with RᵀR = H + t·I, for the ways that store H."""
        raise TypeError(f"{type(self).__name__} stores no Hessian")

    def predictions(self, step: Vector) -> Vector:
        """X·step, for the last step."""
        return self.X @ step


class Gram(Hessian):
    """By Cholesky's factor. Fast, but blind where the rows' condition number passes 1e7."""

    def __init__(self, X: Matrix, centred: bool, columns: Indices | None = None) -> None:
        super().__init__(X, centred)
        self.columns = np.arange(X.shape[1]) if columns is None else columns

    def reweigh(self, weights: Vector, known: Matrix = ()) -> None:
        self.matrix = column_gram(self.X, weights, self.columns, self.centred, known)
        diagonal = self.matrix.diagonal()
        self.damping = _DAMPING * diagonal
        if (flat := diagonal <= 0).any():  # such a feature would get an unbounded step
            even = np.full(weights.size, weights.mean())
            usual = column_squares(self.X, even)[self.columns[flat]]
            self.damping[flat] = np.where(usual > 0, usual, 1.0)
        self._root: tuple[float, Matrix] | None = None

    def step(self, w: Vector, gradient: Vector, l1: float, t: float, tolerance: float) -> Vector:
        if l1:
            return step_on_gram(self._shifted(t), gradient, w, l1)
        return -self.solve(t, gradient)

    def solve(self, t: float, b: Vector) -> Vector:
        return lapack.dpotrs(self.root(t).T, b, lower=True)[0]

    def root(self, t: float) -> Matrix:
        if self._root is None or self._root[0] != t:
            try:
                self._root = t, cholesky(self._shifted(t))
            except np.linalg.LinAlgError:
                self._root = t, cholesky(self._shifted(t + 1e5 * self.damping))
        return self._root[1]

    def _shifted(self, t: float | Vector) -> Matrix:
        shifted = self.matrix.copy()
        shifted.flat[:: len(shifted) + 1] += t + self.damping
        return shifted


class Orthogonal(Hessian):
    """By a QR factor of the rows, which does not square their condition number."""

    def reweigh(self, weights: Vector) -> None:
        (rows, columns), roots = self.X.shape, np.sqrt(weights)[:, None]
        means = self.centred * (weights @ self.X) / weights.sum()
        self.factor: Matrix = np.zeros((0, columns))
        height = max(_BLOCK // columns, 2 * columns)
        for first in range(0, rows, height):
            block = self.X[first : first + height]
            block = (block.toarray() if is_sparse(block) else block) - means
            stacked = np.vstack([self.factor, block * roots[first : first + height]])
            self.factor = np.linalg.qr(stacked, "r")
        self._inverse: tuple[float, Matrix] | None = None

    def step(self, w: Vector, gradient: Vector, l1: float, t: float, tolerance: float) -> Vector:
        if self._inverse is None or self._inverse[0] != t:
            norms = np.linalg.norm(root := self.root(t), axis=0)
            self._inverse = t, np.linalg.pinv(root / norms, _RANK) / norms[:, None]
        return -self._inverse[1] @ (gradient @ self._inverse[1])

    def root(self, t: float) -> Matrix:
        return np.vstack([self.factor, np.sqrt(t) * np.eye(self.factor.shape[1])])


class Implicit(Hessian):
    """By conjugate gradients, which read the rows once for each product with H.

    The preconditioner is the Hessian of a sample of the rows if they are many and dense, and
    otherwise the diagonal.
    """

    def __init__(self, X: Matrix, centred: bool) -> None:
        super().__init__(X, centred)
        self.products = _PRODUCTS
        self._add_product = (
            partial(_add_product, as_rows(X)) if is_sparse(X) else partial(_add_dense_product, X)
        )
        self.sample: Gram | None = None

    def reweigh(self, weights: Vector) -> None:
        self.weights, self.total = weights, weights.sum()
        self.means = weights @ self.X / self.total if self.centred else np.zeros(self.X.shape[1])
        rows, columns = self.X.shape
        count = max(2 * columns, 8 * rows // columns)  # rows whose Gram matrix costs about a pass
        if is_sparse(self.X) or count > rows / 2 or columns > MOST_COLUMNS / 3:
            if self.products > _STALE_DIAGONAL:
                self.squares = column_squares(self.X, weights) / self.total
            squares = self.total * self.squares
            self.diagonal = np.maximum(squares - self.total * self.means**2, _DAMPING * squares)
        elif self.products > _STALE:
            # Rows taken in proportion to their weights give nearly the same Hessian.
            running = np.floor(np.cumsum(weights) * (count / self.total) + 0.5)
            self.sample = Gram(self.X, self.centred)
            self.sample.reweigh(np.diff(running, prepend=0) * (self.total / count))

    def step(self, w: Vector, gradient: Vector, l1: float, t: float, tolerance: float) -> Vector:
        step, residual, self.z = np.zeros_like(w), -gradient, np.zeros(self.weights.size)
        direction, last, z = step, 1.0, np.empty_like(self.z)
        for count in range(1, _PRODUCTS + 1):
            if self.sample and count > _SAMPLED_PRODUCTS:
                raise ArithmeticError("the sample does not resemble the rows")
            guess = (
                self.sample.solve(t, residual) if self.sample else residual / (self.diagonal + t)
            )
            if not (size := float(residual @ guess)) > 0:
                break
            direction, last = guess + size / last * direction, size
            product = t * direction
            self._add_product(self.weights, direction, self.means @ direction, z, product)
            length = size / (direction @ product)
            step += length * direction
            residual -= length * product
            self.z += length * z
            if np.linalg.norm(residual) <= tolerance:
                break
        self.residual, self.products = float(np.linalg.norm(residual)), count
        return step

    def predictions(self, step: Vector) -> Vector:
        return self.z


@kernel
def _add_product(
    rows: Any, weights: Vector, v: Vector, mean: float, z: Vector, product: Vector
) -> None:
    """Set z to X·v, and add H·v to `product`."""
    for row in range(weights.size):
        z[row] = dot(rows, row, v)
        add_row(rows, row, weights[row] * (z[row] - mean), product)


@kernel
def _add_dense_product(
    X: Matrix, weights: Vector, v: Vector, mean: float, z: Vector, product: Vector
) -> None:
    """The same, four rows at a time, which halves the traffic in `v` and `product`."""
    last = weights.size - 1
    for i in range(0, weights.size, 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a, b, c, d = X[i], X[j], X[k], X[m]
        p = q = r = s = 0.0
        for n in range(v.size):
            p, q, r, s = p + a[n] * v[n], q + b[n] * v[n], r + c[n] * v[n], s + d[n] * v[n]
        z[i], z[j], z[k], z[m] = p, q, r, s
        p, q = weights[i] * (p - mean), weights[j] * (q - mean) * (j > i)
        r, s = weights[k] * (r - mean) * (k > j), weights[m] * (s - mean) * (m > k)
        for n in range(v.size):
            product[n] += p * a[n] + q * b[n] + r * c[n] + s * d[n]
