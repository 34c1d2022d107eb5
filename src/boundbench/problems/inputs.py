"""Turn what users hold (arrays, sparse matrices, frames, labels) into what kernels take."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundbench import errors
from boundbench.errors import InputError, choose

type Vector = NDArray[np.floating]
type Indices = NDArray[np.intp]
# Dense or sparse; SciPy's have no common type. After `as_matrix` it is a C-ordered float64 array,
# or a canonical float64 CSR array.
type Matrix = Any
Order = Literal["given", "shuffled", "sorted", "drifting"]
Intercept = bool | Literal["penalised"]  # True: neither penalised nor constrained
ClassWeight = Literal["balanced"] | Mapping[Any, float]

LARGEST_VALUE = 1e60  # so that the fourth powers in G² and in Gram matrices stay finite


def is_sparse(X: Matrix) -> bool:
    return hasattr(X, "tocsr")


def as_matrix(X: Matrix) -> Matrix:
    """Check X, and copy it only if it is not in the kernels' form already."""
    return check_entries(convert_matrix(X))


def convert_matrix(X: Matrix) -> Matrix:
    """X in the kernels' form, its entries not yet checked. Only its values may be shared."""
    if not is_sparse(X):
        X = _numbers("X", X)
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"X needs rows of at least one feature each, but its shape is {X.shape}")
    return _canonical(X) if is_sparse(X) else X.view()


def _canonical(X: Matrix) -> Matrix:
    """Kernels do not check indices, so they get a checked copy that nobody else can change."""
    from scipy.sparse import csr_array

    try:
        if X.format != "csr":  # SciPy's own conversion trusts the indices too
            X = X.copy()
            if X.format in ("csc", "bsr"):
                X.check_format(full_check=True)
            X = X.tocsr()
        narrow = X.indices.dtype == X.indptr.dtype == np.int32
        columns, starts = (
            np.asarray(part).astype(np.int32 if narrow else np.int64, casting="same_kind")
            for part in (X.indices, X.indptr)
        )
        X = csr_array((_numbers("X", X.data), columns, starts), shape=X.shape)
        columns, starts = X.indices, X.indptr
        if (starts[1:] < starts[:-1]).any():
            raise ValueError("indptr must not fall")
        if columns.view(f"u{columns.itemsize}").max(initial=0) >= X.shape[1]:
            raise ValueError(f"indices must lie between 0 and {X.shape[1] - 1}")
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"X is not a valid sparse matrix ({error}); build it again") from None
    in_order = np.ones(columns.size + 1, dtype=bool)
    np.greater(columns[1:], columns[:-1], out=in_order[1:-1])
    in_order[starts] = True
    if in_order.all():
        X.has_canonical_format = True
    else:
        X = X.copy()
        X.sum_duplicates()
    return X


def check_entries(X: Matrix) -> Matrix:
    if (bad := _first_unusable(X.data if is_sparse(X) else X.reshape(-1))) is not None:
        if is_sparse(X):
            row, column = int(np.searchsorted(X.indptr, bad, "right")) - 1, X.indices[bad]
        else:
            row, column = divmod(bad, X.shape[1])
        raise InputError(_unusable(f"X[{row}, {column}]", X[row, column]))
    return X


def as_vector(name: str, values: ArrayLike, length: int) -> Vector:
    vector = _one_per_row(name, _numbers(name, values), length)
    if (bad := _first_unusable(vector)) is not None:
        raise InputError(_unusable(f"{name}[{bad}]", vector[bad]))
    return vector


def as_shares(weights: ArrayLike, rows: int) -> Vector:
    """Row weights, scaled to sum to 1."""
    vector = as_vector("weights", weights, rows)
    if vector.min() < 0 or not vector.any():
        raise InputError("weights must be 0 or more, and not all 0")
    return vector / vector.sum()


def as_signs(y: ArrayLike, rows: int, positive: object = None) -> tuple[Vector, list[Any]]:
    """Map labels to −1 and +1. Also return the labels in order, the positive one last."""
    refuse_masked("y", y)
    try:
        y = np.asarray(y)
    except ValueError:
        raise InputError("y must have one label for each row, not lists of them") from None
    y = _one_per_row("y", y, rows)
    if y.dtype.kind in "biuf":
        low, high = y.min().item(), y.max().item()
        if not -LARGEST_VALUE <= low <= high <= LARGEST_VALUE:
            as_vector("y", y, rows)
        two = np.count_nonzero(y == low) + np.count_nonzero(y == high) == rows
        labels = [low, high] if two and low < high else np.unique(y).tolist()
    else:
        labels = _sorted_labels(y)
    listing = ", ".join(map(repr, labels[:10])) + (", …" if len(labels) > 10 else "")
    if len(labels) < 2:
        raise InputError(f"every row has the label {listing}; classification needs two classes")
    if positive is None and len(labels) > 2:
        raise InputError(
            f"there are {len(labels)} labels ({listing}); set `positive:` to the one that is "
            "to be told from the rest, or use a regression loss"
        )
    if positive is not None:
        if not (named := _named(positive, labels)):
            raise InputError(f"`positive:` is {positive!r}, but the labels are {listing}")
        labels.append(labels.pop(labels.index(named[0])))
    return (2 * (y == labels[-1]).view(np.int8) - 1).astype(np.float64), labels


