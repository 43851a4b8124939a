"""From matches of patterns to each noun's hypernyms."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dt.lexicon.labels.nouns import Nouns
from dt.lexicon.labels.table import Entry
from dt.lexicon.patterns import Patterns, choose_patterns, find_matches
from dt.lexicon.text import Passage, Text
from dt.models.thesaurus import Thesaurus
from parsers_adapters.base.indexing import pair_keys
from parsers_adapters.terms import caseless, lower_case, split_tag, word_class

HALF_GROUP = "likely"  # its matches count half
MOST_HYPERNYMS = 40  # of one noun


class Sighting(NamedTuple):
    """One match. The words have no tags."""

    word: str
    hypernym: str
    starts_sentence: bool  # the word does
    weight: float
    length: int  # of the sentence
    sentence: int


def own_patterns(text: Text) -> Patterns | None:
    """Those that come with the product, if the text is in one of their languages."""
    return choose_patterns(text, Path(__file__).parent)


def noun_of(term: str, tagged: bool) -> str | None:
    """The term's word, unless its tag says that it is no noun."""
    word, tag = split_tag(term, tagged)
    return word if tag is None or word_class(tag) == "NOUN" else None


def sightings(patterns: Patterns, passage: Passage, tagged: bool) -> Iterator[Sighting]:
    groups, x, y = find_matches(patterns, passage)
    weights = np.array([0.5 if group == HALF_GROUP else 1.0 for group in patterns.groups])[groups]
    order = np.argsort(-weights, kind="stable")
    rows = order[np.unique(pair_keys(x[order], y[order]), return_index=True)[1]]  # by its best group
    x, y, sentences = x[rows], y[rows], passage.sentence_of(y[rows])
    words, hypernyms = passage.terms[y].to_list(), passage.terms[x].to_list()
    starts, lengths = y == passage.offsets[sentences], np.diff(passage.offsets)[sentences]
    facts = zip(starts.tolist(), weights[rows].tolist(), lengths.tolist(), passage.ids[sentences].tolist(), strict=True)
    for below, above, fact in zip(words, hypernyms, facts, strict=True):
        if (word := noun_of(below, tagged)) and (hypernym := noun_of(above, tagged)):
            for reading in _with_head(hypernym, patterns):
                yield Sighting(word, reading, *fact)


def _with_head(phrase: str, patterns: Patterns) -> list[str]:
    """What is a `musical instrument` is an `instrument` too, and `other instruments` are only that."""
    words = phrase.split()
    if len(words) < 2:
        return [phrase]
    head = words[0 if patterns.head == "first" else -1]
    plain = [lower_case(word) not in patterns.function_words for word in words]
    if all(plain):
        return [phrase, head] if words[0].islower() else [phrase]
    if len(words) == 2 and plain[words.index(head)]:
        return [head]
    return [phrase] if plain[0] and plain[-1] else []


def entries(
    model: Thesaurus, patterns: Patterns, seen: Sequence[Sighting], others: Collection[str] = ()
) -> dict[str, Entry]:
    """An entry for each form of the nouns that were seen, on either side of a pattern, and of the other words."""
    hypernyms = {sighting.hypernym for sighting in seen}
    nouns = Nouns(model, patterns, hypernyms | {sighting.word for sighting in seen} | set(others))
    labels = {hypernym: nouns.base(nouns.usual_case(hypernym)) for hypernym in hypernyms}

    pairs: dict[str, dict[str, list[Sighting]]] = defaultdict(lambda: defaultdict(list))
    for sighting in seen:
        base = nouns.base(nouns.usual_case(sighting.word) if sighting.starts_sentence else sighting.word)
        label = labels[sighting.hypernym]
        if len(label) > 1 and lower_case(label) not in patterns.vague and caseless(label) != caseless(base):
            pairs[base][label].append(sighting)

    found = {}
    for base in {*pairs, *labels.values(), *map(nouns.base, others)}:
        for form in nouns.forms(base):
            found[form] = Entry(nouns.base(form), nouns.per_million(nouns.base(form)), [], [], [], [], [])
    for base, by_label in pairs.items():
        _add_hypernyms(found[base], by_label, nouns)
    return found


def _add_hypernyms(entry: Entry, by_label: dict[str, list[Sighting]], nouns: Nouns) -> None:
    """Square roots keep one often repeated pair, and one often listed noun, from outvoting the others."""
    amounts = {label: sum(sighting.weight for sighting in seen) for label, seen in by_label.items()}
    scale = 1 / math.sqrt(1 + sum(amounts.values()))
    weights = {label: min(amount, math.sqrt(amount)) * scale for label, amount in amounts.items()}
    for label in sorted(weights, key=lambda label: (-weights[label], label))[:MOST_HYPERNYMS]:
        clearest = min(by_label[label], key=lambda sighting: (-sighting.weight, sighting.length, sighting.sentence))
        entry.hypernyms.append(label)
        entry.counts.append(len(by_label[label]))
        entry.weights.append(weights[label])
        entry.rates.append(nouns.per_million(label))
        entry.sentences.append(clearest.sentence)
