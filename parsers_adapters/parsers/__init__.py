"""The parsers. A new one takes a file in this folder, after `base.Parser`, and a line in the table."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from parsers_adapters.parsers.base import Parser


class Entry(NamedTuple):
    home: str  # module.Class in this package, imported on first use
    sample: int = 0  # the sentences that it trains on when a job is given no model
    trees: bool = True  # whether its arcs fit CoNLL-U's HEAD column


PARSERS: dict[str, Entry] = {
    "spacy": Entry("spacy.Spacy"),
    "random": Entry("random.Random"),
    "sogaard": Entry("sogaard.Sogaard", 100_000),
    "sogaard-tags": Entry("sogaard.TaggedSogaard", 10_000),
    "seginer": Entry("seginer.Seginer", 1_000_000, trees=False),
    "gillenwater": Entry("gillenwater.Gillenwater", 10_000),
    "udp": Entry("udp.Udp", 10_000),
    "bisk": Entry("bisk.Bisk", 10_000),
}
TRAINABLE = [name for name, entry in PARSERS.items() if entry.sample]


def parser_class(name: str) -> "type[Parser]":
    module, _, attribute = PARSERS[name].home.partition(".")
    found: type[Parser] = getattr(import_module(f"{__name__}.{module}"), attribute)
    return found
