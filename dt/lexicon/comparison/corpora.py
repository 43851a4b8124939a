"""`compare`: a word in two corpora, or the words whose use differs most."""

import math
from typing import NamedTuple, overload

from dt.lexicon.comparison.changes import Change, most_changed
from dt.lexicon.comparison.contexts import (
    ComparedContext,
    Groups,
    Profile,
    check_length,
    group_contexts,
    kept_contexts,
)
from dt.lexicon.comparison.counts import counts_of
from dt.lexicon.comparison.splitting import InWords, phrases_differ
from dt.lexicon.frequencies import token_count
from dt.models import ModelSource, as_thesaurus
from dt.models.answers import Context
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked

DEPTH = 200  # of the lists of neighbors that are compared
FAR = 4  # a typical neighbor is in the first quarter of one list, and so many times as far down in the other


class ComparedNeighbor(NamedTuple):
    term: str
    ranks: tuple[int | None, int | None]  # from 1; None if it is not among that model's first 200


class Comparison(NamedTuple):
    """A word in two corpora. Each pair has the first corpus first."""

    term: str
    frequencies: tuple[int, int]
    per_million: tuple[float, float]
    neighbors: Groups[ComparedNeighbor]
    contexts: Groups[ComparedContext]


@overload
def compare(first: ModelSource, second: ModelSource, word: None = None, *, n: int | None = None) -> list[Change]: ...
@overload
def compare(first: ModelSource, second: ModelSource, word: str, *, n: int | None = None) -> Comparison: ...
@checked
def compare(
    first: ModelSource, second: ModelSource, word: str | None = None, *, n: int | None = None
) -> list[Change] | Comparison:
    """A word in two thesauri, with up to n (10) in each group. Without a word, the n (20) whose use differs most.

    Raises UnknownTerm if neither model has the word, and DtError if the models' terms or features are unlike.

    >>> found = compare("model", "model", "file")
    >>> found.contexts.first, found.neighbors.both[0].ranks[0] == found.neighbors.both[0].ranks[1]
    ([], True)
    >>> compare("model", "model", n=1)[0].change
    0.0
    """
    check_length(n or 0)
    models = as_thesaurus(first), as_thesaurus(second)
    sources = _shared_sources(*models)
    if word is None:
        return most_changed(*models, sources, 20 if n is None else n)
    return _compare_word(models, word, sources, 10 if n is None else n)


def _shared_sources(first: Thesaurus, second: Thesaurus) -> list[str]:
    """Filters and scoring may differ, since the counts that are compared come before them."""
    both = f"{first.folder} and {second.folder} cannot be compared"
    terms = first.settings["term"], second.settings["term"]
    if terms[0] != terms[1]:
        raise DtError(f"{both}: one has --term {terms[0]}, and the other --term {terms[1]}.")
    if first.settings["pos"] != second.settings["pos"]:
        raise DtError(f"{both}: only one was built with --pos.")
    own, others = first.manifest["sources"], second.manifest["sources"]
    if not (shared := sorted(set(own) & set(others))):
        raise DtError(f"{both}: they share no --features. One has {', '.join(own)}, and the other {', '.join(others)}.")
    if phrases_differ(first, second) and not (shared := [source for source in shared if source != "trigram"]):
        raise DtError(f"{both}: their --phrases differ, and trigrams, which are all that they share, depend on those.")
    return shared


def _compare_word(models: tuple[Thesaurus, Thesaurus], word: str, sources: list[str], n: int) -> Comparison:
    terms = [term for model in models for term in model.resolve(word)]
    if not terms:
        raise models[0].unknown(word)
    term = max(terms, key=lambda term: sum(model.frequency(term) for model in models))  # one tag for both
    split = phrases_differ(*models)
    for model, other in (models, models[::-1]):
        if split and " " in term and not model.frequency(term):
            raise DtError(
                f"{term!r} is a phrase only in {other.folder}. Compare one of its words, or build both models with "
                "one list of --phrases and --no-find-phrases."
            )
    profile = _profile_in_words if split else _profile
    first, second = (profile(model, term, sources) for model in models)
    return Comparison(
        term,
        (first.frequency, second.frequency),
        (_per_million(models[0], first.frequency), _per_million(models[1], second.frequency)),
        _group_neighbors(models, term, n),
        group_contexts(first, second, n),
    )


def _profile(model: Thesaurus, term: str, sources: list[str]) -> Profile:
    [counts] = counts_of(model, [term], sources)
    return Profile(model.frequency(term), kept_contexts(model, term, sources), counts)


def _profile_in_words(model: Thesaurus, term: str, sources: list[str]) -> Profile:
    """As if the model had no phrases, except perhaps the term."""
    words = InWords(model, whole=term)
    [counts] = counts_of(model, [term], sources, words.block)
    kept = []
    for source, feature, score, count in kept_contexts(model, term, sources):
        kept.append(Context(source, words.feature(source, feature), score, count))
    for word, feature, count in words.inner_bigrams() if "bigram" in sources else ():
        if word == term:
            counts["bigram", feature] += count
            kept.append(Context("bigram", feature, count, count))
    frequency = max(words.frequencies()[term], model.frequency(term))
    return Profile(frequency, [context.read_by(model.reader) for context in kept], counts)


def _per_million(model: Thesaurus, frequency: int) -> float:
    """Of the tokens or, where the input was pairs, of the terms' occurrences."""
    tokens = token_count(model.manifest)
    return 1e6 * frequency / (tokens or sum(model.frequencies().values()))


def _group_neighbors(models: tuple[Thesaurus, Thesaurus], term: str, n: int) -> Groups[ComparedNeighbor]:
    depth = min(DEPTH, *(model.settings.get("neighbors", DEPTH) for model in models))
    lists = [[other for other, _ in model.similar_many([term], depth).get(term, [])] for model in models]
    own, others = ({other: rank for rank, other in enumerate(listed, 1)} for listed in lists)
    near, split = math.ceil(depth / FAR), phrases_differ(*models)

    def typical(ranks: dict[str, int], rivals: dict[str, int], rival: Thesaurus) -> list[str]:
        found = [other for other in list(ranks)[:near] if rivals.get(other, math.inf) > max(near, FAR * ranks[other])]
        return [other for other in found if not (split and " " in other) or rival.frequency(other)]

    first, second = typical(own, others, models[1]), typical(others, own, models[0])
    both = (own.keys() & others.keys()).difference(first, second)
    shared = sorted(both, key=lambda other: (own[other] + others[other], other))

    def with_ranks(group: list[str]) -> list[ComparedNeighbor]:
        return [ComparedNeighbor(other, (own.get(other), others.get(other))) for other in group[:n]]

    return Groups(with_ranks(first), with_ranks(shared), with_ranks(second))
