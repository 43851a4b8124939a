"""The lists in a row of senses: its members and its is-a labels."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dt.exchange.layout import Dialect
from parsers_adapters.base.arrays import offsets_of, owners
from parsers_adapters.base.strings import Coded, Strings
from parsers_adapters.corpus.tokenizers import composed
from parsers_adapters.readers.fields import is_empty, trimmed

SCORED = r":\d+(\.\d+)?([eE]-?\d+)?$"  # how a weighted member ends


def split_members(texts: Strings, dialect: Dialect) -> Any:
    return _split(texts, dialect.separator, SCORED if dialect.weighted else None, dialect.escaped)


def split_labels(texts: Strings, dialect: Dialect) -> Any:
    """In place of labels, JoBimText may give the cluster's best rank."""
    if dialect.separator == "  ":
        texts = pc.replace_substring(texts, "  ", ",")
    if dialect.escaped:
        return _split(texts, ", ", None, escaped=True)
    texts = pc.replace_substring_regex(pc.replace_substring(texts, ", ", ","), r"^\d+$", "")
    return _split(texts, ",", None, escaped=False)


def _split(texts: Strings, separator: str, suffix: str | None, escaped: bool) -> Any:
    lists = pc.split_pattern(texts, separator)
    words = Coded.of(lists.flatten().cast(pa.large_string()))
    if suffix:
        words = words.renamed(pc.replace_substring_regex(words.values, suffix, ""))
    if escaped:
        words = words.renamed(pc.replace_substring_regex(words.values, r"\\(.)", r"\1"))
    words = composed(trimmed(words))
    real = ~is_empty(words)
    sizes = np.bincount(owners(np.asarray(lists.offsets))[real], minlength=len(texts))
    return pa.LargeListArray.from_arrays(offsets_of(sizes), words.values.take(words.codes[real]))
