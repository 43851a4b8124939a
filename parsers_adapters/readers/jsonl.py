"""JSON Lines: one object a line, with the text, or a list of tokens, under one key."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import offsets_of
from parsers_adapters.base.strings import strings
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.readers.cells import lines_of_cells
from parsers_adapters.readers.chunk import Chunk, tidy
from parsers_adapters.readers.formats import Format, Layout, Sample, mostly
from parsers_adapters.readers.tables import sentences_of_lists, text_column
from parsers_adapters.readers.text import read_text


def _prepare(tokenized: bool, chunk: Chunk) -> bytes:
    """The texts or, with tabs between them, the tokens."""
    texts = []
    for number, line in enumerate(chunk.text.decode().split("\n")):
        if not line or line.isspace():
            continue
        try:
            value = _value(json.loads(line), chunk.settings.column)
            if value and isinstance(value, list) != tokenized:
                raise ValueError("some records hold text and some hold lists of tokens")
            if tokenized:
                value = "\t".join(" ".join(token.split()) for token in value or ())
            texts.append((value or "").encode())
        except json.JSONDecodeError as error:
            chunk.reject([number], f"not valid JSON: {error.msg} at column {error.colno}")
        except (ValueError, RecursionError) as error:  # also half of a surrogate pair, which UTF-8 cannot hold
            chunk.reject([number], str(error))
    text = b"\n".join(texts) if tokenized else lines_of_cells(texts, chunk.settings)
    return tidy(text)  # JSON may spell a line end or a byte-order mark as an escape


def _read_tokens(chunk: Chunk) -> Sentences:
    lines = pc.split_pattern(strings([chunk.text.decode()]), "\n").flatten()
    starts = offsets_of(np.asarray(pc.binary_length(lines)) + 1)[:-1]
    return sentences_of_lists(pa.chunked_array([pc.split_pattern(lines, "\t")]), chunk.inputs_at(starts))


def _value(record: object, column: str | None) -> Any:
    if not isinstance(record, dict):
        raise ValueError("expected a JSON object")
    if isinstance(text := record.get(column or "text"), str):
        return text
    # Unlike a table, a record has no schema: its only string may be an id whose text is missing.
    names = [name for name, value in record.items() if isinstance(value, str | None) or _is_tokens(value)]
    name = text_column(names, column, alone=len(record) == 1)
    if name is None:
        raise ValueError(f"no text under {column or 'text'!r}; choose one of {', '.join(record)} with --column")
    return record[name]


def _is_tokens(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(token, str) for token in value)


def _recognise(sample: Sample) -> bool:
    if "{" not in sample.text:
        return False
    with suppress(ValueError, RecursionError):
        if len(sample.lines) == 1:
            return isinstance(json.loads(sample.lines[0]), dict)
    return mostly(r'\s*\{\s*".*":', sample.lines, 0.5)


def _layout(sample: Sample) -> Layout:
    for line in sample.lines:
        with suppress(ValueError, RecursionError):  # reading reports it, with its line
            if value := _value(json.loads(line), sample.settings.column):
                return _TOKENS if isinstance(value, list) else _TEXTS
    return _TEXTS


_TEXTS = Layout("text", "a JSON object a line", read_text, prepare=partial(_prepare, False), options=("column",))
_TOKENS = replace(
    _TEXTS, description="a JSON object a line, with tokens", read=_read_tokens, prepare=partial(_prepare, True)
)
JSONL = Format(_recognise, _layout)
