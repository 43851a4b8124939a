"""The input formats. A new one takes a file in this folder and a line in the table."""

from parsers_adapters.base.errors import DtError
from parsers_adapters.readers import (
    bisk,
    conll,
    delimited,
    jsonl,
    markup,
    pairs,
    refusals,
    seginer,
    stanford,
    tagged,
    text,
    vertical,
    wrapped,
)
from parsers_adapters.readers.formats import Format, Layout, Sample

# A file has the first format that recognises it. Parquet and Arrow are no streams of lines; `tables` reads them.
FORMATS: dict[str, Format] = {
    "conllup": conll.CONLLU_PLUS,
    "depcc": conll.DEPCC,
    "conll2009": conll.CONLL_2009,
    "conllu": conll.CONLLU,
    "conllx": conll.CONLLU,
    "stanford": stanford.STANFORD,
    "seginer": seginer.SEGINER,
    "bisk": bisk.BISK,
    "jsonl": jsonl.JSONL,
    "vertical": vertical.VERTICAL,
    "tagged": tagged.TAGGED,
    "wikiextractor": markup.WIKIEXTRACTOR,
    "html": markup.HTML,
    "xml": markup.XML,
    "sgml": markup.SGML,
    "leipzig": text.LEIPZIG,
    "pairs": pairs.PAIRS,
    "csv": delimited.CSV,
    "wrapped": wrapped.WRAPPED,
    "text": text.TEXT,
}
OTHER_NAMES = {"tsv": "csv", "tei": "xml"}


def choose_format(sample: Sample) -> tuple[str, Layout]:
    """The format that the user has named, or else the one that the sample shows, and the file's layout."""
    name = sample.settings.format or _recognise(sample)
    name = OTHER_NAMES.get(name, name)
    if name not in FORMATS:
        raise DtError(f"unknown format {name!r}. Choose one of {', '.join(FORMATS)}, parquet or arrow.")
    layout = FORMATS[name].layout
    return name, layout if isinstance(layout, Layout) else layout(sample)


def _recognise(sample: Sample) -> str:
    if not sample.lines:
        return "text"
    refusals.refuse_by_start(sample)
    if delimited.has_header(sample) and not text.LEIPZIG.recognise(sample):
        return "csv"
    name = next(name for name, format in FORMATS.items() if format.recognise(sample))
    if name in ("tagged", "csv", "wrapped", "text"):  # these would make something of anything
        refusals.refuse_by_lines(sample)
    if name in ("wrapped", "text"):
        refusals.require_prose(sample)
    return name
