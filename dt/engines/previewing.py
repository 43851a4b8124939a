"""`preview`: how a corpus would be read, before anything is built."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, tee
from typing import NamedTuple, Unpack

import numpy as np

from dt.engines import Session
from dt.engines.corpus import Corpus, CorpusSource, open_corpus
from dt.engines.settings import RunSettings
from dt.store.manifest import is_model
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked, settings_from
from parsers_adapters.corpus.inputs import Input, by_reading, find_inputs
from parsers_adapters.corpus.memory import paths_or_table
from parsers_adapters.corpus.pieces import Piece, cut, load, read
from parsers_adapters.corpus.segmentation import check_segmented
from parsers_adapters.corpus.sentences import Pairs, Sentences
from parsers_adapters.corpus.settings import ReadOptions, ReadSettings, TermOptions, TermSettings
from parsers_adapters.sources import tagged, words_of
from parsers_adapters.terms import lower_case


@dataclass(frozen=True, kw_only=True)
class PreviewSettings(ReadSettings, TermSettings):
    pass


class PreviewOptions(ReadOptions, TermOptions, total=False):
    pass


class Preview(NamedTuple):
    input: str
    format: str
    reading: str  # how that format is applied to this input
    sentences: list[list[str]]  # their terms; for ready pairs, a term, a feature and a count
    error: str | None = None  # why a build would stop at this input. If its format is refused, that is empty


@checked
def preview(
    corpus: CorpusSource, *, n: int = 3, files: int = 10, spark: Session = None, **options: Unpack[PreviewOptions]
) -> list[Preview]:
    """Each input of a corpus, given as to `build`, with its format and its first `n` sentences as they will be counted.

    Of the inputs that are read alike, only the first `files` come with sentences. The options are those of
    `dt preview --help`. An input that a build would refuse at its start has that message as its `error`.

    >>> [shown] = preview(iter(["Don't count on it."]), term="lower")
    >>> shown.sentences
    [["don't", 'count', 'on', 'it', '.']]
    """
    if min(n, files) < 1:
        raise DtError("n and files must be at least 1.")
    settings = settings_from(PreviewSettings, options)
    corpus, again = tee(corpus) if isinstance(corpus, Iterator) else (corpus, corpus)
    refused: dict[str, DtError] = {}
    try:
        with open_corpus(corpus, settings, RunSettings(), lambda _: 0, spark=spark, quiet=True) as opened:
            return _previews(opened.inputs, partial(_pieces, opened), settings, n, files)
    except DtError:
        inputs = _without_refused(again, settings, refused) if spark is None else []
        if not refused:
            raise
    shown = _previews(inputs, partial(_file_pieces, settings), settings, n, files)
    return shown + [Preview(name, "", "", [], str(error)) for name, error in refused.items()]


def _without_refused(corpus: CorpusSource, settings: PreviewSettings, refused: dict[str, DtError]) -> list[Input]:
    """A build stops at the first file of no known format. This looks at the others too, if the corpus is files."""
    if hasattr(type(corpus), "sparkSession") or not isinstance(paths := paths_or_table(corpus), list):
        return []
    try:
        inputs = find_inputs(paths, settings, lambda folder, _: is_model(folder), refused)
    except DtError:  # the fault is not of one file
        refused.clear()
        return []
    return [input for input in inputs if input.size]


def _previews(
    inputs: list[Input], pieces: Callable[[Input], Iterator[Piece]], settings: PreviewSettings, n: int, files: int
) -> list[Preview]:
    shown = {input.name: Preview(input.name, input.format, input.layout.description, []) for input in inputs}
    dropped: Counter[str] = Counter()
    for alike in by_reading(inputs).values():
        for input in alike[:files]:
            batches = (batch for piece in pieces(input) for batch in read(piece, settings, dropped))
            rows = (row for batch in batches for row in _rows(batch, n, settings, input))
            try:
                shown[input.name].sentences.extend(islice(rows, n))
            except DtError as error:
                shown[input.name] = shown[input.name]._replace(error=str(error))
    if not any(preview.sentences or preview.error for preview in shown.values()):
        check_segmented(dropped, 0, settings.skip_bad)
    return list(shown.values())


def _file_pieces(settings: ReadSettings, input: Input) -> Iterator[Piece]:
    for piece in cut(input):
        yield from load(piece, settings)


def _pieces(corpus: Corpus, input: Input) -> Iterator[Piece]:
    if corpus.held is None:
        yield from _file_pieces(corpus.settings, input) if input.location else corpus.pieces
    elif input.location is None:
        yield from islice(corpus.engine.fetch(corpus.held), 1)
    else:
        name = input.name
        pieces = corpus.held.held.flatMap(lambda piece: piece.members or [piece])
        yield from pieces.filter(lambda piece: piece.input.name == name).take(1)


def _rows(batch: Sentences | Pairs, n: int, settings: PreviewSettings, input: Input) -> list[list[str]]:
    if isinstance(batch, Pairs):
        if settings.pos or settings.term == "lemma":
            raise DtError(f"{input.name} holds ready pairs, so --pos and --term lemma do not apply.")
        terms = batch.terms.map(lower_case) if settings.term == "lower" else batch.terms
        columns = terms[:n].to_list(), batch.features[:n].to_list(), map(str, batch.counts[:n])
        return [list(row) for row in zip(*columns, strict=True)]
    first = batch.select(np.arange(len(batch)) < n)
    if (settings.pos and first.tags is None) or (settings.term == "lemma" and first.lemmas is None):
        raise DtError(
            f"{input.name} has no {'tags' if settings.pos else 'lemmas'} of its own. A build adds them with --lang."
        )
    words = words_of(first, settings.term)
    return Sentences(first.offsets, tagged(words, first.tags) if settings.pos else words).to_lists()
