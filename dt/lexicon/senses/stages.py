"""Every term's senses from the text: one stage samples the uses, and the next clusters those of one part's terms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NoReturn

import numpy as np
import pyarrow.compute as pc

from dt.engines import Report, Sent
from dt.engines.job import Job
from dt.engines.routing import Splitter, Tally, route
from dt.lexicon.frequencies import frequent_terms
from dt.lexicon.labels import Labeller, open_labeller
from dt.lexicon.senses.finding import context_vectors, inducer_for
from dt.lexicon.senses.inducing import NEIGHBORS, Inducer
from dt.lexicon.senses.labelling import add_labels
from dt.lexicon.senses.settings import SenseSettings
from dt.lexicon.senses.table import write_induced
from dt.lexicon.senses.uses import LEAST_USES, Uses, sampled_sentences, uses_at
from dt.lexicon.senses.vectors import REACH
from dt.lexicon.text import TextPart, open_text
from dt.models.stored import ModelTable
from dt.models.thesaurus import Thesaurus
from dt.store import tables
from dt.store.draft import Draft
from dt.store.manifest import Manifest, read_manifest
from parsers_adapters.base.arrays import Ints
from parsers_adapters.base.indexing import encoded, places
from parsers_adapters.base.storage import Location
from parsers_adapters.base.strings import Coded, Strings

TASK_FILES = 16  # of the text, which one task reads in turn


@dataclass(frozen=True)
class Sampled:
    terms: Coded
    sentences: Ints
    windows: Ints


def induce_all(job: Job, model: Thesaurus, manifest: Manifest, settings: SenseSettings) -> int:
    """Write `senses`, and return their number. `manifest` also counts the tables that are still in the draft."""
    engine, parts = job.engine, len(model.table("neighbors").files)
    stages = Stages(job.draft, model.folder, job.draft.as_model(manifest), settings, parts)
    groups = engine.distribute(open_text(model).dealt(engine.cores, TASK_FILES))
    frequent = frequent_terms(model.table("terms"), LEAST_USES)
    sampled, _ = engine.run("sample uses", partial(stages.sample, frequent), groups, parts)
    return sum(engine.run("cluster uses", stages.cluster, sampled)[1])


class Extended(Thesaurus):
    """A stored model together with the tables that a draft adds to it, or replaces."""

    def __init__(self, folder: Location, draft: Location) -> None:
        self._draft, self._added = draft, read_manifest(draft)
        super().__init__(folder, read_manifest(folder) | Manifest(rows=self._added["rows"]))

    def table(self, name: str) -> ModelTable:
        added = ModelTable(self._draft, self._added, name)
        return added if added.files else super().table(name)


@dataclass(frozen=True)
class Stages:
    """Tasks on threads share what it has opened."""

    draft: Draft
    folder: Location  # of the model
    added: Location
    settings: SenseSettings
    parts: int

    def sample(self, frequent: Tally, _: int, pieces: Iterator[TextPart]) -> Sent[Sampled, NoReturn]:
        vocabulary = context_vectors(self._model).vocabulary
        ends = Tally(frequent.terms, sampled_sentences(frequent.counts, len(open_text(self._model))))
        for piece in pieces:
            passage = piece.read()
            own_ends = _counts_of(passage.terms.values, ends).take(passage.terms.codes)
            tokens = np.flatnonzero(np.repeat(passage.ids, np.diff(passage.offsets)) < own_ends)
            terms, (sentences, windows) = passage.terms[tokens], uses_at(passage, vocabulary, tokens)
            splitter = Splitter(terms)
            for part, rows in route(terms, self.parts):
                yield part, Sampled(splitter.take(rows)[0], sentences.take(rows), windows.take(rows, axis=0))

    def cluster(self, part: int, blocks: Iterator[Sampled]) -> Sent[NoReturn, int]:
        lists = NeighborLists(self._model.table("neighbors").files[part])
        terms, names = lists.terms, lists.terms.to_pylist()
        frequencies = _counts_of(terms, self._frequencies(part))
        found = self._inducer.induce(names, frequencies, _gather(terms, list(blocks)), lists.first)
        add_labels(self._labeller, names, frequencies.tolist(), found)
        yield Report(write_induced(self.draft.file("senses", part), terms, found))

    def _frequencies(self, part: int) -> Tally:
        """A term is in the same part of all tables."""
        return frequent_terms(tables.TermTable(self._model.table("terms").files[part : part + 1]), 1)

    @cached_property
    def _model(self) -> Thesaurus:
        return Extended(self.folder, self.added)

    @cached_property
    def _inducer(self) -> Inducer:
        return inducer_for(self._model, context_vectors(self._model), self.settings)

    @cached_property
    def _labeller(self) -> Labeller:
        return open_labeller(self._model)


def _counts_of(terms: Strings, tally: Tally) -> Ints:
    """0 for a term that it lacks."""
    return np.append(tally.counts, 0).take(places(terms, tally.terms))


class NeighborLists:
    """A part's terms, with the first neighbors of each."""

    def __init__(self, file: Location) -> None:
        (rows,) = tables.TermTable([file]).scan(["term", "neighbor", "rank"])
        rows = rows.filter(pc.field("rank") <= NEIGHBORS)
        starts = np.flatnonzero(np.asarray(rows["rank"]) == 1)
        self.terms = rows["term"].take(starts).cast(tables.TEXT).combine_chunks()
        self._offsets = [*starts.tolist(), len(rows)]
        neighbors = encoded(rows["neighbor"].combine_chunks())  # so that each becomes a Python string only once
        self._neighbors = np.array(neighbors.values.to_pylist(), object).take(neighbors.codes)

    def first(self, term: int, n: int) -> list[str]:
        neighbors: list[str] = self._neighbors[self._offsets[term] : self._offsets[term + 1]][:n].tolist()
        return neighbors


def _gather(terms: Strings, blocks: list[Sampled]) -> Uses:
    """The uses of these terms. Punctuation has no neighbors, and so is not among them."""
    owners = Coded.concat([block.terms for block in blocks])
    numbers = places(owners.values, terms).take(owners.codes)
    sentences = np.concatenate([np.empty(0, np.int32), *(block.sentences for block in blocks)])
    windows = np.vstack([np.empty((0, 2 * REACH + 1), np.uint16), *(block.windows for block in blocks)])
    known = numbers >= 0
    return Uses.sampled(numbers[known], len(terms), sentences[known], windows[known])
