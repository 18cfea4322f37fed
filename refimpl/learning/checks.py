"""Validation of input, done once where it enters. Each error names the cause and the place."""

from collections.abc import Iterable
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from refimpl.arrays import Array, Indices, Mask

SUM_TOLERANCE = 1e-6  # lets through probabilities that were normalised in single precision
SYMMETRY_TOLERANCE = 1e-6  # of a correlation, for the same reason
LARGEST_VALUE = 1e100  # its square, summed over any data set, is still a float64
LARGEST_EXPONENT = 350  # nats; the ratio of e^350 to e^-350 is still a float64


def refuse(wrong: Mask, values: Array | Indices, name: str, rule: str) -> None:
    """Raise a ValueError that shows the first `wrong` entry of `values`, and the `rule` broken."""
    if wrong.any():
        index = np.argwhere(wrong)[0].tolist()
        raise ValueError(f"{name}{index or ''} is {values[tuple(index)]}, but {rule}")


def at_least_one(**counts: int) -> None:
    """Insist that each named count is a whole number from 1 up."""
    for name, count in counts.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"{name} is {count!r}, but must be a whole number of at least 1")


def numbers(values: ArrayLike, name: str) -> Array:
    """An array of float64. Masked entries are refused, since NumPy would use their fill values."""
    if type(values) is np.ndarray and values.dtype.kind in "biuf":
        return np.asarray(values, dtype=float)
    try:
        masked: np.ma.MaskedArray = np.ma.asarray(values)
        if masked.dtype.kind == "c":
            raise TypeError("it is complex")
        array = np.asarray(masked.data, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be an array of real numbers with none missing: {error}"
        ) from error
    if np.ma.is_masked(masked):
        index = np.argwhere(masked.mask)[0].tolist()
        raise ValueError(f"{name}{index} is masked, but no value may be missing")
    return array


def finite(values: ArrayLike, name: str) -> Array:
    """An array of float64 whose squares are finite too."""
    array = numbers(values, name)
    if array.size and not -LARGEST_VALUE <= array.min() <= array.max() <= LARGEST_VALUE:
        refuse(~np.isfinite(array), array, name, "data must be finite, with no NaN or inf")
        refuse(np.abs(array) > LARGEST_VALUE, array, name, "that is too large to square")
    return array


def points(values: ArrayLike, name: str = "points") -> Array:
    """A non-empty (N, D) array of finite float64."""
    array = finite(values, name)
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"{name} has shape {array.shape}, but needs a row for each observation and a column "
            "for each feature, and at least one of both"
        )
    return array


def sequences(values: Iterable[ArrayLike], n_features: int | None = None) -> list[Array]:
    """At least one (T, D) array, all with the same D: `n_features`, or else that of the first."""
    arrays = [points(value, f"sequences[{index}]") for index, value in enumerate(values)]
    if not arrays:
        raise ValueError("there are no sequences")
    width = n_features or arrays[0].shape[1]
    for index, array in enumerate(arrays):
        if array.shape[1] != width:
            raise ValueError(
                f"sequences[{index}] has {array.shape[1]} features, but {width} are expected"
            )
    return arrays


def labels(values: ArrayLike, count: int) -> tuple[list[int | str], Indices]:
    """`count` whole numbers or strings: the different ones in order, and the place of each."""
    given = np.ma.asarray(values, dtype=object).tolist()  # a masked entry becomes None
    if np.ndim(given) != 1 or len(given) != count:
        raise ValueError(f"labels must be {count} whole numbers or strings, one for each sequence")
    names: list[int | str] = []
    for index, label in enumerate(given):
        whole = isinstance(label, Real | np.bool_) and float(label).is_integer()
        if not (whole or isinstance(label, str)):
            raise ValueError(f"labels[{index}] is {label}, but must be a whole number or a string")
        names.append(int(label) if whole else str(label))
    distinct = sorted(set(names), key=lambda name: (isinstance(name, str), name))
    places = {name: place for place, name in enumerate(distinct)}
    return distinct, np.array([places[name] for name in names])


def symbols(values: ArrayLike, n_symbols: int, name: str) -> Indices:
    """An array of whole numbers from 0 to `n_symbols` − 1."""
    array = finite(values, name)
    wrong = (array != np.round(array)) | (array < 0) | (array >= n_symbols)
    refuse(wrong, array, name, f"each must be a whole number from 0 to {n_symbols - 1}")
    return array.astype(int)


