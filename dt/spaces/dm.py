"""`build_dm` and `load_dm`: a Distributional Memory (Baroni and Lenci 2010), as its word by link-word matrix."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from dt.construction.stages.count import Batch
from dt.construction.stages.matrix import precedence
from dt.engines import Session
from dt.engines.corpus import CorpusSource
from dt.engines.routing import Tally
from dt.models.space import Space
from dt.spaces.counting import CountHalf, counting, slots, space_settings
from dt.spaces.links import find_links
from dt.spaces.settings import DmOptions, DmSettings
from dt.spaces.storing import publish
from dt.spaces.tensors import INVERSE, Triples, read_triples
from dt.store.draft import Draft, Hopeless, drafting
from dt.store.manifest import InputRecord, Manifest
from parsers_adapters.base.arrays import Floats, Ints, sums
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.indexing import places
from parsers_adapters.base.options import checked
from parsers_adapters.base.storage import PathLike, Paths, listed_paths
from parsers_adapters.base.strings import Coded, Strings, matches
from parsers_adapters.corpus.inputs import Input, find_inputs
from parsers_adapters.corpus.sentences import Arcs, Pairs, Sentences
from parsers_adapters.corpus.settings import ReadSettings
from parsers_adapters.sources import Contexts
from parsers_adapters.terms import split_class, with_tag

LINKS = "links"


def build_dm(corpus: CorpusSource, output: PathLike, *, spark: Session = None, **options: Unpack[DmOptions]) -> Space:
    """Build a Distributional Memory of parsed text in the folder `output`, and open it.

    `corpus` and `spark` are as for `dt.build`. The options are the fields of `dt.spaces.settings.DmSettings`.

    >>> rows = ["1 Dogs dog NOUN _ _ 2 nsubj", "2 chase chase VERB _ _ 0 root", "3 cats cat NOUN _ _ 2 obj"]
    >>> _ = Path("parsed.conllu").write_text("\\n".join(rows).replace(" ", "\\t"))
    >>> sorted(build_dm("parsed.conllu", "dm").terms())
    ['cat#NOUN', 'chase#VERB', 'dog#NOUN']
    """
    settings = space_settings(DmSettings, options, "deps")

    with counting(corpus, output, settings, spark, CountLinks, _pairs_per_token) as counts:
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
        _publish(counts.draft, triples[frequent & positive].with_inverses(), seen, counts.details)
    return Space.open(output)


@checked
def load_dm(
    files: Paths,
    output: PathLike,
    *,
    encoding: str = "utf-8",
    skip_bad: bool = False,
    overwrite: bool = False,
) -> Space:
    """Make a space of a published tensor: lines of word, link, word and weight. Inverses are added if it has none.

    >>> _ = Path("tensor.txt").write_text("dog sbj bark 2\\nseal sbj bark 1\\n")
    >>> load_dm("tensor.txt", "loaded").similar("dog")
    [Neighbor(term='seal', score=1.0)]
    """
    settings, dropped = ReadSettings(format="text", encoding=encoding, skip_bad=skip_bad), Counter[str]()
    inputs = find_inputs(listed_paths(files), settings)
    with drafting(output, inputs=[input.location for input in inputs], overwrite=overwrite) as draft:
        if not (blocks := read_triples(inputs, settings, dropped)):
            raise DtError("The tensor is empty: there is no triple with a weight in it.")
        triples = Triples.concat(blocks)
        blocks.clear()
        if not matches(triples.links.values, f"{INVERSE}$").any():
            triples = triples.with_inverses()
        classes = [split_class(word)[1] for word in triples.first.values.to_pylist()]
        if tagged := classes.count(None) < len(classes) / 2:  # otherwise `type-a` is just a word
            triples = replace(triples, first=triples.first.map(_our_tag), second=triples.second.map(_our_tag))
        named: list[InputRecord] = [{"name": input.name, "format": "tensor"} for input in inputs]
        _publish(draft, triples, None, {"settings": {"pos": tagged}, "inputs": named, "dropped": dict(dropped)})
    return Space.open(output)


@dataclass(frozen=True)
class CountLinks(CountHalf):
    """Counts direct triples only: `book` has `(obj,read)`. Inverses copy their weights."""

    settings: DmSettings

    def annotate(self, sentences: Sentences, dropped: Counter[str]) -> tuple[Sentences, dict[str, Arcs]]:
        sentences, arcs = super().annotate(sentences, dropped)
        german = (self.settings.lang or "").lower() == "de"
        sentences, links = find_links(sentences, arcs["deps"], german, self.settings.max_gap)
        return sentences, {"deps": links}

    def contexts(self, batch: Batch) -> Iterator[tuple[str, list[Contexts]]]:
        for arcs in batch.arcs.values():
            assert arcs.labels is not None
            yield LINKS, [Contexts.count(batch.terms[arcs.dependents], arcs.labels, batch.terms[arcs.heads])]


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


def _publish(draft: Draft, triples: Triples, seen: Tally | None, details: Manifest) -> None:
    """Unfold the triples into a row for each first word. Repeated triples add up."""
    columns, features = link_word_columns(triples.links, triples.second)
    terms = triples.first.compact()
    frequencies = np.zeros(len(terms.values), np.int64) if seen is None else _frequencies(terms.values, seen)
    order, rows = precedence(terms.values, np.bincount(terms.codes) if seen is None else frequencies)
    matrix = sparse.csr_array((triples.weights, (rows[terms.codes], columns)), shape=(len(order), len(features)))
    publish(draft, terms.values.take(order), frequencies[order], matrix, features, Manifest(space="dm") | details)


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
    return with_tag(*split_class(term))
