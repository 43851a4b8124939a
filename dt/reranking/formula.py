"""The reranked score: overlap × window, where the window factor doubles with each 0.1 of the vectors' cosine.

Builds and look-ups both use this. It rounds alike on every processor, so their scores are equal to the last bit.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]

STEPS = 1000  # a cosine is rounded to three decimals
DOUBLING = 100  # steps


def squared_lengths(vectors: Numbers) -> Numbers:
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int64))


def cosines(dots: Numbers, first: Numbers, second: Numbers) -> Numbers:
    """In STEPS, from the dot products and both sides' squared lengths. A vector of zeros gives 0."""
    return np.asarray(np.rint(STEPS * dots / np.sqrt(np.maximum(first * second, 1))), np.int16)


def window_factors(cosines: Numbers) -> Numbers:
    return np.asarray(_factors()[cosines + STEPS])


def cosine(a: Numbers, b: Numbers) -> float:
    """Of one pair, as a number from -1 to 1."""
    first, second = squared_lengths(np.stack([a, b]))
    return int(cosines(a.astype(np.int64) @ b, first, second)) / STEPS


def window_factor(cosine: float) -> float:
    return float(_factors()[round(cosine * STEPS) + STEPS])


@cache
def _factors() -> Numbers:
    return np.array([2 ** (step / DOUBLING) for step in range(-STEPS, STEPS + 1)])
