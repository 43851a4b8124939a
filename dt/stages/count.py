"""Step 1a: read pieces of the corpus, and count their pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dt.engines.base import REPORT
from dt.settings import CountSettings
from dt.stages.blocks import Tally, send_counts, send_frequencies
from dt.stages.fingerprint import fingerprint
from parsers_adapters.arrays import Ints, offsets_of
from parsers_adapters.errors import DtError
from parsers_adapters.inputs import Input
from parsers_adapters.phrases import Phrases
from parsers_adapters.pieces import Piece, read
from parsers_adapters.sentences import MISSING, Arcs, Pairs, Sentences
from parsers_adapters.sources import NGRAMS, Contexts, arc_contexts, count_contexts, tagged, words_of
from parsers_adapters.strings import Coded

# Adds tags and lemmas where they are needed, finds each parser's arcs, and counts what it drops.
Annotate = Callable[[Sentences, Counter[str]], tuple[Sentences, dict[str, Arcs]]]


def source_names(input: Input, features: Sequence[str]) -> dict[str, str]:
    """For each of the features asked for, the source that it is stored as."""
    if input.kind == "pairs":
        return {"pairs": input.source}
    return {feature: input.source if feature == "deps" else feature for feature in features}


@dataclass
class Read:
    """A task's report."""

    totals: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by input
    dropped: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Batch:
    terms: Coded
    offsets: Ints
    arcs: dict[str, Arcs]  # by source
    tags: Coded | None = None


@dataclass(frozen=True)
class Count:
    settings: CountSettings
    annotator: Annotate
    parts: int
    batch_tokens: int
    phrases: Phrases | None = None

    def __call__(self, part: int, pieces: Iterator[Piece]) -> Iterator[tuple[int, Any]]:
        report, tokens = Read(), 0
        waiting: list[Batch] = []
        for piece in pieces:
            input, totals = piece.input, report.totals[piece.input.name]
            names = source_names(input, self.settings.features)
            for batch in read(piece, self.settings, report.dropped):
                totals["fingerprint"] += fingerprint(batch)
                if isinstance(batch, Pairs):
                    totals["pairs"] += len(batch)
                    yield from self._send_pairs(input.source, batch)
                    continue
                totals.update(sentences=len(batch), tokens=len(batch.forms))
                try:
                    sentences, arcs = self.annotator(batch, report.dropped)
                    new = self._batch(sentences, {names[name]: each for name, each in arcs.items()})
                except DtError as error:
                    raise DtError(f"{input.name}: {error}") from None
                if waiting and (new.arcs.keys() != waiting[0].arcs.keys() or tokens > self.batch_tokens):
                    yield from self._send(waiting)
                    tokens = 0
                tokens += len(new.terms)
                waiting.append(new)
        if waiting:
            yield from self._send(waiting)
        yield REPORT, report

    def contexts(self, batch: Batch) -> Iterator[tuple[str, list[Contexts]]]:
        """Each source, and what it finds in the batch."""
        for source in self.settings.features:
            if source in NGRAMS:
                yield source, NGRAMS[source](batch.terms, batch.offsets)
        for source, arcs in batch.arcs.items():
            yield source, arc_contexts(batch.terms, arcs)

    def _batch(self, sentences: Sentences, arcs: dict[str, Arcs]) -> Batch:
        words, offsets, tags = words_of(sentences, self.settings.term), sentences.offsets, sentences.tags
        if self.phrases is not None:
            joined = self.phrases.join(words, offsets)
            words, offsets, tags = joined.words, joined.places[offsets], tags and tags[joined.lasts]
            arcs = {source: joined.arcs(each) for source, each in arcs.items()}
        return Batch(tagged(words, tags) if self.settings.pos else words, offsets, arcs, tags)

    def _send(self, waiting: list[Batch]) -> Iterator[tuple[int, Any]]:
        batch = _join(waiting)
        waiting.clear()
        frequencies = Tally(batch.terms.values, np.bincount(batch.terms.codes, minlength=len(batch.terms.values)))
        for source, found in self.contexts(batch):
            yield from send_frequencies(source, frequencies, self.parts)
            while found:
                yield from send_counts(source, count_contexts(found.pop()), self.parts)

    def _send_pairs(self, source: str, pairs: Pairs) -> Iterator[tuple[int, Any]]:
        if self.settings.term == "lower":
            pairs = Pairs(pairs.terms.map(str.lower), pairs.features, pairs.counts)
        yield from send_frequencies(source, Tally.of(pairs.terms, pairs.counts), self.parts)
        yield from send_counts(source, pairs, self.parts)


def _join(batches: Sequence[Batch]) -> Batch:
    sizes = [len(batch.terms) for batch in batches]
    starts = offsets_of(np.array(sizes))[:-1]

    def arcs(source: str) -> Arcs:
        found = [batch.arcs[source] for batch in batches]
        counts = [len(each.heads) for each in found]
        shifts = np.repeat(starts, counts)
        heads, dependents = (
            np.concatenate([each.heads for each in found]),
            np.concatenate([each.dependents for each in found]),
        )
        return Arcs(heads + shifts, dependents + shifts, _optional([each.labels for each in found], counts))

    return Batch(
        Coded.concat([batch.terms for batch in batches]),
        offsets_of(np.concatenate([np.diff(batch.offsets) for batch in batches])),
        {source: arcs(source) for source in batches[0].arcs},
        _optional([batch.tags for batch in batches], sizes),
    )


def _optional(columns: Sequence[Coded | None], sizes: Sequence[int]) -> Coded | None:
    if all(column is None for column in columns):
        return None
    return Coded.concat(
        [Coded.repeat(MISSING, size) if each is None else each for each, size in zip(columns, sizes, strict=True)]
    )