def uneven(signs: Vector) -> bool:
    """Whether one class has under a fifth of the rows, so that the plain error hides it."""
    return bool(abs(signs.mean()) > 0.6)


def class_factors(y: ArrayLike, classes: ArrayLike, shares: Vector | None, given: object) -> Vector:
    """Each row's factor under `class_weight`: a weight for some labels of y, or "balanced".

    That gives an equal share to each of the rows' `classes`, which may merge labels.
    """
    if isinstance(given, str) and given == "balanced":
        index = np.unique(classes, return_inverse=True)[1]
        totals = np.bincount(index, shares)
        return 1 / np.where(totals > 0, totals, 1)[index]
    if not isinstance(given, Mapping):
        raise InputError(f"class_weight is `balanced` or a weight for each label, not {given!r}")
    y = np.asarray(y).reshape(-1)
    labels, factors = _sorted_labels(y), np.ones(y.size)
    for label, weight in given.items():
        if not (named := _named(label, labels)):
            listing = ", ".join(map(repr, labels[:10]))
            raise InputError(f"class_weight names {label!r}, but the labels are {listing}")
        factor = 0.0 if weight == 0 else errors.positive(f"class_weight of {label!r}", weight)
        factors[y == named[0]] = factor
    return factors


def with_intercept(X: Matrix, value: float = 1.0) -> Matrix:
    ones = np.full((X.shape[0], 1), float(value))
    if not is_sparse(X):
        return np.hstack([X, ones])
    from scipy.sparse import csr_array, hstack

    return hstack([X, csr_array(ones)], format="csr")


def arrange(y: Vector, order: Order, rng: np.random.Generator) -> Indices:
    """Shuffled; sorted by label; or drifting, where low labels give way to high ones gradually."""
    choose("order", order, dict.fromkeys(get_args(Order)))
    if order == "shuffled":
        return rng.permutation(y.size)
    by_label = np.argsort(y, kind="stable")
    if order == "sorted":
        return by_label
    return by_label[np.argsort(np.linspace(0, 1, y.size) + 2 * rng.random(y.size))]


def _sorted_labels(y: NDArray[Any]) -> list[Any]:
    labels = set(y.tolist())
    if any(str(label).strip() in ("", "None", "nan", "<NA>") for label in labels - {"None"}):
        raise InputError("y has missing labels; drop those rows or fill them in")
    numeric = all(isinstance(_spelling(label), float) for label in labels)
    return sorted(labels, key=float if numeric else str)


def _named(name: object, labels: list[Any]) -> list[Any]:
    """The labels that a name may mean, the best first: 1, 1.0 and "1" are spellings of one."""
    exact = [label for label in labels if str(label) == str(name)]
    return exact or [label for label in labels if _spelling(label) == _spelling(name)]


def _spelling(label: Any) -> float | str:
    try:
        return float(label)
    except TypeError, ValueError:
        return str(label)


def refuse_masked(name: str, values: ArrayLike) -> None:
    """NumPy's conversions drop a mask, and would bring the hidden values back."""
    parts = values if isinstance(values, list | tuple) else [values]
    if any(hasattr(type(part), "recordmask") and np.ma.is_masked(part) for part in parts):
        raise InputError(f"{name} has masked entries; drop those rows or fill them in")


def _numbers(name: str, values: ArrayLike) -> Vector:
    refuse_masked(name, values)
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        if _holds_times(values):
            raise TypeError("it holds dates or durations; turn them into a unit of your choice")
        array = np.ascontiguousarray(values, dtype=np.float64)
        return array if array.flags.aligned else array.copy()
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers only: {error}") from None


def _holds_times(values: ArrayLike) -> bool:
    """Cast to floats, they would be in an unstated unit, and a missing one would be −9e18."""
    types = getattr(values, "dtypes", None)  # of a frame's columns
    if not np.iterable(types):
        types = [np.asarray(values).dtype]
    return any(getattr(each, "kind", "") in ("m", "M") for each in types)


def _one_per_row(name: str, values: NDArray[Any], length: int) -> NDArray[Any]:
    if values.shape not in ((length,), (length, 1)):
        raise InputError(f"{name} must have {length} entries, but its shape is {values.shape}")
    return values.reshape(length)


def _first_unusable(values: Vector) -> int | None:
    with np.errstate(all="ignore"):
        if values @ values <= LARGEST_VALUE**2:  # one fast pass clears nearly all data
            return None
    bad = np.flatnonzero(~(np.abs(values) <= LARGEST_VALUE))
    return int(bad[0]) if bad.size else None


def _unusable(place: str, value: float) -> str:
    cure = f"rescale to below {LARGEST_VALUE:g}" if np.isfinite(value) else "drop or fill it"
    return f"{place} is {value}; {cure}"
