"""The thesaurus paper's measure: how near a target's best neighbors lie to it in a wordnet."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from dt.models import ModelSource, as_model
from dt.models.words import Words
from eval.statistics import Floats, interval, paired_t_test
from eval.wordnets import Wordnet
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked, list_of_strings
from parsers_adapters.terms import lower_case, split_part, with_tag

TOP, MAX_TOP = 10, 1000
CLOSE = 2  # edges
SPARE = 10  # neighbors fetched beyond the top, to move up for those that are skipped
NEARLY = 0.8  # frequent nouns reach .9 of the senses of a wordnet's most polysemous, and rare ones under .5
CONTROL = "control: constant list"

Targets = Mapping[str, Sequence[str]]  # named lists of nouns


@dataclass(frozen=True)
class PathScores:
    """One value for each target. Unknown neighbors and empty places score 0."""

    targets: Sequence[str]
    neighbors: Sequence[Sequence[str]]  # those that were scored
    path: Floats  # the mean of 1 / (edges + 1) over the places
    close: Floats  # the share of the places at most CLOSE edges away
    distinct_close: Floats  # the same, if `vehicle` and `vehicles` take one place
    known: Floats  # how many of the neighbors the wordnet has

    def summary(self, first: "PathScores | None" = None) -> dict[str, Any]:
        """Means, their confidence intervals, and the p-values of paired t-tests against `first`."""
        filled = np.array(list(map(len, self.neighbors)))
        row: dict[str, Any] = {"count": len(self.targets)}
        for name, values in (
            ("path", self.path),
            ("close", self.close),
            ("distinct_close", self.distinct_close),
            ("coverage", filled > 0),
            ("wordnet_coverage", self.known[filled > 0] / filled[filled > 0]),
        ):
            row |= {name: float(values.mean()) if len(values) else None, f"{name}_interval": interval(values)}
        row["path_p"] = first and paired_t_test(self.path, first.path)
        row["close_p"] = first and paired_t_test(self.close, first.close)
        row["distinct_close_p"] = first and paired_t_test(self.distinct_close, first.distinct_close)
        return row


@dataclass(frozen=True)
class PathReport:
    scores: dict[str, dict[str, PathScores]]  # by model, then by target list. The control comes last

    def rows(self) -> list[dict[str, Any]]:
        """One for each model and target list, tested against the first model."""
        first = next(iter(self.scores.values()))
        return [
            {"model": model, "targets": name, **scores.summary(None if lists is first else first[name])}
            for model, lists in self.scores.items()
            for name, scores in lists.items()
        ]

    def target_rows(self) -> Iterator[dict[str, Any]]:
        for model, lists in self.scores.items():
            for name, scores in lists.items():
                for at, target in enumerate(scores.targets):
                    yield {
                        "model": model,
                        "targets": name,
                        "target": target,
                        "path": float(scores.path[at]),
                        "close": float(scores.close[at]),
                        "distinct_close": float(scores.distinct_close[at]),
                        "neighbors": " ".join(scores.neighbors[at]),
                    }


@checked
def evaluate_path(models: Mapping[str, ModelSource], targets: Targets, wordnet: Wordnet, top: int = TOP) -> PathReport:
    """Score the models and the control on the same targets."""
    scores = {name: score_model(model, targets, wordnet, top) for name, model in models.items()}
    return PathReport(scores | {CONTROL: score_control(targets, wordnet, top)})


@checked
def score_lists(
    neighbors: Mapping[str, Iterable[str]], targets: Sequence[str], wordnet: Wordnet, top: int = TOP
) -> PathScores:
    """Score plain neighbor lists, best first. Give about twice `top`: forms of one word are skipped."""
    _check_top(top)
    targets = list_of_strings("targets", targets)
    lists = []
    path, close, distinct_close, known = np.zeros((4, len(targets)))
    for at, target in enumerate(targets):
        others = _others(target, neighbors.get(target, ()), wordnet)
        places, distinct = _places(others, wordnet, top)
        paths, hits = _compare(target, places, wordnet)
        distinct_hits = hits if distinct == places else _compare(target, distinct, wordnet)[1]
        path[at], known[at] = sum(paths) / top, len(paths)
        close[at], distinct_close[at] = hits / top, distinct_hits / top
        lists.append(places)
    return PathScores(targets, lists, path, close, distinct_close, known)


@checked
def score_model(model: ModelSource, targets: Targets, wordnet: Wordnet, top: int = TOP) -> dict[str, PathScores]:
    """The model's scores on each target list."""
    _check_top(top)
    model = as_model(model)
    words = Words(model)
    terms = {target: term for target in chain(*targets.values()) if (term := _term(words, target))}
    neighbors: dict[str, list[str]] = {}
    n = top + SPARE
    while terms:
        found = model.similar_many(terms.values(), n)
        for target, term in list(terms.items()):
            neighbors[target] = [_written(words, neighbor.term, wordnet) for neighbor in found.get(term, ())]
            _, distinct = _places(_others(target, neighbors[target], wordnet), wordnet, top)
            if len(distinct) == top or len(neighbors[target]) < n:
                del terms[target]
        n *= 4
    return {name: score_lists(neighbors, nouns, wordnet, top) for name, nouns in targets.items()}


