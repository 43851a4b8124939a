"""`build_dm` and `load_dm`: a Distributional Memory (Baroni and Lenci 2010), as its word by link-word matrix."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from dt.spaces.counting import counting, places, slots, space_settings
from dt.spaces.settings import DmSettings
from dt.spaces.space import Space, publish
from dt.stages.blocks import Tally
from dt.stages.count import Annotate, Batch, Count
from dt.stages.matrix import precedence
from dt.store import Draft, Hopeless, drafting
from parsers_adapters.arrays import Floats, Ints, sums
from parsers_adapters.errors import DtError
from parsers_adapters.inputs import Input, find_inputs
from parsers_adapters.links import find_links
from parsers_adapters.sentences import Arcs, Pairs, Sentences
from parsers_adapters.settings import ReadSettings
from parsers_adapters.sources import Contexts
from parsers_adapters.storage import PathLike
from parsers_adapters.strings import Coded, Strings, matches
from parsers_adapters.tensors import INVERSE, Triples, read_triples
from parsers_adapters.word_classes import split_class

LINKS = "links"


def build_dm(corpus: Any, output: PathLike, *, spark: Any = None, **options: Any) -> Space:
    """Build a Distributional Memory of parsed text in the folder `output`, and open it.

    `corpus` and `spark` are as for `dt.build`. The options are the fields of `dt.spaces.settings.DmSettings`.
    """
    settings = space_settings(DmSettings, options, spark, "deps")

    def stage(own: DmSettings, annotator: Annotate, *others: Any) -> Count:
        return CountLinks(own, partial(_link, own, annotator), *others)

    with counting(corpus, output, settings, stage, _pairs_per_token) as counts:
        blocks = [_triples(pairs) for pairs in counts.pairs(LINKS)]
        if not blocks:
            raise Hopeless(
                "The input gives no links between nouns, verbs and adjectives. They need Universal, Penn or STTS "
                "tags, and the labels of Universal Dependencies, Stanford, spaCy or TIGER."
            )
        triples, seen = Triples.concat(blocks), counts.frequencies(LINKS)
        triples = replace(triples, weights=three_way_lmi(triples).astype(np.float32))
        first, second = (_frequencies(words.values, seen)[words.codes] for words in (triples.first, triples.second))
        frequent, positive = np.minimum(first, second) >= settings.min_frequency, triples.weights > 0
        counts.details["dropped"]["triples by min_frequency"] = int(np.count_nonzero(~frequent))
        counts.details["dropped"]["triples by significance"] = int(np.count_nonzero(frequent & ~positive))
        if not (frequent & positive).any():
            raise Hopeless("No triple is left. Use more text, or lower --min-frequency.")
        _publish(counts.draft, triples[frequent & positive].with_inverses(), seen, **counts.details)
    return Space.open(output)


def load_dm(
    files: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    overwrite: bool = False,
) -> Space:
    """Make a space of a published tensor: lines of word, link, word and weight. Inverses are added if it has none."""
    settings, dropped = ReadSettings(format="text", encoding=encoding, skip_bad=skip_bad), Counter[str]()
    inputs = find_inputs(files if isinstance(files, list | tuple) else [files], settings)  # type: ignore[list-item]
    with drafting(output, overwrite) as draft:
        if not (blocks := read_triples(inputs, settings, dropped)):
            raise DtError("The tensor is empty: there is no triple with a weight in it.")
        triples = Triples.concat(blocks)
        blocks.clear()
        if not matches(triples.links.values, f"{INVERSE}$").any():
            triples = triples.with_inverses()
        classes = [split_class(word)[1] for word in triples.first.values.to_pylist()]
        if tagged := classes.count(None) < len(classes) / 2:  # otherwise `type-a` is just a word
            triples = replace(triples, first=triples.first.map(_our_tag), second=triples.second.map(_our_tag))
        named = [{"name": input.name, "format": "tensor"} for input in inputs]
        _publish(draft, triples, None, settings={"pos": tagged}, inputs=named, dropped=dict(dropped))
    return Space.open(output)


@dataclass(frozen=True)
class CountLinks(Count):
    """Counts direct triples only: `book` has `(obj,read)`. Inverses copy their weights."""

    def contexts(self, batch: Batch) -> Iterator[tuple[str, list[Contexts]]]:
        for arcs in batch.arcs.values():
            assert arcs.labels is not None
            yield LINKS, [Contexts(batch.terms[arcs.dependents], (arcs.labels, batch.terms[arcs.heads]))]


def three_way_lmi(counted: Triples) -> Floats:
    """O · ln(O / E), where E takes both words and the link as independent."""
    counts = counted.weights
    first, link, second = (
        sums(column.codes, counts, len(column.values)).astype(np.float64)[column.codes]
        for column in (counted.first, counted.links, counted.second)
    )
    return np.asarray(counts * np.log(counts * float(counts.sum()) ** 2 / (first * link * second)))


def link_word_columns(links: Coded, words: Coded) -> tuple[Ints, Any]:
    """Each row's column, and the table of columns: the distinct pairs, in order."""
    links, words = links.sorted(), words.sorted()
    keys = links.codes.astype(np.int64)
    keys <<= 32
    keys |= words.codes
    encoded = pc.dictionary_encode(keys)  # needs far less memory than sorting all rows
    distinct, ranks = np.unique(encoded.dictionary.to_numpy(), return_inverse=True)
    table = pa.table({"link": links.values.take(distinct >> 32), "word": words.values.take(distinct & 0xFFFFFFFF)})
    return ranks.astype(np.int32)[encoded.indices.to_numpy()], table


def _publish(draft: Draft, triples: Triples, seen: Tally | None, **details: Any) -> None:
    """Unfold the triples into a row for each first word. Repeated triples add up."""
    columns, features = link_word_columns(triples.links, triples.second)
    terms = triples.first.compact()
    frequencies = np.zeros(len(terms.values), np.int64) if seen is None else _frequencies(terms.values, seen)
    order, rows = precedence(terms.values, np.bincount(terms.codes) if seen is None else frequencies)
    matrix = sparse.csr_array((triples.weights, (rows[terms.codes], columns)), shape=(len(order), len(features)))
    publish(draft, terms.values.take(order), frequencies[order], matrix, features, space="dm", **details)


def _link(
    settings: DmSettings, annotator: Annotate, sentences: Sentences, dropped: Counter[str]
) -> tuple[Sentences, dict[str, Arcs]]:
    sentences, arcs = annotator(sentences, dropped)
    sentences, links = find_links(sentences, arcs["deps"], (settings.lang or "").lower() == "de", settings.max_gap)
    return sentences, {"deps": links}


def _pairs_per_token(inputs: list[Input]) -> float:
    if other := next((input for input in inputs if input.kind != "parsed"), None):
        raise DtError(
            f"{other.name} is not parsed text. Parse it with `dt parse --parser spacy` or, if it is a tensor of "
            "words, links and weights, pass --format tensor."
        )
    return 1


def _triples(pairs: Pairs) -> Triples:
    links, words = (Coded.of(slot)[pairs.features.codes] for slot in slots(pairs.features.values))
    return Triples(pairs.terms, links, words, pairs.counts)


def _frequencies(terms: Strings, seen: Tally) -> Ints:
    return np.asarray(seen.counts[places(terms, seen.terms)])


def _our_tag(term: str) -> str:
    word, part = split_class(term)
    return f"{word}#{part}" if part else term
