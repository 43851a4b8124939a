"""The input formats. A new one takes a file in this folder and a line in the table."""

from parsers_adapters.readers import bisk, conll, jsonl, pairs, seginer, stanford, text
from parsers_adapters.readers.chunk import Format

# A file has the first format that recognises it. Parquet is no stream of lines; `tables` reads it.
FORMATS: dict[str, Format] = {
    "conll2009": conll.CONLL_2009,
    "conllu": conll.CONLLU,
    "conllx": conll.CONLLU,
    "stanford": stanford.STANFORD,
    "seginer": seginer.SEGINER,
    "bisk": bisk.BISK,
    "jsonl": jsonl.JSONL,
    "leipzig": text.LEIPZIG,
    "pairs": pairs.PAIRS,
    "text": text.TEXT,
}
