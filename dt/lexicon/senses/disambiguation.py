"""`disambiguate`: a word's sense in new sentences."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from dt.lexicon.senses.finding import centers_of, context_vectors
from dt.lexicon.senses.vectors import LENGTH, NOTHING, ContextVectors, windows_at
from dt.lexicon.text import Passage
from dt.models import ModelSource, as_thesaurus
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.arrays import Floats, Ints
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked, list_of_strings
from parsers_adapters.base.storage import PathLike
from parsers_adapters.terms import word_of

BATCH = 20_000  # sentences
CLUES = 3
LEAST_PULL = 0.25  # of a clue, beside the strongest
SHARPNESS = 16  # per unit of cosine. With it, a score is about the share of such choices that are right on pseudo-words


class Choice(NamedTuple):
    sense: int | None  # None if the word is not in the sentence
    score: float  # how sure, up to 1
    clues: list[str]  # the words that decided, the strongest first


@checked
def disambiguate(
    model: ModelSource,
    word: str,
    sentences: Iterable[str],
    *,
    lang: str | None = None,
    pipeline: PathLike | None = None,
) -> list[Choice]:
    """The sense of the word's first use in each sentence, numbered as by `senses`. Raises UnknownTerm.

    The model needs its text, or senses that were stored while it had it. `lang` or `pipeline` names a tagger, for a
    model whose tags or lemmas came with its input.

    >>> [choice.sense for choice in disambiguate("model", "directory", ["Remove the directory.", "Not here."])]
    [0, None]
    """
    from dt.lexicon.senses.terming import Termer  # a look-up need not wait for the tokenizer

    waiting, thesaurus = iter(list_of_strings("sentences", sentences)), as_thesaurus(model)
    term, numbers, centers = centers_of(thesaurus, word)
    vectors = context_vectors(thesaurus)
    termer = Termer.of(thesaurus, term, vectors.vocabulary.words, lang, pipeline)
    words = [word_of(known, thesaurus.tagging) for known in vectors.vocabulary.words.to_pylist()]
    choices = []
    while batch := list(islice(waiting, BATCH)):
        found = termer.find(batch)
        windows = windows_at(vectors.vocabulary.of_tokens(found.terms), found.offsets, found.tokens)
        own = [Choice(None, 0.0, []) for _ in batch]
        for line, sense, score, clues in zip(found.lines.tolist(), *_choose(vectors, centers, windows), strict=True):
            listed = dict.fromkeys(words[clue] for clue in clues if clue != NOTHING)
            own[line] = Choice(numbers[sense], score, list(listed))
        choices += own
    return choices


def margins_for(model: Thesaurus, word: str, sense: int) -> Callable[[Passage, Ints], Floats]:
    """A function that says by how much each of the word's tokens is nearer to this sense than to all its others."""
    _, numbers, centers = centers_of(model, word)
    vectors = context_vectors(model)
    if sense not in numbers:
        raise DtError(f"{word!r} has no sense {sense}. Choose from {', '.join(map(str, numbers))}.")

    def margins(passage: Passage, tokens: Ints) -> Floats:
        windows = windows_at(vectors.vocabulary.of_tokens(passage.terms), passage.offsets, tokens)
        cosines, own = vectors.embed(windows) @ centers.T / LENGTH**2, numbers.index(sense)
        return np.asarray(cosines[:, own] - np.delete(cosines, own, axis=1).max(axis=1, initial=-1))

    return margins


def _choose(vectors: ContextVectors, centers: Floats, windows: Ints) -> tuple[list[int], list[float], list[list[int]]]:
    """Each use's nearest center, how sure that is, and the words that speak for it most against the next nearest."""
    products = (vectors.embed(windows) @ centers.T).astype(np.float64)
    ranking = np.argsort(-products, axis=1, kind="stable")[:, :2]
    scores = 1 / np.exp(SHARPNESS * (products - products.max(axis=1, keepdims=True)) / LENGTH**2).sum(axis=1)
    clues = np.full((len(windows), CLUES), NOTHING)
    for best, second in np.unique(ranking, axis=0) if len(centers) > 1 else ():
        rows = np.flatnonzero((ranking == (best, second)).all(axis=1))
        pulls = vectors.pulls(windows[rows], centers[best] - centers[second])
        strongest = np.argsort(-pulls, axis=1, kind="stable")[:, :CLUES]
        pulls = np.take_along_axis(pulls, strongest, axis=1)
        clues[rows] = np.take_along_axis(windows[rows], strongest, axis=1) * (pulls > LEAST_PULL * pulls[:, :1])
    return ranking[:, 0].tolist(), scores.round(4).tolist(), clues.tolist()
