"""From a model to its candidate pairs and their measures: all that comes before the judging."""

from dataclasses import dataclass

import numpy as np

from dt.lexicon.synonyms.abbreviations import SHORTENED
from dt.lexicon.synonyms.candidates import DEFINED, Candidates, propose
from dt.lexicon.synonyms.corpus import Corpus
from dt.lexicon.synonyms.joins import Joins
from dt.lexicon.synonyms.language import Language
from dt.lexicon.synonyms.looks import word_measures
from dt.lexicon.synonyms.nearness import Lists, list_measures
from dt.lexicon.synonyms.usage import Usage, text_measures
from dt.lexicon.synonyms.vocabulary import Vocabulary
from dt.lexicon.text import has_text, open_text
from dt.models import Model
from parsers_adapters.base.arrays import Floats, Ints

Measures = dict[str, Floats]  # by name, a number for each pair


@dataclass(frozen=True)
class Sightings:
    """What a person can look up in the text."""

    corpus: Corpus
    counts: dict[str, Ints | Floats]  # of each pair, by pattern
    examples: Ints  # a sentence for each pair, or -1


@dataclass(frozen=True)
class Measured:
    vocabulary: Vocabulary
    language: Language
    pairs: Candidates
    measures: Measures
    sightings: Sightings | None  # if the model has its text

    def words(self) -> list[tuple[str, str]]:
        """Of each pair, as they are written."""
        written = self.vocabulary.written
        return [(written[a], written[b]) for a, b in zip(self.pairs.first, self.pairs.second, strict=True)]


def measure(model: Model) -> Measured:
    vocabulary = Vocabulary(model)
    language = Language.of(vocabulary)
    lists = Lists(model, vocabulary, language)
    corpus = Corpus.read(open_text(model), vocabulary, language) if has_text(model) else None
    pairs = propose(model, vocabulary, language, lists, corpus)
    first, second, size = pairs.first, pairs.second, len(vocabulary)
    measures = word_measures(vocabulary, language, pairs)
    measures |= list_measures(lists, first, second, size)
    measures["outdone"] = _outdone(vocabulary, language, pairs, measures["rank"] + measures["rank back"])
    measures["reranked"] = np.full(len(first), float(model.manifest.get("settings", {}).get("rerank", False)))
    if not corpus:
        return Measured(vocabulary, language, pairs, measures, None)

    usage = Usage(corpus, vocabulary, pairs.phrases)
    meetings = usage.meetings(first, second)
    measures |= text_measures(usage, meetings, first, second)
    for name, shares in usage.cue_shares(language).items():
        measures[f"{name} cues"] = shares[first] + shares[second]
        measures[f"{name} cues, gap"] = np.abs(shares[first] - shares[second])
    tokens = np.where(meetings.example >= 0, meetings.example, usage.first_tokens()[second])
    scale = usage.counts[second] / meetings.searched.clip(1)
    counts: dict[str, Ints | Floats] = {"same sentence": np.rint(meetings.sentence * scale)}
    if language.patterns:
        joins = Joins(corpus, language.patterns.groups, size)
        measures |= joins.measures(usage, lists, first, second)
        counts |= joins.counts(first, second)
        joined = joins.example(first, second)
        tokens = np.where(joined >= 0, joined, tokens)
    examples = corpus.sentence_of(tokens)
    for row in np.flatnonzero(pairs.routes == DEFINED):
        a, b = int(first[row]), int(second[row])
        examples[row] = (pairs.definitions.get((a, b)) or pairs.definitions[b, a])[0]
    counts["defined"] = np.rint(np.expm1(measures.get("times defined", np.zeros(len(first)))))
    sightings = Sightings(corpus, counts, examples)
    return Measured(vocabulary, language, pairs, measures, sightings)


def _outdone(vocabulary: Vocabulary, language: Language, pairs: Candidates, distances: Floats) -> Floats:
    """1 where the short form has a likelier long form: `ha` is closer to `hectare` than to `harvested`."""
    outdone, meanings = np.zeros(len(distances)), dict[str, str]()
    rows = np.flatnonzero(np.isin(pairs.routes, (DEFINED, *SHORTENED)))
    for row in rows[np.lexsort((distances[rows], pairs.routes[rows] != DEFINED))]:
        short, long = sorted((vocabulary.keys[pairs.first[row]], vocabulary.keys[pairs.second[row]]), key=len)
        outdone[row] = meanings.setdefault(short, language.stem(long)) != language.stem(long)
    return outdone
