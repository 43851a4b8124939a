"""The smoothing paper's two tasks: correlation with people's ratings of pairs, and choosing the synonym."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from dt.models import ModelSource, as_model
from dt.models.smoothed import Smoothed, unrelated
from dt.models.words import Words
from eval.benchmarks import Pair, Question
from eval.statistics import Floats, Measure, bootstrap_test, pearson, ranks
from parsers_adapters.base.options import Options, option

log = logging.getLogger("dt")

FREQUENCY, RANDOM = "control: frequency", "control: random"
CORRELATIONS: dict[str, Callable[..., Floats]] = {"pearson": np.take, "spearman": ranks}

Models = Mapping[str, ModelSource | Words]  # to score a model again and again, wrap it in `Words` once


@dataclass(frozen=True, kw_only=True)
class BenchmarkSettings(Options):
    case: str = option("auto", "Match words to the model's letter case, or take them as written.", ("auto", "exact"))
    standardize: str = option(
        "model", "A smoothed model's scales: its own, or measured on the benchmark's pairs.", ("model", "benchmark")
    )
    seed: int = option(0, "The seed of the bootstrap and of the random control.", least=0)


DEFAULTS = BenchmarkSettings()


@dataclass(frozen=True)
class PairScores:
    ratings: Floats
    scores: Floats  # NaN where a pair is not covered
    unrelated: float = 0.0  # what such a pair scores in the correlation on all items
    recased: int = 0  # words looked up in another letter case

    def measure(self, name: str = "pearson") -> Measure:
        """The correlation on all items, for any selection of them."""
        filled = np.where(np.isnan(self.scores), self.unrelated, self.scores)
        take = CORRELATIONS[name]
        return lambda items: pearson(take(self.ratings, items), take(filled, items))

    def summary(self, first: "PairScores | None" = None, seed: int = 0) -> dict[str, Any]:
        """The correlations and coverage, and the bootstrap's p-values against `first`."""
        count, covered = len(self.scores), np.flatnonzero(~np.isnan(self.scores))
        row: dict[str, Any] = {"count": count}
        for name in CORRELATIONS:
            measure = self.measure(name)
            row[name] = _number(measure(np.arange(count)))
            row[f"{name}_covered"] = _number(measure(covered)) if len(covered) else None
            row[f"{name}_p"] = first and bootstrap_test(measure, first.measure(name), count, seed)
        return row | {"coverage": len(covered) / count, "recased": self.recased}


@dataclass(frozen=True)
class ChoiceScores:
    credit: Floats  # 1/k if the answer is among the k best candidates. An uncovered item is a tie of all
    covered: Sequence[bool]
    recased: int = 0

    @staticmethod
    def of(questions: Sequence[Question], scores: Sequence[float | None], recased: int = 0) -> "ChoiceScores":
        """From the scores of all candidates in a row. Uncovered candidates rank below all covered ones."""
        credit, covered, start = [], [], 0
        for question in questions:
            end = start + len(question.candidates)
            ranked = [-math.inf if score is None else score for score in scores[start:end]]
            best = [math.isclose(score, max(ranked), rel_tol=1e-9) for score in ranked]
            credit.append(best[question.answer] / sum(best))
            covered.append(max(ranked) > -math.inf)
            start = end
        return ChoiceScores(np.array(credit), covered, recased)

    def measure(self) -> Measure:
        """The accuracy on all items, for any selection of them."""
        return lambda items: np.asarray(self.credit[items].mean(axis=-1))

    def summary(self, first: "ChoiceScores | None" = None, seed: int = 0) -> dict[str, Any]:
        """The accuracies and coverage, and the bootstrap's p-value against `first`."""
        count, covered = len(self.credit), np.flatnonzero(self.covered)
        return {
            "count": count,
            "accuracy": float(self.credit.mean()),
            "accuracy_covered": float(self.credit[covered].mean()) if len(covered) else None,
            "accuracy_p": first and bootstrap_test(self.measure(), first.measure(), count, seed),
            "coverage": len(covered) / count,
            "recased": self.recased,
        }


def score_pairs(
    model: ModelSource | Words, pairs: Sequence[Pair], settings: BenchmarkSettings = DEFAULTS
) -> PairScores:
    asked = _Asked(model, [(pair.a, pair.b) for pair in pairs], settings)
    scores = np.array(asked.similarities(), float)
    return PairScores(_ratings(pairs), scores, unrelated(asked.words.model), asked.recased)


def score_choice(
    model: ModelSource | Words, questions: Sequence[Question], settings: BenchmarkSettings = DEFAULTS
) -> ChoiceScores:
    asked = _Asked(model, _pairs(questions), settings)
    return ChoiceScores.of(questions, asked.similarities(), asked.recased)


