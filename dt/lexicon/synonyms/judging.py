"""From a pair's measures to its kind and confidence, by logistic models whose weights are in `weights.tsv`.

Each route to a pair has a judge. Its weights come in three editions, for what a model may lack.
"""

import csv
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from dt.lexicon.synonyms import abbreviations, candidates
from dt.lexicon.synonyms.language import BY_AFFIX, LISTED, LOOSELY
from dt.lexicon.synonyms.measuring import Measured, Measures
from dt.lexicon.synonyms.pairs import ABBREVIATION, INFLECTION, OPPOSITE, RELATED, SYNONYM, VARIANT
from parsers_adapters.base.arrays import Floats

WEIGHTS = Path(__file__).with_name("weights.tsv")
EDITIONS = ("patterns", "text", "no text")
CONSTANT = "constant"
CLAIM = 0.3  # below this chance, a pair is merely related
CERTAIN = 0.99
CEILINGS = {LISTED: CERTAIN, BY_AFFIX: 0.9, LOOSELY: 0.5}

# The routes that each judge hears, and the kind whose chance it gives. Of two judges, the surer one prevails.
JUDGES = {
    "spelling": ((candidates.JOINED, candidates.SPACED, candidates.RESPELLED), VARIANT),
    "slip": ((candidates.SLIP,), VARIANT),
    "definition": ((candidates.DEFINED,), ABBREVIATION),
    "shortening": (abbreviations.SHORTENED, ABBREVIATION),
    "form": ((candidates.FORM,), INFLECTION),
    "contrary": ((candidates.CONTRARY,), OPPOSITE),
    "synonym": ((candidates.NEIGHBORS,), SYNONYM),
    "opposite": ((candidates.NEIGHBORS,), OPPOSITE),
}


def judge(measured: Measured, outside: Measures) -> tuple[NDArray[np.str_], Floats]:
    """Each pair's kind and confidence."""
    edition = "no text" if not measured.sightings else "patterns" if measured.language.patterns else "text"
    routes, measures = measured.pairs.routes, measured.measures | outside
    kinds, confidences = np.full(len(routes), RELATED, "U12"), np.zeros(len(routes))
    for name, (heard, kind) in JUDGES.items():
        chances = expit(log_odds(_weights()[edition][name], measures, len(routes))) * np.isin(routes, heard)
        claims = (chances >= CLAIM) & (chances > confidences)
        kinds[claims] = kind
        if kind == OPPOSITE:
            chances *= claims
        confidences = np.maximum(confidences, chances)
    for row in np.flatnonzero(kinds == OPPOSITE).tolist():
        confidences[row] = min(confidences[row], _ceiling(measured, row))
    if "wordnet antonyms" in outside:
        opposed = (outside["wordnet antonyms"] > 0) & np.isin(routes, (candidates.NEIGHBORS, candidates.CONTRARY))
        kinds[opposed], confidences[opposed] = OPPOSITE, CERTAIN
    return kinds, confidences.clip(0, CERTAIN)


def _ceiling(measured: Measured, row: int) -> float:
    """Of an opposite's confidence. The judges do not know which rule opposed the two, and some rules often err."""
    keys, pairs = measured.vocabulary.keys, measured.pairs
    if opposition := measured.language.opposition(keys[pairs.first[row]], keys[pairs.second[row]]):
        return CEILINGS[opposition]
    is_small = measured.measures["corpus size"][row] < 0  # then a few listings make siblings look opposed
    return CEILINGS[LOOSELY] if is_small else CERTAIN


def log_odds(weights: Mapping[str, float], measures: Measures, pairs: int) -> Floats:
    """A measure that was not taken counts as 0."""
    total = np.full(pairs, weights.get(CONSTANT, 0.0))
    for name, weight in weights.items():
        if name in measures:
            total += weight * measures[name]
    return total


@cache
def _weights() -> dict[str, dict[str, dict[str, float]]]:
    """By edition, judge and measure."""
    weights: dict[str, dict[str, dict[str, float]]] = {edition: defaultdict(dict) for edition in EDITIONS}
    for row in csv.DictReader(WEIGHTS.read_text("utf-8").splitlines(), delimiter="\t"):
        for edition in EDITIONS:
            weights[edition][row["judge"]][row["measure"]] = float(row[edition])
    return weights
