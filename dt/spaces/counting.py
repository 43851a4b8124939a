"""A space's counts. A thesaurus's first two stages make them, on either engine; the driver then reads them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow.compute as pc

from dt.construction.counting import MEMORY_PER_PAIR, count_corpus, layout_for
from dt.construction.keeping import Keeper
from dt.construction.stages.count import Count
from dt.construction.stages.reload import stored_frequencies, stored_pairs
from dt.construction.steps import store_counts
from dt.engines import Engine, Session
from dt.engines.corpus import CorpusSource, open_corpus
from dt.engines.job import Job, start_corpus_job
from dt.engines.routing import Tally
from dt.engines.settings import RunSettings
from dt.spaces.settings import FIXED, SpaceSettings
from dt.store.draft import Draft
from dt.store.manifest import Manifest, ModelSettings
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.hashing import mixed, sentence_hashes
from parsers_adapters.base.options import settings_from, values_of
from parsers_adapters.base.storage import PathLike
from parsers_adapters.base.strings import Strings
from parsers_adapters.corpus.inputs import Input
from parsers_adapters.corpus.sentences import Arcs, Pairs, Sentences

S = TypeVar("S", bound=SpaceSettings)


def space_settings(kind: type[S], options: Mapping[str, Any], source: str) -> S:
    if fixed := options.keys() & set(FIXED):
        raise DtError(f"The setting {min(fixed)!r} does not apply to a space.")
    return settings_from(kind, {**options, "features": (source,)})


def recorded(settings: SpaceSettings) -> ModelSettings:
    """The settings that the result depends on."""
    others = {*FIXED, *values_of(settings, RunSettings)}
    values = values_of(settings, type(settings))
    return cast(ModelSettings, {name: value for name, value in values.items() if name not in others})


@dataclass(frozen=True)
class Counts:
    engine: Engine
    draft: Draft  # of the space
    stored: Draft  # where the counts are, in a thesaurus's layout; they go with the draft's work
    parts: int
    details: Manifest
    keeper: Keeper  # has the corpus's tokens, if they were asked for

    def frequencies(self, source: str) -> Tally:
        files = (self.stored.file("terms", part) for part in range(self.parts))
        return Tally.sum([tally for file in files for name, tally in stored_frequencies(file) if name == source])

    def pairs(self, source: str) -> Iterator[Pairs]:
        """In blocks. No feature is in two."""
        for part in range(self.parts):
            yield from (pairs for name, pairs in stored_pairs(self.stored.file("counts", part)) if name == source)


@dataclass(frozen=True)
class CountHalf(Count):
    """Counts only the half of the sentences that `--half` names, if it names one."""

    settings: SpaceSettings

    def annotate(self, sentences: Sentences, dropped: Counter[str]) -> tuple[Sentences, dict[str, Arcs]]:
        if self.settings.half:  # a sentence's half depends on its text and the seed alone
            halves = mixed(sentence_hashes(sentences.forms, sentences.offsets), self.settings.seed) % 2 + 1
            dropped["sentences of the other half"] += int(np.count_nonzero(halves != self.settings.half))
            sentences = sentences.select(halves == self.settings.half)
        return super().annotate(sentences, dropped)


@contextmanager
def counting(
    corpus: CorpusSource,
    output: PathLike,
    settings: SpaceSettings,
    spark: Session,
    stage: type[CountHalf],
    pairs_per_token: Callable[[list[Input]], float],
    *,
    keep_tokens: bool = False,
) -> Iterator[Counts]:
    """Count, and keep the space's draft open. `pairs_per_token` also refuses input that does not suit."""

    def memory_per_token(inputs: list[Input]) -> float:
        return MEMORY_PER_PAIR * pairs_per_token(inputs)

    with (
        open_corpus(corpus, settings, settings, memory_per_token, output, spark) as opened,
        start_corpus_job(opened, output, settings, plan=recorded(settings)) as job,
    ):
        stored = job.draft.scratch()
        layout = layout_for(opened, settings, pairs_per_token(opened.inputs), settings.partitions)
        keeper = Keeper(job.draft, tokens=keep_tokens, rows=False)
        count = partial(count_corpus, opened, settings, job.draft, stage=stage, keeper=keeper)
        counts = store_counts(Job(job.engine, stored), count, layout, None)
        details = Manifest(settings=recorded(settings)) | counts.described | {"engine": job.engine.name}
        yield Counts(job.engine, job.draft, stored, counts.layout.parts, details, keeper)


def slots(features: Strings) -> tuple[Strings, Strings]:
    """The two parts of each feature, such as `(obj,read)`, without their escapes."""
    found = pc.extract_regex(features, r"(?s)^\((?P<first>(?:[^\\,]|\\.)*),(?P<second>.*)\)$")
    first, second = (pc.replace_substring_regex(part, r"\\(.)", r"\1") for part in found.flatten())
    return first, second
