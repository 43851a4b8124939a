"""Scoring senses by the adjusted Rand index: on pseudo-words from a model's own text, and on labelled sentences."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from dt.lexicon.frequencies import frequent_terms
from dt.lexicon.senses import disambiguate, settings_for
from dt.lexicon.senses.finding import centers_of, context_vectors, inducer_for
from dt.lexicon.senses.uses import LEAST_USES, Uses, sampled_sentences
from dt.lexicon.senses.vectors import NOTHING
from dt.lexicon.text import open_text
from dt.models import ModelSource, as_thesaurus
from dt.models.answers import UnknownTerm
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import Options, option
from parsers_adapters.base.storage import PathLike
from parsers_adapters.base.strings import strings
from parsers_adapters.corpus.tables import read_records
from parsers_adapters.terms import caseless, word_class

log = logging.getLogger("dt")

TESTED_USES = 400  # of each half of a pseudo-word
FUNCTION_WORDS = 150  # the commonest terms, which are not drawn
COLUMNS = ("word", "sense", "sentence")


@dataclass(frozen=True, kw_only=True)
class PseudoSettings(Options):
    pairs: int = option(50, "Pseudo-words to make.", least=1)
    min_frequency: int = option(150, "Least frequency of a drawn word.", least=LEAST_USES)
    max_frequency: int = option(1500, "Highest frequency of a drawn word.", least=LEAST_USES)
    seed: int = option(0, "Seeds the drawing and pairing of words.", least=0)


class Labelled(NamedTuple):
    word: str
    sense: str
    sentence: str


class Score(NamedTuple):
    """One word's. The controls put all its sentences in one sense, or shuffle the model's choices."""

    word: str
    sentences: int
    skipped: int  # sentences in which the word was not found
    true_senses: int
    senses: int
    ari: float
    one_sense: float
    random: float


def adjusted_rand_index(first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    """1 if two groupings agree, and about 0 if they have nothing to do with each other (Hubert and Arabie 1985).

    >>> adjusted_rand_index("aabb", [1, 1, 0, 0]), round(adjusted_rand_index("aabb", [0, 0, 1, 2]), 2)
    (1.0, 0.57)
    """

    def pairs(items: Sequence[Hashable]) -> int:
        return sum(count * (count - 1) // 2 for count in Counter(items).values())

    both, left, right = pairs(list(zip(first, second, strict=True))), pairs(first), pairs(second)
    expected = left * right / max(pairs([0] * len(first)), 1)
    best = (left + right) / 2
    return 1.0 if best == expected else (both - expected) / (best - expected)


def score(word: str, truth: Sequence[Hashable], chosen: Sequence[int], senses: int, skipped: int = 0) -> Score:
    shuffles = (random.Random(seed).sample(chosen, len(chosen)) for seed in range(5))
    return Score(
        word,
        sentences=len(truth),
        skipped=skipped,
        true_senses=len(set(truth)),
        senses=senses,
        ari=adjusted_rand_index(truth, chosen),
        one_sense=adjusted_rand_index(truth, [0] * len(truth)),
        random=fmean(adjusted_rand_index(truth, shuffled) for shuffled in shuffles),
    )


def evaluate_pseudo_words(
    model: ModelSource, settings: PseudoSettings, words: Sequence[str] | None = None
) -> list[Score]:
    """Pool the uses of two words as if they were one, find its senses, and see whether they part the two again."""
    thesaurus = as_thesaurus(model)
    open_text(thesaurus)
    terms = _drawn(thesaurus, settings) if words is None else _listed(thesaurus, words)
    if len(terms) < 2:
        raise DtError(
            "Fewer than two words are common enough for a pseudo-word. "
            + ("Lower --min-frequency." if words is None else f"List words with at least {LEAST_USES} uses.")
        )
    random.Random(settings.seed).shuffle(terms)
    pairs = list(zip(terms[::2], terms[1::2], strict=False))[: settings.pairs]
    return [_score_pair(thesaurus, pair) for pair in pairs]


def _drawn(model: Thesaurus, settings: PseudoSettings) -> list[str]:
    """Plain words of middling frequency, and only nouns if the model has tags."""
    frequent, terms = frequent_terms(model.table("terms"), settings.min_frequency), dict[str, str]()
    if not len(frequent.counts):
        return []
    ranked = frequent.largest(len(frequent.counts))
    start = min(FUNCTION_WORDS, len(ranked.counts) // 2)
    for term, frequency in zip(ranked.terms[start:].to_pylist(), ranked.counts[start:], strict=True):
        word, tag = model.split(term)
        is_plain = word.isalpha() and len(word) > 3 and (tag is None or word_class(tag) == "NOUN")
        if is_plain and frequency <= settings.max_frequency:
            terms.setdefault(caseless(word)[:5], term)  # or two forms of one word might be paired
    return list(terms.values())


def _listed(model: Thesaurus, words: Sequence[str]) -> list[str]:
    terms = [term for term in dict.fromkeys(map(model.normalize, words)) if model.frequency(term) >= LEAST_USES]
    if len(terms) < len(words):
        log.info("Left out %d listed words that have fewer than %d uses.", len(words) - len(terms), LEAST_USES)
    return terms


def _score_pair(model: Thesaurus, pair: tuple[str, str]) -> Score:
    vectors, frequency = context_vectors(model), np.array([sum(map(model.frequency, pair))])
    inducer = inducer_for(model, vectors, settings_for({}, model.manifest.get("senses", {})))
    halves = [Uses.of_term(model, vectors.vocabulary, term) for term in pair]
    for half in halves:
        half.windows[np.isin(half.windows, vectors.vocabulary.numbers(strings(pair)))] = NOTHING

    sentences = np.concatenate([half.sentences for half in halves])
    windows = np.vstack([half.windows for half in halves])
    sampled = sentences < sampled_sentences(frequency, len(open_text(model)))
    pooled = Uses.sampled(np.zeros(sampled.sum(), np.int32), 1, sentences[sampled], windows[sampled])
    splits = next(inducer.split(frequency, pooled), None)
    centers = splits[0].centers if splits else np.zeros((1, vectors.dimensions))

    tested = [half.windows[:TESTED_USES] for half in halves]
    chosen = (vectors.embed(np.vstack(tested)) @ centers.T).argmax(axis=1).tolist()
    return score("+".join(pair), [0] * len(tested[0]) + [1] * len(tested[1]), chosen, len(centers))


def read_labelled(path: PathLike) -> list[Labelled]:
    """A table with the columns word, sense and sentence. A sense may have any name."""
    rows = []
    for line, cells in read_records(path, COLUMNS):
        if empty := [column for column in COLUMNS if not cells[column]]:
            raise DtError(f"{path}, line {line}: the {empty[0]} is missing.")
        rows.append(Labelled(*(cells[column] for column in COLUMNS)))
    if not rows:
        raise DtError(f"{path} has a header, but no sentences.")
    return rows


def evaluate_labelled(
    model: ModelSource, rows: Sequence[Labelled], *, lang: str | None = None, pipeline: PathLike | None = None
) -> list[Score]:
    """Compare each word's labels with the senses that `disambiguate` picks. Unknown words are left out."""
    thesaurus, by_word, scores = as_thesaurus(model), defaultdict(list), []
    for row in rows:
        by_word[row.word].append(row)
    for word, labelled in by_word.items():
        try:
            choices = disambiguate(thesaurus, word, [row.sentence for row in labelled], lang=lang, pipeline=pipeline)
        except UnknownTerm as error:
            log.warning("Left out: %r %s.", word, error.reason)
            continue
        truth = [caseless(row.sense) for row, choice in zip(labelled, choices, strict=True) if choice.sense is not None]
        chosen = [choice.sense for choice in choices if choice.sense is not None]
        if len(chosen) < 2:
            log.warning("Left out: fewer than two of its sentences hold %r as the model spells it.", word)
        else:
            scores.append(score(word, truth, chosen, len(centers_of(thesaurus, word)[1]), len(labelled) - len(chosen)))
    if not scores:
        raise DtError(f"No word could be scored. The first row was read as {list(rows[0]) if rows else None!r}.")
    return scores
