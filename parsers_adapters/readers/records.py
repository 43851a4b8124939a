"""For parsers' own formats, which are read a sentence at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from parsers_adapters.base.strings import Coded
from parsers_adapters.corpus.sentences import MISSING, Arcs, Sentences
from parsers_adapters.corpus.tokenizers import composed
from parsers_adapters.readers.chunk import Chunk


@dataclass
class Record:
    forms: list[str]
    arcs: list[tuple[int, int, str]] = field(default_factory=list)  # head, dependent and label; tokens count from 0
    lemmas: list[str] | None = None
    tags: list[str] | None = None


def blocks(chunk: Chunk) -> Iterator[tuple[int, str]]:
    """Each run of lines that are not blank, and the number of its first line."""
    text, line, end = chunk.text.decode(), 0, 0
    for block in re.finditer(r"(?m)(?:^[^\S\n]*\S.*\n)+", text):
        line, end = line + text.count("\n", end, block.start()), block.start()
        yield line, block[0].strip()


def sentences_of(records: Sequence[Record]) -> Sentences:
    forms: list[str] = []
    lemmas: list[str] = []
    tags: list[str] = []
    offsets, heads, dependents, labels = [0], [], [], []
    for record in records:
        if not record.forms:
            continue
        for head, dependent, label in record.arcs:
            heads.append(len(forms) + head)
            dependents.append(len(forms) + dependent)
            labels.append(label)
        forms += record.forms
        lemmas += record.lemmas or [MISSING] * len(record.forms)
        tags += record.tags or [MISSING] * len(record.forms)
        offsets.append(len(forms))
    arcs = Arcs(np.array(heads, np.int64), np.array(dependents, np.int64), Coded.of(labels))
    return Sentences(np.array(offsets, np.int64), composed(Coded.of(forms)), _if_given(lemmas), _if_given(tags), arcs)


def _if_given(values: list[str]) -> Coded | None:
    return composed(Coded.of(values)) if any(value != MISSING for value in values) else None
