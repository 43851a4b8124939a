"""`preview`: how a corpus would be read, before anything is built."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, Unpack

import numpy as np

from dt.engines import Session
from dt.engines.corpus import Corpus, CorpusSource, open_corpus
from dt.engines.settings import RunSettings
from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import checked, settings_from
from parsers_adapters.corpus.inputs import Input, by_reading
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


@checked
def preview(
    corpus: CorpusSource, *, n: int = 3, files: int = 10, spark: Session = None, **options: Unpack[PreviewOptions]
) -> list[Preview]:
    """Each input of a corpus, given as to `build`, with its format and its first `n` sentences as they will be counted.

    Of the inputs that are read alike, only the first `files` come with sentences. The options are those of
    `dt preview --help`. What a build would refuse at the start of a file raises `DtError` here too.

    >>> [shown] = preview(iter(["Don't count on it."]), term="lower")
    >>> shown.sentences
    [["don't", 'count', 'on', 'it', '.']]
    """
    if min(n, files) < 1:
        raise DtError("n and files must be at least 1.")
    settings = settings_from(PreviewSettings, options)
    with open_corpus(corpus, settings, RunSettings(), lambda _: 0, spark=spark, quiet=True) as opened:
        shown: dict[str, list[list[str]]] = {}
        dropped: Counter[str] = Counter()
        for alike in by_reading(opened.inputs).values():
            for input in alike[:files]:
                batches = (batch for piece in _pieces(opened, input) for batch in read(piece, settings, dropped))
                rows = (row for batch in batches for row in _rows(batch, n, settings, input))
                shown[input.name] = list(islice(rows, n))
        if not any(shown.values()):
            check_segmented(dropped, 0, settings.skip_bad)
    return [
        Preview(input.name, input.format, input.layout.description, shown.get(input.name, []))
        for input in opened.inputs
    ]


def _pieces(corpus: Corpus, input: Input) -> Iterator[Piece]:
    if corpus.held is None:
        for piece in cut(input, corpus.settings) if input.location else corpus.pieces:
            yield from load(piece, corpus.settings)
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