def symbol_sequences(values: Iterable[ArrayLike], n_symbols: int) -> list[Indices]:
    """At least one non-empty (T,) array of symbols."""
    arrays = [symbols(each, n_symbols, f"sequences[{index}]") for index, each in enumerate(values)]
    if not arrays:
        raise ValueError("there are no sequences")
    for index, array in enumerate(arrays):
        if array.ndim != 1 or array.size == 0:
            raise ValueError(
                f"sequences[{index}] has shape {array.shape}, but needs (T,): one symbol for each "
                "frame, and at least one frame"
            )
    return arrays


def distributions(values: ArrayLike, name: str) -> Array:
    """Probabilities that sum to 1 along the last axis."""
    array = numbers(values, name)
    if array.ndim == 0:
        raise ValueError(f"{name} is a single number, but must be an array of probabilities")
    refuse(~(array >= 0), array, name, "a probability cannot be negative or NaN")
    sums = array.sum(axis=-1)
    refuse(np.abs(sums - 1) > SUM_TOLERANCE, sums, f"the sum of {name}", "must be 1")
    return array


def shape(array: Array | Indices, name: str, *allowed: tuple[int, ...]) -> None:
    """Insist that a model's array has one of the shapes that its other arrays allow."""
    if array.shape not in allowed:
        shapes = " or ".join(map(str, allowed))
        raise ValueError(f"{name} has shape {array.shape}, but the model needs {shapes}")


def mixture(
    weights: ArrayLike, means: ArrayLike, covariances: ArrayLike
) -> tuple[Array, Array, Array]:
    """The arrays of a Gaussian mixture: (..., K), (..., K, D), and (..., K, D[, D])."""
    weights, means = distributions(weights, "weights"), finite(means, "means")
    spreads = numbers(covariances, "covariances")
    refuse(~np.isfinite(spreads), spreads, "covariances", "must be finite")
    n_features = max((*means.shape[-1:], 1))
    shape(means, "means", (*weights.shape, n_features))
    shape(spreads, "covariances", means.shape, (*means.shape, n_features))
    variances = spreads if spreads.shape == means.shape else np.linalg.diagonal(spreads)
    refuse(variances <= 0, variances, "the variance in covariances", "must be positive")
    if spreads.shape != means.shape:
        roots = np.sqrt(variances)
        correlations = spreads / roots[..., :, None] / roots[..., None, :]
        uneven = np.abs(correlations - correlations.mT) > SYMMETRY_TOLERANCE
        refuse(uneven, spreads, "covariances", "differs from its mirror image")
        least = np.linalg.eigvalsh(correlations)[..., 0]
        refuse(least <= 0, least, "a scaled eigenvalue of covariances", "all must be positive")
    return weights, means, spreads


def markov_chain(start: ArrayLike, transition: ArrayLike) -> tuple[Array, Array]:
    """The start, (..., Q), and the transition matrix, (..., Q, Q), of an HMM.

    Rows are made to sum to 1 exactly, since a long sequence would compound a slight shortfall.
    """
    start, transition = distributions(start, "start"), distributions(transition, "transition")
    shape(transition, "transition", (*start.shape, start.shape[-1]))
    return start, transition / transition.sum(axis=-1, keepdims=True)


def chain(
    start: ArrayLike, transition: ArrayLike, log_emissions: ArrayLike, name: str = "log_emissions"
) -> tuple[Array, Array, Array]:
    """The three arguments of HMM inference: shapes (Q,), (Q, Q) and (T, Q)."""
    logs = numbers(log_emissions, name)
    start, transition = numbers(start, "start"), numbers(transition, "transition")
    states, shapes = logs.shape[1:], (start.shape, transition.shape, logs.shape)
    if logs.ndim != 2 or logs.size == 0 or shapes[:2] != (states, 2 * states):
        raise ValueError(
            f"start, transition and {name} have shapes {shapes}, "
            "but need (Q,), (Q, Q) and (T, Q) with at least one state and one frame"
        )
    refuse(~(logs < np.inf), logs, name, "cannot be NaN or +inf")
    return *markov_chain(start, transition), logs


def unscaled_chain(
    start: ArrayLike, transition: ArrayLike, likelihoods: ArrayLike
) -> tuple[Array, Array, Array]:
    """`chain`, for likelihoods that are not logarithms."""
    start, transition, b = chain(start, transition, likelihoods, "likelihoods")
    refuse(b < 0, b, "likelihoods", "cannot be negative; do not give logarithms here")
    return start, transition, b


def within_range(log_likelihoods: Array) -> None:
    """Insist that the likelihood of the frames so far, (T,), is always an ordinary number."""
    rule = "unscaled tables need a short sequence that is possible; use forward_backward"
    wrong = np.abs(log_likelihoods) > LARGEST_EXPONENT
    refuse(wrong, log_likelihoods, "the log-likelihood up to frame", rule)
