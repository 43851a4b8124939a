"""`dt explain`."""

import math
import sys

import click

from dt.models import as_thesaurus
from dt.models.readings import by_relation
from dt.models.thesaurus import Thesaurus
from jobs.common import json_option, print_json, print_notes, print_rows


@click.command()
@click.argument("model")
@click.argument("words", nargs=2, metavar="WORD WORD")
@click.option("-n", type=click.IntRange(1), help="Show only this many. [default: all]")
@json_option
def command(model: str, words: tuple[str, str], n: int | None, as_json: bool) -> None:
    """Show the contexts that two words share.

    Other programs get these columns: source, feature, weight, its significance for each word, and reading.
    """
    thesaurus = as_thesaurus(model)
    shared, terms = thesaurus.explain(*words), thesaurus.closest_terms(*words)
    for word, term in zip(words, terms, strict=True):
        print_notes(thesaurus.notes(word, term))
    factors = thesaurus.factors(*terms) if thesaurus.settings.get("rerank") else {}
    if as_json:
        further = {"factors": factors} if factors else {}
        print_json([context._asdict() | further for context in shared[:n]])
        return
    total = sum(context.weight for context in shared)
    print_notes([f"{words[0]} and {words[1]} share {len(shared)} features, which score {total:.6g}."])
    if factors:
        print_notes([_reranked(thesaurus, terms, factors)])
    shared = shared[:n]
    if not sys.stdout.isatty():
        print_rows((*context[:3], *context.scores, context.text) for context in shared)
    elif any(context.relation for context in shared):
        groups = by_relation(thesaurus.reader.read(context.source, context.feature) for context in shared)
        print_rows([f"{relation}: {', '.join(others)}"] for relation, others in groups.items())
    elif shared:
        rows = [(context.text, context.weight, *context.scores, context.feature) for context in shared]
        print_rows([("context", "weight", *terms, "feature"), *rows])


def _reranked(thesaurus: Thesaurus, terms: tuple[str, str], factors: dict[str, float]) -> str:
    score = thesaurus.similarity(*terms) or 0
    named = [f"{name} {value:.6g}" for name, value in factors.items()]
    if math.isclose(score, math.prod(factors.values())):
        return f"Reranked: {' × '.join(named)} = {score:.6g}."
    return f"Reranked: {score:.6g}, from {', '.join(named)}."