def pair_controls(
    models: Models, pairs: Sequence[Pair], settings: BenchmarkSettings = DEFAULTS
) -> dict[str, PairScores]:
    """The rarer word's frequency in the first model that has counts, and random numbers."""
    controls = {}
    if frequencies := _frequencies(models, [(pair.a, pair.b) for pair in pairs], settings):
        controls[FREQUENCY] = PairScores(_ratings(pairs), np.array(list(map(min, frequencies)), float))
    return controls | {RANDOM: PairScores(_ratings(pairs), np.random.default_rng(settings.seed).random(len(pairs)))}


def choice_controls(
    models: Models, questions: Sequence[Question], settings: BenchmarkSettings = DEFAULTS
) -> dict[str, ChoiceScores]:
    """The most frequent candidate, and what guessing earns on average."""
    pairs, controls = _pairs(questions), {}
    if frequencies := _frequencies(models, pairs, settings):
        controls[FREQUENCY] = ChoiceScores.of(questions, [candidate for _, candidate in frequencies])
    return controls | {RANDOM: ChoiceScores.of(questions, [0] * len(pairs))}


def evaluate_pairs(
    models: Models, pairs: Sequence[Pair], settings: BenchmarkSettings = DEFAULTS
) -> list[dict[str, Any]]:
    """A row for each model and then each control, tested against the first."""
    models = {name: _words(model) for name, model in models.items()}
    scores = {name: score_pairs(model, pairs, settings) for name, model in models.items()}
    return _rows(scores | pair_controls(models, pairs, settings), settings.seed)


def evaluate_choice(
    models: Models, questions: Sequence[Question], settings: BenchmarkSettings = DEFAULTS
) -> list[dict[str, Any]]:
    """A row for each model and then each control, tested against the first."""
    models = {name: _words(model) for name, model in models.items()}
    scores = {name: score_choice(model, questions, settings) for name, model in models.items()}
    return _rows(scores | choice_controls(models, questions, settings), settings.seed)


Scores = TypeVar("Scores", PairScores, ChoiceScores)


def _rows(scores: Mapping[str, Scores], seed: int) -> list[dict[str, Any]]:
    first = next(iter(scores.values()))
    return [{"model": name, **found.summary(None if found is first else first, seed)} for name, found in scores.items()]


class _Asked:
    """A benchmark's pairs of words or phrases, spelled as one model spells them."""

    def __init__(
        self, model: ModelSource | Words, pairs: Sequence[tuple[str, str]], settings: BenchmarkSettings
    ) -> None:
        self.words = words = _words(model)
        self.pairs, self.settings = pairs, settings
        parts = {text: words.of(text) for pair in self.pairs for text in pair}
        written = {word for part in parts.values() for word in part}
        # In a list in the wrong case, a word that the model has as written is likely a rare misspelling there.
        respell = words.commonest if words.mismatches(written) else words.spell
        others = {word: other for word in written if words.terms(other := respell(word)) != words.terms(word)}
        self.unused = others if settings.case == "exact" else {}
        used = {} if settings.case == "exact" else others
        self.recased = len(used)
        self.spelled = {text: [used.get(word, word) for word in part] for text, part in parts.items()}

    def similarities(self) -> list[float | None]:
        if self.unused:
            word, other = min(self.unused.items())
            log.warning(
                "The model has %d of the words in another letter case, such as %r for %r. --case auto would use those.",
                len(self.unused),
                other,
                word,
            )
        if self.settings.standardize == "benchmark" and isinstance(self.words.model, Smoothed):
            self.words = Words(self.words.model.standardized_on(self.pairs))
        return [self.words.best(self.spelled[a], self.spelled[b]) for a, b in self.pairs]


def _frequencies(
    models: Models, pairs: Sequence[tuple[str, str]], settings: BenchmarkSettings
) -> list[tuple[int, int]]:
    """Of both sides of each pair. A phrase is as frequent as its rarest word. Empty if no model has counts."""
    model = next((words for words in map(_words, models.values()) if words.frequencies), None)
    if model is None:
        log.info("There is no frequency control, as vector files have no counts.")
        return []
    asked = _Asked(model, pairs, settings)
    counts = {text: min(map(asked.words.frequency, words), default=0) for text, words in asked.spelled.items()}
    return [(counts[a], counts[b]) for a, b in pairs]


def _words(model: ModelSource | Words) -> Words:
    return model if isinstance(model, Words) else Words(as_model(model))


def _pairs(questions: Sequence[Question]) -> list[tuple[str, str]]:
    return [(question.target, candidate) for question in questions for candidate in question.candidates]


def _ratings(pairs: Sequence[Pair]) -> Floats:
    return np.array([pair.rating for pair in pairs], float)


def _number(value: Floats) -> float | None:
    return None if np.isnan(value) else float(value)
