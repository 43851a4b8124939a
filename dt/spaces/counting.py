"""A space's counts. A thesaurus's first two stages make them, on either engine; the driver then reads them."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt import tables
from dt.building import MEMORY_PER_PAIR, count
from dt.corpus import open_corpus
from dt.pipeline import choose_parts
from dt.settings import RunSettings, ScoreSettings, settings_from, values_of
from dt.spaces.settings import FIXED, SpaceSettings
from dt.stages.blocks import Tally
from dt.stages.count import Annotate, Count
from dt.stages.total import Total
from dt.store import Draft, Manifest, drafting
from parsers_adapters.errors import DtError
from parsers_adapters.hashing import mixed, sentence_hashes
from parsers_adapters.inputs import Input
from parsers_adapters.sentences import Arcs, Pairs, Sentences
from parsers_adapters.storage import PathLike
from parsers_adapters.strings import Coded, Strings

S = TypeVar("S", bound=SpaceSettings)

NO_CANDIDATES = ScoreSettings(min_feature_count=2**62)  # only a thesaurus goes on to prune


def space_settings(kind: type[S], options: dict[str, Any], spark: Any, source: str) -> S:
    if fixed := options.keys() & set(FIXED):
        raise DtError(f"The setting {min(fixed)!r} does not apply to a space.")
    master = {} if spark is None else {"master": spark.sparkContext.master}
    return settings_from(kind, {**options, **master, "features": (source,)})


def recorded(settings: SpaceSettings) -> dict[str, Any]:
    """The settings that the result depends on."""
    others = {*FIXED, *values_of(settings, RunSettings)}
    return {name: value for name, value in values_of(settings, type(settings)).items() if name not in others}


@dataclass(frozen=True)
class Counts:
    draft: Draft  # of the space
    stored: Draft  # where the counts are, in a thesaurus's layout; they go with the draft's work
    parts: int
    details: Manifest

    def frequencies(self, source: str) -> Tally:
        blocks = self._read("terms", source)
        return Tally.sum([Tally.of(_coded(rows["term"]), rows["frequency"].to_numpy()) for rows in blocks])

    def pairs(self, source: str) -> Iterator[Pairs]:
        """In blocks. No feature is in two."""
        for rows in self._read("counts", source):
            yield Pairs(_coded(rows["term"]), _coded(rows["feature"]), rows["count"].to_numpy())

    def _read(self, table: str, source: str) -> Iterator[Any]:
        for part in range(self.parts):
            with tables.open_part(
                self.stored.file(table, part), ["source", "term", "feature"][: 2 + (table == "counts")]
            ) as file:
                for group in range(file.num_row_groups):
                    sources = _coded(file.read_row_group(group, ["source"])["source"])
                    if (wanted := sources.lookup(source.__eq__, bool)).any():
                        rows = file.read_row_group(group)
                        yield rows if wanted.all() else rows.filter(wanted)


@contextmanager
def counting(
    corpus: Any,
    output: PathLike,
    settings: SpaceSettings,
    stage: Callable[..., Count],
    pairs_per_token: Callable[[list[Input]], float],
) -> Iterator[Counts]:
    """Count, and keep the space's draft open. `pairs_per_token` also refuses input that does not suit."""

    def halved(own: SpaceSettings, annotator: Annotate, *others: Any) -> Count:
        return stage(own, partial(_half, own, annotator) if own.half else annotator, *others)

    def add_up() -> Manifest:
        counted, details = count(opened, settings, draft, parts, halved)
        opened.engine.run("total", Total(NO_CANDIDATES, stored, parts), counted, parts)
        if not all(stored.file("counts", part).is_file() for part in (0, parts - 1)):
            raise DtError(f"The executors cannot reach {draft.output}. Write to a URI or a shared disk.")
        return details

    with open_corpus(
        corpus, settings, settings, lambda each: MEMORY_PER_PAIR * pairs_per_token(each), output
    ) as opened:
        rows, values = opened.tokens * pairs_per_token(opened.inputs), recorded(settings)
        with drafting(output, settings.overwrite, opened.stamp and [opened.stamp, values]) as draft:
            parts = draft.once("plan", lambda: settings.partitions or choose_parts(rows, opened.engine))
            stored = replace(draft, folder=draft.work)
            details = {"settings": values, **draft.once("count", add_up), "engine": opened.engine.name}
            yield Counts(draft, stored, parts, details)


def slots(features: Strings) -> tuple[Strings, Strings]:
    """The two parts of each feature, such as `(obj,read)`, without their escapes."""
    found = pc.extract_regex(features, r"(?s)^\((?P<first>(?:[^\\,]|\\.)*),(?P<second>.*)\)$")
    first, second = (pc.replace_substring_regex(part, r"\\(.)", r"\1") for part in found.flatten())
    return first, second


def places(values: Strings, among: Strings) -> Any:
    """Where each value is in the other array, or -1."""
    return pc.index_in(values, among).fill_null(-1).to_numpy()


def _half(
    settings: SpaceSettings, annotator: Annotate, sentences: Sentences, dropped: Counter[str]
) -> tuple[Sentences, dict[str, Arcs]]:
    """A sentence's half depends on its text and the seed alone."""
    kept = mixed(sentence_hashes(sentences.forms, sentences.offsets), settings.seed) % 2 + 1 == settings.half
    dropped["sentences of the other half"] += int(np.count_nonzero(~kept))
    return annotator(sentences.select(kept), dropped)


def _coded(column: Any) -> Coded:
    whole = column.combine_chunks()
    return Coded(np.array(whole.indices), whole.dictionary.cast(pa.large_string()))
