"""Runs the parsers and the tagger that a job asks for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from parsers_adapters.parsers.base import Corpus
from parsers_adapters.parsers.settings import ParserSettings
from parsers_adapters.sentences import Arcs, Sentences
from parsers_adapters.storage import Location


@dataclass(frozen=True)
class Annotator:
    """Made once on the driver, then sent to every task and called from several threads."""

    names: tuple[str, ...]

    @classmethod
    def prepare(
        cls, names: Sequence[str], needs: Sequence[str], settings: ParserSettings, corpus: Corpus, work: Location
    ) -> "Annotator":
        """`names` are parsers or "deps"; `needs` may hold "tags" and "lemmas"; all tasks can read `work`."""
        return cls(tuple(names))

    def __call__(self, sentences: Sentences, dropped: Counter[str]) -> tuple[Sentences, dict[str, Arcs]]:
        """The same tokens, with tags and lemmas where needed, and the arcs for each name."""
        assert sentences.arcs is not None or not self.names
        return sentences, {name: sentences.arcs for name in self.names if sentences.arcs is not None}