@checked
def score_control(targets: Targets, wordnet: Wordnet, top: int = TOP) -> dict[str, PathScores]:
    """The same nouns for every target: the targets with the most senses, or the wordnet's if those have far more."""
    constant = wordnet.most_polysemous(wordnet.senses, top + 1)
    listed = wordnet.most_polysemous(chain(*targets.values()), top + 1)
    if len(listed) > top and sum(map(wordnet.polysemy, listed)) >= NEARLY * sum(map(wordnet.polysemy, constant)):
        constant = listed
    return {name: score_lists(dict.fromkeys(nouns, constant), nouns, wordnet, top) for name, nouns in targets.items()}


def _check_top(top: int) -> None:
    if not 1 <= top <= MAX_TOP:
        raise DtError(f"top must be from 1 to {MAX_TOP}, not {top}.")


def _others(target: str, neighbors: Iterable[str], wordnet: Wordnet) -> Iterator[str]:
    """The neighbors that are not the target in another letter case, inflection or part of speech."""
    lower, lemmas = lower_case(target), set(wordnet.lemmas(target))
    for neighbor in neighbors:
        word = split_part(neighbor)[0]
        if lower_case(word) != lower and lemmas.isdisjoint(wordnet.lemmas(word)):
            yield neighbor


def _places(neighbors: Iterable[str], wordnet: Wordnet, top: int) -> tuple[list[str], list[str]]:
    """The first neighbors, and the first that share no lower-cased form or base form with an earlier one."""
    places: list[str] = []
    distinct: list[str] = []
    seen: set[str] = set()
    for neighbor in neighbors:
        places.append(neighbor)
        word = split_part(neighbor)[0]
        forms = {lower_case(word), *wordnet.lemmas(word)}
        if seen.isdisjoint(forms):
            distinct.append(neighbor)
            seen |= forms
        if len(distinct) == top:
            break
    return places[:top], distinct


def _compare(target: str, neighbors: Iterable[str], wordnet: Wordnet) -> tuple[list[float], int]:
    """The path scores of the neighbors that the wordnet has as nouns, and how many of them are close."""
    nouns = (word for word, part in map(split_part, neighbors) if part in (None, "NOUN"))
    found = [wordnet.compare(target, noun) for noun in nouns]
    paths = [path for path, _ in found if path is not None]
    return paths, sum(edges is not None and edges <= CLOSE for _, edges in found)


def _term(words: Words, target: str) -> str | None:
    """The noun as written, or in lower case if all the model's terms are."""
    terms = words.terms(with_tag(lower_case(target) if words.is_lower_case else target, "NOUN"))
    return terms[0] if terms else None


def _written(words: Words, term: str, wordnet: Wordnet) -> str:
    """A term as `score_lists` takes it."""
    word, part = words.split(term)
    if words.is_lower_case:
        word = wordnet.recase(word)
    return with_tag(word, part)
