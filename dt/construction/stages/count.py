"""Step 1a: read pieces of the corpus, and count their pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from dt.construction.keeping import Keeper, sentence_starts
from dt.construction.settings import CountSettings
from dt.construction.stages.blocks import CountBlock, Margins
from dt.construction.stages.fingerprint import fingerprint
from dt.construction.stages.sending import Routes
from dt.engines.base import Report, Sent
from dt.engines.routing import Tally
from dt.lexicon.text.rows import encode
from dt.lexicon.text.tokens import Tokens
from parsers_adapters.base.arrays import Ints, offsets_of, sums
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.hashing import sentence_hashes
from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.inputs import Input
from parsers_adapters.corpus.phrases import Phrases
from parsers_adapters.corpus.pieces import Piece, read
from parsers_adapters.corpus.sentences import MISSING, Arcs, Pairs, Sentences, Written
from parsers_adapters.holing import Holing, run_holing
from parsers_adapters.sources import NGRAMS, Contexts, arc_contexts, tagged, words_of
from parsers_adapters.terms import lower_case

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

    def add(self, input: str, batch: Sentences | Pairs) -> None:
        if isinstance(batch, Pairs):
            self.totals[input].update(pairs=len(batch), fingerprint=fingerprint(batch))
        elif batch.inputs is None:
            self.totals[input].update(sentences=len(batch), tokens=len(batch.forms), fingerprint=fingerprint(batch))
        else:
            names, files = batch.inputs.values.to_pylist(), batch.inputs.codes[batch.offsets[:-1]]
            hashes = np.zeros(len(names), np.uint64)
            np.add.at(hashes, files, sentence_hashes(batch.forms, batch.offsets))
            sentences, tokens = (np.bincount(own, minlength=len(names)).tolist() for own in (files, batch.inputs.codes))
            for file, name in enumerate(names):
                self.totals[name].update(sentences=sentences[file], tokens=tokens[file], fingerprint=int(hashes[file]))


@dataclass(frozen=True)
class Batch:
    terms: Coded
    offsets: Ints
    arcs: dict[str, Arcs]  # by source
    tags: Coded | None = None
    rows: Any = None  # the sentences as they are stored, if they are


@dataclass(frozen=True)
class Count:
    settings: CountSettings
    annotator: Annotate
    routes: Routes
    batch_tokens: int
    phrases: Phrases | None = None
    keeper: Keeper | None = None
    holings: Mapping[str, Holing] = field(default_factory=dict)  # by source

    def __call__(self, part: int, pieces: Iterator[Piece]) -> Sent[CountBlock, Read]:
        report, tokens = Read(), 0
        waiting: list[Batch] = []
        numbers, spacing = count(), self.keeper is not None and self.keeper.rows
        for piece in pieces:
            input = piece.input
            names = source_names(input, self.settings.features)
            for batch in read(piece, self.settings, report.dropped, spacing=spacing):
                report.add(input.name, batch)
                if isinstance(batch, Pairs):
                    yield from self._send_pairs(input.source, batch)
                    continue
                try:
                    sentences, arcs = self.annotate(batch, report.dropped)
                    new = self._batch(sentences, {names[name]: own for name, own in arcs.items()}, input.name)
                except DtError as error:
                    raise DtError(f"{input.name}: {error}") from None
                if waiting and (new.arcs.keys() != waiting[0].arcs.keys() or tokens > self.batch_tokens):
                    yield from self._send(waiting, f"{part}-{next(numbers)}")
                    tokens = 0
                tokens += len(new.terms)
                waiting.append(new)
        if waiting:
            yield from self._send(waiting, f"{part}-{next(numbers)}")
        yield Report(report)

    def annotate(self, sentences: Sentences, dropped: Counter[str]) -> tuple[Sentences, dict[str, Arcs]]:
        return self.annotator(sentences, dropped)

    def contexts(self, batch: Batch) -> Iterator[tuple[str, list[Contexts]]]:
        """Each source, and what it finds in the batch. Terms keep the batch's codes."""
        for source in self.settings.features:
            if source in NGRAMS:
                yield source, NGRAMS[source](batch.terms, batch.offsets)
        for source, arcs in batch.arcs.items():
            yield source, arc_contexts(batch.terms, arcs)

    def _batch(self, sentences: Sentences, arcs: dict[str, Arcs], input: str) -> Batch:
        """`input` names the sentences' file, unless they come from several."""
        words, offsets, tags = words_of(sentences, self.settings.term), sentences.offsets, sentences.tags
        joined = None if self.phrases is None else self.phrases.join(words, offsets)
        if joined is not None:
            words, offsets, tags = joined.words, joined.places[offsets], tags and tags[joined.lasts]
            arcs = {source: joined.arcs(own) for source, own in arcs.items()}
        batch = Batch(tagged(words, tags) if self.settings.pos else words, offsets, arcs, tags)
        if self.keeper is None or not self.keeper.rows:
            return batch

        starts, written = sentence_starts(sentences), sentences.written or Written.of_tokens(sentences.forms)
        if joined is not None:
            firsts = np.append(0, joined.lasts[:-1] + 1)
            starts = np.unique(joined.places[starts])
            written = Written(written.data, written.starts[firsts], written.ends[joined.lasts])
        inputs = sentences.inputs[sentences.offsets[:-1]] if sentences.inputs else Coded.repeat(input, len(sentences))
        lower = self.settings.term == "lower"
        return replace(
            batch, rows=encode(Tokens(batch.terms, offsets), starts, written, [*arcs.values()], inputs, lower)
        )

    def _send(self, waiting: list[Batch], name: str) -> Iterator[tuple[int, CountBlock]]:
        batch = _join(waiting)
        if self.keeper is not None:
            self.keeper.save(name, Tokens(batch.terms, batch.offsets), [own.rows for own in waiting])
        waiting.clear()
        terms = batch.terms.values
        frequencies = sums(batch.terms.codes, 1, len(terms))
        for source, found in self.contexts(batch):
            totals = np.zeros(len(terms), np.int64)
            for contexts in found:
                totals += sums(contexts.terms.codes, contexts.counts, len(terms))
                yield from self.routes.send_contexts(source, contexts)
            yield from self.routes.send_margins(Margins(source, terms, frequencies, totals))
        for source, function in self.holings.items():
            pairs, made_up = run_holing(function, batch.terms, batch.offsets)
            yield from self.routes.send_margins(Margins.of(source, terms, frequencies))
            yield from self.routes.send_margins(Margins.of(source, made_up.values, np.bincount(made_up.codes)))
            yield from self.routes.send_pairs(source, pairs)

    def _send_pairs(self, source: str, pairs: Pairs) -> Iterator[tuple[int, CountBlock]]:
        if self.settings.term == "lower":
            pairs = Pairs(pairs.terms.map(lower_case), pairs.features, pairs.counts)
        tally = Tally.of(pairs.terms, pairs.counts)
        yield from self.routes.send_margins(Margins(source, tally.terms, tally.counts, tally.counts))
        yield from self.routes.send_contexts(source, Contexts.ready(pairs))


def _join(batches: Sequence[Batch]) -> Batch:
    sizes = [len(batch.terms) for batch in batches]
    starts = offsets_of(np.array(sizes))[:-1]

    def arcs(source: str) -> Arcs:
        found = [batch.arcs[source] for batch in batches]
        counts = [len(own.heads) for own in found]
        shifts = np.repeat(starts, counts)
        heads, dependents = (
            np.concatenate([own.heads for own in found]),
            np.concatenate([own.dependents for own in found]),
        )
        return Arcs(heads + shifts, dependents + shifts, _optional([own.labels for own in found], counts))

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
        [Coded.repeat(MISSING, size) if column is None else column for column, size in zip(columns, sizes, strict=True)]
    )
