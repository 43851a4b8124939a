"""Plain text with a sentence or paragraph a line, and the Leipzig corpora's `id<TAB>sentence`."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from parsers_adapters.base.strings import buffers, matches
from parsers_adapters.corpus.segmentation import segmented
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.corpus.tokenizers import tokenize
from parsers_adapters.readers.chunk import Chunk
from parsers_adapters.readers.fields import QUOTED_CELL, Fields
from parsers_adapters.readers.formats import Format, Layout, Sample, mostly
from parsers_adapters.readers.tagged import refuse_within_table

LEIPZIG_HEADER = r"\w*(?:id|nr|no|number)\t(?:sentences?|text|satz)"
# What the web leaves in tweets, reviews and newswire. Otherwise amp, lt and br are among their commonest words.
ESCAPED = {b"amp": b"&", b"lt": b"<", b"gt": b">", b"quot": b'"', b"apos": b"'", b"#39": b"'", b"nbsp": b" "}
ESCAPE = re.compile(rb"&(%s);" % b"|".join(ESCAPED))
LINE_BREAK = re.compile(rb"<br ?/?>")
# Of colors and the cursor, of titles and links, and of character sets, as in saved logs. See ECMA-48.
TERMINAL_CODE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|\(B)")


def read_text(chunk: Chunk) -> Sentences:
    """Every format of untokenized prose ends here, once it is a sentence or paragraph a line."""
    if chunk.settings.tokenizer == "words" and b"\x1b" in chunk.text:
        chunk.rewrite(partial(TERMINAL_CODE.sub, b""))
    if chunk.settings.tokenizer == "words" and (ESCAPE.search(chunk.text) or LINE_BREAK.search(chunk.text)):
        chunk.rewrite(_unescaped)
    sentences = tokenize(chunk.text, chunk.settings.tokenizer)
    assert sentences.written is not None
    return segmented(replace(sentences, inputs=chunk.inputs_at(sentences.written.starts)), chunk.dropped)


def _unescaped(text: bytes) -> bytes:
    return ESCAPE.sub(lambda found: ESCAPED[found[1]], LINE_BREAK.sub(b"\n", text))


def _without_ids(chunk: Chunk) -> bytes:
    chunk.drop_header(LEIPZIG_HEADER.encode())
    fields = Fields(chunk.text)
    everything = pa.LargeStringArray.from_buffers(len(fields.widths), *map(pa.py_buffer, (fields.starts, chunk.text)))
    lines = everything.take(fields.lines)
    good = matches(lines, r"^ *\d+ *\t")
    chunk.reject(fields.lines[~good], "expected a number, a tab and a sentence")
    sentences = pc.replace_substring_regex(lines.filter(good), r"^ *\d+ *\t", "", max_replacements=1)
    if (quoted := matches(sentences, rf"^{QUOTED_CELL}\s*$")).any():
        inner = pc.replace_substring_regex(sentences.filter(quoted), r'^"(.*)"(\s*)$', r"\1\2")
        sentences = pc.replace_with_mask(sentences, pa.array(quoted), pc.replace_substring(inner, '""', '"'))
    data, offsets = buffers(sentences)
    return np.asarray(data[: offsets[-1]]).tobytes()


def _leipzig_layout(sample: Sample) -> Layout:
    refuse_within_table([line.partition("\t")[2] for line in sample.lines], sample)
    return _LEIPZIG


def _is_leipzig(sample: Sample) -> bool:
    if "\t" not in sample.text or sample.settings.column:
        return False
    lines = sample.lines
    other_header = "\t" in lines[0] and not re.match(rf"\s*(?:\d|{LEIPZIG_HEADER})", lines[0], re.IGNORECASE)
    numbered = not other_header and mostly(r" *\d+ *\t[^\t]*\s*$", lines)
    return numbered and mostly(r"[^\t]*\t.*(?:\S \S|[^\x00-\u0dff]{7})", lines, 0.5)


PLAIN = Layout("text", "a sentence or paragraph a line", read_text)
TEXT = Format(lambda _: True, PLAIN)
_LEIPZIG = Layout("text", "a number and a sentence a line", read_text, prepare=_without_ids)
LEIPZIG = Format(_is_leipzig, _leipzig_layout)
