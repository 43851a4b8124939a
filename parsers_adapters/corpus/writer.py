"""Sentences and their arcs as CoNLL-U."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.arrays import Ints, owners, positions
from parsers_adapters.base.strings import Coded, Strings, buffers, strings
from parsers_adapters.corpus.sentences import MISSING, Arcs, Sentences


def conllu(sentences: Sentences, arcs: Arcs, parser: str, trees: bool) -> bytes:
    """Trees fill HEAD and DEPREL; other links go to DEPS. A sentence without a parse has neither."""
    offsets, size = sentences.offsets, len(sentences.forms)
    ids, sentence = positions(offsets) + 1, owners(offsets)
    numbers = strings([*map(str, range(int(ids.max()) + 1)), MISSING])
    heads, labels, deps = MISSING, MISSING, MISSING
    if trees:
        parsed = np.diff(offsets) == 1
        parsed[sentence[arcs.dependents]] = True
        head = np.where(parsed[sentence], 0, len(numbers) - 1)
        head[arcs.dependents] = ids[arcs.heads]
        heads = numbers.take(head)
        if arcs.labels is not None:
            label = (head == 0).astype(np.int32)
            label[arcs.dependents] = arcs.labels.codes + 2
            labels = pa.concat_arrays([strings([MISSING, "root"]), arcs.labels.values]).take(label)
    else:
        deps = _deps(arcs, ids, size)

    last = np.zeros(size, np.int8)
    last[offsets[1:] - 1] = 1
    columns = [
        numbers.take(ids),
        *map(_text, (sentences.forms, sentences.lemmas, sentences.tags)),
        *(MISSING, MISSING, heads, labels, deps),
        strings([f"{MISSING}\n", f"{MISSING}\n\n"]).take(last),
        "\t",
    ]
    lines = pc.binary_join_element_wise(
        *(strings([column])[0] if isinstance(column, str) else column for column in columns)
    )
    data, ends = buffers(lines)
    return f"# parser = {parser}\n".encode() + data[: ends[-1]].tobytes()


def _text(column: Coded | None) -> Strings:
    return MISSING if column is None else column.values.take(column.codes)


def _deps(arcs: Arcs, ids: Ints, size: int) -> Strings:
    """`3:_|5:_` for a token with two heads."""
    order = np.lexsort((arcs.heads, arcs.dependents))
    labels = strings([MISSING])[0] if arcs.labels is None else _text(arcs.labels[order])
    colon, bar = strings([":", "|"])
    links = pc.binary_join_element_wise(pa.array(ids[arcs.heads[order]]).cast(pa.large_string()), labels, colon)
    starts = np.searchsorted(arcs.dependents[order], np.arange(size + 1))
    joined = pc.binary_join(pa.LargeListArray.from_arrays(starts, links), bar)
    return pc.if_else(np.diff(starts) > 0, joined, strings([MISSING])[0])
