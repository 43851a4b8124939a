"""`build_bow`: a bag-of-words space. Count words in a window, weight the counts, and reduce them by SVD."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn, Unpack

import numpy as np
import pyarrow as pa
from scipy import sparse

from dt.construction import svd
from dt.construction.stages.count import Batch
from dt.construction.stages.matrix import precedence
from dt.construction.stages.significance import significance
from dt.construction.windows import Occurrences, SendWindows, Windows, load_rows, save_rows
from dt.engines import Report, Sent, Session
from dt.engines.corpus import CorpusSource
from dt.engines.resources import cores
from dt.engines.routing import Tally, route
from dt.models.space import Space
from dt.spaces.counting import CountHalf, Counts, counting, space_settings
from dt.spaces.settings import BowOptions, BowSettings
from dt.spaces.storing import check_room, publish
from dt.store.draft import Hopeless
from dt.store.manifest import Manifest
from parsers_adapters.base.arrays import Ints, owners
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.indexing import places
from parsers_adapters.base.storage import Location, PathLike
from parsers_adapters.base.strings import Coded, Strings, matches
from parsers_adapters.corpus.inputs import Input
from parsers_adapters.corpus.sentences import MISSING
from parsers_adapters.sources import Contexts
from parsers_adapters.terms import OTHER, punctuation_pattern, word_class

CONTENT = "content"  # a source that counts each word's uses as a content word
TOO_SMALL = "Fewer than two terms have a context. Use more text, or lower --min-frequency."


def build_bow(corpus: CorpusSource, output: PathLike, *, spark: Session = None, **options: Unpack[BowOptions]) -> Space:
    """Build a window space in the folder `output`, and open it.

    `corpus` and `spark` are as for `dt.build`. The options are the fields of `dt.spaces.settings.BowSettings`.

    >>> build_bow("corpus.txt", "space", dimensions=20).matrix.shape[1]
    20
    """
    settings = space_settings(BowSettings, options, CONTENT)

    def pairs_per_token(inputs: list[Input]) -> float:
        if pairs := [input.name for input in inputs if input.kind == "pairs"]:
            raise DtError(f"{pairs[0]} holds ready pairs, but a window needs sentences.")
        return settings.window  # a window takes about as much memory as so many pairs

    with counting(corpus, output, settings, spark, CountContent, pairs_per_token, keep_tokens=True) as counts:
        start = time.perf_counter()
        seen = counts.frequencies(CONTENT)
        terms = _terms(counts, seen, settings)
        if not len(terms.terms):
            raise Hopeless(TOO_SMALL)
        contexts = _context_words(counts, seen, settings)
        reach = np.arange(1, settings.window + 1)
        offsets = np.append(-reach[::-1], reach) if settings.positional else np.array([0])
        matrix = weighted(_cells(counts, terms.terms, contexts, settings), settings.significance)
        filled = np.flatnonzero(np.diff(matrix.indptr))
        if len(filled) < 2:
            raise Hopeless(TOO_SMALL)
        counts.details["dropped"]["terms without a context"] = matrix.shape[0] - len(filled)
        matrix = matrix[filled]
        if settings.dimensions:
            check_room(len(filled) * settings.dimensions * 4, "Raise --min-frequency, or lower --dimensions.")
            with svd.one_blas_thread():
                found = svd.directions(matrix[: settings.svd_terms], settings.dimensions, settings.svd_power, cores())
            matrix = svd.product(matrix, found, cores())
        place, word = np.divmod(np.arange(len(offsets) * len(contexts)), len(contexts))
        features = pa.table({"offset": offsets[place], "word": contexts.take(word)})
        counts.draft.seconds["vectors"] = round(time.perf_counter() - start, 2)
        kept = terms.terms.take(filled), terms.counts[filled]
        publish(counts.draft, *kept, matrix, features, Manifest(space="bow") | counts.details)
    return Space.open(output)


@dataclass(frozen=True)
class CountContent(CountHalf):
    """Counts the uses of each term as a noun, verb or adjective. A token without a tag is such a use."""

    settings: BowSettings

    def contexts(self, batch: Batch) -> Iterator[tuple[str, list[Contexts]]]:
        terms = batch.terms
        if batch.tags is not None and not self.settings.all_words:
            terms = terms[batch.tags.lookup(lambda tag: tag == MISSING or word_class(tag) != OTHER, bool)]
        yield CONTENT, [Contexts.count(terms, terms)]


@dataclass(frozen=True)
class CountRows:
    """Saves the rows of the terms that belong to a part."""

    settings: BowSettings
    terms: Strings
    homes: dict[int, Ints]  # each part's terms
    context_words: int
    folder: Location

    def __call__(self, part: int, blocks: Iterator[Windows]) -> Sent[NoReturn, Location]:
        if part in self.homes:
            occurrences = Occurrences(self.terms.take(self.homes[part]), blocks, self.context_words)
            rows = occurrences.count(self.settings.window, self.settings.positional)
            save_rows(self.folder / str(part), rows.tocsc().tocsr(), self.homes[part])  # which sorts each row
            yield Report(self.folder / str(part))


def weighted(counts: Any, measure: str) -> Any:
    """Each cell's significance, where it is positive. The marginals are those of this matrix."""
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    scores = significance(measure, counts.data, rows[owners(counts.indptr)], columns[counts.indices], int(rows.sum()))
    weights = scores.clip(0).astype(np.float32)
    matrix = sparse.csr_array((weights, counts.indices, counts.indptr), counts.shape, copy=True)
    matrix.eliminate_zeros()
    return matrix


def _terms(counts: Counts, seen: Tally, settings: BowSettings) -> Tally:
    """The rows. As in a thesaurus, punctuation is only ever a context."""
    rare = seen.counts < settings.min_frequency
    punctuation = matches(seen.terms, punctuation_pattern(settings.pos))
    counts.details["dropped"]["terms by min_frequency"] = int(rare.sum())
    order = precedence(seen.terms, seen.counts)[0]
    order = order[~(rare | punctuation)[order]]
    return Tally(seen.terms.take(order), seen.counts[order])


def _context_words(counts: Counts, seen: Tally, settings: BowSettings) -> Strings:
    """The most frequent terms that are content words in at least half of their uses."""
    uses = Tally.sum([Tally.of(pairs.terms, pairs.counts) for pairs in counts.pairs(CONTENT)])
    order = precedence(uses.terms, uses.counts)[0]
    frequencies = seen.counts.take(places(uses.terms, seen.terms))
    order = order[((uses.counts > 0) & (2 * uses.counts >= frequencies))[order]]
    if not len(order):
        raise Hopeless("No word is tagged as a noun, verb or adjective. For another tag set, pass --all-words.")
    return uses.terms.take(order[: settings.context_words])


def _cells(counts: Counts, terms: Strings, contexts: Strings, settings: BowSettings) -> Any:
    """The counts, with a run of columns for each offset, and in it one for each context word."""
    engine, parts = counts.engine, counts.parts
    windows = SendWindows(contexts, settings.window, parts).run(engine, counts.keeper.token_sources())
    counter = CountRows(
        settings, terms, dict(route(Coded.each(terms), parts)), len(contexts), counts.draft.work / "rows"
    )
    files = engine.run("count windows", counter, windows)[1]
    return load_rows(files, len(contexts) * (2 * settings.window if settings.positional else 1))
