"""The reranked score: overlap × window × adjacent × distinctness.

Builds and look-ups both use this. It rounds alike on every processor, so their scores are equal to the last bit.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]

STEPS = 1000  # a cosine is rounded to three decimals
RIVALS = 50  # the best overlaps of a term that show how easily it resembles others
MARGIN = 5  # added to their mean, so that a term does not seem distinct only because little is known of it


@dataclass(frozen=True)
class View:
    """A way to compare the words near two terms. Its factor is 2 ** (doublings * cosine)."""

    name: str
    reach: int  # tokens on each side, within the sentence
    sided: bool  # whether a word on the left differs from the same word on the right
    shift: float  # bits of PMI that count for nothing
    dimensions: int
    power: float  # of the singular values. A low one brings out fine differences, and a high one broad classes
    doublings: int


VIEWS = (
    View("window", reach=5, sided=False, shift=1.5, dimensions=512, power=0.25, doublings=10),  # the topic
    View("adjacent", reach=1, sided=True, shift=0, dimensions=192, power=1, doublings=6),  # the kind of word
)


def distinctness(features: Numbers, rivals: Numbers) -> Numbers:
    """Of terms that keep so many features, and whose best overlaps add up to `rivals`."""
    return np.asarray(features / np.square(rivals / RIVALS + MARGIN))


def squared_lengths(vectors: Numbers) -> Numbers:
    return np.asarray(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int64))


def view_factors(view: View, dots: Numbers, first: Numbers, second: Numbers) -> Numbers:
    """From the dot products and both sides' squared lengths. A vector of zeros has the cosine 0."""
    steps = np.rint(STEPS * dots / np.sqrt(np.maximum(first * second, 1))).astype(np.int32)
    return np.asarray(_powers(view.doublings)[steps + STEPS])


def factors(a: dict[str, Any], b: dict[str, Any]) -> dict[str, float]:
    """All but the overlap, from two rows of the table `vectors`."""
    found = {}
    for view in VIEWS:
        pair = np.stack([np.frombuffer(row[view.name], np.int8) for row in (a, b)]).astype(np.int64)
        found[view.name] = float(view_factors(view, pair[0] @ pair[1], *squared_lengths(pair)))
    return found | {"distinctness": a["distinctness"] * b["distinctness"]}


@cache
def _powers(doublings: int) -> Numbers:
    return np.array([2 ** (doublings * step / STEPS) for step in range(-STEPS, STEPS + 1)])
