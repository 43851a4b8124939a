"""What a parser trains on: sentences of bounded length, tagged if it needs tags, and often only a sample."""

import inspect
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from parsers_adapters.base.errors import DtError
from parsers_adapters.base.options import LARGEST
from parsers_adapters.base.storage import Location
from parsers_adapters.corpus.sentences import Sentences
from parsers_adapters.parsers import parser_class, spacy
from parsers_adapters.parsers.base import Corpus, Parser
from parsers_adapters.parsers.reducibility import WholeCorpus
from parsers_adapters.parsers.sampling import sample
from parsers_adapters.parsers.settings import TrainingSettings
from parsers_adapters.parsers.splitting import split
from parsers_adapters.parsers.tagging import with_tags
from parsers_adapters.parsers.udp import Udp

log = logging.getLogger("dt")

# Far above any useful value of these settings, in whichever parser has them. Others are bounded by LARGEST.
MOST = {"iterations": 100_000, "steps": 1000, "passes": 100}


@dataclass(frozen=True)
class Training:
    """Of one parser."""

    name: str
    settings: TrainingSettings
    own: Mapping[str, Any]  # the parser's own settings
    work: Location  # where spaCy's tags are kept

    def run(self, corpus: Corpus, size: int | None, whole: Corpus | None = None) -> tuple[Parser, dict[str, Any]]:
        """The parser, trained on a sample of that size or else on all sentences in order, and facts for its manifest.

        Whatever the sample, `udp` searches all of `whole`, or else of `corpus`, for reducible phrases.
        """
        kind, seed = parser_class(self.name), self.settings.seed
        size = size or self.own.get("max_sentences")  # no more is tagged and held than the parser will use
        tag = partial(with_tags, pipeline=self.settings.spacy_pipeline(), work=self.work)
        facts: dict[str, Any] = {"sentences": 0}

        @cache
        def held() -> list[Sentences]:
            """Sampling and tagging are paid once, however many passes the parser makes."""
            sentences = self._prepared(corpus)
            batches = list(sentences) if size is None else sample(sentences, size, seed)
            return list(map(tag, batches)) if kind.needs_tags else batches

        def one_pass() -> Iterator[Sentences]:
            seen = 0
            for batch in self._prepared(corpus) if size is None and not kind.needs_tags else held():
                seen += len(batch)
                yield batch
            if not seen:
                raise DtError("The input is empty: there is no text in it.")
            facts["sentences"] = seen

        log.info("Training %s on %s sentences.", self.name, "all" if size is None else f"up to {size:,}")
        if kind is not Udp:
            return kind.train(one_pass, seed=seed, **self.own), facts
        searched = WholeCorpus(partial(self._prepared, whole or corpus), tag)
        parser = Udp.train(one_pass, searched, seed=seed, **self.own)
        return parser, facts | parser.facts

    def _prepared(self, corpus: Corpus) -> Iterator[Sentences]:
        needs_tags = parser_class(self.name).needs_tags
        for batch in corpus():
            if needs_tags and batch.tags is None:  # known before the whole corpus is read
                spacy.required(self.settings.spacy_pipeline(), f"The parser {self.name} needs tags")
            batch = split(batch, self.settings.max_length, Counter())
            yield Sentences(batch.offsets, batch.forms, tags=batch.tags if needs_tags else None)


def own_settings(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """One parser's training settings: its defaults, and these values, which may be text, in their place."""
    parameters = inspect.signature(parser_class(name).train).parameters
    defaults = {
        key: parameter.default for key, parameter in parameters.items() if key not in ("corpus", "whole", "seed")
    }
    checked = dict(defaults)
    for given, value in options.items():
        if (key := given.replace("-", "_")) not in defaults:
            known = ", ".join(f"{key}={default}" for key, default in defaults.items())
            raise DtError(f"The parser {name} has no setting {given!r}. It has {known}.")
        kind, most = type(defaults[key]), MOST.get(key, LARGEST)
        try:
            checked[key] = {"true": True, "false": False}[str(value).lower()] if kind is bool else kind(str(value))
            if kind is not str and not 0 <= checked[key] <= most:
                raise ValueError
        except (KeyError, ValueError):
            number = "a whole number" if kind is int else "a number"
            expected = "true or false" if kind is bool else f"{number} from 0 to {most:,}"
            raise DtError(f"The setting {given} of {name} must be {expected}, not {value!r}.") from None
    return checked
