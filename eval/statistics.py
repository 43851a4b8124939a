"""Confidence intervals, correlations and significance tests."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special  # scipy.stats takes longer to import than a model takes to score

Floats = NDArray[np.float64]
Measure = Callable[[NDArray[Any]], Floats]  # a score for each row of item numbers

CONFIDENCE = 0.95
SIGNIFICANT = 0.01  # the level of both papers
RESAMPLES = 2000


def interval(values: ArrayLike) -> tuple[float, float] | None:
    """Student's interval for the mean of values between 0 and 1."""
    values = np.asarray(values, float)
    if len(values) < 2:
        return None
    margin = special.stdtrit(len(values) - 1, (1 + CONFIDENCE) / 2) * values.std(ddof=1) / np.sqrt(len(values))
    return max(0.0, float(values.mean() - margin)), min(1.0, float(values.mean() + margin))


def paired_t_test(a: ArrayLike, b: ArrayLike) -> float | None:
    """The two-sided p-value for the mean of a − b being 0."""
    differences = np.subtract(a, b, dtype=float)
    if len(differences) < 2:
        return None
    error = differences.std(ddof=1) / np.sqrt(len(differences))
    if error == 0:
        return 0.0 if differences.any() else 1.0
    return float(2 * special.stdtr(len(differences) - 1, -abs(differences.mean() / error)))


def pearson(x: Floats, y: Floats) -> Floats:
    """Along the last axis. NaN where one side is constant."""
    constant = (np.ptp(x, axis=-1) == 0) | (np.ptp(y, axis=-1) == 0)
    x, y = x - x.mean(axis=-1, keepdims=True), y - y.mean(axis=-1, keepdims=True)
    return np.asarray((x * y).sum(-1) / np.sqrt(np.where(constant, np.nan, (x * x).sum(-1) * (y * y).sum(-1))))


def ranks(values: Floats, items: NDArray[Any]) -> Floats:
    """The ranks of `values[items]` along the last axis, ties sharing their mean. One sort serves every resample."""
    codes = np.atleast_2d(np.unique(values, return_inverse=True)[1][items])
    counts = np.stack([np.bincount(row, minlength=len(values)) for row in codes])
    middles: Floats = counts.cumsum(axis=1) - (counts - 1) / 2
    return np.take_along_axis(middles, codes, axis=1).reshape(items.shape)


def bootstrap_test(a: Measure, b: Measure, items: int, seed: int = 0) -> float | None:
    """The two-sided p-value for a and b being equal, from scoring both on the same resampled items."""
    random = np.random.default_rng(seed)
    samples = (random.integers(items, size=(100, items)) for _ in range(RESAMPLES // 100))
    differences = np.concatenate([a(sample) - b(sample) for sample in samples]).round(12)
    differences = differences[~np.isnan(differences)]
    if not len(differences):
        return None
    tail = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
    # Resampling a handful of items is overconfident: even if all favor one side, chance does that 1 in 2^n times.
    return min(1.0, 2 * max((tail + 1) / (len(differences) + 1), 0.5**items))
