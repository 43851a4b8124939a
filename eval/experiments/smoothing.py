"""The smoothing paper: three spaces and their combinations on two tasks (Table 3), and underestimation."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from dt.models.smoothed import METHODS, Smoothed
from dt.models.space import Space
from dt.models.words import WORD, Words
from eval.benchmarks import Pair, Question, read_pairs, read_questions
from eval.experiments import Experiment
from eval.experiments.smoothing_plan import Plan, Spaces
from eval.experiments.smoothing_report import BACKOFF, MAX, ORDER, STEPS, Rows, write_report
from eval.experiments.underestimation import underestimation
from eval.similarity import BenchmarkSettings, evaluate_choice, evaluate_pairs
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.tables import check_matches
from parsers_adapters.terms import caseless, split_part

log = logging.getLogger("dt")

NAMES = {"max": MAX, "backoff": BACKOFF}


def run(experiment: Experiment, output: Location) -> Rows:
    plan = Plan.of(experiment)
    pairs = {Location.of(file).base: read_pairs(file) for file in plan.files("pairs")}
    questions = {Location.of(file).base: read_questions(file) for file in plan.files("choice")}
    wanted = _words(chain(*pairs.values()), chain(*questions.values()))
    spaces = Spaces(plan, output / "models")
    built = {"BOW": spaces.counted("BOW"), "DM": spaces.counted("DM")} | spaces.translated()
    whole = {name: built[name] for name in ORDER if name in built}

    log.info("Scoring.")
    settings, models = BenchmarkSettings(**plan.options("evaluation")), _models(whole, wanted)
    rows: Rows = []
    for name, rated in pairs.items():
        rows += _scores({"task": "pairs", "benchmark": name}, evaluate_pairs, models, rated, settings)
    for name, asked in questions.items():
        rows += _scores({"task": "choice", "benchmark": name}, evaluate_choice, models, asked, settings)
    for model in plan.listed("halves") if pairs else ():
        halves = [Words(_Excerpt(Words(spaces.counted(model, half)), wanted)) for half in (1, 2)]
        for name, rated in pairs.items():
            about = {"task": "underestimation", "benchmark": name, "model": model}
            rows += [about | row for row in underestimation(models[model], halves, rated, settings)]
    manifests = {name: space.manifest for name, space in whole.items()}
    write_report(output, experiment.name, rows, manifests, settings.standardize)
    return rows


def _models(spaces: dict[str, Space], wanted: set[str]) -> dict[str, Any]:
    """Each space, and each way to combine them. MAX comes first, since p-values are against the first."""
    # Scales are measured on the whole spaces; after that, only the benchmarks' words matter.
    members = [
        replace(member, words=Words(_Excerpt(member.words, wanted))) for member in Smoothed.of(spaces.values()).members
    ]
    names = list(spaces)
    models: dict[str, Any] = {MAX: None}
    for name, member in reversed(list(zip(names, members, strict=True))):
        models[name] = member.words
    for method in METHODS:
        models[NAMES.get(method, f"{method} mean")] = Smoothed(members, method)
    for size in range(2, len(names)):
        models[STEPS.join(names[:size])] = Smoothed(members[:size], "max")
    return models


def _scores(
    about: dict[str, str],
    evaluate: Callable[..., Rows],
    models: dict[str, Any],
    items: list[Pair] | list[Question],
    settings: BenchmarkSettings,
) -> Rows:
    """All models on one benchmark, and then MAX and Backoff with the other way of standardising."""
    scored = evaluate(models, items, settings)
    check_matches(about["benchmark"], items, scored[0]["coverage"], "covered by any space")
    rows = [about | {"standardize": settings.standardize} | row for row in scored]
    other = replace(settings, standardize="model" if settings.standardize == "benchmark" else "benchmark")
    rivals = {name: models[name] for name in (MAX, BACKOFF)}
    scored = evaluate(rivals, items, other)[: len(rivals)]  # without the controls
    return rows + [about | {"standardize": other.standardize} | row for row in scored]


class _Excerpt:
    """A space with only some words, in all their spellings and tags. It scores them alike, and is quick to combine."""

    def __init__(self, whole: Words, wanted: set[str]) -> None:
        self._terms = [term for term in whole.model.terms() if caseless(whole.split(term)[0]) in wanted]
        self._frequencies = {term: whole.frequencies[term] for term in self._terms} if whole.frequencies else {}
        self._whole, self.manifest = whole.model, whole.model.manifest
        self.similarity = cache(whole.model.similarity)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    def __contains__(self, term: str) -> bool:
        return term in self._whole

    def frequencies(self) -> Mapping[str, int]:
        return self._frequencies

    def terms(self) -> list[str]:
        return self._terms


def _words(pairs: Iterable[Pair], questions: Iterable[Question]) -> set[str]:
    """Without letter case, all that a model may be asked for: each entry whole, and the words in it."""
    texts = [text for pair in pairs for text in pair[:2]]
    for question in questions:
        texts += [question.target, *question.candidates]
    words = set()
    for text in texts:
        bare = caseless(split_part(str(text))[0])
        words |= {bare, re.sub(r"\s+", "_", bare), *WORD.findall(bare)}
    return words
